//! Row locks.

use std::collections::VecDeque;

use rpds::RedBlackTreeMap;

use crate::postgres::server::clients::Statement;
use crate::postgres::server::procs::Procs;
use crate::postgres::syncrep::BackendId;
use crate::scenario::Bytes;

#[derive(Clone, Default, Hash)]
pub struct RowLocks {
    /// The backend that has written each row and not yet ended. A prepared transaction's lock is
    /// not here: it outlives the server, and is read off the WAL.
    holders: RedBlackTreeMap<Bytes, u32>,
    /// In the order of arrival.
    blocked: VecDeque<BackendId>,
}

impl RowLocks {
    pub fn holder(&self, key: &[u8]) -> Option<BackendId> {
        self.holders.get(key).map(|id| *id as BackendId)
    }

    /// Returns whether the backend is new in the line.
    pub fn join_line(&mut self, id: BackendId) -> bool {
        let is_new = !self.blocked.contains(&id);
        if is_new {
            self.blocked.push_back(id);
        }
        is_new
    }

    fn leave_line(&mut self, id: BackendId) {
        if let Some(at) = self.blocked.iter().position(|blocked| *blocked == id) {
            self.blocked.remove(at);
        }
    }

    pub fn take(&mut self, id: BackendId, key: Bytes) {
        self.leave_line(id);
        self.holders.insert_mut(key, id as u32);
    }

    /// Drops the lock or the place in line of a backend that has ended. Returns the next in line.
    pub fn release(
        &mut self,
        id: BackendId,
        ended: &Statement,
        procs: &Procs,
    ) -> Option<BackendId> {
        match ended.commit {
            Some(_) => drop(self.holders.remove_mut(&ended.key)),
            None => self.leave_line(id),
        }
        let same_row =
            |id: &BackendId| procs[*id].statement.as_ref().is_some_and(|s| s.key == ended.key);
        self.blocked.iter().copied().find(same_row)
    }
}
