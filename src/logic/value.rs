//! Exact values.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use crate::base::text::joined;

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
    Char(char),
    /// One of the values of the `given` type of this name.
    Token(Name, BigInt),
    /// INVARIANT: sorted, and without repeats.
    Set(Arc<[Value]>),
    Seq(Arc<[Value]>, Label),
    /// INVARIANT: sorted by key, and with each key once.
    Map(Arc<[(Value, Value)]>),
    /// A record or a tuple.
    Record(Arc<[Value]>, Label),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collection {
    Set,
    Seq,
    Map,
}

/// The names of a record type and of its fields. A tuple has no fields.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub name: Name,
    pub fields: Vec<Name>,
}

/// How a value is written: a record's shape, or on a sequence, that it is a string. All labels are equal.
#[derive(Clone, Debug, Default)]
pub struct Label(pub Option<Arc<Shape>>);

impl PartialEq for Label {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Label {}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Label {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl std::hash::Hash for Label {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl Value {
    pub fn int(whole: impl Into<BigInt>) -> Self {
        Self::Number(number(whole))
    }

    pub fn set(members: impl IntoIterator<Item = Value>) -> Self {
        Self::Set(members.into_iter().collect::<BTreeSet<_>>().into_iter().collect())
    }

    pub fn seq(members: impl IntoIterator<Item = Value>) -> Self {
        Self::Seq(members.into_iter().collect(), Label::default())
    }

    pub fn text(text: &str) -> Self {
        Self::Seq(text.chars().map(Self::Char).collect(), Label(Some(Arc::default())))
    }

    /// Of two pairs with one key, the later wins.
    pub fn map(pairs: impl IntoIterator<Item = (Value, Value)>) -> Self {
        let mut sorted = BTreeMap::new();
        sorted.extend(pairs);
        Self::Map(sorted.into_iter().collect())
    }

    /// The members of a set or sequence, or the fields of a record.
    pub fn parts(&self) -> &[Value] {
        match self {
            Self::Set(parts) | Self::Seq(parts, _) | Self::Record(parts, _) => parts,
            _ => &[],
        }
    }

    pub fn pairs(&self) -> &[(Value, Value)] {
        match self {
            Self::Map(pairs) => pairs,
            _ => &[],
        }
    }

    /// All the values directly inside this one.
    pub fn inner(&self) -> impl Iterator<Item = &Value> {
        self.parts().iter().chain(self.pairs().iter().flat_map(|(key, value)| [key, value]))
    }

    /// The same kind of value, with `parts`. A map takes keys and values in turn.
    pub fn with_parts(&self, parts: Vec<Value>) -> Self {
        match self {
            Self::Set(_) => Self::set(parts),
            Self::Seq(_, label) => Self::Seq(parts.into(), label.clone()),
            Self::Record(_, label) => Self::Record(parts.into(), label.clone()),
            Self::Map(_) => Self::map(
                parts.as_chunks().0.iter().map(|[key, value]| (key.clone(), value.clone())),
            ),
            scalar => scalar.clone(),
        }
    }

    /// This value and all those inside it, at any depth.
    pub fn descendants(&self) -> Vec<&Value> {
        [self].into_iter().chain(self.inner().flat_map(Self::descendants)).collect()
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
            Self::Enum(name) if &**name == "!" => f.write_str("!"),
            Self::Enum(name) => write!(f, "<{name}>"),
            Self::Char(letter) => write!(f, "'{letter}'"),
            Self::Token(name, number) => write!(f, "mk_{name}({number})"),
            Self::Set(members) => write!(f, "{{{}}}", joined(&**members, ", ")),
            Self::Seq(members, Label(label)) => {
                // SOFL has no escapes, so a string with a quote in it is written letter by letter.
                let letter = |member: &Value| match member {
                    Self::Char(letter) if !"\"“”".contains(*letter) => Some(*letter),
                    _ => None,
                };
                match members
                    .iter()
                    .map(letter)
                    .collect::<Option<String>>()
                    .filter(|text| !text.is_empty() || label.is_some())
                {
                    Some(text) => write!(f, "\"{text}\""),
                    None => write!(f, "[{}]", joined(&**members, ", ")),
                }
            }
            Self::Map(pairs) if pairs.is_empty() => f.write_str("{->}"),
            Self::Map(pairs) => write!(
                f,
                "{{{}}}",
                joined(pairs.iter().map(|(key, value)| format!("{key} -> {value}")), ", ")
            ),
            Self::Record(fields, Label(shape)) => write!(
                f,
                "mk_{}({})",
                shape.as_ref().map_or("", |shape| &shape.name),
                joined(&**fields, ", ")
            ),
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

// Fractions are reduced after each operation, which whole numbers do not need.
pub(super) fn sum(a: &Number, b: &Number) -> Number {
    if a.is_integer() && b.is_integer() { number(a.numer() + b.numer()) } else { a + b }
}

pub(super) fn product(a: &Number, b: &Number) -> Number {
    if a.is_integer() && b.is_integer() { number(a.numer() * b.numer()) } else { a * b }
}
