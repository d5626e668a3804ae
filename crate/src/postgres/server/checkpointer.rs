//! The checkpointer. Checkpoints and restartpoints are the only times that old WAL is removed.

use super::context::{Context, Outcome};
use super::procs::Procs;
use super::slots::Slot;
use super::walsender::{WalSender, WalSenders};
use super::writer::{self, FlushWaiter, WalWriter};
use crate::kernel::{MS, Time, Timer, transfer_time};
use crate::postgres::event::Alarm;
use crate::postgres::facts;
use crate::postgres::settings::Number;
use crate::postgres::syncrep::Mode;
use crate::postgres::wal::{Content, Index, Lsn, PAGE, Record, SEGMENT, WalFiles, bytes};
use crate::scenario::units::MB;
use crate::view::Role;

/// What the log says of a checkpoint that `CHECKPOINT` or a base backup asked for.
pub const REQUESTED: &str = "immediate force wait";
/// A spread checkpoint naps this long after each page while it is on schedule.
const NAP: Time = 100 * MS;
/// The speed at which real work is taken to produce what `fill` produces at once.
const FILL_RATE: u64 = 80 * MB;

#[derive(Clone, Default, Hash)]
pub struct Checkpointer {
    /// The redo point of the last checkpoint begun, and when that was.
    pub redo: Lsn,
    began: Time,
    /// Whether that one is still writing pages.
    running: bool,
    /// Until then, a standby that keeps up is not overtaken; see `remove_old_wal`.
    bulk_until: Time,
    /// Whether a `fill` or a base backup is under way, whose removals are not shown.
    pub filling: bool,
    pub due_timer: Timer,
    pub written_timer: Timer,
    pub removal_timer: Timer,
}

// Checkpoints, on a primary.
impl Checkpointer {
    pub fn new(last: Record, now: Time) -> Self {
        Self { redo: last.redo(), began: now, ..Self::default() }
    }

    /// Where WAL has to reach for `max_wal_size` to call for a checkpoint. It neither keeps nor caps.
    pub fn trigger(&self, cx: &Context) -> Lsn {
        let segments = (cx.setting(Number::MaxWalSize) / SEGMENT * 10 / 19).max(1);
        let due = self.redo.segment_start() + segments * SEGMENT;
        if cx.node.checkpointer_held { Lsn::MAX } else { due }
    }

    pub fn begin_if_wal_has_grown(&mut self, cx: &mut Context, writer: &mut WalWriter) -> Outcome {
        if cx.node.files.inserted >= self.trigger(cx) {
            self.begin(cx, writer, "wal")
        } else {
            Ok(())
        }
    }

    /// Rouses the timers that an idle server has no use for.
    pub fn note_activity(&mut self, cx: &mut Context, writer: &mut WalWriter) {
        writer.schedule_running_xacts(cx);
        self.schedule(cx);
    }

    /// An idle server skips its timed checkpoints, so this is called when there is work.
    fn schedule(&mut self, cx: &mut Context) {
        if !self.due_timer.is_armed() {
            let timeout = cx.setting(Number::CheckpointTimeout);
            let due = self.began + ((cx.now() - self.began) / timeout + 1) * timeout;
            cx.arm(&mut self.due_timer, Alarm::CheckpointDue, due);
        }
    }

    /// A new `checkpoint_timeout` moves the next checkpoint.
    pub fn reload(&mut self, cx: &mut Context) {
        if self.due_timer.is_armed() {
            self.due_timer.cancel();
            self.schedule(cx);
        }
    }

    pub fn on_schedule(
        &mut self,
        cx: &mut Context,
        writer: &mut WalWriter,
        senders: &mut WalSenders,
    ) -> Outcome {
        match cx.node.shared.in_recovery {
            _ if cx.node.checkpointer_held => {}
            true => self.restartpoint(cx, senders, "time"),
            false => self.begin(cx, writer, "time")?,
        }
        Ok(())
    }

    /// `CHECKPOINT`.
    pub fn on_request(
        &mut self,
        cx: &mut Context,
        writer: &mut WalWriter,
        senders: &mut WalSenders,
    ) -> Outcome {
        cx.emit(facts::CHECKPOINT.at(cx.id).shown());
        if !cx.node.shared.in_recovery {
            let record = self.immediate(cx, writer, REQUESTED, bytes::CHECKPOINT);
            return writer.flush_for(cx, FlushWaiter::Checkpointer, record.end);
        }
        self.restartpoint(cx, senders, REQUESTED);
        Ok(())
    }

    /// Begins one that spreads its writes.
    pub fn begin(&mut self, cx: &mut Context, writer: &mut WalWriter, cause: &str) -> Outcome {
        self.pages_written(cx, writer)?;
        let WalFiles { branch, inserted, .. } = cx.node.files;
        let switches = cx.wal.back_from(Index::Switches, branch, inserted);
        let padding = switches.take_while(|it| it.start >= self.redo).map(|it| it.end - it.start);
        let pages = (inserted - self.redo - padding.sum::<u64>()) / PAGE + 3;
        let longest = cx.setting(Number::CheckpointTimeout) / 10 * 9;
        self.mark_redo_point(cx, writer, cause);
        self.running = true;
        let due = cx.now() + pages.saturating_mul(NAP).min(longest);
        cx.arm(&mut self.written_timer, Alarm::CheckpointWritten, due);
        Ok(())
    }

    fn mark_redo_point(&mut self, cx: &mut Context, writer: &mut WalWriter, cause: &str) {
        writer.write_xact(cx);
        self.redo = cx.node.files.inserted;
        self.began = cx.now();
        self.running = false;
        self.cancel_timers();
        cx.node.slots.save(cx.sim.now(), self.redo);
        cx.log(&format!("checkpoint starting: {cause}"));
    }

    pub fn cancel_timers(&mut self) {
        self.due_timer.cancel();
        self.written_timer.cancel();
    }

    pub fn pages_written(&mut self, cx: &mut Context, writer: &mut WalWriter) -> Outcome {
        if !std::mem::take(&mut self.running) {
            return Ok(());
        }
        let record = self.insert_record(cx, writer, bytes::CHECKPOINT);
        writer.flush_for(cx, FlushWaiter::Checkpointer, record.end)
    }

    fn insert_record(&self, cx: &mut Context, writer: &mut WalWriter, size: u64) -> Record {
        let record = writer::insert(cx, size, Content::Checkpoint { redo: self.redo });
        cx.wal.add(cx.node.files.branch, Index::Checkpoints, record);
        if cx.node.role == Role::Primary {
            writer.schedule_running_xacts(cx);
        }
        record
    }

    /// Inserts a whole checkpoint that does not spread its writes. The caller has it flushed.
    pub fn immediate(
        &mut self,
        cx: &mut Context,
        writer: &mut WalWriter,
        cause: &str,
        size: u64,
    ) -> Record {
        self.mark_redo_point(cx, writer, cause);
        self.insert_record(cx, writer, size)
    }

    /// The checkpoint whose record ends at `end` is on disk.
    pub fn complete(&mut self, cx: &mut Context, senders: &mut WalSenders, end: Lsn) {
        if let Some(record) = cx.wal.last(Index::Checkpoints, cx.node.files.branch, end) {
            cx.node.control.checkpoint = record;
        }
        invalidate_idle_slots(cx, senders);
        self.remove_old_wal(cx, senders);
        cx.log("checkpoint complete");
    }
}

// Restartpoints, on a standby.
impl Checkpointer {
    /// A standby can only adopt a checkpoint record that it has replayed.
    fn replayed_checkpoint(cx: &Context) -> Option<Record> {
        let control = &cx.node.control;
        let newest = cx.wal.last(Index::Checkpoints, cx.node.files.branch, control.replayed);
        newest.filter(|record| record.end > control.checkpoint.end)
    }

    pub fn consider_restartpoint(&mut self, cx: &mut Context, senders: &mut WalSenders) {
        match Self::replayed_checkpoint(cx) {
            Some(_) if cx.node.control.replayed >= self.trigger(cx) => {
                self.restartpoint(cx, senders, "wal");
            }
            Some(_) => self.schedule(cx),
            None => {}
        }
    }

    /// Mirrors CreateRestartPoint. With a checkpoint to adopt, only the writing of a changed page
    /// moves the minimum recovery point past that checkpoint.
    pub fn restartpoint(&mut self, cx: &mut Context, senders: &mut WalSenders, cause: &str) {
        let Some(record) = Self::replayed_checkpoint(cx) else {
            return cx.node.control.advance_min_recovery();
        };
        self.redo = record.redo();
        self.began = cx.now();
        let control = &mut cx.node.control;
        control.checkpoint = record;
        if cx.wal.changes_pages(cx.node.files.branch, control.min_recovery, control.replayed) {
            control.advance_min_recovery();
        }
        control.raise_min_recovery(record.end);
        cx.node.slots.save(cx.sim.now(), self.redo);
        self.due_timer.cancel();
        cx.log(&format!("restartpoint starting: {cause}"));
        invalidate_idle_slots(cx, senders);
        self.remove_old_wal(cx, senders);
        cx.log("restartpoint complete");
    }
}

// Retention.
impl Checkpointer {
    /// A standby without a slot holds nothing back, even if it is connected and synchronous.
    ///
    /// But bulk WAL appears here all at once, where real work would take its time and a healthy
    /// standby would keep up. So for that long, removal waits for such a standby.
    pub fn remove_old_wal(&mut self, cx: &mut Context, senders: &mut WalSenders) {
        let now = cx.now();
        let redo = cx.node.control.checkpoint.redo().segment_start();
        let keeps_up = |sender: &WalSender| sender.keeps_up(cx);
        let is_stuck = |slot: &Slot| {
            senders.slot_user(&slot.name).is_none_or(|at| !keeps_up(&senders.list[at]))
        };
        // A segment that waits for the archiver stays, whatever any setting says.
        let waiting = cx.node.files.ready.runs.iter().filter(|_| cx.node.is_archiving());
        let (newest, copied_at) = cx.node.shared.being_archived;
        let archived_to = waiting
            .map(|run| run.from)
            .fold(if now < copied_at { newest } else { Lsn::MAX }, Lsn::min);
        let in_the_end = redo.min(cx.node.keep_from(is_stuck)).min(archived_to);
        let mut healthy = senders.list.iter().filter(|sender| keeps_up(sender));
        if now < self.bulk_until && healthy.any(|sender| sender.reported[Mode::Flush] < in_the_end)
        {
            cx.node.shared.as_good_as_removed = in_the_end;
            let due = self.bulk_until.min(now + NAP + (self.bulk_until - now) / 16);
            return cx.arm(&mut self.removal_timer, Alarm::Removal, due);
        }
        cx.node.shared.as_good_as_removed = Lsn::INVALID;
        invalidate_slots_before(cx, senders, redo.min(cx.node.keep_from(|_| true)));
        let cut = redo.min(cx.node.keep_from(|_| true)).min(archived_to);
        if cut > cx.node.files.retained {
            cx.node.files.retained = cut;
            if !cx.node.is_archiving() {
                cx.node.files.ready.remove_before(cut);
            }
            let newest_gone = cx.wal.timeline(cx.node.files.branch, cut).segment_file(cut.back(1));
            let fact = facts::REMOVED.at(cx.id).position(cut).text(newest_gone);
            cx.emit(fact.shown_if(!self.filling && !cx.node.shared.in_recovery));
        }
    }

    /// So many `bytes` of WAL are about to appear at once.
    pub fn expect_bulk(&mut self, cx: &mut Context, senders: &WalSenders, bytes: u64) {
        self.allow_senders_time_for(cx.now(), bytes);
        for sender in &senders.list {
            let name = sender.slot.as_ref().filter(|_| sender.keeps_up(cx));
            if let Some(slot) = name.and_then(|name| cx.node.slots.get_mut(name)) {
                slot.in_step_until = self.bulk_until;
            }
        }
    }

    pub fn allow_senders_time_for(&mut self, now: Time, bytes: u64) {
        self.bulk_until = self.bulk_until.max(now + NAP) + transfer_time(bytes, FILL_RATE);
    }
}

/// Mirrors InvalidateObsoleteReplicationSlots. There is no way back for such a slot.
fn invalidate_slots_before(cx: &mut Context, senders: &mut WalSenders, cut: Lsn) {
    for at in 0..cx.node.slots.list.len() {
        if cx.node.slots.list[at].restart_lsn.is_some_and(|lsn| lsn < cut) {
            invalidate(cx, senders, at);
        }
    }
}

/// A standby's copies are not its own to use, so they are never idle.
fn invalidate_idle_slots(cx: &mut Context, senders: &mut WalSenders) {
    let timeout = cx.setting(Number::IdleSlotTimeout);
    for at in (0..cx.node.slots.list.len()).filter(|_| timeout > 0) {
        let slot = &mut cx.node.slots.list[at];
        let is_used = senders.slot_user(&slot.name).is_some()
            || (slot.is_synced() && cx.node.shared.in_recovery);
        if !is_used && slot.restart_lsn.is_some() && cx.sim.now() >= slot.inactive_since + timeout {
            slot.is_idle_too_long = true;
            invalidate(cx, senders, at);
        }
    }
}

fn invalidate(cx: &mut Context, senders: &mut WalSenders, at: usize) {
    let slot = &mut cx.node.slots.list[at];
    let (name, lsn) = (slot.name.clone(), slot.restart_lsn.take().unwrap_or_default());
    let word = if slot.is_idle_too_long { "idle" } else { "" };
    senders.evict_from_slot(cx, &name);
    let line = format!("invalidating obsolete replication slot \"{name}\"");
    cx.log(&line);
    cx.emit(facts::SLOT_LOST.at(cx.id).position(lsn).word(word).text(line).shown());
}

/// Mirrors SyncRepUpdateSyncStandbysDefined. Draining and clearing the bit are one step, so that a
/// backend with the old setting cannot join a queue that nobody will ever wake.
pub fn update_sync_standbys_defined(cx: &mut Context, procs: &mut Procs) {
    if cx.node.checkpointer_held {
        return;
    }
    let defined = cx.node.settings.standby_names.is_some();
    if !defined {
        let cause = cx.sim.trace.cause();
        for mode in Mode::ALL {
            cx.sim.trace.resume(cause);
            procs.wake_queue(cx, mode, Lsn::MAX, None);
        }
    }
    procs.syncrep.init = true;
    procs.syncrep.defined = defined;
}
