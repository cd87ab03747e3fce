//! Where nodes and flows are drawn: as in the file, or in layers where the file does not say.

use petgraph::visit::{DfsEvent, EdgeRef, depth_first_search};

use crate::base::Table;
use crate::logic::{Map, OrderedSet, Set};
use crate::model::{Activity, Bounds, EdgeIndex, NodeIndex, NodeKind, Point};

/// Above this many vertices, reducing crossings takes too long.
const MOST_ORDERED: usize = 250;
const ROW: i32 = 90;
const COLUMN: i32 = 190;

pub struct Layout {
    pub nodes: Table<NodeIndex, Bounds>,
    pub bends: Table<EdgeIndex, Vec<Point>>,
    pub is_drawn: bool,
}

fn usual_size(kind: &NodeKind) -> (i32, i32) {
    match kind {
        NodeKind::Initial | NodeKind::ActivityFinal | NodeKind::FlowFinal => (20, 20),
        NodeKind::Pin => (12, 12),
        NodeKind::Diamond => (26, 34),
        NodeKind::Bar => (120, 6),
        _ => (140, 44),
    }
}

fn centred(kind: &NodeKind, Point { x, y }: Point) -> Bounds {
    let (width, height) = usual_size(kind);
    Bounds::sized(x - width / 2, y - height / 2, width, height)
}

impl Layout {
    pub fn of(activity: &Activity) -> Self {
        let graph = &activity.graph;
        // Far beyond any canvas, arithmetic on a coordinate could overflow.
        let is_near =
            |point: &Point| point.x.unsigned_abs().max(point.y.unsigned_abs()) < 10_000_000;
        let drawn = |node: &crate::model::Node| {
            node.bounds.filter(|bounds| is_near(&bounds.top_left) && is_near(&bounds.bottom_right))
        };
        let placed: Vec<Bounds> = graph.node_weights().filter_map(drawn).collect();
        if 2 * placed.len() <= graph.node_count() {
            return Self::layered(activity);
        }
        let (right, mut strays) =
            (placed.iter().map(|bounds| bounds.bottom_right.x).max().unwrap_or(0), 0);
        let place = |node: &crate::model::Node| {
            let beside = node
                .owner
                .filter(|_| node.kind == NodeKind::Pin)
                .and_then(|owner| drawn(&graph[owner]))
                .map(|owner| Point { y: owner.centre().y, ..owner.top_left });
            drawn(node).unwrap_or_else(|| {
                strays += 1;
                centred(
                    &node.kind,
                    beside.unwrap_or(Point { x: right + COLUMN / 2, y: strays * ROW }),
                )
            })
        };
        Self {
            nodes: graph.node_weights().map(place).collect(),
            bends: graph
                .edge_weights()
                .map(|flow| flow.bends.iter().copied().filter(is_near).collect())
                .collect(),
            is_drawn: true,
        }
    }

    fn layered(activity: &Activity) -> Self {
        let graph = &activity.graph;
        let mut flows = graph.map(|_, _| (), |_, _| ());
        flows.clear_edges();
        flows.extend_with_edges(
            graph
                .edge_references()
                .map(|flow| (activity.acting(flow.source()), activity.acting(flow.target()))),
        );
        let starts = graph
            .node_indices()
            .filter(|&node| graph[node].kind == NodeKind::Initial)
            .chain(flows.externals(petgraph::Incoming))
            .chain(graph.node_indices());
        let (mut back, mut finished) = (Set::default(), Vec::new());
        // The search recurses once for each node of a chain.
        stacker::maybe_grow(512 * graph.node_count(), 1024 * graph.node_count(), || {
            depth_first_search(&flows, starts, |event| match event {
                DfsEvent::BackEdge(from, to) => drop(back.insert((from, to))),
                DfsEvent::Finish(node, _) => finished.push(node),
                _ => {}
            })
        });
        let mut rows = Table::<NodeIndex, i32>::filled(graph.node_count(), 0);
        for &node in finished.iter().rev() {
            for next in flows.neighbors(node).filter(|&next| !back.contains(&(node, next))) {
                rows[next] = rows[next].max(rows[node] + 1);
            }
        }
        // A flow that spans rows, or goes back, gets a vertex in each row that it passes.
        let mut vertices: Vec<(u32, i32, i32)> = graph
            .node_indices()
            .filter(|&node| activity.acting(node) == node)
            .map(|node| (node.index() as u32, rows[node], usual_size(&graph[node].kind).0.max(120)))
            .collect();
        let (mut arcs, mut next) = (OrderedSet::default(), graph.node_count() as u32..);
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
                        vertices.push((id, row, 30));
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
        let points = placed(&vertices, &arcs.into_iter().collect::<Vec<_>>());
        let at = |id: u32| points.get(&id).copied().unwrap_or_default();
        let mut pins: Map<(NodeIndex, bool), i32> = Map::default();
        let place = |node: NodeIndex| {
            let (Point { x, y }, is_output) = (
                at(activity.acting(node).index() as u32),
                activity.degree(node, petgraph::Outgoing) > 0,
            );
            if activity.acting(node) == node {
                return centred(&graph[node].kind, Point { x, y });
            }
            let earlier = *pins
                .entry((activity.acting(node), is_output))
                .and_modify(|count| *count += 1)
                .or_default();
            centred(
                &NodeKind::Pin,
                Point { x: x - 55 + 40 * earlier, y: y + if is_output { 28 } else { -28 } },
            )
        };
        Self {
            nodes: graph.node_indices().map(place).collect(),
            bends: via.into_iter().map(|via| via.into_iter().map(at).collect()).collect(),
            is_drawn: false,
        }
    }
}

/// The centre of each vertex, given as its id, its row and its width.
fn placed(vertices: &[(u32, i32, i32)], arcs: &[(u32, u32)]) -> Map<u32, Point> {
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
        (id, Point { x, y: row.saturating_mul(ROW) })
    };
    order.into_iter().map(point).collect()
}
