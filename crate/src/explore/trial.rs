//! One schedule being run on a copy of the cluster, and the verdict on it.

use super::act::{Act, Nodes, Rig};
use super::rules::{Promise, Promotion, Rules};
use super::setup::PRIMARY;
use crate::kernel::{CommitNumber, NodeId, Time};
use crate::session::Run;
use crate::view::{Holding, Role};

/// How many events one schedule may take, for each node.
const EVENTS_PER_NODE: u64 = 20_000;

#[derive(Clone, Copy)]
pub enum Damage {
    /// So many answered commits.
    Lost(usize),
    /// A standby does not show an answered commit.
    Stale(NodeId, CommitNumber),
    Blocked(CommitNumber),
}

pub struct Trial<'a> {
    pub rig: &'a mut Rig,
    pub rules: &'a Rules,
    pub run: Run,
    /// What was asked for and not refused.
    pub schedule: Vec<Act>,
    /// The statements that it came to, with those that the verdict needed.
    pub statements: Vec<Act>,
    /// What would undo each cut, stall and pause in force.
    pub repairs: Vec<Act>,
    pub promoted: Option<NodeId>,
    /// Whether a wait gave up, so that there can be no verdict.
    pub spoiled: bool,
    /// The standbys that are cut off from the old primary for good.
    fenced: Nodes,
    written_at: Vec<Time>,
    /// Whether a moment has come at which the promise could have failed.
    tested: bool,
}

impl<'a> Trial<'a> {
    pub fn new(rig: &'a mut Rig, rules: &'a Rules) -> Self {
        let mut run = rig.start.clone();
        run.event_limit = run.events() + EVENTS_PER_NODE * rig.setup.nodes.len() as u64;
        Self {
            rig,
            rules,
            run,
            schedule: Vec::with_capacity(32),
            statements: Vec::with_capacity(32),
            repairs: Vec::new(),
            promoted: None,
            spoiled: false,
            fenced: 0,
            written_at: Vec::new(),
            tested: false,
        }
    }

    pub fn role(&self, node: NodeId) -> Role {
        self.run.model.role(node)
    }

    pub fn commits(&self) -> std::ops::RangeInclusive<CommitNumber> {
        1..=self.run.ledger.count()
    }

    /// Adds to the schedule. Returns `false`, with nothing done, if the act does not apply.
    pub fn play(&mut self, act: Act) -> bool {
        let done = match act {
            Act::Failover(choice) => self.fail_over(choice),
            Act::Write(..) if self.role(PRIMARY) != Role::Primary => false,
            Act::Write(writer, _) => self.perform(Act::Write(writer, self.run.ledger.count())),
            Act::Link(_, PRIMARY, standby) if self.fenced >> standby & 1 == 1 => false,
            _ => self.perform(act),
        };
        if done {
            append(&mut self.schedule, act);
        }
        done
    }

    fn perform(&mut self, act: Act) -> bool {
        let repair = match act {
            Act::Link("cut", a, b) => Some(Act::Link("heal", a, b)),
            Act::Node("stall", node) => Some(Act::Node("unstall", node)),
            Act::Node("pause", node) => Some(Act::Node("resume", node)),
            _ => None,
        };
        if repair.is_some_and(|repair| self.repairs.contains(&repair)) {
            return false;
        }
        if !self.rig.perform(&mut self.run, act) {
            self.spoiled |= matches!(act, Act::Wait(_) | Act::Settle | Act::AwaitPrimary(_));
            return false;
        }
        self.repairs.retain(|pending| match (act, *pending) {
            // A pause does not outlive the server.
            (Act::Node("crash" | "powerloss", dead), Act::Node("resume", node)) => node != dead,
            _ => *pending != act,
        });
        self.repairs.extend(repair);
        if self.rules.promise == Promise::Available && matches!(act, Act::Write(..)) {
            let mut standbys = 1..self.rig.setup.nodes.len();
            self.tested |= !self.repairs.is_empty() || standbys.any(|n| self.role(n) == Role::Down);
        }
        self.written_at.resize(self.run.ledger.count() as usize, self.run.now());
        append(&mut self.statements, act);
        true
    }

    /// The running standbys that the promotion rule may choose from, and how many it needs.
    pub fn electorate(&self) -> (Vec<NodeId>, usize) {
        let setup = &self.rig.setup;
        let mut standbys: Vec<_> = (1..setup.nodes.len()).collect();
        let mut needed = 1;
        if self.rules.promotion == Promotion::Quorum {
            // With no list, or one that matches nobody, each standby of the primary has a say.
            let listed = setup.priorities.iter().any(|priority| *priority > 0);
            standbys.retain(|node| {
                setup.upstreams[*node] == PRIMARY && (setup.priorities[*node] > 0 || !listed)
            });
            let k = setup.names.as_ref().map_or(1, |names| names.num_sync as usize);
            needed += standbys.len().saturating_sub(k);
        }
        standbys.retain(|node| self.role(*node) == Role::Standby);
        (standbys, needed)
    }

    /// Under `furthest`, the choice only breaks a tie.
    fn fail_over(&mut self, choice: Nodes) -> bool {
        let (mut standbys, needed) = self.electorate();
        let chosen = |node: &NodeId| choice >> node & 1 == 1;
        if self.rules.promotion != Promotion::Furthest {
            standbys.retain(chosen);
        }
        if standbys.len() < needed {
            return false;
        }
        let (mut heir, mut best) = (PRIMARY, (0, false));
        for node in standbys {
            if self.rules.promotion == Promotion::Quorum {
                self.perform(Act::Link("cut", PRIMARY, node));
                self.repairs.retain(|repair| *repair != Act::Link("heal", PRIMARY, node));
                self.fenced |= 1 << node;
            }
            let claim = (self.rig.position(&self.run, node), chosen(&node));
            if claim > best {
                (heir, best) = (node, claim);
            }
        }
        self.promoted = Some(heir);
        self.bring_up(heir);
        true
    }

    /// Makes `node` a running primary.
    fn bring_up(&mut self, node: NodeId) {
        if self.role(node) != Role::Primary && self.repairs.contains(&Act::Node("unstall", node)) {
            self.perform(Act::Node("unstall", node));
        }
        match self.role(node) {
            Role::Down => self.perform(Act::Node("start", node)),
            Role::Standby => self.perform(Act::Node("promote", node)),
            _ => return,
        };
        if self.role(node) != Role::Primary {
            self.perform(Act::AwaitPrimary(node));
        }
    }

    /// Runs on until the promise can be judged. For `fresh-reads` that is at once.
    pub fn verdict(&mut self) -> Option<Damage> {
        let damage = match self.rules.promise {
            Promise::Durable => self.loss(),
            Promise::FreshReads => self.stale_read(),
            Promise::Available => self.blocked_commit(),
        };
        damage.filter(|_| !self.spoiled)
    }

    pub fn is_exercised(&self) -> bool {
        let answered = || self.commits().any(|commit| self.run.ledger.is_promised(commit));
        let alone = self.rig.setup.nodes.len() == 1;
        self.tested
            || (self.rules.promise == Promise::Durable
                && (alone || self.promoted.is_some())
                && answered())
    }

    fn loss(&mut self) -> Option<Damage> {
        let heir = self.promoted.unwrap_or(PRIMARY);
        self.bring_up(heir);
        let lost = self.run.ledger.lost_with(&*self.run.model, heir).len();
        (lost > 0).then_some(Damage::Lost(lost))
    }

    /// A standby applies commits in order, so only the last answered one needs looking for.
    fn stale_read(&mut self) -> Option<Damage> {
        let commit = self.commits().rfind(|commit| self.run.ledger.is_promised(*commit))?;
        self.tested |= (1..self.rig.setup.nodes.len()).any(|node| self.role(node) == Role::Standby);
        let is_stale = |node: &NodeId| {
            self.role(*node) == Role::Standby
                && self.run.model.holding(*node, commit) != Holding::Applied
        };
        (1..self.rig.setup.nodes.len()).find(is_stale).map(|node| Damage::Stale(node, commit))
    }

    fn blocked_commit(&mut self) -> Option<Damage> {
        for commit in self.commits() {
            let deadline = self.written_at[commit as usize - 1] + self.rig.setup.patience();
            if !self.run.ledger.is_answered(commit) {
                self.perform(Act::Wait(deadline.saturating_sub(self.run.now())));
            }
            if !self.run.ledger.is_answered(commit) {
                return Some(Damage::Blocked(commit));
            }
        }
        None
    }
}

/// Two waits in a row are one.
fn append(acts: &mut Vec<Act>, act: Act) {
    match (acts.last_mut(), act) {
        (Some(Act::Wait(earlier)), Act::Wait(duration)) => *earlier += duration,
        _ => acts.push(act),
    }
}
