//! `check` on a system of state machines.

mod attempt;
mod coverage;
mod examination;
mod findings;
mod hints;
mod replay;
mod rules;
mod session;
mod strategy;

pub use coverage::{Passage, reach_of, runs_to_transitions};
pub use findings::{finding_of, unexpected};
pub use hints::unknown_names;
pub use session::{Session, simulate};

use self::examination::{Examination, Subject};
use super::{Checks, written};
use crate::base::Diagnostic;
use crate::logic::Term;
use crate::outcome::{Assumed, Assumption, Code, Finding, Kind, Outcome, Severity, Verdict};
use crate::program::machines::Rule;
use crate::program::machines::{Ensemble, Guard, Refused, VertexKind};
use crate::program::{Formula, Runs};
use crate::prove::faults::UNGUARDED_HELP;
use crate::prove::unexplained::about_prose;

/// What is said of a system that has no meaning here.
pub fn refused(system: Refused, file: &str) -> Outcome {
    let Refused { id, name, instances, errors, reasons, notes } = system;
    let errors = errors.iter().map(|error| Finding::from_diagnostic(Code::Unsupported, error));
    let findings = errors.chain(reasons).chain(notes.warnings).collect();
    let unknown = Outcome::unknown(Some((id, name)), None);
    let mut outcome = Outcome { kind: Kind::Machines, instances, findings, ..unknown };
    outcome.arrange_findings(file);
    outcome
}

/// What is said of a system that the mistyped `other` may be meant to send to.
pub fn held_back(ensemble: &Ensemble, other: &str, file: &str) -> Outcome {
    let message = format!(
        "`{}` is not checked, since a text of `{other}` cannot be used, and may be a send to it",
        ensemble.name
    );
    let reasons = vec![Finding::new(Code::Unsupported, message).help("correct that text first")];
    let (id, name, notes) = (ensemble.id.clone(), ensemble.name.clone(), Default::default());
    refused(
        Refused { id, name, instances: instances(ensemble), errors: Vec::new(), reasons, notes },
        file,
    )
}

fn instances(ensemble: &Ensemble) -> Vec<(String, String)> {
    ensemble.instances.rows().map(|own| (own.name.clone(), own.machine.clone())).collect()
}

pub fn check_system(
    ensemble: &Ensemble,
    checks: &Checks,
    file: &str,
) -> Result<Outcome, Diagnostic> {
    exclude_vacuity(ensemble, checks).map_err(|error| error.in_file(file))?;
    let subject = Subject::new(ensemble, checks, false);
    let mut found = examined(&subject);
    let mut segments = ensemble.instances.rows().flat_map(|own| own.chart.segments.rows());
    if segments.any(|segment| segment.guard == Guard::Missing) {
        settle_missing_guards(&mut found, examined(&Subject::new(ensemble, checks, true)));
    }
    let notes = &ensemble.notes;
    let reservations = notes.reservations.iter().filter(|open| {
        open.vars.is_empty() || open.vars.iter().any(|var| found.tracked.contains(var))
    });
    let mut reasons: Vec<Finding> = reservations.map(|open| open.finding.clone()).collect();
    // A fault often leaves questions open itself, so those are not told apart.
    let is_unexplored = !found.errors.is_empty() && (!found.open.is_empty() || found.cut.is_some());
    if is_unexplored && checks.thorough {
        found.open.clear();
        reasons.push(Finding::unexplored(&ensemble.name));
    }
    if !found.is_settled() {
        let prose = notes.unread().cloned().chain(about_prose(notes));
        reasons.extend(prose.filter(|_| found.has_prose || !found.doubted.is_empty()));
        reasons.extend(found.reasons().into_iter().map(|reason| match reason.code {
            Code::Undecided if found.has_prose && !notes.unexplained.is_empty() => Finding {
                code: notes.unread().next().map_or(Code::InformalAction, |own| own.code),
                message: format!("depending on what those steps change, {}", reason.message),
                help: None,
                ..reason
            },
            _ => reason,
        }));
    }
    let (verdict, findings) = match &found.cut {
        _ if !found.errors.is_empty() => {
            reasons.retain(|_| checks.thorough);
            (Verdict::Violated, [found.errors.clone(), reasons].concat())
        }
        _ if !found.is_settled() || !reasons.is_empty() => (Verdict::Unknown, reasons),
        Some(cut) => (Verdict::Bounded, vec![cut.clone()]),
        None => (Verdict::Proved, Vec::new()),
    };
    let mut outcome = Outcome {
        kind: Kind::Machines,
        instances: instances(ensemble),
        states: Some(found.states),
        verdict,
        grounds: match verdict {
            Verdict::Bounded => {
                format!("in the runs that need no more than {} places in a queue", checks.queue)
            }
            Verdict::Proved => found.grounds.clone(),
            _ => String::new(),
        },
        findings: [findings, notes.warnings.clone(), coverage::warnings(ensemble, &found)].concat(),
        assumptions: notes
            .assumptions
            .iter()
            .cloned()
            .chain(assumptions(ensemble, checks, &found))
            .collect(),
        reach: coverage::reach(ensemble, &found),
        timed_out: found.timed_out,
        ..Outcome::unknown(Some((ensemble.id.clone(), ensemble.name.clone())), None)
    };
    let vacuous = if verdict == Verdict::Proved { vacuous(ensemble, checks) } else { Vec::new() };
    for rule in ensemble.rules.iter().map(|own| &own.written) {
        let warning = written::vacuous(rule);
        let is_vacuous = vacuous.iter().any(|own| own.topic == warning.topic);
        outcome.findings.extend(is_vacuous.then_some(warning));
        outcome.evidence.extend(written::evidence(rule, Some(verdict.of_part()), is_vacuous));
    }
    outcome.arrange_findings(file);
    Ok(outcome)
}

/// A finding for each rule whose trigger no run comes to.
fn vacuous(ensemble: &Ensemble, checks: &Checks) -> Vec<Finding> {
    let possible = |rule: &Rule| {
        let (trigger, _) = rule.written.trigger.clone()?;
        Some(Rule { formula: Formula::True.until(Runs::Some, trigger), ..rule.clone() })
    };
    let rules: Vec<Rule> = ensemble.rules.iter().filter_map(possible).collect();
    if rules.is_empty() {
        return Vec::new();
    }
    let ensemble = Ensemble { rules, ..ensemble.clone() };
    Examination::of(&Subject::new(&ensemble, checks, false), true).errors
}

/// It proves what holds whatever prose changes, and reports a fault that shows when prose changes nothing.
fn examined(subject: &Subject) -> Examination {
    let mut found = Examination::of(subject, true);
    if found.has_prose && found.wants_more() && !found.is_settled() {
        let mut errors = Examination::of(subject, false).errors;
        // A loop whose guard prose may change can be left.
        errors.retain(|error| {
            !matches!(error.code, Code::Deadlock | Code::Livelock)
                && error.counterexample.as_ref().is_some_and(|run| run.repeats_from.is_none())
                && (error.code != Code::Temporal || subject.is_invariant(error))
                && found.errors.iter().all(|known| !known.is_same_as(error))
        });
        found.errors.append(&mut errors);
    }
    found
}

/// A verdict must hold whether a transition without a guard is always open, or means `else`.
fn settle_missing_guards(found: &mut Examination, as_else: Examination) {
    let is_sure = |error: &Finding| as_else.errors.iter().any(|other| other.code == error.code);
    let doubted: Vec<Finding> = found.errors.extract_if(.., |error| !is_sure(error)).collect();
    let only_if = |error: Finding, condition: &str| {
        let message =
            format!("{}, but only if a transition without a guard {condition}", error.message);
        Finding { code: Code::MissingGuard, severity: Severity::Unknown, message, ..error }
            .help(UNGUARDED_HELP)
    };
    found
        .doubted
        .extend(doubted.into_iter().map(|error| only_if(error, "is taken while another is open")));
    found.doubted.extend(if as_else.errors.is_empty() {
        as_else.reasons()
    } else {
        as_else.doubted
    });
    let is_new = |error: &Finding| found.errors.iter().all(|known| !known.is_same_as(error));
    // The run is one of the other reading, so the command that is shown with it would not repeat it.
    let without_run = |error: Finding| Finding { counterexample: None, ..error };
    found.doubted.extend(
        as_else
            .errors
            .into_iter()
            .filter(is_new)
            .map(|error| only_if(without_run(error), "means `else`")),
    );
    found.cut = found.cut.take().or(as_else.cut);
    found.timed_out |= as_else.timed_out;
}

/// Where the shared variables can have no first values, there is no run, and everything would hold.
fn exclude_vacuity(ensemble: &Ensemble, checks: &Checks) -> Result<(), Diagnostic> {
    let types =
        ensemble.shared.iter().map(|(var, ty)| ty.admits(var.term()).both(&var.has_value()));
    let valid =
        Term::and(types.chain(ensemble.invariants.iter().map(|own| own.condition.is_true())));
    if valid.is(true) || crate::solver::Prover::new(checks.effort).find(&valid).example().is_some()
    {
        return Ok(());
    }
    let message =
        "no first values were found that meet the types and invariants of the shared variables";
    Err(Diagnostic::new(message)
        .help("check the invariants against each other and against the types"))
}

fn assumptions(ensemble: &Ensemble, checks: &Checks, found: &Examination) -> Vec<Assumption> {
    let mut all = findings::unlisted_outside_events(ensemble);
    let mut add = |about, text: &str| all.push(Assumption { about, text: text.to_owned() });
    let is_complete = |chart: &crate::program::machines::Chart| {
        let mut seen = crate::logic::Set::default();
        let mut prose = chart.segments.rows().filter(|own| own.guard == Guard::Prose);
        prose.any(|own| {
            chart.vertices[own.source].kind != VertexKind::State
                || !seen.insert((own.source, &own.triggers))
        })
    };
    if ensemble.instances.rows().any(|own| is_complete(&own.chart)) {
        add(
            Assumed::CompleteDecision,
            "of the guards in prose at a choice, or of several for an event that no outer state takes, one holds",
        );
    }
    if found.has_prose {
        add(
            Assumed::WayOut,
            "a cycle is left at some time if prose on it may change what its guards read",
        );
    }
    if checks.quiet {
        add(
            Assumed::OutsideSignal,
            "an outside event comes only when no machine has anything else to do",
        );
    }
    if ensemble.rules.iter().any(|rule| examination::watch(&rule.formula).is_none()) {
        let text = "for the rules, a run that can leave a cycle does so at some time, and an outside event comes";
        add(Assumed::WayOut, text);
    }
    all
}
