//! What every report of `diff` says, whatever its format.

use crate::base::text::{counted, joined, one_line, shortened};
use crate::model::Model;
use crate::outcome::{Both, Change, Comparison, Difference, Finding, Kind, Likeness};

/// What `diff` has found, in one model or in all of a project's.
pub struct Review<'a> {
    pub parts: Vec<Reviewed<'a>>,
}

pub struct Reviewed<'a> {
    pub models: Both<&'a Model>,
    pub results: Vec<Comparison>,
}

impl Reviewed<'_> {
    pub(super) fn file(&self) -> &str {
        let Both { old, new } = self.models;
        if new.file.is_empty() { &old.file } else { &new.file }
    }
}

impl<'a> Review<'a> {
    pub fn all(&self) -> impl Iterator<Item = (&Reviewed<'a>, &Comparison)> {
        self.parts.iter().flat_map(|part| part.results.iter().map(move |own| (part, own)))
    }

    /// Those of which there is something to say, the gravest first.
    pub(super) fn noted(&self) -> Vec<(&Reviewed<'a>, &Comparison)> {
        let mut noted: Vec<_> = self.all().filter(|(_, own)| !own.is_untouched()).collect();
        noted.sort_by_key(|(_, own)| (own.likeness, own.changes.is_empty()));
        noted
    }

    pub fn likeness(&self) -> Likeness {
        self.all().map(|(_, own)| own.likeness).min().unwrap_or(Likeness::Unknown)
    }

    /// What follows the verdict's name.
    pub(super) fn claim(&self) -> String {
        let all: Vec<&Comparison> = self.all().map(|(_, own)| own).collect();
        let count = |likeness| all.iter().filter(|own| own.likeness == likeness).count();
        let is_drawn_alike =
            self.likeness() == Likeness::Same && all.iter().all(|own| own.changes.is_empty());
        match all.as_slice() {
            _ if is_drawn_alike && all.iter().any(|own| own.has_moved) => {
                "only the layout moved".to_owned()
            }
            _ if is_drawn_alike => "nothing has changed".to_owned(),
            [only] => format!("`{}` {}", shortened(&one_line(&only.name), 40), only.claim()),
            _ if self.likeness() == Likeness::Same => {
                let changed = all.iter().filter(|own| !own.changes.is_empty()).count();
                format!(
                    "{changed} of {} changed, and all behave as before",
                    counted(all.len(), "diagram")
                )
            }
            _ => {
                let counts = [Likeness::Different, Likeness::Unknown, Likeness::Same]
                    .into_iter()
                    .filter(|own| count(*own) > 0);
                let counts =
                    joined(counts.map(|own| format!("{} {}", count(own), own.name())), ", ");
                format!("{counts}, of {}", counted(all.len(), "diagram"))
            }
        }
    }
}

impl Comparison {
    pub(super) fn title(&self) -> String {
        let noun = match self.kind {
            Kind::Activity => "Activity",
            Kind::Machines => "State machine",
            Kind::UseCases => "Use cases",
        };
        let process = self.process.iter().map(|name| format!(", with process `{name}`"));
        format!("{noun} `{}`{}", one_line(&self.name), joined(process, ""))
    }

    /// The end of a sentence about it.
    pub(super) fn claim(&self) -> String {
        match self.likeness {
            Likeness::Same => format!("behaves as before, {}", self.grounds),
            Likeness::Different if self.ids.old.is_none() => "is new".to_owned(),
            Likeness::Different if self.ids.new.is_none() => "is gone".to_owned(),
            Likeness::Different => "does not behave as before".to_owned(),
            Likeness::Unknown => "may or may not behave as before".to_owned(),
        }
    }

    /// What to say where there is no change to list.
    pub(super) fn unchanged(&self) -> Option<&'static str> {
        let words =
            if self.has_moved { "Only the layout moved." } else { "The drawing has not changed." };
        (self.changes.is_empty() && self.kind != Kind::UseCases).then_some(words)
    }
}

impl Change {
    /// All but the name of its edit.
    pub(super) fn sentence(&self) -> String {
        let Some((part, texts)) = &self.part else { return self.element.clone() };
        let shown =
            texts.each().map(|text| format!("`{}`", shortened(text, 200).replace('`', "'")));
        let element = &self.element;
        match (texts.old.is_empty(), texts.new.is_empty()) {
            (true, _) if element.contains(&shown.new) => format!("{element}, which had no {part}"),
            (true, _) => format!("{element}: now with the {part} {}", shown.new),
            (_, true) => format!("{element}: no longer with the {part} {}", shown.old),
            _ if element.contains(&shown.new) => format!("{element}, which was {}", shown.old),
            _ => format!("{element}: the {part} was {}, and is {}", shown.old, shown.new),
        }
    }
}

impl Difference {
    /// Its details already say all that a reader needs of its runs.
    pub(super) fn in_words(&self) -> Finding {
        Finding { counterexample: None, ..self.finding.clone() }
    }
}
