//! A record's way from the primary's log, past the fence, into a standby's.

use std::rc::Rc;

use super::Shipping;
use crate::kernel::{ClientId, NodeId};
use crate::teaching::cluster::{Cluster, SyncMode};
use crate::teaching::facts::{self, Event};
use crate::teaching::log::{Entry, Log, Lsn};
use crate::teaching::network::{Envelope, Message, about};
use crate::view::TurnedAway;

impl Shipping {
    /// The primary's part of a write, whatever its level.
    pub(super) fn log_write(&mut self, cluster: &mut Cluster, client: ClientId) {
        let (primary, entry) = (self.primary, cluster.encode(client, self.timeline - 1));
        let encoded = about(facts::ENCODED.at(primary).client(client), Some(&entry));
        cluster.sim.emit(encoded.shown_if(self.is_wal_shipping()));
        self.apply(cluster, primary, &entry);
        cluster.nodes[primary].sync_mode = SyncMode::Streaming;
        let too_old = u64::from(entry.lsn).saturating_sub(cluster.settings.wal_retention) as Lsn;
        self.retained = (self.retained.0.max(too_old), entry.lsn);
        if self.is_wal_shipping() {
            self.flush(cluster, primary);
        }
        for node in cluster.others(primary) {
            if !cluster.nodes[node].paused {
                self.ship(cluster, node, Message::Record { entry: entry.clone(), resent: false });
            }
        }
    }

    pub(super) fn ship(&self, cluster: &mut Cluster, to: NodeId, message: Message) {
        cluster.send(self.primary, to, self.timeline, message, true);
    }

    pub(super) fn flush(&mut self, cluster: &mut Cluster, id: NodeId) {
        cluster.count(Event::Fsynced);
        let (node, image) = (&cluster.nodes[id], &mut self.replicas[id]);
        if image.timeline != node.timeline || !image.log.same_as(&node.log) {
            image.timeline = node.timeline;
            image.log = node.log.clone();
            cluster.show_at(facts::FLUSHED.at(id), node.applied);
        }
    }

    pub(super) fn receive(&mut self, cluster: &mut Cluster, envelope: Envelope) {
        let Envelope { from, to, timeline, message, .. } = envelope;
        match message {
            Message::Ack(_) if timeline != self.timeline => {}
            // Every promotion changes the timeline, so this also stops a sender that is deposed.
            _ if timeline != self.timeline => {
                cluster.count(Event::Rejected);
                let (reason, newest) = ("stale_timeline", message.newest());
                cluster.show(about(facts::TURNED_AWAY.at(to).peer(from).word(reason), newest));
                self.replicas[to].turned_away = Some(TurnedAway {
                    what: message.word(),
                    reason,
                    chip: newest.and_then(|entry| cluster.chip(entry)),
                    sent_on: timeline,
                    current: self.timeline,
                });
            }
            Message::Ack(entry) => self.count_ack(cluster, from, &entry),
            Message::Record { entry, resent } => self.receive_record(cluster, to, entry, resent),
            Message::Backup(log) => self.receive_backup(cluster, to, log),
            _ => debug_assert!(false, "nothing else arrives in this protocol"),
        }
    }

    fn receive_record(
        &mut self,
        cluster: &mut Cluster,
        id: NodeId,
        entry: Rc<Entry>,
        resent: bool,
    ) {
        let node = &mut cluster.nodes[id];
        // The timeline comes first: an LSN that happens to fit would splice two histories.
        let (reason, is_behind) = if node.timeline != entry.timeline {
            ("other_timeline", true)
        } else if entry.lsn <= node.applied {
            // Were this a gap too, each resend would breed another.
            ("duplicate", false)
        } else if entry.lsn > node.applied + 1 {
            ("gap", true)
        } else {
            let catching_up = if self.is_wal_shipping() {
                node.sync_mode == SyncMode::Incremental
            } else {
                resent
            };
            if !catching_up {
                node.sync_mode = SyncMode::Streaming;
            }
            self.apply(cluster, id, &entry);
            return self.confirm_record(cluster, id, entry);
        };
        cluster
            .show(about(facts::TURNED_AWAY.at(id).peer(self.primary).word(reason), Some(&entry)));
        if is_behind {
            self.catch_up(cluster, id, true);
        }
    }

    fn receive_backup(&mut self, cluster: &mut Cluster, id: NodeId, log: Log) {
        let (node, end) = (&mut cluster.nodes[id], log.end());
        node.timeline = self.timeline;
        node.log = log;
        node.applied = end;
        node.sync_mode = SyncMode::Full;
        cluster.show_at(facts::RESTORED.at(id).peer(self.primary), end);
        self.confirm_backup(cluster, id);
    }

    fn apply(&mut self, cluster: &mut Cluster, id: NodeId, entry: &Rc<Entry>) {
        let node = &mut cluster.nodes[id];
        node.log.append(entry.clone());
        node.applied = entry.lsn;
        self.replicas[id].turned_away = None;
        cluster.count(Event::Applied);
        cluster.show(about(facts::APPLIED.at(id), Some(entry)));
    }
}
