//! Hands each event to the process that it is for, and passes on what that process has to tell the
//! ones above it.

use super::backend::end_orphans;
use super::context::Outcome;
use super::postmaster::Postmaster;
use super::processes::Processes;
use super::writer::FlushWaiter;
use crate::kernel::NodeId;
use crate::postgres::event::{Alarm, Wakeup};
use crate::postgres::facts;
use crate::postgres::world::ConnectionId;

impl Postmaster<'_> {
    pub fn on_wakeup(&mut self, wakeup: Wakeup) {
        self.supervise(|this| {
            let cx = &mut this.cx;
            let Processes { backends, writer, checkpointer, .. } = this.processes;
            match wakeup {
                Wakeup::Latch(id) => backends.run(cx, writer, checkpointer, id)?,
                Wakeup::StatementTimeout(id) => backends.statement_timed_out(cx, id),
                Wakeup::LoadTurn => backends.load_turn(cx, writer, checkpointer)?,
                Wakeup::Alarm(alarm) if this.processes.timer(alarm).fires(cx.now()) => {
                    this.ring(alarm)?
                }
                Wakeup::Alarm(_) => {}
            }
            Ok(())
        });
    }

    fn ring(&mut self, alarm: Alarm) -> Outcome {
        let cx = &mut self.cx;
        let (recovery, mut peers) = self.processes.startup();
        match alarm {
            Alarm::Synced => self.synced()?,
            Alarm::WalWriter => peers.writer.round(cx)?,
            Alarm::RunningXacts => {
                let record = peers.writer.log_running_xacts(cx);
                self.processes.backends.note_running(cx, record);
            }
            Alarm::Senders => peers.senders.check_timeouts(cx),
            Alarm::Receiver if peers.stream.check_timeouts(cx, peers.writer) => self.receive()?,
            Alarm::Receiver => {}
            Alarm::Replayed => recovery.replayed(cx, &mut peers)?,
            Alarm::ApplyDelay => self.replay()?,
            Alarm::Retry => {
                recovery.source.retry(cx, peers.stream);
                if cx.has_archive() {
                    self.replay()?;
                }
            }
            Alarm::Conflict => recovery.check_conflict(cx, &mut peers)?,
            Alarm::Archiver => self.processes.archiver.run(cx),
            Alarm::ArchiveTimeout => {
                if self.processes.archiver.times_out(cx) {
                    self.processes.writer.switch(cx, "timeout")?;
                }
            }
            Alarm::Queries => self.processes.backends.end_due_queries(cx),
            Alarm::Feedback => {
                let xmin = self.processes.oldest_xmin(cx);
                self.processes.stream.feed_back(cx, &self.processes.writer, xmin);
            }
            Alarm::SlotSync => self.processes.slot_sync.on_timer(cx),
            Alarm::Consumer => self.consume()?,
            Alarm::CheckpointDue => {
                peers.checkpointer.on_schedule(cx, peers.writer, peers.senders)?
            }
            Alarm::CheckpointWritten => peers.checkpointer.pages_written(cx, peers.writer)?,
            Alarm::Removal => peers.checkpointer.remove_old_wal(cx, peers.senders),
        }
        Ok(())
    }

    /// Something has arrived from a standby, or from a server that wants to be one.
    pub fn on_call(&mut self, connection: ConnectionId, standby: NodeId) {
        self.supervise(|Self { cx, processes }| {
            processes.senders.serve(cx, connection, standby, &mut processes.backends.procs);
            Ok(())
        });
    }

    /// Something has arrived from the upstream.
    pub fn on_stream(&mut self, connection: ConnectionId) {
        self.supervise(|this| {
            if this.processes.slot_sync.uses(connection) {
                this.processes.slot_sync.receive(&mut this.cx);
                return Ok(());
            }
            if this.cx.node.is_server() { this.receive() } else { this.consume() }
        });
    }

    /// A socket that was full takes more.
    pub fn on_room(&mut self) {
        self.supervise(|this| {
            // A walsender hears of a shutdown before it fills its socket again.
            this.advance_shutdown()?;
            this.processes.senders.wake(&mut this.cx);
            Ok(())
        });
    }

    /// Takes the CPU from the walsenders of the `chosen` standbys, and gives it back to the others.
    pub fn deschedule_walsenders(&mut self, chosen: &[NodeId]) {
        for sender in &mut self.processes.senders.list {
            sender.is_descheduled = chosen.contains(&sender.standby);
        }
        self.on_room();
    }

    pub fn deschedule_archiver(&mut self, is_descheduled: bool) {
        self.supervise(|Self { cx, processes }| {
            processes.archiver.deschedule(cx, is_descheduled);
            Ok(())
        });
    }

    /// A spread checkpoint finds that it has no more pages to write.
    pub fn hasten_checkpoint(&mut self) {
        self.supervise(|Self { cx, processes }| {
            processes.checkpointer.pages_written(cx, &mut processes.writer)
        });
    }

    /// The host's disk works again.
    pub fn on_unstall(&mut self) {
        self.cx.node.has_orphan = false;
        end_orphans(&mut self.cx, true);
        if self.cx.node.starting {
            return self.start();
        }
        self.supervise(|Self { cx, processes }| {
            let (recovery, mut peers) = processes.startup();
            peers.writer.unstall(cx);
            recovery.unstall(cx, &mut peers)
        });
    }

    fn receive(&mut self) -> Outcome {
        let Processes { stream, writer, checkpointer, .. } = self.processes;
        if stream.receive(&mut self.cx, writer, checkpointer) { self.replay() } else { Ok(()) }
    }

    /// For what the format says takes no time, such as a backup. The disk must not be stalled.
    pub(super) fn flush_at_once(&mut self) -> Outcome {
        self.processes.writer.sync_timer.cancel();
        self.cx.node.files.written = self.cx.node.files.inserted;
        self.synced()
    }

    fn synced(&mut self) -> Outcome {
        let (cx, Processes { writer, consumer, archiver, .. }) =
            (&mut self.cx, &mut *self.processes);
        let before = cx.node.files.flushed;
        let has_synced = writer.end_sync(cx);
        if has_synced && !cx.node.is_server() {
            // A receiver does not sync all that it has written.
            cx.node.files.flushed = before;
            consumer.synced(cx);
            return self.consume();
        }
        if has_synced {
            cx.node.shared.latest_batch = before;
            archiver.tend(cx);
        }
        match has_synced {
            false => Ok(()),
            true if self.cx.node.shared.in_recovery => self.standby_flushed(),
            true => self.primary_flushed(),
        }
    }

    fn primary_flushed(&mut self) -> Outcome {
        let flushed = self.cx.node.files.flushed;
        let cause = self.cx.sim.emit(facts::FLUSHED.at(self.cx.id).position(flushed));
        self.processes.senders.wake(&mut self.cx);
        while self.processes.writer.has_waiters() {
            let cx = &mut self.cx;
            let Processes { backends, writer, checkpointer, senders, .. } = self.processes;
            cx.sim.trace.resume(cause);
            match writer.release(cx, flushed)? {
                Some((_, FlushWaiter::Backend(id))) => backends.flushed(cx, id),
                Some((end, FlushWaiter::Checkpointer)) => checkpointer.complete(cx, senders, end),
                Some((_, FlushWaiter::Other)) => {}
                None => break,
            }
            self.advance_shutdown()?;
        }
        Ok(())
    }

    fn standby_flushed(&mut self) -> Outcome {
        self.processes.stream.flushed(&mut self.cx, &self.processes.writer);
        let cause = self.cx.sim.trace.cause();
        self.processes.senders.wake(&mut self.cx);
        self.cx.sim.trace.resume(cause);
        self.replay()?;
        self.cx.sim.trace.resume(cause);
        self.processes.stream.reply_if_due(&mut self.cx, &self.processes.writer);
        if self.processes.stream.receiver.is_some() { self.receive() } else { Ok(()) }
    }
}
