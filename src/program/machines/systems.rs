//! The systems of machines in a file, each with its rules, or with the reasons why it has no meaning.

use super::assemble::assemble;
use super::atoms::Lookup;
use super::draft::Draft;
use super::ensemble::Ensemble;
use super::links::grouped;
use super::outline::{Machines, machines_of};
use super::shared::Shared;
use crate::base::Diagnostic;
use crate::base::text::{folded, joined, name_key, one_line, quoted, suggestion};
use crate::logic::{Map, Set};
use crate::model::machine::Machine;
use crate::outcome::{Assumed, Assumption, Finding};
use crate::program::notes::keep_once;
use crate::program::rules::Named;
use crate::program::{Context, Notes, OpenWord, WrittenRule};

/// Why a system has no meaning. There is at least one error or one reason.
#[derive(Clone, Debug)]
pub struct Refused {
    pub id: String,
    pub name: String,
    /// The name of each, and the id of its machine.
    pub instances: Vec<(String, String)>,
    /// Input that cannot be used.
    pub errors: Vec<Diagnostic>,
    /// Constructs that have no meaning here.
    pub reasons: Vec<Finding>,
    pub notes: Notes,
}

type System = Result<Ensemble, Refused>;

/// What reading has found so far.
#[derive(Default)]
pub struct Found {
    pub errors: Vec<Diagnostic>,
    pub reasons: Vec<Finding>,
    pub notes: Notes,
}

impl Found {
    /// Of the notes of `other`, only the warnings and the assumptions count.
    pub fn add(&mut self, other: Self) {
        self.errors.extend(other.errors);
        self.reasons.extend(other.reasons);
        self.notes.warnings.extend(other.notes.warnings);
        self.notes.assumptions.extend(other.notes.assumptions);
    }

    /// `ensemble` with the notes, unless something was found against it.
    pub fn verdict_on(self, ensemble: Ensemble) -> System {
        let Self { mut errors, mut reasons, mut notes } = self;
        notes.keep_once(&mut reasons);
        keep_once(&mut errors);
        if errors.is_empty() && reasons.is_empty() {
            return Ok(Ensemble { notes, ..ensemble });
        }
        let instances =
            ensemble.instances.rows().map(|own| (own.name.clone(), own.machine.clone()));
        Err(Refused {
            instances: instances.collect(),
            id: ensemble.id,
            name: ensemble.name,
            errors,
            reasons,
            notes,
        })
    }
}

/// The systems of the model, or with `machine`, those that have it. An error is about no system in particular.
pub fn systems(
    context: Context,
    rules: &[WrittenRule],
    machine: Option<&str>,
) -> Result<Vec<System>, Vec<Diagnostic>> {
    let machines = machines_of(context.model);
    let (all, applied) = with_rules(context, &machines, rules, machine)?;
    let mut errors: Vec<Diagnostic> = applied.iter().filter_map(|own| own.clone().err()).collect();
    let is_kept: Vec<bool> = all
        .iter()
        .map(|system| machine.is_none_or(|name| has_machine(system, name, &machines)))
        .collect();
    if let Some(name) = machine.filter(|_| !is_kept.contains(&true)) {
        errors.push(no_machine(context, name));
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let is_checked =
        |systems: &Vec<usize>| systems.iter().any(|&at| is_kept.get(at) == Some(&true));
    let left_out =
        rules.iter().zip(applied.iter().flatten()).filter(|(_, systems)| !is_checked(systems)).map(
            |(rule, _)| {
                let text =
                    format!("the rule `{}` is about another system, and is not checked", rule.text);
                Assumption { about: Assumed::LeftOut, text }
            },
        );
    let mut kept: Vec<System> =
        all.into_iter().zip(&is_kept).filter(|(_, kept)| **kept).map(|(own, _)| own).collect();
    for ensemble in kept.iter_mut().flatten() {
        ensemble.notes.assumptions.extend(left_out.clone());
    }
    Ok(kept)
}

/// Those of the `rules` that are about some system of the model.
pub fn rules_about<'r>(
    context: Context,
    rules: &'r [WrittenRule],
    machine: Option<&str>,
) -> Vec<&'r WrittenRule> {
    let read = with_rules(context, &machines_of(context.model), rules, machine);
    let applied = read.map(|(_, applied)| applied).unwrap_or_default();
    rules.iter().zip(applied).filter(|(_, own)| own.is_ok()).map(|(rule, _)| rule).collect()
}

/// The positions of the systems that a rule is about, or why it is about none.
type Applied = Result<Vec<usize>, Diagnostic>;

fn with_rules<'a>(
    context: Context<'a>,
    machines: &Machines<'a>,
    rules: &[WrittenRule],
    machine: Option<&str>,
) -> Result<(Vec<System>, Vec<Applied>), Vec<Diagnostic>> {
    let shared = if machines.is_empty() { Shared::default() } else { Shared::of(context)? };
    let mut all = if !context.model.vfsms.is_empty() {
        vec![Ok(super::vfsm::system(context.model))]
    } else if !context.model.classes.classes.is_empty() {
        super::rt::systems(context, machine, !rules.is_empty())
    } else {
        linked(context, machines, &shared, rules, machine)
    };
    let applied =
        rules.iter().map(|rule| apply(rule, &mut all, machines, &shared, &context.model.file));
    let applied = applied.collect();
    Ok((all, applied))
}

fn answers_to(machine: &Machine, name: &str) -> bool {
    let mut names =
        [&machine.name].into_iter().chain(machine.owner.iter().map(|owner| &owner.name));
    machine.id == name || names.any(|own| name_key(own) == name_key(name))
}

/// The machines that sends, shared variables and rules link, one instance each.
fn linked<'a>(
    context: Context<'a>,
    machines: &Machines<'a>,
    shared: &Shared,
    rules: &[WrittenRule],
    chosen: Option<&str>,
) -> Vec<System> {
    let model = context.model;
    let drawn = || {
        model.machines.iter().filter(|own| !own.vertices.is_empty() || model.activities.is_empty())
    };
    let inner = |machine: &'a Machine| {
        let states = machine
            .vertices
            .rows()
            .filter(|own| own.kind == crate::model::machine::VertexKind::State);
        states.filter_map(|own| machines.get(own.reference.as_ref()?.id.as_str()).copied())
    };
    let submachines: Set<&str> = drawn().flat_map(inner).map(|own| own.id.as_str()).collect();
    let is_top = |own: &&Machine| !submachines.contains(own.id.as_str());
    // Machines that only lie in each other must not drop out.
    let (mut pending, mut opened): (Vec<&Machine>, _) =
        (drawn().filter(is_top).collect(), Set::default());
    while let Some(machine) = pending.pop() {
        pending.extend(inner(machine).filter(|own| opened.insert(own.id.as_str())));
    }
    let is_chosen = |own: &Machine| {
        chosen.is_some_and(|name| {
            answers_to(own, name) && !drawn().filter(is_top).any(|top| answers_to(top, name))
        })
    };
    let has_states = drawn().any(|own| !own.vertices.is_empty());
    let running = drawn().filter(|own| {
        is_chosen(own)
            || !opened.contains(own.id.as_str()) && (!own.vertices.is_empty() || !has_states)
    });
    let running: Vec<&Machine> = running.collect();
    let drafts = running.iter().zip(instance_names(&running));
    let drafts = drafts.map(|(machine, name)| Draft::new(context, machines, machine, name));
    let system = |group: super::links::Group<'a>| {
        let id = group.drafts.first().map(|first| first.machine.id.clone()).unwrap_or_default();
        let names: Vec<&str> = group.drafts.iter().map(|own| own.name.as_str()).collect();
        let name = name_of(&names);
        assemble(context, (id, name), group.drafts, (shared, &group.shared))
    };
    grouped(drafts.collect(), shared, rules).into_iter().map(system).collect()
}

/// That of a system whose instances have these `names`.
pub fn name_of(names: &[&str]) -> String {
    match names.split_at_checked(3) {
        Some((first, rest)) if rest.len() > 1 => {
            format!("{} and {} more", joined(first, ", "), rest.len())
        }
        _ => joined(names, ", "),
    }
}

/// Their own names, or where several have one name, those of their classes, or else with numbers.
fn instance_names(machines: &[&Machine]) -> Vec<String> {
    let mut names: Vec<String> = machines.iter().map(|own| one_line(&own.name)).collect();
    for is_last_resort in [false, true] {
        let mut namesakes: Map<String, Vec<usize>> = Map::default();
        names
            .iter()
            .enumerate()
            .for_each(|(at, name)| namesakes.entry(name_key(name)).or_default().push(at));
        for (key, all) in namesakes.into_iter().filter(|(key, all)| all.len() > 1 || key.is_empty())
        {
            for (number, at) in all.into_iter().enumerate() {
                let (Some(name), Some(machine)) = (names.get_mut(at), machines.get(at)) else {
                    continue;
                };
                match &machine.owner {
                    _ if is_last_resort => {
                        *name = format!(
                            "{}[{}]",
                            if key.is_empty() { "machine" } else { &*name },
                            number + 1
                        )
                    }
                    Some(owner) => *name = one_line(&owner.name),
                    None => {}
                }
            }
        }
    }
    names
}

fn instances(system: &System) -> Vec<(&str, &str)> {
    match system {
        Ok(own) => own.instances.rows().map(|own| (&*own.name, &*own.machine)).collect(),
        Err(own) => own.instances.iter().map(|(name, machine)| (&**name, &**machine)).collect(),
    }
}

fn has_machine(system: &System, name: &str, machines: &Machines) -> bool {
    let (id, own) =
        system.as_ref().map_or_else(|own| (&own.id, &own.name), |own| (&own.id, &own.name));
    id == name
        || name_key(own) == name_key(name)
        || instances(system).into_iter().any(|(own, machine)| {
            name_key(own) == name_key(name)
                || machines.get(machine).is_some_and(|own| answers_to(own, name))
        })
}

fn no_machine(context: Context, name: &str) -> Diagnostic {
    let names = || context.model.machines.iter().map(|own| own.name.as_str());
    let help = match suggestion(name, names()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if context.model.machines.is_empty() => {
            "it has no state machine; leave out `--machine`".to_owned()
        }
        None => format!("its machines are {}", quoted(names())),
    };
    Diagnostic::new(format!("there is no machine `{name}`")).in_file(&context.model.file).help(help)
}

/// Gives `rule` to each system that has all that it names. Gives the positions of the systems that it is about.
fn apply(
    rule: &WrittenRule,
    all: &mut [System],
    machines: &Machines,
    shared: &Shared,
    file: &str,
) -> Applied {
    let (mut applied, mut refused, mut best) = (Vec::new(), Vec::new(), None);
    for (at, system) in all.iter_mut().enumerate() {
        let Ok(ensemble) = system else {
            // Its variables are not known.
            let may_name = |named: &Named| match named {
                Named::In(path) => (1..path.len())
                    .any(|count| has_machine(system, &path.split_at(count).0.join("."), machines)),
                Named::Queued { machine, .. } => has_machine(system, machine, machines),
                Named::Holds { .. } => true,
                Named::Step(_) => false,
            };
            refused.extend(rule.atoms.iter().all(|atom| may_name(&atom.named)).then_some(at));
            continue;
        };
        match (Lookup { ensemble, machines, declarations: &shared.declarations }).rule(rule) {
            Ok(own) => {
                ensemble.rules.push(own);
                applied.push(at);
            }
            Err(own) if best.as_ref().is_none_or(|(found, _)| own.found > *found) => {
                best = Some((own.found, own.error))
            }
            Err(_) => {}
        }
    }
    match (applied.is_empty() && refused.is_empty(), best) {
        (false, _) => Ok([applied, refused].concat()),
        (_, Some((_, error))) => Err(error),
        (_, None) => {
            let place = rule.atoms.first().map(|atom| atom.place.clone()).unwrap_or_default();
            let message = format!("this rule is about no machine of {file}");
            let help =
                "name a machine of the file; a rule about an activity names its steps in quotes";
            Err(Diagnostic { message, ..place }.help(help))
        }
    }
}

/// The texts of a system that have no meaning yet, each with the id of its machine.
pub fn open_words(notes: &Notes) -> Vec<(String, OpenWord)> {
    let mut seen = Set::default();
    let is_new = |(machine, word): &&(String, OpenWord)| {
        seen.insert((machine.clone(), word.section, folded(&word.key)))
    };
    notes.open_words.iter().filter(is_new).cloned().collect()
}
