//! A use case whose file leaves its meaning open has a fault only if it has one however it is read.
//!
//! A proof needs no such care: each reading is an input, and a proof holds for all inputs.

use crate::base::text::joined;
use crate::logic::OrderedSet;
use crate::model::use_case::AmbiguityId;
use crate::outcome::{Code, Finding, Outcome, Severity, Verdict};
use crate::program::Context;

/// With more, the readings are too many to try.
const MOST_AMBIGUITIES: usize = 8;

/// Takes back the faults of `outcome`, unless the use case `fails` under each reading of `open`.
pub fn require_every_reading(
    context: Context,
    open: &OrderedSet<AmbiguityId>,
    outcome: &mut Outcome,
    fails: impl Fn(Context) -> bool,
) {
    let Some(set) = &context.model.use_cases else { return };
    if outcome.verdict != Verdict::Violated || open.is_empty() {
        return;
    }
    let reading = |bits: usize| -> Vec<_> {
        open.iter().enumerate().map(|(at, &id)| (id, bits >> at & 1 == 1)).collect()
    };
    let why = if open.len() > MOST_AMBIGUITIES {
        "the use case can be read in too many ways to show that for all".to_owned()
    } else {
        let mut all = (0..1 << open.len()).map(reading);
        let Some(other) = all.find(|reading| !fails(Context { reading, ..context })) else {
            return;
        };
        let clauses = other.iter().map(|&(id, value)| {
            let [no, yes] = &set.ambiguities[id].readings;
            if value { yes } else { no }
        });
        format!("no fault is known if {}", joined(clauses, ", and "))
    };
    let help = open.first().map(|&id| set.ambiguities[id].help.clone());
    outcome.verdict = Verdict::Unknown;
    outcome.grounds.clear();
    for path in outcome.paths.iter_mut().filter(|path| path.verdict == Verdict::Violated) {
        (path.verdict, path.mismatch) = (Verdict::Unknown, None);
    }
    outcome.scenarios.iter_mut().for_each(|row| row.unmatched = None);
    for finding in outcome.findings.iter_mut().filter(|own| own.severity == Severity::Error) {
        *finding = Finding {
            code: Code::Undecided,
            severity: Severity::Unknown,
            message: format!("{}, but {why}", finding.message),
            help: help.clone(),
            ..finding.clone()
        };
    }
}
