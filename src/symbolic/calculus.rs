//! Hoare's rules for a path without black boxes, applied backwards, as a derivation shows them.

use crate::logic::{Map, Term, Var};
use crate::system::Statement;

/// The weakest assertion before `statement` that gives `after`, where the statement does not fail.
/// `chosen` yields, last first, the symbols for the values that are read.
fn before<'a>(
    statement: &Statement,
    after: &Term,
    chosen: &mut impl Iterator<Item = &'a [Var]>,
) -> Term {
    let mut images: Map<Var, Term> = Map::default();
    let mut assign = |var: &Var, value: Term| {
        images.insert(var.clone(), value);
        images.extend(var.flag().map(|flag| (flag, Term::bool(true))));
    };
    match statement {
        // {Q[e/x]} x := e {Q}. `~x` is another symbol, which this never touches.
        Statement::Assign(var, value) => assign(var, value.clone()),
        Statement::Choose { vars, skip, .. } => {
            for ((var, _), symbol) in vars.iter().zip(chosen.next().unwrap_or_default()) {
                assign(var, skip.choose(var.term(), symbol.term()));
            }
        }
        Statement::Unset(var) => images.extend(var.flag().map(|flag| (flag, Term::bool(false)))),
        Statement::Require { .. } => return after.clone(),
    }
    after.substitute(&images)
}

/// What must hold before `statements` for `goal` to hold after them.
pub fn pre_assertion<'a>(
    statements: impl DoubleEndedIterator<Item = &'a Statement>,
    goal: &Term,
    chosen: &mut impl Iterator<Item = &'a [Var]>,
) -> Term {
    statements.rev().fold(goal.clone(), |after, statement| before(statement, &after, chosen))
}
