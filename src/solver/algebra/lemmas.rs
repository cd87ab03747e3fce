//! True statements about products that an example of the linear reading breaks.
//!
//! INVARIANT: each lemma states all its premises, so it holds however they were picked.

use std::collections::BTreeSet;

use num_traits::{Signed, Zero};

use super::abstraction::Abstraction;
use super::ideal::{Derived, Ideal};
use crate::logic::{Map, Monomial, Number, Op, OrderedSet, Polynomial, Set, Term, Type, number};
use crate::solver::{Model, Prover};

const MOST_FACTORS: usize = 120;
const MOST_PRODUCTS: usize = 40;
const WORK_PER_SUMMAND: usize = 2;

/// A polynomial that is above 0, or at least 0.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Positive {
    polynomial: Polynomial,
    is_strict: bool,
}

impl Positive {
    fn op(&self) -> Op {
        if self.is_strict { Op::Gt } else { Op::Ge }
    }
}

/// An example of the linear reading, with the comparisons that make it one.
pub struct Case<'a> {
    abstraction: &'a mut Abstraction,
    model: Model,
    values: Map<Monomial, Number>,
    /// The same comparisons, as the linear solver has them.
    literals: Vec<Term>,
    zeros: Vec<Polynomial>,
    positives: OrderedSet<Positive>,
}

impl<'a> Case<'a> {
    pub fn new(abstraction: &'a mut Abstraction, model: Model, conditions: &[Term]) -> Self {
        let (values, literals, zeros, positives) = Default::default();
        let mut case = Self { abstraction, model, values, literals, zeros, positives };
        let (mut pending, mut seen) = (conditions.to_vec(), Set::default());
        while let Some(term) = pending.pop() {
            if seen.insert(term.clone()) {
                pending.extend(case.reasons(&term));
            }
        }
        case
    }

    fn holds(&mut self, term: &Term) -> bool {
        self.model.truth(&self.abstraction.read(term)) == Some(true)
    }

    /// The parts of `term` that settle its truth. A comparison of numbers is noted instead.
    fn reasons(&mut self, term: &Term) -> Vec<Term> {
        if let Some((op, left, right)) = term.as_comparison().filter(|own| own.1.ty().is_numeric())
        {
            let op = if self.holds(term) { op } else { op.negated().unwrap_or(op) };
            let difference = self.abstraction.difference(left, right);
            self.note(difference, op);
            return Vec::new();
        }
        let (parts, decisive) = match term.as_app() {
            Some((Op::And | Op::AndThen, args)) => (args.to_vec(), Some(false)),
            Some((Op::Or | Op::OrElse, args)) => (args.to_vec(), Some(true)),
            Some((Op::Implies, [a, b])) => (vec![a.negated(), b.clone()], Some(true)),
            Some((Op::If, [test, a, b])) => {
                (vec![test.clone(), if self.holds(test) { a } else { b }.clone()], None)
            }
            Some((Op::Exists, _)) | None => return Vec::new(),
            Some((_, args)) => (args.to_vec(), None),
        };
        match decisive.and_then(|truth| parts.iter().find(|part| self.holds(part) == truth)) {
            Some(part) => vec![part.clone()],
            None => parts.into_iter().filter(|part| *part.ty() == Type::Bool).collect(),
        }
    }

    fn note(&mut self, polynomial: Polynomial, op: Op) {
        if polynomial.degree() == 0 {
            return;
        }
        self.literals.push(self.abstraction.compared(&polynomial, op));
        if op == Op::Eq {
            return self.zeros.push(polynomial);
        }
        let is_below = matches!(op, Op::Lt | Op::Le) || self.value(&polynomial).is_negative();
        let polynomial = if is_below { polynomial.scaled(&number(-1)) } else { polynomial };
        self.positives.insert(self.positive(&polynomial, !matches!(op, Op::Le | Op::Ge)));
    }

    fn positive(&self, polynomial: &Polynomial, is_strict: bool) -> Positive {
        let polynomial = polynomial.whole();
        if is_strict && polynomial.monomials().all(|own| self.abstraction.is_whole(own)) {
            let polynomial = polynomial.plus(&Polynomial::constant(number(1)), &number(-1));
            return Positive { polynomial, is_strict: false };
        }
        Positive { polynomial, is_strict }
    }

    fn value(&mut self, polynomial: &Polynomial) -> Number {
        polynomial.value(|monomial| self.value_of(monomial))
    }

    fn value_of(&mut self, monomial: &Monomial) -> Number {
        if monomial.degree() == 0 {
            return number(1);
        }
        let Self { values, model, abstraction, .. } = self;
        let read = || model.value(&abstraction.name(monomial))?.as_number().cloned();
        values.entry(monomial.clone()).or_insert_with(|| { read }().unwrap_or_default()).clone()
    }

    /// The products in the comparisons.
    fn products(&self) -> BTreeSet<Monomial> {
        let all = self.zeros.iter().chain(self.positives.iter().map(|own| &own.polynomial));
        all.flat_map(Polynomial::monomials).filter(|own| own.degree() > 1).cloned().collect()
    }

    /// How many summands its comparisons have.
    pub fn size(&self) -> usize {
        let all = self.zeros.iter().chain(self.positives.iter().map(|own| &own.polynomial));
        all.map(Polynomial::size).sum()
    }

    /// Whether each product has its true value, so that no lemma is broken.
    pub fn is_real(&mut self) -> bool {
        self.products().iter().all(|product| {
            let factors = product.atoms().iter().map(|&atom| self.value_of(&Monomial::atom(atom)));
            factors.product::<Number>() == self.value_of(product)
        })
    }

    /// Adds the equations that the comparisons imply, such as `i = n` where a loop is left.
    pub fn tighten(&mut self, linear: &mut Prover) -> bool {
        let mut tight: Vec<(Polynomial, Term)> = Vec::new();
        for Positive { polynomial, .. } in self.positives.clone() {
            if self.value(&polynomial).is_zero() {
                let is_loose = self.abstraction.compared(&polynomial, Op::Gt);
                tight.push((polynomial, is_loose));
            }
        }
        linear.assuming(&Term::and(self.literals.clone()), |linear| {
            while let Some(model) =
                linear.probe(&Term::or(tight.iter().map(|(_, loose)| loose.clone()))).example()
            {
                tight.retain(|(_, loose)| model.truth(loose) == Some(false));
            }
        });
        let known = self.zeros.len();
        self.zeros.extend(tight.into_iter().map(|(polynomial, _)| polynomial));
        self.zeros.len() > known
    }

    pub fn ideal(&self) -> Ideal {
        Ideal::of(&self.zeros)
    }

    /// That `derived op 0` holds, given its equations and the `premises`.
    fn lemma(&mut self, derived: &Derived, op: Op, premises: &[&Positive]) -> Term {
        let equations = derived.from.iter().filter_map(|&at| self.zeros.get(at));
        let equations = equations.map(|zero| (zero, Op::Eq));
        let all = equations.chain(premises.iter().map(|own| (&own.polynomial, own.op())));
        let given = Term::and(all.map(|(own, op)| self.abstraction.compared(own, op)));
        given.implies(&self.abstraction.compared(&derived.polynomial, op))
    }

    /// What the equations make of each product.
    pub fn equations(&mut self, ideal: &Ideal) -> Vec<Term> {
        let (mut broken, mut kept) = (Vec::new(), Vec::new());
        for product in self.products().into_iter().map(Polynomial::of) {
            let Some(normal) = ideal.normal(product.clone()) else { continue };
            let zero =
                Derived { polynomial: product.plus(&normal.polynomial, &number(-1)), ..normal };
            let lemmas =
                if self.value(&zero.polynomial).is_zero() { &mut kept } else { &mut broken };
            lemmas.push(self.lemma(&zero, Op::Eq, &[]));
        }
        // The next example would only break the others.
        if broken.is_empty() { broken } else { [broken, kept].concat() }
    }

    /// The comparisons in normal form, and the signs of what multiplies each atom in them.
    fn factors(&mut self, ideal: &Ideal) -> OrderedSet<Positive> {
        let normal = |own: &Positive| {
            let polynomial = ideal.normal(own.polynomial.clone())?.polynomial.whole();
            (polynomial.degree() > 0).then_some(Positive { polynomial, ..*own })
        };
        let mut factors: OrderedSet<Positive> = self.positives.iter().filter_map(normal).collect();
        let mut signed = OrderedSet::default();
        for whole in factors.iter().map(|own| &own.polynomial).chain(ideal.unsolved()) {
            let products = whole.monomials().filter(|own| own.degree() > 1);
            for atom in products.flat_map(Monomial::atoms).map(|&atom| Monomial::atom(atom)) {
                let multiples = whole.parts().filter(|(own, _)| own.is_multiple_of(&atom));
                let cofactor = multiples.map(|(own, factor)| (own.without(&atom), factor.clone()));
                signed.insert(cofactor.collect::<Polynomial>());
                signed.insert(Polynomial::of(atom));
            }
        }
        for polynomial in signed.into_iter().flat_map(|own| [own.scaled(&number(-1)), own]) {
            let value = self.value(&polynomial);
            factors.extend((!value.is_negative()).then(|| self.positive(&polynomial, false)));
            factors.extend(value.is_positive().then(|| self.positive(&polynomial, true)));
        }
        factors
    }

    /// That a product of two positive factors is positive, where it has no new monomial.
    pub fn inequalities(&mut self, ideal: &Ideal, payer: &mut Prover) -> Vec<Term> {
        let mut factors = self.factors(ideal);
        let all = factors.iter().map(|own| &own.polynomial).chain(ideal.unsolved());
        let known: Set<Monomial> = all.flat_map(Polynomial::monomials).cloned().collect();
        let is_known = |own: &Monomial| own.degree() < 2 || known.contains(own);
        factors.sort_by_key(|own| (own.polynomial.degree(), own.polynomial.size()));
        factors.truncate(MOST_FACTORS);
        let mut lemmas = Vec::new();
        for (at, a) in factors.iter().enumerate() {
            for b in factors.iter().take(at + 1) {
                let leads = a.polynomial.monomials().next_back();
                let lead = leads.zip(b.polynomial.monomials().next_back()).map(|(a, b)| a.times(b));
                if !lead.is_some_and(|lead| is_known(&lead) || ideal.replaces(&lead)) {
                    continue;
                }
                payer.charge(WORK_PER_SUMMAND * a.polynomial.size() * b.polynomial.size());
                let product = ideal.normal(a.polynomial.times(&b.polynomial));
                let Some(product) = product.filter(|own| own.polynomial.monomials().all(is_known))
                else {
                    continue;
                };
                let (value, is_strict) =
                    (self.value(&product.polynomial), a.is_strict && b.is_strict);
                if value.is_negative() || is_strict && value.is_zero() {
                    lemmas.push(self.lemma(
                        &product,
                        if is_strict { Op::Gt } else { Op::Ge },
                        &[a, b],
                    ));
                }
                if lemmas.len() >= MOST_PRODUCTS {
                    return lemmas;
                }
            }
        }
        lemmas
    }
}
