//! A linear reading of nonlinear terms: each is multiplied out, and each product is a new variable.
//!
//! INVARIANT: values that satisfy a condition also satisfy its linear reading and that of all the
//! `facts`, once each new variable is given the value of what it stands for.

use num_traits::{ToPrimitive, Zero};

use super::laws::laws;
use crate::base::deep;
use crate::logic::{
    Linear, Map, Monomial, Op, OrderedMap, OrderedSet, Polynomial, Stage, Term, Type, Var, number,
};

/// A larger product is not multiplied out, and nothing is known of it.
const MOST_DEGREE: usize = 14;
const MOST_SUMMANDS: usize = 2_000;
const MOST_BITS: u64 = 2_000;

#[derive(Default)]
pub struct Abstraction {
    /// The linear term that stands for each atom.
    atoms: OrderedSet<Term>,
    /// The variable that stands for each product of atoms.
    pub products: OrderedMap<Monomial, Term>,
    /// True statements about the atoms, as nonlinear terms.
    pub facts: Vec<Term>,
    /// The atoms that are no variables, as they were given.
    compound: Vec<Term>,
    polynomials: Map<Term, Polynomial>,
    readings: Map<Term, Term>,
    unknowns: Map<Term, Term>,
    made: u32,
}

impl Abstraction {
    /// The linear reading of `term`.
    pub fn read(&mut self, term: &Term) -> Term {
        let Some((op, args)) = term.as_app() else { return term.clone() };
        if let Some(known) = self.readings.get(term) {
            return known.clone();
        }
        let reading = deep(|| match term.as_comparison() {
            Some((op, left, right)) if left.ty().is_numeric() => {
                let difference = self.difference(left, right);
                self.compared(&difference, op)
            }
            _ if term.ty().is_numeric() => {
                let polynomial = self.polynomial(term);
                self.sum(&polynomial).term()
            }
            _ if op == Op::Exists => self.unknown(term),
            _ => self.applied(op, args),
        });
        self.readings.insert(term.clone(), reading.clone());
        reading
    }

    /// `polynomial op 0`, as a linear term.
    pub fn compared(&mut self, polynomial: &Polynomial, op: Op) -> Term {
        self.sum(&polynomial.whole()).compared(op)
    }

    pub fn difference(&mut self, left: &Term, right: &Term) -> Polynomial {
        self.polynomial(left).plus(&self.polynomial(right), &number(-1))
    }

    /// The linear term that stands for `monomial`, which is not 1.
    pub fn name(&mut self, monomial: &Monomial) -> Term {
        let known = match monomial.atoms() {
            [atom] => self.atoms.get_index(*atom),
            _ => self.products.get(monomial),
        };
        known.cloned().unwrap_or_else(|| {
            let name = self.fresh(if self.is_whole(monomial) { &Type::Int } else { &Type::Real });
            self.products.insert(monomial.clone(), name.clone());
            name
        })
    }

    pub fn is_whole(&self, monomial: &Monomial) -> bool {
        let is_whole = |at| self.atoms.get_index(at).is_some_and(|atom| *atom.ty() == Type::Int);
        monomial.atoms().iter().copied().all(is_whole)
    }

    pub fn size(&self) -> usize {
        self.compound.len() + self.products.len()
    }

    fn sum(&mut self, polynomial: &Polynomial) -> Linear {
        polynomial.linear(|monomial| self.name(monomial))
    }

    fn applied(&mut self, op: Op, args: &[Term]) -> Term {
        Term::app(op, args.iter().map(|arg| self.read(arg)).collect::<Vec<_>>())
    }

    fn fresh(&mut self, ty: &Type) -> Term {
        self.made += 1;
        Var::new("stand in", ty, Stage::Fresh(self.made)).term().clone()
    }

    fn unknown(&mut self, term: &Term) -> Term {
        let name = self.unknowns.get(term).cloned().unwrap_or_else(|| self.fresh(term.ty()));
        self.unknowns.insert(term.clone(), name.clone());
        name
    }

    fn polynomial(&mut self, term: &Term) -> Polynomial {
        if let Some(known) = self.polynomials.get(term) {
            return known.clone();
        }
        let polynomial = deep(|| self.expanded(term).unwrap_or_else(|| self.atom(term)));
        self.polynomials.insert(term.clone(), polynomial.clone());
        polynomial
    }

    fn expanded(&mut self, term: &Term) -> Option<Polynomial> {
        if let Some(value) = term.as_number() {
            return Some(Polynomial::constant(value.clone()));
        }
        match term.as_app()? {
            (Op::Add, [a, b]) => Some(self.polynomial(a).plus(&self.polynomial(b), &number(1))),
            (Op::Sub, [a, b]) => Some(self.difference(a, b)),
            (Op::Neg, [a]) => Some(self.polynomial(a).scaled(&number(-1))),
            (Op::Mul, [a, b]) => modest_product(&self.polynomial(a), &self.polynomial(b)),
            (Op::Divide, [a, b]) => {
                let divisor = b.as_number().filter(|divisor| !divisor.is_zero())?;
                Some(self.polynomial(a).scaled(&divisor.recip()))
            }
            (Op::Power, [base, exponent]) => {
                let count = exponent.as_number().filter(|count| count.is_integer())?.to_usize();
                let (count, base) = (count.filter(|&n| n <= MOST_DEGREE)?, self.polynomial(base));
                let one = Polynomial::constant(number(1));
                (0..count).try_fold(one, |so_far, _| modest_product(&so_far, &base))
            }
            _ => None,
        }
    }

    fn atom(&mut self, term: &Term) -> Polynomial {
        let name = match term.as_app() {
            None => term.clone(),
            Some((op @ (Op::Div | Op::Mod), args @ [_, divisor]))
                if divisor.as_number().is_some_and(|divisor| !divisor.is_zero()) =>
            {
                self.applied(op, args)
            }
            Some((op @ (Op::Floor | Op::Opaque), args)) => self.applied(op, args),
            Some((_, args)) => {
                // Its operands get the lower numbers, so that equations are solved for it.
                args.iter().for_each(|arg| drop(self.read(arg)));
                self.unknown(term)
            }
        };
        if let Some(value) = name.as_number() {
            return Polynomial::constant(value.clone());
        }
        let (at, is_new) = self.atoms.insert_full(name);
        if is_new && term.as_app().is_some() {
            self.facts.extend(laws(term, &self.compound));
            self.compound.push(term.clone());
        }
        Polynomial::of(Monomial::atom(at))
    }
}

fn modest_product(a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
    let mut numbers = a.parts().chain(b.parts()).map(|(_, number)| number);
    let is_modest = a.degree() + b.degree() <= MOST_DEGREE
        && a.size() * b.size() <= MOST_SUMMANDS
        && numbers.all(|number| number.numer().bits() + number.denom().bits() <= MOST_BITS);
    is_modest.then(|| a.times(b))
}
