//! Which standbys count, and how far they have confirmed.

use super::names::{Method, StandbyNames};
use super::queue::Mode;
use crate::postgres::wal::Lsn;

/// What the policy reads of a walsender.
pub trait Sender {
    /// Its slot in shared memory, which breaks ties of priority.
    fn place(&self) -> usize;

    /// 0 if its standby is not listed.
    fn priority(&self) -> u32;

    /// Whether it has once sent all that there was.
    fn has_caught_up(&self) -> bool;

    fn reported(&self, mode: Mode) -> Lsn;

    /// The view shows no priority until the standby has reported a flush position.
    fn shown_priority(&self) -> u32 {
        self.reported(Mode::Flush).valid().map_or(0, |_| self.priority())
    }

    /// Lag plays no part: a standby that has been silent for a minute is still a candidate.
    fn is_candidate(&self) -> bool {
        self.has_caught_up() && self.shown_priority() > 0
    }
}

/// The walsenders whose standbys are synchronous now. Mirrors SyncRepGetCandidateStandbys.
pub fn kept<'a, S: Sender>(names: &StandbyNames, senders: &'a [S]) -> Vec<&'a S> {
    let mut kept: Vec<&S> = Vec::new();
    for sender in senders.iter().filter(|sender| sender.is_candidate()) {
        // `senders` is in the order of places, so a tie goes to the lower one.
        kept.insert(kept.partition_point(|other| other.priority() <= sender.priority()), sender);
    }
    if names.method == Method::Priority {
        kept.truncate(names.num_sync as usize);
    }
    kept
}

/// The position that `num_sync` of the `kept` have reported: under FIRST that is the oldest of
/// them, and under ANY the Nth latest. Mirrors SyncRepGetSyncRecPtr.
pub fn confirmed<S: Sender>(names: &StandbyNames, kept: &[&S], mode: Mode) -> Option<Lsn> {
    let positions = || kept.iter().map(|sender| sender.reported(mode));
    // With too few standbys nobody is released: the server never falls back to async.
    let enough = |lsn: &Lsn| positions().filter(|p| p >= lsn).count() >= names.num_sync as usize;
    positions().filter(enough).max()
}

/// The `sync_state` column of `pg_stat_replication`.
pub fn sync_state<S: Sender>(names: Option<&StandbyNames>, all: &[S], one: &S) -> &'static str {
    match names {
        Some(names) if one.shown_priority() > 0 => {
            match (kept(names, all).iter().any(|kept| kept.place() == one.place()), names.method) {
                (false, _) => "potential",
                (true, Method::Priority) => "sync",
                (true, Method::Quorum) => "quorum",
            }
        }
        _ => "async",
    }
}
