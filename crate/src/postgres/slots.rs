//! Physical replication slots. They belong to one node: no backup, rewind or promotion moves them.

use std::rc::Rc;

use super::facts;
use super::lsn::{Lsn, SEGMENT, segment_start};
use super::node::{DataDirectory, Node};
use super::server::Server;
use super::settings::Number;

const MAX_REPLICATION_SLOTS: usize = 10;

#[derive(Clone)]
pub struct Slot {
    pub name: Rc<str>,
    /// Absent once the slot is invalidated.
    pub restart_lsn: Option<Lsn>,
}

pub fn check_name(name: &str) -> Result<(), String> {
    let fault = match name.len() {
        0 => "is too short",
        64.. => "is too long",
        _ if name.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_')) => return Ok(()),
        _ => "contains invalid character",
    };
    Err(format!("replication slot name \"{name}\" {fault}"))
}

impl DataDirectory {
    pub fn slot(&self, name: &str) -> Option<&Slot> {
        self.slots.iter().find(|slot| &*slot.name == name)
    }

    pub fn advance_slot(&mut self, name: &str, flushed: Lsn) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| &*slot.name == name) {
            slot.restart_lsn = slot.restart_lsn.and(Some(flushed));
        }
    }
}

impl Node {
    /// The oldest segment that `wal_keep_size` and the slots that `count` ask for. Mirrors KeepLogSeg.
    pub fn keep_from(&self, counts: impl Fn(&Slot) -> bool) -> Lsn {
        let current = segment_start(self.data.inserted);
        let back = |number| current.saturating_sub(segment_start(self.settings[number]));
        let wanted =
            self.data.slots.iter().filter(|slot| counts(slot)).filter_map(|s| s.restart_lsn);
        let by_slots = wanted.min().map_or(current, segment_start);
        by_slots.max(back(Number::MaxSlotWalKeepSize)).min(back(Number::WalKeepSize))
    }

    /// Mirrors GetWALAvailability.
    pub fn wal_status(&self, slot: &Slot) -> &'static str {
        let usual = segment_start(self.settings[Number::MaxWalSize]) + SEGMENT;
        match slot.restart_lsn {
            None => "lost",
            Some(lsn) if lsn < self.keep_from(|_| true) => "unreserved",
            Some(lsn) if lsn + usual < segment_start(self.data.inserted) => "extended",
            Some(_) => "reserved",
        }
    }

    /// The index of the walsender that uses a slot.
    pub fn slot_user(&self, name: &str) -> Option<usize> {
        self.memory.senders.iter().position(|sender| sender.slot.as_deref() == Some(name))
    }
}

impl Server<'_> {
    pub fn check_slot_can_be_made(&self, name: &str) -> Result<(), String> {
        check_name(name)?;
        match self.node.data.slot(name) {
            Some(_) => Err(format!("replication slot \"{name}\" already exists")),
            None if self.node.data.slots.len() < MAX_REPLICATION_SLOTS => Ok(()),
            None => Err("all replication slots are in use".into()),
        }
    }

    pub fn create_slot(&mut self, name: &Rc<str>) -> Result<(), String> {
        self.check_slot_can_be_made(name)?;
        let redo = self.node.data.checkpoint.redo().max(self.node.memory.checkpointer.redo);
        self.node.data.slots.push(Slot { name: name.clone(), restart_lsn: Some(redo) });
        self.emit(facts::SLOT.at(self.id).word("create").text(name.clone()).shown());
        Ok(())
    }

    pub fn drop_slot(&mut self, name: &Rc<str>) -> Result<(), String> {
        self.acquire_slot(name)?;
        self.node.data.slots.retain(|slot| slot.name != *name);
        self.emit(facts::SLOT.at(self.id).word("drop").text(name.clone()).shown());
        Ok(())
    }

    /// A dead peer keeps its slot until its walsender times out.
    fn acquire_slot(&self, name: &str) -> Result<&Slot, String> {
        if let Some(at) = self.node.slot_user(name) {
            let pid = self.pid(self.node.memory.senders[at].connection);
            return Err(format!("replication slot \"{name}\" is active for PID {pid}"));
        }
        self.node
            .data
            .slot(name)
            .ok_or_else(|| format!("replication slot \"{name}\" does not exist"))
    }

    pub fn check_slot_is_usable(&self, name: &str) -> Result<(), String> {
        match self.acquire_slot(name)?.restart_lsn {
            Some(_) => Ok(()),
            None => Err(format!(
                "can no longer access replication slot \"{name}\"\n\
                 DETAIL:  This replication slot has been invalidated due to \"wal_removed\"."
            )),
        }
    }

    /// Mirrors InvalidateObsoleteReplicationSlots. There is no way back for such a slot.
    pub fn invalidate_slots_before(&mut self, cut: Lsn) {
        for at in 0..self.node.data.slots.len() {
            let slot = &mut self.node.data.slots[at];
            let Some(lsn) = slot.restart_lsn.take_if(|lsn| *lsn < cut) else { continue };
            let name = slot.name.clone();
            if let Some(user) = self.node.slot_user(&name) {
                let pid = self.pid(self.node.memory.senders[user].connection);
                self.log(&format!(
                    "terminating process {pid} to release replication slot \"{name}\""
                ));
                self.fail_sender(
                    user,
                    "FATAL",
                    "terminating connection due to administrator command",
                );
            }
            let line = format!("invalidating obsolete replication slot \"{name}\"");
            self.log(&line);
            self.emit(facts::SLOT_LOST.at(self.id).position(lsn).text(line).shown());
        }
    }
}
