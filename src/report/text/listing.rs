//! The reports of `paths`, `tests` and `run`.

use super::page::{Page, or_dash, verdict_style};
use crate::base::text::{counted, joined, shortened};
use crate::outcome::*;

/// Stops of a test path that a table shows.
const STOPS: usize = 60;

pub fn paths(listings: &[PathListing]) -> String {
    let mut page = Page::default();
    for listing in listings {
        page.heading(&format!(
            "Activity `{}`: {}",
            listing.activity.1,
            counted(&listing.path_count, "path")
        ));
        if !listing.boxes.is_empty() {
            let row = |row: &BoxRow| {
                let holds = shortened(&joined(row.nodes.iter().map(|(_, label)| label), ", "), 600);
                [
                    row.id.clone(),
                    row.kind.to_owned(),
                    row.entries.to_string(),
                    row.exits.to_string(),
                    holds,
                ]
            };
            page.gap();
            page.table(
                ["Box", "Kind", "Entries", "Exits", "Holds"],
                &[4],
                listing.boxes.iter().map(row),
            );
        }
        page.compressed(listing);
        let row = |(at, test): (usize, &TestPath)| {
            let steps = route(&test.steps, None, STOPS)
                + if test.finished { "" } else { " (no end is reached)" };
            [
                format!("T{}", at + 1),
                or_dash(test.path.clone().unwrap_or_default()),
                steps,
                covers(test),
            ]
        };
        if !listing.tests.is_empty() {
            page.gap();
            page.table(
                ["Test", "Path", "Steps", "Covers"],
                &[1, 2, 3],
                listing.tests.iter().enumerate().map(row),
            );
        }
        page.coverage(listing);
    }
    page.finish()
}

fn covers(test: &TestPath) -> String {
    let (elements, others): (Vec<_>, Vec<_>) =
        test.covers.iter().partition(|name| name.starts_with("flow ") || name.contains('`'));
    let elements = match elements.as_slice() {
        [] => None,
        [only] => Some((*only).clone()),
        [first, ..] => Some(counted(
            elements.len(),
            if first.starts_with("flow ") { "new flow" } else { "new action" },
        )),
    };
    joined(elements.iter().chain(others), "; ")
}

fn demanded(Expected { values, condition, .. }: &Expected) -> String {
    match condition.as_deref() {
        Some("false") => "no result is allowed".to_owned(),
        Some(condition) if values.is_empty() => condition.to_owned(),
        Some(condition) => format!("{values}; {condition}"),
        None if values.is_empty() => "any result".to_owned(),
        None => values.to_string(),
    }
}

pub fn tests(listings: &[PathListing]) -> String {
    let mut page = Page::default();
    for listing in listings {
        if listing.kind == Kind::Machines {
            page.sequences(listing);
            continue;
        }
        let process = listing.process.as_deref().unwrap_or_default();
        page.heading(&format!(
            "Test cases for activity `{}` and process `{process}`",
            listing.activity.1
        ));
        let row = |(at, test): (usize, &TestPath)| {
            let case = test.case.as_ref()?;
            let reads = (!case.witness.inputs.is_empty())
                .then(|| format!("; then reads {}", joined(&case.witness.inputs, ", ")));
            let fault = case.fault.as_ref().map(|fault| format!("\nthe diagram fails ({fault})"));
            let prose = if case.rests_on_prose { "; depends on prose" } else { "" };
            Some([
                format!("T{}", at + 1),
                or_dash(joined(test.path.iter().chain(&case.scenarios), " ")),
                or_dash(format!("{}{}", case.inputs, reads.unwrap_or_default())),
                demanded(&case.expected) + &fault.unwrap_or_default(),
                covers(test) + prose,
            ])
        };
        if !listing.tests.is_empty() {
            page.gap();
            page.table(
                ["Case", "Path", "Inputs", "Expected", "Covers"],
                &[1, 2, 3, 4],
                listing.tests.iter().enumerate().filter_map(row),
            );
            page.gap();
        }
        let mut seen = crate::logic::Set::default();
        for test in &listing.tests {
            if let Some(path) = test.path.as_ref().filter(|path| seen.insert(*path)) {
                page.field(path, &route(&test.steps, None, STOPS));
            }
        }
        page.coverage(listing);
        if let Some(verdict) = listing.verdict.filter(|verdict| *verdict != Verdict::Proved) {
            let claim = match verdict {
                Verdict::Violated => "does not meet",
                _ => "is not proved to meet",
            };
            let claim = format!(": `{}` {claim} its specification", listing.activity.1);
            page.styled(verdict_style(verdict), verdict.name(), 2, &claim);
        }
    }
    page.finish()
}

pub fn run(report: &RunReport) -> String {
    let (mut page, run) = (Page::default(), &report.run);
    page.heading(&format!("Run of `{}`", report.activity));
    if !run.initial.is_empty() {
        page.field("given", &run.initial.to_string());
    }
    page.gap();
    page.table(
        ["Step", "Node", "Values after it"],
        &[1, 2],
        run.steps
            .iter()
            .map(|step| [step.number.to_string(), step.describe(), step.changes.to_string()]),
    );
    page.gap();
    if report.finished && !run.last.is_empty() {
        page.field("ends with", &run.last.to_string());
    }
    if !run.witness.choices.is_empty() {
        page.command("choices", &crate::report::replay::choices(&run.witness));
    }
    report.findings.iter().for_each(|finding| page.finding(finding, None));
    page.gap();
    let scenarios = report.scenarios.join(", ");
    let claim = match (report.finished, report.postcondition) {
        (false, _) => "the run does not reach its end".to_owned(),
        (true, None) => "the run ends".to_owned(),
        (true, Some(true)) if report.verdict == Some(Verdict::Violated) => {
            "the postcondition is true, but an invariant or a type is broken".to_owned()
        }
        (true, Some(holds))
            if report
                .findings
                .iter()
                .any(|own| own.code == crate::outcome::Code::InformalAction) =>
        {
            format!("the postcondition is {holds}, if the prose changes nothing")
        }
        (true, Some(holds)) if scenarios.is_empty() => format!("the postcondition is {holds}"),
        (true, Some(holds)) => format!("the postcondition is {holds} (scenario {scenarios})"),
    };
    page.run_verdict(report.verdict, &claim);
    page.finish()
}

impl Page {
    pub(super) fn run_verdict(&mut self, verdict: Option<Verdict>, claim: &str) {
        let style = verdict_style(verdict.unwrap_or(Verdict::Proved));
        self.styled(style, verdict.map_or("passed", Verdict::name), 2, &format!(": {claim}"));
    }

    /// The flows of the compressed graph, with unbranched runs of them on one line.
    fn compressed(&mut self, listing: &PathListing) {
        if listing.chains.is_empty() {
            return;
        }
        self.gap();
        for (at, chain) in listing.chains.iter().enumerate() {
            self.field(if at == 0 { "model" } else { "" }, &chain.join(" > "));
        }
    }

    pub(super) fn coverage(&mut self, listing: &PathListing) {
        let shown = listing.coverage.pairs.iter().filter_map(|pair| {
            let [first, second] = pair.tests.as_ref().ok()?.map(|at| format!("T{}", at + 1));
            Some([pair.id.clone(), pair.condition.clone(), pair.guard.clone(), first, second])
        });
        let shown: Vec<_> = shown.collect();
        if !shown.is_empty() {
            self.gap();
            self.table(["Pair", "Condition", "Guard", "True in", "False in"], &[1, 2], shown);
        }
        if !listing.coverage.missed.is_empty() {
            self.gap();
            self.table(
                ["Not covered", "Why"],
                &[0, 1],
                listing.coverage.missed.iter().map(|(_, name, why)| [name.clone(), why.clone()]),
            );
        }
        listing.findings.iter().for_each(|finding| self.finding(finding, None));
        if !listing.coverage.criterion.is_empty() {
            self.gap();
            self.line(&listing.coverage.to_string());
        }
    }
}
