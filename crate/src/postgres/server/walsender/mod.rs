//! The walsenders: one for each connected standby, on a primary or on a standby that relays.

mod lag;
mod logical;
mod release;
mod state;

use std::rc::Rc;

pub use state::{SenderState, WalSender};

use super::context::Context;
use super::procs::Procs;
use super::slot_sync::list_failover_slots;
use super::slots::Slot;
use crate::kernel::{NodeId, Timer};
use crate::postgres::event::Alarm;
use crate::postgres::facts;
use crate::postgres::message::{Message, Reply};
use crate::postgres::settings::Number;
use crate::postgres::syncrep::Mode;
use crate::postgres::wal::{Lsn, Timeline, Xid};
use crate::postgres::world::{ConnectionId, Side, Weight};
use crate::view::Role;

/// Methods name a walsender by its index in `list`, as `at`.
#[derive(Clone, Default, Hash)]
pub struct WalSenders {
    /// In the order of their places.
    pub list: Vec<WalSender>,
    pub timer: Timer,
}

// Connections and slots.
impl WalSenders {
    /// The standby's row in `pg_stat_replication`; of two, the one that is not a dead peer's.
    pub fn serving(&self, standby: NodeId) -> Option<&WalSender> {
        self.list.iter().filter(|s| s.standby == standby).max_by_key(|s| s.connection)
    }

    /// Reads what has come from `standby`. A reply may release commits that wait in `procs`.
    pub fn serve(
        &mut self,
        cx: &mut Context,
        connection: ConnectionId,
        standby: NodeId,
        procs: &mut Procs,
    ) {
        while let Some(packet) = cx.read(connection, Side::Listener) {
            let at = self.list.iter().position(|sender| sender.connection == connection);
            match (packet.message, at) {
                (Some(Message::Identify { application_name }), None) => {
                    self.accept(cx, connection, standby, application_name);
                }
                (Some(Message::Identify { .. }), Some(at)) => self.list[at].identify(cx),
                (Some(Message::Start { timeline, from, held, slot, feedback }), Some(at)) => {
                    self.list[at].held = held;
                    match self.start_replication(cx, at, timeline, from, slot) {
                        Err(error) => self.fail(cx, at, "ERROR", &error),
                        Ok(()) if !feedback => self.hear_feedback(cx, connection, None),
                        Ok(()) => {}
                    }
                }
                (Some(Message::StartLogical { slot, from }), Some(at)) => {
                    if let Err(error) = self.start_decoding(cx, at, slot, from) {
                        self.fail(cx, at, "ERROR", &error);
                    }
                }
                (Some(Message::Feedback(xmin)), Some(_)) => {
                    self.hear_feedback(cx, connection, xmin)
                }
                (Some(Message::AskSlots { primary_slot }), None) => {
                    list_failover_slots(cx, connection, &primary_slot)
                }
                // What was on its way when an error ended the stream.
                (Some(Message::Reply(_)), Some(at))
                    if self.list[at].state == SenderState::Startup => {}
                (Some(Message::Reply(reply)), Some(at)) => self.hear(cx, at, reply, procs),
                (Some(Message::CopyDone), Some(at)) if cx.node.role != Role::Stopping => {
                    self.list[at].await_command(cx);
                }
                (_, Some(at)) => self.end(cx, at),
                (_, None) => cx.close(connection, Side::Listener),
            }
        }
    }

    fn accept(
        &mut self,
        cx: &mut Context,
        connection: ConnectionId,
        standby: NodeId,
        application_name: Rc<str>,
    ) {
        let refusal = match cx.node.turns_away() {
            Some(why) => Message::Error(format!("FATAL:  {why}").into()),
            None if cx.node.role == Role::Down => Message::Refused,
            None => match self.check_room_for(cx, 1) {
                Ok(()) => {
                    let place = self.lowest_free_place();
                    let sender = WalSender {
                        place,
                        connection,
                        standby,
                        application_name,
                        announce_next_takeover: true,
                        ..WalSender::default()
                    };
                    sender.identify(cx);
                    return self.list.insert(place, sender);
                }
                Err(error) => {
                    cx.report("FATAL", &error);
                    Message::Error(format!("FATAL:  {error}").into())
                }
            },
        };
        cx.send(connection, Side::Listener, refusal, Weight::Handshake);
        cx.close(connection, Side::Listener);
    }

    /// Refuses unless so many `more` can connect. No place is kept for a synchronous standby.
    pub fn check_room_for(&self, cx: &Context, more: usize) -> Result<(), String> {
        match cx.node.shared.fixed.max_wal_senders {
            most if (self.list.len() + more) as u64 <= most => Ok(()),
            most => Err(format!(
                "number of requested standby connections exceeds \"max_wal_senders\" (currently {most})"
            )),
        }
    }

    fn lowest_free_place(&self) -> usize {
        self.list.iter().zip(0..).take_while(|(sender, at)| sender.place == *at).count()
    }

    /// The index of the walsender that uses a slot.
    pub fn slot_user(&self, name: &str) -> Option<usize> {
        self.list.iter().position(|sender| sender.slot.as_deref() == Some(name))
    }

    /// A slot that nobody uses. A dead peer keeps its slot until its walsender times out.
    pub fn idle_slot<'a>(&self, cx: &'a Context, name: &str) -> Result<&'a Slot, String> {
        if let Some(at) = self.slot_user(name) {
            let pid = cx.pid(self.list[at].connection);
            return Err(format!("replication slot \"{name}\" is active for PID {pid}"));
        }
        cx.node.slots.get(name).ok_or_else(|| format!("replication slot \"{name}\" does not exist"))
    }

    pub fn check_slot_is_usable(&self, cx: &Context, name: &str) -> Result<(), String> {
        match self.valid_slot(cx, name)?.logical {
            Some(_) => Err("cannot use a logical replication slot for physical replication".into()),
            None => Ok(()),
        }
    }

    fn valid_slot<'a>(&self, cx: &'a Context, name: &str) -> Result<&'a Slot, String> {
        let slot = self.idle_slot(cx, name)?;
        match slot.invalidation_reason() {
            None => Ok(slot),
            Some(reason) => Err(format!(
                "can no longer access replication slot \"{name}\"\n\
                 DETAIL:  This replication slot has been invalidated due to \"{reason}\"."
            )),
        }
    }

    /// Mirrors ProcessStandbyHSFeedbackMessage. A slot's xmin does not go back.
    fn hear_feedback(&mut self, cx: &mut Context, connection: ConnectionId, xmin: Option<Xid>) {
        let Some(sender) = self.list.iter_mut().find(|sender| sender.connection == connection)
        else {
            return;
        };
        match sender.slot.as_ref().and_then(|name| cx.node.slots.get_mut(name)) {
            Some(slot) => slot.xmin = xmin.and(slot.xmin.max(xmin)),
            None => sender.xmin = xmin,
        }
        sender.last_heard = cx.now();
    }

    /// Terminates the walsender that uses a slot, if one does.
    pub fn evict_from_slot(&mut self, cx: &mut Context, name: &str) {
        if let Some(at) = self.slot_user(name) {
            let pid = cx.pid(self.list[at].connection);
            cx.log(&format!("terminating process {pid} to release replication slot \"{name}\""));
            self.fail(cx, at, "FATAL", "terminating connection due to administrator command");
        }
    }

    /// Mirrors StartReplication.
    fn start_replication(
        &mut self,
        cx: &mut Context,
        at: usize,
        timeline: Timeline,
        from: Lsn,
        slot: Option<Rc<str>>,
    ) -> Result<(), String> {
        if let Some(slot) = &slot {
            self.check_slot_is_usable(cx, slot)?;
        }
        let own = cx.wal.history(cx.node.files.branch, cx.node.applied());
        let end = (own.followed_to(timeline)).ok_or_else(|| {
            format!("requested timeline {timeline} is not in this server's history")
        })?;
        if end < from {
            return Err(format!(
                "requested starting point {from} on timeline {timeline} is not in this server's history\n\
                 DETAIL:  This server's history forked from timeline {timeline} at {end}."
            ));
        }
        let sender = &mut self.list[at];
        if end == from {
            // With nothing left on that timeline no stream begins, and so the standby gets no priority.
            sender.send(cx, end_of_timeline(cx, end), Weight::Handshake);
            return Ok(());
        }
        sender.state = SenderState::Catchup;
        sender.timeline = timeline;
        sender.sent = from;
        sender.slot = slot;
        sender.cascading = cx.node.shared.in_recovery;
        sender.last_heard = cx.now();
        sender.pinged = false;
        sender.send(cx, Message::Started, Weight::Handshake);
        let flushed = cx.node.files.flushed;
        if flushed < from {
            return Err(format!(
                "requested starting point {from} is ahead of the WAL flush position of this server {flushed}"
            ));
        }
        self.reload(cx);
        self.send_wal(cx, at);
        Ok(())
    }

    /// Mirrors SyncRepInitConfig. A relay's standbys are never synchronous.
    pub fn reload(&mut self, cx: &mut Context) {
        let names = cx.node.settings.standby_names.as_deref();
        for sender in self.list.iter_mut().filter(|sender| sender.state != SenderState::Startup) {
            let names = names.filter(|_| !sender.cascading);
            sender.priority = names.map_or(0, |names| names.priority(&sender.application_name));
        }
        self.arm_timer(cx);
    }

    /// A fast shutdown ends those that do not stream, and tells the others to finish. Returns
    /// whether all have heard, which one whose socket is full has not. Mirrors WalSndWaitStopping.
    pub fn begin_stopping(&mut self, cx: &mut Context) -> bool {
        for at in (0..self.list.len()).rev() {
            let sender = &mut self.list[at];
            if sender.state == SenderState::Startup {
                self.end(cx, at);
            } else if cx.has_room_to_send(sender.connection, Side::Listener) {
                sender.state = SenderState::Stopping;
            }
        }
        self.list.iter().all(|sender| sender.state == SenderState::Stopping)
    }

    /// After an ERROR a walsender waits for the next command, with no timeout. So it stays until its
    /// standby closes the connection.
    fn fail(&mut self, cx: &mut Context, at: usize, severity: &'static str, error: &str) {
        cx.report(severity, error);
        let message = Message::Error(format!("{severity}:  {error}").into());
        self.list[at].send(cx, message, Weight::Handshake);
        if severity == "ERROR" && cx.node.role != Role::Stopping {
            self.list[at].await_command(cx);
        } else {
            self.end(cx, at);
        }
    }

    /// Nobody is released here, though another standby may now be synchronous: only a reply does that.
    fn end(&mut self, cx: &mut Context, at: usize) {
        let mut sender = self.list.remove(at);
        sender.release_slot(cx);
        cx.emit(facts::SENDER_EXIT.at(cx.id).peer(sender.standby));
        cx.close(sender.connection, Side::Listener);
    }
}

fn end_of_timeline(cx: &Context, at: Lsn) -> Message {
    Message::EndOfTimeline {
        at,
        next: cx.own_timeline(),
        histories: cx.node.files.histories.clone(),
    }
}

// Streaming.
impl WalSenders {
    /// Each sends what it can.
    pub fn wake(&mut self, cx: &mut Context) {
        self.wake_those(cx, true);
    }

    pub fn wake_logical(&mut self, cx: &mut Context) {
        self.wake_those(cx, false);
    }

    fn wake_those(&mut self, cx: &mut Context, physical_too: bool) {
        let cause = cx.sim.trace.cause();
        let mut place = 0;
        // By place, since a walsender may exit on the way.
        while let Some(at) = self.list.iter().position(|sender| sender.place >= place) {
            place = self.list[at].place + 1;
            if physical_too || self.list[at].is_logical {
                cx.sim.trace.resume(cause);
                self.send_wal(cx, at);
            }
        }
    }

    /// Mirrors XLogSendPhysical. Only flushed WAL is sent, and no reply is waited for.
    fn send_wal(&mut self, cx: &mut Context, at: usize) {
        let sender = &mut self.list[at];
        let WalSender { state, timeline, held, .. } = *sender;
        if state == SenderState::Stopping && sender.done_sending {
            return self.finish_if_confirmed(cx, at);
        }
        if state == SenderState::Startup || sender.done_sending || sender.is_descheduled {
            return;
        }
        if sender.is_logical {
            return self.send_rows(cx, at);
        }
        let tip = cx.node.files.branch;
        let end = cx.wal.branches[tip].history.followed_to(timeline).unwrap_or(Lsn::INVALID);
        let mut limit = cx.node.files.flushed.min(end);
        // Mirrors GetStandbyFlushRecPtr: WAL from the archive counts once it is replayed.
        if cx.node.files.flushed <= cx.node.shared.restored_to {
            limit = limit.min(cx.node.applied());
        }
        let historic = timeline != cx.own_timeline();
        sender.lag.note(limit, cx.now());
        let mut news_due = state == SenderState::Catchup && !historic;
        while sender.sent < limit || news_due {
            if !cx.has_room_to_send(sender.connection, Side::Listener) {
                return;
            }
            let from = sender.sent;
            if from < cx.node.files.retained {
                let name = timeline.segment_file(from);
                let error = format!("requested WAL segment {name} has already been removed");
                return self.fail(cx, at, "ERROR", &error);
            }
            let to = sender.message_end(cx, limit.max(from));
            let branch = cx.wal.locate(tip, to);
            let last = to >= limit && !historic;
            let commit = cx.wal.commit_between(branch, from.max(held), to);
            cx.emit(facts::SEND.at(cx.id).peer(sender.standby).position(to).commit(commit));
            let weight = if commit.is_some() { Weight::Named } else { Weight::Ordinary };
            sender.send(cx, Message::Wal { branch, from, to, held, last }, weight);
            sender.sent = to;
            news_due &= !last;
        }
        sender.message_bytes = 0;
        // The end of an old timeline counts too, so a standby that is past the fork can confirm.
        if state == SenderState::Catchup {
            sender.state = SenderState::Streaming;
        }
        match state {
            _ if historic => self.end_timeline(cx, at, end),
            SenderState::Stopping => self.finish_if_confirmed(cx, at),
            _ => {}
        }
    }

    fn end_timeline(&mut self, cx: &mut Context, at: usize, end: Lsn) {
        let message = end_of_timeline(cx, end);
        self.list[at].done_sending = true;
        self.list[at].send(cx, message, Weight::Handshake);
        if cx.node.role == Role::Stopping {
            self.end(cx, at);
        }
    }

    /// At a fast shutdown each walsender stays until its standby has all. Mirrors WalSndDone.
    fn finish_if_confirmed(&mut self, cx: &mut Context, at: usize) {
        let sender = &mut self.list[at];
        // One whose timeline has ended owes its standby no more than that.
        let done_to = if sender.done_sending { cx.node.files.flushed } else { sender.sent };
        if !cx.node.shared.last_checkpoint_begun || cx.node.files.inserted > done_to {
            return;
        }
        // A receiver may report no flush at all.
        let confirmed =
            sender.reported[Mode::Flush].valid().unwrap_or(sender.reported[Mode::Write]);
        // The server waits for the two to be equal, so a standby that is past it holds it up for good.
        if sender.reported[Mode::Apply] > sender.sent {
            return;
        }
        if confirmed >= sender.sent {
            sender.send(cx, Message::Finished { at: sender.sent }, Weight::Ordinary);
            self.end(cx, at);
        } else if !sender.pinged {
            sender.ping(cx, Weight::Ordinary);
        }
    }

    /// Mirrors ProcessStandbyReplyMessage.
    fn hear(&mut self, cx: &mut Context, at: usize, reply: Reply, procs: &mut Procs) {
        let sender = &mut self.list[at];
        sender.lag.hear(sender.reported, reply.positions, sender.sent, cx.now());
        sender.reported = reply.positions;
        sender.reply_time = Some(cx.now());
        sender.last_heard = cx.now();
        let state = sender.state;
        let flushed = reply.positions[Mode::Flush];
        let is_logical = sender.is_logical;
        sender.is_astray = cx.wal.parting(reply.branch, cx.node.files.branch) < flushed;
        match &sender.slot {
            Some(name) if is_logical => Self::confirm(cx, name, flushed),
            Some(name) if flushed != Lsn::INVALID => cx.node.slots.advance(name, flushed),
            _ => {}
        }
        cx.emit(facts::HEARD.at(cx.id).peer(sender.standby).position(flushed));
        if std::mem::take(&mut sender.pinged) {
            self.arm_timer(cx);
        }
        if reply.wants_reply {
            self.list[at].send(cx, Message::Keepalive { wants_reply: false }, Weight::Routine);
        }
        let heard = cx.sim.trace.cause();
        release::on_reply(cx, &mut self.list, at, procs);
        // Replay wakes no physical walsender, so restored WAL waits for this.
        let has_restored = self.list[at].sent < cx.node.shared.restored_to;
        if state == SenderState::Stopping || is_logical || has_restored {
            self.send_wal(cx, at);
        }
        if !is_logical && !cx.node.settings.awaited_slots.is_empty() {
            cx.sim.trace.resume(heard);
            self.wake_logical(cx);
        }
    }

    /// `pg_basebackup` reports the WAL that it has streamed, as a standby would. So under a list
    /// with `*` it confirms commits, though it copies them for a `target` that may never start.
    pub fn hear_backup(&mut self, cx: &mut Context, target: NodeId, procs: &mut Procs) {
        let application_name = Rc::from("pg_basebackup");
        let names = cx.node.settings.standby_names.as_deref().filter(|_| cx.node.is_writing());
        let Some(priority) = names.map(|names| names.priority(&application_name)) else { return };
        let flushed = cx.node.files.flushed;
        let place = self.lowest_free_place();
        let sender = WalSender {
            place,
            standby: target,
            application_name,
            state: SenderState::Streaming,
            priority,
            reported: [flushed, flushed, Lsn::INVALID],
            ..WalSender::default()
        };
        if priority > 0 {
            self.list.insert(place, sender);
            release::on_reply(cx, &mut self.list, place, procs);
            self.list.remove(place);
        }
    }

    fn arm_timer(&mut self, cx: &mut Context) {
        let timeout = cx.setting(Number::WalSenderTimeout);
        let running = self.list.iter().filter(|sender| sender.state != SenderState::Startup);
        let next = running.map(|s| s.last_heard + if s.pinged { timeout } else { timeout / 2 });
        if let Some(due) = next.min().filter(|_| timeout > 0) {
            cx.arm(&mut self.timer, Alarm::Senders, due);
        }
    }

    /// Mirrors WalSndCheckTimeOut and WalSndKeepaliveIfNecessary.
    pub fn check_timeouts(&mut self, cx: &mut Context) {
        let timeout = cx.setting(Number::WalSenderTimeout);
        for at in (0..self.list.len()).rev() {
            let sender = &mut self.list[at];
            let silence = cx.now() - sender.last_heard;
            if timeout == 0 || sender.state == SenderState::Startup {
                continue;
            }
            if silence >= timeout {
                let line = "terminating walsender process due to replication timeout";
                cx.emit(facts::SENDER_TIMEOUT.at(cx.id).peer(sender.standby).text(line).shown());
                cx.log(line);
                self.end(cx, at);
            } else if silence >= timeout / 2 && !sender.pinged {
                sender.ping(cx, Weight::Routine);
            }
        }
        self.arm_timer(cx);
    }
}
