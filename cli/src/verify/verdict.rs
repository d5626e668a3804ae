//! The model's and the server's answers to each `expect`, compared and put into words.

use std::fmt;
use std::ops::AddAssign;

use walscope_core::scenario::{Condition, Scenario, Statement, Value};

use super::plan::Plan;
use super::replay::{Observation, Replay};
use crate::Status;
use crate::run::show_value;
use crate::source::printable;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Checks that hold on both.
    pub agree: usize,
    /// Checks that hold on only one, and statements that only the server refuses.
    pub differ: usize,
    /// Checks that the model fails, and that the server fails too or cannot show.
    pub wrong: usize,
    /// Checks that the model passes and the server cannot show.
    pub skipped: usize,
    /// Checks that the server fails just as the model does under some other timing.
    pub reachable: usize,
    /// Generated scenarios that differed at first, and then agreed.
    pub second_tries: usize,
    /// Generated scenarios that differed twice.
    pub failed: usize,
}

impl Tally {
    pub fn status(self) -> Status {
        if self.differ + self.wrong == 0 { Status::Passed } else { Status::Failed }
    }

    pub fn verdict(self) -> String {
        let word = match self.status() {
            Status::Passed if self.agree == 0 => "not verified",
            Status::Passed => "ok",
            _ => "FAILED",
        };
        format!("{word} ({self})")
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.agree += other.agree;
        self.differ += other.differ;
        self.wrong += other.wrong;
        self.skipped += other.skipped;
        self.reachable += other.reachable;
        self.second_tries += other.second_tries;
        self.failed += other.failed;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} agree, {} differ, {} skipped", self.agree, self.differ, self.skipped)?;
        if self.reachable > 0 {
            write!(f, ", {} reachable", self.reachable)?;
        }
        if self.wrong > 0 {
            write!(f, ", {} wrong", self.wrong)?;
        }
        Ok(())
    }
}

pub struct Check<'a> {
    pub line: u32,
    pub condition: &'a Condition,
    pub model: &'a Value,
    pub server: &'a Observation,
}

pub fn checks<'a>(scenario: &'a Scenario, plan: &'a Plan, replay: &'a Replay) -> Vec<Check<'a>> {
    let expects = scenario.lines.iter().zip(&plan.steps).filter_map(|(line, step)| {
        let Statement::Expect(condition) = &line.statement else { return None };
        Some((line.span.line, condition, step.value.as_ref().unwrap_or(&Value::None)))
    });
    let checks = expects.zip(&replay.observations);
    checks
        .map(|((line, condition, model), server)| Check { line, condition, model, server })
        .collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Finding {
    Agrees,
    Skipped,
    Differs(&'static str),
    Wrong(&'static str),
}

impl Check<'_> {
    pub fn finding(&self) -> Finding {
        let on_server = match self.server {
            Observation::Seen(value) => Some(self.condition.holds(value)),
            Observation::Skipped(_) => None,
        };
        match (self.condition.holds(self.model), on_server) {
            (true, Some(true)) => Finding::Agrees,
            (true, None) => Finding::Skipped,
            (true, Some(false)) => Finding::Differs("holds only in the model"),
            (false, Some(true)) => Finding::Differs("holds only on the server"),
            (false, Some(false)) => Finding::Wrong("holds on neither"),
            (false, None) => Finding::Wrong("fails in the model"),
        }
    }
}

pub fn tally(checks: &[Check], replay: &Replay) -> Tally {
    let mut tally = Tally { differ: replay.refusal.iter().count(), ..Tally::default() };
    for check in checks {
        *match check.finding() {
            Finding::Agrees => &mut tally.agree,
            Finding::Skipped => &mut tally.skipped,
            Finding::Differs(_) => &mut tally.differ,
            Finding::Wrong(_) => &mut tally.wrong,
        } += 1;
    }
    tally
}

/// The model's and the server's value for each check that fails, and any refusal.
pub fn failures(name: &str, checks: &[Check], replay: &Replay) -> String {
    let mut text = String::new();
    for check in checks {
        if let Finding::Differs(verdict) | Finding::Wrong(verdict) = check.finding() {
            text += &describe(name, check, verdict);
        }
    }
    if let Some((line, why)) = &replay.refusal {
        text += &format!("{name}:{line}: only the real cluster refuses this:{}\n", show_value(why));
    }
    text
}

/// A line for each reason to skip.
pub fn skips(name: &str, checks: &[Check]) -> String {
    let mut reasons: Vec<(&str, Vec<String>)> = Vec::new();
    for check in checks.iter().filter(|check| check.finding() == Finding::Skipped) {
        let Observation::Skipped(reason) = check.server else { continue };
        match reasons.iter_mut().find(|(known, _)| known == reason) {
            Some((_, lines)) => lines.push(check.line.to_string()),
            None => reasons.push((reason, vec![check.line.to_string()])),
        }
    }
    let describe = |(reason, lines): &(&str, Vec<String>)| {
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        format!("{name}: skipped {noun} {}: {}\n", lines.join(", "), printable(reason))
    };
    reasons.iter().map(describe).collect()
}

fn describe(name: &str, check: &Check, verdict: &str) -> String {
    let Check { line, condition, model, server } = check;
    let expected = printable(&format!("{} {}", condition.query, condition.expectation()));
    let server = match server {
        Observation::Seen(value) => show_value(&value.to_string()),
        Observation::Skipped(reason) => format!(" (skipped: {})", printable(reason)),
    };
    let model = show_value(&model.to_string());
    format!(
        "{name}:{line}: expected {expected}, which {verdict}\n  model: {model}\n  server:{server}\n"
    )
}
