//! A search for faults in a system that is too large to see whole. It proves nothing.
//!
//! It goes on first from states in which some instance is where it has never been, which leads
//! deep, and then from those with the fewest moves, which leads to deadlocks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::explore::graph::{Batch, Graph, Successors};

/// The states that wait, each with its rank.
pub struct Hunt {
    waiting: BinaryHeap<Reverse<(u32, u32)>>,
    seen: Vec<crate::logic::Set<u32>>,
    turns: usize,
    novel: std::collections::VecDeque<u32>,
}

pub trait Quarry: Successors {
    fn moves(&mut self, row: &[u32]) -> u32;
}

impl Hunt {
    pub fn new(columns: usize) -> Self {
        let waiting = [Reverse((0, 0))].into();
        Self {
            waiting,
            seen: vec![Default::default(); columns],
            turns: 0,
            novel: Default::default(),
        }
    }

    pub fn is_over(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn go_on(&mut self, graph: &mut Graph, system: &mut impl Quarry) {
        let mut batch = Batch::default();
        while system.goes_on(graph.len(), graph.bytes() + 8 * self.waiting.len()) {
            self.turns += 1;
            // In turns, since a counter is always somewhere new.
            let novel = if self.turns.is_multiple_of(2) { self.novel.pop_front() } else { None };
            let Some(node) = novel.or_else(|| Some(self.waiting.pop()?.0.1)) else { return };
            if graph.tag(node).is_some() {
                continue;
            }
            let before = graph.len() as u32;
            system.add(node, &graph.state(node), &mut batch);
            graph.store(&mut batch);
            for new in before..graph.len() as u32 {
                let row = graph.state(new);
                self.waiting.push(Reverse((system.moves(&row), new)));
                if self.note(&row) {
                    self.novel.push_back(new);
                }
            }
        }
    }

    /// Gives whether a column has a number that it has not had.
    fn note(&mut self, row: &[u32]) -> bool {
        let mut is_novel = false;
        for (seen, &own) in self.seen.iter_mut().zip(row) {
            is_novel |= seen.insert(own);
        }
        is_novel
    }
}
