//! What the connectors at use cases mean: precedence, actors, and runs that no step tells of.

use super::cases::{Cases, OUTSIDE};
use super::stored::{Kind, Relation, Stored};
use super::{Doubts, settings};
use crate::import::ea::Records;
use crate::import::ledger::cited;
use crate::logic::{Map, Set};

#[derive(Default)]
pub struct Relations<'a> {
    /// Each use case with one that extends it.
    pub extending: Set<[usize; 2]>,
    pub with_actor: Set<usize>,
    /// Each use case with one that a step of it runs.
    mentioning: Set<[usize; 2]>,
    earlier: Map<usize, Vec<usize>>,
    /// Those that run others, are run by them, or are ordered.
    involved: Set<usize>,
    touching: Map<usize, Vec<&'a Relation>>,
}

impl<'a> Relations<'a> {
    pub fn new(records: &Records, stored: &'a Stored, cases: &Cases) -> Self {
        let mut relations = Self::default();
        for case in 0..cases.all.len() {
            for other in cases.mentioned(case) {
                relations.mentioning.insert([case, other]);
                relations.involved.insert(other);
            }
        }
        for relation in &stored.relations {
            let [first, second] = &relation.ends;
            for (own, other) in [(first, second), (second, first)] {
                let Some(case) = cases.of_element(own) else { continue };
                relations.touching.entry(case).or_default().push(relation);
                // An export leaves out the actors that another package has.
                let is_actor = records.elements.get(other).is_none_or(|own| own.kind == "Actor");
                if is_actor && relation.kind == Kind::Other {
                    relations.with_actor.insert(case);
                }
            }
            let Some(ends @ [first, second]) = cases.ends(&relation.ends) else { continue };
            match relation.kind {
                Kind::Precedes => relations.earlier.entry(second).or_default().push(first),
                Kind::Extended => relations.extending.extend([ends]),
                Kind::Includes => {}
                Kind::Generalises | Kind::Other => continue,
            }
            relations.involved.extend(ends);
        }
        relations
    }

    /// The nearest earlier use cases that have steps, given those that its notes name.
    pub fn preceding(
        &self,
        case: usize,
        noted: Vec<usize>,
        cases: &Cases,
        doubts: &mut Doubts,
    ) -> Vec<usize> {
        let earlier = |case| self.earlier.get(&case).into_iter().flatten().copied();
        let (mut seen, mut found) = (Set::default(), Vec::new());
        let mut waiting: Vec<_> = earlier(case).chain(noted).collect();
        while let Some(at) = waiting.pop() {
            if !seen.insert(at) {
                continue;
            }
            if cases.has_steps(at) {
                found.push(at);
            } else {
                if cases.matters(at) {
                    doubts.always(format!(
                        "comes after {} (its steps are not given)",
                        cases.cited(at)
                    ));
                }
                waiting.extend(earlier(at).filter(|_| at != OUTSIDE));
                if let Some(passed) = cases.all.get(at) {
                    waiting.extend(settings(passed, cases, doubts).1);
                }
            }
        }
        found.sort_unstable();
        found
    }

    /// Doubts each connector at `case` that has no meaning, and could change a verdict.
    pub fn account(&self, case: usize, cases: &Cases, doubts: &mut Doubts) {
        let is_mentioned = |by, case| self.mentioning.contains(&[by, case]);
        for relation in self.touching.get(&case).into_iter().flatten() {
            let word = cited(&relation.word);
            for text in &relation.texts {
                doubts.of_text(text, || format!("the texts of its connector {word}"));
            }
            let Some([first, second]) = cases.ends(&relation.ends) else { continue };
            let other = if first == case { second } else { first };
            let is_unread = match relation.kind {
                // People draw an extend either way round.
                Kind::Extended if is_mentioned(other, case) => false,
                Kind::Includes | Kind::Extended => {
                    first == case && !is_mentioned(case, other) && cases.matters(other)
                }
                // What the later one runs is not known to come after this one.
                Kind::Precedes => {
                    first == case
                        && other != OUTSIDE
                        && !cases.has_steps(other)
                        && cases.matters(other)
                }
                Kind::Other if other == OUTSIDE => false,
                Kind::Generalises | Kind::Other => {
                    (cases.has_steps(other) || self.involved.contains(&other))
                        && (cases.matters(case) || cases.matters(other))
                }
            };
            if is_unread {
                let why = match relation.kind {
                    Kind::Includes | Kind::Extended => " that no step is linked to",
                    Kind::Precedes => " (its steps are not given)",
                    Kind::Generalises | Kind::Other => "",
                };
                doubts.always(format!("has a connector {word} with {}{why}", cases.cited(other)));
            }
        }
    }
}
