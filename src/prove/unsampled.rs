//! What random samples missed. `tested` needs a sample on each path, and through each guard inside a
//! black box or a call, unless the solver shows that no valid input leads there.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use crate::exec::Run;
use crate::logic::{OrderedMap, Set, Term};
use crate::paths::{Path, Paths};
use crate::prove::activity::Analysis;
use crate::prove::session::{Session, Status};
use crate::solver::Answer;
use crate::symbolic::walk::{Loops, Summary, Walker};
use crate::system::{ElementId, Net, TransitionId};

/// How many paths the solver is asked to find a sample for.
const MOST_AIMED: usize = 1_000;
/// How many gaps a finding names. The first already settles the verdict.
const MOST_NAMED: usize = 3;
const PASSES: usize = 6;

/// Where the samples that passed have been.
#[derive(Default)]
pub struct Visited {
    paths: BTreeMap<BigUint, String>,
    steps: Set<TransitionId>,
    /// How many samples the solver added.
    pub aimed: usize,
}

impl Visited {
    pub fn add(&mut self, net: &Net, paths: &Paths, run: &Run) {
        self.steps
            .extend(run.steps.iter().filter(|&&step| net.transitions[step].branch().is_some()));
        if let Some(path) = paths.followed_by(net, &run.steps) {
            self.paths.entry(path.rank.clone()).or_insert_with(|| path.id());
        }
    }

    pub fn first_paths(&self, most: usize) -> Vec<String> {
        self.paths.values().take(most).cloned().collect()
    }
}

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

impl Session<'_> {
    /// Lets the solver aim a sample at what is not `visited`. Names what then still has none, or says
    /// what a failing sample showed. Without an `analysis`, nothing can be shown infeasible.
    pub fn unsampled(
        &mut self,
        analysis: Option<&Analysis>,
        visited: &mut Visited,
    ) -> Result<Vec<String>, Status> {
        let (net, paths) = (self.net, self.paths);
        if paths.count() > BigUint::from(visited.paths.len() + MOST_AIMED) {
            return Ok(vec![format!("{} of its paths", paths.count() - visited.paths.len())]);
        }
        let mut missed = Vec::new();
        for aim in paths.all().map(Aim::Path) {
            self.close_gap(analysis, &aim, visited, &mut missed)?;
        }
        // Where a path is missed, the guards on it are no news.
        if missed.is_empty() {
            for aim in guarded_flows(net) {
                self.close_gap(analysis, &aim, visited, &mut missed)?;
            }
        }
        Ok(missed)
    }

    fn close_gap(
        &mut self,
        analysis: Option<&Analysis>,
        aim: &Aim,
        visited: &mut Visited,
        missed: &mut Vec<String>,
    ) -> Result<(), Status> {
        if missed.len() == MOST_NAMED || aim.is_met(visited) {
            return Ok(());
        }
        if let Some(analysis) = analysis {
            let (mut summary, condition) = self.runs_to(analysis, aim, Loops::Cut);
            let mut answer = self.prover.probe(&condition.both(&analysis.facts(&summary)));
            if answer.is_never() {
                return Ok(());
            } else if !summary.frames.is_empty() {
                let (unrolled, condition) = self.runs_to(analysis, aim, Loops::Unrolled(PASSES));
                answer = self.prover.probe(&condition.both(&unrolled.ends()));
                summary = unrolled;
            }
            if let Answer::Example(model) = answer
                && let Some(run) = self.replay(&summary, &model)
            {
                if run.passes() && self.is_valid(&run) {
                    visited.add(self.net, self.paths, &run);
                    visited.aimed += 1;
                } else if let Some(status) = self.record(run) {
                    return Err(status);
                }
            }
        }
        if !aim.is_met(visited) {
            missed.push(aim.name(self.net));
        }
        Ok(())
    }

    /// Runs among which are those that meet `aim`, and the condition that one does.
    fn runs_to<'g>(&self, analysis: &Analysis<'g>, aim: &Aim, loops: Loops) -> (Summary<'g>, Term) {
        match aim {
            Aim::Path(path) => self.along(analysis, path, loops),
            Aim::Flow(steps) => {
                let summary =
                    Walker::new(analysis.net, analysis.graph, loops, &self.symbols).summarise();
                let visits =
                    summary.visits.iter().filter(|visit| steps.contains(&visit.passing.step));
                let taken = Term::or(visits.map(|visit| visit.taken.clone()));
                (summary, taken)
            }
        }
    }
}
