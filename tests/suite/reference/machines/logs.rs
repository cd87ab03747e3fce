//! The logs that the runs of a system leave.

use std::collections::BTreeSet;

use super::{Edge, Graph};

impl Graph<'_> {
    /// Whether some run can stop, so that what comes after is not defined.
    pub fn stops(&self) -> bool {
        self.nodes.iter().any(|node| node.stops)
    }

    /// The signal that the step takes, if a log `with_inside` signals or without them has it.
    fn event(&self, edge: &Edge, with_inside: bool) -> Option<String> {
        let signal = edge.signal.as_ref().filter(|_| with_inside || edge.is_outside)?;
        Some(format!("{}.{signal}", self.system.machines[edge.who].0.name))
    }

    /// The steps of one run, each with the state that it leaves. `roll` gives a number below its argument.
    fn walk(&self, mut roll: impl FnMut(usize) -> usize) -> Vec<(usize, &Edge)> {
        let (mut steps, mut at) = (Vec::new(), 0);
        while steps.len() < 16 && !self.nodes[at].edges.is_empty() {
            let edge = &self.nodes[at].edges[roll(self.nodes[at].edges.len())];
            steps.push((at, edge));
            at = edge.to.unwrap();
        }
        steps
    }

    pub fn log_of_events(
        &self,
        with_inside: bool,
        roll: impl FnMut(usize) -> usize,
    ) -> Vec<String> {
        self.walk(roll).into_iter().filter_map(|(_, edge)| self.event(edge, with_inside)).collect()
    }

    /// The innermost states that the steps of one run come to.
    pub fn log_of_states(&self, roll: impl FnMut(usize) -> usize) -> Vec<String> {
        let mut log = Vec::new();
        for (from, edge) in self.walk(roll) {
            let drawing = self.system.machines[edge.who];
            let [before, after] =
                [from, edge.to.unwrap()].map(|at| &self.worlds[at].instances[edge.who].active);
            for &state in after.difference(before) {
                let name = &drawing.0.vertices[state].name;
                if !name.is_empty() && drawing.regions(Some(state)).is_empty() {
                    log.push(format!("{}.{name}", drawing.0.name));
                }
            }
        }
        log
    }

    /// The position of the first of the events that no run has there, from 1.
    pub fn misfit(&self, log: &[String], with_inside: bool) -> Option<usize> {
        let after = |at: usize, event: Option<&String>| {
            let edges = self.nodes[at]
                .edges
                .iter()
                .filter(|edge| self.event(edge, with_inside).as_ref() == event);
            edges.map(|edge| edge.to.unwrap()).collect::<Vec<_>>()
        };
        let mut pending: Vec<usize> = (0..self.system.first_worlds().len()).collect();
        for (position, event) in log.iter().enumerate() {
            let mut states = BTreeSet::new();
            while let Some(at) = pending.pop() {
                if states.insert(at) {
                    pending.extend(after(at, None));
                }
            }
            pending = states.into_iter().flat_map(|at| after(at, Some(event))).collect();
            if pending.is_empty() {
                return Some(position + 1);
            }
        }
        None
    }
}
