//! One server: what it has on disk, and what it has in memory while it runs.

use std::rc::Rc;

use super::backend::Backends;
use super::checkpointer::Checkpointer;
use super::event::ALARMS;
use super::flush::Flusher;
use super::load::{Load, LoadStats};
use super::lsn::{Lsn, SEGMENT, segment_start};
use super::recovery::Recovery;
use super::server_log::ServerLog;
use super::settings::Settings;
use super::slots::Slot;
use super::syncrep::queue::SyncRep;
use super::timeline::{History, Timeline};
use super::wal::{BranchId, Record};
use super::walreceiver::WalReceiver;
use super::walsender::WalSender;
use crate::kernel::{MS, NodeId, Time, Timer};
use crate::scenario::units::MB;
use crate::view::Role;

#[derive(Clone)]
pub struct Node {
    pub name: Rc<str>,
    pub application_name: Rc<str>,
    pub settings: Settings,
    /// `primary_conninfo`. With one, it starts as a standby.
    pub upstream: Option<NodeId>,
    pub disk: Disk,
    pub data: DataDirectory,
    pub log: ServerLog,
    pub role: Role,
    /// How and when it last went down.
    pub outage: (&'static str, Time),
    /// Counts its stops, so that the events of dead processes are known.
    pub life: u32,
    pub memory: Memory,
    /// Whether `start` waits for a stalled disk.
    pub starting: bool,
    pub checkpointer_held: bool,
    pub load_stats: LoadStats,
    /// The server's own words for why it is stuck.
    pub notice: Option<Rc<str>>,
}

#[derive(Clone)]
pub struct Disk {
    pub fsync: Time,
    pub replay_rate: u64,
    pub capacity: Option<u64>,
    pub stalled: bool,
}

/// What a backup copies and a restart finds.
#[derive(Clone)]
pub struct DataDirectory {
    /// The last branch of the path that the node holds.
    pub branch: BranchId,
    /// The start of the oldest segment that is left.
    pub retained: Lsn,
    /// Only a running primary has inserted more than it has written.
    pub inserted: Lsn,
    pub written: Lsn,
    pub flushed: Lsn,
    /// Not used by a primary.
    pub replayed: Lsn,
    /// The last completed checkpoint or restartpoint.
    pub checkpoint: Record,
    /// A standby that starts replays up to here before it takes reads.
    pub min_recovery: Lsn,
    /// From here, WAL that it has replayed is hidden by a segment of another history.
    pub overlaid_from: Option<Lsn>,
    /// Whether the last to run here was a primary, and whether it shut down.
    pub was_primary: bool,
    pub clean: bool,
    /// Whether it came from a backup or a rewind and has not run since. To `pg_control` that is no
    /// clean shutdown either.
    pub copied: bool,
    /// Whether `standby.signal` is there. After `follow`, a stopped primary gets it at its start.
    pub standby_signal: bool,
    /// A segment that recovery needs and that a rewind could not copy.
    pub missing_segment: Option<Rc<str>>,
    /// The history files, by rising timeline.
    pub histories: Vec<Rc<History>>,
    pub slots: Vec<Slot>,
}

/// Shared memory and processes. All of it is gone when the server stops.
#[derive(Clone, Default)]
pub struct Memory {
    pub in_recovery: bool,
    /// As it was at the start.
    pub max_wal_senders: u64,
    pub timers: [Timer; ALARMS],
    pub backends: Backends,
    pub syncrep: SyncRep,
    pub flusher: Flusher,
    pub checkpointer: Checkpointer,
    /// In the order of their places.
    pub senders: Vec<WalSender>,
    pub receiver: Option<WalReceiver>,
    pub recovery: Recovery,
    pub load: Load,
    /// Whether a fast shutdown has begun its checkpoint.
    pub last_checkpoint_begun: bool,
}

impl Node {
    pub fn new(name: Rc<str>, settings: Settings, data: DataDirectory) -> Self {
        Self {
            application_name: clean_application_name(&name),
            name,
            settings,
            upstream: None,
            disk: Disk { fsync: MS, replay_rate: 100 * MB, capacity: None, stalled: false },
            data,
            log: ServerLog::default(),
            role: Role::Down,
            outage: ("stopped", 0),
            life: 0,
            memory: Memory::default(),
            starting: false,
            checkpointer_held: false,
            load_stats: LoadStats::default(),
            notice: None,
        }
    }

    pub fn takes_connections(&self) -> bool {
        matches!(self.role, Role::Primary | Role::Standby)
    }

    /// What a postmaster that listens, but takes no connection, says to one.
    pub fn turns_away(&self) -> Option<&'static str> {
        match self.role {
            Role::Stopping => Some("the database system is shutting down"),
            _ => self.starting.then_some("the database system is starting up"),
        }
    }

    /// The end of what readers can see, but for commits that still hold their locks.
    pub fn applied(&self) -> Lsn {
        if self.data.was_primary { self.data.inserted } else { self.data.replayed }
    }

    /// The bytes in `pg_wal`, were it to reach to `end`.
    pub fn wal_size(&self, end: Lsn) -> u64 {
        let first = self.data.retained.max(self.memory.checkpointer.as_good_as_removed);
        end.next_multiple_of(SEGMENT).saturating_sub(first)
    }

    /// The position past which the WAL volume has no room.
    pub fn room_ends(&self) -> Lsn {
        let first = self.data.retained.max(self.memory.checkpointer.as_good_as_removed);
        self.disk.capacity.map_or(Lsn::MAX, |capacity| segment_start(first + capacity))
    }
}

impl DataDirectory {
    /// That of a primary which has shut down with `checkpoint`.
    pub fn new(checkpoint: Record) -> Self {
        Self {
            branch: 0,
            retained: segment_start(checkpoint.redo()),
            inserted: checkpoint.end,
            written: checkpoint.end,
            flushed: checkpoint.end,
            replayed: 0,
            overlaid_from: None,
            checkpoint,
            min_recovery: 0,
            was_primary: true,
            clean: true,
            copied: false,
            standby_signal: false,
            missing_segment: None,
            histories: Vec::new(),
            slots: Vec::new(),
        }
    }

    /// What a backup or a rewind leaves: a standby's, with the WAL from `checkpoint` to `end`, and
    /// no slots.
    pub fn copy(branch: BranchId, checkpoint: Record, end: Lsn) -> Self {
        let mut data = Self { branch, replayed: end, min_recovery: end, ..Self::new(checkpoint) };
        (data.was_primary, data.copied, data.standby_signal) = (false, true, true);
        data.end_at(end);
        data
    }

    /// Makes the log end at `end`, all of it on disk.
    pub fn end_at(&mut self, end: Lsn) {
        (self.inserted, self.written, self.flushed) = (end, end, end);
    }

    /// Timeline 1 has no file, and needs none.
    pub fn history(&self, timeline: Timeline) -> Option<Rc<History>> {
        let file = self.histories.iter().find(|history| history.timeline == timeline).cloned();
        file.or_else(|| (timeline == 1).then(|| History::first().into()))
    }

    pub fn add_history(&mut self, history: Rc<History>) {
        let at = self.histories.partition_point(|held| held.timeline < history.timeline);
        self.histories.insert(at, history);
    }

    /// Mirrors findNewestTimeLine, which stops at the first number that has no file.
    pub fn newest_timeline(&self, from: Timeline) -> Timeline {
        (from..).find(|timeline| self.history(timeline + 1).is_none()).unwrap_or(from)
    }
}

/// As the upstream sees it: cut to 63 bytes, with all but printable ASCII escaped.
pub fn clean_application_name(name: &str) -> Rc<str> {
    let whole = (0..=name.len().min(63)).rfind(|at| name.is_char_boundary(*at)).unwrap_or(0);
    let escape = |byte: u8| match byte {
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02x}"),
    };
    name[..whole].bytes().map(escape).collect::<String>().into()
}
