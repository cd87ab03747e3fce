//! Seeded random values that satisfy a condition, however narrow.
//!
//! Values are drawn near the constants of the problem. Then a false comparison is picked and solved
//! for one of its variables, again and again, until the whole condition is true.

use num_traits::Zero;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::values::RandomValues;
use crate::exec::{Chooser, Request};
use crate::logic::{Evaluator, Number, Op, State, Term, Type, Value, Var, number};
use crate::sofl::Process;
use crate::system::TransitionId;

pub struct Generator {
    pub values: RandomValues,
}

impl Generator {
    /// Draws numbers near the constants of `terms`, among others.
    pub fn new<'a>(seed: u64, terms: impl IntoIterator<Item = &'a Term>) -> Self {
        Self { values: RandomValues::new(seed, terms) }
    }

    /// An initial state of `process` that satisfies `condition`, made afresh or from one that does.
    pub fn initial(
        &mut self,
        process: &Process,
        condition: &Term,
        near: Option<&State>,
    ) -> Option<State> {
        let vars: Vec<(Var, Type)> =
            process.initial().map(|(variable, var)| (var.clone(), variable.ty.clone())).collect();
        let Some(near) = near else { return self.satisfying(&vars, condition, State::default()) };
        let mut state = near.clone();
        if let Some((var, ty)) = vars.choose(&mut self.values.random) {
            let step = number(self.values.random.random_range(-3..=3));
            let nudged =
                state.get(var).and_then(Value::as_number).map(|old| Value::Number(old + step));
            let nudged =
                nudged.filter(|value| ty.contains(value) && self.values.random.random_bool(0.5));
            state.insert(var.clone(), nudged.unwrap_or_else(|| self.values.value(ty)));
        }
        self.repaired(&vars, condition, state)
    }

    /// `state` with values for `vars` that make `condition` true.
    pub fn satisfying(
        &mut self,
        vars: &[(Var, Type)],
        condition: &Term,
        mut state: State,
    ) -> Option<State> {
        for (var, ty) in vars {
            let value = self.values.value(ty);
            state.insert(var.clone(), value);
        }
        self.repaired(vars, condition, state)
    }

    pub fn repaired(
        &mut self,
        vars: &[(Var, Type)],
        condition: &Term,
        mut state: State,
    ) -> Option<State> {
        for _ in 0..12 + 4 * vars.len() {
            if Evaluator::new(&state).holds(condition) {
                return Some(state);
            }
            let atom = self.false_atom(condition, &mut Evaluator::new(&state));
            let mentioned = atom.vars();
            let free: Vec<_> = vars
                .iter()
                .filter(|(var, _)| {
                    mentioned.contains(var)
                        || var.flag().is_some_and(|flag| mentioned.contains(&flag))
                })
                .collect();
            let Some(&(var, ty)) = free.choose(&mut self.values.random) else { continue };
            if !mentioned.contains(var) && state.shift_remove(var).is_some() {
                continue;
            }
            let solved = self.solved(&atom, var, ty, &mut state).or_else(|| {
                atom.has_data().then(|| self.values.mended(&atom, var, ty, &mut state))?
            });
            let value = solved.unwrap_or_else(|| self.values.value(ty));
            state.insert(var.clone(), value);
        }
        None
    }

    /// A part of `condition` that is not true, and whose being true would help.
    fn false_atom(&mut self, condition: &Term, evaluator: &mut Evaluator) -> Term {
        let mut term = condition.clone();
        loop {
            let (positive, inner) = match term.as_app() {
                Some((Op::Not, [inner])) => (false, inner),
                _ => (true, &term),
            };
            let signed = |part: &Term| if positive { part.clone() } else { part.negated() };
            let parts: Vec<Term> = match inner.as_app() {
                Some((Op::And | Op::AndThen | Op::Or | Op::OrElse, parts)) => {
                    parts.iter().map(signed).collect()
                }
                Some((Op::Implies, [a, b])) => vec![signed(&a.negated()), signed(b)],
                Some((Op::If, [test, a, b])) => {
                    vec![test.both(&signed(a)), test.negated().both(&signed(b))]
                }
                Some((Op::Iff | Op::Eq, [a, b])) if *a.ty() == Type::Bool => {
                    vec![a.both(&signed(b)), a.negated().both(&signed(&b.negated()))]
                }
                _ => Vec::new(),
            };
            let unmet: Vec<Term> =
                parts.into_iter().filter(|part| !evaluator.holds(part) && *part != term).collect();
            match unmet.choose(&mut self.values.random) {
                Some(part) => term = part.clone(),
                None => return term,
            }
        }
    }

    /// A value of `var` that makes `atom` true, on its boundary half of the time.
    fn solved(&mut self, atom: &Term, var: &Var, ty: &Type, state: &mut State) -> Option<Value> {
        let candidates = match (ty.values(), atom.as_comparison()) {
            (Some(values), _) => values,
            (None, Some((_, left, right))) if left.ty().is_numeric() => {
                let root = root(&Term::binary(Op::Sub, left, right), var, ty, state)?;
                let offset = if self.values.random.random_bool(0.5) {
                    number(0)
                } else {
                    self.values.magnitude()
                };
                let tiny =
                    if *ty == Type::Real { Number::new(1.into(), 1000.into()) } else { number(1) };
                let (low, high) = if *ty == Type::Real {
                    (root.clone(), root)
                } else {
                    (root.floor(), root.ceil())
                };
                [
                    &low - &offset,
                    &high + &offset,
                    low.clone(),
                    high.clone(),
                    low - &tiny,
                    high + &tiny,
                ]
                .map(Value::Number)
                .to_vec()
            }
            _ => return None,
        };
        candidates.into_iter().filter(|value| ty.contains(value)).find(|value| {
            state.insert(var.clone(), value.clone());
            Evaluator::new(state).holds(atom)
        })
    }
}

/// Where `difference` is 0 as `var` varies, by secants: exact if it is linear, and near otherwise.
fn root(difference: &Term, var: &Var, ty: &Type, state: &mut State) -> Option<Number> {
    let mut x = state.get(var)?.as_number()?.clone();
    let mut at = |x: &Number| {
        state.insert(var.clone(), Value::Number(x.clone()));
        // Dividing takes quadratic time, and a secant through such a value gets nowhere.
        let is_short = |value: &Number| value.numer().bits() + value.denom().bits() < 512;
        Evaluator::new(state).value(difference).ok()?.as_number().cloned().filter(is_short)
    };
    for round in 0..24 {
        let (here, next) = (at(&x)?, at(&(&x + number(1)))?);
        if here.is_zero() || here == next {
            return here.is_zero().then_some(x);
        }
        let exact = &x - &here / (next - &here);
        // Whole steps keep the numbers short, and keep `mod` defined.
        if exact.round() == x || round == 0 && *ty == Type::Real && at(&exact)?.is_zero() {
            return Some(exact);
        }
        x = exact.round();
    }
    Some(x)
}

impl Chooser for Generator {
    fn step(&mut self, enabled: &[TransitionId]) -> Option<TransitionId> {
        enabled.choose(&mut self.values.random).copied()
    }

    fn values(&mut self, request: &Request) -> Option<Vec<Value>> {
        let state = (0..10).find_map(|_| {
            self.satisfying(request.vars, request.such_that, request.state.clone())
        })?;
        let mut values: Vec<Value> =
            request.vars.iter().filter_map(|(var, _)| state.get(var).cloned()).collect();
        // A fresh input is usually compared with something, so sometimes it equals something.
        if let ([value], [(_, ty)], true) =
            (values.as_mut_slice(), request.vars, request.such_that.is(true))
        {
            let known: Vec<&Value> =
                request.state.values().filter(|known| ty.contains(known)).collect();
            if let Some(&known) = known
                .choose(&mut self.values.random)
                .filter(|_| self.values.random.random_bool(0.3))
            {
                *value = known.clone();
            }
        }
        Some(values)
    }
}
