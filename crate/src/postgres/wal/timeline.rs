//! Timelines, and their history files.

use std::fmt;
use std::rc::Rc;

use super::lsn::{Lsn, SEGMENT};
use crate::kernel::Chunked;

/// A timeline's number. Each promotion takes a new one, though two nodes can take the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timeline(pub u32);

impl Timeline {
    pub const FIRST: Self = Self(1);

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    /// This one and each later one, up to `last`.
    pub fn through(self, last: Self) -> impl Iterator<Item = Self> {
        (self.0..=last.0).map(Self)
    }

    pub fn history_file(self) -> String {
        format!("{:08X}.history", self.0)
    }

    /// The name of the segment that holds `lsn` on this timeline.
    pub fn segment_file(self, lsn: Lsn) -> String {
        let number = lsn.0 / SEGMENT;
        format!("{:08X}{:08X}{:08X}", self.0, number / 256, number % 256)
    }
}

impl fmt::Display for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What `0000000T.history` says.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct History {
    pub timeline: Timeline,
    /// Oldest first. Its parent's history shares them, or a thousand promotions would keep half a
    /// million.
    switches: Chunked<Switch>,
}

/// An ancestor, the position at which it was left, and the target that recovery had, if any.
type Switch = (Timeline, Lsn, Option<Rc<str>>);

impl History {
    pub fn first() -> Self {
        Self { timeline: Timeline::FIRST, switches: Chunked::default() }
    }

    pub fn child(&self, timeline: Timeline, switch_point: Lsn) -> Self {
        let mut switches = self.switches.clone();
        switches.push((self.timeline, switch_point, None));
        Self { timeline, switches }
    }

    /// The same, having left its parent at a recovery target.
    pub fn because(mut self, reason: Option<Rc<str>>) -> Self {
        if let Some(last) = self.switches.get_mut(self.depth().wrapping_sub(1)) {
            last.2 = reason;
        }
        self
    }

    /// How many ancestors it has.
    pub fn depth(&self) -> usize {
        self.switches.len()
    }

    /// Each ancestor with the position at which it was left, oldest first.
    pub fn switches(&self) -> impl DoubleEndedIterator<Item = (Timeline, Lsn)> {
        (0..self.depth()).map(|at| (self.switches[at].0, self.switches[at].1))
    }

    /// Each timeline with the position at which it begins, newest first.
    pub fn beginnings(&self) -> impl Iterator<Item = (Timeline, Lsn)> {
        (0..=self.depth()).rev().map(|at| {
            let timeline = self.switches.get(at).map_or(self.timeline, |switch| switch.0);
            (timeline, at.checked_sub(1).map_or(Lsn::INVALID, |before| self.switches[before].1))
        })
    }

    /// Each timeline with its end. The last has none, which reads as `Lsn::MAX`.
    fn spans(&self) -> impl DoubleEndedIterator<Item = (Timeline, Lsn)> {
        self.switches().chain([(self.timeline, Lsn::MAX)])
    }

    /// Where this history leaves `timeline`, if it has been on it. Mirrors tliSwitchPoint.
    pub fn end_of(&self, timeline: Timeline) -> Option<Lsn> {
        self.spans()
            .rfind(|span| span.0 <= timeline)
            .filter(|span| span.0 == timeline)
            .map(|span| span.1)
    }

    /// How far a server with this history has followed `timeline`. That is less than `end_of` says
    /// if its recovery ended short of a fork that it was aiming for.
    pub fn followed_to(&self, timeline: Timeline) -> Option<Lsn> {
        let later = self.spans().rev().take_while(|span| span.0 > timeline);
        self.end_of(timeline).map(|end| later.map(|span| span.1).fold(end, Lsn::min))
    }

    /// The timeline of the record that starts at `lsn`. Mirrors tliOfPointInHistory.
    pub fn timeline_at(&self, lsn: Lsn) -> Timeline {
        self.beginnings()
            .find(|(_, start)| *start <= lsn)
            .map_or(Timeline::FIRST, |(timeline, _)| timeline)
    }

    /// The last timeline that two histories share, and where the first of them leaves it.
    /// Like pg_rewind, it goes by numbers alone: rival timelines with one number look the same.
    pub fn parting(&self, other: &Self) -> (Timeline, Lsn) {
        let mut last = (Timeline::FIRST, Lsn::MAX);
        for (ours, theirs) in self.spans().zip(other.spans()).take_while(|(a, b)| a.0 == b.0) {
            last = (ours.0, ours.1.min(theirs.1));
            if ours.1 != theirs.1 {
                break;
            }
        }
        last
    }

    /// The lines of the file: parent, switch point and reason.
    pub fn lines(&self) -> impl Iterator<Item = [String; 3]> {
        self.switches.iter().map(|(parent, lsn, reason)| {
            let reason = reason.as_deref().unwrap_or("no recovery target specified");
            [parent.to_string(), lsn.to_string(), reason.into()]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_segment_is_named_by_timeline_and_number() {
        assert_eq!(Timeline::FIRST.segment_file(Lsn(0x4_7E00_0000)), "00000001000000040000007E");
    }

    #[test]
    fn a_history_may_name_a_fork_that_was_never_reached() {
        let three = History::first().child(Timeline(2), Lsn(100)).child(Timeline(3), Lsn(80));
        assert_eq!(three.end_of(Timeline(1)), Some(Lsn(100)));
        assert_eq!(three.followed_to(Timeline(1)), Some(Lsn(80)));
        assert_eq!([79, 80].map(|lsn| three.timeline_at(Lsn(lsn))), [Timeline(1), Timeline(3)]);
    }

    #[test]
    fn histories_part_where_the_first_leaves_their_last_common_timeline() {
        let one = History::first();
        let two = one.child(Timeline(2), Lsn(100));
        let three = one.child(Timeline(3), Lsn(80));
        assert_eq!(one.parting(&two), (Timeline(1), Lsn(100)));
        assert_eq!(two.parting(&three), (Timeline(1), Lsn(80)));
        assert_eq!(two.child(Timeline(4), Lsn(150)).parting(&two), (Timeline(2), Lsn(150)));
        assert_eq!(two.parting(&two), (Timeline(2), Lsn::MAX));
    }
}
