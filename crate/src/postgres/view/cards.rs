//! Each node's card.

use super::progress;
use crate::kernel::NodeId;
use crate::model::Drawn;
use crate::postgres::Cluster;
use crate::postgres::node::Node;
use crate::postgres::settings::Number;
use crate::postgres::syncrep::policy::kept;
use crate::postgres::syncrep::queue::Mode;
use crate::postgres::wal::{Commit, Index};
use crate::postgres::walreceiver::ReceiverState;
use crate::postgres::walsender::SenderState;
use crate::scenario::{Bytes, display_bytes};
use crate::view::{
    Card, FlagFigures, Focus, MAX_CHIPS, MAX_ROWS, NodeView, Outage, PrimaryCard, QueueView, Role,
    RowView, Rows, StandbyCard,
};

/// How many of the newest commits are looked through for rows to show.
const RECENT_COMMITS: usize = 64;

pub fn has_queues(node: &Node) -> bool {
    node.settings.standby_names.is_some() || node.memory.syncrep.defined
}

impl Cluster {
    pub(super) fn node_view(&self, id: NodeId, now: f64, focus: &Focus) -> NodeView {
        let node = &self.nodes[id];
        let branch = &self.wal.branches[self.wal.locate(node.data.branch, node.applied())];
        let (cause, since) = node.outage;
        let syncing = node.memory.flusher.sync.map(|sync| progress(now, sync.began, sync.due));
        NodeView {
            name: node.name.clone(),
            role: node.role,
            timeline: branch.history.timeline,
            hue: branch.hue,
            outage: (node.role == Role::Down).then_some(Outage { cause, age: now - since as f64 }),
            flags: self.flags(id),
            figures: FlagFigures {
                delay: node.settings[Number::ApplyDelay] as f64,
                fullness: node.disk.capacity.map_or(0.0, |capacity| {
                    (node.wal_size(node.data.inserted) as f64 / capacity.max(1) as f64).min(1.0)
                }),
            },
            notice: node.notice.clone(),
            rows: (focus.rows && node.role != Role::Down).then(|| self.rows(node)),
            card: match node.upstream {
                None => Card::PostgresPrimary(self.primary_card(id, syncing)),
                Some(_) => Card::PostgresStandby(self.standby_card(id, syncing, now)),
            },
        }
    }

    fn flags(&self, id: NodeId) -> Vec<&'static str> {
        let (node, mut others) =
            (&self.nodes[id], (0..self.nodes.len()).filter(|other| *other != id));
        let isolated =
            self.nodes.len() > 2 && others.all(|o| self.network.link(id, o).cut_since.is_some());
        let delayed = node.memory.in_recovery && node.settings[Number::ApplyDelay] > 0;
        let flags = [
            (node.disk.stalled, "stalled"),
            (node.memory.recovery.paused, "paused"),
            (node.memory.recovery.promoting, "promoting"),
            (node.starting, "starting"),
            (delayed, "delayed"),
            (node.checkpointer_held, "checkpointer_held"),
            (isolated, "isolated"),
            (node.disk.capacity.is_some(), "volume"),
        ];
        flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1).collect()
    }

    fn primary_card(&self, id: NodeId, syncing: Option<f64>) -> PrimaryCard {
        let node = &self.nodes[id];
        let is_parked = node.checkpointer_held
            || self.clients.list.iter().any(|session| session.node == id && session.hold.is_some());
        let (data, names) = (&node.data, node.settings.standby_names.as_deref());
        let modes = Mode::ALL.into_iter().filter(|_| has_queues(node) && node.role != Role::Down);
        PrimaryCard {
            names: node.settings.names_text.clone(),
            insert: self.mark(data.branch, data.inserted),
            write: self.mark(data.branch, data.written),
            flush: self.mark(data.branch, data.flushed),
            syncing,
            queues: modes.map(|mode| self.queue_view(node, mode)).collect(),
            needed: names.map_or(0, |names| names.num_sync),
            present: names.map_or(0, |names| kept(names, &node.memory.senders).len()),
            defined: is_parked.then_some(node.memory.syncrep.defined),
        }
    }

    fn queue_view(&self, node: &Node, mode: Mode) -> QueueView {
        let queue = &node.memory.syncrep.queues[mode as usize];
        let commits = (queue.waiters.iter())
            .filter_map(|(_, id)| node.memory.backends[*id].statement.as_ref()?.commit);
        let chips: Vec<_> = commits.take(MAX_CHIPS).map(|commit| self.chip(commit)).collect();
        QueueView {
            mode: mode.word(),
            released: (queue.released() != 0)
                .then(|| self.mark(node.data.branch, queue.released())),
            more: queue.waiters.len() - chips.len(),
            chips,
        }
    }

    fn standby_card(&self, id: NodeId, syncing: Option<f64>, now: f64) -> StandbyCard {
        let node = &self.nodes[id];
        let (data, replaying) = (&node.data, node.memory.recovery.replaying);
        StandbyCard {
            write: self.mark(data.branch, data.written),
            flush: self.mark(data.branch, data.flushed),
            apply: self.mark(data.branch, node.applied()),
            syncing,
            replaying: replaying.map(|replaying| progress(now, replaying.began, replaying.due)),
            standing: self.standing(id),
            alias: (node.application_name != node.name).then(|| node.application_name.clone()),
        }
    }

    fn standing(&self, id: NodeId) -> &'static str {
        let node = &self.nodes[id];
        let upstream = &self.nodes[node.upstream.unwrap_or(id)];
        let streams =
            node.memory.receiver.as_ref().is_some_and(|r| r.state == ReceiverState::Streaming);
        match upstream.sender_for(id) {
            _ if node.notice.is_some() => "refused",
            Some(sender) if sender.state == SenderState::Catchup => "catchup",
            Some(sender) if streams && sender.state != SenderState::Startup => {
                upstream.sync_state(sender)
            }
            _ if streams || node.memory.recovery.paused => "detached",
            _ => "connecting",
        }
    }

    fn rows(&self, node: &Node) -> Rows {
        let data = &node.data;
        let end = if data.was_primary { data.inserted } else { data.flushed };
        let recent = self.wal.back_from(Index::Commits, data.branch, end).take(RECENT_COMMITS);
        let commits = recent.filter_map(|record| Some(self.wal.commit(record.commit()?)));
        let mut newest: Vec<&Commit> = Vec::new();
        let mut more = false;
        for commit in commits.filter(|commit| commit.action.commits()) {
            let at = newest.partition_point(|other| other.key < commit.key);
            match newest.get(at) {
                Some(other) if other.key == commit.key => {}
                _ if newest.len() == MAX_ROWS => more = true,
                _ => newest.insert(at, commit),
            }
        }
        let text = |bytes: &Bytes| display_bytes(bytes);
        let row = |commit: &&Commit| {
            let visible = node.visible(&self.wal, &commit.key);
            let is_hidden = visible.is_none_or(|visible| visible.number != commit.number);
            RowView {
                key: text(&commit.key),
                value: visible.map(|visible| text(&visible.value)),
                hidden: is_hidden.then(|| text(&commit.value)),
            }
        };
        Rows { shown: newest.iter().map(row).collect(), more }
    }
}
