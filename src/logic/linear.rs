//! Numeric terms as sums, in the total reading.

use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::{Map, Number, Op, OrderedMap, Term, number};
use crate::base::deep;

/// A constant plus multiples of atoms. An atom is any term that is not itself such a sum.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub constant: Number,
    pub atoms: OrderedMap<Term, Number>,
}

impl Linear {
    pub fn of(term: &Term) -> Self {
        Self::read(term, &mut Map::default())
    }

    pub fn difference(left: &Term, right: &Term) -> Self {
        Self::of(&Term::binary(Op::Sub, left, right))
    }

    fn read(term: &Term, done: &mut Map<Term, Linear>) -> Self {
        if let Some(constant) = term.as_number() {
            return Self { constant: constant.clone(), ..Self::default() };
        }
        if let Some(known) = done.get(term) {
            return known.clone();
        }
        let mut read = |part| deep(|| Self::read(part, done));
        let sum = match term.as_app() {
            Some((Op::Add, [a, b])) => Some(read(a).plus(&read(b), &number(1))),
            Some((Op::Sub, [a, b])) => Some(read(a).plus(&read(b), &number(-1))),
            Some((Op::Neg, [a])) => Some(read(a).times(&number(-1))),
            Some((Op::Mul, [a, b])) => match (a.as_number(), b.as_number()) {
                (Some(factor), _) => Some(read(b).times(factor)),
                (_, Some(factor)) => Some(read(a).times(factor)),
                _ => None,
            },
            Some((Op::Divide, [a, b])) => {
                b.as_number().filter(|b| !b.is_zero()).map(|b| read(a).times(&b.recip()))
            }
            _ => None,
        };
        let sum = sum.unwrap_or_else(|| Self {
            atoms: [(term.clone(), number(1))].into_iter().collect(),
            ..Self::default()
        });
        done.insert(term.clone(), sum.clone());
        sum
    }

    /// `self + factor * other`.
    pub fn plus(mut self, other: &Self, factor: &Number) -> Self {
        self.constant += &other.constant * factor;
        for (atom, coefficient) in &other.atoms {
            *self.atoms.entry(atom.clone()).or_default() += coefficient * factor;
        }
        self.atoms.retain(|_, coefficient| !coefficient.is_zero());
        self
    }

    pub fn times(&self, factor: &Number) -> Self {
        Self::default().plus(self, factor)
    }

    pub fn as_constant(&self) -> Option<&Number> {
        self.atoms.is_empty().then_some(&self.constant)
    }

    /// The least positive multiple whose numbers are all whole.
    pub fn whole(&self) -> Self {
        let numbers = || self.atoms.values().chain([&self.constant]);
        let multiple = numbers().fold(1.into(), |lcm, n| n.denom().lcm(&lcm));
        let divisor = numbers().fold(0.into(), |gcd, n| n.numer().gcd(&gcd));
        if divisor.is_zero() { self.clone() } else { self.times(&Number::new(multiple, divisor)) }
    }

    pub fn term(&self) -> Term {
        let constant = (!self.constant.is_zero()).then_some((None, &self.constant));
        let mut parts: Vec<_> =
            self.atoms.iter().map(|(a, c)| (Some(a), c)).chain(constant).collect();
        parts.sort_by_key(|(_, coefficient)| coefficient.is_negative());
        let multiple = |atom: Option<&Term>, factor: Number| match atom {
            None => Term::number(factor),
            Some(atom) if factor.is_one() => atom.clone(),
            Some(atom) if factor == number(-1) => Term::app(Op::Neg, [atom.clone()]),
            Some(atom) => Term::binary(Op::Mul, &Term::number(factor), atom),
        };
        let sum = parts.into_iter().fold(None, |sum, (atom, factor)| {
            let op = if factor.is_negative() { Op::Sub } else { Op::Add };
            Some(match sum {
                None => multiple(atom, factor.clone()),
                Some(sum) => Term::binary(op, &sum, &multiple(atom, factor.abs())),
            })
        });
        sum.unwrap_or_else(|| Term::int(0))
    }

    /// `self op 0`, with the positive atoms on the left and the rest on the right.
    pub fn compared(&self, op: Op) -> Term {
        let mut left = Self { atoms: self.atoms.clone(), ..Self::default() };
        left.atoms.retain(|_, coefficient| coefficient.is_positive());
        if left.atoms.is_empty() && !self.atoms.is_empty() {
            return self.times(&number(-1)).compared(mirrored(op));
        }
        Term::binary(op, &left.term(), &left.clone().plus(self, &number(-1)).term())
    }
}

/// The comparison that holds with the sides swapped.
pub(super) fn mirrored(op: Op) -> Op {
    match op {
        Op::Lt => Op::Gt,
        Op::Gt => Op::Lt,
        Op::Le => Op::Ge,
        Op::Ge => Op::Le,
        symmetric => symmetric,
    }
}
