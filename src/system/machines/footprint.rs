//! What can happen in a region, so that regions whose order does not matter go in one order.

use crate::logic::{Set, Term, Var};
use crate::program::machines::{Action, InstanceId};

#[derive(Clone, Default)]
pub struct Footprint {
    reads: Set<Var>,
    writes: Set<Var>,
    receivers: Set<InstanceId>,
    /// Whether a pseudostate in it leads out of it, and so may cut other regions short.
    pub escapes: bool,
}

impl Footprint {
    pub fn add(&mut self, actions: &[&Action], guard: Option<&Term>) {
        let terms = actions.iter().flat_map(|action| action.terms()).chain(guard);
        let read = Term::subterms(terms).into_iter().filter_map(Term::as_var);
        self.reads.extend(read.map(|var| var.flagged().unwrap_or(var)));
        self.writes.extend(actions.iter().flat_map(|action| action.written()).cloned());
        self.receivers.extend(actions.iter().filter_map(|action| action.receiver()));
    }

    pub fn commutes_with(&self, other: &Self) -> bool {
        !self.escapes
            && !other.escapes
            && self.receivers.is_disjoint(&other.receivers)
            && self.writes.is_disjoint(&other.writes)
            && self.writes.is_disjoint(&other.reads)
            && self.reads.is_disjoint(&other.writes)
    }
}
