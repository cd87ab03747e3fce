//! The proof of one path, step by step, as a report shows it.

use crate::base::text::joined;
use crate::logic::{OrderedSet, Term, Var};
use crate::outcome::{Code, Derivation};
use crate::paths::{Path, Stop};
use crate::program::Statement;
use crate::prove::task::Task;
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, Summary, pre_assertions};
use crate::system::{Net, Role, Transition};
use crate::witness::scenario::Live;

/// In a path of more steps, the assertions before one of more bytes may be abridged.
const FEW_STEPS: usize = 40;
const LONG: usize = 120;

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

/// The assertion before `step`, said by how it comes from the one after it.
fn rule(
    net: &Net,
    step: &Transition,
    read: impl Iterator<Item = Var> + Clone,
    demanded: &Term,
) -> String {
    let change = |var: &Var| {
        let [value] = pre_assertions(&step.statements, read.clone(), [var.term().clone()]);
        (value != *var.term()).then(|| format!("{} for {}", net.show(&value), var.term()))
    };
    let changes =
        joined(OrderedSet::from_iter(step.written()).into_iter().filter_map(change), ", ");
    let mut text = "the next assertion".to_owned();
    if !changes.is_empty() {
        text += &format!(" with {changes}");
    }
    if !demanded.is(true) {
        text += &format!("; and {}", net.show(demanded));
    }
    text
}

/// Hoare's rules, applied backwards. What is checked is the assertion that they arrive at.
/// INVARIANT: `prover` assumes that the run follows the path of `summary`.
pub fn derivation(
    task: Task,
    prover: &mut Prover,
    summary: &Summary,
    scenario: &Live,
) -> Derivation {
    let net = task.net;
    // The reader sees the condition as it was written, and the solver its total reading.
    let (mut shown, mut total) = (scenario.written.defining.clone(), scenario.defining.clone());
    let (mut steps, mut is_long) = (Vec::new(), false);
    let may_abridge = task.options.abridges && summary.visits.len() > FEW_STEPS;
    for visit in summary.visits.iter().rev() {
        for id in visit.passing.steps().rev() {
            let (step, element) = (&net.transitions[id], net.element_of(id));
            let read = visit.choices.iter().flat_map(|choice| &choice.symbols).cloned();
            let demanded = demanded(&step.statements, read.clone());
            let before = pre_assertions(&step.statements, read.clone(), [shown, total]);
            [shown, total] = before.map(|goal| demanded.both(&goal));
            let label = match step.branch() {
                _ if step.role == Role::Silent => continue,
                Some(branch) if !branch.text.is_empty() => {
                    format!("{} [{}]", element.label, branch.text)
                }
                _ => element.label.clone(),
            };
            let text = if is_long { rule(net, step, read, &demanded) } else { net.show(&shown) };
            is_long |= may_abridge && text.len() > LONG;
            steps.push((label, text));
        }
    }
    steps.reverse();
    // At the start, every variable that has a value has its initial one.
    let initial = net.initial_values();
    let answer = prover.probe(&scenario.guard.both(&total.substitute(&initial).negated()));
    if let Some((_, first)) = steps.first_mut().filter(|_| !is_long || !answer.is_never()) {
        *first = shown.substitute(&initial).to_string();
    }
    Derivation {
        scenario: scenario.id.clone(),
        test_condition: net.process.pre.both(&scenario.written.guard).to_string(),
        steps,
        defining: net.show(&scenario.written.defining),
        holds: if answer.is_never() { Some(true) } else { answer.example().map(|_| false) },
    }
}
