//! What the audit sees of the cluster.

use super::Cluster;
use crate::kernel::{CommitNumber, NodeId};
use crate::model::{Testimony, Witness};
use crate::view::{Fork, Holding, Role};

impl Witness for Cluster {
    fn testimony(&mut self) -> &mut Vec<Testimony> {
        &mut self.clients.testimony
    }

    fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn role(&self, node: NodeId) -> Role {
        self.nodes[node].role
    }

    fn holding(&self, node: NodeId, commit: CommitNumber) -> Holding {
        let (node, commit) = (&self.nodes[node], self.wal.commit(commit));
        match commit.end {
            _ if !self.wal.holds(node.data.branch, node.data.inserted, commit) => Holding::Absent,
            end if end > node.data.written => Holding::Inserted,
            end if end > node.data.flushed => Holding::Written,
            end if end > node.applied() || node.hides(commit) => Holding::Flushed,
            _ => Holding::Applied,
        }
    }

    /// The highest timeline; of equals, the one promoted last, which has the later hue.
    fn survivor(&self) -> Option<NodeId> {
        let primaries = (0..self.nodes.len()).filter(|id| self.nodes[*id].role == Role::Primary);
        primaries.max_by_key(|id| {
            let branch = &self.wal.branches[self.nodes[*id].data.branch];
            (branch.history.timeline, branch.hue)
        })
    }

    fn parting(&self, node: NodeId, commit: CommitNumber) -> Option<Fork> {
        let (tip, theirs) = (self.nodes[node].data.branch, self.wal.commit(commit).branch);
        let at = self.wal.parting(tip, theirs);
        let leaving = self.wal.path(tip).chain(self.wal.path(theirs));
        leaving.into_iter().find(|(_, branch)| branch.start == at).map(|(id, _)| self.fork(id))
    }
}
