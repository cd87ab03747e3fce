//! `check`: what can be said of a diagram without a specification.

mod examination;
mod findings;
mod gaps;
pub mod machines;
mod replay;
mod rules;
mod scope;
mod temporal;
mod unexplained;
mod use_cases;
mod written;

use self::examination::{Examination, Exhausted};
use self::rules::Inquest;
use self::scope::Shares;
pub use self::scope::rules_for;
use self::unexplained::examined_both_ways;
use self::written::Rulings;
use super::outermost::outside_machines;
use super::pairing::{Selection, Subject};
use super::reach::reach;
use crate::base::Diagnostic;
use crate::logic::Set;
use crate::model::{Activity, Origin};
use crate::outcome::{Behaviour, Code, Conclusion, Finding, Outcome, Report, Verdict};
use crate::program::machines::{Ensemble, Refused, systems};
use crate::program::{Context, Program, Template, Unguarded, WrittenRule, understand};
use crate::prove::Progress;
use crate::prove::readings::require_every_reading;
use crate::system::Net;

#[derive(Clone, Debug)]
pub struct Checks {
    /// Beside the built-in ones, or in place of those that have the same tags.
    pub templates: Vec<Template>,
    /// The rules about steps, states and values.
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
    let context = Context { spares_entries: true, ..context };
    let checks =
        &Checks { templates: Template::with_built_in(&checks.templates)?, ..checks.clone() };
    let unknown = scope::unknown_steps(context.model, &checks.rules);
    if !unknown.is_empty() {
        return Err(unknown);
    }
    let of_machines = scope::of_machines(context, &checks.rules);
    let mut systems = systems(context, &of_machines, selection.machine.as_deref())?;
    if selection.machine.is_none() && (selection.activity.is_some() || selection.process.is_some())
    {
        refuse_rules(&of_machines)?;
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
    let of_machines = if systems.is_empty() { &[] } else { of_machines.as_slice() };
    let shares = Shares::new(context, &checks.rules, &read, set.is_some(), of_machines)?;
    let some_usable =
        systems.iter().any(|own| own.as_ref().err().is_none_or(|own| own.errors.is_empty()))
            || set.as_ref().is_some_and(|(set, _)| set.errors.is_empty())
            || read
                .iter()
                .any(|(_, program)| program.as_ref().err().is_none_or(|own| own.errors.is_empty()));
    let file = &context.model.file;
    for ((subject, program), rules) in read.into_iter().zip(&shares.of_activities) {
        checks.progress.set(&subject.activity.name);
        let open = |reasons| {
            let mut outcome = subject.behaviour(Conclusion::<()>::Open(reasons)).shown(file);
            let own = rules.iter().filter_map(|(at, _)| checks.rules.get(*at));
            outcome.evidence.extend(own.filter_map(written::undecided));
            Ok(outcome)
        };
        let result = match program {
            Ok(program) => {
                check_program(context, subject, &program, rules, checks).map(|mut outcome| {
                    let ambiguities = &program.notes.ambiguities;
                    require_every_reading(context, ambiguities, &mut outcome, |own| {
                        fails(own, subject, rules, checks)
                    });
                    outcome
                })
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
            Ok(outcome) => results.push(outcome),
            Err(own) => errors.extend(own),
        }
    }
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
        match use_cases::check_set(set, only.as_deref(), &shares.of_set, checks, file) {
            Ok(outcome) => results.push(outcome),
            Err(own) if results.is_empty() => errors.extend(own),
            Err(own) => {
                let reasons =
                    own.iter().map(|own| Finding::from_diagnostic(Code::Unsupported, own));
                results.push(use_cases::refused(set, reasons.collect(), file))
            }
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    shares.account(&mut results);
    super::requirements::name_linked(context.model, &mut results);
    Ok(Report { results, unpaired, solver: crate::solver::version() })
}

/// A rule about machines must not pass in silence where only an activity is checked.
fn refuse_rules(rules: &[WrittenRule]) -> Result<(), Diagnostic> {
    let Some(rule) = rules.iter().find(|rule| rule.names_machine()) else { return Ok(()) };
    let error =
        Diagnostic::new("this rule is about a state machine, but only an activity is checked");
    Err(Diagnostic { line: Some(rule.line), ..error }
        .in_file(&rule.file)
        .help("leave out `--activity` and `--process`, or add `--machine`"))
}

/// The result for an activity that has a `program`, and the `rules` that are about it.
fn check_program(
    context: Context,
    subject: Subject,
    program: &Program,
    rules: &scope::Bound,
    checks: &Checks,
) -> Result<Outcome, Vec<Diagnostic>> {
    let (net, file) = (Net::of(program), &context.model.file);
    let used: Set<String> =
        net.transitions.rows().flat_map(|step| &step.tags).map(|tag| tag.name.clone()).collect();
    let mut inquest = Inquest::new(context, subject, &net, checks);
    let mut rulings = Rulings::default();
    for (at, meanings) in rules {
        checks.rules.get(*at).inspect(|rule| inquest.rule(rule, meanings, &mut rulings));
    }
    let Inquest { assumptions, timed_out, .. } = inquest;
    let mut outcome = check_activity(context, subject, net.sliced(true), checks)?.shown(file);
    let is_used = |tag: &str| subject.activity.origin != Origin::UseCase && used.contains(tag);
    outcome.evidence = written::of_templates(&checks.templates, &is_used, outcome.verdict);
    rulings.apply(&mut outcome, file);
    outcome.timed_out |= timed_out;
    for assumption in assumptions {
        if outcome.assumptions.iter().all(|own| own.text != assumption.text) {
            outcome.assumptions.push(assumption);
        }
    }
    Ok(outcome)
}

/// The examination of the sliced `net`, less what rests on one reading of a flow without a guard; and the net that was searched.
fn settled(context: Context, subject: Subject, net: &Net, checks: &Checks) -> (Examination, Net) {
    let (mut found, searched) = examined_both_ways(context, subject.activity, net, checks);
    // A fault often leaves gaps of its own, so those are not told apart.
    if checks.thorough && !found.errors.is_empty() && !std::mem::take(&mut found.gaps).is_empty() {
        found.reasons.push(Finding::unexplored(&net.name));
    }
    if found.errors.iter().any(|error| error.doubt.is_some()) {
        found.settle(|| as_else(context, subject, net, checks));
    } else if found.exhausted().is_some()
        && net.transitions.ids().any(|step| !net.shut_as_else(step).is(false))
    {
        found.require_as_else(as_else(context, subject, net, checks));
    }
    (found, searched)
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
    let mut reasons = Vec::new();
    if let Some((entry, process)) =
        subject.contract.filter(|(_, process)| !process.valid_inputs().is(true))
    {
        let mut prover = crate::solver::Prover::new(checks.effort);
        prover.assume(&process.valid_inputs());
        reasons.extend(crate::prove::contract::exclude_vacuity(process, entry, &mut prover)?);
    }
    let (found, searched) = settled(context, subject, &net, checks);
    reasons.extend(findings::reasons(&net, &searched, &found, checks));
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

fn fails(context: Context, subject: Subject, rules: &scope::Bound, checks: &Checks) -> bool {
    understand(context, subject.activity, subject.process()).is_ok_and(|program| {
        check_program(context, subject, &program, rules, checks)
            .is_ok_and(|found| found.verdict == Verdict::Violated)
    })
}

/// The examination of `subject`, for the same as `like`, where a flow without a guard means `else`.
fn as_else(context: Context, subject: Subject, like: &Net, checks: &Checks) -> Option<Examination> {
    let context = Context { unguarded: Unguarded::Else, ..context };
    let program = understand(context, subject.activity, subject.process()).ok()?;
    let net = like.rule.as_deref().cloned().into_iter().fold(Net::of(&program), Net::watching);
    Some(examined_both_ways(context, subject.activity, &net.sliced(true), checks).0)
}
