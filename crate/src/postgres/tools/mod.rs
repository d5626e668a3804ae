//! PostgreSQL's programs that run outside any server. They see two nodes, and take no time.

mod backup;
mod rewind;
mod target;

pub use backup::{base_backup, check_backup_source, rebuild};
pub use rewind::rewind;
pub use target::copy_settings;
