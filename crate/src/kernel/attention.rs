//! The stretches of simulated time that deserve screen time, such as one hop of a named commit.
//!
//! Models only note them. Nothing here reaches back into a model or its digest.

use super::Time;

#[derive(Clone, Copy)]
struct Stretch {
    until: Time,
    length: Time,
    screen_us: u64,
}

impl Stretch {
    fn slower_than(self, other: Self) -> bool {
        u128::from(self.screen_us) * u128::from(other.length)
            >= u128::from(other.screen_us) * u128::from(self.length)
    }

    fn covers(self, other: Self) -> bool {
        self.until >= other.until && self.slower_than(other)
    }
}

#[derive(Clone, Default)]
pub struct Attention {
    /// None covers another, so the one that ends first is also the slowest.
    stretches: Vec<Stretch>,
}

impl Attention {
    pub(super) fn watch(&mut self, now: Time, until: Time, screen_ms: u32) {
        if until <= now {
            return;
        }
        let new = Stretch { until, length: until - now, screen_us: u64::from(screen_ms) * 1000 };
        self.stretches.retain(|old| old.until > now && !new.covers(*old));
        if !self.stretches.iter().any(|old| old.covers(new)) {
            self.stretches.push(new);
        }
    }

    /// If `from` is watched: how far towards `to` its pace holds, and the microseconds of screen
    /// time that takes.
    pub fn pace(&self, from: Time, to: Time) -> Option<(Time, u64)> {
        let open = self.stretches.iter().filter(|stretch| stretch.until > from);
        let slowest = open.min_by_key(|stretch| stretch.until)?;
        let end = to.min(slowest.until);
        let screen = u128::from(end - from) * u128::from(slowest.screen_us);
        Some((end, (screen / u128::from(slowest.length)) as u64))
    }
}
