//! A search for faults in a system that is too large to see whole. It proves nothing.
//!
//! It takes turns between three kinds of state: one in which some instance is where it has never
//! been, which spreads; the one with the fewest moves, which leads to deadlocks; and the last one
//! found, which leads deep.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::graph::{Batch, Graph, NOWHERE, Successors};
use crate::logic::{Map, Set};

/// The states that wait. One may be in several lists.
pub struct Hunt {
    /// Of those with equally few moves, the newest.
    by_moves: BinaryHeap<(Reverse<u32>, u32)>,
    novel: VecDeque<u32>,
    newest: Vec<u32>,
    /// The numbers that each column has had.
    seen: Vec<Set<u32>>,
    turns: usize,
}

pub trait Quarry: Successors {
    fn moves(&mut self, row: &[u32]) -> u32;
}

impl Hunt {
    pub fn new(columns: usize) -> Self {
        let (by_moves, seen) = ([(Reverse(0), 0)].into(), vec![Set::default(); columns]);
        Self { by_moves, novel: VecDeque::new(), newest: Vec::new(), seen, turns: 0 }
    }

    pub fn is_over(&self) -> bool {
        self.by_moves.is_empty()
    }

    fn next(&mut self) -> Option<(u32, bool)> {
        self.turns += 1;
        let special = match self.turns % 3 {
            0 => self.novel.pop_front().map(|node| (node, false)),
            1 => self.newest.pop().map(|node| (node, true)),
            _ => None,
        };
        special.or_else(|| Some((self.by_moves.pop()?.1, self.newest.is_empty())))
    }

    pub fn go_on(&mut self, graph: &mut Graph, system: &mut impl Quarry) {
        let mut batch = Batch::default();
        while system.goes_on(graph.len(), graph.bytes() + 12 * self.by_moves.len())
            && let Some((node, goes_deep)) = self.next()
        {
            let before = graph.len() as u32;
            if graph.tag(node).is_none() {
                system.add(node, &graph.state(node), &mut batch);
                graph.store(&mut batch);
            }
            for new in before..graph.len() as u32 {
                let row = graph.state(new);
                self.by_moves.push((Reverse(system.moves(&row)), new));
                let unseen = self.seen.iter_mut().zip(row).map(|(seen, own)| seen.insert(own));
                if unseen.fold(false, |any, own| any | own) {
                    self.novel.push_back(new);
                }
            }
            if goes_deep {
                self.newest.extend((before..graph.len() as u32).rev());
            }
        }
    }
}

/// Adds a shorter way to the end of `way` to the graph, if it finds one. It goes on from the state
/// whose columns are nearest to their ends, as far as `way` tells.
pub fn shorten(graph: &mut Graph, system: &mut impl Successors, way: &[u32]) {
    let mut distances = vec![Map::<u32, u32>::default(); graph.states.columns()];
    let mut later: Vec<(u32, u32)> = Vec::new();
    for row in way.iter().rev().map(|&node| graph.state(node)) {
        later = (row.iter().enumerate().zip(&mut distances))
            .map(|((column, &own), known)| {
                let distance = later.get(column).map_or(0, |&(_, distance)| distance + 1);
                (own, *known.entry(own).or_insert(distance))
            })
            .collect();
    }
    let (mut waiting, mut seen, mut batch) =
        (BinaryHeap::from([Reverse((0, 0, 0))]), Set::default(), Batch::default());
    while let Some(Reverse((_, depth, node))) = waiting.pop()
        && Some(&node) != way.last()
        && system.goes_on(graph.len(), graph.bytes())
    {
        if graph.tag(node).is_none() {
            system.add(node, &graph.state(node), &mut batch);
            graph.store(&mut batch);
        }
        for &next in
            graph.targets(node).iter().filter(|&&next| next != NOWHERE && seen.insert(next))
        {
            let of_column = |(own, known): (u32, &Map<u32, u32>)| {
                known.get(&own).map_or(known.len() as u32, |own| *own)
            };
            let distance: u32 = graph.state(next).into_iter().zip(&distances).map(of_column).sum();
            waiting.push(Reverse((2 * distance + depth, depth + 1, next)));
        }
    }
}
