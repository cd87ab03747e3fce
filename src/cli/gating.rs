//! The command `gate`: all that applies to each model of a project, held against its baseline.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{Format, Gate, Reading, Search};
use super::files::{Files, name};
use super::project::{self, Project};
use super::watch::Stamps;
use super::workload::{Plan, Workload};
use super::{Done, Errors, output};
use crate::base::limits::MODEL_BYTES;
use crate::base::{Diagnostic, Source};
use crate::commands::gate::{Baseline, Judged, Review};
use crate::report::Task;

#[derive(Args)]
pub struct Gating {
    /// The project file, if it is not the pathproof.toml of this folder or of one above
    #[arg(long, value_name = "FILE")]
    pub project: Option<PathBuf>,
    /// Record today's findings, so that only new ones fail the gate
    #[arg(long)]
    pub update_baseline: bool,
    /// Run again when a file is saved, on what has changed
    #[arg(long, conflicts_with = "update_baseline")]
    pub watch: bool,
    #[command(flatten)]
    pub gate: Gate,
    #[command(flatten)]
    pub search: Search,
}

pub fn gate(arguments: &Gating, formats: &[Format], files: &mut Files) -> Result<Done, Errors> {
    once(arguments, &mut Workload::default(), formats, files)
}

/// Hands the result of each run to `show`, until the user ends the program.
pub fn watch(
    arguments: &Gating,
    formats: &[Format],
    files: &mut Files,
    show: impl Fn(Result<Done, Errors>),
) -> Result<Done, Errors> {
    let path = arguments.project.clone().map_or_else(project::find, Ok)?;
    let (mut workload, mut settings) = Default::default();
    loop {
        let stamps = Stamps::of_project(&path, files);
        let before = std::mem::replace(&mut settings, Stamps::of_files([path.clone()]));
        if before != settings {
            workload = Workload::default();
        }
        let done = once(arguments, &mut workload, formats, files);
        if std::io::stdout().is_terminal() {
            let _ = output::print("\x1b[2J\x1b[H");
        }
        show(done);
        output::complain("Watching for changes; Ctrl-C ends it.\n");
        stamps.await_change(&path, files);
    }
}

fn once(
    arguments: &Gating,
    workload: &mut Workload,
    formats: &[Format],
    files: &mut Files,
) -> Result<Done, Errors> {
    let project = project::open(arguments.project.as_deref(), files)?;
    let baseline = read_baseline(&project.baseline, arguments.update_baseline, files)?;
    let (entries, mut errors) = project.members(files);
    let asked = Reading::default();
    let mut plan = Plan::new(Task::Gate, &asked);
    plan.options = arguments.search.over(project.limits.over(plan.options));
    plan.options.derivations = formats.contains(&Format::Html);
    (plan.options.thorough, plan.checks.thorough) = (true, true);
    (plan.checks.effort, plan.watches) = (plan.options.effort, arguments.watch);
    workload.run(entries, &plan, files)?;

    let (gate, mut judgement) = (arguments.gate.and(&project.gate), workload.judgement(&plan));
    errors.append(&mut judgement.errors);
    gate.leave_out_allowed(&mut judgement);
    let mut models = BTreeMap::<String, Judged>::new();
    for part in &mut judgement.parts {
        let new = Judged { model: part.model, outcomes: Vec::new() };
        let judged = models.entry(within(&project, &part.model.file)).or_insert(new);
        judged.outcomes.extend(&mut part.report.results);
    }
    let records = arguments.update_baseline && errors.is_empty();
    let review = Review::new(&baseline, records, &project.waivers);
    let (mut tally, today) = review.of(models, &gate.allow, errors.is_empty());
    if records {
        output::write_whole(&project.baseline, today.text().as_bytes())
            .map_err(|error| output::cannot_write(Some(&project.baseline), &error))?;
        tally.recorded = Some(name(&project.baseline));
    } else if arguments.update_baseline {
        let error =
            Diagnostic::new("the baseline is left as it was, since not all could be judged");
        errors.push(error.in_file(&name(&project.baseline)).help("correct the errors above first"));
    }
    (judgement.errors, judgement.tally) = (errors, Some(tally));
    Ok(gate.judge(judgement, formats))
}

/// A missing one is empty. One that `will_be_written` may have a merge conflict.
fn read_baseline(
    path: &Path,
    will_be_written: bool,
    files: &mut Files,
) -> Result<Baseline, Diagnostic> {
    files.spare(path)?;
    if matches!(path.try_exists(), Ok(false)) {
        return Ok(Baseline::default());
    }
    let source = Source::decode(&name(path), &files.read(path, MODEL_BYTES)?)?;
    match Baseline::parse(&source) {
        Err(_) if will_be_written && Baseline::has_conflict(&source) => Ok(Baseline::default()),
        read => read,
    }
}

/// What a baseline calls `file`, from whichever folder and on whichever system the gate runs.
fn within(project: &Project, file: &str) -> String {
    let path = Path::new(file).strip_prefix(&project.folder).unwrap_or(Path::new(file));
    let parts = path.iter().filter(|part| *part != ".").map(|part| part.to_string_lossy());
    crate::base::text::nfc(&crate::base::text::joined(parts, "/")).into_owned()
}
