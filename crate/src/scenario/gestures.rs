//! The comment that marks where a viewer's gesture begins.
//!
//! A gesture ends the caption that was up, and playback stops before each one. With the mark in
//! the text, a link, an export and a reload all show what the viewer saw. It never changes a run.

use super::lexer::lines;
use super::{Scenario, Statement};

pub const GESTURE_MARK: &str = "# gesture";

#[derive(Clone, Copy)]
pub struct Gesture {
    /// The line of its mark.
    pub mark: u32,
    /// The index of its first statement, past the wait that leads up to it.
    pub statement: usize,
}

pub(super) fn find(text: &str, scenario: &Scenario) -> Vec<Gesture> {
    if !text.contains(GESTURE_MARK) {
        return Vec::new();
    }
    let marked = lines(text).zip(1..).filter(|(line, _)| line.trim() == GESTURE_MARK);
    let marks: Vec<u32> = marked.map(|(_, number)| number).collect();
    let after = |mark: u32| scenario.lines.partition_point(|line| line.span.line < mark);
    let gesture = |(at, &mark): (usize, &u32)| {
        let end = marks.get(at + 1).map_or(scenario.lines.len(), |next| after(*next));
        let mut own = after(mark).max(scenario.setup)..end;
        let acts = |index: &usize| !matches!(scenario.lines[*index].statement, Statement::Wait(_));
        let statement = own.clone().find(acts).or(own.next_back())?;
        Some(Gesture { mark, statement })
    };
    marks.iter().enumerate().filter_map(gesture).collect()
}

impl Scenario {
    /// Whether a gesture begins with statement `index`.
    pub fn is_gesture(&self, index: usize) -> bool {
        self.gestures.binary_search_by_key(&index, |gesture| gesture.statement).is_ok()
    }

    /// The first gesture that begins with statement `index` or later.
    pub fn gesture_from(&self, index: usize) -> Option<Gesture> {
        self.gestures
            .get(self.gestures.partition_point(|gesture| gesture.statement < index))
            .copied()
    }
}
