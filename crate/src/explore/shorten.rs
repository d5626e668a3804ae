//! Makes a schedule that breaks a promise as short and as plain as it can be.

use super::act::{Act, Rig};
use super::rules::{Fault, Rules};
use super::shrink::remove_while;
use super::trial::{Damage, Trial};
use crate::kernel::{MS, SECOND};

pub fn replay<'a>(rig: &'a mut Rig, rules: &'a Rules, acts: &[Act]) -> Option<(Trial<'a>, Damage)> {
    let mut trial = Trial::new(rig, rules);
    for act in acts {
        trial.play(*act);
    }
    trial.verdict().map(|damage| (trial, damage))
}

/// Removes and simplifies acts until none can be removed and none made simpler.
pub fn shorten(rig: &mut Rig, rules: &Rules, mut acts: Vec<Act>) -> Vec<Act> {
    let mut breaks = |acts: &[Act]| replay(rig, rules, acts).map(|(trial, _)| trial.schedule);
    loop {
        let before = acts.clone();
        acts = remove_while(acts, |acts| breaks(acts).is_some());
        // What was run has its waits joined.
        acts = breaks(&acts).unwrap_or(acts);
        for at in 0..acts.len() {
            if let Some(plainer) =
                plainer(&acts, at, rules).into_iter().find(|p| breaks(p).is_some())
            {
                acts = plainer;
            }
        }
        if acts == before {
            return acts;
        }
    }
}

/// The schedules in which the act at `at` is plainer, the plainest first.
fn plainer(acts: &[Act], at: usize, rules: &Rules) -> Vec<Vec<Act>> {
    let with = |act| [&acts[..at], &[act], &acts[at + 1..]].concat();
    match acts[at] {
        Act::Wait(time) => {
            let rounded = |unit| Act::Wait(time.next_multiple_of(unit));
            let waits = [Act::Settle, rounded(SECOND), rounded(MS)];
            waits.into_iter().take_while(|wait| *wait != acts[at]).map(with).collect()
        }
        Act::Write(writer, count) => {
            let mut options = Vec::new();
            for earlier in 0..writer.min(2) {
                let recast = |act: &Act| match *act {
                    Act::Cancel(who) if who == writer => Act::Cancel(earlier),
                    act => act,
                };
                options.push(with(Act::Write(earlier, count)).iter().map(recast).collect());
            }
            if is_race(&acts[at..]) {
                options.push([&acts[..at], &[acts[at + 1], acts[at]], &acts[at + 2..]].concat());
            }
            options
        }
        Act::Node("powerloss", node) if rules.faults.contains(&Fault::Crash) => {
            vec![with(Act::Node("crash", node))]
        }
        _ => Vec::new(),
    }
}

/// Whether these begin with a write that something strikes in the same instant.
fn is_race(acts: &[Act]) -> bool {
    matches!(acts, [Act::Write(..), next, ..] if !matches!(next, Act::Write(..) | Act::Wait(_) | Act::Settle))
}

/// A story that needs exact timing is harder to follow, and to stage on real servers, than one
/// with a statement more.
pub fn length(rig: &mut Rig, rules: &Rules, acts: &[Act]) -> usize {
    replay(rig, rules, acts).map_or(usize::MAX, |(Trial { statements, .. }, _)| {
        let is_exact =
            |at: usize| matches!(statements[at], Act::Wait(_)) || is_race(&statements[at..]);
        (0..statements.len()).map(|at| if is_exact(at) { 3 } else { 1 }).sum()
    })
}
