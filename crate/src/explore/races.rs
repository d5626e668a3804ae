//! Statements whose effect on real servers differs from run to run.

use super::generator::clients_that_are;
use super::script::Script;
use crate::scenario::Value;
use crate::view::{Focus, Role};

pub fn is_racy(script: &Script, verb: &str, statement: &str) -> bool {
    let named: Vec<_> = statement.split(' ').skip(1).collect();
    let is_named = |node: usize| named.contains(&script.nodes()[node].as_str());
    let model = &script.run().model;
    let places = model.arrangement().places;
    // The running standbys whose link to a running upstream the statement may touch.
    let mut followers = places.iter().enumerate().filter_map(|(node, place)| {
        let upstream = place.upstream.filter(|upstream| model.role(*upstream) != Role::Down)?;
        let touched = is_named(node) || (named.len() == 1 && is_named(upstream));
        (touched && model.role(node) == Role::Standby).then(|| &script.nodes()[node])
    });
    match verb {
        // A standby that is turned away tries again and again, and a cut may land inside a try.
        "cut" | "isolate" => {
            followers.any(|node| script.ask(&format!("{node} streaming")) == Ok(false.into()))
        }
        // How much of a backlog is read before the sync hangs is up to the network.
        "heal" => followers.any(|node| script.is_stalled(node)),
        // A session behind a row lock may get the lock before it gets the signal.
        "stop" => !clients_that_are(script, &["blocked"]).is_empty(),
        // Between rival timelines of one number, the exact sizes of their records decide.
        "follow" if are_rivals(script, &named) => true,
        // A walreceiver that waits at a fork is restarted only if the reload lands inside a try.
        _ if verb == "follow" || statement.contains("primary_slot_name") => {
            named.first().is_some_and(|node| waits_at_fork(script, node))
        }
        _ => false,
    }
}

fn are_rivals(script: &Script, names: &[&str]) -> bool {
    let run = script.run();
    let mut nodes = run.model.scene(run.now() as f64, &Focus::default()).nodes;
    nodes.retain(|node| names.contains(&&*node.name));
    matches!(&nodes[..], [a, b] if a.timeline == b.timeline && a.hue != b.hue)
}

fn waits_at_fork(script: &Script, standby: &str) -> bool {
    let idles = |node| script.ask(&format!("{node} state {standby}")) == Ok(Value::from("startup"));
    script.nodes().iter().any(idles)
}
