//! The parts of a formula that look back. A run settles them as it goes, so each becomes a further tag.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::kripke::Kripke;
use super::tree::{bottoms, components};
use crate::logic::{OrderedMap, OrderedSet, Set};
use crate::program::{Formula, Letter, Runs};

const MOST_EDGES: usize = 6_000_000;

/// What a run keeps of its positions so far: a bit for each past part, which is clear at first.
pub(super) type Memory = Letter;

pub(super) struct Past {
    /// The tags that the formula mentions.
    tags: Letter,
    /// Each with its bit, and after those inside it, which are tags in it.
    parts: OrderedMap<Formula, usize>,
}

impl Past {
    /// With `formula` as it reads over the letters that [`Self::read`] gives. `None` if they lack the bits.
    pub(super) fn of(formula: &Formula) -> Option<(Self, Formula)> {
        let mut past = Self { tags: formula.tags(), parts: OrderedMap::default() };
        let formula = past.named(formula)?;
        Some((past, formula))
    }

    fn named(&mut self, formula: &Formula) -> Option<Formula> {
        let mut fits = true;
        let formula = formula.with_parts(&mut |part| {
            self.named(part).unwrap_or_else(|| {
                fits = false;
                Formula::True
            })
        });
        if !fits {
            return None;
        } else if !matches!(formula, Formula::Previous(_) | Formula::Since(..)) {
            return Some(formula);
        } else if let Some(&bit) = self.parts.get(&formula) {
            return Some(Formula::Tag(bit));
        }
        let mut free = (0..Letter::BITS as usize).filter(|bit| self.tags >> bit & 1 == 0);
        let bit = free.nth(self.parts.len())?;
        self.parts.insert(formula, bit);
        Some(Formula::Tag(bit))
    }

    /// The letter of a position with the truths of the past parts, and the memory after it.
    pub(super) fn read(&self, before: Memory, letter: Letter) -> (Letter, Memory) {
        let (mut letter, mut after) = (letter & self.tags, 0);
        for (part, &bit) in &self.parts {
            let holds =
                |own: &Formula| own.holds(&mut |at| Some(letter >> at & 1 == 1)) == Some(true);
            let held = before >> bit & 1 == 1;
            let (truth, kept) = match part {
                Formula::Since(a, b) => [holds(b) || held && holds(a); 2].into(),
                Formula::Previous(inner) => (held, holds(inner)),
                _ => continue,
            };
            letter |= Letter::from(truth) << bit;
            after |= Memory::from(kept) << bit;
        }
        (letter, after)
    }
}

impl<L: Copy> Kripke<L> {
    /// This graph with a node for each memory that a run can have there, and `formula` with tags for its past parts.
    /// `None` if that is too large, or if the formula could tell its fair runs from those of this graph.
    pub fn with_history(&self, formula: &Formula) -> Option<(Self, Formula)> {
        let (past, named) = Past::of(formula)?;
        let (mut graph, mut nodes, mut memories) =
            (DiGraph::new(), OrderedSet::default(), Vec::new());
        let mut enter = |graph: &mut DiGraph<_, _>, node: NodeIndex, before: Memory| {
            let read = self.graph[node].map(|letter| past.read(before, letter));
            let (letter, after) = (read.map(|own| own.0), read.map_or(before, |own| own.1));
            let (at, is_new) = nodes.insert_full((node, letter, after));
            is_new.then(|| graph.add_node(letter));
            (NodeIndex::new(at), is_new.then_some((node, after)))
        };
        let (start, first) = enter(&mut graph, self.start, 0);
        memories.extend(first);
        for at in 0.. {
            let Some(&(node, memory)) = memories.get(at) else { break };
            if graph.edge_count() > MOST_EDGES {
                return None;
            }
            for edge in self.graph.edges(node) {
                let (target, new) = enter(&mut graph, edge.target(), memory);
                memories.extend(new);
                graph.add_edge(NodeIndex::new(at), target, *edge.weight());
            }
        }
        // Fairness asks a run to take each move at a node, but not once for each memory.
        if waits_for_past(formula) {
            let endless: Set<NodeIndex> = bottoms(&self.graph).into_iter().flatten().collect();
            let (part_of, mut seen) = (components(&graph).1, Set::default());
            let mut copies = graph.node_indices().zip(&memories);
            if copies
                .any(|(at, (node, _))| endless.contains(node) && !seen.insert((part_of[at], *node)))
            {
                return None;
            }
        }
        Some((Self { graph, start }, named))
    }
}

/// Whether the truth of `formula` depends on which runs are fair, and on their past together.
fn waits_for_past(formula: &Formula) -> bool {
    matches!(formula, Formula::Until(Runs::All, _, goal) if goal.has_past())
        || formula.parts().any(waits_for_past)
}
