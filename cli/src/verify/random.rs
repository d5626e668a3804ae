//! `verify --random`: generated scenarios whose expects are all that the model shows at each quiet
//! point.

use walscope_core::explore::{Generator, Recipe, Script, Timing, shrink};
use walscope_core::kernel::{MS, Random};
use walscope_core::scenario::{Value, quote};
use walscope_core::session::run_scenario;

use super::Args;
use super::cluster::Sandbox;
use super::file::{self, Outcome};
use super::plan::Pace;
use super::verdict::{Check, Finding, Tally, checks, failures, tally};
use crate::source::Source;

const QUIET_POINTS: usize = 6;
/// With the generator's own wait, longer than its status interval.
const QUIET: &str = "wait 900ms";

/// What the logs are searched for at the end: the messages that tell one story from another.
const MESSAGES: &[&str] = &[
    "automatic recovery in progress",
    "selected new timeline ID",
    "new target timeline is",
    "forked off current database system timeline",
    "is not in this server's history",
    "is not a child of",
    "does not contain minimum recovery point",
    "is behind recovery timeline",
    "has already been removed",
    "invalidating obsolete replication slot",
    "can no longer access replication slot",
    "terminating walsender process due to replication timeout",
    "terminating walreceiver due to timeout",
    "servers diverged at WAL location",
    "no rewind required",
];

fn generate(seed: u64) -> String {
    let mut recipe = Recipe::every_verb(Timing::Quiet);
    recipe.verbs.retain(|verb| *verb != "powerloss");
    let mut generator = Generator::new(seed, &recipe);
    let mut random = Random::new(seed);
    for _ in 0..QUIET_POINTS {
        for _ in 0..random.between(1, 4) {
            if generator.step().is_some_and(|statement| statement.starts_with("try ")) {
                add(&mut generator.script, "expect cluster error != none");
            }
        }
        add(&mut generator.script, QUIET);
        for query in queries(&generator.script) {
            expect_as_is(&mut generator.script, &query);
        }
    }
    let script = &mut generator.script;
    for node in script.nodes().to_vec() {
        let log = script.ask(&format!("{node} log")).map_or(String::new(), |log| log.to_string());
        for message in MESSAGES {
            let operator = if log.contains(message) { "contains" } else { "lacks" };
            add(script, &format!("expect {node} log {operator} {}", quote(message.as_bytes())));
        }
    }
    script.text().into()
}

fn add(script: &mut Script, statement: &str) {
    script.push(statement).expect("neither a short wait nor an expect is refused");
}

fn queries(script: &Script) -> Vec<String> {
    let mut queries = Vec::new();
    let mut ask = |subject: &str, properties: &str| {
        queries.extend(properties.split(", ").map(|property| format!("{subject} {property}")));
    };
    ask("cluster", "primaries, lost, seen_then_lost");
    for client in script.clients() {
        ask(client, "status, message, result");
    }
    for node in script.nodes() {
        ask(node, "role");
        if script.ask(&format!("{node} role")) == Ok("down".into()) {
            continue;
        }
        ask(node, "value a, value b, value c, timeline, streaming, waiters, senders");
        ask(node, "wal_status s2, wal_status s3, wal_status s4");
        for other in script.nodes() {
            let columns = match script.ask(&format!("{node} state {other}")) {
                Ok(Value::None) => continue,
                // Its positions are on another timeline, so a gap would go by the sizes of records.
                Ok(state) if state == "startup".into() => "state $, sync_state $",
                _ => {
                    "state $, sync_state $, sync_priority $, write_gap $, flush_gap $, replay_gap $"
                }
            };
            ask(node, &columns.replace('$', other));
        }
    }
    queries
}

fn expect_as_is(script: &mut Script, query: &str) {
    let comparison = match script.ask(query) {
        Ok(Value::Number(1..)) if query.contains("_gap") => "> 0".into(),
        // Reading a row can log its page, which the model leaves out, and which a standby that is
        // stalled or cut off never takes.
        Ok(_) if query.contains("_gap") && is_out_of_reach(script, query) => return,
        Ok(value) => format!("= {}", value.to_source()),
        Err(_) => return,
    };
    add(script, &format!("expect {query} {comparison}"));
}

/// For a query of the form `NODE PROPERTY STANDBY`.
fn is_out_of_reach(script: &Script, query: &str) -> bool {
    let [node, _, standby] = query.split(' ').collect::<Vec<_>>()[..] else { return false };
    // A `heal` that does something shows a cut.
    let is_cut = script.clone().push_if_effective(&format!("heal {node} {standby}")) == Ok(true);
    is_cut || script.is_stalled(standby)
}

struct Trial {
    tally: Tally,
    report: String,
    /// The first line at which the server parts from the model.
    difference: Option<u32>,
}

fn try_out(sandbox: &Sandbox, source: &Source, args: &Args) -> Result<Trial, String> {
    let (scenario, mut plan) = file::prepare(source, args.max_time)?;
    // Nobody chose these waits, so a timer may run out at the very edge of one.
    for (pause, percent) in [(0, 75), (0, 90), (60 * MS, 110), (100 * MS, 125), (200 * MS, 140)] {
        plan.skip_what_changes(&scenario, Pace::Even { pause, percent });
    }
    let replay = file::run(sandbox, &source.name, &scenario, &plan, false)?;
    let checks = checks(&scenario, &plan, &replay);
    let holds = |check: &&Check| matches!(check.finding(), Finding::Agrees | Finding::Skipped);
    let rest = &checks[checks.iter().take_while(holds).count()..];
    let refused = replay.refusal.as_ref().map(|(line, _)| *line);
    // What follows the first quiet point that differs is only its consequence.
    let point = rest.chunk_by(|one, next| one.line + 1 == next.line).next().unwrap_or_default();
    Ok(Trial {
        tally: tally(&checks, &replay),
        report: failures(&source.name, point, &replay),
        difference: rest.first().map(|check| check.line).or(refused),
    })
}

pub fn verify(sandbox: &Sandbox, seed: u64, args: &Args) -> Outcome {
    let source = Source { name: format!("seed {seed}"), text: generate(seed) };
    let mut trial = try_out(sandbox, &source, args)?;
    // What real servers do only once is a race of theirs, or the machine's load.
    let mut unsteady = String::new();
    if trial.difference.is_some() {
        unsteady = std::mem::replace(&mut trial, try_out(sandbox, &source, args)?).report;
    }
    let Trial { tally, report, difference } = trial;
    let Some(line) = difference else {
        let note = if unsteady.is_empty() { "" } else { ", at the second try" };
        return Ok((tally, format!("{unsteady}{}: {}{note}\n", source.name, tally.verdict())));
    };
    let lines: Vec<_> = source.text.lines().take(line as usize).collect();
    let (last, earlier) = lines.split_last().expect("lines count from 1");
    let statements = earlier.iter().filter(|line| !line.starts_with("expect "));
    let mut story: String = statements.map(|line| format!("{line}\n")).collect();
    if args.shrink {
        story = shrink(&story, |shorter| {
            let source = Source { name: source.name.clone(), text: format!("{shorter}{last}\n") };
            let in_model = run_scenario(&source.text, u64::MAX).ok;
            let end = source.text.lines().count() as u32;
            in_model && try_out(sandbox, &source, args).is_ok_and(|t| t.difference == Some(end))
        });
    }
    let story: String = story.lines().chain([*last]).map(|line| format!("    {line}\n")).collect();
    Ok((tally, format!("{report}{}: FAILED ({tally}), in this scenario:\n{story}", source.name)))
}
