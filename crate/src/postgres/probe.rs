//! What a driver may ask of a cluster, in order to choose its next operation or its timing.

use super::cluster::Cluster;
use super::op::Name;
use super::patroni::PatroniConfig;
use super::world::{ARCHIVE, FIRST_SITE};
use crate::kernel::{ClientId, NodeId, Time};

impl Cluster {
    pub fn upstream(&self, node: NodeId) -> Option<NodeId> {
        self.node(node).upstream
    }

    pub fn is_cut(&self, a: NodeId, b: NodeId) -> bool {
        self.world.hosts.is_cut(a, b)
    }

    /// The configuration that the agents work by, if there is a manager.
    pub fn patroni(&self) -> Option<PatroniConfig> {
        Some(self.manager.as_ref()?.store.keys.config.effective())
    }

    pub fn store(&self) -> Option<Name> {
        self.manager.as_ref().map(|_| self.name(FIRST_SITE).clone())
    }

    pub fn is_cut_from_store(&self, node: NodeId) -> bool {
        self.world.hosts.sites().any(|site| self.is_cut(node, site))
    }

    /// The property `agent`.
    pub fn agent_state(&self, node: NodeId) -> Option<&'static str> {
        let agent = &self.manager.as_ref()?.agents[node];
        (!agent.is_absent).then(|| agent.liveness.word())
    }

    pub fn zones(&self) -> impl Iterator<Item = Name> {
        self.world.hosts.zones.iter().map(|zone| zone.name.clone())
    }

    /// Whether no host of a node, a zone or the store has power.
    pub fn is_dark(&self, place: &str) -> bool {
        let is_off = |host: &usize| !self.world.hosts[*host].is_powered();
        self.place(place).is_ok_and(|place| place.hosts.iter().all(is_off))
    }

    pub fn is_stalled(&self, node: NodeId) -> bool {
        self.disk(node).stalled
    }

    /// Until the next call, no walsender sends WAL to these standbys, as on a machine that is busy.
    pub fn deschedule_walsenders(&mut self, standbys: &[NodeId]) {
        for node in self.node_ids() {
            self.postmaster(node).deschedule_walsenders(standbys);
        }
    }

    /// Until the next call, no archiver begins a copy, if `are_descheduled`.
    pub fn deschedule_archivers(&mut self, are_descheduled: bool) {
        for node in self.node_ids() {
            self.postmaster(node).deschedule_archiver(are_descheduled);
        }
    }

    /// Each receiver wakes up to `span` late, and finds all that has come by then.
    pub fn bunch_arrivals(&mut self, span: Time) {
        self.world.bunch_arrivals(span);
    }

    /// Ends the node's spread checkpoint now, as if few pages had changed.
    pub fn hasten_checkpoint(&mut self, node: NodeId) {
        self.postmaster(node).hasten_checkpoint();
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
        self.clients.list[client].last.is_running()
    }

    pub fn archive(&self) -> Option<Name> {
        Some(self.world.hosts.archive()?.name.clone())
    }

    pub fn is_cut_from_archive(&self, node: NodeId) -> bool {
        self.is_cut(node, ARCHIVE)
    }

    /// The labels of the backups that can be restored, oldest first.
    pub fn backups(&self) -> impl DoubleEndedIterator<Item = Name> {
        self.backups.iter().map(|backup| backup.label.clone())
    }

    /// Whether it is a primary or a standby, running or not, and so no receiver or subscriber.
    pub fn is_server(&self, node: NodeId) -> bool {
        self.node(node).is_server()
    }

    pub fn is_subscriber(&self, node: NodeId) -> bool {
        self.node(node).feed().is_some()
    }

    /// Whether it is a restore that has yet to end its recovery.
    pub fn is_restoring(&self, node: NodeId) -> bool {
        self.node(node).control.restore.is_some()
    }
}
