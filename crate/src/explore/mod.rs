//! Makes scenarios at random and makes them small.
//!
//! `Generator` writes whole scenarios with every verb, for property tests and `verify --random`.
//! `Search` keeps to one cluster and a few faults, and looks for a broken promise. It runs
//! thousands of schedules a second, so it handles parsed statements and writes text only at the end.

mod act;
mod costs;
mod generator;
mod moves;
mod races;
mod rules;
mod schedule;
mod script;
mod search;
mod sentence;
mod setup;
mod shorten;
mod shrink;
mod story;
mod trial;
mod verdict;

pub use costs::{Cost, LEVELS, cost};
pub use generator::{Generator, Recipe, Timing};
pub use rules::{Fault, Promise, Promotion, Rules};
pub use script::Script;
pub use search::{Search, Tally, counterexample};
pub use sentence::{SENTENCES, Sentence, read_story};
pub use setup::{Setup, Variant};
pub use shrink::shrink;
pub use verdict::{Finding, Inquiry, Verdict};
