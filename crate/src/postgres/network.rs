//! Links, and the TCP connections over them.
//!
//! Nobody is told of a cut. Bytes wait, and arrive after a heal unless an end has closed meanwhile.

use std::collections::VecDeque;

use super::event::Event;
use super::facts::{HANDSHAKE_MS, HOP_MS};
use super::message::Message;
use crate::kernel::{END_OF_TIME, FactId, MS, NodeId, SECOND, Sim, Time, Timer, transfer_time};
use crate::scenario::units::MB;

pub type ConnectionId = u64;

/// How much a connection takes beyond what is on the wire, before its sender has to wait.
const ROOM: u64 = 4 * MB;
/// When Linux's TCP keepalive gives up on a silent peer: two hours, then nine probes 75 s apart.
const TCP_GIVES_UP: Time = 7875 * SECOND;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Upstream,
    Standby,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Upstream, Self::Standby];

    fn other(self) -> Self {
        if self == Self::Upstream { Self::Standby } else { Self::Upstream }
    }
}

/// How much a message matters to `settle` and to playback.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// An idle timer sent it.
    Routine,
    Ordinary,
    /// A step in making a connection.
    Handshake,
    /// It carries, or reports, a named commit.
    Named,
}

#[derive(Clone)]
pub struct Link {
    pub latency: Time,
    pub jitter: Time,
    pub bandwidth: u64,
    pub cut_since: Option<Time>,
}

#[derive(Clone)]
pub struct Packet {
    pub id: u64,
    pub message: Message,
    pub weight: Weight,
    pub cause: FactId,
    pub sent: Time,
    pub due: Time,
    /// When a cut stopped it.
    pub held: Option<Time>,
}

impl Packet {
    /// Whether it stands for TCP's giving up on a peer that has lost power.
    fn is_silent_close(&self) -> bool {
        matches!(self.message, Message::Closed) && self.weight == Weight::Routine
    }
}

/// One end of a connection, with what is on its way there.
#[derive(Clone, Default)]
pub struct End {
    pub node: NodeId,
    pub closed: bool,
    /// Oldest first. The first `arrived` wait to be read.
    pub packets: VecDeque<Packet>,
    pub arrived: usize,
    bytes: u64,
    /// When the wire towards this end is free again.
    busy_until: Time,
    timer: Timer,
}

#[derive(Clone)]
pub struct Connection {
    pub id: ConnectionId,
    pub ends: [End; 2],
    /// Whether the upstream has seen it.
    pub accepted: bool,
    /// Whether it is one more try at what has just failed. `settle` and playback pass over those.
    pub futile: bool,
    wants_room: bool,
}

#[derive(Clone, Default)]
pub struct Network {
    /// One for each pair of nodes.
    links: Vec<Link>,
    /// Which nodes have no power.
    dark: Vec<bool>,
    /// By rising id.
    pub connections: Vec<Connection>,
    issued: u64,
    /// During the set-up nothing takes time.
    pub instant: bool,
}

fn pair(a: NodeId, b: NodeId) -> usize {
    a.max(b) * (a.max(b) - 1) / 2 + a.min(b)
}

impl Network {
    pub fn add_node(&mut self) {
        let usual = Link { latency: MS, jitter: 0, bandwidth: 100 * MB, cut_since: None };
        self.links.resize(self.links.len() + self.dark.len(), usual);
        self.dark.push(false);
    }

    pub fn link(&self, a: NodeId, b: NodeId) -> &Link {
        &self.links[pair(a, b)]
    }

    pub fn link_mut(&mut self, a: NodeId, b: NodeId) -> &mut Link {
        &mut self.links[pair(a, b)]
    }

    fn find(&self, id: ConnectionId) -> Option<usize> {
        self.connections.binary_search_by_key(&id, |connection| connection.id).ok()
    }

    pub fn set_futile(&mut self, id: ConnectionId, futile: bool) {
        if let Some(at) = self.find(id) {
            self.connections[at].futile = futile;
        }
    }

    pub fn open(&mut self, standby: NodeId, upstream: NodeId) -> ConnectionId {
        self.issued += 1;
        let ends = [upstream, standby].map(|node| End { node, ..End::default() });
        let (id, accepted, futile, wants_room) = (self.issued, false, false, false);
        self.connections.push(Connection { id, ends, accepted, futile, wants_room });
        self.issued
    }

    /// Whether the walsender's socket takes more; if not, `Event::Room` will follow the next read.
    /// Two messages always fit, however large.
    pub fn ask_for_room(&mut self, id: ConnectionId) -> bool {
        let Some(at) = self.find(id) else { return false };
        let Connection { ends: [upstream, standby], wants_room, .. } = &mut self.connections[at];
        let link = &self.links[pair(upstream.node, standby.node)];
        let on_the_wire = link.bandwidth.saturating_mul(link.latency) / SECOND;
        let wal = standby.packets.iter().filter(|packet| packet.message.bytes() > 0);
        *wants_room = standby.bytes >= ROOM + on_the_wire && wal.take(2).count() == 2;
        !*wants_room
    }

    /// Whether what is sent now would be read.
    pub fn is_flowing(&self, id: ConnectionId) -> bool {
        self.find(id).is_some_and(|at| {
            !self.is_blocked(at) && self.connections[at].ends.iter().all(|end| !end.closed)
        })
    }

    /// Whether a cut, or the upstream's loss of power, leaves the standby's end without any answer.
    pub fn is_silent(&self, id: ConnectionId) -> bool {
        self.find(id).is_some_and(|at| {
            let last = self.connections[at].ends[Side::Standby as usize].packets.back();
            self.is_blocked(at) || last.is_some_and(Packet::is_silent_close)
        })
    }

    pub fn send(
        &mut self,
        sim: &mut Sim<Event>,
        (id, to): (ConnectionId, Side),
        message: Message,
        weight: Weight,
    ) {
        let Some(at) = self.find(id) else { return };
        self.issued += 1;
        let (now, cause) = (sim.now(), sim.trace.cause());
        let end = &mut self.connections[at].ends[to as usize];
        end.bytes += message.bytes();
        let packet = Packet {
            id: self.issued,
            message,
            weight,
            cause,
            sent: now,
            due: now,
            held: Some(now),
        };
        end.packets.push_back(packet);
        let place = end.packets.len() - 1;
        if !self.is_blocked(at) {
            self.transmit(sim, at, to, place);
        }
    }

    /// A host without power answers no attempt to connect, so that hangs as it does on a cut.
    fn is_blocked(&self, at: usize) -> bool {
        let Connection { ends: [upstream, standby], accepted, .. } = &self.connections[at];
        self.link(upstream.node, standby.node).cut_since.is_some()
            || (!accepted && self.dark[upstream.node])
    }

    fn transmit(&mut self, sim: &mut Sim<Event>, at: usize, to: Side, place: usize) {
        let Connection { id, ends, futile, .. } = &mut self.connections[at];
        let link = &self.links[pair(ends[0].node, ends[1].node)];
        let (end, now) = (&mut ends[to as usize], sim.now());
        let not_before = place.checked_sub(1).map_or(now, |ahead| end.packets[ahead].due);
        let packet = &mut end.packets[place];
        (packet.sent, packet.due, packet.held) = (now, now, None);
        if !self.instant {
            let on_the_wire = transfer_time(packet.message.bytes(), link.bandwidth);
            end.busy_until = (end.busy_until.max(now) + on_the_wire).min(2 * END_OF_TIME);
            let jitter = if link.jitter > 0 { sim.random.between(0, link.jitter) } else { 0 };
            packet.due = not_before.max(end.busy_until + link.latency + jitter);
        }
        match packet.weight {
            Weight::Named => sim.watch(packet.due, HOP_MS),
            Weight::Handshake if !*futile => sim.watch(packet.due, HANDSHAKE_MS),
            _ => {}
        }
        sim.arm(&mut end.timer, packet.due, Event::Arrival(*id, to));
    }

    /// Runs an arrival. Returns the nodes at that side and at the other, if there is now something
    /// to read.
    pub fn arrive(
        &mut self,
        sim: &mut Sim<Event>,
        id: ConnectionId,
        to: Side,
    ) -> Option<[NodeId; 2]> {
        let (at, now) = (self.find(id)?, sim.now());
        let connection = &mut self.connections[at];
        let peer = connection.ends[to.other() as usize].node;
        let end = &mut connection.ends[to as usize];
        if !end.timer.fires(now) {
            return None;
        }
        while let Some(next) = end.packets.get(end.arrived).filter(|next| next.held.is_none()) {
            if next.due > now {
                sim.arm(&mut end.timer, next.due, Event::Arrival(id, to));
                break;
            }
            end.arrived += 1;
        }
        connection.accepted = true;
        if end.closed {
            // They still take room: a sender that hears nothing fills its socket and stops.
            return None;
        }
        Some([end.node, peer])
    }

    pub fn read(&mut self, sim: &mut Sim<Event>, id: ConnectionId, side: Side) -> Option<Packet> {
        let at = self.find(id)?;
        let connection = &mut self.connections[at];
        let end = &mut connection.ends[side as usize];
        if end.arrived == 0 || end.closed {
            return None;
        }
        let packet = end.packets.pop_front()?;
        end.arrived -= 1;
        end.bytes -= packet.message.bytes();
        sim.trace.resume(packet.cause);
        if side == Side::Standby && std::mem::take(&mut connection.wants_room) {
            sim.schedule(sim.now(), Event::Room(connection.ends[Side::Upstream as usize].node));
        }
        Some(packet)
    }

    /// Closes one end. The peer learns of it behind the bytes already sent, unless it is `silent`.
    pub fn close(&mut self, sim: &mut Sim<Event>, id: ConnectionId, side: Side, silent: bool) {
        let Some(at) = self.find(id) else { return };
        let (blocked, connection) = (self.is_blocked(at), &mut self.connections[at]);
        connection.ends[side as usize].closed = true;
        let peer = &mut connection.ends[side.other() as usize];
        if peer.closed || (blocked && !connection.accepted) {
            self.connections.remove(at);
        } else if silent {
            peer.busy_until = peer.busy_until.max(sim.now()) + TCP_GIVES_UP;
            self.send(sim, (id, side.other()), Message::Closed, Weight::Routine);
        } else {
            self.send(sim, (id, side.other()), Message::Closed, Weight::Ordinary);
        }
    }

    /// Closes every end that `node` has open, as its processes die.
    pub fn close_all(&mut self, sim: &mut Sim<Event>, node: NodeId, powerloss: bool) {
        for at in (0..self.connections.len()).rev() {
            let Connection { id, ends, accepted, .. } = &self.connections[at];
            let ours = |side: &Side| ends[*side as usize].node == node;
            let open = |side: &Side| !ends[*side as usize].closed;
            match Side::BOTH.into_iter().filter(ours).find(open) {
                Some(Side::Upstream) if !accepted => {}
                Some(side) => self.close(sim, *id, side, powerloss),
                None => {}
            }
        }
        if powerloss {
            self.dark[node] = true;
            self.reroute(sim);
        }
    }

    pub fn power_on(&mut self, sim: &mut Sim<Event>, node: NodeId) {
        self.dark[node] = false;
        self.reroute(sim);
    }

    /// Holds what can no longer get through, and sends again what now can.
    pub fn reroute(&mut self, sim: &mut Sim<Event>) {
        for at in 0..self.connections.len() {
            let blocked = self.is_blocked(at);
            for to in Side::BOTH {
                let end = &mut self.connections[at].ends[to as usize];
                if blocked {
                    for packet in end.packets.range_mut(end.arrived..) {
                        packet.held.get_or_insert(sim.now());
                    }
                    end.timer.cancel();
                } else if end.packets.back().is_some_and(|last| last.held.is_some()) {
                    self.send_again(sim, at, to);
                }
            }
        }
    }

    fn send_again(&mut self, sim: &mut Sim<Event>, at: usize, to: Side) {
        let ends = &mut self.connections[at].ends;
        let abandoned = ends[to.other() as usize].closed;
        let end = &mut ends[to as usize];
        end.busy_until = 0;
        if abandoned && let Some(closing) = end.packets.pop_back() {
            if closing.is_silent_close() {
                end.busy_until = closing.sent + TCP_GIVES_UP;
            }
            end.packets.truncate(end.arrived);
            end.bytes = end.packets.iter().map(|packet| packet.message.bytes()).sum();
            end.packets.push_back(closing);
        }
        for place in end.arrived..end.packets.len() {
            self.transmit(sim, at, to, place);
        }
    }

    /// Whether anything is on its way that `settle` waits for.
    pub fn is_busy(&self) -> bool {
        let ends = self.connections.iter().filter(|c| !c.futile).flat_map(|c| &c.ends);
        ends.flat_map(|end| end.packets.range(end.arrived..))
            .any(|packet| packet.held.is_none() && packet.weight != Weight::Routine)
    }
}
