//! Whether each logged case is a run of the diagram.

use super::event_names::Events;
use super::outermost::outermost;
use super::pairing::{Selection, Subject};
use super::reach::reach;
use crate::base::text::{counted, joined, nearest, quoted, shortened};
use crate::base::{Diagnostic, Table};
use crate::explore::{Follower, Position};
use crate::import::log::Record;
use crate::logic::{Map, OrderedMap, Set};
use crate::outcome::{
    Assumed, Assumption, Behaviour, Code, Conclusion, Finding, Outcome, Report, Severity, TraceRow,
};
use crate::program::{Context, Section};
use crate::system::{Net, TransitionId};

#[derive(Clone, Copy, Debug, Default)]
pub struct Tracing {
    pub hide_unlogged: bool,
    pub anywhere: bool,
    pub complete: bool,
    /// Whether the outcome has a row for each trace, which takes memory.
    pub keeps_rows: bool,
}

/// Reads the log from its start, and gives each record to its argument.
pub type Log<'a> = &'a mut dyn FnMut(&mut dyn FnMut(Record)) -> Result<(), Diagnostic>;

/// The groups of equal failures that are told apart.
const MOST_GROUPS: usize = 100;
const MOST_NAMED: usize = 5;

#[derive(Clone)]
struct Case {
    /// `None` once it is rejected.
    position: Option<Position>,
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

struct Comparison<'n> {
    follower: Follower<'n>,
    events: Events,
    tracing: Tracing,
    start: Option<Position>,
    is_start_cut: bool,
    open: Map<Box<str>, Case>,
    rows: Vec<TraceRow>,
    /// By the event, which the end of a trace lacks, and by what was possible.
    groups: OrderedMap<(Option<String>, Vec<String>), Group>,
    possible: Map<Position, Vec<String>>,
    traces: usize,
    rejected: usize,
    /// The events that were compared with the diagram.
    compared: usize,
    /// How many others there were, by their stage. Those that the glossary skips have none.
    left_out: OrderedMap<Option<&'static str>, usize>,
}

impl<'n> Comparison<'n> {
    fn new(net: &'n Net, events: Events, logged: &Set<TransitionId>, tracing: Tracing) -> Self {
        // The actions of a callee are what happens; the call itself may be logged or not.
        let unseen: Table<TransitionId, bool> = net
            .transitions
            .iter()
            .map(|(id, step)| !logged.contains(&id) || net.elements[step.element].opens_call)
            .collect();
        let mut follower = Follower::new(net, unseen, &|step| logged.contains(&step));
        let start = follower.start(tracing.anywhere);
        let is_start_cut = std::mem::take(&mut follower.is_cut);
        let (open, rows, groups, possible, left_out) = Default::default();
        Self {
            follower,
            events,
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
                .help("write one action's name on each line"))
        } else {
            Err(Diagnostic::new(
                "every event of the log is left out, so there is nothing to compare",
            )
            .help(self.omissions().join("; ")))
        }
    }

    fn begin(&mut self, id: &str) -> Case {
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
        let action = self.events.number(name).map(|number| (number, self.events.steps(number)));
        if let Some((_, [])) = action {
            *self.left_out.entry(None).or_default() += 1;
        } else if let Some(from) = case.position.take() {
            self.compared += 1;
            case.position =
                action.and_then(|(number, steps)| self.follower.after(&from, number, steps));
            case.is_cut |= std::mem::take(&mut self.follower.is_cut);
            if case.position.is_none() {
                let case = case.clone();
                self.reject(id, &case, &from, Some(name));
            }
        }
    }

    fn end(&mut self, id: &str, mut case: Case) {
        let stopped = case
            .position
            .take()
            .filter(|from| !self.follower.can_end(from) && self.tracing.complete);
        case.is_cut |= std::mem::take(&mut self.follower.is_cut);
        stopped.inspect(|from| {
            self.reject(id, &Case { events: case.events.saturating_add(1), ..case }, from, None)
        });
    }

    fn reject(&mut self, id: &str, case: &Case, from: &Position, event: Option<&str>) {
        if self.possible.len() > 10_000 {
            self.possible.clear();
        }
        let own = self.events.actions.values().take(self.events.own);
        let allowed = || {
            own.filter(|(_, steps)| self.follower.allows(from, steps))
                .map(|(name, _)| name.clone())
                .collect()
        };
        let expected = self.possible.entry(from.clone()).or_insert_with(allowed).clone();
        if let Some(row) = self.rows.get_mut(case.row as usize) {
            (row.failed_at, row.expected) =
                (Some((case.events as usize, case.line)), expected.clone());
        }
        (self.rejected, self.follower.is_cut) = (self.rejected + 1, false);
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

    fn findings(&mut self, net: &Net, file: &str) -> Vec<Finding> {
        self.groups.sort_by(|_, a, _, b| b.count.cmp(&a.count));
        let mut findings = Vec::new();
        for ((event, expected), Group { first, count, is_sure }) in &self.groups {
            let (steps, traces) = (
                event
                    .as_ref()
                    .and_then(|name| self.events.number(name))
                    .map(|number| self.events.steps(number)),
                counted(count, "trace"),
            );
            let finding = match (event, steps) {
                (None, _) => Finding::new(
                    Code::RejectedTrace,
                    format!("in {traces}, the log stops before the run can end"),
                ),
                (Some(name), Some(steps)) => {
                    let nodes = steps.iter().map(|&step| net.element_of(step).id.clone()).collect();
                    Finding {
                        nodes,
                        ..Finding::new(
                            Code::RejectedTrace,
                            format!(
                                "in {traces}, `{name}` comes where the diagram does not allow it"
                            ),
                        )
                    }
                }
                (Some(name), None) => {
                    let near =
                        nearest(name, self.events.actions.values().map(|(name, _)| name.as_str()))
                            .unwrap_or_default();
                    let help = format!(
                        "{}, or \"skip\" to leave it out",
                        Section::Events.suggest(name, near)
                    );
                    Finding::new(
                        Code::RejectedTrace,
                        format!("in {traces}, `{name}` is no action of `{}`", net.name),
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
                if expected.is_empty() { "no further action".to_owned() } else { quoted(expected) },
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
                "too many states fit the log, so the traces that are rejected may be runs after all",
            );
            findings.push(limit.help("log more of the actions, and each case from its start"));
        }
        findings.extend(self.follower.is_loose().then(|| {
            Finding::new(
                Code::Undecided,
                "Z3 could not tell whether the guards allow every accepted trace",
            )
            .help("avoid products and divisions of two variables in guards")
        }));
        findings
    }
}

pub fn trace(
    context: Context,
    selection: &Selection,
    file: &str,
    log: Log,
    tracing: Tracing,
) -> Result<Report, Vec<Diagnostic>> {
    let (mut read, _) = outermost(context, selection)?;
    let several = Diagnostic::new(format!(
        "the log could be of several activities: {}",
        quoted(read.iter().map(|(subject, _)| &subject.activity.name))
    ));
    let (subject, program) = read
        .pop()
        .filter(|_| read.is_empty())
        .ok_or_else(|| several.in_file(&context.model.file).help("choose one with `--activity`"))?;
    let outcome = match program {
        Ok(program) => trace_net(
            context,
            subject,
            &Net::of(&program).sliced(false).loosened(),
            file,
            log,
            tracing,
        )?,
        Err(refusals) => {
            let unknown = subject.behaviour::<AllAccepted>(Conclusion::Open(refusals.reasons()?));
            Outcome {
                grounds: "nothing is known of the runs".to_owned(),
                ..unknown.shown(&context.model.file)
            }
        }
    };
    Ok(Report { results: vec![outcome], unpaired: Vec::new(), solver: crate::solver::version() })
}

/// The evidence for a proof: there were traces, and each is a run.
struct AllAccepted;

fn trace_net(
    context: Context,
    subject: Subject,
    net: &Net,
    file: &str,
    log: Log,
    tracing: Tracing,
) -> Result<Outcome, Vec<Diagnostic>> {
    let mut comparison = compare(net, Events::new(context, subject.activity, net)?, log, tracing)?;
    comparison.require_events().map_err(|error| error.in_file(file))?;
    let (mut errors, mut reasons): (Vec<_>, Vec<_>) = comparison
        .findings(net, file)
        .into_iter()
        .partition(|finding| finding.severity == Severity::Error);
    reasons.extend(net.notes.unread().cloned());
    // The net lacks some runs, which a rejected trace may be.
    if let Some(repeat) = net.notes.repeats.first().filter(|_| !errors.is_empty()) {
        reasons.push(repeat.clone());
        reasons
            .extend(errors.drain(..).map(|error| Finding { severity: Severity::Unknown, ..error }));
    }
    let evidence = (comparison.rejected == 0).then_some(AllAccepted);
    let behaviour = Behaviour {
        assumptions: comparison
            .omissions()
            .into_iter()
            .map(|text| Assumption { about: Assumed::LeftOut, text })
            .collect(),
        reach: Some(reach(net, &comparison.follower.passed)),
        ..subject.behaviour(Conclusion::new(errors, reasons, evidence))
    };
    let (accepted, all) =
        (comparison.traces - comparison.rejected, counted(comparison.traces, "trace"));
    let grounds = format!("{accepted} of {all} fit the runs");
    Ok(Outcome { grounds, traces: comparison.rows, ..behaviour.shown(&context.model.file) })
}

fn compare<'n>(
    net: &'n Net,
    mut events: Events,
    log: Log,
    tracing: Tracing,
) -> Result<Comparison<'n>, Diagnostic> {
    let mut named: Set<usize> = (0..events.own).filter(|_| !tracing.hide_unlogged).collect();
    if tracing.hide_unlogged {
        log(&mut |record| {
            if let Record::Event { name, .. } = record {
                named.extend(events.number(name));
            }
        })?;
    }
    let logged: Set<TransitionId> =
        named.into_iter().flat_map(|number| events.steps(number)).copied().collect();
    let mut comparison = Comparison::new(net, events, &logged, tracing);
    log(&mut |record| match record {
        Record::Event { case, name, line } => comparison.event(case, name, line),
        Record::Begin { case: id } => {
            if !comparison.open.contains_key(id) {
                let case = comparison.begin(id);
                comparison.open.insert(id.into(), case);
            }
        }
        Record::LeftOut { stage } => *comparison.left_out.entry(Some(stage)).or_default() += 1,
        Record::Restart => {
            let events = std::mem::take(&mut comparison.events);
            comparison = Comparison::new(net, events, &logged, tracing);
        }
        Record::End { case: id } => {
            let case = comparison.open.remove(id).unwrap_or_else(|| comparison.begin(id));
            comparison.end(id, case);
        }
    })?;
    let mut left: Vec<_> = comparison.open.drain().collect();
    left.sort_unstable_by_key(|(_, case)| case.row);
    left.into_iter().for_each(|(id, case)| comparison.end(&id, case));
    Ok(comparison)
}
