//! Which steps some run is known to reach.

use super::samples::Sample;
use crate::base::limits::CONTROL_STATES;
use crate::explore::{Dependence, Schedule, control_graph};
use crate::logic::{OrderedMap, OrderedSet, Set, Term, Var};
use crate::model::edit::is_added;
use crate::program::Statement;
use crate::solver::Prover;
use crate::symbolic::{Loops, Piece, Symbols, Walker};
use crate::system::{Net, Role, Transition, TransitionId};

/// The ids of the steps of `net`, those of its callees too.
pub fn steps(net: &Net) -> OrderedSet<String> {
    let elements = net.transitions.rows().map(|step| (step, &net.elements[step.element]));
    let steps = elements.filter(|(step, element)| step.role == Role::Action || element.opens_call);
    steps.map(|(_, element)| element.id.clone()).collect()
}

/// Those of `wanted` to which no run was found. The precondition is not assumed: a step that
/// rejects input is reachable.
pub fn unreached(
    net: &Net,
    mut wanted: OrderedSet<String>,
    samples: &[Sample],
    effort: f64,
) -> OrderedSet<String> {
    for sample in samples {
        if wanted.is_empty() {
            return wanted;
        }
        for element in sample.play(net, true).passed {
            wanted.swap_remove(&net.elements[element].id);
        }
    }
    if wanted.is_empty() {
        return wanted;
    }
    let mut prover = Prover::new(effort);
    prover.assume(&net.process.well_formed());
    let dependence = &mut Dependence::new(net);
    let Ok(graph) = control_graph(dependence, Schedule::Reduced, CONTROL_STATES, &mut prover)
    else {
        return wanted;
    };
    // Each level of nesting multiplies the size of an unrolled formula.
    let depths: &[usize] =
        match Piece::loops(&graph.order).iter().map(|own| Piece::loops(&own.body).len()).max() {
            None => &[2],
            Some(..3) => &[2, 8],
            Some(_) => &[1],
        };
    for &passes in depths {
        let symbols = Symbols::default();
        let summary = Walker::new(net, &graph, Loops::Unrolled(passes), &symbols).summarise();
        let mut ways: OrderedMap<&String, Vec<Term>> = OrderedMap::default();
        for visit in &summary.visits {
            let ids = visit.passing.steps().map(|step| &net.element_of(step).id);
            for id in ids.filter(|id| wanted.contains(*id)) {
                ways.entry(id).or_default().push(visit.taken.clone());
            }
        }
        for (id, taken) in ways {
            if prover.probe(&Term::or(taken)).example().is_some() {
                wanted.swap_remove(id);
            }
        }
        if wanted.is_empty() {
            break;
        }
    }
    wanted
}

/// Whether an added action overwrites, on every way and before anything reads it, what another step
/// assigns. That step is then as good as unreachable, and the assignment was not missing but wrong.
pub fn overrules(net: &Net) -> bool {
    let is_new = |step: TransitionId| is_added(&net.element_of(step).id);
    let next = |step: TransitionId| {
        net.transitions[step].gives.iter().flat_map(|&place| net.places[place].takers.clone())
    };
    let is_overwritten = |from: TransitionId, var: &Var| {
        let (mut pending, mut seen) = (vec![from], Set::default());
        while let Some(step) = pending.pop() {
            if next(step).next().is_none() {
                return false;
            }
            for later in next(step).filter(|&later| seen.insert(later)) {
                let writes = net.transitions[later].written().any(|own| own == var);
                if reads_first(&net.transitions[later], var) || writes && !is_new(later) {
                    return false;
                }
                pending.extend((!writes).then_some(later));
            }
        }
        true
    };
    let (new, old): (Vec<_>, Vec<_>) = net.transitions.ids().partition(|&step| is_new(step));
    let written: Set<&Var> = new.iter().flat_map(|&step| net.transitions[step].written()).collect();
    old.into_iter().any(|step| {
        net.transitions[step]
            .written()
            .any(|var| written.contains(var) && is_overwritten(step, var))
    })
}

/// Whether `step` reads `var` before it assigns it.
fn reads_first(step: &Transition, var: &Var) -> bool {
    let first = step.statements.iter().position(|own| own.written().contains(&var));
    let before = step.statements.iter().take(first.map_or(usize::MAX, |at| at + 1));
    let terms = before.flat_map(Statement::terms).chain([&step.guard]);
    Term::subterms(terms).contains(&var.term())
}
