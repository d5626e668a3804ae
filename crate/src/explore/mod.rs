//! Makes scenarios at random and makes them small, for property tests and `verify --random`.

mod generator;
mod moves;
mod script;
mod shrink;

pub use generator::{Generator, Recipe, Timing};
pub use script::Script;
pub use shrink::shrink;
