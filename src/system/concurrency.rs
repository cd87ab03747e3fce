//! Which two places may hold tokens at once, whatever the data are. It needs no search of the states.
//!
//! A step may happen if each two of its places may be full together. What it gives is then beside
//! whatever may be beside all of those (after Kovalyov and Esparza). That errs only towards more pairs.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::net::{Clears, Net, PlaceId, TransitionId};
use crate::base::{Id, Table};

/// The table of pairs then takes 32 MB.
const MOST_PLACES: usize = 1 << 14;

pub struct Concurrency {
    /// A place is beside itself if it may hold two tokens.
    beside: Table<PlaceId, FixedBitSet>,
    filled: FixedBitSet,
}

impl Concurrency {
    /// There is none for a very large net.
    pub fn of(net: &Net) -> Option<Self> {
        let count = Some(net.places.len()).filter(|&count| count <= MOST_PLACES)?;
        let none = FixedBitSet::with_capacity(count);
        let mut this = Self { beside: Table::filled(count, none.clone()), filled: none.clone() };
        let mut changed = this.give(&net.start.0, &none);
        let mut is_waiting = Table::filled(net.transitions.len(), false);
        let mut waiting = VecDeque::new();
        loop {
            for &step in changed.drain(..).flat_map(|place| &net.places[place].takers) {
                if !std::mem::replace(&mut is_waiting[step], true) {
                    waiting.push_back(step);
                }
            }
            let Some(id) = waiting.pop_front() else { return Some(this) };
            is_waiting[id] = false;
            let step = &net.transitions[id];
            if step.clears != Clears::Everything
                && let Some(others) = this.left_by(net, id)
            {
                changed = this.give(&step.gives, &others);
            }
        }
    }

    /// Puts the `given` beside each other and the `others`. Gives the places for which that is news.
    fn give(&mut self, given: &[PlaceId], others: &FixedBitSet) -> Vec<PlaceId> {
        let mut changed = Vec::new();
        for (at, &place) in given.iter().enumerate() {
            let known = &self.beside[place];
            let mut new: Vec<PlaceId> = others.difference(known).map(PlaceId::new).collect();
            new.extend(given.iter().take(at).filter(|other| !known.contains(other.index())));
            if !self.filled.put(place.index()) || !new.is_empty() {
                changed.push(place);
            }
            for &other in &new {
                self.beside[place].insert(other.index());
                self.beside[other].insert(place.index());
            }
            changed.extend(new);
        }
        changed
    }

    /// The places in which `step` may leave tokens that were there before, unless it never happens.
    fn left_by(&self, net: &Net, step: TransitionId) -> Option<FixedBitSet> {
        let step = &net.transitions[step];
        let mut left = self.filled.clone();
        for (at, &place) in step.takes.iter().enumerate() {
            if !left.contains(place.index()) && !step.takes.iter().take(at).any(|&own| own == place)
            {
                return None;
            }
            left.intersect_with(&self.beside[place]);
        }
        step.unless.iter().chain(step.cleared()).for_each(|place| left.remove(place.index()));
        Some(left)
    }

    pub fn beside(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> {
        self.beside[place].ones().map(PlaceId::new)
    }

    /// The steps that may be on offer together with `step`, for other tokens.
    pub fn beside_step(&self, net: &Net, step: TransitionId) -> Vec<TransitionId> {
        let left = self.left_by(net, step).unwrap_or_default();
        let takers = left.ones().flat_map(|place| &net.places[PlaceId::new(place)].takers);
        let has_tokens = |other: &TransitionId| {
            net.transitions[*other].takes.iter().all(|place| left.contains(place.index()))
        };
        takers.copied().filter(has_tokens).collect()
    }

    pub fn may_happen(&self, net: &Net, step: TransitionId) -> bool {
        self.left_by(net, step).is_some()
    }

    /// Whether no place ever holds two tokens.
    pub fn is_safe(&self) -> bool {
        self.beside.iter().all(|(place, beside)| !beside.contains(place.index()))
    }

    /// The places that may be full when a run ends.
    pub fn left_over(&self, net: &Net) -> Vec<PlaceId> {
        let mut all = FixedBitSet::with_capacity(net.places.len());
        for (id, step) in net.transitions.iter() {
            let may_end = step.clears == Clears::Everything
                || !step.gives.iter().any(|&place| net.holds_tokens(place));
            if may_end && let Some(left) = self.left_by(net, id) {
                all.union_with(&left);
                all.extend(step.gives.iter().map(|place| place.index()));
            }
        }
        all.ones().map(PlaceId::new).collect()
    }
}
