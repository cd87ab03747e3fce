//! What is kept of use cases beside the elements, in a file that has scenarios.

use super::scenarios::{Scenario, tidy};
use crate::import::ea::fields::Fields;
use crate::import::ledger::Ledger;
use crate::import::remarks::{Remarks, Subject};
use crate::import::rich_text::plain_text;
use crate::logic::Map;
use crate::model::Unread;

#[derive(Debug, Default)]
pub struct Stored {
    pub scenarios: Vec<Scenario>,
    pub(super) details: Map<String, Details>,
    pub(super) relations: Vec<Relation>,
}

#[derive(Debug, Default)]
pub struct Details {
    pub alias: String,
    /// Its constraints, and its tagged values as `name: value`.
    pub texts: Vec<String>,
    pub unread: Vec<Unread>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The first includes or invokes the second.
    Includes,
    /// The first is extended by the second.
    Extended,
    Precedes,
    /// The first is the general one.
    Generalises,
    Other,
}

impl Kind {
    pub fn named(word: &str) -> Option<Self> {
        let letters = word.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
        match letters.trim_end_matches('s') {
            "include" | "invoke" => Some(Self::Includes),
            "extend" => Some(Self::Extended),
            "precede" => Some(Self::Precedes),
            "generalization" => Some(Self::Generalises),
            _ => None,
        }
    }
}

/// A connector that is no trace.
#[derive(Debug)]
pub struct Relation {
    pub kind: Kind,
    /// Its stereotype, or else its type.
    pub word: String,
    pub ends: [String; 2],
    /// Its name, notes, guard and constraints.
    pub texts: Vec<String>,
}

fn constraints<'a>(fields: &'a Fields) -> impl Iterator<Item = &'a str> {
    fields.constraints.iter().flat_map(|own| [own.name, own.notes]).flatten()
}

impl Stored {
    /// `remarks` are all that was made of the `fields`.
    pub fn add_use_case(&mut self, id: &str, fields: &Fields, remarks: &Remarks) {
        // Here a condition is prose like the steps, so only an annotation in it is unread.
        let mut conditions = Remarks::default();
        fields.add_constraints(Subject::Other, &mut conditions);
        let details = self.details.entry(id.to_owned()).or_default();
        details.alias = tidy(fields.alias);
        details.texts.extend(constraints(fields).map(plain_text));
        details
            .unread
            .extend(remarks.unread.iter().filter(|own| !conditions.unread.contains(own)).cloned());
    }

    /// A tagged value, by its name, its value and its notes.
    pub fn add_tagged(&mut self, owner: &str, [name, value, notes]: [Option<&str>; 3]) {
        let value = value.unwrap_or_default().replace("#NOTES#", "\n");
        let text = format!("{}: {value}\n{}", tidy(name), notes.unwrap_or_default());
        self.details.entry(owner.to_owned()).or_default().texts.push(text);
    }

    pub fn add_relation(&mut self, fields: &Fields, ledger: &Ledger) {
        let subtype = ledger.peek("subtype");
        let mut words = fields.stereotypes().chain(subtype).chain([fields.kind]).chain(fields.name);
        let mut kind = words.find_map(Kind::named).unwrap_or(Kind::Other);
        let mut ends = fields.ends.clone();
        match ledger.peek("direction") {
            Some("Destination -> Source") if kind != Kind::Generalises => ends.reverse(),
            Some("Bi-Directional") => kind = Kind::Other,
            _ => {}
        }
        if matches!(kind, Kind::Extended | Kind::Generalises) {
            ends.reverse();
        }
        let texts = [fields.name, fields.notes, fields.guard].into_iter().flatten();
        self.relations.push(Relation {
            kind,
            word: fields.stereotypes().next().unwrap_or(fields.kind).to_owned(),
            ends,
            texts: texts.chain(constraints(fields)).map(plain_text).collect(),
        });
    }
}
