//! Numeric terms as sums, in the total reading.

use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::value::{product, sum};
use super::{Map, Number, Op, OrderedMap, Term, number};

/// A constant plus multiples of atoms. An atom is any term that is not itself such a sum.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub constant: Number,
    pub atoms: OrderedMap<Term, Number>,
}

impl Linear {
    pub fn of(term: &Term) -> Self {
        Self::weighted(&[(term, number(1))])
    }

    pub fn difference(left: &Term, right: &Term) -> Self {
        Self::weighted(&[(left, number(1)), (right, number(-1))])
    }

    /// Weights are handed down from wholes to parts, so that a shared part is visited once.
    fn weighted(roots: &[(&Term, Number)]) -> Self {
        let (mut order, mut weights) = (Vec::new(), Map::<&Term, Number>::default());
        let mut stack: Vec<_> = roots.iter().rev().map(|(root, _)| (*root, None)).collect();
        while let Some((term, parts)) = stack.pop() {
            if let Some(parts) = parts {
                order.push((term, parts));
            } else if weights.insert(term, Number::zero()).is_none() {
                let parts = summands(term);
                stack.push((term, Some(parts.clone())));
                stack.extend(parts.into_iter().rev().map(|(part, _)| (part, None)));
            }
        }
        let mut sum = Self::default();
        roots.iter().for_each(|(root, weight)| add(weights.entry(root).or_default(), weight));
        for (term, parts) in order.into_iter().rev() {
            let weight = weights.remove(term).unwrap_or_default();
            match term.as_number() {
                _ if weight.is_zero() => {}
                Some(constant) => add(&mut sum.constant, &product(constant, &weight)),
                None if parts.is_empty() => sum.atoms.extend([(term.clone(), weight)]),
                None => parts.iter().for_each(|(part, factor)| {
                    add(weights.entry(part).or_default(), &product(&weight, factor))
                }),
            }
        }
        sum.atoms.reverse();
        sum
    }

    /// `self + factor * other`.
    pub fn plus(mut self, other: &Self, factor: &Number) -> Self {
        add(&mut self.constant, &product(&other.constant, factor));
        for (atom, coefficient) in &other.atoms {
            add(self.atoms.entry(atom.clone()).or_default(), &product(coefficient, factor));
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
        self.times(&whole_factor(self.atoms.values().chain([&self.constant])))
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

/// The least positive number that makes all `numbers` whole.
pub(super) fn whole_factor<'a>(numbers: impl Iterator<Item = &'a Number> + Clone) -> Number {
    let multiple = numbers.clone().fold(1.into(), |lcm, n| n.denom().lcm(&lcm));
    let divisor = numbers.fold(0.into(), |gcd, n| n.numer().gcd(&gcd));
    if divisor.is_zero() { number(1) } else { Number::new(multiple, divisor) }
}

/// The parts of a sum or a multiple, each with its factor. An atom or a constant has none.
fn summands(term: &Term) -> Vec<(&Term, Number)> {
    match term.as_app() {
        Some((Op::Add, [a, b])) => vec![(a, number(1)), (b, number(1))],
        Some((Op::Sub, [a, b])) => vec![(a, number(1)), (b, number(-1))],
        Some((Op::Neg, [a])) => vec![(a, number(-1))],
        Some((Op::Mul, [a, b])) => [(b, a), (a, b)]
            .into_iter()
            .find_map(|(part, factor)| Some((part, factor.as_number()?.clone())))
            .into_iter()
            .collect(),
        Some((Op::Divide, [a, b])) => {
            b.as_number().filter(|b| !b.is_zero()).map(|b| (a, b.recip())).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn add(total: &mut Number, more: &Number) {
    *total = sum(total, more);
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
