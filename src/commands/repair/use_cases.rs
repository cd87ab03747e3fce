//! The repair of a set of use cases: the `Preceding:` lines that `check` finds for its broken rules.

use super::standard::{Ruling, Trial};
use crate::outcome::Outcome;
use crate::program::Edit;

const MOST_LINES: usize = 12;

/// Each line is checked for its own rule only, so the set is judged again with each.
pub fn repair(trial: &mut Trial) -> Option<Vec<Edit>> {
    let set = trial.context.model.use_cases.as_ref()?;
    let line = |outcome: &Outcome| {
        let (later, earlier) = outcome.findings.iter().find_map(|own| own.mend.as_ref())?;
        let earlier = earlier.iter().map(|id| set.case_of(id)).collect::<Option<_>>()?;
        Some(Edit::Preceding(set.case_of(later)?, earlier))
    };
    let mut edits = vec![line(trial.outcome)?];
    loop {
        match trial.rule(&edits) {
            Ruling::Mended(_) => break,
            Ruling::Fails(_) if edits.len() == MOST_LINES || trial.budget.is_spent() => {
                return None;
            }
            Ruling::Fails(outcome) => edits.push(line(&outcome)?),
            Ruling::Rejected => return None,
        }
    }
    for at in (0..edits.len() - 1).rev() {
        let mut fewer = edits.clone();
        fewer.remove(at);
        if !trial.budget.is_spent() && matches!(trial.rule(&fewer), Ruling::Mended(_)) {
            edits = fewer;
        }
    }
    Some(edits)
}
