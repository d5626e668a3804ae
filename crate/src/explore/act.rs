//! The statements of a schedule, as small values, and a cluster that is ready to run them.

use std::rc::Rc;

use super::setup::{PRIMARY, Setup, Variant};
use crate::kernel::{NodeId, Time};
use crate::scenario::units::format_duration;
use crate::scenario::{Diagnostic, Line, Scenario, Statement, Value};
use crate::session::{Run, parse};

/// Three can write while all the others wait.
const WRITERS: [&str; 3] = ["alice", "bob", "carol"];

/// A set of nodes, a bit for each.
pub type Nodes = u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Act {
    /// A writer, and how many commits came before. Each commit has a key of its own.
    Write(usize, u32),
    Cancel(usize),
    /// `VERB NODE`.
    Node(&'static str, NodeId),
    /// `VERB A B`.
    Link(&'static str, NodeId, NodeId),
    Wait(Time),
    Settle,
    AwaitPrimary(NodeId),
    /// The promotion rule, applied to a choice of standbys. It stands for several statements, which
    /// the shrinker must not take apart.
    Failover(Nodes),
    /// Asks how much WAL a node holds.
    Position(NodeId),
}

pub fn key(earlier_commits: u32) -> char {
    char::from(b'a' + earlier_commits as u8)
}

pub struct Rig {
    pub setup: Setup,
    /// The set-up's clients on the primary, and then those added to make three.
    pub writers: Vec<Rc<str>>,
    pub start: Run,
    /// The set-up, with the added writers.
    text: String,
    /// A line for each of `parsed`, which is parsed when first used.
    scenario: Scenario,
    parsed: Vec<Act>,
}

impl Rig {
    pub fn new(setup: Setup) -> Result<Self, Diagnostic> {
        let on_primary = setup.clients.iter().filter(|(_, node)| *node == PRIMARY);
        let mut writers: Vec<_> = on_primary.map(|(name, _)| name.clone()).collect();
        let mut text = setup.text(Variant::default());
        for wanted in WRITERS.iter().skip(writers.len()) {
            let name = setup.unused_name(wanted);
            writers.push(name.clone());
            text += &setup.declare_client(&name, PRIMARY, &writers[0]);
        }
        let mut scenario = parse(&text)?;
        let start = Run::new(&scenario)?;
        scenario.lines.clear();
        Ok(Self { setup, writers, start, text, scenario, parsed: Vec::new() })
    }

    pub fn statement(&self, act: Act) -> String {
        let nodes = &self.setup.nodes;
        match act {
            Act::Write(writer, count) => format!("write {} {} 1", self.writers[writer], key(count)),
            Act::Cancel(writer) => format!("cancel {}", self.writers[writer]),
            Act::Node(verb, node) => format!("{verb} {}", nodes[node]),
            Act::Link(verb, a, b) => format!("{verb} {} {}", nodes[a], nodes[b]),
            Act::Wait(duration) => format!("wait {}", format_duration(duration)),
            Act::Settle => "settle".into(),
            Act::AwaitPrimary(node) => format!("wait until {} role = primary", nodes[node]),
            Act::Position(node) => format!("outcome '' {} lsn write", nodes[node]),
            Act::Failover(_) => unreachable!("a trial turns it into statements"),
        }
    }

    /// Runs one statement. Returns `false` if it is refused.
    pub fn perform(&mut self, run: &mut Run, act: Act) -> bool {
        run.next = self.line_of(act);
        run.run_to(&self.scenario, run.next + 1, u64::MAX);
        run.failure.take().is_none()
    }

    /// The end of the WAL that a node has written.
    pub fn position(&mut self, run: &Run, node: NodeId) -> u64 {
        let line = self.line_of(Act::Position(node));
        let Statement::Outcome(_, query) = &self.scenario.lines[line].statement else { return 0 };
        if let Ok(Value::Lsn(lsn)) = run.property(query) { lsn } else { 0 }
    }

    fn line_of(&mut self, act: Act) -> usize {
        // All waits share a line.
        let kind = if matches!(act, Act::Wait(_)) { Act::Wait(0) } else { act };
        let index = self.parsed.iter().position(|known| *known == kind).unwrap_or_else(|| {
            let line = self.parse(kind);
            self.scenario.lines.push(line);
            self.parsed.push(kind);
            self.parsed.len() - 1
        });
        if let Act::Wait(duration) = act {
            self.scenario.lines[index].statement = Statement::Wait(duration);
        }
        index
    }

    fn parse(&self, act: Act) -> Line {
        let scenario = parse(&(self.text.clone() + &self.statement(act))).ok();
        scenario.and_then(|mut scenario| scenario.lines.pop()).expect("an act is a valid statement")
    }
}
