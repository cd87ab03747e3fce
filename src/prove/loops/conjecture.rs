//! A proposal for an invariant, which gets weaker with each state that breaks it.

use super::hull::Hull;
use super::limits::Limits;
use crate::logic::{Evaluator, Number, State, Term, Value, simplified_conjunction};

/// What is proposed for the states in which `case` holds.
#[derive(Clone)]
pub struct Conjecture {
    pub case: Term,
    pub hull: Option<Hull>,
    pub limits: Limits,
    pub parts: Vec<Term>,
}

impl Conjecture {
    pub fn plain(parts: Vec<Term>) -> Self {
        Self { case: Term::bool(true), hull: None, limits: Limits::default(), parts }
    }

    fn all(&self) -> Vec<Term> {
        let hull = self.hull.iter().flat_map(Hull::terms);
        hull.chain(self.parts.iter().cloned()).chain(self.limits.terms()).collect()
    }

    /// The same as a plain list, which can only lose parts.
    pub fn listed(&self) -> Self {
        Self { case: self.case.clone(), ..Self::plain(self.all()) }
    }

    /// What the solver is to check. Of many bounds on one sum, that is only the tightest.
    pub fn conjuncts(&self) -> Vec<Term> {
        match self.hull {
            Some(_) => simplified_conjunction(&Term::and(self.all())).conjuncts(),
            None => self.all(),
        }
    }

    pub fn term(&self) -> Term {
        self.case.implies(&Term::and(self.conjuncts()))
    }

    /// Drops what is not true in a state of the solver's, in which `value` gives a template's value.
    pub fn weaken(&mut self, value: &mut dyn FnMut(&Term) -> Option<Value>) {
        if value(&self.case) == Some(Value::Bool(false)) {
            return;
        }
        self.parts.retain(|part| value(part) == Some(Value::Bool(true)));
        let number = &mut |term: &Term| value(term)?.as_number().cloned();
        self.limits.add(number, false);
        if let Some(hull) = &mut self.hull {
            match hull.dimensions.iter().map(number).collect::<Option<Vec<Number>>>() {
                Some(state) => hull.add(&state),
                None => hull.forget(),
            }
        }
    }

    /// Drops what is false in the first `most` of the `states` that are of its case. Runs have reached them.
    pub fn tried_on(mut self, states: &[State], most: usize) -> Self {
        let case = self.case.clone();
        for state in states.iter().filter(|state| Evaluator::new(state).holds(&case)).take(most) {
            self.parts.retain(|part| Evaluator::new(state).truth(part) != Ok(false));
            let number =
                &mut |term: &Term| Evaluator::new(state).value(term).ok()?.as_number().cloned();
            self.limits.add(number, true);
            if let Some(hull) = &mut self.hull
                && let Some(state) = hull.dimensions.iter().map(number).collect::<Option<Vec<_>>>()
            {
                hull.add(&state);
            }
        }
        self.limits.settle();
        self
    }
}
