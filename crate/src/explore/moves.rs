//! The statements that the generator draws from.
//!
//! In a template, `a|b` is one of those words. `$node`, `$primary`,
//! `$standby`, `$up` and `$down` are a node in that state that the statement has not named yet.
//! The other words with a `$` are filled in by `Generator::word`.

pub struct Move {
    /// Its verb's id in the dialect.
    pub verb: &'static str,
    pub weight: u64,
    pub template: &'static str,
    /// Whether real servers do the same with it every time.
    pub repeatable: bool,
}

const fn steady(verb: &'static str, weight: u64, template: &'static str) -> Move {
    Move { verb, weight, template, repeatable: true }
}

const fn racy(verb: &'static str, weight: u64, template: &'static str) -> Move {
    Move { verb, weight, template, repeatable: false }
}

/// A move that cannot be made is drawn again, so those that repair something weigh more than the
/// faults themselves: they are possible less often.
pub const MOVES: &[Move] = &[
    steady("write", 44, "write $client $key $value"),
    steady("read", 8, "read $client $key"),
    steady("prepare", 6, "prepare $client $key $value"),
    steady("commit", 12, "commit $client $prepared"),
    steady("rollback", 4, "rollback $client $prepared"),
    steady("cancel", 12, "cancel $busy"),
    steady("terminate", 6, "terminate $busy"),
    steady("client", 8, "client $client on $primary"),
    steady("client", 2, "client $client on $node"),
    steady("set_client", 5, "set $client synchronous_commit = $level"),
    steady("set_client", 1, "set $client statement_timeout = 0|600ms"),
    steady("set_node", 5, "set $primary synchronous_standby_names = $names"),
    steady("set_node", 2, "set $node synchronous_commit = $level"),
    steady("set_node", 2, "set $standby recovery_min_apply_delay = 0|1h"),
    steady("set_node", 1, "set $node wal_keep_size = 0|32MB|256MB"),
    steady("set_node", 1, "set $node max_slot_wal_keep_size = -1|16MB|48MB"),
    steady("set_node", 1, "set $standby primary_slot_name = ''|$slot"),
    steady("set_node", 1, "set $node recovery_target_timeline = latest|current"),
    racy("set_node", 1, "set $node recovery_min_apply_delay = 3ms|2s"),
    racy("set_node", 1, "set $node max_wal_senders = 0|1|2|10"),
    racy("set_node", 1, "set $node max_wal_size = 32MB|64MB|1GB"),
    racy("set_node", 1, "set $node checkpoint_timeout = 30s|5min"),
    racy("set_node", 1, "set $node wal_writer_delay = 1ms|200ms|10s"),
    racy("set_all", 1, "set all wal_sender_timeout|wal_receiver_timeout = 0|20ms|3s|60s"),
    racy("set_all", 1, "set all wal_receiver_status_interval = 0|1s|10s"),
    steady("set_all", 1, "set all synchronous_standby_names = $names"),
    steady("cut", 10, "cut $node $node"),
    steady("heal", 24, "heal $node $node"),
    steady("isolate", 3, "isolate $node"),
    steady("heal_node", 8, "heal $node"),
    steady("pause", 4, "pause $standby"),
    steady("resume", 14, "resume $standby"),
    steady("stall", 3, "stall $up"),
    steady("unstall", 30, "unstall $node"),
    steady("stop", 7, "stop $up"),
    steady("crash", 7, "crash $up"),
    steady("kill", 1, "kill $up"),
    steady("powerloss", 5, "powerloss $up"),
    steady("start", 45, "start $down"),
    steady("promote", 10, "promote $standby"),
    steady("follow", 30, "follow $standby $primary"),
    steady("follow", 14, "follow $down $primary"),
    steady("follow", 2, "follow $standby $node"),
    steady("rewind", 20, "rewind $down from $primary"),
    steady("rebuild", 4, "rebuild $down from $up"),
    steady("standby", 2, "standby $new from $up"),
    steady("fill", 4, "fill $primary 100kB|20MB|36MB"),
    steady("checkpoint", 5, "checkpoint $up"),
    steady("slot", 2, "slot $up create|drop $slot"),
    racy("link", 3, "link $node $node latency 0s|1ms|5ms|80ms"),
    racy("link", 1, "link $node $node jitter 0s|3ms bandwidth 1MB/s|100MB/s"),
    racy("disk", 2, "disk $node fsync 100us|1ms|20ms replay 1MB/s|100MB/s"),
    racy("disk", 1, "disk $node capacity 48MB|128MB|1GB"),
    racy("load", 1, "load $primary clients 1|4 rate 20/s"),
    racy("load_off", 20, "load $node off"),
    racy("hold_client", 2, "hold $client at flushed|lock"),
    racy("hold_checkpointer", 1, "hold $up checkpointer"),
    racy("release_client", 15, "release $client"),
    racy("release_checkpointer", 15, "release $node"),
];
