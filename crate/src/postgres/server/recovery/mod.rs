//! The startup process of a standby: it replays what its WAL source gives it, and promotes.

mod conflict;
mod fetch;
mod promotion;
mod source;
mod start;

use conflict::Conflict;

use source::{Supply, WalSource};
use start::{INSUFFICIENT, insufficiency};
pub use start::{open_for_writes, recover_from_crash};

use super::backend::Queries;
use super::checkpointer::Checkpointer;
use super::context::{Context, Fatal, Outcome};
use super::node::Death;
use super::restore::{RecoveryTarget, Stop};
use super::walreceiver::Stream;
use super::walsender::WalSenders;
use super::writer::WalWriter;
use crate::kernel::{Time, Timer, transfer_time};
use crate::postgres::event::Alarm;
use crate::postgres::facts::{self, REPLAY_MS};
use crate::postgres::settings::Number;
use crate::postgres::wal::{Content, Index, Lsn};
use crate::view::Role;

/// Longer than any record but a commit with page images, so that each stretch gets somewhere.
const SHORTEST_STRETCH: u64 = 1024;

/// The processes that the startup process signals.
pub struct Peers<'a> {
    pub stream: &'a mut Stream,
    pub writer: &'a mut WalWriter,
    pub checkpointer: &'a mut Checkpointer,
    pub senders: &'a mut WalSenders,
    pub queries: &'a mut Queries,
}

#[derive(Clone, Copy, Hash)]
pub struct Replaying {
    pub began: Time,
    pub due: Time,
    to: Lsn,
}

#[derive(Clone, Default, Hash)]
pub struct Recovery {
    pub source: WalSource,
    pub promoting: bool,
    /// Whether the new timeline has been announced, though it may yet wait for the disk.
    pub has_selected: bool,
    pub replaying: Option<Replaying>,
    pub replay_timer: Timer,
    pub delay_timer: Timer,
    pub conflict: Conflict,
    /// Where a restore meets its target, once that is in sight, and whether it has got there.
    stop: Option<Stop>,
    pub is_at_target: bool,
}

// Replay.
impl Recovery {
    /// Makes the server a standby, or says why it cannot start.
    pub fn enter(cx: &mut Context) -> Result<Self, String> {
        let mut source = start::enter_standby_mode(cx)?;
        // It has replayed this much before it could open.
        let (from, at) = (cx.node.control.checkpoint.redo(), cx.node.control.replayed);
        let stop =
            match cx.node.control.restore.as_ref().and_then(|restore| restore.target.as_ref()) {
                Some(RecoveryTarget::Immediate) => Some(Stop {
                    at,
                    line: "recovery stopping after reaching consistency".into(),
                    reason: "reached consistency".into(),
                }),
                target => {
                    target.and_then(|target| target.stop(cx.wal, cx.node.files.branch, from, at))
                }
            };
        if let Some(stop) = stop.as_ref().filter(|stop| stop.at < at) {
            cx.log(&stop.line);
            cx.node.role = Role::Down;
            return Err("requested recovery stop point is before consistent recovery point".into());
        }
        if stop.is_some() {
            source.note_last_segment(cx);
        }
        if cx.node.control.consistent_at.is_none() {
            start::open_for_reads(cx);
        }
        Ok(Self { source, stop, ..Self::default() })
    }

    /// Starts on the next stretch of WAL, if nothing holds it.
    pub fn replay(&mut self, cx: &mut Context, peers: &mut Peers) -> Outcome {
        let is_held = cx.node.shared.replay_paused || self.conflict.is_waiting();
        if cx.node.role != Role::Standby || self.replaying.is_some() || is_held {
            return Ok(());
        }
        if self.stop.as_ref().is_some_and(|stop| stop.at <= cx.node.control.replayed) {
            return self.reach_target(cx, peers);
        }
        let restored = cx.node.shared.restored_to;
        let readable = loop {
            let readable = self.source.readable_end(cx, peers.writer);
            if cx.node.control.replayed < readable {
                break readable;
            }
            match self.source.wait_for_wal(cx, peers.stream, peers.writer, self.promoting) {
                Supply::Awaited => return Ok(()),
                Supply::Ended => return self.finish_promotion(cx, peers),
                Supply::Again => {}
            }
        };
        // Mirrors KeepFileRestoredFromArchive, which wakes them too early for this file.
        if cx.node.shared.restored_to != restored {
            peers.senders.wake(cx);
        }
        let tip = cx.node.files.branch;
        let from = cx.node.control.replayed;
        let rate = cx.disk().replay_rate;
        let mut to = match from + (rate / 4).max(SHORTEST_STRETCH) {
            end if end >= readable => readable,
            end => match cx.wal.record_boundary(tip, end.align(8)) {
                // One long commit. The loop below ends the stretch with it.
                boundary if boundary <= from => readable,
                boundary => boundary,
            },
        };
        let target = cx.node.control.restore.as_ref().and_then(|restore| restore.target.as_ref());
        self.stop = target.and_then(|target| target.stop(cx.wal, tip, from, to));
        match &self.stop {
            Some(stop) if stop.at <= from => return self.reach_target(cx, peers),
            Some(stop) => to = stop.at,
            None => {}
        }
        match cx.wal.next(Index::Cleanups, tip, from).filter(|next| next.start < to) {
            Some(record) if record.start > from => to = record.start,
            Some(record) => {
                self.conflict.meet(cx, peers.queries, record, self.source.patience(cx));
                if self.conflict.is_waiting() {
                    return Ok(());
                }
                to = record.end;
            }
            None => {}
        }
        let delay = if self.promoting { 0 } else { cx.setting(Number::ApplyDelay) };
        let indexes = [Index::Commits, Index::Parameters, Index::Stamps];
        for index in indexes.into_iter().take(if delay > 0 { 3 } else { 2 }) {
            let Some(record) = cx.wal.next(index, tip, from).filter(|next| next.start < to) else {
                continue;
            };
            let commits = match record.content {
                Content::Commit(number) => cx.wal.commit(number).action.commits(),
                content => content == Content::Bulk,
            };
            let too_early = commits && record.time + delay > cx.now();
            match insufficiency(cx, record) {
                None if !too_early => to = to.min(record.end),
                _ if record.start > from => to = record.start,
                None => {
                    cx.arm(&mut self.delay_timer, Alarm::ApplyDelay, record.time + delay);
                    return Ok(());
                }
                Some(detail) => {
                    // `pg_control` takes the new value first, so the next start fails too.
                    cx.node.control.raise_min_recovery(record.end);
                    return self.halt_at_parameter(cx, peers.stream, &detail);
                }
            }
        }
        let due = cx.now() + transfer_time(to - from, rate);
        if cx.wal.commit_between(tip, from, to).is_some() {
            cx.sim.watch(due, REPLAY_MS);
        }
        self.replaying = Some(Replaying { began: cx.now(), due, to });
        cx.arm(&mut self.replay_timer, Alarm::Replayed, due);
        Ok(())
    }

    /// Replay looks again at the queries that it waits for.
    pub fn check_conflict(&mut self, cx: &mut Context, peers: &mut Peers) -> Outcome {
        self.conflict.look(cx, peers.queries, self.source.patience(cx));
        self.replay(cx, peers)
    }

    /// A pause here is a chance to look at the data, and to resume is to promote.
    fn reach_target(&mut self, cx: &mut Context, peers: &mut Peers) -> Outcome {
        if let Some(stop) = self.stop.as_ref().filter(|_| !self.is_at_target) {
            self.is_at_target = true;
            let goes_on = self.promoting
                || cx.node.control.restore.as_ref().is_some_and(|restore| restore.promote);
            cx.log(&stop.line);
            let word = if goes_on { "promote" } else { "pause" };
            cx.emit(
                facts::TARGET
                    .at(cx.id)
                    .position(stop.at)
                    .word(word)
                    .text(stop.line.as_str())
                    .shown(),
            );
            if !goes_on {
                cx.log("pausing at the end of recovery");
                cx.node.shared.replay_paused = true;
                return Ok(());
            }
        }
        self.finish_promotion(cx, peers)
    }

    /// Mirrors RecoveryRequiresIntParameter: replay pauses, and going on shuts the server down.
    fn halt_at_parameter(&mut self, cx: &mut Context, stream: &Stream, detail: &str) -> Outcome {
        let line = "hot standby is not possible because of insufficient parameter settings";
        if cx.node.notice.as_deref() == Some(line) || self.promoting || cx.node.is_inconsistent() {
            let text = [INSUFFICIENT, detail].concat();
            return Err(Box::new(Fatal { severity: "FATAL", text, death: Death::Failed }));
        }
        cx.report("WARNING", &[line, detail].concat());
        stream.give_notice(cx, line);
        self.pause(cx);
        Ok(())
    }

    /// The stretch that it was at is applied.
    pub fn replayed(&mut self, cx: &mut Context, peers: &mut Peers) -> Outcome {
        let Some(Replaying { to, .. }) = self.replaying.take() else { return Ok(()) };
        let tip = cx.node.files.branch;
        let from = std::mem::replace(&mut cx.node.control.replayed, to);
        self.source.note_replay();
        let commit = cx.wal.commit_between(tip, from, to);
        cx.emit(facts::REPLAY.at(cx.id).position(to).commit(commit));
        if commit.is_some_and(|number| cx.wal.commit(number).feedback)
            || cx.wal.branches[cx.wal.locate(tip, to)].feedback_to > from
        {
            peers.stream.force_reply();
        }
        if cx.node.control.consistent_at.take_if(|(_, needed)| *needed <= to).is_some() {
            cx.node.control.advance_min_recovery();
            start::open_for_reads(cx);
        }
        if cx.wal.timeline(tip, from) != cx.own_timeline() {
            peers.senders.wake(cx);
        } else {
            peers.senders.wake_logical(cx);
        }
        peers.queries.tend(cx);
        peers.checkpointer.consider_restartpoint(cx, peers.senders);
        self.replay(cx, peers)?;
        peers.stream.reply_if_due(cx, peers.writer);
        Ok(())
    }

    /// A reload re-times a commit that is being delayed.
    pub fn reload(&mut self, cx: &mut Context, peers: &mut Peers) -> Outcome {
        self.delay_timer.cancel();
        self.source.reload(cx, peers.stream);
        self.replay(cx, peers)
    }

    pub fn pause(&mut self, cx: &mut Context) {
        self.abandon_stretch();
        cx.node.shared.replay_paused = true;
        cx.log("recovery has paused");
        cx.emit(facts::PAUSE.at(cx.id).shown());
    }

    pub fn resume(&mut self, cx: &mut Context, peers: &mut Peers) -> Outcome {
        cx.node.shared.replay_paused = false;
        cx.emit(facts::RESUME.at(cx.id).shown());
        self.replay(cx, peers)
    }

    /// At a fast shutdown it neither replays nor asks for WAL again.
    pub fn stop(&mut self) {
        self.abandon_stretch();
        self.source.retry_timer.cancel();
        self.conflict.timer.cancel();
    }

    fn abandon_stretch(&mut self) {
        self.replaying = None;
        self.replay_timer.cancel();
    }

    /// The disk works again.
    pub fn unstall(&mut self, cx: &mut Context, peers: &mut Peers) -> Outcome {
        if self.has_selected { self.finish_promotion(cx, peers) } else { self.replay(cx, peers) }
    }
}
