//! `knob` and `sweep`: values that a viewer can turn, and a property drawn across one of them.

use std::rc::Rc;

use super::condition::Query;
use super::diagnostic::{Diagnostic, Span, did_you_mean};
use super::lexer::{Lexer, Word, lines};
use super::limits;
use super::range::Range;
use super::usage::{Names, expect_end, text_of};
use super::value::quote;

pub const KNOB_USAGE: &str = "knob NAME = DEFAULT from LOW to HIGH";
pub const SWEEP_USAGE: &str = "sweep KNOB SUBJECT PROPERTY [ARG]";

/// A knob's name, and the value to give it.
pub type Turn = (String, String);

#[derive(Clone)]
pub struct Knob {
    pub name: Rc<str>,
    pub value: Rc<str>,
    pub allows: Allows,
    /// Where its value stands.
    span: Span,
}

#[derive(Clone)]
pub enum Allows {
    Range(Range),
    Choices(Vec<Rc<str>>),
}

#[derive(Clone)]
pub struct Sweep {
    /// An index into the scenario's knobs.
    pub knob: usize,
    pub query: Query,
}

/// How many bytes of `text` could be a knob's name.
fn name_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())
}

fn position(knobs: &[Knob], name: &str) -> Result<usize, String> {
    knobs.iter().position(|knob| knob.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let known: Vec<&str> = knobs.iter().map(|knob| &*knob.name).collect();
        let all = if known.is_empty() { "none".into() } else { known.join(", ") };
        format!("no knob is named \"{name}\" (there are: {all}){}", did_you_mean(name, known))
    })
}

/// A word with each `$NAME` of a knob replaced by its value. Any other `$` stays.
pub(super) fn fill_in(word: &str, knobs: &[Knob]) -> String {
    let mut pieces = word.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_at(name_length(piece));
        match knobs.iter().find(|knob| knob.name.eq_ignore_ascii_case(name)) {
            Some(knob) => filled.extend([&*knob.value, rest]),
            None => filled.extend(["$", piece]),
        }
    }
    filled
}

impl Knob {
    /// Reads what follows the word `knob`.
    pub(super) fn read(lexer: &mut Lexer, earlier: &[Knob]) -> Result<Self, Diagnostic> {
        let expected = |what: &str| format!("{what}, as in: {KNOB_USAGE}");
        let word = lexer.word_before_operator(&expected("a name"))?;
        let name = text_of(&word)?;
        let fault = match () {
            _ if name.is_empty() || name_length(&name) < name.len() => {
                Some("a knob's name is made of letters, digits and _".into())
            }
            _ if position(earlier, &name).is_ok() => Some(format!("\"{name}\" is a knob already")),
            _ if earlier.len() == limits::KNOBS => {
                Some(format!("over the limit of {} knobs", limits::KNOBS))
            }
            _ => None,
        };
        if let Some(fault) = fault {
            return Err(word.span.error(fault));
        }
        if !lexer.symbol("=") {
            return Err(lexer.here().error(format!("expected {}", expected("\"=\""))));
        }
        let default = lexer.quantity(&expected("its usual value"))?;
        if !lexer.keyword("from") {
            return Err(lexer.here().error(format!("expected {}", expected("\"from\""))));
        }
        let first = lexer.quantity(&expected("its lowest value, or its choices"))?;
        let allows = if lexer.keyword("to") {
            let last = lexer.quantity(&expected("its highest value"))?;
            expect_end(lexer, KNOB_USAGE)?;
            let range = Range::between(&first.text(), &last.text());
            Allows::Range(range.map_err(|fault| first.span.through(last.span).error(fault))?)
        } else {
            Allows::Choices(read_choices(&first, lexer)?)
        };
        let knob = Self { name, value: text_of(&default)?, allows, span: default.span };
        let value = knob.accept(&knob.value).map_err(|fault| default.span.error(fault))?;
        Ok(Self { value, ..knob })
    }

    /// `value` as the knob writes it, or why the knob cannot have it.
    fn accept(&self, value: &str) -> Result<Rc<str>, String> {
        let name = &self.name;
        match &self.allows {
            Allows::Range(range) => match range.amount(value) {
                Some(amount) => Ok(range.write(amount).into()),
                None => Err(format!("\"{value}\" is not in the range of {name}, which is {range}")),
            },
            Allows::Choices(choices) => {
                let exact = choices.iter().find(|choice| ***choice == *value);
                let alike = || choices.iter().find(|choice| choice.eq_ignore_ascii_case(value));
                exact.or_else(alike).cloned().ok_or_else(|| {
                    let all = choices.join(", ");
                    format!("\"{value}\" is not a choice of {name} (there are: {all})")
                })
            }
        }
    }
}

fn read_choices(first: &Word, lexer: &mut Lexer) -> Result<Vec<Rc<str>>, Diagnostic> {
    let mut choices = vec![text_of(first)?];
    while choices.len() < 2 || !lexer.at_end() {
        let word = lexer.quantity("another choice, or \"to\" and the highest value")?;
        if choices.len() == limits::CHOICES {
            return Err(word.span.error(format!("over the limit of {} choices", limits::CHOICES)));
        }
        choices.push(text_of(&word)?);
    }
    Ok(choices)
}

impl Sweep {
    /// Reads what follows the word `sweep`.
    pub(super) fn read(
        lexer: &mut Lexer,
        knobs: &[Knob],
        names: &Names,
    ) -> Result<Self, Diagnostic> {
        let word = lexer.word(&format!("a knob's name, as in: {SWEEP_USAGE}"))?;
        let knob = position(knobs, &word.text()).map_err(|fault| word.span.error(fault))?;
        let query = Query::read(lexer, names)?;
        expect_end(lexer, SWEEP_USAGE)?;
        Ok(Self { knob, query })
    }
}

/// `text` with other values in its `knob` lines. Every line keeps its number.
pub fn turn_knobs(text: &str, turns: &[Turn]) -> Result<String, Diagnostic> {
    if turns.is_empty() {
        return Ok(text.into());
    }
    let mut knobs: Vec<Knob> = Vec::new();
    for (line, number) in lines(text).zip(1..) {
        let mut lexer = Lexer::new(line, number);
        if lexer.keyword("knob") {
            knobs.push(Knob::read(&mut lexer, &knobs)?);
        }
    }
    for (name, value) in turns {
        let at = position(&knobs, name).map_err(|fault| Span::START.error(fault))?;
        let knob = &mut knobs[at];
        knob.value = knob.accept(value.trim()).map_err(|fault| knob.span.error(fault))?;
    }
    let mut turned = String::with_capacity(text.len());
    for (line, number) in lines(text).zip(1..) {
        let Some(Knob { span, value, .. }) = knobs.iter().find(|k| k.span.line == number) else {
            turned += line;
            continue;
        };
        let characters = || line.trim_start_matches('\u{feff}').chars();
        turned.extend(characters().take(span.column as usize - 1));
        turned += &quote(value.as_bytes());
        turned.extend(characters().skip((span.column + span.length) as usize - 1));
    }
    Ok(turned)
}
