//! Checkpoints and restartpoints, which are the only times that old WAL is removed; and `fill`,
//! which is mostly a matter of those.

use super::event::Alarm;
use super::facts;
use super::flush::FlushWaiter;
use super::lsn::{Lsn, PAGE, SEGMENT, bytes, segment_name, segment_start};
use super::server::Server;
use super::settings::Number;
use super::slots::Slot;
use super::wal::{Content, Index, Record};
use super::walsender::{SenderState, WalSender};
use crate::kernel::{MS, Time, transfer_time};
use crate::scenario::units::MB;
use crate::view::Role;

/// A spread checkpoint naps this long after each page while it is on schedule.
const NAP: Time = 100 * MS;
/// The speed at which real work is taken to produce what `fill` produces at once.
const FILL_RATE: u64 = 80 * MB;

#[derive(Clone, Default)]
pub struct Checkpointer {
    /// The redo point of the last checkpoint begun, and when that was.
    pub redo: Lsn,
    began: Time,
    /// Whether that one is still writing pages.
    running: bool,
    /// Until then, a standby that keeps up is not overtaken; see `remove_old_wal`.
    bulk_until: Time,
    /// WAL before this would be gone had the bulk WAL taken its time.
    pub as_good_as_removed: Lsn,
    filling: bool,
}

impl Checkpointer {
    pub fn new(last: Record, now: Time) -> Self {
        Self { redo: last.redo(), began: now, ..Self::default() }
    }
}

impl Server<'_> {
    /// Where WAL has to reach for `max_wal_size` to call for a checkpoint. It neither keeps nor caps.
    fn checkpoint_trigger(&self) -> Lsn {
        let segments = (self.setting(Number::MaxWalSize) / SEGMENT * 10 / 19).max(1);
        let due = segment_start(self.node.memory.checkpointer.redo) + segments * SEGMENT;
        if self.node.checkpointer_held { Lsn::MAX } else { due }
    }

    pub fn checkpoint_if_wal_has_grown(&mut self) {
        if self.node.data.inserted >= self.checkpoint_trigger() {
            self.begin_checkpoint("wal");
        }
    }

    /// An idle server skips its timed checkpoints, so this is called when there is work.
    pub fn schedule_timed_checkpoint(&mut self) {
        if !self.is_armed(Alarm::CheckpointDue) {
            let timeout = self.setting(Number::CheckpointTimeout);
            let began = self.node.memory.checkpointer.began;
            self.arm(Alarm::CheckpointDue, began + ((self.now() - began) / timeout + 1) * timeout);
        }
    }

    pub fn timed_checkpoint(&mut self) {
        match self.node.memory.in_recovery {
            _ if self.node.checkpointer_held => {}
            true => drop(self.restartpoint("time")),
            false => self.begin_checkpoint("time"),
        }
    }

    /// Begins one that spreads its writes.
    pub fn begin_checkpoint(&mut self, cause: &'static str) {
        self.checkpoint_written();
        let pages = (self.node.data.inserted - self.node.memory.checkpointer.redo) / PAGE + 3;
        let longest = self.setting(Number::CheckpointTimeout) / 10 * 9;
        self.mark_redo_point(cause);
        self.node.memory.checkpointer.running = true;
        self.arm(Alarm::CheckpointWritten, self.now() + pages.saturating_mul(NAP).min(longest));
    }

    fn mark_redo_point(&mut self, cause: &'static str) {
        let checkpointer = &mut self.node.memory.checkpointer;
        (checkpointer.redo, checkpointer.began) = (self.node.data.inserted, self.sim.now());
        checkpointer.running = false;
        self.disarm(Alarm::CheckpointDue);
        self.disarm(Alarm::CheckpointWritten);
        self.log(&format!("checkpoint starting: {cause}"));
    }

    pub fn checkpoint_written(&mut self) {
        if std::mem::take(&mut self.node.memory.checkpointer.running) {
            let record = self.insert_checkpoint(bytes::CHECKPOINT);
            self.flush_for(FlushWaiter::Checkpointer, record.end);
        }
    }

    fn insert_checkpoint(&mut self, size: u64) -> Record {
        let redo = self.node.memory.checkpointer.redo;
        let record = self.insert(size, Content::Checkpoint { redo });
        self.wal.add(self.node.data.branch, Index::Checkpoints, record);
        if self.node.role == Role::Primary {
            self.schedule_running_xacts();
        }
        record
    }

    /// Inserts a whole checkpoint that does not spread its writes. The caller has it flushed.
    pub fn immediate_checkpoint(&mut self, cause: &'static str, size: u64) -> Record {
        self.mark_redo_point(cause);
        self.insert_checkpoint(size)
    }

    /// `CHECKPOINT`.
    pub fn request_checkpoint(&mut self) {
        let cause = "immediate force wait";
        self.emit(facts::CHECKPOINT.at(self.id).shown());
        if !self.node.memory.in_recovery {
            let record = self.immediate_checkpoint(cause, bytes::CHECKPOINT);
            self.flush_for(FlushWaiter::Checkpointer, record.end);
        } else if !self.restartpoint(cause) {
            self.node.data.min_recovery = self.node.data.replayed;
        }
    }

    pub fn checkpoint_flushed(&mut self, end: Lsn) {
        let data = &mut self.node.data;
        let record = self.wal.last(Index::Checkpoints, data.branch, end);
        data.checkpoint = record.unwrap_or(data.checkpoint);
        self.remove_old_wal();
        self.log("checkpoint complete");
        self.go_down_if_drained();
    }

    /// A standby can only adopt a checkpoint record that it has replayed.
    fn replayed_checkpoint(&self) -> Option<Record> {
        let data = &self.node.data;
        let newest = self.wal.last(Index::Checkpoints, data.branch, data.replayed);
        newest.filter(|record| record.end > data.checkpoint.end)
    }

    pub fn consider_restartpoint(&mut self) {
        match self.replayed_checkpoint() {
            Some(_) if self.node.data.replayed >= self.checkpoint_trigger() => {
                self.restartpoint("wal");
            }
            Some(_) => self.schedule_timed_checkpoint(),
            None => {}
        }
    }

    /// Mirrors CreateRestartPoint. Returns `false` if there is nothing new to adopt.
    pub fn restartpoint(&mut self, cause: &'static str) -> bool {
        let Some(record) = self.replayed_checkpoint() else { return false };
        let checkpointer = &mut self.node.memory.checkpointer;
        (checkpointer.redo, checkpointer.began) = (record.redo(), self.sim.now());
        (self.node.data.checkpoint, self.node.data.min_recovery) =
            (record, self.node.data.replayed);
        self.disarm(Alarm::CheckpointDue);
        self.log(&format!("restartpoint starting: {cause}"));
        self.remove_old_wal();
        self.log("restartpoint complete");
        true
    }

    /// A standby without a slot holds nothing back, even if it is connected and synchronous.
    ///
    /// But bulk WAL appears here all at once, where real work would take its time and a healthy
    /// standby would keep up. So for that long, removal waits for such a standby.
    pub fn remove_old_wal(&mut self) {
        let (node, now) = (&*self.node, self.now());
        let redo = segment_start(node.data.checkpoint.redo());
        let bulk_until = node.memory.checkpointer.bulk_until;
        let keeps_up = |sender: &WalSender| {
            sender.state == SenderState::Streaming && self.network.is_flowing(sender.connection)
        };
        let is_stuck = |slot: &Slot| {
            node.slot_user(&slot.name).is_none_or(|at| !keeps_up(&node.memory.senders[at]))
        };
        let in_the_end = redo.min(node.keep_from(is_stuck));
        let mut senders = node.memory.senders.iter().filter(|sender| keeps_up(sender));
        if now < bulk_until && senders.any(|sender| sender.reported[1] < in_the_end) {
            self.node.memory.checkpointer.as_good_as_removed = in_the_end;
            return self.arm(Alarm::Removal, bulk_until.min(now + NAP + (bulk_until - now) / 16));
        }
        self.node.memory.checkpointer.as_good_as_removed = 0;
        self.invalidate_slots_before(redo.min(self.node.keep_from(|_| true)));
        let cut = redo.min(self.node.keep_from(|_| true));
        if cut > self.node.data.retained {
            self.node.data.retained = cut;
            let newest_gone = segment_name(self.wal.timeline(self.node.data.branch, cut), cut - 1);
            let fact = facts::REMOVED.at(self.id).position(cut).text(newest_gone);
            let memory = &self.node.memory;
            self.emit(fact.shown_if(!memory.checkpointer.filling && !memory.in_recovery));
        }
    }

    pub fn allow_senders_time_for(&mut self, bytes: u64) {
        let until = &mut self.node.memory.checkpointer.bulk_until;
        *until = (*until).max(self.sim.now() + NAP) + transfer_time(bytes, FILL_RATE);
    }

    /// Writes and flushes `size` bytes, with the checkpoints that would have run on the way.
    pub fn fill(&mut self, size: u64) {
        let end = self.node.data.inserted + size.next_multiple_of(8);
        self.allow_senders_time_for(size);
        self.node.memory.checkpointer.filling = true;
        while self.node.data.inserted < end {
            let to = end.min(self.checkpoint_trigger()).min(self.node.room_ends());
            if to > self.node.data.inserted {
                let record = self.extend(to, Content::Bulk);
                self.wal.add_bulk(self.node.data.branch, record);
            }
            if to + bytes::CHECKPOINT + PAGE > self.node.room_ends() {
                self.flush_at_once();
                return self.panic_on_full_disk();
            }
            self.checkpoint_if_wal_has_grown();
            self.flush_at_once();
        }
        self.node.memory.checkpointer.filling = false;
        self.note_activity();
    }
}
