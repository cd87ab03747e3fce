//! Constructors that fold constants.
//!
//! INVARIANT: a rule here keeps a term's value and also where it is undefined, so `x = x` stays.

use std::sync::LazyLock;

use super::{Data, Node, Number, Op, OrderedSet, Term, Type, Value, Var};

impl Term {
    pub fn value(value: Value) -> Self {
        let ty = Type::of(&value);
        Self::intern(Node::Value(value), ty)
    }

    pub fn bool(truth: bool) -> Self {
        static TRUE: LazyLock<Term> = LazyLock::new(|| Term::value(Value::Bool(true)));
        static FALSE: LazyLock<Term> = LazyLock::new(|| Term::value(Value::Bool(false)));
        if truth { TRUE.clone() } else { FALSE.clone() }
    }

    pub fn int(whole: i64) -> Self {
        Self::value(Value::int(whole))
    }

    pub fn number(number: Number) -> Self {
        Self::value(Value::Number(number))
    }

    pub fn and(parts: impl IntoIterator<Item = Term>) -> Self {
        Self::app(Op::And, parts)
    }

    pub fn or(parts: impl IntoIterator<Item = Term>) -> Self {
        Self::app(Op::Or, parts)
    }

    pub fn negated(&self) -> Self {
        Self::app(Op::Not, [self.clone()])
    }

    pub fn binary(op: Op, left: &Term, right: &Term) -> Self {
        Self::app(op, [left.clone(), right.clone()])
    }

    pub fn both(&self, other: &Term) -> Self {
        Self::binary(Op::And, self, other)
    }

    pub fn implies(&self, consequence: &Term) -> Self {
        Self::binary(Op::Implies, self, consequence)
    }

    pub fn equals(&self, other: &Term) -> Self {
        Self::binary(Op::Eq, self, other)
    }

    pub fn choose(&self, then: &Term, otherwise: &Term) -> Self {
        Self::app(Op::If, [self.clone(), then.clone(), otherwise.clone()])
    }

    /// The greatest whole number that is not above this one.
    pub fn floored(&self) -> Self {
        if *self.ty() == Type::Real { Self::app(Op::Floor, [self.clone()]) } else { self.clone() }
    }

    pub fn exists(vars: &[Var], body: &Term) -> Self {
        if vars.is_empty() || body.as_value().is_some() {
            return body.clone();
        }
        Self::app(Op::Exists, vars.iter().map(Var::term).chain([body]).cloned())
    }

    pub fn app(op: Op, args: impl IntoIterator<Item = Term>) -> Self {
        let args: Vec<Term> = args.into_iter().collect();
        match op {
            Op::And | Op::AndThen => junction(op, args, false),
            Op::Or | Op::OrElse => junction(op, args, true),
            _ => folded(op, &args).unwrap_or_else(|| unfolded(op, args)),
        }
    }
}

fn unfolded(op: Op, args: Vec<Term>) -> Term {
    let ty = op.result_type(&args);
    Term::intern(Node::App(op, args), ty)
}

/// A conjunction or disjunction, which one operand equal to `decisive` settles.
fn junction(op: Op, args: Vec<Term>, decisive: bool) -> Term {
    // Most have two operands, and need no set.
    if let [a, b] = args.as_slice()
        && a.as_value().is_none()
        && b.as_value().is_none()
        && a != b
    {
        return unfolded(op, args);
    }
    let mut parts = OrderedSet::default();
    for arg in args.into_iter().filter(|arg| !arg.is(!decisive)) {
        if arg.is(decisive) && (parts.is_empty() || matches!(op, Op::And | Op::Or)) {
            return arg;
        }
        parts.insert(arg);
    }
    match parts.len() {
        0 | 1 => parts.pop().unwrap_or_else(|| Term::bool(!decisive)),
        _ => unfolded(op, parts.into_iter().collect()),
    }
}

fn folded(op: Op, args: &[Term]) -> Option<Term> {
    match (op, args) {
        (Op::If, [test, then, _]) if test.is(true) => Some(then.clone()),
        (Op::If, [test, _, otherwise]) if test.is(false) => Some(otherwise.clone()),
        (Op::If, [test, then, otherwise]) if then.is(true) && otherwise.is(false) => {
            Some(test.clone())
        }
        (Op::Implies, [a, b]) if a.as_value().is_some() || b.as_value().is_some() => {
            Some(Term::or([a.negated(), b.clone()]))
        }
        (Op::Not, [inner]) if inner.as_app().is_some() => match inner.as_app()? {
            (Op::Not, [positive]) => Some(positive.clone()),
            (comparison, operands) => Some(unfolded(comparison.negated()?, operands.to_vec())),
        },
        // A long range is clearer, to a reader and to the solver, than its members.
        (Op::Data(Data::Range | Data::Upto | Data::Power), _) => None,
        _ => {
            let values: Option<Vec<Value>> = args.iter().map(|a| a.as_value().cloned()).collect();
            op.apply(&values?)
                .ok()
                .filter(|value| value.inner().nth(1_000).is_none())
                .map(Term::value)
        }
    }
}
