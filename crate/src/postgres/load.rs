//! `load`: sessions like pgbench's. They queue and wake like any other, but leave only a range of
//! WAL and a histogram.

use std::rc::Rc;

use super::event::Wakeup;
use super::lsn::bytes;
use super::server::Server;
use super::settings::Level;
use super::wal::Content;
use crate::kernel::{SECOND, Time};

/// From an answer to the next commit record: the trip to a local client, parsing and the update.
const TURNAROUND: Time = 50;

#[derive(Clone, Default)]
pub struct Load {
    pub sessions: usize,
    /// Sessions that are in a statement or about to send one. Any beyond `sessions` end then.
    active: usize,
    /// Statements a second, in all.
    rate: Option<u64>,
    /// Since `since`, this many turns have been handed out at that rate.
    since: Time,
    turns: u64,
}

/// The latencies of answered commits. Each doubling has 32 buckets, so a reading is within 3%.
#[derive(Clone, Default)]
pub struct LoadStats {
    pub commits: u64,
    /// How many fell in each, and the longest of them, so that a steady latency reads exactly.
    buckets: Rc<Vec<(u64, Time)>>,
}

impl LoadStats {
    fn record(&mut self, latency: Time) {
        let shift = (latency >> 5).max(1).ilog2();
        let bucket = (u64::from(shift) * 32 + (latency >> shift)) as usize;
        let buckets = Rc::make_mut(&mut self.buckets);
        buckets.resize(buckets.len().max(bucket + 1), (0, 0));
        let (count, longest) = buckets[bucket];
        buckets[bucket] = (count + 1, longest.max(latency));
        self.commits += 1;
    }

    pub fn percentile(&self, percent: u64) -> Option<Time> {
        let mut left = (self.commits * percent.min(100)).div_ceil(100).max(1);
        self.buckets.iter().find_map(|(count, longest)| {
            left = left.saturating_sub(*count);
            (left == 0).then_some(*longest)
        })
    }
}

impl Server<'_> {
    pub fn set_load(&mut self, sessions: usize, rate: Option<u64>) {
        let active = self.node.memory.load.active;
        self.node.memory.load =
            Load { sessions, active: active.max(sessions), rate, since: self.now(), turns: 0 };
        if sessions > 0 {
            self.node.load_stats = LoadStats::default();
        }
        for _ in active..sessions {
            self.next_turn();
        }
    }

    fn next_turn(&mut self) {
        let (load, mut due) = (&mut self.node.memory.load, self.sim.now() + TURNAROUND);
        if let Some(rate) = load.rate {
            let allowed = load.since + load.turns * SECOND / rate;
            if allowed < due {
                // Time that went unused is not made up for: the rate is a cap.
                (load.since, load.turns) = (due, 0);
            }
            due = due.max(allowed);
            load.turns += 1;
        }
        self.wake(due, Wakeup::LoadTurn);
    }

    pub fn load_turn(&mut self) {
        let load = &mut self.node.memory.load;
        if load.active > load.sessions {
            load.active -= 1;
            return;
        }
        let size = bytes::CHANGED_ROW + bytes::COMMIT;
        let Some(record) = self.insert_or_panic(size, Content::Bulk) else { return };
        let (branch, level) = (self.node.data.branch, self.node.settings.synchronous_commit);
        self.wal.add_nameless_commit(branch, record);
        if level == Level::RemoteApply {
            self.wal.branches[branch].feedback_to = record.end;
        }
        let id = self.spawn_backend(level, None);
        self.commit_inserted(id, record.end);
    }

    pub fn load_answered(&mut self, began: Time) {
        self.node.load_stats.record(self.sim.now() - began);
        self.next_turn();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_within_three_percent() {
        let mut stats = LoadStats::default();
        assert_eq!(stats.percentile(50), None);
        (1..=10_000).for_each(|latency| stats.record(latency));
        for (percent, exact) in [(0, 1), (50, 5000), (99, 9900), (100, 10_000)] {
            assert!(stats.percentile(percent).unwrap().abs_diff(exact) * 100 <= exact * 3);
        }
    }
}
