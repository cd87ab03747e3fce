//! Rules that name steps, states, queues and variables, with the names still to be looked up.

use super::{Formula, Letter, Parser, Runs, Token, form, unquoted};
use crate::base::Diagnostic;
use crate::base::text::one_line;
use crate::program::code::{self, Language};
use crate::sofl::syntax::Expr;

pub(super) const ATOMS: &str =
    "a step's name in quotes, `in(Machine.State)`, `queued(Machine, Signal)` or `{condition}`";

#[derive(Clone, Debug, PartialEq)]
pub struct WrittenRule {
    /// Each [`Formula::Tag`] is a position among the `atoms`.
    pub formula: Formula,
    pub atoms: Vec<WrittenAtom>,
    /// Whether it is an `always`. Then the `formula` is what must hold wherever its variables have values.
    pub is_always: bool,
    /// What must happen for it to ask anything, and that as it is written.
    pub trigger: Option<(Formula, String)>,
    /// Its steps that another model has, which it is checked on too.
    pub known_steps: Letter,
    /// The requirement's id before it.
    pub label: Option<String>,
    pub text: String,
    pub message: Option<String>,
    pub file: String,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WrittenAtom {
    pub named: Named,
    /// As a diagnostic to build on.
    pub place: Diagnostic,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Named {
    Step(String),
    /// The words between the dots: those of the machine, and then those of the state.
    In(Vec<String>),
    Queued {
        machine: String,
        signal: String,
    },
    Holds {
        text: String,
        language: Language,
        expr: Expr,
    },
}

pub(super) fn steps_among(atoms: &[WrittenAtom]) -> Letter {
    let steps = atoms.iter().enumerate().filter(|(_, atom)| matches!(atom.named, Named::Step(_)));
    steps.fold(0, |all, (at, _)| all | 1 << at)
}

fn names_machine(atoms: &[WrittenAtom]) -> bool {
    atoms.iter().any(|atom| matches!(atom.named, Named::In(_) | Named::Queued { .. }))
}

impl WrittenRule {
    /// The tags that stand for steps.
    pub fn steps(&self) -> Letter {
        steps_among(&self.atoms)
    }

    pub fn names_only_steps(&self) -> bool {
        self.steps().count_ones() as usize == self.atoms.len()
    }

    pub fn names_machine(&self) -> bool {
        names_machine(&self.atoms)
    }

    /// What some run must come to, if it is a `possible`.
    pub fn goal(&self) -> Option<&Formula> {
        self.formula.goal().filter(|_| !self.is_always)
    }

    /// It in a sentence.
    pub fn title(&self) -> String {
        let words =
            self.message.as_ref().map_or(format!("`{}`", self.text), |own| format!("\"{own}\""));
        self.label.as_ref().map_or(format!("the rule {words}"), |label| format!("{label}, {words}"))
    }
}

/// Takes the rest of a `{condition}`, which may have sets in it.
pub(super) fn to_closing_brace(lexer: &mut logos::Lexer<Token>) -> bool {
    let mut depth = 1;
    let end = lexer.remainder().char_indices().find(|(_, sign)| {
        depth += i32::from(*sign == '{') - i32::from(*sign == '}');
        depth == 0
    });
    end.map(|(at, _)| lexer.bump(at + 1)).is_some()
}

/// The parts of `text` between the `separator`s that stand outside quotes.
fn separated(text: &str, separator: char) -> Vec<String> {
    let mut is_quoted = false;
    let parts = text.split(|sign| {
        is_quoted ^= sign == '"';
        sign == separator && !is_quoted
    });
    parts.map(|part| unquoted(part).to_owned()).collect()
}

impl Parser<'_> {
    pub(super) fn is_next(&self, kind: Token) -> bool {
        self.tokens.last().is_some_and(|(next, _)| *next == kind)
    }

    /// The text of the token that comes `count` after the next.
    fn ahead(&self, count: usize) -> &str {
        let span = self.tokens.iter().nth_back(count).map(|(_, span)| span.clone());
        span.and_then(|span| self.source.text.get(span)).unwrap_or_default()
    }

    pub(super) fn is_at_label(&self) -> bool {
        let is_name = self.is_next(Token::Word) || self.is_next(Token::Message);
        self.is_next(Token::Label) || is_name && self.ahead(1) == ":"
    }

    pub(super) fn label(&mut self) -> Option<String> {
        if !self.is_at_label() {
            return None;
        }
        let label = unquoted(self.take().trim_end_matches([':', ' ', '\t'])).to_owned();
        self.eat(&[":"]);
        Some(label)
    }

    /// Whether a label comes next, and then `LTL` or `CTL`.
    pub(super) fn is_at_labelled_formula(&self) -> bool {
        let after = self.ahead(if self.is_next(Token::Label) { 1 } else { 2 });
        self.is_at_label() && ["LTL", "CTL"].iter().any(|own| own.eq_ignore_ascii_case(after))
    }

    /// Whether a quoted text comes next, and is no step or label with which the next rule starts.
    pub(super) fn is_at_message(&self) -> bool {
        let goes_on = ["only", "is", "at", "or", "and", "|", "||", "&", "&&", ":"];
        self.is_next(Token::Message)
            && !(goes_on.iter().any(|own| own.eq_ignore_ascii_case(self.ahead(1)))
                && self.ahead(2) != ":")
    }

    /// A rule that is in no template.
    pub(super) fn written(&mut self) -> Result<WrittenRule, Diagnostic> {
        let label = self.label();
        let (first, word) = (self.span().start, self.peek().to_lowercase());
        let has_word = self.eat(&["never", "always", "possible", "CTL", "LTL"]);
        (self.is_linear, self.has_tag) = (word == "ltl", false);
        let start = if matches!(word.as_str(), "ctl" | "ltl") { self.span().start } else { first };
        let (formula, trigger) = match word.as_str() {
            _ if !has_word => self.plain()?,
            "never" => self.never()?,
            "possible" => (Formula::True.until(Runs::Some, self.formula(0)?), None),
            _ => (self.formula(0)?, None),
        };
        let rule = self.finished(label, start, formula)?;
        Ok(WrittenRule { is_always: word == "always", trigger, ..rule })
    }

    /// The rule whose `formula` has just been read, from the byte `start` on.
    pub(super) fn finished(
        &mut self,
        label: Option<String>,
        start: usize,
        formula: Formula,
    ) -> Result<WrittenRule, Diagnostic> {
        let span = start..self.end;
        if self.has_tag {
            let error = self.source.at(&span, "this rule speaks both of tags and of other things");
            return Err(
                error.help("name the steps in quotes in place of their tags, or write two rules")
            );
        } else if names_machine(&self.atoms) && steps_among(&self.atoms) != 0 {
            let error = self.source.at(&span, "this rule speaks both of steps and of machines");
            return Err(error.help(
                "a quoted name is a step of an activity or a use case; for a state, write `in(Machine.State)`",
            ));
        } else if self.has_steps_at_once(&formula) {
            let error = self.source.at(&span, "two steps never happen at the same moment");
            return Err(error.help(
                "join them with `or`, or give their order, as in `never \"A\" after \"B\"`",
            ));
        } else if self.atoms.is_empty() {
            return Err(self
                .source
                .at(&span, "this rule speaks of nothing")
                .help(form(self.is_foam)));
        }
        let message = self.is_at_message().then(|| unquoted(self.take()).to_owned());
        Ok(WrittenRule {
            formula: formula.renumbered(&|at| at - self.tags.len()),
            atoms: std::mem::take(&mut self.atoms),
            is_always: false,
            trigger: None,
            known_steps: 0,
            label,
            text: one_line(self.source.text.get(span).unwrap_or_default()),
            message,
            file: self.source.name.clone(),
            line: self.source.line_of(start),
        })
    }

    /// The atom that comes next, if one does.
    pub(super) fn atom(&mut self) -> Result<Option<Formula>, Diagnostic> {
        let is_step = self.is_next(Token::Message);
        if !is_step && !self.is_next(Token::Atom) {
            return Ok(None);
        }
        let (span, whole) = (self.span(), self.take());
        let place = self.source.at(&span, "");
        let (word, inside) = whole.split_once(['(', '{']).unwrap_or_default();
        let inside = inside.strip_suffix([')', '}']).unwrap_or(inside);
        let named = match (word.trim().to_lowercase().as_str(), separated(inside, ',').as_slice()) {
            _ if is_step => Named::Step(one_line(unquoted(whole))),
            ("", _) => {
                let parsed = code::condition(inside, &Language::Unstated);
                let (expr, language) = parsed.map_err(|mut problem| {
                    let from = span.start + 1;
                    problem.span = from + problem.span.start..from + problem.span.end;
                    problem.in_source(self.source)
                })?;
                Named::Holds { text: inside.to_owned(), language, expr }
            }
            ("in", _) => Named::In(separated(inside, '.')),
            (_, [machine, signal]) => {
                Named::Queued { machine: machine.clone(), signal: signal.clone() }
            }
            _ => {
                let error = self.source.at(&span, "`queued` needs a machine and a signal");
                return Err(error.help("write `queued(Machine, Signal)`"));
            }
        };
        let known = self.atoms.iter().position(|atom| atom.named == named);
        let at = known.unwrap_or(self.atoms.len());
        // One bit is left for whether the variables have values.
        if self.tags.len() + at + 1 >= Letter::BITS as usize {
            let error = self
                .source
                .at(&span, "a rule names at most 63 steps, states, queues and conditions");
            return Err(error.help("split it into several rules"));
        }
        self.atoms.extend(known.is_none().then_some(WrittenAtom { named, place }));
        Ok(Some(Formula::Tag(self.tags.len() + at)))
    }
}
