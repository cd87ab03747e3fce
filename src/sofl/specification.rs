//! A whole specification file: its processes, each usable or with the reasons why not.

use std::sync::Arc;

use super::declarations::repeated;
use super::module::parse_modules;
use super::problem::{Problem, ProblemKind};
use super::process::Process;
use super::surroundings::{Surroundings, is_init};
use super::syntax::{Contract, Expr, Ident, Module, ProcessText};
use crate::base::{Diagnostic, Source};
use crate::logic::{OrderedMap, OrderedSet};

#[derive(Debug)]
pub struct Specification {
    pub file: String,
    pub entries: Vec<Entry>,
    /// Mistakes outside any process. One of them may hide an invariant, so no process is usable.
    pub errors: Vec<Diagnostic>,
    /// The stores and invariants of each module, as a process that does nothing. Machines share them.
    pub modules: Vec<Result<Process, Unusable>>,
}

#[derive(Debug)]
pub struct Entry {
    pub name: String,
    /// The process's name in the file, as a diagnostic to build on.
    pub place: Diagnostic,
    pub process: Result<Process, Unusable>,
    pub warnings: Vec<Diagnostic>,
}

impl Entry {
    /// Whether all that keeps it from use is a condition that is still to be written.
    pub fn is_unwritten(&self) -> bool {
        let is_open = |own: &Diagnostic| own.message.ends_with(super::words::IS_UNWRITTEN);
        matches!(&self.process, Err(Unusable::Unsupported(all)) if all.iter().all(is_open))
    }

    /// The process, for a use that rests on its postcondition, and not just on its types and precondition.
    pub fn with_postcondition(&self) -> Result<&Process, Unusable> {
        let process = self.process.as_ref().map_err(Clone::clone)?;
        if process.has_postcondition {
            return Ok(process);
        }
        let message =
            format!("process `{}` has no postcondition, so there is nothing to prove", self.name);
        let help = "say what must hold at its end, as in `post total = ~total + amount`; an `explicit` body is not read";
        Err(Unusable::Unsupported(vec![Diagnostic { message, ..self.place.clone() }.help(help)]))
    }
}

#[derive(Clone, Debug)]
pub enum Unusable {
    Invalid(Vec<Diagnostic>),
    Unsupported(Vec<Diagnostic>),
}

impl Specification {
    /// Whether it has no process, and no error that may hide one.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.errors.is_empty()
    }

    pub fn parse(source: &Source) -> Self {
        let mut modules = parse_modules(&source.text);
        super::slashes::refuse_in_modules(&mut modules, &source.text);
        let mut problems = Vec::new();
        repeated(modules.iter().filter_map(|module| module.name.as_ref()), &mut problems);
        let mut known: OrderedMap<&str, (&Module, Surroundings)> = OrderedMap::default();
        let mut checked = Vec::new();
        for module in &modules {
            let surroundings = surroundings(module, &known, source, &mut problems);
            known.extend(names_of(module).map(|name| (name, (module, surroundings.clone()))));
            checked.push((module, surroundings));
        }
        let mut entries = Vec::new();
        for (module, surroundings) in &checked {
            repeated(module.processes.iter().map(|process| &process.name), &mut problems);
            for text in &module.processes {
                let mut own = text.problems.clone();
                let warnings =
                    module.problems.iter().filter(|problem| problem.kind != ProblemKind::Error);
                own.extend(warnings.cloned());
                let (body, target) = match &text.alias {
                    None => (text, surroundings),
                    Some(alias) => {
                        aliased(alias, module, surroundings, &known).unwrap_or_else(|| {
                            let message =
                                format!("there is no process `{}` with a contract", alias.text);
                            own.push(
                                Problem::error(&alias.span, message).help("write `Module.Process`"),
                            );
                            (text, surroundings)
                        })
                    }
                };
                own.extend(body.problems.iter().cloned());
                own.extend(
                    text.alias.as_ref().and_then(|_| lost_by_alias(text, surroundings, target)),
                );
                entries.push(entry(&text.name, body, target, own, source));
            }
        }
        let stores = |(module, surroundings): &(&Module, Surroundings)| {
            let mut own = module.problems.clone();
            own.extend(surroundings.declarations.shared_problems.iter().cloned());
            usable(surroundings.at_rest(&mut own), &own, source)
        };
        Self {
            modules: checked.iter().map(stores).collect(),
            file: source.name.clone(),
            entries,
            errors: located(&problems, ProblemKind::Error, source),
        }
    }
}

/// A module answers to its name, and `SYSTEM_Shop` also to `Shop`.
fn names_of(module: &Module) -> impl Iterator<Item = &str> {
    let name = module.name.as_ref().map(|name| name.text.as_str());
    name.into_iter().chain(name.and_then(|name| name.strip_prefix("SYSTEM_")))
}

fn surroundings<'a>(
    module: &'a Module,
    known: &OrderedMap<&str, (&Module, Surroundings<'a>)>,
    source: &'a Source,
    problems: &mut Vec<Problem>,
) -> Surroundings<'a> {
    let mut surroundings = Surroundings { text: &source.text, ..Surroundings::default() };
    if let Some(parent) = &module.parent {
        match known.get(parent.text.as_str()) {
            Some((_, inherited)) => surroundings = inherited.clone(),
            None => {
                let message = format!("the parent module `{}` is not above this one", parent.text);
                let help = "put it first in this file: its invariants hold here too";
                problems.push(Problem::error(&parent.span, message).suggest(
                    &parent.text,
                    known.keys().copied(),
                    help,
                ));
            }
        }
    }
    problems.extend(module.problems.iter().cloned());
    let stores: Vec<_> =
        surroundings.stores.iter().map(|(store, _)| *store).chain(&module.stores).collect();
    let is_store = |name: &str| stores.iter().any(|store| store.name.text == name);
    let declarations = Arc::make_mut(&mut surroundings.declarations);
    for (name, (_, other)) in
        known.iter().filter(|(name, _)| source.text.contains(&format!("{name}.")))
    {
        declarations.import(name, &other.declarations);
    }
    declarations.declare(module, &is_store, problems);
    let own = &surroundings.declarations;
    surroundings.stores.extend(module.stores.iter().map(|store| (store, own.clone())));
    let invariants = module
        .invariants
        .iter()
        .filter(|invariant| module.type_invariant(invariant, &is_store).is_none());
    surroundings.invariants.extend(invariants.map(|invariant| (invariant, own.clone())));
    // After a syntax error, complaints about the names that it swallowed would only confuse.
    if !module.problems.iter().any(|problem| problem.kind == ProblemKind::Error) {
        surroundings.check(problems);
    }
    surroundings
}

fn aliased<'a, 's>(
    alias: &Ident,
    module: &'a Module,
    surroundings: &'a Surroundings<'s>,
    known: &'a OrderedMap<&str, (&Module, Surroundings<'s>)>,
) -> Option<(&'a ProcessText, &'a Surroundings<'s>)> {
    let (module, surroundings, name) = match alias.text.split_once('.') {
        Some((other, name)) => {
            known.get(other).map(|(module, surroundings)| (*module, surroundings, name))?
        }
        None => (module, surroundings, alias.text.as_str()),
    };
    let target =
        module.processes.iter().find(|text| text.name.text == name && text.alias.is_none())?;
    Some((target, surroundings))
}

/// An alias has only its target's contract, so nothing of its own may ask for more.
fn lost_by_alias(text: &ProcessText, own: &Surroundings, target: &Surroundings) -> Option<Problem> {
    let Contract { pre, post, scenarios, .. } = &text.contract;
    let is_store = |name: &str| target.stores.iter().any(|(store, _)| store.name.text == name);
    let is_further = |invariant: &Expr| {
        target.invariants.iter().all(|(known, _)| known.span != invariant.span)
            && invariant.free_names().into_iter().any(is_store)
    };
    let problem =
        if pre.is_some() || post.is_some() || !scenarios.is_empty() || !text.ext.is_empty() {
            Problem::error(
                &text.name.span,
                "a process that is `equal` to another has no parts of its own",
            )
        } else if own.invariants.iter().any(|(invariant, _)| is_further(invariant)) {
            Problem::unsupported(&text.name.span, "`equal` in a module that has further invariants")
        } else {
            return None;
        };
    Some(problem.help("write its contract out"))
}

fn entry(
    name: &Ident,
    text: &ProcessText,
    surroundings: &Surroundings,
    mut problems: Vec<Problem>,
    source: &Source,
) -> Entry {
    let mut found = Vec::new();
    let mut process = Process { name: name.text.clone(), ..surroundings.process(text, &mut found) };
    process.assumes_invariants &= !is_init(name);
    let is_prose =
        problems.iter().chain(&found).any(|problem| problem.kind == ProblemKind::Unsupported);
    let parsed = !text.lost_names && !is_prose;
    problems.extend(surroundings.declarations.shared_problems.iter().cloned());
    // Text that was not understood may have declared the names that now seem to be missing.
    found.retain(|problem| parsed || !problem.message.ends_with("is not declared"));
    problems.append(&mut found);
    let (place, process) = (source.at(&name.span, ""), usable(process, &problems, source));
    let warnings = located(&problems, ProblemKind::Suspicious, source);
    Entry { name: name.text.clone(), place, process, warnings }
}

fn usable(process: Process, problems: &[Problem], source: &Source) -> Result<Process, Unusable> {
    let of_kind = |kind| located(problems, kind, source);
    match (of_kind(ProblemKind::Error), of_kind(ProblemKind::Unsupported)) {
        (errors, _) if !errors.is_empty() => Err(Unusable::Invalid(errors)),
        (_, constructs) if !constructs.is_empty() => Err(Unusable::Unsupported(constructs)),
        _ => Ok(process),
    }
}

/// The problems of one kind, each once, in the order of the text.
fn located(problems: &[Problem], kind: ProblemKind, source: &Source) -> Vec<Diagnostic> {
    const MOST: usize = 100;
    let mut problems: Vec<_> = problems.iter().filter(|problem| problem.kind == kind).collect();
    problems.sort_by_key(|problem| problem.span.start);
    let once: OrderedSet<_> =
        problems.into_iter().take(MOST).map(|p| p.in_source(source)).collect();
    once.into_iter().collect()
}
