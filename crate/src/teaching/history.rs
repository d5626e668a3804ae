//! Every write there has been, on any timeline, and where the timelines began.
//!
//! A node's data is whatever its log has set. Looking that up through one index of all writes spares
//! each node a table that a power loss, a backup or a truncation would have to rebuild.

use std::ops::Range;
use std::rc::Rc;

use rpds::{List, RedBlackTreeMap};

use super::log::{Entry, Log, Lsn, Timeline};
use crate::kernel::{Chunked, CommitNumber};
use crate::scenario::Bytes;
use crate::view::Fork;

/// Where a timeline leaves an earlier one. Only the newest is ever written to.
#[derive(Clone, Copy)]
pub struct Offshoot {
    pub parent: usize,
    /// The last LSN that the two share.
    pub start: Lsn,
    pub timeline: Timeline,
    /// Whether its primary is the old one, restarted without some of its records.
    pub restarts: bool,
    pub first_commit: CommitNumber,
}

#[derive(Clone, Default)]
pub struct History {
    commits: Chunked<Rc<Entry>>,
    by_key: RedBlackTreeMap<(Bytes, Timeline, Lsn), ()>,
    /// Newest first.
    pub forks: List<Fork>,
    /// Branches 1, 2, ... of the tree.
    pub offshoots: Chunked<Offshoot>,
}

impl History {
    pub fn next_commit(&self) -> CommitNumber {
        self.commits.len() as CommitNumber + 1
    }

    pub fn add(&mut self, key: Bytes, entry: Rc<Entry>) {
        self.by_key.insert_mut((key, entry.timeline, entry.lsn), ());
        self.commits.push(entry);
    }

    pub fn entry(&self, commit: CommitNumber) -> &Rc<Entry> {
        &self.commits[commit as usize - 1]
    }

    /// The colour of the newest timeline.
    pub fn hue(&self) -> u32 {
        self.forks.first().map_or(0, |fork| fork.hue)
    }

    /// Notes that `timeline` goes on from `end`.
    pub fn fork(&mut self, timeline: Timeline, hue: u32, end: Lsn, cause: &'static str) {
        let (column, position) = (end.into(), end.to_string());
        self.forks.push_front_mut(Fork { column, timeline, hue, position, cause });
    }

    /// Begins a branch of the tree at the end of `log`.
    pub fn branch(&mut self, log: &Log, timeline: Timeline, restarts: bool, cause: &'static str) {
        self.fork(timeline, self.hue() + 1, log.end(), cause);
        let (parent, start, first_commit) = (log.branch(), log.end(), self.next_commit());
        self.offshoots.push(Offshoot { parent, start, timeline, restarts, first_commit });
    }

    /// Branch 0 is the trunk.
    pub fn offshoot(&self, branch: usize) -> Offshoot {
        let trunk = Offshoot { parent: 0, start: 0, timeline: 1, restarts: false, first_commit: 1 };
        branch.checked_sub(1).map_or(trunk, |at| self.offshoots[at])
    }

    pub fn commits_on(&self, branch: usize) -> Range<CommitNumber> {
        let end = self.offshoots.get(branch).map_or(self.next_commit(), |next| next.first_commit);
        self.offshoot(branch).first_commit..end
    }

    /// The last entry of `log`, up to `end`, that sets `key`.
    pub fn lookup<'a>(&self, key: &Bytes, log: &'a Log, mut end: Lsn) -> Option<&'a Rc<Entry>> {
        loop {
            let bound = (key.clone(), log.get(end)?.timeline, end);
            let ((found, timeline, lsn), ()) = self.by_key.range(..=bound).next_back()?;
            if found != key {
                return None;
            }
            if log.timeline_at(*lsn) == *timeline {
                return log.get(*lsn);
            }
            // This log left that timeline sooner, or was never on it.
            end = log.end_of(*timeline).min(end - 1);
        }
    }
}
