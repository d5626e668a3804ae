//! Errors, and where they point.

use std::fmt;

use serde::Serialize;
use tsify::Tsify;

/// A stretch of one line. Lines and columns count from 1, columns in characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Tsify)]
pub struct Span {
    pub line: u32,
    pub column: u32,
    pub length: u32,
}

impl Span {
    /// For an error that is about the whole text.
    pub const START: Self = Self { line: 1, column: 1, length: 1 };

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { span: self, message: message.into(), cause: None }
    }

    /// From the start of this span to the end of a later one.
    pub fn through(self, last: Self) -> Self {
        Self { length: last.column + last.length - self.column, ..self }
    }
}

/// Why a scenario cannot be parsed or run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Tsify)]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
}

/// An error that a program can do something about, as a key with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(tag = "key", rename_all = "snake_case")]
pub enum Cause {
    /// The run needs more than so many events.
    Budget { events: u64 },
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.span.line, self.span.column, self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// A model's "no" to a well-formed statement. `try` keeps the message; otherwise it ends the run.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub message: String,
    /// The word at fault, where one is.
    pub span: Option<Span>,
    pub cause: Option<Cause>,
}

impl Refusal {
    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    pub fn on_line(self, statement: Span) -> Diagnostic {
        Diagnostic {
            span: self.span.unwrap_or(statement),
            message: self.message,
            cause: self.cause,
        }
    }
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(message: T) -> Self {
        Self { message: message.into(), span: None, cause: None }
    }
}

/// `; did you mean "x"?` for the closest of `known`, or nothing if none is close.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let length = word.chars().count();
    if length > super::limits::NAME_CHARS {
        return String::new();
    }
    known
        .into_iter()
        .map(|candidate| (strsim::osa_distance(word, candidate), candidate))
        .filter(|(distance, _)| *distance <= length.div_ceil(3))
        .min_by_key(|(distance, _)| *distance)
        .map_or(String::new(), |(_, closest)| format!("; did you mean \"{closest}\"?"))
}
