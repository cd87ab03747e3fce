//! Whether a slip that passes changes a result.

use super::{Fate, trials};
use crate::commands::slips::Slip;
use crate::exec::{Run, Script, initial_values};
use crate::explore::{Dependence, Schedule, control_graph};
use crate::logic::{State, Term, Var};
use crate::outcome::{Survivor, Values};
use crate::prove::merge_facts::aligned;
use crate::prove::runs::Runs;
use crate::prove::task::Task;
use crate::solver::{Answer, Prover};
use crate::symbolic::{ControlGraph, Loops, Summary, Symbols, Walker};
use crate::system::Net;
use crate::witness::shrink::smallest;

const PASSES: usize = 4;

/// The activity with or without a slip.
pub struct Version<'a> {
    pub net: &'a Net,
    pub summary: Summary<'a>,
}

impl<'a> Version<'a> {
    pub fn graph(net: &Net, prover: &mut Prover) -> Option<ControlGraph> {
        let most = 2_000 + net.transitions.len();
        control_graph(&mut Dependence::new(net), Schedule::LoopsInTurn, most, prover).ok()
    }

    pub fn of(net: &'a Net, graph: &'a ControlGraph) -> Self {
        // Each numbers its symbols from 0, so the same choice has the same symbol in both.
        let walker = Walker::new(net, graph, Loops::Unrolled(PASSES), &Symbols::default());
        Self { net, summary: walker.summarise() }
    }
}

fn results(net: &Net) -> impl Iterator<Item = &Var> {
    net.process.variables.iter().filter(|own| own.is_result()).map(|own| &own.current)
}

/// Looks for an input and choices with which the two end differently, first among the `likely` inputs.
pub fn effect(
    task: Task,
    prover: &mut Prover,
    [original, mutant]: [&Version; 2],
    likely: &[State],
    slip: &Slip,
) -> Option<Fate> {
    // A choice means the same in both only where the solver has paired them.
    if original.summary.open.is_empty() && mutant.summary.open.is_empty() {
        let differing =
            |input| survivor(task, [original, mutant].map(|own| trials::run(own.net, input)), slip);
        if let Some(fate) = likely.iter().find_map(differing) {
            return Some(fate);
        }
    }
    let mut parts = [original, mutant].map(|Version { net, summary }| {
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
    let differs =
        Term::and([original.summary.ends(), mutant.summary.ends(), Term::and(same).negated()]);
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
