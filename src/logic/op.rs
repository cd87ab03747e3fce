//! The operators: what each takes, gives and computes, and where it is undefined.

use num_traits::{Euclid, Signed, ToPrimitive, Zero};

use super::value::{product, sum};
use super::{Binder, Collection, Data, Number, Stop, Term, Type, Value, number};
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
    Data(Data),
    Bind(Binder),
    /// The members; for a map, keys and values in turn.
    Listed(Collection),
    /// A record without fields, for its label, and then the fields.
    Make,
    Field(usize),
    /// A record, and a new value for one field.
    With(usize),
    /// A function, then the arguments.
    Call,
    /// Whether the same call has a value.
    Returns,
    /// A function of which only the solver's facts tell anything: a variable whose type is the
    /// tuple of the arguments' types and the result's, and then the arguments.
    Opaque,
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
            _ => None,
        }
    }

    /// Those of `args` that the operator binds in the last.
    pub(super) fn bound(self, args: &[Term]) -> &[Term] {
        let count = match self {
            Self::Bind(_) => 1,
            Self::Exists => args.len().saturating_sub(1),
            _ => 0,
        };
        args.get(..count).unwrap_or_default()
    }

    pub(super) fn result_type(self, args: &[Term]) -> Type {
        use Op::*;
        let types = |terms: &[Term]| terms.iter().map(|term| term.ty().clone()).collect::<Vec<_>>();
        let widest = |terms: &[Term]| Type::widest(terms.iter().map(|term| term.ty().clone()));
        let natural = |n: &Number| n.is_integer() && !n.is_negative();
        match (self, args) {
            (If, [_, branches @ ..]) => widest(branches),
            (NoArm, _) => widest(args),
            (Neg | Add | Sub | Mul | Abs, _) => {
                if args.iter().any(|arg| *arg.ty() == Type::Real) {
                    Type::Real
                } else {
                    Type::Int
                }
            }
            // Two records may each have been given to one tuple variable, and now meet.
            (Data(data), _) => data
                .result_type(&types(args))
                .or_else(|| {
                    data.result_type(
                        &args.iter().map(|arg| arg.ty().unlabelled()).collect::<Vec<_>>(),
                    )
                })
                .unwrap_or(Type::Any),
            (Bind(binder), [.., range, body]) => binder.result_type(range.ty(), body.ty()),
            (Listed(Collection::Set), _) => Type::set(widest(args)),
            (Listed(Collection::Seq), _) => Type::seq(widest(args)),
            (Listed(Collection::Map), _) => {
                let [keys, values] = [0, 1]
                    .map(|first| Type::widest(types(args).into_iter().skip(first).step_by(2)));
                Type::map(keys, values)
            }
            (Make, [label, fields @ ..]) => label.ty().with_parts(types(fields)),
            (Field(at), [record]) => record.ty().parts().get(at).cloned().unwrap_or(Type::Any),
            (With(at), [record, new]) => {
                record.ty().with_parts(replaced(record.ty().parts(), at, new.ty()))
            }
            (Call, [function, ..]) => function.ty().clone(),
            (Opaque, [function, ..]) => function.ty().member(),
            (Power, [base, exponent])
                if exponent.as_number().is_some_and(natural) && *base.ty() != Type::Real =>
            {
                Type::Int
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
                let is_real =
                    Term::or([Type::Int.admits(exponent), Term::binary(Self::Ge, base, &zero())]);
                Term::or([nonzero(base), Term::binary(Self::Ge, exponent, &zero())]).both(&is_real)
            }
            (Self::NoArm, _) => Term::bool(false),
            (Self::Data(data), _) => data.domain(args),
            (Self::Call, [function, arguments @ ..]) => {
                let parameters = match function.node() {
                    super::Node::Function(function) => function.parameters.as_slice(),
                    _ => &[],
                };
                // The solver rounds a fraction that is passed for a whole number, so that is ruled out here.
                let whole = parameters
                    .iter()
                    .zip(arguments)
                    .filter(|((var, _), argument)| argument.ty().is_wider_than(var.ty()));
                Term::and(
                    whole
                        .map(|((var, _), argument)| var.ty().admits(argument))
                        .chain([Term::app(Self::Returns, args.to_vec())]),
                )
            }
            (Self::Listed(Collection::Map), _) => {
                let pairs = args.as_chunks().0;
                let clashes = pairs.iter().enumerate().flat_map(|(at, [key, value])| {
                    pairs
                        .iter()
                        .take(at)
                        .map(move |[other, its]| key.equals(other).implies(&value.equals(its)))
                });
                Term::and(clashes)
            }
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
            (Self::Data(data), _) => return data.value(args),
            (Self::Listed(Collection::Set), _) => Value::set(args.to_vec()),
            (Self::Listed(Collection::Seq), _) => Value::seq(args.to_vec()),
            (Self::Listed(Collection::Map), _) => {
                let pairs =
                    args.as_chunks().0.iter().map(|[key, value]| (key.clone(), value.clone()));
                return super::data::functional(pairs.collect(), "one key gets two values");
            }
            (Self::Make, [label, fields @ ..]) => label.with_parts(fields.to_vec()),
            (Self::Field(at), [record]) => {
                record.parts().get(at).cloned().ok_or(Stop::Beyond("a field"))?
            }
            (Self::With(at), [record, new]) => record.with_parts(replaced(record.parts(), at, new)),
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
        let whole = a.is_integer() && b.is_integer();
        Ok(match self {
            Self::Add => sum(a, b),
            Self::Sub => sum(a, &-b),
            Self::Mul => product(a, b),
            Self::Power => return power(a, b),
            _ if b.is_zero() => return Err(Stop::undefined("the divisor is 0")),
            Self::Divide => a / b,
            _ if !whole => return Err(Stop::undefined("an operand is not a whole number")),
            Self::Div => number(a.numer().div_euclid(b.numer())),
            _ => number(a.numer().rem_euclid(b.numer())),
        })
    }
}

fn replaced<T: Clone>(parts: &[T], at: usize, new: &T) -> Vec<T> {
    parts.iter().enumerate().map(|(own, old)| if own == at { new } else { old }).cloned().collect()
}

const TOO_LARGE: Stop = Stop::Beyond("a number of more than 65,536 bits");

fn bits(number: &Number) -> u64 {
    number.numer().bits().max(number.denom().bits())
}

fn power(base: &Number, exponent: &Number) -> Result<Number, Stop> {
    if base.is_zero() && exponent.is_negative() {
        return Err(Stop::undefined("0 has no negative power"));
    }
    if !exponent.is_integer() && base.is_negative() {
        return Err(Stop::undefined("a negative number has no root"));
    } else if !exponent.is_integer() {
        return Err(Stop::Beyond("a root, which may be irrational"));
    }
    let fits = |e: &i32| bits(base).saturating_sub(1) * u64::from(e.unsigned_abs()) <= NUMBER_BITS;
    exponent.to_i32().filter(fits).map(|exponent| base.pow(exponent)).ok_or(TOO_LARGE)
}
