//! Why a fresh copy does not show a commit that was waiting on its primary.
//!
//! A snapshot takes every transaction after the latest completed one to be running. A waiting
//! commit has not completed, and its record lies before the copy's first checkpoint, so the copy
//! never replays it. It learns better from a later commit, or from a later RUNNING_XACTS record.

use super::commit::Backends;
use crate::kernel::CommitNumber;
use crate::postgres::server::context::Context;
use crate::postgres::server::node::Node;
use crate::postgres::wal::{Action, Commit, Content, Index, Record, Wal};
use crate::view::Role;

impl Backends {
    /// The first of the newest commits, if none of them has completed.
    pub fn horizon(&self, node: &Node, wal: &Wal) -> Option<CommitNumber> {
        let newest = wal.back_from(Index::Commits, node.files.branch, node.applied());
        let commits = newest.filter_map(Record::commit).map(|number| wal.commit(number));
        let is_open = |commit: &&Commit| self.hides(commit) || commit.action == Action::Prepare;
        commits.take_while(is_open).last().map(|commit| commit.number)
    }

    /// Notes what a RUNNING_XACTS record says of the named commits, if that is news.
    pub fn note_running(&self, cx: &mut Context, record: Record) {
        let tip = cx.node.files.branch;
        let Some(newest) = cx.wal.newest_commit(tip, record.end) else { return };
        let oldest = self.procs.iter().filter_map(|(_, backend)| backend.commit()).min();
        let content = Content::Commit(oldest.unwrap_or(newest + 1));
        if cx.wal.last(Index::Horizons, tip, record.end).is_none_or(|last| last.content != content)
        {
            cx.wal.add(tip, Index::Horizons, Record { content, ..record });
        }
    }
}

pub fn is_past_horizon(node: &Node, wal: &Wal, commit: &Commit) -> bool {
    let Some((horizon, copied)) = node.control.horizon else { return false };
    let later = |index| {
        wal.last(index, node.files.branch, node.applied()).filter(|record| record.end > copied)
    };
    let since_copy = wal.commits_back_from(node.files.branch, node.applied());
    // PREPARE completes no transaction.
    let is_overtaken = |newer: &Commit| newer.action != Action::Prepare && newer.xid >= commit.xid;
    node.role != Role::Primary
        && commit.number >= horizon
        && !since_copy.take_while(|newer| newer.end > copied).any(is_overtaken)
        && later(Index::Stamps).is_none()
        && later(Index::Horizons)
            .and_then(Record::commit)
            .is_none_or(|oldest| oldest <= commit.number)
}
