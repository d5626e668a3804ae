//! The lag columns of `pg_stat_replication`. Mirrors LagTrackerWrite and LagTrackerRead.

use crate::kernel::Time;
use crate::postgres::wal::Lsn;

const MOST_NOTES: usize = 64;

#[derive(Clone, Default)]
pub struct LagTracker {
    /// When each position first became sendable, by rising position.
    notes: Vec<(Lsn, Time)>,
    newest: Lsn,
    /// Of write, flush and apply, as of the last reply.
    pub lags: [Option<Time>; 3],
}

impl LagTracker {
    pub fn note(&mut self, sendable: Lsn, now: Time) {
        if sendable <= self.newest {
            return;
        }
        if self.notes.len() == MOST_NOTES {
            let mut keep = false;
            self.notes.retain(|_| {
                keep = !keep;
                keep
            });
        }
        self.newest = sendable;
        self.notes.push((sendable, now));
    }

    /// A lag is the age of the newest note just passed, or else of the oldest outstanding. So a
    /// stuck standby's lag grows with each reply, and a silent one's freezes.
    pub fn hear(&mut self, before: [Lsn; 3], reported: [Lsn; 3], sent: Lsn, now: Time) {
        let notes = &*self.notes;
        for mode in 0..3 {
            let passed = notes.iter().take_while(|note| note.0 <= reported[mode]).count();
            let just_passed = notes[..passed].last().filter(|note| note.0 > before[mode]);
            if let Some((_, time)) = just_passed.or(notes.get(passed)) {
                self.lags[mode] = Some(now - time);
            }
        }
        let applied = reported[2];
        if notes.first().is_some_and(|note| note.0 <= applied) {
            self.notes.retain(|note| note.0 > applied);
        }
        if before == reported && applied >= sent {
            self.lags = [None; 3];
        }
    }
}
