//! Types, as declared and as carried by terms.

use std::fmt;
use std::sync::Arc;

use super::{Binder, Data, Evaluator, Function, Label, Name, Op, Shape, State, Term, Value};
use crate::base::text::joined;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Nat,
    Nat0,
    Int,
    Real,
    Enum(Arc<[Name]>),
    Char,
    Given(Name),
    Set(Arc<Type>),
    Seq(Arc<Type>),
    Map(Arc<[Type; 2]>),
    /// A record or a tuple.
    Record(Arc<Shape>, Arc<[Type]>),
    /// A declared type with an invariant. No term carries one.
    Refined(Arc<Refinement>),
    /// That of the members of an empty literal, which fits any other.
    Any,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Refinement {
    pub name: Name,
    pub base: Type,
    pub test: Function,
}

impl Type {
    pub fn set(member: Type) -> Self {
        Self::Set(Arc::new(member))
    }

    pub fn seq(member: Type) -> Self {
        Self::Seq(Arc::new(member))
    }

    pub fn map(key: Type, value: Type) -> Self {
        Self::Map(Arc::new([key, value]))
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Bool(_) => Self::Bool,
            Value::Number(number) if number.is_integer() => Self::Int,
            Value::Number(_) => Self::Real,
            Value::Enum(name) => Self::Enum([name.clone()].into()),
            Value::Char(_) => Self::Char,
            Value::Token(name, _) => Self::Given(name.clone()),
            Value::Set(members) => Self::set(Self::widest(members.iter().map(Self::of))),
            Value::Seq(_, Label(Some(_))) => Self::seq(Self::Char),
            Value::Seq(members, _) => Self::seq(Self::widest(members.iter().map(Self::of))),
            Value::Map(pairs) => Self::map(
                Self::widest(pairs.iter().map(|(key, _)| Self::of(key))),
                Self::widest(pairs.iter().map(|(_, value)| Self::of(value))),
            ),
            Value::Record(fields, Label(shape)) => Self::Record(
                shape.clone().unwrap_or_default(),
                fields.iter().map(Self::of).collect(),
            ),
        }
    }

    pub fn widest(types: impl IntoIterator<Item = Type>) -> Self {
        types.into_iter().fold(Self::Any, |so_far, next| so_far.join(&next).unwrap_or(so_far))
    }

    /// The type less the invariant on its outermost level.
    pub fn base(&self) -> &Self {
        match self {
            Self::Refined(refined) => refined.base.base(),
            other => other,
        }
    }

    /// The types directly inside this one.
    pub fn parts(&self) -> &[Type] {
        match self.base() {
            Self::Set(member) | Self::Seq(member) => std::slice::from_ref(member),
            Self::Map(both) => both.as_slice(),
            Self::Record(_, fields) => fields,
            _ => &[],
        }
    }

    pub fn with_parts(&self, parts: Vec<Type>) -> Self {
        match (self.base(), parts.as_slice()) {
            (Self::Set(_), [member]) => Self::set(member.clone()),
            (Self::Seq(_), [member]) => Self::seq(member.clone()),
            (Self::Map(_), [key, value]) => Self::map(key.clone(), value.clone()),
            (Self::Record(shape, _), _) => Self::Record(shape.clone(), parts.into()),
            (other, _) => other.clone(),
        }
    }

    /// The type of a set's members, a sequence's indices or a map's keys.
    pub fn key(&self) -> Self {
        match self.base() {
            Self::Seq(_) => Self::Int,
            other => other.parts().first().cloned().unwrap_or(Self::Any),
        }
    }

    /// The type of a set's or a sequence's members, or of a map's values.
    pub fn member(&self) -> Self {
        self.parts().last().cloned().unwrap_or(Self::Any)
    }

    /// The enumerations in it, at any depth.
    pub fn enumerations(&self) -> Vec<&Type> {
        match self.base() {
            found @ Self::Enum(_) => vec![found],
            other => other.parts().iter().flat_map(Self::enumerations).collect(),
        }
    }

    pub fn depth(&self) -> usize {
        1 + self.parts().iter().map(Self::depth).max().unwrap_or(0)
    }

    /// Its parts at all depths, counted only a little past `most`.
    pub fn size(&self, most: usize) -> usize {
        self.parts()
            .iter()
            .fold(1, |size, part| if size > most { size } else { size + part.size(most - size) })
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.base(), Self::Nat | Self::Nat0 | Self::Int | Self::Real)
    }

    /// Whether the solver takes its values as they are.
    pub fn is_plain(&self) -> bool {
        self.is_numeric() || matches!(self.base(), Self::Bool | Self::Enum(_))
    }

    /// The type that a variable has during a run, when a `nat` may pass through 0.
    pub fn carrier(&self) -> Self {
        match self.base() {
            Self::Nat | Self::Nat0 => Self::Int,
            scalar if scalar.parts().is_empty() => scalar.clone(),
            other => other.with_parts(other.parts().iter().map(Self::carrier).collect()),
        }
    }

    /// This carrier, with tuples for its records.
    pub fn unlabelled(&self) -> Self {
        let parts = self.parts().iter().map(Self::unlabelled);
        match self {
            Self::Record(..) => Self::Record(Default::default(), parts.collect()),
            _ => self.with_parts(parts.collect()),
        }
    }

    /// The least carrier that holds the values of both.
    pub fn join(&self, other: &Self) -> Option<Self> {
        let parts = || {
            self.parts()
                .iter()
                .zip(other.parts())
                .map(|(a, b)| a.join(b))
                .collect::<Option<Vec<_>>>()
        };
        match (self.base(), other.base()) {
            _ if self == other => Some(self.carrier()),
            (Self::Any, known) | (known, Self::Any) => Some(known.carrier()),
            (Self::Real, number) | (number, Self::Real) if number.is_numeric() => Some(Self::Real),
            _ if self.is_numeric() && other.is_numeric() => Some(Self::Int),
            (Self::Enum(ours), Self::Enum(theirs)) => {
                let all: super::OrderedSet<_> = ours.iter().chain(theirs.iter()).collect();
                Some(Self::Enum(match all.len() == ours.len() {
                    true => ours.clone(),
                    false => all.into_iter().cloned().collect(),
                }))
            }
            (Self::Set(_), Self::Set(_))
            | (Self::Seq(_), Self::Seq(_))
            | (Self::Map(_), Self::Map(_)) => Some(self.with_parts(parts()?)),
            // A tuple stands for a record whose type has no name to write.
            (Self::Record(a, ours), Self::Record(b, theirs))
                if ours.len() == theirs.len()
                    && (a.fields == b.fields || a.fields.is_empty() || b.fields.is_empty()) =>
            {
                Some(if a.fields.is_empty() { other } else { self }.with_parts(parts()?))
            }
            (a, b) => (a == b).then(|| a.carrier()),
        }
    }

    /// Whether it has a real where `other` has a whole number.
    pub fn is_wider_than(&self, other: &Self) -> bool {
        *self == Self::Real && other.carrier() == Self::Int
            || self.parts().iter().zip(other.parts()).any(|(a, b)| a.is_wider_than(b))
    }

    /// Whether some value has both types, so that comparing or assigning makes sense.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self.base(), other.base()) {
            (Self::Enum(ours), Self::Enum(theirs)) => ours.iter().any(|name| theirs.contains(name)),
            _ => {
                self.join(other).is_some()
                    && self.parts().iter().zip(other.parts()).all(|(a, b)| a.overlaps(b))
            }
        }
    }

    /// That `test` holds of each value directly inside `term`, which has this type.
    pub fn each_part(&self, term: &Term, test: &dyn Fn(&Type, &Term) -> Term) -> Term {
        let all = |range: Term, body: &dyn Fn(&Term) -> Term| match Binder::ForAll.over(
            "k",
            &range,
            &[term],
            body,
        ) {
            vacuous if vacuous.args().last().is_some_and(|body| body.is(true)) => Term::bool(true),
            quantified => quantified,
        };
        match (self.base(), self.parts()) {
            (Self::Set(_), [member]) => all(term.clone(), &|x| test(member, x)),
            (Self::Seq(_), [member]) => {
                all(Data::Inds.of([term]), &|at| test(member, &Data::At.of([term, at])))
            }
            (Self::Map(_), [key, value]) => all(Data::Dom.of([term]), &|at| {
                test(key, at).both(&test(value, &Data::At.of([term, at])))
            }),
            (_, fields) => Term::and(
                fields
                    .iter()
                    .enumerate()
                    .map(|(at, field)| test(field, &Term::app(Op::Field(at), [term.clone()]))),
            ),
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
            Self::Int => whole(),
            Self::Nat0 => from(0),
            Self::Nat => from(1),
            Self::Enum(names) => Term::or(
                names.iter().map(|name| term.equals(&Term::value(Value::Enum(name.clone())))),
            ),
            Self::Refined(refined) => {
                refined.base.admits(term).both(&refined.test.call([term.clone()]).is_true())
            }
            _ => self.each_part(term, &Self::admits),
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        let parts =
            || self.parts().iter().cycle().zip(value.inner()).all(|(ty, part)| ty.contains(part));
        match (self, value) {
            (Self::Refined(refined), _) => {
                refined.base.contains(value)
                    && Evaluator::new(&State::default())
                        .holds(&refined.test.call([Term::value(value.clone())]))
            }
            (Self::Set(_), Value::Set(_))
            | (Self::Seq(_), Value::Seq(..))
            | (Self::Map(_), Value::Map(_)) => parts(),
            (Self::Record(_, types), Value::Record(fields, _)) => {
                types.len() == fields.len() && parts()
            }
            (Self::Enum(names), Value::Enum(name)) => names.contains(name),
            (Self::Int | Self::Nat0 | Self::Nat, Value::Number(number)) => {
                number.is_integer() && (*self == Self::Int || *value >= self.simplest())
            }
            (Self::Real, Value::Number(_))
            | (Self::Bool, Value::Bool(_))
            | (Self::Char, Value::Char(_))
            | (Self::Any, _) => true,
            (Self::Given(ours), Value::Token(theirs, _)) => ours == theirs,
            _ => false,
        }
    }

    /// All the values of a bool or an enumeration.
    pub fn values(&self) -> Option<Vec<Value>> {
        match self {
            Self::Bool => Some(vec![Value::Bool(false), Value::Bool(true)]),
            Self::Enum(names) => Some(names.iter().cloned().map(Value::Enum).collect()),
            Self::Refined(refined) => Some(
                refined.base.values()?.into_iter().filter(|value| self.contains(value)).collect(),
            ),
            _ => None,
        }
    }

    /// The value that a counterexample shrinks towards. It may break an invariant.
    pub fn simplest(&self) -> Value {
        match self {
            Self::Bool => Value::Bool(false),
            Self::Nat => Value::int(1),
            Self::Nat0 | Self::Int | Self::Real | Self::Any => Value::int(0),
            Self::Enum(names) => Value::Enum(names.first().cloned().unwrap_or_default()),
            Self::Char => Value::Char('a'),
            Self::Given(name) => Value::Token(name.clone(), 0.into()),
            Self::Set(_) => Value::set([]),
            Self::Seq(member) if *member.base() == Self::Char => Value::text(""),
            Self::Seq(_) => Value::seq([]),
            Self::Map(_) => Value::map([]),
            Self::Record(shape, fields) => Value::Record(
                fields.iter().map(Self::simplest).collect(),
                Label(Some(shape.clone())),
            ),
            Self::Refined(refined) => refined.base.simplest(),
        }
    }

    /// `value`, labelled so that it is written as one of this type.
    pub fn labelled(&self, value: &Value) -> Value {
        match self.parts() {
            [] => value.clone(),
            types => self.simplest().with_parts(
                types
                    .iter()
                    .cycle()
                    .zip(value.inner())
                    .map(|(ty, part)| ty.labelled(part))
                    .collect(),
            ),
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
            Self::Char => f.write_str("char"),
            Self::Any => f.write_str("anything"),
            Self::Given(name) => f.write_str(name),
            Self::Refined(refined) => f.write_str(&refined.name),
            Self::Enum(_) => write!(f, "{{{}}}", joined(self.values().unwrap_or_default(), ", ")),
            Self::Set(member) => write!(f, "set of {member}"),
            Self::Seq(member) if **member == Self::Char => f.write_str("string"),
            Self::Seq(member) => write!(f, "seq of {member}"),
            Self::Map(_) => write!(f, "map {} to {}", self.key(), self.member()),
            Self::Record(shape, _) if !shape.name.is_empty() => f.write_str(&shape.name),
            Self::Record(shape, fields) if shape.fields.is_empty() => {
                write!(f, "({})", joined(&**fields, " * "))
            }
            Self::Record(shape, fields) => write!(
                f,
                "composed of {} end",
                joined(
                    shape.fields.iter().zip(&**fields).map(|(name, ty)| format!("{name}: {ty}")),
                    " "
                )
            ),
        }
    }
}
