//! Test cases that a test runner performs: Gherkin and pytest.

mod condition;
mod gherkin;
mod literal;
mod pytest;
mod stimuli;

pub use gherkin::gherkin;
pub use pytest::pytest;

use crate::base::text::one_line;
use crate::outcome::{Code, PathListing, TestCase, TestPath, Verdict};

/// A user's `text` for a title or a comment, which it cannot end.
fn plain(text: &str) -> String {
    one_line(&text.replace(char::is_control, " "))
}

/// Each test that has a case, with its id.
fn cases(listing: &PathListing) -> impl Iterator<Item = (String, &TestPath, &TestCase)> {
    let numbered = listing.tests.iter().enumerate();
    numbered.filter_map(|(at, test)| Some((format!("T{}", at + 1), test, test.case.as_ref()?)))
}

/// What the reader of the tests must know of them as a whole.
fn remarks(listing: &PathListing) -> Vec<String> {
    let coverage = &listing.coverage;
    let mut remarks =
        Vec::from_iter((!coverage.criterion.is_empty()).then(|| coverage.to_string()));
    let shown = coverage.pairs.iter().filter(|pair| pair.tests.is_ok());
    remarks.extend(shown.map(|pair| pair.name()));
    remarks
        .extend(coverage.missed.iter().map(|(_, name, why)| format!("not covered: {name}: {why}")));
    let verdict = listing.verdict.filter(|verdict| *verdict != Verdict::Proved);
    remarks.extend(verdict.map(|own| format!("the verdict on the diagram is {}", own.name())));
    remarks
        .extend(listing.findings.iter().map(|own| format!("{}: {}", own.code.name(), own.message)));
    remarks.iter().map(|remark| plain(remark)).collect()
}

/// What one case is for, and what is doubtful about it.
fn notes(test: &TestPath, case: &TestCase) -> Vec<String> {
    let covers = test.covers.iter().map(|target| format!("covers {target}"));
    let fault = case.fault.as_ref().map(|fault| format!("the diagram fails here ({fault})"));
    let prose = case.rests_on_prose.then(|| "the way that it takes depends on prose".to_owned());
    covers.chain(fault).chain(prose).map(|note| plain(&note)).collect()
}

/// What is said where the expectations may lack a part of the specification.
fn gap(listing: &PathListing) -> Option<&'static str> {
    let is_partly_read = listing.findings.iter().any(|own| own.code == Code::Unsupported);
    is_partly_read.then_some("whatever Pathproof could not read")
}
