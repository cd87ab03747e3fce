//! Two versions that differ at one decision often merge the same value there, and are alike from then on.

use super::lemmas::Names;
use super::merges::as_merge;
use crate::logic::{Set, Substitution, Term};
use crate::solver::Prover;

const MOST_PAIRS: usize = 8;

/// Puts merges of `model` in the place of the first ones of `terms` that Z3 shows to equal them.
pub fn aligned(prover: &mut Prover, model: &[Term], terms: &mut [Term]) {
    let merges = |terms: &[Term]| -> Vec<Term> {
        Term::subterms(terms).into_iter().filter(|own| as_merge(own).is_some()).cloned().collect()
    };
    let theirs = merges(model);
    let known = Set::from_iter(&theirs);
    for _ in 0..MOST_PAIRS {
        let ours = merges(terms);
        let present = Set::from_iter(&ours);
        let new = ours.iter().find(|own| !known.contains(own));
        let Some((new, old)) = new.zip(theirs.iter().find(|own| !present.contains(own))) else {
            return;
        };
        let is_common = |part: &Term| known.contains(part) && present.contains(part);
        if !prover.confirms(&Names::default().hide(&new.equals(old), is_common)) {
            return;
        }
        let mut substitution = Substitution::new(|part: &Term| (part == new).then(|| old.clone()));
        terms.iter_mut().for_each(|term| *term = substitution.apply(term));
    }
}
