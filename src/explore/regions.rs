//! Why the branches of an interruptible region do not multiply.
//!
//! An interrupt conflicts with each step in its region. But where it wipes out all that the step did,
//! the step may as well come first: the same state follows the interrupt.

use super::data::Reasoner;
use crate::system::{Net, PlaceId, Transition, TransitionId};

/// Whether any step takes the tokens of others away.
pub fn has_interrupts(net: &Net) -> bool {
    net.transitions.rows().flat_map(Transition::cleared).any(|&place| net.holds_tokens(place))
}

/// Whether a run that makes `other` while `step` is on offer comes to the same if it makes `step` first,
/// or to the state that `step` then leads to.
pub fn may_come_first(net: &Net, data: &Reasoner, step: TransitionId, other: TransitionId) -> bool {
    let (step, other) = (&net.transitions[step], &net.transitions[other]);
    let touched = || step.takes.iter().chain(&step.gives).chain(step.cleared());
    let is_wiped = |place: &PlaceId| other.cleared().binary_search(place).is_ok();
    let shares_token = other.takes.iter().any(|place| step.takes.contains(place));
    let stays_on_offer = (!shares_token || listens_on(net, step, other))
        && !other.takes.iter().any(|place| step.cleared().contains(place))
        && !other.unless.iter().any(|place| step.gives.contains(place));
    if !stays_on_offer || step.written().any(|var| other.read().contains(var)) {
        return false;
    }
    if touched().all(is_wiped) {
        return step.written().all(|var| data.is_dead_outside(var, is_wiped));
    }
    // An accept that interrupts nothing only needs some token in the region.
    shares_token
        && other.cleared().is_empty()
        && other
            .takes
            .iter()
            .all(|place| !step.takes.contains(place) || other.gives.contains(place))
        && !step.unless.iter().chain(step.cleared()).any(|place| other.gives.contains(place))
        && !other.unless.iter().any(|place| touched().any(|own| own == place))
        && other.written().all(|var| !step.written().chain(&step.read()).any(|own| own == var))
}

/// Whether `other` is an accept that listens beside a token of `step`, and does so after `step` too.
fn listens_on(net: &Net, step: &Transition, other: &Transition) -> bool {
    let is_beside = |place: PlaceId| {
        let mut takers = net.places[place].takers.iter().map(|&id| &net.transitions[id]);
        net.holds_tokens(place)
            && net.places[place].before != other.element
            && takers.any(|own| own.element == other.element && own.unless == other.unless)
    };
    other.takes.iter().filter(|place| step.takes.contains(place)).all(|&place| is_beside(place))
        && step.gives.iter().any(|&place| is_beside(place))
}
