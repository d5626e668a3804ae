//! The walreceiver: write, reply, sync, reply.
//!
//! It is one process. While a sync hangs it neither reads nor replies, and its timers stand still.

use std::rc::Rc;

use super::event::Alarm;
use super::facts;
use super::lsn::{Lsn, segment_start};
use super::message::{Message, Reply};
use super::network::{ConnectionId, Network, Side, Weight};
use super::server::Server;
use super::settings::Number;
use super::timeline::{self, History, Timeline};
use super::wal::BranchId;
use crate::kernel::{NodeId, Time};
use crate::scenario::format_lsn;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ReceiverState {
    #[default]
    Identifying,
    Starting,
    Streaming,
    /// Its timeline has ended, and the startup process has yet to say what next.
    Waiting,
    /// It has been told to exit, which it does when its sync returns.
    Stopping,
}

#[derive(Clone, Default)]
pub struct WalReceiver {
    pub connection: ConnectionId,
    pub upstream: NodeId,
    pub slot: Option<Rc<str>>,
    /// The upstream and slot that were set when it was last asked for WAL. It keeps its first ones.
    pub configured: (NodeId, Option<Rc<str>>),
    pub state: ReceiverState,
    pub timeline: Timeline,
    pub start: Lsn,
    pub last_heard: Time,
    /// Whether the upstream has once had nothing more to send.
    pub caught_up: bool,
    /// Whether the startup process has asked for a reply that is not yet sent.
    pub reply_owed: bool,
    /// Whether the upstream has let it in.
    pub connected: bool,
    restarted: bool,
    pinged: bool,
    /// Whether a reload has come that it has yet to act on.
    reloaded: bool,
    /// What its timeout and its status interval count from.
    silent_since: Time,
    replied: Time,
    reported: [Lsn; 3],
}

impl WalReceiver {
    /// Its `status` in `pg_stat_wal_receiver`. A real one says `streaming` from the moment that it
    /// is connected and asked for WAL. Here that shows only where the try hangs, so that a standby
    /// that is turned away does not flicker.
    pub fn status(&self, network: &Network) -> &'static str {
        match self.state {
            ReceiverState::Streaming => "streaming",
            ReceiverState::Waiting => "waiting",
            ReceiverState::Stopping => "stopping",
            _ if self.connected && network.is_silent(self.connection) => "streaming",
            _ => "starting",
        }
    }
}

impl Server<'_> {
    /// Mirrors RequestXLogStreaming. A walreceiver that waits keeps its connection.
    pub fn start_receiver(&mut self, upstream: NodeId, timeline: Timeline) {
        let (slot, start) =
            (self.node.settings.primary_slot_name.clone(), segment_start(self.node.data.replayed));
        let receiver = self.node.memory.receiver.get_or_insert_with(|| WalReceiver {
            connection: self.network.open(self.id, upstream),
            upstream,
            slot: slot.clone(),
            ..WalReceiver::default()
        });
        receiver.configured = (upstream, slot);
        (receiver.state, receiver.caught_up) = (ReceiverState::Identifying, false);
        (receiver.timeline, receiver.start) = (timeline, start);
        let (connection, upstream) = (receiver.connection, receiver.upstream);
        self.network.set_futile(connection, self.is_try_futile());
        self.emit(facts::CONNECT.at(self.id).peer(upstream).position(start));
        let application_name = self.node.application_name.clone();
        let identify = Message::Identify { application_name };
        self.send(connection, Side::Upstream, identify, Weight::Handshake);
    }

    /// What it has written is still synced. In a sync that hangs it cannot even exit, so its
    /// connection stays open.
    pub fn stop_receiver(&mut self) {
        let memory = &mut self.node.memory;
        if let (Some(receiver), Some(_)) = (&mut memory.receiver, memory.flusher.sync) {
            receiver.state = ReceiverState::Stopping;
        } else if let Some(receiver) = memory.receiver.take() {
            self.emit(facts::RECEIVER_EXIT.at(self.id).peer(receiver.upstream));
            self.network.close(self.sim, receiver.connection, Side::Standby, false);
        }
    }

    fn fail_receiver(&mut self, error: &str) {
        self.report("FATAL", error);
        self.stop_receiver();
    }

    fn streaming_receiver(&mut self) -> Option<&mut WalReceiver> {
        let idle = self.node.memory.flusher.sync.is_none();
        self.node.memory.receiver.as_mut().filter(|r| idle && r.state == ReceiverState::Streaming)
    }

    /// One round of the main loop.
    pub fn receive(&mut self) {
        if self.node.memory.flusher.sync.is_some() {
            return;
        }
        while let Some(receiver) = &mut self.node.memory.receiver {
            let Some(packet) = self.network.read(self.sim, receiver.connection, Side::Standby)
            else {
                break;
            };
            let now = self.sim.now();
            (receiver.last_heard, receiver.silent_since, receiver.pinged) = (now, now, false);
            if let Err(error) = self.take(packet.message) {
                self.fail_receiver(&error);
            }
        }
        self.reply_if_due();
        self.arm_receiver_timers();
        if self.node.data.written > self.node.data.flushed {
            self.begin_sync();
        } else {
            self.replay();
        }
    }

    fn take(&mut self, message: Message) -> Result<(), String> {
        let Some(receiver) = &mut self.node.memory.receiver else { return Ok(()) };
        let (connection, timeline, from) = (receiver.connection, receiver.timeline, receiver.start);
        match message {
            Message::Identity { timeline: theirs, .. } if theirs < timeline => {
                let error = format!(
                    "highest timeline {theirs} of the primary is behind recovery timeline {timeline}"
                );
                self.give_notice(&error);
                return Err(error);
            }
            Message::Identity { timeline: theirs, histories } => {
                (receiver.state, receiver.connected) = (ReceiverState::Starting, true);
                let (slot, held) = (receiver.slot.clone(), self.node.data.written);
                self.fetch_histories(timeline..=theirs, &histories)?;
                let start = Message::Start { timeline, from, held, slot };
                self.send(connection, Side::Upstream, start, Weight::Handshake);
            }
            Message::Started => {
                receiver.state = ReceiverState::Streaming;
                let verb = match std::mem::replace(&mut receiver.restarted, true) {
                    false => "started streaming WAL from primary",
                    true => "restarted WAL streaming",
                };
                let data = &self.node.data;
                receiver.reported = [data.written, data.flushed, data.replayed];
                self.log(&format!("{verb} at {} on timeline {timeline}", format_lsn(from)));
                self.reply(false, Weight::Handshake);
            }
            Message::Wal { branch, to, last, .. } => self.write_wal(branch, to, last)?,
            Message::Keepalive { wants_reply: true } => self.reply(false, Weight::Routine),
            Message::EndOfTimeline { at, next, histories } => {
                receiver.state = ReceiverState::Waiting;
                self.send(connection, Side::Upstream, Message::CopyDone, Weight::Routine);
                self.log_end_of_wal(timeline, at);
                self.fetch_histories(timeline..=next, &histories)?;
            }
            Message::Finished { at } => {
                self.log_end_of_wal(timeline, at);
                return Err("could not send end-of-streaming message to primary: server closed the connection unexpectedly".into());
            }
            Message::Error(error) => {
                self.give_notice(error.split_once(":  ").map_or(&error, |(_, words)| words));
                return Err(self.failure_line(&error));
            }
            Message::Refused => return Err(self.failure_line("Connection refused")),
            Message::Closed => {
                return Err(self.failure_line("server closed the connection unexpectedly"));
            }
            _ => {}
        }
        Ok(())
    }

    fn failure_line(&self, cause: &str) -> String {
        match self.node.memory.receiver.as_ref().map(|receiver| receiver.state) {
            // The name is `cluster_name` or this default, whatever `primary_conninfo` says.
            Some(ReceiverState::Identifying) => format!(
                "streaming replication receiver \"walreceiver\" could not connect to the primary server: {cause}"
            ),
            Some(ReceiverState::Starting) => format!("could not start WAL streaming: {cause}"),
            _ => format!("could not receive data from WAL stream: {cause}"),
        }
    }

    fn log_end_of_wal(&mut self, timeline: Timeline, at: Lsn) {
        self.log(&format!(
            "replication terminated by primary server\n\
             DETAIL:  End of WAL reached on timeline {timeline} at {}.",
            format_lsn(at)
        ));
    }

    /// Mirrors WalRcvFetchTimeLineHistoryFiles. It fetches them even if it then cannot follow.
    fn fetch_histories(
        &mut self,
        timelines: std::ops::RangeInclusive<Timeline>,
        theirs: &[Rc<History>],
    ) -> Result<(), String> {
        for timeline in timelines {
            if self.node.data.history(timeline).is_some() {
                continue;
            }
            self.log(&format!(
                "fetching timeline history file for timeline {timeline} from primary server"
            ));
            let Some(file) = theirs.iter().find(|history| history.timeline == timeline) else {
                let name = timeline::file_name(timeline);
                let cause =
                    format!("could not open file \"pg_wal/{name}\": No such file or directory");
                self.give_notice(&cause);
                return Err(format!(
                    "could not receive timeline history file from the primary server: ERROR:  {cause}"
                ));
            };
            self.node.data.add_history(file.clone());
        }
        Ok(())
    }

    /// WAL that it already holds is never truncated.
    fn write_wal(&mut self, branch: BranchId, to: Lsn, last: bool) -> Result<(), String> {
        let (data, room) = (&self.node.data, self.node.room_ends());
        let (written, news) = (data.written, to > data.written);
        let parting = self.wal.parting(data.branch, branch);
        let is_new_file = self.wal.timeline(branch, to) != self.wal.timeline(data.branch, written);
        if parting < written.min(to) && (news || is_new_file) {
            let from = parting.max(segment_start(data.replayed));
            self.node.data.overlaid_from = Some(from);
        }
        if news && parting < written {
            // A rival timeline with the same number, or it has replayed past the fork: the bytes do
            // not chain onto its own.
            let line = format!("record with incorrect prev-link at {}", format_lsn(written));
            self.log(&line);
            self.give_notice(&line);
            return Err("terminating walreceiver process due to administrator command".into());
        }
        if news {
            let end =
                if to > room { self.wal.record_boundary(branch, room).max(written) } else { to };
            let data = &mut self.node.data;
            (data.inserted, data.written) = (end, end);
            data.branch = self.wal.locate(branch, end);
            let commit = self.wal.commit_between(branch, written, end);
            self.emit(facts::RECEIVE.at(self.id).position(end).commit(commit));
            self.allow_senders_time_for(end - written);
            if end < to {
                let error = self.no_space_line();
                self.give_notice(&error);
                return Err(error);
            }
        }
        if news || last {
            self.note_progress();
        }
        if let Some(receiver) = self.node.memory.receiver.as_mut().filter(|r| last && !r.caught_up)
        {
            receiver.caught_up = true;
            let upstream = receiver.upstream;
            self.emit(facts::STREAMING.at(self.id).peer(upstream).position(to).shown());
        }
        Ok(())
    }

    pub fn receiver_flushed(&mut self) {
        let flushed = self.node.data.flushed;
        self.emit(facts::STORED.at(self.id).position(flushed));
        let cause = self.sim.trace.cause();
        if let Some(receiver) = &mut self.node.memory.receiver
            && receiver.state == ReceiverState::Stopping
        {
            // The reply is part of the flush, so it goes out before the signal is looked at.
            receiver.state = ReceiverState::Streaming;
            self.reply_if_due();
            self.stop_receiver();
            self.sim.trace.resume(cause);
        }
        self.wake_senders();
        self.sim.trace.resume(cause);
        self.replay();
        self.sim.trace.resume(cause);
        self.reply_if_due();
        if self.node.memory.receiver.is_some() {
            self.receive();
        }
        self.continue_shutdown();
    }

    /// A moved apply position alone is no reason, and an interval of 0 turns these replies off.
    pub fn reply_if_due(&mut self) {
        let (interval, now, data) =
            (self.setting(Number::StatusInterval), self.now(), &self.node.data);
        let positions = [data.written, data.flushed];
        let Some(receiver) = self.streaming_receiver() else { return };
        if receiver.reply_owed || (interval > 0 && receiver.reported[..2] != positions) {
            self.reply(false, Weight::Ordinary);
        } else if interval > 0 && now >= receiver.replied + interval {
            self.reply(false, Weight::Routine);
        }
    }

    /// Mirrors XLogWalRcvSendReply. Every reply carries all three positions.
    fn reply(&mut self, wants_reply: bool, weight: Weight) {
        let (data, now) = (&self.node.data, self.now());
        let (branch, positions) = (data.branch, [data.written, data.flushed, data.replayed]);
        let Some(receiver) = self.streaming_receiver() else { return };
        let before = std::mem::replace(&mut receiver.reported, positions);
        (receiver.replied, receiver.reply_owed) = (now, false);
        let (connection, upstream) = (receiver.connection, receiver.upstream);
        let news = |mode: usize| self.wal.commit_between(branch, before[mode], positions[mode]);
        let commit = (0..3).filter(|mode| before[*mode] < positions[*mode]).find_map(news);
        self.emit(facts::REPLY.at(self.id).peer(upstream).position(positions[1]).commit(commit));
        let reply = Message::Reply(Reply { positions, wants_reply, branch, before });
        let weight = if commit.is_some() { Weight::Named } else { weight };
        self.send(connection, Side::Upstream, reply, weight);
    }

    /// Any reload starts all its timers afresh, whatever has changed (WalRcvComputeNextWakeup).
    pub fn reload_receiver(&mut self) {
        if let Some(receiver) = &mut self.node.memory.receiver {
            receiver.reloaded = true;
        }
        self.arm_receiver_timers();
    }

    fn arm_receiver_timers(&mut self) {
        let (interval, now) = (self.setting(Number::StatusInterval), self.now());
        let timeout = self.setting(Number::WalReceiverTimeout);
        let Some(receiver) = self.streaming_receiver() else { return };
        if std::mem::take(&mut receiver.reloaded) {
            (receiver.silent_since, receiver.replied, receiver.pinged) = (now, now, false);
        }
        let status = (interval > 0).then(|| receiver.replied + interval);
        let patience = if receiver.pinged { timeout } else { timeout / 2 };
        let silence = (timeout > 0).then(|| receiver.silent_since + patience);
        if let Some(due) = status.into_iter().chain(silence).min() {
            self.arm(Alarm::Receiver, due);
        }
    }

    pub fn check_receiver_timers(&mut self) {
        let (timeout, now) = (self.setting(Number::WalReceiverTimeout), self.now());
        let Some(receiver) = self.streaming_receiver() else { return };
        let (silence, upstream) = (now - receiver.silent_since, receiver.upstream);
        if timeout > 0 && silence >= timeout {
            let line = "terminating walreceiver due to timeout";
            self.emit(facts::RECEIVER_TIMEOUT.at(self.id).peer(upstream).text(line).shown());
            self.fail_receiver(line);
            return self.replay();
        }
        if timeout > 0 && silence >= timeout / 2 && !receiver.pinged {
            receiver.pinged = true;
            self.reply(true, Weight::Routine);
        }
        self.reply_if_due();
        self.arm_receiver_timers();
    }
}
