//! Exact values.

use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

pub type Name = Arc<str>;
pub type Number = num_rational::BigRational;

pub fn number(whole: impl Into<BigInt>) -> Number {
    Number::from_integer(whole.into())
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Bool(bool),
    Number(Number),
    Enum(Name),
}

impl Value {
    pub fn int(whole: impl Into<BigInt>) -> Self {
        Self::Number(number(whole))
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(truth) => Some(*truth),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<&Number> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }
}

/// SOFL notation.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Number(number) => match decimal(number) {
                Some(digits) => f.write_str(&digits),
                None => write!(f, "{number}"),
            },
            Self::Enum(name) => write!(f, "<{name}>"),
        }
    }
}

/// A fraction as a decimal, if a short one is exact.
pub(super) fn decimal(fraction: &Number) -> Option<String> {
    if fraction.is_integer() {
        return Some(fraction.numer().to_string());
    }
    let scale = |places: u32| BigInt::from(10).pow(places);
    let places = (1..=12).find(|&places| (scale(places) % fraction.denom()).is_zero())?;
    let scaled = (fraction.abs() * scale(places)).to_integer();
    let sign = if fraction.is_negative() { "-" } else { "" };
    let (whole, part) = (&scaled / scale(places), &scaled % scale(places));
    Some(format!("{sign}{whole}.{part:0>width$}", width = places as usize))
}
