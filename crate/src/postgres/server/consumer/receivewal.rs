//! `pg_receivewal`. It stores WAL as it comes, unfinished segments too, and replays none.
//!
//! Without `--synchronous` it syncs only finished segments. If it has a slot it still reports that
//! position, so a primary takes it for a synchronous standby, and commits hang.

use std::rc::Rc;

use super::line::{Consumer, Phase};
use crate::kernel::{SECOND, Time};
use crate::postgres::facts;
use crate::postgres::message::Message;
use crate::postgres::server::context::Context;
use crate::postgres::server::node::Kind;
use crate::postgres::server::writer::WalWriter;
use crate::postgres::wal::{BranchId, History, Lsn, Timeline};
use crate::postgres::world::Weight;

const STATUS_INTERVAL: Time = 10 * SECOND;
const RECONNECT_INTERVAL: Time = 5 * SECOND;
const PROGRAM: &str = "pg_receivewal";

impl Consumer {
    pub(super) fn receive_wal(
        &mut self,
        cx: &mut Context,
        writer: &mut WalWriter,
        synchronous: bool,
    ) {
        if writer.is_syncing() {
            return;
        }
        if self.phase == Phase::Away && cx.now() >= self.next_try {
            self.connect(cx);
        }
        while let Some(message) = self.read(cx) {
            if let Err(error) = message.and_then(|message| self.take_wal(cx, message)) {
                self.fail(cx, PROGRAM, &format!("error: {error}"));
                self.has_exited = !self.has_connected;
                if self.has_connected {
                    cx.report(PROGRAM, "disconnected; waiting 5 seconds to try again");
                }
                self.next_try = cx.now() + RECONNECT_INTERVAL;
            }
        }
        match self.phase {
            Phase::Away => self.wake_at(cx, self.next_try),
            Phase::Streaming => {
                let wanted =
                    if synchronous { self.received } else { self.received.segment_start() };
                self.syncs_to = self.syncs_to.max(wanted);
                if self.syncs_to > self.flushed {
                    return writer.begin_sync(cx);
                }
                if cx.now() >= self.replied + STATUS_INTERVAL {
                    self.report_wal(cx);
                }
                self.wake_at(cx, self.replied + STATUS_INTERVAL);
            }
            _ => {}
        }
    }

    fn take_wal(&mut self, cx: &mut Context, message: Message) -> Result<(), String> {
        let Kind::Receiver { timeline, .. } = cx.node.kind else { return Ok(()) };
        match message {
            Message::Identity { timeline: theirs, .. } if theirs < timeline => {
                self.has_connected = true;
                return Err(format!("starting timeline {timeline} is not present in the server"));
            }
            Message::Identity { histories, .. } => {
                self.has_connected = true;
                cx.node.files.histories = up_to(&histories, timeline);
                self.start_stream(cx, timeline, cx.node.files.written);
            }
            Message::Started => {
                self.begin_streaming(cx, self.received);
                self.report_wal(cx);
            }
            Message::Wal { branch, to, last, .. } => {
                self.store(cx, branch, to)?;
                if last {
                    self.note_success(cx);
                }
            }
            // Once a timeline has ended, it answers nothing until the next stream.
            Message::Keepalive { .. } if self.phase != Phase::Streaming => {}
            // It syncs first, or a server that shuts down would never hear that all has arrived.
            Message::Keepalive { wants_reply: true }
                if reports_flush(cx) && self.flushed < self.received =>
            {
                (self.syncs_to, self.pinged) = (self.received, true);
            }
            Message::Keepalive { wants_reply: true } => self.report_wal(cx),
            // A fork at the very start of its segment leaves nothing to stream, and it expects a stream.
            Message::EndOfTimeline { .. } if self.phase == Phase::Starting => {
                return Err("could not send replication command \"START_REPLICATION\": ".into());
            }
            Message::EndOfTimeline { at, next, histories } => {
                self.send(cx, Message::CopyDone, Weight::Routine);
                let line = histories.iter().find(|history| history.timeline == next);
                let next = line
                    .and_then(|line| {
                        line.beginnings().take_while(|(later, _)| *later > timeline).last()
                    })
                    .map_or(next, |(next, _)| next);
                cx.node.files.histories = up_to(&histories, next);
                self.start_stream(cx, next, at);
            }
            _ => {}
        }
        Ok(())
    }

    /// It asks from the start of the segment that holds `position`.
    fn start_stream(&mut self, cx: &mut Context, timeline: Timeline, position: Lsn) {
        if let Kind::Receiver { timeline: own, .. } = &mut cx.node.kind {
            *own = timeline;
        }
        (self.phase, self.received) = (Phase::Starting, position.segment_start());
        let slot = cx.node.settings.primary_slot_name.clone();
        let start =
            Message::Start { timeline, from: self.received, held: position, slot, feedback: false };
        self.send(cx, start, Weight::Handshake);
    }

    /// It checks nothing, so another history's bytes simply take the place of its own.
    fn store(&mut self, cx: &mut Context, branch: BranchId, to: Lsn) -> Result<(), String> {
        if to > cx.room_ends() {
            return Err("could not write to WAL file: No space left on device".into());
        }
        (self.branch, self.received) = (branch, to);
        let files = &mut cx.node.files;
        let held = files.written.min(cx.wal.parting(files.branch, branch));
        if to > held {
            (files.branch, files.inserted, files.written) = (branch, to, to);
            files.flushed = files.flushed.min(held);
            files.retained = files.retained.min(files.flushed.segment_start());
            let commit = cx.wal.commit_between(branch, held, to);
            cx.emit(facts::RECEIVE.at(cx.id).position(to).commit(commit));
        }
        Ok(())
    }

    pub(super) fn wal_synced(&mut self, cx: &mut Context) {
        self.flushed = self.syncs_to;
        let files = &mut cx.node.files;
        files.flushed = files.flushed.max(self.flushed.min(files.written));
        cx.emit(facts::STORED.at(cx.id).position(self.flushed));
        let is_synchronous = matches!(cx.node.kind, Kind::Receiver { synchronous: true, .. });
        // It reports after syncing the file that is open, and at the end of a segment none is.
        let has_open_file = self.flushed != self.flushed.segment_start();
        if std::mem::take(&mut self.pinged) || (is_synchronous && has_open_file) {
            self.report_wal(cx);
        }
    }

    fn report_wal(&mut self, cx: &mut Context) {
        let flushed = if reports_flush(cx) { self.flushed } else { Lsn::INVALID };
        self.reply(cx, [self.received, flushed, Lsn::INVALID], false);
    }
}

fn reports_flush(cx: &Context) -> bool {
    cx.node.settings.primary_slot_name.is_some()
        || matches!(cx.node.kind, Kind::Receiver { synchronous: true, .. })
}

fn up_to(histories: &[Rc<History>], last: Timeline) -> Rc<Vec<Rc<History>>> {
    Rc::new(histories.iter().filter(|history| history.timeline <= last).cloned().collect())
}
