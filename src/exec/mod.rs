//! The concrete interpreter. It shares the net and its firing rule with the prover, but evaluates
//! data on its own, so that a replay is a second opinion.

mod chooser;
mod enactment;
mod judge;
mod machine;
mod performance;
mod reach;
mod signals;
mod simulation;
mod trace;
mod variations;
mod waits;

pub use chooser::{Chooser, Request, Script};
pub use enactment::{Enacted, Enactment, History};
pub use machine::{Machine, UNFIT, run};
pub use performance::{Decider, Message};
pub use reach::{Explored, Halt, Listing, Reach};
pub use simulation::{Conditions, LONG, Mishap, Offer, REPEATS, Simulation, Taken};
pub use trace::{initial_values, step_shown, values_in, values_of};
pub use variations::{Candidates, Snapshot, Variations};

use crate::logic::{Evaluator, State, Stop, Term};
use crate::outcome::{Code, Witness};
use crate::system::{Marking, Net, TransitionId};

/// A run that was performed. Only the interpreter makes one.
#[derive(Clone, Debug)]
#[allow(clippy::manual_non_exhaustive, reason = "that would not bind this crate")]
pub struct Run {
    /// By the symbols for initial values.
    pub initial: State,
    pub steps: Vec<TransitionId>,
    pub witness: Witness,
    pub state: State,
    pub marking: Marking,
    pub ending: Ending,
    /// The first step that rests on a guess.
    pub doubt: Option<TransitionId>,
    _performed: (),
}

#[derive(Clone, Debug)]
pub enum Ending {
    /// No token is left. The faults are those of the final state.
    Finished(Vec<Fault>),
    Failed(Fault),
    /// The run could not be continued, for this reason, and shows nothing.
    Abandoned(&'static str),
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub code: Code,
    /// The step that failed, or the one that a token waits for.
    pub at: Option<TransitionId>,
    /// What was required.
    pub required: String,
    pub stop: Option<Stop>,
    /// What keeps a run from ending, if it repeats no state.
    pub trap: Option<Box<Trap>>,
}

/// States at a loop's head from which, as the solver has proved, no choice or input leads out.
#[derive(Clone, Debug)]
pub struct Trap {
    pub set: Term,
    /// After how many passes a run is among them again, where that is fixed.
    pub period: Option<usize>,
}

impl Fault {
    fn new(code: Code, at: Option<TransitionId>, required: impl Into<String>) -> Self {
        Self { code, at, required: required.into(), stop: None, trap: None }
    }

    /// What was required, or why a term has no value.
    pub fn in_words(&self) -> String {
        match &self.stop {
            Some(Stop::Unassigned(var)) => format!("`{}` has no value yet", var.name()),
            Some(Stop::Undefined { cause, term }) => {
                let term = term.as_ref().map_or(self.required.clone(), ToString::to_string);
                format!("in `{term}`, {cause}")
            }
            _ => self.required.clone(),
        }
    }
}

impl Run {
    /// The run as an endless one, if it was stopped in `trap`, at the head of a loop with these `steps`.
    pub fn caught(mut self, net: &Net, trap: Trap, steps: &[TransitionId]) -> Self {
        if matches!(self.ending, Ending::Abandoned(_))
            && Evaluator::new(&self.state).holds(&trap.set)
        {
            let at = net.offered(&self.marking).first().copied();
            let fault = Fault::new(Code::EndlessLoop, at, "that the run ends");
            self.ending = Ending::Failed(Fault { trap: Some(Box::new(trap)), ..fault });
            let mut passed = self.steps.iter().chain(steps).copied();
            self.doubt = self.doubt.or(passed.find(|&step| net.is_unexplained(step)));
        }
        self
    }

    pub fn faults(&self) -> &[Fault] {
        match &self.ending {
            Ending::Finished(faults) => faults,
            Ending::Failed(fault) => std::slice::from_ref(fault),
            Ending::Abandoned(_) => &[],
        }
    }

    pub fn has_finished(&self) -> bool {
        matches!(self.ending, Ending::Finished(_))
    }

    pub fn passes(&self) -> bool {
        self.has_finished() && self.faults().is_empty()
    }
}
