//! One node's log. A copy shares its entries, so a flush or a base backup costs the same at any size.

use std::rc::Rc;

use rpds::Vector;

use super::record;
use crate::kernel::CommitNumber;
use crate::scenario::Bytes;

/// A count of entries: 1, 2, 3, ... Zero is the empty log.
pub type Lsn = u32;
/// A timeline, a leader epoch or a term. Each has one writer, and they never fall along a log.
pub type Timeline = u32;

pub struct Entry {
    pub timeline: Timeline,
    pub lsn: Lsn,
    pub hue: u32,
    /// Absent for a Raft leader's no-op.
    pub commit: Option<CommitNumber>,
    pub bytes: Bytes,
}

impl Entry {
    /// The key and the value that it sets. A no-op has no bytes, and so sets none.
    pub fn row(&self) -> Option<(&[u8], &[u8])> {
        record::decode(&self.bytes).ok()
    }
}

#[derive(Clone, Default)]
pub struct Log(Vector<Rc<Entry>>);

impl Log {
    /// The LSN of the last entry.
    pub fn end(&self) -> Lsn {
        self.0.len() as Lsn
    }

    pub fn get(&self, lsn: Lsn) -> Option<&Rc<Entry>> {
        self.0.get((lsn as usize).checked_sub(1)?)
    }

    /// The entries above `after`, up to and including `last`.
    pub fn between(&self, after: Lsn, last: Lsn) -> impl DoubleEndedIterator<Item = &Rc<Entry>> {
        (after..last.min(self.end())).filter_map(|before| self.get(before + 1))
    }

    /// Zero where there is no entry.
    pub fn timeline_at(&self, lsn: Lsn) -> Timeline {
        self.get(lsn).map_or(0, |entry| entry.timeline)
    }

    pub fn append(&mut self, entry: Rc<Entry>) {
        debug_assert_eq!(entry.lsn, self.end() + 1, "a log has no gaps");
        self.0.push_back_mut(entry);
    }

    pub fn truncate(&mut self, end: Lsn) {
        while self.end() > end {
            self.0.drop_last_mut();
        }
    }

    pub fn holds(&self, entry: &Entry) -> bool {
        self.timeline_at(entry.lsn) == entry.timeline
    }

    /// The last LSN up to which both logs have the same entries.
    pub fn shared_with(&self, other: &Self) -> Lsn {
        let shorter = self.end().min(other.end());
        last_where(shorter, &|lsn| self.timeline_at(lsn) == other.timeline_at(lsn))
    }

    pub fn same_as(&self, other: &Self) -> bool {
        self.end() == other.end() && self.shared_with(other) == self.end()
    }

    /// The last LSN that was written on `timeline` or an earlier one.
    pub fn end_of(&self, timeline: Timeline) -> Lsn {
        last_where(self.end(), &|lsn| self.timeline_at(lsn) <= timeline)
    }
}

/// The end of the run of LSNs, from 1 to at most `high`, for which `test` holds.
fn last_where(mut high: Lsn, test: &dyn Fn(Lsn) -> bool) -> Lsn {
    if test(high) {
        return high;
    }
    let mut low = 0;
    while low + 1 < high {
        let middle = low.midpoint(high);
        *(if test(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}
