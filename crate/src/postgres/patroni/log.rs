//! An agent's log.

use std::rc::Rc;

use crate::kernel::{Chunked, Time};

/// A line that one of the last so many cycles has written is counted and not added. So an agent
/// that waits, or tries the same again and again, takes no memory for it.
const RECENT_CYCLES: u64 = 4;

#[derive(Clone)]
pub struct Line {
    /// When it was first written.
    pub time: Time,
    pub level: &'static str,
    /// `{me}` stands for the agent's name, and `{}` for `detail`.
    template: &'static str,
    detail: Option<Rc<str>>,
    pub repeats: u64,
}

impl Line {
    pub fn text(&self, me: &str) -> String {
        self.template.replace("{me}", me).replace("{}", self.detail.as_deref().unwrap_or_default())
    }
}

#[derive(Clone, Default)]
pub struct AgentLog {
    pub lines: Chunked<Line>,
    cycle: u64,
    /// The place of each recent line, and the cycle that wrote it last.
    recent: Vec<(usize, u64)>,
}

impl AgentLog {
    pub fn begin_cycle(&mut self) {
        self.cycle += 1;
        self.recent.retain(|(_, cycle)| cycle + RECENT_CYCLES >= self.cycle);
    }

    /// Something has happened, after which no line is a mere repeat.
    pub fn turn_page(&mut self) {
        self.recent.clear();
    }

    /// Returns whether the line is news.
    pub fn write(
        &mut self,
        time: Time,
        level: &'static str,
        template: &'static str,
        detail: Option<Rc<str>>,
    ) -> bool {
        for (at, cycle) in &mut self.recent {
            if self.lines[*at].template == template && self.lines[*at].detail == detail {
                self.lines[*at].repeats += 1;
                *cycle = self.cycle;
                return false;
            }
        }
        self.recent.push((self.lines.len(), self.cycle));
        self.lines.push(Line { time, level, template, detail, repeats: 0 });
        true
    }

    pub fn text(&self, me: &str) -> String {
        self.lines.iter().map(|line| [line.level, ": ", &line.text(me), "\n"].concat()).collect()
    }
}
