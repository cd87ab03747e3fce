//! `verify`, and the exit code of a verdict.

use super::arguments::{Accepted, Denied, Format, Gate, Matching, Search, Solver, Verify};
use super::files::Files;
use super::{Done, Errors, Exit};
use crate::base::Diagnostic;
use crate::outcome::{Finding, Report, Severity, Verdict};
use crate::report::{json, text};
use crate::verify::{self, Method, Options};

impl Search {
    pub fn options(&self) -> Options {
        let solver = match self.solver {
            Solver::Z3 => Method::Z3,
            Solver::Random => Method::Random,
            Solver::Auto => Method::Auto,
        };
        Options {
            solver,
            unroll: self.unroll,
            samples: self.samples,
            seed: self.seed,
            effort: self.effort,
            ..Options::default()
        }
    }
}

impl Gate {
    fn denies(&self, finding: &Finding) -> bool {
        finding.severity == Severity::Warning && self.deny.contains(&Denied::Warnings)
            || self.deny.contains(&Denied::Code(finding.code))
    }

    fn accepts(&self, verdict: Verdict) -> bool {
        match verdict {
            Verdict::Proved => true,
            Verdict::Partial => self.accept.contains(&Accepted::Partial),
            Verdict::Bounded => self.accept.contains(&Accepted::Bounded),
            Verdict::Tested => self.accept.contains(&Accepted::Tested),
            Verdict::Unknown | Verdict::Violated => false,
        }
    }

    /// The exit code, and the reason for it where the verdict does not give that.
    pub fn judge(&self, report: &Report) -> (Exit, Errors) {
        let denied: crate::logic::OrderedSet<&str> = report
            .findings()
            .filter(|finding| self.denies(finding))
            .map(|finding| finding.code.name())
            .collect();
        let reason = (!denied.is_empty()).then(|| {
            Diagnostic::new(format!("denied, and found: {}", crate::base::text::quoted(&denied)))
        });
        let has_error = report.findings().any(|finding| finding.severity == Severity::Error);
        let exit = if report.verdict() == Verdict::Violated || has_error || reason.is_some() {
            Exit::Violated
        } else if !report.results.is_empty()
            && report.results.iter().all(|outcome| self.accepts(outcome.verdict))
        {
            Exit::Success
        } else {
            Exit::Undecided
        };
        (exit, reason.into_iter().collect())
    }
}

pub fn verify(arguments: &Verify, format: Format, files: &mut Files) -> Result<Done, Errors> {
    let render = match format {
        Format::Table => text::verification,
        Format::Json => json::verification,
        other => return Err(other.refused("verify")),
    };
    let loaded = files.load(&arguments.diagram, Some(&arguments.spec), &arguments.reading)?;
    let options = Options {
        exact_matching: arguments.matching == Matching::Exact,
        max_paths: arguments.max_paths,
        derivations: arguments.derivation,
        paths: arguments.path.clone(),
        ..arguments.search.options()
    };
    let report = verify::verify(loaded.context(), &loaded.selection, &options)?;
    let is_listed = |id: &&String| {
        report
            .results
            .iter()
            .flat_map(|outcome| &outcome.paths)
            .any(|path| path.id.eq_ignore_ascii_case(id))
    };
    if let Some(id) = arguments.path.iter().find(|id| !is_listed(id)) {
        return Err(Diagnostic::new(format!("there is no path `{id}`"))
            .help("run without `--path` to see the ids")
            .into());
    }
    let (exit, errors) = arguments.gate.judge(&report);
    Ok(Done { report: render(&report, &loaded.invocation), exit, errors })
}
