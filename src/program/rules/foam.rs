//! Rule files as FOAM's own tool has them: one group, whose tags are the words of its formulas.

use std::ops::Range;

use super::{Formula, Letter, Parsed, Parser, Rules, Template, Token};
use crate::base::{Diagnostic, Source};

pub(super) const FORM: &str = "a rule about tags reads `LTL G(open -> F close)`, with its message in `##` lines above it; one about machines reads `LTL G(in(Door.Open) -> F in(Door.Shut))`";

fn is_logic(word: &str) -> bool {
    ["LTL", "CTL"].iter().any(|logic| word.eq_ignore_ascii_case(logic))
}

/// Whether the file has formulas, and neither lists its tags nor speaks of steps or machines.
pub(super) fn is_foam(source: &Source, tokens: &[(Result<Token, ()>, Range<usize>)]) -> bool {
    let mut words = tokens.iter().filter_map(|(_, span)| source.text.get(span.clone()));
    words.clone().any(is_logic)
        && !words.any(|word| word.eq_ignore_ascii_case("Annotations"))
        && tokens.iter().all(|(token, _)| *token != Ok(Token::Atom))
        && !names_step(source, tokens)
}

/// Whether a quoted text stands where no message can: first in the file, before a word of a plain rule, or as an operand.
fn names_step(source: &Source, tokens: &[(Result<Token, ()>, Range<usize>)]) -> bool {
    const BEFORE: &str = "never always possible and or not implies ltl ctl ax af ag ex ef eg";
    let text = |at: Option<usize>| {
        at.and_then(|at| source.text.get(tokens.get(at)?.1.clone())).unwrap_or_default()
    };
    let is_among =
        |words: &str, word: &str| words.split(' ').any(|own| own.eq_ignore_ascii_case(word));
    let quoted = tokens.iter().enumerate().filter(|(_, (token, _))| *token == Ok(Token::Message));
    quoted.map(|(at, _)| (text(at.checked_sub(1)), text(Some(at + 1)))).any(|(before, after)| {
        let ends_formula = before.ends_with(|c: char| c.is_alphanumeric() || ")]_".contains(c))
            && !is_among(BEFORE, before)
            && !before.chars().all(|c| "XFGYZOHUWRVST".contains(c));
        !ends_formula || is_among("only is at", after)
    })
}

impl Parser<'_> {
    pub(super) fn foam(mut self) -> Result<Rules, Diagnostic> {
        let mut all = Rules { is_foam: true, ..Rules::default() };
        let rules = self.rules(&mut all)?;
        if !self.tokens.is_empty() {
            return Err(self.expected("an operator, or `LTL` or `CTL` before the next rule"));
        }
        all.templates.push(Template { tags: self.tags, rules, is_built_in: false });
        Ok(all)
    }

    /// The `##` lines between the last token and the next.
    pub(super) fn heading(&self) -> Option<String> {
        let between = self.source.text.get(self.end..self.span().start)?;
        let lines = between.lines().skip(usize::from(self.end > 0));
        let lines = lines.filter_map(|line| line.trim_start().strip_prefix("##"));
        let words: Vec<&str> =
            lines.flat_map(|line| line.trim_matches('#').split_whitespace()).collect();
        (!words.is_empty()).then(|| words.join(" "))
    }

    /// Whether the word that has just been taken is followed by what an operator could apply to.
    pub(super) fn is_applied(&self, is_upper: bool) -> bool {
        let next = self.peek();
        let is_binary = match next.to_uppercase().as_str() {
            "U" | "W" | "R" | "V" | "S" | "T" => !is_upper || next == next.to_uppercase(),
            word => ["AND", "OR", "IMPLIES"].contains(&word),
        };
        ["(", "[", "!", "~", "¬"].contains(&next)
            || self.is_next(Token::Atom)
            || self.is_next(Token::Word) && !is_binary && !is_logic(next)
    }

    /// Makes `word`, which has just been taken, a tag of the group.
    pub(super) fn new_tag(&mut self, word: &str, span: &Range<usize>) -> Parsed {
        let name = word.to_lowercase();
        if is_logic(word) || ["and", "or", "implies"].contains(&name.as_str()) {
            let error = self.source.at(span, format!("expected a tag, found `{word}`"));
            return Err(error.help("finish the formula before it"));
        } else if self.peek() == "(" {
            let error = self.source.at(span, format!("`{word}` is no operator"));
            return Err(error.help(
                "those before a bracket are `X F G Y Z O H` and, in CTL, `AX AF AG EX EF EG`",
            ));
        }
        let known = self.tags.iter().position(|tag| *tag == name);
        let at = known.unwrap_or(self.tags.len());
        if at == Letter::BITS as usize {
            return Err(self.source.at(span, "a template has at most 64 tags").help("split it"));
        }
        self.tags.extend(known.is_none().then_some(name));
        self.has_tag = true;
        Ok(Formula::Tag(at))
    }
}
