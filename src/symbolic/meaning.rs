//! What a statement does to symbolic values. The prover, the search, replays and derivations all
//! come here; only the interpreter has a reading of its own.

use crate::logic::{Definedness, Evaluator, Map, State, Term, Value, Var};
use crate::program::Statement;

/// What the variables are at some moment. One that was never set stands for itself.
pub trait Valuation {
    /// `term` with the variables' values.
    fn at(&self, term: &Term) -> Term;

    fn set(&mut self, var: &Var, value: Term);
}

impl Valuation for Map<Var, Term> {
    fn at(&self, term: &Term) -> Term {
        term.substitute(self)
    }

    fn set(&mut self, var: &Var, value: Term) {
        self.insert(var.clone(), value);
    }
}

/// The values that one `Choose` reads.
#[derive(Clone, Debug)]
pub struct Choice {
    /// When it reads none.
    pub skip: Term,
    pub symbols: Vec<Var>,
}

/// What a run that makes `choices` reads, in order, where the symbols have `values`.
pub fn values_read<'c>(
    choices: impl IntoIterator<Item = &'c Choice>,
    values: &State,
) -> Vec<Value> {
    let made = choices.into_iter().filter(|choice| !Evaluator::new(values).holds(&choice.skip));
    made.flat_map(|choice| &choice.symbols)
        .filter_map(|symbol| values.get(symbol).cloned())
        .collect()
}

/// What a statement means, beside the new values.
pub enum Effect {
    /// The run fails here unless this holds.
    Needs(Term),
    Chooses {
        choice: Choice,
        /// What is known of the choice's symbols.
        promised: Term,
        /// Whether that is more than their types, so that there may be no such values.
        is_constrained: bool,
    },
}

/// Performs `statement` on `values`. `fresh` gives the symbol for a value that a variable reads.
pub fn perform(
    statement: &Statement,
    values: &mut impl Valuation,
    definedness: &mut Definedness,
    fresh: &mut dyn FnMut(&Var) -> Var,
) -> Effect {
    match statement {
        Statement::Assign(var, term) => {
            let defined = values.at(&definedness.defined(term));
            let value = values.at(term);
            assign(values, var, value);
            Effect::Needs(defined)
        }
        Statement::AssignIf { when, var, value } => {
            let needed = definedness.defined(when).both(&when.implies(&definedness.defined(value)));
            let (needed, new) = (values.at(&needed), values.at(&when.choose(value, var.term())));
            let is_set = values.at(&Term::or([when.clone(), var.has_value()]));
            values.set(var, new);
            if let Some(flag) = var.flag() {
                values.set(&flag, is_set);
            }
            Effect::Needs(needed)
        }
        Statement::Unset(var) => {
            if let Some(flag) = var.flag() {
                values.set(&flag, Term::bool(false));
            }
            Effect::Needs(Term::bool(true))
        }
        Statement::Require { condition, .. } => {
            Effect::Needs(values.at(&definedness.gives(condition, true)))
        }
        Statement::Choose { vars, such_that, skip } => {
            let skip = values.at(skip);
            let (mut symbols, mut promised) = (Vec::new(), Vec::new());
            for (var, ty) in vars {
                let symbol = fresh(var);
                let value = skip.choose(&values.at(var.term()), symbol.term());
                assign(values, var, value);
                promised.push(ty.admits(symbol.term()));
                symbols.push(symbol);
            }
            let met = values.at(&definedness.gives(such_that, true));
            promised.push(Term::or([skip.clone(), met]));
            Effect::Chooses {
                choice: Choice { skip, symbols },
                promised: Term::and(promised),
                is_constrained: !such_that.is(true),
            }
        }
    }
}

/// Gives `var` a value, and so sets its flag.
pub fn assign(values: &mut impl Valuation, var: &Var, value: Term) {
    values.set(var, value);
    if let Some(flag) = var.flag() {
        values.set(&flag, Term::bool(true));
    }
}

/// The effects of some statements in a row, taken together.
pub struct Effects {
    /// That none of them fails, where the choices before it keep their promises.
    pub passes: Term,
    pub promised: Term,
    pub is_constrained: bool,
    pub choices: Vec<Choice>,
}

pub fn perform_all<'s>(
    statements: impl IntoIterator<Item = &'s Statement>,
    values: &mut impl Valuation,
    definedness: &mut Definedness,
    fresh: &mut dyn FnMut(&Var) -> Var,
) -> Effects {
    let mut all = Effects {
        passes: Term::bool(true),
        promised: Term::bool(true),
        is_constrained: false,
        choices: Vec::new(),
    };
    for statement in statements {
        match perform(statement, values, definedness, fresh) {
            Effect::Needs(needed) => all.passes = all.passes.both(&all.promised.implies(&needed)),
            Effect::Chooses { choice, promised, is_constrained } => {
                all.promised = all.promised.both(&promised);
                all.is_constrained |= is_constrained;
                all.choices.push(choice);
            }
        }
    }
    all
}

/// Hoare's rule, {Q[e/x]} x := e {Q}: what must hold before `statements` for each of `goals` to hold
/// after them, where none fails. `read` are the symbols for the values that they read, in order.
pub fn pre_assertions<'s, const N: usize>(
    statements: impl IntoIterator<Item = &'s Statement>,
    read: impl IntoIterator<Item = Var>,
    goals: [Term; N],
) -> [Term; N] {
    let (mut images, mut read) = (Map::default(), read.into_iter());
    let mut next = |var: &Var| read.next().unwrap_or_else(|| var.clone());
    perform_all(statements, &mut images, &mut Definedness::default(), &mut next);
    if images.is_empty() { goals } else { goals.map(|goal| images.at(&goal)) }
}
