//! Which steps of a system may affect each other.

use std::hash::Hash;
use std::rc::Rc;

use crate::base::{Id, Table};
use crate::logic::{Map, OrderedMap, Var};
use crate::system::{Behaviour, Use};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Control,
    /// They only share a variable, and so may still commute.
    Data,
}

/// The steps that one step conflicts with.
pub type Conflicts<S> = Rc<[(S, Cause)]>;

pub struct Interference<S> {
    users: Map<Var, Vec<(S, Use)>>,
    known: Table<S, Option<Conflicts<S>>>,
}

impl<S: Id + Ord + Hash> Interference<S> {
    pub fn new(system: &impl Behaviour<Step = S>) -> Self {
        let known = Table::filled(system.step_count(), None);
        let mut users: Map<Var, Vec<(S, Use)>> = Map::default();
        for step in known.ids() {
            for (var, how) in system.uses(step) {
                users.entry(var).or_default().push((step, how));
            }
        }
        Self { users, known }
    }

    pub fn conflicts(&mut self, system: &impl Behaviour<Step = S>, step: S) -> Conflicts<S> {
        if let Some(known) = &self.known[step] {
            return known.clone();
        }
        let mut all: OrderedMap<S, Cause> =
            system.rivals(step).into_iter().map(|rival| (rival, Cause::Control)).collect();
        for (var, how) in system.uses(step) {
            for (other, others_use) in self.users.get(&var).into_iter().flatten() {
                if !how.commutes_with(others_use) {
                    all.entry(*other).or_insert(Cause::Data);
                }
            }
        }
        self.known[step].insert(all.into_iter().collect()).clone()
    }

    /// Whether no other step conflicts with `step`.
    pub fn is_alone(&mut self, system: &impl Behaviour<Step = S>, step: S) -> bool {
        self.conflicts(system, step).iter().all(|(other, _)| *other == step)
    }
}
