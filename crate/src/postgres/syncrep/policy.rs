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

/// Which walsenders' standbys are synchronous now. Mirrors SyncRepGetCandidateStandbys.
#[derive(Clone, Copy)]
pub struct Kept {
    /// Under FIRST, the rank of the last that is needed. Any candidate that ranks later is a spare.
    last: Option<Rank>,
}

/// Priority, and then place.
type Rank = (u32, usize);

fn rank(sender: &impl Sender) -> Rank {
    (sender.priority(), sender.place())
}

impl Kept {
    pub fn among<S: Sender>(names: &StandbyNames, senders: &[S]) -> Self {
        let mut last = None;
        if names.method == Method::Priority {
            let ranks = senders.iter().filter(|sender| sender.is_candidate()).map(rank);
            for _ in 0..senders.len().min(names.num_sync as usize) {
                last = ranks.clone().filter(|rank| Some(*rank) > last).min().or(last);
            }
        }
        Self { last }
    }

    pub fn has(self, sender: &impl Sender) -> bool {
        sender.is_candidate() && self.last.is_none_or(|last| rank(sender) <= last)
    }

    pub fn count<S: Sender>(self, senders: &[S]) -> usize {
        senders.iter().filter(|sender| self.has(*sender)).count()
    }

    /// The position that `needed` of them have reported, if that is past `cursor`. Under FIRST it
    /// is the oldest of theirs, and under ANY the Nth latest. Mirrors SyncRepGetSyncRecPtr.
    pub fn confirmed<S: Sender>(
        self,
        senders: &[S],
        needed: u32,
        mode: Mode,
        cursor: Lsn,
    ) -> Option<Lsn> {
        let mut best = cursor;
        for lsn in senders.iter().map(|sender| sender.reported(mode)) {
            let have = senders.iter().filter(|s| s.reported(mode) >= lsn && self.has(*s));
            // With too few standbys nobody is released: the server never falls back to async.
            if lsn > best && have.count() >= needed as usize {
                best = lsn;
            }
        }
        (best > cursor).then_some(best)
    }
}

/// The `sync_state` column of `pg_stat_replication`. A walsender that waits for a command reads no
/// reload, so its priority can outlive the list.
pub fn sync_state<S: Sender>(names: Option<&StandbyNames>, all: &[S], one: &S) -> &'static str {
    match names.filter(|names| Kept::among(names, all).has(one)).map(|names| names.method) {
        Some(Method::Priority) => "sync",
        Some(Method::Quorum) => "quorum",
        None if one.shown_priority() > 0 => "potential",
        None => "async",
    }
}
