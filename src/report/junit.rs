//! JUnit XML: a suite for each model, and a case for each activity.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::text::{harmless, plain_finding};
use super::{Judgement, Part};
use crate::outcome::{Outcome, Verdict};

/// `passes` tells the outcomes that the gate lets through.
pub fn judgement(judgement: &Judgement, passes: &dyn Fn(&Outcome) -> bool) -> String {
    let case = |part: &Part, outcome: &Outcome| {
        let findings: Vec<String> = outcome
            .findings
            .iter()
            .map(|finding| plain_finding(finding, judgement.replay(part, outcome, finding)))
            .collect();
        let mut status = match outcome.verdict {
            _ if passes(outcome) => TestCaseStatus::success(),
            Verdict::Unknown => TestCaseStatus::non_success(NonSuccessKind::Error),
            _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        let message =
            outcome.findings.first().map_or(outcome.verdict.name(), |first| &first.message);
        status
            .set_type(outcome.verdict.name())
            .set_message(harmless(message))
            .set_description(findings.join("\n"));
        let mut case = TestCase::new(harmless(outcome.name()), status);
        case.set_classname(harmless(&part.model.file));
        if passes(outcome) && !findings.is_empty() {
            case.set_system_out(findings.join("\n"));
        }
        case
    };
    let mut report = Report::new("pathproof");
    for part in &judgement.parts {
        let mut suite = TestSuite::new(harmless(&part.model.file));
        suite.add_test_cases(part.report.results.iter().map(|outcome| case(part, outcome)));
        report.add_test_suite(suite);
    }
    report.to_string().unwrap_or_default()
}
