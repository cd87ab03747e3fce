//! What a search leaves open where it had to forget a loop's data.

use super::Checks;
use super::examination::{Examination, Found, Gap};
use crate::base::Diagnostic;
use crate::model::Activity;
use crate::outcome::{Code, Finding, Outcome, Severity, Verdict};
use crate::program::Context;
use crate::prove::activity::verify_net;
use crate::prove::{Method, Options};
use crate::sofl::Entry;
use crate::system::Net;

/// What the prover makes of the sliced `net`.
pub fn verified(
    context: Context,
    activity: &Activity,
    net: &Net,
    checks: &Checks,
) -> Option<Outcome> {
    let entry = Entry {
        name: net.name.clone(),
        place: Diagnostic::default(),
        process: Ok(net.process.clone()),
        warnings: Vec::new(),
    };
    let options = Options {
        solver: Method::Z3,
        unroll: 10,
        max_paths: 0,
        effort: checks.effort,
        thorough: checks.thorough,
        ..Options::default()
    };
    verify_net(context, net, activity, &entry, &options).ok()
}

/// Searches the net. Where a loop's data had to be forgotten, the prover of loops fills the gaps, or else a deeper search.
pub fn examined(
    context: Context,
    activity: &Activity,
    net: Net,
    checks: &Checks,
) -> (Examination, Net) {
    const DEEPER: usize = 20;
    let mut found = Examination::of(&net, checks, 1);
    if found.errors.is_empty() && !found.gaps.is_empty() {
        super::rules::prove(context, activity, &net, checks, &mut found);
    }
    if found.is_exact || !found.errors.is_empty() && !checks.thorough || found.gaps.is_empty() {
        return (found, net);
    }
    let mut advice = std::mem::take(&mut found.advice);
    if found.gaps.iter().any(|gap| matches!(gap, Gap::Safety | Gap::Ending)) {
        let Some(proof) = verified(context, activity, &net, checks) else {
            return (found, net);
        };
        found.gaps.retain(|gap| {
            !matches!(
                (gap, proof.verdict),
                (Gap::Safety, Verdict::Proved | Verdict::Partial) | (Gap::Ending, Verdict::Proved)
            )
        });
        found.timed_out |= proof.timed_out;
        for finding in proof.findings {
            match finding.code {
                Code::EndlessLoop if net.elements.rows().all(|element| element.is_meant_to_end) => {
                    found.add(Found {
                        finding: Finding { code: Code::Livelock, ..finding },
                        doubt: None,
                    })
                }
                Code::Deadlock
                | Code::StuckDecision
                | Code::Undefined
                | Code::Unassigned
                | Code::Assertion => found.add(Found { finding, doubt: None }),
                Code::MissingVariant | Code::MissingInvariant => advice.push(finding),
                Code::MissingGuard if finding.severity == Severity::Unknown => advice.push(finding),
                _ => {}
            }
        }
    }
    if found.errors.is_empty() && !found.gaps.is_empty() {
        let deeper = Examination::of(&net, checks, DEEPER);
        found = if deeper.gaps.is_empty() || !deeper.errors.is_empty() {
            deeper
        } else {
            Examination { advice, ..found }
        };
    } else if checks.thorough && !found.gaps.is_empty() {
        let deeper = Examination::of(&net, checks, DEEPER);
        deeper.errors.into_iter().for_each(|error| found.add(error));
        found.gaps.retain(|_| !deeper.gaps.is_empty());
    }
    (found, net)
}
