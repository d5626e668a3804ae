//! A standby's startup process: it replays WAL, asks for more, crosses forks, and promotes.

use std::rc::Rc;

use super::event::Alarm;
use super::facts::{self, REPLAY_MS};
use super::flush::Flusher;
use super::lsn::{Lsn, bytes};
use super::server::Server;
use super::settings::{Number, TargetTimeline};
use super::timeline::History;
use super::wal::{Content, Index, Record};
use super::walreceiver::ReceiverState;
use crate::kernel::{Time, transfer_time};
use crate::scenario::format_lsn;
use crate::view::Role;

/// Longer than any record, so that each stretch of replay gets somewhere.
const SHORTEST_STRETCH: u64 = 1024;

#[derive(Clone, Copy)]
pub struct Replaying {
    pub began: Time,
    pub due: Time,
    to: Lsn,
}

#[derive(Clone, Default)]
pub struct Recovery {
    /// The history that it means to replay.
    target: Option<Rc<History>>,
    follows_latest: bool,
    pub paused: bool,
    pub promoting: bool,
    /// Whether the new timeline has been announced, though it may yet wait for the disk.
    pub has_selected: bool,
    pub replaying: Option<Replaying>,
    /// Whether the upstream has been told that all is replayed.
    idle_reported: bool,
    /// Whether a walreceiver has been asked for WAL before.
    has_tried: bool,
    last_failure: Option<Time>,
    /// How many tries have failed since the last statement, or since WAL last came.
    pub failures: u32,
}

impl Server<'_> {
    /// Chooses the history to follow and replays to the minimum recovery point, or says why the
    /// server cannot start. Mirrors InitWalRecovery.
    pub fn enter_recovery(&mut self) -> Result<(), String> {
        let data = &self.node.data;
        let consistent = if data.was_primary { data.written } else { data.min_recovery };
        let own = self.wal.timeline(data.branch, consistent);
        let wanted = match self.node.settings.target_timeline {
            TargetTimeline::Latest => data.newest_timeline(own),
            TargetTimeline::Current => own,
            TargetTimeline::Numbered(timeline) => timeline,
        };
        let target = (data.history(wanted))
            .ok_or_else(|| format!("recovery target timeline {wanted} does not exist"))?;
        let checkpoint = data.checkpoint;
        if target.timeline_at(checkpoint.start) != self.wal.timeline(data.branch, checkpoint.end) {
            return Err(format!(
                "requested timeline {wanted} is not a child of this server's history"
            ));
        }
        if target.timeline_at(consistent - 1) != own {
            return Err(format!(
                "requested timeline {wanted} does not contain minimum recovery point {} on timeline {own}",
                format_lsn(consistent)
            ));
        }
        if let Some(name) = &data.missing_segment {
            return Err(format!("requested WAL segment {name} has already been removed"));
        }
        let parameters = self.wal.last(Index::Parameters, data.branch, consistent);
        if let Some(detail) = parameters.and_then(|record| self.insufficiency(record)) {
            return Err(format!(
                "recovery aborted because of insufficient parameter settings{detail}"
            ));
        }
        // It reads the files of any timeline in the target's history, even past the switch point
        // (XLogFileReadAnyTLI). So a crash gets a standby back behind a fork only once the new
        // timeline's segment has come, which is read in preference.
        let held = &self.wal.branches[data.branch].history;
        let usable = match target.end_of(held.timeline) {
            Some(_) => data.written,
            None => held.parting(&target).1.max(consistent),
        };
        let data = &mut self.node.data;
        let overlaid = data.overlaid_from.take().map_or(Lsn::MAX, |from| from.max(consistent));
        data.end_at(data.written.min(usable).min(overlaid));
        data.branch = self.wal.locate(data.branch, data.written);
        (data.replayed, data.min_recovery, data.was_primary) = (consistent, consistent, false);
        let follows_latest = self.node.settings.target_timeline == TargetTimeline::Latest;
        self.node.memory.recovery =
            Recovery { target: Some(target), follows_latest, ..Recovery::default() };
        self.node.memory.in_recovery = true;
        self.log("entering standby mode");
        self.log(&format!("consistent recovery state reached at {}", format_lsn(consistent)));
        self.log("database system is ready to accept read-only connections");
        Ok(())
    }

    /// The DETAIL, if the primary has raised `max_wal_senders` above this standby's.
    fn insufficiency(&self, record: Record) -> Option<String> {
        let Content::MaxWalSenders(theirs) = record.content else { return None };
        let ours = self.node.memory.max_wal_senders;
        (ours < theirs).then(|| format!(
            "\nDETAIL:  max_wal_senders = {ours} is a lower setting than on the primary server, where its value was {theirs}."
        ))
    }

    /// Starts on the next stretch of flushed WAL, if nothing holds it.
    pub fn replay(&mut self) {
        let (recovery, data) = (&self.node.memory.recovery, &self.node.data);
        if self.node.role != Role::Standby || recovery.replaying.is_some() || recovery.paused {
            return;
        }
        let (tip, from, now) = (data.branch, data.replayed, self.now());
        if from >= data.flushed {
            return self.out_of_wal();
        }
        let rate = self.node.disk.replay_rate;
        let mut to = match from + (rate / 4).max(SHORTEST_STRETCH) {
            end if end >= data.flushed => data.flushed,
            end => self.wal.record_boundary(tip, end - end % 8),
        };
        let delay = if recovery.promoting { 0 } else { self.setting(Number::ApplyDelay) };
        let indexes = [Index::Commits, Index::Parameters, Index::Stamps];
        for index in indexes.into_iter().take(if delay > 0 { 3 } else { 2 }) {
            let Some(record) = self.wal.next(index, tip, from).filter(|next| next.start < to)
            else {
                continue;
            };
            let commits = match record.content {
                Content::Commit(number) => self.wal.commit(number).action.commits(),
                content => content == Content::Bulk,
            };
            let too_early = commits && record.time + delay > now;
            match self.insufficiency(record) {
                None if !too_early => to = to.min(record.end),
                _ if record.start > from => to = record.start,
                None => return self.arm(Alarm::ApplyDelay, record.time + delay),
                Some(detail) => return self.halt_at_parameter(&detail),
            }
        }
        let due = now + transfer_time(to - from, rate);
        if self.wal.commit_between(tip, from, to).is_some() {
            self.sim.watch(due, REPLAY_MS);
        }
        self.node.memory.recovery.replaying = Some(Replaying { began: now, due, to });
        self.arm(Alarm::Replayed, due);
    }

    /// Mirrors RecoveryRequiresIntParameter: replay pauses, and going on shuts the server down.
    fn halt_at_parameter(&mut self, detail: &str) {
        let line = "hot standby is not possible because of insufficient parameter settings";
        if self.node.notice.as_deref() == Some(line) || self.node.memory.recovery.promoting {
            let fatal = "recovery aborted because of insufficient parameter settings";
            self.report("FATAL", &[fatal, detail].concat());
            self.die("failed", "");
            return self.node.notice = Some(fatal.into());
        }
        self.report("WARNING", &[line, detail].concat());
        self.give_notice(line);
        self.pause();
    }

    pub fn replayed(&mut self) {
        let Some(Replaying { to, .. }) = self.node.memory.recovery.replaying.take() else { return };
        let (tip, from) = (self.node.data.branch, self.node.data.replayed);
        self.node.data.replayed = to;
        self.node.memory.recovery.idle_reported = false;
        let commit = self.wal.commit_between(tip, from, to);
        self.emit(facts::REPLAY.at(self.id).position(to).commit(commit));
        let feedback = commit.is_some_and(|number| self.wal.commit(number).feedback)
            || self.wal.branches[self.wal.locate(tip, to)].feedback_to > from;
        if let Some(receiver) = &mut self.node.memory.receiver {
            receiver.reply_owed |= feedback;
        }
        if self.wal.timeline(tip, from) != self.own_timeline() {
            self.wake_senders();
        }
        self.consider_restartpoint();
        self.replay();
        self.reply_if_due();
    }

    /// Mirrors WaitForWALToBecomeAvailable. Only here is a walreceiver ever started, so a standby
    /// that is paused, delayed or slow stays away once it has lost its connection.
    fn out_of_wal(&mut self) {
        if self.node.memory.recovery.promoting || self.is_receiver_outdated() {
            let recovery = &self.node.memory.recovery;
            // Giving up the stream includes a look for a newer timeline, even on the way to promotion.
            if recovery.promoting && recovery.follows_latest && self.node.memory.receiver.is_some()
            {
                self.rescan_timelines();
            }
            let was_waiting = self.is_armed(Alarm::Retry);
            self.node.memory.recovery.has_tried &= was_waiting;
            self.stop_receiver();
        }
        let memory = &mut self.node.memory;
        match memory.receiver.as_mut().filter(|receiver| receiver.state != ReceiverState::Waiting) {
            Some(receiver) => {
                // This is why an interval of 0 does not hang commits.
                receiver.reply_owed |= !std::mem::replace(&mut memory.recovery.idle_reported, true);
                self.reply_if_due();
            }
            None if memory.flusher.sync.is_some() => {}
            None if memory.recovery.promoting => self.finish_promotion(),
            None if memory.timers[Alarm::Retry as usize].due().is_some() => {}
            None if !memory.recovery.has_tried => self.request_stream(),
            None => self.try_again(),
        }
    }

    fn is_receiver_outdated(&self) -> bool {
        self.node.memory.receiver.as_ref().is_some_and(|receiver| {
            let (upstream, slot) = &receiver.configured;
            Some(*upstream) != self.node.upstream || *slot != self.node.settings.primary_slot_name
        })
    }

    /// Tries are counted from the previous failure, so the first after a long connection is at once.
    fn try_again(&mut self) {
        if self.node.memory.recovery.follows_latest && self.rescan_timelines() {
            return self.request_stream();
        }
        let (now, interval) = (self.now(), self.setting(Number::RetryInterval));
        let recovery = &mut self.node.memory.recovery;
        let due = recovery.last_failure.map_or(now, |failure| now.max(failure + interval));
        recovery.last_failure = Some(due);
        recovery.failures = recovery.failures.saturating_add(1);
        if due > now {
            let at = format_lsn(self.node.data.replayed);
            self.log(&format!("waiting for WAL to become available at {at}"));
        }
        self.arm(Alarm::Retry, due);
    }

    pub fn request_stream(&mut self) {
        let recovery = &mut self.node.memory.recovery;
        recovery.has_tried = !recovery.paused;
        let (Some(upstream), Some(target), false) =
            (self.node.upstream, &recovery.target, recovery.paused)
        else {
            return;
        };
        let timeline = target.timeline_at(self.node.data.replayed);
        // A restart that a reload asked for is dropped here, as if a new walreceiver were about to
        // start. So one that waits at a fork stays with its old upstream, whatever `follow` says.
        self.start_receiver(upstream, timeline);
    }

    /// The first failure may be the loss of a good connection; the second is that of a try.
    pub fn is_try_futile(&self) -> bool {
        self.node.memory.recovery.failures > 1
    }

    pub fn note_progress(&mut self) {
        self.node.memory.recovery.failures = 0;
        if !self.node.memory.recovery.paused {
            self.node.notice = None;
        }
        if let Some(receiver) = &self.node.memory.receiver {
            self.network.set_futile(receiver.connection, false);
        }
    }

    /// Mirrors rescanLatestTimeLine. Returns whether it has a new target.
    fn rescan_timelines(&mut self) -> bool {
        let data = &self.node.data;
        let Some(old) = self.node.memory.recovery.target.as_ref().map(|t| t.timeline) else {
            return false;
        };
        let (new, own) = (data.newest_timeline(old), self.own_timeline());
        let Some(history) = data.history(new).filter(|_| new != old) else { return false };
        let refusal = match history.end_of(old) {
            None => format!("new timeline {new} is not a child of database system timeline {own}"),
            Some(end) if end < data.replayed => format!(
                "new timeline {new} forked off current database system timeline {own} before current recovery point {}",
                format_lsn(data.replayed)
            ),
            Some(end) => {
                self.node.memory.recovery.target = Some(history);
                let line = format!("new target timeline is {new}");
                self.log(&line);
                self.emit(facts::CROSSED.at(self.id).position(end).text(line).shown());
                return true;
            }
        };
        self.log(&refusal);
        self.give_notice(&refusal);
        false
    }

    /// A reload ends the sleep between tries, and re-times a commit that is being delayed.
    pub fn reload_recovery(&mut self) {
        self.disarm(Alarm::ApplyDelay);
        if self.is_armed(Alarm::Retry) {
            self.disarm(Alarm::Retry);
            self.node.memory.recovery.last_failure = Some(self.now());
            self.request_stream();
        }
        self.replay();
    }

    pub fn pause(&mut self) {
        self.abandon_replay();
        self.node.memory.recovery.paused = true;
        self.log("recovery has paused");
        self.emit(facts::PAUSE.at(self.id).shown());
    }

    pub fn resume(&mut self) {
        self.node.memory.recovery.paused = false;
        self.emit(facts::RESUME.at(self.id).shown());
        self.replay();
    }

    pub fn abandon_replay(&mut self) {
        self.node.memory.recovery.replaying = None;
        self.disarm(Alarm::Replayed);
    }

    /// Promotion overrides a pause and a delay: all that was received is replayed first.
    pub fn promote(&mut self) {
        let recovery = &mut self.node.memory.recovery;
        (recovery.promoting, recovery.paused) = (true, false);
        self.disarm(Alarm::Retry);
        self.log("received promote request");
        let at_once = self.node.data.replayed == self.node.data.written && !self.node.disk.stalled;
        self.emit(facts::PROMOTE.at(self.id).shown_if(!at_once));
        self.replay();
    }

    /// Nothing asks any other node: two can take the same number, and the old primary goes on.
    pub fn finish_promotion(&mut self) {
        let Some(target) = self.node.memory.recovery.target.clone() else { return };
        let data = &self.node.data;
        let (timeline, switch_point) = (data.newest_timeline(target.timeline) + 1, data.replayed);
        if data.overlaid_from.is_some() {
            // It reads its last record once more, and finds the other history's bytes there.
            let at = format_lsn(switch_point);
            let line = format!("record with incorrect prev-link at {at}");
            self.log(&format!("redo done at {at}"));
            self.report("PANIC", &line);
            self.die("failed", "terminating connection because of crash of another server process");
            return self.node.notice = Some(line.into());
        }
        let line = format!("selected new timeline ID: {timeline}");
        if !std::mem::replace(&mut self.node.memory.recovery.has_selected, true) {
            self.log(&format!("redo done at {}", format_lsn(switch_point)));
            self.log(&line);
        }
        // The first thing to be synced is the new timeline's first segment.
        if self.node.disk.stalled {
            return;
        }
        let data = &mut self.node.data;
        let own = &self.wal.branches[self.wal.locate(data.branch, switch_point)].history;
        // Once it has reached its target timeline, that is the parent, even with nothing replayed on it.
        let parent =
            if target.timeline_at(switch_point) == target.timeline { &target } else { own };
        let history = Rc::new(parent.child(timeline, switch_point));
        data.add_history(history.clone());
        data.branch = self.wal.fork(data.branch, switch_point, Some(history));
        (data.was_primary, data.standby_signal) = (true, false);
        (self.node.upstream, self.node.notice) = (None, None);
        let memory = &mut self.node.memory;
        (memory.in_recovery, memory.recovery) = (false, Recovery::default());
        memory.flusher = Flusher::new(self.sim.now());
        self.log("archive recovery complete");
        self.emit(facts::FORK.at(self.id).position(switch_point).text(line).shown());
        self.insert(bytes::END_OF_RECOVERY, Content::Bulk);
        // A shutdown that came too late to stop the promotion now stops the new primary.
        if self.node.role == Role::Stopping {
            return self.continue_shutdown();
        }
        self.node.role = Role::Primary;
        self.open_for_writes();
        self.begin_checkpoint("force");
    }
}
