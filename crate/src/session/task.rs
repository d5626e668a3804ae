//! Exercises: a teacher's scenario, of which a student may change only the lines marked `# edit`.

use crate::scenario::{Diagnostic, Span, lines};

const MARK: &str = "# edit";

/// The statement on a marked line.
fn marked(line: &str) -> Option<&str> {
    Some(line.trim_end().strip_suffix(MARK)?.trim_start_matches('\u{feff}').trim())
}

/// What an answer has to leave as it is: all before the `=`, or with none the verb.
fn fixed_part(statement: &str) -> String {
    let fixed = match statement.split_once('=') {
        Some((before, _)) => before,
        None => statement.split_whitespace().next().unwrap_or_default(),
    };
    fixed.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// The statements on the marked lines of a task or of a submission.
pub fn editable(text: &str) -> Vec<&str> {
    lines(text).filter_map(marked).collect()
}

/// The task with `answers` on its marked lines. Nothing else of a submission counts.
pub fn fill(task: &str, answers: &[&str]) -> Result<String, Diagnostic> {
    let (wanted, given) = (editable(task).len(), answers.len());
    if wanted != given || wanted == 0 {
        let message = format!("lines marked \"{MARK}\": the task has {wanted}, and the submission {given}");
        return Err(Span { line: 1, column: 1, length: 1 }.error(message));
    }
    let (mut text, mut answers) = (String::new(), answers.iter());
    for (line, number) in lines(task).zip(1..) {
        match marked(line).and_then(|statement| Some((fixed_part(statement), answers.next()?.trim()))) {
            Some((fixed, answer)) if fixed == fixed_part(answer) && lines(answer).count() == 1 => {
                text += &format!("{answer}  {MARK}\n");
            }
            Some((fixed, _)) => {
                let span = Span { line: number, column: 1, length: 1 };
                return Err(span.error(format!("this has to stay one line that begins \"{fixed}\"")));
            }
            None => text += line,
        }
    }
    Ok(text)
}

/// The goals that the search attacks, from lines such as `# promise durable promote quorum`: each
/// as its promise, its faults and its rule of promotion, in the words of `walscope explore`.
pub fn promises(task: &str) -> Vec<[&str; 3]> {
    let goals = lines(task).filter_map(|line| line.trim().strip_prefix("# promise "));
    let read = |goal| {
        let words = || str::split_whitespace(goal);
        let after = |keyword| words().skip_while(|word| *word != keyword).nth(1);
        let faults = after("faults").unwrap_or("crash,powerloss,cut");
        [words().next().unwrap_or_default(), faults, after("promote").unwrap_or("any")]
    };
    goals.map(read).collect()
}

/// How many schedules the search tries against each promise.
pub const SCHEDULES: u32 = 3000;
