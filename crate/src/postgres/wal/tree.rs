//! All the WAL that was ever written, as a tree.
//!
//! A branch begins at each promotion, and where a primary restarts without the end of its own log.
//! Branches have ids of their own, since two can share a timeline number and LSNs. A node holds a
//! path through the tree, named by its last branch. Only records that something asks about are
//! indexed; the rest, such as a `load`, is just a range of positions.

use std::rc::Rc;

use rpds::RedBlackTreeMap;

use super::lsn::Lsn;
use super::record::{Action, BranchId, Cleanup, Commit, Content, FIRST_XID, Index, Record, Xid};
use super::timeline::{History, Timeline};
use crate::kernel::{Chunked, CommitNumber, MS, Time};
use crate::scenario::Bytes;

/// How finely a restore can stop at a time within a `load`.
const STAMP_SPACING: Time = 100 * MS;

#[derive(Clone, Hash)]
pub struct Branch {
    pub parent: Option<BranchId>,
    /// How many ancestors it has, and one of them. The leaps have the lengths of a skew-binary
    /// number's digits, so any ancestor is a logarithmic number of steps away.
    depth: usize,
    leap: BranchId,
    pub start: Lsn,
    pub end: Lsn,
    pub history: Rc<History>,
    /// Counts timelines in the order they began.
    pub hue: u32,
    pub first_column: u32,
    /// The end of the newest nameless commit that asks for apply feedback.
    pub feedback_to: Lsn,
    /// How far its primary had flushed it, when that last went down.
    pub flushed: Lsn,
    /// Where the latest of its children begins.
    last_fork: Lsn,
    indexes: [Chunked<Record>; INDEXES],
    /// For each index, where its last record on this branch ends.
    ends: [Lsn; INDEXES],
    /// For each index, the nearest ancestor with a record of it on this path, and where the path
    /// leaves that one. So a search for a rare record need not visit every promotion.
    earlier: Rc<[Option<(BranchId, Lsn)>; INDEXES]>,
}

const INDEXES: usize = 11;

impl Branch {
    pub fn records(&self, index: Index) -> &Chunked<Record> {
        &self.indexes[index as usize]
    }

    /// How many records of `index` end at or before `lsn`.
    fn count_to(&self, index: Index, lsn: Lsn) -> usize {
        let records = self.records(index);
        let mut low = 0;
        let mut high = records.len();
        if self.ends[index as usize] <= lsn {
            return high;
        }
        while low < high {
            let middle = (low + high) / 2;
            if records[middle].end <= lsn { low = middle + 1 } else { high = middle }
        }
        low
    }
}

#[derive(Clone, Hash)]
pub struct Wal {
    /// A parent comes before its children.
    pub branches: Vec<Branch>,
    commits: Chunked<Commit>,
    newest_by_key: RedBlackTreeMap<Bytes, CommitNumber>,
    timelines: u32,
    /// The longest `recovery_min_apply_delay` ever set, which decides how dense stamps are.
    pub longest_delay: Time,
    /// Whether a restore could ask for the time of a nameless commit.
    pub keeps_times: bool,
    /// Whether there has been a logical slot.
    pub is_decoded: bool,
    marks: Chunked<Bytes>,
    cleanups: Chunked<Cleanup>,
}

impl Wal {
    pub fn new() -> Self {
        let root = Branch {
            parent: None,
            depth: 0,
            leap: 0,
            start: Lsn::INVALID,
            end: Lsn::AFTER_INITDB,
            history: History::first().into(),
            hue: 0,
            first_column: 0,
            feedback_to: Lsn::INVALID,
            flushed: Lsn::INVALID,
            last_fork: Lsn::INVALID,
            indexes: Default::default(),
            ends: [Lsn::INVALID; INDEXES],
            earlier: Rc::default(),
        };
        Self {
            branches: vec![root],
            commits: Chunked::default(),
            newest_by_key: RedBlackTreeMap::new(),
            timelines: 1,
            longest_delay: 0,
            keeps_times: false,
            is_decoded: false,
            marks: Chunked::default(),
            cleanups: Chunked::default(),
        }
    }

    /// A new branch off the path of `tip` at `start`: a new timeline, if it has a `history`.
    pub fn fork(&mut self, tip: BranchId, start: Lsn, history: Option<Rc<History>>) -> BranchId {
        let parent = self.locate(tip, start);
        self.end_cell_at(parent, start);
        let hue = if history.is_some() { self.timelines } else { self.branches[parent].hue };
        self.timelines += u32::from(history.is_some());
        let Branch { indexes, earlier, .. } = &self.branches[parent];
        let earlier = std::array::from_fn(|at| match indexes[at].first() {
            Some(first) if first.end <= start => Some((parent, start)),
            _ => earlier[at],
        });
        let near = self.branches[parent].leap;
        let far = self.branches[near].leap;
        let depth = |id: BranchId| self.branches[id].depth;
        let is_pair = depth(parent) - depth(near) == depth(near) - depth(far);
        self.branches.push(Branch {
            parent: Some(parent),
            depth: depth(parent) + 1,
            leap: if is_pair { far } else { parent },
            start,
            end: start,
            history: history.unwrap_or_else(|| self.branches[parent].history.clone()),
            hue,
            first_column: self.column(parent, start).ceil() as u32,
            feedback_to: Lsn::INVALID,
            flushed: Lsn::INVALID,
            last_fork: Lsn::INVALID,
            indexes: Default::default(),
            ends: [Lsn::INVALID; INDEXES],
            earlier: earlier.into(),
        });
        self.branches.len() - 1
    }

    pub fn add(&mut self, branch: BranchId, index: Index, record: Record) {
        let branch = &mut self.branches[branch];
        branch.indexes[index as usize].push(record);
        branch.ends[index as usize] = record.end;
    }

    /// Splits the cell of nameless work that a fork falls inside, since only its first part is on
    /// both paths.
    fn end_cell_at(&mut self, id: BranchId, fork: Lsn) {
        let branch = &mut self.branches[id];
        branch.last_fork = branch.last_fork.max(fork);
        let at = branch.count_to(Index::Cells, fork);
        let cells = &mut branch.indexes[Index::Cells as usize];
        let Some(cell) = cells.get(at).copied().filter(|cell| cell.start < fork) else { return };
        cells[at].end = fork;
        let mut moving = Record { start: fork, ..cell };
        for later in at + 1..cells.len() {
            std::mem::swap(&mut cells[later], &mut moving);
        }
        cells.push(moving);
        // What branches off later moves one column on. A parent comes before its children.
        let mut moved = vec![false; self.branches.len()];
        for (child, branch) in self.branches.iter_mut().enumerate() {
            moved[child] = branch
                .parent
                .is_some_and(|parent| moved[parent] || (parent == id && branch.start > fork));
            branch.first_column += u32::from(moved[child]);
        }
    }

    /// Notes nameless work. A run of it is one cell, unless a fork lies in between.
    pub fn add_bulk(&mut self, branch: BranchId, record: Record) {
        let Branch { last_fork, indexes, ends, .. } = &mut self.branches[branch];
        let cells = &mut indexes[Index::Cells as usize];
        ends[Index::Cells as usize] = record.end;
        match cells.get_mut(cells.len().wrapping_sub(1)) {
            Some(cell) if cell.content == Content::Bulk && cell.start >= *last_fork => {
                cell.end = record.end
            }
            _ => cells.push(record),
        }
    }

    /// Notes nameless work that ends in a commit, which is all that an apply delay holds.
    pub fn add_nameless_commit(&mut self, branch: BranchId, record: Record) {
        self.add_bulk(branch, record);
        let stamps = self.branches[branch].records(Index::Stamps);
        let spacing = match self.longest_delay {
            0 if !self.keeps_times => return,
            0 => STAMP_SPACING,
            delay if self.keeps_times => (delay / 16).clamp(MS, STAMP_SPACING),
            delay => (delay / 16).max(MS),
        };
        if stamps.last().is_none_or(|s| s.time + spacing <= record.time) {
            self.add(branch, Index::Stamps, record);
        }
    }

    pub fn next_commit_number(&self) -> CommitNumber {
        self.commits.len() as CommitNumber + 1
    }

    /// Notes a named transaction, whose `record` has the next number.
    pub fn add_commit(
        &mut self,
        branch: BranchId,
        record: Record,
        action: Action,
        (key, value): (Bytes, Bytes),
        feedback: bool,
        is_new_key: bool,
    ) {
        let number = self.next_commit_number();
        let before = self.prepared(branch, record.start);
        let prepared = match action {
            Action::Write | Action::Delete => before,
            Action::Prepare => before + 1,
            Action::CommitPrepared | Action::RollbackPrepared => before - 1,
        };
        let keys = self.keys(branch, record.start) + u32::from(is_new_key);
        let previous = self.newest_by_key.get(&key).copied();
        let end = record.end;
        let died = self.died(branch, record.start);
        let next_xid = self.next_xid(branch, record.start);
        // The second step of a two-phase commit is the same transaction as the first.
        let first_step =
            self.versions(&key, branch, record.start).next().filter(|_| prepared < before);
        let (xid, inserts, next_xid) = first_step
            .map_or((next_xid, is_new_key, next_xid + 1), |first| {
                (first.xid, first.inserts, next_xid)
            });
        self.newest_by_key.insert_mut(key.clone(), number);
        let mut commit = Commit {
            number,
            branch,
            end,
            action,
            key,
            value,
            feedback,
            prepared,
            keys,
            inserts,
            xid,
            next_xid,
            died,
            previous,
        };
        commit.died += u32::from(commit.kills_a_version());
        self.commits.push(commit);
        self.add(branch, Index::Commits, record);
        self.add(branch, Index::Cells, record);
    }

    pub fn commit(&self, number: CommitNumber) -> &Commit {
        &self.commits[number as usize - 1]
    }

    /// The branches on the path of `tip`, from it back to the first.
    pub fn path(&self, tip: BranchId) -> impl Iterator<Item = (BranchId, &Branch)> {
        std::iter::successors(Some(tip), |id| self.branches[*id].parent)
            .map(|id| (id, &self.branches[id]))
    }

    /// The same, each with the position at which the path leaves it.
    pub fn ends_on_path(&self, tip: BranchId) -> impl Iterator<Item = (BranchId, Lsn)> {
        self.path(tip)
            .scan(Lsn::MAX, |end, (id, branch)| Some((id, std::mem::replace(end, branch.start))))
    }

    /// The branch on the path of `tip` that holds the byte before `lsn`.
    pub fn locate(&self, tip: BranchId, lsn: Lsn) -> BranchId {
        let mut id = tip;
        loop {
            let Branch { start, parent, leap, .. } = self.branches[id];
            match parent {
                Some(_) if start >= lsn && self.branches[leap].start >= lsn => id = leap,
                Some(parent) if start >= lsn => id = parent,
                _ => return id,
            }
        }
    }

    /// The history of the timeline that the byte before `lsn` lies on.
    pub fn history(&self, tip: BranchId, lsn: Lsn) -> &Rc<History> {
        &self.branches[self.locate(tip, lsn)].history
    }

    pub fn timeline(&self, tip: BranchId, lsn: Lsn) -> Timeline {
        self.history(tip, lsn).timeline
    }

    /// How far two paths are the same; `Lsn::MAX` if they are one path.
    pub fn parting(&self, mut a: BranchId, mut b: BranchId) -> Lsn {
        let mut same_to = Lsn::MAX;
        while a != b {
            let younger = if a > b { &mut a } else { &mut b };
            same_to = same_to.min(self.branches[*younger].start);
            *younger = self.branches[*younger].parent.unwrap_or(0);
        }
        same_to
    }

    /// Whether two paths have the same records up to `upto`, on timelines with one number. That is
    /// so after two promotions from one point, until a client writes on either side.
    pub fn are_twins(&self, a: BranchId, b: BranchId, upto: Lsn) -> bool {
        let fork = self.parting(a, b);
        let is_same = |index| {
            let own = |tip| self.last(index, tip, upto).filter(|record| record.end > fork);
            match (own(a), own(b)) {
                (Some(ours), Some(theirs)) => {
                    ours.end == theirs.end && matches!(ours.content, Content::Checkpoint { .. })
                }
                (ours, theirs) => ours.is_none() && theirs.is_none(),
            }
        };
        self.timeline(a, upto) == self.timeline(b, upto)
            && self.next(Index::Cells, b, upto).is_none_or(|cell| cell.start >= upto)
            && self.record_boundary(b, upto) == upto
            && [Index::Commits, Index::Cells, Index::Checkpoints].into_iter().all(is_same)
    }

    /// The end of the segment, if `lsn` lies in the padding after a switch.
    pub fn end_of_padding(&self, tip: BranchId, lsn: Lsn) -> Option<Lsn> {
        let switch = self.next(Index::Switches, tip, lsn)?;
        (switch.start < lsn).then_some(switch.end)
    }

    pub fn holds(&self, tip: BranchId, upto: Lsn, commit: &Commit) -> bool {
        commit.end <= upto && commit.end <= self.parting(tip, commit.branch)
    }

    /// The branches of the path that may have records of `index`, newest first, each with how many
    /// of them end at or before `upto`.
    fn counts(
        &self,
        index: Index,
        tip: BranchId,
        upto: Lsn,
    ) -> impl Iterator<Item = (&Branch, usize)> {
        let mut next = Some((tip, upto));
        std::iter::from_fn(move || {
            let (id, left_at) = next?;
            let branch = &self.branches[id];
            next = branch.earlier[index as usize].map(|(id, at)| (id, at.min(left_at)));
            Some((branch, branch.count_to(index, left_at)))
        })
    }

    /// The records on the path that end at or before `upto`, newest first.
    pub fn back_from(
        &self,
        index: Index,
        tip: BranchId,
        upto: Lsn,
    ) -> impl Iterator<Item = Record> {
        self.counts(index, tip, upto).flat_map(move |(branch, count)| {
            (0..count).rev().map(move |at| branch.records(index)[at])
        })
    }

    pub fn last(&self, index: Index, tip: BranchId, upto: Lsn) -> Option<Record> {
        let (branch, count) = self.counts(index, tip, upto).find(|(_, count)| *count > 0)?;
        Some(branch.records(index)[count - 1])
    }

    /// The first record on the path that ends after `lsn`.
    pub fn next(&self, index: Index, tip: BranchId, lsn: Lsn) -> Option<Record> {
        let mut first = None;
        let mut limit = Lsn::MAX;
        for (_, branch) in self.path(tip) {
            let found = branch.records(index).get(branch.count_to(index, lsn));
            first = found.filter(|record| record.start < limit).copied().or(first);
            if branch.start <= lsn {
                break;
            }
            limit = branch.start;
        }
        first
    }

    /// How many records of `index` on the path end at or before `upto`.
    pub fn count(&self, index: Index, tip: BranchId, upto: Lsn) -> usize {
        self.counts(index, tip, upto).map(|(_, count)| count).sum()
    }

    pub fn newest_commit(&self, tip: BranchId, upto: Lsn) -> Option<CommitNumber> {
        self.last(Index::Commits, tip, upto)?.commit()
    }

    /// The newest named commit that ends after `from`, and at or before `to`.
    pub fn commit_between(&self, tip: BranchId, from: Lsn, to: Lsn) -> Option<CommitNumber> {
        let branch = &self.branches[tip];
        if branch.start.max(branch.ends[Index::Commits as usize]) <= from {
            return None;
        }
        self.last(Index::Commits, tip, to).filter(|record| record.end > from)?.commit()
    }

    /// Whether any record between the two positions changes a page of the table.
    pub fn changes_pages(&self, tip: BranchId, from: Lsn, to: Lsn) -> bool {
        let after = |lsn| self.next(Index::Cells, tip, lsn).filter(|cell| cell.start < to);
        std::iter::successors(after(from), |cell| after(cell.end)).any(|cell| {
            matches!(cell.content, Content::Commit(_) | Content::Bulk | Content::Cleanup(_))
        })
    }

    pub fn prepared(&self, tip: BranchId, upto: Lsn) -> u8 {
        self.newest_commit(tip, upto).map_or(0, |number| self.commit(number).prepared)
    }

    pub fn keys(&self, tip: BranchId, upto: Lsn) -> u32 {
        self.newest_commit(tip, upto).map_or(0, |number| self.commit(number).keys)
    }

    /// The records about `key` on the path, newest first.
    pub fn versions(&self, key: &[u8], tip: BranchId, upto: Lsn) -> impl Iterator<Item = &Commit> {
        let newest = self.newest_by_key.get(key).map(|number| self.commit(*number));
        std::iter::successors(newest, |commit| Some(self.commit(commit.previous?)))
            .filter(move |commit| self.holds(tip, upto, commit))
    }

    /// `lsn`, or the start of the indexed record that it falls inside. Whatever is written or sent
    /// ends at such a place, so no node ever holds part of a record.
    pub fn record_boundary(&self, tip: BranchId, lsn: Lsn) -> Lsn {
        let indexes =
            [Index::Commits, Index::Checkpoints, Index::Parameters, Index::Marks, Index::Cleanups];
        // Later branches begin past it.
        let holder = self.locate(tip, lsn + 1);
        let next = indexes.into_iter().filter_map(|index| self.next(index, holder, lsn));
        next.map(|record| record.start).fold(lsn, Lsn::min)
    }

    /// Where `lsn` lies in the log grid. A fraction is part of a folded cell.
    pub fn column(&self, tip: BranchId, lsn: Lsn) -> f64 {
        let branch = &self.branches[self.locate(tip, lsn)];
        let whole = branch.count_to(Index::Cells, lsn);
        let part = branch
            .records(Index::Cells)
            .get(whole)
            .map_or(0.0, |cell| lsn.past(cell.start) as f64 / (cell.end - cell.start) as f64);
        f64::from(branch.first_column) + whole as f64 + part
    }
}

// Transactions, restore points and vacuums.
impl Wal {
    pub fn next_xid(&self, tip: BranchId, upto: Lsn) -> Xid {
        self.newest_commit(tip, upto).map_or(FIRST_XID, |number| self.commit(number).next_xid)
    }

    pub fn died(&self, tip: BranchId, upto: Lsn) -> u32 {
        self.newest_commit(tip, upto).map_or(0, |number| self.commit(number).died)
    }

    /// The named commits on the path that end at or before `upto`, newest first.
    pub fn commits_back_from(&self, tip: BranchId, upto: Lsn) -> impl Iterator<Item = &Commit> {
        self.back_from(Index::Commits, tip, upto)
            .filter_map(|record| Some(self.commit(record.commit()?)))
    }

    /// The transactions that are prepared, and have no commit or abort record by `upto`. Newest first.
    pub fn open_prepares(&self, tip: BranchId, upto: Lsn) -> impl Iterator<Item = &Commit> {
        let is_open = move |commit: &&Commit| {
            let newest = self.versions(&commit.key, tip, upto).next();
            commit.action == Action::Prepare
                && newest.is_some_and(|newest| newest.number == commit.number)
        };
        self.commits_back_from(tip, upto).filter(is_open).take(self.prepared(tip, upto).into())
    }

    /// The oldest transaction that has no commit or abort record by `upto`.
    pub fn oldest_open(&self, tip: BranchId, upto: Lsn) -> Xid {
        self.open_prepares(tip, upto).last().map_or(self.next_xid(tip, upto), |commit| commit.xid)
    }

    pub fn new_mark(&mut self, name: &str) -> Content {
        self.marks.push(name.as_bytes().into());
        Content::Mark(self.marks.len() as u32 - 1)
    }

    pub fn mark_name(&self, record: Record) -> Option<&Bytes> {
        if let Content::Mark(at) = record.content { self.marks.get(at as usize) } else { None }
    }

    pub fn new_cleanup(&mut self, cleanup: Cleanup) -> Content {
        self.cleanups.push(cleanup);
        Content::Cleanup(self.cleanups.len() as u32 - 1)
    }

    /// What the newest record of a vacuum by `upto` says.
    pub fn cleanup(&self, tip: BranchId, upto: Lsn) -> Cleanup {
        match self.last(Index::Cleanups, tip, upto).map(|record| record.content) {
            Some(Content::Cleanup(at)) => self.cleanups[at as usize],
            _ => Cleanup::default(),
        }
    }
}
