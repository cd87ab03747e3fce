//! A graph in rows, with few crossings, for a diagram that has no layout of its own.

use petgraph::graph::DiGraph;
use petgraph::visit::{DfsEvent, EdgeRef, depth_first_search};

use crate::base::Table;
use crate::logic::{Map, OrderedSet, Set};
use crate::model::{EdgeIndex, NodeIndex, Point};

/// Above this many vertices, reducing crossings takes too long.
pub const MOST_ORDERED: usize = 250;
/// Beyond this many, flows go straight across the rows.
const MOST_VERTICES: usize = 10_000;
/// A drawing that is wider is drawn together.
const WIDE: i32 = 900;
/// Between two [`Bands`].
pub const GAP: i32 = 20;
pub const COLUMN: i32 = 190;

#[derive(Clone, Copy, Default)]
pub struct Spot {
    pub x: i32,
    pub row: i32,
}

pub struct Layers {
    pub nodes: Table<NodeIndex, Spot>,
    /// Where each flow passes the rows between its ends.
    pub via: Table<EdgeIndex, Vec<Spot>>,
}

/// The row of each node, such that only the flows that close a cycle go up.
pub fn rows(
    flows: &DiGraph<(), ()>,
    starts: impl Iterator<Item = NodeIndex>,
) -> Table<NodeIndex, i32> {
    let (mut back, mut finished) = (Set::default(), Vec::new());
    // The search recurses once for each node of a chain.
    stacker::maybe_grow(512 * flows.node_count(), 1024 * flows.node_count(), || {
        depth_first_search(flows, starts, |event| match event {
            DfsEvent::BackEdge(from, to) => drop(back.insert((from, to))),
            DfsEvent::Finish(node, _) => finished.push(node),
            _ => {}
        })
    });
    let mut rows = Table::<NodeIndex, i32>::filled(flows.node_count(), 0);
    for &node in finished.iter().rev() {
        for next in flows.neighbors(node).filter(|&next| !back.contains(&(node, next))) {
            rows[next] = rows[next].max(rows[node] + 1);
        }
    }
    rows
}

/// The row of each node as its distance from a start, which keeps a dense graph low.
pub fn distances(
    flows: &DiGraph<(), ()>,
    starts: impl Iterator<Item = NodeIndex>,
) -> Table<NodeIndex, i32> {
    let mut rows = Table::<NodeIndex, Option<i32>>::filled(flows.node_count(), None);
    for start in starts {
        let mut waiting = std::collections::VecDeque::from([(start, 0)]);
        while let Some((node, row)) = waiting.pop_front() {
            if rows[node].is_none() {
                rows[node] = Some(row);
                waiting.extend(flows.neighbors(node).map(|next| (next, row + 1)));
            }
        }
    }
    rows.rows().map(|row| row.unwrap_or(0)).collect()
}

impl Layers {
    /// A node without a `width` gets no place. `room` is the width that a flow needs in a row.
    pub fn of(
        flows: &DiGraph<(), ()>,
        rows: &Table<NodeIndex, i32>,
        width: impl Fn(NodeIndex) -> Option<i32>,
        room: impl Fn(EdgeIndex, i32) -> i32,
    ) -> Self {
        // A flow that spans rows, or goes back, gets a vertex in each row that it passes.
        let mut vertices: Vec<(u32, i32, i32)> = flows
            .node_indices()
            .filter_map(|node| Some((node.index() as u32, rows[node], width(node)?)))
            .collect();
        let (mut arcs, mut next) = (OrderedSet::default(), flows.node_count() as u32..);
        let via: Vec<Vec<u32>> = flows
            .edge_references()
            .map(|flow| {
                let (top, bottom) = if rows[flow.source()] < rows[flow.target()] {
                    (flow.source(), flow.target())
                } else {
                    (flow.target(), flow.source())
                };
                // A flow within one row dips into the next.
                let dips = top != bottom && rows[top] == rows[bottom];
                let passed = (rows[top] + 1..rows[bottom] + 2 * i32::from(dips))
                    .take(MOST_VERTICES.saturating_sub(vertices.len()))
                    .zip(&mut next);
                let mut via: Vec<u32> = passed
                    .map(|(row, id)| {
                        vertices.push((id, row, room(flow.id(), row)));
                        id
                    })
                    .collect();
                let line: Vec<u32> = [top.index() as u32]
                    .into_iter()
                    .chain(via.clone())
                    .chain([bottom.index() as u32])
                    .collect();
                let steps = line.iter().copied().zip(line.iter().copied().skip(1));
                let downwards =
                    |(a, b)| if dips && b == bottom.index() as u32 { (b, a) } else { (a, b) };
                arcs.extend(steps.filter(|(a, b)| a != b).map(downwards));
                if top != flow.source() {
                    via.reverse();
                }
                via
            })
            .collect();
        let spots = placed(&vertices, &arcs.into_iter().collect::<Vec<_>>());
        let at = |id: u32| spots.get(&id).copied().unwrap_or_default();
        Self {
            nodes: flows.node_indices().map(|node| at(node.index() as u32)).collect(),
            via: via.into_iter().map(|via| via.into_iter().map(at).collect()).collect(),
        }
    }
}

/// The centre of each vertex, given as its id, its row and its width.
fn placed(vertices: &[(u32, i32, i32)], arcs: &[(u32, u32)]) -> Map<u32, Spot> {
    let mut wished: Map<u32, i32> = Map::default();
    if vertices.len() <= MOST_ORDERED {
        let sized: Vec<_> =
            vertices.iter().map(|&(id, _, width)| (id, (f64::from(width), 10.0))).collect();
        let config =
            rust_sugiyama::configure::Config { vertex_spacing: 40.0, ..Default::default() };
        let mut parts = rust_sugiyama::from_vertices_and_edges(&sized, arcs, &config);
        parts.sort_by_key(|(part, ..)| part.iter().map(|(id, _)| *id).min());
        for (part, ..) in parts {
            let left = wished.values().max().map_or(0, |right| right + COLUMN)
                - part.iter().map(|(_, (x, _))| *x as i32).min().unwrap_or(0);
            wished.extend(part.into_iter().map(|(id, (x, _))| (id as u32, left + x as i32)));
        }
    }
    let mut order = vertices.to_vec();
    order.sort_by_key(|(id, ..)| wished.get(id).copied());
    // The crate gives a whole column the width of its widest vertex, which can waste much room.
    let mut needed = Map::<i32, i32>::default();
    vertices.iter().for_each(|(_, row, width)| *needed.entry(*row).or_default() += width + 20);
    let spread = wished.values().max().map_or(i32::MAX, |right| right + COLUMN);
    if spread > WIDE.max(needed.into_values().max().unwrap_or(0) * 3 / 2) {
        wished = swept(&order, arcs, wished.is_empty());
    }
    // The rows are ours, so vertices that the crate put into different ones may still collide.
    let mut edges = Map::<i32, i32>::default();
    order.sort_by_key(|(id, ..)| wished.get(id).copied());
    let point = |(id, row, width): (u32, i32, i32)| {
        let x = wished
            .get(&id)
            .copied()
            .unwrap_or(0)
            .max(edges.get(&row).map_or(i32::MIN, |edge| edge + 20 + width / 2));
        edges.insert(row, x + width / 2);
        (id, Spot { x, row })
    };
    order.into_iter().map(point).collect()
}

/// Moves each vertex towards its neighbours, row by row, down and up a few times.
fn swept(vertices: &[(u32, i32, i32)], arcs: &[(u32, u32)], reorders: bool) -> Map<u32, i32> {
    let mut rows = std::collections::BTreeMap::<i32, Vec<(u32, i32)>>::new();
    vertices.iter().for_each(|&(id, row, width)| rows.entry(row).or_default().push((id, width)));
    let mut rows: Vec<_> = rows.into_values().collect();
    let (mut neighbours, mut xs) = (Map::<(u32, bool), Vec<u32>>::default(), Map::default());
    for &(above, below) in arcs {
        neighbours.entry((below, true)).or_default().push(above);
        neighbours.entry((above, false)).or_default().push(below);
    }
    for goes_down in [true, false, true, false, true] {
        for row in &mut rows {
            let wish = |&(id, width): &(u32, i32)| {
                let near = neighbours.get(&(id, goes_down)).into_iter().flatten();
                let mut near: Vec<i32> = near.filter_map(|own| xs.get(own).copied()).collect();
                near.sort_unstable();
                (near.get(near.len() / 2).or(xs.get(&id)).copied().unwrap_or(0), id, width)
            };
            let mut wishes: Vec<(i32, u32, i32)> = row.iter().map(wish).collect();
            if reorders {
                wishes.sort_by_key(|own| own.0);
            }
            *row = wishes.iter().map(|&(_, id, width)| (id, width)).collect();
            // Pushed apart to the right and to the left, they come halfway between.
            let (mut right, mut left) = (i32::MIN / 2, i32::MAX / 2);
            for &(wish, id, width) in &wishes {
                right = wish.max(right + 20 + width / 2) + width / 2;
                xs.insert(id, right - width / 2);
            }
            for &(wish, id, width) in wishes.iter().rev() {
                left = wish.min(left - 20 - width / 2) - width / 2;
                xs.entry(id).and_modify(|x| *x = x.midpoint(left + width / 2));
            }
        }
        rows.reverse();
    }
    xs
}

/// The top and the height of each row.
pub struct Bands(Vec<(i32, i32)>);

impl Bands {
    /// From the row and the height of each thing.
    pub fn of(things: impl Iterator<Item = (i32, i32)>) -> Self {
        let mut bands: Vec<(i32, i32)> = Vec::new();
        let mut crowds = Map::<usize, i32>::default();
        for (row, height) in things {
            bands.resize(bands.len().max(row as usize + 1), (0, 0));
            *crowds.entry(row as usize).or_default() += 1;
            bands.get_mut(row as usize).into_iter().for_each(|band| band.1 = band.1.max(height));
        }
        let mut top = 0;
        let crowd = |row| crowds.get(&row).copied().unwrap_or(0);
        for (row, band) in bands.iter_mut().enumerate() {
            band.0 = top;
            // Many lines between two rows need more height to be told apart.
            top += band.1 + (5 * crowd(row).max(crowd(row + 1))).clamp(GAP, 4 * GAP);
        }
        Self(bands)
    }

    fn band(&self, row: i32) -> (i32, i32) {
        self.0.get(row as usize).copied().unwrap_or_default()
    }

    pub fn height(&self, row: i32) -> i32 {
        self.band(row).1
    }

    pub fn middle(&self, Spot { x, row }: Spot) -> Point {
        Point { x, y: self.band(row).0 + self.height(row) / 2 }
    }

    /// Where a line enters the row of a spot, and where it leaves it.
    pub fn through(&self, Spot { x, row }: Spot, goes_down: bool) -> [Point; 2] {
        let (top, height) = self.band(row);
        let ends = if goes_down { [top, top + height] } else { [top + height, top] };
        ends.map(|y| Point { x, y })
    }
}
