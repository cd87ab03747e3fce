//! `#tag:subject` annotations in names, notes and guards.

use std::ops::Range;

use crate::import::use_cases;
use crate::logic::{Stage, Term, Type, Var};
use crate::model::use_case::{Guard, MarkId};

/// In lower case. A bare tag has an empty subject.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tag {
    pub name: String,
    pub subject: String,
}

impl Tag {
    pub const PROGRESS: &str = "progress";
    pub const END: &str = "end";
    pub const MARK: &str = "mark";
    pub const UNMARK: &str = "unmark";
    pub const GUARD: &str = "guard";

    /// For a guard: when it holds.
    pub fn condition(&self) -> Term {
        let mut marks = Default::default();
        match use_cases::guard(&mut self.subject.as_str(), &mut marks) {
            Some(guard) => guard_term(&guard, &|mark| mark_flag(&marks[mark])),
            None => mark_flag(&self.subject).term().clone(),
        }
    }
}

impl std::fmt::Display for Tag {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "#{}{}{}",
            self.name,
            if self.subject.is_empty() { "" } else { ":" },
            self.subject
        )
    }
}

/// The variable that holds the mark `name`.
pub fn mark_flag(name: &str) -> Var {
    Var::new(&format!("marked {name}"), &Type::Bool, Stage::Current)
}

fn word<'t>(text: &'t str, also: &[char]) -> &'t str {
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_' && !also.contains(&c));
    text.split_at(end.unwrap_or(text.len())).0.trim_end_matches(also)
}

/// The tag after a `#` that is in brackets, or is a guard with an operator; and its length.
fn compound(after: &str) -> Option<(usize, Tag)> {
    let inner = after.strip_prefix('(');
    let name = word(inner.unwrap_or(after), &[]);
    let start = inner.unwrap_or(after).split_at(name.len()).1.strip_prefix(':')?.trim_start();
    let (name, mut rest) = (name.to_lowercase(), start);
    if name == Tag::GUARD {
        use_cases::guard(&mut rest, &mut Default::default())?;
    } else {
        rest = start.split_at(word(start, &['-', '.']).len()).1;
    }
    let subject = start.split_at(start.len() - rest.len()).0.to_lowercase();
    if inner.is_some() {
        rest = rest.trim_start().strip_prefix(')')?;
    } else {
        // Other words after it may belong to the operator, as in `#guard:a & x > 0`.
        let next = rest.trim_start_matches([' ', '\t']).chars().next();
        let is_whole = next.is_none_or(|sign| "#]\r\n".contains(sign));
        let is_compound =
            if subject.contains(['&', '|']) { is_whole } else { subject.starts_with('!') };
        is_compound.then_some(())?;
    }
    let is_tag = name.starts_with(char::is_alphabetic) && !subject.is_empty();
    is_tag.then(|| (after.len() - rest.len(), Tag { name, subject }))
}

/// When `guard` holds, given the `flag` of each of its marks.
pub fn guard_term(guard: &Guard, flag: &dyn Fn(MarkId) -> Var) -> Term {
    let each = |parts: &[Guard]| Vec::from_iter(parts.iter().map(|own| guard_term(own, flag)));
    match guard {
        Guard::Mark(mark) => flag(*mark).term().clone(),
        Guard::Not(inner) => guard_term(inner, flag).negated(),
        Guard::All(parts) => Term::and(each(parts)),
        Guard::Any(parts) => Term::or(each(parts)),
    }
}

fn spans(text: &str) -> Vec<(Range<usize>, Tag)> {
    if !text.contains('#') {
        return Vec::new();
    }
    let (mut found, mut in_string, last_quote) = (Vec::new(), false, text.rfind('"'));
    for (at, sign) in text.match_indices(['#', '"']) {
        let (before, after) = (text.split_at(at).0, text.split_at(at + 1).1);
        if sign == "\"" {
            in_string = !in_string && Some(at) != last_quote;
        } else if !in_string && let Some((length, tag)) = compound(after) {
            found.push((at..at + 1 + length, tag));
        } else if !in_string && after.starts_with("(guard:") {
            // No rule knows this tag, so the slip gets a warning.
            found.push((at..at, Tag { name: "(guard".to_owned(), subject: String::new() }));
        } else if !in_string
            && !before.ends_with(char::is_alphanumeric)
            && after.starts_with(char::is_alphabetic)
        {
            let name = word(after, &[]);
            // People type a space after the colon. Without its subject, the tag would be another.
            let rest = after.split_at(name.len()).1.strip_prefix(':').unwrap_or_default();
            let rest = rest.trim_start_matches([' ', '\t', '\u{A0}']);
            let subject = word(rest, &['-', '.']);
            let end = match subject {
                "" => at + 1 + name.len(),
                _ => text.len() - rest.len() + subject.len(),
            };
            found.push((
                at..end,
                Tag { name: name.to_lowercase(), subject: subject.to_lowercase() },
            ));
        }
    }
    found
}

pub fn tags_in(text: &str) -> impl Iterator<Item = Tag> + use<> {
    spans(text).into_iter().map(|(_, tag)| tag)
}

/// `text` without its tags. A bare `#name` stays, since in a formula it may have been meant as a size.
pub fn untagged(text: &str) -> String {
    let (mut rest, mut from) = (String::new(), 0);
    for (span, _) in spans(text)
        .into_iter()
        .filter(|(_, tag)| !tag.subject.is_empty() || tag.name == Tag::PROGRESS)
    {
        rest += text.get(from..span.start).unwrap_or_default();
        from = span.end;
    }
    rest + text.split_at(from).1
}

/// `text` with `put` in the place of each `#end` and `#progress`, even one that touches a word.
pub fn with_state_tags_as(text: &str, put: impl Fn(&str) -> String) -> String {
    let mut parts = text.split('#');
    let mut all = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let end = part.find(|sign: char| !sign.is_alphanumeric() && sign != '_');
        let (word, rest) = part.split_at(end.unwrap_or(part.len()));
        if [Tag::END, Tag::PROGRESS].iter().any(|tag| word.eq_ignore_ascii_case(tag)) {
            all += &(put(word) + rest);
        } else {
            all += &format!("#{part}");
        }
    }
    all
}
