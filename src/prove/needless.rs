//! Scenarios that only arise from multiplying a postcondition out, and that nothing can meet.

use crate::logic::Term;
use crate::sofl::Scenario;
use crate::solver::Prover;

/// The `scenarios`, less each that contradicts itself or `required` while others cover its inputs.
/// Inputs that no other covers show a real contradiction, and its guard is narrowed to those.
/// INVARIANT: `prover` assumes the valid inputs.
pub fn without_needless(
    scenarios: &[Scenario],
    required: &Term,
    prover: &mut Prover,
) -> Vec<Scenario> {
    let (mut unmeetable, mut kept): (Vec<_>, Vec<_>) =
        scenarios.iter().cloned().partition(|scenario| {
            let met = || scenario.guard.both(&scenario.defining).is_true().both(required);
            scenario.may_be_needless && prover.probe(&met()).is_never()
        });
    // The narrowest guard says best where the contradiction is.
    unmeetable.sort_by_key(|scenario| std::cmp::Reverse(scenario.guard.conjuncts().len()));
    for scenario in unmeetable {
        let applies = scenario.guard.is_true();
        let covered = Term::or(kept.iter().map(|other| other.guard.is_true()));
        if prover.confirms(&applies.implies(&covered)) {
            continue;
        }
        let own = scenario.guard.conjuncts();
        let mut guard = own.clone();
        for other in &kept {
            if !prover.probe(&applies.both(&other.guard.is_true())).is_never() {
                let further =
                    other.guard.conjuncts().into_iter().filter(|part| !own.contains(part));
                guard.push(Term::and(further).is_true().negated());
            }
        }
        kept.push(Scenario { guard: Term::and(guard), ..scenario });
    }
    kept
}
