//! Knobs as sliders, and a sweep: the whole scenario, run once for each of a knob's values.

use super::{Run, Session, parse};
use crate::scenario::{Allows, Knob, Scenario, Sweep, turn_knobs};
use crate::view::{KnobView, Reading, SweepPoint, SweepView};

/// About how many steps a slider has, and a sweep.
const SLIDER_STEPS: u64 = 100;
const SWEEP_STEPS: u64 = 20;

/// With `present`, the knob's own value is among them.
fn values(knob: &Knob, steps: u64, present: bool) -> Vec<Reading> {
    let texts: Vec<String> = match &knob.allows {
        Allows::Choices(choices) => choices.iter().map(|choice| choice.to_string()).collect(),
        Allows::Range(range) => {
            let mut amounts = range.stops(steps);
            amounts.extend(range.amount(&knob.value).filter(|_| present));
            amounts.sort_unstable();
            amounts.dedup();
            amounts.into_iter().map(|amount| range.write(amount)).collect()
        }
    };
    texts.iter().map(|text| Reading::of_knob(knob, text)).collect()
}

/// Nothing, unless the run has reached its last line.
fn result(scenario: &Scenario, run: &Run, Sweep { query, .. }: &Sweep) -> Option<Reading> {
    let has_ended = run.is_over(scenario) && run.failure.is_none();
    Some(Reading::of(query, &has_ended.then(|| run.property(query))?.ok()?))
}

impl Session {
    pub(super) fn knob_views(&self) -> Vec<KnobView> {
        let view = |knob: &Knob| {
            let stops = values(knob, SLIDER_STEPS, true);
            let at = stops.iter().position(|stop| stop.text == *knob.value).unwrap_or(0);
            KnobView { name: knob.name.clone(), stops, at }
        };
        self.scenario.knobs.iter().map(view).collect()
    }

    pub(super) fn sweep_views(&self) -> Vec<SweepView> {
        let scenario = &self.scenario;
        let view = |sweep: &Sweep| SweepView {
            knob: sweep.knob,
            topic: (&sweep.query).into(),
            logarithmic: matches!(scenario.knobs[sweep.knob].allows, Allows::Range(r) if r.is_wide()),
            present: result(scenario, &self.scout.run, sweep),
        };
        scenario.sweeps.iter().map(view).collect()
    }

    /// The work of one of the scenario's sweeps, with the other knobs as they are.
    pub fn sweeper(&self, index: usize) -> Option<Sweeper> {
        let knob = &self.scenario.knobs[self.scenario.sweeps.get(index)?.knob];
        Some(Sweeper {
            text: self.turned_text(),
            index,
            knob: knob.name.to_string(),
            values: values(knob, SWEEP_STEPS, false),
            points: Vec::new(),
            underway: None,
        })
    }
}

pub struct Sweeper {
    text: String,
    index: usize,
    knob: String,
    values: Vec<Reading>,
    points: Vec<SweepPoint>,
    underway: Option<(Scenario, Run)>,
}

impl Sweeper {
    /// Makes at most `budget` moves of one run. Returns whether every value has its result.
    pub fn work(&mut self, budget: u64) -> bool {
        let Some(value) = self.values.get(self.points.len()).cloned() else { return true };
        let mut underway = self.underway.take().or_else(|| self.start(&value));
        if underway.as_mut().is_some_and(|(text, run)| !run.run_to(text, usize::MAX, budget)) {
            self.underway = underway;
            return false;
        }
        let result = underway.and_then(|(text, run)| result(&text, &run, &text.sweeps[self.index]));
        self.points.push(SweepPoint { value, result });
        self.points.len() == self.values.len()
    }

    fn start(&self, value: &Reading) -> Option<(Scenario, Run)> {
        let turn = (self.knob.clone(), value.text.clone());
        let scenario = parse(&turn_knobs(&self.text, &[turn]).ok()?).ok()?;
        let run = Run::new(&scenario).ok()?;
        Some((scenario, run))
    }

    /// Those found so far, in the order of the knob's values.
    pub fn points(&self) -> &[SweepPoint] {
        &self.points
    }
}
