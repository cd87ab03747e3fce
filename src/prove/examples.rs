//! Valid inputs that satisfy a condition, found without the solver where the condition is simple.
//!
//! Each is checked by the evaluator, and finding none says nothing.

use std::cell::RefCell;
use std::rc::Rc;

use num_traits::{Signed, Zero};

use crate::logic::{
    Evaluator, Linear, Map, Number, Op, OrderedMap, State, Term, Type, Value, Var, number,
};
use crate::sofl::Process;

const REMEMBERED: usize = 3;
const ROUNDS: usize = 3;

/// That a sum of variables, each with its factor, is at most the limit.
struct SumBound(Vec<(Var, Number)>, Number);

/// What a conjunct asks for, as far as that is simple.
#[derive(Default)]
struct Demand {
    limits: Vec<SumBound>,
    value: Option<(Var, Value)>,
}

pub struct Examples {
    valid: Term,
    simplest: State,
    demands: RefCell<Map<Term, Rc<Demand>>>,
    recent: RefCell<Vec<State>>,
    /// With `false`, nothing is ever found.
    is_on: bool,
}

impl Examples {
    pub fn new(process: &Process, is_on: bool) -> Self {
        let (valid, simplest) = (
            process.valid_inputs(),
            process
                .initial()
                .map(|(variable, var)| (var.clone(), variable.ty.simplest()))
                .collect(),
        );
        Self {
            is_on: is_on && !valid.has_data(),
            valid,
            simplest,
            demands: RefCell::default(),
            recent: RefCell::default(),
        }
    }

    /// Whether one of the last few examples satisfies `condition`.
    pub fn recalls(&self, condition: &Term) -> bool {
        !condition.has_data()
            && self.recent.borrow().iter().any(|state| Evaluator::new(state).holds(condition))
    }

    /// An example without fractions, which is fit to be shown.
    pub fn whole(&self, condition: &Term) -> Option<State> {
        self.satisfying(condition)
            .filter(|state| state.values().filter_map(Value::as_number).all(Number::is_integer))
    }

    pub fn satisfying(&self, condition: &Term) -> Option<State> {
        let whole =
            Some(self.valid.both(condition)).filter(|whole| self.is_on && !whole.has_data())?;
        let mut known = self.demands.borrow_mut();
        let demands: Vec<Rc<Demand>> = whole
            .conjuncts()
            .into_iter()
            .map(|part| {
                known
                    .entry(part)
                    .or_insert_with_key(|part| demand(part).unwrap_or_default().into())
                    .clone()
            })
            .collect();
        let mut state = self.simplest.clone();
        state.extend(demands.iter().filter_map(|demand| demand.value.clone()));
        solve(demands.iter().flat_map(|demand| &demand.limits), &mut state);
        let holds = Evaluator::new(&state).holds(&whole);
        holds.then(|| {
            let mut recent = self.recent.borrow_mut();
            recent.insert(0, state.clone());
            recent.truncate(REMEMBERED);
            state
        })
    }
}

fn demand(conjunct: &Term) -> Option<Demand> {
    let setting = |var: &Term, value| {
        Some(Demand { value: Some((var.as_var()?, value)), limits: Vec::new() })
    };
    let Some((op, left, right)) = conjunct.as_comparison() else {
        return setting(conjunct, Value::Bool(true))
            .or_else(|| setting(&conjunct.negated(), Value::Bool(false)));
    };
    if !left.ty().is_numeric() {
        let value = right.as_value()?;
        return setting(
            left,
            if op == Op::Eq {
                value.clone()
            } else {
                left.ty().values()?.into_iter().find(|other| other != value)?
            },
        );
    }
    let sum = Linear::difference(left, right);
    let gap = match op {
        Op::Lt | Op::Gt if *left.ty() == Type::Int && *right.ty() == Type::Int => number(1),
        Op::Lt | Op::Gt => Number::new(1.into(), 1000.into()),
        _ => number(0),
    };
    let signs = [(1, [Op::Lt, Op::Le, Op::Eq]), (-1, [Op::Gt, Op::Ge, Op::Eq])]
        .into_iter()
        .filter(|(_, ops)| ops.contains(&op));
    let limit = |(sign, _)| {
        let Linear { constant, atoms } = sum.times(&number(sign));
        Some(SumBound(
            atoms
                .into_iter()
                .map(|(atom, factor)| Some((atom.as_var()?, factor)))
                .collect::<Option<_>>()?,
            -constant - &gap,
        ))
    };
    Some(Demand { limits: signs.map(limit).collect::<Option<_>>()?, value: None })
}

/// Puts each variable within its own bounds, and then moves them within those until the sums fit too.
fn solve<'l>(limits: impl Iterator<Item = &'l SumBound>, state: &mut State) {
    let (singles, sums): (Vec<_>, Vec<_>) = limits.partition(|SumBound(parts, _)| parts.len() == 1);
    let mut bounds: OrderedMap<&Var, [Option<Number>; 2]> = OrderedMap::default();
    // The value nearest to `exact` that a variable can have, on the side that lowers the sum.
    let rounded = |var: &Var, factor: &Number, exact: Number| match (var.ty(), factor.is_positive())
    {
        (Type::Int, true) if !exact.is_integer() => exact.floor(),
        (Type::Int, false) if !exact.is_integer() => exact.ceil(),
        _ => exact,
    };
    for (SumBound(_, limit), (var, factor)) in
        singles.into_iter().filter_map(|single| Some((single, single.0.first()?)))
    {
        let ([low, high], bound) =
            (bounds.entry(var).or_default(), rounded(var, factor, quotient(limit, factor)));
        match factor.is_positive() {
            true => *high = high.take().into_iter().chain([bound]).min(),
            false => *low = low.take().max(Some(bound)),
        }
    }
    let value = |state: &State, var: &Var| {
        state.get(var).and_then(Value::as_number).cloned().unwrap_or_default()
    };
    let within = |var: &Var, value: Number| match bounds.get(var) {
        Some([Some(low), _]) if value < *low => low.clone(),
        Some([_, Some(high)]) if value > *high => high.clone(),
        _ => value,
    };
    for &var in bounds.keys() {
        state.insert(var.clone(), Value::Number(within(var, value(state, var))));
    }
    for SumBound(parts, limit) in
        sums.iter().cycle().take(if sums.len() > 1 { ROUNDS * sums.len() } else { 1 })
    {
        let values = parts
            .iter()
            .map(|(var, factor)| (value(state, var), factor))
            .filter(|(value, _)| !value.is_zero());
        let mut excess = values.map(|(value, factor)| value * factor).sum::<Number>() - limit;
        for (var, factor) in parts.iter().rev() {
            let old = value(state, var);
            if excess.is_positive() {
                let new = within(var, rounded(var, factor, &old - quotient(&excess, factor)));
                excess += (&new - old) * factor;
                state.insert(var.clone(), Value::Number(new));
            } else if !state.contains_key(var) {
                state.insert(var.clone(), Value::Number(old));
            }
        }
    }
}

fn quotient(a: &Number, b: &Number) -> Number {
    match b.is_integer().then(|| num_traits::ToPrimitive::to_i8(b.numer())).flatten() {
        Some(1) => a.clone(),
        Some(-1) => -a,
        _ => a / b,
    }
}
