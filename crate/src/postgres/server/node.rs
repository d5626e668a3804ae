//! What a server has that is no one process's: its configuration, its files and its shared memory.

use std::rc::Rc;

use derive_where::derive_where;

use super::feed::Feed;
use super::load_stats::LoadStats;
use super::log::ServerLog;
use super::restore::Restore;
use super::slots::{Slot, Slots};
use crate::kernel::{CommitNumber, FactId, NodeId, Time};
use crate::postgres::settings::{ArchiveMode, Fixed, Settings};
use crate::postgres::wal::{BranchId, Content, Lsn, Record, Timeline, Wal, WalFiles};
use crate::postgres::world::Disk;
use crate::view::Role;

#[derive(Clone)]
#[derive_where(Hash)]
pub struct Node {
    pub kind: Kind,

    // Its configuration.
    pub application_name: Rc<str>,
    pub settings: Settings,
    /// `primary_conninfo`. With one, it starts as a standby.
    pub upstream: Option<NodeId>,
    /// Whether it starts as a standby all the same, and has only the archive to read.
    pub follows_archive: bool,

    // Its data directory.
    pub files: WalFiles,
    pub control: Control,
    pub slots: Slots,
    #[derive_where(skip)]
    pub log: ServerLog,

    // How it runs.
    pub role: Role,
    pub shared: SharedMemory,
    /// Counts its stops, so that the events of dead processes are known.
    pub life: u32,
    /// Whether its data is still being copied.
    pub awaits_copy: bool,
    /// Whether `start` waits for that, or for a stalled disk.
    pub starting: bool,
    /// Whether a process of a killed server still hangs in a sync, and so holds its shared memory.
    pub has_orphan: bool,
    pub checkpointer_held: bool,

    // For the stage.
    /// How and when it last went down.
    #[derive_where(skip)]
    pub outage: (&'static str, Time),
    /// The fact of that, for whatever follows from it.
    #[derive_where(skip)]
    pub outage_fact: FactId,
    /// The server's own words for why it is stuck.
    pub notice: Option<Rc<str>>,
    #[derive_where(skip)]
    pub load_stats: LoadStats,
}

/// What runs on a node. A *consumer*, which is either of the last two, reads a server's WAL as a
/// standby does, but could never take its place.
#[derive(Clone, Hash)]
pub enum Kind {
    Server,
    /// `pg_receivewal`, with the timeline of its newest file.
    Receiver {
        synchronous: bool,
        timeline: Timeline,
    },
    /// A server with a subscription: its table, and what of that is on disk.
    Subscriber {
        feed: Feed,
        durable: Feed,
    },
}

/// How far the data files have come, and how the server left them: `pg_control`, roughly.
#[derive(Clone, Hash)]
pub struct Control {
    /// Not used by a primary.
    pub replayed: Lsn,
    /// The last completed checkpoint or restartpoint.
    pub checkpoint: Record,
    /// A standby that starts replays up to here before it takes reads.
    pub min_recovery: Lsn,
    /// A base backup is whole from here on, before its WAL ends. That is the minimum recovery point
    /// in `pg_control`, until a page is written.
    pub whole_from: Option<Lsn>,
    /// After a rewind: the source's position, while that lies beyond what the node has replayed.
    /// Until then its data files are a mix of two histories, and it takes no connection.
    pub consistent_at: Option<(BranchId, Lsn)>,
    /// In a copy: the first commit that it takes to be running still, and where the copy ended.
    pub horizon: Option<(CommitNumber, Lsn)>,
    /// Whether the last to run here was a primary, and whether it shut down.
    pub was_primary: bool,
    pub clean: bool,
    /// Whether it came from a backup or a rewind and has not run since. To `pg_control` that is no
    /// clean shutdown either.
    pub copied: bool,
    /// Whether `standby.signal` is there. After `follow`, a stopped primary gets it at its start.
    pub standby_signal: bool,
    /// `recovery.signal`.
    pub restore: Option<Rc<Restore>>,
    /// Why no server can start on these files. Only a new copy mends that.
    pub defect: Option<&'static str>,
}

/// What several processes read. It is gone when the server stops.
#[derive(Clone, Default, Hash)]
pub struct SharedMemory {
    pub in_recovery: bool,
    pub replay_paused: bool,
    pub fixed: Fixed,
    /// WAL before this would be gone had bulk WAL taken its time; see `remove_old_wal`.
    pub as_good_as_removed: Lsn,
    /// Whether a fast shutdown has begun its checkpoint.
    pub last_checkpoint_begun: bool,
    /// The end of the last record that is worth a segment switch: lastImportantAt.
    pub important: Lsn,
    /// Whether there is a new file for the archiver that is no segment.
    pub archiver_woken: bool,
    /// The segment that was finished last, and until when a real archiver would still be copying it.
    pub being_archived: (Lsn, Time),
    /// Where the batch begins that the walreceiver flushed last: latestChunkStart.
    pub latest_batch: Lsn,
    /// The end of the last WAL that came from the archive.
    pub restored_to: Lsn,
}

/// How a server goes down.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Death {
    Stopped,
    Crashed,
    Killed,
    Powerloss,
    DiskFull,
    Failed,
}

impl Death {
    pub fn word(self) -> &'static str {
        match self {
            Self::Stopped => "stopped",
            Self::Crashed => "crashed",
            Self::Killed => "killed",
            Self::Powerloss => "powerloss",
            Self::DiskFull => "disk_full",
            Self::Failed => "failed",
        }
    }

    /// The last words that its sessions hear.
    pub fn warning(self) -> &'static str {
        match self {
            Self::Crashed => "terminating connection due to immediate shutdown command",
            Self::DiskFull | Self::Failed => {
                "terminating connection because of crash of another server process"
            }
            Self::Stopped | Self::Killed | Self::Powerloss => "",
        }
    }
}

impl Control {
    /// That of a primary which has shut down with `checkpoint`.
    pub fn shut_down(checkpoint: Record) -> Self {
        Self {
            replayed: Lsn::INVALID,
            checkpoint,
            min_recovery: Lsn::INVALID,
            whole_from: None,
            consistent_at: None,
            was_primary: true,
            clean: true,
            copied: false,
            standby_signal: false,
            horizon: None,
            restore: None,
            defect: None,
        }
    }

    /// All that it has replayed is in the data files.
    pub fn advance_min_recovery(&mut self) {
        self.raise_min_recovery(self.replayed);
    }

    pub fn raise_min_recovery(&mut self, to: Lsn) {
        (self.min_recovery, self.whole_from) = (self.min_recovery.max(to), None);
    }

    /// That of a node with no data of the cluster's.
    pub fn none() -> Self {
        let nowhere =
            Record { start: Lsn::INVALID, end: Lsn::INVALID, time: 0, content: Content::Bulk };
        Self::copied(nowhere, Lsn::INVALID)
    }

    /// What a backup or a rewind leaves: a standby's, which recovers from `checkpoint` to `end`.
    pub fn copied(checkpoint: Record, end: Lsn) -> Self {
        Self {
            replayed: end,
            checkpoint,
            min_recovery: end,
            whole_from: None,
            consistent_at: None,
            was_primary: false,
            clean: true,
            copied: true,
            standby_signal: true,
            horizon: None,
            restore: None,
            defect: None,
        }
    }
}

impl Node {
    pub fn new(name: &str, settings: Settings, files: WalFiles, control: Control) -> Self {
        Self {
            kind: Kind::Server,
            application_name: clean_application_name(name),
            settings,
            upstream: None,
            follows_archive: false,
            files,
            control,
            slots: Slots::default(),
            log: ServerLog::default(),
            role: Role::Down,
            shared: SharedMemory::default(),
            life: 0,
            awaits_copy: false,
            starting: false,
            has_orphan: false,
            checkpointer_held: false,
            outage: (Death::Stopped.word(), 0),
            outage_fact: 0,
            notice: None,
            load_stats: LoadStats::default(),
        }
    }

    /// Puts a copy of another server's data in place of its own. Slots are not copied.
    pub fn replace_data(&mut self, files: WalFiles, control: Control) {
        self.files = files;
        self.control = control;
        self.slots = Slots::default();
        self.has_orphan = false;
    }

    /// Power has failed. What was written with `fsync` off reached the disk in part and in any order,
    /// so the model takes the worst: none of its WAL is there, and the data files are ruined.
    pub fn lose_unsynced(&mut self, wal: &Wal) {
        let Some(end) = self.files.unsynced_from.take() else { return };
        self.files.end_at(end);
        self.files.branch = wal.locate(self.files.branch, end);
        self.files.retained = self.files.retained.min(end.segment_start());
        self.control.replayed = self.control.replayed.min(end);
        self.control.defect = Some("could not locate a valid checkpoint record");
    }

    /// Whether it runs as a standby, or would start as one. It need not have an upstream.
    pub fn is_follower(&self) -> bool {
        self.upstream.is_some()
            || self.follows_archive
            || self.control.standby_signal
            || self.control.restore.is_some()
    }

    /// Makes it a standby at its next start: of `upstream`, or with none of the archive.
    pub fn point_at(&mut self, upstream: Option<NodeId>) {
        self.upstream = upstream;
        self.follows_archive = upstream.is_none();
        self.control.restore = None;
    }

    pub fn is_server(&self) -> bool {
        matches!(self.kind, Kind::Server)
    }

    pub fn feed(&self) -> Option<&Feed> {
        if let Kind::Subscriber { feed, .. } = &self.kind { Some(feed) } else { None }
    }

    /// Whether its finished segments are for the archive.
    pub fn is_archiving(&self) -> bool {
        match self.shared.fixed.archive_mode {
            ArchiveMode::Off => false,
            ArchiveMode::On => !self.shared.in_recovery,
            ArchiveMode::Always => true,
        }
    }

    /// Whether it has a postmaster.
    pub fn is_running(&self) -> bool {
        self.role != Role::Down || self.starting
    }

    /// Whether it runs, and is not shutting down.
    pub fn is_live(&self) -> bool {
        matches!(self.role, Role::Primary | Role::Standby)
    }

    /// Whether it is a standby that has yet to replay what it needs in order to open.
    pub fn is_inconsistent(&self) -> bool {
        self.role == Role::Standby && self.control.consistent_at.is_some()
    }

    pub fn takes_connections(&self) -> bool {
        self.is_live() && !self.is_inconsistent()
    }

    pub fn takes_reads(&self) -> bool {
        self.takes_connections() || self.role == Role::Subscriber
    }

    pub fn role_word(&self) -> &'static str {
        if self.is_inconsistent() { "starting" } else { self.role.word() }
    }

    pub fn settings_in_force(&self) -> Settings {
        self.settings.in_force(self.shared.fixed)
    }

    /// What a postmaster that listens, but takes no connection, says to one.
    pub fn turns_away(&self) -> Option<&'static str> {
        match self.role {
            Role::Stopping => Some("the database system is shutting down"),
            _ if self.is_inconsistent() => Some(
                "the database system is not yet accepting connections\n\
                 DETAIL:  Consistent recovery state has not been yet reached.",
            ),
            _ => self.starting.then_some("the database system is starting up"),
        }
    }

    /// Whether it runs as a primary, or is shutting down as one.
    pub fn is_writing(&self) -> bool {
        self.control.was_primary && self.role != Role::Down
    }

    /// The end of what readers can see, but for commits that still hold their locks.
    pub fn applied(&self) -> Lsn {
        if self.control.was_primary { self.files.inserted } else { self.control.replayed }
    }

    /// How far it has come, and on which path.
    pub fn standing(&self) -> (BranchId, Lsn) {
        self.feed()
            .map_or((self.files.branch, self.files.inserted), |feed| (feed.branch, feed.origin))
    }

    /// The start of the oldest segment that takes room.
    pub fn oldest_segment(&self) -> Lsn {
        self.files.retained.max(self.shared.as_good_as_removed)
    }

    /// The bytes in `pg_wal`.
    pub fn wal_size(&self) -> u64 {
        self.files.inserted.segment_end().past(self.oldest_segment())
    }

    /// The position past which `disk` has no room for WAL.
    pub fn room_ends(&self, disk: &Disk) -> Lsn {
        disk.capacity
            .map_or(Lsn::MAX, |capacity| (self.oldest_segment() + capacity).segment_start())
    }

    pub fn keep_from(&self, counts: impl Fn(&Slot) -> bool) -> Lsn {
        self.slots.keep_from(&self.settings, self.files.inserted, counts)
    }

    /// What `pg_replication_slots` measures a slot against. Only a primary keeps that position, so
    /// on a standby every valid slot reads `reserved`, however much it holds back.
    pub fn write_position(&self) -> Lsn {
        if self.shared.in_recovery { Lsn::INVALID } else { self.files.inserted }
    }

    pub fn wal_status(&self, slot: &Slot) -> &'static str {
        self.slots.wal_status(slot, &self.settings, self.write_position())
    }

    /// `max_replication_slots`. In the set-up no server has started yet.
    pub fn most_slots(&self) -> u64 {
        let fixed = if self.role == Role::Down { self.settings.fixed() } else { self.shared.fixed };
        fixed.max_replication_slots
    }

    pub fn check_slot_can_be_made(&self, name: &str) -> Result<(), String> {
        self.slots.check_can_be_made(name, self.most_slots())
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
