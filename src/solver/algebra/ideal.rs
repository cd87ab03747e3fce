//! What follows from polynomial equations: substitution, and some steps of Buchberger's algorithm.

use std::collections::{BTreeSet, VecDeque};

use crate::logic::{Monomial, Polynomial, number};

const MOST_RULES: usize = 24;
const MOST_PAIRS: usize = 60;
const MOST_STEPS: usize = 600;
const MOST_SUMMANDS: usize = 300;

/// A polynomial, with the positions of the equations that were used to get it.
#[derive(Clone, Default)]
pub struct Derived {
    pub polynomial: Polynomial,
    pub from: BTreeSet<usize>,
}

/// Replaces `lead`. INVARIANT: `zero` is 0 wherever its equations hold, and has `lead` once.
struct Rule {
    lead: Monomial,
    zero: Derived,
}

#[derive(Default)]
pub struct Ideal(Vec<Rule>);

impl Ideal {
    /// `equations` are polynomials that are 0.
    pub fn of(equations: &[Polynomial]) -> Self {
        let given = |(at, polynomial): (usize, &Polynomial)| Derived {
            polynomial: polynomial.clone(),
            from: [at].into(),
        };
        let mut ideal = Self::default();
        let rest = ideal.solve(equations.iter().enumerate().map(given).collect());
        ideal.complete(rest.into());
        ideal
    }

    /// Solves equations for an atom, the simplest first. Gives those that cannot be solved.
    fn solve(&mut self, mut pending: Vec<Derived>) -> Vec<Derived> {
        loop {
            pending.retain(|own| own.polynomial.size() > 0);
            pending.sort_by_key(|own| (own.polynomial.degree(), own.polynomial.size()));
            let mut solvable = pending.iter().enumerate();
            let Some((at, lead)) =
                solvable.find_map(|(at, own)| Some((at, lone_atom(&own.polynomial)?)))
            else {
                return pending;
            };
            self.add(lead, pending.remove(at));
            pending = pending.into_iter().filter_map(|own| self.reduced(own)).collect();
        }
    }

    fn complete(&mut self, mut pending: VecDeque<Derived>) {
        let solved = self.0.len();
        let degree = pending.iter().map(|own| own.polynomial.degree()).max().unwrap_or(0) + 2;
        for _ in 0..pending.len() + MOST_PAIRS {
            let Some(next) = pending.pop_front().filter(|_| self.0.len() < solved + MOST_RULES)
            else {
                return;
            };
            let Some(zero) = self.reduced(next) else { continue };
            let Some(lead) = zero.polynomial.monomials().next_back().cloned() else { continue };
            for rule in self.0.iter().skip(solved) {
                // Reducing this multiple cancels the two leads against each other.
                let shift = rule.lead.without(&lead);
                if shift != rule.lead && shift.degree() + lead.degree() <= degree {
                    let polynomial = zero.polynomial.times(&Polynomial::of(shift));
                    pending.push_back(Derived { polynomial, from: zero.from.clone() });
                }
            }
            self.add(lead, zero);
        }
    }

    fn add(&mut self, lead: Monomial, mut zero: Derived) {
        zero.polynomial = zero.polynomial.scaled(&zero.polynomial.coefficient(&lead).recip());
        self.0.push(Rule { lead, zero });
    }

    /// The polynomials that are 0, other than the solved ones.
    pub fn unsolved(&self) -> impl Iterator<Item = &Polynomial> {
        self.0.iter().filter(|rule| rule.lead.degree() > 1).map(|rule| &rule.zero.polynomial)
    }

    pub fn replaces(&self, monomial: &Monomial) -> bool {
        self.0.iter().any(|rule| monomial.is_multiple_of(&rule.lead))
    }

    /// A polynomial that equals `polynomial` wherever the equations that it names hold.
    pub fn normal(&self, polynomial: Polynomial) -> Option<Derived> {
        self.reduced(Derived { polynomial, from: BTreeSet::new() })
    }

    fn reduced(&self, mut own: Derived) -> Option<Derived> {
        for _ in 0..MOST_STEPS {
            let step = self.0.iter().find_map(|rule| {
                let mut parts = own.polynomial.parts().rev();
                let (monomial, factor) = parts.find(|(own, _)| own.is_multiple_of(&rule.lead))?;
                Some((rule, monomial.without(&rule.lead), factor * number(-1)))
            });
            let Some((rule, shift, factor)) = step else { return Some(own) };
            own.polynomial = own.polynomial.plus_shifted(&rule.zero.polynomial, &shift, &factor);
            own.from.extend(&rule.zero.from);
            if own.polynomial.size() > MOST_SUMMANDS || factor.numer().bits() > 2_000 {
                break;
            }
        }
        None
    }
}

/// The highest atom that is in no product.
fn lone_atom(polynomial: &Polynomial) -> Option<Monomial> {
    let is_lone = |atom: &&Monomial| {
        atom.degree() == 1
            && polynomial.monomials().all(|other| other == *atom || !other.is_multiple_of(atom))
    };
    polynomial.monomials().rev().find(is_lone).cloned()
}
