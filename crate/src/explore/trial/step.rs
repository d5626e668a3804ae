//! One statement of a story, as a value.

use std::fmt;
use std::rc::Rc;

use crate::kernel::Time;
use crate::postgres::{DIALECT, Op};
use crate::scenario::units::format_duration;
use crate::scenario::{Condition, Operator, Query, Statement, Subject, Value};

#[derive(Clone)]
pub enum Step {
    Do(Op),
    /// An operation behind `try`, so that the story goes on if it is refused.
    Try(Op),
    Wait(Time),
    Settle,
    WaitUntil(Rc<Condition>),
    Expect(Rc<Condition>),
}

impl Step {
    pub fn expect(query: Query, operator: Operator, value: impl Into<Value>) -> Self {
        Self::Expect(Condition::new(query, operator, &value.into()).into())
    }

    pub fn op(&self) -> Option<&Op> {
        if let Self::Do(op) | Self::Try(op) = self { Some(op) } else { None }
    }

    pub(super) fn statement(&self) -> Statement {
        match self {
            Self::Do(op) | Self::Try(op) => Statement::Do(op.encode()),
            Self::Wait(duration) => Statement::Wait(*duration),
            Self::Settle => Statement::Settle,
            Self::WaitUntil(condition) => Statement::WaitUntil((**condition).clone()),
            Self::Expect(condition) => Statement::Expect((**condition).clone()),
        }
    }
}

impl From<Op> for Step {
    fn from(op: Op) -> Self {
        Self::Do(op)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Do(op) => op.fmt(f),
            Self::Try(op) => write!(f, "try {op}"),
            Self::Wait(duration) => write!(f, "wait {}", format_duration(*duration)),
            Self::Settle => f.write_str("settle"),
            Self::WaitUntil(condition) => write!(f, "wait until {condition}"),
            Self::Expect(condition) => write!(f, "expect {condition}"),
        }
    }
}

/// A property of the `postgres` model. One that takes an argument gets it from [`Query::about`].
pub fn query(subject: Subject, property: &str) -> Query {
    Query::new(&DIALECT, subject, property)
}
