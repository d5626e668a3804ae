//! Writes random `postgres` scenarios. It runs the model as it goes, so that each statement fits the
//! state that it meets, and the same seed always gives the same text.

use super::moves::{MOVES, Move};
use super::races::is_racy;
use super::script::Script;
use crate::kernel::{MS, Random, SECOND};
use crate::scenario::units::format_duration;
use crate::scenario::{Diagnostic, Value};
use crate::view::Role;

const KEYS: [&str; 3] = ["a", "b", "c"];
const LEVELS: [&str; 6] = ["off", "local", "remote_write", "on", "on", "remote_apply"];
const MOST_NODES: usize = 5;
/// How many draws one step may take.
const ATTEMPTS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// Statements land anywhere, also between a write and its flush.
    Fine,
    /// Each statement has had its effect before the next, and nothing is drawn that real servers
    /// would answer differently from run to run.
    Quiet,
}

#[derive(Clone)]
pub struct Recipe {
    /// The ids of the dialect's verbs that may follow the set-up.
    pub verbs: Vec<&'static str>,
    pub timing: Timing,
    /// Whether some statements that the model refuses are kept, behind `try`.
    pub refusals: bool,
}

impl Recipe {
    pub fn every_verb(timing: Timing) -> Self {
        Self { verbs: MOVES.iter().map(|one| one.verb).collect(), timing, refusals: true }
    }

    fn allows(&self, candidate: &Move) -> bool {
        self.verbs.contains(&candidate.verb)
            && (candidate.repeatable || self.timing == Timing::Fine)
    }
}

pub struct Generator {
    pub script: Script,
    moves: Vec<&'static Move>,
    timing: Timing,
    refusals: bool,
    random: Random,
    /// Each write has a value of its own, so that a value tells which commit it came from.
    values: u32,
    prepared: Vec<&'static str>,
}

impl Generator {
    /// Starts from a random set-up.
    pub fn new(seed: u64, recipe: &Recipe) -> Self {
        let mut random = Random::new(seed);
        let setup = format!("seed {seed}\n{}", random_setup(&mut random, recipe.timing));
        let generator = Self::continuing(&setup, seed, recipe).expect("the set-up is valid");
        Self { random, ..generator }
    }

    /// Starts from the end of `text`.
    pub fn continuing(text: &str, seed: u64, recipe: &Recipe) -> Result<Self, Diagnostic> {
        Ok(Self {
            script: Script::new(text)?,
            moves: MOVES.iter().filter(|candidate| recipe.allows(candidate)).collect(),
            timing: recipe.timing,
            refusals: recipe.refusals,
            random: Random::new(seed),
            values: 0,
            prepared: Vec::new(),
        })
    }

    /// Adds a statement, if any is possible, and perhaps a wait after it. Returns the statement.
    pub fn step(&mut self) -> Option<String> {
        let statement = (0..ATTEMPTS).find_map(|_| self.attempt());
        let (shortest, longest) = match (self.timing, self.random.between(0, 19)) {
            (Timing::Quiet, _) => (400 * MS, 400 * MS),
            (_, 0..=4) => return statement,
            (_, 5..=11) => (1, 3 * MS),
            (_, 12..=15) => (3 * MS, 30 * MS),
            (_, 16..=18) => (30 * MS, 2 * SECOND),
            _ => (2 * SECOND, 90 * SECOND),
        };
        let wait = format_duration(self.random.between(shortest, longest));
        self.script.push(&format!("wait {wait}")).ok().and(statement)
    }

    fn attempt(&mut self) -> Option<String> {
        let total: u64 = self.moves.iter().map(|candidate| candidate.weight).sum();
        let mut ticket = self.random.between(0, total.checked_sub(1)?);
        let chosen = *self.moves.iter().find(|candidate| {
            let rest = ticket.checked_sub(candidate.weight);
            ticket = rest.unwrap_or(0);
            rest.is_none()
        })?;
        let mut words: Vec<String> = Vec::new();
        for part in chosen.template.split(' ') {
            let choice = *self.random.pick(&part.split('|').collect::<Vec<_>>());
            words.push(self.word(choice, &words)?);
        }
        let statement = words.join(" ");
        let statement = match self.timing {
            Timing::Fine => self.add(statement)?,
            Timing::Quiet => self.add_if_repeatable(chosen.verb, statement)?,
        };
        if chosen.verb == "prepare" {
            self.prepared.extend(KEYS.iter().find(|key| **key == words[2]));
        }
        Some(statement)
    }

    /// Leaves out a statement that has nothing to do, and most of those that are refused.
    fn add(&mut self, statement: String) -> Option<String> {
        let refusal = match self.script.push_if_effective(&statement) {
            Ok(effective) => return effective.then_some(statement),
            Err(refusal) => refusal,
        };
        // The model refuses what would hang, where a real server would just hang.
        let real = self.timing == Timing::Fine || !refusal.message.contains("would hang");
        let tried = format!("try {statement}");
        let keep = self.refusals && real && self.random.one_in(8);
        (keep && self.script.push(&tried).is_ok()).then_some(tried)
    }

    fn add_if_repeatable(&mut self, verb: &str, statement: String) -> Option<String> {
        let before = self.script.clone();
        if is_racy(&before, verb, &statement) {
            return None;
        }
        if matches!(verb, "standby" | "rebuild") {
            // A real copy may not show a commit that was waiting, and its checkpoint may remove
            // WAL that a healthy standby is just reading.
            if !clients_that_are(&before, &["waiting"]).is_empty() {
                return None;
            }
            self.script.push("set all wal_keep_size = 1GB").ok()?;
        }
        // Which of two blocked sessions gets the row is up to the operating system.
        let added = self.add(statement).filter(|_| {
            let mut later = self.script.clone();
            later.push("wait 100ms").is_ok() && clients_that_are(&later, &["blocked"]).len() <= 1
        });
        if added.is_none() {
            self.script = before;
        }
        added
    }

    /// Fills in one word of a template, or fails if nothing fits.
    fn word(&mut self, word: &str, earlier: &[String]) -> Option<String> {
        let (script, random) = (&self.script, &mut self.random);
        let nodes_that_are = |roles: &[Role]| -> Vec<String> {
            let fits = |node| roles.is_empty() || roles.contains(&script.run().model.role(node));
            let nodes = script.nodes().iter().enumerate();
            let fitting = nodes.filter(|(node, name)| fits(*node) && !earlier.contains(name));
            fitting.map(|(_, name)| name.clone()).collect()
        };
        let owned = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
        let choices: Vec<String> = match word {
            "$node" => nodes_that_are(&[]),
            "$primary" => nodes_that_are(&[Role::Primary]),
            "$standby" => nodes_that_are(&[Role::Standby]),
            "$up" => nodes_that_are(&[Role::Primary, Role::Standby]),
            "$down" => nodes_that_are(&[Role::Down]),
            "$new" if script.nodes().len() >= MOST_NODES => Vec::new(),
            "$new" => vec![format!("pg{}", script.nodes().len() + 1)],
            "$client" => script.clients().to_vec(),
            "$busy" => clients_that_are(script, &["running", "blocked", "waiting"]),
            "$key" => owned(&KEYS),
            "$prepared" => owned(&self.prepared),
            "$level" => owned(&LEVELS),
            "$slot" => owned(&["s2", "s3"]),
            "$names" => vec![standby_names(random, nodes_that_are(&[]), self.timing)],
            "$value" => {
                self.values += 1;
                vec![self.values.to_string()]
            }
            _ => return Some(word.into()),
        };
        (!choices.is_empty()).then(|| random.pick(&choices).clone())
    }
}

pub(super) fn clients_that_are(script: &Script, statuses: &[&str]) -> Vec<String> {
    let has = |client: &String| {
        let status = script.ask(&format!("{client} status"));
        statuses.iter().any(|wanted| status == Ok(Value::from(*wanted)))
    };
    script.clients().iter().filter(|client| has(client)).cloned().collect()
}

/// A quoted value of `synchronous_standby_names`, over some of `nodes`.
fn standby_names(random: &mut Random, mut nodes: Vec<String>, timing: Timing) -> String {
    let mut listed = Vec::new();
    while !nodes.is_empty() && !random.one_in(7) {
        listed.push(nodes.remove(random.between(0, nodes.len() as u64 - 1) as usize));
    }
    let method = *random.pick(&["FIRST", "ANY"]);
    let count = if listed.len() > 1 && random.one_in(3) { 2 } else { 1 };
    // Under FIRST, a star leaves the choice to the order in which standbys connect.
    if random.one_in(8) && (method == "ANY" || timing == Timing::Fine) {
        listed = vec!["*".into()];
    }
    if listed.is_empty() {
        "''".into()
    } else {
        format!("'{method} {count} ({})'", listed.join(", "))
    }
}

fn random_setup(random: &mut Random, timing: Timing) -> String {
    let nodes: Vec<_> = (1..=*random.pick(&[2, 3, 3, 4])).map(|n| format!("pg{n}")).collect();
    let mut lines = vec![String::from("primary pg1")];
    for (index, node) in nodes.iter().enumerate().skip(1) {
        let cascades = index > 1 && random.one_in(4);
        let from = if cascades { format!(" from {}", nodes[index - 1]) } else { String::new() };
        let slot = if random.one_in(3) { format!(" slot s{}", index + 1) } else { String::new() };
        lines.push(format!("standby {node}{from}{slot}"));
    }
    let mut settings = Vec::new();
    if timing == Timing::Quiet || random.one_in(2) {
        settings
            .extend(["wal_retrieve_retry_interval = 100ms", "wal_receiver_status_interval = 1s"]);
    }
    if random.one_in(4) {
        settings.extend(["wal_sender_timeout = 3s", "wal_receiver_timeout = 3s"]);
    }
    if random.one_in(2) {
        settings.push("wal_keep_size = 256MB");
    }
    lines.extend(settings.iter().map(|setting| format!("set all {setting}")));
    let names = standby_names(random, nodes[1..].to_vec(), timing);
    lines.push(format!("set {} synchronous_standby_names = {names}", random.pick(&["pg1", "all"])));
    lines.push(format!("set all synchronous_commit = {}", random.pick(&LEVELS)));
    lines.extend(["alice", "bob"].map(|client| format!("client {client} on pg1")));
    lines.push(format!("client carol on {}", random.pick(&nodes)));
    lines.join("\n")
}
