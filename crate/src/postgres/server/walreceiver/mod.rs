//! The walreceiver: write, reply, sync, reply.
//!
//! It is one process. While a sync hangs it neither reads nor replies, and its timers stand still.

mod state;
mod store;

use state::positions;
pub use state::{ReceiverState, WalReceiver};
use store::{Failure, fetch_histories, log_broken_chain, log_end_of_wal, newest_file, write_wal};

use super::checkpointer::Checkpointer;
use super::context::Context;
use super::writer::WalWriter;
use crate::kernel::{NodeId, Timer};
use crate::postgres::event::Alarm;
use crate::postgres::facts;
use crate::postgres::message::Message;
use crate::postgres::settings::Number;
use crate::postgres::wal::{Lsn, SEGMENT, Timeline, Xid};
use crate::postgres::world::{Side, Weight};

/// The server's words for the commonest refusals, and what the stage calls each.
const REFUSALS: [(&str, &str); 4] = [
    ("has already been removed", "removed"),
    ("can no longer access replication slot", "slot"),
    ("forked off", "fork"),
    ("is not in this server's history", "fork"),
];

/// A standby's walreceiver while it has one, and what outlasts each: PostgreSQL's `WalRcv`.
#[derive(Clone, Default, Hash)]
pub struct Stream {
    pub receiver: Option<WalReceiver>,
    /// How many tries have failed since the last statement, or since WAL last came.
    pub failures: u32,
    /// How far it has stored WAL of a rival history, and under which timeline's name.
    rival_wal: Option<(Timeline, Lsn)>,
    pub timer: Timer,
    pub feedback_timer: Timer,
}

// What the startup process asks of it.
impl Stream {
    /// Mirrors RequestXLogStreaming. A walreceiver that waits keeps its connection. Returns `false`
    /// if the try is over at once.
    pub fn request(&mut self, cx: &mut Context, upstream: NodeId, timeline: Timeline) -> bool {
        // `flushedUpto` never goes back on one timeline. So recovery reads the rival WAL again, and
        // ends the try before it has connected, whatever the upstream is by now.
        self.rival_wal.take_if(|(held, end)| *held != timeline || *end <= cx.node.control.replayed);
        if self.rival_wal.is_some() {
            let notice = log_broken_chain(cx);
            self.give_notice(cx, &notice);
            return false;
        }
        let slot = cx.node.settings.primary_slot_name.clone();
        let is_futile = self.is_try_futile();
        let receiver = self.receiver.get_or_insert_with(|| WalReceiver {
            connection: cx.connect(upstream),
            upstream,
            slot: slot.clone(),
            ..WalReceiver::default()
        });
        receiver.configured = (upstream, slot);
        receiver.caught_up = false;
        receiver.timeline = timeline;
        receiver.start = cx.node.control.replayed.segment_start();
        cx.set_futile(receiver.connection, is_futile);
        cx.emit(facts::CONNECT.at(cx.id).peer(receiver.upstream).position(receiver.start));
        receiver.identify(cx);
        true
    }

    /// What it has written is still synced. In a sync that hangs it cannot even exit, so its
    /// connection stays open.
    pub fn stop(&mut self, cx: &mut Context, writer: &WalWriter) {
        if let Some(receiver) = self.receiver.as_mut().filter(|_| writer.is_syncing()) {
            receiver.state = ReceiverState::Stopping;
        } else if let Some(receiver) = self.receiver.take() {
            cx.emit(facts::RECEIVER_EXIT.at(cx.id).peer(receiver.upstream));
            cx.close(receiver.connection, Side::Caller);
        }
    }

    /// Whether a walreceiver is getting WAL, or trying to.
    pub fn is_active(&self) -> bool {
        self.receiver.as_ref().is_some_and(|receiver| receiver.state != ReceiverState::Waiting)
    }

    /// Whether a reload has named another upstream or slot than the walreceiver was given.
    pub fn is_outdated(&self, cx: &Context) -> bool {
        self.receiver.as_ref().is_some_and(|receiver| {
            let (upstream, slot) = &receiver.configured;
            Some(*upstream) != cx.node.upstream || *slot != cx.node.settings.primary_slot_name
        })
    }

    /// Mirrors WalRcvForceReply.
    pub fn force_reply(&mut self) {
        if let Some(receiver) = &mut self.receiver {
            receiver.reply_owed = true;
        }
    }

    pub fn reply_if_due(&mut self, cx: &mut Context, writer: &WalWriter) {
        if let Some(receiver) = self.awake(writer).filter(|receiver| !receiver.makes_file) {
            receiver.reply_if_due(cx);
        }
    }

    /// The walreceiver, if it streams and is not in a sync.
    fn awake(&mut self, writer: &WalWriter) -> Option<&mut WalReceiver> {
        let receiver = self.receiver.as_mut().filter(|_| !writer.is_syncing());
        receiver.filter(|receiver| receiver.state == ReceiverState::Streaming)
    }

    /// The first failure may be the loss of a good connection; the second is that of a try.
    fn is_try_futile(&self) -> bool {
        self.failures > 1
    }

    /// Puts on the stage why the standby is stuck. A retry that fails again is no news.
    pub fn give_notice(&self, cx: &mut Context, text: &str) {
        let words = text.lines().next().unwrap_or(text);
        let news = cx.node.notice.as_deref() != Some(words) && !self.is_try_futile();
        cx.node.notice = Some(words.into());
        let known = REFUSALS.iter().find(|(sign, _)| words.contains(sign));
        let fact = facts::REFUSED.at(cx.id).peer(cx.node.upstream).text(words);
        cx.emit(fact.word(known.map_or("other", |(_, word)| word)).shown_if(news));
    }
}

// The walreceiver's own loop.
impl Stream {
    /// One round. Returns whether the startup process is to look again.
    pub fn receive(
        &mut self,
        cx: &mut Context,
        writer: &mut WalWriter,
        checkpointer: &mut Checkpointer,
    ) -> bool {
        if writer.is_syncing() {
            return false;
        }
        while let Some(receiver) = &mut self.receiver
            && receiver.state != ReceiverState::Sleeping
            && !receiver.makes_file
            && let Some(packet) = cx.read(receiver.connection, Side::Caller)
        {
            receiver.last_heard = cx.now();
            receiver.silent_since = cx.now();
            receiver.pinged = false;
            let written = cx.node.files.written;
            let result = self.take(cx, packet.message);
            if cx.node.files.written > written {
                checkpointer.allow_senders_time_for(cx.now(), cx.node.files.written - written);
            }
            if let Err(failure) = result {
                self.fail(cx, writer, failure);
            }
        }
        self.reply_if_due(cx, writer);
        self.arm_timer(cx, writer);
        if cx.node.files.written > cx.node.files.flushed {
            writer.begin_sync(cx);
        } else if self.receiver.as_ref().is_some_and(|r| r.state == ReceiverState::Stopping) {
            self.stop(cx, writer);
        }
        !writer.is_syncing()
    }

    fn fail(&mut self, cx: &mut Context, writer: &WalWriter, failure: Failure) {
        if let Some(notice) = &failure.notice {
            self.give_notice(cx, notice);
        }
        cx.report("FATAL", &failure.line);
        self.stop(cx, writer);
    }

    fn take(&mut self, cx: &mut Context, message: Option<Message>) -> Result<(), Failure> {
        let Some(receiver) = &mut self.receiver else { return Ok(()) };
        let WalReceiver { timeline, start: from, .. } = *receiver;
        let Some(message) = message else {
            return Err(Failure::quiet(
                receiver.failure_line("server closed the connection unexpectedly"),
            ));
        };
        match message {
            Message::Identity { timeline: theirs, .. } if theirs < timeline => {
                return Err(Failure::told(format!(
                    "highest timeline {theirs} of the primary is behind recovery timeline {timeline}"
                )));
            }
            Message::Identity { timeline: theirs, flushed, .. }
                if theirs == timeline && (1..=SEGMENT).contains(&from.past(flushed)) =>
            {
                self.wait_for_upstream(cx, flushed);
            }
            Message::Identity { timeline: theirs, histories, .. } => {
                receiver.ahead_since = None;
                receiver.state = ReceiverState::Starting;
                receiver.connected = true;
                fetch_histories(cx, timeline, theirs, &histories)?;
                let slot = receiver.slot.clone();
                receiver.has_told_xmin = gives_feedback(cx);
                let start = Message::Start {
                    timeline,
                    from,
                    held: cx.node.files.written,
                    slot,
                    feedback: receiver.has_told_xmin,
                };
                receiver.send(cx, start, Weight::Handshake);
            }
            Message::Started => {
                receiver.state = ReceiverState::Streaming;
                let verb = match std::mem::replace(&mut receiver.restarted, true) {
                    false => "started streaming WAL from primary",
                    true => "restarted WAL streaming",
                };
                receiver.reported = positions(cx);
                cx.log(&format!("{verb} at {from} on timeline {timeline}"));
                receiver.reply(cx, false, Weight::Handshake);
                self.feed_back_now(cx);
            }
            Message::Wal { branch, to, last, .. } => {
                let held = newest_file(cx);
                let news = write_wal(cx, branch, to).inspect_err(|failure| {
                    if failure.is_rival {
                        self.rival_wal = Some((timeline, to));
                        let flushed = if cx.is_stalled() { cx.node.files.flushed } else { to };
                        receiver.report_foreign(cx, to, flushed);
                    }
                })?;
                receiver.makes_file |= held.is_some() && newest_file(cx) != held;
                if news || last {
                    self.failures = 0;
                    cx.node.notice.take_if(|_| !cx.node.shared.replay_paused);
                    cx.set_futile(receiver.connection, false);
                }
                if last && !std::mem::replace(&mut receiver.caught_up, true) {
                    cx.emit(
                        facts::STREAMING.at(cx.id).peer(receiver.upstream).position(to).shown(),
                    );
                }
            }
            Message::Keepalive { wants_reply: true }
                if receiver.state == ReceiverState::Streaming =>
            {
                receiver.reply(cx, false, Weight::Routine);
            }
            Message::EndOfTimeline { at, next, histories } => {
                if std::mem::replace(&mut receiver.state, ReceiverState::Waiting)
                    == ReceiverState::Starting
                {
                    cx.log(&format!(
                        "primary server contains no more WAL on requested timeline {timeline}"
                    ));
                } else {
                    let flushed = cx.node.files.flushed;
                    if at < flushed {
                        receiver.report_foreign(cx, at, flushed);
                    }
                    receiver.send(cx, Message::CopyDone, Weight::Routine);
                    log_end_of_wal(cx, timeline, at);
                }
                fetch_histories(cx, timeline, next, &histories)?;
            }
            Message::Finished { at } => {
                log_end_of_wal(cx, timeline, at);
                return Err(Failure::quiet(
                    "could not send end-of-streaming message to primary: server closed the connection unexpectedly",
                ));
            }
            Message::Error(error) => {
                let words = error.split_once(":  ").map_or(&*error, |(_, words)| words);
                // It loses nothing with a segment of which only the padding was still to come.
                let files = &cx.node.files;
                let is_stuck = cx.wal.end_of_padding(files.branch, files.written).is_none();
                return Err(Failure {
                    notice: is_stuck.then(|| words.into()),
                    ..Failure::quiet(receiver.failure_line(&error))
                });
            }
            Message::Refused => {
                return Err(Failure::quiet(receiver.failure_line("Connection refused")));
            }
            _ => {}
        }
        Ok(())
    }

    /// An upstream that is at most a segment short of the start point may yet get there. So the
    /// walreceiver stays connected, and asks again after `wal_retrieve_retry_interval`.
    fn wait_for_upstream(&mut self, cx: &mut Context, flushed: Lsn) {
        let Some(receiver) = &mut self.receiver else { return };
        receiver.state = ReceiverState::Sleeping;
        receiver.connected = true;
        cx.set_futile(receiver.connection, true);
        if receiver.ahead_since.is_none() {
            receiver.ahead_since = Some(cx.now());
            let WalReceiver { start, timeline, .. } = receiver;
            let line = format!(
                "walreceiver requested start point {start} on timeline {timeline} is ahead of the upstream server's flush position {flushed}, waiting"
            );
            cx.log(&line);
            self.give_notice(cx, &line);
        }
        self.timer.cancel();
        cx.arm(&mut self.timer, Alarm::Receiver, cx.now() + cx.setting(Number::RetryInterval));
    }

    /// Its sync has returned. The reply is part of the flush, so it goes out before a signal to
    /// exit is looked at. One that was making a file first reads all that has come meanwhile.
    pub fn flushed(&mut self, cx: &mut Context, writer: &WalWriter) {
        cx.emit(facts::STORED.at(cx.id).position(cx.node.files.flushed));
        let cause = cx.sim.trace.cause();
        if let Some(receiver) = &mut self.receiver
            && !std::mem::take(&mut receiver.makes_file)
            && receiver.state == ReceiverState::Stopping
        {
            receiver.reply_if_due(cx);
            self.stop(cx, writer);
            cx.sim.trace.resume(cause);
        }
    }

    /// Any reload starts all its timers afresh, whatever has changed (WalRcvComputeNextWakeup).
    pub fn reload(&mut self, cx: &mut Context, writer: &WalWriter) {
        if let Some(receiver) = &mut self.receiver {
            receiver.reloaded = true;
            if receiver.state == ReceiverState::Sleeping {
                cx.arm(&mut self.timer, Alarm::Receiver, cx.now());
            }
        }
        self.feed_back_now(cx);
        self.arm_timer(cx, writer);
    }

    fn arm_timer(&mut self, cx: &mut Context, writer: &WalWriter) {
        let interval = cx.setting(Number::StatusInterval);
        let timeout = cx.setting(Number::WalReceiverTimeout);
        let Some(receiver) = self.awake(writer) else { return };
        if std::mem::take(&mut receiver.reloaded) {
            receiver.silent_since = cx.now();
            receiver.replied = cx.now();
            receiver.pinged = false;
        }
        let status = (interval > 0).then(|| receiver.replied + interval);
        let patience = if receiver.pinged { timeout } else { timeout / 2 };
        let silence = (timeout > 0).then(|| receiver.silent_since + patience);
        if let Some(due) = status.into_iter().chain(silence).min() {
            cx.arm(&mut self.timer, Alarm::Receiver, due);
        }
    }

    /// Returns whether it has woken from a sleep or given up, so that another round is due.
    pub fn check_timeouts(&mut self, cx: &mut Context, writer: &WalWriter) -> bool {
        let timeout = cx.setting(Number::WalReceiverTimeout);
        if let Some(receiver) =
            self.receiver.as_mut().filter(|r| r.state == ReceiverState::Sleeping)
        {
            if timeout == 0 || receiver.ahead_since.is_some_and(|since| cx.now() < since + timeout)
            {
                receiver.identify(cx);
            } else {
                let line =
                    "terminating walreceiver due to timeout while waiting for upstream to catch up";
                self.fail(cx, writer, Failure::quiet(line));
            }
            return true;
        }
        let Some(receiver) = self.awake(writer) else { return false };
        let silence = cx.now() - receiver.silent_since;
        if timeout > 0 && silence >= timeout {
            let line = "terminating walreceiver due to timeout";
            cx.emit(facts::RECEIVER_TIMEOUT.at(cx.id).peer(receiver.upstream).text(line).shown());
            self.fail(cx, writer, Failure::quiet(line));
            return true;
        }
        if timeout > 0 && silence >= timeout / 2 && !receiver.pinged {
            receiver.pinged = true;
            receiver.reply(cx, true, Weight::Routine);
        }
        receiver.reply_if_due(cx);
        self.arm_timer(cx, writer);
        false
    }
}

// `hot_standby_feedback`.
impl Stream {
    fn feed_back_now(&mut self, cx: &mut Context) {
        if self
            .receiver
            .as_ref()
            .is_some_and(|receiver| receiver.has_told_xmin || gives_feedback(cx))
        {
            cx.arm(&mut self.feedback_timer, Alarm::Feedback, cx.now());
        }
    }

    /// Mirrors XLogWalRcvSendHSFeedback. `xmin` is the oldest on this standby and behind it.
    pub fn feed_back(&mut self, cx: &mut Context, writer: &WalWriter, xmin: Xid) {
        let Some(receiver) = self.receiver.as_mut().filter(|r| r.state == ReceiverState::Streaming)
        else {
            return;
        };
        let is_hung = writer.is_syncing() && cx.is_stalled();
        if !is_hung && !cx.node.is_inconsistent() {
            receiver.has_told_xmin = gives_feedback(cx);
            let xmin = cx.node.settings.hot_standby_feedback.then_some(xmin);
            cx.emit(facts::FEEDBACK.at(cx.id).peer(receiver.upstream));
            receiver.send(cx, Message::Feedback(xmin), Weight::Routine);
        }
        if gives_feedback(cx) {
            let due = cx.now() + cx.setting(Number::StatusInterval);
            cx.arm(&mut self.feedback_timer, Alarm::Feedback, due);
        }
    }
}

fn gives_feedback(cx: &Context) -> bool {
    cx.node.settings.hot_standby_feedback && cx.setting(Number::StatusInterval) > 0
}
