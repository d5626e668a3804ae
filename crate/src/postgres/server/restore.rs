//! What a restore is told to do: `recovery.signal` with the `recovery_target` settings.

use std::rc::Rc;

use crate::kernel::{CommitNumber, NodeId, Time};
use crate::postgres::wal::{Action, BranchId, Index, Lsn, Record, Shelf, Wal};
use crate::scenario::units::format_duration;

#[derive(Clone, Hash)]
pub struct Restore {
    pub label: Rc<str>,
    pub target: Option<RecoveryTarget>,
    /// `recovery_target_action`.
    pub promote: bool,
    /// The receiver that its `restore_command` also looks at, and the files that were there when
    /// the server started.
    pub receiver: Option<(NodeId, Shelf)>,
}

#[derive(Clone, Hash)]
pub enum RecoveryTarget {
    Mark(Rc<str>),
    /// The server knows only the id of this commit's transaction.
    Commit {
        number: CommitNumber,
        inclusive: bool,
    },
    Time(Time),
    Immediate,
}

/// Where recovery meets its target.
#[derive(Clone, Hash)]
pub struct Stop {
    pub at: Lsn,
    /// What the log says, and what the history file will.
    pub line: String,
    pub reason: Rc<str>,
}

impl RecoveryTarget {
    /// The first place at which it stops a recovery that replays the records from `from` to `to`.
    /// Mirrors recoveryStopsBefore and recoveryStopsAfter.
    pub fn stop(&self, wal: &Wal, tip: BranchId, from: Lsn, to: Lsn) -> Option<Stop> {
        let first = |index, fits: &dyn Fn(Record) -> bool| {
            let met = wal.back_from(index, tip, to).take_while(|record| record.end > from);
            met.filter(|record| fits(*record)).last()
        };
        let commit = |record: Record| record.commit().map(|number| wal.commit(number));
        let ends = |record| commit(record).is_none_or(|commit| commit.action != Action::Prepare);
        let xid =
            |record| commit(record).map_or(wal.next_xid(tip, record.end), |commit| commit.xid);
        let (record, inclusive) = match self {
            Self::Immediate => return None,
            Self::Mark(name) => {
                let is_it =
                    |record| wal.mark_name(record).is_some_and(|its| **its == *name.as_bytes());
                let at = first(Index::Marks, &is_it)?.end;
                let reason = format!("at restore point \"{name}\"");
                return Some(Stop {
                    at,
                    line: format!("recovery stopping {reason}"),
                    reason: reason.into(),
                });
            }
            Self::Commit { number, inclusive } => {
                let wanted = wal.commit(*number).xid;
                (
                    first(Index::Commits, &|record| ends(record) && xid(record) == wanted)?,
                    *inclusive,
                )
            }
            Self::Time(time) => {
                let is_late = |record: Record| ends(record) && record.time > *time;
                let late = [Index::Commits, Index::Stamps].map(|index| first(index, &is_late));
                (late.into_iter().flatten().min_by_key(|record| record.start)?, false)
            }
        };
        let (at, side) = if inclusive { (record.end, "after") } else { (record.start, "before") };
        let aborts = commit(record).is_some_and(|commit| !commit.action.commits());
        let (kind, xid) = (if aborts { "abort" } else { "commit" }, xid(record));
        let reason = match self {
            Self::Time(_) => format!("{side} {}", format_duration(record.time)),
            _ => format!("{side} transaction {xid}"),
        };
        Some(Stop {
            at,
            line: format!("recovery stopping {side} {kind} of transaction {xid}"),
            reason: reason.into(),
        })
    }
}
