//! The types and values of C++, over terms. A record or an array is as many variables as it has leaves.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive};

use super::wiring::{PortId, Wiring};
use crate::base::limits::{LEAVES, TYPE_DEPTH};
use crate::logic::{Name, Op, Term, Value, Var, number};
use crate::model::capsule::{ClassIndex, Member, Operation};
use crate::model::machine::Enumeration;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Whole,
    /// With its number of bits.
    Unsigned(u32),
    Real,
    Enum(Arc<[Name]>),
    /// With whether `==` compares its letters, as against its address.
    Text(bool),
    /// A timer's id, which holds the state of that timer.
    Timer,
    /// The id of an instance that was made at run time, or 0.
    Instance,
}

/// What is known of an object whose value is not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    /// It follows from what the model does, as a container's content.
    Computed,
    /// It belongs to a library, and what it answers comes from outside.
    Foreign,
    Stream,
}

#[derive(Clone, Debug)]
pub enum Shape<'m> {
    Scalar(Kind),
    Record(ClassIndex, Vec<(&'m Member, Shape<'m>)>),
    Array(usize, Box<Shape<'m>>),
    Opaque(Opaque),
}

#[derive(Clone, Debug)]
pub struct Scalar {
    pub term: Term,
    pub kind: Kind,
    /// The variables that an assignment to it changes, each with when.
    pub cells: Vec<(Term, Var)>,
}

/// What an expression stands for.
#[derive(Clone, Debug)]
pub enum Datum<'m> {
    Scalar(Scalar),
    Record(ClassIndex, Vec<(&'m str, Datum<'m>)>),
    Array(Vec<Datum<'m>>),
    Opaque(Opaque),
    /// An answer from outside, which may be any value of the type that it is used as.
    Outside,
    /// The result of `rand()`.
    Random,
    /// A string in quotes.
    Literal(String),
    /// The result of `strcmp`, with when it is 0.
    Order(Term),
    Pointer(Box<Datum<'m>>),
    /// The capsule, and the message that it is taking.
    This,
    Message,
    /// Something of the run-time system's own, through which anything could be done.
    Runtime,
    Port(PortId),
    Part(usize),
    /// A message with its arguments, which is not sent yet.
    Signal(PortId, &'m Operation, Vec<Term>),
}

impl<'m> Datum<'m> {
    pub const NOTHING: Self = Self::Opaque(Opaque::Computed);

    pub fn of(term: Term, kind: Kind) -> Self {
        Self::Scalar(Scalar { term, kind, cells: Vec::new() })
    }

    pub fn whole(value: usize) -> Self {
        Self::of(whole(value), Kind::Whole)
    }

    pub fn leaves(&self) -> Vec<&Scalar> {
        match self {
            Self::Scalar(scalar) => vec![scalar],
            Self::Record(_, fields) => fields.iter().flat_map(|(_, own)| own.leaves()).collect(),
            Self::Array(members) => members.iter().flat_map(Self::leaves).collect(),
            Self::Pointer(inner) => inner.leaves(),
            _ => Vec::new(),
        }
    }

    /// The same value, which can no longer be assigned to.
    pub fn fixed(&self) -> Self {
        self.zipped(self, &|own, _| Scalar { cells: Vec::new(), ..own.clone() })
    }

    /// This where `test` holds, and otherwise `other`, which has the same shape.
    pub fn or_else(&self, test: &Term, other: &Self) -> Self {
        self.zipped(other, &|own, other| {
            let under = |test: Term, scalar: &Scalar| {
                Vec::from_iter(
                    scalar.cells.iter().map(|(when, var)| (test.both(when), var.clone())),
                )
            };
            let cells = [under(test.clone(), own), under(test.negated(), other)].concat();
            Scalar { term: test.choose(&own.term, &other.term), kind: own.kind.clone(), cells }
        })
    }

    fn zipped(&self, other: &Self, leaf: &dyn Fn(&Scalar, &Scalar) -> Scalar) -> Self {
        match (self, other) {
            (Self::Scalar(a), Self::Scalar(b)) => Self::Scalar(leaf(a, b)),
            (Self::Record(class, a), Self::Record(_, b)) => Self::Record(
                *class,
                a.iter().zip(b).map(|((name, a), (_, b))| (*name, a.zipped(b, leaf))).collect(),
            ),
            (Self::Array(a), Self::Array(b)) => {
                Self::Array(a.iter().zip(b).map(|(a, b)| a.zipped(b, leaf)).collect())
            }
            _ => self.clone(),
        }
    }
}

pub fn whole(value: impl Into<BigInt>) -> Term {
    Term::number(number(value))
}

/// The types of the standard library whose answers follow from what was put in.
const COMPUTED: &str = "vector list deque queue priority_queue stack set multiset unordered_set map \
    multimap unordered_map array pair tuple bitset stringstream istringstream ostringstream";

fn kind_named(name: &str) -> Option<Kind> {
    let has = |word| name.split(' ').any(|own| own == word);
    let is_built_in = name.split(' ').all(|word| {
        matches!(word, "unsigned" | "signed" | "short" | "long" | "int" | "char" | "double")
    });
    Some(match name {
        "bool" | "Boolean" | "EBoolean" => Kind::Bool,
        "float" | "Real" | "EDouble" | "EFloat" => Kind::Real,
        "Integer" | "UnlimitedNatural" | "EInt" | "ELong" | "EShort" | "int8_t" | "int16_t"
        | "int32_t" | "int64_t" | "ssize_t" | "time_t" | "clock_t" => Kind::Whole,
        "uint8_t" => Kind::Unsigned(8),
        "uint16_t" => Kind::Unsigned(16),
        "uint32_t" => Kind::Unsigned(32),
        "uint64_t" | "size_t" => Kind::Unsigned(64),
        "string" => Kind::Text(true),
        "char*" | "String" | "EString" => Kind::Text(false),
        "UMLRTTimerId" => Kind::Timer,
        "UMLRTCapsuleId" => Kind::Instance,
        _ if !is_built_in => return None,
        _ if has("double") => Kind::Real,
        _ if !has("unsigned") => Kind::Whole,
        _ if has("char") => Kind::Unsigned(8),
        _ if has("short") => Kind::Unsigned(16),
        _ => Kind::Unsigned(if has("long") { 64 } else { 32 }),
    })
}

/// Whether its literals have the values 0, 1 and so on.
fn is_counted(enumeration: &Enumeration) -> bool {
    let mut values = enumeration.values.iter().enumerate();
    !enumeration.literals.is_empty()
        && values.all(|(at, value)| value.as_ref().is_none_or(|own| own.trim().parse() == Ok(at)))
}

#[derive(Clone, Copy)]
pub struct Types<'w, 'm> {
    pub wiring: &'w Wiring<'m>,
    pub enumerations: &'m [Enumeration],
}

impl<'m> Types<'_, 'm> {
    pub fn named(&self, name: &str) -> Shape<'m> {
        self.within(name, &mut Vec::new())
    }

    pub fn of(&self, member: &Member) -> Shape<'m> {
        self.member(member, &mut Vec::new())
    }

    fn member(&self, member: &Member, around: &mut Vec<ClassIndex>) -> Shape<'m> {
        if !member.unread.is_empty() {
            return Shape::Opaque(Opaque::Computed);
        }
        let one = self.within(&member.ty, around);
        match &member.size {
            None => one,
            size => {
                let size = self.wiring.verbatim.size(self.wiring.classes, size.as_deref());
                Shape::array(&member.ty, size, one)
            }
        }
    }

    /// `around` are the classes that it is a member of.
    fn within(&self, written: &str, around: &mut Vec<ClassIndex>) -> Shape<'m> {
        let name = written.replace("std::", "").replace("const ", "").replace(" *", "*");
        let (name, classes) = (name.trim(), self.wiring.classes);
        if let Some(kind) = kind_named(name) {
            return Shape::Scalar(kind);
        }
        let mut records = classes.classes.iter().filter(|(_, class)| class.name == name);
        let mut enumerations = self.enumerations.iter().filter(|own| own.name == name);
        match [(records.next(), enumerations.next()), (records.next(), enumerations.next())] {
            [(None, Some(own)), (None, None)] if is_counted(own) => Shape::Scalar(Kind::Enum(
                own.literals.iter().map(|it| it.as_str().into()).collect(),
            )),
            [(Some((at, _)), None), (None, None)] => self.record(at, around),
            [(None, None), _] if name.ends_with("fstream") => Shape::Opaque(Opaque::Stream),
            [(None, None), _] => {
                let template = name.split('<').next().unwrap_or_default();
                let is_computed = COMPUTED.split_whitespace().any(|own| own == template);
                Shape::Opaque(if is_computed { Opaque::Computed } else { Opaque::Foreign })
            }
            _ => Shape::Opaque(Opaque::Computed),
        }
    }

    fn record(&self, class: ClassIndex, around: &mut Vec<ClassIndex>) -> Shape<'m> {
        let lineage = || self.wiring.classes.lineage(class);
        let is_plain = lineage().all(|own| !own.is_capsule && own.unread.is_empty());
        if !is_plain || around.contains(&class) || around.len() > TYPE_DEPTH {
            return Shape::Opaque(Opaque::Computed);
        }
        around.push(class);
        let (mut fields, mut leaves) = (Vec::new(), 0);
        for member in lineage().flat_map(|own| &own.members) {
            let shape = self.member(member, around);
            leaves += shape.leaves();
            fields.push((member, shape));
            if leaves > LEAVES {
                break;
            }
        }
        around.pop();
        if leaves > LEAVES { Shape::Opaque(Opaque::Computed) } else { Shape::Record(class, fields) }
    }
}

impl Shape<'_> {
    /// An array of `one`, whose type is called `name`.
    pub fn array(name: &str, size: Option<usize>, one: Self) -> Self {
        match size {
            _ if name == "char" && matches!(one, Self::Scalar(Kind::Whole)) => {
                Self::Scalar(Kind::Text(false))
            }
            Some(size @ 1..) if size.saturating_mul(one.leaves()) <= LEAVES => {
                Self::Array(size, Box::new(one))
            }
            _ => Self::Opaque(Opaque::Computed),
        }
    }

    fn leaves(&self) -> usize {
        match self {
            Self::Scalar(_) | Self::Opaque(_) => 1,
            Self::Record(_, fields) => 1 + fields.iter().map(|it| it.1.leaves()).sum::<usize>(),
            Self::Array(size, one) => size * one.leaves(),
        }
    }
}

/// `term` as an unsigned number of so many bits.
pub fn wrapped(term: &Term, bits: u32) -> Term {
    Term::binary(Op::Mod, term, &whole(BigInt::one() << bits))
}

/// `of(term)`, rounded towards 0 where `of` rounds down.
pub fn towards_zero(term: &Term, of: impl Fn(&Term) -> Term) -> Term {
    let minus = |term: &Term| Term::app(Op::Neg, [term.clone()]);
    Term::binary(Op::Ge, term, &whole(0)).choose(&of(term), &minus(&of(&minus(term))))
}

/// An operator on the bits of two whole numbers. It has a term only where the right operand, or for
/// `&`, `|` and `^` either, is a constant.
pub fn on_bits(sign: &str, a: &Term, b: &Term) -> Option<Term> {
    let is_shift = matches!(sign, "<<" | ">>");
    let (a, b) = if b.as_number().is_none() && !is_shift { (b, a) } else { (a, b) };
    let constant = b.as_number()?.to_integer();
    if is_shift {
        let power = whole(BigInt::one() << constant.to_u32().filter(|by| *by < 64)?);
        return Some(Term::binary(if sign == "<<" { Op::Mul } else { Op::Div }, a, &power));
    }
    let mask = if constant.is_negative() { !&constant } else { constant.clone() }.to_u64()?;
    let bits = (0..64).map(|at| 1_u64 << at).filter(|bit| mask & bit != 0).map(|bit| {
        let is_set = wrapped(&Term::binary(Op::Div, a, &whole(bit)), 1);
        Term::binary(Op::Mul, &is_set, &whole(bit))
    });
    let kept =
        bits.reduce(|sum, bit| Term::binary(Op::Add, &sum, &bit)).unwrap_or_else(|| whole(0));
    let common = if constant.is_negative() { Term::binary(Op::Sub, a, &kept) } else { kept };
    let either = Term::binary(Op::Sub, &Term::binary(Op::Add, a, b), &common);
    Some(match sign {
        "&" => common,
        "|" => either,
        _ => Term::binary(Op::Sub, &either, &common),
    })
}

pub fn literal(name: &Name) -> Term {
    Term::value(Value::Enum(name.clone()))
}
