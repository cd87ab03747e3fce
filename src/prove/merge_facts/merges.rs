//! Finding the merged values in a term.

use crate::logic::{Map, Op, OrderedSet, Term};

/// With more merges than these in a row, Z3 is slow even if it has their facts.
const MANY: usize = 24;

pub fn as_merge(term: &Term) -> Option<[&Term; 3]> {
    match term.as_app() {
        Some((Op::If, [test, a, b])) if term.ty().is_numeric() => Some([test, a, b]),
        _ => None,
    }
}

/// The merges in `goal` with their depths, parts before wholes.
pub fn merges_in(goal: &Term) -> Vec<(&Term, usize)> {
    // The solver sums up a chain of updates to a collection itself, and these facts would only slow it.
    if goal.has_data() && crate::solver::has_chain([goal]) {
        return Vec::new();
    }
    let (mut depths, mut merges) = (Map::<&Term, usize>::default(), Vec::new());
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

pub fn is_long(depths: impl Iterator<Item = usize>) -> bool {
    depths.filter(|&depth| depth > 1).count() > MANY
}

/// Whether a query on `goal` should wait for its facts.
pub fn has_many_merges(goal: &Term) -> bool {
    is_long(merges_in(goal).into_iter().map(|(_, depth)| depth))
}

/// The subterms of `term` that are in no merge, with the outermost merges.
pub fn surface(term: &Term) -> Vec<&Term> {
    let (mut found, mut stack) = (OrderedSet::default(), vec![term]);
    while let Some(term) = stack.pop() {
        if found.insert(term) && as_merge(term).is_none() {
            stack.extend(term.args().iter().rev());
        }
    }
    found.into_iter().filter(|term| term.free().is_empty()).collect()
}
