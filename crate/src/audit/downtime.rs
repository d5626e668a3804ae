//! The longest time for which commits were wanted, and none was answered.

use crate::kernel::Time;

#[derive(Clone, Copy, Default)]
pub struct Gap {
    pub began: Time,
    /// Without the time in which no commit was wanted.
    pub length: Time,
}

#[derive(Clone, Copy, Default)]
pub struct Downtime {
    /// Of the gaps that have ended.
    longest: Gap,
    /// The present gap, up to `since`.
    open: Gap,
    /// While commits are wanted: since when that has been so with no answer.
    since: Option<Time>,
}

impl Downtime {
    pub fn set_wanted(&mut self, wanted: bool, now: Time) {
        self.open = self.present(now);
        if self.open.length == 0 {
            self.open.began = now;
        }
        self.since = wanted.then_some(now);
    }

    pub fn note_answer(&mut self, now: Time) {
        self.longest = self.longest(now);
        self.open = Gap { began: now, length: 0 };
        self.since = self.since.map(|_| now);
    }

    pub fn longest(&self, now: Time) -> Gap {
        let present = self.present(now);
        if present.length > self.longest.length { present } else { self.longest }
    }

    fn present(&self, now: Time) -> Gap {
        Gap { length: self.open.length + self.since.map_or(0, |since| now - since), ..self.open }
    }
}
