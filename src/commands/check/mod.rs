//! `check` and `trace`: what can be said of a diagram without a specification.

mod examination;
mod findings;
mod replay;
mod temporal;

use self::examination::{Examination, Gap};
use crate::base::{Diagnostic, Table};
use crate::commands::{Selection, Subject, subjects};
use crate::logic::{OrderedMap, Set};
use crate::model::{Activity, Origin};
use crate::outcome::{Code, Finding, Outcome, Reach, Report, Severity, Verdict};
use crate::prove::activity::verify_net;
use crate::prove::{Method, Options, Progress};
use crate::sofl::Entry;
use crate::system::{Context, Net, PlaceKind, Role, Template, TransitionId, Unguarded, lower};

#[derive(Clone, Debug)]
pub struct Checks {
    /// Beside the built-in ones.
    pub templates: Vec<Template>,
    pub queue: usize,
    pub bitstate: bool,
    pub effort: f64,
    /// Only tests turn the reductions off.
    pub reduces: bool,
    pub progress: Progress,
}

impl Default for Checks {
    fn default() -> Self {
        Self {
            templates: Vec::new(),
            queue: 8,
            bitstate: false,
            effort: 1.0,
            reduces: true,
            progress: Progress::default(),
        }
    }
}

type Nets<'a> = Vec<(Subject<'a>, Net)>;

/// The activities to explore, and the names of those that no diagram shows. A callee is explored in its calls,
/// since on its own it could get values that no caller passes.
pub(super) fn outermost<'a>(
    context: Context<'a>,
    selection: &Selection,
) -> Result<(Nets<'a>, Vec<String>), Vec<Diagnostic>> {
    let all = subjects(context, selection)?;
    let best = all.iter().map(|subject| subject.activity.origin).min();
    let (chosen, others): (Vec<_>, Vec<_>) = all
        .into_iter()
        .partition(|subject| Some(subject.activity.origin) == best || subject.contract.is_some());
    let mut nets: Vec<_> = chosen
        .into_iter()
        .map(|subject| (subject, lower(context, subject.activity, subject.process())))
        .collect();
    let callees = |by_any: bool| -> Set<String> {
        nets.iter()
            .filter(|(_, net)| by_any || net.is_understood())
            .flat_map(|(_, net)| net.notes.callees.clone())
            .collect()
    };
    let (covered, called) = (callees(false), callees(true));
    nets.retain(|(subject, _)| {
        subject.contract.is_some() || !covered.contains(&subject.activity.id)
    });
    let undrawn = others
        .iter()
        .map(|subject| subject.activity)
        .filter(|activity| activity.origin == Origin::Undrawn && !called.contains(&activity.id));
    Ok((nets, undrawn.map(|activity| activity.name.clone()).collect()))
}

pub fn check(
    context: Context,
    selection: &Selection,
    checks: &Checks,
) -> Result<Report, Vec<Diagnostic>> {
    let checks = &Checks {
        templates: [Template::built_in()?, checks.templates.clone()].concat(),
        ..checks.clone()
    };
    let (nets, unpaired) = outermost(context, selection)?;
    let (mut results, mut errors) = (Vec::new(), Vec::new());
    let some_start = nets.iter().any(|(_, net)| net.notes.errors.is_empty());
    for (subject, mut net) in nets {
        checks.progress.set(&subject.activity.name);
        // A sketch among finished diagrams is no reason to say nothing of those.
        if some_start && net.start.places().next().is_none() {
            let unstarted: Vec<_> = net
                .notes
                .errors
                .drain(..)
                .map(|error| Finding::from_diagnostic(Code::Unsupported, &error))
                .collect();
            net.notes.findings = unstarted;
        }
        match check_activity(context, subject, net.sliced(context.model), checks) {
            Ok(outcome) => results.push(outcome),
            Err(own) => errors.extend(own),
        }
    }
    if errors.is_empty() {
        Ok(Report { results, unpaired, solver: crate::solver::version() })
    } else {
        Err(errors)
    }
}

fn check_activity(
    context: Context,
    subject: Subject,
    net: Net,
    checks: &Checks,
) -> Result<Outcome, Vec<Diagnostic>> {
    let activity = subject.activity;
    if !net.notes.errors.is_empty() {
        return Err(net.notes.errors);
    }
    let vacuity = subject
        .contract
        .filter(|(_, process)| !process.valid_inputs().is(true))
        .map(|(entry, process)| {
            let mut prover = crate::solver::Prover::new(checks.effort);
            prover.assume(&process.valid_inputs());
            crate::prove::contract::exclude_vacuity(process, entry, &mut prover)
        })
        .transpose()?;
    let mut outcome = Outcome::unknown(
        Some((activity.id.clone(), activity.name.clone())),
        subject.contract.map(|(entry, _)| entry.name.clone()),
    );
    outcome.findings =
        [net.notes.findings.clone(), temporal::unknown_tags(&net, activity, &checks.templates)]
            .concat();
    outcome.findings.extend(vacuity.flatten());
    if net.is_understood() {
        let (mut found, net) = examined(context, activity, net, checks);
        if found.errors.iter().any(|(_, rests_on_guess)| *rests_on_guess) {
            let settled = Context { unguarded: Unguarded::Else, ..context };
            let net = lower(settled, activity, subject.process()).sliced(context.model);
            found.settle(examined(settled, activity, net, checks).0);
        }
        outcome.findings.extend(findings::warnings(&net, &found));
        outcome.reach = Some(reach(&net, &found.fired)).filter(|_| found.errors.is_empty());
        outcome.findings.extend(found.errors.iter().map(|(finding, _)| finding.clone()));
        if found.errors.is_empty() {
            outcome
                .findings
                .extend(found.gaps.iter().map(|gap| findings::of_gap(&net, gap, &found, checks)));
            outcome.findings.append(&mut found.advice);
        }
        (outcome.assumptions, outcome.timed_out) = (found.assumptions, found.timed_out);
    }
    conclude(&mut outcome, &context.model.file);
    Ok(outcome)
}

/// Gives the verdict that the findings amount to.
pub(super) fn conclude(outcome: &mut Outcome, file: &str) {
    outcome.findings.sort_by_key(|finding| finding.severity);
    for finding in &mut outcome.findings {
        finding.file.get_or_insert_with(|| file.to_owned());
    }
    outcome.verdict = match outcome.findings.first().map(|finding| finding.severity) {
        Some(Severity::Error) => Verdict::Violated,
        Some(Severity::Unknown) => Verdict::Unknown,
        _ => Verdict::Proved,
    };
}

/// Searches the net. Where a loop's data had to be forgotten, the prover of loops fills the gaps, or else a deeper search.
fn examined(
    context: Context,
    activity: &Activity,
    mut net: Net,
    checks: &Checks,
) -> (Examination, Net) {
    const DEEPER: usize = 20;
    let mut found = Examination::of(&net, checks, 1);
    if found.is_exact || !found.errors.is_empty() || found.gaps.is_empty() {
        return (found, net);
    }
    let entry = Entry {
        name: net.name.clone(),
        place: Diagnostic::default(),
        process: Ok(net.process.clone()),
        warnings: Vec::new(),
    };
    let options = Options {
        solver: Method::Z3,
        unroll: 10,
        max_paths: 0,
        effort: checks.effort,
        ..Options::default()
    };
    let mut advice = Vec::new();
    if found.gaps.iter().any(|gap| matches!(gap, Gap::Safety | Gap::Ending)) {
        let process = net.process.clone();
        let Ok((proof, back)) = verify_net(context, net, activity, &entry, &options) else {
            return (found, lower(context, activity, Some(&process)).sliced(context.model));
        };
        net = back;
        found.gaps.retain(|gap| {
            !matches!(
                (gap, proof.verdict),
                (Gap::Safety, Verdict::Proved | Verdict::Partial) | (Gap::Ending, Verdict::Proved)
            )
        });
        found.timed_out |= proof.timed_out;
        for finding in proof.findings {
            match finding.code {
                Code::EndlessLoop if net.elements.rows().all(|element| element.is_meant_to_end) => {
                    found.errors.push((Finding { code: Code::Livelock, ..finding }, false))
                }
                Code::Deadlock | Code::StuckDecision | Code::Undefined | Code::Unassigned => {
                    found.errors.push((finding, false))
                }
                Code::MissingVariant | Code::MissingInvariant => advice.push(finding),
                _ => {}
            }
        }
    }
    if found.errors.is_empty() && !found.gaps.is_empty() {
        let deeper = Examination::of(&net, checks, DEEPER);
        found = if deeper.gaps.is_empty() || !deeper.errors.is_empty() {
            deeper
        } else {
            Examination { advice, ..found }
        };
    }
    (found, net)
}

/// The actions, those of callees too, and the flows of the activity that none of the steps that `happen` passes.
pub(super) fn reach(net: &Net, happens: &Table<TransitionId, bool>) -> Reach {
    let mut all: [OrderedMap<&str, (String, bool)>; 2] = Default::default();
    let [actions, flows] = &mut all;
    for (id, step) in net.transitions.iter().filter(|(_, step)| step.role == Role::Action) {
        let element = &net.elements[step.element];
        actions.entry(&element.id).or_insert_with(|| (element.label.clone(), false)).1 |=
            happens[id];
    }
    for place in net.places.rows() {
        if let (PlaceKind::Flow(id, _), Some((_, from))) =
            (&place.kind, place.link.and_then(|link| net.skeleton.links[link].from))
        {
            let from = &net.elements[crate::base::Id::new(from.index())];
            flows.insert(
                id,
                (format!("{} > {}", from.label, net.elements[place.before].label), false),
            );
        }
    }
    for id in net.transitions.ids().filter(|&id| happens[id]).flat_map(|id| net.flows_of(id)) {
        flows.entry(id).and_modify(|(_, reached)| *reached = true);
    }
    Reach {
        totals: all.each_ref().map(OrderedMap::len),
        missed: all.map(|all| {
            all.into_iter()
                .filter(|(_, (_, reached))| !reached)
                .map(|(id, (name, _))| (id.to_owned(), name))
                .collect()
        }),
    }
}
