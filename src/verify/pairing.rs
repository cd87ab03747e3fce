//! Which activity is verified against which process.

use super::Options;
use super::activity::verify_activity;
use super::callees::{Proved, callees_first};
use super::contract::about;
use crate::base::Diagnostic;
use crate::base::text::{name_key, nearest, quoted};
use crate::logic::{Map, OrderedSet, Set};
use crate::model::{Activity, Model, NodeKind, Origin};
use crate::net::{Context, Net};
use crate::outcome::{Code, Finding, Outcome, Report, Verdict};
use crate::sofl::{Entry, Process, Specification, Unusable};

/// Narrows a run to one activity, one process, or a pair of them.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub activity: Option<String>,
    pub process: Option<String>,
    /// Processes, each with the activity that it is for whatever their names.
    pub pairs: Vec<(String, String)>,
}

fn not_found<'a>(
    what: &str,
    name: &str,
    file: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Diagnostic {
    let help = format!(
        "did you mean `{}`? It has {}",
        nearest(name, names.clone()).unwrap_or_default(),
        quoted(names)
    );
    Diagnostic::new(format!("there is no {what} called `{name}`")).in_file(file).help(help)
}

/// Those of `activities` that are most surely meant: a drawing before a leftover.
fn preferred(mut activities: Vec<&Activity>) -> Vec<&Activity> {
    let best = activities.iter().map(|activity| activity.origin).min();
    activities.retain(|activity| Some(activity.origin) == best);
    activities
}

/// The activities called `name`, or all.
fn select_activities<'a>(
    model: &'a Model,
    name: Option<&str>,
) -> Result<Vec<&'a Activity>, Diagnostic> {
    let Some(name) = name else { return Ok(model.activities.iter().collect()) };
    let found =
        preferred(model.activities.iter().filter(|activity| activity.is_called(name)).collect());
    let names = model.activities.iter().map(|activity| activity.name.as_str());
    if found.is_empty() { Err(not_found("activity", name, &model.file, names)) } else { Ok(found) }
}

/// The processes called `name`, or all. There is at least one.
pub fn select_processes<'a>(
    specification: &'a Specification,
    name: Option<&str>,
) -> Result<Vec<&'a Entry>, Vec<Diagnostic>> {
    let Specification { file, entries, errors } = specification;
    let found: Vec<&Entry> = entries
        .iter()
        .filter(|entry| name.is_none_or(|name| name_key(name) == name_key(&entry.name)))
        .collect();
    let mut errors = errors.clone();
    errors.extend(found.iter().flat_map(|entry| match &entry.process {
        Err(Unusable::Invalid(own)) if !specification.errors.is_empty() => own.clone(),
        _ => Vec::new(),
    }));
    match name {
        _ if !errors.is_empty() => {
            Err(errors.into_iter().collect::<OrderedSet<_>>().into_iter().collect())
        }
        Some(name) if found.is_empty() && !entries.is_empty() => {
            Err(not_found("process", name, file, entries.iter().map(|entry| entry.name.as_str()))
                .into())
        }
        _ if found.is_empty() => {
            let help =
                "write one as `process name(x: int) y: int`, `pre ...`, `post ...`, `end_process`";
            Err(Diagnostic::new("the specification has no process, so there is nothing to verify")
                .in_file(file)
                .help(help)
                .into())
        }
        _ => Ok(found),
    }
}

fn several(entry: &Entry, activities: &[&Activity]) -> Diagnostic {
    let names = activities.iter().map(|activity| {
        format!("{} ({})", activity.diagram.as_ref().unwrap_or(&activity.name), activity.id)
    });
    let message =
        format!("process `{}` could mean several activities: {}", entry.name, quoted(names));
    Diagnostic { message, ..entry.place.clone() }
        .help("choose one with `--activity`, by its diagram's name or its id")
}

pub type Pair<'a> = (&'a Entry, Option<&'a Activity>);

pub fn pairs<'a>(
    model: &'a Model,
    specification: &'a Specification,
    selection: &Selection,
) -> Result<Vec<Pair<'a>>, Vec<Diagnostic>> {
    let entries = select_processes(specification, selection.process.as_deref())?;
    let activities = select_activities(model, selection.activity.as_deref())?;
    let mut by_name: Map<String, Vec<&Activity>> = Map::default();
    for activity in &activities {
        let keys: Set<String> = activity.names().map(name_key).collect();
        keys.into_iter().for_each(|key| by_name.entry(key).or_default().push(activity));
    }
    let only = preferred(activities.clone());
    let mut stated: Map<String, Vec<&Activity>> = Map::default();
    for (process, activity) in &selection.pairs {
        select_processes(specification, Some(process))?;
        let mut found = select_activities(model, Some(activity))?;
        found.retain(|activity| {
            selection.activity.as_ref().is_none_or(|name| activity.is_called(name))
        });
        stated.insert(name_key(process), found);
    }
    let mut pairs = Vec::new();
    for &entry in &entries {
        let key = name_key(&entry.name);
        let mut named =
            preferred(stated.get(&key).or(by_name.get(&key)).cloned().unwrap_or_default());
        // An only activity that bears another process's name is that process's.
        let taken = || {
            only.iter().any(|activity| {
                specification.entries.iter().any(|other| activity.is_called(&other.name))
            })
        };
        if named.is_empty()
            && entries.len() == 1
            && (selection.activity.is_some() || only.len() == 1 && !taken())
        {
            named = only.clone();
        }
        match named.as_slice() {
            [] if selection.activity.is_some() => {}
            [] if selection.process.is_some() => {
                let error = not_found(
                    "activity",
                    &entry.name,
                    &model.file,
                    model.activities.iter().map(|a| a.name.as_str()),
                );
                return Err(Diagnostic {
                    help: error.help.clone().map(|help| help + ". Choose one with `--activity`"),
                    ..error
                }
                .into());
            }
            [] | [_] => pairs.push((entry, named.first().copied())),
            _ => return Err(several(entry, &named).into()),
        }
    }
    if pairs.is_empty() {
        let name = selection.activity.as_deref().unwrap_or_default();
        let error = not_found(
            "process",
            name,
            &specification.file,
            entries.iter().map(|entry| entry.name.as_str()),
        );
        return Err(Diagnostic {
            help: error.help.clone().map(|help| help + ". Choose one with `--process`"),
            ..error
        }
        .into());
    }
    Ok(pairs)
}

/// An activity, and its process if it has a usable one.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub activity: &'a Activity,
    pub contract: Option<(&'a Entry, &'a Process)>,
}

impl<'a> Subject<'a> {
    pub fn process(&self) -> Option<&'a Process> {
        self.contract.map(|(_, process)| process)
    }
}

/// The selected activities, for the commands that can do without a process.
pub fn subjects<'a>(
    context: Context<'a>,
    selection: &Selection,
) -> Result<Vec<Subject<'a>>, Vec<Diagnostic>> {
    let mut errors = context.glossary.stale(context.model);
    let mut subjects: Vec<_> = select_activities(context.model, selection.activity.as_deref())?
        .into_iter()
        .map(|activity| Subject { activity, contract: None })
        .collect();
    for (entry, activity) in context
        .specification
        .map(|specification| pairs(context.model, specification, selection))
        .transpose()?
        .into_iter()
        .flatten()
    {
        let subject = subjects.iter_mut().find(|subject| {
            activity.is_some_and(|activity| std::ptr::eq(activity, subject.activity))
        });
        match (&entry.process, subject) {
            (Ok(process), Some(subject)) => subject.contract = Some((entry, process)),
            (Err(Unusable::Invalid(own) | Unusable::Unsupported(own)), Some(_)) => {
                errors.extend(own.iter().cloned())
            }
            (_, None) => {}
        }
    }
    subjects.retain(|subject| {
        selection.process.is_none() || context.specification.is_none() || subject.contract.is_some()
    });
    if errors.is_empty() { Ok(subjects) } else { Err(errors) }
}

/// Verifies each activity of the model against the process that it is paired with.
pub fn verify(
    context: Context,
    selection: &Selection,
    options: &Options,
) -> Result<Report, Vec<Diagnostic>> {
    let specification = context
        .specification
        .ok_or_else(|| Diagnostic::new("there is no specification to verify against"))?;
    let model = context.model;
    let mut errors: OrderedSet<Diagnostic> = context.glossary.stale(model).into_iter().collect();
    let pairs = pairs(model, specification, selection)
        .map_err(|more| errors.iter().cloned().chain(more).collect::<Vec<_>>())?;
    let (mut results, mut used, mut standing_in) = (Vec::new(), Set::default(), Set::default());
    let mut proved = Proved::default();
    let groups =
        callees_first(context, &pairs.iter().map(|(_, activity)| *activity).collect::<Vec<_>>());
    let has_calls = model
        .activities
        .iter()
        .flat_map(|activity| activity.graph.node_weights())
        .any(|node| node.kind == NodeKind::Call);
    for group in groups {
        let group: Vec<(usize, &Pair)> =
            group.into_iter().filter_map(|at| Some((at, pairs.get(at)?))).collect();
        let verified =
            super::parallel::map(&group, options.jobs, |&(_, &(entry, activity))| {
                let mut outcome = Outcome::unknown(
                    activity.map(|a| (a.id.clone(), a.name.clone())),
                    Some(entry.name.clone()),
                );
                match (&entry.process, activity) {
                    (Err(Unusable::Invalid(own)), _) => return Err(own.clone()),
                    (_, None) => outcome.findings.push(unpaired(entry, model)),
                    (Err(Unusable::Unsupported(constructs)), _) => {
                        outcome.findings.extend(constructs.iter().map(|construct| {
                            Finding::from_diagnostic(Code::Unsupported, construct)
                        }));
                    }
                    (Ok(process), Some(activity)) => {
                        let (outcome, net) =
                            with_contracts(context, &proved, activity, entry, process, options)?;
                        let callee = (has_calls && activity.is_called(&entry.name))
                            .then(|| proved.entry(activity, &net, &outcome))
                            .flatten();
                        return Ok((outcome, callee, [net.notes.callees, net.notes.contracts]));
                    }
                }
                Ok((outcome, None, Default::default()))
            });
        for ((at, (_, activity)), verified) in group.into_iter().zip(verified) {
            match verified {
                Ok((outcome, callee, [callees, contracts])) => {
                    proved.extend(callee);
                    used.extend(
                        callees.into_iter().chain(activity.map(|activity| activity.id.clone())),
                    );
                    standing_in.extend(contracts);
                    results.push((at, outcome));
                }
                Err(own) => errors.extend(own),
            }
        }
    }
    if !errors.is_empty() {
        return Err(errors.into_iter().collect());
    }
    results.sort_by_key(|(at, _)| *at);
    let mut results: Vec<Outcome> = results.into_iter().map(|(_, outcome)| outcome).collect();
    results.retain(|outcome| {
        outcome.activity.is_some()
            || !outcome.process.as_ref().is_some_and(|name| standing_in.contains(name))
    });
    let narrowed = selection.activity.is_some() || selection.process.is_some();
    let unpaired = model.activities.iter().filter(|activity| {
        !narrowed && !used.contains(&activity.id) && activity.origin < Origin::Sketch
    });
    Ok(Report {
        results,
        unpaired: unpaired.map(|activity| activity.name.clone()).collect(),
        solver: crate::solver::version(),
    })
}

/// Lets the contracts of proved callees stand in, and opens them only where that gives no proof.
fn with_contracts(
    context: Context,
    proved: &Proved,
    activity: &Activity,
    entry: &Entry,
    process: &Process,
    options: &Options,
) -> Result<(Outcome, Net), Vec<Diagnostic>> {
    let closed = proved.standing_in(context, activity, process);
    if !closed.is_empty() && options.solver != super::Method::Random {
        let options = Options { solver: super::Method::Z3, ..options.clone() };
        let (outcome, net) = verify_activity(
            Context { closed: &closed, ..context },
            activity,
            entry,
            process,
            &options,
        )?;
        if outcome.verdict == Verdict::Proved
            && outcome
                .findings
                .iter()
                .all(|finding| net.notes.findings.iter().any(|own| own.message == finding.message))
        {
            return Ok((outcome, net));
        }
    }
    verify_activity(context, activity, entry, process, options)
}

fn unpaired(entry: &Entry, model: &Model) -> Finding {
    let near = nearest(&entry.name, model.activities.iter().map(|activity| activity.name.as_str()))
        .unwrap_or_default();
    let help = format!(
        "name an activity after it (the nearest is `{near}`), or pair them with `--activity` and `--process`"
    );
    about(
        entry,
        Code::UnpairedProcess,
        format!("process `{}` has no activity, so nothing shows that it is met", entry.name),
    )
    .help(help)
}
