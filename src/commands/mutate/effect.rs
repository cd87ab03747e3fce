//! Whether a slip that passes changes a result.

use super::trials;
use super::version::Version;
use crate::commands::slips::Slip;
use crate::exec::{Run, Script, initial_values};
use crate::logic::{State, Term, Var};
use crate::outcome::{Survivor, Values};
use crate::prove::merge_facts::aligned;
use crate::prove::runs::Runs;
use crate::prove::task::Task;
use crate::solver::{Answer, Prover};
use crate::system::Net;
use crate::witness::shrink::smallest;

pub enum Fate {
    Caught,
    Harmless,
    Survives(Box<Survivor>),
}

fn results(net: &Net) -> impl Iterator<Item = &Var> {
    net.process.variables.iter().filter(|own| own.is_result()).map(|own| &own.current)
}

/// The first of `inputs` on which the two end differently.
pub fn seen(task: Task, versions: [&Version; 2], inputs: &[State], slip: &Slip) -> Option<Fate> {
    // A choice means the same in both only where the solver has paired them.
    if versions.iter().any(|own| !own.summary.open.is_empty()) {
        return None;
    }
    let runs = |input| versions.map(|own| trials::run(own.net, input));
    inputs.iter().find_map(|input| survivor(task, runs(input), slip))
}

/// Whether the mutant always ends as the original does, so that it needs no proof of its own.
pub fn is_alike(task: Task, versions @ [original, mutant]: [&Version; 2]) -> bool {
    let is_plain = |Version { net, summary }: &Version| {
        summary.open.is_empty()
            && summary.at_heads.is_empty()
            && net.notes.reservations.is_empty()
            && net.notes.unexplained.is_empty()
    };
    if !is_plain(original) || !is_plain(mutant) {
        return false;
    }
    let prover = &mut prover(task);
    let safe = mutant.summary.obligations.iter().map(|own| own.fails.negated());
    let alike = [original.summary.ends(), mutant.summary.ends(), same(prover, versions)];
    prover.confirms(&Term::and(safe.chain(alike)))
}

/// One with its own budget, which assumes the valid inputs.
pub fn prover(task: Task) -> Prover {
    let mut prover = Prover::new(task.options.effort);
    prover.assume(&task.net.process.valid_inputs());
    prover
}

/// That both have the same results.
fn same(prover: &mut Prover, versions: [&Version; 2]) -> Term {
    let mut parts = versions.map(|Version { net, summary }| {
        let each = results(net).flat_map(|var| [var.has_value(), var.term().clone()]);
        Vec::from_iter(each.map(|term| summary.at_end(&term)))
    });
    let [before, after] = &mut parts;
    aligned(prover, before, after);
    let equal = |a: &Term, b: &Term| if a == b { Term::bool(true) } else { a.equals(b) };
    let same = before.as_chunks().0.iter().zip(after.as_chunks().0).map(
        |([was_set, was], [is_set, is])| {
            equal(was_set, is_set).both(&is_set.implies(&equal(was, is)))
        },
    );
    Term::and(same)
}

/// Looks for an input and choices with which the two end differently.
pub fn effect(
    task: Task,
    versions @ [original, mutant]: [&Version; 2],
    slip: &Slip,
) -> Option<Fate> {
    let prover = &mut prover(task);
    let differs = same(prover, versions).negated();
    let differs = Term::and([original.summary.ends(), mutant.summary.ends(), differs]);
    let model = match prover.find(&differs) {
        Answer::Never(_) => return Some(Fate::Harmless),
        answer => smallest(prover, &differs, &task.contract.inputs, answer.example()?),
    };
    let slipped =
        Runs::default().replay(Task { net: mutant.net, ..task }, &mutant.summary, &model)?;
    let script = &mut Script::from(&slipped.witness);
    survivor(
        task,
        [crate::exec::run(original.net, &slipped.initial, script, 100_000), slipped],
        slip,
    )
}

/// What to say of two runs from one input, if both end and have different results.
fn survivor(task: Task, [right, slipped]: [Run; 2], slip: &Slip) -> Option<Fate> {
    let var = results(task.net).find(|var| {
        right.has_finished() && slipped.passes() && right.state.get(*var) != slipped.state.get(*var)
    })?;
    let scenarios = task.contract.scenarios_of(&slipped.initial).into_iter();
    Some(Fate::Survives(Box::new(Survivor {
        node: slip.at.clone(),
        slip: slip.description.clone(),
        variable: var.name().to_owned(),
        scenarios: scenarios.map(|scenario| scenario.id.clone()).collect(),
        given: initial_values(&task.net.process, &slipped.initial),
        results: [&right, &slipped].map(|run| {
            Values(vec![(
                var.name().to_owned(),
                run.state.get(var).map(|value| var.ty().labelled(value)),
            )])
        }),
    })))
}
