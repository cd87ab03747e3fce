//! Where nodes and flows are drawn: as in the file, or in layers where the file does not say.

use petgraph::visit::EdgeRef;

use super::layers::{COLUMN, Layers, Spot, rows};
use crate::base::Table;
use crate::logic::Map;
use crate::model::{Activity, Bounds, EdgeIndex, Node, NodeIndex, NodeKind, Point};

const ROW: i32 = 90;

pub struct Layout {
    pub nodes: Table<NodeIndex, Bounds>,
    pub bends: Table<EdgeIndex, Vec<Point>>,
    pub is_drawn: bool,
}

fn usual_size(node: &Node) -> (i32, i32) {
    match node.kind {
        // The step of a use case is a whole sentence.
        _ if node.step.is_some() => (220, 48),
        NodeKind::Initial | NodeKind::ActivityFinal | NodeKind::FlowFinal => (20, 20),
        NodeKind::Pin => (12, 12),
        NodeKind::Diamond => (26, 34),
        NodeKind::Bar => (120, 6),
        _ => (140, 44),
    }
}

fn centred(node: &Node, Point { x, y }: Point) -> Bounds {
    let (width, height) = usual_size(node);
    Bounds::sized(x - width / 2, y - height / 2, width, height)
}

/// Far beyond any canvas, arithmetic on a coordinate could overflow.
pub fn is_near(point: &Point) -> bool {
    point.x.unsigned_abs().max(point.y.unsigned_abs()) < 10_000_000
}

pub fn usable(bounds: Option<Bounds>) -> Option<Bounds> {
    bounds.filter(|bounds| is_near(&bounds.top_left) && is_near(&bounds.bottom_right))
}

impl Layout {
    pub fn of(activity: &Activity) -> Self {
        let graph = &activity.graph;
        let drawn = |node: &Node| usable(node.bounds);
        let placed: Vec<Bounds> = graph.node_weights().filter_map(drawn).collect();
        if 2 * placed.len() <= graph.node_count() {
            return Self::layered(activity);
        }
        let (right, mut strays) =
            (placed.iter().map(|bounds| bounds.bottom_right.x).max().unwrap_or(0), 0);
        let place = |node: &Node| {
            let beside = node
                .owner
                .filter(|_| node.kind == NodeKind::Pin)
                .and_then(|owner| drawn(&graph[owner]))
                .map(|owner| Point { y: owner.centre().y, ..owner.top_left });
            drawn(node).unwrap_or_else(|| {
                strays += 1;
                centred(node, beside.unwrap_or(Point { x: right + COLUMN / 2, y: strays * ROW }))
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
        let width = |node: NodeIndex| {
            (activity.acting(node) == node).then(|| usual_size(&graph[node]).0.max(120))
        };
        let layers = Layers::of(&flows, &rows(&flows, starts), width, |_, _| 30);
        let point = |Spot { x, row }: Spot| Point { x, y: row.saturating_mul(ROW) };
        let mut pins: Map<(NodeIndex, bool), i32> = Map::default();
        let place = |node: NodeIndex| {
            let (Point { x, y }, is_output) = (
                point(layers.nodes[activity.acting(node)]),
                activity.degree(node, petgraph::Outgoing) > 0,
            );
            if activity.acting(node) == node {
                return centred(&graph[node], Point { x, y });
            }
            let earlier = *pins
                .entry((activity.acting(node), is_output))
                .and_modify(|count| *count += 1)
                .or_default();
            centred(
                &graph[node],
                Point { x: x - 55 + 40 * earlier, y: y + if is_output { 28 } else { -28 } },
            )
        };
        Self {
            nodes: graph.node_indices().map(place).collect(),
            bends: layers.via.rows().map(|via| via.iter().copied().map(point).collect()).collect(),
            is_drawn: false,
        }
    }
}
