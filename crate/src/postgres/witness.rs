//! What the audit sees of the cluster.

use super::cluster::Cluster;
use super::wal::BranchId;
use crate::kernel::{CommitNumber, NodeId};
use crate::model::{Testimony, Witness};
use crate::view::{Fork, Holding, Role};

impl Witness for Cluster {
    fn testimony(&mut self) -> &mut Vec<Testimony> {
        &mut self.clients.testimony
    }

    fn node_count(&self) -> usize {
        self.servers.len()
    }

    fn role(&self, node: NodeId) -> Role {
        self.node(node).role
    }

    fn holding(&self, node: NodeId, commit: CommitNumber) -> Holding {
        let backends = &self.servers[node].processes.backends;
        let node = self.node(node);
        let commit = self.wal.commit(commit);
        match commit.end {
            _ if !self.wal.holds(node.files.branch, node.files.inserted, commit) => Holding::Absent,
            end if end > node.files.written => Holding::Inserted,
            end if end > node.files.flushed => Holding::Written,
            end if end > node.applied() || backends.hides(commit) => Holding::Flushed,
            _ => Holding::Applied,
        }
    }

    /// The highest timeline; of equals, the one promoted last, which has the later hue.
    fn survivor(&self) -> Option<NodeId> {
        let primaries = self.node_ids().filter(|id| self.node(*id).role == Role::Primary);
        primaries.max_by_key(|id| {
            let branch = &self.wal.branches[self.node(*id).files.branch];
            (branch.history.timeline, branch.hue)
        })
    }

    fn parting(&self, node: NodeId, commit: CommitNumber) -> Option<Fork> {
        let tip = self.node(node).files.branch;
        let theirs = self.wal.commit(commit).branch;
        let at = self.wal.parting(tip, theirs);
        let leaving = self.wal.path(tip).chain(self.wal.path(theirs));
        leaving.into_iter().find(|(_, branch)| branch.start == at).map(|(id, _)| self.fork(id))
    }
}

impl Cluster {
    pub(super) fn fork(&self, id: BranchId) -> Fork {
        let branch = &self.wal.branches[id];
        let same_timeline = branch.parent.is_some_and(|p| self.wal.branches[p].hue == branch.hue);
        Fork {
            column: branch.first_column.into(),
            timeline: branch.history.timeline.0,
            hue: branch.hue,
            position: branch.start.to_string(),
            cause: if same_timeline { "crash" } else { "promotion" },
        }
    }
}
