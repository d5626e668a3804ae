//! `--record`: puts what the real server showed in place of each `?`.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use walscope_core::scenario::{Expected, Operator, lines};

use super::replay::Observation;
use super::verdict::Check;

/// The text with its blanks filled, and how many those were. All else stays, byte for byte.
pub fn fill_in(text: &str, checks: &[Check]) -> (String, usize) {
    let mut blanks = checks
        .iter()
        .filter(|check| matches!(check.condition.expected, Expected::Unknown))
        .filter(|check| check.condition.operator == Operator::Equal)
        .filter_map(|check| match check.server {
            Observation::Seen(value) => Some((check.condition.value_span, value.to_source())),
            Observation::Skipped(_) => None,
        })
        .peekable();
    let (mut filled, mut count) = (String::new(), 0);
    for (line, number) in lines(text).zip(1..) {
        let Some((span, value)) = blanks.next_if(|(span, _)| span.line == number) else {
            filled += line;
            continue;
        };
        // Columns do not count a byte-order mark.
        let marks = line.chars().take_while(|c| *c == '\u{feff}').count();
        let column = marks + span.column as usize - 1;
        filled.extend(line.chars().take(column).chain(value.chars()));
        filled.extend(line.chars().skip(column + 1));
        count += 1;
    }
    (filled, count)
}

/// Replaces the file in one step, unless it was edited while the servers ran.
pub fn save(path: &Path, old: &str, new: &str) -> io::Result<()> {
    let path = path.canonicalize()?;
    if fs::read(&path)? != old.as_bytes() {
        return Err(io::Error::other("it has changed since it was read"));
    }
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(new.as_bytes())?;
    draft.as_file().set_permissions(fs::metadata(&path)?.permissions())?;
    draft.persist(&path).map(drop).map_err(|error| error.error)
}
