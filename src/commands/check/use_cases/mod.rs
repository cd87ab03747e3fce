//! `check` on a set of use cases.

mod coverage;
mod examination;
mod faults;
mod mend;
mod rules;
mod subjects;

use self::examination::Examination;
use super::Checks;
use super::written::{self, Rulings};
use crate::base::Diagnostic;
use crate::base::text::{counted, joined};
use crate::commands::pairing::Selection;
use crate::logic::Set;
use crate::model::use_case::{CaseId, StepId, UseCases};
use crate::model::{Model, Origin};
use crate::outcome::{Assumed, Assumption, Behaviour, Code, Conclusion, Finding, Kind, Outcome};
use crate::program::{Names, WrittenRule};
use crate::system::use_cases::{Footprints, Schedule, cases_in};

const UNREAD: &str = "put annotations only in steps and in the names of branches, and tie each branch and each included use case to a step; docs/formats.md says how to settle the rest";

/// A finding about the element `id`, which stands on `line` of the file of `case`.
fn placed(
    finding: Finding,
    set: &UseCases,
    case: CaseId,
    id: &str,
    line: Option<usize>,
) -> Finding {
    let file = finding.file.clone().or_else(|| Some(set.cases[case].file.clone()));
    Finding { file, ..finding.at(id, line) }
}

fn behaviour<E>(set: &UseCases, conclusion: Conclusion<E>) -> Behaviour<E> {
    let warning = |own| Finding::from_diagnostic(Code::SuspiciousText, own);
    Behaviour {
        activity: (set.name.clone(), set.name.clone()),
        process: None,
        conclusion,
        warnings: set.warnings.iter().map(warning).collect(),
        assumptions: Vec::new(),
        reach: None,
        timed_out: false,
    }
}

/// What is said of a set that has no meaning here.
pub fn refused(set: &UseCases, reasons: Vec<Finding>, file: &str) -> Outcome {
    Outcome { kind: Kind::UseCases, ..behaviour(set, Conclusion::<()>::Open(reasons)).shown(file) }
}

/// The set, unless only something else is asked for, and with `--activity`, its use cases of that name.
pub fn asked_for<'m>(
    model: &'m Model,
    selection: &Selection,
) -> Option<(&'m UseCases, Option<Vec<CaseId>>)> {
    let set = model.use_cases.as_ref()?;
    let Some(name) = &selection.activity else {
        return (selection.machine.is_none() && selection.process.is_none()).then_some((set, None));
    };
    let named =
        model.activities.iter().filter(|own| own.origin == Origin::UseCase && own.has_name(name));
    let ids: Set<&str> = named.map(|own| own.id.as_str()).collect();
    let cases: Vec<CaseId> =
        set.cases.ids().filter(|&own| ids.contains(set.cases[own].id.as_str())).collect();
    (!cases.is_empty()).then_some((set, Some(cases)))
}

/// With `only`, it checks just the loops of those use cases and the subjects of their tags, in the whole set.
pub fn check_set(
    set: &UseCases,
    only: Option<&[CaseId]>,
    written: &[&WrittenRule],
    checks: &Checks,
    file: &str,
) -> Result<Outcome, Vec<Diagnostic>> {
    if !set.errors.is_empty() {
        return Err(set.errors.clone());
    }
    let (footprints, schedule) = (Footprints::new(set), Schedule::new(set));
    if schedule.members.is_clear() {
        let error = Diagnostic::new("no use case is primary, so none ever starts").in_file(file);
        return Err(error.help("remove `Primary: false` from those that a user starts").into());
    }
    let mut tags = subjects::unknown_tags(set, &checks.templates)?;
    tags.extend(subjects::unused_groups(set, &checks.templates));
    tags.extend(subjects::tags_in_prose(set, &checks.templates));
    let unread = set.cases.iter().flat_map(|(id, case)| {
        case.unread.iter().map(move |own| {
            let message = format!("use case `{}` {}, which has no meaning here", case.id, own.what);
            placed(
                Finding::new(Code::Unsupported, message).help(UNREAD),
                set,
                id,
                &case.id,
                case.line,
            )
        })
    });
    let unread: Vec<Finding> = unread.collect();
    if !unread.is_empty() {
        return Ok(refused(set, unread, file));
    }
    let mut found = Examination::new(set, &footprints, &schedule, checks);
    let asked = only.map(|cases| footprints.parts(cases.iter().copied()));
    let is_asked =
        |step: &StepId| asked.as_ref().is_none_or(|own| own.contains(&set.steps[*step].case));
    found.loops(&is_asked);
    let subjects = subjects::subjects(set, &checks.templates);
    subjects.iter().filter(|own| own.letters.keys().any(is_asked)).for_each(|own| found.rules(own));
    let mut rulings = Rulings::default();
    let names = std::cell::LazyCell::new(|| Names::of_set(set));
    for rule in written {
        found.written_rule(rule, &names.letters_of_steps(rule), &mut rulings);
    }
    found.close();
    let runs = footprints.parts(cases_in(&schedule.members));
    let (reach, dead) = coverage::coverage(set, &runs, &found.survey);
    let (states, rules, proofs) = (found.effort.states, found.checked, found.proofs);
    let mut behaviour = behaviour(set, Conclusion::new(found.errors, found.reasons, Some(proofs)));
    behaviour.warnings.extend(tags.into_iter().chain(dead).chain(found.undecided));
    behaviour.reach = matches!(behaviour.conclusion, Conclusion::Holds(_)).then_some(reach);
    if rules > 0 && coverage::has_loop(set) {
        let text = "for the rules, a run that can leave a loop does so at some time".to_owned();
        behaviour.assumptions.push(Assumption { about: Assumed::WayOut, text });
    }
    let is_proved = matches!(behaviour.conclusion, Conclusion::Holds(_));
    let grounds = if is_proved { grounds(set, only, checks.each, rules) } else { String::new() };
    let mut outcome =
        Outcome { kind: Kind::UseCases, states: Some(states), grounds, ..behaviour.shown(file) };
    let is_used = |tag: &str| {
        only.is_none() && set.steps.rows().flat_map(|own| &own.tags).any(|(name, _)| name == tag)
    };
    outcome.evidence = written::of_templates(&checks.templates, &is_used, outcome.verdict);
    rulings.apply(&mut outcome, file);
    Ok(outcome)
}

/// What a proof covers.
fn grounds(set: &UseCases, only: Option<&[CaseId]>, each: bool, rules: usize) -> String {
    let mut scope = match each {
        true => "where each primary use case runs with its predecessors alone".to_owned(),
        false => "in any order".to_owned(),
    };
    if let Some(cases) = only {
        let ids = joined(cases.iter().map(|&case| format!("`{}`", set.cases[case].id)), ", ");
        scope += &format!(", but only for the loops and the tags of {ids}");
    }
    if rules > 0 {
        format!("{scope} ({})", counted(rules, "rule"))
    } else if set.steps.rows().all(|step| step.tags.is_empty()) {
        format!("{scope}; no step has a tag, so no rule applies")
    } else {
        format!("{scope}; no rule applies")
    }
}
