//! Rules in plain words, as the formulas that say the same.

use super::{Formula, Parser, Runs, Token, looking_back};
use crate::base::Diagnostic;
use crate::base::text::one_line;

pub(super) const FORMS: &str = "a rule reads `\"A\" only after \"B\"`, `\"A\" is followed by \"B\"`, `\"A\" at most once`, `never \"A\" after \"B\"`, `always {x > 0}` or `possible \"A\"`";

/// A formula, and what must happen for it to ask anything.
pub(super) type Triggered = (Formula, Option<(Formula, String)>);

fn earlier(event: Formula) -> Formula {
    looking_back("Y", looking_back("O", event))
}

fn later(event: Formula) -> Formula {
    Formula::Next(Runs::This, Formula::True.until(Runs::This, event).into())
}

impl Parser<'_> {
    /// Takes the `words`, if the first comes next.
    fn phrase(&mut self, words: &str) -> Result<bool, Diagnostic> {
        for (at, word) in words.split(' ').enumerate() {
            if !self.eat(&[word]) {
                let error = self.expected(&format!("`{words}`")).help(FORMS);
                return if at == 0 { Ok(false) } else { Err(error) };
            }
        }
        Ok(true)
    }

    /// Steps and conditions, joined by `and`, `or` and `not`; and its text.
    fn event(&mut self) -> Result<(Formula, String), Diagnostic> {
        let start = self.span().start;
        let event = self.formula(2)?;
        self.require_timeless(start, &event)?;
        Ok((event, one_line(self.source.text.get(start..self.end).unwrap_or_default())))
    }

    fn require_timeless(&self, start: usize, event: &Formula) -> Result<(), Diagnostic> {
        let message = "a rule in plain words cannot have a temporal operator";
        let error = || self.source.at(&(start..self.end), message);
        if event.is_timeless() {
            Ok(())
        } else {
            Err(error().help("write all of it in CTL or LTL"))
        }
    }

    /// `at_some_time` of `event`, in which the steps that `and` joins each have a time of their own.
    fn each(&self, event: &Formula, at_some_time: fn(Formula) -> Formula) -> Formula {
        match event {
            Formula::And(a, b) if self.is_step(a) && self.is_step(b) => {
                self.each(a, at_some_time).and(self.each(b, at_some_time))
            }
            Formula::Not(inner) if self.has_steps_at_once(event) => match &**inner {
                Formula::And(a, b) => {
                    let part = |own: &Formula| self.each(&own.clone().negated(), at_some_time);
                    part(a).negated().implies(part(b))
                }
                _ => at_some_time(event.clone()),
            },
            _ => at_some_time(event.clone()),
        }
    }

    /// What follows `never`.
    pub(super) fn never(&mut self) -> Result<Triggered, Diagnostic> {
        let start = self.span().start;
        let breach = self.formula(0)?;
        if !self.eat(&["after"]) {
            return Ok((Formula::True.until(Runs::Some, breach).negated(), None));
        }
        self.require_timeless(start, &breach)?;
        let (trigger, text) = self.event()?;
        let before = self.each(&trigger, earlier);
        let trigger = if self.has_steps_at_once(&trigger) { before.clone() } else { trigger };
        Ok((breach.and(before).never(), Some((trigger, text))))
    }

    /// A rule that starts with what it is about.
    pub(super) fn plain(&mut self) -> Result<Triggered, Diagnostic> {
        if ![Token::Message, Token::Atom].into_iter().any(|kind| self.is_next(kind))
            && !["(", "!", "not"].contains(&self.peek().to_lowercase().as_str())
        {
            let first = "a step's name in quotes, `never`, `always`, `possible`, `Annotations:`, `LTL` or `CTL`";
            return Err(self.expected(first));
        }
        let (first, text) = self.event()?;
        let mut demanded = |words, at_some_time| -> Result<Option<Formula>, Diagnostic> {
            let event = self.phrase(words)?.then(|| self.event()).transpose()?;
            Ok(event.map(|(event, _)| self.each(&event, at_some_time)))
        };
        let demand = match demanded("only after", earlier)? {
            None => demanded("is followed by", later)?,
            found => found,
        };
        if let Some(demand) = demand {
            return Ok((first.clone().and(demand.negated()).never(), Some((first, text))));
        } else if !self.phrase("at most once")? {
            let wanted = "`only after`, `is followed by` or `at most once`";
            return Err(self.expected(wanted).help(FORMS));
        }
        // A state or a condition lasts, and counts again only once it has been left.
        let before = match self.is_step(&first) {
            true => earlier(first.clone()),
            false => {
                looking_back("Y", first.clone().negated().and(looking_back("O", first.clone())))
            }
        };
        Ok((first.and(before).never(), None))
    }

    /// Whether only a step can make `formula` true.
    fn is_step(&self, formula: &Formula) -> bool {
        let steps = super::written::steps_among(&self.atoms).unbounded_shl(self.tags.len() as u32);
        formula.is_timeless() && formula.without(steps) == Some(false)
    }

    /// Whether `formula` asks for two steps at one moment, which no run can have.
    pub(super) fn has_steps_at_once(&self, formula: &Formula) -> bool {
        matches!(formula, Formula::And(a, b) if a.tags() & b.tags() == 0 && self.is_step(a) && self.is_step(b))
            || formula.parts().any(|part| self.has_steps_at_once(part))
    }
}
