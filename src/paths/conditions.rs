//! The conditions of guards, and when two evaluations show that one of them decides (MC/DC).

use crate::logic::{Evaluator, Op, OrderedMap, OrderedSet, State, Term, Type};
use crate::system::{Net, TransitionId};

/// A formal guard. One that a callee has counts once for each call.
pub struct Guard {
    /// As reports show it.
    pub name: String,
    pub term: Term,
    /// Its parts that have no connective. One that stands twice, or also negated, counts once.
    pub conditions: Vec<Term>,
    /// The ways out of its decision. A run evaluates the guard when it takes any of them.
    pub steps: Vec<TransitionId>,
}

/// The truth of each condition, which an undefined one lacks, and that of the guard.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Evaluation {
    pub conditions: Vec<Option<bool>>,
    pub outcome: bool,
}

fn add_conditions(term: &Term, found: &mut OrderedSet<Term>) {
    use Op::*;
    let is_logical = |op, parts: &[Term]| {
        matches!(op, Not | And | Or | AndThen | OrElse | Implies | Iff | If | Eq | Ne)
            && parts.iter().all(|part| *part.ty() == Type::Bool)
    };
    match term.as_app() {
        Some((op, parts)) if is_logical(op, parts) => {
            parts.iter().for_each(|part| crate::base::deep(|| add_conditions(part, found)))
        }
        _ if term.as_value().is_some() || found.contains(&term.negated()) => {}
        _ => drop(found.insert(term.clone())),
    }
}

impl Guard {
    /// Those of `net`. A guard that only negates another of its decision has the same tests, and is left out.
    pub fn all(net: &Net) -> Vec<Self> {
        let mut decisions: OrderedMap<_, Vec<TransitionId>> = OrderedMap::default();
        for (id, step) in net.transitions.iter().filter(|(_, step)| step.branch().is_some()) {
            decisions.entry(step.element).or_default().push(id);
        }
        let mut all = Vec::new();
        for (element, steps) in decisions {
            let mut seen = OrderedSet::default();
            for step in steps.iter().map(|&id| &net.transitions[id]) {
                let (term, mut conditions) = (step.guard.clone(), OrderedSet::default());
                let is_written = step.branch().is_some_and(|branch| !branch.is_else);
                if is_written && !seen.contains(&term.negated()) && seen.insert(term.clone()) {
                    add_conditions(&term, &mut conditions);
                }
                if !conditions.is_empty() {
                    let name = format!("[{term}] of {}", net.elements[element].description);
                    let conditions = conditions.into_iter().collect();
                    all.push(Self { name, term, conditions, steps: steps.clone() });
                }
            }
        }
        all
    }

    pub fn evaluation(&self, state: &State) -> Option<Evaluation> {
        let mut evaluator = Evaluator::new(state);
        let mut conditions = Vec::new();
        for condition in &self.conditions {
            conditions.push(match evaluator.truth(condition) {
                Err(crate::logic::Stop::Beyond(_)) => return None,
                truth => truth.ok(),
            });
        }
        Some(Evaluation { conditions, outcome: evaluator.truth(&self.term).ok()? })
    }
}

impl Evaluation {
    /// Whether condition `at` is true here and false in `other`, and it alone changes the outcome.
    /// A condition that is undefined in one of the two was not needed there, and may differ.
    pub fn shows(&self, other: &Self, at: usize) -> bool {
        let mut pairs = self.conditions.iter().zip(&other.conditions).enumerate();
        self.outcome != other.outcome
            && pairs.all(|(own, (here, there))| match own == at {
                true => (*here, *there) == (Some(true), Some(false)),
                false => here.zip(*there).is_none_or(|(here, there)| here == there),
            })
    }
}
