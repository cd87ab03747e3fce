//! What random samples missed. `tested` needs a sample on each path, and through each guard inside a
//! black box or a call, unless the solver shows that no valid input leads there.

use num_bigint::BigUint;

use crate::logic::{OrderedMap, Term};
use crate::paths::Path;
use crate::prove::analysis::{Analysis, along};
use crate::prove::runs::Runs;
use crate::prove::sampling::{Sampled, Visited, sample_randomly};
use crate::prove::status::Status;
use crate::prove::task::Task;
use crate::solver::{Answer, Prover};
use crate::symbolic::{Loops, Summary, Walker};
use crate::system::{ElementId, Net, TransitionId};

/// How many paths the solver is asked to find a sample for.
const MOST_AIMED: usize = 1_000;
/// How many gaps a finding names. The first already settles the verdict.
const MOST_NAMED: usize = 3;
const PASSES: usize = 6;

enum Aim {
    Path(Path),
    /// The steps that take one guarded flow.
    Flow(Vec<TransitionId>),
}

impl Aim {
    fn is_met(&self, visited: &Visited) -> bool {
        match self {
            Self::Path(path) => visited.paths.contains_key(&path.rank),
            Self::Flow(steps) => steps.iter().any(|step| visited.steps.contains(step)),
        }
    }

    fn name(&self, net: &Net) -> String {
        match self {
            Self::Path(path) => format!("path {}", path.id()),
            Self::Flow(steps) => {
                let named = steps.iter().find_map(|&step| {
                    let (branch, element) = (net.transitions[step].branch()?, net.element_of(step));
                    Some(format!("[{}] of {}", branch.text, element.description))
                });
                named.unwrap_or_default()
            }
        }
    }
}

fn guarded_flows(net: &Net) -> impl Iterator<Item = Aim> {
    let mut flows: OrderedMap<(ElementId, &str), Vec<TransitionId>> = OrderedMap::default();
    for (id, step) in net.transitions.iter().filter(|(_, step)| !step.guard.is(true)) {
        if let Some(branch) = step.branch() {
            flows.entry((step.element, &branch.flow)).or_default().push(id);
        }
    }
    flows.into_values().map(Aim::Flow)
}

/// Random samples, and then one for each path and guard that those missed.
pub fn sample_everywhere(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    analysis: Option<&Analysis>,
    narrow: &[Term],
) -> Sampled {
    let mut sampled = sample_randomly(task, prover, runs, task.options.samples, narrow);
    if sampled.failure.is_some() || sampled.summary.samples == 0 || !sampled.unreached.is_empty() {
        return sampled;
    }
    match unsampled(task, prover, runs, analysis, &mut sampled.visited) {
        Ok(missed) => sampled.unreached = missed,
        Err(status) => sampled.failure = Some(status),
    }
    sampled.summary.samples += sampled.visited.aimed;
    sampled.summary.paths = sampled.visited.first_paths(task.options.max_paths);
    sampled
}

/// Lets the solver aim a sample at what is not `visited`. Names what then still has none, or says
/// what a failing sample showed. Without an `analysis`, nothing can be shown infeasible.
fn unsampled(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    analysis: Option<&Analysis>,
    visited: &mut Visited,
) -> Result<Vec<String>, Status> {
    let (net, paths) = (task.net, task.paths);
    if paths.count() > BigUint::from(visited.paths.len() + MOST_AIMED) {
        return Ok(vec![format!("{} of its paths", paths.count() - visited.paths.len())]);
    }
    let mut missed = Vec::new();
    for aim in paths.all().map(Aim::Path) {
        close_gap(task, prover, runs, analysis, &aim, visited, &mut missed)?;
    }
    // Where a path is missed, the guards on it are no news.
    if missed.is_empty() {
        for aim in guarded_flows(net) {
            close_gap(task, prover, runs, analysis, &aim, visited, &mut missed)?;
        }
    }
    Ok(missed)
}

fn close_gap(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    analysis: Option<&Analysis>,
    aim: &Aim,
    visited: &mut Visited,
    missed: &mut Vec<String>,
) -> Result<(), Status> {
    if missed.len() == MOST_NAMED || aim.is_met(visited) {
        return Ok(());
    }
    if let Some(analysis) = analysis {
        let (mut summary, condition) = runs_to(task, analysis, aim, Loops::Cut);
        let mut answer = prover.probe(&condition.both(&analysis.facts(&summary)));
        if answer.is_never() {
            return Ok(());
        } else if !summary.cuts.is_empty() {
            let (unrolled, condition) = runs_to(task, analysis, aim, Loops::Unrolled(PASSES));
            answer = prover.probe(&condition.both(&unrolled.ends()));
            summary = unrolled;
        }
        if let Answer::Example(model) = answer
            && let Some(run) = runs.replay(task, &summary, &model)
        {
            if run.passes() && task.is_valid(&run) {
                visited.add(task.net, task.paths, &run);
                visited.aimed += 1;
            } else if let Some(status) = runs.record(task, run) {
                return Err(status);
            }
        }
    }
    if !aim.is_met(visited) {
        missed.push(aim.name(task.net));
    }
    Ok(())
}

/// Runs among which are those that meet `aim`, and the condition that one does.
fn runs_to<'g>(
    task: Task,
    analysis: &Analysis<'g>,
    aim: &Aim,
    loops: Loops,
) -> (Summary<'g>, Term) {
    match aim {
        Aim::Path(path) => along(task, analysis, path, loops),
        Aim::Flow(steps) => {
            let summary =
                Walker::new(analysis.net, analysis.graph, loops, task.symbols).summarise();
            let visits = summary.visits.iter().filter(|visit| steps.contains(&visit.passing.step));
            let taken = Term::or(visits.map(|visit| visit.taken.clone()));
            (summary, taken)
        }
    }
}
