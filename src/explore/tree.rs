//! Ways through a searched graph, and its strongly connected parts.

use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

use crate::logic::OrderedMap;

/// The nodes that a root reaches, nearest first, each with the edge and the node that it is reached from.
pub struct Tree(OrderedMap<NodeIndex, Option<(EdgeIndex, NodeIndex)>>);

impl Tree {
    pub fn new<N, E>(graph: &DiGraph<N, E>, root: NodeIndex) -> Self {
        let (mut reached, mut at) = (OrderedMap::from_iter([(root, None)]), 0);
        while let Some((&node, _)) = reached.get_index(at) {
            for edge in graph.edges(node) {
                reached.entry(edge.target()).or_insert(Some((edge.id(), node)));
            }
            at += 1;
        }
        Self(reached)
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeIndex> {
        self.0.keys().copied()
    }

    pub fn parent(&self, node: NodeIndex) -> Option<NodeIndex> {
        Some((*self.0.get(&node)?)?.1)
    }

    /// The edges from the root to `node`.
    pub fn way_to(&self, node: NodeIndex) -> Vec<EdgeIndex> {
        let back = |node| *self.0.get(&node)?;
        let mut edges: Vec<_> = std::iter::successors(back(node), |&(_, from)| back(from))
            .map(|(edge, _)| edge)
            .collect();
        edges.reverse();
        edges
    }
}

/// A shortest cycle through `node`.
pub fn cycle<N, E>(graph: &DiGraph<N, E>, node: NodeIndex) -> Option<Vec<EdgeIndex>> {
    let tree = Tree::new(graph, node);
    let closing = tree.nodes().find_map(|from| Some((from, graph.find_edge(from, node)?)))?;
    Some([tree.way_to(closing.0), vec![closing.1]].concat())
}

/// The strongly connected parts, each before those that lead to it, and the part of each node.
pub fn components<N, E>(
    graph: &DiGraph<N, E>,
) -> (Vec<Vec<NodeIndex>>, crate::base::Table<NodeIndex, usize>) {
    let parts = petgraph::algo::kosaraju_scc(graph);
    let mut part_of = crate::base::Table::filled(graph.node_count(), 0);
    parts
        .iter()
        .enumerate()
        .for_each(|(at, part)| part.iter().for_each(|&node| part_of[node] = at));
    (parts, part_of)
}

/// The strongly connected parts that no edge leaves.
pub fn bottoms<N, E>(graph: &DiGraph<N, E>) -> Vec<Vec<NodeIndex>> {
    let (mut parts, part_of) = components(graph);
    parts.retain(|part| {
        part.iter().all(|&node| graph.neighbors(node).all(|next| part_of[next] == part_of[node]))
    });
    parts
}
