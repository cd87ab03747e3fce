//! The runs that the interpreter performs for the prover, and those of them that fail.

use super::demands::broken;
use super::status::Status;
use super::task::Task;
use crate::base::limits::RUN_STEPS;
use crate::exec::{self, Chooser, Run};
use crate::logic::State;
use crate::outcome::Code;
use crate::paths::Path;
use crate::solver::Model;
use crate::symbolic::Summary;
use crate::witness::replay::{Continued, plan};
use crate::witness::shrink::shrunk_within;

/// A failing run, with the path that it follows to the end, if it does.
pub struct Failure {
    pub run: Run,
    pub path: Option<Path>,
}

pub struct Runs {
    pub failures: Vec<Failure>,
    /// Failing runs that rest on a guess, one for each guess.
    pub doubtful: Vec<Run>,
    /// What is left for replays, so that long runs cannot add up to a hang.
    pub steps_left: usize,
}

impl Default for Runs {
    fn default() -> Self {
        Self { failures: Vec::new(), doubtful: Vec::new(), steps_left: 2 * RUN_STEPS }
    }
}

impl Runs {
    /// Whether enough faults are known that a further one would not be shown.
    pub fn has_enough(&self, task: Task) -> bool {
        self.failures.len() >= task.options.max_paths.clamp(1, 50)
    }

    pub fn run(
        &mut self,
        task: Task,
        initial: &State,
        chooser: &mut dyn Chooser,
        most: usize,
    ) -> Run {
        // Every run may be as long as the drawing, whatever was spent before.
        let limit = most.min(self.steps_left).max(20 * task.net.transitions.len());
        let run = exec::run(task.net, initial, chooser, limit);
        self.steps_left = self.steps_left.saturating_sub(run.steps.len());
        run
    }

    /// Keeps `run` if it fails from a valid input, and says what it shows.
    pub fn record(&mut self, task: Task, run: Run) -> Option<Status> {
        let (net, paths) = (task.net, task.paths);
        let counts = |fault: &exec::Fault| task.options.must_end || fault.code != Code::EndlessLoop;
        if !run.faults().iter().any(counts) || !task.is_valid(&run) {
            return None;
        }
        let path =
            |run: &Run| run.has_finished().then(|| paths.followed_by(net, &run.steps)).flatten();
        let place = |run: &Run| -> Vec<(Code, _)> {
            run.faults()
                .iter()
                .map(|fault| (fault.code, fault.at.map(|at| net.transitions[at].element)))
                .collect()
        };
        let place = |run: &Run| {
            let broken =
                broken(task, run).into_iter().map(|(own, step)| (own.when, own.holds, step));
            (place(run), broken.collect::<Vec<_>>())
        };
        let (faults, followed, doubt) = (place(&run), path(&run), run.doubt);
        let known = match doubt {
            Some(_) => self.doubtful.iter().any(|other| {
                other.doubt == doubt && (!task.options.thorough || place(other) == faults)
            }),
            None => self
                .failures
                .iter()
                .any(|other| other.path == followed && place(&other.run) == faults),
        };
        if !known {
            let links = followed.as_ref().map(|path| path.links.iter().copied().collect());
            let allowed = |step| links.as_ref().is_none_or(|own| paths.allows(net, own, step));
            let run = shrunk_within(net, run, &allowed, |other| {
                other.doubt == doubt && place(other) == faults && path(other) == followed
            });
            match doubt {
                Some(_) => self.doubtful.push(run),
                None => self.failures.push(Failure { run, path: followed }),
            }
        }
        Some(if doubt.is_some() { Status::Doubtful } else { Status::Refuted })
    }

    /// Performs the run that `model` describes, unless one of its values is irrational.
    pub fn replay(&mut self, task: Task, summary: &Summary, model: &Model) -> Option<Run> {
        let (values, script) = plan(&task.contract.inputs, summary, model)?;
        // Past the end of what a cut loop tells, take any way on: the first one may never leave it.
        let mut chooser =
            Continued { script, rest: (!summary.cuts.is_empty()).then(|| task.generator()) };
        Some(self.run(task, &values, &mut chooser, RUN_STEPS / 2))
    }
}
