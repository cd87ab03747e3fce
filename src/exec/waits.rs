//! Who waits for what, where a run of an activity is stuck.

use super::{Fault, Run, step_shown};
use crate::base::text::joined;
use crate::logic::{Map, OrderedSet};
use crate::outcome::{Code, Step, Wait};
use crate::system::{Net, PlaceId, PlaceKind, Role, TransitionId};

const MOST_SOURCES: usize = 4;

/// The one that is blamed comes first. `tokens` has the number of the last token on each place.
pub fn waits(net: &Net, run: &Run, tokens: &Map<PlaceId, usize>) -> Vec<Wait> {
    let shown = |id| Step { token: token_before(net, id, tokens), ..step_shown(net, id, 0) };
    let fault = match run.faults().first() {
        Some(&Fault { code: Code::StuckDecision, at: Some(at), .. }) => {
            return vec![Wait { at: shown(at), what: "a true guard".to_owned(), from: Vec::new() }];
        }
        Some(fault) if fault.code == Code::Deadlock => fault,
        _ => return Vec::new(),
    };
    let held = run.marking.places().filter(|&place| net.holds_tokens(place));
    let stuck: OrderedSet<_> =
        fault.at.into_iter().chain(held.filter_map(|place| net.awaited(place).next())).collect();
    let wait = |id: TransitionId| {
        let (mut what, mut givers, mut from) =
            (OrderedSet::default(), OrderedSet::default(), Vec::new());
        let lacking = net.transitions[id].takes.iter().filter(|&&place| !run.marking.has(place));
        let sources = lacking.flat_map(|&place| sources(net, id, place));
        for (place, giver) in sources.take(MOST_SOURCES) {
            let mut source = shown(giver);
            source.drawn = vec![source.node.clone()];
            if let PlaceKind::Signal(name) = &net.places[place].kind {
                what.insert(name.clone());
            } else {
                givers.insert(source.describe());
                source.signal = None;
            }
            if let PlaceKind::Flow(flow, _) = &net.places[place].kind {
                source.drawn.push(flow.clone());
            }
            from.push(source);
        }
        what.extend(
            (!givers.is_empty()).then(|| format!("a token from {}", joined(&givers, ", "))),
        );
        (!from.is_empty()).then(|| Wait { at: shown(id), what: joined(what, " and "), from })
    };
    stuck.into_iter().filter_map(wait).take(Wait::MOST).collect()
}

/// The steps that could fill `place` for `waiter`, each with the place that it would fill.
fn sources(net: &Net, waiter: TransitionId, place: PlaceId) -> Vec<(PlaceId, TransitionId)> {
    let givers = |place: PlaceId| net.places[place].givers.iter().map(move |&own| (place, own));
    let mut found = Vec::new();
    for (place, giver) in givers(place) {
        let step = &net.transitions[giver];
        // Flows that merge before a node are given by their own sources.
        if step.role == Role::Silent && step.element == net.transitions[waiter].element {
            found.extend(step.takes.iter().flat_map(|&flow| givers(flow)));
        } else {
            found.push((place, giver));
        }
    }
    found.retain(|(place, _)| net.places[*place].kind != PlaceKind::Inner);
    found
}

/// The number of the token that came nearest to the step `id`.
fn token_before(net: &Net, id: TransitionId, tokens: &Map<PlaceId, usize>) -> usize {
    let takes = |id: TransitionId| {
        net.transitions[id].takes.iter().copied().filter(|&place| net.holds_tokens(place))
    };
    let (mut places, mut next) = (takes(id).collect::<OrderedSet<_>>(), 0);
    while let Some(&place) = places.get_index(next) {
        if let Some(&token) = tokens.get(&place) {
            return token;
        }
        places.extend(net.places[place].givers.iter().flat_map(|&giver| takes(giver)));
        next += 1;
    }
    1
}
