//! The single things that a process demands of a final state. Each can be broken on its own.

use super::task::Task;
use crate::exec::Run;
use crate::logic::{Evaluator, Term};
use crate::outcome::Aspect;
use crate::system::TransitionId;
use crate::witness::blame;
use crate::witness::scenario::Live;

pub struct Demand<'t> {
    /// The scenario that it is a part of.
    pub scenario: Option<&'t Live>,
    /// Over the initial state.
    pub when: Term,
    pub holds: Term,
}

fn parts(scenario: &Live) -> impl Iterator<Item = Demand<'_>> {
    let part = |holds| Demand { scenario: Some(scenario), when: scenario.guard.clone(), holds };
    scenario.written.defining.conjuncts().into_iter().map(part)
}

/// The module's invariants, and the types of the results.
fn general<'t>(task: Task<'t>) -> impl Iterator<Item = Demand<'t>> {
    let process = &task.net.process;
    let results = process.variables.iter().filter(|own| own.is_result());
    let types = results.map(|own| own.ty.admits(own.current.term()));
    let all = process.invariants.iter().map(|own| own.after.clone()).chain(types);
    all.map(|holds| Demand { scenario: None, when: Term::bool(true), holds })
}

pub fn demands(task: Task) -> Vec<Demand> {
    let gap = Demand {
        scenario: None,
        when: task.contract.covered().negated(),
        holds: Term::bool(false),
    };
    task.contract.scenarios.iter().flat_map(parts).chain(general(task)).chain([gap]).collect()
}

/// The demands that the finished `run` breaks, each with the step that last set one of its results.
/// There are none unless the work is thorough.
pub fn broken<'t>(task: Task<'t>, run: &Run) -> Vec<(Demand<'t>, Option<TransitionId>)> {
    if !task.options.thorough || !run.has_finished() {
        return Vec::new();
    }
    let mut evaluator = Evaluator::new(&run.state);
    let all =
        task.contract.scenarios_of(&run.initial).into_iter().flat_map(parts).chain(general(task));
    let with_writer = |own: Demand<'t>| {
        let step = blame::wrong_result(task.net, run, &own.holds).step;
        (own, step)
    };
    all.filter(|own| !evaluator.holds(&own.holds)).map(with_writer).collect()
}

/// The parts of scenarios that `run` breaks. A wrong turn, if that is `blamed`, is the cause of all.
pub fn aspects(task: Task, run: &Run, blamed: Option<TransitionId>) -> Vec<Aspect> {
    let turn = blamed.filter(|&step| task.net.transitions[step].branch().is_some());
    let aspect = |(demand, writer): (Demand, Option<TransitionId>)| {
        Some(Aspect {
            element: turn.or(writer).map(|step| task.net.element_of(step).id.clone()),
            about: Aspect::scenario(&demand.scenario?.written.guard, &demand.holds),
        })
    };
    broken(task, run).into_iter().filter_map(aspect).collect()
}
