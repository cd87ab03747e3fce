//! What a search of `check` must keep when it leaves out orders of parallel steps.

use super::conflicts::{Cause, Conflicts, Interference};
use super::data::Reasoner;
use super::explorer::{Explorer, Search, Situation};
use super::reduction::{Concern, stubborn_set};
use super::regions::may_come_first;
use crate::base::Table;
use crate::logic::Map;
use crate::system::{
    Behaviour, Clears, Net, PlaceId, PlaceKind, TokenFlow, Transition, TransitionId,
};

impl Explorer<'_> {
    /// A small set of the `offered` steps that no other step can affect, if there is one.
    pub(super) fn stubborn(
        &mut self,
        state: &Situation,
        offered: &[TransitionId],
        keys: &[TransitionId],
        search: Search,
    ) -> Option<Vec<TransitionId>> {
        if !self.reduces || matches!(search, Search::Full) || offered.len() < 2 {
            return None;
        }
        let mut keys = keys.to_vec();
        keys.sort_unstable_by_key(|&key| self.order.rank[key]);
        let crowds = matches!(search, Search::Safety)
            && !(self.in_regions.is_some() && self.is_never_crowded());
        let Self { net, flow, data, interference, crowding, in_regions, work, .. } = self;
        let mut concern =
            Checking { net, flow, data, interference, crowding, state, search, crowds };
        if let Some(known) = in_regions {
            let mut concern = InRegion { checking: &mut concern, known };
            let set = stubborn_set(&*flow, &state.marking, offered, &keys, &mut concern, work);
            // Only the steps of one token are sure to be wiped out by the same interrupts.
            let has_one_token = |set: &Vec<TransitionId>| {
                set.iter().zip(set.iter().skip(1)).all(|(&a, &b)| flow.actor(a) == flow.actor(b))
            };
            if let Some(set) = set.filter(has_one_token) {
                return Some(set);
            }
        }
        stubborn_set(&*flow, &state.marking, offered, &keys, &mut concern, work)
    }
}

/// What a search must keep in one state.
struct Checking<'a, 'n> {
    net: &'n Net,
    flow: &'a TokenFlow<'n>,
    data: &'a mut Reasoner<'n>,
    interference: &'a mut Interference<TransitionId>,
    crowding: &'a mut Table<TransitionId, Option<Conflicts<TransitionId>>>,
    state: &'a Situation,
    search: Search<'a>,
    /// Whether it must see each way for tokens to gather.
    crowds: bool,
}

impl Concern<TransitionId> for Checking<'_, '_> {
    fn conflicts(&mut self, step: TransitionId) -> Conflicts<TransitionId> {
        if !self.crowds {
            return self.interference.conflicts(self.flow, step);
        }
        if let Some(known) = &self.crowding[step] {
            return known.clone();
        }
        let own = self.interference.conflicts(self.flow, step);
        let watched =
            self.net.transitions[step].takes.iter().filter(|&&place| self.fills_first(place));
        let givers = watched.flat_map(|&place| &self.net.places[place].givers);
        let all = own.iter().copied().chain(givers.map(|&giver| (giver, Cause::Control))).collect();
        self.crowding[step].insert(all).clone()
    }

    /// A step that may be open will do, since a state is split on a guard that could go either way.
    fn is_key(&mut self, step: TransitionId) -> bool {
        !self.net.escapes.contains(&step)
            && self.data.is_open(&self.state.data, step) != Some(false)
    }

    /// An activity final is in no set: whatever else happens first, the run can still end by it.
    fn is_barred(&self, step: TransitionId) -> bool {
        self.net.transitions[step].clears == Clears::Everything
            || matches!(self.search, Search::Orders(is_visible) if is_visible(step))
    }
}

impl Checking<'_, '_> {
    /// Whether `place` may be the first to be overfull. After a plain step, the flow before it could be as well.
    fn fills_first(&self, place: PlaceId) -> bool {
        let is_control =
            |place: PlaceId| matches!(self.net.places[place].kind, PlaceKind::Flow(_, true));
        let is_plain = |step: &Transition| {
            matches!(step.takes.as_slice(), &[before] if is_control(before) && !self.flow.is_watched(before))
                && step.gives.len() == 1
                && step.guard.is(true)
                && step.statements.is_empty()
                && step.cleared().is_empty()
        };
        matches!(self.net.places[place].kind, PlaceKind::Signal(_))
            || is_control(place)
                && !matches!(self.net.places[place].givers.as_slice(), &[only] if is_plain(&self.net.transitions[only]))
    }
}

/// The same, where a step need not mind the interrupts and the listeners of its region.
struct InRegion<'c, 'a, 'n> {
    checking: &'c mut Checking<'a, 'n>,
    known: &'c mut Map<(TransitionId, bool), Conflicts<TransitionId>>,
}

impl Concern<TransitionId> for InRegion<'_, '_, '_> {
    fn conflicts(&mut self, step: TransitionId) -> Conflicts<TransitionId> {
        let checking = &mut *self.checking;
        let known = self.known.entry((step, checking.crowds)).or_insert_with(|| {
            let all = checking.conflicts(step);
            let counts = |&(other, _): &(TransitionId, Cause)| {
                other == step || !may_come_first(checking.net, checking.data, step, other)
            };
            all.iter().copied().filter(counts).collect()
        });
        known.clone()
    }

    fn is_key(&mut self, step: TransitionId) -> bool {
        self.checking.is_key(step)
    }

    /// A step that takes the tokens of others is never alone with those of its own token.
    fn is_barred(&self, step: TransitionId) -> bool {
        let net = self.checking.net;
        self.checking.is_barred(step)
            || net.transitions[step].cleared().iter().any(|&place| net.holds_tokens(place))
    }
}
