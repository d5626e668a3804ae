//! `wal-shipping`, `async` and `isr` under seeded random faults.

use walscope_core::session::Run;
use walscope_core::view::Focus;

use crate::teaching_support::{log, observe, random_scenario};

const MOVES: &[&str] = &[
    "powerloss $n",
    "write $c $k $v",
    "write $c $k $v",
    "write $c $k $v",
    "write $c $k $v",
    "tick",
    "tick",
    "tick $t",
    "fsync $n",
    "isolate $n",
    "heal $n",
    "heal $n",
    "crash $n",
    "start $n",
    "start $n",
    "start $n",
    "promote $n",
    "pause $n",
    "resume $n",
];

/// Requires the logs on each timeline to be prefixes of one another, and returns whether two on
/// different timelines are not.
fn check_timelines(run: &Run, seed: u64) -> bool {
    let nodes = run.model.scene(run.now() as f64, &Focus::default()).nodes;
    let logs: Vec<_> = (0..nodes.len()).map(|node| log(run, node)).collect();
    let mut forked = false;
    for (a, b) in (0..nodes.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let diverged = logs[a].iter().zip(&logs[b]).any(|(x, y)| x != y);
        assert!(!diverged || nodes[a].timeline != nodes[b].timeline, "seed {seed}: nodes {a}, {b}");
        forked |= diverged;
    }
    forked
}

#[test]
fn nodes_on_one_timeline_never_diverge_and_one_more_write_brings_all_together() {
    for (model, level) in [("wal-shipping", "quorum"), ("async", "none"), ("isr", "all_isr")] {
        let mut forked_runs = 0;
        for seed in 0..150 {
            let (delay, retention) = (1 + seed % 3, 1 + seed % 5);
            let setup = format!(
                "set all replication_delay = {delay}; set all wal_retention = {retention}
                set c1 ack = {level}"
            );
            let ending = "write c2 last v\nsettle\nexpect cluster converged = true";
            let mut forked = false;
            observe(&(random_scenario(model, seed, &setup, MOVES, 80) + ending), |run| {
                forked |= check_timelines(run, seed);
            });
            forked_runs += u32::from(forked);
        }
        assert!(forked_runs > 10, "{model}: histories forked in only {forked_runs} runs");
    }
}

#[test]
fn a_nodes_data_is_what_replaying_its_log_gives() {
    let mut compared = 0;
    for seed in 0..200 {
        let mut text = random_scenario("wal-shipping", seed, "", MOVES, 80);
        let places = || (0..3).flat_map(|node| (1..=3).map(move |key| (node, format!("k{key}"))));
        text.extend(places().map(|(node, key)| format!("outcome v n{} value {key}\n", node + 1)));
        let run = observe(&text, |_| {});
        for ((node, key), outcome) in places().zip(run.outcomes.iter()) {
            let last = log(&run, node).into_iter().rfind(|entry| entry.key.as_ref() == Some(&key));
            compared += u32::from(last.is_some());
            let value = last.and_then(|entry| entry.value).unwrap_or("none".into());
            assert_eq!(outcome.value, value, "seed {seed}: {key} on node {node}");
        }
    }
    assert!(compared > 500, "only {compared} keys had a value");
}

#[test]
fn without_power_loss_all_isr_loses_no_acknowledged_write_and_leader_does() {
    let runs_with_losses = |level| {
        let setup = format!("set c1 ack = {level}; set c2 ack = {level}; set c3 ack = {level}");
        let loses = |seed: &u64| {
            let text = random_scenario("isr", *seed, &setup, &MOVES[1..], 80);
            observe(&(text + "outcome lost cluster lost"), |_| {}).outcomes[0].value != "0"
        };
        (0..200).filter(loses).collect::<Vec<_>>()
    };
    assert_eq!(runs_with_losses("all_isr"), [0; 0]);
    assert!(runs_with_losses("leader").len() > 20);
}
