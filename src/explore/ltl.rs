//! LTL, by a tableau for the negation that is built along the graph (after Couvreur).

use std::collections::BTreeSet;
use std::rc::Rc;

use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

use super::kripke::{Kripke, Refutation};
use super::past::Past;
use super::tree::{Tree, components};
use crate::logic::{Map, OrderedSet, Set};
use crate::program::{Formula, Letter};

const MOST_WORK: usize = 3_000_000;

/// Parts of the formula by their numbers, each with the truth that it must have.
type Duties = BTreeSet<(usize, bool)>;

/// One way to meet some duties at a position.
#[derive(Clone, Default)]
struct Way {
    next: Duties,
    /// The untils whose goal it puts off.
    postponed: BTreeSet<usize>,
}

/// Each as the number of its next duties, and what it postpones.
type Ways = Rc<[(usize, Rc<BTreeSet<usize>>)]>;

#[derive(Default)]
struct Tableau<'f> {
    parts: OrderedSet<&'f Formula>,
    duties: OrderedSet<Duties>,
    ways: Map<(usize, Letter), Ways>,
    work: usize,
}

/// An edge of the graph, and for one that leaves a position, the untils that it puts off.
type Product = DiGraph<(), (EdgeIndex, Option<Rc<BTreeSet<usize>>>)>;

impl<'f> Tableau<'f> {
    fn ways(&mut self, duties: usize, letter: Letter) -> Ways {
        if let Some(known) = self.ways.get(&(duties, letter)) {
            return known.clone();
        }
        let now = self
            .duties
            .get_index(duties)
            .into_iter()
            .flatten()
            .filter_map(|&(part, truth)| Some((*self.parts.get_index(part)?, truth)));
        let (mut pending, mut found) =
            (vec![(now.collect::<Vec<_>>(), Way::default())], OrderedSet::default());
        while let Some((mut now, mut way)) = pending.pop().filter(|_| self.work < MOST_WORK) {
            self.work += 1;
            let Some((formula, truth)) = now.pop() else {
                found.insert((self.duties.insert_full(way.next).0, Rc::new(way.postponed)));
                continue;
            };
            let mut or = |more: &[(&'f Formula, bool)], way: Way| {
                pending.push(([&now[..], more].concat(), way))
            };
            match formula {
                Formula::True if !truth => {}
                Formula::Tag(at) if (letter >> at & 1 == 1) != truth => {}
                Formula::True | Formula::Tag(_) => or(&[], way),
                Formula::Not(inner) => or(&[(inner, !truth)], way),
                Formula::And(a, b) if truth => or(&[(b, true), (a, true)], way),
                Formula::And(a, b) => {
                    [a, b].into_iter().for_each(|part| or(&[(part, false)], way.clone()))
                }
                Formula::Next(_, inner) => {
                    way.next.insert((self.parts.insert_full(inner).0, truth));
                    or(&[], way);
                }
                // INVARIANT: `Past` has made tags of these.
                Formula::Previous(_) | Formula::Since(..) => self.work = MOST_WORK,
                Formula::Until(_, a, b) => {
                    let (own, a, b) =
                        (self.parts.insert_full(formula).0, (&**a, truth), (&**b, truth));
                    or(
                        &[b, a].into_iter().take(if truth { 1 } else { 2 }).collect::<Vec<_>>(),
                        way.clone(),
                    );
                    way.next.insert((own, truth));
                    way.postponed.extend(truth.then_some(own));
                    or(&[if truth { a } else { b }], way);
                }
            }
        }
        self.ways.entry((duties, letter)).or_insert(found.into_iter().collect()).clone()
    }
}

impl<L: Copy> Kripke<L> {
    /// A fair run on which `formula`, read without its quantifiers, is false. It stops where that is certain.
    pub fn refute_linear(&self, formula: &Formula) -> Refutation<L> {
        // The memory is part of a pair and not of the graph, so that it has no say in which runs are fair.
        let Some((past, formula)) = &Past::of(formula) else { return Refutation::TooLarge };
        let mut tableau = Tableau { parts: [formula].into_iter().collect(), ..Tableau::default() };
        let (none, first) = (
            tableau.duties.insert_full(Duties::new()).0,
            tableau.duties.insert_full([(0, false)].into()).0,
        );
        let (mut pairs, mut product, root) =
            (OrderedSet::from_iter([(self.start, first, 0)]), Product::new(), NodeIndex::new(0));
        product.add_node(());
        let projected = |product: &Product, edges: Vec<EdgeIndex>| {
            edges.into_iter().map(|edge| product[edge].0).collect::<Vec<_>>()
        };
        let mut ways = Vec::new();
        for at in 0.. {
            let Some(&(node, duties, memory)) = pairs.get_index(at) else { break };
            let read = self.graph[node].map(|letter| past.read(memory, letter));
            let memory = read.map_or(memory, |(_, after)| after);
            ways.clear();
            match read {
                Some((letter, _)) => ways.extend(
                    (tableau.ways(duties, letter).iter())
                        .map(|(next, postponed)| (*next, Some(postponed.clone()))),
                ),
                None => ways.push((duties, None)),
            }
            if ways.iter().any(|(next, _)| *next == none) {
                return self.refutation(
                    projected(&product, Tree::new(&product, root).way_to(NodeIndex::new(at))),
                    Vec::new(),
                );
            } else if tableau.work + product.edge_count() >= MOST_WORK {
                return Refutation::TooLarge;
            }
            for edge in self.graph.edges(node) {
                for (next, postponed) in &ways {
                    let (target, is_new) = pairs.insert_full((edge.target(), *next, memory));
                    is_new.then(|| product.add_node(()));
                    product.add_edge(
                        NodeIndex::new(at),
                        NodeIndex::new(target),
                        (edge.id(), postponed.clone()),
                    );
                }
            }
        }
        if formula.is_safety(true) {
            return Refutation::None;
        }
        let (mut parts, part_of) = components(&product);
        parts.retain(|part| {
            part.len() > 1 || part.iter().any(|&node| product.contains_edge(node, node))
        });
        parts.sort_by_key(|part| part.iter().min().copied());
        for part in parts {
            let inner: Vec<_> = part
                .iter()
                .flat_map(|&node| product.edges(node))
                .filter(|edge| part_of[edge.target()] == part_of[edge.source()])
                .collect();
            let taken: Set<EdgeIndex> = inner.iter().map(|edge| edge.weight().0).collect();
            let mut moves = part
                .iter()
                .filter_map(|node| pairs.get_index(node.index()))
                .flat_map(|&(node, ..)| self.graph.edges(node));
            // The edges that a cycle needs, so that no until is put off for ever.
            let (mut always, mut needed) = (None::<BTreeSet<usize>>, Vec::new());
            for (edge, postponed) in
                inner.iter().filter_map(|edge| Some((edge, edge.weight().1.as_deref()?)))
            {
                if always.as_ref().is_none_or(|always| !always.is_subset(postponed)) {
                    always = Some(
                        always.map_or_else(|| postponed.clone(), |always| &always & postponed),
                    );
                    needed.push(edge);
                }
            }
            if let Some(&entry) = part.iter().min().filter(|_| {
                always.is_some_and(|always| always.is_empty())
                    && moves.all(|edge| taken.contains(&edge.id()))
            }) {
                let (mut cycle, mut at) = (Vec::new(), entry);
                for edge in needed {
                    cycle.extend(
                        Tree::new(&product, at)
                            .way_to(edge.source())
                            .into_iter()
                            .chain([edge.id()]),
                    );
                    at = edge.target();
                }
                cycle.extend(Tree::new(&product, at).way_to(entry));
                return self.refutation(
                    projected(&product, Tree::new(&product, root).way_to(entry)),
                    projected(&product, cycle),
                );
            }
        }
        Refutation::None
    }
}
