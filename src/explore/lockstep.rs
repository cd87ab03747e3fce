//! An order in which loops that signal each other make one pass each in turn, so that the tokens
//! soon stand where they stood. Any order would be right; this one keeps the control graph small.

use crate::base::{Table, closure};
use crate::logic::Map;
use crate::system::{Marking, Net, PlaceId, StepOrder, TransitionId};

/// How often the token in each place has begun a pass, on the way on which a state was found.
pub(super) type Passes = Map<PlaceId, usize>;

pub(super) struct Lockstep<'n> {
    net: &'n Net,
    heads_loop: Table<TransitionId, bool>,
    /// For each step that begins a pass, the first signals that the pass may wait for.
    wanted: Map<TransitionId, Vec<PlaceId>>,
}

impl<'n> Lockstep<'n> {
    pub fn new(net: &'n Net, order: &StepOrder) -> Self {
        let heads_loop = order.heads_loop.clone();
        let signals = |step: TransitionId| {
            net.transitions[step].takes.iter().copied().filter(|&place| net.is_signal(place))
        };
        let wanted = |head| {
            let ahead = closure([head], |step| {
                let goes_on = signals(step).next().is_none();
                net.next_steps(step)
                    .filter(|&next| goes_on && !heads_loop[next])
                    .collect::<Vec<_>>()
            });
            (head, ahead.into_iter().flat_map(signals).collect())
        };
        let wanted = heads_loop.ids().filter(|&step| heads_loop[step]).map(wanted).collect();
        Self { net, heads_loop, wanted }
    }

    /// The place from which `step` begins a pass, if it does.
    pub fn head(&self, step: TransitionId) -> Option<PlaceId> {
        self.net.transitions[step].takes.first().copied().filter(|_| self.heads_loop[step])
    }

    /// Passes that have begun go first, then those that a signal waits for, then those that lag.
    pub fn rank(&self, steps: &[TransitionId], marking: &Marking, passes: &Passes) -> (u8, usize) {
        let Some(head) = steps.iter().find_map(|&step| self.head(step)) else { return (0, 0) };
        let mut wanted = steps.iter().filter_map(|step| self.wanted.get(step)).flatten();
        let is_awaited = wanted.any(|&place| marking.has(place));
        (if is_awaited { 1 } else { 2 }, passes.get(&head).copied().unwrap_or(0))
    }
}
