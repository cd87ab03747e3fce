//! A searched graph as a temporal formula sees it.
//!
//! A position is a step of an activity that has a letter, or a state of a system of machines.
//! A run begins with a blank, and one that has no more positions goes
//! on with blanks. Only fair runs count: one that stays in a part of the graph takes every move there.

use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

use super::explorer::Label;
use super::space::Space;
use crate::program::Letter;
use crate::system::TransitionId;

/// `L` is what the edges of the searched graph are known by.
pub struct Kripke<L> {
    /// The states, which formulas look through, and the positions between them.
    pub(super) graph: DiGraph<Option<Letter>, Option<L>>,
    pub(super) start: NodeIndex,
}

pub enum Refutation<L> {
    /// The rule holds.
    None,
    /// A way from the start, and the cycle that follows it, if the rule needs one.
    Run(Vec<L>, Vec<L>),
    TooLarge,
}

impl Kripke<Label> {
    pub fn new(space: &Space, letter: &dyn Fn(TransitionId) -> Option<Letter>) -> Self {
        let mut graph = space.graph.filter_map(|_, _| Some(None), |_, _| None);
        let is_silent = |part: &&Vec<NodeIndex>| {
            part.iter().flat_map(|&node| space.steps_from(node)).all(|step| letter(step).is_none())
        };
        for &node in space.bottoms.iter().filter(is_silent).flatten() {
            graph[node] = Some(0);
            graph.add_edge(node, node, None);
        }
        for edge in space.graph.edge_references() {
            if graph[edge.source()].is_some() {
                continue;
            }
            let position =
                edge.weight().step().and_then(letter).map(|letter| graph.add_node(Some(letter)));
            graph.add_edge(edge.source(), position.unwrap_or(edge.target()), Some(*edge.weight()));
            position.map(|position| graph.add_edge(position, edge.target(), None));
        }
        let start = graph.add_node(Some(0));
        graph.add_edge(start, Space::root(), None);
        Self { graph, start }
    }
}

impl<L: Copy> Kripke<L> {
    pub(super) fn refutation(
        &self,
        way: impl IntoIterator<Item = EdgeIndex>,
        cycle: Vec<EdgeIndex>,
    ) -> Refutation<L> {
        let labels =
            |edges: Vec<EdgeIndex>| edges.into_iter().filter_map(|edge| self.graph[edge]).collect();
        Refutation::Run(labels(way.into_iter().collect()), labels(cycle))
    }
}
