//! What some steps in a row do to the variables, and whether two such changes commute.

use crate::logic::{Definedness, Linear, Map, OrderedSet, Term, Var};
use crate::program::Statement;
use crate::solver::Prover;
use crate::symbolic::perform_all;
use crate::system::Transition;

#[derive(Clone)]
pub(super) struct Change {
    /// The variables that it may set, and their flags.
    pub written: OrderedSet<Var>,
    /// Theirs afterwards, over those before.
    values: Map<Var, Term>,
    /// That nothing fails.
    passes: Term,
}

impl Change {
    /// That of the statements, unless one reads or unsets a value.
    pub fn of(step: &Transition) -> Option<Self> {
        if step
            .statements
            .iter()
            .any(|own| matches!(own, Statement::Choose { .. } | Statement::Unset(_)))
        {
            return None;
        }
        let (mut values, mut definedness) = (Map::default(), Definedness::default());
        let passes =
            perform_all(&step.statements, &mut values, &mut definedness, &mut Var::clone).passes;
        let written =
            step.written().flat_map(|var| [Some(var.clone()), var.flag()]).flatten().collect();
        Some(Self { written, values, passes })
    }

    fn value(&self, var: &Var) -> Term {
        self.values.get(var).unwrap_or(var.term()).clone()
    }

    pub fn then(&self, next: &Self) -> Self {
        let mut both = self.clone();
        both.written.extend(next.written.iter().cloned());
        both.values.extend(
            next.written.iter().map(|var| (var.clone(), next.value(var).substitute(&self.values))),
        );
        both.passes = self.passes.both(&next.passes.substitute(&self.values));
        both
    }

    /// This where `guard` holds, and `other` elsewhere.
    pub fn or_else(&self, guard: &Term, other: &Self) -> Self {
        let written: OrderedSet<Var> = self.written.union(&other.written).cloned().collect();
        let either = |a: Term, b: Term| if a == b { a } else { guard.choose(&a, &b) };
        let values = written
            .iter()
            .map(|var| (var.clone(), either(self.value(var), other.value(var))))
            .collect();
        let passes = either(self.passes.clone(), other.passes.clone());
        Self { written, values, passes }
    }

    pub fn requiring(self, condition: &Term) -> Self {
        Self { passes: condition.both(&self.passes), ..self }
    }

    /// Whether what `var` was before makes a difference to anything but itself.
    pub fn depends_on(&self, var: &Var) -> bool {
        let is_it = |own: &Var| own.flagged().as_ref().unwrap_or(own) == var;
        let others = self.written.iter().filter(|own| !is_it(own)).map(|own| self.value(own));
        others.chain([self.passes.clone()]).any(|term| term.vars().iter().any(is_it))
    }

    /// Whether both orders fail alike, and give the same values to all but the `unread` variables.
    pub fn commutes_with(&self, other: &Self, unread: &[Var], prover: &mut Prover) -> bool {
        let (first, second) = (self.then(other), other.then(self));
        let same = |a: &Term, b: &Term| {
            let trivial =
                a == b || a.ty().is_numeric() && Linear::difference(a, b) == Default::default();
            if trivial { Term::bool(true) } else { a.equals(b) }
        };
        let read = first
            .written
            .iter()
            .filter(|var| !unread.contains(var.flagged().as_ref().unwrap_or(var)));
        let agree = Term::and(read.map(|var| same(&first.value(var), &second.value(var))));
        prover.confirms(&same(&first.passes, &second.passes).both(&first.passes.implies(&agree)))
    }
}
