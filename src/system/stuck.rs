//! Whether a run is stuck, and which node is to blame. The interpreter and the search both ask here.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::net::{Marking, Net, PlaceId, TransitionId};
use crate::logic::Set;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stuck {
    /// The guard of this step is false, as are those beside it; or no flow leaves some node.
    Decision(Option<TransitionId>),
    /// This step has some of its tokens, and the others never come.
    Join(Option<TransitionId>),
}

impl Net {
    /// Whether a run in `marking`, in which just the steps `open` can happen, is stuck.
    pub fn is_stuck(
        &self,
        marking: &Marking,
        mut open: impl Iterator<Item = TransitionId>,
    ) -> bool {
        !self.has_ended(marking) && !open.any(|step| self.is_way_on(marking, step))
    }

    /// The accepts of `marking` that wait for a signal from behind `step`, and for whose signal it waits in turn.
    pub fn waiting_with(&self, marking: &Marking, step: TransitionId) -> Vec<TransitionId> {
        let holds = |place: &PlaceId| self.holds_tokens(*place);
        let waiting: Set<_> =
            marking.places().filter(holds).flat_map(|own| self.awaited(own)).collect();
        let mut feeds = DiGraphMap::<TransitionId, ()>::new();
        let signals = |own: &&TransitionId| !self.transitions[**own].takes.iter().all(holds);
        for &from in waiting.iter().filter(signals) {
            let (mut seen, mut pending) = (Set::default(), vec![from]);
            while let Some(next) = pending.pop() {
                for place in self.transitions[next].gives.iter().filter(|&&own| seen.insert(own)) {
                    let takers = self.places[*place].takers.iter().copied();
                    match holds(place) {
                        true => pending.extend(takers.filter(|own| !waiting.contains(own))),
                        false => feeds.extend(takers.map(|to| (from, to))),
                    }
                }
            }
        }
        kosaraju_scc(&feeds).into_iter().find(|part| part.contains(&step)).unwrap_or_default()
    }
}

impl Stuck {
    /// Each decision and join at which a token waits in `marking`, unless it only waits for another of them.
    pub fn all(net: &Net, marking: &Marking, rank: impl Fn(TransitionId) -> usize) -> Vec<Self> {
        let mut shut = net.offered(marking);
        shut.retain(|step| !net.escapes.contains(step));
        let waiting = marking.places().filter(|&place| net.holds_tokens(place));
        let awaited = waiting.flat_map(|place| net.awaited(place));
        let joins: Vec<_> = awaited.filter(|&step| net.transitions[step].takes.len() > 1).collect();
        let (mut behind, mut pending) = (Set::default(), [&shut[..], &joins].concat());
        while let Some(step) = pending.pop() {
            let next = net.transitions[step].gives.iter().flat_map(|&own| &net.places[own].takers);
            pending.extend(next.filter(|&&own| rank(own) > rank(step) && behind.insert(own)));
        }
        let joins = joins.into_iter().filter(|step| !behind.contains(step) && !shut.contains(step));
        let decisions = shut.iter().map(|&step| Self::Decision(Some(step)));
        decisions.chain(joins.map(|step| Self::Join(Some(step)))).collect()
    }

    /// Why a run that is stuck in `marking` is so. `rank` is that of the net's `StepOrder`.
    pub fn blame(net: &Net, marking: &Marking, rank: impl Fn(TransitionId) -> usize) -> Self {
        let waiting = || marking.places().filter(|&place| net.holds_tokens(place));
        let shut = net.offered(marking).into_iter().find(|step| !net.escapes.contains(step));
        if shut.is_some() || waiting().any(|place| net.awaited(place).next().is_none()) {
            return Self::Decision(shut);
        }
        // Joins further on only wait for the first, so that one is to blame.
        let awaited = waiting().flat_map(|place| net.awaited(place));
        let joins = awaited.filter(|&step| net.transitions[step].takes.len() > 1);
        Self::Join(joins.min_by_key(|&step| rank(step)))
    }
}
