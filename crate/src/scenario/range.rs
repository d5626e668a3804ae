//! The range of a knob, and the round values that a slider stops at.

use std::fmt;

use super::units::{format_duration, format_size, parse_duration, parse_size, without_per_second};
use super::usage::parse_count;
use crate::kernel::{DAY, HOUR, MINUTE, SECOND};

/// A range whose top is this many times its bottom is walked by factors, and not by equal steps.
const WIDE: u64 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Count,
    Duration,
    Size,
}

#[derive(Clone, Copy)]
pub struct Range {
    pub measure: Measure,
    pub per_second: bool,
    low: u64,
    high: u64,
}

impl Measure {
    fn read(self, text: &str) -> Option<u64> {
        match self {
            Self::Count => parse_count(text).ok(),
            Self::Duration => parse_duration(text).ok(),
            Self::Size => parse_size(text).ok(),
        }
    }

    /// The amounts that people would call round, rising.
    fn ladder(self) -> Vec<u64> {
        let decimal = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
        match self {
            Self::Count => decimal.collect(),
            Self::Size => (0..63).map(|power| 1 << power).collect(),
            Self::Duration => {
                let of_sixty = |unit| [1, 2, 5, 10, 30].map(|count: u64| count * unit);
                let short = decimal.clone().take_while(|amount| *amount < SECOND);
                let hours = [1, 2, 6, 12].map(|count| count * HOUR);
                let days = decimal.map_while(|count| count.checked_mul(DAY));
                short
                    .chain(of_sixty(SECOND))
                    .chain(of_sixty(MINUTE))
                    .chain(hours)
                    .chain(days)
                    .collect()
            }
        }
    }
}

impl Range {
    pub(super) fn between(low: &str, high: &str) -> Result<Self, String> {
        let per_second = without_per_second(high).is_some();
        let read = |measure: Measure| {
            let all = Self { measure, per_second, low: 0, high: u64::MAX };
            Some(Self { low: all.amount(low)?, high: all.amount(high)?, ..all })
        };
        match [Measure::Count, Measure::Duration, Measure::Size].into_iter().find_map(read) {
            Some(range) if range.low < range.high => Ok(range),
            Some(_) => Err(format!("a range goes upwards, and {low} is not below {high}")),
            None => Err("a range needs two whole numbers, two durations or two sizes".into()),
        }
    }

    /// What `text` is worth, if it lies in the range.
    pub fn amount(&self, text: &str) -> Option<u64> {
        let bare = without_per_second(text).filter(|_| self.per_second).unwrap_or(text);
        self.measure.read(bare).filter(|amount| (self.low..=self.high).contains(amount))
    }

    pub fn write(&self, amount: u64) -> String {
        let text = match self.measure {
            Measure::Count => amount.to_string(),
            Measure::Duration => format_duration(amount),
            Measure::Size => format_size(amount),
        };
        if self.per_second { text + "/s" } else { text }
    }

    pub fn is_wide(&self) -> bool {
        self.low > 0 && self.high / self.low >= WIDE
    }

    /// Both ends, and round amounts between them that make about `most` steps or fewer.
    pub fn stops(&self, most: u64) -> Vec<u64> {
        let Self { low, high, .. } = *self;
        let ladder = self.measure.ladder();
        let between: Vec<u64> = if self.is_wide() {
            let rungs: Vec<_> =
                ladder.into_iter().filter(|at| (low + 1..high).contains(at)).collect();
            rungs.iter().copied().step_by(rungs.len().div_ceil(most as usize).max(1)).collect()
        } else {
            let step = ladder.into_iter().find(|step| (high - low) / step <= most).unwrap_or(high);
            (low / step + 1..high.div_ceil(step)).map(|count| count * step).collect()
        };
        [low].into_iter().chain(between).chain([high]).collect()
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} to {}", self.write(self.low), self.write(self.high))
    }
}
