//! `#tag:subject` annotations in names, notes and guards.

use std::ops::Range;

use super::glossary::{Section, node_keys};
use super::lower::{FrameId, Lowering};
use super::{Net, Role, Statement, TransitionId};
use crate::logic::{Stage, Term, Type, Value, Var};
use crate::model::NodeIndex;

/// In lower case. A bare tag has an empty subject.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tag {
    pub name: String,
    pub subject: String,
}

impl Tag {
    pub const PROGRESS: &str = "progress";
    pub const MARK: &str = "mark";
    pub const GUARD: &str = "guard";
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

fn word<'t>(text: &'t str, also: &[char]) -> &'t str {
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_' && !also.contains(&c));
    text.split_at(end.unwrap_or(text.len())).0.trim_end_matches(also)
}

fn spans(text: &str) -> Vec<(Range<usize>, Tag)> {
    let (mut found, mut in_string, last_quote) = (Vec::new(), false, text.rfind('"'));
    for (at, sign) in text.match_indices(['#', '"']) {
        let (before, after) = (text.split_at(at).0, text.split_at(at + 1).1);
        if sign == "\"" {
            in_string = !in_string && Some(at) != last_quote;
        } else if !in_string
            && !before.ends_with(char::is_alphanumeric)
            && after.starts_with(char::is_alphabetic)
        {
            let name = word(after, &[]);
            let subject = after
                .split_at(name.len())
                .1
                .strip_prefix(':')
                .map_or("", |rest| word(rest, &['-', '.']));
            let end = at + 1 + name.len() + if subject.is_empty() { 0 } else { 1 + subject.len() };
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

impl Lowering<'_> {
    pub fn tags(&self, frame: FrameId, node: NodeIndex) -> Vec<Tag> {
        let activity = self.frames[frame].activity;
        let drawn = &activity.graph[node];
        let entry = self.context.glossary.lookup(activity, Section::Tags, &node_keys(drawn));
        let texts = [&drawn.name, &drawn.notes].into_iter().chain(entry.map(|entry| &entry.value));
        texts.flat_map(|text| tags_in(text)).collect()
    }
}

impl Net {
    /// `#mark:x` sets a flag. `#guard:x` makes its step wait for that, or closes the branch that leads to it.
    pub(super) fn apply_marks(&mut self) {
        for id in self.transitions.ids() {
            for tag in self.transitions[id]
                .tags
                .clone()
                .into_iter()
                .filter(|tag| [Tag::MARK, Tag::GUARD].contains(&tag.name.as_str()))
            {
                let flag =
                    Var::new(&format!("marked {}", tag.subject), &Type::Bool, Stage::Current);
                self.bookkeeping.insert(flag.clone(), Value::Bool(false));
                if tag.name == Tag::MARK {
                    self.transitions[id].statements.push(Statement::Assign(flag, Term::bool(true)));
                    continue;
                }
                let chooses =
                    |step: &TransitionId| matches!(self.transitions[*step].role, Role::Branch(_));
                let before = match self.transitions[id]
                    .takes
                    .first()
                    .map(|&place| self.places[place].givers.as_slice())
                {
                    Some([only]) if chooses(only) && !chooses(&id) => *only,
                    _ => id,
                };
                let (own, decision) = (
                    self.transitions[before].guard.clone(),
                    self.transitions[before].takes.first().copied(),
                );
                self.transitions[before].guard = flag.term().both(&own);
                // What the flag shuts, `else` takes.
                for sibling in decision
                    .map(|place| self.places[place].takers.clone())
                    .into_iter()
                    .flatten()
                    .filter(|&sibling| sibling != before)
                {
                    let step = &mut self.transitions[sibling];
                    if step.branch().is_some_and(|branch| branch.is_else) {
                        step.guard =
                            Term::or([step.guard.clone(), own.both(&flag.term().negated())]);
                    }
                }
            }
        }
    }
}
