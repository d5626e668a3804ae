//! The write-ahead log: positions, timelines, the tree of all WAL ever written, and the part of it
//! that one node has in its files.

mod files;
mod lsn;
mod pages;
mod timeline;
mod tree;

pub use files::WalFiles;
pub use lsn::{Lsn, PAGE, SEGMENT, bytes, whole_segments};
pub use pages::Pages;
pub use timeline::{History, Timeline};
pub use tree::{Action, Branch, BranchId, Commit, Content, Index, Record, Wal};
