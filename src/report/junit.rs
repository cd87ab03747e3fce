//! JUnit XML: a suite for each model, and a case for each activity.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::text::harmless;
use super::{Judgement, Part};
use crate::logic::{Map, Set};
use crate::outcome::{Outcome, Verdict};

/// A name for each outcome. Of cases with one name GitLab shows only one, which could hide a failure.
fn distinct_names(judgement: &Judgement) -> Vec<String> {
    let key = |part: &Part, name: &str| (harmless(&part.model.file), harmless(name));
    let mut uses: Map<_, usize> = Map::default();
    for (part, outcome) in judgement.outcomes() {
        *uses.entry(key(part, &judgement.label(part, outcome))).or_default() += 1;
    }
    let mut taken = Set::default();
    let distinct = |(part, outcome): (&Part, &Outcome)| {
        let mut stem = judgement.label(part, outcome);
        let id = outcome.activity.as_ref().map(|(id, _)| id);
        if uses.get(&key(part, &stem)) > Some(&1)
            && let Some(more) = outcome.process.as_ref().or(id)
        {
            stem = format!("{stem} ({more})");
        }
        let (mut name, mut count) = (stem.clone(), 1);
        while !taken.insert(key(part, &name)) {
            count += 1;
            name = format!("{stem} {count}");
        }
        harmless(&name)
    };
    judgement.outcomes().map(distinct).collect()
}

/// `passes` tells the outcomes that the gate lets through.
pub fn judgement(judgement: &Judgement, passes: &dyn Fn(&Outcome) -> bool) -> String {
    let mut names = distinct_names(judgement).into_iter();
    let mut case = |part: &Part, outcome: &Outcome| {
        let findings: Vec<String> = outcome
            .findings
            .iter()
            .map(|finding| judgement.plain(part, outcome, finding))
            .collect();
        let mut status = match outcome.verdict {
            _ if passes(outcome) => TestCaseStatus::success(),
            Verdict::Unknown => TestCaseStatus::non_success(NonSuccessKind::Error),
            _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        let message = outcome
            .findings
            .iter()
            .find(|own| own.excuse.is_none())
            .map_or(outcome.verdict.name(), |first| &first.message);
        status
            .set_type(outcome.verdict.name())
            .set_message(harmless(message))
            .set_description(findings.join("\n"));
        let mut case = TestCase::new(names.next().unwrap_or_default(), status);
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
    let mut suite = TestSuite::new("input");
    for (number, error) in (1..).zip(&judgement.errors) {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_type("unusable").set_message(harmless(&error.to_string()));
        let mut case = TestCase::new(format!("unusable input {number}"), status);
        case.set_classname(harmless(error.file.as_deref().unwrap_or("input")));
        suite.add_test_case(case);
    }
    if !judgement.errors.is_empty() {
        report.add_test_suite(suite);
    }
    report.to_string().unwrap_or_default()
}
