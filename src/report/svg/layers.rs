//! A graph in rows, with few crossings, for a diagram that has no layout of its own.

use petgraph::graph::DiGraph;
use petgraph::visit::{DfsEvent, EdgeRef, depth_first_search};

use crate::base::Table;
use crate::logic::{Map, OrderedSet, Set};
use crate::model::{EdgeIndex, NodeIndex};

/// Above this many vertices, reducing crossings takes too long.
const MOST_ORDERED: usize = 250;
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
                let passed = (rows[top] + 1..rows[bottom])
                    .take(MOST_ORDERED.saturating_sub(vertices.len()) * 4)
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
                arcs.extend(
                    line.iter().copied().zip(line.iter().copied().skip(1)).filter(|(a, b)| a != b),
                );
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
    // The rows are ours, so vertices that the crate put into different ones may still collide.
    let (mut order, mut edges) = (vertices.to_vec(), Map::<i32, i32>::default());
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
