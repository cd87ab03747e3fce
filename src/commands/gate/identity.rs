//! What makes a finding the same one in two versions of a model.
//!
//! A finding has a key for each thing that it says is wrong, and is known only if all its keys are.

use super::names::Names;
use crate::base::text::{joined, one_line};
use crate::outcome::{Aspect, Finding, Kind, Outcome, Severity, Topic};

/// Diagrams and elements are positions in the model's [`Names`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub diagram: Option<usize>,
    pub element: Option<usize>,
    pub code: String,
    pub severity: String,
    /// The scenario, the rule, or whatever else tells two findings at one element apart.
    pub about: String,
}

/// The diagram that `outcome` is about.
pub fn subject(names: &Names, outcome: &Outcome) -> Option<usize> {
    let ids = outcome.activity.iter().map(|(id, _)| id);
    let ids = ids.chain(outcome.instances.iter().map(|(_, machine)| machine));
    ids.filter(|_| outcome.kind != Kind::UseCases).find_map(|id| names.diagrams.with_id(id))
}

/// There is at least one.
pub fn keys(names: &Names, outcome: &Outcome, finding: &Finding) -> Vec<Key> {
    let subject = subject(names, outcome);
    let key = |id: Option<&String>, mut about: String| {
        let place = id.and_then(|id| names.locate(id, subject));
        let whole = id.and_then(|id| names.diagrams.with_id(id));
        if let (Some(id), None, None) = (id, place, whole) {
            about = format!("{about} at {}", super::names::plain_id(id));
        }
        Key {
            diagram: place.map(|(diagram, _)| diagram).or(whole).or(subject),
            element: place.map(|(_, element)| element),
            code: finding.code.name().to_owned(),
            severity: finding.severity.name().to_owned(),
            about: about.trim().to_owned(),
        }
    };
    if !finding.aspects.is_empty() {
        let of_aspect = |Aspect { element, about }: &Aspect| {
            let own = key(element.as_ref(), about.clone());
            // A callee can break scenarios of the same words in two of its callers.
            match outcome.process.as_ref().filter(|_| own.diagram != subject && !about.is_empty()) {
                Some(process) => Key { about: format!("{about}, of {process}"), ..own },
                None => own,
            }
        };
        return finding.aspects.iter().map(of_aspect).collect();
    }
    let about = about(names, outcome, finding);
    match finding.nodes.as_slice() {
        [] => vec![key(None, about)],
        // The others only lead to it or from it. In a system, each is the state of another machine.
        [first, ..] if finding.severity == Severity::Error && outcome.kind != Kind::Machines => {
            vec![key(Some(first), about)]
        }
        nodes => nodes.iter().map(|id| key(Some(id), about.clone())).collect(),
    }
}

fn about(names: &Names, outcome: &Outcome, finding: &Finding) -> String {
    if let Topic::Rule { formula, subject } = &finding.topic {
        let subject = Some(subject).filter(|own| !own.is_empty()).map(|own| format!("({own})"));
        return joined([one_line(formula)].into_iter().chain(subject), " ");
    } else if let Topic::Scenario(id) = &finding.topic {
        return spelt_out(outcome, id).unwrap_or_default();
    }
    let has = |label| finding.details.iter().any(|(own, _)| *own == label);
    // Such a message lists its nodes, each of which has a key.
    if has(Finding::PASTE) && !finding.nodes.is_empty() {
        return String::new();
    }
    let details = finding.details.iter();
    let details = details.filter(|(label, _)| ["required", "possible", "in"].contains(label));
    let gist = Some(gist(names, outcome, finding)).filter(|own| !own.is_empty());
    joined(gist.into_iter().chain(details.map(|(_, text)| one_line(text))), ": ")
}

/// The message, less all that changes with a name, a number or a neighbour.
///
/// The code and the element say what an error or a warning is, but for the variables and signals that
/// it quotes. An element can have many reasons for `unknown` of one code, so those keep their words.
fn gist(names: &Names, outcome: &Outcome, finding: &Finding) -> String {
    let is_placed = !finding.nodes.is_empty();
    let is_name = |text: &String| {
        let own =
            outcome.activity.iter().flat_map(|(_, name)| outcome.process.iter().chain([name]));
        names.titles.contains(text)
            || own.chain(outcome.instances.iter().map(|(name, _)| name)).any(|own| own == text)
            || is_placed && (names.texts.contains(text) || text.ends_with("..."))
    };
    let mut kept = Vec::new();
    for (at, piece) in finding.message.split('`').enumerate() {
        if at % 2 == 1 {
            let text = Some(one_line(piece)).filter(|text| !is_name(text));
            kept.extend(text.map(|text| format!("`{text}`")));
        } else if !is_placed || finding.severity == Severity::Unknown {
            let mut words = piece.split([' ', ',', ':']).filter(|word| !word.is_empty());
            while let Some(word) = words.next() {
                if word.parse::<u128>().is_ok() {
                    // What is counted has a plural.
                    words.next();
                } else if word.contains(|c: char| c.is_ascii_digit()) {
                    kept.extend(spelt_out(outcome, word).filter(|_| !is_placed));
                } else {
                    kept.push(word.to_owned());
                }
            }
        }
    }
    kept.join(" ")
}

/// What the number of a scenario or a path stands for. The numbers shift when one is added.
fn spelt_out(outcome: &Outcome, id: &str) -> Option<String> {
    let scenario = outcome.scenarios.iter().find(|row| row.id == id);
    let path = || outcome.paths.iter().find(|row| row.id == id).map(|row| row.condition.clone());
    scenario.map(|row| Aspect::scenario(&row.guard, &row.defining)).or_else(path)
}
