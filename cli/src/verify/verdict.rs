//! The model's and the server's answers to each `expect`, compared and put into words.

use std::fmt::{self, Write};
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
}

impl Tally {
    pub fn status(self) -> Status {
        if self.differ + self.wrong == 0 { Status::Passed } else { Status::Failed }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.agree += other.agree;
        self.differ += other.differ;
        self.wrong += other.wrong;
        self.skipped += other.skipped;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} agree, {} differ, {} skipped", self.agree, self.differ, self.skipped)?;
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

/// Counts the checks, and describes all that do not agree, then the whole.
pub fn judge(name: &str, checks: &[Check], replay: &Replay) -> (Tally, String) {
    let (mut tally, mut text) = (Tally::default(), String::new());
    let mut skips: Vec<(&str, Vec<String>)> = Vec::new();
    for check in checks {
        let in_model = check.condition.holds(check.model);
        let (count, verdict) = match check.server {
            Observation::Skipped(reason) if in_model => {
                tally.skipped += 1;
                match skips.iter_mut().find(|(known, _)| known == reason) {
                    Some((_, lines)) => lines.push(check.line.to_string()),
                    None => skips.push((reason, vec![check.line.to_string()])),
                }
                continue;
            }
            Observation::Skipped(_) => (&mut tally.wrong, "fails in the model"),
            Observation::Seen(value) => match (in_model, check.condition.holds(value)) {
                (true, true) => {
                    tally.agree += 1;
                    continue;
                }
                (true, false) => (&mut tally.differ, "holds only in the model"),
                (false, true) => (&mut tally.differ, "holds only on the server"),
                (false, false) => (&mut tally.wrong, "holds on neither"),
            },
        };
        *count += 1;
        text += &describe(name, check, verdict);
    }
    if let Some((line, why)) = &replay.refusal {
        tally.differ += 1;
        let _ =
            writeln!(text, "{name}:{line}: only the real cluster refuses this:{}", show_value(why));
    }
    for (reason, lines) in skips {
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        let _ =
            writeln!(text, "{name}: skipped {noun} {}: {}", lines.join(", "), printable(reason));
    }
    let verdict = match tally.status() {
        Status::Passed if tally.agree == 0 => "not verified",
        Status::Passed => "ok",
        _ => "FAILED",
    };
    let _ = writeln!(text, "{name}: {verdict} ({tally})");
    (tally, text)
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
