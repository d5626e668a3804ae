//! What clients were told, against what survived. Only this module looks across the whole cluster.

mod ledger;

pub use ledger::Ledger;
