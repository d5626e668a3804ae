//! Makes a scenario as short as it can be while it still shows something.

use crate::scenario::lines;

/// Removes lines while `shows` holds for what is left, until no single line can be removed.
///
/// `shows` must say no to a text that does not parse or is refused. Long runs of lines are tried
/// first, which saves most of the calls.
pub fn shrink(text: &str, mut shows: impl FnMut(&str) -> bool) -> String {
    remove_while(lines(text).collect(), |kept| shows(&kept.concat())).concat()
}

/// The same for any list.
pub fn remove_while<T: Copy>(mut kept: Vec<T>, mut shows: impl FnMut(&[T]) -> bool) -> Vec<T> {
    let mut run = (kept.len() / 2).max(1);
    loop {
        let before = kept.len();
        // From the end, since a line's declaration can go only after the line itself.
        let mut end = before;
        while end > 0 {
            let start = end.saturating_sub(run);
            if shows(&[&kept[..start], &kept[end..]].concat()) {
                kept.drain(start..end);
            }
            end = start;
        }
        if run == 1 && kept.len() == before {
            return kept;
        }
        run = (run / 2).max(1);
    }
}

#[cfg(test)]
mod tests {
    use super::shrink;

    #[test]
    fn only_the_lines_that_matter_remain() {
        let text: String = (0..50).map(|n| format!("<{n}>\n")).collect();
        let shows = |text: &str| ["<3>", "<4>", "<41>"].iter().all(|line| text.contains(line));
        assert_eq!(shrink(&text, shows), "<3>\n<4>\n<41>\n");
    }

    #[test]
    fn a_line_goes_once_an_earlier_one_has_gone() {
        let shows = |text: &str| text.contains('c') && (text.contains('b') || !text.contains('a'));
        assert_eq!(shrink("a\nb\nc\n", shows), "c\n");
    }
}
