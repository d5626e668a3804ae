//! The acks of `wal-shipping`. A `quorum` is no majority: it is every synchronous standby.

use std::rc::Rc;

use super::{Flavor, Shipping};
use crate::kernel::{ClientId, NodeId};
use crate::teaching::cluster::{Cluster, NodeSet};
use crate::teaching::facts;
use crate::teaching::log::Entry;
use crate::teaching::network::{Message, about};

pub fn await_acks(cluster: &mut Cluster, client: ClientId, primary: NodeId) {
    // A promoted synchronous standby sends itself no ack, so it must not wait for one.
    let mut missing = NodeSet::default();
    cluster
        .others(primary)
        .filter(|n| cluster.nodes[*n].synchronous)
        .for_each(|n| missing.insert(n));
    if missing.count() == 0 {
        cluster.answer(client, Ok(()));
    } else {
        cluster.hold(client, "acks", cluster.settings.ack_timeout).missing = missing;
    }
}

pub fn release(cluster: &mut Cluster) {
    cluster.release(0, &|_, waiter| (waiter.missing.count() == 0).then_some(Ok(())));
}

impl Shipping {
    pub(super) fn confirm_record(&mut self, cluster: &mut Cluster, node: NodeId, entry: Rc<Entry>) {
        if cluster.nodes[node].synchronous {
            self.flush(cluster, node);
        }
        if self.is_wal_shipping() {
            cluster.send(node, self.primary, self.timeline, Message::Ack(entry), true);
        }
    }

    /// The records in a backup never arrive one by one, so this is their only chance of an ack.
    pub(super) fn confirm_backup(&mut self, cluster: &mut Cluster, node: NodeId) {
        if !cluster.nodes[node].synchronous {
            return;
        }
        self.flush(cluster, node);
        for index in 0..cluster.waiters.len() {
            if let Some(entry) = cluster.waiters[index].entry.clone()
                && entry.timeline == self.timeline
                && cluster.nodes[node].log.holds(&entry)
            {
                cluster.send(node, self.primary, self.timeline, Message::Ack(entry), true);
            }
        }
    }

    pub(super) fn count_ack(&mut self, cluster: &mut Cluster, from: NodeId, entry: &Rc<Entry>) {
        let found =
            cluster.waiters.binary_search_by_key(&entry.commit, |w| w.entry.as_ref()?.commit);
        let Some(index) = found.ok().filter(|index| cluster.waiters[*index].missing.has(from))
        else {
            return;
        };
        let cause =
            cluster.show(about(facts::ACK_COUNTED.at(self.primary).peer(from), Some(entry)));
        let waiter = &mut cluster.waiters[index];
        waiter.cause = cause;
        waiter.missing.remove(from);
        if waiter.missing.count() == 0 {
            self.flavor = Flavor::WalShipping { quorum_met: true };
        }
    }
}
