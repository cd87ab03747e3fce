//! The proof of one path, step by step, as a report shows it.

use crate::logic::{Term, Var};
use crate::outcome::{Code, Derivation};
use crate::paths::{Path, Stop};
use crate::program::Statement;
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

/// What must hold before `statements` for the assertions and the callees' preconditions among them.
fn demanded(statements: &[Statement], read: impl Iterator<Item = Var> + Clone) -> Term {
    Term::and(statements.iter().enumerate().flat_map(|(at, statement)| match statement {
        Statement::Require {
            code: Code::CallPrecondition | Code::Assertion, condition, ..
        } => pre_assertions(statements.iter().take(at), read.clone(), [condition.clone()]).to_vec(),
        _ => Vec::new(),
    }))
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
            let demanded = demanded(&step.statements, read.clone());
            let before = pre_assertions(&step.statements, read, [shown, total]);
            [shown, total] = before.map(|goal| demanded.both(&goal));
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
