//! What the front end is told each frame. Its JavaScript types are generated from these.
//!
//! These are facts, not wording. Times are in the model's unit, and playback times in milliseconds.
//! Nodes and clients are referred to by their place in the order of declaration.

mod card;
mod ledger;
mod log;
mod scene;
mod snapshot;
mod teaching;
mod vocabulary;
mod why;
mod working;

pub use card::*;
pub use ledger::*;
pub use log::*;
pub use scene::*;
pub use snapshot::*;
pub use teaching::*;
pub use vocabulary::*;
pub use why::*;
pub use working::*;
