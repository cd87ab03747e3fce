//! Where each signal of a run comes from, and where it goes.

use std::collections::VecDeque;

use crate::logic::{Map, Set};
use crate::outcome::{Peer, Step};
use crate::system::{Net, PlaceId, PlaceKind, Role, TransitionId};

#[derive(Default)]
pub struct Signals<'n> {
    /// The numbers of the sends whose signals wait.
    queued: Map<PlaceId, VecDeque<usize>>,
    /// The number and the partition of each send whose token has met no other action yet.
    flowing: Map<PlaceId, (usize, &'n str)>,
    taken: Set<usize>,
}

impl<'n> Signals<'n> {
    /// Follows the step `id`, which is number `number` of the run. Gives the other end of its signal.
    pub fn follow(&mut self, net: &'n Net, id: TransitionId, number: usize) -> Option<Peer> {
        let (step, element) = (&net.transitions[id], net.element_of(id));
        let carried = step.takes.iter().filter_map(|place| self.flowing.remove(place)).max();
        if step.role != Role::Action {
            self.flowing.extend(step.gives.iter().filter_map(|&place| Some((place, carried?))));
            return None;
        }
        let channel = |places: &[PlaceId]| {
            let is_signal =
                |place: &PlaceId| matches!(net.places[*place].kind, PlaceKind::Signal(_));
            places.iter().copied().find(is_signal)
        };
        let (sends, lane) = (element.signal.as_ref()?.1, element.lane.as_deref());
        if sends {
            self.flowing.extend(step.gives.iter().filter_map(|&own| Some((own, (number, lane?)))));
            let Some(channel) = channel(&step.gives) else { return Some(Peer::Outside) };
            self.queued.entry(channel).or_default().push_back(number);
            let taker = net.places[channel].takers.first();
            return Some(Peer::Untaken(taker.and_then(|&own| net.element_of(own).lane.clone())));
        }
        let sender = match channel(&step.takes) {
            Some(channel) => Some(self.queued.get_mut(&channel)?.pop_front()?),
            // A flow from a send to an accept in another partition is how many draw a signal.
            None => carried.filter(|own| lane.is_some_and(|lane| lane != own.1)).map(|own| own.0),
        };
        self.taken.extend(sender);
        Some(sender.map_or(Peer::Outside, Peer::Sender))
    }

    /// A signal that was taken is shown at its accept.
    pub fn settle(&self, steps: &mut [Step]) {
        for step in steps.iter_mut().filter(|step| self.taken.contains(&step.number)) {
            step.peer = None;
        }
    }
}
