//! The traces that fail, in groups that fail alike, and the finding for each group.

use super::comparison::Runs;
use crate::base::text::{counted, joined, quoted, shortened};
use crate::logic::OrderedMap;
use crate::outcome::{Code, Finding, Severity};
use crate::program::Section;

/// The groups of equal failures that are told apart.
const MOST_GROUPS: usize = 100;
const MOST_NAMED: usize = 5;

/// What values have to do with a failure.
#[derive(Default)]
pub struct Objection {
    /// Set if it is they that are wrong, and not the order of the events.
    pub message: Option<String>,
    pub details: Vec<(&'static str, String)>,
    pub help: Option<String>,
    /// Whether the trace fits under another reading of the log.
    pub is_doubt: bool,
}

/// What equal failures have in common.
#[derive(PartialEq, Eq, Hash)]
pub struct Symptom {
    /// The end of a trace has none.
    pub event: Option<String>,
    pub expected: Vec<String>,
    pub message: Option<String>,
    pub is_doubt: bool,
}

pub struct Failure {
    pub symptom: Symptom,
    /// The position of the event in its trace, and its line.
    pub at: (usize, usize),
    pub objection: Objection,
}

/// Equal failures.
struct Group {
    /// The first few cases, each with the position and the line at which it fails.
    first: Vec<(String, usize, usize)>,
    count: usize,
    /// Whether no limit has lost a run of one of them.
    is_whole: bool,
    /// That of the first.
    objection: Objection,
}

#[derive(Default)]
pub struct Failures {
    groups: OrderedMap<Symptom, Group>,
}

impl Failures {
    /// The trace `id` `is_cut` if a limit may have lost one of its runs.
    pub fn add(&mut self, id: &str, Failure { symptom, at, objection }: Failure, is_cut: bool) {
        // Doubts must not crowd out a sure failure.
        let most = if symptom.is_doubt { MOST_GROUPS / 2 } else { MOST_GROUPS };
        if self.groups.len() < most || self.groups.contains_key(&symptom) {
            let group = Group { first: Vec::new(), count: 0, is_whole: false, objection };
            let group = self.groups.entry(symptom).or_insert(group);
            group.is_whole |= !is_cut;
            group.first.extend((group.count < MOST_NAMED).then(|| (shortened(id, 60), at.0, at.1)));
            group.count += 1;
        }
    }

    pub fn findings<R: Runs>(&mut self, runs: &mut R, subject: &str, file: &str) -> Vec<Finding> {
        self.groups.sort_by(|_, a, _, b| b.count.cmp(&a.count));
        let mut findings = Vec::new();
        for (symptom, Group { first, count, is_whole, objection }) in &self.groups {
            let Symptom { event, expected, message, is_doubt } = symptom;
            let number = event.as_ref().and_then(|name| runs.number(name));
            let (traces, noun) = (counted(count, "trace"), R::WORDING.noun);
            let mut finding = match (event, number) {
                (None, _) => Finding::new(
                    Code::RejectedTrace,
                    format!("in {traces}, the log stops before the run can end"),
                ),
                (Some(name), Some(number)) => Finding {
                    nodes: runs.nodes(number),
                    ..Finding::new(
                        Code::RejectedTrace,
                        format!("in {traces}, `{name}` comes where the diagram does not allow it"),
                    )
                },
                (Some(name), None) => {
                    let unnamed = format!("<the {noun} that it stands for>");
                    let near = runs.nearest(name).unwrap_or(&unnamed);
                    let help = format!(
                        "{}, or \"skip\" to leave it out",
                        Section::Events.suggest(name, near)
                    );
                    Finding::new(
                        Code::RejectedTrace,
                        format!("in {traces}, `{name}` is no {noun} of `{subject}`"),
                    )
                    .help(help)
                }
            };
            if let Some(message) = message {
                let at = event.as_ref().map(|name| format!(" at `{name}`")).unwrap_or_default();
                finding.message = format!("in {traces}{at}, {message}");
            }
            let places = joined(
                first.iter().map(|(id, at, line)| format!("trace {id}, event {at} (line {line})")),
                "; ",
            );
            let mut finding = finding.detail(
                "where",
                format!("{places}{}", if *count > first.len() { "; and others" } else { "" }),
            );
            finding.details.extend(objection.details.iter().cloned());
            finding.details.extend(message.is_none().then(|| match expected.as_slice() {
                [] => ("possible", format!("no further {noun}")),
                _ => ("possible", quoted(expected)),
            }));
            finding.help = finding.help.or(objection.help.clone());
            let severity = if *is_whole && !is_doubt { Severity::Error } else { Severity::Unknown };
            findings.push(Finding {
                severity,
                file: Some(file.to_owned()),
                line: first.first().map(|(.., line)| *line),
                ..finding
            });
        }
        if self.groups.values().any(|group| !group.is_whole) {
            let limit = Finding::new(
                Code::Limit,
                format!(
                    "{}, so the traces that are rejected may be runs after all",
                    R::WORDING.cut
                ),
            );
            findings.push(limit.help(R::WORDING.if_cut));
        }
        findings.extend(runs.is_loose().then(|| {
            Finding::new(
                Code::Undecided,
                "Z3 could not tell whether the guards allow every accepted trace",
            )
            .help("avoid products and divisions of two variables in guards")
        }));
        findings
    }
}
