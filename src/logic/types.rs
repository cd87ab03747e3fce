//! Types, as declared and as carried by terms.

use std::fmt;
use std::sync::Arc;

use super::{Name, Op, Term, Value};
use crate::base::text::joined;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Nat,
    Nat0,
    Int,
    Real,
    Enum(Arc<[Name]>),
}

impl Type {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Bool(_) => Self::Bool,
            Value::Number(number) if number.is_integer() => Self::Int,
            Value::Number(_) => Self::Real,
            Value::Enum(name) => Self::Enum([name.clone()].into()),
        }
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self, Self::Nat | Self::Nat0 | Self::Int | Self::Real)
    }

    /// The type that a variable has during a run, when a `nat` may pass through 0.
    pub fn carrier(&self) -> Self {
        match self {
            Self::Nat | Self::Nat0 => Self::Int,
            other => other.clone(),
        }
    }

    /// The least carrier that holds the values of both.
    pub fn join(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            _ if self == other => Some(self.carrier()),
            (Self::Real, number) | (number, Self::Real) if number.is_numeric() => Some(Self::Real),
            _ if self.is_numeric() && other.is_numeric() => Some(Self::Int),
            (Self::Enum(ours), Self::Enum(theirs)) => {
                let more = theirs.iter().filter(|name| !ours.contains(name));
                Some(Self::Enum(ours.iter().chain(more).cloned().collect()))
            }
            _ => None,
        }
    }

    /// Whether some value has both types, so that comparing or assigning makes sense.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Enum(ours), Self::Enum(theirs)) => ours.iter().any(|name| theirs.contains(name)),
            _ => self.join(other).is_some(),
        }
    }

    /// The condition that `term` has this type.
    pub fn admits(&self, term: &Term) -> Term {
        let whole = || match term.ty() {
            Self::Real => Term::app(Op::IsWhole, [term.clone()]),
            _ => Term::bool(true),
        };
        let from = |least| Term::and([whole(), Term::binary(Op::Ge, term, &Term::int(least))]);
        match self {
            Self::Bool | Self::Real => Term::bool(true),
            Self::Int => whole(),
            Self::Nat0 => from(0),
            Self::Nat => from(1),
            Self::Enum(_) => {
                let values = self.values().unwrap_or_default().into_iter();
                Term::or(values.map(|value| term.equals(&Term::value(value))))
            }
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        self.join(&Self::of(value)).is_some() && self.admits(&Term::value(value.clone())).is(true)
    }

    /// All the values of a finite type.
    pub fn values(&self) -> Option<Vec<Value>> {
        match self {
            Self::Bool => Some(vec![Value::Bool(false), Value::Bool(true)]),
            Self::Enum(names) => Some(names.iter().cloned().map(Value::Enum).collect()),
            _ => None,
        }
    }

    /// The value that a counterexample shrinks towards.
    pub fn simplest(&self) -> Value {
        match self {
            Self::Bool => Value::Bool(false),
            Self::Nat => Value::int(1),
            Self::Nat0 | Self::Int | Self::Real => Value::int(0),
            Self::Enum(names) => Value::Enum(names.first().cloned().unwrap_or_default()),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Nat => f.write_str("nat"),
            Self::Nat0 => f.write_str("nat0"),
            Self::Int => f.write_str("int"),
            Self::Real => f.write_str("real"),
            Self::Enum(_) => write!(f, "{{{}}}", joined(self.values().unwrap_or_default(), ", ")),
        }
    }
}
