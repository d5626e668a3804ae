//! What the sessions of a `load` have measured.

use std::rc::Rc;

use crate::kernel::Time;

/// The latencies of answered commits. Each doubling has 32 buckets, so a reading is within 3%.
#[derive(Clone, Default)]
pub struct LoadStats {
    pub commits: u64,
    /// How many were answered under any load so far, and how long they took in all.
    pub ever: (u64, Time),
    /// How many fell in each, and the longest of them, so that a steady latency reads exactly.
    buckets: Rc<Vec<(u64, Time)>>,
}

impl LoadStats {
    /// Forgets the last load, when another begins.
    pub fn restart(&mut self) {
        *self = Self { ever: self.ever, ..Self::default() };
    }

    pub fn record(&mut self, latency: Time) {
        let shift = (latency >> 5).max(1).ilog2();
        let bucket = (u64::from(shift) * 32 + (latency >> shift)) as usize;
        let buckets = Rc::make_mut(&mut self.buckets);
        if buckets.len() <= bucket {
            buckets.resize(bucket + 1, (0, 0));
        }
        let (count, longest) = buckets[bucket];
        buckets[bucket] = (count + 1, longest.max(latency));
        self.commits += 1;
        self.ever = (self.ever.0 + 1, self.ever.1.saturating_add(latency));
    }

    pub fn percentile(&self, percent: u64) -> Option<Time> {
        let mut left = (self.commits * percent.min(100)).div_ceil(100).max(1);
        self.buckets.iter().find_map(|(count, longest)| {
            left = left.saturating_sub(*count);
            (left == 0).then_some(*longest)
        })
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
