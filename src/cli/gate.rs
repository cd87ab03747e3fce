//! From findings to an exit code, and to the reports that were asked for.

use super::arguments::{Accepted, Denied, Format, Gate};
use super::{Done, Exit};
use crate::base::Diagnostic;
use crate::base::text::quoted;
use crate::logic::OrderedSet;
use crate::outcome::{Finding, Outcome, Severity, Verdict};
use crate::report::{Judgement, Task, html, json, junit, markdown, sarif, text};

impl Gate {
    /// This gate, with all that `other` says as well.
    pub fn and(&self, other: &Self) -> Self {
        Self {
            accept: [&self.accept[..], &other.accept].concat(),
            deny: [&self.deny[..], &other.deny].concat(),
            allow: [&self.allow[..], &other.allow].concat(),
        }
    }

    pub fn denies(&self, finding: &Finding) -> bool {
        let is_warning = finding.severity == Severity::Warning && !self.allows(finding);
        is_warning && self.deny.contains(&Denied::Warnings)
            || self.deny.contains(&Denied::Code(finding.code))
    }

    /// The verdicts that give exit code 0.
    pub fn passing(&self) -> Vec<Verdict> {
        let verdict = |accepted: &Accepted| match accepted {
            Accepted::Partial => Verdict::Partial,
            Accepted::Bounded => Verdict::Bounded,
            Accepted::Tested => Verdict::Tested,
        };
        self.accept.iter().map(verdict).chain([Verdict::Proved]).collect()
    }

    fn allows(&self, finding: &Finding) -> bool {
        finding.severity == Severity::Warning
            && self.allow.contains(&finding.code)
            && !self.deny.contains(&Denied::Code(finding.code))
    }

    /// Says which of the `findings` are denied, if any is.
    fn objection<'f>(&self, findings: impl Iterator<Item = &'f Finding>) -> Option<Diagnostic> {
        let denied: OrderedSet<&str> =
            findings.filter(|own| self.denies(own)).map(|own| own.code.name()).collect();
        (!denied.is_empty())
            .then(|| Diagnostic::new(format!("denied, and found: {}", quoted(&denied))))
    }

    /// Takes what is allowed out of the findings of a listing, and objects to what is denied.
    pub fn sift<'f>(
        &self,
        lists: impl Iterator<Item = &'f mut Vec<Finding>>,
    ) -> Option<Diagnostic> {
        self.objection(lists.flat_map(|findings| {
            findings.retain(|finding| !self.allows(finding));
            findings.iter()
        }))
    }

    pub fn exit(&self, outcome: &Outcome) -> Exit {
        let new = || outcome.findings.iter().filter(|finding| finding.excuse.is_none());
        let has = |severity| outcome.count(severity) > 0;
        match outcome.verdict {
            _ if new().any(|own| own.severity == Severity::Error || self.denies(own)) => {
                Exit::Violated
            }
            Verdict::Violated if !has(Severity::Error) => Exit::Violated,
            verdict if self.passing().contains(&verdict) => Exit::Success,
            _ if new().any(|own| own.severity == Severity::Unknown) => Exit::Undecided,
            // All that it lacks for a proof is known or waived.
            _ if has(Severity::Error) || has(Severity::Unknown) => Exit::Success,
            _ => Exit::Undecided,
        }
    }

    pub fn leave_out_allowed(&self, judgement: &mut Judgement) {
        let outcomes = judgement.parts.iter_mut().flat_map(|part| &mut part.report.results);
        let of_project = judgement.tally.iter_mut().map(|own| &mut own.warnings);
        for findings in outcomes.map(|own| &mut own.findings).chain(of_project) {
            findings.retain(|finding| !self.allows(finding));
        }
    }

    pub fn judge(&self, mut judgement: Judgement, formats: &[Format]) -> Done {
        self.leave_out_allowed(&mut judgement);
        let is_recorded = judgement.tally.as_ref().is_some_and(|own| own.recorded.is_some());
        let of_project = judgement.tally.iter().flat_map(|own| &own.warnings);
        let findings = judgement.outcomes().flat_map(|(_, outcome)| &outcome.findings);
        let findings =
            findings.chain(of_project).filter(|own| own.excuse.is_none() && !is_recorded);
        let reason = self.objection(findings);
        let exits: Vec<Exit> = judgement.outcomes().map(|(_, own)| self.exit(own)).collect();
        let exit = match () {
            () if !judgement.errors.is_empty() => Exit::Unusable,
            () if reason.is_some() || exits.contains(&Exit::Violated) => Exit::Violated,
            () if !is_recorded && (exits.is_empty() || exits.contains(&Exit::Undecided)) => {
                Exit::Undecided
            }
            () => Exit::Success,
        };
        judgement.tally.iter_mut().for_each(|own| own.passes = exit == Exit::Success);
        let text = |format| match format {
            Format::Html => html::judgement(&judgement),
            Format::Markdown => markdown::judgement(&judgement),
            Format::Sarif => sarif::judgement(&judgement),
            Format::Junit => {
                junit::judgement(&judgement, &|outcome| self.exit(outcome) == Exit::Success)
            }
            _ if judgement.task == Task::Gate => text::gate(&judgement),
            _ => text::judgement(&judgement),
        };
        let done = Done::rendered(formats, exit, |format| match format {
            Format::Json => json::judgement(&judgement),
            _ => Box::new(text(format)),
        });
        Done { errors: judgement.errors.into_iter().chain(reason).collect(), ..done }
    }
}
