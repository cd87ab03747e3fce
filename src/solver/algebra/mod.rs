//! Proofs about products that need only linear queries.
//!
//! Z3 is asked about a reading in which each product is a variable of its own. As long as it finds
//! an example, it is told some laws of multiplication that the example breaks.

mod abstraction;
mod ideal;
mod laws;
mod lemmas;

use self::abstraction::Abstraction;
use self::lemmas::Case;
use super::{Answer, Proof, Prover, is_hard_itself};
use crate::logic::{Set, Term};

/// With more products and other atoms than this, there are too many cases to go through.
const MOST_ATOMS: usize = 400;
/// The work on a case grows faster than its size.
const MOST_SUMMANDS: usize = 600;
/// For a proof that is sought, and for a query that may as well have an example.
const MOST_ROUNDS: usize = 60;
const FEW_ROUNDS: usize = 18;
/// A round with inequalities counts as so many.
const DEAR: usize = 4;

/// What a round costs outside Z3, for each atom.
const WORK_PER_ATOM: usize = 30;

/// The prover that answers the linear queries.
pub(super) enum Algebra {
    Unused,
    Ready(Box<Prover>),
    /// In that prover itself, and where only Z3's own methods are wanted.
    Off,
}

impl Algebra {
    pub fn is_wanted(&self) -> bool {
        !matches!(self, Self::Off)
    }
}

impl Prover {
    /// Leaves products to Z3 alone.
    pub fn forgo_algebra(&mut self) {
        self.algebra = Algebra::Off;
    }

    /// Like [`Self::probe`], but with linear queries alone. It finds no examples.
    pub fn reckon(&mut self, condition: &Term) -> Answer {
        if !self.algebra.is_wanted() || condition.has_data() {
            return self.probe(condition);
        }
        self.by_algebra(std::slice::from_ref(condition), true).map_or(Answer::GaveUp, Answer::Never)
    }

    /// A proof that the assumptions without data cannot hold together with `more`.
    pub(super) fn by_algebra(&mut self, more: &[Term], is_thorough: bool) -> Option<Proof> {
        let is_product = |part: &Term| part.ty().is_numeric() && is_hard_itself(part);
        if more.is_empty() && !Term::subterms(&self.assumptions).into_iter().any(is_product) {
            return None;
        }
        let mut linear = match std::mem::replace(&mut self.algebra, Algebra::Off) {
            Algebra::Off => return None,
            Algebra::Unused => Box::new(Self::new(1.0)),
            Algebra::Ready(linear) => linear,
        };
        linear.forgo_algebra();
        // It works on this prover's account.
        let trade = |this: &mut Self, linear: &mut Self| {
            std::mem::swap(&mut this.budget, &mut linear.budget);
            std::mem::swap(&mut this.queries, &mut linear.queries);
        };
        trade(self, &mut linear);
        linear.turn_to(self.topic.map(|_| "algebra"));
        let proof = refute(
            &mut linear,
            &[&self.assumptions, more].concat(),
            if is_thorough { MOST_ROUNDS } else { FEW_ROUNDS },
        );
        trade(self, &mut linear);
        self.algebra = Algebra::Ready(linear);
        proof
    }
}

/// A proof that `conditions`, which have no data, cannot all hold. `linear` assumes nothing.
fn refute(linear: &mut Prover, conditions: &[Term], most_rounds: usize) -> Option<Proof> {
    let mut abstraction = Abstraction::default();
    let mut conditions = conditions.to_vec();
    let (mut readings, mut told) = (Vec::new(), Set::default());
    while let Some(condition) = conditions.get(readings.len()) {
        readings.push(abstraction.read(condition));
        conditions.append(&mut abstraction.facts);
        if abstraction.size() > MOST_ATOMS {
            return None;
        }
    }
    linear.assuming(&Term::and(readings), |linear| {
        let mut rounds = 0;
        // Past the budget, only what is quickly done is tried.
        while rounds < if linear.is_exhausted() { DEAR } else { most_rounds } {
            linear.charge(WORK_PER_ATOM * abstraction.size());
            let model = match linear.probe(&Term::bool(true)) {
                Answer::Never(proof) => return Some(proof),
                answer => answer.example()?,
            };
            let mut case = Case::new(&mut abstraction, model, &conditions);
            linear.charge(case.size() * case.size() / 10);
            if case.size() > MOST_SUMMANDS || case.is_real() {
                return None;
            }
            let mut ideal = case.ideal();
            let mut lemmas = case.equations(&ideal);
            if lemmas.is_empty() && case.tighten(linear) {
                ideal = case.ideal();
                lemmas = case.equations(&ideal);
            }
            rounds += if lemmas.is_empty() { DEAR } else { 1 };
            if lemmas.is_empty() {
                lemmas = case.inequalities(&ideal, linear);
            }
            lemmas.retain(|lemma| told.insert(lemma.clone()));
            if lemmas.is_empty() {
                return None;
            }
            linear.assume(&Term::and(lemmas));
        }
        None
    })
}
