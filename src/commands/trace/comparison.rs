//! Follows each case of a log, and groups those that fail alike.

use std::hash::Hash;

use super::{Log, Tracing};
use crate::base::Diagnostic;
use crate::base::text::{counted, joined, quoted, shortened};
use crate::import::log::Record;
use crate::logic::{Map, OrderedMap};
use crate::outcome::{
    Assumed, Assumption, Behaviour, Code, Conclusion, Finding, Outcome, Reach, Severity, TraceRow,
};
use crate::program::{Notes, Section};

/// What a log is compared with. Each name that it knows has a number.
pub trait Runs {
    /// The states in which a run can be after the events so far.
    type Position: Clone + Eq + Hash;
    const WORDING: Wording;

    fn number(&mut self, name: &str) -> Option<usize>;
    /// Whether the glossary leaves the name out.
    fn is_skipped(&self, number: usize) -> bool;
    /// The ids of what is drawn for the name.
    fn nodes(&self, number: usize) -> Vec<String>;
    fn nearest(&self, name: &str) -> &str;

    fn start(&mut self, anywhere: bool) -> Option<Self::Position>;
    fn after(&mut self, from: &Self::Position, number: usize) -> Option<Self::Position>;
    fn can_end(&mut self, from: &Self::Position) -> bool;
    /// The names that could come next. This counts as no coverage.
    fn possible(&mut self, from: &Self::Position) -> Vec<String>;

    /// Whether a limit may have lost a run, since this was last asked.
    fn take_cut(&mut self) -> bool;
    /// Whether a run may have been let through that the guards rule out.
    fn is_loose(&self) -> bool;
    /// Forgets what was reached, and every position.
    fn forget(&mut self);
    fn reach(&self) -> Reach;
}

pub struct Wording {
    /// What a name in the log stands for.
    pub noun: &'static str,
    /// How a run may have been lost, and what helps then.
    pub cut: &'static str,
    pub if_cut: &'static str,
}

/// The groups of equal failures that are told apart.
const MOST_GROUPS: usize = 100;
const MOST_NAMED: usize = 5;

#[derive(Clone)]
struct Case<P> {
    /// `None` once it is rejected.
    position: Option<P>,
    row: u32,
    events: u32,
    line: usize,
    /// Whether a limit may have lost one of its runs.
    is_cut: bool,
}

/// Failures with one event and the same alternatives.
struct Group {
    /// The first few cases, each with the position and the line at which it fails.
    first: Vec<(String, usize, usize)>,
    count: usize,
    is_sure: bool,
}

pub struct Comparison<R: Runs> {
    runs: R,
    tracing: Tracing,
    start: Option<R::Position>,
    is_start_cut: bool,
    open: Map<Box<str>, Case<R::Position>>,
    rows: Vec<TraceRow>,
    /// By the event, which the end of a trace lacks, and by what was possible.
    groups: OrderedMap<(Option<String>, Vec<String>), Group>,
    possible: Map<R::Position, Vec<String>>,
    traces: usize,
    rejected: usize,
    /// The events that were compared with the diagram.
    compared: usize,
    /// How many others there were, by their stage. Those that the glossary skips have none.
    left_out: OrderedMap<Option<&'static str>, usize>,
}

/// The evidence for a proof: there were traces, and each is a run.
pub struct AllAccepted;

impl<R: Runs> Comparison<R> {
    /// Follows the whole `log`.
    pub fn of(runs: R, log: Log, tracing: Tracing) -> Result<Self, Diagnostic> {
        let mut this = Self::new(runs, tracing);
        log(&mut |record| match record {
            Record::Event { case, name, line } => this.event(case, name, line),
            Record::Begin { case: id } => {
                if !this.open.contains_key(id) {
                    let case = this.begin(id);
                    this.open.insert(id.into(), case);
                }
            }
            Record::LeftOut { stage } => *this.left_out.entry(Some(stage)).or_default() += 1,
            Record::Restart => this.restart(),
            Record::End { case: id } => {
                let case = this.open.remove(id).unwrap_or_else(|| this.begin(id));
                this.end(id, case);
            }
        })?;
        let mut left: Vec<_> = this.open.drain().collect();
        left.sort_unstable_by_key(|(_, case)| case.row);
        left.into_iter().for_each(|(id, case)| this.end(&id, case));
        Ok(this)
    }

    fn restart(&mut self) {
        self.runs.forget();
        (self.start, self.is_start_cut) =
            (self.runs.start(self.tracing.anywhere), self.runs.take_cut());
        (self.open, self.rows, self.groups, self.possible, self.left_out) = Default::default();
        (self.traces, self.rejected, self.compared) = (0, 0, 0);
    }

    fn new(mut runs: R, tracing: Tracing) -> Self {
        let (start, is_start_cut) = (runs.start(tracing.anywhere), runs.take_cut());
        let (open, rows, groups, possible, left_out) = Default::default();
        Self {
            runs,
            tracing,
            start,
            is_start_cut,
            open,
            rows,
            groups,
            possible,
            traces: 0,
            rejected: 0,
            compared: 0,
            left_out,
        }
    }

    /// A sentence for each kind of event that was not compared.
    fn omissions(&self) -> Vec<String> {
        let sentence = |(stage, count): (&Option<&str>, &usize)| {
            let events = counted(count, "event");
            match stage {
                Some(stage) => format!("the comparison leaves out {events} at the stage `{stage}`"),
                None => format!("the comparison leaves out {events} that the glossary skips"),
            }
        };
        self.left_out.iter().map(sentence).collect()
    }

    /// Refuses a log that would fit any diagram.
    fn require_events(&self) -> Result<(), Diagnostic> {
        if self.compared > 0 || self.rejected > 0 && self.left_out.is_empty() {
            Ok(())
        } else if self.left_out.is_empty() {
            Err(Diagnostic::new("the log has no event, so there is nothing to compare")
                .help(format!("write one {}'s name on each line", R::WORDING.noun)))
        } else {
            Err(Diagnostic::new(
                "every event of the log is left out, so there is nothing to compare",
            )
            .help(self.omissions().join("; ")))
        }
    }

    fn begin(&mut self, id: &str) -> Case<R::Position> {
        self.rows.extend(
            self.tracing.keeps_rows.then(|| TraceRow { id: id.to_owned(), ..TraceRow::default() }),
        );
        self.traces += 1;
        Case {
            position: self.start.clone(),
            row: self.traces as u32 - 1,
            events: 0,
            line: 1,
            is_cut: self.is_start_cut,
        }
    }

    fn event(&mut self, id: &str, name: &str, line: usize) {
        let case = match self.open.get_mut(id) {
            Some(case) => case,
            None => {
                let case = self.begin(id);
                self.open.entry(id.into()).or_insert(case)
            }
        };
        (case.events, case.line) = (case.events.saturating_add(1), line);
        let number = self.runs.number(name);
        if number.is_some_and(|number| self.runs.is_skipped(number)) {
            *self.left_out.entry(None).or_default() += 1;
        } else if let Some(from) = case.position.take() {
            self.compared += 1;
            case.position = number.and_then(|number| self.runs.after(&from, number));
            case.is_cut |= self.runs.take_cut();
            if case.position.is_none() {
                let case = case.clone();
                self.reject(id, &case, &from, Some(name));
            }
        }
    }

    fn end(&mut self, id: &str, mut case: Case<R::Position>) {
        let stopped =
            case.position.take().filter(|from| !self.runs.can_end(from) && self.tracing.complete);
        case.is_cut |= self.runs.take_cut();
        stopped.inspect(|from| {
            self.reject(id, &Case { events: case.events.saturating_add(1), ..case }, from, None)
        });
    }

    fn reject(
        &mut self,
        id: &str,
        case: &Case<R::Position>,
        from: &R::Position,
        event: Option<&str>,
    ) {
        if self.possible.len() > 10_000 {
            self.possible.clear();
        }
        let allowed = || self.runs.possible(from);
        let expected = self.possible.entry(from.clone()).or_insert_with(allowed).clone();
        if let Some(row) = self.rows.get_mut(case.row as usize) {
            (row.failed_at, row.expected) =
                (Some((case.events as usize, case.line)), expected.clone());
        }
        self.rejected += 1;
        self.runs.take_cut();
        let key = (event.map(|name| shortened(name, 200)), expected);
        if self.groups.len() < MOST_GROUPS || self.groups.contains_key(&key) {
            let group = self.groups.entry(key).or_insert(Group {
                first: Vec::new(),
                count: 0,
                is_sure: false,
            });
            group.is_sure |= !case.is_cut;
            group.first.extend(
                (group.count < MOST_NAMED)
                    .then(|| (shortened(id, 60), case.events as usize, case.line)),
            );
            group.count += 1;
        }
    }

    fn findings(&mut self, subject: &str, file: &str) -> Vec<Finding> {
        self.groups.sort_by(|_, a, _, b| b.count.cmp(&a.count));
        let mut findings = Vec::new();
        for ((event, expected), Group { first, count, is_sure }) in &self.groups {
            let number = event.as_ref().and_then(|name| self.runs.number(name));
            let (traces, noun) = (counted(count, "trace"), R::WORDING.noun);
            let finding = match (event, number) {
                (None, _) => Finding::new(
                    Code::RejectedTrace,
                    format!("in {traces}, the log stops before the run can end"),
                ),
                (Some(name), Some(number)) => Finding {
                    nodes: self.runs.nodes(number),
                    ..Finding::new(
                        Code::RejectedTrace,
                        format!("in {traces}, `{name}` comes where the diagram does not allow it"),
                    )
                },
                (Some(name), None) => {
                    let near = self.runs.nearest(name);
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
            let places = joined(
                first.iter().map(|(id, at, line)| format!("trace {id}, event {at} (line {line})")),
                "; ",
            );
            let finding = finding.detail(
                "where",
                format!("{places}{}", if *count > first.len() { "; and others" } else { "" }),
            );
            let finding = finding.detail(
                "possible",
                if expected.is_empty() { format!("no further {noun}") } else { quoted(expected) },
            );
            let severity = if *is_sure { Severity::Error } else { Severity::Unknown };
            findings.push(Finding {
                severity,
                file: Some(file.to_owned()),
                line: first.first().map(|(.., line)| *line),
                ..finding
            });
        }
        if self.groups.values().any(|group| !group.is_sure) {
            let limit = Finding::new(
                Code::Limit,
                format!(
                    "{}, so the traces that are rejected may be runs after all",
                    R::WORDING.cut
                ),
            );
            findings.push(limit.help(R::WORDING.if_cut));
        }
        findings.extend(self.runs.is_loose().then(|| {
            Finding::new(
                Code::Undecided,
                "Z3 could not tell whether the guards allow every accepted trace",
            )
            .help("avoid products and divisions of two variables in guards")
        }));
        findings
    }

    /// The result for the activity or system with this id and name. The log is in `file`.
    pub fn outcome(
        mut self,
        about: (String, String),
        notes: &Notes,
        [model, file]: [&str; 2],
    ) -> Result<Outcome, Diagnostic> {
        self.require_events().map_err(|error| error.in_file(file))?;
        let (mut errors, mut reasons): (Vec<_>, Vec<_>) = self
            .findings(&about.1, file)
            .into_iter()
            .partition(|finding| finding.severity == Severity::Error);
        reasons.extend(notes.unread().cloned());
        // The net lacks some runs, which a rejected trace may be.
        if let Some(repeat) = notes.repeats.first().filter(|_| !errors.is_empty()) {
            reasons.extend(
                (!reasons.iter().any(|own| own.is_same_as(repeat))).then(|| repeat.clone()),
            );
            reasons.extend(
                errors.drain(..).map(|error| Finding { severity: Severity::Unknown, ..error }),
            );
        }
        let omissions = self.omissions().into_iter();
        let behaviour = Behaviour {
            activity: about,
            process: None,
            conclusion: Conclusion::new(
                errors,
                reasons,
                (self.rejected == 0).then_some(AllAccepted),
            ),
            warnings: Vec::new(),
            assumptions: omissions
                .map(|text| Assumption { about: Assumed::LeftOut, text })
                .collect(),
            reach: Some(self.runs.reach()),
            timed_out: false,
        };
        let (accepted, all) = (self.traces - self.rejected, counted(self.traces, "trace"));
        let grounds = format!("{accepted} of {all} fit the runs");
        Ok(Outcome { grounds, traces: self.rows, ..behaviour.shown(model) })
    }
}
