//! What clients and operators ask of a server. Each command is checked before it changes anything.

use std::rc::Rc;

use super::backend::{Until, detach_orphan};
use super::checkpointer::{REQUESTED, update_sync_standbys_defined};
use super::context::Outcome;
use super::postmaster::Postmaster;
use super::processes::Processes;
use super::procs::Interrupt;
use super::slots::{Logical, Slot, Slots};
use super::writer;
use crate::kernel::{ClientId, NodeId};
use crate::postgres::facts;
use crate::postgres::syncrep::BackendId;
use crate::postgres::wal::{Action, Content, Index, Lsn, PAGE, Record, bytes};
use crate::scenario::Bytes;
use crate::view::Role;

// Sessions.
impl Postmaster<'_> {
    pub fn read(&mut self, client: ClientId, key: &Bytes) {
        self.processes.backends.read(&mut self.cx, client, key);
    }

    pub fn write(&mut self, client: ClientId, action: Action, key: Bytes, value: Bytes) {
        self.supervise(|Self { cx, processes }| {
            let Processes { backends, writer, checkpointer, .. } = processes;
            let id = backends.begin(cx, client, action, key, value);
            id.map_or(Ok(()), |id| backends.run(cx, writer, checkpointer, id))
        });
    }

    pub fn interrupt(&mut self, id: BackendId, interrupt: Interrupt) {
        self.supervise(|Self { cx, processes }| {
            processes.backends.interrupt(cx, id, interrupt);
            Ok(())
        });
    }

    /// The backend's client is held elsewhere now, or not at all.
    pub fn unpark(&mut self, id: BackendId) {
        self.supervise(|Self { cx, processes }| {
            processes.backends.unpark(cx, id);
            Ok(())
        });
    }

    /// The backend's client has closed its connection.
    pub fn detach(&mut self, id: BackendId) {
        self.supervise(|Self { cx, processes }| {
            processes.backends.detach(cx, id);
            Ok(())
        });
    }

    pub fn query(&mut self, client: ClientId, until: Until) {
        self.processes.backends.begin_query(&mut self.cx, client, until);
    }

    /// With no `interrupt`, the query's client has closed its connection.
    pub fn interrupt_query(&mut self, client: ClientId, interrupt: Option<Interrupt>) {
        let queries = &mut self.processes.backends.queries;
        match interrupt {
            Some(interrupt) => queries.interrupt(&mut self.cx, client, interrupt),
            None => {
                queries.detach(&mut self.cx, client);
                detach_orphan(&mut self.cx, client);
            }
        }
    }

    pub fn vacuum(&mut self) -> Result<(), String> {
        if self.cx.node.role == Role::Standby {
            return Err("cannot execute VACUUM during recovery".into());
        }
        self.supervise(|Self { cx, processes }| {
            let oldest = processes.oldest_xmin(cx);
            processes.backends.vacuum(cx, &mut processes.writer, oldest);
            Ok(())
        });
        Ok(())
    }

    pub fn check_is_writable(&self) -> Result<(), String> {
        match self.cx.node.role {
            Role::Standby => Err("cannot execute INSERT in a read-only transaction".into()),
            _ => Ok(()),
        }
    }

    pub fn set_load(&mut self, sessions: usize, rate: Option<u64>) {
        let word = if sessions > 0 { "on" } else { "off" };
        self.cx.emit(facts::LOAD.at(self.cx.id).word(word).text(sessions.to_string()).shown());
        self.processes.backends.load.set(&mut self.cx, sessions, rate);
    }

    /// A transaction that takes an id, changes nothing and does not wait. The standbys report its
    /// record, and so a new list of names takes effect at once.
    pub fn commit_nothing(&mut self) {
        let record = writer::insert(&mut self.cx, bytes::COMMIT, Content::Bulk);
        self.processes.writer.flush_later(&mut self.cx, record.end);
    }

    /// Writes and flushes `size` bytes, with the checkpoints that would have run on the way.
    pub fn fill(&mut self, size: u64) {
        let end = self.cx.node.files.inserted + size.next_multiple_of(8);
        self.processes.checkpointer.expect_bulk(&mut self.cx, &self.processes.senders, size);
        self.processes.checkpointer.filling = true;
        self.supervise(|this| {
            while this.cx.node.files.inserted < end {
                let cx = &mut this.cx;
                let Processes { writer, checkpointer, .. } = this.processes;
                let to = end.min(checkpointer.trigger(cx)).min(cx.room_ends());
                if to > cx.node.files.inserted {
                    let record = writer::extend(cx, to, Content::Bulk);
                    cx.wal.add_bulk(cx.node.files.branch, record);
                }
                if let Err(full) = cx.need_room(to + bytes::CHECKPOINT + PAGE) {
                    this.flush_at_once()?;
                    return Err(full);
                }
                checkpointer.begin_if_wal_has_grown(cx, writer)?;
                this.flush_at_once()?;
            }
            this.processes.checkpointer.filling = false;
            this.processes.checkpointer.note_activity(&mut this.cx, &mut this.processes.writer);
            Ok(())
        });
    }
}

// Recovery.
impl Postmaster<'_> {
    pub fn promote(&mut self) -> Result<(), String> {
        if self.cx.node.role != Role::Standby {
            return Err("cannot promote server; server is not in standby mode".into());
        }
        if !self.processes.recovery.promoting {
            self.supervise(|Self { cx, processes }| {
                let (recovery, mut peers) = processes.startup();
                recovery.promote(cx, &mut peers)
            });
        }
        Ok(())
    }

    /// `pg_wal_replay_pause` and `pg_wal_replay_resume`.
    pub fn set_replay_paused(&mut self, paused: bool) -> Result<(), String> {
        if self.cx.node.role != Role::Standby {
            return Err("recovery is not in progress".into());
        }
        if self.processes.recovery.promoting {
            return Err("standby promotion is ongoing".into());
        }
        self.supervise(|Self { cx, processes }| {
            let (recovery, mut peers) = processes.startup();
            match (cx.node.shared.replay_paused, paused) {
                (false, true) => recovery.pause(cx),
                (true, false) => recovery.resume(cx, &mut peers)?,
                _ => {}
            }
            Ok(())
        });
        Ok(())
    }

    /// Sets `primary_conninfo`, and reloads.
    pub fn follow(&mut self, upstream: Option<NodeId>, host_name: &str) {
        self.cx.node.upstream = upstream;
        self.cx.node.notice = None;
        self.processes.stream.failures = 0;
        self.cx.emit(facts::FOLLOW.at(self.cx.id).peer(upstream).shown_if(upstream.is_some()));
        // A receiver has its server on its command line.
        if self.cx.node.role == Role::Receiver {
            self.cx.sim.trace.muted = true;
            self.stop();
            self.start();
            self.cx.sim.trace.muted = false;
        }
        self.reload(self.cx.node.settings.clone(), "primary_conninfo", host_name);
    }
}

// The archive.
impl Postmaster<'_> {
    fn check_is_not_in_recovery(&self) -> Result<(), String> {
        if self.cx.node.shared.in_recovery { Err("recovery is in progress".into()) } else { Ok(()) }
    }

    /// `pg_switch_wal`.
    pub fn switch(&mut self) -> Result<(), String> {
        self.check_is_not_in_recovery()?;
        let padding = self.cx.node.files.inserted.segment_end() - self.cx.node.files.inserted;
        if padding == 0 {
            return Ok(());
        }
        self.supervise(|Self { cx, processes }| {
            processes.checkpointer.allow_senders_time_for(cx.now(), padding);
            processes.checkpointer.note_activity(cx, &mut processes.writer);
            processes.writer.switch(cx, "asked")
        });
        Ok(())
    }

    /// `pg_create_restore_point`. Its record is left to the walwriter.
    pub fn mark(&mut self, name: &Rc<str>) -> Result<(), String> {
        self.check_is_not_in_recovery()?;
        if name.len() > 63 {
            return Err("value too long for restore point (maximum 63 characters)".into());
        }
        self.supervise(|Self { cx, processes }| {
            let content = cx.wal.new_mark(name);
            let record = writer::insert(cx, bytes::RESTORE_POINT, content);
            cx.wal.add(cx.node.files.branch, Index::Marks, record);
            cx.wal.add(cx.node.files.branch, Index::Cells, record);
            cx.log(&format!("restore point \"{name}\" created at {}", record.end));
            cx.emit(facts::MARK.at(cx.id).position(record.end).text(name.clone()).shown());
            processes.checkpointer.note_activity(cx, &mut processes.writer);
            processes.writer.flush_later(cx, record.end);
            Ok(())
        });
        Ok(())
    }
}

// Checkpoints and slots.
impl Postmaster<'_> {
    pub fn checkpoint(&mut self) -> Result<(), String> {
        if self.cx.node.checkpointer_held {
            return Err("this would hang: the checkpointer is held".into());
        }
        self.supervise(|Self { cx, processes }| {
            processes.checkpointer.on_request(cx, &mut processes.writer, &mut processes.senders)
        });
        Ok(())
    }

    pub fn hold_checkpointer(&mut self, held: bool) {
        let cx = &mut self.cx;
        if std::mem::replace(&mut cx.node.checkpointer_held, held) != held {
            cx.emit(if held { &facts::HOLD } else { &facts::UNHOLD }.at(cx.id).shown());
            if cx.node.role != Role::Down {
                update_sync_standbys_defined(cx, &mut self.processes.backends.procs);
            }
        }
    }

    pub fn create_slot(&mut self, name: &Rc<str>) -> Result<(), String> {
        let cx = &mut self.cx;
        cx.node.check_slot_can_be_made(name)?;
        let redo = cx.node.control.checkpoint.redo().max(self.processes.checkpointer.redo);
        let mut slot = Slot::new(name.clone(), redo);
        slot.inactive_since = cx.now();
        cx.node.slots.list.push(slot);
        cx.emit(facts::SLOT.at(cx.id).word("create").text(name.clone()).shown());
        Ok(())
    }

    /// `pg_create_logical_replication_slot`. It starts from a snapshot that it logs now.
    pub fn create_logical_slot(&mut self, name: &Rc<str>, failover: bool) -> Result<(), String> {
        let cx = &mut self.cx;
        if !cx.node.control.was_primary {
            return Err("logical slots on a standby are left out of the model".into());
        }
        cx.node.check_slot_can_be_made(name)?;
        if self.processes.backends.xmin(cx)
            < cx.wal.next_xid(cx.node.files.branch, cx.node.files.inserted)
        {
            return Err(
                "this would hang: a logical slot waits for the transactions that are open".into()
            );
        }
        cx.wal.is_decoded = true;
        let mut slot = Slot::new(name.clone(), cx.node.files.inserted);
        cx.emit(facts::SLOT.at(cx.id).word("logical").text(name.clone()).shown());
        if cx.node.role == Role::Primary {
            self.processes.writer.log_running_xacts(cx);
        }
        slot.logical =
            Some(Logical { confirmed: cx.node.files.inserted, failover, ..Logical::default() });
        slot.inactive_since = cx.now();
        cx.node.slots.list.push(slot);
        if cx.node.role == Role::Primary {
            self.supervise(Self::flush_at_once);
        }
        Ok(())
    }

    pub fn drop_slot(&mut self, name: &Rc<str>) -> Result<(), String> {
        let cx = &mut self.cx;
        Slots::check_enabled(cx.node.most_slots())?;
        if self.processes.senders.idle_slot(cx, name)?.is_synced() && cx.node.shared.in_recovery {
            return Err(format!(
                "cannot drop replication slot \"{name}\" This replication slot is being synchronized from the primary server."
            ));
        }
        cx.node.slots.list.retain(|slot| slot.name != *name);
        cx.emit(facts::SLOT.at(cx.id).word("drop").text(name.clone()).shown());
        Ok(())
    }

    /// `pg_replication_slot_advance`. It moves an idle slot, never back and never past the WAL.
    pub fn advance_slot(&mut self, name: &str, to: Lsn) {
        let node = &*self.cx.node;
        let to = to.min(node.files.flushed).min(node.applied());
        let from = self.processes.senders.idle_slot(&self.cx, name).map(|slot| slot.restart_lsn);
        if from.is_ok_and(|from| from < Some(to)) {
            self.cx.node.slots.advance(name, to);
        }
    }

    /// Whether a standby could start to stream from the slot now.
    pub fn is_slot_usable(&self, name: &str) -> bool {
        self.processes.senders.check_slot_is_usable(&self.cx, name).is_ok()
    }
}

// Base backups, and the set-up.
impl Postmaster<'_> {
    /// `pg_basebackup` copies the data over one connection. Over a second it streams the WAL that
    /// is written meanwhile, which a temporary slot holds back. That is beside any `new_slots`.
    pub fn check_can_serve_backup(&self, new_slots: usize) -> Result<(), String> {
        self.processes.senders.check_room_for(&self.cx, 2)?;
        self.cx.node.slots.check_room_for(new_slots + 1, self.cx.node.most_slots())
    }

    /// Mirrors do_pg_backup_start and do_pg_backup_stop. A standby makes a restartpoint. A primary
    /// begins a new segment, checkpoints, and begins a new segment again.
    ///
    /// With `removes`, that checkpoint removes old WAL as any other does. It is over before the
    /// walsenders have sent the first segment's padding, so a standby with no slot is cut off.
    pub fn run_backup(&mut self, target: NodeId, removes: bool) {
        self.processes.checkpointer.filling = true;
        self.supervise(|this| {
            if this.cx.node.control.was_primary {
                this.write_backup_records(removes)?;
            } else if removes {
                let Processes { checkpointer, senders, .. } = this.processes;
                checkpointer.restartpoint(&mut this.cx, senders, REQUESTED);
            } else {
                this.cx.node.control.advance_min_recovery();
            }
            let Processes { senders, backends, .. } = this.processes;
            senders.hear_backup(&mut this.cx, target, &mut backends.procs);
            Ok(())
        });
        self.processes.checkpointer.filling = false;
    }

    fn write_backup_records(&mut self, removes: bool) -> Outcome {
        let start = self.cx.node.files.inserted;
        self.switch_segment()?;
        let Processes { writer, checkpointer, senders, .. } = self.processes;
        let checkpoint = checkpointer.immediate(&mut self.cx, writer, REQUESTED, bytes::CHECKPOINT);
        self.cx.node.control.checkpoint = checkpoint;
        if removes {
            checkpointer.complete(&mut self.cx, senders, checkpoint.end);
        }
        let last = self.switch_segment()?;
        let cx = &mut self.cx;
        if cx.node.is_running() {
            cx.wal.add(cx.node.files.branch, Index::Cells, Record { start, ..last });
        }
        self.processes.checkpointer.allow_senders_time_for(cx.now(), last.end - start);
        Ok(())
    }

    fn switch_segment(&mut self) -> Outcome<Record> {
        let cx = &mut self.cx;
        let record = writer::extend(cx, cx.node.files.inserted.segment_end(), Content::Backup);
        cx.wal.add(cx.node.files.branch, Index::Switches, record);
        self.flush_at_once().and(Ok(record))
    }

    /// Writes the last WAL of the set-up: a record with `parameters`, and a checkpoint.
    pub fn write_setup_records(&mut self, parameters: Content) -> (Record, Record) {
        let Processes { writer, checkpointer, .. } = self.processes;
        let parameters = writer::insert(&mut self.cx, bytes::PARAMETER_CHANGE, parameters);
        (parameters, checkpointer.immediate(&mut self.cx, writer, REQUESTED, bytes::CHECKPOINT))
    }

    /// Leaves behind the WAL and the log lines of the set-up.
    pub fn forget_setup(&mut self) {
        if self.cx.node.is_server() {
            self.processes.checkpointer.remove_old_wal(&mut self.cx, &mut self.processes.senders);
        }
        self.cx.node.log = Default::default();
        // The set-up's checkpoint is news to `archive_timeout`.
        self.cx.node.shared.important = self.cx.node.files.inserted;
        self.supervise(|_| Ok(()));
    }
}
