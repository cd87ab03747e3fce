//! The firing rule, which the prover and the interpreter share. It knows nothing of data.

use super::net::{Clears, Marking, Net, PlaceId, PlaceKind, TransitionId};

impl Net {
    pub fn holds_tokens(&self, place: PlaceId) -> bool {
        matches!(self.places[place].kind, PlaceKind::Flow(..) | PlaceKind::Inner)
    }

    pub fn is_signal(&self, place: PlaceId) -> bool {
        matches!(self.places[place].kind, PlaceKind::Signal(_))
    }

    /// The steps that may take a token that `step` gives.
    pub fn next_steps(&self, step: TransitionId) -> impl Iterator<Item = TransitionId> {
        let given = self.transitions[step].gives.iter().filter(|&&place| self.holds_tokens(place));
        given.flat_map(|&place| &self.places[place].takers).copied()
    }

    /// The steps that a token in `place` waits for. A region's listeners take it too, but are not among them.
    pub fn awaited(&self, place: PlaceId) -> impl Iterator<Item = TransitionId> {
        let place = &self.places[place];
        place.takers.iter().copied().filter(|&id| self.transitions[id].element == place.before)
    }

    /// How many tokens are under way.
    pub fn tokens(&self, marking: &Marking) -> usize {
        marking.0.iter().filter(|&&place| self.holds_tokens(place)).count()
    }

    /// Whether a run in this marking has ended.
    pub fn has_ended(&self, marking: &Marking) -> bool {
        marking.0.is_empty()
    }

    /// Whether the transition has its tokens, whatever its guard says.
    pub fn is_offered(&self, marking: &Marking, id: TransitionId) -> bool {
        let step = &self.transitions[id];
        step.takes.iter().all(|&place| marking.has(place))
            && !step.unless.iter().any(|&place| marking.has(place))
    }

    pub fn offered(&self, marking: &Marking) -> Vec<TransitionId> {
        let mut offered = Vec::new();
        for place in marking.places() {
            let is_first = |id: TransitionId| self.transitions[id].takes.first() == Some(&place);
            offered.extend(
                self.places[place]
                    .takers
                    .iter()
                    .filter(|&&id| is_first(id) && self.is_offered(marking, id)),
            );
        }
        offered.sort_unstable();
        offered
    }

    pub fn fire(&self, marking: &Marking, id: TransitionId) -> Marking {
        let step = &self.transitions[id];
        let Clears::Places(cleared) = &step.clears else { return Marking::default() };
        let mut places = marking.0.clone();
        for taken in &step.takes {
            if let Ok(at) = places.binary_search(taken) {
                places.remove(at);
            }
        }
        places.retain(|place| cleared.binary_search(place).is_err());
        for &given in &step.gives {
            places.insert(places.partition_point(|&place| place < given), given);
        }
        let alive = |&place: &PlaceId| self.holds_tokens(place);
        if places.iter().any(alive) { Marking(places) } else { Marking::default() }
    }
}
