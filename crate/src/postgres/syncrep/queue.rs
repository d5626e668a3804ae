//! The three wait queues and their release cursors: PostgreSQL's `WalSndCtl`.

use std::collections::VecDeque;

use crate::postgres::backend::BackendId;
use crate::postgres::lsn::Lsn;

/// What a commit waits for a standby to have done.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Write,
    Flush,
    Apply,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Write, Self::Flush, Self::Apply];

    pub fn word(self) -> &'static str {
        ["write", "flush", "apply"][self as usize]
    }
}

#[derive(Clone, Default)]
pub struct Queue {
    /// By rising LSN.
    pub waiters: VecDeque<(Lsn, BackendId)>,
    /// Everything up to here has been confirmed. It never falls.
    released: Lsn,
}

impl Queue {
    pub fn released(&self) -> Lsn {
        self.released
    }

    /// Searches from the tail, where a new commit nearly always belongs, and returns how many
    /// waiters it passed. Mirrors SyncRepQueueInsert.
    pub fn insert(&mut self, lsn: Lsn, backend: BackendId) -> usize {
        let passed = self.waiters.iter().rev().take_while(|waiter| waiter.0 > lsn).count();
        self.waiters.insert(self.waiters.len() - passed, (lsn, backend));
        passed
    }

    /// Mirrors SyncRepCancelWait.
    pub fn remove(&mut self, lsn: Lsn) {
        self.waiters.remove(self.waiters.partition_point(|waiter| waiter.0 < lsn));
    }

    /// Returns whether the cursor moved.
    pub fn raise(&mut self, lsn: Lsn) -> bool {
        let moved = lsn > self.released;
        self.released = self.released.max(lsn);
        moved
    }

    /// Unlinks the head if it ends at or before `lsn`.
    pub fn pop_through(&mut self, lsn: Lsn) -> Option<BackendId> {
        self.waiters.front().filter(|head| head.0 <= lsn)?;
        self.waiters.pop_front().map(|head| head.1)
    }

    /// Mirrors SyncRepQueueIsOrderedByLSN, and adds that nobody waits behind the cursor.
    pub fn is_ordered(&self) -> bool {
        let lsns = std::iter::once(self.released).chain(self.waiters.iter().map(|w| w.0));
        lsns.is_sorted_by(|a, b| a < b)
    }
}

#[derive(Clone, Default)]
pub struct SyncRep {
    pub queues: [Queue; 3],
    /// SYNC_STANDBY_INIT: the checkpointer has looked at the setting since the server started.
    pub init: bool,
    /// SYNC_STANDBY_DEFINED: the setting was not empty when it last looked.
    pub defined: bool,
}

impl SyncRep {
    pub fn waiters(&self) -> usize {
        self.queues.iter().map(|queue| queue.waiters.len()).sum()
    }
}
