//! Each exercise, with a right and a wrong answer.

use std::fs;
use std::process::Command;

const EXERCISES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../www/content/exercises");

/// The grades of submissions with those texts.
fn grade(task: &str, submissions: &[String]) -> Vec<serde_json::Value> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_walscope"));
    command.args(["grade", "--json", &format!("{EXERCISES}/{task}.scenario")]);
    for (number, text) in submissions.iter().enumerate() {
        let path = folder.path().join(number.to_string());
        fs::write(&path, text).unwrap();
        command.arg(path);
    }
    serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
}

fn marked(statements: &str) -> String {
    statements.split("; ").map(|statement| format!("{statement}  # edit\r\n")).collect()
}

#[test]
fn each_exercise_takes_a_right_answer_and_turns_down_a_wrong_one() {
    let names = "set pg1 synchronous_standby_names =";
    let level = "set pg1 synchronous_commit =";
    let exercises = [
        ("1-applied-not-durable", "expect n2 value a = ?".into(), "none", "1"),
        ("2-failed-yet-written", "expect n1 value a = ?".into(), "1", "none"),
        ("3-after-a-cancel", "expect bob result = ?".into(), "paid", "none"),
        ("4-spare-has-it", "expect alice status = ?".into(), "waiting", "ok"),
        ("5-choose-k", format!("{names} 'ANY ? (pg2, pg3, pg4)'"), "2", "1"),
        (
            "6-survive-any-node",
            format!("{names} 'ANY 1 (pg2, pg3)'; {level} ?"),
            "on",
            "remote_write",
        ),
        ("7-read-your-writes", format!("{level} ?"), "remote_apply", "on"),
        ("8-bound-the-slot", "set pg1 max_slot_wal_keep_size = ?".to_owned(), "320MB", "-1"),
    ];
    assert_eq!(exercises.len(), fs::read_dir(EXERCISES).unwrap().count());
    for (task, lines, right, wrong) in exercises {
        let untouched = fs::read_to_string(format!("{EXERCISES}/{task}.scenario")).unwrap();
        let answer = |value| marked(&lines.replace('?', value));
        let grades = grade(task, &[answer(right), answer(wrong), untouched]);
        let passed: Vec<_> = grades.iter().map(|grade| grade["ok"] == true).collect();
        assert_eq!(passed, [true, false, false], "{task}: {grades:#?}");
        assert_ne!(grades[1]["goals"], 0, "{task}: the wrong answer did not run");
    }
}

#[test]
fn only_the_marked_lines_of_a_submission_count() {
    let task = fs::read_to_string(format!("{EXERCISES}/5-choose-k.scenario")).unwrap();
    let cheats = [
        task.replace("expect cluster lost = 0", ""),
        marked("set pg1 synchronous_commit = off"),
        String::new(),
    ];
    let faults = grade("5-choose-k", &cheats).into_iter().map(|grade| grade["fault"].to_string());
    for (fault, cause) in
        faults.zip(["cluster lost", "has to stay one line that begins", "the submission 0"])
    {
        assert!(fault.contains(cause), "{fault}");
    }
}
