//! What clients were told, against what survived. Only this module looks across the whole cluster.

mod downtime;
mod ledger;
mod load;
mod packed;

pub use ledger::Ledger;
