//! The ways in which a statement or a question gets no answer from a real cluster.

use std::{fmt, io};

pub type Result<T> = std::result::Result<T, Trouble>;

#[derive(Clone, Debug)]
pub enum Trouble {
    /// PostgreSQL said no, in these words.
    Refused(String),
    /// The scenario format says no, as to a statement for a node that is down. The words are ours.
    Declined(String),
    /// A real server cannot do or show this here.
    Unsupported(String),
    /// The machine or the harness failed.
    Broken(String),
    Interrupted,
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Refused(text)
            | Self::Declined(text)
            | Self::Unsupported(text)
            | Self::Broken(text) => f.write_str(text),
            Self::Interrupted => f.write_str("interrupted"),
        }
    }
}

pub trait Context<T> {
    /// Names what was being done, as in "cannot {doing}".
    fn context(self, doing: impl fmt::Display) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn context(self, doing: impl fmt::Display) -> Result<T> {
        self.map_err(|error| Trouble::Broken(format!("cannot {doing}: {error}")))
    }
}
