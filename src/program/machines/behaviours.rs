//! An effect, or a state's behaviour, as pieces. Sends and calls are taken out of its text, and
//! the rest is read as an activity's action is.

use super::chart::Action;
use super::draft::Drafter;
use super::scan;
use super::script::{Address, Condition, Piece};
use super::sends::send;
use crate::base::text::one_line;
use crate::model::machine::Text as Drawn;
use crate::program::actions::{Action as Read, Listing};
use crate::program::code::{self, Language};
use crate::program::glossary::{Entry, Section};
use crate::program::tags::untagged;
use crate::program::text::Text;
use crate::program::words::mentions;
use crate::sofl::statement::Statement as Written;
use crate::sofl::{Problem, ProblemKind};

/// The variable whose assignment stands in for a statement that was taken out.
const STAND_IN: &str = "taken_out__";

/// Whether `text`, which has `problem`, is plainly meant as a formula and mistyped. Other text
/// that does not parse may be prose, or code that is only not read.
pub fn is_mistake(text: &Text, problem: &Problem) -> bool {
    let words: Vec<&str> = text.text.split_whitespace().collect();
    let is_word = |word: &str| {
        scan::is_name(word) && !matches!(word, "and" | "or" | "not" | "div" | "mod" | "assert")
    };
    let pairs = || words.iter().zip(words.iter().skip(1));
    let is_operator = |word: &str| word.chars().all(|sign| "=<>+*/".contains(sign));
    let last = text.text.trim_end_matches(|sign: char| sign.is_whitespace() || sign == ';');
    let breaks_off = last.ends_with(['=', '<', '>', '+', '-', '*', '(', '&', '|'])
        && !["++", "--", ">>"].iter().any(|end| last.ends_with(end))
        || matches!(words.last(), Some(&("and" | "or" | "not")));
    let is_garbled = breaks_off
        || text.text.matches('(').count() != text.text.matches(')').count()
        || pairs().any(|(a, b)| is_operator(a) && is_operator(b));
    problem.kind != ProblemKind::Unsupported
        && (text.from_glossary
            || text.text.contains(":=")
            || text.is_formal() && is_garbled && !pairs().any(|(a, b)| is_word(a) && is_word(b)))
}

impl<'a> Drafter<'a, '_> {
    pub fn entry(&self, section: Section, keys: &[&str]) -> Option<&'a Entry> {
        self.draft.context.glossary.lookup(self.machine, section, keys)
    }

    /// The steps of `drawn`, which is the `role` of the element at `place`. Only a do activity has several.
    pub fn behaviour(
        &mut self,
        place: &Text,
        role: &str,
        drawn: &Drawn,
        is_do: bool,
    ) -> Vec<Vec<Piece>> {
        let own = self.text(place, role, drawn);
        let entry = self.entry(Section::Actions, &[&drawn.id, &drawn.text]).cloned();
        let mut first = Vec::new();
        if !own.text.is_empty() {
            first.push(Piece::Done(Action::Show(one_line(&own.text))));
        }
        // An entry says all that its behaviour does to the variables.
        let doubts = self.account(&own, drawn.unread.iter().cloned());
        first.extend(doubts.into_iter().filter(|_| entry.is_none()));
        let mut steps = match drawn.activity.as_ref().filter(|_| entry.is_none()) {
            Some(reference) => self.activity(&own, reference, is_do),
            None => vec![self.script(own.or_entry(entry.as_ref()))],
        };
        if let Some(step) = steps.first_mut() {
            step.splice(0..0, first);
        }
        steps.retain(|step| !step.is_empty());
        steps
    }

    pub fn script(&mut self, text: Text) -> Vec<Piece> {
        if let Some(script) = self.dialect.behaviour(&text) {
            return script;
        } else if code::is_blank(&text.text) && !text.from_glossary {
            return Vec::new();
        }
        // A label has a slash before its effect.
        let plain = untagged(&text.text);
        let after_slash = plain.strip_prefix('/').filter(|rest| !rest.starts_with(['/', '*']));
        let text = text.part(after_slash.unwrap_or(&plain));
        let (mut rest, mut taken, mut from) = (String::new(), Vec::new(), 0);
        let (statements, mut has_call) = (scan::statements(&text.text), false);
        for span in &statements {
            let part = text.part(text.text.get(span.clone()).unwrap_or_default());
            let Some(pieces) = self.taken_out(&part) else { continue };
            has_call |= matches!(pieces[..], [Piece::Prose(_)]);
            rest += text.text.get(from..span.start).unwrap_or_default();
            rest += &format!("{STAND_IN}{} = 0", taken.len());
            taken.push(Some(pieces));
            from = span.end;
        }
        if taken.is_empty() {
            return self
                .listed(text.clone())
                .unwrap_or_else(|problem| self.unreadable(text, problem));
        }
        rest += text.text.split_at(from).1;
        let is_bare = |line: &str| line.trim().is_empty() || line.trim().starts_with(STAND_IN);
        if taken.len() == statements.len() && rest.split([';', '\n']).all(is_bare) {
            return taken.into_iter().flatten().flatten().collect();
        }
        let is_code = has_call && text.text.contains(';') && !text.text.contains(":=");
        let language = match &text.language {
            Language::Unstated if is_code && !text.from_glossary => {
                Language::shown_by(&text.text).unwrap_or(Language::CFamily)
            }
            stated => stated.clone(),
        };
        let is_sure = |piece: &Piece| matches!(piece, Piece::Send(send) if !matches!(send.to, Address::Unsure(_)));
        let sends = taken.iter().flatten().flatten().any(is_sure);
        let rest = Text { text: rest, language, ..text.clone() };
        match self.listed(rest).and_then(|script| put_back(script, taken)) {
            Ok(script) => script,
            Err(_) if !sends && !has_call && !text.must_parse() => vec![Piece::Prose(text)],
            Err(problem) => {
                let problem = Problem { span: 0..text.text.len(), ..problem };
                if sends && !is_mistake(&text, &problem) {
                    self.refuse_text(&text, &problem);
                }
                self.unreadable(text, problem)
            }
        }
    }

    /// What the simple statement `text` does, if that is nothing that an activity's action can.
    fn taken_out(&mut self, text: &Text) -> Option<Vec<Piece>> {
        let is_call = scan::is_call(&text.text);
        let entry = self.entry(Section::Actions, &[&text.text]);
        if let Some(entry) = entry.filter(|_| !text.from_glossary).cloned() {
            return Some(self.script(text.clone().or_entry(Some(&entry))));
        }
        match send(text) {
            Some(Ok(send)) => Some(vec![Piece::Send(send)]),
            Some(Err(problem)) => {
                self.draft.found.errors.push(text.diagnostic(&problem));
                Some(Vec::new())
            }
            None if !is_call || text.from_glossary => None,
            None if code::action(&text.text, &text.language, "").is_ok() => None,
            None if text.text.starts_with("assert") => None,
            // Its arguments may assign.
            None if code::is_update(&text.text) || text.text.contains(":=") => None,
            None => Some(vec![Piece::Prose(text.clone())]),
        }
    }

    fn listed(&self, text: Text) -> Result<Vec<Piece>, Problem> {
        // Tools state a language for a text that is only the name of some code.
        if scan::is_name(&text.text) && text.text != "skip" && !text.from_glossary {
            return Ok(vec![Piece::Prose(text)]);
        }
        let is_variable = |word: &str| self.draft.attributes.iter().any(|own| own.name == word);
        match Read::of_text(text, is_variable) {
            Read::Listing(listing) => lines_of(listing),
            Read::Unreadable(_, problem) => Err(problem),
            Read::Prose(text) => Ok(vec![Piece::Prose(text)]),
            Read::Nothing | Read::Call(_) | Read::Contract(_) => Ok(Vec::new()),
        }
    }

    fn unreadable(&mut self, text: Text, problem: Problem) -> Vec<Piece> {
        if is_mistake(&text, &problem) {
            self.draft.found.errors.push(text.diagnostic(&problem));
        } else if mentions(&text.text, "assert") {
            self.refuse_text(&text, &problem);
        }
        vec![Piece::Unreadable(text, problem)]
    }

    fn refuse_text(&mut self, text: &Text, problem: &Problem) {
        self.draft.found.reasons.push(text.finding(problem));
    }
}

fn lines_of(listing: Listing) -> Result<Vec<Piece>, Problem> {
    let Listing { text, lines, label } = &listing;
    let assigns = lines.iter().any(|line| matches!(line.written, Written::Assign { .. }));
    if let Some(label) = label.as_ref().filter(|label| !code::announces_assignment(label))
        && assigns
        && !text.text.contains(":=")
        && !code::is_update(&text.text)
    {
        let message = format!("after `{label}:`, a `=` may compare or assign");
        return Err(Problem::error(&(0..label.len()), message)
            .help("write `:=` to assign, or `assert` before a condition that must hold"));
    } else if code::is_sentence(&text.text) && !text.must_parse() {
        return Ok(vec![Piece::Prose(text.clone())]);
    }
    Ok(lines.iter().map(|line| Piece::Line(listing.text_of(line), line.clone())).collect())
}

/// `script` with what was `taken` out in the place of each stand-in.
fn put_back(script: Vec<Piece>, mut taken: Vec<Option<Vec<Piece>>>) -> Result<Vec<Piece>, Problem> {
    let mut whole = Vec::new();
    for piece in script {
        let Piece::Line(text, line) = &piece else { break };
        let number = line.targets().first().and_then(|name| name.text.strip_prefix(STAND_IN));
        let pieces = number.and_then(|number| taken.get_mut(number.parse::<usize>().ok()?)?.take());
        match (pieces, line.when.clone()) {
            (None, _) => whole.push(piece),
            (Some(pieces), None) => whole.extend(pieces),
            (Some(pieces), Some(expr)) => {
                whole.push(Piece::If(Condition { text: text.clone(), expr }, pieces, Vec::new()));
            }
        }
    }
    if taken.iter().any(Option::is_some) {
        return Err(Problem::unsupported(&(0..0), "a send or a call inside another statement")
            .help("write it as a statement of its own"));
    }
    Ok(whole)
}
