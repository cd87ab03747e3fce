//! The file of known findings, and which of today's keys its records mean.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::identity::Key;
use super::names::{Name, Names};
use crate::base::text::joined;
use crate::base::{Diagnostic, Source};
use crate::logic::{Map, Set};
use crate::outcome::Mended;

const VERSION: u64 = 1;

/// One key of a finding, in words and ids.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// From the project's folder, with `/`.
    pub model: String,
    #[serde(rename = "in", default, skip_serializing_if = "Name::is_empty")]
    diagram: Name,
    pub code: String,
    severity: String,
    #[serde(default, skip_serializing_if = "Name::is_empty")]
    element: Name,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    about: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    #[serde(rename = "version")]
    _version: u64,
    pub findings: BTreeSet<Record>,
}

impl Baseline {
    /// Whether git has left two versions in it.
    pub fn has_conflict(source: &Source) -> bool {
        source.text.contains("\n<<<<<<<") && source.text.contains("\"findings\"")
    }

    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        if source.text.trim().is_empty() {
            return Ok(Self::default());
        }
        let invalid = |error: serde_json::Error| {
            let cause = error.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default().replace("field", "key");
            let (cause, help) = match Self::has_conflict(source) {
                true => (
                    "it has a merge conflict",
                    "settle it, or run `pathproof gate --update-baseline`",
                ),
                false => (
                    cause.as_str(),
                    "restore it, or delete it and run `pathproof gate --update-baseline`",
                ),
            };
            let message = Diagnostic::new(format!("the baseline cannot be read: {cause}"));
            message.in_file(&source.name).on_line(Some(error.line().max(1))).help(help)
        };
        let json: serde_json::Value = serde_json::from_str(&source.text).map_err(invalid)?;
        match json.get("version").and_then(serde_json::Value::as_u64) {
            Some(version) if version != VERSION => Err(Diagnostic::new(format!(
                "the baseline has version {version}, but this Pathproof reads version {VERSION}"
            ))
            .in_file(&source.name)
            .help("use a newer Pathproof")),
            _ => serde_json::from_str(&source.text).map_err(invalid),
        }
    }

    /// A sorted line for each record, and no count or date, so that two branches seldom change one line.
    pub fn text(&self) -> String {
        let line = |own| format!("\n    {}", serde_json::to_string(own).unwrap_or_default());
        let lines = joined(self.findings.iter().map(line), ",");
        format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{lines}\n  ]\n}}\n")
    }
}

impl Record {
    pub fn new(model: &str, names: &Names, key: &Key) -> Self {
        let element = || Some(names.elements(key.diagram?)?.name(key.element?));
        Self {
            model: model.to_owned(),
            diagram: key.diagram.map(|at| names.diagrams.name(at)).unwrap_or_default(),
            code: key.code.clone(),
            severity: key.severity.clone(),
            element: element().unwrap_or_default(),
            about: key.about.clone(),
        }
    }

    pub fn mended(&self) -> Mended {
        Mended {
            model: self.model.clone(),
            within: self.diagram.text.clone(),
            code: self.code.clone(),
            element: self.element.shown(),
            about: self.about.clone(),
        }
    }

    /// Its key in `diagram`, if that still has its element.
    fn key(&self, names: &Names, diagram: Option<usize>) -> Option<Key> {
        let element = match self.element.is_empty() {
            true => None,
            false => Some(names.elements(diagram?)?.find(&self.element)?),
        };
        let (code, severity, about) =
            (self.code.clone(), self.severity.clone(), self.about.clone());
        Some(Key { diagram, element, code, severity, about })
    }

    fn words(&self) -> [String; 3] {
        [&self.code, &self.element.text, &self.about].map(String::clone)
    }
}

/// Each of a model's `records` with the diagram that it is about today, and its key there.
pub fn translated<'r>(
    records: &[&'r Record],
    names: &Names,
    today: &BTreeSet<Key>,
) -> Vec<(&'r Record, Option<usize>, Option<Key>)> {
    let mut by_diagram = BTreeMap::<&Name, Vec<&Record>>::new();
    records.iter().for_each(|own| by_diagram.entry(&own.diagram).or_default().push(own));
    let mut taken: Set<usize> =
        by_diagram.keys().filter_map(|own| names.diagrams.find(own)).collect();
    let mut free = Map::<_, Vec<usize>>::default();
    for key in today.iter().rev() {
        if let Some(diagram) = key.diagram.filter(|own| !taken.contains(own)) {
            free.entry(Record::new("", names, key).words()).or_default().push(diagram);
        }
    }
    let mut all = Vec::new();
    for (name, records) in by_diagram {
        // With both a new name and a new id, it is the one that nobody else claims and has its findings.
        let renamed = || {
            records.iter().find_map(|own| {
                let diagrams = free.get_mut(&own.words())?;
                std::iter::from_fn(|| diagrams.pop()).find(|&diagram| taken.insert(diagram))
            })
        };
        let diagram =
            if name.is_empty() { None } else { names.diagrams.find(name).or_else(renamed) };
        let is_there = name.is_empty() || diagram.is_some();
        let key = |own: &Record| own.key(names, diagram).filter(|_| is_there);
        all.extend(records.into_iter().map(|own| (own, diagram, key(own))));
    }
    all
}
