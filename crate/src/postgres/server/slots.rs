//! Physical replication slots. They belong to one node: no backup, rewind or promotion moves them.

use std::rc::Rc;

use crate::postgres::settings::{Number, Settings, check_slot_name};
use crate::postgres::wal::{Lsn, SEGMENT, whole_segments};

const MAX_REPLICATION_SLOTS: usize = 10;

#[derive(Clone)]
pub struct Slot {
    pub name: Rc<str>,
    /// Absent once the slot is invalidated.
    pub restart_lsn: Option<Lsn>,
}

#[derive(Clone, Default)]
pub struct Slots {
    pub list: Vec<Slot>,
}

impl Slots {
    pub fn get(&self, name: &str) -> Option<&Slot> {
        self.list.iter().find(|slot| &*slot.name == name)
    }

    pub fn check_can_be_made(&self, name: &str) -> Result<(), String> {
        check_slot_name(name)?;
        match self.get(name) {
            Some(_) => Err(format!("replication slot \"{name}\" already exists")),
            None if self.list.len() < MAX_REPLICATION_SLOTS => Ok(()),
            None => Err("all replication slots are in use".into()),
        }
    }

    pub fn advance(&mut self, name: &str, flushed: Lsn) {
        if let Some(slot) = self.list.iter_mut().find(|slot| &*slot.name == name) {
            slot.restart_lsn = slot.restart_lsn.and(Some(flushed));
        }
    }

    /// The oldest segment that `wal_keep_size` and the slots that `count` ask for, when the WAL
    /// ends at `end`. Mirrors KeepLogSeg.
    pub fn keep_from(&self, settings: &Settings, end: Lsn, counts: impl Fn(&Slot) -> bool) -> Lsn {
        let current = end.segment_start();
        let back = |number| current.back(whole_segments(settings[number]));
        let wanted = self.list.iter().filter(|slot| counts(slot)).filter_map(|s| s.restart_lsn);
        let by_slots = wanted.min().map_or(current, Lsn::segment_start);
        by_slots.max(back(Number::MaxSlotWalKeepSize)).min(back(Number::WalKeepSize))
    }

    /// Mirrors GetWALAvailability.
    pub fn wal_status(&self, slot: &Slot, settings: &Settings, end: Lsn) -> &'static str {
        let usual = whole_segments(settings[Number::MaxWalSize]) + SEGMENT;
        match slot.restart_lsn {
            None => "lost",
            Some(lsn) if lsn < self.keep_from(settings, end, |_| true) => "unreserved",
            Some(lsn) if lsn + usual < end.segment_start() => "extended",
            Some(_) => "reserved",
        }
    }
}
