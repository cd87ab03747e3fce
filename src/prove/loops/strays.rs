//! A fault far down a tangle of loops, where random runs seldom get and unrolling grows too large.

use super::conjecture::Conjecture;
use super::families::Proposer;
use crate::logic::Term;
use crate::prove::runs::Runs;
use crate::prove::status::Status;
use crate::solver::Prover;
use crate::symbolic::CutLoop;

/// Asks for a run that repeats no loop until it breaks a goal that held at the heads in all
/// samples, and lets that run go on at random.
pub(super) fn search_stray(
    proposer: &Proposer,
    prover: &mut Prover,
    runs: &mut Runs,
) -> Option<Status> {
    let Proposer { task, summary, .. } = *proposer;
    let goals = Conjecture::plain(task.contract.post.conjuncts());
    let kept = proposer.tried_at_all_heads(goals).term();
    let broken = Term::or(summary.cuts.iter().map(|cut| cut.breaks(&kept)));
    let model =
        prover.probe(&Term::and(summary.cuts.iter().map(is_first_pass)).both(&broken)).example()?;
    let run = runs.replay(task, summary, &model)?;
    runs.record(task, run)
}

/// That the pass from the head of `cut` is made just if a run arrives there from outside, and in its state.
fn is_first_pass(cut: &CutLoop) -> Term {
    let from_outside = cut.arrivals.len() > usize::from(cut.back.is_some());
    let Some((arrives, point)) = cut.arrivals.first().filter(|_| from_outside) else {
        return cut.holds.term().negated();
    };
    let vars = cut.found.written.iter().flat_map(|var| [Some(var.clone()), var.flag()]).flatten();
    let same = Term::and(vars.map(|var| cut.inside.value(&var).equals(&point.value(&var))));
    cut.holds.term().equals(arrives).both(&arrives.implies(&same))
}
