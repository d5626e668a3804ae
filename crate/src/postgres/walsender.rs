//! The walsender: one for each connected standby, on a primary or on a standby that relays.

use std::rc::Rc;

use super::event::Alarm;
use super::facts;
use super::lag::LagTracker;
use super::lsn::{Lsn, PAGE, segment_name};
use super::message::{Message, Reply};
use super::network::{ConnectionId, Side, Weight};
use super::server::Server;
use super::settings::Number;
use super::syncrep::queue::Mode;
use super::timeline::Timeline;
use crate::kernel::{NodeId, Time};
use crate::scenario::format_lsn;
use crate::scenario::units::KB;
use crate::view::Role;

/// MAX_SEND_SIZE. A backlog goes in larger messages, timed as their pieces would be.
const MESSAGE_BYTES: u64 = 128 * KB;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SenderState {
    #[default]
    Startup,
    Catchup,
    /// It has once *sent* all there was. It never falls back, however large the lag.
    Streaming,
    Stopping,
}

impl SenderState {
    pub fn word(self) -> &'static str {
        ["startup", "catchup", "streaming", "stopping"][self as usize]
    }
}

#[derive(Clone, Default)]
pub struct WalSender {
    /// Its slot in shared memory, which breaks ties of priority.
    pub place: usize,
    pub connection: ConnectionId,
    pub standby: NodeId,
    pub application_name: Rc<str>,
    pub state: SenderState,
    pub slot: Option<Rc<str>>,
    pub sent: Lsn,
    /// Write, flush and apply, as last reported.
    pub reported: [Lsn; 3],
    pub reply_time: Option<Time>,
    pub priority: u32,
    pub announce_next_takeover: bool,
    pub lag: LagTracker,
    pub last_heard: Time,
    timeline: Timeline,
    cascading: bool,
    /// It has sent the end of its timeline, and keeps its state until the standby answers.
    done_sending: bool,
    pinged: bool,
    held: Lsn,
    message_bytes: u64,
}

impl WalSender {
    /// The view shows no priority until the standby has reported a flush position.
    pub fn shown_priority(&self) -> u32 {
        if self.reported[Mode::Flush as usize] == 0 { 0 } else { self.priority }
    }
}

impl Server<'_> {
    /// The timeline that this server is on, to those who ask.
    pub fn own_timeline(&self) -> Timeline {
        self.wal.timeline(self.node.data.branch, self.node.applied())
    }

    /// Reads what has come from `standby`.
    pub fn serve(&mut self, connection: ConnectionId, standby: NodeId) {
        while let Some(packet) = self.network.read(self.sim, connection, Side::Upstream) {
            let at = self.node.memory.senders.iter().position(|s| s.connection == connection);
            match (packet.message, at) {
                (Message::Identify { application_name }, None) => {
                    self.accept(connection, standby, application_name);
                }
                (Message::Identify { .. }, Some(_)) => self.identify(connection),
                (Message::Start { timeline, from, held, slot }, Some(at)) => {
                    self.node.memory.senders[at].held = held;
                    if let Err(error) = self.start_replication(at, timeline, from, slot) {
                        self.fail_sender(at, "ERROR", &error);
                    }
                }
                (Message::Reply(reply), Some(at)) => self.hear(at, reply),
                (Message::CopyDone, Some(at)) if self.node.role != Role::Stopping => {
                    let sender = &mut self.node.memory.senders[at];
                    (sender.state, sender.slot) = (SenderState::Startup, None);
                    sender.done_sending = false;
                }
                (_, Some(at)) => self.end_sender(at),
                (_, None) => self.network.close(self.sim, connection, Side::Upstream, false),
            }
        }
    }

    fn accept(&mut self, connection: ConnectionId, standby: NodeId, application_name: Rc<str>) {
        let refusal = match self.node.turns_away() {
            Some(why) => Message::Error(format!("FATAL:  {why}").into()),
            None if self.node.role == Role::Down => Message::Refused,
            None => match self.free_place() {
                Ok(place) => {
                    let announce_next_takeover = true;
                    let sender = WalSender {
                        place,
                        connection,
                        standby,
                        application_name,
                        announce_next_takeover,
                        ..WalSender::default()
                    };
                    self.node.memory.senders.insert(place, sender);
                    return self.identify(connection);
                }
                Err(error) => {
                    self.report("FATAL", &error);
                    Message::Error(format!("FATAL:  {error}").into())
                }
            },
        };
        self.send(connection, Side::Standby, refusal, Weight::Handshake);
        self.network.close(self.sim, connection, Side::Upstream, false);
    }

    /// The lowest free place. None is kept for a synchronous standby.
    pub fn free_place(&self) -> Result<usize, String> {
        let (senders, most) = (&self.node.memory.senders, self.node.memory.max_wal_senders);
        let place = senders.iter().zip(0..).take_while(|(sender, at)| sender.place == *at).count();
        if (place as u64) < most {
            return Ok(place);
        }
        Err(format!(
            "number of requested standby connections exceeds \"max_wal_senders\" (currently {most})"
        ))
    }

    fn identify(&mut self, connection: ConnectionId) {
        let (timeline, histories) = (self.own_timeline(), self.node.data.histories.clone());
        let identity = Message::Identity { timeline, histories };
        self.send(connection, Side::Standby, identity, Weight::Handshake);
    }

    /// Mirrors StartReplication.
    fn start_replication(
        &mut self,
        at: usize,
        timeline: Timeline,
        from: Lsn,
        slot: Option<Rc<str>>,
    ) -> Result<(), String> {
        if let Some(slot) = &slot {
            self.check_slot_is_usable(slot)?;
        }
        let (data, point) = (&self.node.data, format_lsn(from));
        let own = &self.wal.branches[self.wal.locate(data.branch, self.node.applied())].history;
        let end = (own.end_of(timeline)).ok_or_else(|| {
            format!("requested timeline {timeline} is not in this server's history")
        })?;
        if end < from {
            return Err(format!(
                "requested starting point {point} on timeline {timeline} is not in this server's history\n\
                 DETAIL:  This server's history forked from timeline {timeline} at {}.",
                format_lsn(end)
            ));
        }
        let (flushed, now) = (data.flushed, self.now());
        let sender = &mut self.node.memory.senders[at];
        (sender.state, sender.timeline, sender.sent) = (SenderState::Catchup, timeline, from);
        (sender.slot, sender.cascading) = (slot, self.node.memory.in_recovery);
        (sender.last_heard, sender.pinged) = (now, false);
        let connection = sender.connection;
        self.send(connection, Side::Standby, Message::Started, Weight::Handshake);
        if flushed < from {
            return Err(format!(
                "requested starting point {point} is ahead of the WAL flush position of this server {}",
                format_lsn(flushed)
            ));
        }
        self.assign_priorities();
        self.arm_sender_timers();
        self.send_wal(at);
        Ok(())
    }

    /// Mirrors SyncRepInitConfig. A relay's standbys are never synchronous.
    pub fn assign_priorities(&mut self) {
        let names = self.node.settings.standby_names.as_deref();
        for sender in self.node.memory.senders.iter_mut() {
            if sender.state != SenderState::Startup {
                let names = names.filter(|_| !sender.cascading);
                sender.priority = names.map_or(0, |names| names.priority(&sender.application_name));
            }
        }
    }

    pub fn wake_senders(&mut self) {
        let (cause, mut place) = (self.sim.trace.cause(), 0);
        // By place, since a walsender may exit on the way.
        while let Some(at) = self.node.memory.senders.iter().position(|s| s.place >= place) {
            place = self.node.memory.senders[at].place + 1;
            self.sim.trace.resume(cause);
            self.send_wal(at);
        }
    }

    /// Mirrors XLogSendPhysical. Only flushed WAL is sent, and no reply is waited for.
    fn send_wal(&mut self, at: usize) {
        let WalSender { state, timeline, connection, standby, held, done_sending, .. } =
            self.node.memory.senders[at];
        if state == SenderState::Startup || done_sending {
            return;
        }
        let (data, now) = (&self.node.data, self.now());
        let (tip, retained) = (data.branch, data.retained);
        let end = self.wal.branches[tip].history.end_of(timeline).unwrap_or(0);
        let (limit, historic) = (data.flushed.min(end), timeline != self.own_timeline());
        self.node.memory.senders[at].lag.note(limit, now);
        let mut news_due = state == SenderState::Catchup && !historic;
        while self.node.memory.senders[at].sent < limit || news_due {
            if !self.network.ask_for_room(connection) {
                return;
            }
            let from = self.node.memory.senders[at].sent;
            if from < retained {
                let name = segment_name(timeline, from);
                let error = format!("requested WAL segment {name} has already been removed");
                return self.fail_sender(at, "ERROR", &error);
            }
            let to = self.message_end(at, limit.max(from));
            let (branch, last) = (self.wal.locate(tip, to), to >= limit && !historic);
            let commit = self.wal.commit_between(branch, from.max(held), to);
            self.emit(facts::SEND.at(self.id).peer(standby).position(to).commit(commit));
            let weight = if commit.is_some() { Weight::Named } else { Weight::Ordinary };
            let message = Message::Wal { branch, from, to, held, last };
            self.send(connection, Side::Standby, message, weight);
            self.node.memory.senders[at].sent = to;
            news_due &= !last;
        }
        let sender = &mut self.node.memory.senders[at];
        sender.message_bytes = 0;
        match state {
            _ if historic => self.end_timeline(at, end),
            SenderState::Catchup => sender.state = SenderState::Streaming,
            SenderState::Stopping => self.finish_if_confirmed(at),
            _ => {}
        }
    }

    fn message_end(&mut self, at: usize, limit: Lsn) -> Lsn {
        let sender = &mut self.node.memory.senders[at];
        let backlog = limit - sender.sent;
        if backlog <= MESSAGE_BYTES {
            return limit;
        }
        // No message takes over a quarter of a second, so that none brings on a timeout.
        let longest = self.network.link(self.id, sender.standby).bandwidth / 4;
        sender.message_bytes = sender.message_bytes.max(backlog / 1000).min(longest);
        match sender.sent + sender.message_bytes.max(MESSAGE_BYTES) {
            end if end >= limit => limit,
            end => self.wal.record_boundary(self.node.data.branch, end - end % PAGE),
        }
    }

    fn end_timeline(&mut self, at: usize, end: Lsn) {
        let (next, histories) = (self.own_timeline(), self.node.data.histories.clone());
        let sender = &mut self.node.memory.senders[at];
        sender.done_sending = true;
        let (connection, message) =
            (sender.connection, Message::EndOfTimeline { at: end, next, histories });
        self.send(connection, Side::Standby, message, Weight::Handshake);
        if self.node.role == Role::Stopping {
            self.end_sender(at);
        }
    }

    /// At a fast shutdown each walsender stays until its standby has all. Mirrors WalSndDone.
    fn finish_if_confirmed(&mut self, at: usize) {
        let WalSender { connection, sent, reported, pinged, .. } = self.node.memory.senders[at];
        if !self.node.memory.last_checkpoint_begun || self.node.data.inserted > sent {
            return;
        }
        if reported[Mode::Flush as usize] >= sent {
            self.send(connection, Side::Standby, Message::Finished { at: sent }, Weight::Ordinary);
            self.end_sender(at);
        } else if !pinged {
            self.ping(at, Weight::Ordinary);
        }
    }

    fn ping(&mut self, at: usize, weight: Weight) {
        self.node.memory.senders[at].pinged = true;
        let connection = self.node.memory.senders[at].connection;
        self.send(connection, Side::Standby, Message::Keepalive { wants_reply: true }, weight);
    }

    /// Mirrors ProcessStandbyReplyMessage.
    fn hear(&mut self, at: usize, reply: Reply) {
        let now = self.now();
        let sender = &mut self.node.memory.senders[at];
        sender.lag.hear(sender.reported, reply.positions, sender.sent, now);
        (sender.reported, sender.reply_time) = (reply.positions, Some(now));
        sender.last_heard = now;
        let was_pinged = std::mem::take(&mut sender.pinged);
        let WalSender { connection, standby, state, .. } = *sender;
        let flushed = reply.positions[Mode::Flush as usize];
        if let Some(name) = &sender.slot {
            self.node.data.advance_slot(name, flushed);
        }
        self.emit(facts::HEARD.at(self.id).peer(standby).position(flushed));
        if was_pinged {
            self.arm_sender_timers();
        }
        if reply.wants_reply && state != SenderState::Startup {
            let keepalive = Message::Keepalive { wants_reply: false };
            self.send(connection, Side::Standby, keepalive, Weight::Routine);
        }
        self.release_and_note(at);
        if state == SenderState::Stopping {
            self.send_wal(at);
        }
    }

    pub fn arm_sender_timers(&mut self) {
        let timeout = self.setting(Number::WalSenderTimeout);
        let running = self.node.memory.senders.iter().filter(|s| s.state != SenderState::Startup);
        let next = running.map(|s| s.last_heard + if s.pinged { timeout } else { timeout / 2 });
        if let Some(due) = next.min().filter(|_| timeout > 0) {
            self.arm(Alarm::Senders, due);
        }
    }

    /// Mirrors WalSndCheckTimeOut and WalSndKeepaliveIfNecessary.
    pub fn check_sender_timers(&mut self) {
        let timeout = self.setting(Number::WalSenderTimeout);
        for at in (0..self.node.memory.senders.len()).rev() {
            let Some(sender) = self.node.memory.senders.get(at) else { return };
            let silence = self.now() - sender.last_heard;
            if timeout == 0 || sender.state == SenderState::Startup {
                continue;
            }
            if silence >= timeout {
                let line = "terminating walsender process due to replication timeout";
                self.emit(
                    facts::SENDER_TIMEOUT.at(self.id).peer(sender.standby).text(line).shown(),
                );
                self.log(line);
                self.end_sender(at);
            } else if silence >= timeout / 2 && !sender.pinged {
                self.ping(at, Weight::Routine);
            }
        }
        self.arm_sender_timers();
    }

    pub fn fail_sender(&mut self, at: usize, severity: &'static str, error: &str) {
        self.report(severity, error);
        let message = Message::Error(format!("{severity}:  {error}").into());
        let connection = self.node.memory.senders[at].connection;
        self.send(connection, Side::Standby, message, Weight::Handshake);
        self.end_sender(at);
    }

    /// Nobody is released here, though another standby may now be synchronous: only a reply does that.
    pub fn end_sender(&mut self, at: usize) {
        let sender = self.node.memory.senders.remove(at);
        self.emit(facts::SENDER_EXIT.at(self.id).peer(sender.standby));
        self.network.close(self.sim, sender.connection, Side::Upstream, false);
        if self.node.role == Role::Stopping {
            self.go_down_if_drained();
        }
    }
}
