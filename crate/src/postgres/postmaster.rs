//! Starting, reloading, stopping and dying.

use super::backend::{Interrupt, Stage};
use super::checkpointer::Checkpointer;
use super::event::Alarm;
use super::facts;
use super::flush::{FlushWaiter, Flusher};
use super::lsn::{self, SEGMENT, bytes};
use super::network::Side;
use super::node::Memory;
use super::server::Server;
use super::settings::{Number, Settings};
use super::syncrep::Exit;
use super::wal::{Content, Index};
use super::walsender::SenderState;
use crate::model::Answer;
use crate::view::Role;

impl Server<'_> {
    /// A start that fails is no refusal: the server logs why and stays down.
    pub fn start(&mut self) {
        self.network.power_on(self.sim, self.id);
        let data = &mut self.node.data;
        data.standby_signal |= self.node.upstream.is_some();
        // Recovery after a crash begins by syncing what survived.
        self.node.starting = self.node.disk.stalled && (data.copied || !data.clean);
        if self.node.starting {
            return self.emit(facts::START.at(self.id).word("stalled").shown());
        }
        self.node.notice = None;
        let word = if self.node.data.clean { "clean" } else { "recovery" };
        if let Err(error) = self.start_up() {
            self.report("FATAL", &error);
            self.node.memory = Memory::default();
            self.node.outage = ("failed", self.now());
            let words = error.lines().next().unwrap_or_default();
            self.node.notice = Some(words.into());
            return self.emit(facts::START_FAILED.at(self.id).text(words).shown());
        }
        (self.node.data.clean, self.node.data.copied) = (false, false);
        self.emit(facts::START.at(self.id).word(word).shown());
        self.update_sync_standbys_defined();
        self.replay();
    }

    fn start_up(&mut self) -> Result<(), String> {
        if self.setting(Number::MaxWalSize) < 2 * SEGMENT {
            return Err("\"max_wal_size\" must be at least twice \"wal_segment_size\"".into());
        }
        self.node.memory = Memory {
            max_wal_senders: self.setting(Number::MaxWalSenders),
            flusher: Flusher::new(self.now()),
            checkpointer: Checkpointer::new(self.node.data.checkpoint, self.now()),
            ..Memory::default()
        };
        match (self.node.data.clean, self.node.data.was_primary) {
            (true, _) => self.log("database system was shut down"),
            (false, false) => self.log("database system was interrupted while in recovery"),
            (false, true) => {
                self.log(
                    "database system was not properly shut down; automatic recovery in progress",
                );
            }
        }
        if self.node.upstream.is_some() {
            self.enter_recovery()?;
            self.node.role = Role::Standby;
            return Ok(());
        }
        if !self.node.data.clean {
            self.recover_from_crash()?;
        }
        self.node.role = Role::Primary;
        self.open_for_writes();
        Ok(())
    }

    /// Syncs and replays all WAL that survived, and ends with a checkpoint on the same timeline.
    /// Commits that were waiting for a standby are now simply there.
    pub fn recover_from_crash(&mut self) -> Result<(), String> {
        let data = &self.node.data;
        let (end, room) = (data.written, self.node.room_ends());
        if lsn::after(end, bytes::SHUTDOWN_CHECKPOINT) > room {
            return Err(self.no_space_line());
        }
        if self.wal.branches[data.branch].end != end {
            self.node.data.branch = self.wal.fork(data.branch, end, None);
        }
        let cause = "end-of-recovery immediate wait";
        let checkpoint = self.immediate_checkpoint(cause, bytes::SHUTDOWN_CHECKPOINT);
        self.node.data.end_at(checkpoint.end);
        self.checkpoint_flushed(checkpoint.end);
        Ok(())
    }

    /// The end of a primary's start, and of a promotion.
    pub fn open_for_writes(&mut self) {
        let (data, content) =
            (&self.node.data, Content::MaxWalSenders(self.node.memory.max_wal_senders));
        let last = self.wal.last(Index::Parameters, data.branch, data.inserted);
        if last.is_some_and(|last| last.content != content) {
            let record = self.insert(bytes::PARAMETER_CHANGE, content);
            self.wal.add(self.node.data.branch, Index::Parameters, record);
        }
        self.node.data.end_at(self.node.data.inserted);
        self.log("database system is ready to accept connections");
        self.schedule_running_xacts();
        self.wake_senders();
    }

    /// `ALTER SYSTEM SET` has made `settings`; a running server reloads them.
    pub fn reload(&mut self, settings: Settings, name: &str, value: &str) {
        let changed = self.node.settings.show(name) != settings.show(name);
        self.node.settings = settings;
        self.wal.longest_delay = self.wal.longest_delay.max(self.setting(Number::ApplyDelay));
        if !self.node.takes_connections() {
            return;
        }
        self.log("received SIGHUP, reloading configuration files");
        if changed && matches!(name, "max_wal_senders" | "recovery_target_timeline") {
            self.log(&format!(
                "parameter \"{name}\" cannot be changed without restarting the server"
            ));
        } else if changed {
            self.log(&format!("parameter \"{name}\" changed to \"{value}\""));
        }
        if self.is_armed(Alarm::CheckpointDue) {
            self.disarm(Alarm::CheckpointDue);
            self.schedule_timed_checkpoint();
        }
        self.assign_priorities();
        self.arm_sender_timers();
        self.reload_receiver();
        self.update_sync_standbys_defined();
        if self.node.role == Role::Standby {
            self.reload_recovery();
        } else {
            self.reload_walwriter();
        }
    }

    /// `pg_ctl stop -m fast`.
    pub fn stop(&mut self) {
        self.log("received fast shutdown request");
        self.emit(facts::STOP.at(self.id).shown());
        self.set_load(0, None);
        // Those behind a row lock go first, so that none gets the lock of one that is ended.
        for blocked in [true, false] {
            let backends = self.node.memory.backends.iter();
            let chosen =
                backends.filter(|(_, backend)| (backend.stage == Stage::Blocked) == blocked);
            for id in chosen.map(|(id, _)| id).collect::<Vec<_>>() {
                self.interrupt(id, Interrupt::Terminate);
            }
        }
        self.node.role = Role::Stopping;
        self.abandon_replay();
        self.stop_receiver();
        for alarm in
            [Alarm::RunningXacts, Alarm::CheckpointDue, Alarm::CheckpointWritten, Alarm::Retry]
        {
            self.disarm(alarm);
        }
        self.continue_shutdown();
    }

    /// Once the sessions have ended: the last checkpoint, and the walsenders' last round.
    pub fn continue_shutdown(&mut self) {
        let memory = &mut self.node.memory;
        let syncing =
            memory.in_recovery && (memory.flusher.sync.is_some() || memory.recovery.has_selected);
        let busy = syncing || !memory.backends.is_empty();
        if self.node.role != Role::Stopping || memory.last_checkpoint_begun || busy {
            return;
        }
        for at in (0..memory.senders.len()).rev() {
            match &mut self.node.memory.senders[at].state {
                SenderState::Startup => self.end_sender(at),
                state => *state = SenderState::Stopping,
            }
        }
        self.log("shutting down");
        if self.node.memory.in_recovery {
            self.restartpoint("shutdown immediate");
            self.node.data.min_recovery = self.node.data.replayed;
            self.node.memory.last_checkpoint_begun = true;
            self.wake_senders();
            self.go_down_if_drained();
        } else {
            self.node.memory.last_checkpoint_begun = true;
            let record =
                self.immediate_checkpoint("shutdown immediate", bytes::SHUTDOWN_CHECKPOINT);
            self.wal.add(self.node.data.branch, Index::Cells, record);
            self.flush_for(FlushWaiter::Checkpointer, record.end);
        }
    }

    pub fn go_down_if_drained(&mut self) {
        let (memory, data) = (&self.node.memory, &self.node.data);
        let checkpointed = memory.in_recovery || data.checkpoint.end == data.inserted;
        if memory.last_checkpoint_begun && checkpointed && memory.senders.is_empty() {
            self.node.data.clean = true;
            self.log("database system is shut down");
            self.die("stopped", "");
        }
    }

    /// `pg_ctl stop -m immediate`.
    pub fn crash(&mut self) {
        self.log("received immediate shutdown request");
        self.die("crashed", "terminating connection due to immediate shutdown command");
    }

    pub fn no_space_line(&self) -> String {
        format!(
            "could not write to file \"pg_wal/xlogtemp.{}\": No space left on device",
            self.pid(0)
        )
    }

    pub fn panic_on_full_disk(&mut self) {
        let line = self.no_space_line();
        self.report("PANIC", &line);
        self.die("disk_full", "terminating connection because of crash of another server process");
        self.node.notice = Some(line.into());
    }

    /// All processes end. WAL buffers are lost; without power, so is the OS cache.
    pub fn die(&mut self, cause: &'static str, warning: &str) {
        let powerloss = cause == "powerloss";
        self.emit(facts::DOWN.at(self.id).word(cause).shown());
        if cause == "killed" {
            let queues = self.node.memory.syncrep.queues.clone();
            for (_, id) in queues.iter().flat_map(|queue| &queue.waiters) {
                self.note_wait(*id, "exit", Exit::PostmasterDied.word());
                if let Some(client) = self.node.memory.backends[*id].listener() {
                    self.clients.list[client].last.exit = Some(Exit::PostmasterDied);
                }
            }
        }
        let memory = std::mem::take(&mut self.node.memory);
        for (_, backend) in memory.backends.iter() {
            if let Some(statement) = &backend.statement {
                self.tell(statement, Answer::Nothing, warning);
            }
        }
        let data = &mut self.node.data;
        data.written = if powerloss { data.flushed } else { data.written };
        data.inserted = data.written;
        if !data.was_primary {
            data.branch = self.wal.locate(data.branch, data.written);
        }
        (self.node.role, self.node.outage) = (Role::Down, (cause, self.sim.now()));
        (self.node.life, self.node.starting, self.node.notice) = (self.node.life + 1, false, None);
        // A walreceiver that hangs in a sync cannot notice that its postmaster is gone.
        let hangs = cause == "killed" && self.node.disk.stalled && memory.flusher.sync.is_some();
        if let Some(orphan) = memory.receiver.filter(|_| hangs) {
            self.network.close(self.sim, orphan.connection, Side::Standby, true);
        }
        self.network.close_all(self.sim, self.id, powerloss);
    }
}
