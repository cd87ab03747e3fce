//! Invariants as terms over the program's variables, which hold in any summary of the same graph.

use crate::base::text::counted;
use crate::logic::{Map, Op, Set, Term, simplified_conjunction};
use crate::solver::{Prover, is_hard};
use crate::symbolic::{CutLoop, StateId, Summary};
use crate::system::Net;

/// Nobody reads an invariant of more characters than this.
const MOST_SHOWN: usize = 400;

/// INVARIANT: each was shown to hold whenever a run from a valid input is at its loop's head.
#[derive(Clone, Default)]
pub struct Invariants {
    pub(super) stated: Map<StateId, Vec<Term>>,
    pub(super) inferred: Map<StateId, Vec<Term>>,
}

impl Invariants {
    pub fn stated(&self, cut: &CutLoop) -> &[Term] {
        self.stated.get(&cut.found.head).map_or(&[], Vec::as_slice)
    }

    pub fn inferred(&self, cut: &CutLoop) -> &[Term] {
        self.inferred.get(&cut.found.head).map_or(&[], Vec::as_slice)
    }

    pub fn of(&self, cut: &CutLoop) -> Term {
        Term::and(self.stated(cut).iter().chain(self.inferred(cut)).cloned())
    }

    pub fn facts(&self, summary: &Summary) -> Term {
        Term::and(summary.cuts.iter().map(|cut| cut.fact(&self.of(cut))))
    }

    /// The same without the inferred products, which make Z3 slow to find an example.
    pub fn linear_facts(&self, summary: &Summary) -> Term {
        let linear = |cut: &CutLoop| {
            let inferred = self.inferred(cut).iter().filter(|part| !is_nonlinear(part));
            cut.fact(&Term::and(self.stated(cut).iter().chain(inferred).cloned()))
        };
        Term::and(summary.cuts.iter().map(linear))
    }

    /// The stated and the inferred ones, less the prover's own bookkeeping and what the others say.
    /// A `prover` finds more of that. Facts about single cases are of no help unless all `is_proved`.
    pub fn shown(
        &self,
        net: &Net,
        cut: &CutLoop,
        is_proved: bool,
        prover: Option<&mut Prover>,
    ) -> (Vec<String>, Vec<String>) {
        let notes =
            net.annotations.iter().filter(|note| cut.marking.has(note.place) && !note.is_variant);
        let stated: Vec<_> =
            notes.filter(|note| self.stated(cut).contains(&note.term.is_true())).collect();
        // An input that nothing assigns is one name to the reader, and two variables here.
        let said = stated.iter().flat_map(|note| note.term.conjuncts());
        let mut said: Set<String> = said.map(|term| net.show(&term)).collect();
        let is_plain = |term: &&Term| {
            term.as_var().is_none_or(|var| var.flagged().is_none())
                && term.vars().iter().all(|var| !var.name().contains(' '))
        };
        let known = self.stated(cut).iter().flat_map(Term::conjuncts).collect::<Vec<_>>();
        let plain = self.inferred(cut).iter().filter(is_plain);
        let all = Term::and(known.iter().chain(plain).cloned());
        let mut parts = simplified_conjunction(&all).conjuncts();
        parts.retain(|part| !known.contains(part) && !part.is(true));
        parts.retain(|part| is_proved || !matches!(part.as_app(), Some((Op::Implies, _))));
        if let Some(prover) =
            prover.filter(|own| parts.len() > 1 && !all.has_data() && !own.is_exhausted())
        {
            parts = pruned(prover, &Term::and(known), parts);
        }
        parts.retain(|part| said.insert(net.show(part)));
        let is_alone = parts.len() == 1;
        let show = |term: &Term| {
            let text = net.show(term);
            let is_loose =
                [" or ", " => ", " <=> ", "if ", "let "].iter().any(|own| text.contains(own));
            if is_loose && !is_alone { format!("({text})") } else { text }
        };
        let (mut inferred, mut length) = (Vec::new(), 0);
        for text in parts.iter().map(show) {
            length += text.len();
            if length > MOST_SHOWN && !inferred.is_empty() {
                inferred.push(counted(parts.len() - inferred.len(), "further fact"));
                break;
            }
            inferred.push(text);
        }
        (stated.iter().map(|note| note.text.clone()).collect(), inferred)
    }
}

/// Whether it has products, powers or calls, and no collection.
fn is_nonlinear(part: &Term) -> bool {
    let is_scalar = |own: &&Term| own.ty().is_plain() && own.as_binder().is_none();
    is_hard(part) && Term::all_subterms([part]).iter().all(is_scalar)
}

/// `parts` without those that follow from the others and from `known`. Earlier ones are preferred.
pub(super) fn pruned(prover: &mut Prover, known: &Term, parts: Vec<Term>) -> Vec<Term> {
    let (old, parts) = (known.conjuncts(), simplified_conjunction(&Term::and(parts)).conjuncts());
    // Z3 may take long to find that a product does not follow, and that gains little.
    let known = Term::and(old.iter().filter(|part| !is_nonlinear(part)).cloned());
    let (mut products, mut kept) = (Vec::<Term>::new(), Vec::<Term>::new());
    prover.assuming(&known, |prover| {
        // Most follow from the first few, which one pass forward finds without the quadratic work.
        prover.assuming(&Term::bool(true), |prover| {
            for part in parts.into_iter().filter(|part| !old.contains(part)) {
                if is_nonlinear(&part) {
                    products.push(part);
                } else if !prover.confirms(&part) {
                    prover.assume(&part);
                    kept.push(part);
                }
            }
        });
        for at in (0..kept.len().saturating_sub(1)).rev() {
            let part = kept.remove(at);
            if !prover.confirms(&Term::and(kept.iter().cloned()).implies(&part)) {
                kept.insert(at, part);
            }
        }
        let mut given = Term::and(kept.iter().chain(&old).filter(|own| !own.has_data()).cloned());
        products.retain(|part| {
            let is_new = prover.is_exhausted()
                || part.has_data()
                || !prover.reckon(&given.both(&part.negated())).is_never();
            if is_new && !part.has_data() {
                given = given.both(part);
            }
            is_new
        });
    });
    [products, kept].concat()
}
