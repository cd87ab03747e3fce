//! One page that works offline. The template escapes every text; only our own SVG is let through.

mod run;
mod use_cases;

use askama::Template;

use self::run::Stepped;
use self::use_cases::Atlas;
use super::chart::last_values;
use super::svg::Drawing;
use super::text::harmless;
use super::use_cases::{Passage, blame, step_text, story};
use super::{Judgement, Part, Task, svg};
use crate::base::text::{counted, joined};
use crate::logic::{Map, Set};
use crate::outcome::*;

/// The steps of a run, and the scenarios of a matrix, that a page shows.
const MOST_STEPS: usize = 400;
const MOST_SCENARIOS: usize = 60;
/// This many machines stay in the order of their file.
const FEW_DRAWINGS: usize = 3;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    judgement: &'a Judgement<'a>,
    sections: Vec<Section<'a>>,
}

struct Section<'a> {
    number: usize,
    file: &'a str,
    outcome: &'a Outcome,
    drawings: Vec<Drawing<'a>>,
    numbers: Map<&'a str, usize>,
    /// For a set of use cases.
    atlas: Option<Atlas<'a>>,
    findings: Vec<(&'a Finding, Option<String>)>,
    is_open: bool,
}

/// A sentence in pieces, each with whether it stood in backticks.
fn pieces(text: &str) -> Vec<(String, bool)> {
    harmless(text).split('`').map(str::to_owned).zip([false, true].into_iter().cycle()).collect()
}

/// As much of a run as a page shows.
fn first_of<'p, 'a>(passages: &'p [Passage<'a>]) -> &'p [Passage<'a>] {
    passages.split_at(passages.len().min(MOST_STEPS)).0
}

fn sign(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "✓",
        Verdict::Violated => "✗",
        _ => "?",
    }
}

impl Section<'_> {
    /// The numbers of the elements with these `ids`, for the script.
    fn lit(&self, ids: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        joined(ids.into_iter().filter_map(|id| self.numbers.get(id.as_ref())), " ")
    }

    fn lit_by(&self, finding: &Finding) -> String {
        let steps = finding.counterexample.iter().flat_map(|run| &run.steps);
        let named = finding.nodes.iter().chain(steps.flat_map(|step| &step.drawn));
        let mut ids: crate::logic::OrderedSet<&str> = named.map(String::as_str).collect();
        if let (Some(atlas), Some(run)) = (&self.atlas, &finding.counterexample) {
            ids.extend(atlas.passed(run));
        }
        self.lit(ids)
    }

    /// How many use cases of a set have no drawing.
    fn undrawn(&self) -> usize {
        let drawn = self.drawings.iter().filter(|own| own.name != Drawing::OVERVIEW).count();
        self.atlas.as_ref().map_or(0, |atlas| atlas.set.cases.len().saturating_sub(drawn))
    }

    /// The position of the finding that shows the unmatched path or scenario `id`.
    fn finding_of(&self, id: &str) -> usize {
        let names = |finding: &Finding| matches!(&finding.topic, Topic::Path(own) | Topic::Scenario(own) if own == id);
        self.outcome.findings.iter().position(names).unwrap_or(0)
    }

    fn scenarios(&self) -> Vec<&ScenarioRow> {
        let all = &self.outcome.scenarios;
        all.iter()
            .filter(|row| all.len() <= MOST_SCENARIOS || !row.paths.is_empty())
            .take(MOST_SCENARIOS)
            .collect()
    }

    fn coverage(&self) -> Vec<String> {
        let outcome = self.outcome;
        let mut lines = Vec::new();
        if !outcome.paths.is_empty() {
            let taken = outcome.paths.iter().filter(|path| path.matching != Match::Infeasible);
            let passed: Set<&String> = taken.flat_map(|path| &path.elements).collect();
            let served = outcome.scenarios.iter().filter(|row| !row.paths.is_empty()).count();
            lines.push(format!(
                "{} of {} listed; the verdict covers all.",
                outcome.paths.len(),
                counted(&outcome.path_count, "path")
            ));
            lines.push(format!(
                "{served} of {} matched by a path.",
                counted(outcome.scenarios.len(), "scenario")
            ));
            lines.push(format!(
                "{} of {} nodes and flows lie on a listed path that some input takes.",
                passed.len(),
                self.numbers.len()
            ));
        }
        lines.extend(outcome.sampling.iter().map(|s| {
            format!(
                "{} passed (seed {}), and reached {}.",
                counted(s.samples, "random sample"),
                s.seed,
                joined(s.paths.iter().chain(&s.scenarios), ", ")
            )
        }));
        let reached = outcome.reached(usize::MAX).into_iter();
        lines.extend(reached.map(|[share, missed]| format!("{share} reached{missed}.")));
        lines
    }
}

impl Page<'_> {
    fn has_unmatched(&self) -> bool {
        self.sections.iter().any(|section| !section.outcome.unmatched().is_empty())
    }
}

/// The activity, or the machines of the system: first those that move last in its first fault.
fn drawings<'a>(part: &'a Part, outcome: &Outcome) -> Vec<Drawing<'a>> {
    if outcome.kind == Kind::Activity {
        let activity = part.activity(outcome).into_iter();
        return activity.map(|own| Drawing::of_activity(part.model, own, &outcome.boxes)).collect();
    }
    let mut machines = part.machines(outcome);
    if machines.len() > FEW_DRAWINGS {
        let run = outcome.findings.iter().find_map(|finding| finding.counterexample.as_ref());
        let turns = run.into_iter().flat_map(Counterexample::turns);
        let last: Map<&String, usize> =
            turns.map(|(step, _, turn)| (&turn.machine, step.number)).collect();
        machines.sort_by_key(|machine| std::cmp::Reverse(last.get(&machine.id)));
    }
    let mut first = 0;
    let draw = |machine| {
        let drawing = Drawing::of_machine(machine, first);
        first += drawing.ids.len();
        drawing
    };
    machines.into_iter().map(draw).collect()
}

pub fn judgement<'a>(judgement: &'a Judgement<'a>) -> String {
    const MOST_OPEN: usize = 5;
    let mut outcomes: Vec<(&Part, &Outcome)> = judgement.outcomes().collect();
    outcomes.sort_by_key(|(_, outcome)| outcome.verdict);
    let count = outcomes.len();
    let section = |(number, (part, outcome)): (usize, (&'a Part, &'a Outcome))| {
        let atlas = part.set(outcome).and_then(|_| Atlas::of(part.model));
        let drawings =
            atlas.as_ref().map_or_else(|| drawings(part, outcome), |own| own.drawings(outcome));
        let ids = drawings.iter().flat_map(|drawing| drawing.ids.iter().copied());
        Section {
            number,
            file: &part.model.file,
            outcome,
            numbers: ids.zip(0..).collect(),
            drawings,
            atlas,
            findings: outcome
                .findings
                .iter()
                .map(|finding| {
                    (finding, judgement.replay(part, outcome, finding).map(|words| words.join(" ")))
                })
                .collect(),
            is_open: count <= MOST_OPEN || number < MOST_OPEN && outcome.verdict != Verdict::Proved,
        }
    };
    Page { judgement, sections: outcomes.into_iter().enumerate().map(section).collect() }
        .render()
        .unwrap_or_default()
}
