//! An activity without a final node may go on for ever. Those that it calls must still be able to end.

use super::net::{Clears, Net, Role, Transition};
use super::order::StepOrder;

impl Net {
    pub fn is_meant_to_end(&self) -> bool {
        self.elements.rows().all(|element| element.is_meant_to_end)
    }

    /// Whether there is only ever one token.
    pub fn is_sequential(&self) -> bool {
        let given =
            |step: &Transition| step.gives.iter().filter(|&&own| self.holds_tokens(own)).count();
        self.tokens(&self.start) == 1 && self.transitions.rows().all(|step| given(step) <= 1)
    }

    /// This net, in which a run may also end wherever it could begin a pass of a loop that need not end.
    pub fn with_exits(&self) -> Self {
        let mut net = self.clone();
        for (id, &is_head) in StepOrder::of(self).heads_loop.iter() {
            let step = &self.transitions[id];
            if is_head && !self.element_of(id).is_meant_to_end {
                // With the step's own guard, so that it frees no token that would be stuck.
                let exit = net.transitions.push(Transition {
                    guard: step.guard.clone(),
                    unless: step.unless.clone(),
                    clears: Clears::Everything,
                    ..Transition::new(step.element, Role::Silent, step.takes.clone(), Vec::new())
                });
                step.takes.iter().for_each(|&place| net.places[place].takers.push(exit));
                net.finals.push(exit);
                net.escapes.extend(self.escapes.contains(&id).then_some(exit));
            }
        }
        net
    }
}
