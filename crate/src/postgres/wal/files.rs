//! What one node has in `pg_wal`: a stretch of one path through the tree, and history files.

use std::rc::Rc;

use super::lsn::Lsn;
use super::record::BranchId;
use super::shelf::Shelf;
use super::timeline::{History, Timeline};

#[derive(Clone, Hash)]
pub struct WalFiles {
    /// The last branch of the path that the node holds.
    pub branch: BranchId,
    /// The start of the oldest segment that is left.
    pub retained: Lsn,
    /// Only a running primary has inserted more than it has written.
    pub inserted: Lsn,
    pub written: Lsn,
    pub flushed: Lsn,
    /// From here on it was flushed with `fsync` off, so that nothing has made it durable.
    pub unsynced_from: Option<Lsn>,
    /// The path of another history whose segment hides WAL that it has replayed, and from where.
    pub overlay: Option<(BranchId, Lsn)>,
    /// By rising timeline. Each handshake carries them, so they are shared.
    pub histories: Rc<Vec<Rc<History>>>,
    /// The files that wait for the archiver: `archive_status/*.ready`.
    pub ready: Shelf,
    /// The segments before this have been marked as ready, or as needing no archiver.
    pub finished: Lsn,
}

impl WalFiles {
    /// The segments from the one that holds `start` up to `end`, all on disk.
    pub fn new(branch: BranchId, start: Lsn, end: Lsn) -> Self {
        Self {
            branch,
            retained: start.segment_start(),
            inserted: end,
            written: end,
            flushed: end,
            unsynced_from: None,
            overlay: None,
            histories: Rc::default(),
            ready: Shelf::default(),
            finished: end.segment_start(),
        }
    }

    /// Those of a node that holds no WAL.
    pub fn none() -> Self {
        Self::new(0, Lsn::INVALID, Lsn::INVALID)
    }

    /// Makes the log end at `end`, all of it on disk.
    pub fn end_at(&mut self, end: Lsn) {
        self.inserted = end;
        self.written = end;
        self.flushed = end;
    }

    /// The first timeline has no file, and needs none.
    pub fn history(&self, timeline: Timeline) -> Option<Rc<History>> {
        let at = self.histories.binary_search_by_key(&timeline, |held| held.timeline);
        let file = at.ok().map(|at| self.histories[at].clone());
        file.or_else(|| (timeline == Timeline::FIRST).then(|| History::first().into()))
    }

    pub fn add_history(&mut self, history: Rc<History>) {
        let histories = Rc::make_mut(&mut self.histories);
        match histories.binary_search_by_key(&history.timeline, |held| held.timeline) {
            Ok(at) => histories[at] = history,
            Err(at) => histories.insert(at, history),
        }
    }
}
