//! Critical sections: the steps between the accept of a signal that serves as a lock, and its send.
//!
//! Where no other step can tell that a section takes time, it is as good as one step (Lipton). If two
//! such sections commute, it does not matter which of them gets the lock first.

use super::change::Change;
use super::conflicts::Cause;
use super::dependence::{Dependence, Section};
use crate::logic::{Map, OrderedSet, Set, Term, Var};
use crate::solver::Prover;
use crate::system::{Clears, Concurrency, Net, PlaceId, TransitionId};

/// The steps that may be looked at for one section, each as often as there are ways to it.
const MOST_STEPS: usize = 100;

impl Section {
    /// Where its token is while it holds the lock.
    fn places<'s>(&'s self, net: &'s Net) -> impl Iterator<Item = PlaceId> + 's {
        self.steps.iter().skip(1).flat_map(|&step| &net.transitions[step].takes).copied()
    }
}

/// Tells `dependence` of the sections that are as good as one step, so that those which commute take one order.
pub fn find_sections(dependence: &mut Dependence, prover: &mut Prover) {
    let net = dependence.net;
    let (concurrency, mut all) =
        (std::cell::LazyCell::new(|| Concurrency::of(net)), Map::default());
    for lock in
        net.places.ids().filter(|&own| net.is_signal(own) && net.places[own].takers.len() > 1)
    {
        let accepts = net.places[lock].takers.iter();
        let mut sections: Vec<_> =
            accepts.filter_map(|&accept| section(dependence, prover, lock, accept)).collect();
        let Some(concurrency) = (sections.len() > 1).then(|| concurrency.as_ref()).flatten() else {
            continue;
        };
        let held: Set<_> = sections.iter().flat_map(|own| own.places(net)).chain([lock]).collect();
        if held.iter().any(|&place| concurrency.beside(place).any(|other| held.contains(&other))) {
            continue;
        }
        let excluded = sections.iter().flat_map(|own| &own.steps).chain(&net.places[lock].takers);
        let excluded: Set<_> = excluded.copied().collect();
        sections.retain(|own| is_atomic(dependence, prover, concurrency, own, &excluded));
        let scratch = scratch(net, &sections);
        for own in sections {
            all.extend(
                own.steps
                    .first()
                    .copied()
                    .map(|accept| (accept, Section { scratch: scratch.clone(), ..own })),
            );
        }
    }
    dependence.set_sections(all);
}

/// What follows `accept`, if every way from it sends the lock without waiting, and no other way leads into it.
fn section(
    dependence: &mut Dependence,
    prover: &mut Prover,
    lock: PlaceId,
    accept: TransitionId,
) -> Option<Section> {
    let (net, mut steps) = (dependence.net, Vec::new());
    let change = up_to_send(dependence, prover, lock, accept, &mut steps)?;
    let section = Section { lock, steps: steps.into_iter().collect(), change, scratch: Vec::new() };
    let is_closed = section
        .places(net)
        .flat_map(|own| &net.places[own].givers)
        .all(|own| section.steps.contains(own));
    (is_closed && net.transitions[accept].takes.len() == 2).then_some(section)
}

fn up_to_send(
    dependence: &mut Dependence,
    prover: &mut Prover,
    lock: PlaceId,
    id: TransitionId,
    steps: &mut Vec<TransitionId>,
) -> Option<Change> {
    let (net, step) = (dependence.net, &dependence.net.transitions[id]);
    let is_plain =
        step.unless.is_empty() && step.clears == Clears::Places(Vec::new()) && step.doubt.is_none();
    steps.push(id);
    let own = Change::of(step).filter(|_| is_plain && steps.len() <= MOST_STEPS)?;
    let place = match *step.gives.as_slice() {
        [next, signal] if signal == lock && net.holds_tokens(next) => return Some(own),
        [next] if net.holds_tokens(next) => next,
        _ => return None,
    };
    let flows = &net.places[place].takers;
    let guards = dependence.guards(flows, prover);
    if !guards.total
        || !guards.exclusive
        || flows.iter().any(|&own| net.transitions[own].takes != [place])
    {
        return None;
    }
    let mut rest: Option<Change> = None;
    for &flow in flows {
        let change = up_to_send(dependence, prover, lock, flow, steps)?;
        rest = Some(match rest {
            Some(others) => change.or_else(&net.transitions[flow].guard, &others),
            None => change,
        });
    }
    let defined = Term::and(flows.iter().map(|&flow| net.transitions[flow].guard.is_defined()));
    Some(own.then(&rest?.requiring(&defined)))
}

/// Whether each step commutes with all that can happen beside the section, or while it waits for the lock.
/// The `excluded` steps need the lock themselves.
fn is_atomic(
    dependence: &mut Dependence,
    prover: &mut Prover,
    concurrency: &Concurrency,
    section: &Section,
    excluded: &Set<TransitionId>,
) -> bool {
    let net = dependence.net;
    let places = section.steps.iter().flat_map(|&step| &net.transitions[step].takes);
    let places: Vec<PlaceId> = places.copied().filter(|&place| place != section.lock).collect();
    let beside: Set<PlaceId> = places.iter().flat_map(|&place| concurrency.beside(place)).collect();
    let may_happen = |other: TransitionId| {
        let own = &net.transitions[other];
        !excluded.contains(&other)
            && own.takes.iter().all(|place| beside.contains(place) || places.contains(place))
            && !places.iter().all(|place| own.unless.contains(place))
    };
    section.steps.iter().all(|&step| {
        let conflicts = dependence.related(step);
        let mut rivals = conflicts.iter().filter(|(other, _)| may_happen(*other));
        rivals.all(|&(other, cause)| {
            cause == Cause::Data && dependence.clash(step, other, prover).is_none()
        })
    })
}

/// The locals that only the `sections` read, and only after they have set them.
fn scratch(net: &Net, sections: &[Section]) -> Vec<Var> {
    let inside: Set<_> = sections.iter().flat_map(|own| &own.steps).collect();
    let outside = net.transitions.iter().filter(|(id, _)| !inside.contains(id));
    let mut read: Set<Var> = outside.flat_map(|(_, step)| step.read()).collect();
    read.extend(net.process.variables.iter().map(|variable| variable.current.clone()));
    let written: OrderedSet<&Var> = sections.iter().flat_map(|own| &own.change.written).collect();
    let is_scratch = |var: &&Var| {
        var.flagged().is_none()
            && !read.contains(*var)
            && !sections.iter().any(|own| own.change.depends_on(var))
    };
    written.into_iter().filter(is_scratch).cloned().collect()
}
