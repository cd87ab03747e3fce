//! `trace`: whether each logged case is a run of the diagram.

mod activity;
mod cells;
mod columns;
mod comparison;
mod failures;
mod following;
mod machine_values;
mod machines;
mod names;
mod open;
mod valued;

use self::activity::trace_activity;
use self::comparison::AllAccepted;
use self::machines::trace_system;
use super::check::machines::refused;
use super::outermost::outermost;
use super::pairing::Selection;
use crate::base::Diagnostic;
use crate::base::text::quoted;
use crate::exec::Conditions;
use crate::import::log::Record;
use crate::logic::OrderedSet;
use crate::outcome::{Conclusion, Outcome, Report};
use crate::program::Context;
use crate::program::machines::systems;
use crate::system::Net;

#[derive(Clone, Copy, Debug)]
pub struct Tracing {
    pub hide_unlogged: bool,
    pub anywhere: bool,
    pub complete: bool,
    /// Whether the outcome has a row for each trace, which takes memory.
    pub keeps_rows: bool,
    /// Whether the log can be read twice, which a pipe cannot.
    pub is_file: bool,
    pub conditions: Conditions,
}

impl Tracing {
    fn require_file(self, who: &str, file: &str) -> Result<(), Diagnostic> {
        if self.is_file {
            return Ok(());
        }
        let error = Diagnostic::new(format!("{who} reads the log twice, so it must be a file"));
        Err(error.in_file(file).help("save the log first"))
    }
}

/// Reads the log from its start, and gives each record to its argument.
pub type Log<'a> = &'a mut dyn FnMut(&mut dyn FnMut(Record)) -> Result<(), Diagnostic>;

pub fn trace(
    context: Context,
    selection: &Selection,
    file: &str,
    log: Log,
    tracing: Tracing,
) -> Result<Report, Vec<Diagnostic>> {
    let context = Context { spares_entries: true, ..context };
    context.model.require_content()?;
    let outcome = if selection.is_of_machines(context.model) {
        of_machines(context, selection, file, log, tracing)?
    } else {
        of_activity(context, selection, file, log, tracing)?
    };
    Ok(Report { results: vec![outcome], unpaired: Vec::new(), solver: crate::solver::version() })
}

const NOTHING_KNOWN: &str = "nothing is known of the runs";

/// The one of `all` that a log can be of. If there are several, `option` must choose.
fn only<T>(
    mut all: Vec<T>,
    (kind, names): (&str, &str),
    option: &str,
    context: Context,
) -> Result<T, Diagnostic> {
    all.pop().filter(|_| all.is_empty()).ok_or_else(|| {
        Diagnostic::new(format!("the log could be of several {kind}: {names}"))
            .in_file(&context.model.file)
            .help(format!("choose one with `{option}`"))
    })
}

fn of_machines(
    context: Context,
    selection: &Selection,
    file: &str,
    log: Log,
    tracing: Tracing,
) -> Result<Outcome, Vec<Diagnostic>> {
    tracing.require_file("for state machines, `trace`", file)?;
    let all = systems(context, &[], selection.machine.as_deref())?;
    let names = all.iter().map(|own| own.as_ref().map_or_else(|own| &own.name, |own| &own.name));
    let names = quoted(names);
    match only(all, ("systems", &names), "--machine", context)? {
        Ok(ensemble) => trace_system(context, &ensemble, file, log, tracing),
        Err(system) if system.errors.is_empty() => Ok(Outcome {
            grounds: NOTHING_KNOWN.to_owned(),
            ..refused(system, &context.model.file)
        }),
        Err(system) => Err(system.errors),
    }
}

fn of_activity(
    context: Context,
    selection: &Selection,
    file: &str,
    log: Log,
    tracing: Tracing,
) -> Result<Outcome, Vec<Diagnostic>> {
    if tracing.hide_unlogged {
        tracing.require_file("`--hide-unlogged`", file)?;
    }
    let (mut read, _) = outermost(context, selection)?;
    // A callee that has a process of its own is still logged within its caller.
    let programs = read.iter().filter_map(|(_, program)| program.as_ref().ok());
    let called: OrderedSet<String> =
        programs.flat_map(|own| own.notes.callees.iter().cloned()).collect();
    if read.iter().any(|(subject, _)| !called.contains(&subject.activity.id)) {
        read.retain(|(subject, _)| !called.contains(&subject.activity.id));
    }
    let names = quoted(read.iter().map(|(subject, _)| &subject.activity.name));
    let (subject, program) = only(read, ("activities", &names), "--activity", context)?;
    match program {
        Ok(program) => trace_activity(context, subject, Net::of(&program), file, log, tracing),
        Err(refusals) => {
            let unknown = subject.behaviour::<AllAccepted>(Conclusion::Open(refusals.reasons()?));
            Ok(Outcome { grounds: NOTHING_KNOWN.to_owned(), ..unknown.shown(&context.model.file) })
        }
    }
}

/// The numbers of all the names that the log has.
fn numbers_in(
    log: Log,
    mut number: impl FnMut(&str) -> Option<usize>,
) -> Result<OrderedSet<usize>, Diagnostic> {
    let mut numbers = OrderedSet::default();
    log(&mut |record| {
        if let Record::Event { name, .. } = record {
            numbers.extend(number(name));
        }
    })?;
    Ok(numbers)
}
