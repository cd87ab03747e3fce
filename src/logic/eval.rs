//! The evaluator: the partial reading of a term.

use super::{Map, Node, Op, OrderedMap, Term, Value, Var};
use crate::base::deep;

/// The variables that have a value.
pub type State = OrderedMap<Var, Value>;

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
    pub(super) fn undefined(cause: &'static str) -> Self {
        Self::Undefined { cause, term: None }
    }
}

pub struct Evaluator<'a> {
    state: &'a State,
    done: Map<Term, Result<Value, Stop>>,
    visits: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(state: &'a State) -> Self {
        Self { state, done: Map::default(), visits: 0 }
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
            Node::App(op, args) => {
                // Remembering pays only in terms that are large enough to share parts.
                self.visits += 1;
                if self.visits < 32 {
                    return self.application(term, *op, args);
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
        if let Some(value) = self.state.get(term) {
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
            _ => {
                let values: Result<Vec<_>, _> = args.iter().map(|arg| self.value(arg)).collect();
                op.apply(&values?).map_err(|stop| match stop {
                    Stop::Undefined { cause, .. } => {
                        Stop::Undefined { cause, term: Some(term.clone()) }
                    }
                    other => other,
                })
            }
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
