//! Polynomials over numbered atoms.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use num_traits::Zero;

use super::linear::whole_factor;
use super::value::{product, sum};
use super::{Linear, Number, Term, number};

/// A product of atoms. INVARIANT: the highest comes first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Monomial(Vec<usize>);

/// By degree first. Multiplying two by a third keeps their order.
impl Ord for Monomial {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0.len(), &self.0).cmp(&(other.0.len(), &other.0))
    }
}

impl PartialOrd for Monomial {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Monomial {
    pub const ONE: Self = Self(Vec::new());

    pub fn atom(atom: usize) -> Self {
        Self(vec![atom])
    }

    pub fn atoms(&self) -> &[usize] {
        &self.0
    }

    pub fn degree(&self) -> usize {
        self.0.len()
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut atoms = [self.atoms(), other.atoms()].concat();
        atoms.sort_unstable_by(|a, b| b.cmp(a));
        Self(atoms)
    }

    /// What is left when the atoms that it shares with `other` are cancelled.
    pub fn without(&self, other: &Self) -> Self {
        let mut rest = self.0.clone();
        for atom in &other.0 {
            if let Some(at) = rest.iter().position(|own| own == atom) {
                rest.remove(at);
            }
        }
        Self(rest)
    }

    pub fn is_multiple_of(&self, other: &Self) -> bool {
        let mut own = self.0.iter();
        other.0.iter().all(|atom| own.any(|own| own == atom))
    }
}

/// INVARIANT: no coefficient is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(BTreeMap<Monomial, Number>);

impl Polynomial {
    pub fn constant(value: Number) -> Self {
        Self::from_iter([(Monomial::ONE, value)])
    }

    pub fn of(monomial: Monomial) -> Self {
        Self::from_iter([(monomial, number(1))])
    }

    /// The summands, from the lowest to the highest.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = (&Monomial, &Number)> + Clone {
        self.0.iter()
    }

    pub fn monomials(&self) -> impl DoubleEndedIterator<Item = &Monomial> {
        self.0.keys()
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn degree(&self) -> usize {
        self.monomials().next_back().map_or(0, Monomial::degree)
    }

    pub fn coefficient(&self, monomial: &Monomial) -> Number {
        self.0.get(monomial).cloned().unwrap_or_default()
    }

    fn add(&mut self, monomial: Monomial, more: &Number) {
        let total = self.0.remove(&monomial).map_or_else(|| more.clone(), |own| sum(&own, more));
        if !total.is_zero() {
            self.0.insert(monomial, total);
        }
    }

    /// `self + factor * shift * other`.
    pub fn plus_shifted(mut self, other: &Self, shift: &Monomial, factor: &Number) -> Self {
        for (monomial, coefficient) in &other.0 {
            self.add(monomial.times(shift), &product(coefficient, factor));
        }
        self
    }

    /// `self + factor * other`.
    pub fn plus(self, other: &Self, factor: &Number) -> Self {
        self.plus_shifted(other, &Monomial::ONE, factor)
    }

    pub fn scaled(&self, factor: &Number) -> Self {
        Self::default().plus(self, factor)
    }

    pub fn times(&self, other: &Self) -> Self {
        let add = |all: Self, (shift, factor)| all.plus_shifted(other, shift, factor);
        self.parts().fold(Self::default(), add)
    }

    pub fn value(&self, mut of: impl FnMut(&Monomial) -> Number) -> Number {
        let add = |all: Number, (monomial, factor)| sum(&all, &product(&of(monomial), factor));
        self.parts().fold(Number::zero(), add)
    }

    /// The least positive multiple whose coefficients are all whole.
    pub fn whole(&self) -> Self {
        self.scaled(&whole_factor(self.0.values()))
    }

    /// The same sum, with the term that `name` gives for each monomial but 1.
    pub fn linear(&self, mut name: impl FnMut(&Monomial) -> Term) -> Linear {
        let named = self.parts().rev().filter(|(monomial, _)| monomial.degree() > 0);
        Linear {
            constant: self.coefficient(&Monomial::ONE),
            atoms: named.map(|(monomial, factor)| (name(monomial), factor.clone())).collect(),
        }
    }
}

impl FromIterator<(Monomial, Number)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, Number)>>(parts: I) -> Self {
        let mut all = Self::default();
        parts.into_iter().for_each(|(monomial, coefficient)| all.add(monomial, &coefficient));
        all
    }
}
