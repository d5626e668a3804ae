//! What holds in every run of the `postgres` model, tried on seeded random scenarios.
//!
//! `WALSCOPE_SEEDS=20000` tries more of them.

#![cfg(not(target_arch = "wasm32"))]

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use walscope_core::explore::{Generator, Recipe, Script, Timing, shrink};
use walscope_core::postgres::DIALECT;
use walscope_core::scenario::{Statement, Value, limits};
use walscope_core::session::{parse, run_scenario};
use walscope_core::view::Holding;

fn seeds() -> Range<u64> {
    0..std::env::var("WALSCOPE_SEEDS").map_or(400, |count| count.parse().expect("a number"))
}

/// The model asserts its own invariants after every event, in a build with debug assertions.
fn story(seed: u64) -> Script {
    let mut generator = Generator::new(seed, &Recipe::every_verb(Timing::Fine));
    let steps = AssertUnwindSafe(|| (0..60).for_each(|_| drop(generator.step())));
    if catch_unwind(steps).is_err() {
        panic!("seed {seed} breaks the model at the statement after:\n{}", generator.script.text());
    }
    generator.script
}

#[test]
fn any_mix_of_statements_keeps_the_invariants_and_replays_exactly() {
    let mut used = BTreeSet::new();
    for seed in seeds() {
        let script = story(seed);
        let report = run_scenario(script.text(), limits::EVENTS);
        assert_eq!(report.error, None, "seed {seed}:\n{}", script.text());
        assert_eq!(report.digest, script.run().digest(), "seed {seed}:\n{}", script.text());
        for line in parse(script.text()).expect("it has just run").lines {
            if let (Statement::Do(command), false) = (line.statement, line.tried) {
                used.insert(command.verb.id);
            }
        }
    }
    let all: BTreeSet<_> = DIALECT.verbs.iter().map(|verb| verb.id).collect();
    assert_eq!(used, all, "some verb was never drawn, or always refused");
}

#[test]
fn a_seed_names_one_scenario() {
    assert_eq!(story(7).text(), story(7).text());
    assert_ne!(story(7).text(), story(8).text());
}

/// Random writes and faults at `level`, with no cancel and no change of settings.
fn before_a_failover(seed: u64, level: &str) -> Script {
    let names = ["pg2", "FIRST 1 (pg2, pg3)", "ANY 1 (pg2, pg3)", "ANY 2 (pg2, pg3, pg4)"];
    let setup = format!(
        "primary pg1\nstandby pg2\nstandby pg3\nstandby pg4\n\
         set pg1 synchronous_standby_names = '{}'\nset pg1 synchronous_commit = {level}\n\
         client alice on pg1\nclient bob on pg1\nclient carol on pg1",
        names[seed as usize % names.len()]
    );
    let verbs = "write prepare commit terminate cut heal pause resume stall unstall stop crash kill \
                 powerloss start link checkpoint";
    let verbs = verbs.split_whitespace().collect();
    let recipe = Recipe { verbs, timing: Timing::Fine, refusals: false };
    let mut generator = Generator::continuing(&setup, seed, &recipe).expect("the set-up is valid");
    (0..25).for_each(|_| drop(generator.step()));
    generator.script
}

/// Takes the primary down for good and promotes the standby that had got furthest with the newest
/// answered commit when it was answered. Returns whether that standby had it on disk, and how many
/// answered commits are lost; or nothing if none was answered.
fn fail_over(script: &mut Script) -> Option<(bool, u64)> {
    let run = script.run();
    let entries = (1..=run.ledger.count()).rev().filter_map(|n| run.ledger.entry(&*run.model, n));
    let told = entries.filter_map(|entry| entry.told).find(|told| told.answer == "ok")?;
    let (standby, holding) = told.holdings.iter().enumerate().skip(1).max_by_key(|(_, h)| **h)?;
    let heir = script.nodes()[standby].clone();
    let statements = "try powerloss pg1; isolate pg1; try unstall HEIR; wait 2min; try start HEIR; \
                      wait 10s; promote HEIR; wait 10s";
    for statement in statements.replace("HEIR", &heir).split("; ") {
        script.push(statement).unwrap_or_else(|error| panic!("{error}:\n{}", script.text()));
    }
    match script.ask("cluster lost") {
        Ok(Value::Number(lost)) => Some((*holding >= Holding::Flushed, lost)),
        other => panic!("{heir} is no primary ({other:?}):\n{}", script.text()),
    }
}

#[test]
fn at_on_promoting_a_standby_that_confirmed_the_newest_commit_loses_nothing() {
    let mut judged = 0;
    for seed in seeds() {
        let mut script = before_a_failover(seed, "on");
        if let Some(outcome) = fail_over(&mut script) {
            assert_eq!(outcome, (true, 0), "seed {seed}:\n{}", script.text());
            judged += 1;
        }
    }
    assert!(judged > seeds().end / 2, "only {judged} runs had an answered commit");
}

#[test]
fn at_local_the_same_failover_loses_a_commit() {
    let loses = |text: &str| {
        let outcome = Script::new(text).ok().and_then(|mut script| fail_over(&mut script));
        outcome.is_some_and(|(_, lost)| lost > 0)
    };
    let mut stories = seeds().map(|seed| before_a_failover(seed, "local").text().to_owned());
    let story = stories.find(|text| loses(text)).expect("no seed loses a commit");

    let short = shrink(&story, loses);
    assert!(loses(&short) && short.len() < story.len(), "{story}\nshrank to\n{short}");
    assert!(short.contains("write ") || short.contains("commit "), "{short}");
}
