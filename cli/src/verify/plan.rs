//! What a real cluster will be asked to do and show, settled beforehand from the model alone.
//!
//! In the model a statement takes no time, and an `expect` may look at one microsecond. Real
//! servers cannot be driven like that. So the model is run again with a pause after each statement,
//! and a check whose verdict depends on those pauses is skipped. What the real servers answer plays
//! no part in that choice.

use walscope_core::kernel::{MS, Time};
use walscope_core::postgres::Op;
use walscope_core::scenario::units::format_duration;
use walscope_core::scenario::{
    Clock, Condition, Diagnostic, Expected, Operator, Scenario, Statement, Value,
};
use walscope_core::session::Run;

use super::cluster::{unobservable, unperformable};

/// What real servers are given after each statement, for its first effects to spread.
pub const PAUSE: Time = 30 * MS;
/// What a statement and its pause may come to.
const SLOW_PAUSE: Time = 100 * MS;

const TOO_FINE: &str = "it depends on timing finer than real servers can be driven";

/// How the model is driven in place of real servers.
#[derive(Clone, Copy)]
pub enum Pace<'a> {
    /// With this pause after each statement.
    Even(Time),
    /// With no line after the set-up sooner than its time here.
    Measured(&'a [Time]),
}

#[derive(Clone)]
pub struct Plan {
    /// One for each of the scenario's lines.
    pub steps: Vec<Step>,
}

#[derive(Clone, Default)]
pub struct Step {
    /// How long the statement took in the model.
    pub elapsed: Time,
    /// Whether a `wait until` is to watch its condition; else it lasts as long as in the model.
    pub watch: bool,
    /// What the model showed to an `expect`.
    pub value: Option<Value>,
    /// Why this `expect`, or every one from this statement on, cannot be checked.
    pub skip: Option<String>,
}

impl Plan {
    /// Fails where the model refuses the scenario.
    pub fn new(scenario: &Scenario, time_limit: Time) -> Result<Self, Diagnostic> {
        let mut plan = Self::whatever_the_timing(scenario, time_limit)?;
        for pause in [PAUSE, SLOW_PAUSE] {
            plan.skip_what_changes(scenario, Pace::Even(pause));
        }
        Ok(plan)
    }

    /// The same, but it keeps the checks that depend on timing.
    pub fn whatever_the_timing(scenario: &Scenario, time_limit: Time) -> Result<Self, Diagnostic> {
        let mut plan = Self { steps: Vec::new() };
        let mut run = Run::new(scenario)?;
        for (index, line) in scenario.lines.iter().enumerate() {
            let start = run.now();
            run.run_to(scenario, index + 1, u64::MAX);
            if let Some(failure) = run.failure {
                return Err(failure);
            }
            let mut step = Step { elapsed: run.now() - start, ..Step::default() };
            match &line.statement {
                Statement::Do(command) => {
                    step.skip = unperformable(&Op::decode(command)).map(Into::into)
                }
                Statement::Expect(condition) => {
                    step.value = run.property(&condition.query).ok();
                    step.skip = uncheckable(condition).map(Into::into);
                }
                Statement::WaitUntil(condition) => {
                    step.watch = uncheckable(condition).is_none() && lasts(&run, condition);
                }
                _ => {}
            }
            if step.elapsed > 0 && run.now() > time_limit {
                let limit = format_duration(time_limit);
                step.skip = Some(format!("it would take over {limit}; --max-time raises that"));
            }
            plan.steps.push(step);
        }
        Ok(plan)
    }

    /// Runs the model at `pace`, and skips the checks that come out otherwise.
    pub fn skip_what_changes(&mut self, scenario: &Scenario, pace: Pace) {
        let (pause, times) = match pace {
            Pace::Even(pause) => (pause, &[][..]),
            Pace::Measured(times) => (0, times),
        };
        let Ok(mut run) = Run::new(scenario) else { return };
        let steps = scenario.lines.iter().zip(&mut self.steps).skip(scenario.setup);
        for (index, (line, step)) in steps.enumerate() {
            let behind = times.get(index).map_or(0, |time| time.saturating_sub(run.now()));
            if behind > 0 && !wait(&mut run, behind) {
                return;
            }
            let statement = match &line.statement {
                Statement::Expect(condition) => {
                    let verdict = |value: Option<Value>| match condition.expected {
                        Expected::Unknown => (value, false),
                        _ => (None, value.is_some_and(|value| condition.holds(&value))),
                    };
                    if verdict(run.property(&condition.query).ok()) != verdict(step.value.clone()) {
                        step.skip.get_or_insert_with(|| TOO_FINE.into());
                    }
                    continue;
                }
                Statement::Say(_) | Statement::Direct(_) | Statement::Outcome(..) => continue,
                _ if step.skip.is_some() => return,
                Statement::WaitUntil(_) if !step.watch => Statement::Wait(step.elapsed),
                other => other.clone(),
            };
            let tried = line.tried && !matches!(statement, Statement::Wait(_));
            if tried {
                run.attempt(&statement, Clock::Microseconds);
            }
            let refused = !tried && run.execute(&statement, Clock::Microseconds).is_err();
            if refused || !wait(&mut run, pause) {
                step.skip = Some(TOO_FINE.into());
                return;
            }
        }
    }
}

fn uncheckable(condition: &Condition) -> Option<&'static str> {
    let exact = matches!(condition.operator, Operator::Equal | Operator::NotEqual)
        && matches!(condition.expected, Expected::Literal(_, Some(1..)));
    if exact && condition.query.property.name().ends_with("_gap") {
        return Some("the size of real WAL differs by some bytes from run to run");
    }
    unobservable(&condition.query)
}

/// Whether a condition that holds now holds for long enough to be seen on a real server.
fn lasts(run: &Run, condition: &Condition) -> bool {
    let mut later = run.clone();

    (0..=2 * SLOW_PAUSE / PAUSE).all(|_| {
        later.property(&condition.query).is_ok_and(|value| condition.holds(&value))
            && wait(&mut later, PAUSE)
    })
}

/// Lets time pass, and says whether that was allowed.
fn wait(run: &mut Run, duration: Time) -> bool {
    run.execute(&Statement::Wait(duration), Clock::Microseconds).is_ok()
}
