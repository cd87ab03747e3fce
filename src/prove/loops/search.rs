//! Looking for faults by unrolling, and for runs that never end.

use super::proof::LoopProof;
use super::termination::Ends;
use crate::logic::Term;
use crate::prove::discharge::{discharge_all, discharge_end};
use crate::prove::runs::Runs;
use crate::prove::sampling::sample_randomly;
use crate::prove::status::{Reason, Status};
use crate::prove::task::Task;
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, Loops, Summary};
use crate::witness::shrink::smallest;

/// Unrolls further and further, up to `most` passes. Gives the passes that no run exceeds, if
/// it finds that there is such a number and that no run fails.
pub(super) fn search(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    graph: &ControlGraph,
    most: usize,
    proof: &mut LoopProof,
) -> Option<usize> {
    let depths = std::iter::successors(Some(most.min(1)), |&passes| {
        (passes < most).then(|| passes.saturating_mul(3).min(most))
    });
    let (known, mut deepest) = (proof.bound, None);
    for passes in depths.filter(|&passes| Some(passes) > known) {
        let summary = task.summarise(graph, Loops::Unrolled(passes));
        // Where only the end of a loop is in question, a large formula is not worth its time.
        if summary.truncated || proof.status.is_proved() && summary.visits.len() > 500 {
            break;
        }
        let status = match proof.status {
            Status::Proved(_) => proof.status,
            _ => discharge_all(task, prover, runs, &summary, &summary.obligations)
                .and(discharge_end(task, prover, runs, &summary)),
        };
        match status {
            Status::Proved(_)
                if prover.probe(&Term::or(summary.beyond.iter().cloned())).is_never() =>
            {
                proof.status = status;
                return Some(passes);
            }
            Status::Proved(_) => (proof.bound, deepest) = (Some(passes), Some(summary)),
            // A sure fault may lie deeper than a doubtful one.
            Status::Doubtful => proof.status = status,
            Status::Open(Reason::GaveUp) => break,
            Status::Open(_) | Status::Refuted => {
                proof.status = proof.status.and(status);
                break;
            }
        }
    }
    if let Some(summary) = deepest.filter(|_| proof.status.is_open()) {
        let unreached = task
            .contract
            .scenarios
            .iter()
            .filter(|scenario| !completes(task, prover, runs, &summary, &scenario.guard));
        proof.unreached = unreached.map(|scenario| scenario.id.clone()).collect();
    }
    None
}

/// Whether some run of `summary` from an input with `guard` can be replayed to a good end.
fn completes(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    summary: &Summary,
    guard: &Term,
) -> bool {
    let model = prover.probe(&guard.both(&summary.ends())).example();
    model.and_then(|model| runs.replay(task, summary, &model)).is_some_and(|run| run.passes())
}

/// Looks for a run that repeats a state within so many `steps`. Tries inputs on which a pass may
/// change nothing, then inputs that go on for long, then any.
pub(super) fn search_endless(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    (graph, summary): (&ControlGraph, &Summary),
    endings: &[Option<Ends>],
    steps: usize,
) {
    let is_nested = summary.cuts.iter().any(|cut| cut.depth > 0);
    let passes = Loops::Unrolled(if is_nested { 1 } else { 6 });
    let unrolled = task.summarise(graph, passes);
    let unproved = summary.cuts.iter().zip(endings).filter(|(_, ends)| ends.is_none());
    let idle = unproved.filter_map(|(cut, _)| {
        let (repeats, back) = cut.back.as_ref()?;
        let same =
            cut.found.written.iter().map(|var| back.value(var).equals(&cut.inside.value(var)));
        Some((summary, repeats.both(&Term::and(same))))
    });
    for (summary, condition) in
        idle.take(5).chain([(&unrolled, Term::or(unrolled.beyond.iter().cloned()))])
    {
        let Some(model) = prover.probe(&condition).example() else { continue };
        let unknowns = task.unknowns(summary);
        let model = smallest(prover, &condition, &unknowns, model);
        let saved = std::mem::replace(&mut runs.steps_left, steps);
        let run = runs.replay(task, summary, &model);
        runs.steps_left = saved;
        if run.and_then(|run| runs.record(task, run)).is_some() {
            return;
        }
    }
    if task.options.solver == crate::prove::Method::Auto && !prover.is_exhausted() {
        sample_randomly(task, prover, runs, task.options.samples.min(steps / 1_200), &[]);
    }
}
