//! A wait queue with its release cursor. There is one for each mode.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use crate::postgres::wal::Lsn;

/// A backend's place in its server's shared memory.
pub type BackendId = usize;

/// What a commit waits for a standby to have done.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Write,
    Flush,
    Apply,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Write, Self::Flush, Self::Apply];

    pub fn word(self) -> &'static str {
        match self {
            Self::Write => "write",
            Self::Flush => "flush",
            Self::Apply => "apply",
        }
    }
}

/// Positions and queues come in threes, in the order of the modes.
impl<T> Index<Mode> for [T] {
    type Output = T;

    fn index(&self, mode: Mode) -> &T {
        &self[mode as usize]
    }
}

impl<T> IndexMut<Mode> for [T] {
    fn index_mut(&mut self, mode: Mode) -> &mut T {
        &mut self[mode as usize]
    }
}

#[derive(Clone, Default, Hash)]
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
        if self.waiters.back().is_none_or(|last| last.0 <= lsn) {
            self.waiters.push_back((lsn, backend));
            return 0;
        }
        let passed = self.behind(lsn);
        self.waiters.insert(self.waiters.len() - passed, (lsn, backend));
        passed
    }

    /// How many wait for a later position than `lsn`.
    pub fn behind(&self, lsn: Lsn) -> usize {
        self.waiters.iter().rev().take_while(|waiter| waiter.0 > lsn).count()
    }

    /// Mirrors SyncRepCancelWait.
    pub fn remove(&mut self, lsn: Lsn) {
        self.waiters.remove(self.waiters.partition_point(|waiter| waiter.0 < lsn));
    }

    pub fn raise(&mut self, lsn: Lsn) {
        self.released = self.released.max(lsn);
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
