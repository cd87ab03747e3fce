//! The order in which the steps of a net are drawn.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};

use super::net::{Net, TransitionId};
use crate::base::{Id, Table};

pub struct StepOrder {
    /// Depth first, and each step after those that lead to it: a branch is finished before the next
    /// is begun, so that its alternatives meet again.
    pub rank: Table<TransitionId, usize>,
    /// Every cycle has one of these.
    pub heads_loop: Table<TransitionId, bool>,
}

impl StepOrder {
    pub fn of(net: &Net) -> Self {
        let (count, mut graph) = (net.transitions.len(), DiGraph::<(), ()>::new());
        let nodes: Table<TransitionId, NodeIndex> =
            net.transitions.ids().map(|_| graph.add_node(())).collect();
        let root = graph.add_node(());
        let arcs = net
            .transitions
            .iter()
            .flat_map(|(id, step)| step.gives.iter().map(move |&place| (id.index(), place)));
        for (from, place) in arcs
            .chain(net.start.places().map(|place| (count, place)))
            .filter(|&(_, place)| net.holds_tokens(place))
        {
            graph.extend_with_edges(
                net.places[place].takers.iter().map(|&next| (NodeIndex::new(from), nodes[next])),
            );
        }
        let mut finished = Table::<NodeIndex, usize>::filled(count + 1, 0);
        DfsPostOrder::new(&graph, root)
            .iter(&graph)
            .zip(1..)
            .for_each(|(node, number)| finished[node] = number);
        let (mut heads, mut waiting) =
            (Table::filled(count, false), Table::<NodeIndex, usize>::filled(count + 1, 0));
        for arc in graph.raw_edges().iter().filter(|arc| finished[arc.source()] > 0) {
            match finished[arc.target()] >= finished[arc.source()] {
                true => heads[TransitionId::new(arc.target().index())] = true,
                false => waiting[arc.target()] += 1,
            }
        }
        let (mut rank, mut ready, mut number) = (Table::filled(count, 0), vec![root], 0);
        while let Some(node) = ready.pop() {
            if node != root {
                number += 1;
                rank[TransitionId::new(node.index())] = number;
            }
            for next in graph.neighbors(node).filter(|&next| finished[next] < finished[node]) {
                waiting[next] -= 1;
                ready.extend((waiting[next] == 0).then_some(next));
            }
        }
        Self { rank, heads_loop: heads }
    }
}
