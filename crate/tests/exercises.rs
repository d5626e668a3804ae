//! What a student is shown of a task, and how an attempt is graded.

use walscope_core::exercise::{Goal, Grade, Grading, Task};
use walscope_core::explore::Verdict;

const PREDICTION: &str = "primary pg1\nclient alice on pg1\n\
    say 'First.'\nexpect pg1 role = primary\n\
    say 'What is k?'\n  ASK pg1 value k from 'a b' none\n\
    say 'Nothing.'\n  expect pg1 value k = ?  # edit\n";
const DESIGN: &str = "primary pg1\nstandby pg2\nset pg1 synchronous_standby_names = ''  # edit\n\
    say 'Lose nothing.'\n# promise durable\n";

fn grade(task: &str, answer: &str) -> Grade {
    Grading::new(&Task::read(task).unwrap(), &[answer]).unwrap().finish().unwrap()
}

#[test]
fn a_prediction_shows_nothing_past_its_question() {
    let form = Task::read(PREDICTION).unwrap().form;
    assert_eq!(&*form.brief, "What is k?");
    assert_eq!(form.opening, "primary pg1\nclient alice on pg1\nsay 'First.'\nsay 'What is k?'\n");
    let prediction = form.prediction.unwrap();
    assert_eq!(prediction.step, 2);
    let lines: Vec<_> = prediction.choices.iter().map(|choice| &*choice.line).collect();
    assert_eq!(lines, ["expect pg1 value k = 'a b'", "expect pg1 value k = none"]);
    assert_eq!(grade(PREDICTION, lines[0]).verdict, Verdict::Broken);
    let right = grade(PREDICTION, lines[1]);
    assert_eq!(right.verdict, Verdict::Holds);
    assert!(right.text.contains("ASK") && !right.replay.contains("ASK"));
}

#[test]
fn a_design_passes_only_if_its_promise_was_put_to_the_test() {
    let listing = |names| grade(DESIGN, &format!("set pg1 synchronous_standby_names = '{names}'"));
    assert_eq!(listing("pg2").verdict, Verdict::Holds);
    let beaten = listing("");
    assert_eq!(beaten.verdict, Verdict::Broken);
    assert!(beaten.replay.ends_with("expect cluster lost = 1\n"));
    // No commit is ever answered, so none can be lost.
    let vacuous = listing("nobody");
    assert_eq!(vacuous.verdict, Verdict::Unknown);
    assert!(matches!(&vacuous.goals[..], [Goal::Promise { finding, .. }] if finding.runs > 0));
}

#[test]
fn a_promise_for_which_no_schedule_runs_is_unknown() {
    let task =
        "primary pg1\nset pg1 synchronous_commit = on # edit\n# promise durable faults cut\n";
    assert_eq!(grade(task, "set pg1 synchronous_commit = off").verdict, Verdict::Unknown);
}

#[test]
fn a_grade_does_not_pass_before_its_last_slice() {
    let task = Task::read(DESIGN).unwrap();
    let mut grading = Grading::new(&task, &["set pg1 synchronous_standby_names = pg2"]).unwrap();
    let mut progress = 0.0;
    while !grading.work().unwrap() {
        let grade = grading.grade();
        assert!(grade.verdict == Verdict::Unknown && grade.progress > progress);
        progress = grade.progress;
    }
    assert!(progress > 0.9 && grading.grade().progress == 1.0);
}
