//! A `postgres` scenario that is run as it is written.

use crate::postgres::DIALECT;
use crate::scenario::{self, Diagnostic, Party, Scenario, Statement, Value};
use crate::session::Run;

#[derive(Clone)]
pub struct Script {
    text: String,
    /// The lines that declare names: all the context that a further line needs to be parsed.
    declarations: String,
    nodes: Vec<String>,
    clients: Vec<String>,
    run: Run,
}

impl Script {
    /// Runs `text` to its end.
    pub fn new(text: &str) -> Result<Self, Diagnostic> {
        let scenario = scenario::parse(text, &[&DIALECT])?;
        let mut run = Run::new(&scenario)?;
        run.run_to(&scenario, usize::MAX, u64::MAX);
        if let Some(failure) = run.failure {
            return Err(failure);
        }
        let mut script = Self {
            text: format!("{}\n", text.trim_end()),
            declarations: String::new(),
            nodes: Vec::new(),
            clients: Vec::new(),
            run,
        };
        if scenario.setup == scenario.lines.len() {
            // Or a `set` or the like that follows would read back as part of the set-up.
            script.push("wait 0s")?;
        }
        scenario.lines.iter().for_each(|line| script.note_name(&line.statement));
        Ok(script)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    /// In the order declared.
    pub fn nodes(&self) -> &[String] {
        &self.nodes
    }

    pub fn clients(&self) -> &[String] {
        &self.clients
    }

    /// Runs one more statement. If it is refused, it is left out; only a wait that gives up has had
    /// an effect by then.
    pub fn push(&mut self, statement: &str) -> Result<(), Diagnostic> {
        let scenario = self.parse(statement)?;
        let index = scenario.lines.len().saturating_sub(1);
        self.run.next = index;
        self.run.run_to(&scenario, usize::MAX, u64::MAX);
        if let Some(refusal) = self.run.failure.take() {
            return Err(refusal);
        }

        self.text.extend([statement, "\n"]);
        self.note_name(&scenario.lines[index].statement);
        Ok(())
    }

    /// The same, but a verb that has nothing to do is left out too. Returns whether it was kept.
    pub fn push_if_effective(&mut self, statement: &str) -> Result<bool, Diagnostic> {
        let facts = |script: &Self| script.run.model.kernel().trace.count();
        let before = facts(self);
        self.push(statement)?;
        if facts(self) == before {
            self.text.truncate(self.text.len() - statement.len() - 1);
        }
        Ok(facts(self) > before)
    }

    /// The present value of `SUBJECT PROPERTY [ARG]`.
    pub fn ask(&self, query: &str) -> Result<Value, Diagnostic> {
        let line = self.parse(&format!("outcome '' {query}"))?.lines.pop();
        match line.as_ref().map(|line| (&line.statement, line.span)) {
            Some((Statement::Outcome(_, query), span)) => {
                self.run.property(query).map_err(|refusal| refusal.on_line(span))
            }
            _ => Ok(Value::None),
        }
    }

    /// A stall lasts until its `unstall`, whatever happens to the server.
    pub fn is_stalled(&self, node: &str) -> bool {
        let mut verbs = self.text.lines().filter_map(|line| line.strip_suffix(node));
        verbs.rfind(|verb| matches!(*verb, "stall " | "unstall ")) == Some("stall ")
    }

    fn parse(&self, statement: &str) -> Result<Scenario, Diagnostic> {
        scenario::parse(&[&self.declarations, statement].concat(), &[&DIALECT])
    }

    fn note_name(&mut self, statement: &Statement) {
        let Statement::Do(command) = statement else { return };
        let (names, declaration) = match command.verb.declares {
            // It was behind `try`, and refused.
            Some(Party::Node) if self.nodes.len() == self.run.model.node_count() => return,
            Some(Party::Node) => (&mut self.nodes, String::from("primary $")),
            Some(_) => (&mut self.clients, format!("client $ on {}", command.text("NODE"))),
            None => return,
        };
        let name = command.text("NAME").to_string();
        if !names.contains(&name) {
            self.declarations.extend([&declaration.replace('$', &name), "\n"]);
            names.push(name);
        }
    }
}
