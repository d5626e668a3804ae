//! The audit's view of commits.

use std::rc::Rc;

use serde::Serialize;
use tsify::Tsify;

use super::{Chip, Fork};

/// How far a commit has come on one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Holding {
    Absent,
    /// In memory only.
    Inserted,
    Written,
    Flushed,
    /// Flushed and visible.
    Applied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// Its client still waits.
    Pending,
    /// Answered, and flushed on a second node and on every node that could take over now.
    Safe,
    /// Answered, and one failure or one promotion could lose it.
    AtRisk,
    /// Answered, and not in the surviving history.
    Lost,
    /// In the surviving history, though its client was never told so.
    Survived,
    /// Neither answered nor in the surviving history.
    Discarded,
    /// Never answered, and no primary runs to say which history counts.
    InDoubt,
}

#[derive(Serialize, Tsify)]
pub struct LedgerEntry {
    pub chip: Chip,
    pub client: Rc<str>,
    pub node: usize,
    pub verb: &'static str,
    pub level: &'static str,
    pub key: String,
    pub value: String,
    pub written_at: f64,
    pub told: Option<ToldView>,
    /// On each node, now.
    pub holdings: Vec<Holding>,
    pub readers: Vec<ReaderView>,
    pub fate: Fate,
    /// Where the surviving history left it behind.
    pub fork: Option<Fork>,
}

#[derive(Serialize, Tsify)]
pub struct ToldView {
    /// `ok`, `warned`, `failed` or `nothing`.
    pub answer: &'static str,
    pub at: f64,
    /// On each node that there was, at that moment.
    pub holdings: Vec<Holding>,
}

#[derive(Serialize, Tsify)]
pub struct ReaderView {
    pub client: Rc<str>,
    pub node: usize,
    pub at: f64,
}

/// What the run has cost so far. These are the `cluster` properties of the same names.
#[derive(Serialize, Tsify)]
pub struct Toll {
    /// Answered commits of a `load` that do not survive. The three losses are 0 while no primary runs.
    pub lost_load: f64,
    pub lost_bytes: f64,
    /// From the first lost commit's answer to the last one's, whether named or of a `load`.
    pub lost_window: f64,
    /// When the first of those was answered.
    pub lost_since: Option<f64>,
    pub downtime: f64,
    /// When the longest gap between answers began.
    pub down_since: f64,
}

/// Answered commits that a history lacks.
#[derive(Default, Serialize, Tsify)]
pub struct Losses {
    pub count: usize,
    /// Those of them that are on screen.
    pub shown: Vec<u32>,
    /// The first few, for a sentence.
    pub first: Vec<u32>,
}
