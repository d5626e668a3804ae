//! Hosts with their power, disks and links, and the connections between the actors on them.
//!
//! It carries messages and knows no protocol, so a cut or a loss of power is the same for every
//! kind of actor. Nobody is told of either. Bytes wait behind a cut, and arrive after the heal
//! unless an end has closed meanwhile.

mod connection;
mod hosts;

use derive_where::derive_where;

pub use connection::{Address, Cargo, Connection, ConnectionId, Packet, Side, Weight};
pub use hosts::{ARCHIVE, Disk, FIRST_SITE, HostId, Hosts, Zone};

use connection::End;

use crate::kernel::{END_OF_TIME, Fact, MS, SECOND, Sim, Time, transfer_time};
use crate::scenario::units::MB;

/// How much a connection takes beyond what is on the wire, before its sender has to wait.
const ROOM: u64 = 4 * MB;
/// When Linux's TCP keepalive gives up on a silent peer: two hours, then nine probes 75 s apart.
const TCP_GIVES_UP: Time = 7875 * SECOND;
/// From this latency on, the round trips of making a connection take long enough to be seen.
const SLOW_LINK: Time = 50 * MS;
/// Screen time for a hop over a link, in milliseconds.
const NAMED_HOP_MS: u32 = 1000;
const HANDSHAKE_HOP_MS: u32 = 220;

/// What the world asks the scheduler to hold.
#[derive(Clone, Copy)]
pub enum Traffic<A> {
    /// The oldest message on its way to that side arrives.
    Arrival(ConnectionId, Side),
    /// A peer has read, so this actor, which found its socket full, can go on.
    Room(A),
}

/// `A` names an actor, and `M` is what actors send.
#[derive(Clone)]
#[derive_where(Hash; A, M)]
pub struct World<A, M> {
    pub hosts: Hosts,
    /// By rising id.
    connections: Vec<Connection<A, M>>,
    #[derive_where(skip)]
    issued: u64,
    /// During the set-up nothing takes time.
    pub instant: bool,
}

// Faults.
impl<A: Address, M: Cargo> World<A, M> {
    pub fn new() -> Self {
        Self { hosts: Hosts::default(), connections: Vec::new(), issued: 0, instant: true }
    }

    /// Cuts or heals `links`. If that changes any, `news` is emitted.
    pub fn set_cut<E: From<Traffic<A>>>(
        &mut self,
        sim: &mut Sim<E>,
        links: &[(HostId, HostId)],
        cut: bool,
        news: Fact,
    ) {
        let mut changed = false;
        for (a, b) in links {
            let since = &mut self.hosts.link_mut(*a, *b).cut_since;
            changed |= since.is_some() != cut;
            *since = if cut { since.or(Some(sim.now())) } else { None };
        }
        if changed {
            sim.emit(news);
            self.reroute(sim);
        }
    }

    /// Every connection of the host's actors dies, and their peers hear only silence.
    pub fn power_off<E: From<Traffic<A>>>(&mut self, sim: &mut Sim<E>, host: HostId) {
        for connection in &mut self.connections {
            // Nobody is left to send again a close that a cut has held.
            let peer = Side::BOTH.into_iter().find(|to| connection.host(to.other()) == host);
            let last = peer.and_then(|to| connection[to].packets.back_mut());
            if let Some(close) = last.filter(|last| last.message.is_none() && last.held.is_some()) {
                close.weight = Weight::Routine;
            }
        }
        self.close_ends(sim, |actor| actor.host() == host, true);
        self.hosts[host].off_since.get_or_insert(sim.now());
        self.reroute(sim);
    }

    pub fn power_on<E: From<Traffic<A>>>(&mut self, sim: &mut Sim<E>, host: HostId) {
        self.hosts[host].off_since = None;
        self.reroute(sim);
    }

    /// A host that is back knows nothing of its old connections, and resets each when its peer sends
    /// again what was not acknowledged.
    pub fn reset_connections<E: From<Traffic<A>>>(&mut self, sim: &mut Sim<E>, host: HostId) {
        for at in 0..self.connections.len() {
            let connection = &mut self.connections[at];
            let Some(to) = Side::BOTH.into_iter().find(|to| connection.host(to.other()) == host)
            else {
                continue;
            };
            let end = &mut connection[to];
            if end.packets.len() > end.arrived
                && end.packets.back().is_some_and(Packet::is_silent_close)
            {
                end.packets.pop_back();
                end.busy_until = 0;
                self.post(sim, at, to, None, Weight::Ordinary);
            }
        }
    }

    /// Closes every end that `actor` has open, as the operating system does when a process dies.
    pub fn hang_up<E: From<Traffic<A>>>(&mut self, sim: &mut Sim<E>, actor: A) {
        self.close_ends(sim, |other| other == actor, false);
    }

    fn close_ends<E: From<Traffic<A>>>(
        &mut self,
        sim: &mut Sim<E>,
        is_gone: impl Fn(A) -> bool,
        silent: bool,
    ) {
        for at in (0..self.connections.len()).rev() {
            let connection = &self.connections[at];
            let is_open =
                |side: &Side| is_gone(connection[*side].actor) && !connection[*side].closed;
            match Side::BOTH.into_iter().find(is_open) {
                Some(Side::Listener) if !connection.accepted => {}
                Some(side) => self.close(sim, connection.id, side, silent),
                None => {}
            }
        }
    }

    /// A host without power answers no attempt to connect, so that hangs as it does on a cut.
    fn is_blocked(&self, connection: &Connection<A, M>) -> bool {
        let listener = connection.host(Side::Listener);
        self.hosts.is_cut(listener, connection.host(Side::Caller))
            || (!connection.accepted && !self.hosts[listener].is_powered())
    }

    /// Holds what can no longer get through, and sends again what now can.
    fn reroute<E: From<Traffic<A>>>(&mut self, sim: &mut Sim<E>) {
        for at in 0..self.connections.len() {
            let blocked = self.is_blocked(&self.connections[at]);
            for to in Side::BOTH {
                let end = &mut self.connections[at][to];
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

    /// Makes the next messages to each end arrive together, if they are less than `span` apart.
    pub fn bunch_arrivals(&mut self, span: Time) {
        for end in self.connections.iter_mut().flat_map(|connection| &mut connection.ends) {
            let dues = end.packets.range(end.arrived..).map(|packet| packet.due);
            let Some(first) = dues.clone().next() else { continue };
            let last = dues.take_while(|due| *due < first + span).last().unwrap_or(first);
            end.packets.range_mut(end.arrived..).for_each(|it| it.due = it.due.max(last));
        }
    }

    fn send_again<E: From<Traffic<A>>>(&mut self, sim: &mut Sim<E>, at: usize, to: Side) {
        let abandoned = self.connections[at][to.other()].closed;
        let end = &mut self.connections[at][to];
        end.busy_until = 0;
        if abandoned && let Some(closing) = end.packets.pop_back() {
            if closing.is_silent_close() {
                end.busy_until = closing.sent + TCP_GIVES_UP;
            }
            end.packets.truncate(end.arrived);
            end.bytes = end.packets.iter().map(Packet::bytes).sum();
            end.packets.push_back(closing);
        }
        for place in end.arrived..end.packets.len() {
            self.transmit(sim, at, to, place);
        }
    }
}

// Sockets.
impl<A: Address, M: Cargo> World<A, M> {
    /// Its place among the connections.
    pub fn find(&self, id: ConnectionId) -> Option<usize> {
        // A usual cluster has a few, and this is asked several times in each event.
        if self.connections.len() <= 8 {
            return self.connections.iter().position(|connection| connection.id == id);
        }
        self.connections.binary_search_by_key(&id, |connection| connection.id).ok()
    }

    fn get(&self, id: ConnectionId) -> Option<&Connection<A, M>> {
        Some(&self.connections[self.find(id)?])
    }

    pub fn open(&mut self, caller: A, listener: A) -> ConnectionId {
        self.issued += 1;
        let ends = [listener, caller].map(End::new);
        self.connections.push(Connection { id: self.issued, ends, accepted: false, futile: false });
        self.issued
    }

    /// Whether the socket towards `to` takes more; if not, `Traffic::Room` follows the next read.
    /// Two messages always fit, however large.
    pub fn ask_for_room(&mut self, id: ConnectionId, to: Side) -> bool {
        let Some(at) = self.find(id) else { return false };
        let connection = &mut self.connections[at];
        let link = self.hosts.link(connection.host(to), connection.host(to.other()));
        let on_the_wire = link.bandwidth.saturating_mul(link.latency) / SECOND;
        let end = &mut connection[to];
        let large = end.packets.iter().filter(|packet| packet.bytes() > 0);
        end.awaited = end.bytes >= ROOM + on_the_wire && large.take(2).count() == 2;
        !end.awaited
    }

    pub fn send<E: From<Traffic<A>>>(
        &mut self,
        sim: &mut Sim<E>,
        id: ConnectionId,
        to: Side,
        message: M,
        weight: Weight,
    ) {
        if let Some(at) = self.find(id) {
            self.post(sim, at, to, Some(message), weight);
        }
    }

    fn post<E: From<Traffic<A>>>(
        &mut self,
        sim: &mut Sim<E>,
        at: usize,
        to: Side,
        message: Option<M>,
        weight: Weight,
    ) {
        self.issued += 1;
        let now = sim.now();
        let packet = Packet {
            id: self.issued,
            message,
            weight,
            cause: sim.trace.cause(),
            sent: now,
            due: now,
            held: Some(now),
        };
        let end = &mut self.connections[at][to];
        end.bytes += packet.bytes();
        end.packets.push_back(packet);
        let place = end.packets.len() - 1;
        if !self.is_blocked(&self.connections[at]) {
            self.transmit(sim, at, to, place);
        }
    }

    fn transmit<E: From<Traffic<A>>>(
        &mut self,
        sim: &mut Sim<E>,
        at: usize,
        to: Side,
        place: usize,
    ) {
        let connection = &mut self.connections[at];
        let link = self.hosts.link(connection.host(to), connection.host(to.other()));
        let Connection { id, futile, accepted, .. } = *connection;
        let end = &mut connection[to];
        let now = sim.now();
        let not_before = place.checked_sub(1).map_or(now, |ahead| end.packets[ahead].due);
        let packet = &mut end.packets[place];
        packet.sent = now;
        packet.due = now;
        packet.held = None;
        if !self.instant {
            let on_the_wire = transfer_time(packet.bytes(), link.bandwidth);
            end.busy_until = (end.busy_until.max(now) + on_the_wire).min(2 * END_OF_TIME);
            let jitter = if link.jitter > 0 { sim.random.between(0, link.jitter) } else { 0 };
            // A password is checked in two round trips.
            let hops = if !accepted && link.latency >= SLOW_LINK { 5 } else { 1 };
            packet.due = not_before.max(end.busy_until + hops * link.latency + jitter);
        }
        match packet.weight {
            Weight::Named => sim.watch(packet.due, NAMED_HOP_MS),
            Weight::Handshake if !futile => sim.watch(packet.due, HANDSHAKE_HOP_MS),
            _ => {}
        }
        sim.arm(&mut end.timer, packet.due, Traffic::Arrival(id, to).into());
    }

    /// Runs an arrival. If there is now something to read, returns the actor at that side and its
    /// peer.
    pub fn arrive<E: From<Traffic<A>>>(
        &mut self,
        sim: &mut Sim<E>,
        id: ConnectionId,
        to: Side,
    ) -> Option<(A, A)> {
        let at = self.find(id)?;
        let connection = &mut self.connections[at];
        let end = &mut connection[to];
        if !end.timer.fires(sim.now()) {
            return None;
        }
        while let Some(next) = end.packets.get(end.arrived).filter(|next| next.held.is_none()) {
            if next.due > sim.now() {
                sim.arm(&mut end.timer, next.due, Traffic::Arrival(id, to).into());
                break;
            }
            end.arrived += 1;
        }
        connection.accepted = true;
        // What reaches a closed end still takes room: a sender that hears nothing fills its socket.
        (!connection[to].closed).then(|| (connection[to].actor, connection[to.other()].actor))
    }

    pub fn read<E: From<Traffic<A>>>(
        &mut self,
        sim: &mut Sim<E>,
        id: ConnectionId,
        side: Side,
    ) -> Option<Packet<M>> {
        let at = self.find(id)?;
        let connection = &mut self.connections[at];
        let end = &mut connection[side];
        if end.arrived == 0 || end.closed {
            return None;
        }
        let packet = end.packets.pop_front()?;
        end.arrived -= 1;
        end.bytes -= packet.bytes();
        sim.trace.resume(packet.cause);
        if std::mem::take(&mut end.awaited) {
            sim.schedule(sim.now(), Traffic::Room(connection[side.other()].actor).into());
        }
        Some(packet)
    }

    /// Closes one end. The peer learns of it behind the bytes already sent, unless it is `silent`.
    pub fn close<E: From<Traffic<A>>>(
        &mut self,
        sim: &mut Sim<E>,
        id: ConnectionId,
        side: Side,
        silent: bool,
    ) {
        let Some(at) = self.find(id) else { return };
        let unseen = self.is_blocked(&self.connections[at]) && !self.connections[at].accepted;
        self.connections[at][side].closed = true;
        let peer = &mut self.connections[at][side.other()];
        if peer.closed || unseen {
            self.connections.remove(at);
        } else if silent {
            peer.busy_until = peer.busy_until.max(sim.now()) + TCP_GIVES_UP;
            self.post(sim, at, side.other(), None, Weight::Routine);
        } else {
            self.post(sim, at, side.other(), None, Weight::Ordinary);
        }
    }
}

// What `settle` and the stage ask.
impl<A: Address, M: Cargo> World<A, M> {
    /// The connections that are more than another try at what has just failed.
    pub fn hopeful_connections(&self) -> impl Iterator<Item = &Connection<A, M>> {
        self.connections.iter().filter(|connection| !connection.futile)
    }

    pub fn set_futile(&mut self, id: ConnectionId, futile: bool) {
        if let Some(at) = self.find(id) {
            self.connections[at].futile = futile;
        }
    }

    /// Something has changed, so that any try may now work.
    pub fn renew_hope(&mut self) {
        self.connections.iter_mut().for_each(|connection| connection.futile = false);
    }

    /// Whether what is sent now would be read.
    pub fn is_flowing(&self, id: ConnectionId) -> bool {
        self.get(id).is_some_and(|c| !self.is_blocked(c) && c.ends.iter().all(|end| !end.closed))
    }

    pub fn is_slow(&self, id: ConnectionId) -> bool {
        self.get(id).is_some_and(|connection| {
            let [a, b] = Side::BOTH.map(|side| connection.host(side));
            self.hosts.link(a, b).latency >= SLOW_LINK
        })
    }

    /// Whether a cut, or the peer's loss of power, leaves `side` without any answer.
    pub fn is_silent(&self, id: ConnectionId, side: Side) -> bool {
        self.get(id).is_some_and(|connection| {
            self.is_blocked(connection)
                || connection[side].packets.back().is_some_and(Packet::is_silent_close)
        })
    }

    /// Whether anything is on its way that `settle` waits for.
    pub fn is_busy(&self) -> bool {
        let ends = self.hopeful_connections().flat_map(|connection| &connection.ends);
        ends.flat_map(|end| end.packets.range(end.arrived..))
            .any(|packet| packet.held.is_none() && packet.weight != Weight::Routine)
    }
}
