//! The statements and properties of the `postgres` model.

use crate::scenario::Kind::{Duration, Lsn, Number, Setting, Text, Word};
use crate::scenario::{Clock, Dialect, Party, Property, Verb};

pub static DIALECT: Dialect = Dialect {
    name: "postgres",
    clock: Clock::Microseconds,
    verbs: VERBS,
    properties: PROPERTIES,
    settings: &[
        "synchronous_commit",
        "synchronous_standby_names",
        "max_wal_senders",
        "max_replication_slots",
        "wal_sender_timeout",
        "wal_receiver_timeout",
        "wal_receiver_status_interval",
        "wal_retrieve_retry_interval",
        "wal_writer_delay",
        "wal_keep_size",
        "max_slot_wal_keep_size",
        "max_wal_size",
        "checkpoint_timeout",
        "primary_slot_name",
        "recovery_min_apply_delay",
        "recovery_target_timeline",
        "statement_timeout",
    ],
    node_words: &[],
    reserved: &[],
    tables: &[
        "pg_stat_replication",
        "pg_stat_wal_receiver",
        "pg_replication_slots",
        "pg_stat_activity",
        "pg_settings",
        "history",
        "log",
    ],
};

/// In the order that menus list them.
const VERBS: &[Verb] = &[
    Verb::new("primary", "primary NAME").setup().declares(Party::Node),
    Verb::new("set_all", "set all SETTING = VALUE").setup(),
    Verb::new("set_node", "set NODE SETTING = VALUE").setup(),
    Verb::new("set_client", "set CLIENT SETTING = VALUE").setup(),
    Verb::new("link", "link A B [latency DURATION] [jitter DURATION] [bandwidth SIZE/s]")
        .setup()
        .offers(&[
            "link $link latency 1ms",
            "link $link latency 50ms",
            "link $link bandwidth 1MB/s",
            "link $link bandwidth 100MB/s",
        ]),
    Verb::new("disk", "disk NODE [fsync DURATION] [replay SIZE/s] [capacity SIZE]").setup(),
    Verb::new("write", "write CLIENT KEY VALUE"),
    Verb::new("read", "read CLIENT KEY"),
    Verb::new("prepare", "prepare CLIENT KEY VALUE"),
    Verb::new("commit", "commit CLIENT KEY"),
    Verb::new("rollback", "rollback CLIENT KEY"),
    Verb::new("cancel", "cancel CLIENT").offers(&["cancel $client"]),
    Verb::new("terminate", "terminate CLIENT").offers(&["terminate $client"]),
    Verb::new("promote", "promote NODE").offers(&["promote $node"]),
    Verb::new("start", "start NODE").offers(&["start $node"]),
    Verb::new("crash", "crash NODE").offers(&["crash $node"]),
    Verb::new("powerloss", "powerloss NODE").offers(&["powerloss $node"]),
    Verb::new("stop", "stop NODE").offers(&["stop $node"]),
    Verb::new("kill", "kill NODE"),
    Verb::new("cut", "cut A B").offers(&["cut $link"]),
    Verb::new("heal", "heal A B").offers(&["heal $link"]),
    Verb::new("isolate", "isolate NODE").offers(&["isolate $node"]),
    Verb::new("heal_node", "heal NODE").offers(&["heal $node"]),
    Verb::new("pause", "pause NODE").offers(&["pause $node"]),
    Verb::new("resume", "resume NODE").offers(&["resume $node"]),
    Verb::new("stall", "stall NODE").offers(&["stall $node"]),
    Verb::new("unstall", "unstall NODE").offers(&["unstall $node"]),
    Verb::new("follow", "follow NODE UPSTREAM").offers(&["follow $node $other"]),
    Verb::new("rewind", "rewind NODE from SOURCE [with settings]")
        .offers(&["rewind $node from $other with settings"]),
    Verb::new("rebuild", "rebuild NODE from SOURCE [with settings]")
        .offers(&["rebuild $node from $other with settings"]),
    Verb::new("standby", "standby NAME [from UPSTREAM] [slot SLOT] [name TEXT] [with settings]")
        .setup()
        .declares(Party::Node)
        .offers(&["standby $new from $node with settings"]),
    Verb::new("client", "client NAME on NODE")
        .setup()
        .declares(Party::Client)
        .offers(&["client $new on $node"]),
    Verb::new("load", "load NODE clients N [rate N/s]")
        .offers(&["load $node clients 8 rate 200/s"]),
    Verb::new("load_off", "load NODE off").offers(&["load $node off"]),
    Verb::new("fill", "fill NODE SIZE").offers(&["fill $node 64MB"]),
    Verb::new("checkpoint", "checkpoint NODE").offers(&["checkpoint $node"]),
    Verb::new("slot", "slot NODE create|drop SLOT").setup(),
    Verb::new("hold_client", "hold CLIENT at flushed|lock"),
    Verb::new("hold_checkpointer", "hold NODE checkpointer"),
    Verb::new("release_client", "release CLIENT").offers(&["release $client"]),
    Verb::new("release_checkpointer", "release NODE").offers(&["release $node"]),
];

const PROPERTIES: &[Property] = &[
    Property::client("status", Word),
    Property::client("message", Text),
    Property::client("result", Text),
    Property::client("queue", Word),
    Property::client("wait_lsn", Lsn),
    Property::client("syncrep_state", Word),
    Property::client("wait_exit", Word),
    Property::client("latency", Duration),
    Property::node("role", Word),
    Property::node("value KEY", Text),
    Property::node("timeline", Number),
    Property::node("streaming", Word),
    Property::node("waiters", Number),
    Property::node("senders", Number),
    Property::node("state STANDBY", Word),
    Property::node("sync_state STANDBY", Word),
    Property::node("sync_priority STANDBY", Number),
    Property::node("write_gap STANDBY", Number),
    Property::node("flush_gap STANDBY", Number),
    Property::node("replay_gap STANDBY", Number),
    Property::node("wal_status SLOT", Word),
    Property::node("wal_size", Number),
    Property::node("log", Text),
    Property::node("setting SETTING", Setting),
    Property::node("released MODE", Lsn),
    Property::node("sync_standbys_status", Word),
    Property::node("lsn KIND", Lsn),
    Property::node("holds CLIENT", Word),
    Property::node("load_commits", Number),
    Property::node("load_latency N", Duration),
    Property::cluster("primaries", Number),
    Property::cluster("lost", Number),
    Property::cluster("seen_then_lost", Number),
    Property::cluster("lost_load", Number),
    Property::cluster("lost_bytes", Number),
    Property::cluster("lost_window", Duration),
    Property::cluster("downtime", Duration),
    Property::cluster("error", Text),
];
