//! The most claims that can be assumed together (Flanagan and Leino), where they have quantifiers.
//!
//! A claim may be left out only because the instances were too few, which is harmless.

use super::data::Instances;
use super::readings::ROUNDS;
use super::{Answer, PROBE, Prover};
use crate::logic::{Stage, Term, Type, Var};

/// Something that may be assumed if none of its breaches can happen.
pub struct Claim {
    pub assumed: Term,
    pub breaches: Vec<Term>,
}

impl Prover {
    /// The positions of some `claims` that have no breach while all of those are assumed.
    pub fn lasting(&mut self, claims: &[Claim]) -> Vec<usize> {
        let mut alive: Vec<usize> = (0..claims.len()).collect();
        if self.sift_together(claims, &mut alive) {
            return alive;
        }
        loop {
            let count = alive.len();
            for at in alive.clone() {
                let assumed =
                    alive.iter().filter_map(|&own| Some(claims.get(own)?.assumed.clone()));
                let assumed = Term::and(assumed);
                let mut breaches = claims.get(at).into_iter().flat_map(|claim| &claim.breaches);
                if !breaches.all(|breach| self.excludes(&assumed.both(breach))) {
                    alive.retain(|&own| own != at);
                }
            }
            if alive.len() == count {
                return alive;
            }
        }
    }

    /// Whether instances of the quantifiers soon show that `condition` cannot hold.
    pub fn excludes(&mut self, condition: &Term) -> bool {
        !self.is_exhausted()
            && self.assuming(condition, |this| this.search_instances(PROBE).is_never())
    }

    /// Drops claims from `alive`, with one set of instances for all. Says whether those that are left last.
    fn sift_together(&mut self, claims: &[Claim], alive: &mut Vec<usize>) -> bool {
        let breaches = claims.iter().flat_map(|claim| &claim.breaches);
        let all = breaches.chain(claims.iter().map(|claim| &claim.assumed)).chain(&self.on_data);
        let all: Vec<Term> = all.cloned().collect();
        let lowering = self.lowering(None);
        let Some(lowered) = lowering.borrow_mut().query(&all, false) else { return false };
        let (mut lowered, mut instances) = (lowered.into_iter(), Instances::default());
        let breach = |claim: &Claim| {
            let own = lowered.by_ref().take(claim.breaches.len());
            Term::or(own.map(|breach| instances.of_alternative(&breach)))
        };
        let breaches: Vec<Term> = claims.iter().map(breach).collect();
        let switch =
            |at: usize| Var::new("is assumed", &Type::Bool, Stage::Fresh(at as u32)).term().clone();
        // The facts that the lowering adds come after the claims, and need no switch.
        let fact = |(at, fact): (usize, Term)| {
            let fact = instances.of(&fact);
            if at < claims.len() { switch(at).implies(&fact) } else { fact }
        };
        let mut facts: Vec<Term> = lowered.enumerate().map(fact).collect();
        facts.extend(instances.round());
        self.briefly(|this| {
            let mut rounds = 1..ROUNDS;
            while !instances.is_cut_short && !lowering.borrow().is_cut_short && !this.is_exhausted()
            {
                this.tell(&std::mem::take(&mut facts));
                let assumed = Term::and(alive.iter().map(|&at| switch(at)));
                let any = Term::or(alive.iter().filter_map(|&at| breaches.get(at).cloned()));
                let model = match this.check_with(&[assumed, any], None, PROBE) {
                    Answer::Never(_) => return true,
                    Answer::GaveUp => break,
                    Answer::Example(model) => model,
                };
                facts = rounds.next().map(|_| instances.round()).unwrap_or_default();
                if facts.is_empty() {
                    let count = alive.len();
                    alive.retain(|&at| {
                        breaches.get(at).and_then(|own| model.lowered_truth(own)) == Some(false)
                    });
                    if alive.len() == count {
                        break;
                    }
                }
            }
            false
        })
    }
}
