//! A net in which a step does not see the variables that a parallel step may change: it acts as if
//! they had any values. Its steps commute where the real ones do not, so one order stands for all.
//!
//! INVARIANT: it has the same places and steps, every run of the real net, and a fault wherever that has one.

use super::dependence::{Contested, Dependence};
use crate::base::Table;
use crate::logic::{Map, Substitution, Term, Var};
use crate::program::Statement;
use crate::solver::Prover;
use crate::system::{Concurrency, Net, PlaceId, Role, TransitionId};

/// `None` if there is nothing to blur.
pub fn blurred(
    dependence: &mut Dependence,
    contested: &Contested,
    prover: &mut Prover,
) -> Option<Net> {
    let real = dependence.net;
    let (concurrency, mut assigned) =
        (Concurrency::of(real)?, Assigned { net: real, known: Map::default() });
    let mut unsteady: Table<TransitionId, Vec<Var>> =
        Table::filled(real.transitions.len(), Vec::new());
    for (id, step) in real.transitions.iter() {
        for var in step.written().filter(|var| contested.contains_key(*var)) {
            for other in concurrency.beside_step(real, id) {
                if !unsteady[other].contains(var) {
                    unsteady[other].push(var.clone());
                }
            }
        }
    }
    let (mut net, mut is_blurred) = (real.clone(), false);
    for (id, step) in real.transitions.iter().filter(|(id, _)| !unsteady[*id].is_empty()) {
        let is_unsteady = |term: &Term| term.vars().iter().any(|var| unsteady[id].contains(var));
        for statement in &mut net.transitions[id].statements {
            let Statement::Assign(var, term) = statement else { continue };
            let is_replaced = match unsteady[id].contains(var) {
                true => contested.get(var) == Some(&true),
                false => is_unsteady(term),
            };
            let fits = var.ty().join(term.ty()).as_ref() == Some(var.ty());
            if is_replaced && fits && assigned.defines(id, term) {
                let vars = vec![(var.clone(), var.ty().clone())];
                *statement = Statement::Choose {
                    vars,
                    such_that: Term::bool(true),
                    skip: Term::bool(false),
                };
                is_blurred = true;
            }
        }
        // A decision that could be stuck, or that deserves a warning, stays as it is.
        let [place] = step.takes.as_slice() else { continue };
        let flows: Vec<_> = real.awaited(*place).collect();
        let is_plain = |&flow: &TransitionId| {
            let own = &real.transitions[flow];
            own.takes == step.takes && own.doubt.is_none() && assigned.defines(flow, &own.guard)
        };
        if is_unsteady(&step.guard) && flows.iter().all(is_plain) {
            let guards = dependence.guards(&flows, prover);
            let own = &mut net.transitions[id];
            if let (Role::Branch(branch), true) = (&mut own.role, guards.total && guards.exclusive)
            {
                (own.guard, branch.formal) = (weakened(&step.guard, &is_unsteady), false);
                is_blurred = true;
            }
        }
    }
    is_blurred.then_some(net)
}

/// A condition that follows from `guard`, and has no part that `is_unsteady`.
fn weakened(guard: &Term, is_unsteady: &dyn Fn(&Term) -> bool) -> Term {
    if !is_unsteady(guard) {
        return guard.clone();
    }
    let Some((op, parts)) = guard.junction() else { return Term::bool(true) };
    Term::app(op, parts.iter().map(|part| weakened(part, is_unsteady)))
}

/// Where variables have a value in every run.
struct Assigned<'n> {
    net: &'n Net,
    /// The places that a token may reach while the variable has none.
    known: Map<Var, Table<PlaceId, bool>>,
}

impl Assigned<'_> {
    /// Whether `term` has a value whenever `step` is on offer, so that nothing is lost if it is not evaluated.
    fn defines(&mut self, step: TransitionId, term: &Term) -> bool {
        let net = self.net;
        let is_set = |part: &Term| {
            let var = part.as_var()?.flagged()?;
            let lacks = self.known.entry(var).or_insert_with_key(|var| lacking(net, var));
            net.transitions[step].takes.iter().any(|&place| !lacks[place]).then(|| Term::bool(true))
        };
        Substitution::new(is_set).apply(&term.is_defined()).is(true)
    }
}

fn lacking(net: &Net, var: &Var) -> Table<PlaceId, bool> {
    let mut statements = net.transitions.rows().flat_map(|step| &step.statements);
    let is_ever_unset =
        statements.any(|own| matches!(own, Statement::Unset(unset) if unset == var));
    let mut lacks = Table::filled(net.places.len(), is_ever_unset);
    let sets = |statement: &Statement| match statement {
        Statement::Assign(own, _) => own == var,
        Statement::Choose { vars, skip, .. } => {
            skip.is(false) && vars.iter().any(|own| own.0 == *var)
        }
        _ => false,
    };
    let mut pending: Vec<PlaceId> = net.start.places().collect();
    while let Some(place) = pending.pop() {
        if std::mem::replace(&mut lacks[place], true) {
            continue;
        }
        for step in net.places[place].takers.iter().map(|&id| &net.transitions[id]) {
            if step.takes.iter().all(|&own| lacks[own]) && !step.statements.iter().any(sets) {
                pending.extend(&step.gives);
            }
        }
    }
    lacks
}
