//! A backend: one writing statement, from its start to its answer. Mirrors RecordTransactionCommit.
//!
//! In order: insert the commit record, flush it, wait for standbys, become visible, answer. The
//! wait only delays. Whatever ends it, the commit stands.

use super::clients::HoldPoint;
use super::flush::FlushWaiter;
use super::lsn::Lsn;
use super::rows::{RowLocks, Statement};
use super::server::Server;
use super::settings::Level;
use super::syncrep::Exit;
use super::syncrep::queue::Mode;
use super::{facts, wal::Action};
use crate::kernel::{ClientId, Fact, FactKind, Time};
use crate::model::{Answer, Testimony};
use crate::view::Role;

pub type BackendId = usize;

const CANCELLED_WAIT: &str = "canceling wait for synchronous replication due to user request";
const TERMINATED_WAIT: &str = "canceling the wait for synchronous replication and terminating connection due to administrator command";
const ALREADY_COMMITTED: &str = "The transaction has already committed locally, but might not have been replicated to the standby.";
const TERMINATED: &str = "terminating connection due to administrator command";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Behind a row lock; nothing is written yet.
    Blocked,
    Flushing,
    Parked(HoldPoint),
    /// SYNC_REP_WAITING.
    Waiting(Mode),
    /// SYNC_REP_WAIT_COMPLETE: unlinked and woken, but not yet run.
    WaitComplete(Exit),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interrupt {
    Timeout,
    Cancel,
    Terminate,
}

#[derive(Clone)]
pub struct Backend {
    /// Absent for a session of the `load`.
    pub statement: Option<Box<Statement>>,
    pub stage: Stage,
    /// A backend rereads its settings only between statements.
    pub level: Level,
    pub names_set: bool,
    /// XactLastRecEnd.
    pub lsn: Lsn,
    pub began: Time,
    /// A signal that came while it could not act on one.
    pub interrupt: Option<Interrupt>,
}

impl Backend {
    pub fn action(&self) -> Action {
        self.statement.as_ref().map_or(Action::Write, |statement| statement.action)
    }

    /// The queue that it waits in. Replay says nothing about a record that commits nothing, so
    /// those wait for the flush at most.
    pub fn mode(&self) -> Option<Mode> {
        let cap = if self.action().commits() { Mode::Apply } else { Mode::Flush };
        Some(self.level.mode()?.min(cap))
    }

    /// Its client, unless that has moved to another node.
    pub fn listener(&self) -> Option<ClientId> {
        self.statement.as_ref().filter(|statement| statement.attached).map(|s| s.client)
    }
}

#[derive(Clone, Default)]
pub struct Backends {
    places: Vec<Option<Backend>>,
    free: Vec<BackendId>,
    pub locks: RowLocks,
}

impl Backends {
    pub fn add(&mut self, backend: Backend) -> BackendId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.places.push(None);
            self.places.len() - 1
        });
        self.places[id] = Some(backend);
        id
    }

    fn remove(&mut self, id: BackendId) -> Backend {
        self.free.push(id);
        self.places[id].take().expect("a backend ends once")
    }

    pub fn get(&self, id: BackendId) -> Option<&Backend> {
        self.places.get(id)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (BackendId, &Backend)> {
        self.places.iter().enumerate().filter_map(|(id, place)| Some((id, place.as_ref()?)))
    }

    pub fn is_empty(&self) -> bool {
        self.free.len() == self.places.len()
    }
}

impl std::ops::Index<BackendId> for Backends {
    type Output = Backend;

    fn index(&self, id: BackendId) -> &Backend {
        self.get(id).expect("queues and locks name live backends only")
    }
}

impl std::ops::IndexMut<BackendId> for Backends {
    fn index_mut(&mut self, id: BackendId) -> &mut Backend {
        self.places[id].as_mut().expect("queues and locks name live backends only")
    }
}

impl Server<'_> {
    /// Starts a backend with the server's present settings.
    pub fn spawn_backend(&mut self, level: Level, statement: Option<Box<Statement>>) -> BackendId {
        let (names_set, began) = (self.node.settings.standby_names.is_some(), self.now());
        let (stage, lsn, interrupt) = (Stage::Blocked, 0, None);
        let backend = Backend { statement, stage, level, names_set, lsn, began, interrupt };
        self.node.memory.backends.add(backend)
    }

    /// A fact about a backend. Those of named clients are shown.
    pub fn about(&self, id: BackendId, kind: &'static FactKind) -> Fact {
        let backend = &self.node.memory.backends[id];
        let fact = kind.at(self.id).position(backend.lsn);
        match &backend.statement {
            Some(statement) => fact.client(statement.client).commit(statement.commit).shown(),
            None => fact,
        }
    }

    /// Goes on from the insertion of the record that ends at `lsn`.
    pub fn commit_inserted(&mut self, id: BackendId, lsn: Lsn) {
        let backend = &mut self.node.memory.backends[id];
        (backend.lsn, backend.stage) = (lsn, Stage::Flushing);
        let (level, action) = (backend.level, backend.action());
        self.emit(self.about(id, &facts::INSERT).word(level.word()));
        // The two-phase commands flush at any level.
        if level == Level::Off && action == Action::Write {
            self.flush_later(lsn);
            self.note_wait(id, "flush", "skipped");
            self.commit_flushed(id);
        } else {
            self.flush_for(FlushWaiter::Backend(id), lsn);
        }
    }

    pub fn commit_flushed(&mut self, id: BackendId) {
        if !self.park(id, HoldPoint::Flushed) {
            self.wait_for_lsn(id);
        }
    }

    /// Stops the backend here if its client is held at `point`.
    pub fn park(&mut self, id: BackendId, point: HoldPoint) -> bool {
        let backend = &mut self.node.memory.backends[id];
        let held = backend.listener().is_some_and(|c| self.clients.list[c].hold == Some(point));
        if held {
            backend.stage = Stage::Parked(point);
            let word = if point == HoldPoint::Flushed { "flushed" } else { "lock" };
            self.emit(self.about(id, &facts::PARKED).word(word));
        }
        held
    }

    pub fn unpark(&mut self, id: BackendId) {
        let stage = self.node.memory.backends[id].stage;
        match stage {
            Stage::Parked(HoldPoint::Flushed) => self.commit_flushed(id),
            Stage::Parked(HoldPoint::Lock) if !self.park(id, HoldPoint::Lock) => {
                self.wait_under_lock(id);
            }
            _ => {}
        }
    }

    pub fn latch_set(&mut self, id: BackendId) {
        match self.node.memory.backends.get(id).map(|backend| backend.stage) {
            Some(Stage::WaitComplete(exit)) => self.leave_wait(id, exit),
            Some(Stage::Blocked) => self.execute(id),
            _ => {}
        }
    }

    /// The timer is disarmed before a commit, so it ends no ordinary commit's wait. COMMIT PREPARED
    /// and ROLLBACK PREPARED wait within their statement, and there it acts as a cancel.
    pub fn statement_timed_out(&mut self, id: BackendId) {
        let Some(backend) = self.node.memory.backends.get(id) else { return };
        let armed = backend.stage == Stage::Blocked
            || matches!(backend.action(), Action::CommitPrepared | Action::RollbackPrepared);
        if armed && backend.statement.as_ref().is_some_and(|s| s.deadline == Some(self.now())) {
            self.interrupt(id, Interrupt::Timeout);
        }
    }

    pub fn interrupt(&mut self, id: BackendId, interrupt: Interrupt) {
        let word = ["timeout", "cancel", "terminate"][interrupt as usize];
        self.emit(self.about(id, &facts::INTERRUPT).word(word));
        let memory = &mut self.node.memory;
        let backend = &mut memory.backends[id];
        match (backend.stage, interrupt) {
            (Stage::Blocked, Interrupt::Terminate) => self.finish(id, Answer::Nothing, TERMINATED),
            (Stage::Blocked, Interrupt::Cancel) => {
                self.finish(id, Answer::Failed, "canceling statement due to user request");
            }
            (Stage::Blocked, Interrupt::Timeout) => {
                self.finish(id, Answer::Failed, "canceling statement due to statement timeout");
            }
            (Stage::Waiting(mode), _) => {
                memory.syncrep.queues[mode as usize].remove(backend.lsn);
                let terminated = interrupt == Interrupt::Terminate;
                self.leave_wait(id, if terminated { Exit::Terminated } else { Exit::Cancelled });
            }
            (Stage::Flushing | Stage::Parked(_), _) => {
                backend.interrupt = backend.interrupt.max(Some(interrupt));
            }
            // A completed wait is looked for first, and wins.
            (Stage::WaitComplete(_), _) => {}
        }
    }

    /// An ERROR here would tell the client that a committed transaction had failed. So a cancel
    /// gets a WARNING and success, and a terminate gets no answer at all.
    /// A terminate that ends no wait is acted on only after the answer has gone out.
    pub fn leave_wait(&mut self, id: BackendId, exit: Exit) {
        self.note_wait(id, "exit", exit.word());
        let backend = &self.node.memory.backends[id];
        if let Some(client) = backend.listener() {
            self.clients.list[client].last.exit = Some(exit);
            self.emit(self.about(id, &facts::LEAVE).word(exit.word()).shown_if(false));
        }
        let warning = |message: &str| [message, ALREADY_COMMITTED].join("\nDETAIL:  ");
        match exit {
            Exit::Cancelled => self.finish(id, Answer::Warned, &warning(CANCELLED_WAIT)),
            Exit::Terminated => self.finish(id, Answer::Nothing, &warning(TERMINATED_WAIT)),
            _ => self.finish(id, Answer::Ok, ""),
        }
    }

    /// Ends the statement: its row becomes visible, its lock is dropped and its client is told.
    pub fn finish(&mut self, id: BackendId, answer: Answer, message: &str) {
        let woken = matches!(self.node.memory.backends[id].stage, Stage::WaitComplete(_));
        // The release has already shown the chip going home.
        let fact = self.about(id, &facts::ANSWER).word(answer.word());
        self.emit(if woken { fact.shown_if(false) } else { fact });
        let backend = self.node.memory.backends.remove(id);
        match &backend.statement {
            Some(statement) => {
                let severity = match answer {
                    _ if message.starts_with(TERMINATED) => "FATAL",
                    Answer::Failed => "ERROR",
                    _ => "WARNING",
                };
                if !message.is_empty() {
                    self.report(severity, message);
                }
                self.tell(statement, answer, message);
                self.unlock(id, statement);
            }
            None => self.load_answered(backend.began),
        }
        if self.node.role == Role::Stopping {
            self.continue_shutdown();
        }
    }

    /// Records what a statement's client has heard, if it still listens.
    pub fn tell(&mut self, statement: &Statement, answer: Answer, message: &str) {
        if let Some(commit) = statement.commit {
            let heard = if statement.attached { answer } else { Answer::Nothing };
            self.clients.testimony.push(Testimony::Told(commit, heard));
        }
        if statement.attached {
            self.end_statement(statement.client, answer, message);
        }
    }

    pub fn end_statement(&mut self, client: ClientId, answer: Answer, message: &str) {
        let last = &mut self.clients.list[client].last;
        last.status = if answer == Answer::Nothing { "disconnected" } else { answer.word() };
        last.message = (!message.is_empty()).then(|| message.replace("\nDETAIL:  ", " ").into());
        (last.backend, last.ended) = (None, Some(self.sim.now()));
    }
}
