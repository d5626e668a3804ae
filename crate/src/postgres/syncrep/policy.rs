//! Which standbys count, and how far they have confirmed.

use super::names::{Method, StandbyNames};
use super::queue::Mode;
use crate::postgres::lsn::Lsn;
use crate::postgres::walsender::{SenderState, WalSender};

impl WalSender {
    /// Lag plays no part: a standby that has been silent for a minute is still a candidate.
    pub fn is_candidate(&self) -> bool {
        matches!(self.state, SenderState::Streaming | SenderState::Stopping)
            && self.priority > 0
            && self.reported[Mode::Flush as usize] != 0
    }
}

/// The walsenders whose standbys are synchronous now. Mirrors SyncRepGetCandidateStandbys.
pub fn kept<'a>(names: &StandbyNames, senders: &'a [WalSender]) -> Vec<&'a WalSender> {
    let mut kept: Vec<&WalSender> = Vec::new();
    for sender in senders.iter().filter(|sender| sender.is_candidate()) {
        // `senders` is in the order of places, so a tie goes to the lower one.
        kept.insert(kept.partition_point(|other| other.priority <= sender.priority), sender);
    }
    if names.method == Method::Priority {
        kept.truncate(names.num_sync as usize);
    }
    kept
}

/// The position that `num_sync` of the `kept` have reported: under FIRST that is the oldest of
/// them, and under ANY the Nth latest. Mirrors SyncRepGetSyncRecPtr.
pub fn confirmed(names: &StandbyNames, kept: &[&WalSender], mode: Mode) -> Option<Lsn> {
    let positions = || kept.iter().map(|sender| sender.reported[mode as usize]);
    // With too few standbys nobody is released: the server never falls back to async.
    let enough = |lsn: &Lsn| positions().filter(|p| p >= lsn).count() >= names.num_sync as usize;
    positions().filter(enough).max()
}

/// The `sync_state` column of `pg_stat_replication`.
pub fn sync_state(
    names: Option<&StandbyNames>,
    all: &[WalSender],
    one: &WalSender,
) -> &'static str {
    match names {
        Some(names) if one.shown_priority() > 0 => {
            match (kept(names, all).iter().any(|kept| kept.place == one.place), names.method) {
                (false, _) => "potential",
                (true, Method::Priority) => "sync",
                (true, Method::Quorum) => "quorum",
            }
        }
        _ => "async",
    }
}
