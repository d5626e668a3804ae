//! From WAL buffers to disk: insertion, group commit and the walwriter.

use std::collections::VecDeque;

use super::backend::BackendId;
use super::event::Alarm;
use super::facts::{self, SYNC_MS};
use super::lsn::{self, Lsn, PAGE, bytes};
use super::server::Server;
use super::settings::Number;
use super::wal::{Content, Record};
use crate::kernel::{MS, SECOND, Time};
use crate::scenario::units::MB;
use crate::view::Role;

const ROUNDS_UNTIL_HIBERNATION: u64 = 50;
/// `wal_writer_flush_after`.
const FLUSH_AFTER: u64 = MB;
const RUNNING_XACTS_INTERVAL: Time = 15 * SECOND;
const BGWRITER_DELAY: Time = 200 * MS;

#[derive(Clone, Copy)]
pub enum FlushWaiter {
    Backend(BackendId),
    Checkpointer,
}

/// An `fsync` under way. On a stalled disk it outlives its `due`.
#[derive(Clone, Copy)]
pub struct Sync {
    pub began: Time,
    pub due: Time,
}

#[derive(Clone, Default)]
pub struct Flusher {
    pub sync: Option<Sync>,
    /// By rising LSN.
    waiters: VecDeque<(Lsn, FlushWaiter)>,
    /// The end of the last record that nobody waits for: asyncXactLSN.
    async_lsn: Lsn,
    /// When the walwriter last had work. Its idle rounds since then are counted, not run.
    walwriter_worked: Time,
    running_xacts_logged: Time,
}

impl Flusher {
    pub fn new(now: Time) -> Self {
        Self { walwriter_worked: now, running_xacts_logged: now, ..Self::default() }
    }
}

impl Server<'_> {
    /// Puts `size` bytes of records in the WAL buffers.
    pub fn insert(&mut self, size: u64, content: Content) -> Record {
        self.extend(lsn::after(self.node.data.inserted, size), content)
    }

    pub fn extend(&mut self, end: Lsn, content: Content) -> Record {
        let start = std::mem::replace(&mut self.node.data.inserted, end);
        self.wal.branches[self.node.data.branch].end = end;
        Record { start, end, time: self.now(), content }
    }

    /// Inserts a transaction's records. If the WAL volume is full, the server goes down instead.
    pub fn insert_or_panic(&mut self, size: u64, content: Content) -> Option<Record> {
        self.checkpoint_if_wal_has_grown();
        if self.node.role == Role::Down {
            return None;
        }
        if lsn::after(self.node.data.inserted, size) > self.node.room_ends() {
            self.panic_on_full_disk();
            return None;
        }
        self.note_activity();
        Some(self.insert(size, content))
    }

    /// Rouses the timers that an idle server has no use for.
    pub fn note_activity(&mut self) {
        self.schedule_running_xacts();
        self.schedule_timed_checkpoint();
    }

    /// One follows any other WAL, a checkpoint's too, and every start.
    pub fn schedule_running_xacts(&mut self) {
        let due = self.node.memory.flusher.running_xacts_logged + RUNNING_XACTS_INTERVAL;
        self.arm(Alarm::RunningXacts, due.max(self.now() + BGWRITER_DELAY));
    }

    /// Mirrors XLogFlush. One process at a time writes and syncs all that is inserted by then. The
    /// others queue, and are done if that covered them: this is group commit.
    pub fn flush_for(&mut self, waiter: FlushWaiter, lsn: Lsn) {
        self.node.memory.flusher.waiters.push_back((lsn, waiter));
        if self.node.memory.flusher.sync.is_none() {
            self.write_and_sync(self.node.data.inserted);
        }
    }

    fn write_and_sync(&mut self, upto: Lsn) {
        // Records that no client asked for, such as a checkpoint's, need room too.
        if upto > self.node.room_ends() {
            return self.panic_on_full_disk();
        }
        self.node.data.written = upto;
        self.emit(facts::SYNC.at(self.id).position(upto));
        self.begin_sync();
    }

    /// Syncs all that is written.
    pub fn begin_sync(&mut self) {
        let (began, data) = (self.now(), &self.node.data);
        let due = began + self.node.disk.fsync;
        self.node.memory.flusher.sync = Some(Sync { began, due });
        if self.wal.commit_between(data.branch, data.flushed, data.written).is_some() {
            self.sim.watch(due, SYNC_MS);
        }
        self.arm(Alarm::Synced, due);
    }

    pub fn synced(&mut self) {
        if self.node.disk.stalled {
            return;
        }
        self.node.memory.flusher.sync = None;
        self.node.data.flushed = self.node.data.written;
        if self.node.memory.in_recovery { self.receiver_flushed() } else { self.primary_flushed() }
    }

    /// For what the format says takes no time, such as a backup. The disk must not be stalled.
    pub fn flush_at_once(&mut self) {
        self.disarm(Alarm::Synced);
        self.node.data.written = self.node.data.inserted;
        self.synced();
    }

    fn primary_flushed(&mut self) {
        let flushed = self.node.data.flushed;
        self.emit(facts::FLUSHED.at(self.id).position(flushed));
        let cause = self.sim.trace.cause();
        self.wake_senders();
        while let Some(&(lsn, waiter)) = self.node.memory.flusher.waiters.front() {
            self.sim.trace.resume(cause);
            if lsn > flushed {
                if self.node.memory.flusher.sync.is_none() {
                    self.write_and_sync(self.node.data.inserted);
                }
                break;
            }
            self.node.memory.flusher.waiters.pop_front();
            match waiter {
                FlushWaiter::Backend(id) => {
                    self.note_wait(id, "flush", "done");
                    self.commit_flushed(id);
                }
                FlushWaiter::Checkpointer => self.checkpoint_flushed(lsn),
            }
        }
    }

    /// Leaves the flush to the walwriter. Mirrors XLogSetAsyncXactLSN.
    pub fn flush_later(&mut self, lsn: Lsn) {
        let (now, delay) = (self.now(), self.setting(Number::WalWriterDelay));
        let flusher = &mut self.node.memory.flusher;
        flusher.async_lsn = lsn;
        let idle_rounds = (now - flusher.walwriter_worked) / delay;
        let hibernates = idle_rounds >= ROUNDS_UNTIL_HIBERNATION;
        let next_round = flusher.walwriter_worked + (idle_rounds + 1) * delay;
        let urgent = lsn - self.node.data.written >= FLUSH_AFTER;
        self.arm(Alarm::WalWriter, if hibernates || urgent { now } else { next_round });
    }

    /// Mirrors XLogBackgroundFlush: whole pages if there are any, else the last asynchronous commit.
    pub fn walwriter_round(&mut self) {
        let (data, flusher) = (&self.node.data, &mut self.node.memory.flusher);
        let async_lsn = flusher.async_lsn;
        if async_lsn <= data.flushed {
            return;
        }
        flusher.walwriter_worked = self.sim.now();
        if flusher.sync.is_none() {
            let pages = self.wal.record_boundary(data.branch, data.inserted - data.inserted % PAGE);
            self.write_and_sync(if pages > data.flushed { pages } else { async_lsn });
        }
        // On a stalled disk it hangs too, and `unstall` sets it going again.
        if async_lsn > self.node.data.written && !self.node.disk.stalled {
            self.arm(Alarm::WalWriter, self.now() + self.setting(Number::WalWriterDelay));
        }
    }

    /// A reload wakes it, so a new delay counts from now.
    pub fn reload_walwriter(&mut self) {
        if self.is_armed(Alarm::WalWriter) {
            self.arm(Alarm::WalWriter, self.now());
        }
    }

    /// The background writer's RUNNING_XACTS record: WAL that nobody asked for.
    pub fn log_running_xacts(&mut self) {
        self.node.memory.flusher.running_xacts_logged = self.now();
        let record = self.insert(bytes::RUNNING_XACTS, Content::Bulk);
        self.flush_later(record.end);
    }

    pub fn unstall(&mut self) {
        self.node.disk.stalled = false;
        self.emit(facts::UNSTALL.at(self.id).shown());
        if self.node.starting {
            return self.start();
        }
        if self.node.memory.flusher.sync.is_some() && !self.is_armed(Alarm::Synced) {
            self.begin_sync();
        }
        if self.node.memory.recovery.has_selected {
            self.finish_promotion();
        } else if self.node.memory.in_recovery {
            self.replay();
            self.continue_shutdown();
        } else if self.node.memory.flusher.async_lsn > self.node.data.written {
            self.arm(Alarm::WalWriter, self.now() + self.setting(Number::WalWriterDelay));
        }
    }
}
