//! A graph of millions of packed states, searched breadth first on two threads.
//!
//! It keeps only the targets of its edges. What an edge is can be had by asking for the moves again.
#![expect(clippy::indexing_slicing, reason = "nodes come only from the graph")]

use super::packed::{PackedStates, make_room};

/// Where a run goes that stops at a fault or is cut.
pub const NOWHERE: u32 = u32::MAX;

/// The edges of one node.
#[derive(Clone, Copy)]
struct Row {
    start: u32,
    count: u16,
    /// What the system needs in order to give the same edges again.
    tag: u16,
}

/// Of a node that has been passed over. The first of all targets is [`NOWHERE`].
const UNEXPANDED: Row = Row { start: 0, count: 1, tag: 0 };

/// The successors of some nodes, not yet looked up.
#[derive(Default)]
pub struct Batch {
    /// Each with its number of successors, its tag, and whether a run also stops there.
    nodes: Vec<(u32, u16, u16, bool)>,
    pub rows: Vec<u32>,
}

impl Batch {
    /// Says that the last `count` rows are the successors of `node`.
    pub fn close(&mut self, node: u32, count: u16, tag: u16, stops: bool) {
        self.nodes.push((node, count, tag, stops));
    }
}

pub trait Successors {
    /// Adds those of `node`, whose state is `row`, to the batch.
    fn add(&mut self, node: u32, row: &[u32], batch: &mut Batch);

    /// Whether to expand no more nodes. It is asked for each.
    fn is_tired(&self) -> bool;

    /// Whether to go on, with so many states and bytes stored.
    fn goes_on(&mut self, states: usize, bytes: usize) -> bool;
}

pub struct Graph {
    pub states: PackedStates,
    /// Up to the last node that has been expanded. A breadth-first search leaves none out.
    rows: Vec<Row>,
    targets: Vec<u32>,
}

/// Numbers in the states of one round. Much less than that is not worth a thread.
const ROUND: usize = 1 << 16;

impl Graph {
    pub fn new(start: &[u32]) -> Self {
        let mut states = PackedStates::new(start.len());
        states.add_all(start, &mut Vec::new());
        Self { states, rows: Vec::new(), targets: vec![NOWHERE] }
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn bytes(&self) -> usize {
        self.states.bytes() + 8 * self.rows.len() + 4 * self.targets.len()
    }

    /// INVARIANT: it has only been grown breadth first.
    pub fn is_complete(&self) -> bool {
        self.rows.len() == self.len()
    }

    pub fn state(&self, node: u32) -> Vec<u32> {
        let mut row = Vec::new();
        self.states.unpack(node as usize, &mut row);
        row
    }

    /// A node that has not been expanded leads nowhere.
    pub fn targets(&self, node: u32) -> &[u32] {
        self.rows
            .get(node as usize)
            .map_or(&[NOWHERE], |row| &self.targets[row.start as usize..][..usize::from(row.count)])
    }

    pub fn tag(&self, node: u32) -> Option<u16> {
        self.rows.get(node as usize).filter(|row| row.start != UNEXPANDED.start).map(|row| row.tag)
    }

    /// A node that has edges already gets these in their place.
    pub fn store(&mut self, batch: &mut Batch) {
        let mut numbers = Vec::with_capacity(batch.rows.len() / self.states.columns());
        self.states.add_all(&batch.rows, &mut numbers);
        make_room(&mut self.targets, numbers.len() + batch.nodes.len());
        make_room(&mut self.rows, batch.nodes.len());
        let mut rest = numbers.as_slice();
        for (node, count, tag, stops) in batch.nodes.drain(..) {
            let row =
                Row { start: self.targets.len() as u32, count: count + u16::from(stops), tag };
            let own;
            (own, rest) = rest.split_at(count.into());
            self.targets.extend(own.iter().copied().chain(stops.then_some(NOWHERE)));
            match self.rows.get_mut(node as usize) {
                Some(known) => *known = row,
                None => {
                    self.rows.resize(node as usize, UNEXPANDED);
                    self.rows.push(row);
                }
            }
        }
        batch.rows.clear();
    }

    /// One thread finds successors while the other looks up the last. The numbering does not depend on that.
    pub fn grow(&mut self, system: &mut impl Successors) {
        let (mut found, mut next, mut rows) = (Batch::default(), Batch::default(), Vec::new());
        let columns = self.states.columns();
        loop {
            let first = self.rows.len() + found.nodes.len();
            let bytes = self.bytes();
            // Half of all that waits, so that the next round has something to expand too.
            let waiting = self.len() - first;
            let most = (ROUND / columns)
                .max(1)
                .min(waiting)
                .min((waiting + found.nodes.len()).div_ceil(2));
            let count = if system.goes_on(self.len(), bytes) { most } else { 0 };
            if count == 0 && found.nodes.is_empty() {
                return;
            }
            rows.clear();
            (first..first + count).for_each(|node| self.states.unpack(node, &mut rows));
            std::thread::scope(|scope| {
                if found.rows.len().min(4 * rows.len()) > ROUND / 16 {
                    // Without a thread, the batch is stored below.
                    drop(
                        std::thread::Builder::new().spawn_scoped(scope, || self.store(&mut found)),
                    );
                }
                for (node, row) in (first as u32..).zip(rows.chunks_exact(columns)) {
                    system.add(node, row, &mut next);
                    if system.is_tired() {
                        break;
                    }
                }
            });
            self.store(&mut found);
            std::mem::swap(&mut found, &mut next);
        }
    }

    /// A shortest way of at least one edge from `from` to a node that `is_goal`, along the edges
    /// that `may_take`. Each edge is its source, and its place among that node's targets.
    pub fn way(
        &self,
        from: u32,
        is_goal: impl Fn(u32) -> bool,
        may_take: impl Fn(u32, usize) -> bool,
    ) -> Option<Vec<(u32, usize)>> {
        let (mut reached, mut seen) = (vec![(from, 0u32, 0u16)], vec![false; self.len()]);
        for at in 0.. {
            let node = reached.get(at)?.0;
            for (place, &next) in self.targets(node).iter().enumerate() {
                if next == NOWHERE || !may_take(node, place) {
                    continue;
                } else if is_goal(next) {
                    let (mut way, mut at) = (vec![(node, place)], at);
                    while at > 0 {
                        let (_, before, place) = reached[at];
                        at = before as usize;
                        way.push((reached[at].0, place.into()));
                    }
                    way.reverse();
                    return Some(way);
                } else if !std::mem::replace(&mut seen[next as usize], true) {
                    reached.push((next, at as u32, place as u16));
                }
            }
        }
        None
    }

    /// The strongly connected parts of expanded nodes that no edge to a state leaves.
    pub fn bottoms(&self) -> Vec<Vec<u32>> {
        if let Some(only) = self.only_bottom() {
            return vec![only];
        }
        let mut bottoms = Vec::new();
        self.components(
            |_, _| true,
            |part, is_left| bottoms.extend((!is_left).then(|| part.to_vec())),
        );
        bottoms
    }

    /// Most systems can always come back. If a few sweeps show that all nodes lead to the last one, the only
    /// bottom is what that leads to. Sweeps read the edges in order, which is many times faster than to follow them.
    fn only_bottom(&self) -> Option<Vec<u32>> {
        const SWEEPS: usize = 16;
        let last = self.len().checked_sub(1).filter(|_| self.rows.len() == self.len())?;
        let nodes = || 0..self.len() as u32;
        let (mut leads, mut is_led) = (vec![false; self.len()], vec![false; self.len()]);
        (leads[last], is_led[last]) = (true, true);
        let mut rest: Vec<u32> = nodes().rev().skip(1).collect();
        for _ in 0..SWEEPS {
            let before = rest.len();
            rest.retain(|&node| {
                leads[node as usize] =
                    self.targets(node).iter().any(|&next| leads.get(next as usize) == Some(&true));
                !leads[node as usize]
            });
            if rest.len() == before {
                break;
            }
        }
        if !rest.is_empty() || self.tag(last as u32).is_none() {
            return None;
        }
        rest.extend(nodes());
        for _ in 0..SWEEPS {
            let before = rest.len();
            rest.retain(|&node| {
                if is_led[node as usize] {
                    self.targets(node)
                        .iter()
                        .filter(|&&next| next != NOWHERE)
                        .for_each(|&next| is_led[next as usize] = true);
                    return false;
                }
                true
            });
            if rest.len() == before {
                rest.clear();
                rest.extend(nodes().filter(|&node| is_led[node as usize]));
                return Some(rest);
            }
        }
        None
    }

    /// Whether some node has no edge at all.
    pub fn has_dead_end(&self) -> bool {
        self.rows.iter().any(|row| row.count == 0)
    }

    /// Calls `visit` with each strongly connected part along the edges that `may_take`, and with
    /// whether one of those edges may lead to another state (Tarjan's method, with Pearce's single number for a node).
    pub fn components(
        &self,
        may_take: impl Fn(u32, usize) -> bool,
        mut visit: impl FnMut(&[u32], bool),
    ) {
        struct Frame {
            node: u32,
            next: u16,
            is_root: bool,
            is_left: bool,
        }
        const DONE: u32 = u32::MAX;
        // A node's place on the stack plus 1, and then the least such that it reaches.
        let mut low = vec![0u32; self.len()];
        let (mut stack, mut frames) = (Vec::<u32>::new(), Vec::<Frame>::new());
        for root in 0..self.len() as u32 {
            let mut entered = (low[root as usize] == 0).then_some(root);
            loop {
                if let Some(node) = entered.take() {
                    stack.push(node);
                    low[node as usize] = stack.len() as u32;
                    frames.push(Frame { node, next: 0, is_root: true, is_left: false });
                }
                let Some(frame) = frames.last_mut() else { break };
                let mut own = low[frame.node as usize];
                for &next in &self.targets(frame.node)[frame.next.into()..] {
                    match low.get(next as usize).copied().unwrap_or(DONE) {
                        _ if !may_take(frame.node, frame.next.into()) => {}
                        0 => {
                            entered = Some(next);
                            break;
                        }
                        DONE => frame.is_left |= next != NOWHERE || self.tag(frame.node).is_none(),
                        its if its < own => (own, frame.is_root) = (its, false),
                        _ => {}
                    }
                    frame.next += 1;
                }
                low[frame.node as usize] = own;
                let Some(Frame { is_root, is_left, .. }) = frames.pop_if(|_| entered.is_none())
                else {
                    continue;
                };
                if is_root {
                    let part = &stack[own as usize - 1..];
                    part.iter().for_each(|&node| low[node as usize] = DONE);
                    visit(part, is_left);
                    stack.truncate(own as usize - 1);
                } else if let Some(parent) = frames.last_mut() {
                    parent.is_left |= is_left;
                }
            }
        }
    }
}
