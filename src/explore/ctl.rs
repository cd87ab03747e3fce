//! CTL, by labelling. On a graph with doubtful moves, a formula has a sure and a possible truth.

use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

use super::kripke::{Kripke, Refutation};
use super::tree::{Tree, bottoms};
use crate::base::Table;
use crate::program::{Formula, Runs};

type Truths = Table<NodeIndex, bool>;

/// Whether each real state that a node stands for has a move of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Firmness {
    Doubtful,
    /// It has, but perhaps only after some positions without a tag.
    AfterBlanks,
    Firm,
}

fn not(truths: &Truths) -> Truths {
    truths.rows().map(|truth| !truth).collect()
}

fn both(a: &Truths, b: &Truths) -> Truths {
    a.rows().zip(b.rows()).map(|(a, b)| *a && *b).collect()
}

/// What holds at a position at which `formula` fails, and the first and the last that count, if
/// the start is position 0.
fn breach(formula: &Formula) -> (Formula, usize, usize) {
    let somewhere = |own: &Formula| match own {
        Formula::Until(Runs::Some, before, goal) if **before == Formula::True => {
            Some((**goal).clone())
        }
        _ => None,
    };
    let negation = formula.clone().negated();
    let later = match &negation {
        Formula::Next(Runs::Some, inner) => somewhere(inner).map(|goal| (goal, 1)),
        _ => somewhere(&negation).map(|goal| (goal, 0)),
    };
    later.map_or((negation, 0, 0), |(goal, first)| (goal, first, usize::MAX))
}

impl<L: Copy> Kripke<L> {
    /// The run leads to the position at which the formula fails. INVARIANT: the graph is complete.
    pub fn refute_branching(&self, formula: &Formula) -> Refutation<L> {
        self.suspect_branching(formula, &|_| Firmness::Firm)
    }

    /// The same, but a run may only be a suspect. It is one that ends in a sure breach, if any does.
    pub(super) fn suspect_branching(
        &self,
        formula: &Formula,
        firmness: &dyn Fn(L) -> Firmness,
    ) -> Refutation<L> {
        let suspect = |labelling: Labelling<L>, formula: &Formula| {
            let (kripke, (breach, first, last)) = (labelling.kripke, breach(formula));
            let possible = labelling.truths(&breach, false);
            let is_position = |node: &NodeIndex| kripke.graph[*node].is_some();
            if !kripke.graph.node_indices().filter(is_position).any(|node| possible[node]) {
                return Refutation::None;
            }
            let (tree, sure) =
                (Tree::new(&kripke.graph, kripke.start), labelling.truths(&breach, true));
            let nearest = |truths: &Truths| {
                let nodes = tree.nodes().take(last.saturating_add(1)).skip(first);
                nodes.filter(is_position).find(|&node| truths[node])
            };
            match nearest(&sure).or_else(|| nearest(&possible)) {
                Some(node) => kripke.refutation(tree.way_to(node), Vec::new()),
                None => Refutation::None,
            }
        };
        self.labelled(formula, firmness, suspect).unwrap_or(Refutation::TooLarge)
    }

    /// Whether `formula` surely fails at the node that is `depth` edges from the start.
    /// INVARIANT: those edges are the only ones of their nodes.
    pub(super) fn is_breach_at(
        &self,
        depth: usize,
        formula: &Formula,
        firmness: &dyn Fn(L) -> Firmness,
    ) -> bool {
        let is_breach = |labelling: Labelling<L>, formula: &Formula| {
            let (Kripke { graph, start }, (breach, first, last)) =
                (labelling.kripke, breach(formula));
            let mut nodes = std::iter::successors(Some(*start), |&own| graph.neighbors(own).next());
            let node = nodes.nth(depth).filter(|&node| graph[node].is_some());
            (first..=last).contains(&depth)
                && node.is_some_and(|node| labelling.truths(&breach, true)[node])
        };
        self.labelled(formula, firmness, is_breach).unwrap_or(false)
    }

    fn labelled<T>(
        &self,
        formula: &Formula,
        firmness: &dyn Fn(L) -> Firmness,
        work: impl FnOnce(Labelling<L>, &Formula) -> T,
    ) -> Option<T> {
        if !formula.has_past() {
            return Some(work(Labelling { kripke: self, firmness, knows_blanks: true }, formula));
        }
        let (kripke, formula) = self.with_history(formula)?;
        Some(work(Labelling { kripke: &kripke, firmness, knows_blanks: false }, &formula))
    }
}

struct Labelling<'k, L> {
    kripke: &'k Kripke<L>,
    firmness: &'k dyn Fn(L) -> Firmness,
    /// Whether a position without a tag has the letter 0. With a past, it may have another.
    knows_blanks: bool,
}

impl<L: Copy> Labelling<'_, L> {
    /// Where it `surely` holds, or else where it may. Only the truths at positions have a meaning.
    fn truths(&self, formula: &Formula, surely: bool) -> Truths {
        let graph = &self.kripke.graph;
        // The moves that may show that some run exists, which passes blanks if `free` is so there.
        let needed = |surely: bool, free: Option<bool>| match surely {
            false => Firmness::Doubtful,
            true if self.knows_blanks && free == Some(true) => Firmness::AfterBlanks,
            true => Firmness::Firm,
        };
        match formula {
            Formula::Tag(at) => {
                graph.node_weights().map(|letter| letter.unwrap_or(0) >> at & 1 == 1).collect()
            }
            Formula::Not(inner) => not(&self.truths(inner, !surely)),
            Formula::And(a, b) => both(&self.truths(a, surely), &self.truths(b, surely)),
            Formula::Next(Runs::All, inner) => {
                not(&self.some_next(&not(&self.truths(inner, surely)), needed(!surely, None)))
            }
            Formula::Next(_, inner) => {
                self.some_next(&self.truths(inner, surely), needed(surely, None))
            }
            Formula::Until(Runs::All, a, b) => {
                // It fails by a run without `b` that comes to lack `a`, or that stays without `b`.
                let unmet = not(&self.truths(b, surely));
                let mut lost = both(&unmet, &not(&self.truths(a, surely)));
                let mut traps = bottoms(graph);
                traps.retain(|part| {
                    let mut edges = part.iter().flat_map(|&node| graph.edges(node));
                    part.iter().all(|&node| graph[node].is_none() || unmet[node])
                        && edges.all(|edge| self.is(edge.id(), needed(!surely, None)))
                });
                traps.into_iter().flatten().for_each(|node| lost[node] = true);
                not(&self.some_until(&unmet, &lost, needed(!surely, b.at_blank().map(|b| !b))))
            }
            Formula::Until(_, a, b) => {
                let (before, goal) = (self.truths(a, surely), self.truths(b, surely));
                self.some_until(&before, &goal, needed(surely, a.at_blank()))
            }
            // INVARIANT: `with_history` has made tags of these.
            Formula::Previous(_) | Formula::Since(..) => Table::filled(graph.node_count(), false),
            Formula::True => Table::filled(graph.node_count(), true),
        }
    }

    fn is(&self, edge: EdgeIndex, needed: Firmness) -> bool {
        needed == Firmness::Doubtful
            || self.kripke.graph[edge].is_none_or(|own| (self.firmness)(own) >= needed)
    }

    /// The nodes from which positions `before` lead to a position `goal`.
    fn some_until(&self, before: &Truths, goal: &Truths, needed: Firmness) -> Truths {
        let graph = &self.kripke.graph;
        let mut found: Truths =
            graph.node_indices().map(|node| graph[node].is_some() && goal[node]).collect();
        let mut pending: Vec<NodeIndex> = found.ids().filter(|&node| found[node]).collect();
        while let Some(node) = pending.pop() {
            for edge in graph.edges_directed(node, petgraph::Incoming) {
                let earlier = edge.source();
                if (graph[earlier].is_none() || before[earlier])
                    && self.is(edge.id(), needed)
                    && !std::mem::replace(&mut found[earlier], true)
                {
                    pending.push(earlier);
                }
            }
        }
        found
    }

    fn some_next(&self, goal: &Truths, needed: Firmness) -> Truths {
        let graph = &self.kripke.graph;
        let first = self.some_until(&Table::filled(graph.node_count(), false), goal, needed);
        let leads =
            |node| graph.edges(node).any(|own| first[own.target()] && self.is(own.id(), needed));
        graph.node_indices().map(leads).collect()
    }
}
