//! Synchronous replication: PostgreSQL's `syncrep.c`.
//!
//! All of it happens on the primary, after the commit is flushed there and can no longer be undone.
//! A backend puts itself in one of three queues and sleeps. A walsender, on a reply from its
//! standby, works out what enough standbys have confirmed and wakes those who are covered. Nothing
//! else moves a cursor, and there is no timeout. Standbys know nothing of any of this.
//!
//! This module holds the rules and the shared state. A backend follows them in
//! `server/backend/commit.rs`, and a walsender in `server/walsender/release.rs`.

mod names;
pub mod policy;
mod queue;

pub use names::{Method, StandbyNames};
pub use queue::{BackendId, Mode, Queue};

use std::rc::Rc;

use super::wal::Lsn;

#[cfg(test)]
thread_local! {
    /// Breaks the release rule, for the test that the search would notice.
    pub static WAKES_WHOLE_QUEUE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
    /// Likewise: a walreceiver reports as flushed what it has only written.
    pub static REPORTS_FLUSH_EARLY: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// How a backend left SyncRepWaitForLSN.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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

/// PostgreSQL's `WalSndCtl`.
#[derive(Clone, Default, Hash)]
pub struct SyncRep {
    pub queues: [Queue; 3],
    /// SYNC_STANDBY_INIT: the checkpointer has looked at the setting since the server started.
    pub init: bool,
    /// SYNC_STANDBY_DEFINED: the setting was not empty when it last looked.
    pub defined: bool,
    /// For each cursor, the standby on another history without which it would not have come so far.
    pub misled_by: [Option<Rc<str>>; 3],
}

impl SyncRep {
    pub fn waiters(&self) -> usize {
        self.queues.iter().map(|queue| queue.waiters.len()).sum()
    }

    /// The test of SyncRepWaitForLSN that takes no lock: whether the list is known to be empty.
    pub fn is_known_undefined(&self) -> bool {
        self.init && !self.defined
    }

    /// The test under the lock, since a reply or a reload may have come in between. Returns why a
    /// backend need not wait after all. `names_set` is the backend's own view of the setting.
    pub fn recheck(&self, mode: Mode, lsn: Lsn, names_set: bool) -> Option<Exit> {
        let defined = if self.init { self.defined } else { names_set };
        if lsn <= self.queues[mode].released() {
            Some(Exit::AlreadyReleased)
        } else {
            (!defined).then_some(Exit::Undefined)
        }
    }
}
