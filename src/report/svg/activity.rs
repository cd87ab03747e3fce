//! The picture of an activity.

use petgraph::visit::EdgeRef;

use super::layout::Layout;
use super::route::route;
use super::shapes::{Canvas, Shape, around};
use crate::base::text::{one_line, shortened};
use crate::logic::Map;
use crate::model::{Activity, FlowKind, Node, NodeKind};
use crate::outcome::BoxRow;

/// The ids of its nodes and flows, in the order of their numbers.
pub fn ids(activity: &Activity) -> impl Iterator<Item = &str> {
    let nodes = activity.graph.node_weights().map(|node| node.id.as_str());
    nodes.chain(activity.graph.edge_weights().map(|flow| flow.id.as_str()))
}

fn shape(node: &Node) -> Shape {
    match node.kind {
        NodeKind::Initial => Shape::Dot,
        NodeKind::ActivityFinal => Shape::Bullseye,
        NodeKind::FlowFinal => Shape::CrossedCircle,
        NodeKind::Diamond => Shape::Diamond,
        NodeKind::Bar => Shape::Bar,
        NodeKind::Send => Shape::Send,
        NodeKind::Accept | NodeKind::Timer => Shape::Accept,
        NodeKind::Pin => Shape::Pin,
        _ if node.is_step() => Shape::Rounded,
        _ => Shape::Square,
    }
}

/// Its elements are numbered from `first`.
pub fn draw(activity: &Activity, boxes: &[BoxRow], first: usize) -> Canvas {
    let (graph, layout, mut canvas) = (&activity.graph, Layout::of(activity), Canvas::default());
    for area in activity.areas.iter().rev() {
        let members = graph
            .node_indices()
            .filter(|&node| graph[node].areas.contains(&area.id))
            .map(|node| layout.nodes[node]);
        let bounds = area
            .bounds
            .filter(|_| layout.is_drawn)
            .or_else(|| around(members, 14).filter(|_| area.is_region));
        bounds.into_iter().for_each(|bounds| {
            canvas.frame(bounds, if area.is_region { "region" } else { "partition" }, &area.name)
        });
    }
    let numbers: Map<&str, usize> = ids(activity).zip(0..).collect();
    for row in boxes {
        let members = row
            .nodes
            .iter()
            .filter_map(|(id, _)| numbers.get(id.as_str()))
            .filter(|&&at| at < graph.node_count());
        let margin = 22 - 7 * row.id.matches('.').count().min(2) as i32;
        around(members.map(|&at| layout.nodes[crate::model::NodeIndex::new(at)]), margin)
            .into_iter()
            .for_each(|bounds| canvas.frame(bounds, "box", &format!("{}: {}", row.id, row.kind)));
    }
    // Pins last, since they lie on their actions.
    let (pins, others): (Vec<_>, Vec<_>) =
        graph.node_indices().partition(|&node| graph[node].kind == NodeKind::Pin);
    for node in others.into_iter().chain(pins) {
        let (drawn, description) = (&graph[node], activity.describe(node));
        canvas.node(
            first + node.index(),
            shape(drawn),
            layout.nodes[node],
            drawn.title(),
            &description,
        );
    }
    // Flows over nodes, as modelling tools draw them, so that no guard is hidden.
    for flow in graph.edge_references() {
        let ends =
            [flow.source(), flow.target()].map(|end| (layout.nodes[end], shape(&graph[end])));
        let is_answered =
            layout.bends[flow.id()].is_empty() && graph.contains_edge(flow.target(), flow.source());
        let drawn = flow.weight();
        let name = drawn
            .name
            .as_deref()
            .filter(|name| !crate::program::is_generated(name))
            .map(str::to_owned);
        let label = drawn
            .guard
            .as_deref()
            .map(|guard| format!("[{}]", guard.trim()))
            .or(name)
            .map(|label| shortened(&one_line(&label), 60));
        let class = if drawn.kind == FlowKind::Interrupt || drawn.interrupts.is_some() {
            "flow interrupt"
        } else if drawn.way.as_ref().is_some_and(|way| way.reading.is_some()) {
            "flow either"
        } else {
            "flow"
        };
        canvas.flow(
            first + graph.node_count() + flow.id().index(),
            class,
            &route(ends, &layout.bends[flow.id()], is_answered),
            label.as_deref(),
        );
    }
    canvas
}
