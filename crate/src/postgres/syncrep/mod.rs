//! Synchronous replication: PostgreSQL's `syncrep.c`.
//!
//! All of it happens on the primary, after the commit is flushed there and can no longer be undone.
//! A backend puts itself in one of three queues and sleeps. A walsender, on a reply from its
//! standby, works out what enough standbys have confirmed and wakes those who are covered. Nothing
//! else moves a cursor, and there is no timeout. Standbys know nothing of any of this.

pub mod names;
mod notes;
pub mod policy;
pub mod queue;

use names::Method;
use queue::Mode;

use super::backend::{BackendId, Stage};
use super::clients::HoldPoint;
use super::event::Wakeup;
use super::facts;
use super::lsn::Lsn;
use super::server::Server;
use crate::kernel::NodeId;

#[cfg(test)]
thread_local! {
    /// Breaks the release rule, for the test that the search would notice.
    pub static WAKES_WHOLE_QUEUE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// How a backend left SyncRepWaitForLSN.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    FastPath,
    AlreadyReleased,
    Undefined,
    Woken,
    Drained,
    Cancelled,
    Terminated,
    PostmasterDied,
}

impl Exit {
    pub fn word(self) -> &'static str {
        match self {
            Self::FastPath => "fast_path",
            Self::AlreadyReleased => "already_released",
            Self::Undefined => "undefined",
            Self::Woken => "woken",
            Self::Drained => "drained",
            Self::Cancelled => "cancelled",
            Self::Terminated => "terminated",
            Self::PostmasterDied => "postmaster_died",
        }
    }
}

// Run by a backend.
impl Server<'_> {
    /// The first half of SyncRepWaitForLSN, which takes no lock.
    pub fn wait_for_lsn(&mut self, id: BackendId) {
        let (memory, backend) = (&self.node.memory, &self.node.memory.backends[id]);
        let record = if backend.action().commits() { "commit" } else { "other" };
        let way = match (memory.syncrep.init, memory.syncrep.defined) {
            _ if backend.mode().is_none() || memory.max_wal_senders == 0 => "unrequested",
            (true, false) => "undefined",
            _ => "passed",
        };
        self.note_wait(id, "fast_path", way);
        if way != "passed" {
            return self.leave_wait(id, Exit::FastPath);
        }
        self.note_wait(id, "cap", record);
        if !self.park(id, HoldPoint::Lock) {
            self.wait_under_lock(id);
        }
    }

    /// The second half. It looks again, since a reply or a reload may have come in between.
    pub fn wait_under_lock(&mut self, id: BackendId) {
        let (backend, syncrep) = (&self.node.memory.backends[id], &self.node.memory.syncrep);
        let Some(mode) = backend.mode() else { return };
        let defined = if syncrep.init { syncrep.defined } else { backend.names_set };
        if backend.lsn <= syncrep.queues[mode as usize].released() {
            self.note_wait(id, "recheck", "released");
            return self.leave_wait(id, Exit::AlreadyReleased);
        }
        if !defined {
            self.note_wait(id, "recheck", "undefined");
            return self.leave_wait(id, Exit::Undefined);
        }
        self.note_wait(id, "recheck", "passed");
        let backend = &mut self.node.memory.backends[id];
        let passed = self.node.memory.syncrep.queues[mode as usize].insert(backend.lsn, id);
        backend.stage = Stage::Waiting(mode);
        let interrupt = backend.interrupt.take();
        self.note_wait(id, "insert", if passed == 0 { "tail" } else { "middle" });
        self.emit(self.about(id, &facts::ENQUEUE).word(mode.word()));
        if let Some(interrupt) = interrupt {
            self.interrupt(id, interrupt);
        }
    }
}

// Run by a walsender.
impl Server<'_> {
    /// Mirrors SyncRepReleaseWaiters. `at` is the index of the walsender that has just had a reply.
    pub fn release_waiters(&mut self, at: usize) {
        let Some(names) = self.node.settings.standby_names.clone() else { return };
        let senders = &mut self.node.memory.senders;
        let kept = policy::kept(&names, senders);
        let is_kept = kept.iter().any(|sender| sender.place == senders[at].place);
        let confirmed = Mode::ALL.map(|mode| policy::confirmed(&names, &kept, mode));
        let sender = &mut senders[at];
        let announce = std::mem::replace(&mut sender.announce_next_takeover, !is_kept);
        if !is_kept {
            return;
        }
        let standby = sender.standby;
        if announce {
            let (name, priority) = (&sender.application_name, sender.priority);
            let line = match names.method {
                Method::Priority => format!(
                    "standby \"{name}\" is now a synchronous standby with priority {priority}"
                ),
                Method::Quorum => {
                    format!("standby \"{name}\" is now a candidate for quorum synchronous standby")
                }
            };
            self.log(&line);
            self.emit(facts::TAKEOVER.at(self.id).peer(standby).text(line).shown());
        }
        let reply = self.sim.trace.cause();
        for (mode, lsn) in Mode::ALL.into_iter().zip(confirmed) {
            let queue = &mut self.node.memory.syncrep.queues[mode as usize];
            let Some(lsn) = lsn.filter(|lsn| queue.raise(*lsn)) else { continue };
            debug_assert!(self.is_confirmed(mode, lsn), "nobody is released ahead of the policy");
            self.sim.trace.resume(reply);
            self.emit(facts::CURSOR.at(self.id).peer(standby).position(lsn).word(mode.word()));
            #[cfg(test)]
            let lsn = if WAKES_WHOLE_QUEUE.get() { Lsn::MAX } else { lsn };
            self.wake_queue(mode, lsn, Some(standby));
        }
    }

    /// The promise behind a cursor, put without the policy's own arithmetic.
    fn is_confirmed(&self, mode: Mode, lsn: Lsn) -> bool {
        let listed = self.node.memory.senders.iter().filter(|sender| sender.priority > 0);
        let have = listed.filter(|sender| sender.reported[mode as usize] >= lsn).count();
        self.node.settings.standby_names.as_ref().is_some_and(|n| have >= n.num_sync as usize)
    }

    /// Mirrors SyncRepWakeQueue. With no `standby`, it is the checkpointer that wakes them.
    fn wake_queue(&mut self, mode: Mode, through: Lsn, standby: Option<NodeId>) {
        let cause = self.sim.trace.cause();
        let (kind, exit) = match standby {
            Some(_) => (&facts::RELEASE, Exit::Woken),
            None => (&facts::DRAIN, Exit::Drained),
        };
        while let Some(id) = self.node.memory.syncrep.queues[mode as usize].pop_through(through) {
            self.node.memory.backends[id].stage = Stage::WaitComplete(exit);
            self.note_wait(id, "wake", kind.name);
            self.sim.trace.resume(cause);
            self.emit(self.about(id, kind).peer(standby).word(mode.word()));
            self.wake(self.now(), Wakeup::Latch(id));
        }
    }
}

// Run by the checkpointer.
impl Server<'_> {
    /// Mirrors SyncRepUpdateSyncStandbysDefined. Draining and clearing the bit are one step, so
    /// that a backend with the old setting cannot join a queue that nobody will ever wake.
    pub fn update_sync_standbys_defined(&mut self) {
        if self.node.checkpointer_held {
            return;
        }
        let defined = self.node.settings.standby_names.is_some();
        if !defined {
            let cause = self.sim.trace.cause();
            for mode in Mode::ALL {
                self.sim.trace.resume(cause);
                self.wake_queue(mode, Lsn::MAX, None);
            }
        }
        let syncrep = &mut self.node.memory.syncrep;
        (syncrep.init, syncrep.defined) = (true, defined);
    }
}
