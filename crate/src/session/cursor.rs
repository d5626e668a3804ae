//! A run with a place in playback time.
//!
//! Playback alternates between two things. During *beats* the clock stands still, and the
//! happenings of the last move are shown one after another. During a *leg* the state stands still,
//! and the clock goes to the next move.

use std::rc::Rc;

use super::pace::{self, Screen};
use super::past::Past;
use super::{Move, Run};
use crate::kernel::{MS, Recorded, Time};
use crate::scenario::{Scenario, Statement};
use crate::view::Arrangement;

/// Happenings of one kind that come together start this far apart, and only so many are kept.
const STAGGER: Screen = 140 * MS;
const TOGETHER: usize = 12;

#[derive(Clone)]
pub struct Beat {
    pub happening: Recorded,
    /// From the cursor's `at`.
    pub start: Screen,
    pub length: Screen,
}

pub struct Leg {
    pub planned: Move,
    /// The simulated time at its end.
    pub to: Time,
    pub length: Screen,
    /// The part of `length` that a written `wait` would not have taken.
    surplus: Screen,
}

#[derive(Clone)]
pub struct Cursor {
    pub run: Run,
    pub moves: u64,
    /// When the last move was made.
    pub at: Screen,
    /// How much of `at` is owed to running past the last line rather than in a `wait`.
    surplus: Screen,
    pub beats: Vec<Beat>,
    /// How long the beats take in all.
    pub pause: Screen,
    /// The happenings of the last move that had any.
    pub latest: Rc<[Recorded]>,
    pub past: Past,
    /// The upstream that each node first had.
    pub homes: Rc<[Option<usize>]>,
    arrangement: Rc<Arrangement>,
    /// The arrangement before the last move, if that changed it.
    pub before: Option<Rc<Arrangement>>,
    /// How many `say` lines have run, and the index of the last.
    pub step: u32,
    pub said: Option<usize>,
}

impl Cursor {
    pub fn new(run: Run) -> Self {
        let arrangement = run.model.arrangement();
        Self {
            homes: arrangement.places.iter().map(|place| place.upstream).collect(),
            arrangement: arrangement.into(),
            run,
            moves: 0,
            at: 0,
            surplus: 0,
            beats: Vec::new(),
            pause: 0,
            latest: Rc::new([]),
            past: Past::default(),
            before: None,
            step: 0,
            said: None,
        }
    }

    /// When the beats are over and the next leg begins.
    pub fn rests_at(&self) -> Screen {
        self.at + self.pause
    }

    pub fn leg(&self, scenario: &Scenario) -> Leg {
        let (planned, now) = (self.run.plan(scenario), self.run.now());
        let (Move::Event(to) | Move::Clock(to)) = planned else {
            let length = match planned {
                Move::Stuck => Screen::MAX / 2,
                _ if self.rests_at() > 0 && self.is_before_caption(scenario) => pace::REST,
                _ if self.is_before_gesture(scenario) => pace::BEFORE_GESTURE,
                _ => 0,
            };
            return Leg { planned, to: now, length, surplus: 0 };
        };
        let work = if matches!(planned, Move::Event(_)) { pace::PER_EVENT } else { 0 };
        if to == now {
            return Leg { planned, to, length: work, surplus: 0 };
        }
        match self.run.model.kernel().attention.pace(now, to) {
            Some((end, length)) if end < to => {
                Leg { planned: Move::Clock(end), to: end, length, surplus: 0 }
            }
            Some((_, length)) => Leg { planned, to, length: length + work, surplus: 0 },
            None => {
                let (clock, since) = (scenario.dialect.clock, self.run.since);
                let span =
                    |pace: fn(_, _) -> Screen| pace(clock, to - since) - pace(clock, now - since);
                let scripted = span(pace::scripted);
                let idle = if self.run.is_over(scenario) { span(pace::live) } else { scripted };
                // Rounding can make one short leg's surplus negative; the sum never is.
                Leg { planned, to, length: idle + work, surplus: idle.wrapping_sub(scripted) }
            }
        }
    }

    pub fn is_before_caption(&self, scenario: &Scenario) -> bool {
        scenario.lines.get(self.run.next).is_some_and(|l| matches!(l.statement, Statement::Say(_)))
    }

    /// A gesture that is itself a wait needs no pause to be told from the one before.
    fn is_before_gesture(&self, scenario: &Scenario) -> bool {
        scenario.is_gesture(self.run.next) && !scenario.lines[self.run.next].statement.takes_time()
    }

    /// Goes to the end of `leg` and makes its move. Returns the facts that the trace passed on.
    pub fn advance(&mut self, scenario: &Scenario, leg: Leg) -> Vec<Recorded> {
        self.at = self.rests_at() + leg.length;
        self.surplus = self.surplus.wrapping_add(leg.surplus);
        self.moves += 1;
        self.beats.clear();
        self.pause = 0;
        self.before = None;
        if self.is_before_caption(scenario) {
            self.step += 1;
            self.said = Some(self.run.next);
            self.pause = pace::LEAD_IN;
        }
        self.past.pass_to(leg.to, || self.run.model.vitals());
        self.run.make(scenario, leg.planned);
        let outbox = &mut self.run.model.kernel_mut().trace.outbox;
        if outbox.is_empty() {
            return Vec::new();
        }
        let facts = std::mem::take(outbox);
        let happenings: Vec<_> = facts.iter().filter(|recorded| recorded.fact.shown).collect();
        if !happenings.is_empty() {
            self.stage(&happenings);
        }
        facts
    }

    fn stage(&mut self, happenings: &[&Recorded]) {
        let mut latest = Vec::new();
        for together in happenings.chunk_by(|a, b| a.fact.kind.name == b.fact.kind.name) {
            let (start, length) = (self.pause, u64::from(together[0].fact.kind.screen_ms) * MS);
            for (happening, index) in together.iter().copied().take(TOGETHER).zip(0..) {
                latest.push(happening.clone());
                // As if the time past the last line were a `wait`, which a gesture makes of it.
                self.past.note(happening, self.at.wrapping_sub(self.surplus) + start);
                if length > 0 {
                    let start = start + index * STAGGER;
                    self.beats.push(Beat { happening: happening.clone(), start, length });
                    self.pause = start + length;
                }
            }
        }
        self.latest = latest.into();
        let arrangement = self.run.model.arrangement();
        if arrangement != *self.arrangement {
            let added = arrangement.places[self.homes.len()..].iter().map(|place| place.upstream);
            self.homes = self.homes.iter().copied().chain(added).collect();
            self.before = Some(std::mem::replace(&mut self.arrangement, arrangement.into()));
        }
    }

    /// Makes the time spent past the last line count as that of a `wait` written there.
    pub fn write_down_live_time(&mut self) {
        self.at = self.at.wrapping_sub(std::mem::take(&mut self.surplus));
    }
}
