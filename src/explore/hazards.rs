//! What the search of an outline cannot see: a step that it has simplified may fail, or shut a token in.
//!
//! Most steps can do neither, whatever the data are, once it is known which variables have a value.

use super::explorer::Explorer;
use crate::base::Table;
use crate::logic::{Definedness, Map, OrderedMap, OrderedSet, Set, Term, Var};
use crate::program::Statement;
use crate::solver::is_hard;
use crate::symbolic::{Symbols, perform_all};
use crate::system::{Concurrency, Net, PlaceId, Transition, TransitionId};

impl Explorer<'_> {
    /// The variables of those steps that the outline lacks and that are not harmless in every state.
    pub fn hazards(&mut self) -> OrderedSet<Var> {
        let (whole, outline) = (self.whole, self.net);
        let is_simplified = |&id: &TransitionId| {
            let (own, drawn) = (&outline.transitions[id], &whole.transitions[id]);
            own.guard != drawn.guard || own.statements.len() != drawn.statements.len()
        };
        let is_probe = |id: &TransitionId| whole.probes.iter().any(|(probe, _)| probe == id);
        let steps = || whole.transitions.ids().filter(|id| !is_probe(id));
        let mut flags = set_flags(whole, self.concurrency(), steps().filter(is_simplified));
        let mut hazards = OrderedSet::default();
        for id in steps().filter(is_simplified) {
            let step = &whole.transitions[id];
            if !self.is_valid(&passes(step, flags.remove(&id).unwrap_or_default())) {
                hazards.extend(step.read().into_iter().chain(step.written().cloned()));
            }
        }
        for choice in choices(whole, steps()).iter().filter(|own| own.iter().any(is_simplified)) {
            let guards: Vec<Term> =
                choice.iter().map(|&id| whole.transitions[id].guard.clone()).collect();
            let is_else = matches!(guards.as_slice(), [a, b] if a.negated() == *b);
            if !is_else && !self.is_valid(&Term::or(guards)) {
                hazards.extend(choice.iter().flat_map(|&id| whole.transitions[id].read()));
            }
        }
        hazards
    }

    fn is_valid(&mut self, claim: &Term) -> bool {
        let is_plain = !claim.has_data() && !is_hard(claim);
        is_plain && !self.data.inquiry.is_possible(&[], &claim.negated())
    }
}

/// The `steps` in groups that are on offer together. An escape may never happen, and so is alone.
pub(super) fn choices(
    net: &Net,
    steps: impl Iterator<Item = TransitionId>,
) -> Vec<Vec<TransitionId>> {
    let mut all: OrderedMap<_, Vec<TransitionId>> = OrderedMap::default();
    for id in steps {
        let (step, escape) = (&net.transitions[id], net.escapes.get(&id));
        all.entry((&step.takes, &step.unless, escape)).or_default().push(id);
    }
    all.into_values().collect()
}

/// That `step` does not fail, where the flags have these `values`.
fn passes(step: &Transition, mut values: Map<Var, Term>) -> Term {
    let [defined, open] =
        [step.guard.is_defined(), step.guard.is_true()].map(|term| term.substitute(&values));
    let (symbols, mut definedness) = (Symbols::default(), Definedness::default());
    let effects =
        perform_all(&step.statements, &mut values, &mut definedness, &mut |var| symbols.like(var));
    // No values may meet a contract.
    Term::and([defined, open.implies(&effects.passes), Term::bool(!effects.is_constrained)])
}

/// For each of the `steps`, the flags of the variables that it reads and that always have a value then.
fn set_flags(
    net: &Net,
    concurrency: Option<&Concurrency>,
    steps: impl Iterator<Item = TransitionId>,
) -> Map<TransitionId, Map<Var, Term>> {
    let mut readers: OrderedMap<Var, Vec<TransitionId>> = OrderedMap::default();
    for id in steps {
        for var in net.transitions[id].read() {
            readers.entry(var).or_default().push(id);
        }
    }
    // Whether the step leaves the variable with a value, where it settles that.
    let mut settles: Map<&Var, Map<TransitionId, bool>> = Map::default();
    for (id, step) in net.transitions.iter() {
        for statement in &step.statements {
            let has_value = match statement {
                Statement::Assign(..) => true,
                Statement::Choose { skip, .. } if skip.is(false) => true,
                Statement::Unset(_) => false,
                _ => continue,
            };
            for var in statement.written() {
                settles.entry(var).or_default().insert(id, has_value);
            }
        }
    }
    let (initial, mut flags) = (net.initial_values(), Map::<_, Map<Var, Term>>::default());
    for (var, readers) in &readers {
        let Some(flag) = var.flag() else { continue };
        let starts_set = initial.get(&flag).is_some_and(|own| own.is(true));
        let settles = settles.remove(var).unwrap_or_default();
        let Some(unset) = while_unset(net, concurrency, starts_set, &settles) else { continue };
        for &id in readers {
            if !net.transitions[id].takes.iter().all(|&place| unset[place]) {
                flags.entry(id).or_default().insert(flag.clone(), Term::bool(true));
            }
        }
    }
    flags
}

/// The places that may be full while a variable has no value.
fn while_unset(
    net: &Net,
    concurrency: Option<&Concurrency>,
    starts_set: bool,
    settles: &Map<TransitionId, bool>,
) -> Option<Table<PlaceId, bool>> {
    let mut pending: Vec<PlaceId> = net.start.places().filter(|_| !starts_set).collect();
    for (&id, _) in settles.iter().filter(|(_, has_value)| !**has_value) {
        let step = &net.transitions[id];
        pending.extend(concurrency?.beside(*step.gives.first().or(step.takes.first())?));
        pending.extend(&step.gives);
    }
    let (mut unset, mut passed) = (Table::filled(net.places.len(), false), Set::default());
    while let Some(place) = pending.pop() {
        if std::mem::replace(&mut unset[place], true) {
            continue;
        }
        for &id in net.places[place].takers.iter().filter(|id| !settles.contains_key(id)) {
            let step = &net.transitions[id];
            if step.takes.iter().all(|&own| unset[own]) && passed.insert(id) {
                pending.extend(&step.gives);
            }
        }
    }
    Some(unset)
}
