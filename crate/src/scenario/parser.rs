//! From a text to a [`Scenario`]: the header, the set-up and the statements of every model.

use super::condition::{Condition, Query};
use super::diagnostic::{Diagnostic, Span, did_you_mean};
use super::dialect::{Clock, Dialect, Verb, first_word};
use super::direction::Direction;
use super::knob::{KNOB_USAGE, Knob, SWEEP_USAGE, Sweep};
use super::lexer::{Lexer, Word, lines};
use super::units::{format_size, parse_duration};
use super::usage::{Names, expect_end, parse_count, read_command, text_of};
use super::{Line, Scenario, Statement, gestures, limits};
use crate::kernel::END_OF_TIME;

/// The usage of each statement that no model has to supply.
pub const COMMON_STATEMENTS: &[&str] = &[
    "walscope VERSION",
    "model NAME",
    "title TEXT",
    "seed N",
    KNOB_USAGE,
    SWEEP_USAGE,
    "say TEXT",
    "show PART...",
    "point TARGET",
    "ask SUBJECT PROPERTY [ARG] [from VALUE...]",
    "wait DURATION",
    "wait until SUBJECT PROPERTY [ARG] OP VALUE",
    "tick [N]",
    "settle",
    "try STATEMENT",
    "expect SUBJECT PROPERTY [ARG] OP VALUE",
    "outcome LABEL SUBJECT PROPERTY [ARG]",
];

const HEADER: [&str; 4] = ["walscope", "model", "title", "seed"];

/// Parses `text` in the dialect that its `model` line names, or else in the first of `dialects`.
pub fn parse(text: &str, dialects: &[&'static Dialect]) -> Result<Scenario, Diagnostic> {
    if text.len() > limits::SCENARIO_BYTES {
        let limit = format_size(limits::SCENARIO_BYTES as u64);
        return Err(Span::START.error(format!("the scenario is over the limit of {limit}")));
    }
    let dialect = find_dialect(text, dialects)?;
    let mut parser = Parser {
        scenario: Scenario {
            dialect,
            title: None,
            seed: 0,
            lines: Vec::new(),
            setup: 0,
            directions: Vec::new(),
            gestures: Vec::new(),
            knobs: Default::default(),
            sweeps: Vec::new(),
        },
        names: Names::new(dialect),
        header: Vec::new(),
    };
    for lexer in statements(text) {
        parser.read_line(lexer)?;
    }
    let gestures = gestures::find(text, &parser.scenario);
    Ok(Scenario { gestures, ..parser.scenario })
}

fn statements(text: &str) -> impl Iterator<Item = Lexer<'_>> {
    lines(text).zip(1..).map(|(line, number)| Lexer::new(line, number)).filter(|l| !l.at_end())
}

/// `model` may stand anywhere in the set-up, and decides how the lines before it are read too.
fn find_dialect(text: &str, dialects: &[&'static Dialect]) -> Result<&'static Dialect, Diagnostic> {
    for mut lexer in statements(text) {
        if lexer.keyword("walscope") {
            // First, since a later version may have models that this one lacks.
            check_version(&lexer.word("the format's version")?)?;
        } else if lexer.keyword("model") {
            let word = lexer.word("a model's name")?;
            let name = word.lower();
            return dialects.iter().copied().find(|known| known.name == name).ok_or_else(|| {
                let known: Vec<_> = dialects.iter().map(|known| known.name).collect();
                let (list, hint) = (known.join(", "), did_you_mean(&name, known));
                word.span.error(format!("unknown model \"{name}\" (there are: {list}){hint}"))
            });
        }
    }
    Ok(dialects[0])
}

fn check_version(version: &Word) -> Result<(), Diagnostic> {
    if version.is("1") {
        return Ok(());
    }
    let found = version.text();
    Err(version.span.error(format!("this walscope reads format version 1, not version {found}")))
}

struct Parser {
    scenario: Scenario,
    names: Names,
    /// The header statements met so far.
    header: Vec<&'static str>,
}

impl Parser {
    fn in_setup(&self) -> bool {
        self.scenario.setup == self.scenario.lines.len()
    }

    fn follows_caption(&self) -> bool {
        let mut earlier = self.scenario.lines.iter().rev().map(|line| &line.statement);
        matches!(earlier.find(|s| !matches!(s, Statement::Direct(_))), Some(Statement::Say(_)))
    }

    fn read_line(&mut self, mut lexer: Lexer) -> Result<(), Diagnostic> {
        let start = lexer.here();
        if lexer.keyword("knob") {
            return self.read_knob(lexer);
        }
        let knobs = self.scenario.knobs.clone();
        let mut lexer = lexer.with_knobs(&knobs);
        if lexer.keyword("sweep") {
            return self.read_sweep(lexer);
        }
        if let Some(verb) = HEADER.into_iter().find(|verb| lexer.keyword(verb)) {
            return self.read_header(verb, lexer);
        }
        let tried = lexer.keyword("try");
        let verb = lexer.word("a statement to try")?;
        let statement = self.read_statement(&verb, &mut lexer)?;
        if tried && !statement.takes_time() && !matches!(statement, Statement::Do(_)) {
            return Err(verb
                .span
                .error(format!("{} is never refused: drop \"try\"", verb.lower())));
        }
        if self.in_setup() && !tried && matches!(&statement, Statement::Do(c) if c.verb.setup) {
            self.scenario.setup += 1;
        }
        if matches!(statement, Statement::Direct(_)) {
            self.scenario.directions.push(self.scenario.lines.len());
        }
        self.scenario.lines.push(Line { span: start.through(lexer.last), tried, statement });
        Ok(())
    }

    fn read_knob(&mut self, mut lexer: Lexer) -> Result<(), Diagnostic> {
        if !self.in_setup() {
            return Err(lexer.last.error("\"knob\" belongs in the set-up, at the top"));
        }
        let knob = Knob::read(&mut lexer, &self.scenario.knobs)?;
        self.scenario.knobs = self.scenario.knobs.iter().cloned().chain([knob]).collect();
        Ok(())
    }

    fn read_sweep(&mut self, mut lexer: Lexer) -> Result<(), Diagnostic> {
        if self.scenario.sweeps.len() == limits::SWEEPS {
            return Err(lexer.last.error(format!("over the limit of {} sweeps", limits::SWEEPS)));
        }
        self.scenario.sweeps.push(Sweep::read(&mut lexer, &self.scenario.knobs, &self.names)?);
        Ok(())
    }

    fn read_header(&mut self, verb: &'static str, mut lexer: Lexer) -> Result<(), Diagnostic> {
        let first = self.header.is_empty() && self.scenario.lines.is_empty();
        let misplaced = match verb {
            _ if self.header.contains(&verb) => Some("may stand only once"),
            "walscope" if !first => Some("must be the first statement"),
            _ if !self.in_setup() => Some("belongs in the set-up, at the top"),
            _ => None,
        };
        if let Some(reason) = misplaced {
            return Err(lexer.last.error(format!("\"{verb}\" {reason}")));
        }
        self.header.push(verb);
        let word = lexer.word(&format!("a value, as in: {}", usage_of(verb)))?;
        match verb {
            "title" => self.scenario.title = Some(text_of(&word)?),
            "seed" => {
                self.scenario.seed = parse_count(&word.text()).map_err(|m| word.span.error(m))?
            }
            _ => {}
        }
        expect_end(&lexer, usage_of(verb))
    }

    fn read_statement(&mut self, verb: &Word, lexer: &mut Lexer) -> Result<Statement, Diagnostic> {
        let word = verb.lower();
        let clock = self.scenario.dialect.clock;
        let mut usage = word.as_str();
        let statement = match usage {
            "say" => Statement::Say(text_of(&lexer.word("a caption in quotes")?)?),
            "show" => Statement::Direct(Direction::read_show(lexer)?),
            "point" => Statement::Direct(Direction::read_point(lexer, &self.names)?),
            "ask" if !self.follows_caption() => {
                return Err(verb
                    .span
                    .error("\"ask\" belongs right after the \"say\" that puts the question"));
            }
            "ask" => Statement::Direct(Direction::read_ask(lexer, &self.names)?),
            "settle" => Statement::Settle,
            "expect" => Statement::Expect(Condition::read(lexer, &self.names)?),
            "outcome" => {
                let label = text_of(&lexer.word("a label in quotes")?)?;
                Statement::Outcome(label, Query::read(lexer, &self.names)?)
            }
            "wait" if lexer.keyword("until") => {
                usage = "wait until";
                Statement::WaitUntil(Condition::read(lexer, &self.names)?)
            }
            "wait" if clock == Clock::Microseconds => {
                let word = lexer.quantity("a duration such as 500ms, or \"until\"")?;
                Statement::Wait(parse_duration(&word.text()).map_err(|m| word.span.error(m))?)
            }
            "wait" if !lexer.clone().keyword("for") => {
                return Err(verb.span.error("this model counts time in ticks: write \"tick N\""));
            }
            "tick" if clock == Clock::Microseconds => {
                return Err(verb.span.error("this model has no ticks: write \"wait DURATION\""));
            }
            "tick" => Statement::Wait(read_ticks(lexer)?),
            _ => return self.read_model_statement(&word, verb.span, lexer),
        };
        if !lexer.at_end() {
            expect_end(lexer, usage_of(usage))?;
        }
        Ok(statement)
    }

    /// Tries each form of the verb. If none fits, the one that got furthest explains why.
    fn read_model_statement(
        &mut self,
        word: &str,
        span: Span,
        lexer: &mut Lexer,
    ) -> Result<Statement, Diagnostic> {
        let verbs = self.scenario.dialect.verbs;
        let mut furthest: Option<(u32, Diagnostic)> = None;
        for verb in verbs.iter().filter(|verb| verb.usage.starts_with(word) && verb.word() == word)
        {
            let mut attempt = *lexer;
            match read_command(verb, &mut attempt, &self.names) {
                Ok(command) => {
                    *lexer = attempt;
                    self.names.declare(&command)?;
                    let wrap = if verb.waits { Statement::WaitFor } else { Statement::Do };
                    return Ok(wrap(command));
                }
                Err(error) => {
                    let rank = attempt.last.column * 2 + u32::from(error.message.ends_with('?'));
                    if furthest.as_ref().is_none_or(|(best, _)| rank > *best) {
                        furthest = Some((rank, error));
                    }
                }
            }
        }
        Err(furthest.map(|(_, error)| error).unwrap_or_else(|| {
            let common = COMMON_STATEMENTS.iter().map(|usage| first_word(usage));
            if common.clone().any(|known| known == word) {
                return span.error(format!("\"{word}\" cannot follow \"try\""));
            }
            if word.contains('=') || lexer.symbol("=") {
                let name = word.split('=').next().unwrap_or_default();
                return span.error(format!(
                    "a setting is written \"set NODE {name} = VALUE\"; \
                     \"walscope import\" converts a whole configuration file"
                ));
            }
            let hint = did_you_mean(word, verbs.iter().map(Verb::word).chain(common));
            let model = self.scenario.dialect.name;
            span.error(format!("unknown statement \"{word}\" in model {model}{hint}"))
        }))
    }
}

fn read_ticks(lexer: &mut Lexer) -> Result<u64, Diagnostic> {
    if lexer.at_end() {
        return Ok(1);
    }
    let word = lexer.word("a number of ticks")?;
    match parse_count(&word.text()).map_err(|message| word.span.error(message))? {
        ticks @ ..=END_OF_TIME => Ok(ticks),
        _ => Err(word.span.error(format!("over the limit of {END_OF_TIME} ticks"))),
    }
}

fn usage_of(verb: &str) -> &'static str {
    COMMON_STATEMENTS.iter().find(|usage| usage.starts_with(verb)).unwrap_or(&"")
}
