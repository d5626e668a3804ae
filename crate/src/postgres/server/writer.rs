//! From WAL buffers to disk: insertion, group commit, the walwriter and the background writer.

use std::collections::VecDeque;

use super::context::{Context, Outcome};
use crate::kernel::{MS, SECOND, Time, Timer};
use crate::postgres::event::Alarm;
use crate::postgres::facts::{self, SYNC_MS};
use crate::postgres::settings::Number;
use crate::postgres::syncrep::BackendId;
use crate::postgres::wal::{Content, Index, Lsn, PAGE, Record, bytes};
use crate::scenario::units::MB;

const ROUNDS_UNTIL_HIBERNATION: u64 = 50;
/// `wal_writer_flush_after`.
const FLUSH_AFTER: u64 = MB;
const RUNNING_XACTS_INTERVAL: Time = 15 * SECOND;
const BGWRITER_DELAY: Time = 200 * MS;

#[derive(Clone, Copy, Hash)]
pub enum FlushWaiter {
    Backend(BackendId),
    Checkpointer,
    /// Someone who does nothing more once the flush is over.
    Other,
}

/// An `fsync` under way. On a stalled disk it outlives its `due`.
#[derive(Clone, Copy, Hash)]
pub struct Sync {
    pub began: Time,
    pub due: Time,
}

#[derive(Clone, Default, Hash)]
pub struct WalWriter {
    pub sync: Option<Sync>,
    /// By rising LSN.
    waiters: VecDeque<(Lsn, FlushWaiter)>,
    /// The end of the last record that nobody waits for: asyncXactLSN.
    async_lsn: Lsn,
    /// The same for commits alone.
    pub async_commit: Lsn,
    /// Whether a checkpoint hangs in writing `pg_xact`, which an asynchronous commit must change.
    pub is_xact_held: bool,
    /// When the walwriter last had work. Its idle rounds since then are counted, not run.
    last_worked: Time,
    running_xacts_logged: Time,
    pub sync_timer: Timer,
    pub round_timer: Timer,
    pub running_xacts_timer: Timer,
}

/// Puts `size` bytes of records in the WAL buffers.
pub fn insert(cx: &mut Context, size: u64, content: Content) -> Record {
    extend(cx, cx.node.files.inserted.after(size), content)
}

/// The same for whatever reaches to `end`.
pub fn extend(cx: &mut Context, end: Lsn, content: Content) -> Record {
    let start = std::mem::replace(&mut cx.node.files.inserted, end);
    cx.wal.branches[cx.node.files.branch].end = end;
    cx.node.shared.important = end;
    Record { start, end, time: cx.now(), content }
}

impl WalWriter {
    pub fn new(now: Time) -> Self {
        Self { last_worked: now, running_xacts_logged: now, ..Self::default() }
    }

    pub fn is_syncing(&self) -> bool {
        self.sync.is_some()
    }

    /// Mirrors XLogFlush. One process at a time writes and syncs all that is inserted by then. The
    /// others queue, and are done if that covered them: this is group commit.
    pub fn flush_for(&mut self, cx: &mut Context, waiter: FlushWaiter, lsn: Lsn) -> Outcome {
        self.waiters.push_back((lsn, waiter));
        self.write_and_sync(cx, cx.node.files.inserted)
    }

    /// Mirrors RequestXLogSwitch: it finishes the segment with padding, unless that is empty.
    /// `why` is for the stage.
    pub fn switch(&mut self, cx: &mut Context, why: &'static str) -> Outcome {
        let (branch, start) = (cx.node.files.branch, cx.node.files.inserted);
        if start == start.segment_end() {
            return Ok(());
        }
        let record = extend(cx, start.segment_end(), Content::Switch);
        cx.wal.add(branch, Index::Switches, record);
        cx.wal.add(branch, Index::Cells, record);
        let name = cx.own_timeline().segment_file(start);
        cx.emit(facts::SWITCH.at(cx.id).position(record.end).word(why).text(name).shown());
        self.flush_for(cx, FlushWaiter::Other, record.end)
    }

    /// Does nothing while another process is at it.
    fn write_and_sync(&mut self, cx: &mut Context, upto: Lsn) -> Outcome {
        if !self.is_syncing() {
            // Records that no client asked for, such as a checkpoint's, need room too.
            cx.need_room(upto)?;
            cx.node.files.written = upto;
            cx.emit(facts::SYNC.at(cx.id).position(upto));
            self.begin_sync(cx);
        }
        Ok(())
    }

    /// Syncs all that is written.
    pub fn begin_sync(&mut self, cx: &mut Context) {
        let files = &cx.node.files;
        let due = cx.now() + if cx.node.settings.fsync { cx.disk().fsync } else { 0 };
        self.sync = Some(Sync { began: cx.now(), due });
        if cx.wal.commit_between(files.branch, files.flushed, files.written).is_some() {
            cx.sim.watch(due, SYNC_MS);
        }
        cx.arm(&mut self.sync_timer, Alarm::Synced, due);
    }

    /// Ends the sync, unless the disk is stalled. Returns whether it did.
    pub fn end_sync(&mut self, cx: &mut Context) -> bool {
        if cx.is_stalled() {
            return false;
        }
        self.sync = None;
        self.is_xact_held = false;
        let files = &mut cx.node.files;
        if !cx.node.settings.fsync {
            files.unsynced_from.get_or_insert(files.flushed);
        }
        files.flushed = files.written;
        true
    }

    /// A checkpoint begins. It lets commits finish their flush, and then writes `pg_xact`, for which
    /// the WAL of asynchronous commits has to be on disk. Mirrors SlruPhysicalWritePage.
    pub fn write_xact(&mut self, cx: &Context) {
        self.is_xact_held |=
            cx.is_stalled() && !self.has_waiters() && self.async_commit > cx.node.files.flushed;
    }

    pub fn has_waiters(&self) -> bool {
        !self.waiters.is_empty()
    }

    /// The first waiter, if the sync that reached `flushed` covered it. If not, it starts the next.
    pub fn release(
        &mut self,
        cx: &mut Context,
        flushed: Lsn,
    ) -> Outcome<Option<(Lsn, FlushWaiter)>> {
        if self.waiters.front().is_some_and(|(lsn, _)| *lsn > flushed) {
            self.write_and_sync(cx, cx.node.files.inserted)?;
            return Ok(None);
        }
        Ok(self.waiters.pop_front())
    }

    /// Leaves the flush to the walwriter. Mirrors XLogSetAsyncXactLSN.
    pub fn flush_later(&mut self, cx: &mut Context, lsn: Lsn) {
        let delay = cx.setting(Number::WalWriterDelay);
        self.async_lsn = lsn;
        let idle_rounds = (cx.now() - self.last_worked) / delay;
        let hibernates = idle_rounds >= ROUNDS_UNTIL_HIBERNATION;
        let next_round = self.last_worked + (idle_rounds + 1) * delay;
        let urgent = lsn - cx.node.files.written >= FLUSH_AFTER;
        let due = if hibernates || urgent { cx.now() } else { next_round };
        cx.arm(&mut self.round_timer, Alarm::WalWriter, due);
    }

    /// Mirrors XLogBackgroundFlush: whole pages if there are any, else the last asynchronous commit.
    pub fn round(&mut self, cx: &mut Context) -> Outcome {
        let files = &cx.node.files;
        if self.async_lsn <= files.flushed {
            return Ok(());
        }
        self.last_worked = cx.now();
        let pages = cx.wal.record_boundary(files.branch, files.inserted.align(PAGE));
        self.write_and_sync(cx, if pages > files.flushed { pages } else { self.async_lsn })?;
        self.schedule_round(cx);
        Ok(())
    }

    /// On a stalled disk the walwriter hangs too, until `unstall`.
    fn schedule_round(&mut self, cx: &mut Context) {
        if self.async_lsn > cx.node.files.written && !cx.is_stalled() {
            let due = cx.now() + cx.setting(Number::WalWriterDelay);
            cx.arm(&mut self.round_timer, Alarm::WalWriter, due);
        }
    }

    /// A reload wakes it, so a new delay counts from now.
    pub fn reload(&mut self, cx: &mut Context) {
        if self.round_timer.is_armed() {
            cx.arm(&mut self.round_timer, Alarm::WalWriter, cx.now());
        }
    }

    /// The disk works again, so whatever hung on it starts over.
    pub fn unstall(&mut self, cx: &mut Context) {
        if self.is_syncing() && !self.sync_timer.is_armed() {
            self.begin_sync(cx);
        }
        self.schedule_round(cx);
    }

    /// One follows any other WAL, a checkpoint's too, and every start.
    pub fn schedule_running_xacts(&mut self, cx: &mut Context) {
        let due =
            (self.running_xacts_logged + RUNNING_XACTS_INTERVAL).max(cx.now() + BGWRITER_DELAY);
        cx.arm(&mut self.running_xacts_timer, Alarm::RunningXacts, due);
    }

    /// The background writer's RUNNING_XACTS record: WAL that nobody asked for.
    pub fn log_running_xacts(&mut self, cx: &mut Context) -> Record {
        self.running_xacts_logged = cx.now();
        let important = cx.node.shared.important;
        let record = insert(cx, bytes::RUNNING_XACTS, Content::Bulk);
        cx.node.shared.important = important;
        if cx.wal.is_decoded {
            cx.wal.add(cx.node.files.branch, Index::Snapshots, record);
        }
        self.flush_later(cx, record.end);
        record
    }
}
