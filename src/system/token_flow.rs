//! The behaviour of a net: what its steps have to do with each other.

use super::behaviour::{Behaviour, Use};
use super::net::{Marking, Net, PlaceId, TransitionId};
use crate::base::Table;
use crate::logic::{Map, OrderedSet, Set, Var};
use crate::program::Statement;

pub struct TokenFlow<'n> {
    net: &'n Net,
    /// The steps that need the place to be empty, or that empty it.
    watchers: Table<PlaceId, Vec<TransitionId>>,
}

impl<'n> TokenFlow<'n> {
    pub fn new(net: &'n Net) -> Self {
        let mut watchers = Table::filled(net.places.len(), Vec::new());
        for (id, step) in net.transitions.iter() {
            for &place in step.unless.iter().chain(step.cleared()) {
                watchers[place].push(id);
            }
        }
        Self { net, watchers }
    }

    pub fn is_watched(&self, place: PlaceId) -> bool {
        !self.watchers[place].is_empty()
    }

    /// The steps that may take a token out of `place`, unless they end the whole run.
    pub fn removers(&self, place: PlaceId) -> Vec<TransitionId> {
        [&self.net.places[place].takers[..], &self.watchers[place]].concat()
    }
}

impl Behaviour for TokenFlow<'_> {
    type Control = Marking;
    type Step = TransitionId;
    type Actor = Option<PlaceId>;

    fn step_count(&self) -> usize {
        self.net.transitions.len()
    }

    fn start(&self) -> Marking {
        self.net.start.clone()
    }

    fn offered(&self, marking: &Marking) -> Vec<TransitionId> {
        self.net.offered(marking)
    }

    fn after(&self, marking: &Marking, step: TransitionId) -> Marking {
        self.net.fire(marking, step)
    }

    fn actor(&self, step: TransitionId) -> Option<PlaceId> {
        self.net.transitions[step].takes.first().copied()
    }

    fn uses(&self, step: TransitionId) -> Vec<(Var, Use)> {
        let (step, mut uses) = (&self.net.transitions[step], Vec::new());
        for statement in &step.statements {
            match statement {
                Statement::Choose { vars, such_that, skip }
                    if such_that.is(true) && skip.is(false) =>
                {
                    uses.extend(vars.iter().map(|(var, ty)| (var.clone(), Use::Renews(ty.clone()))))
                }
                _ => uses
                    .extend(statement.written().into_iter().map(|var| (var.clone(), Use::Writes))),
            }
        }
        uses.extend(step.read().into_iter().map(|var| (var, Use::Reads)));
        uses
    }

    /// An activity final takes every step off offer. What that can hide is left to each search.
    fn rivals(&self, step: TransitionId) -> OrderedSet<TransitionId> {
        let (places, step) = (&self.net.places, &self.net.transitions[step]);
        let emptied = step.takes.iter().chain(step.cleared());
        let unwanted = step.unless.iter().chain(step.cleared());
        let changed = step.gives.iter().chain(&step.takes);
        let mut rivals = OrderedSet::default();
        rivals.extend(emptied.flat_map(|&place| &places[place].takers));
        rivals.extend(unwanted.flat_map(|&place| &places[place].givers));
        rivals.extend(changed.flat_map(|&place| &self.watchers[place]));
        rivals
    }

    fn enablers(&self, marking: &Marking, step: TransitionId) -> Option<Vec<TransitionId>> {
        let step = &self.net.transitions[step];
        if let Some(&empty) = step.takes.iter().find(|&&place| !marking.has(place)) {
            return Some(self.net.places[empty].givers.clone());
        }
        let full = step.unless.iter().find(|&&place| marking.has(place))?;
        Some(self.removers(*full))
    }

    fn origins(
        &self,
        marking: &Marking,
        offered: &[TransitionId],
        held: &[TransitionId],
    ) -> Table<TransitionId, Option<TransitionId>> {
        let net = self.net;
        let kept: Set<PlaceId> =
            held.iter().flat_map(|&step| &net.transitions[step].takes).copied().collect();
        let mut origins = Table::filled(net.transitions.len(), None);
        let mut filled = Table::<PlaceId, bool>::filled(net.places.len(), false);
        marking.places().for_each(|place| filled[place] = true);
        let mut emptied = Table::<PlaceId, bool>::filled(net.places.len(), false);
        let mut missing: Map<TransitionId, usize> = Map::default();
        let mut pending: Vec<_> = offered.iter().map(|&step| (step, step)).collect();
        while let Some((id, origin)) = pending.pop() {
            let step = &net.transitions[id];
            if origins[id].is_some()
                || held.contains(&id)
                || step.unless.iter().any(|place| kept.contains(place))
            {
                continue;
            }
            origins[id] = Some(origin);
            for &place in
                step.gives.iter().filter(|&&place| !std::mem::replace(&mut filled[place], true))
            {
                for &next in &net.places[place].takers {
                    let takes = &net.transitions[next].takes;
                    let unmarked = || takes.iter().filter(|&&place| !marking.has(place)).count();
                    let left = if takes.len() == 1 {
                        &mut 1
                    } else {
                        missing.entry(next).or_insert_with(unmarked)
                    };
                    *left = left.saturating_sub(1);
                    pending.extend((*left == 0).then_some((next, origin)));
                }
            }
            // A step that only waited for a place to empty may now be free.
            let left = step
                .takes
                .iter()
                .chain(step.cleared())
                .filter(|&&place| !std::mem::replace(&mut emptied[place], true));
            for &waiting in left.flat_map(|&place| &self.watchers[place]) {
                if net.transitions[waiting].takes.iter().all(|&place| filled[place]) {
                    pending.push((waiting, origin));
                }
            }
        }
        origins
    }
}
