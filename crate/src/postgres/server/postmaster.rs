//! The postmaster: it starts, reloads and stops the server, and takes it down when a process fails.

use super::backend::end_orphans;
use super::checkpointer::update_sync_standbys_defined;
use super::context::{Context, Outcome};
use super::node::{Control, Death, Kind, SharedMemory};
use super::processes::Processes;
use super::recovery::{self, Recovery};
use super::writer::FlushWaiter;
use crate::postgres::facts;
use crate::postgres::settings::{Number, Settings};
use crate::postgres::wal::{Index, SEGMENT, bytes};
use crate::postgres::world::Side;
use crate::view::Role;

const CRASH_RECOVERY: &str =
    "database system was not properly shut down; automatic recovery in progress";

/// The only way to change a server. It is borrowed for one statement or one event.
pub struct Postmaster<'a> {
    pub(super) cx: Context<'a>,
    pub(super) processes: &'a mut Processes,
}

impl<'a> Postmaster<'a> {
    pub fn new(cx: Context<'a>, processes: &'a mut Processes) -> Self {
        Self { cx, processes }
    }

    /// Lets processes run. Then it takes the server down if one has failed, and otherwise takes a
    /// shutdown as far as it can go. Mirrors PostmasterStateMachine.
    pub(super) fn supervise(&mut self, work: impl FnOnce(&mut Self) -> Outcome) {
        if let Err(fatal) = work(self).and_then(|()| self.tend()) {
            self.cx.report(fatal.severity, &fatal.text);
            self.die(fatal.death);
            self.cx.node.notice = fatal.text.lines().next().map(Into::into);
        }
    }

    #[inline]
    fn tend(&mut self) -> Outcome {
        if self.cx.node.role != Role::Down && self.cx.node.is_server() {
            self.processes.archiver.tend(&mut self.cx);
            self.processes.slot_sync.tend(&mut self.cx);
        }
        self.advance_shutdown()
    }

    /// Wakes a receiver, or a subscriber's apply worker.
    pub(super) fn consume(&mut self) -> Outcome {
        if matches!(self.cx.node.role, Role::Receiver | Role::Subscriber) {
            self.processes.consumer.run(&mut self.cx, &mut self.processes.writer);
        }
        if self.processes.consumer.has_exited {
            self.die(Death::Failed);
        }
        Ok(())
    }

    /// Wakes the startup process.
    pub(super) fn replay(&mut self) -> Outcome {
        let (recovery, mut peers) = self.processes.startup();
        recovery.replay(&mut self.cx, &mut peers)
    }
}

// Starting.
impl Postmaster<'_> {
    /// A start that fails is no refusal: the server logs why and stays down.
    pub fn start(&mut self) {
        let cx = &mut self.cx;
        cx.node.control.standby_signal |= cx.node.upstream.is_some() || cx.node.follows_archive;
        if cx.node.awaits_copy {
            cx.node.starting = true;
            return cx.emit(facts::START.at(cx.id).word("copying").shown_if(false));
        }
        if cx.node.has_orphan {
            return self.fail_to_start("pre-existing shared memory block is still in use");
        }
        if let Some(defect) = cx.node.control.defect {
            return self.fail_to_start(defect);
        }
        if !cx.node.is_server() {
            return self.start_consumer();
        }
        // Recovery after a crash begins by syncing what survived.
        // So does a standby whose first segment comes from the archive.
        let Control { checkpoint, copied, clean, .. } = cx.node.control;
        let timeline = cx.wal.timeline(cx.node.files.branch, checkpoint.end);
        let fetches = cx.archive().is_some_and(|archive| {
            archive.find(timeline, checkpoint.redo().segment_start()).is_some()
        });
        cx.node.starting =
            cx.is_stalled() && (copied || !clean || (fetches && cx.node.is_follower()));
        if cx.node.starting {
            return cx.emit(facts::START.at(cx.id).word("stalled").shown());
        }
        cx.node.notice = None;
        if cx.node.settings.fsync && !cx.node.control.clean {
            cx.node.files.unsynced_from = None;
        }
        let word = if cx.node.control.clean { "clean" } else { "recovery" };
        if let Err(error) = self.start_up() {
            return self.fail_to_start(&error);
        }
        let cx = &mut self.cx;
        cx.node.control.clean = false;
        cx.node.control.copied = false;
        cx.emit(facts::START.at(cx.id).word(word).shown());
        update_sync_standbys_defined(cx, &mut self.processes.backends.procs);
        self.supervise(Self::replay);
    }

    fn start_consumer(&mut self) {
        let cx = &mut self.cx;
        let role = if cx.node.feed().is_some() { Role::Subscriber } else { Role::Receiver };
        // A subscriber that has crashed recovers first, which takes a sync.
        cx.node.starting = role == Role::Subscriber && cx.is_stalled() && !cx.node.control.clean;
        if cx.node.starting {
            return cx.emit(facts::START.at(cx.id).word("stalled").shown());
        }
        if !std::mem::take(&mut cx.node.control.clean) && role == Role::Subscriber {
            cx.log(CRASH_RECOVERY);
        }
        (cx.node.role, cx.node.notice) = (role, None);
        cx.node.shared.fixed = cx.node.settings.fixed();
        cx.emit(facts::START.at(cx.id).word(role.word()).shown());
        self.supervise(Self::consume);
    }

    fn start_up(&mut self) -> Result<(), String> {
        let cx = &mut self.cx;
        if cx.setting(Number::MaxWalSize) < 2 * SEGMENT {
            return Err("\"max_wal_size\" must be at least twice \"wal_segment_size\"".into());
        }
        cx.node.shared =
            SharedMemory { fixed: cx.node.settings.fixed(), ..SharedMemory::default() };
        *self.processes = Processes::new(cx);
        cx.node.slots.list.iter_mut().for_each(|slot| slot.inactive_since = cx.sim.now());
        cx.log(match (cx.node.control.clean, cx.node.control.was_primary) {
            (true, _) => "database system was shut down",
            (false, false) => "database system was interrupted while in recovery",
            (false, true) => CRASH_RECOVERY,
        });
        if cx.node.slots.check_room_for(0, cx.setting(Number::MaxReplicationSlots)).is_err() {
            return Err("too many replication slots active before shutdown".into());
        }
        let Processes { recovery, writer, checkpointer, senders, .. } = self.processes;
        if cx.node.control.standby_signal || cx.node.control.restore.is_some() {
            *recovery = Recovery::enter(cx)?;
            return Ok(());
        }
        if !cx.node.control.clean {
            recovery::recover_from_crash(cx, writer, checkpointer, senders)?;
        }
        recovery::open_for_writes(cx, writer, senders);
        Ok(())
    }

    fn fail_to_start(&mut self, error: &str) {
        self.clear_memory();
        let cx = &mut self.cx;
        let words = error.lines().next().unwrap_or_default();
        cx.report("FATAL", error);
        cx.node.outage = (Death::Failed.word(), cx.now());
        cx.node.notice = Some(words.into());
        cx.emit(facts::START_FAILED.at(cx.id).text(words).shown());
    }

    fn clear_memory(&mut self) -> Processes {
        self.cx.node.shared = SharedMemory::default();
        self.cx.node.slots.fall_back();
        std::mem::take(self.processes)
    }

    /// `postgres --single` on a stopped server, which recovers it from a crash and shuts it down.
    pub fn run_single_user(&mut self) -> Result<(), String> {
        let control = &self.cx.node.control;
        if control.standby_signal || control.restore.is_some() {
            return Err("postgres single-user mode in target cluster failed: \
                        standby mode is not supported by single-user servers"
                .into());
        }
        let Processes { writer, checkpointer, senders, .. } = self.processes;
        recovery::recover_from_crash(&mut self.cx, writer, checkpointer, senders)?;
        self.clear_memory();
        self.cx.node.control.clean = true;
        self.cx.node.life += 1;
        Ok(())
    }

    /// `ALTER SYSTEM SET` has made `settings`; a running server reloads them.
    pub fn reload(&mut self, settings: Settings, name: &str, value: &str) {
        let cx = &mut self.cx;
        let changed = cx.node.settings.show(name) != settings.show(name);
        cx.node.settings = settings;
        cx.wal.longest_delay = cx.wal.longest_delay.max(cx.setting(Number::ApplyDelay));
        if cx.node.role == Role::Subscriber {
            return self.supervise(Self::consume);
        }
        if !cx.node.is_live() {
            return;
        }
        cx.log("received SIGHUP, reloading configuration files");
        if changed && Settings::needs_restart(name) {
            cx.log(&format!(
                "parameter \"{name}\" cannot be changed without restarting the server"
            ));
        } else if changed {
            cx.log(&format!("parameter \"{name}\" changed to \"{value}\""));
        }
        let Processes {
            backends, stream, writer, checkpointer, senders, archiver, slot_sync, ..
        } = self.processes;
        checkpointer.reload(cx);
        senders.reload(cx);
        senders.wake_logical(cx);
        archiver.reload(cx);
        slot_sync.reload(cx);
        stream.reload(cx, writer);
        update_sync_standbys_defined(cx, &mut backends.procs);
        writer.reload(cx);
        self.supervise(|Self { cx, processes }| {
            let (recovery, mut peers) = processes.startup();
            recovery.reload(cx, &mut peers)
        });
    }
}

// Stopping.
impl Postmaster<'_> {
    /// `pg_ctl stop -m fast`.
    pub fn stop(&mut self) {
        match self.cx.node.role {
            Role::Receiver => return self.die(Death::Stopped),
            Role::Subscriber => {
                self.cx.emit(facts::STOP.at(self.cx.id).shown_if(self.cx.is_stalled()));
                self.cx.node.role = Role::Stopping;
                self.processes.consumer.hang_up(&mut self.cx);
                return self.supervise(|_| Ok(()));
            }
            _ => {}
        }
        if !self.cx.node.is_live() {
            return;
        }
        self.supervise(|Self { cx, processes }| {
            cx.log("received fast shutdown request");
            cx.emit(facts::STOP.at(cx.id).shown());
            processes.backends.terminate_all(cx);
            cx.node.role = Role::Stopping;
            processes.recovery.stop();
            processes.stream.stop(cx, &processes.writer);
            processes.writer.running_xacts_timer.cancel();
            processes.checkpointer.cancel_timers();
            Ok(())
        });
    }

    /// Once the sessions have ended comes the last checkpoint, and once the walsenders have sent
    /// it the server is down.
    #[inline(always)]
    pub(super) fn advance_shutdown(&mut self) -> Outcome {
        if self.cx.node.role == Role::Stopping { self.shut_down() } else { Ok(()) }
    }

    #[cold]
    fn shut_down(&mut self) -> Outcome {
        if !self.cx.node.is_server() {
            // A subscriber's last checkpoint syncs all that it has applied.
            if !self.cx.is_stalled() {
                self.processes.consumer.rows_synced(&mut self.cx);
                self.cx.node.control.clean = true;
                self.die(Death::Stopped);
            }
            return Ok(());
        }
        let Processes { backends, recovery, writer, senders, .. } = self.processes;
        let shared = &self.cx.node.shared;
        let syncing = shared.in_recovery && (writer.is_syncing() || recovery.has_selected);
        if !shared.last_checkpoint_begun && !syncing && backends.procs.is_empty() {
            if senders.finish_logical(&mut self.cx) {
                self.begin_last_checkpoint()?;
            } else if !writer.is_syncing()
                && self.cx.node.files.flushed < self.cx.node.files.inserted
            {
                let end = self.cx.node.files.inserted;
                writer.flush_for(&mut self.cx, FlushWaiter::Other, end)?;
            }
        }
        let node = &*self.cx.node;
        let checkpointed =
            node.shared.in_recovery || node.control.checkpoint.end == node.files.inserted;
        if !(node.shared.last_checkpoint_begun && checkpointed) {
            return Ok(());
        }
        // `pg_control` says so from now on, so a crash while the walsenders finish needs no recovery.
        self.cx.node.control.clean = true;
        if self.processes.archiver.finish(&mut self.cx) && self.processes.senders.list.is_empty() {
            self.cx.log("database system is shut down");
            self.die(Death::Stopped);
        }
        Ok(())
    }

    fn begin_last_checkpoint(&mut self) -> Outcome {
        let cx = &mut self.cx;
        let Processes { writer, checkpointer, senders, .. } = self.processes;
        if !senders.begin_stopping(cx) {
            return Ok(());
        }
        let cause = "shutdown immediate";
        cx.log("shutting down");
        cx.node.shared.last_checkpoint_begun = true;
        if cx.node.shared.in_recovery {
            checkpointer.restartpoint(cx, senders, cause);
            senders.wake(cx);
            return Ok(());
        }
        if cx.node.is_archiving() {
            writer.switch(cx, "shutdown")?;
        }
        let record = checkpointer.immediate(cx, writer, cause, bytes::SHUTDOWN_CHECKPOINT);
        cx.wal.add(cx.node.files.branch, Index::Cells, record);
        writer.flush_for(cx, FlushWaiter::Checkpointer, record.end)
    }

    /// `pg_ctl stop -m immediate`.
    pub fn crash(&mut self) {
        self.cx.log("received immediate shutdown request");
        self.die(Death::Crashed);
    }

    /// `kill -9` of the postmaster.
    pub fn kill(&mut self) {
        self.die(Death::Killed);
    }

    /// The host's power has failed. Its connections are the world's to deal with.
    pub fn lose_power(&mut self) {
        self.die(Death::Powerloss);
        end_orphans(&mut self.cx, false);
    }

    /// All processes end. WAL buffers are lost; without power, so is the OS cache.
    fn die(&mut self, death: Death) {
        self.cx.emit(facts::DOWN.at(self.cx.id).word(death.word()).shown());
        self.cx.node.outage_fact = self.cx.sim.trace.cause();
        // A process that hangs in a sync cannot notice that its postmaster is gone.
        let hangs = self.cx.is_stalled() && self.processes.writer.is_syncing();
        self.cx.node.has_orphan = death == Death::Killed && hangs;
        if self.cx.node.has_orphan {
            self.processes.backends.leave_orphans(&mut self.cx);
        }
        let Processes { backends, stream, .. } = self.clear_memory();
        let cx = &mut self.cx;
        backends.die(cx, death);
        if let Kind::Subscriber { feed, durable } = &mut cx.node.kind {
            *feed = durable.clone();
        }
        let files = &mut cx.node.files;
        if death == Death::Powerloss {
            files.written = files.flushed;
        }
        files.inserted = files.written;
        if !cx.node.control.was_primary {
            files.branch = cx.wal.locate(files.branch, files.written);
        }
        if cx.node.is_writing() {
            cx.wal.branches[cx.node.files.branch].flushed = cx.node.files.flushed;
        }
        if death == Death::Powerloss {
            cx.node.lose_unsynced(cx.wal);
        }
        cx.node.role = Role::Down;
        cx.node.outage = (death.word(), cx.now());
        cx.node.life += 1;
        cx.node.starting = false;
        cx.node.notice = None;
        if let Some(orphan) = stream.receiver.filter(|_| cx.node.has_orphan) {
            cx.abandon(orphan.connection, Side::Caller);
        }
        if death != Death::Powerloss {
            cx.close_all();
        }
    }
}
