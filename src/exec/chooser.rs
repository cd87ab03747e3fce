//! Who settles what a diagram leaves open.

use std::collections::VecDeque;

use crate::logic::{State, Term, Type, Value, Var};
use crate::outcome::Witness;
use crate::system::TransitionId;

/// Values that a run is about to read.
pub struct Request<'a> {
    pub vars: &'a [(Var, Type)],
    /// Must be true once the variables have their new values.
    pub such_that: &'a Term,
    pub state: &'a State,
}

pub trait Chooser {
    /// Which of the `enabled` steps, of which there is at least one, happens next.
    fn step(&mut self, enabled: &[TransitionId]) -> Option<TransitionId>;

    fn values(&mut self, request: &Request) -> Option<Vec<Value>>;
}

/// Follows a plan, and past its end takes the first step and the simplest value.
#[derive(Clone, Debug, Default)]
pub struct Script {
    pub steps: VecDeque<TransitionId>,
    pub choices: VecDeque<usize>,
    pub inputs: VecDeque<Value>,
}

impl From<&Witness> for Script {
    fn from(witness: &Witness) -> Self {
        Self {
            steps: VecDeque::new(),
            choices: witness.choices.clone().into(),
            inputs: witness.inputs.clone().into(),
        }
    }
}

impl Chooser for Script {
    fn step(&mut self, enabled: &[TransitionId]) -> Option<TransitionId> {
        if let Some(planned) = self.steps.pop_front().filter(|step| enabled.contains(step)) {
            return Some(planned);
        }
        self.steps.clear();
        let choice = if enabled.len() > 1 { self.choices.pop_front() } else { None };
        enabled.get(choice.unwrap_or(1).checked_sub(1)?).copied()
    }

    fn values(&mut self, request: &Request) -> Option<Vec<Value>> {
        Some(
            request
                .vars
                .iter()
                .map(|(_, ty)| self.inputs.pop_front().unwrap_or_else(|| ty.simplest()))
                .collect(),
        )
    }
}
