//! Finds the happening before or after the playhead, for stepping by event and for jumps.

use super::cursor::Cursor;
use super::pace::Screen;
use super::{Move, Session};

/// How many moves one search may make. Past that it gives up, so that the page stays responsive.
const PATIENCE: u64 = 200_000;

impl Session {
    /// Where the next or the previous happening of one of `kinds` has been shown. With no kinds,
    /// any will do, and so will the end of a named commit's hop, sync or replay.
    pub fn landmark(&self, forwards: bool, kinds: &[String]) -> Option<Screen> {
        let mut patience = PATIENCE;
        if forwards {
            let mut cursor = self.cursor.clone();
            let mut found = end_of(&cursor, kinds, false);
            while found.is_none_or(|at| at <= self.playhead) {
                found = self.next_move(&mut cursor, kinds, &mut patience)?;
            }
            return found;
        }
        let mut before = self.cursor.moves + 1;
        while before > 0 {
            let mut cursor = self.history.nearest(|kept| kept.moves < before).clone();
            let (start, mut found) = (cursor.moves, None);
            while cursor.moves < before.min(self.cursor.moves) {
                let end = self.next_move(&mut cursor, kinds, &mut patience)?;
                found = end.filter(|at| *at < self.playhead).or(found);
            }
            if found.is_some() {
                return found;
            }
            before = start;
        }
        None
    }

    /// Makes a move, and returns its landmark if it is one. The outer `None` ends the search.
    fn next_move(
        &self,
        cursor: &mut Cursor,
        kinds: &[String],
        patience: &mut u64,
    ) -> Option<Option<Screen>> {
        *patience = patience.checked_sub(1)?;
        let leg = cursor.leg(&self.scenario);
        let watched = match leg.planned {
            Move::Stuck => return None,
            Move::Event(due) => {
                cursor.run.model.kernel().attention.pace(cursor.run.now(), due).is_some()
            }
            _ => false,
        };
        // A leg too short to see, such as between two replies in one breath, is no stop of its own.
        let seen = watched && leg.length > 100_000;
        cursor.advance(&self.scenario, leg);
        Some(end_of(cursor, kinds, seen))
    }
}

fn end_of(cursor: &Cursor, kinds: &[String], seen: bool) -> Option<Screen> {
    let wanted = |name: &str| kinds.is_empty() || kinds.iter().any(|kind| kind == name);
    let shown = cursor.beats.iter().any(|beat| wanted(beat.happening.fact.kind.name));
    (shown || (seen && kinds.is_empty())).then(|| cursor.rests_at())
}
