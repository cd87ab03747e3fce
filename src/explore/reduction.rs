//! Which of the steps on offer need to be tried: stubborn sets (Valmari), for any kind of system.
//!
//! A set is stubborn if nothing that can happen without it conflicts with it. Trying only its steps
//! keeps every final state, deadlock and fault, provided that no cycle puts the others off for ever.
//! Each search sees to that itself.

use super::conflicts::{Cause, Conflicts, Interference};
use crate::logic::{OrderedSet, Set};
use crate::system::Behaviour;

/// What a search must keep, and what it knows of the data.
pub trait Concern<S> {
    /// Those of `Interference`, and any others whose order with `step` the search could notice.
    fn conflicts(&mut self, step: S) -> Conflicts<S>;

    /// Whether the actor of `step` is sure to move. Without such a step a run might wrongly seem stuck.
    fn is_key(&mut self, step: S) -> bool;

    /// Whether `step` may only be tried together with all that are on offer.
    fn is_barred(&self, step: S) -> bool;

    /// Whether two steps that share a variable give the same state, and fail alike, in either order.
    fn commute(&mut self, _: S, _: S) -> bool {
        false
    }
}

/// The smallest stubborn set that grows from one of the `keys`, or the first that has a single actor.
/// With `None`, all the `offered` steps must be tried. `work` counts the steps that are looked at.
pub fn stubborn_set<B: Behaviour>(
    system: &B,
    control: &B::Control,
    offered: &[B::Step],
    keys: &[B::Step],
    concern: &mut impl Concern<B::Step>,
    work: &mut usize,
) -> Option<Vec<B::Step>> {
    let has_one_actor = |steps: &[B::Step]| {
        let actors = || steps.iter().map(|&step| system.actor(step));
        actors().zip(actors().skip(1)).all(|(actor, next)| actor == next)
    };
    if has_one_actor(offered) {
        return None;
    }
    let mut growth = Growth { system, control, offered, concern, tried: Set::default(), work };
    let mut best: Option<Vec<B::Step>> = None;
    for &key in keys {
        if !growth.concern.is_key(key) {
            continue;
        }
        if let Some(set) = growth.closure(key) {
            if has_one_actor(&set) {
                return Some(set);
            }
            if best.as_ref().is_none_or(|best| set.len() < best.len()) {
                best = Some(set);
            }
        }
        growth.tried.insert(key);
    }
    best
}

struct Growth<'a, B: Behaviour, C> {
    system: &'a B,
    control: &'a B::Control,
    offered: &'a [B::Step],
    concern: &'a mut C,
    /// A set that has one of these keys would be no smaller than that key's own.
    tried: Set<B::Step>,
    work: &'a mut usize,
}

impl<B: Behaviour, C: Concern<B::Step>> Growth<'_, B, C> {
    fn closure(&mut self, key: B::Step) -> Option<Vec<B::Step>> {
        let (mut set, mut at) = (OrderedSet::default(), 0);
        // The conflicts of members with steps that are not on offer yet.
        let mut later = Vec::new();
        self.add(&mut set, key)?;
        loop {
            while let Some(&member) = set.get_index(at) {
                for &(other, cause) in self.concern.conflicts(member).iter() {
                    *self.work += 1;
                    if self.offered.binary_search(&other).is_err() {
                        later.push((member, other, cause));
                    } else if !set.contains(&other) && self.clash(member, other, cause) {
                        self.add(&mut set, other)?;
                    }
                }
                at += 1;
            }
            let members: Vec<B::Step> = set.iter().copied().collect();
            if later.is_empty() {
                return Some(members);
            }
            *self.work += self.system.step_count();
            let origins = self.system.origins(self.control, self.offered, &members);
            for &(member, other, cause) in &later {
                if let Some(origin) = origins[other]
                    && !set.contains(&origin)
                    && self.clash(member, other, cause)
                {
                    self.add(&mut set, origin)?;
                }
            }
            if set.len() == members.len() {
                return Some(members);
            }
            // To hold more steps brings none within reach.
            later.retain(|&(_, other, _)| origins[other].is_some());
        }
    }

    fn clash(&mut self, member: B::Step, other: B::Step, cause: Cause) -> bool {
        cause == Cause::Control || !self.concern.commute(member, other)
    }

    /// Gives `None` if no set with `step` is of any use.
    fn add(&self, set: &mut OrderedSet<B::Step>, step: B::Step) -> Option<()> {
        if self.tried.contains(&step) || self.concern.is_barred(step) {
            return None;
        }
        set.insert(step);
        Some(())
    }
}

/// The offered steps of the stubborn set that grows from `goal`. If steps that `may_happen` lead to
/// one of `goal`, they also do in an order that begins with one of these.
pub fn first_steps_towards<B: Behaviour>(
    system: &B,
    interference: &mut Interference<B::Step>,
    control: &B::Control,
    goal: Vec<B::Step>,
    may_happen: impl Fn(B::Step) -> bool,
) -> Vec<B::Step> {
    let (mut set, mut offered, mut at) = (OrderedSet::from_iter(goal), Vec::new(), 0);
    while let Some(&step) = set.get_index(at) {
        let more = system.enablers(control, step).unwrap_or_else(|| {
            offered.push(step);
            interference.conflicts(system, step).iter().map(|(other, _)| *other).collect()
        });
        set.extend(more.into_iter().filter(|&other| may_happen(other)));
        at += 1;
    }
    offered
}
