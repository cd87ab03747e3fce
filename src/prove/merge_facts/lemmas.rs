//! Has Z3 check the proposals, each in a small query in which the earlier merges are only names.

use std::cell::RefCell;

use super::merges::as_merge;
use super::sums::Step;
use crate::logic::{Linear, Op, OrderedMap, Set, Stage, Substitution, Term, Var, number};
use crate::solver::Prover;

/// Lemmas in one query.
const TOGETHER: usize = 8;
const MOST_REMEMBERED: usize = 50_000;

thread_local! {
    /// Assumptions, each with a lemma that Z3 has derived from them. Versions of an activity share most.
    static CONFIRMED: RefCell<Set<(Term, Term)>> = RefCell::default();
}

/// Gives terms names that say nothing of them. What holds of any values of the names holds of the terms.
///
/// They are numbered as they are met, so that all the calls of one callee give the same lemma.
#[derive(Default)]
pub struct Names(pub OrderedMap<Term, Term>);

impl Names {
    /// `term` with names for its outermost parts that are `hidden`.
    pub fn hide(&mut self, term: &Term, is_hidden: impl Fn(&Term) -> bool) -> Term {
        let name = |part: &Term| {
            // What stands under a quantifier has no one value.
            if matches!(part.as_app(), Some((Op::Exists, _))) {
                return Some(part.clone());
            } else if !part.free().is_empty() || !is_hidden(part) {
                return None;
            }
            let stage = Stage::Fresh(self.0.len() as u32);
            let new = || Var::new("merged value", part.ty(), stage).term().clone();
            Some(self.0.entry(part.clone()).or_insert_with(new).clone())
        };
        Substitution::new(name).apply(term)
    }
}

fn confirms_all(prover: &mut Prover, lemmas: &[Term]) -> bool {
    let assumed = prover.assumed();
    let key = |lemma: &Term| (assumed.clone(), lemma.clone());
    CONFIRMED.with_borrow_mut(|confirmed| {
        // A record of the queries must have all that the proof rests on.
        if prover.queries.is_some() || confirmed.len() > MOST_REMEMBERED {
            confirmed.clear();
        }
        let new = lemmas.iter().filter(|lemma| !confirmed.contains(&key(lemma)));
        let new: Vec<&Term> = crate::logic::OrderedSet::from_iter(new).into_iter().collect();
        new.chunks(TOGETHER).all(|some| {
            let holds = prover.confirms(&Term::and(some.iter().copied().cloned()));
            confirmed.extend(some.iter().filter(|_| holds).map(|lemma| key(lemma)));
            holds
        })
    })
}

/// The proposals that follow from those before them.
pub fn checked_bounds(prover: &mut Prover, proposals: &[(&Term, Term)]) -> OrderedMap<Term, Term> {
    let mut lemmas = Vec::new();
    let all = following(proposals, |lemma| {
        lemmas.push(lemma);
        true
    });
    if confirms_all(prover, &lemmas) {
        return all;
    }
    following(proposals, |lemma| confirms_all(prover, &[lemma]))
}

/// The proposals whose lemma `holds`. Each lemma assumes only facts that were accepted before.
fn following(
    proposals: &[(&Term, Term)],
    mut holds: impl FnMut(Term) -> bool,
) -> OrderedMap<Term, Term> {
    let (mut facts, mut earlier) = (OrderedMap::<Term, Term>::default(), Set::default());
    for (merge, fact) in proposals {
        if !fact.is(true) {
            let (mut names, is_hidden) = (Names::default(), |part: &Term| earlier.contains(part));
            let claim = names.hide(fact, is_hidden);
            let known = Term::and(names.0.keys().filter_map(|part| facts.get(part)).cloned());
            if holds(names.hide(&known, is_hidden).implies(&claim)) {
                facts.insert((*merge).clone(), fact.clone());
            }
        }
        earlier.insert(*merge);
    }
    facts
}

/// What `steps` add up to, if each is right.
pub fn checked_sum(prover: &mut Prover, steps: &[Step]) -> Option<Term> {
    let is_zero = |sum: &Linear| Term::binary(Op::Eq, &sum.term(), &Term::int(0));
    let mut lemmas = Vec::new();
    let mut pending = vec![steps];
    while let Some(steps) = pending.pop() {
        for Step { zero, open, inner } in steps {
            // A merge of two literals is small, and may be a flag that the test asks for.
            let is_hidden = |part: &Term| {
                as_merge(part).is_some_and(|[_, a, b]| a.as_value().and(b.as_value()).is_none())
                    && !open.contains(part)
            };
            let lemma = is_zero(&total(inner)).implies(&is_zero(zero));
            lemmas.push(Names::default().hide(&lemma, is_hidden));
            pending.push(inner);
        }
    }
    confirms_all(prover, &lemmas).then(|| is_zero(&total(steps)))
}

fn total(steps: &[Step]) -> Linear {
    steps.iter().fold(Linear::default(), |sum, step| sum.plus(&step.zero, &number(1)))
}
