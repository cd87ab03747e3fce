//! Scenarios that only arise from multiplying a postcondition out, and that nothing can meet.

use crate::logic::Term;
use crate::sofl::Scenario;
use crate::solver::Prover;

/// The `scenarios`, less each that contradicts itself or `required` while others cover its inputs.
/// One that others do not cover shows a real contradiction, and comes last.
/// INVARIANT: `prover` assumes the valid inputs.
pub fn without_needless<'s>(
    scenarios: &'s [Scenario],
    required: &Term,
    prover: &mut Prover,
) -> Vec<&'s Scenario> {
    let (mut unmeetable, mut kept): (Vec<_>, Vec<_>) = scenarios.iter().partition(|scenario| {
        let met = || scenario.guard.both(&scenario.defining).is_true().both(required);
        scenario.may_be_needless && prover.probe(&met()).is_never()
    });
    // The narrowest guard says best where the contradiction is.
    unmeetable.sort_by_key(|scenario| std::cmp::Reverse(scenario.guard.conjuncts().len()));
    for scenario in unmeetable {
        let covered = Term::or(kept.iter().map(|other| other.guard.is_true()));
        if !prover.confirms(&scenario.guard.is_true().implies(&covered)) {
            kept.push(scenario);
        }
    }
    kept
}
