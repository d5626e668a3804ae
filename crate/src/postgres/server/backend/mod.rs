//! The backends: each runs one statement of a client, from its start to its answer.

mod commit;
mod horizon;
mod locks;
mod orphans;
mod queries;
mod reader;
mod session;
mod statement;
mod vacuum;

pub use commit::Backends;
pub use orphans::{detach_orphan, end_orphans};
pub use queries::{Queries, Query, Until};
