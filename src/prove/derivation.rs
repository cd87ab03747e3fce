//! The proof of one path, step by step, as a report shows it.

use crate::outcome::Derivation;
use crate::paths::{Path, Stop};
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, Summary, pre_assertions};
use crate::system::{Net, Role};
use crate::witness::scenario::Live;

/// Whether `summary`, which is that of `path`, is one line of steps.
pub fn is_straight(graph: &ControlGraph, path: &Path, summary: &Summary) -> bool {
    let mut states =
        summary.visits.iter().map(|visit| visit.passing).collect::<Vec<_>>().into_iter();
    let mut at = graph.start;
    let follows = states.all(|passing| {
        graph.states[std::mem::replace(&mut at, passing.to)]
            .moves
            .iter()
            .any(|next| std::ptr::eq(next, passing))
    });
    follows
        && summary.cuts.is_empty()
        && summary.end.is_some()
        && path.stops.iter().all(|stop| matches!(stop, Stop::Node(_)))
}

/// Hoare's rules, applied backwards. What is checked is the assertion that they arrive at.
/// INVARIANT: `prover` assumes that the run follows the path of `summary`.
pub fn derivation(
    net: &Net,
    prover: &mut Prover,
    summary: &Summary,
    scenario: &Live,
) -> Derivation {
    // The reader sees the condition as it was written, and the solver its total reading.
    let (mut shown, mut total) = (scenario.written.defining.clone(), scenario.defining.clone());
    let mut steps = Vec::new();
    for visit in summary.visits.iter().rev() {
        for id in visit.passing.steps().rev() {
            let (step, element) = (&net.transitions[id], net.element_of(id));
            let read = visit.choices.iter().flat_map(|choice| &choice.symbols).cloned();
            [shown, total] = pre_assertions(&step.statements, read, [shown, total]);
            let label = match step.branch() {
                _ if step.role == Role::Silent => continue,
                Some(branch) if !branch.text.is_empty() => {
                    format!("{} [{}]", element.label, branch.text)
                }
                _ => element.label.clone(),
            };
            steps.push((label, net.show(&shown)));
        }
    }
    steps.reverse();
    // At the start, every variable that has a value has its initial one.
    let initial = net.initial_values();
    if let Some((_, first)) = steps.first_mut() {
        *first = shown.substitute(&initial).to_string();
    }
    let answer = prover.probe(&scenario.guard.both(&total.substitute(&initial).negated()));
    Derivation {
        scenario: scenario.id.clone(),
        test_condition: net.process.pre.both(&scenario.written.guard).to_string(),
        steps,
        defining: net.show(&scenario.written.defining),
        holds: if answer.is_never() { Some(true) } else { answer.example().map(|_| false) },
    }
}
