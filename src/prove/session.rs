//! What the stages of one activity's verification share, and how an obligation is settled.

use crate::base::limits::RUN_STEPS;
use crate::exec::{Chooser, Ending, Run, run};
use crate::logic::{Evaluator, State, Term, Var};
use crate::model::Activity;
use crate::outcome::{Code, Finding};
use crate::paths::{Path, Paths};
use crate::prove::contract::Contract;
use crate::prove::merge_facts::merge_facts;
use crate::prove::{Method, Options};
use crate::solver::{Answer, Model, OBLIGATION, Proof, Prover};
use crate::symbolic::walk::{Kind, Obligation, Summary, Symbols};
use crate::system::{Net, TransitionId};
use crate::witness::generator::Generator;
use crate::witness::replay::{Continued, plan, unknowns};
use crate::witness::shrink::{shrunk, smallest};

#[derive(Clone, Copy, Debug)]
pub enum Status {
    Proved(Proof),
    Open(Reason),
    /// Only runs that rest on a guess were seen to fail.
    Doubtful,
    Refuted,
}

/// From the least to the most specific.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// The user asked for testing only.
    NotTried,
    GaveUp,
    /// The solver's run does not fail: a summary is too weak.
    NoReplay,
    /// The run could not be replayed, for this reason.
    Abandoned(&'static str),
    Irrational,
    UnmeetableContract(TransitionId),
}

impl Status {
    /// The status of both together.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Refuted, _) | (_, Self::Refuted) => Self::Refuted,
            (Self::Doubtful, _) | (_, Self::Doubtful) => Self::Doubtful,
            (Self::Open(a), Self::Open(b)) => Self::Open(a.max(b)),
            (Self::Proved(_), status) | (status, Self::Proved(_)) => status,
        }
    }

    pub fn is_proved(self) -> bool {
        matches!(self, Self::Proved(_))
    }

    pub fn is_open(self) -> bool {
        matches!(self, Self::Open(_))
    }
}

/// A failing run, with the path that it follows to the end, if it does.
pub struct Failure {
    pub run: Run,
    pub path: Option<Path>,
}

pub struct Session<'a> {
    pub net: &'a Net,
    pub activity: &'a Activity,
    pub options: &'a Options,
    pub paths: &'a Paths,
    pub contract: &'a Contract,
    pub prover: &'a mut Prover,
    pub symbols: Symbols,
    pub failures: Vec<Failure>,
    /// Failing runs that rest on a guess, one for each guess.
    pub doubtful: Vec<Run>,
    pub findings: Vec<Finding>,
    /// What is left for replays, so that long runs cannot add up to a hang.
    pub steps_left: usize,
}

impl Session<'_> {
    pub fn generator(&self) -> Generator {
        let steps = self.net.transitions.rows().flat_map(|step| step.terms());
        Generator::new(
            self.options.seed,
            steps.chain([&self.net.process.pre, &self.net.process.post]),
        )
    }

    /// Whether enough faults are known that a further one would not be shown.
    pub fn has_enough(&self) -> bool {
        self.failures.len() >= self.options.max_paths.clamp(1, 50)
    }

    pub fn run(&mut self, initial: &State, chooser: &mut dyn Chooser, most: usize) -> Run {
        // Every run may be as long as the drawing, whatever was spent before.
        let limit = most.min(self.steps_left).max(20 * self.net.transitions.len());
        let run = run(self.net, initial, chooser, limit);
        self.steps_left = self.steps_left.saturating_sub(run.steps.len());
        run
    }

    pub fn is_valid(&self, run: &Run) -> bool {
        Evaluator::new(&run.initial).holds(&self.net.process.valid_inputs())
    }

    /// Keeps `run` if it fails from a valid input, and says what it shows.
    pub fn record(&mut self, run: Run) -> Option<Status> {
        let (net, paths) = (self.net, self.paths);
        if run.faults().is_empty() || !self.is_valid(&run) {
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
        let (faults, followed, doubt) = (place(&run), path(&run), run.doubt);
        let known = match doubt {
            Some(_) => self.doubtful.iter().any(|other| other.doubt == doubt),
            None => self
                .failures
                .iter()
                .any(|other| other.path == followed && place(&other.run) == faults),
        };
        if !known {
            let run = shrunk(net, run, |other| {
                other.doubt == doubt && place(other) == faults && path(other) == followed
            });
            match doubt {
                Some(_) => self.doubtful.push(run),
                None => self.failures.push(Failure { run, path: followed }),
            }
        }
        Some(if doubt.is_some() { Status::Doubtful } else { Status::Refuted })
    }

    /// The symbols whose values fix a run of `summary`.
    pub fn unknowns(&self, summary: &Summary) -> Vec<Var> {
        unknowns(&self.contract.inputs, summary)
    }

    /// Performs the run that `model` describes, unless one of its values is irrational.
    pub fn replay(&mut self, summary: &Summary, model: &Model) -> Option<Run> {
        let (values, script) = plan(&self.contract.inputs, summary, model)?;
        // Past the end of what a cut loop tells, take any way on: the first one may never leave it.
        let mut chooser =
            Continued { script, rest: (!summary.frames.is_empty()).then(|| self.generator()) };
        Some(self.run(&values, &mut chooser, RUN_STEPS / 2))
    }

    /// Proves all the `obligations`, or settles each that can fail.
    pub fn discharge_all(&mut self, summary: &Summary, obligations: &[Obligation]) -> Status {
        let any = Term::or(obligations.iter().map(|obligation| obligation.fails.clone()));
        if self.options.solver == Method::Random {
            return Status::Open(Reason::NotTried);
        }
        let scope = self.prover.open();
        if self.options.shortcuts.merge_facts {
            merge_facts(self.prover, &any).iter().for_each(|fact| self.prover.assume(fact));
        }
        let topic = self.prover.turn_to(Some(OBLIGATION));
        let together = if obligations.len() == 1 { None } else { self.prover.probe(&any).proof() };
        let mut status = together.map(Status::Proved);
        for obligation in obligations.iter().filter(|_| together.is_none()) {
            let next = self.discharge(summary, obligation);
            status = Some(status.map_or(next, |so_far| so_far.and(next)));
            if matches!(next, Status::Refuted) && self.has_enough() {
                break;
            }
        }
        self.prover.turn_to(topic);
        self.prover.close(scope);
        status.unwrap_or(Status::Open(Reason::GaveUp))
    }

    fn discharge(&mut self, summary: &Summary, obligation: &Obligation) -> Status {
        let model = match self.prover.find(&obligation.fails) {
            Answer::Never(proof) => return Status::Proved(proof),
            Answer::GaveUp => return Status::Open(Reason::GaveUp),
            Answer::Example(model) => model,
        };
        let surely = obligation.fails.both(&obligation.sure);
        let sure =
            (surely != obligation.fails).then(|| self.prover.find(&surely).example()).flatten();
        let (condition, model) = sure.map_or((&obligation.fails, model), |model| (&surely, model));
        let unknowns = self.unknowns(summary);
        let model = smallest(self.prover, condition, &unknowns, model);
        let Some(run) = self.replay(summary, &model) else {
            return Status::Open(if summary.frames.is_empty() {
                Reason::Irrational
            } else {
                Reason::NoReplay
            });
        };
        let reason = match (obligation.kind, &run.ending) {
            (Kind::Contract(step), _) => Reason::UnmeetableContract(step),
            (_, Ending::Abandoned(cause)) if summary.frames.is_empty() => Reason::Abandoned(cause),
            _ => Reason::NoReplay,
        };
        self.record(run).unwrap_or(Status::Open(reason))
    }

    /// The obligations on the final state of `summary`.
    pub fn final_obligations(&self, summary: &Summary) -> Vec<Obligation> {
        let Contract { post, invariants, types, .. } = self.contract;
        let obligations =
            [post, invariants, types].map(|goal| summary.on_ending(&summary.at_end(goal)));
        obligations.into_iter().filter(|obligation| !obligation.fails.is(false)).collect()
    }

    /// Settles the final state. A gap in the specification and a wrong result are separate faults.
    pub fn discharge_end(&mut self, summary: &Summary) -> Status {
        let known = self.failures.len();
        let status = self.discharge_all(summary, &self.final_obligations(summary));
        let found: Vec<Code> = self
            .failures
            .iter()
            .skip(known)
            .flat_map(|failure| failure.run.faults())
            .map(|fault| fault.code)
            .collect();
        let others =
            match (found.contains(&Code::Postcondition), found.contains(&Code::UnmatchedPath)) {
                (true, false) => self.contract.covered().negated(),
                (false, true) => self.contract.covered(),
                _ => return status,
            };
        let mut obligation = summary.on_ending(&summary.at_end(&self.contract.post));
        obligation.fails = others.both(&obligation.fails);
        status.and(self.discharge_all(summary, &[obligation]))
    }
}
