//! What holds of the values that branches merge.
//!
//! A formula of linear size is not enough: Z3 tries the 2^n ways through n decisions in a row unless
//! it is told what holds after each. `bounds` and `sums` propose that, `lemmas` has it checked one merge
//! at a time, and `descent` uses it to look at only a few merges at once.

mod align;
mod bounds;
mod descent;
mod lemmas;
mod sums;

pub use self::align::aligned;
pub use self::descent::Descent;
use crate::logic::{Map, Op, OrderedMap, OrderedSet, Term};
use crate::solver::Prover;

/// Below this many merges in a row, Z3 needs no help.
const FEW: usize = 7;
/// With more, it is slow even with help.
const MANY: usize = 24;

/// Facts about the merged values in a goal, which follow from the prover's assumptions.
#[derive(Default)]
pub struct MergeFacts {
    /// For each merge, how many lie on the longest chain down from it.
    depths: Map<Term, usize>,
    bounds: OrderedMap<Term, Term>,
    sums: Vec<Term>,
}

fn as_merge(term: &Term) -> Option<[&Term; 3]> {
    match term.as_app() {
        Some((Op::If, [test, a, b])) if term.ty().is_numeric() => Some([test, a, b]),
        _ => None,
    }
}

/// The merges in `goal` with their depths, parts before wholes.
fn merges_in(goal: &Term) -> Vec<(&Term, usize)> {
    let (mut depths, mut merges) = (Map::<&Term, usize>::default(), Vec::new());
    // The solver sums up a chain of updates to a collection itself, and these facts would only slow it.
    if goal.has_data() && crate::solver::has_chain([goal]) {
        return Vec::new();
    }
    for term in Term::all_subterms([goal]) {
        let mut depth = term.args().iter().filter_map(|arg| depths.get(arg)).max().copied();
        if as_merge(term).is_some() && term.free().is_empty() {
            let own = depth.unwrap_or(0) + 1;
            merges.push((term, own));
            depth = Some(own);
        }
        depths.extend(depth.map(|depth| (term, depth)));
    }
    merges
}

fn is_long(depths: impl Iterator<Item = usize>) -> bool {
    depths.filter(|&depth| depth > 1).count() > MANY
}

/// Whether a query on `goal` should wait for its facts.
pub fn has_many_merges(goal: &Term) -> bool {
    is_long(merges_in(goal).into_iter().map(|(_, depth)| depth))
}

/// The subterms of `term` that are in no merge, with the outermost merges.
fn surface(term: &Term) -> Vec<&Term> {
    let (mut found, mut stack) = (OrderedSet::default(), vec![term]);
    while let Some(term) = stack.pop() {
        if found.insert(term) && as_merge(term).is_none() {
            stack.extend(term.args().iter().rev());
        }
    }
    found.into_iter().filter(|term| term.free().is_empty()).collect()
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
