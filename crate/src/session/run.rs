//! A scenario's statements, carried out one small move at a time.
//!
//! A `Run` holds no reference to its scenario, so it stays valid when later lines change.

use std::any::Any;
use std::rc::Rc;

use super::MODELS;
use crate::audit::Ledger;
use crate::kernel::{Chunked, END_OF_TIME, Time};
use crate::model::Model;
use crate::scenario::{
    Cause, Clock, Condition, Diagnostic, Line, Query, Refusal, Scenario, Span, Statement, Subject,
    Value, limits,
};
use crate::view::{Check, Outcome, Reading};

/// How much of a long value, such as a server log, a check keeps: the end.
const REPORTED_BYTES: usize = 1 << 16;

/// The smallest thing that a run can do next.
#[derive(Clone, Debug)]
pub enum Move {
    /// Carry out the present statement, or finish the wait that it is.
    Statement,
    /// Run the event that is due then.
    Event(Time),
    /// Move the clock to then; nothing is due on the way.
    Clock(Time),
    /// The present wait cannot go on.
    Refuse(Refusal),
    /// The run has ended in a refusal.
    Stuck,
}

pub struct Run {
    pub model: Box<dyn Model>,
    pub ledger: Ledger,
    /// The index of the present statement. Past the last, the clock just runs on.
    pub next: usize,
    /// When the present statement began.
    pub since: Time,
    /// Whether the clock or the scheduler has moved since then.
    pub underway: bool,
    pub checks: Chunked<Check>,
    pub outcomes: Chunked<Outcome>,
    pub failure: Option<Diagnostic>,
    /// How many events the statements may take in all.
    pub event_limit: u64,
    /// The refusal of the last `try`.
    error: Option<Rc<str>>,
}

impl Clone for Run {
    fn clone(&self) -> Self {
        Self {
            model: self.model.duplicate(),
            ledger: self.ledger.clone(),
            checks: self.checks.clone(),
            outcomes: self.outcomes.clone(),
            failure: self.failure.clone(),
            error: self.error.clone(),
            ..*self
        }
    }
}

impl Run {
    /// The run at time zero, with the set-up done.
    pub fn new(scenario: &Scenario) -> Result<Self, Diagnostic> {
        let entry = MODELS.iter().find(|entry| entry.dialect.name == scenario.dialect.name);
        let mut model =
            (entry.expect("the parser took the dialect from MODELS").create)(scenario.seed);
        let mut last = Span::START;
        for line in &scenario.lines[..scenario.setup] {
            if let Statement::Do(command) = &line.statement {
                model.perform(command).map_err(|refusal| refusal.on_line(line.span))?;
            }
            last = line.span;
        }
        model.close_setup().map_err(|refusal| refusal.on_line(last))?;
        model.kernel_mut().trace.outbox.clear();
        Ok(Self {
            model,
            ledger: Ledger::default(),
            next: scenario.setup,
            since: 0,
            underway: false,
            checks: Chunked::default(),
            outcomes: Chunked::default(),
            failure: None,
            event_limit: limits::EVENTS,
            error: None,
        })
    }

    pub fn now(&self) -> Time {
        self.model.kernel().now()
    }

    pub fn events(&self) -> u64 {
        self.model.kernel().events()
    }

    /// The running hash of the trace, as 16 hex digits.
    pub fn digest(&self) -> String {
        format!("{:016x}", self.model.kernel().trace.digest())
    }

    /// Whether every statement has run, or one was refused.
    pub fn is_over(&self, scenario: &Scenario) -> bool {
        self.failure.is_some() || self.next >= scenario.lines.len()
    }

    /// Makes moves, with no playback, until statement `stop` is next or the run is over. Returns
    /// `false` if `budget` moves were not enough; calling again carries on.
    pub fn run_to(&mut self, scenario: &Scenario, stop: usize, budget: u64) -> bool {
        for _ in 0..budget {
            if self.next >= stop || self.is_over(scenario) {
                return true;
            }
            self.make(scenario, self.plan(scenario));
            self.model.kernel_mut().trace.outbox.clear();
        }
        self.next >= stop || self.is_over(scenario)
    }

    pub fn plan(&self, scenario: &Scenario) -> Move {
        let clock = scenario.dialect.clock;
        if self.failure.is_some() {
            return Move::Stuck;
        }
        let Some(line) = scenario.lines.get(self.next) else {
            return self
                .model
                .next_due()
                .map_or(Move::Clock(self.now() + clock.patience()), Move::Event);
        };
        self.plan_statement(&line.statement, clock)
    }

    fn plan_statement(&self, statement: &Statement, clock: Clock) -> Move {
        match statement {
            Statement::Wait(duration) if self.since + duration > END_OF_TIME => {
                let limit = clock.format(END_OF_TIME);
                Move::Refuse(format!("this would take the clock past the limit of {limit}").into())
            }
            Statement::Wait(duration) => {
                self.towards(self.since + duration).unwrap_or(Move::Statement)
            }
            Statement::Settle => {
                self.until(clock, clock.patience_to_settle(), || self.model.is_settled())
            }
            Statement::WaitUntil(condition) => self.until(clock, clock.patience(), || {
                Ok(condition.holds(&self.property(&condition.query)?))
            }),
            Statement::WaitFor(goal) => {
                self.until(clock, clock.patience(), || self.model.has_reached(goal))
            }
            _ => Move::Statement,
        }
    }

    /// The next move on the way to `deadline`, or nothing once all that is due by then has run.
    #[inline(always)]
    fn towards(&self, deadline: Time) -> Option<Move> {
        match self.model.next_due() {
            Some(due) if due <= deadline && self.events() >= self.event_limit => {
                let events = self.event_limit;
                let refusal = format!("the run is over its budget of {events} events").into();
                Some(Move::Refuse(Refusal { cause: Some(Cause::Budget { events }), ..refusal }))
            }
            Some(due) if due <= deadline => Some(Move::Event(due)),
            _ => (self.now() < deadline).then_some(Move::Clock(deadline)),
        }
    }

    fn until(
        &self,
        clock: Clock,
        patience: Time,
        done: impl Fn() -> Result<bool, Refusal>,
    ) -> Move {
        let now = self.now();
        let mut deadline = self.since + patience;
        if clock == Clock::Ticks {
            if let Some(rest_of_tick) = self.towards(now) {
                return rest_of_tick;
            }
            deadline = deadline.min(now + 1);
        }
        match done() {
            Ok(true) => Move::Statement,
            Ok(false) => self.towards(deadline).unwrap_or_else(|| {
                Move::Refuse(format!("gave up after {}", clock.format(patience)).into())
            }),
            Err(refusal) => Move::Refuse(refusal),
        }
    }

    /// Makes a move that `plan` returned, or a `Clock` move that stops short of it.
    pub fn make(&mut self, scenario: &Scenario, planned: Move) {
        match planned {
            Move::Event(_) => {
                self.model.step();
                self.underway = true;
            }
            Move::Clock(time) => {
                self.model.kernel_mut().pass_to(time);
                self.underway = true;
            }
            Move::Statement => {
                let line = &scenario.lines[self.next];
                let result = self.perform(&line.statement, line.span);
                self.conclude(line, result);
            }
            Move::Refuse(refusal) => self.conclude(&scenario.lines[self.next], Err(refusal)),
            Move::Stuck => {}
        }
        self.audit();
    }

    fn audit(&mut self) {
        if !self.model.testimony().is_empty() {
            let now = self.now();
            self.ledger.hear(&mut *self.model, now);
        }
        if cfg!(debug_assertions) {
            self.model.check_invariants();
        }
    }

    fn perform(&mut self, statement: &Statement, span: Span) -> Result<(), Refusal> {
        match statement {
            Statement::Do(command) => {
                self.model.kernel_mut().trace.resume(0);
                self.model.perform(command)?;
            }
            Statement::Expect(condition) => {
                let actual = self.property(&condition.query)?;
                self.checks.push(check(span.line, condition, &actual));
            }
            Statement::Outcome(label, query) => {
                let reading = Reading::of(query, &self.property(query)?);
                let value = reading.text.clone();
                self.outcomes.push(Outcome { label: label.clone(), value, reading });
            }
            _ => {}
        }
        Ok(())
    }

    fn conclude(&mut self, line: &Line, result: Result<(), Refusal>) {
        match result {
            _ if line.tried => self.note_try(result),
            Err(refusal) => return self.failure = Some(refusal.on_line(line.span)),
            Ok(()) => {}
        }
        self.next += 1;
        self.since = self.now();
        self.underway = false;
    }

    fn note_try(&mut self, result: Result<(), Refusal>) {
        self.error = result.err().map(|refusal| refusal.message.into());
    }

    pub fn property(&self, query: &Query) -> Result<Value, Refusal> {
        if matches!(query.subject, Subject::Cluster) && query.property.usage == "error" {
            return Ok(self.error.as_deref().into());
        }
        match self.ledger.property(&*self.model, query, self.now()) {
            Some(value) => Ok(value),
            None => self.model.property(query),
        }
    }
}

/// For a driver that has no scenario, and chooses each statement as it goes. There is no playback.
impl Run {
    /// Carries out one statement to its end.
    pub fn execute(&mut self, statement: &Statement, clock: Clock) -> Result<(), Refusal> {
        self.since = self.now();
        loop {
            match self.plan_statement(statement, clock) {
                Move::Event(_) => self.step(),
                Move::Clock(time) => self.model.kernel_mut().pass_to(time),
                Move::Refuse(refusal) => return Err(refusal),
                Move::Statement | Move::Stuck => break,
            }
        }
        let result = self.perform(statement, Span::START);
        self.finish_move();
        result
    }

    /// The same behind `try`. Returns whether the statement was carried out.
    pub fn attempt(&mut self, statement: &Statement, clock: Clock) -> bool {
        let result = self.execute(statement, clock);
        self.note_try(result);
        self.error.is_none()
    }

    /// Runs the earliest event.
    pub fn step(&mut self) {
        self.model.step();
        self.finish_move();
    }

    /// The model, if it is an `M`.
    pub fn model_as<M: Model>(&self) -> Option<&M> {
        (&*self.model as &dyn Any).downcast_ref()
    }

    /// Starts a statement through the model's own types. The model must be an `M`.
    pub fn act<M: Model, T>(&mut self, act: impl FnOnce(&mut M) -> T) -> T {
        self.model.kernel_mut().trace.resume(0);
        let model = (&mut *self.model as &mut dyn Any).downcast_mut();
        let result = act(model.expect("the driver knows its model"));
        self.finish_move();
        result
    }

    fn finish_move(&mut self) {
        self.audit();
        self.model.kernel_mut().trace.outbox.clear();
    }
}

fn check(line: u32, condition: &Condition, actual: &Value) -> Check {
    let mut shown = actual.to_string();
    if let Some(excess) = shown.len().checked_sub(REPORTED_BYTES) {
        let cut = (excess..).find(|at| shown.is_char_boundary(*at)).unwrap_or(0);
        shown.replace_range(..cut, "…");
    }
    Check {
        line,
        ok: condition.holds(actual),
        query: condition.query.to_string(),
        expected: condition.expectation(),
        actual: shown,
    }
}
