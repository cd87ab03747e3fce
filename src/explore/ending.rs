//! Whether every run can end, whatever the data are: a game in which the data pick the flow at each formal decision.

use super::explorer::{Explorer, Search};
use super::hazards::choices;
use crate::logic::OrderedSet;
use crate::system::{Marking, TransitionId};

impl Explorer<'_> {
    /// INVARIANT: the outline has no data, so that it is the same for every input.
    pub fn can_always_end(&mut self) -> bool {
        if !self.hazards().is_empty() {
            return false;
        }
        let (net, space) = (self.whole, self.search(Search::Safety));
        if !space.is_complete() {
            return false;
        }
        let markings: OrderedSet<&Marking> =
            space.graph.node_weights().map(|vertex| &vertex.state.marking).collect();
        // Each way on has its marking, and the number of its outcomes that are not known to lead to an end.
        let (mut ways, mut leading_to) = (Vec::new(), vec![Vec::new(); markings.len()]);
        for (from, marking) in markings.iter().enumerate() {
            let mut offered = net.offered(marking);
            offered.retain(|&step| !net.transitions[step].guard.is(false));
            let is_free = |step: &&TransitionId| net.transitions[**step].guard.is(true);
            let free = offered.iter().filter(is_free).map(|&step| vec![step]);
            let mut forced = choices(net, offered.iter().copied());
            forced.retain(|steps| !steps.iter().any(|step| is_free(&step)));
            for steps in free.chain(forced) {
                let targets = steps.iter().map(|&step| net.fire(marking, step));
                for target in targets.filter_map(|target| markings.get_index_of(&target)) {
                    leading_to.get_mut(target).into_iter().for_each(|own| own.push(ways.len()));
                }
                ways.push((from, steps.len()));
            }
        }
        let mut ending = OrderedSet::from_iter(markings.get_index_of(&Marking::default()));
        let mut at = 0;
        while let Some(&marking) = ending.get_index(at) {
            for &way in leading_to.get(marking).into_iter().flatten() {
                if let Some((from, left)) = ways.get_mut(way) {
                    *left -= 1;
                    ending.extend((*left == 0).then_some(*from));
                }
            }
            at += 1;
        }
        ending.len() == markings.len()
    }
}
