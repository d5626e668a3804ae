//! Each standby's link, and the messages on it.

use super::progress;
use crate::kernel::NodeId;
use crate::model::Drawn;
use crate::postgres::Cluster;
use crate::postgres::message::{Message, Reply};
use crate::postgres::network::{Packet, Side, Weight};
use crate::postgres::syncrep::queue::Mode;
use crate::postgres::wal::Index;
use crate::postgres::walreceiver::ReceiverState;
use crate::scenario::format_lsn;
use crate::scenario::units::KB;
use crate::view::{Cut, LinkState, LinkView, MAX_CHIPS, MAX_PARCELS, Parcel, Reported, Role};

/// Nameless WAL from this size on is drawn as bulk; anything less is a speck.
const BULK_BYTES: u64 = 8 * KB;

impl Cluster {
    pub(super) fn link_view(&self, to: NodeId, now: f64) -> Option<LinkView> {
        let (node, from) = (&self.nodes[to], self.nodes[to].upstream?);
        let cut = self.network.link(from, to).cut_since.map(|since| now - since as f64);
        let stream = (node.memory.receiver.as_ref()).filter(|receiver| {
            receiver.upstream == from && receiver.state == ReceiverState::Streaming
        });
        let state = match stream {
            _ if node.notice.is_some() && node.role != Role::Down => LinkState::Refused,
            Some(_) if self.nodes[from].role != Role::Down => LinkState::Open,
            _ => LinkState::Closed,
        };
        let mut view = LinkView { from, to, state, cut, flow: false, parcels: Vec::new() };
        let loaded = self.is_under_load(from);
        let connections = self.network.connections.iter().filter(|connection| !connection.futile);
        for connection in connections.filter(|c| (c.ends[0].node, c.ends[1].node) == (from, to)) {
            for (end, side) in connection.ends.iter().zip(Side::BOTH) {
                let unread = if end.closed { end.arrived } else { 0 };
                let packets = end.packets.iter().enumerate().skip(unread);
                let dense = loaded || packets.len() > MAX_PARCELS;
                let moving = end.packets.back().is_some_and(|packet| packet.held.is_none());
                view.flow |=
                    state == LinkState::Open && cut.is_none() && (loaded || dense && moving);
                // Held messages pile up, and the pile shows its head; named commits always show.
                let drawn = |(at, packet): &(usize, &Packet)| {
                    packet.weight == Weight::Named || !dense || (*at == 0 && packet.held.is_some())
                };
                for (at, packet) in packets.take(1024).filter(drawn).take(MAX_PARCELS) {
                    view.parcels.extend(self.parcel(packet, side, at < end.arrived, now));
                }
            }
        }
        Some(view)
    }

    /// The cuts between nodes of which neither follows the other.
    pub(super) fn idle_cuts(&self) -> Vec<Cut> {
        let follows = |a: NodeId, b: NodeId| self.nodes[a].upstream == Some(b);
        let pairs = (0..self.nodes.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        pairs
            .filter(|&(a, b)| self.network.link(a, b).cut_since.is_some())
            .filter(|&(a, b)| !follows(a, b) && !follows(b, a))
            .map(|ends| Cut { ends })
            .collect()
    }

    /// Whether a `load` runs on this node or on one that it follows.
    fn is_under_load(&self, node: NodeId) -> bool {
        let chain = std::iter::successors(Some(node), |id| self.nodes[*id].upstream);
        chain.take(self.nodes.len()).any(|id| self.nodes[id].memory.load.sessions > 0)
    }

    fn parcel(&self, packet: &Packet, to: Side, arrived: bool, now: f64) -> Option<Parcel> {
        let stopped = packet.held.map_or(now, |held| held as f64);
        let mut parcel = Parcel {
            id: packet.id as f64,
            kind: "signal",
            back: to == Side::Upstream,
            progress: if arrived { 1.0 } else { progress(stopped, packet.sent, packet.due) },
            held: arrived || packet.held.is_some(),
            chips: Vec::new(),
            more: 0,
            position: None,
            report: Vec::new(),
        };
        match packet.message {
            Message::Wal { branch, from, to, held, .. } if packet.weight == Weight::Named => {
                let count = self.wal.count_commits(branch, to)
                    - self.wal.count_commits(branch, from.max(held));
                let newest =
                    self.wal.back_from(Index::Commits, branch, to).take(count.min(MAX_CHIPS));
                parcel.chips =
                    newest.filter_map(|record| Some(self.chip(record.commit()?))).collect();
                parcel.chips.reverse();
                parcel.more = (count - parcel.chips.len()) as u32;
                (parcel.kind, parcel.position) = ("wal", Some(format_lsn(to)));
            }
            Message::Wal { from, to, .. } if to - from >= BULK_BYTES => {
                (parcel.kind, parcel.position) = ("bulk", Some(format_lsn(to)));
            }
            Message::Reply(reply) if packet.weight == Weight::Named => {
                (parcel.kind, parcel.report) = ("reply", self.report(reply));
            }
            _ if parcel.held || matches!(packet.message, Message::Closed) => return None,
            _ => {}
        }
        Some(parcel)
    }

    fn report(&self, Reply { positions, before, branch, .. }: Reply) -> Vec<Reported> {
        let reported = |mode: Mode| Reported {
            word: mode.word(),
            mark: self.mark(branch, positions[mode as usize]),
            news: self
                .wal
                .commit_between(branch, before[mode as usize], positions[mode as usize])
                .is_some(),
        };
        Mode::ALL.map(reported).into()
    }
}
