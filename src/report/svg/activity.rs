//! The picture of an activity.

use petgraph::graph::EdgeReference;
use petgraph::visit::EdgeRef;

use super::detours::Obstacles;
use super::labels::Taken;
use super::layout::Layout;
use super::shapes::{Canvas, Shape, Wrapped, around};
use crate::base::text::{one_line, shortened};
use crate::logic::{Map, Set};
use crate::model::{Activity, Bounds, Flow, FlowKind, Node, NodeKind, Point};
use crate::outcome::BoxRow;

/// The widest that a guard, or a name beside its node, is drawn.
const LABEL: i32 = 135;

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
    let mut taken = Taken::default();
    for (bounds, class, name) in frames(activity, &layout, boxes) {
        taken.add(canvas.frame(bounds, class, &name));
    }
    let routes = routes(activity, &layout);
    layout.nodes.rows().for_each(|&bounds| taken.add(bounds));
    routes.iter().for_each(|route| taken.add_line(route));
    // Pins last, since they lie on their actions.
    let (pins, others): (Vec<_>, Vec<_>) =
        graph.node_indices().partition(|&node| graph[node].kind == NodeKind::Pin);
    for node in others.into_iter().chain(pins) {
        let (shape, bounds) = (shape(&graph[node]), layout.nodes[node]);
        canvas.open(shape.class(), Some(first + node.index()), &activity.describe(node));
        canvas.outline(shape, bounds);
        match graph[node].title().filter(|_| shape != Shape::Bar) {
            Some(title) if shape.is_round() || matches!(shape, Shape::Pin | Shape::Diamond) => {
                let title = Wrapped::new(title, LABEL);
                canvas.write(&title, taken.around(bounds, title.size()), 0);
            }
            Some(title) => {
                let title = Wrapped::new(title, bounds.size().0 - 8);
                taken.add(Bounds::centred(bounds.centre(), title.size()));
                canvas.write(&title, bounds.centre(), 0);
            }
            None => {}
        }
        if graph[node].callee().is_some() {
            canvas.rake(bounds);
        }
        canvas.close();
    }
    // Flows over nodes, as modelling tools draw them, so that no guard is hidden.
    for ((flow, route), number) in
        graph.edge_weights().zip(routes).zip(first + graph.node_count()..)
    {
        canvas.open(class(flow), Some(number), "");
        canvas.arrow(&route);
        if let Some(label) = label(flow) {
            let forms = [LABEL, LABEL / 2].map(|width| Wrapped::new(&label, width));
            let (label, middle) = taken.early(&route, forms);
            canvas.write(&label, middle, 0);
        }
        canvas.close();
    }
    canvas
}

/// The partitions, regions and black boxes, each with its class and its name.
fn frames(
    activity: &Activity,
    layout: &Layout,
    boxes: &[BoxRow],
) -> Vec<(Bounds, &'static str, String)> {
    let (graph, mut frames) = (&activity.graph, Vec::new());
    for area in activity.areas.iter().rev() {
        let members = graph
            .node_indices()
            .filter(|&node| graph[node].areas.contains(&area.id))
            .map(|node| layout.nodes[node]);
        let bounds = area
            .bounds
            .filter(|_| layout.is_drawn)
            .or_else(|| around(members, 14).filter(|_| area.is_region));
        let class = if area.is_region { "region" } else { "partition" };
        frames.extend(bounds.map(|bounds| (bounds, class, area.name.clone())));
    }
    let nodes: Map<&str, Bounds> = ids(activity).zip(layout.nodes.rows().copied()).collect();
    for row in boxes {
        let members = row.nodes.iter().filter_map(|(id, _)| nodes.get(id.as_str()).copied());
        let bounds = around(members, 22 - 7 * row.id.matches('.').count().min(2) as i32);
        frames.extend(bounds.map(|bounds| (bounds, "box", format!("{}: {}", row.id, row.kind))));
    }
    frames
}

fn routes(activity: &Activity, layout: &Layout) -> Vec<Vec<Point>> {
    let (graph, mut obstacles) = (&activity.graph, Obstacles::default());
    for node in graph.node_indices().filter(|&node| graph[node].kind != NodeKind::Pin) {
        obstacles.add(layout.nodes[node]);
    }
    let pairs: Set<_> = graph.edge_references().map(|own| (own.source(), own.target())).collect();
    let route = |flow: EdgeReference<Flow>| {
        let (source, target, bends) = (flow.source(), flow.target(), &layout.bends[flow.id()]);
        let ends = [source, target].map(|end| (layout.nodes[end], shape(&graph[end])));
        // Tools leave bends behind in a node that is moved over them.
        let is_outside = |bend: &Point| ends.iter().all(|(end, _)| !end.contains(*bend));
        let bends: Vec<Point> = bends.iter().copied().filter(is_outside).collect();
        obstacles.route(ends, &bends, pairs.contains(&(target, source)), None)
    };
    graph.edge_references().map(route).collect()
}

fn label(flow: &Flow) -> Option<String> {
    let name = flow.name.clone().filter(|name| !crate::program::is_generated(name));
    let text = flow.guard.as_deref().map(|guard| format!("[{}]", guard.trim())).or(name)?;
    Some(shortened(&one_line(&text), 60))
}

fn class(flow: &Flow) -> &'static str {
    if flow.kind == FlowKind::Interrupt || flow.interrupts.is_some() {
        "flow interrupt"
    } else if flow.way.as_ref().is_some_and(|way| way.reading.is_some()) {
        "flow either"
    } else {
        "flow"
    }
}
