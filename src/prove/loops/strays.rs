//! A fault far down a tangle of loops, where random runs seldom get and unrolling grows too large.

use crate::base::limits::RUN_STEPS;
use crate::logic::{Map, Term};
use crate::prove::runs::Runs;
use crate::prove::status::Status;
use crate::prove::task::Task;
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, Loops, Move, Piece, StateId, Valuation, Walker};
use crate::witness::replay::{Continued, plan};

/// Asks for a run that repeats only the loop at `head` until it breaks what `held` in all samples,
/// and lets that run go on at random.
pub(super) fn search_stray(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    graph: &ControlGraph,
    (head, held): &(StateId, Term),
) -> Option<Status> {
    let others = Piece::loops(&graph.order).into_iter().filter(|found| found.head != *head);
    let others: Map<_, _> = others.map(|found| (found.head, found)).collect();
    let allows =
        |next: &Move| others.get(&next.to).is_none_or(|found| !found.steps.contains(&next.step));
    let summary = Walker::new(task.net, graph, Loops::Unrolled(1), task.symbols)
        .allowing(&allows)
        .summarise();
    let there =
        summary.at_heads.iter().filter(|(marking, _)| **marking == graph.states[*head].marking);
    let broken = Term::or(there.map(|(_, point)| point.reach.both(&point.at(held).negated())));
    let model = prover.find(&broken).example()?;
    let (initial, script) = plan(&task.contract.inputs, &summary, &model)?;
    let run = runs.run(
        task,
        &initial,
        &mut Continued { script, rest: Some(task.generator()) },
        RUN_STEPS / 100,
    );
    runs.record(task, run)
}
