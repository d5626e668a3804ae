//! The inside of `syncrep.c`, as a run went through it.

use serde::Serialize;
use tsify::Tsify;

#[derive(Clone, Default, Serialize, Tsify)]
pub struct Workings {
    pub wait: Vec<WaitBranch>,
    pub releases: Vec<Release>,
}

/// One decision on a commit's way through RecordTransactionCommit and SyncRepWaitForLSN.
#[derive(Clone, Serialize, Tsify)]
pub struct WaitBranch {
    pub commit: u32,
    pub time: f64,
    /// `flush`, `fast_path`, `cap`, `recheck`, `insert`, `wake` or `exit`.
    pub point: &'static str,
    /// Which way it went there.
    pub way: &'static str,
    pub level: &'static str,
    pub mode: Option<&'static str>,
    /// Its own end, and its queue's cursor.
    pub position: String,
    pub cursor: String,
    /// How many waiters are behind it in its queue, while it is in one.
    pub behind: usize,
    /// `syncRepState`, and the two bits of `sync_standbys_status`.
    pub state: &'static str,
    pub init: bool,
    pub defined: bool,
}

/// What SyncRepReleaseWaiters made of one reply.
#[derive(Clone, Serialize, Tsify)]
pub struct Release {
    pub time: f64,
    pub quorum: bool,
    pub needed: u32,
    pub senders: Vec<Candidate>,
    /// The one that has replied, as an index into `senders`.
    pub replier: usize,
    pub queues: Vec<QueueWalk>,
}

#[derive(Clone, Serialize, Tsify)]
pub struct Candidate {
    pub node: usize,
    pub priority: u32,
    /// `kept`, or why not: `unlisted`, `not_streaming`, `no_flush` or `spare`.
    pub verdict: &'static str,
    /// Write, flush and apply: what the primary has heard, and what the standby has really done.
    pub reported: Vec<String>,
    pub actual: Vec<String>,
}

#[derive(Clone, Serialize, Tsify)]
pub struct QueueWalk {
    pub mode: &'static str,
    /// The kept standbys, latest position first, as indices into `senders`.
    pub column: Vec<usize>,
    pub cursor_before: String,
    pub cursor_after: String,
    /// How many were woken, and the first few named commits among them.
    pub woken: usize,
    pub commits: Vec<u32>,
    /// The position of the first waiter that is left.
    pub stop: Option<String>,
}
