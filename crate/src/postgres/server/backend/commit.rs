//! A backend's commit. Mirrors RecordTransactionCommit and SyncRepWaitForLSN.
//!
//! In order: insert the commit record, flush it, wait for standbys, become visible, answer. The
//! wait only delays. Whatever ends it, the commit stands.

use super::locks::RowLocks;
use super::queries::Queries;
use super::session::{CANCELLED, TERMINATED, TIMED_OUT};
use crate::model::{Answer, Testimony};
use crate::postgres::event::Wakeup;
use crate::postgres::facts;
use crate::postgres::op::HoldPoint;
use crate::postgres::server::clients::Statement;
use crate::postgres::server::context::{Context, Outcome};
use crate::postgres::server::load::Load;
use crate::postgres::server::node::Death;
use crate::postgres::server::procs::{Interrupt, Procs, Stage};
use crate::postgres::server::writer::{FlushWaiter, WalWriter};
use crate::postgres::settings::Level;
use crate::postgres::syncrep::{BackendId, Exit};
use crate::postgres::wal::{Action, Lsn, Pages};

const CANCELLED_WAIT: &str = "canceling wait for synchronous replication due to user request";
const TERMINATED_WAIT: &str = "canceling the wait for synchronous replication and terminating connection due to administrator command";
const ALREADY_COMMITTED: &str = "The transaction has already committed locally, but might not have been replicated to the standby.";

#[derive(Clone, Default, Hash)]
pub struct Backends {
    pub procs: Procs,
    pub load: Load,
    pub queries: Queries,
    pub(super) locks: RowLocks,
    pub(super) pages: Pages,
}

// The way of a commit.
impl Backends {
    /// Goes on from the insertion of the record that ends at `lsn`.
    pub(super) fn inserted(
        &mut self,
        cx: &mut Context,
        writer: &mut WalWriter,
        id: BackendId,
        lsn: Lsn,
    ) -> Outcome {
        let backend = &mut self.procs[id];
        backend.lsn = lsn;
        backend.stage = Stage::Flushing;
        cx.emit(backend.fact(cx.id, &facts::INSERT).word(backend.level.word()));
        // The two-phase commands flush at any level.
        if backend.level != Level::Off || backend.action().is_two_phase() || writer.is_xact_held {
            return writer.flush_for(cx, FlushWaiter::Backend(id), lsn);
        }
        writer.async_commit = lsn;
        writer.flush_later(cx, lsn);
        self.procs.note(cx, id, "flush", "skipped");
        self.wait_for_lsn(cx, id);
        Ok(())
    }

    pub fn flushed(&mut self, cx: &mut Context, id: BackendId) {
        self.procs.note(cx, id, "flush", "done");
        self.wait_for_lsn(cx, id);
    }

    /// The first half of SyncRepWaitForLSN, which takes no lock.
    fn wait_for_lsn(&mut self, cx: &mut Context, id: BackendId) {
        if self.park(cx, id, HoldPoint::Flushed) {
            return;
        }
        let way = self.fast_path(cx, id);
        self.procs.note(cx, id, "fast_path", way.unwrap_or("passed"));
        if way.is_some() {
            return self.leave_wait(cx, id, Exit::FastPath);
        }
        let backend = &self.procs[id];
        self.procs.note(cx, id, "cap", if backend.action().commits() { "commit" } else { "other" });
        self.wait_under_lock(cx, id);
    }

    /// Why a backend need not even take the lock, if that is so.
    #[inline(always)]
    pub(super) fn fast_path(&self, cx: &Context, id: BackendId) -> Option<&'static str> {
        if self.procs[id].mode().is_none() || cx.node.shared.fixed.max_wal_senders == 0 {
            Some("unrequested")
        } else {
            self.procs.syncrep.is_known_undefined().then_some("undefined")
        }
    }

    /// The second half.
    fn wait_under_lock(&mut self, cx: &mut Context, id: BackendId) {
        if self.park(cx, id, HoldPoint::Lock) {
            return;
        }
        let backend = &self.procs[id];
        let Some(mode) = backend.mode() else { return };
        let lsn = backend.lsn;
        if let Some(exit) = self.procs.syncrep.recheck(mode, lsn, backend.names_set) {
            let way = if exit == Exit::Undefined { "undefined" } else { "released" };
            self.procs.note(cx, id, "recheck", way);
            return self.leave_wait(cx, id, exit);
        }
        self.procs.note(cx, id, "recheck", "passed");
        let passed = self.procs.syncrep.queues[mode].insert(lsn, id);
        self.procs[id].stage = Stage::Waiting(mode);
        self.procs.note(cx, id, "insert", if passed == 0 { "tail" } else { "middle" });
        cx.emit(self.procs[id].fact(cx.id, &facts::ENQUEUE).word(mode.word()));
        if let Some(interrupt) = self.procs[id].interrupt.take() {
            self.interrupt(cx, id, interrupt);
        }
    }

    /// Stops the backend here if its client is held at `point`.
    fn park(&mut self, cx: &mut Context, id: BackendId, point: HoldPoint) -> bool {
        let backend = &mut self.procs[id];
        let held = backend.listener().is_some_and(|c| cx.clients.list[c].hold == Some(point));
        if held {
            backend.stage = Stage::Parked(point);
            cx.emit(backend.fact(cx.id, &facts::PARKED).word(point.word()));
        }
        held
    }

    /// Lets a parked backend look again at whether it is held.
    pub fn unpark(&mut self, cx: &mut Context, id: BackendId) {
        match self.procs[id].stage {
            Stage::Parked(HoldPoint::Flushed) => self.wait_for_lsn(cx, id),
            Stage::Parked(HoldPoint::Lock) => self.wait_under_lock(cx, id),
            _ => {}
        }
    }

    /// An ERROR here would tell the client that a committed transaction had failed. So a cancel
    /// gets a WARNING and success, and a terminate gets no answer at all.
    /// A terminate that ends no wait is acted on only after the answer has gone out.
    pub(super) fn leave_wait(&mut self, cx: &mut Context, id: BackendId, exit: Exit) {
        if self.note_exit(cx, id, exit) {
            let backend = &self.procs[id];
            let mut fact = backend.fact(cx.id, &facts::LEAVE).word(exit.word()).shown_if(false);
            let mode =
                backend.mode().filter(|_| matches!(exit, Exit::Woken | Exit::AlreadyReleased));
            fact.text = mode.and_then(|mode| self.procs.syncrep.misled_by[mode].clone());
            cx.emit(fact);
        }
        let warning = |message: &str| [message, ALREADY_COMMITTED].join("\nDETAIL:  ");
        match exit {
            Exit::Cancelled => self.finish(cx, id, Answer::Warned, &warning(CANCELLED_WAIT)),
            Exit::Terminated => self.finish(cx, id, Answer::Nothing, &warning(TERMINATED_WAIT)),
            _ => self.finish(cx, id, Answer::Ok, ""),
        }
    }

    /// Returns whether a client still listens.
    fn note_exit(&self, cx: &mut Context, id: BackendId, exit: Exit) -> bool {
        self.procs.note(cx, id, "exit", exit.word());
        let listener = self.procs[id].listener();
        if let Some(client) = listener {
            cx.clients.list[client].last.exit = Some(exit);
        }
        listener.is_some()
    }

    /// Ends the statement: its row becomes visible, its lock is dropped and its client is told.
    pub(super) fn finish(
        &mut self,
        cx: &mut Context,
        id: BackendId,
        answer: Answer,
        message: &str,
    ) {
        let backend = self.procs.remove(id);
        let fact = backend.fact(cx.id, &facts::ANSWER).word(answer.word());
        // The release has already shown the chip going home.
        let woken = matches!(backend.stage, Stage::WaitComplete(_));
        cx.emit(if woken { fact.shown_if(false) } else { fact });
        let Some(statement) = &backend.statement else {
            return self.load.answered(cx, &backend, answer);
        };
        let severity = match answer {
            _ if message.starts_with(TERMINATED) => "FATAL",
            Answer::Failed => "ERROR",
            _ => "WARNING",
        };
        if !message.is_empty() {
            cx.report(severity, message);
        }
        tell(cx, statement, answer, message);
        if let Some(next) = self.locks.release(id, statement, &self.procs) {
            cx.wake(cx.now(), Wakeup::Latch(next));
        }
    }
}

// Signals.
impl Backends {
    /// The timer is disarmed before a commit, so it ends no ordinary commit's wait. COMMIT PREPARED
    /// and ROLLBACK PREPARED wait within their statement, and there it acts as a cancel.
    pub fn statement_timed_out(&mut self, cx: &mut Context, id: BackendId) {
        let Some(backend) = self.procs.get(id) else { return };
        let armed = backend.stage == Stage::Blocked
            || matches!(backend.action(), Action::CommitPrepared | Action::RollbackPrepared);
        if armed && backend.statement.as_ref().is_some_and(|s| s.deadline == Some(cx.now())) {
            self.interrupt(cx, id, Interrupt::Timeout);
        }
    }

    pub fn interrupt(&mut self, cx: &mut Context, id: BackendId, interrupt: Interrupt) {
        let word = ["timeout", "cancel", "terminate"][interrupt as usize];
        let backend = &mut self.procs[id];
        cx.emit(backend.fact(cx.id, &facts::INTERRUPT).word(word));
        match (backend.stage, interrupt) {
            (Stage::Blocked, Interrupt::Terminate) => {
                self.finish(cx, id, Answer::Nothing, TERMINATED)
            }
            (Stage::Blocked, Interrupt::Cancel) => {
                self.finish(cx, id, Answer::Failed, CANCELLED);
            }
            (Stage::Blocked, Interrupt::Timeout) => {
                self.finish(cx, id, Answer::Failed, TIMED_OUT);
            }
            (Stage::Waiting(mode), _) => {
                let lsn = backend.lsn;
                self.procs.syncrep.queues[mode].remove(lsn);
                let terminated = interrupt == Interrupt::Terminate;
                self.leave_wait(
                    cx,
                    id,
                    if terminated { Exit::Terminated } else { Exit::Cancelled },
                );
            }
            (Stage::Flushing | Stage::Parked(_), _) => {
                backend.interrupt = backend.interrupt.max(Some(interrupt));
            }
            // A completed wait is looked for first, and wins.
            (Stage::WaitComplete(_), _) => {}
        }
    }

    /// Its client has gone elsewhere. The backend carries on, and nobody hears its answer.
    pub fn detach(&mut self, cx: &mut Context, id: BackendId) {
        if let Some(statement) = &mut self.procs[id].statement {
            statement.attached = false;
            cx.clients.list[statement.client].last.end(cx.sim.now(), Answer::Nothing, "");
        }
        self.unpark(cx, id);
    }

    /// A fast shutdown. Those behind a row lock go first, so that none gets the lock of one that
    /// is ended.
    pub fn terminate_all(&mut self, cx: &mut Context) {
        self.load.set(cx, 0, None);
        self.queries.end_all(cx, TERMINATED);
        for blocked in [true, false] {
            let chosen = self.procs.iter().filter(|(_, b)| (b.stage == Stage::Blocked) == blocked);
            for id in chosen.map(|(id, _)| id).collect::<Vec<_>>() {
                self.interrupt(cx, id, Interrupt::Terminate);
            }
        }
    }

    /// The server is gone, and no statement gets an answer.
    pub fn die(self, cx: &mut Context, death: Death) {
        self.queries.die(cx, death);
        if death == Death::Killed {
            for (_, id) in self.procs.syncrep.queues.iter().flat_map(|queue| &queue.waiters) {
                self.note_exit(cx, *id, Exit::PostmasterDied);
            }
        }
        for statement in self.procs.iter().filter_map(|(_, backend)| backend.statement.as_ref()) {
            tell(cx, statement, Answer::Nothing, death.warning());
        }
    }
}

/// Records what a statement's client has heard, if it still listens.
pub(super) fn tell(cx: &mut Context, statement: &Statement, answer: Answer, message: &str) {
    if let Some(commit) = statement.commit {
        let heard = if statement.attached { answer } else { Answer::Nothing };
        cx.clients.testimony.push(Testimony::Told(commit, heard));
        if heard.is_success() && statement.action.commits() {
            cx.clients.list[statement.client].answered = Some((commit, cx.node.files.inserted));
        }
    }
    if statement.attached {
        cx.clients.list[statement.client].last.end(cx.sim.now(), answer, message);
    }
}
