//! Rules that name states, queues and variables, with the names still to be looked up.

use super::{Formula, Letter, Parser, Runs, Token, form, unquoted};
use crate::base::Diagnostic;
use crate::base::text::one_line;
use crate::program::code::{self, Language};
use crate::sofl::syntax::Expr;

pub(super) const ATOMS: &str = "`in(Machine.State)`, `queued(Machine, Signal)` or `{condition}`";

#[derive(Clone, Debug, PartialEq)]
pub struct WrittenRule {
    /// Each [`Formula::Tag`] is a position among the `atoms`.
    pub formula: Formula,
    pub atoms: Vec<WrittenAtom>,
    /// Whether it is an `always`. Then the `formula` is what must hold wherever its variables have values.
    pub is_always: bool,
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

    pub(super) fn is_at_label(&self) -> bool {
        let after = self.tokens.iter().nth_back(1).map(|(_, span)| span.clone());
        let has_colon = after.and_then(|span| self.source.text.get(span)) == Some(":");
        self.is_next(Token::Label) || self.is_next(Token::Word) && has_colon
    }

    fn label(&mut self) -> Option<String> {
        if !self.is_at_label() {
            return None;
        }
        let label = self.take().trim_end_matches([':', ' ', '\t']).to_owned();
        self.eat(&[":"]);
        Some(label)
    }

    fn refuse_step(&self) -> Result<(), Diagnostic> {
        if !self.is_next(Token::Message) {
            return Ok(());
        }
        let error = self.source.at(&self.span(), "a rule cannot name a step in quotes");
        Err(error.help(format!(
            "for an activity, tag the steps and write a template; for a machine, write {ATOMS}"
        )))
    }

    /// A rule that is in no template.
    pub(super) fn written(&mut self) -> Result<WrittenRule, Diagnostic> {
        let label = self.label();
        self.refuse_step()?;
        let (first, word) = (self.span().start, self.peek().to_lowercase());
        if !self.eat(&["never", "always", "possible", "CTL", "LTL"]) {
            return Err(
                self.expected("`never`, `always`, `possible`, `Annotations:`, `LTL` or `CTL`")
            );
        }
        (self.is_linear, self.has_tag) = (word == "ltl", false);
        let start = if matches!(word.as_str(), "ctl" | "ltl") { self.span().start } else { first };
        let formula = self.formula(0)?;
        let formula = match word.as_str() {
            "never" => Formula::True.until(Runs::Some, formula).negated(),
            "possible" => Formula::True.until(Runs::Some, formula),
            _ => formula,
        };
        Ok(WrittenRule { is_always: word == "always", ..self.finished(label, start, formula)? })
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
            let error = self.source.at(&span, "this rule speaks both of tags and of machines");
            return Err(error.help("tags belong to activities; write two rules"));
        } else if self.atoms.is_empty() {
            return Err(self
                .source
                .at(&span, "this rule speaks of nothing")
                .help(form(self.is_foam)));
        }
        let message = self.is_next(Token::Message).then(|| unquoted(self.take()).to_owned());
        Ok(WrittenRule {
            formula: formula.renumbered(&|at| at - self.tags.len()),
            atoms: std::mem::take(&mut self.atoms),
            is_always: false,
            label,
            text: one_line(self.source.text.get(span).unwrap_or_default()),
            message,
            file: self.source.name.clone(),
            line: self.source.line_of(start),
        })
    }

    /// The atom that comes next, if one does.
    pub(super) fn atom(&mut self) -> Result<Option<Formula>, Diagnostic> {
        if self.tags.is_empty() || self.is_foam {
            self.refuse_step()?;
        }
        if !self.is_next(Token::Atom) {
            return Ok(None);
        }
        let (span, whole) = (self.span(), self.take());
        let place = self.source.at(&span, "");
        let (word, inside) = whole.split_once(['(', '{']).unwrap_or_default();
        let inside = inside.split_at(inside.len().saturating_sub(1)).0;
        let named = match (word.trim().to_lowercase().as_str(), separated(inside, ',').as_slice()) {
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
        if at + 1 == Letter::BITS as usize {
            let error =
                self.source.at(&span, "a rule names at most 63 states, queues and conditions");
            return Err(error.help("split it into several rules"));
        }
        self.atoms.extend(known.is_none().then_some(WrittenAtom { named, place }));
        Ok(Some(Formula::Tag(self.tags.len() + at)))
    }
}
