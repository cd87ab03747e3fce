//! From findings to an exit code, and to the reports that were asked for.

use super::arguments::{Accepted, Denied, Format, Gate};
use super::{Done, Exit};
use crate::base::Diagnostic;
use crate::base::text::quoted;
use crate::logic::OrderedSet;
use crate::outcome::{Finding, Outcome, Severity, Verdict};
use crate::report::{Judgement, html, json, junit, markdown, sarif, text};

impl Gate {
    /// This gate, with all that `other` says as well.
    pub fn and(&self, other: &Self) -> Self {
        Self {
            accept: [&self.accept[..], &other.accept].concat(),
            deny: [&self.deny[..], &other.deny].concat(),
            allow: [&self.allow[..], &other.allow].concat(),
        }
    }

    fn denies(&self, finding: &Finding) -> bool {
        finding.severity == Severity::Warning && self.deny.contains(&Denied::Warnings)
            || self.deny.contains(&Denied::Code(finding.code))
    }

    fn exit(&self, outcome: &Outcome) -> Exit {
        let accepts = |verdict| self.accept.contains(&verdict);
        match outcome.verdict {
            Verdict::Violated => Exit::Violated,
            _ if outcome
                .findings
                .iter()
                .any(|finding| finding.severity == Severity::Error || self.denies(finding)) =>
            {
                Exit::Violated
            }
            Verdict::Proved => Exit::Success,
            Verdict::Partial if accepts(Accepted::Partial) => Exit::Success,
            Verdict::Bounded if accepts(Accepted::Bounded) => Exit::Success,
            Verdict::Tested if accepts(Accepted::Tested) => Exit::Success,
            _ => Exit::Undecided,
        }
    }

    pub fn judge(&self, mut judgement: Judgement, formats: &[Format]) -> Done {
        let is_allowed = |finding: &Finding| {
            finding.severity == Severity::Warning
                && self.allow.contains(&finding.code)
                && !self.deny.contains(&Denied::Code(finding.code))
        };
        for outcome in judgement.parts.iter_mut().flat_map(|part| &mut part.report.results) {
            outcome.findings.retain(|finding| !is_allowed(finding));
        }
        let exits: Vec<Exit> =
            judgement.outcomes().map(|(_, outcome)| self.exit(outcome)).collect();
        let exit = [Exit::Violated, Exit::Undecided, Exit::Success]
            .into_iter()
            .find(|exit| exits.contains(exit))
            .unwrap_or(Exit::Undecided);
        let findings = judgement.outcomes().flat_map(|(_, outcome)| &outcome.findings);
        let denied: OrderedSet<&str> = findings
            .filter(|finding| self.denies(finding))
            .map(|finding| finding.code.name())
            .collect();
        let reason = (!denied.is_empty())
            .then(|| Diagnostic::new(format!("denied, and found: {}", quoted(&denied))));
        let done = Done::rendered(formats, exit, |format| match format {
            Format::Json => json::judgement(&judgement),
            Format::Html => html::judgement(&judgement),
            Format::Markdown => markdown::judgement(&judgement),
            Format::Sarif => sarif::judgement(&judgement),
            Format::Junit => {
                junit::judgement(&judgement, &|outcome| self.exit(outcome) == Exit::Success)
            }
            _ => text::judgement(&judgement),
        });
        Done { errors: reason.into_iter().collect(), ..done }
    }
}
