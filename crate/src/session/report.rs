//! A run from start to end, and its result.

use std::rc::Rc;

use serde::Serialize;
use tsify::Tsify;

use super::{Run, parse};
use crate::scenario::{Diagnostic, Scenario};
use crate::view::{Check, Outcome};

/// What `walscope run --json` prints.
#[derive(Debug, Default, Serialize, Tsify)]
pub struct Report {
    /// Whether the scenario ran to its end and every `expect` held.
    pub ok: bool,
    pub title: Option<Rc<str>>,
    /// How many events the scheduler ran.
    pub events: u64,
    /// A hash of the whole trace.
    pub digest: String,
    pub expects: Vec<Check>,
    pub outcomes: Vec<Outcome>,
    /// Why it could not be parsed or run to its end.
    pub error: Option<Diagnostic>,
}

impl Report {
    pub fn of(scenario: &Scenario, run: &Run) -> Self {
        Self {
            ok: run.failure.is_none() && run.checks.iter().all(|check| check.ok),
            title: scenario.title.clone(),
            events: run.events(),
            digest: run.digest(),
            expects: run.checks.iter().cloned().collect(),
            outcomes: run.outcomes.iter().cloned().collect(),
            error: run.failure.clone(),
        }
    }
}

impl From<Diagnostic> for Report {
    fn from(error: Diagnostic) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}

/// Parses and runs `text`, for at most `event_limit` events.
pub fn run_scenario(text: &str, event_limit: u64) -> Report {
    let attempt = || {
        let scenario = parse(text)?;
        let mut run = Run::new(&scenario)?;
        run.event_limit = event_limit;
        run.run_to(&scenario, usize::MAX, u64::MAX);
        Ok(Report::of(&scenario, &run))
    };
    attempt().unwrap_or_else(|error: Diagnostic| error.into())
}
