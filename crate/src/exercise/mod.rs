//! Exercises: a teacher's scenario, of which a student may change only the lines marked `# edit`.
//!
//! The marks and the promises are comments, so that a task also runs as a plain scenario.

mod form;
mod grading;
mod task;

pub use form::{Choice, Form, Prediction};
pub use grading::{Goal, Grade, Grading};
pub use task::{Task, answers};
