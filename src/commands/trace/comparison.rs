//! Follows each case of a log, and groups those that fail alike.

use std::hash::Hash;

use super::failures::{Failure, Failures, Objection, Symptom};
use super::open::OpenCases;
use super::{Log, Tracing};
use crate::base::Diagnostic;
use crate::base::text::{counted, shortened};
use crate::import::log::{Cell, Record};
use crate::logic::{Map, OrderedMap};
use crate::outcome::{
    Assumed, Assumption, Behaviour, Conclusion, Finding, Outcome, Reach, Severity, TraceRows,
};
use crate::program::Notes;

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
    fn nearest(&self, name: &str) -> Option<&str>;

    fn start(&mut self, anywhere: bool) -> Option<Self::Position>;
    fn after(&mut self, from: &Self::Position, number: usize) -> Option<Self::Position>;
    /// Unless it `must`, this only counts as coverage.
    fn can_end(&mut self, from: &Self::Position, must: bool) -> bool;
    /// The names that could come next. This counts as no coverage.
    fn possible(&mut self, from: &Self::Position) -> Vec<String>;

    /// Whether a limit may have lost a run, since this was last asked.
    fn take_cut(&mut self) -> bool;
    /// Whether a run may have been let through that the guards rule out.
    fn is_loose(&self) -> bool;
    /// Forgets what was reached, and every position.
    fn forget(&mut self);
    fn reach(&self) -> Reach;

    /// Notes the values of the next step, or unless they are `of_step`, those that come with none.
    fn give(&mut self, _to: &mut Self::Position, _cells: &[Cell], _is_of_step: bool) {}
    /// Compares the values that no step has followed.
    fn stops(&mut self, at: Self::Position) -> Option<Self::Position> {
        Some(at)
    }
    /// What the values have to do with the last failure. Without a failure, it is a doubt.
    fn take_objection(&mut self) -> Option<Objection> {
        None
    }
    /// A sentence on the values that were not compared.
    fn omission(&self) -> Option<String> {
        None
    }
}

pub struct Wording {
    /// What a name in the log stands for.
    pub noun: &'static str,
    /// How a run may have been lost, and what helps then.
    pub cut: &'static str,
    pub if_cut: &'static str,
}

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

/// Numbers the cases, and starts each.
struct Register<P> {
    start: Option<P>,
    is_start_cut: bool,
    traces: usize,
    rows: Option<TraceRows>,
}

impl<P: Clone> Register<P> {
    fn new(runs: &mut impl Runs<Position = P>, tracing: Tracing) -> Self {
        let (start, is_start_cut) = (runs.start(tracing.anywhere), runs.take_cut());
        Self { start, is_start_cut, traces: 0, rows: tracing.keeps_rows.then(TraceRows::default) }
    }

    fn begin(&mut self, id: &str) -> Case<P> {
        self.rows.iter_mut().for_each(|rows| rows.push(id));
        self.traces += 1;
        Case {
            position: self.start.clone(),
            row: self.traces as u32 - 1,
            events: 0,
            line: 1,
            is_cut: self.is_start_cut,
        }
    }
}

pub struct Comparison<R: Runs> {
    runs: R,
    tracing: Tracing,
    register: Register<R::Position>,
    open: OpenCases<Case<R::Position>>,
    failures: Failures,
    /// By their rows, the open cases that fit only under another reading. They may yet fail for sure.
    doubts: Map<u32, Failure>,
    possible: Map<R::Position, Vec<String>>,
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
            Record::Event { case, name, line, cells } => this.event(case, name, line, cells),
            Record::Begin { case } => this.aside(case, &[]),
            Record::Aside { case, cells } => this.aside(case, cells),
            Record::Column { .. } | Record::NoMoreColumns { .. } => {}
            Record::LeftOut { stage } => *this.left_out.entry(Some(stage)).or_default() += 1,
            Record::Restart => this.restart(),
            Record::End { case: id } => {
                let case = this.open.remove(id).unwrap_or_else(|| this.register.begin(id));
                this.end(id, case);
            }
        })?;
        let left = std::mem::take(&mut this.open).into_sorted(|case| case.row);
        left.for_each(|(id, case)| this.end(&id, case));
        Ok(this)
    }

    fn restart(&mut self) {
        self.runs.forget();
        self.register = Register::new(&mut self.runs, self.tracing);
        (self.open, self.failures, self.possible, self.left_out) = Default::default();
        self.doubts.clear();
        (self.rejected, self.compared) = (0, 0);
    }

    fn new(mut runs: R, tracing: Tracing) -> Self {
        let register = Register::new(&mut runs, tracing);
        let (open, failures, possible, left_out) = Default::default();
        Self {
            runs,
            tracing,
            register,
            open,
            failures,
            doubts: Map::default(),
            possible,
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
        self.left_out.iter().map(sentence).chain(self.runs.omission()).collect()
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

    fn aside(&mut self, id: &str, cells: &[Cell]) {
        let case = self.open.get_or_insert(id, || self.register.begin(id));
        if let Some(Case { position: Some(position), line, .. }) = case {
            *line = cells.last().map_or(*line, |cell| cell.line);
            self.runs.give(position, cells, false);
        }
    }

    fn event(&mut self, id: &str, name: &str, line: usize, cells: &[Cell]) {
        let Some(case) = self.open.get_or_insert(id, || self.register.begin(id)) else { return };
        (case.events, case.line) = (case.events.saturating_add(1), line);
        let number = self.runs.number(name);
        let is_skipped = number.is_some_and(|number| self.runs.is_skipped(number));
        if let Some(position) = &mut case.position {
            self.runs.give(position, cells, !is_skipped);
        }
        if is_skipped {
            *self.left_out.entry(None).or_default() += 1;
        } else if let Some(from) = case.position.take() {
            self.compared += 1;
            case.position = number.and_then(|number| self.runs.after(&from, number));
            case.is_cut |= self.runs.take_cut();
            let objection = self.runs.take_objection();
            if case.position.is_none() || objection.is_some() {
                let case = case.clone();
                self.fail(id, &case, &from, Some(name), objection);
            }
        }
    }

    fn end(&mut self, id: &str, mut case: Case<R::Position>) {
        case.events = case.events.saturating_add(1);
        for is_last in [false, true] {
            let Some(from) = case.position.take() else { return };
            let must = self.tracing.complete;
            case.position = match is_last {
                false => self.runs.stops(from.clone()),
                true => (self.runs.can_end(&from, must) || !must).then(|| from.clone()),
            };
            case.is_cut |= self.runs.take_cut();
            let mut objection = self.runs.take_objection();
            if let Some(own) = objection.as_mut().filter(|_| !is_last) {
                own.message
                    .get_or_insert_with(|| "no run of these events has these values".to_owned());
            }
            if case.position.is_none() || objection.is_some() {
                self.fail(id, &case, &from, None, objection);
            }
        }
        if let Some(doubt) = self.doubts.remove(&case.row) {
            self.reject(id, &case, doubt);
        }
    }

    /// Rejects `case`, or if it still has a position, notes the doubt.
    fn fail(
        &mut self,
        id: &str,
        case: &Case<R::Position>,
        from: &R::Position,
        event: Option<&str>,
        objection: Option<Objection>,
    ) {
        if self.possible.len() > 10_000 {
            self.possible.clear();
        }
        let allowed = || self.runs.possible(from);
        let mut expected = self.possible.entry(from.clone()).or_insert_with(allowed).clone();
        // With other values the event itself might have been possible.
        if let Some(name) = event.filter(|_| objection.is_some()) {
            let mut nodes = |name: &str| self.runs.number(name).map(|own| self.runs.nodes(own));
            let own = nodes(name);
            expected.retain(|other| nodes(other) != own);
        }
        self.runs.take_cut();
        let (objection, event) =
            (objection.unwrap_or_default(), event.map(|name| shortened(name, 200)));
        let symptom = Symptom {
            event,
            expected,
            message: objection.message.clone(),
            is_doubt: objection.is_doubt,
        };
        let failure = Failure { symptom, at: (case.events as usize, case.line), objection };
        if case.position.is_some() {
            self.doubts.entry(case.row).or_insert(failure);
        } else {
            self.doubts.remove(&case.row);
            self.reject(id, case, failure);
        }
    }

    fn reject(&mut self, id: &str, case: &Case<R::Position>, failure: Failure) {
        if let Some(rows) = &mut self.register.rows {
            rows.reject(case.row, failure.at, &failure.symptom.expected);
        }
        self.rejected += 1;
        self.failures.add(id, failure, case.is_cut);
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
            .failures
            .findings(&mut self.runs, &about.1, file)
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
        let Register { traces, rows, .. } = self.register;
        let (accepted, all) = (traces - self.rejected, counted(traces, "trace"));
        let grounds = format!("{accepted} of {all} fit the runs");
        Ok(Outcome { grounds, traces: rows.unwrap_or_default().into(), ..behaviour.shown(model) })
    }
}
