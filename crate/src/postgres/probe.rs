//! What a driver may ask of a cluster, in order to choose its next operation.

use super::cluster::Cluster;
use crate::kernel::{ClientId, NodeId};

impl Cluster {
    pub fn upstream(&self, node: NodeId) -> Option<NodeId> {
        self.node(node).upstream
    }

    pub fn is_cut(&self, a: NodeId, b: NodeId) -> bool {
        self.world.hosts.is_cut(a, b)
    }

    pub fn is_stalled(&self, node: NodeId) -> bool {
        self.disk(node).stalled
    }

    pub fn is_paused(&self, node: NodeId) -> bool {
        self.node(node).shared.replay_paused
    }

    pub fn client_count(&self) -> usize {
        self.clients.list.len()
    }

    pub fn client_node(&self, client: ClientId) -> NodeId {
        self.clients.list[client].node
    }

    /// Whether its last statement has yet to end.
    pub fn is_busy(&self, client: ClientId) -> bool {
        self.clients.list[client].last.backend.is_some()
    }
}
