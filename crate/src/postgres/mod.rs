//! PostgreSQL 18's physical replication.

mod dialect;

pub use dialect::DIALECT;
