//! A node's server log.

use std::rc::Rc;

use crate::kernel::{Chunked, Time};

/// A line that repeats one of the last so many is counted and not added, so that a standby that
/// retries for a simulated year takes no memory for it.
const RECENT: usize = 10;

#[derive(Clone)]
pub struct LogLine {
    /// When it was first written, and when last.
    pub first: Time,
    pub time: Time,
    pub severity: &'static str,
    pub text: Rc<str>,
    pub repeats: u64,
}

#[derive(Clone, Default)]
pub struct ServerLog {
    pub lines: Chunked<LogLine>,
}

impl ServerLog {
    pub fn write(&mut self, time: Time, severity: &'static str, text: &str) {
        let mut recent = self.lines.len().saturating_sub(RECENT)..self.lines.len();
        let is_same = |line: &LogLine| &*line.text == text && line.severity == severity;
        match recent.rfind(|at| is_same(&self.lines[*at])) {
            Some(at) => {
                let line = &mut self.lines[at];
                line.time = time;
                line.repeats += 1;
            }
            None => self.lines.push(LogLine {
                first: time,
                time,
                severity,
                text: text.into(),
                repeats: 0,
            }),
        }
    }

    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [line.severity, ":  ", &line.text, "\n"]).collect()
    }
}
