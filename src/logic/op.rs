//! The operators: what each takes, gives and computes, and where it is undefined.

use num_traits::{Euclid, Signed, ToPrimitive, Zero};

use super::{Number, Stop, Term, Type, Value, number};
use crate::base::limits::NUMBER_BITS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Not,
    /// Strong Kleene, as in a specification: one false operand decides, wherever it stands.
    And,
    Or,
    Implies,
    Iff,
    /// Left to right, as in a diagram: an operand protects only the later ones.
    AndThen,
    OrElse,
    If,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Neg,
    Add,
    Sub,
    Mul,
    Divide,
    Div,
    Mod,
    Power,
    Abs,
    Floor,
    IsWhole,
    /// What a `case` gives when no arm applies. Its operand only lends it a type.
    NoArm,
    /// Variables, then a body in the total reading. Only the prover builds it.
    Exists,
}

impl Op {
    /// The comparison that holds exactly when this one does not.
    pub fn negated(self) -> Option<Self> {
        Some(match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Ge => Self::Lt,
            Self::Gt => Self::Le,
            Self::Le => Self::Gt,
            _ => return None,
        })
    }

    /// The type that every operand must fit, where there is one.
    pub fn operand_type(self) -> Option<Type> {
        use Op::*;
        match self {
            Not | And | Or | Implies | Iff | AndThen | OrElse => Some(Type::Bool),
            Lt | Le | Gt | Ge | Neg | Add | Sub | Mul | Divide | Power | Abs | Floor | IsWhole => {
                Some(Type::Real)
            }
            Div | Mod => Some(Type::Int),
            If | Eq | Ne | NoArm | Exists => None,
        }
    }

    pub(super) fn result_type(self, args: &[Term]) -> Type {
        use Op::*;
        let widest = |terms: &[Term]| {
            let types = terms.iter().map(|term| term.ty().clone());
            types.reduce(|a, b| a.join(&b).unwrap_or(a)).unwrap_or(Type::Int)
        };
        let natural = |n: &Number| n.is_integer() && !n.is_negative();
        match (self, args) {
            (If, [_, branches @ ..]) => widest(branches),
            (Neg | Add | Sub | Mul | Abs | NoArm, _) => widest(args),
            (Power, [base, exponent]) if exponent.as_number().is_some_and(natural) => {
                base.ty().clone()
            }
            (Divide | Power, _) => Type::Real,
            (Div | Mod | Floor, _) => Type::Int,
            _ => Type::Bool,
        }
    }

    /// Where the operator is defined, given that its operands are.
    pub(super) fn domain(self, args: &[Term]) -> Term {
        let zero = || Term::int(0);
        let nonzero = |term: &Term| Term::binary(Self::Ne, term, &zero());
        match (self, args) {
            (Self::Divide, [_, divisor]) => nonzero(divisor),
            (Self::Div | Self::Mod, [dividend, divisor]) => {
                Term::and([Type::Int.admits(dividend), Type::Int.admits(divisor), nonzero(divisor)])
            }
            (Self::Power, [base, exponent]) => {
                Term::or([nonzero(base), Term::binary(Self::Ge, exponent, &zero())])
            }
            (Self::NoArm, _) => Term::bool(false),
            _ => Term::bool(true),
        }
    }

    /// The result on operands that all have values.
    pub(super) fn apply(self, args: &[Value]) -> Result<Value, Stop> {
        use Value::{Bool, Number as Num};
        Ok(match (self, args) {
            (Self::Not, [Bool(a)]) => Bool(!a),
            (Self::Eq | Self::Iff, [a, b]) => Bool(a == b),
            (Self::Ne, [a, b]) => Bool(a != b),
            (Self::Lt, [Num(a), Num(b)]) => Bool(a < b),
            (Self::Le, [Num(a), Num(b)]) => Bool(a <= b),
            (Self::Gt, [Num(a), Num(b)]) => Bool(a > b),
            (Self::Ge, [Num(a), Num(b)]) => Bool(a >= b),
            (Self::IsWhole, [Num(a)]) => Bool(a.is_integer()),
            (Self::Neg, [Num(a)]) => Num(-a),
            (Self::Abs, [Num(a)]) => Num(a.abs()),
            (Self::Floor, [Num(a)]) => Num(a.floor()),
            (Self::NoArm, _) => return Err(Stop::undefined("no arm of the `case` applies")),
            (_, [Num(a), Num(b)]) => {
                let result = self.calculate(a, b)?;
                if bits(&result) > NUMBER_BITS {
                    return Err(TOO_LARGE);
                }
                Num(result)
            }
            _ => return Err(Stop::Beyond("an operation that only the solver can evaluate")),
        })
    }

    fn calculate(self, a: &Number, b: &Number) -> Result<Number, Stop> {
        // Whole numbers skip the search for a common factor, which is most of a fraction's cost.
        let whole = a.is_integer() && b.is_integer();
        Ok(match self {
            Self::Add if whole => number(a.numer() + b.numer()),
            Self::Sub if whole => number(a.numer() - b.numer()),
            Self::Mul if whole => number(a.numer() * b.numer()),
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Power => return power(a, b),
            _ if b.is_zero() => return Err(Stop::undefined("the divisor is 0")),
            Self::Divide => a / b,
            _ if !whole => return Err(Stop::undefined("an operand is not a whole number")),
            Self::Div => number(a.numer().div_euclid(b.numer())),
            _ => number(a.numer().rem_euclid(b.numer())),
        })
    }
}

const TOO_LARGE: Stop = Stop::Beyond("a number of more than 65,536 bits");

fn bits(number: &Number) -> u64 {
    number.numer().bits().max(number.denom().bits())
}

fn power(base: &Number, exponent: &Number) -> Result<Number, Stop> {
    if base.is_zero() && exponent.is_negative() {
        return Err(Stop::undefined("0 has no negative power"));
    }
    if !exponent.is_integer() {
        return Err(Stop::Beyond("a root, which may be irrational"));
    }
    let fits = |e: &i32| bits(base).saturating_sub(1) * u64::from(e.unsigned_abs()) <= NUMBER_BITS;
    exponent.to_i32().filter(fits).map(|exponent| base.pow(exponent)).ok_or(TOO_LARGE)
}
