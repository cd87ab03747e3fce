//! The facts that were proposed and checked.

use super::merges::{is_long, merges_in};
use super::{bounds, lemmas, sums};
use crate::logic::{Map, OrderedMap, Term};
use crate::solver::Prover;

/// Below this many merges in a row, Z3 needs no help.
const FEW: usize = 7;

/// Facts about the merged values in a goal, which follow from the prover's assumptions.
#[derive(Default)]
pub struct MergeFacts {
    /// For each merge, how many lie on the longest chain down from it.
    pub(super) depths: Map<Term, usize>,
    pub(super) bounds: OrderedMap<Term, Term>,
    pub(super) sums: Vec<Term>,
}

impl MergeFacts {
    pub fn of(prover: &mut Prover, goal: &Term) -> Self {
        let found = merges_in(goal);
        if found.len() < FEW {
            return Self::default();
        }
        let merges: Vec<&Term> = found.iter().map(|(merge, _)| *merge).collect();
        let depths = found.into_iter().map(|(merge, depth)| (merge.clone(), depth)).collect();
        let proposals = bounds::proposed(&merges, &prover.assumed());
        let bounds = lemmas::checked_bounds(prover, &proposals);
        let sums = sums::proposed(goal, &merges, &depths).into_iter();
        let sums = sums.filter_map(|steps| lemmas::checked_sum(prover, &steps)).collect();
        Self { depths, bounds, sums }
    }

    pub fn are_many(&self) -> bool {
        is_long(self.depths.values().copied())
    }

    pub fn all(&self) -> impl Iterator<Item = &Term> {
        self.bounds.values().chain(&self.sums)
    }
}
