//! What no recorded case covers, derived from PostgreSQL's rules.

mod common;

use common::{check, report};

const PAIR: &str = "primary pg1; standby pg2; set pg1 synchronous_standby_names = 'pg2'
    client alice on pg1; client bob on pg1";

#[test]
fn remote_write_outlives_a_crash_of_the_standby_but_not_a_power_loss() {
    for (fault, lost) in [("crash", 0), ("powerloss", 1)] {
        check(&format!(
            "{PAIR}; set alice synchronous_commit = remote_write; disk pg2 fsync 50ms
            write alice k 1; wait until alice status = ok; expect pg2 holds alice = written
            crash pg1; {fault} pg2; start pg2; promote pg2; settle; expect cluster lost = {lost}"
        ));
    }
}

#[test]
fn a_power_loss_takes_what_the_primary_had_written_and_not_flushed() {
    for (fault, value) in [("crash", "1"), ("powerloss", "none")] {
        check(&format!(
            "{PAIR}; write alice k 1; wait 500us; {fault} pg1; start pg1
            expect alice status = disconnected; expect pg1 value k = {value}
            write bob other 2; wait 2min; expect bob status = ok; expect pg2 value k = {value}"
        ));
    }
}

#[test]
fn after_a_power_loss_peers_hear_only_silence_even_if_the_node_is_back() {
    check(&format!(
        "{PAIR}; powerloss pg1; start pg1; wait 59s; expect pg2 streaming = true; expect pg1 senders = 0
        wait 2s; expect pg2 log contains 'terminating walreceiver due to timeout'; expect pg1 senders = 1"
    ));
}

#[test]
fn a_standby_back_from_a_power_loss_counts_twice_unless_it_has_a_slot() {
    for (slot, status) in [("", "ok"), ("slot s2", "waiting")] {
        check(&format!(
            "primary pg1; standby pg2 {slot}; standby pg3; client alice on pg1
            set pg1 synchronous_standby_names = 'ANY 2 (pg2, pg3)'; cut pg1 pg3
            write alice k 1; wait 1s; expect alice status = waiting
            powerloss pg2; start pg2; wait 20s; expect alice status = {status}"
        ));
    }
}

#[test]
fn a_slot_that_nobody_reads_fills_the_disk_and_stops_the_primary() {
    check(
        "primary pg1; standby pg2 slot s2; set pg1 max_wal_size = 64MB; disk pg1 capacity 256MB
        fill pg1 1GB; settle; expect pg1 role = primary; expect pg1 wal_size <= 96MB
        stop pg2; wait 1s; fill pg1 1GB; expect pg1 role = down; expect pg1 wal_size = 256MB
        expect pg1 log contains 'PANIC:  could not write to file'
        start pg1; expect pg1 role = down; expect pg1 log contains 'No space left on device'
        disk pg1 capacity 512MB; start pg1; slot pg1 drop s2; checkpoint pg1; settle
        expect pg1 wal_size = 16MB",
    );
}

#[test]
fn max_slot_wal_keep_size_gives_up_the_slot_and_saves_the_primary() {
    check(
        "primary pg1; standby pg2 slot s2; set pg1 max_wal_size = 64MB; disk pg1 capacity 256MB
        set pg1 max_slot_wal_keep_size = 64MB; stop pg2; wait 1s; fill pg1 1GB; settle
        expect pg1 role = primary; expect pg1 wal_status s2 = lost",
    );
}

#[test]
fn a_standby_with_a_full_disk_stays_up_and_goes_on_when_there_is_room() {
    check(
        "primary pg1; standby pg2 slot s2; disk pg2 capacity 32MB; client alice on pg1
        fill pg1 64MB; write alice k 1; wait 20s; expect pg2 role = standby; expect pg2 value k = none
        expect pg2 log contains 'No space left on device'
        disk pg2 capacity 1GB; wait 20s; expect pg2 value k = 1",
    );
}

#[test]
fn a_slow_disk_lengthens_a_commit_by_its_fsync() {
    check(&format!(
        "{PAIR}; disk pg1 fsync 7ms; disk pg2 fsync 20ms; link pg1 pg2 latency 5ms
        write alice k 1; settle; expect alice latency >= 37ms; expect alice latency < 37.1ms"
    ));
}

#[test]
fn jitter_follows_the_seed_stays_in_bounds_and_never_reorders() {
    let latency = |seed: u32| {
        let story = format!(
            "seed {seed}; {PAIR}; link pg1 pg2 latency 5ms jitter 10ms
            write alice k 1; settle; expect alice latency >= 12ms; expect alice latency < 32.1ms
            load pg1 clients 8; wait 1s; load pg1 off; write alice k 2; settle; expect pg2 value k = 2"
        );
        check(&story);
        report(&story).expects[0].actual.clone()
    };
    assert_eq!(latency(1), latency(1));
    assert_ne!(latency(1), latency(2));
}

#[test]
fn commits_that_queue_behind_one_fsync_share_the_next() {
    check(
        "primary pg1; disk pg1 fsync 10ms; load pg1 clients 1; wait 1s; expect pg1 load_commits = 99
        load pg1 clients 50; wait 1s; expect pg1 load_commits > 2400
        load pg1 clients 50 rate 200/s; wait 5s; expect pg1 load_commits <= 1050",
    );
}

#[test]
fn a_woken_backend_passes_through_wait_complete() {
    check(&format!(
        "{PAIR}; expect pg1 sync_standbys_status = 'init defined'; write alice k 1
        wait until alice syncrep_state = waiting; expect alice queue = flush; expect alice wait_lsn = 0/3000210
        wait until alice syncrep_state = wait_complete; expect pg1 released flush = 0/3000210
        expect pg1 value k = none; wait 0s; expect alice wait_exit = woken; expect pg1 value k = 1
        expect alice syncrep_state = not_waiting; expect alice wait_lsn = none"
    ));
}

#[test]
fn every_way_out_of_the_wait() {
    let waiting = "cut pg1 pg2; write alice k 1; wait 1s";
    let empty = "set pg1 synchronous_standby_names = ''";
    for (exit, status, story) in [
        ("fast_path", "ok", "set alice synchronous_commit = local; write alice k 1".into()),
        (
            "already_released",
            "ok",
            "hold alice at lock; write alice k 1; wait 1s; release alice".into(),
        ),
        ("undefined", "ok", format!("hold alice at lock; {waiting}; {empty}; release alice")),
        ("drained", "ok", format!("{waiting}; {empty}")),
        ("cancelled", "warned", format!("{waiting}; cancel alice")),
        ("terminated", "disconnected", format!("{waiting}; stop pg1")),
        (
            "postmaster_died",
            "disconnected",
            format!("{waiting}; kill pg1; expect alice message = none"),
        ),
    ] {
        check(&format!(
            "{PAIR}; {story}; wait 1s; expect alice wait_exit = {exit}; expect alice status = {status}"
        ));
    }
}

#[test]
fn a_late_backend_is_inserted_in_mid_queue_and_leaves_in_its_turn() {
    check(&format!(
        "{PAIR}; link pg1 pg2 latency 1s; hold alice at lock; write alice a 1; wait 500ms
        write bob b 2; wait 100ms; release alice; expect pg1 waiters = 2
        wait until alice status = ok; expect bob status = waiting"
    ));
}

#[test]
fn until_the_checkpointer_has_looked_a_backend_goes_by_its_own_setting() {
    check(&format!(
        "{PAIR}; stop pg2; hold pg1 checkpointer; crash pg1; start pg1; expect pg1 sync_standbys_status = none
        write alice k 1; wait 1s; expect alice status = waiting
        set pg1 synchronous_standby_names = ''; write bob b 1; wait 1s
        expect bob wait_exit = undefined; expect alice status = waiting
        release pg1; wait 0s; expect alice wait_exit = drained"
    ));
}

#[test]
fn a_commit_that_was_read_and_never_answered_is_seen_then_lost() {
    check(
        "primary pg1; standby pg2; standby pg3; set pg1 synchronous_standby_names = 'pg2'
        client alice on pg1; client bob on pg3; cut pg1 pg2; write alice k 1; settle; read bob k
        expect bob result = 1; crash pg1; promote pg2; settle
        expect cluster lost = 0; expect cluster seen_then_lost = 1",
    );
}

#[test]
fn a_rival_timeline_with_the_same_number_cannot_be_followed() {
    check(
        "primary pg1; standby pg2; standby pg3; standby pg4 from pg2; client alice on pg2; client bob on pg3
        crash pg1; promote pg2; promote pg3; write alice k two; wait 1s; expect pg4 value k = two
        write bob k three; wait 1s; write bob j 3; follow pg4 pg3; wait 20s
        expect pg4 value k = two; expect pg4 value j = none; expect pg4 log contains 'incorrect prev-link'",
    );
}

#[test]
fn a_healthy_standby_keeps_up_with_a_hundred_gigabytes() {
    check(
        "primary pg1; standby pg2; client alice on pg1; fill pg1 100GB; write alice k 1; settle
        expect pg2 value k = 1; expect pg1 wal_size < 1.1GB; expect pg2 wal_size < 2GB",
    );
}

#[test]
fn a_refusal_changes_nothing() {
    let story = format!("{PAIR}; promote pg2; wait 1s; fill pg1 48MB; crash pg1");
    for refused in
        ["rewind pg1 from pg2", "standby pg3 from pg2 slot 'No Good'", "set all max_wal_size = 1"]
    {
        let tried = report(&format!(
            "{story}; try {refused}; expect cluster error != none; start pg1; wait 9s"
        ));
        assert!(tried.ok, "{refused}: {tried:?}");
        assert_eq!(
            tried.digest,
            report(&format!("{story}; start pg1; wait 9s")).digest,
            "{refused}"
        );
    }
}
