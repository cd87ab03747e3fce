//! One result on the page: its figure, its findings, and the address of each.

use super::figure::{Callees, Figure};
use super::use_cases::Atlas;
use crate::base::text::{counted, joined};
use crate::logic::{Map, OrderedMap, OrderedSet, Set};
use crate::outcome::*;
use crate::report::sarif::stable_hash;
use crate::report::{Judgement, Part, Task};

/// The scenarios that a matrix shows.
const MOST_SCENARIOS: usize = 60;

pub struct Section<'a> {
    pub address: String,
    pub file: &'a str,
    pub task: Task,
    pub label: String,
    pub outcome: &'a Outcome,
    pub figure: Figure<'a>,
    /// For a set of use cases.
    pub atlas: Option<Atlas<'a>>,
    pub findings: Vec<Shown<'a>>,
    pub lines: Lines<'a>,
}

/// The lines of the long derivations, each once. The page puts one together when it is opened.
pub struct Lines<'a>(pub OrderedSet<&'a (String, String)>);

impl<'a> Lines<'a> {
    const FEW: usize = 40;

    fn new(outcome: &'a Outcome) -> Self {
        let all = outcome.paths.iter().flat_map(|path| &path.derivations);
        Self(all.filter(|own| own.steps.len() > Self::FEW).flat_map(|own| &own.steps).collect())
    }

    /// The numbers of the lines of `derivation`, if it is long.
    pub fn of(&self, derivation: &Derivation) -> Option<String> {
        let numbers = derivation.steps.iter().filter_map(|line| self.0.get_index_of(&line));
        (derivation.steps.len() > Self::FEW).then(|| joined(numbers, " "))
    }
}

pub struct Shown<'a> {
    pub finding: &'a Finding,
    pub address: String,
    /// What repeats its run.
    pub command: Option<String>,
}

impl Shown<'_> {
    /// New faults come first, and what a gate lets pass comes last.
    pub fn rank(&self) -> (bool, Severity) {
        (self.finding.excuse.is_some(), self.finding.severity)
    }
}

/// Makes addresses from what a thing is, so that a link still holds in the next report.
#[derive(Default)]
pub struct Addresses(Map<String, usize>);

impl Addresses {
    fn of(&mut self, word: &str, parts: [&str; 3]) -> String {
        let address = format!("{word}-{:06x}", stable_hash(&parts.join("|")) % (1 << 24));
        match *self.0.entry(address.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => address,
            count => format!("{address}-{count}"),
        }
    }
}

impl<'a> Section<'a> {
    pub fn of(
        judgement: &Judgement,
        (part, outcome): (&'a Part, &'a Outcome),
        callees: &Callees<'a>,
        addresses: &mut Addresses,
    ) -> Self {
        let atlas = part.set(outcome).and_then(|_| Atlas::of(part.model));
        let runs = outcome.findings.iter().filter_map(|own| own.counterexample.as_ref());
        let figure = match (&atlas, part.activity(outcome)) {
            (Some(atlas), _) => atlas.figure(outcome),
            (_, Some(activity)) => Figure::of_activity(callees, activity, &outcome.boxes, runs),
            _ => Figure::of_machines(part.model, outcome),
        };
        let (file, process) = (&part.model.file, outcome.process.as_deref().unwrap_or_default());
        let (task, label) = (judgement.task_of(part), judgement.label(part, outcome));
        let own = addresses.of(task.name(), [file, outcome.name(), process]);
        let shown = |finding: &'a Finding| {
            let topic = match &finding.topic {
                Topic::Path(text) | Topic::Scenario(text) | Topic::Rule { formula: text, .. } => {
                    text
                }
                _ => "",
            };
            let node = finding.nodes.first().map_or("", String::as_str);
            Shown {
                finding,
                address: addresses.of(finding.code.name(), [&own, node, topic]),
                command: judgement.replay(part, outcome, finding).map(|words| words.join(" ")),
            }
        };
        let mut findings: Vec<_> = outcome.findings.iter().map(shown).collect();
        findings.sort_by_key(Shown::rank);
        let lines = Lines::new(outcome);
        Self { address: own, file, task, label, outcome, figure, atlas, findings, lines }
    }

    /// The verdict whose colour the run of `finding` has.
    pub fn tone(&self, finding: &Finding) -> &'static str {
        let is_error = finding.severity == Severity::Error;
        if is_error { Verdict::Violated } else { Verdict::Unknown }.name()
    }

    pub fn lit_by(&self, finding: &Finding) -> String {
        let Some(run) = &finding.counterexample else { return String::new() };
        let drawn = run.steps.iter().flat_map(|step| step.drawn.iter().chain([&step.node]));
        let passed = self.atlas.as_ref().map(|atlas| atlas.passed(run)).unwrap_or_default();
        self.figure.lit(drawn.map(String::as_str).chain(passed))
    }

    /// The elements that `repair` changes, or adds something after.
    pub fn edited(&self, repair: &Repair) -> String {
        self.figure.lit(repair.edits.iter().map(|edit| &edit.element))
    }

    /// The finding that shows the unmatched path or scenario `id`.
    pub fn finding_of(&self, id: &str) -> Option<&Shown<'a>> {
        let names = |own: &&Shown| matches!(&own.finding.topic, Topic::Path(own) | Topic::Scenario(own) if own == id);
        self.findings.iter().find(names)
    }

    pub fn path_of(&self, finding: &Finding) -> Option<&'a PathRow> {
        let Topic::Path(id) = &finding.topic else { return None };
        self.outcome.paths.iter().find(|path| path.id == *id)
    }

    /// Whether it has a fault, or a reason for `unknown`, that nothing excuses.
    pub fn has_news(&self) -> bool {
        self.findings.first().is_some_and(|own| own.rank() < (false, Severity::Warning))
    }

    /// As in "1 error, 2 warnings, 1 known".
    pub fn counts(&self) -> String {
        let mut counts = OrderedMap::<(&str, bool), usize>::default();
        for Shown { finding, .. } in &self.findings {
            let word = match (&finding.excuse, finding.severity) {
                (Some(excuse), _) => excuse.name(),
                (_, Severity::Unknown) => "open question",
                (_, severity) => severity.name(),
            };
            *counts.entry((word, finding.excuse.is_none())).or_default() += 1;
        }
        let said = |((word, is_noun), count)| match is_noun {
            true => counted(count, word),
            false => format!("{count} {word}"),
        };
        joined(counts.into_iter().map(said), ", ")
    }

    pub fn scenarios(&self) -> Vec<&ScenarioRow> {
        let all = &self.outcome.scenarios;
        all.iter()
            .filter(|row| all.len() <= MOST_SCENARIOS || !row.paths.is_empty())
            .take(MOST_SCENARIOS)
            .collect()
    }

    pub fn coverage(&self) -> Vec<String> {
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
                self.figure.drawings.first().map_or(0, |own| own.ids.len())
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
