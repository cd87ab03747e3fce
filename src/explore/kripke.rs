//! A searched graph as a temporal formula sees it.
//!
//! A position is a step of an activity that has a letter, or a state of a system of machines.
//! A run begins with a blank, and one that has no more positions goes
//! on with blanks. Only fair runs count: one that stays in a part of the graph takes every move there.

use std::collections::VecDeque;

use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

use super::explorer::Label;
use super::space::Space;
use crate::logic::Map;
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
    /// A step's position has the truths of the probes after it. With probes, the states at the
    /// start are positions too, which follow the blank.
    pub fn new(space: &Space, letter: &dyn Fn(TransitionId) -> Option<Letter>) -> Self {
        let truths =
            |node: NodeIndex| if space.has_probes { space.graph[node].truths } else { Some(0) };
        let mut graph = space.graph.filter_map(|_, _| Some(None), |_, _| None);
        let is_silent = |part: &&Vec<NodeIndex>| {
            part.iter().flat_map(|&node| space.steps_from(node)).all(|step| letter(step).is_none())
        };
        for &node in space.bottoms.iter().filter(is_silent).flatten() {
            graph[node] = truths(node);
            graph[node].is_some().then(|| graph.add_edge(node, node, None));
        }
        let start = graph.add_node(Some(0));
        // Each edge that is still to be made, with the letter of the position that it leads to.
        let first = (start, None, Space::root(), space.has_probes.then_some(0));
        let edges = space.graph.edge_references().filter(|edge| graph[edge.source()].is_none());
        let edges = edges.map(|edge| {
            (
                edge.source(),
                Some(*edge.weight()),
                edge.target(),
                edge.weight().step().and_then(letter),
            )
        });
        let (mut pending, mut splits): (_, Map<_, NodeIndex>) =
            (edges.chain([first]).collect::<VecDeque<_>>(), Map::default());
        while let Some((from, label, to, letter)) = pending.pop_front() {
            let next = match (letter, truths(to)) {
                (None, _) => to,
                (Some(letter), Some(truths)) => {
                    let position = graph.add_node(Some(letter | truths));
                    graph.add_edge(position, to, None);
                    position
                }
                (Some(_), None) => *splits.entry((to, letter)).or_insert_with(|| {
                    let (split, parts) = (graph.add_node(None), space.graph.edges(to));
                    pending.extend(
                        parts.map(|own| (split, Some(*own.weight()), own.target(), letter)),
                    );
                    split
                }),
            };
            graph.add_edge(from, next, label);
        }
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
