//! The faults beside those that have settled the verdict. A gate needs them all, since some may be known.

use super::Method;
use super::demands::{Demand, demands};
use super::discharge::discharge_all;
use super::runs::Runs;
use super::task::Task;
use crate::exec::Run;
use crate::logic::{Set, Term};
use crate::solver::{Answer, Prover, is_hard};
use crate::symbolic::{ControlGraph, Loops, Summary};
use crate::system::TransitionId;
use crate::witness::blame;
use crate::witness::shrink::smallest;

/// The passes of each loop that are searched, in turn.
const DEPTHS: [usize; 3] = [2, 8, 32];
const MOST_RUNS: usize = 300;

/// Records a run for each step that fails, and for each demand with each element that breaks it.
/// Says whether those are all.
pub fn look_further(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    graph: &ControlGraph,
) -> bool {
    if task.options.solver == Method::Random {
        return false;
    } else if !graph.has_loops() {
        return exhaust(task, prover, runs, &task.summarise(graph, Loops::Cut));
    }
    for passes in DEPTHS {
        let summary = task.summarise(graph, Loops::Unrolled(passes.min(task.options.unroll)));
        if summary.truncated || !exhaust(task, prover, runs, &summary) {
            return false;
        } else if prover.probe(&Term::or(summary.beyond.iter().cloned())).is_never() {
            return true;
        }
    }
    false
}

fn exhaust(task: Task, prover: &mut Prover, runs: &mut Runs, summary: &Summary) -> bool {
    let mut is_complete = true;
    if !prover.probe(&Term::or(summary.obligations.iter().map(|own| own.fails.clone()))).is_never()
    {
        for one in summary.obligations.chunks(1) {
            is_complete &= !discharge_all(task, prover, runs, summary, one).is_open();
        }
    }
    let fails = Term::or(task.final_obligations(summary).into_iter().map(|own| own.fails));
    let mut open = Vec::new();
    for own in demands(task) {
        let breach = own.when.both(&summary.at_end(&own.holds.is_true()).negated());
        open.push((own, breach));
    }
    // A run that rests on a guess must not stand for one that does not.
    let mut rounds = vec![fails.both(&summary.sure), fails];
    rounds.dedup();
    for fails in rounds {
        is_complete &= each_breach(task, prover, runs, summary, &fails, &mut open);
    }
    is_complete
}

/// Takes from the `open` breaches each run that is like one that was found, until none is left.
fn each_breach(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    summary: &Summary,
    fails: &Term,
    open: &mut [(Demand, Term)],
) -> bool {
    for _ in 0..MOST_RUNS {
        let goal = fails.both(&Term::or(open.iter().map(|(_, breach)| breach.clone())));
        // An unrolled loop is only searched, so it is not worth the budget of a proof.
        let ask = if summary.at_heads.is_empty() || !goal.has_data() && !is_hard(&goal) {
            Prover::find
        } else {
            Prover::probe
        };
        let model = match ask(prover, &goal) {
            Answer::Example(model) => smallest(prover, &goal, &task.unknowns(summary), model),
            other => return other.is_never(),
        };
        let Some(run) = runs.replay(task, summary, &model) else { return false };
        let mut has_advanced = false;
        for (demand, breach) in open.iter_mut().filter(|own| model.truth(&own.1) != Some(false)) {
            let alike = blamed_alike(task, summary, &run, demand);
            has_advanced |= model.truth(&alike) != Some(false);
            *breach = breach.both(&alike.negated());
        }
        if runs.record(task, run).is_none() || !has_advanced {
            return false;
        }
    }
    false
}

/// That a run has the same last word on the `demand` as `run`, and takes the same wrong turn.
fn blamed_alike(task: Task, summary: &Summary, run: &Run, demand: &Demand) -> Term {
    let net = task.net;
    let vars: Set<_> = demand.holds.vars().into_iter().collect();
    let writes =
        |step: &TransitionId| net.transitions[*step].written().any(|var| vars.contains(var));
    let last = run.steps.iter().copied().rfind(writes);
    let mut is_last = Term::bool(last.is_none());
    for visit in &summary.visits {
        is_last = match visit.passing.steps().rfind(writes) {
            None => is_last,
            step if step == last => Term::or([visit.taken.clone(), is_last]),
            _ => visit.taken.negated().both(&is_last),
        };
    }
    let turn = demand.scenario.and_then(|own| blame::broken_scenario(net, run, own).step);
    let Some(turn) = turn.filter(|&step| net.transitions[step].branch().is_some()) else {
        return is_last;
    };
    let visits = summary.visits.iter().filter(|own| own.passing.steps().any(|step| step == turn));
    is_last.both(&Term::or(visits.map(|own| own.taken.clone())))
}
