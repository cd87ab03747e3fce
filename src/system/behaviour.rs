//! What can happen next, as far as the reduction in `explore` needs to know.

use std::hash::Hash;

use crate::base::{Id, Table};
use crate::logic::{OrderedSet, Type, Var};

/// A system's atomic steps. A step can happen when the control offers it and its guard is true.
pub trait Behaviour {
    /// A state without its data: where the tokens are.
    type Control: Clone + Eq + Hash;
    type Step: Id + Ord + Hash;
    /// Who takes a step: a token.
    type Actor: Eq + Hash;

    fn step_count(&self) -> usize;

    fn start(&self) -> Self::Control;

    /// In ascending order, and whatever their guards say.
    fn offered(&self, control: &Self::Control) -> Vec<Self::Step>;

    fn after(&self, control: &Self::Control, step: Self::Step) -> Self::Control;

    fn actor(&self, step: Self::Step) -> Self::Actor;

    /// Every way in which `step`, with its guard, uses a variable.
    fn uses(&self, step: Self::Step) -> Vec<(Var, Use)>;

    /// The steps that may take `step` off offer, that it may take off offer, or whose order with it
    /// changes the control. They include all those that its actor is offered with it.
    fn rivals(&self, step: Self::Step) -> OrderedSet<Self::Step>;

    /// Steps of which one must happen before `step` is offered, or `None` if it is offered.
    fn enablers(&self, control: &Self::Control, step: Self::Step) -> Option<Vec<Self::Step>>;

    /// For each step that might happen while those `held` do not, one of the
    /// `offered` that is not held and leads to it. To name a step too many costs only time.
    fn origins(
        &self,
        control: &Self::Control,
        offered: &[Self::Step],
        held: &[Self::Step],
    ) -> Table<Self::Step, Option<Self::Step>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Use {
    Reads,
    Writes,
    /// Gives it any value of this type, whatever it had.
    Renews(Type),
}

impl Use {
    /// Whether the same states can follow, whichever of the two comes first.
    pub fn commutes_with(&self, other: &Self) -> bool {
        self == other && *self != Self::Writes
    }
}
