//! Queries over data. Examples come from small collections, and proofs from the general reading.

use std::cell::RefCell;
use std::rc::Rc;

use super::data::{Instances, Lowering, cases, has_chain};
use super::{Answer, OBLIGATION, PROBE, Prover, encode};
use crate::logic::Term;

/// The slots of a collection in the first search for an example.
pub(super) const FIRST_SLOTS: usize = 2;
/// How often instances may give rise to further ones.
pub(super) const ROUNDS: usize = 3;

/// Larger numbers of slots that `condition` suggests, the smallest last.
fn sizes_in(condition: &Term) -> Vec<usize> {
    let literals = Term::all_subterms([condition])
        .into_iter()
        .filter_map(Term::as_value)
        .flat_map(crate::logic::Value::descendants);
    let sizes = literals.map(|value| {
        value
            .as_number()
            .and_then(num_traits::ToPrimitive::to_usize)
            .unwrap_or(value.parts().len())
            .saturating_add(1)
    });
    let sizes: std::collections::BTreeSet<usize> =
        sizes.filter(|size| (5..=130).contains(size)).collect();
    let mut chosen: Vec<usize> =
        [sizes.range(..=24).next_back(), sizes.first().filter(|&&size| size > 24).or(sizes.last())]
            .into_iter()
            .flatten()
            .copied()
            .collect();
    chosen.dedup();
    chosen.reverse();
    chosen
}

/// Whether a short search shows that the lowered `conditions` cannot all hold.
pub(super) fn is_impossible(conditions: &[Term]) -> bool {
    let mut prover = Prover::new(1.0);
    prover.check_instances(conditions, PROBE).is_never()
        || prover.needs_fresh_solver(conditions)
            && prover.check_afresh(conditions, None, PROBE).is_never()
}

impl Prover {
    pub(super) fn lowering(&mut self, slots: Option<usize>) -> Rc<RefCell<Lowering>> {
        self.lowerings
            .entry(slots)
            .or_insert_with(|| {
                Rc::new(RefCell::new(slots.map_or_else(Lowering::general, Lowering::small)))
            })
            .clone()
    }

    /// Whether the query with the lowered `conditions` is nonlinear or quantified.
    fn needs_fresh_solver(&self, conditions: &[Term]) -> bool {
        let mut parts = Term::all_subterms(conditions).into_iter().filter_map(Term::as_app);
        self.asserted.iter().any(|(_, hard)| *hard)
            || parts.any(|(op, args)| encode::is_hard(op, args))
    }

    /// The assumptions over data, in the reading with so many `slots`.
    fn lowered(&mut self, slots: Option<usize>, is_thorough: bool) -> Option<Vec<Term>> {
        self.lowering(slots).borrow_mut().query(&self.on_data, is_thorough)
    }

    /// `check` on `conditions`, or on each of their cases if they have a long chain of updates.
    fn by_cases(
        &mut self,
        conditions: Vec<Term>,
        wants_example: bool,
        check: impl Fn(&mut Self, &[Term]) -> Answer,
    ) -> Answer {
        if !has_chain(&self.on_data) {
            return check(self, &conditions);
        }
        let (mut proof, mut is_open) = (None, false);
        for case in cases(conditions, &self.assumptions) {
            match check(self, &case) {
                Answer::Never(own) => proof = Some(own),
                Answer::GaveUp if wants_example && !self.is_exhausted() => is_open = true,
                answer => return answer,
            }
        }
        proof.filter(|_| !is_open).map_or(Answer::GaveUp, Answer::Never)
    }

    fn search_small(&mut self, slots: usize, share: f64) -> Answer {
        let Some(lowered) = self.lowered(Some(slots), false) else { return Answer::GaveUp };
        self.by_cases(lowered, true, |this, case| match this.needs_fresh_solver(case) {
            true => this.check_afresh(case, Some(slots), share / 4.0),
            false => this.check_with(case, Some(slots), share / 4.0),
        })
    }

    pub(super) fn search_instances(&mut self, share: f64) -> Answer {
        let Some(lowered) = self.lowered(None, false) else { return Answer::GaveUp };
        self.by_cases(lowered, false, |this, case| this.check_instances(case, share))
    }

    pub(super) fn search_data(&mut self, share: f64) -> Answer {
        let is_obligation = self.topic == Some(OBLIGATION);
        let answer = self.search_readings(share, is_obligation && !self.expects_fault);
        if is_obligation {
            self.expects_fault = matches!(answer, Answer::Example(_));
        }
        answer
    }

    /// Tries the readings from the cheapest to the dearest.
    fn search_readings(&mut self, share: f64, expects_proof: bool) -> Answer {
        if !expects_proof
            && let example @ Answer::Example(_) = self.search_small(FIRST_SLOTS, share)
        {
            return example;
        }
        if let proof @ Answer::Never(_) = self.search_instances(share) {
            return proof;
        }
        if expects_proof && let example @ Answer::Example(_) = self.search_small(FIRST_SLOTS, share)
        {
            return example;
        }
        let mut sizes = match self.search_small(4, share) {
            example @ Answer::Example(_) => return example,
            Answer::Never(_) => sizes_in(&self.assumed()),
            Answer::GaveUp => Vec::new(),
        };
        if let Some(lowered) = self.lowered(None, true)
            && self.needs_fresh_solver(&lowered)
            && let proof @ Answer::Never(_) = self.check_afresh(&lowered, None, share / 2.0)
        {
            return proof;
        }
        while let Some(slots) = sizes.pop() {
            match self.search_small(slots, share) {
                Answer::Never(_) => {}
                answer => return answer,
            }
        }
        Answer::GaveUp
    }

    /// Does `work` with the live solver, which then forgets what it was told.
    pub(super) fn briefly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.catch_up();
        self.solver.push();
        let result = work(self);
        self.solver.pop(1);
        result
    }

    pub(super) fn tell(&mut self, facts: &[Term]) {
        facts
            .iter()
            .for_each(|fact| self.solver.assert(self.encoder.borrow_mut().condition(fact).0));
    }

    pub(super) fn check_with(&mut self, more: &[Term], slots: Option<usize>, share: f64) -> Answer {
        self.briefly(|this| {
            this.tell(more);
            this.check_reading(slots, share, true)
        })
    }

    /// Looks for a proof with ever more instances of the quantifiers. Its examples mean nothing.
    fn check_instances(&mut self, conditions: &[Term], share: f64) -> Answer {
        let mut instances = Instances::default();
        let mut more: Vec<Term> = conditions.iter().map(|own| instances.of(own)).collect();
        self.briefly(|this| {
            for round in 0..ROUNDS {
                more.extend(instances.round());
                if more.is_empty() && round > 0 {
                    break;
                }
                this.tell(&std::mem::take(&mut more));
                match this.check_live(share, true) {
                    Answer::Example(_) => {}
                    answer => return answer,
                }
            }
            Answer::GaveUp
        })
    }
}
