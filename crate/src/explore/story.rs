//! From a schedule that breaks a promise to a scenario with captions.

use super::act::{Act, Rig, key};
use super::rules::Rules;
use super::sentence::write;
use super::setup::{PRIMARY, Variant};
use super::shorten::replay;
use super::trial::{Damage, Trial};
use crate::kernel::CommitNumber;
use crate::scenario::quote;
use crate::scenario::units::format_duration;
use crate::session::Run;
use crate::view::{Holding, Role, ToldView};

pub fn tell(rig: &mut Rig, rules: &Rules, acts: &[Act]) -> Option<String> {
    let (Trial { statements, .. }, damage) = replay(rig, rules, acts)?;
    let title = write(&format!("story.title.{}", rules.promise.word()), &[]);
    let mut head = format!("title '{title}'\n{}", rig.setup.text(Variant::default()));
    let declared = rig.setup.clients.iter().filter(|(_, node)| *node == PRIMARY).count();
    for (writer, name) in rig.writers.iter().enumerate().skip(declared) {
        if statements.iter().any(|act| matches!(act, Act::Write(who, _) if *who == writer)) {
            head += &rig.setup.declare_client(name, PRIMARY, &rig.writers[0]);
        }
    }
    let (mut run, mut body) = (rig.start.clone(), String::new());
    for act in statements {
        let before = run.clone();
        rig.perform(&mut run, act);
        let (mut sentences, mut proof) = (caption(rig, &before, act), String::new());
        for commit in 1..=run.ledger.count() {
            if !before.ledger.is_answered(commit) && run.ledger.is_promised(commit) {
                sentences += &answer(rig, &run, commit);
                // A missing row alone would show no damage.
                if matches!(damage, Damage::Stale(_, stale) if stale == commit) {
                    let writer = run.model.client_name(run.ledger.writer(commit));
                    let status = told(&run, commit).map_or("ok", |told| told.answer);
                    proof = format!("expect {writer} status = {status}\n");
                }
            }
        }
        body += &say(&sentences);
        body.extend([&rig.statement(act), "\n", &proof]);
    }
    let (sentence, proof) = ending(rig, &run, damage, &mut head);
    Some([head, body, say(&sentence), proof].concat())
}

fn say(sentences: &str) -> String {
    let sentences = sentences.trim();
    if sentences.is_empty() {
        String::new()
    } else {
        format!("\nsay {}\n", quote(sentences.as_bytes()))
    }
}

fn caption(rig: &Rig, before: &Run, act: Act) -> String {
    let nodes = &rig.setup.nodes;
    match act {
        Act::Write(writer, count) => {
            let deposed = (1..nodes.len()).any(|node| before.model.role(node) == Role::Primary);
            let key = if deposed { "story.write.deposed" } else { "story.write" };
            write(key, &[&rig.writers[writer], &(count + 1).to_string(), &nodes[PRIMARY]])
        }
        Act::Cancel(writer) => write("story.cancel", &[&rig.writers[writer]]),
        Act::Link(verb, a, b) => write(&format!("story.{verb}"), &[&nodes[a], &nodes[b]]),
        Act::Node("promote", node) if before.model.role(PRIMARY) == Role::Primary => {
            write("story.depose", &[&nodes[PRIMARY], &nodes[node]])
        }
        Act::Node("start", node) if node != PRIMARY => write("story.replay", &[&nodes[node]]),
        Act::Node(verb, node) => write(&format!("story.{verb}"), &[&nodes[node]]),
        _ => String::new(),
    }
}

fn told(run: &Run, commit: CommitNumber) -> Option<ToldView> {
    run.ledger.entry(&*run.model, commit)?.told
}

/// Says where a commit was safe at the instant of its answer.
fn answer(rig: &Rig, run: &Run, commit: CommitNumber) -> String {
    let holdings = told(run, commit).map(|told| told.holdings).unwrap_or_default();
    let number = commit.to_string();
    let mut values = vec![&*number];
    let nodes = rig.setup.nodes.iter().zip(holdings);
    values.extend(nodes.filter(|(_, held)| *held >= Holding::Flushed).map(|(name, _)| &**name));
    let key = if values.len() == 1 { "story.unflushed" } else { "story.answered" };
    format!(" {}", write(key, &values))
}

/// The last caption and the statements that show the damage. It may add a reader to `head`.
fn ending(rig: &Rig, run: &Run, damage: Damage, head: &mut String) -> (String, String) {
    let setup = &rig.setup;
    match damage {
        Damage::Lost(count) => {
            let key = if count == 1 { "story.lost.one" } else { "story.lost" };
            (write(key, &[&count.to_string()]), format!("expect cluster lost = {count}\n"))
        }
        Damage::Stale(node, commit) => {
            let there = setup.clients.iter().find(|client| client.1 == node);
            let reader = there.map_or_else(|| setup.unused_name("reader"), |c| c.0.clone());
            if there.is_none() {
                *head += &setup.declare_client(&reader, node, "");
            }
            (
                write("story.stale", &[&reader, &setup.nodes[node], &commit.to_string()]),
                format!(
                    "read {reader} {}\nexpect {reader} status = ok\nexpect {reader} result = none\n",
                    key(commit - 1)
                ),
            )
        }
        Damage::Blocked(commit) => {
            let writer = run.model.client_name(run.ledger.writer(commit));
            let patience = format_duration(setup.patience());
            (
                write("story.blocked", &[&patience, &writer]),
                format!("expect {writer} status = waiting\n"),
            )
        }
    }
}
