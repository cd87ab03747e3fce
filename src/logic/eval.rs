//! The evaluator: the partial reading of a term.

use std::cell::Cell;

use super::{Binder, Function, Map, Node, Op, OrderedMap, Term, Type, Value, Var, finite_range};
use crate::base::deep;
use crate::base::limits::{EVALUATION_WORK, RECURSION};

/// The variables that have a value.
pub type State = OrderedMap<Var, Value>;

pub const TOO_DEEP: &str = "more than 10,000 levels of recursion";

/// Why a term has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Unassigned(Var),
    Undefined {
        cause: &'static str,
        term: Option<Term>,
    },
    /// The term may well have a value, but computing it needs this.
    Beyond(&'static str),
}

impl Stop {
    pub(super) const fn undefined(cause: &'static str) -> Self {
        Self::Undefined { cause, term: None }
    }
}

pub struct Evaluator<'a> {
    state: &'a State,
    done: Map<Term, Result<Value, Stop>>,
    visits: usize,
    /// The bound variables in view, innermost last.
    bound: Vec<(Term, Value)>,
    calls: usize,
}

thread_local!(static WORK: Cell<usize> = const { Cell::new(0) });

/// The operations that this thread has evaluated, for budgets that must not depend on the clock.
pub fn work_done() -> usize {
    WORK.get()
}

impl Drop for Evaluator<'_> {
    fn drop(&mut self) {
        WORK.set(WORK.get().wrapping_add(self.visits));
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(state: &'a State) -> Self {
        Self { state, done: Map::default(), visits: 0, bound: Vec::new(), calls: 0 }
    }

    /// Whether `term` is true: not false, and not undefined.
    pub fn holds(&mut self, term: &Term) -> bool {
        self.truth(term) == Ok(true)
    }

    pub fn truth(&mut self, term: &Term) -> Result<bool, Stop> {
        Ok(self.value(term)? == Value::Bool(true))
    }

    pub fn value(&mut self, term: &Term) -> Result<Value, Stop> {
        match term.node() {
            Node::Value(value) => Ok(value.clone()),
            Node::Var(_) => self.variable(term),
            Node::Function(_) => Err(Stop::Beyond("a function as a value")),
            Node::App(op, args) => {
                // Remembering pays only in terms that are large enough to share parts.
                self.visits += 1;
                if self.visits < 32 {
                    return self.application(term, *op, args);
                } else if self.visits > EVALUATION_WORK {
                    return Err(Stop::Beyond("more than 5,000,000 operations in one expression"));
                } else if !term.free().is_empty() {
                    return deep(|| self.application(term, *op, args));
                }
                if let Some(known) = self.done.get(term) {
                    return known.clone();
                }
                let result = deep(|| self.application(term, *op, args));
                self.done.insert(term.clone(), result.clone());
                result
            }
        }
    }

    fn variable(&self, term: &Term) -> Result<Value, Stop> {
        let bound = || self.bound.iter().rfind(|(var, _)| var == term).map(|(_, value)| value);
        if let Some(value) = if term.level().is_some() { bound() } else { self.state.get(term) } {
            return Ok(value.clone());
        }
        let var = term.as_var().ok_or(Stop::Beyond("a term that is no variable"))?;
        match var.flagged() {
            Some(flagged) => Ok(Value::Bool(self.state.contains_key(&flagged))),
            None => Err(Stop::Unassigned(var)),
        }
    }

    fn application(&mut self, term: &Term, op: Op, args: &[Term]) -> Result<Value, Stop> {
        match (op, args) {
            (Op::And | Op::Or, _) => {
                self.kleene(args.iter().map(|a| (a, op == Op::Or)), op == Op::Or)
            }
            (Op::Implies, [a, b]) => self.kleene([(a, false), (b, true)].into_iter(), true),
            (Op::AndThen | Op::OrElse, _) => {
                let decisive = op == Op::OrElse;
                for arg in args {
                    if self.truth(arg)? == decisive {
                        return Ok(Value::Bool(decisive));
                    }
                }
                Ok(Value::Bool(!decisive))
            }
            (Op::If, [test, then, otherwise]) => {
                let taken = if self.truth(test)? { then } else { otherwise };
                self.value(taken)
            }
            (Op::Exists, _) => Err(Stop::Beyond("a quantifier over all numbers")),
            (Op::Bind(binder), [var, range @ .., body]) => {
                self.binder(binder, var, range.first(), body)
            }
            _ => {
                let result = match (term.as_call(), args) {
                    // Most operators have two operands, which need no list on the heap.
                    (None, [a, b]) => op.apply(&[self.value(a)?, self.value(b)?]),
                    (None, _) => op.apply(&self.values(args)?),
                    (Some((function, arguments)), _) => {
                        let values = self.values(arguments)?;
                        self.call(function, values)
                    }
                };
                self.visits +=
                    result.as_ref().map_or(0, |value| value.parts().len() + value.pairs().len())
                        / 4;
                match result {
                    Ok(_) if op == Op::Returns => Ok(Value::Bool(true)),
                    Err(Stop::Undefined { .. }) if op == Op::Returns => Ok(Value::Bool(false)),
                    Err(Stop::Undefined { cause, .. }) => {
                        Err(Stop::Undefined { cause, term: Some(term.clone()) })
                    }
                    other => other,
                }
            }
        }
    }

    fn values(&mut self, terms: &[Term]) -> Result<Vec<Value>, Stop> {
        terms.iter().map(|term| self.value(term)).collect()
    }

    fn call(&mut self, function: &Function, arguments: Vec<Value>) -> Result<Value, Stop> {
        let body =
            function.body().filter(|_| self.calls < RECURSION).ok_or(Stop::Beyond(TOO_DEEP))?;
        // The parameters' carriers do not show a fraction that is passed for a whole number.
        let fits = function
            .parameters
            .iter()
            .zip(&arguments)
            .all(|((var, _), value)| is_carried(var.ty(), value));
        let parameters = function.parameters.iter().map(|(var, _)| var.term().clone());
        let outer = std::mem::replace(&mut self.bound, parameters.zip(arguments).collect());
        // A deep call also needs stack that has not been touched yet.
        (self.calls, self.visits) = (self.calls + 1, self.visits + 20 + self.calls / 50);
        let result = self.truth(&body.requires).and_then(|met| match met && fits {
            true => self.value(&body.value),
            false => Err(Stop::undefined(
                "an argument is outside its type or the function's precondition",
            )),
        });
        let result = result.and_then(|value| {
            match function.result.is_plain() && !matches!(function.result, Type::Refined(_)) {
                true => Ok((function.result.contains(&value), value)),
                false => Ok((
                    self.truth(&function.result.admits(&Term::value(value.clone())).is_true())?,
                    value,
                )),
            }
        });
        (self.bound, self.calls) = (outer, self.calls - 1);
        result.and_then(|(fits, value)| {
            if fits { Ok(value) } else { Err(Stop::undefined("the result is outside its type")) }
        })
    }

    fn binder(
        &mut self,
        binder: Binder,
        var: &Term,
        range: Option<&Term>,
        body: &Term,
    ) -> Result<Value, Stop> {
        let decisive = Value::Bool(binder == Binder::ForSome);
        let bounded =
            |this: &mut Self| this.value(&finite_range(var, body, binder == Binder::ForSome)?).ok();
        let (members, mut stopped) =
            match range.map(|range| self.value(range)).transpose()?.or_else(|| bounded(self)) {
                Some(members) => (members, None),
                // A witness near 0 may still decide it.
                None => (
                    Value::seq((-30..=30).map(Value::int)),
                    Some(Stop::Beyond("a quantifier over an infinite type")),
                ),
            };
        let mut pairs = Vec::new();
        for member in
            members.parts().iter().filter(|member| range.is_some() || is_carried(var.ty(), member))
        {
            self.visits += 1;
            self.bound.push((var.clone(), member.clone()));
            let result = self.value(body);
            self.bound.pop();
            match result {
                result if !matches!(binder, Binder::ForAll | Binder::ForSome) => {
                    pairs.push((member.clone(), result?))
                }
                Ok(value) if value == decisive => return Ok(decisive),
                Ok(_) => {}
                Err(stop @ Stop::Beyond(_)) if self.visits > EVALUATION_WORK => return Err(stop),
                Err(stop @ Stop::Beyond(_)) => stopped = Some(stop),
                Err(stop) => stopped = stopped.or(Some(stop)),
            }
        }
        match binder {
            Binder::ForAll | Binder::ForSome => {
                stopped.map_or(Ok(Value::Bool(binder == Binder::ForAll)), Err)
            }
            _ => binder.collect(pairs),
        }
    }

    /// `result` if some operand has the truth value that is paired with it.
    fn kleene<'t>(
        &mut self,
        operands: impl Iterator<Item = (&'t Term, bool)>,
        result: bool,
    ) -> Result<Value, Stop> {
        let mut stopped = None;
        for (operand, decisive) in operands {
            match self.truth(operand) {
                Ok(truth) if truth == decisive => return Ok(Value::Bool(result)),
                Ok(_) => {}
                // An operand that could not be computed might have decided.
                Err(stop @ Stop::Beyond(_)) => stopped = Some(stop),
                Err(stop) => stopped = stopped.or(Some(stop)),
            }
        }
        stopped.map_or(Ok(Value::Bool(!result)), Err)
    }
}

/// Whether a variable whose carrier is `ty` can hold `value`. Any enumeration's carrier holds all names.
fn is_carried(ty: &Type, value: &Value) -> bool {
    match (ty, value) {
        (Type::Enum(_), Value::Enum(_)) => true,
        _ if ty.parts().is_empty() => ty.contains(value),
        _ => {
            value.as_number().is_none()
                && ty
                    .parts()
                    .iter()
                    .cycle()
                    .zip(value.inner())
                    .all(|(ty, part)| is_carried(ty, part))
        }
    }
}
