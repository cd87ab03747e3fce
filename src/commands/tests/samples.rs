//! Random runs, for the targets on which the solver gives up, as it may on nested collections.

use rand::seq::IndexedRandom;

use super::CaseFinder;
use crate::exec::{Run, run};
use crate::logic::{Term, work_done};
use crate::prove::task::Task;
use crate::witness::shrink::shrunk;

const TRIES: usize = 600;
const STEPS: usize = 2_000;
const MOST_WORK: usize = 5_000_000;

/// Runs from valid inputs of each scenario, which end or show a fault.
fn samples(task: Task) -> Vec<Run> {
    let (process, mut generator, work) = (&task.net.process, task.generator(), work_done());
    let guards = task.contract.scenarios.iter().map(|own| own.guard.clone());
    let aims = guards.chain([Term::bool(true)]).map(|aim| process.valid_inputs().both(&aim));
    let mut runs = Vec::<Run>::new();
    for (at, aim) in Vec::from_iter(aims).iter().cycle().take(TRIES).enumerate() {
        if work_done().wrapping_sub(work) > MOST_WORK {
            break;
        }
        let near = runs.choose(&mut generator.values.random).filter(|_| at >= TRIES / 2);
        let initial = generator.initial(process, aim, near.map(|own| &own.initial));
        let made = initial.map(|initial| run(task.net, &initial, &mut generator, STEPS));
        runs.extend(made.filter(|own| is_usable(task, own)));
    }
    runs
}

pub fn is_usable(task: Task, run: &Run) -> bool {
    task.is_valid(run) && (run.has_finished() || !run.faults().is_empty())
}

impl CaseFinder<'_> {
    pub(super) fn samples(&self) -> &[Run] {
        self.samples.get_or_init(|| samples(self.task))
    }

    /// A small one of the samples that `is_wanted`.
    pub(super) fn sample(&self, is_wanted: impl Fn(&Run) -> bool) -> Option<Run> {
        let size =
            |run: &Run| run.initial.values().map(|own| own.descendants().len()).sum::<usize>();
        let wanted = self.samples().iter().filter(|run| is_wanted(run));
        let best = wanted.min_by_key(|run| (!run.passes(), size(run)))?;
        let keeps = |run: &Run| {
            is_usable(self.task, run) && run.passes() == best.passes() && is_wanted(run)
        };
        Some(shrunk(self.task.net, best.clone(), keeps))
    }
}
