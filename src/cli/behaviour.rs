//! `check` and `trace`.

use super::arguments::{Check, Format, Orders, Trace};
use super::files::{Files, Loaded, Sorted};
use super::progress::showing;
use super::{Done, Errors};
use crate::commands::{self, Checks, Tracing};
use crate::exec::Conditions;
use crate::import::log::{self, Columns, Record};
use crate::logic::OrderedSet;
use crate::program::WrittenRule;
use crate::program::machines::rules_about;
use crate::prove::Progress;
use crate::report::{Judgement, Task};

/// The models that `check` was given, less those that lack what it was asked for.
fn models(arguments: &Check, files: &mut Files) -> Result<Vec<Loaded>, Errors> {
    files.rules = Some(arguments.rules.clone());
    let Sorted { models, use_cases, specification } = files.sorted(&arguments.files)?;
    let reading = &arguments.reading;
    let mut read: Vec<_> =
        models.iter().map(|path| files.load(path, specification, reading)).collect();
    if !use_cases.is_empty() {
        read.push(files.load_set(&use_cases, specification, reading));
    }
    let (mut all, mut errors) = (Vec::new(), OrderedSet::default());
    for own in read {
        match own {
            Ok(mut loaded) => {
                arguments.queues.repeat(&arguments.rules, &mut loaded.invocation);
                all.push(loaded);
            }
            Err(own) => errors.extend(own),
        }
    }
    if all.iter().any(Loaded::has_selection) {
        all.retain(Loaded::has_selection);
    }
    if errors.is_empty() { Ok(all) } else { Err(errors.into_iter().collect()) }
}

/// The rules for each of the `models`. One that is about none goes to all, which then say why.
fn shared_out(rules: &[WrittenRule], models: &[Loaded]) -> Vec<Vec<WrittenRule>> {
    if models.len() == 1 || rules.is_empty() {
        return vec![rules.to_vec(); models.len()];
    }
    let about = |own: &Loaded| rules_about(own.context(), rules, own.selection.machine.as_deref());
    let about: Vec<Vec<&WrittenRule>> = models.iter().map(about).collect();
    let is_stray = |rule: &WrittenRule| about.iter().all(|own| !own.contains(&rule));
    let kept = |own: &Vec<&WrittenRule>| {
        rules.iter().filter(|rule| own.contains(rule) || is_stray(rule)).cloned().collect()
    };
    about.iter().map(kept).collect()
}

pub fn check(arguments: &Check, formats: &[Format], files: &mut Files) -> Result<Done, Errors> {
    let models = models(arguments, files)?;
    let mut checks = Checks {
        queue: arguments.queues.queue.into(),
        quiet: arguments.queues.is_quiet(),
        abstracted: arguments.abstracted.clone(),
        aggregated: arguments.aggregated.clone(),
        bitstate: arguments.bitstate,
        effort: arguments.effort,
        each: arguments.orders == Orders::Each,
        ..Checks::default()
    };
    for (file, rules) in super::rules::read(&arguments.rules, files)? {
        super::rules::require_tags(&rules, &models).map_err(|error| error.in_file(&file))?;
        checks.templates.extend(rules.templates);
        checks.rules.extend(rules.written);
    }
    let (mut parts, mut errors) = (Vec::new(), OrderedSet::default());
    showing(&checks.progress, || {
        for (loaded, rules) in models.iter().zip(shared_out(&checks.rules, &models)) {
            let checks = Checks { rules, ..checks.clone() };
            match commands::check(loaded.context(), &loaded.selection, &checks) {
                Ok(report) => parts.push(loaded.part(report)),
                Err(own) => errors.extend(own),
            }
        }
    });
    if !errors.is_empty() {
        return Err(errors.into_iter().collect());
    }
    let judgement =
        Judgement { detail: arguments.chart.into(), ..Judgement::new(Task::Check, parts) };
    Ok(arguments.gate.judge(judgement, formats))
}

pub fn trace(arguments: &Trace, formats: &[Format], files: &mut Files) -> Result<Done, Errors> {
    let (loaded, file) = (
        files.load(&arguments.diagram, None, &arguments.reading)?,
        arguments.log.display().to_string(),
    );
    let &Trace { hide_unlogged, anywhere, complete, .. } = arguments;
    let is_file = arguments.log.metadata().map_or(true, |about| about.is_file());
    let conditions =
        Conditions { queue: arguments.queues.queue.into(), quiet: arguments.queues.is_quiet() };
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
        Tracing {
            hide_unlogged,
            anywhere,
            complete,
            keeps_rows: formats.contains(&Format::Json),
            is_file,
            conditions,
        },
        Progress::default(),
    );
    progress.set(&file);
    let report = showing(&progress, || {
        commands::trace(loaded.context(), &loaded.selection, &file, &mut read, tracing)
    })?;
    Ok(arguments.gate.judge(Judgement::new(Task::Trace, vec![loaded.part(report)]), formats))
}
