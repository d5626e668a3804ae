//! Draws one schedule at random while running it, so that each statement fits the state it meets.
//!
//! Fine waits are counted in the model's own events. They therefore land between a write and its
//! flush whatever the latencies are, and nothing here knows what any setting does.

use super::act::Act;
use super::rules::{Fault, Promise};
use super::setup::PRIMARY;
use super::trial::{Damage, Trial};
use crate::kernel::{NodeId, Random, SECOND};
use crate::view::Role;

/// A schedule counts only with so many writes, and a fault.
const LEAST_WRITES: u32 = 3;
pub const MOST_WRITES: u32 = 8;
/// Writes, faults and repairs, before the failover and after it.
pub const MOST_STEPS: u64 = 24;
const STEPS_AFTER_FAILOVER: u64 = 4;

pub enum Ending {
    Kept,
    Broken,
    /// It does not count.
    Void,
}

struct Draw<'a, 'b> {
    trial: &'a mut Trial<'b>,
    random: &'a mut Random,
    /// Whether everything settles after each step, as it would on real servers driven by hand.
    quiet: bool,
    /// Those of this schedule. Leaving some out makes long runs of the others likelier.
    faults: Vec<Fault>,
    struck: u32,
    damage: Option<Damage>,
}

pub fn draw(trial: &mut Trial, random: &mut Random, quiet: bool) -> Ending {
    let mut faults = trial.rules.faults.clone();
    let sure = *random.pick(&faults);
    faults.retain(|fault| *fault == sure || !random.one_in(3));
    let length = random.between(4, 14);
    let mut draw = Draw { trial, random, quiet, faults, struck: 0, damage: None };
    let mut steps = 0;
    // Most draws apply. The bound is for a cluster in which none does.
    for _ in 0..8 * MOST_STEPS {
        let enough = steps >= length && draw.counts();
        if enough || steps == MOST_STEPS - STEPS_AFTER_FAILOVER || draw.damage.is_some() {
            break;
        }
        steps += u64::from(draw.step());
    }
    let counts = draw.counts();
    if counts && draw.trial.rules.promise == Promise::Durable {
        draw.fail_over();
    }
    match draw.damage.or_else(|| draw.trial.verdict()) {
        Some(_) => Ending::Broken,
        None if counts && !draw.trial.spoiled => Ending::Kept,
        None => Ending::Void,
    }
}

impl Draw<'_, '_> {
    fn counts(&self) -> bool {
        self.struck > 0 && self.trial.run.ledger.count() >= LEAST_WRITES
    }

    fn below(&mut self, count: usize) -> usize {
        self.random.between(0, count as u64 - 1) as usize
    }

    fn play(&mut self, act: Act) -> bool {
        if self.damage.is_some() || self.trial.spoiled || !self.trial.play(act) {
            return false;
        }
        if self.trial.rules.promise == Promise::FreshReads {
            self.damage = self.trial.verdict();
        }
        true
    }

    fn step(&mut self) -> bool {
        let done = match self.below(3) {
            0 => self.write(),
            1 => self.strike(),
            _ => self.repair(),
        };
        if done {
            self.pass_time();
        }
        done
    }

    fn write(&mut self) -> bool {
        let writer = self.below(self.trial.rig.writers.len());
        self.trial.run.ledger.count() < MOST_WRITES && self.play(Act::Write(writer, 0))
    }

    fn strike(&mut self) -> bool {
        let nodes = self.trial.rig.setup.nodes.len();
        // `available` speaks of one standby.
        let first = usize::from(self.trial.rules.promise == Promise::Available);
        if first == 1 && self.struck > 0 {
            return false;
        }
        let node = first + self.below(nodes - first);
        let act = match *self.random.pick(&self.faults) {
            Fault::Cut if node == PRIMARY => return false,
            // No other link carries anything, since no schedule has `follow`.
            Fault::Cut => Act::Link("cut", self.trial.rig.setup.upstreams[node], node),
            Fault::Cancel => Act::Cancel(self.below(self.trial.rig.writers.len())),
            fault => Act::Node(fault.word(), node),
        };
        if matches!(act, Act::Cancel(writer) if !self.is_busy(writer)) {
            return false;
        }
        let struck = self.play(act);
        self.struck += u32::from(struck);
        struck
    }

    fn is_busy(&self, writer: usize) -> bool {
        let Trial { run, rig, .. } = &*self.trial;
        self.trial.commits().any(|commit| {
            !run.ledger.is_answered(commit)
                && run.model.client_name(run.ledger.writer(commit)) == rig.writers[writer]
        })
    }

    fn repair(&mut self) -> bool {
        let mut repairs = self.trial.repairs.clone();
        let is_down = |node: &NodeId| self.trial.role(*node) == Role::Down;
        let down = (0..self.trial.rig.setup.nodes.len()).filter(is_down);
        repairs.extend(down.map(|node| Act::Node("start", node)));
        !repairs.is_empty() && {
            let repair = *self.random.pick(&repairs);
            self.play(repair)
        }
    }

    fn pass_time(&mut self) {
        let setup = &self.trial.rig.setup;
        let timers = [setup.retry_interval, setup.sender_timeout];
        match self.below(16) {
            // Under `available` it could step over a commit's deadline.
            0 if self.trial.rules.promise != Promise::Available => {
                let timer = *self.random.pick(&timers);
                self.play(Act::Wait(timer + SECOND));
            }
            roll if self.quiet || roll < 5 => {
                self.play(Act::Settle);
            }
            5..=7 => {}
            _ => {
                for _ in 0..=self.below(6) {
                    let now = self.trial.run.now();
                    let due = self.trial.run.model.next_due().unwrap_or(now);
                    self.play(Act::Wait(due - now));
                }
            }
        }
    }

    fn fail_over(&mut self) {
        let (mut standbys, needed) = self.trial.electorate();
        // Some schedules keep their primary, which can lose commits too.
        if standbys.len() < needed || self.random.one_in(16) {
            return;
        }
        let mut choice = 0;
        for _ in 0..needed {
            choice |= 1 << standbys.swap_remove(self.below(standbys.len()));
        }
        // Nothing stops the old primary, and the new one can fail too.
        if self.play(Act::Failover(choice)) && !self.quiet && self.random.one_in(3) {
            self.pass_time();
            for _ in 0..STEPS_AFTER_FAILOVER {
                self.step();
            }
        }
    }
}
