//! Results as text for people and for programs. Nothing is decided here.

mod chart;
pub mod csv;
pub mod html;
pub mod json;
pub mod junit;
pub mod markdown;
mod replay;
pub mod sarif;
pub mod svg;
pub mod text;

pub use replay::Invocation;

use crate::base::Diagnostic;
use crate::base::text::{counted, joined, one_line, shortened};
use crate::logic::OrderedMap;
use crate::model::{Activity, Model};
use crate::outcome::{Finding, Outcome, Report, Severity, Verdict};
use crate::program::{Program, Reading, Refusals};

/// What `inspect` shows: the model, and how the texts of its activities were understood.
pub struct Inspection<'a> {
    pub model: &'a Model,
    pub activities: Vec<Inspected<'a>>,
}

pub struct Inspected<'a> {
    pub activity: &'a Activity,
    /// How each text was understood, by element id.
    pub readings: OrderedMap<String, Reading>,
    pub errors: Vec<Diagnostic>,
    /// All that is unread, and the warnings.
    pub findings: Vec<Finding>,
}

impl<'a> Inspected<'a> {
    pub fn of(activity: &'a Activity, read: Result<Program, Box<Refusals>>) -> Self {
        let (notes, errors, mut findings) = match read {
            Ok(program) => (program.notes, Vec::new(), Vec::new()),
            Err(refusals) => (refusals.notes().clone(), refusals.errors, refusals.findings),
        };
        findings.extend(notes.doubts().chain(&notes.warnings).cloned());
        Self { activity, readings: notes.readings, errors, findings }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Verify,
    Check,
    Trace,
}

/// What a command that judges has found, in one model or in all of a project's.
pub struct Judgement<'a> {
    pub task: Task,
    pub parts: Vec<Part<'a>>,
    /// Whether the table shows the derivations that the outcomes have.
    pub shows_derivations: bool,
    pub detail: Detail,
}

/// What the chart of a run of state machines shows. Each has all of the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Messages,
    #[default]
    States,
    Actions,
}

pub struct Part<'a> {
    pub model: &'a Model,
    pub invocation: &'a Invocation,
    pub report: Report,
}

impl Part<'_> {
    fn activity(&self, outcome: &Outcome) -> Option<&Activity> {
        let (id, _) = outcome.activity.as_ref()?;
        self.model.activities.iter().find(|activity| activity.id == *id)
    }

    /// The file and line that `finding` is about, or else those of its activity.
    fn place<'f>(&'f self, outcome: &Outcome, finding: &'f Finding) -> (&'f str, Option<usize>) {
        match &finding.file {
            Some(file) if *file != self.model.file => (file, finding.line),
            _ => (&self.model.file, finding.line.or_else(|| self.activity(outcome)?.line)),
        }
    }
}

impl<'a> Judgement<'a> {
    pub fn new(task: Task, parts: Vec<Part<'a>>) -> Self {
        Self { task, parts, shows_derivations: false, detail: Detail::default() }
    }

    pub fn outcomes(&self) -> impl Iterator<Item = (&Part<'_>, &Outcome)> {
        self.parts
            .iter()
            .flat_map(|part| part.report.results.iter().map(move |outcome| (part, outcome)))
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::overall(self.outcomes().map(|(_, outcome)| outcome.verdict))
    }

    fn solver(&self) -> &str {
        self.parts.first().map_or("", |part| &part.report.solver)
    }

    fn unpaired(&self) -> Vec<&String> {
        self.parts.iter().flat_map(|part| &part.report.unpaired).collect()
    }

    /// The command that repeats the run of `finding`.
    fn replay(&self, part: &Part, outcome: &Outcome, finding: &Finding) -> Option<Vec<String>> {
        finding
            .counterexample
            .as_ref()
            .filter(|_| self.task == Task::Verify)
            .map(|run| part.invocation.words(outcome, run))
    }

    /// What follows the verdict's name.
    fn claim(&self) -> String {
        let outcomes: Vec<&Outcome> = self.outcomes().map(|(_, outcome)| outcome).collect();
        let sum = |count: &dyn Fn(&Outcome) -> usize| {
            outcomes.iter().map(|outcome| count(outcome)).sum::<usize>()
        };
        let claim = match outcomes.as_slice() {
            [Outcome { activity: Some((_, name)), verdict, grounds, .. }] => {
                let name = shortened(&one_line(name), 40);
                match (self.task, verdict) {
                    (Task::Trace, _) => format!("{grounds} of `{name}`"),
                    (Task::Check, Verdict::Violated) => format!("`{name}` can go wrong"),
                    (_, Verdict::Violated) => format!("`{name}` does not meet its specification"),
                    (_, Verdict::Unknown) if !grounds.is_empty() => {
                        format!("`{name}` is {grounds}")
                    }
                    (_, Verdict::Unknown) => format!("`{name}` is neither proved nor refuted"),
                    (Task::Check, _) => {
                        format!("`{name}` has none of the faults that are checked {grounds}")
                    }
                    _ => format!("`{name}` meets its specification {grounds}"),
                }
            }
            _ => {
                let proved = sum(&|outcome| usize::from(outcome.verdict == Verdict::Proved));
                format!(
                    "{proved} of {} proved",
                    counted(
                        outcomes.len(),
                        if self.task == Task::Verify { "process" } else { "activity" }
                    )
                )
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
        format!("{} ({})", claim.trim_end(), joined(counts.chain([self.solver().to_owned()]), ", "))
    }
}

impl Outcome {
    /// The name of its activity, or else of its process.
    fn name(&self) -> &str {
        self.activity
            .as_ref()
            .map(|(_, name)| name)
            .or(self.process.as_ref())
            .map_or("", String::as_str)
    }

    fn title(&self) -> String {
        match (&self.activity, &self.process) {
            (Some((_, name)), Some(process)) => {
                format!("Activity `{name}` against process `{process}`")
            }
            (Some((_, name)), None) => format!("Activity `{name}`"),
            (None, _) => format!("Process `{}`", self.name()),
        }
    }

    /// The reviewers' table: each unmatched path or scenario, a witness, and what is wrong.
    fn unmatched(&self) -> Vec<[String; 3]> {
        let paths = self.paths.iter().filter_map(|path| {
            let mismatch = path.mismatch.as_ref()?;
            Some([path.id.clone(), mismatch.witness.to_string(), mismatch.blame.clone()])
        });
        let scenarios = self.scenarios.iter().filter_map(|row| {
            Some([
                row.id.clone(),
                row.unmatched.as_ref()?.to_string(),
                format!("no run gives `{}`", row.defining),
            ])
        });
        paths.chain(scenarios).map(|row| row.map(|cell| shortened(&cell, 300))).collect()
    }
}
