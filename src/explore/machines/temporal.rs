//! A searched system as a temporal formula sees it: the positions are the states in which all have started.

use petgraph::graph::{DiGraph, NodeIndex};

use super::components::Components;
use super::composition::Edge;
use super::space::Space;
use crate::explore::graph::NOWHERE;
use crate::explore::kripke::Kripke;
use crate::program::Letter;

impl Space<'_> {
    /// Bit k of a letter is the view's atom `atoms[k]`. INVARIANT: no moves are left out.
    /// With `doubts_moves`, a run may also end wherever no move is sure.
    pub fn kripke(&mut self, atoms: &[usize], doubts_moves: bool) -> Kripke<(u32, usize)> {
        let mut graph = DiGraph::with_capacity(self.size() + 2, 2 * self.size());
        for node in 0..self.size() as u32 {
            let row = self.graph.state(node);
            let system = &self.search.system;
            let is_position = system.has_started(&row)
                && !(system.has_knowledge() && self.edges(node, &row).contains(&Edge::Assume));
            let truths = atoms.iter().map(|&atom| self.search.system.truth(&row, atom) == Ok(true));
            let letter = truths.enumerate().fold(0, |all, (at, own)| all | Letter::from(own) << at);
            graph.add_node(is_position.then_some(letter));
        }
        // No run that stops is fair, since it never comes back from here.
        let (start, nowhere) = (graph.add_node(Some(0)), graph.add_node(None));
        graph.add_edge(start, NodeIndex::new(0), None);
        for node in 0..self.size() as u32 {
            let (from, targets) =
                (NodeIndex::new(node as usize), self.graph.targets(node).to_vec());
            for (place, &next) in targets.iter().enumerate() {
                match next {
                    NOWHERE => graph.add_edge(from, nowhere, None),
                    _ => graph.add_edge(from, NodeIndex::new(next as usize), Some((node, place))),
                };
            }
            if targets.is_empty() || doubts_moves && !self.has_sure_move(node) {
                graph.add_edge(from, from, None);
            }
        }
        Kripke { graph, start }
    }

    fn has_sure_move(&mut self, node: u32) -> bool {
        let edges = self.edges_and_stops(node, &self.graph.state(node));
        let Components { steps, moves, .. } = &self.search.system.components;
        edges.into_iter().any(|(edge, _)| match edge {
            Edge::Move(id) => moves[id].is_due && steps.outcomes[moves[id].outcome].is_sure,
            Edge::Assume => true,
        })
    }

    /// Whether some state stands for values that differ in what they can do.
    pub fn has_splits(&self) -> bool {
        self.search.system.has_splits()
    }

    /// Whether some run stops at a fault, at a full queue or at a limit.
    pub fn has_stops(&self) -> bool {
        (0..self.size() as u32).any(|node| self.graph.targets(node).contains(&NOWHERE))
    }
}
