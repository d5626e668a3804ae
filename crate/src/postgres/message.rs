//! The replication protocol, as far as the model needs it.

use std::rc::Rc;

use super::wal::{BranchId, History, Lsn, Timeline, Xid};
use super::world::Cargo;

#[derive(Clone, Hash)]
pub enum Message {
    // From a walreceiver.
    /// Connects, if it is the first message, and asks IDENTIFY_SYSTEM.
    Identify {
        application_name: Rc<str>,
    },
    /// START_REPLICATION. It asks from the start of a segment; `held` is for the stage, which does
    /// not draw commits that the standby already has.
    Start {
        timeline: Timeline,
        from: Lsn,
        held: Lsn,
        slot: Option<Rc<str>>,
        /// Whether feedback will follow. If not, the slot forgets what it was last told.
        feedback: bool,
    },
    /// The oldest transaction that the standby's snapshots need, or that it no longer says.
    Feedback(Option<Xid>),
    Reply(Reply),
    /// It has read the end of a timeline.
    CopyDone,

    // From a subscriber's apply worker, which also identifies itself and replies.
    StartLogical {
        slot: Rc<str>,
        from: Lsn,
    },

    // Between a standby's slot sync worker and an ordinary backend.
    AskSlots {
        primary_slot: Rc<str>,
    },
    Slots(Vec<FailoverSlot>),

    // From a walsender.
    /// The upstream's timeline and flush position, and the history files that can be fetched from it.
    Identity {
        timeline: Timeline,
        flushed: Lsn,
        histories: Rc<Vec<Rc<History>>>,
    },
    Started,
    /// With `last`, the walsender has nothing more and is on its server's own timeline.
    Wal {
        branch: BranchId,
        from: Lsn,
        to: Lsn,
        held: Lsn,
        last: bool,
    },
    /// The transactions that commit in this stretch of WAL. With none, it only tells the position.
    Rows {
        branch: BranchId,
        from: Lsn,
        to: Lsn,
    },
    Warning(Rc<str>),
    Keepalive {
        wants_reply: bool,
    },
    EndOfTimeline {
        at: Lsn,
        next: Timeline,
        histories: Rc<Vec<Rc<History>>>,
    },
    /// The server is shutting down, and all its WAL is confirmed.
    Finished {
        at: Lsn,
    },
    /// An ERROR or FATAL, after which the connection closes.
    Error(Rc<str>),
    /// Nothing listens on the port.
    Refused,
}

#[derive(Clone, Copy, Hash)]
pub struct Reply {
    /// Write, flush and apply.
    pub positions: [Lsn; 3],
    pub wants_reply: bool,
    /// For the stage: the path that the positions lie on, and what the reply before said.
    pub branch: BranchId,
    pub before: [Lsn; 3],
}

/// A row of `pg_replication_slots`, for a slot that standbys are to copy.
#[derive(Clone, Hash)]
pub struct FailoverSlot {
    pub name: Rc<str>,
    /// Absent once it is invalidated.
    pub restart_lsn: Option<Lsn>,
    pub confirmed: Lsn,
    pub is_idle_too_long: bool,
}

impl Cargo for Message {
    /// Only WAL is large enough to take time or room.
    fn bytes(&self) -> u64 {
        if let Self::Wal { from, to, .. } = self { *to - *from } else { 0 }
    }
}
