//! The cluster as it is configured at the playhead, so that Check looks at what the stage shows.

use super::{Run, Session, parse};
use crate::scenario::{Statement, lines};
use crate::view::Configuration;

impl Session {
    /// The set-up, and then each statement that has run since and could have stood in it.
    pub fn configuration(&self) -> Configuration {
        let (scenario, run) = (&self.scenario, &self.cursor.run);
        let turned = self.turned_text();
        let source: Vec<&str> = lines(&turned).collect();
        let first_later = scenario.lines.get(scenario.setup);
        let set_up = first_later.map_or(source.len(), |line| line.span.line as usize - 1);
        let mut text = source[..set_up].concat();
        for line in &scenario.lines[scenario.setup..run.next] {
            if matches!(&line.statement, Statement::Do(command) if command.verb.setup && !line.tried)
            {
                text += source[line.span.line as usize - 1];
            }
        }
        let upstreams = |run: &Run| -> Vec<_> {
            run.model.arrangement().places.iter().map(|place| place.upstream).collect()
        };
        let start = parse(&text).and_then(|scenario| Run::new(&scenario));
        let rearranged = start.is_ok_and(|start| upstreams(&start) != upstreams(run));
        Configuration { text, rearranged }
    }
}
