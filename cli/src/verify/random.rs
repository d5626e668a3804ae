//! `verify --random`: runs a generated scenario, and cuts one that differs down to its difference.

use walscope_core::explore::Theme;
use walscope_core::explore::{Step, Trial, shrink};
use walscope_core::kernel::MS;
use walscope_core::session::{parse, run_scenario};

use super::cluster::Sandbox;
use super::file::{self, Outcome};
use super::plan::Plan;
use super::reach::first_out_of_reach;
use super::verdict::{Check, Finding, Tally, checks, failures, tally};
use super::{Args, generated, generated_managed};
use crate::source::Source;

/// A scenario with no text yet. Its set-up is among the steps, so that it can be shrunk too.
struct Story {
    seed: u64,
    steps: Vec<Step>,
}

impl Story {
    /// How many lines come before the steps.
    const HEADER: usize = 1;

    fn of(trial: &Trial) -> Self {
        let setup = trial.setup().ops().cloned().map(Step::Do);
        Self {
            seed: trial.setup().seed(),
            steps: setup.chain(trial.steps().iter().cloned()).collect(),
        }
    }

    /// What leads to step `at`, without the checks on the way, and that step.
    fn up_to(mut self, at: usize) -> (Self, Step) {
        let last = self.steps[at].clone();
        self.steps.truncate(at);
        self.steps.retain(|step| !matches!(step, Step::Expect(_)));
        (self, last)
    }

    fn indented(mut self, last: Step) -> String {
        self.steps.push(last);
        self.source().text.lines().map(|line| format!("    {line}\n")).collect()
    }

    fn source(&self) -> Source {
        let name = format!("seed {}", self.seed);
        let steps: String = self.steps.iter().map(|step| format!("{step}\n")).collect();
        Source { text: format!("{name}\n{steps}"), name }
    }
}

struct Comparison {
    tally: Tally,
    report: String,
    /// The first step at which the server parts from the model under every timing.
    difference: Option<usize>,
}

fn compare(sandbox: &Sandbox, story: &Story, args: &Args) -> Result<Comparison, String> {
    let source = story.source();
    let explain = |error| source.explain(&error);
    let scenario = parse(&source.text).map_err(explain)?;
    let plan = Plan::whatever_the_timing(&scenario, args.max_time).map_err(explain)?;
    let replay = file::run(sandbox, &source.name, &scenario, &plan, false)?;
    let checks = checks(&scenario, &plan, &replay);
    let mut tally = tally(&checks, &replay);
    if tally.differ == 0 {
        return Ok(Comparison { tally, report: String::new(), difference: None });
    }
    let Some(unexplained) = first_out_of_reach(&scenario, &replay) else {
        tally.reachable = std::mem::take(&mut tally.differ);
        return Ok(Comparison { tally, report: String::new(), difference: None });
    };

    // The checks of one quiet point are on lines in a row. What follows is only their consequence.
    let mut points = checks.chunk_by(|one, next| one.line + 1 == next.line);
    let point = points.find(|point| point.iter().any(|check| check.line == unexplained));
    let differs = |check: &&Check| matches!(check.finding(), Finding::Differs(_));
    let first = point.unwrap_or_default().iter().find(differs);
    let line = first.map_or(unexplained, |check| check.line);
    let mut report = failures(&source.name, point.unwrap_or_default(), &replay);
    if report.is_empty() {
        let cause = "this holds on both, but in no copy of the model with the server's timing";
        report = format!("{}:{line}: {cause}\n", source.name);
    }
    Ok(Comparison { tally, report, difference: Some(line as usize - Story::HEADER - 1) })
}

pub fn verify(sandbox: &Sandbox, seed: u64, args: &Args) -> Outcome {
    let story = Story::of(&match args.managed {
        true => generated_managed::generate(seed),
        false if args.archives => generated::generate(seed, Theme::Archives),
        false if args.readers => generated::generate(seed, Theme::Readers),
        false => generated::generate(seed, Theme::Streaming),
    });
    let first = compare(sandbox, &story, args)?;
    let Some(first_at) = first.difference else {
        return Ok((first.tally, format!("seed {seed}: {}\n", first.tally.verdict())));
    };
    // What real servers do only once is a race of theirs, or the machine's load.
    let Comparison { mut tally, report, difference } = compare(sandbox, &story, args)?;
    let Some(at) = difference else {
        tally.second_tries = 1;
        let (story, last) = story.up_to(first_at);
        let (verdict, text) = (tally.verdict(), story.indented(last));
        let line = format!("seed {seed}: {verdict}, at the second try of this scenario:");
        return Ok((tally, format!("{}{line}\n{text}", first.report)));
    };

    let (mut story, last) = story.up_to(at);
    let ending_so =
        |steps: &[Step]| Story { seed, steps: steps.iter().chain([&last]).cloned().collect() };
    if args.shrink {
        story.steps = shrink(story.steps, join_waits, |steps| {
            let shorter = ending_so(steps);
            run_scenario(&shorter.source().text, u64::MAX).ok
                && compare(sandbox, &shorter, args)
                    .is_ok_and(|it| it.difference == Some(steps.len()))
        });
    }
    let indented = story.indented(last);
    tally.failed = 1;
    Ok((tally, format!("{report}seed {seed}: FAILED ({tally}), in this scenario:\n{indented}")))
}

/// Makes two waits in a row one, of at most a few seconds, since each try takes that long.
fn join_waits(steps: &[Step], at: usize) -> Vec<Vec<Step>> {
    let [Step::Wait(first), Step::Wait(second), ..] = steps[at..] else { return Vec::new() };
    let joined = Step::Wait((first + second).min(5000 * MS));
    vec![[&steps[..at], &[joined], &steps[at + 2..]].concat()]
}
