//! Makes a story as short and as plain as it can be while it still shows something.

/// Removes and simplifies steps while `shows` holds for the result, until neither is possible.
///
/// `plainer` lists the stories in which the step at an index is plainer, the plainest first. It must
/// not lead in a circle. `shows` must say no to a story that cannot be run.
pub fn shrink<T: Clone>(
    mut story: Vec<T>,
    plainer: impl Fn(&[T], usize) -> Vec<Vec<T>>,
    mut shows: impl FnMut(&[T]) -> bool,
) -> Vec<T> {
    loop {
        remove_while(&mut story, &mut shows);
        let mut simplified = false;
        let mut at = 0;
        while at < story.len() {
            if let Some(plainer) = plainer(&story, at).into_iter().find(|story| shows(story)) {
                story = plainer;
                simplified = true;
            }
            at += 1;
        }
        if !simplified {
            return story;
        }
    }
}

/// Long runs of steps are tried first, which saves most of the calls.
fn remove_while<T: Clone>(kept: &mut Vec<T>, mut shows: impl FnMut(&[T]) -> bool) {
    let mut run = (kept.len() / 2).max(1);
    loop {
        let before = kept.len();
        // From the end, since a declaration can go only after what uses it.
        let mut end = before;
        while end > 0 {
            let start = end.saturating_sub(run);
            if shows(&[&kept[..start], &kept[end..]].concat()) {
                kept.drain(start..end);
            }
            end = start;
        }
        if run == 1 && kept.len() == before {
            return;
        }
        run = (run / 2).max(1);
    }
}

#[cfg(test)]
mod tests {
    use super::shrink;

    #[test]
    fn only_the_steps_that_matter_remain() {
        let shows = |story: &[u32]| [3, 4, 41].iter().all(|step| story.contains(step));
        assert_eq!(shrink((0..50).collect(), |_, _| Vec::new(), shows), [3, 4, 41]);
    }

    #[test]
    fn a_step_goes_once_an_earlier_one_has_gone() {
        let shows = |story: &[char]| {
            story.contains(&'c') && (story.contains(&'b') || !story.contains(&'a'))
        };
        assert_eq!(shrink(vec!['a', 'b', 'c'], |_, _| Vec::new(), shows), ['c']);
    }

    #[test]
    fn a_step_goes_once_another_is_plainer() {
        let halved = |story: &[u32], at: usize| {
            let mut plainer = story.to_vec();
            plainer[at] /= 2;
            if story[at] > 1 { vec![plainer] } else { Vec::new() }
        };
        let shows = |story: &[u32]| story.len() == 2 || story == [1];
        assert_eq!(shrink(vec![8, 9], halved, shows), [1]);
    }
}
