//! `check`: what can be said of a diagram without a specification.

mod examination;
mod findings;
mod gaps;
pub mod machines;
mod replay;
mod temporal;
mod unexplained;
mod use_cases;

use self::examination::{Examination, Exhausted};
use self::unexplained::examined_both_ways;
use super::outermost::outside_machines;
use super::pairing::{Selection, Subject};
use super::reach::reach;
use crate::base::Diagnostic;
use crate::model::{Activity, Origin};
use crate::outcome::{Behaviour, Code, Conclusion, Finding, Report};
use crate::program::machines::{Ensemble, Refused, systems};
use crate::program::{Context, Template, Unguarded, WrittenRule, understand};
use crate::prove::Progress;
use crate::prove::readings::require_every_reading;
use crate::system::Net;

#[derive(Clone, Debug)]
pub struct Checks {
    /// Beside the built-in ones, or in place of those that have the same tags.
    pub templates: Vec<Template>,
    /// The rules about machines.
    pub rules: Vec<WrittenRule>,
    pub queue: usize,
    /// Whether an outside event comes only when no machine has another step.
    pub quiet: bool,
    /// The parts that are dropped at first, by name.
    pub abstracted: Vec<String>,
    /// The composite states that are taken as one at first, by name.
    pub aggregated: Vec<String>,
    pub bitstate: bool,
    /// Whether each primary use case is checked with its predecessors alone.
    pub each: bool,
    pub effort: f64,
    /// Whether it goes on after a fault, until it has them all, and says what else it leaves open.
    pub thorough: bool,
    /// Only tests turn the reductions off.
    pub reduces: bool,
    /// Only tests send small systems through all that is meant for large ones.
    pub eager: bool,
    pub progress: Progress,
}

impl Default for Checks {
    fn default() -> Self {
        Self {
            templates: Vec::new(),
            rules: Vec::new(),
            queue: 8,
            quiet: false,
            abstracted: Vec::new(),
            aggregated: Vec::new(),
            bitstate: false,
            each: false,
            effort: 1.0,
            thorough: false,
            reduces: true,
            eager: false,
            progress: Progress::default(),
        }
    }
}

pub fn check(
    context: Context,
    selection: &Selection,
    checks: &Checks,
) -> Result<Report, Vec<Diagnostic>> {
    let checks =
        &Checks { templates: Template::with_built_in(&checks.templates)?, ..checks.clone() };
    let mut systems = systems(context, &checks.rules, selection.machine.as_deref())?;
    if selection.machine.is_none() && (selection.activity.is_some() || selection.process.is_some())
    {
        refuse_rules(&systems)?;
        systems.clear();
    }
    let set = use_cases::asked_for(context.model, selection);
    // Only a glossary or a specification gives a use case more to check than its set has.
    let is_judged = |own: &Activity| {
        own.origin != Origin::UseCase
            || context.specification.is_some()
            || !context.glossary.is_empty()
    };
    let has_activities = match &selection.activity {
        Some(name) => {
            set.is_none()
                || context.model.activities.iter().any(|own| own.has_name(name) && is_judged(own))
        }
        None => selection.machine.is_none() && context.model.activities.iter().any(is_judged),
    };
    let (mut read, unpaired) = if has_activities || systems.is_empty() && set.is_none() {
        let refused: Vec<&Refused> = systems.iter().filter_map(|own| own.as_ref().err()).collect();
        outside_machines(context, selection, &refused)?
    } else {
        Default::default()
    };
    read.retain(|(subject, _)| is_judged(subject.activity));
    let ensembles: Vec<&Ensemble> = systems.iter().flatten().collect();
    let (mut results, mut errors) = (Vec::new(), Vec::new());
    if !has_activities {
        errors.extend(context.glossary.stale(context.model));
    }
    if systems.iter().all(Result::is_ok) {
        errors.extend(machines::unknown_names(&ensembles, checks));
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let some_usable =
        systems.iter().any(|own| own.as_ref().err().is_none_or(|own| own.errors.is_empty()))
            || set.as_ref().is_some_and(|(set, _)| set.errors.is_empty())
            || read
                .iter()
                .any(|(_, program)| program.as_ref().err().is_none_or(|own| own.errors.is_empty()));
    for (subject, program) in read {
        checks.progress.set(&subject.activity.name);
        let mut ambiguities = Default::default();
        let open = |reasons| Ok(subject.behaviour(Conclusion::Open(reasons)));
        let result = match program {
            Ok(program) => {
                let behaviour =
                    check_activity(context, subject, Net::of(&program).sliced(true), checks);
                ambiguities = program.notes.ambiguities;
                behaviour
            }
            // A sketch among finished diagrams is no reason to say nothing of those.
            Err(refusals) if some_usable && refusals.skeleton().never_starts() => open(
                refusals
                    .errors
                    .iter()
                    .map(|error| Finding::from_diagnostic(Code::Unsupported, error))
                    .collect(),
            ),
            Err(refusals) => refusals.reasons().and_then(open),
        };
        match result {
            Ok(behaviour) => {
                let mut outcome = behaviour.shown(&context.model.file);
                require_every_reading(context, &ambiguities, &mut outcome, |own| {
                    fails(own, subject, checks)
                });
                results.push(outcome);
            }
            Err(own) => errors.extend(own),
        }
    }
    let file = &context.model.file;
    // A mistake in a text may be a send to any machine of the file.
    let is_mistyped = |own: &Refused| own.errors.iter().any(|error| error.excerpt.is_some());
    let mistyped = systems.iter().find_map(|own| own.as_ref().err().filter(|own| is_mistyped(own)));
    let mistyped = mistyped.map(|own| own.name.clone());
    // A sketch among finished diagrams, or a machine beside activities, is no reason to say nothing of those.
    let goes_on = if mistyped.is_some() { !results.is_empty() } else { some_usable };
    for system in systems {
        match (system, &mistyped) {
            (Ok(ensemble), Some(other)) => {
                results.push(machines::held_back(&ensemble, other, file))
            }
            (Ok(ensemble), None) => {
                checks.progress.set(&ensemble.name);
                match machines::check_system(&ensemble, checks, file) {
                    Ok(outcome) => results.push(outcome),
                    Err(error) => errors.push(error),
                }
            }
            (Err(refused), _) if goes_on || refused.errors.is_empty() => {
                results.push(machines::refused(refused, file))
            }
            (Err(refused), _) => errors.extend(refused.errors),
        }
    }
    if let Some((set, only)) = set {
        checks.progress.set(&set.name);
        match use_cases::check_set(set, only.as_deref(), checks, file) {
            Ok(outcome) => results.push(outcome),
            Err(own) if results.is_empty() => errors.extend(own),
            Err(own) => {
                let reasons =
                    own.iter().map(|own| Finding::from_diagnostic(Code::Unsupported, own));
                results.push(use_cases::refused(set, reasons.collect(), file))
            }
        }
    }
    if errors.is_empty() {
        Ok(Report { results, unpaired, solver: crate::solver::version() })
    } else {
        Err(errors)
    }
}

/// A rule about machines must not pass in silence where only an activity is checked.
fn refuse_rules(systems: &[Result<Ensemble, Refused>]) -> Result<(), Diagnostic> {
    let Some(rule) = systems.iter().flatten().flat_map(|own| &own.rules).next() else {
        return Ok(());
    };
    let error =
        Diagnostic::new("this rule is about a state machine, but only an activity is checked");
    Err(Diagnostic { line: Some(rule.line), ..error }
        .in_file(&rule.file)
        .help("leave out `--activity` and `--process`, or add `--machine`"))
}

fn check_activity(
    context: Context,
    subject: Subject,
    net: Net,
    checks: &Checks,
) -> Result<Behaviour<Exhausted>, Vec<Diagnostic>> {
    // The rules for the tags of a use case are those of its set.
    let is_use_case = subject.activity.origin == Origin::UseCase;
    let untagged = is_use_case.then(|| Checks { templates: Vec::new(), ..checks.clone() });
    let checks = untagged.as_ref().unwrap_or(checks);
    let mut reasons: Vec<Finding> =
        net.notes.reservations.iter().map(|open| open.finding.clone()).collect();
    if let Some((entry, process)) =
        subject.contract.filter(|(_, process)| !process.valid_inputs().is(true))
    {
        let mut prover = crate::solver::Prover::new(checks.effort);
        prover.assume(&process.valid_inputs());
        reasons.extend(crate::prove::contract::exclude_vacuity(process, entry, &mut prover)?);
    }
    let (mut found, searched) = examined_both_ways(context, subject.activity, &net, checks);
    // A fault often leaves gaps of its own, so those are not told apart.
    if checks.thorough && !found.errors.is_empty() && !std::mem::take(&mut found.gaps).is_empty() {
        reasons.push(Finding::unexplored(&net.name));
    }
    if found.errors.iter().any(|error| error.doubt.is_some()) {
        found.settle(|| as_else(context, subject, checks));
    } else if found.exhausted().is_some()
        && net.transitions.ids().any(|step| !net.shut_as_else(step).is(false))
    {
        found.require_as_else(as_else(context, subject, checks));
    }
    reasons.extend(found.gaps.iter().map(|gap| findings::of_gap(&searched, gap, &found, checks)));
    reasons.extend(
        found.advice.iter().filter(|_| !found.gaps.is_empty()).chain(&found.reasons).cloned(),
    );
    let mut errors: Vec<Finding> = found.errors.iter().map(|error| error.finding.clone()).collect();
    if checks.thorough && !errors.is_empty() {
        errors.append(&mut reasons);
    }
    let tags =
        if is_use_case { Vec::new() } else { temporal::unknown_tags(&net, &checks.templates) };
    Ok(Behaviour {
        warnings: [net.notes.warnings, tags, findings::warnings(&searched, &found)].concat(),
        assumptions: net
            .notes
            .assumptions
            .into_iter()
            .chain(found.assumptions.iter().cloned())
            .collect(),
        reach: found.errors.is_empty().then(|| reach(&searched, &found.fired)),
        timed_out: found.timed_out,
        ..subject.behaviour(Conclusion::new(errors, reasons, found.exhausted()))
    })
}

fn fails(context: Context, subject: Subject, checks: &Checks) -> bool {
    understand(context, subject.activity, subject.process()).is_ok_and(|program| {
        check_activity(context, subject, Net::of(&program).sliced(true), checks)
            .is_ok_and(|found| matches!(found.conclusion, Conclusion::Fails(_)))
    })
}

/// The examination of `subject` where a flow without a guard means `else`.
fn as_else(context: Context, subject: Subject, checks: &Checks) -> Option<Examination> {
    let context = Context { unguarded: Unguarded::Else, ..context };
    let program = understand(context, subject.activity, subject.process()).ok()?;
    Some(examined_both_ways(context, subject.activity, &Net::of(&program).sliced(true), checks).0)
}
