//! `verify`, of two files or of a project.

use std::path::Path;

use super::arguments::{Format, Matching, Reading, Search, Solver, Verify};
use super::files::{Files, Loaded};
use super::progress::showing;
use super::project::{self, Entry, Project};
use super::{Done, Errors};
use crate::base::Diagnostic;
use crate::base::limits::STACK;
use crate::base::text::name_key;
use crate::commands;
use crate::prove::{Method, Options};
use crate::report::{Judgement, Task};

impl Search {
    fn over(self, options: Options) -> Options {
        let solver = match self.solver {
            None => options.solver,
            Some(Solver::Z3) => Method::Z3,
            Some(Solver::Random) => Method::Random,
            Some(Solver::Auto) => Method::Auto,
        };
        Options {
            solver,
            unroll: self.unroll.unwrap_or(options.unroll),
            samples: self.samples.unwrap_or(options.samples),
            seed: self.seed.unwrap_or(options.seed),
            effort: self.effort.unwrap_or(options.effort),
            max_paths: self.max_paths.unwrap_or(options.max_paths),
            jobs: self.jobs.map_or(options.jobs, usize::from),
            ..options
        }
    }
}

fn project(arguments: &Verify, files: &mut Files) -> Result<Project, Errors> {
    if let Some((diagram, spec)) = arguments.diagram.clone().zip(arguments.spec.clone()) {
        return Ok(Project {
            models: vec![Entry { diagram, spec, ..Entry::default() }],
            ..Project::default()
        });
    }
    let path = arguments.project.clone().map_or_else(project::find, Ok)?;
    let source = files.text(&path)?;
    let project = Project::parse(&source, path.parent().unwrap_or(Path::new("")))?;
    if project.models.is_empty() {
        return Err(Diagnostic::new("the project has no [[model]], so there is nothing to verify")
            .in_file(&source.name)
            .help("add one with `pathproof init DIAGRAM`")
            .into());
    }
    Ok(project)
}

/// The models of `project` that the command line asks for. It wins over the project file.
fn load<'p>(
    project: &'p Project,
    asked: &Reading,
    files: &mut Files,
) -> Result<Vec<(Loaded, &'p Entry)>, Errors> {
    let (mut all, mut errors) = (Vec::new(), Vec::new());
    for entry in &project.models {
        let reading = Reading {
            glossary: asked.glossary.clone().or(entry.glossary.clone()),
            activity: asked.activity.clone().or(entry.activity.clone()),
            machine: asked.machine.clone(),
            process: asked.process.clone().or(entry.process.clone()),
            unguarded: asked.unguarded.or(entry.unguarded),
            prose: asked.prose.or(entry.prose),
        };
        let loaded = files.load(&entry.diagram, Some(&entry.spec), &reading);
        match loaded.and_then(|loaded| Ok(loaded.for_activities("verify")?)) {
            Ok(mut loaded) => {
                loaded.selection.pairs = entry.pairs.clone().into_iter().collect();
                loaded.invocation.names_pair |= !entry.pairs.is_empty();
                all.push((loaded, entry));
            }
            Err(own) => errors.extend(own),
        }
    }
    let is_asked = |loaded: &Loaded| {
        let has_process = |name: &String| {
            loaded
                .specification
                .iter()
                .flat_map(|s| &s.entries)
                .any(|entry| name_key(&entry.name) == name_key(name))
        };
        (asked.activity.is_none() || loaded.has_selection())
            && asked.process.as_ref().is_none_or(has_process)
    };
    if all.iter().any(|(loaded, _)| is_asked(loaded)) {
        all.retain(|(loaded, _)| is_asked(loaded));
    }
    if errors.is_empty() { Ok(all) } else { Err(errors) }
}

/// Does `work` on another thread while this one does `chore`.
fn beside<T: Send>(
    chore: fn(),
    work: impl FnOnce() -> Result<T, Errors> + Send,
) -> Result<T, Errors> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| {
            Diagnostic::new(format!("cannot start a thread: {error}")).help("allow it more memory")
        })?;
        chore();
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

pub fn verify(arguments: &Verify, formats: &[Format], files: &mut Files) -> Result<Done, Errors> {
    let project = project(arguments, files)?;
    let models = beside(crate::solver::warm_up, || load(&project, &arguments.reading, files))?;
    let options = Options {
        derivations: arguments.derivation || formats.contains(&Format::Html),
        paths: arguments.path.clone(),
        keep_queries: arguments.emit_smt.is_some(),
        ..arguments.search.over(project.limits.over(Options::default()))
    };
    let (mut parts, mut errors) = (Vec::new(), Vec::new());
    showing(&options.progress, || {
        for (loaded, entry) in &models {
            let options = Options {
                exact_matching: arguments.matching.or(entry.matching) == Some(Matching::Exact),
                ..options.clone()
            };
            match commands::verify(loaded.context(), &loaded.selection, &options) {
                Ok(report) => parts.push(loaded.part(report)),
                Err(own) => errors.extend(own),
            }
        }
    });
    let judgement = Judgement {
        shows_derivations: arguments.derivation,
        ..Judgement::new(Task::Verify, parts)
    };
    let is_listed = |id: &&String| {
        judgement
            .outcomes()
            .flat_map(|(_, outcome)| &outcome.paths)
            .any(|path| path.id.eq_ignore_ascii_case(id))
    };
    if !errors.is_empty() {
        return Err(errors);
    } else if let Some(id) = arguments.path.iter().find(|id| !is_listed(id)) {
        return Err(Diagnostic::new(format!("there is no path `{id}`"))
            .help("run without `--path` to see the ids")
            .into());
    }
    if let Some(folder) = &arguments.emit_smt {
        super::obligations::write(folder, &judgement)?;
    }
    Ok(arguments.gate.and(&project.gate).judge(judgement, formats))
}
