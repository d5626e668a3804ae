//! The log grid: each node's path through the WAL, on one axis.

use std::ops::Range;

use crate::model::{Drawn, Witness};
use crate::postgres::Cluster;
use crate::postgres::node::Node;
use crate::postgres::syncrep::queue::Mode;
use crate::postgres::wal::{BranchId, Content, Index};
use crate::scenario::format_lsn;
use crate::view::{Confirmed, Focus, Fork, LogCell, LogGrid, LogRow, Pin};

impl Cluster {
    fn length(&self, node: &Node) -> u32 {
        self.wal.column(node.data.branch, node.data.inserted).ceil() as u32
    }

    pub(super) fn columns(&self) -> u32 {
        self.nodes.iter().map(|node| self.length(node)).max().unwrap_or(0)
    }

    pub(in crate::postgres) fn fork(&self, id: BranchId) -> Fork {
        let branch = &self.wal.branches[id];
        let same_timeline = branch.parent.is_some_and(|p| self.wal.branches[p].hue == branch.hue);
        Fork {
            column: branch.first_column.into(),
            timeline: branch.history.timeline,
            hue: branch.hue,
            position: format_lsn(branch.start),
            cause: if same_timeline { "crash" } else { "promotion" },
        }
    }

    pub(super) fn grid(&self, focus: &Focus) -> LogGrid {
        let window = focus.window(self.columns());
        let (mut cells, mut forks) = (Vec::new(), Vec::new());
        let rows = self.nodes.iter().map(|node| self.row(node, &window, &mut cells)).collect();
        for node in &self.nodes {
            let path = self.wal.path(node.data.branch).filter(|(id, _)| *id > 0);
            for (id, branch) in path.take_while(|(_, branch)| branch.first_column >= window.start) {
                // A crash that lost no commit leaves nothing to point at.
                let parent = &self.wal.branches[branch.parent.unwrap_or(0)];
                let lost_cells =
                    parent.records(Index::Cells).last().is_some_and(|c| c.end > branch.start);
                let visible =
                    branch.first_column <= window.end && (parent.hue != branch.hue || lost_cells);
                if visible && !forks.contains(&id) && forks.len() < 8 {
                    forks.push(id);
                }
            }
        }
        let confirmed = self.survivor().map(|id| &self.nodes[id]).and_then(|node| {
            let released = node.memory.syncrep.queues[Mode::Flush as usize].released();
            let column = self.wal.column(node.data.branch, released);
            (node.memory.syncrep.defined && column > 0.0)
                .then_some(Confirmed { column, word: "flush" })
        });
        LogGrid {
            first: window.start,
            cells: cells.into_iter().map(|(branch, column)| self.cell(branch, column)).collect(),
            rows,
            forks: forks.into_iter().map(|id| self.fork(id)).collect(),
            confirmed,
        }
    }

    fn row(&self, node: &Node, window: &Range<u32>, cells: &mut Vec<(BranchId, u32)>) -> LogRow {
        let data = &node.data;
        let column = |lsn: u64| self.wal.column(data.branch, lsn.min(data.inserted));
        let mut index_of = |column: u32| {
            let mut path = self.wal.path(self.wal.locate(data.branch, data.inserted));
            let branch =
                path.find(|(_, branch)| branch.first_column <= column).map_or(0, |(id, _)| id);
            cells.iter().position(|cell| *cell == (branch, column)).unwrap_or_else(|| {
                cells.push((branch, column));
                cells.len() - 1
            }) as u32
        };
        let parting =
            self.survivor().map(|id| self.wal.parting(data.branch, self.nodes[id].data.branch));
        let pin = |slot: &crate::postgres::slots::Slot| Pin {
            name: slot.name.to_string(),
            column: column(slot.restart_lsn.unwrap_or(data.retained)),
            status: node.wal_status(slot),
        };
        LogRow {
            cells: (window.start..window.end.min(self.length(node))).map(&mut index_of).collect(),
            inserted: column(data.inserted),
            written: column(data.written),
            flushed: column(data.flushed),
            applied: column(node.applied()),
            retained: column(data.retained.max(node.memory.checkpointer.as_good_as_removed)),
            strayed: parting
                .is_some_and(|at| at < data.inserted && column(at) == column(data.inserted)),
            pins: data.slots.iter().map(pin).collect(),
        }
    }

    fn cell(&self, branch: BranchId, column: u32) -> LogCell {
        let branch = &self.wal.branches[branch];
        let record = branch.records(Index::Cells)[(column - branch.first_column) as usize];
        LogCell {
            column,
            kind: match record.content {
                Content::Commit(number) => match self.wal.commit(number).action {
                    action if action.commits() => "commit",
                    action => action.verb(),
                },
                Content::Checkpoint { .. } => "shutdown",
                Content::Backup => "backup",
                _ => "bulk",
            },
            hue: branch.hue,
            position: format_lsn(record.end),
            chip: record.commit().map(|commit| self.chip(commit)),
            bytes: (record.end - record.start) as f64,
        }
    }
}
