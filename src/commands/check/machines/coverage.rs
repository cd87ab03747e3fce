//! The states and transitions that runs pass, and runs that pass them.

use super::super::Checks;
use super::attempt::Attempt;
use super::examination::{Examination, Subject};
use super::replay::{Replayed, replay};
use super::strategy::GLANCE;
use crate::exec::Taken;
use crate::explore::Inquiry;
use crate::explore::machines::{Others, Space};
use crate::logic::{OrderedMap, Set};
use crate::outcome::{Code, Counterexample, Finding, Reach};
use crate::program::machines::{Ensemble, Instance, InstanceId, Part, PartId, PartKind};

/// Each drawn state and transition once, with whether some instance passes it.
fn drawn<'e>(
    ensemble: &'e Ensemble,
    passed: &Set<(InstanceId, PartId)>,
) -> impl Iterator<Item = (&'e Instance, &'e Part, bool)> {
    let mut all = OrderedMap::default();
    for (id, instance) in ensemble.instances.iter() {
        for (at, part) in
            instance.chart.parts.iter().filter(|(_, own)| own.kind != PartKind::Pseudostate)
        {
            all.entry(&part.id).or_insert((instance, part, false)).2 |= passed.contains(&(id, at));
        }
    }
    all.into_values()
}

pub fn reach_of(ensemble: &Ensemble, passed: &Set<(InstanceId, PartId)>) -> Reach {
    let mut reach = Reach::default();
    let Reach { totals: [states, transitions], missed: [unreached, untaken] } = &mut reach;
    for (_, part, is_passed) in drawn(ensemble, passed) {
        let (total, missed) = match part.kind {
            PartKind::Transition => (&mut *transitions, &mut *untaken),
            _ => (&mut *states, &mut *unreached),
        };
        *total += 1;
        missed.extend((!is_passed).then(|| (part.id.clone(), part.name.clone())));
    }
    reach
}

pub fn reach(ensemble: &Ensemble, found: &Examination) -> Option<Reach> {
    (found.is_covered && found.errors.is_empty()).then(|| reach_of(ensemble, &found.passed))
}

pub fn warnings(ensemble: &Ensemble, found: &Examination) -> Vec<Finding> {
    let (mut findings, mut seen) = (Vec::new(), Set::default());
    for &(id, vertex) in &found.overlaps {
        let Instance { chart, name, .. } = &ensemble.instances[id];
        if let Some(part) = chart.vertices[vertex]
            .part
            .map(|own| &chart.parts[own])
            .filter(|own| seen.insert(&own.id))
        {
            let message = format!(
                "two transitions from {} of `{name}` can be open at once, and either may fire",
                part.description
            );
            findings.push(
                Finding::new(Code::OverlappingGuards, message)
                    .at(&part.id, part.line)
                    .help("make their guards exclude each other"),
            );
        }
    }
    if !found.errors.is_empty() || !found.doubted.is_empty() || found.has_open_faults() {
        return findings;
    }
    for (instance, part, _) in drawn(ensemble, &found.passed).filter(|(.., is_passed)| !is_passed) {
        let (code, verb, help) = match part.kind {
            PartKind::Transition => (
                Code::DeadTransition,
                "takes",
                super::findings::untaken_help(&instance.chart, part),
            ),
            _ => (Code::DeadNode, "reaches", "check the transitions that lead to it, or delete it"),
        };
        let message = format!("no run {verb} {} of `{}`", part.description, instance.name);
        findings.push(Finding::new(code, message).at(&part.id, part.line).help(help));
    }
    findings
}

/// Whether a transition can be taken.
pub enum Passage {
    /// A shortest run that ends with it, on which nothing goes wrong.
    Run(Box<Counterexample>),
    Never,
    NotFound,
}

/// For each transition of each instance.
pub fn runs_to_transitions(
    ensemble: &Ensemble,
    checks: &Checks,
) -> Vec<(InstanceId, PartId, Passage)> {
    let subject = &Subject::new(ensemble, checks, false);
    let of_instance = |(id, instance): (InstanceId, &Instance)| {
        let parts = instance.chart.parts.iter().filter(|(_, own)| own.kind == PartKind::Transition);
        parts.map(|(part, _)| (id, part, Passage::NotFound)).collect::<Vec<_>>()
    };
    let mut all: Vec<_> = ensemble.instances.iter().flat_map(of_instance).collect();
    let is_missing = |own: &Passage| matches!(own, Passage::NotFound);
    let search = |all: &mut Vec<(InstanceId, PartId, Passage)>, members, budget| {
        let view = Attempt::new(subject, members, Others::Frozen, Vec::new(), budget).view;
        let view = crate::explore::machines::View { doubts_prose: false, ..view };
        let inquiry = &mut Inquiry::new(checks.effort);
        let mut space = Space::new(
            (ensemble, &subject.plans, &subject.links),
            view,
            Vec::new(),
            inquiry,
            &|_| {},
        );
        while !space.is_grown() && !space.is_out_of_memory() && space.spent() < budget {
            space.grow(budget, 10_000);
        }
        let passages = space.passages();
        for (id, part, passage) in all.iter_mut().filter(|own| is_missing(&own.2)) {
            let run = |&suspect: &_| {
                let trail = space.trail_to(suspect)?;
                let Replayed { system, last } = replay(subject, &mut space, trail)?;
                let is_clean = matches!(last, Taken::Done)
                    && system.surprise.is_none()
                    && system.audit().is_none();
                (is_clean && system.passed.contains(part))
                    .then(|| Passage::Run(system.shown().into()))
            };
            *passage = passages
                .get(&(*id, *part))
                .into_iter()
                .flatten()
                .find_map(run)
                .unwrap_or(Passage::NotFound);
        }
    };
    search(&mut all, subject.everyone(), GLANCE);
    // A long search is worth it only for transitions that some run is known to take.
    let mut most = 2 * GLANCE;
    if all.iter().any(|own| is_missing(&own.2)) {
        let found = Examination::of(subject, true);
        let is_known = !found.has_open_faults() && found.cut.is_none() && found.errors.is_empty();
        most *= if is_known { 50 } else { 1 };
        for (id, part, passage) in all.iter_mut().filter(|own| is_known && is_missing(&own.2)) {
            if !found.passed.contains(&(*id, *part)) {
                *passage = Passage::Never;
            }
        }
    }
    for id in ensemble.instances.ids() {
        let near = subject.around(&subject.around(&[id]));
        if near.len() < subject.plans.len()
            && all.iter().any(|own| own.0 == id && is_missing(&own.2))
        {
            search(&mut all, near, 2 * GLANCE);
        }
    }
    if all.iter().any(|own| is_missing(&own.2)) {
        search(&mut all, subject.everyone(), (most as f64 * checks.effort) as usize);
    }
    all
}
