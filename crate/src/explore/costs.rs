//! What commits cost: latency and throughput, read off a run under `load`.

use super::setup::{PRIMARY, Setup, Variant};
use crate::kernel::{HOUR, Time};
use crate::scenario::{Diagnostic, Scenario, Statement, Value};
use crate::session::{Run, parse};

/// The values of `synchronous_commit`, the weakest first.
pub const LEVELS: [&str; 5] = ["off", "local", "remote_write", "on", "remote_apply"];

/// The sessions start in step. Their first commits are not measured.
const WARM_UP_ROUNDS: u64 = 10;
const MEASURED_ROUNDS: u64 = 100;
const LEAST_COMMITS: u64 = 400;
/// A cluster that answers nothing for this long, or for so many events, is taken to be stuck.
const STUCK_AFTER: Time = 2 * HOUR;
const STUCK_EVENTS: u64 = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    /// Of a commit, in microseconds.
    pub median: Time,
    pub p99: Time,
    pub per_second: u64,
}

/// The cost of commits from `clients` sessions that each send one as soon as the last is answered.
/// `None` where commits do not return.
pub fn cost(setup: &Setup, variant: Variant, clients: u32) -> Result<Option<Cost>, Diagnostic> {
    let primary = &setup.nodes[PRIMARY];
    let mut text = setup.text(variant);
    for rounds in [WARM_UP_ROUNDS, MEASURED_ROUNDS] {
        let commits = (rounds * u64::from(clients)).max(rounds * LEAST_COMMITS / MEASURED_ROUNDS);
        text += &format!(
            "load {primary} clients {clients}\nwait until {primary} load_commits >= {commits}\n"
        );
    }
    for property in ["load_commits", "load_latency 50", "load_latency 99"] {
        text += &format!("outcome '' {primary} {property}\n");
    }
    let scenario = parse(&text)?;
    let mut run = Run::new(&scenario)?;
    let mut began = 0;
    for load in [scenario.setup, scenario.setup + 2] {
        (run.next, began) = (load, run.now());
        run.run_to(&scenario, load + 1, u64::MAX);
        if let Some(refusal) = run.failure {
            return Err(refusal);
        }
        if !reach_goal(&mut run, &scenario, load + 1) {
            return Ok(None);
        }
    }
    let [commits, median, p99] = [4, 5, 6].map(|at| read(&run, &scenario, scenario.setup + at));
    let per_second = commits * 1_000_000 / (run.now() - began).max(1);
    Ok(Some(Cost { median, p99, per_second }))
}

/// Like the `wait until` on that line, but it gives up only when commits have stopped coming.
fn reach_goal(run: &mut Run, scenario: &Scenario, line: usize) -> bool {
    let Statement::WaitUntil(goal) = &scenario.lines[line].statement else { return false };
    let (mut seen, mut since, mut events) = (Value::None, 0, 0);
    while let (Ok(commits), Some(_)) = (run.property(&goal.query), run.model.next_due()) {
        if goal.holds(&commits) {
            return true;
        } else if commits != seen {
            (seen, since, events) = (commits, run.now(), run.events());
        } else if run.now() - since > STUCK_AFTER || run.events() - events > STUCK_EVENTS {
            break;
        }
        run.model.step();
        run.model.kernel_mut().trace.outbox.clear();
    }
    false
}

fn read(run: &Run, scenario: &Scenario, line: usize) -> u64 {
    let Statement::Outcome(_, query) = &scenario.lines[line].statement else { return 0 };
    match run.property(query) {
        Ok(Value::Number(number) | Value::Duration(number)) => number,
        _ => 0,
    }
}
