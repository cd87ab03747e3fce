//! Joins that pass the first token, and absorb the next from each other flow.

use super::{LinkId, Skeleton};
use crate::base::text::folded;
use crate::logic::Set;
use crate::model::{Activity, NodeIndex, NodeKind};

#[derive(Clone, Debug)]
pub struct OrJoin {
    /// The last node that all its branches pass.
    pub fork: Option<NodeIndex>,
    /// The links on which a token shows that one has already passed the join.
    pub after: Set<LinkId>,
    /// Whether one of them leads back to the fork.
    pub repeats: bool,
}

pub fn is_or_join(join_spec: &str) -> bool {
    folded(join_spec) == "or"
}

impl Skeleton {
    pub(super) fn find_or_joins(&mut self, activity: &Activity) {
        let (graph, root) = (&activity.graph, NodeIndex::new(activity.graph.node_count()));
        let is_or = |node: &NodeIndex| {
            graph[*node].kind == NodeKind::Bar
                && graph[*node].join_spec.as_deref().is_some_and(is_or_join)
        };
        let dominators = std::cell::OnceCell::new();
        for join in graph.node_indices().filter(is_or) {
            // A loop leads back to the fork, past which tokens belong to the next pass.
            let fork = dominators
                .get_or_init(|| {
                    let flows = self
                        .links
                        .rows()
                        .map(|link| (link.from.map_or(root, |(_, from)| from), link.to));
                    let flows =
                        petgraph::graph::DiGraph::<(), ()>::from_edges(flows.chain([(root, root)]));
                    petgraph::algo::dominators::simple_fast(&flows, root)
                })
                .immediate_dominator(join);
            let (mut after, mut pending) =
                (Set::default(), self.junctions[join].outgoing().collect::<Vec<_>>());
            while let Some(link) = pending.pop() {
                if after.insert(link) && Some(self.links[link].to) != fork {
                    pending.extend(self.junctions[self.links[link].to].outgoing());
                }
            }
            let repeats = after.iter().any(|&link| Some(self.links[link].to) == fork);
            self.or_joins.insert(join, OrJoin { fork, after, repeats });
        }
    }
}
