//! Timeline history files.

use super::lsn::Lsn;
use crate::scenario::format_lsn;

pub type Timeline = u32;

/// What `0000000T.history` says.
#[derive(Clone)]
pub struct History {
    pub timeline: Timeline,
    /// Each ancestor with the position at which it was left, oldest first.
    pub switches: Vec<(Timeline, Lsn)>,
}

impl History {
    pub fn first() -> Self {
        Self { timeline: 1, switches: Vec::new() }
    }

    pub fn child(&self, timeline: Timeline, switch_point: Lsn) -> Self {
        let mut switches = self.switches.clone();
        switches.push((self.timeline, switch_point));
        Self { timeline, switches }
    }

    /// Each timeline with its end. The last has none, which reads as `Lsn::MAX`.
    fn spans(&self) -> impl Iterator<Item = (Timeline, Lsn)> {
        self.switches.iter().copied().chain([(self.timeline, Lsn::MAX)])
    }

    /// Where this history leaves `timeline`, if it has been on it. Mirrors tliSwitchPoint.
    pub fn end_of(&self, timeline: Timeline) -> Option<Lsn> {
        self.spans().find(|span| span.0 == timeline).map(|span| span.1)
    }

    /// The timeline of the record that starts at `lsn`. Mirrors tliOfPointInHistory.
    pub fn timeline_at(&self, lsn: Lsn) -> Timeline {
        self.spans().find(|span| lsn < span.1).map_or(self.timeline, |span| span.0)
    }

    /// The last timeline that two histories share, and where the first of them leaves it.
    /// Like pg_rewind, it goes by numbers alone: rival timelines with one number look the same.
    pub fn parting(&self, other: &Self) -> (Timeline, Lsn) {
        let mut last = (1, Lsn::MAX);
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
        self.switches.iter().map(|(parent, lsn)| {
            [parent.to_string(), format_lsn(*lsn), "no recovery target specified".into()]
        })
    }
}

pub fn file_name(timeline: Timeline) -> String {
    format!("{timeline:08X}.history")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn histories_part_where_the_first_leaves_their_last_common_timeline() {
        let one = History::first();
        let (two, three) = (one.child(2, 100), one.child(3, 80));
        assert_eq!(one.parting(&two), (1, 100));
        assert_eq!(two.parting(&three), (1, 80));
        assert_eq!(two.child(4, 150).parting(&two), (2, 150));
        assert_eq!(two.parting(&two), (2, Lsn::MAX));
    }
}
