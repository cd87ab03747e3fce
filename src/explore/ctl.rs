//! CTL, by labelling.

use petgraph::graph::NodeIndex;

use super::kripke::{Kripke, Refutation};
use super::tree::{Tree, bottoms};
use crate::base::Table;
use crate::program::{Formula, Runs};

type Truths = Table<NodeIndex, bool>;

fn not(truths: &Truths) -> Truths {
    truths.rows().map(|truth| !truth).collect()
}

fn both(a: &Truths, b: &Truths) -> Truths {
    a.rows().zip(b.rows()).map(|(a, b)| *a && *b).collect()
}

impl<L: Copy> Kripke<L> {
    /// The run leads to the position at which the formula fails. INVARIANT: the graph is complete.
    pub fn refute_branching(&self, formula: &Formula) -> Refutation<L> {
        if formula.has_past() {
            let Some((kripke, formula)) = self.with_history(formula) else {
                return Refutation::TooLarge;
            };
            return kripke.refute_branching(&formula);
        }
        if self.truths(formula)[self.start] {
            return Refutation::None;
        }
        let tree = Tree::new(&self.graph, self.start);
        let (negation, skips_start) = match formula.clone().negated() {
            Formula::Next(Runs::Some, inner) if matches!(*inner, Formula::Until(..)) => {
                (*inner, true)
            }
            negation => (negation, false),
        };
        let breach = match negation {
            Formula::Until(Runs::Some, before, goal) if *before == Formula::True => {
                self.truths(&goal)
            }
            _ => Table::filled(self.graph.node_count(), true),
        };
        let first = tree
            .nodes()
            .skip(skips_start.into())
            .find(|&node| self.graph[node].is_some() && breach[node]);
        self.refutation(tree.way_to(first.unwrap_or(self.start)), Vec::new())
    }

    /// Only the truths at positions have a meaning.
    fn truths(&self, formula: &Formula) -> Truths {
        match formula {
            Formula::True => Table::filled(self.graph.node_count(), true),
            Formula::Tag(at) => {
                self.graph.node_weights().map(|letter| letter.unwrap_or(0) >> at & 1 == 1).collect()
            }
            // INVARIANT: `with_history` has made tags of these.
            Formula::Previous(_) | Formula::Since(..) => {
                Table::filled(self.graph.node_count(), false)
            }
            Formula::Not(inner) => not(&self.truths(inner)),
            Formula::And(a, b) => both(&self.truths(a), &self.truths(b)),
            Formula::Next(Runs::All, inner) => not(&self.some_next(&not(&self.truths(inner)))),
            Formula::Next(_, inner) => self.some_next(&self.truths(inner)),
            Formula::Until(Runs::All, a, b) => {
                // It fails by a run without `b` that comes to lack `a`, or that stays without `b`.
                let unmet = not(&self.truths(b));
                let mut lost = both(&unmet, &not(&self.truths(a)));
                let mut traps = bottoms(&self.graph);
                traps.retain(|part| {
                    part.iter().all(|&node| self.graph[node].is_none() || unmet[node])
                });
                traps.into_iter().flatten().for_each(|node| lost[node] = true);
                not(&self.some_until(&unmet, &lost))
            }
            Formula::Until(_, a, b) => self.some_until(&self.truths(a), &self.truths(b)),
        }
    }

    /// The nodes from which positions `before` lead to a position `goal`.
    fn some_until(&self, before: &Truths, goal: &Truths) -> Truths {
        let mut found: Truths = self
            .graph
            .node_indices()
            .map(|node| self.graph[node].is_some() && goal[node])
            .collect();
        let mut pending: Vec<NodeIndex> = found.ids().filter(|&node| found[node]).collect();
        while let Some(node) = pending.pop() {
            for earlier in self.graph.neighbors_directed(node, petgraph::Incoming) {
                if (self.graph[earlier].is_none() || before[earlier])
                    && !std::mem::replace(&mut found[earlier], true)
                {
                    pending.push(earlier);
                }
            }
        }
        found
    }

    fn some_next(&self, goal: &Truths) -> Truths {
        let first = self.some_until(&Table::filled(self.graph.node_count(), false), goal);
        self.graph
            .node_indices()
            .map(|node| self.graph.neighbors(node).any(|next| first[next]))
            .collect()
    }
}
