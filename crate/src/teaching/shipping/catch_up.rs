//! Bringing a standby up to date: record by record if they are retained, else by a base backup.

use super::Shipping;
use crate::kernel::NodeId;
use crate::teaching::cluster::{Cluster, SyncMode};
use crate::teaching::facts::{self, Event};
use crate::teaching::network::Message;

impl Shipping {
    /// Decided on the spot, from both nodes' states: no request travels. Unless it is `expected`,
    /// one that finds nothing to send leaves no fact.
    pub(super) fn catch_up(&mut self, cluster: &mut Cluster, id: NodeId, expected: bool) {
        let (primary, node) = (&cluster.nodes[self.primary], &cluster.nodes[id]);
        if id == self.primary || !primary.is_up() || node.paused {
            return;
        }
        let (log, shared) = (primary.log.clone(), node.log.shared_with(&primary.log));
        // Only `isr` works out where two timelines part. The others trust no log but their own's.
        let comparable = node.timeline == self.timeline || self.controller().is_some();
        let incremental = comparable && shared >= self.retained.0;
        let (mode, event) = match incremental {
            true => (SyncMode::Incremental, Event::IncrementalCatchUp),
            false => (SyncMode::Full, Event::FullCatchUp),
        };
        if expected || node.timeline != self.timeline || shared < log.end() {
            cluster.show_at(facts::CATCH_UP.at(id).peer(self.primary).word(mode.word()), shared);
        }
        cluster.nodes[id].sync_mode = mode;
        cluster.count(event);
        if !incremental {
            return self.ship(cluster, id, Message::Backup(log));
        }
        // A follower that is cut off cannot learn of the new epoch, or of what it has to drop.
        if cluster.link_is_open(self.primary, id) {
            cluster.truncate(id, shared);
            cluster.nodes[id].timeline = self.timeline;
        }
        if shared < log.end() {
            self.ship(cluster, id, Message::Resend { log, after: shared });
        }
    }
}
