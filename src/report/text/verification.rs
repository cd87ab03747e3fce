//! The reports of `verify` and `scenarios`.

use super::page::{Page, or_dash, verdict_style};
use crate::base::text::{counted, joined, quoted, shortened};
use crate::outcome::*;
use crate::report::Invocation;

/// With more results than this, one that needs no attention is only a row of the summary.
const MOST_IN_FULL: usize = 5;

pub fn verification(report: &Report, invocation: &Invocation) -> String {
    let mut page = Page::default();
    let is_quiet = |outcome: &Outcome| {
        outcome.verdict == Verdict::Proved
            && outcome.findings.is_empty()
            && outcome.paths.iter().all(|path| path.derivations.is_empty())
    };
    for outcome in report
        .results
        .iter()
        .filter(|outcome| report.results.len() <= MOST_IN_FULL || !is_quiet(outcome))
    {
        page.outcome(outcome, invocation);
    }
    if report.results.len() > 1 {
        page.heading("Summary");
        let row = |outcome: &Outcome| {
            let activity = outcome.activity.as_ref().map_or("-", |(_, name)| name);
            let counts = [Severity::Error, Severity::Warning]
                .map(|severity| outcome.count(severity).to_string());
            let [errors, warnings] = counts;
            [
                activity.to_owned(),
                outcome.process.clone().unwrap_or_default(),
                errors,
                warnings,
                outcome.verdict.name().to_owned(),
            ]
        };
        page.table(
            ["Activity", "Process", "Errors", "Warnings", "Verdict"],
            &[0, 1],
            report.results.iter().map(row),
        );
    }
    if !report.unpaired.is_empty() {
        page.gap();
        page.line(&format!(
            "Not verified, since no process has their name: {}.",
            quoted(&report.unpaired)
        ));
    }
    page.gap();
    if report.results.iter().any(|outcome| outcome.timed_out) {
        page.line("The time limit ended a query, so another run may say something else.");
    }
    page.styled(
        verdict_style(report.verdict()),
        report.verdict().name(),
        2,
        &format!(": {}", verdict_line(report)),
    );
    page.finish()
}

/// What follows the verdict's name.
pub(in crate::report) fn verdict_line(report: &Report) -> String {
    let sum = |count: &dyn Fn(&Outcome) -> usize| report.results.iter().map(count).sum::<usize>();
    let claim = match report.results.as_slice() {
        [Outcome { activity: Some((_, name)), verdict, grounds, .. }] => {
            let name = shortened(&crate::base::text::one_line(name), 40);
            match verdict {
                Verdict::Violated => format!("`{name}` does not meet its specification"),
                Verdict::Unknown => format!("`{name}` is neither proved nor refuted"),
                _ => format!("`{name}` meets its specification {grounds}").trim_end().to_owned(),
            }
        }
        results => {
            let proved = sum(&|outcome| usize::from(outcome.verdict == Verdict::Proved));
            format!("{proved} of {} proved", counted(results.len(), "process"))
        }
    };
    let counts = [
        (sum(&|outcome| outcome.count(Severity::Error)), "error"),
        (sum(&|outcome| outcome.count(Severity::Warning)), "warning"),
        (sum(&|outcome| outcome.prose_actions), "prose action"),
    ];
    let counts = counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(count, noun));
    format!("{claim} ({})", joined(counts.chain([report.solver.clone()]), ", "))
}

impl Page {
    fn outcome(&mut self, outcome: &Outcome, invocation: &Invocation) {
        let process = outcome.process.as_deref().unwrap_or_default();
        match &outcome.activity {
            Some((_, name)) => {
                self.heading(&format!("Activity `{name}` against process `{process}`"))
            }
            None => self.heading(&format!("Process `{process}`")),
        }
        if !outcome.paths.is_empty() {
            self.scenario_table(&outcome.scenarios, &outcome.paths);
            self.paths(outcome);
        }
        self.unmatched(outcome);
        self.loops(&outcome.loops);
        for path in &outcome.paths {
            path.derivations.iter().for_each(|derivation| self.derivation(path, derivation));
        }
        if let Some(sampling) =
            outcome.sampling.as_ref().filter(|_| outcome.verdict != Verdict::Violated)
        {
            self.heading("Random testing");
            self.field(
                "passed",
                &format!(
                    "{} (seed {})",
                    counted(sampling.samples, "different sample"),
                    sampling.seed
                ),
            );
            self.field(
                "reached",
                &or_dash(joined(sampling.paths.iter().chain(&sampling.scenarios), ", ")),
            );
        }
        self.assumptions(&outcome.assumptions);
        for finding in &outcome.findings {
            self.finding(
                finding,
                finding.counterexample.as_ref().map(|run| invocation.words(outcome, run)),
            );
        }
    }

    pub(super) fn assumptions(&mut self, assumptions: &[String]) {
        if !assumptions.is_empty() {
            self.heading("Assumptions");
            assumptions.iter().for_each(|assumption| self.bullet(assumption));
        }
    }

    /// Of many scenarios, those that the listed paths name.
    fn scenario_table(&mut self, scenarios: &[ScenarioRow], paths: &[PathRow]) {
        let is_named = |row: &&ScenarioRow| {
            scenarios.len() <= 20 || paths.iter().any(|path| path.scenarios.contains(&row.id))
        };
        let row = |row: &ScenarioRow| {
            [row.id.clone(), shortened(&row.guard, 300), shortened(&row.defining, 300)]
        };
        self.gap();
        self.table(
            ["Scenario", "Guard", "Defining condition"],
            &[1, 2],
            scenarios.iter().filter(is_named).map(row),
        );
    }

    fn paths(&mut self, outcome: &Outcome) {
        let row = |path: &PathRow| {
            let scenarios = or_dash(shortened(&path.scenarios.join(", "), 40));
            [
                path.id.clone(),
                shortened(&path.condition, 200),
                path.matching.name().to_owned(),
                scenarios,
                path.verdict.name().to_owned(),
            ]
        };
        self.gap();
        self.table(
            ["Path", "Condition", "Match", "Scenario", "Verdict"],
            &[0, 1, 3],
            outcome.paths.iter().map(row),
        );
        if outcome.path_count > outcome.paths.len().into() {
            self.line(&format!(
                "  {} of {} listed; the verdict covers all.",
                outcome.paths.len(),
                counted(&outcome.path_count, "path")
            ));
        }
    }

    fn unmatched(&mut self, outcome: &Outcome) {
        let paths = outcome.paths.iter().filter_map(|path| {
            let mismatch = path.mismatch.as_ref()?;
            Some([path.id.clone(), mismatch.witness.to_string(), mismatch.blame.clone()])
        });
        let scenarios = outcome.scenarios.iter().filter_map(|row| {
            Some([
                row.id.clone(),
                row.unmatched.as_ref()?.to_string(),
                format!("no run gives `{}`", row.defining),
            ])
        });
        let rows: Vec<[String; 3]> = paths
            .chain(scenarios)
            .map(|row| row.map(|cell| or_dash(shortened(&cell, 300))))
            .collect();
        if !rows.is_empty() {
            self.heading("Unmatched paths and scenarios");
            self.table(["Which", "Witness", "What is wrong"], &[0, 1, 2], rows);
        }
    }

    fn loops(&mut self, loops: &[LoopRow]) {
        for row in loops {
            self.heading(&format!("Loop at {}", row.label));
            for (label, parts) in [("stated", &row.stated), ("inferred", &row.inferred)] {
                if !parts.is_empty() {
                    self.field(label, &parts.join(" and "));
                }
            }
            self.field("ends", row.ends.as_deref().unwrap_or("not shown"));
        }
    }

    fn derivation(&mut self, path: &PathRow, derivation: &Derivation) {
        self.heading(&format!("Derivation of {} for {}", path.id, derivation.scenario));
        let assertion = |page: &mut Self, text: &str| {
            page.styled(anstyle::Style::new(), "      ", 8, &format!("{{ {text} }}"))
        };
        for (node, before) in &derivation.steps {
            assertion(self, before);
            self.styled(anstyle::Style::new(), "  ", 4, node);
        }
        assertion(self, &derivation.defining);
        self.gap();
        self.field("given", &derivation.test_condition);
        self.field("on path", &path.condition);
        self.field(
            "so",
            match derivation.holds {
                Some(true) => "the first assertion holds",
                Some(false) => "the first assertion does not follow",
                None => "Z3 could not tell whether the first assertion holds",
            },
        );
    }
}

pub fn scenarios(listings: &[ScenarioListing]) -> String {
    let mut page = Page::default();
    for listing in listings {
        page.heading(&format!("Process `{}`", listing.process));
        if !listing.pre.is_empty() {
            page.field("pre", &listing.pre);
            page.gap();
            let row = |row: &ScenarioRow| [row.id.clone(), row.guard.clone(), row.defining.clone()];
            page.table(
                ["Scenario", "Guard", "Defining condition"],
                &[1, 2],
                listing.scenarios.iter().map(row),
            );
        }
        listing.findings.iter().for_each(|finding| page.finding(finding, None));
        if listing.findings.iter().all(|f| {
            f.severity == Severity::Warning
                && !matches!(f.code, Code::ScenarioGap | Code::ScenarioOverlap)
        }) {
            page.gap();
            page.line("Every valid input has exactly one scenario.");
        }
    }
    page.finish()
}
