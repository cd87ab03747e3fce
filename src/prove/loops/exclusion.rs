//! Showing that something never happens, with as many kinds of invariant as it takes.

use super::families::{Family, Proposer};
use super::houdini::strengthen;
use super::invariants::Invariants;
use super::termination::has_measure;
use crate::logic::Term;
use crate::prove::task::Task;
use crate::solver::{Proof, Prover};
use crate::symbolic::{ControlGraph, CutLoop, Summary};

/// A proof that no run of `summary` meets `never`, and that each loop which `must_end` does so by
/// a measure. Unless `is_thorough`, only linear invariants are tried.
pub fn exclude(
    task: Task,
    prover: &mut Prover,
    (graph, summary): (&ControlGraph, &Summary),
    never: &Term,
    must_end: &dyn Fn(&mut Prover, &CutLoop) -> bool,
    is_thorough: bool,
) -> Option<Proof> {
    if summary.cuts.is_empty() {
        return prover.find(never).proof();
    }
    let (proposer, mut known) =
        (Proposer::new(task, prover, graph, summary), Invariants::default());
    let dear = if is_thorough { proposer.dear_families().concat() } else { Vec::new() };
    for family in [Family::Linear].into_iter().chain(dear) {
        if prover.is_exhausted() || !strengthen(&proposer, prover, family, &mut known) {
            continue;
        }
        let proof = prover.assuming(&known.facts(summary), |prover| {
            let proof = prover.find(never).proof()?;
            let ends = |cut| !must_end(prover, cut) || has_measure(task, prover, summary, cut);
            summary.cuts.iter().all(ends).then_some(proof)
        });
        if proof.is_some() {
            return proof;
        }
    }
    None
}
