//! `check` and `trace`.

use super::arguments::{Check, Format, Gate, Trace};
use super::files::{Files, Loaded};
use super::progress::showing;
use super::{Done, Errors};
use crate::base::Diagnostic;
use crate::commands::{self, Checks, Tracing};
use crate::import::log::{self, Columns, Record};
use crate::outcome::Report;
use crate::program::Template;
use crate::prove::Progress;
use crate::report::{Judgement, Part, Task};

fn judged(task: Task, loaded: &Loaded, report: Report, gate: &Gate, formats: &[Format]) -> Done {
    let parts = vec![Part { model: &loaded.model, invocation: &loaded.invocation, report }];
    gate.judge(Judgement { task, parts, shows_derivations: false }, formats)
}

pub fn check(arguments: &Check, formats: &[Format], files: &mut Files) -> Result<Done, Errors> {
    let loaded = files.load(&arguments.diagram, arguments.spec.as_deref(), &arguments.reading)?;
    let mut checks = Checks {
        queue: arguments.queue.into(),
        bitstate: arguments.bitstate,
        effort: arguments.effort,
        ..Checks::default()
    };
    for path in &arguments.rules {
        checks.templates.extend(Template::parse(&files.text(path)?)?);
    }
    let report = showing(&checks.progress, || {
        commands::check(loaded.context(), &loaded.selection, &checks)
    })?;
    Ok(judged(Task::Check, &loaded, report, &arguments.gate, formats))
}

pub fn trace(arguments: &Trace, formats: &[Format], files: &mut Files) -> Result<Done, Errors> {
    let (loaded, file) = (
        files.load(&arguments.diagram, None, &arguments.reading)?,
        arguments.log.display().to_string(),
    );
    let &Trace { hide_unlogged, anywhere, complete, .. } = arguments;
    if hide_unlogged && arguments.log.metadata().is_ok_and(|about| !about.is_file()) {
        return Err(Diagnostic::new("`--hide-unlogged` reads the log twice, so it must be a file")
            .in_file(&file)
            .help("save the log first")
            .into());
    }
    let columns = Columns {
        case: arguments.case_column.clone(),
        activity: arguments.activity_column.clone(),
        time: arguments.time_column.clone(),
        lifecycle: arguments.lifecycle_column.clone(),
        time_format: arguments.time_format.clone(),
    };
    let mut read = |visit: &mut dyn FnMut(Record)| {
        log::read(&file, files.open(&arguments.log)?, &columns, visit)
    };
    let (tracing, progress) = (
        Tracing { hide_unlogged, anywhere, complete, keeps_rows: formats.contains(&Format::Json) },
        Progress::default(),
    );
    progress.set(&file);
    let report = showing(&progress, || {
        commands::trace(loaded.context(), &loaded.selection, &file, &mut read, tracing)
    })?;
    Ok(judged(Task::Trace, &loaded, report, &arguments.gate, formats))
}
