//! Activities as SVG. Each node and flow carries `data-e`, its number among the activity's elements.

mod layout;
mod shapes;

use std::fmt::Write;

use petgraph::visit::EdgeRef;

use self::layout::Layout;
use self::shapes::{Canvas, escaped};
use crate::base::text::{one_line, shortened};
use crate::logic::Map;
use crate::model::{Activity, Bounds, FlowKind, NodeKind, Point};
use crate::outcome::BoxRow;

pub const STYLE: &str = include_str!("drawing.css");

/// The numbers of the activity's nodes and flows, by their ids.
pub fn numbers(activity: &Activity) -> Map<&str, usize> {
    let ids = activity
        .graph
        .node_weights()
        .map(|node| &node.id)
        .chain(activity.graph.edge_weights().map(|flow| &flow.id));
    ids.map(String::as_str).zip(0..).collect()
}

/// One file with the activities under each other.
pub fn document<'a>(drawings: impl IntoIterator<Item = (&'a Activity, &'a [BoxRow])>) -> String {
    let (mut body, mut width, mut height) = (String::new(), 0, 0i64);
    for (activity, boxes) in drawings {
        let canvas = draw(activity, boxes);
        let _ = writeln!(
            body,
            "<text class=\"title\" x=\"10\" y=\"{}\">{}</text>",
            height + 22,
            escaped(&activity.name)
        );
        body += &canvas.element(&activity.name, &format!(" y=\"{}\"", height + 30));
        (width, height) = (width.max(canvas.size().0), height + i64::from(canvas.size().1) + 40);
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\">\n<style>{STYLE}</style>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
    )
}

/// An `svg` element for a page that has [`STYLE`].
pub fn inline(activity: &Activity, boxes: &[BoxRow]) -> String {
    draw(activity, boxes).element(&activity.name, "")
}

fn draw(activity: &Activity, boxes: &[BoxRow]) -> Canvas {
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
    let numbers = numbers(activity);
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
        canvas.node(node.index(), &graph[node], layout.nodes[node], &activity.describe(node));
    }
    // Flows over nodes, as modelling tools draw them, so that no guard is hidden.
    for flow in graph.edge_references() {
        let ends = [flow.source(), flow.target()].map(|end| (layout.nodes[end], &graph[end].kind));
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
        } else {
            "flow"
        };
        canvas.flow(
            graph.node_count() + flow.id().index(),
            class,
            &route(ends, &layout.bends[flow.id()], is_answered),
            label.as_deref(),
        );
    }
    canvas
}

fn around(all: impl Iterator<Item = Bounds>, margin: i32) -> Option<Bounds> {
    let Bounds { top_left, bottom_right } = all.reduce(shapes::joined)?;
    Some(Bounds {
        top_left: Point { x: top_left.x - margin, y: top_left.y - margin },
        bottom_right: Point { x: bottom_right.x + margin, y: bottom_right.y + margin },
    })
}

/// The points of a flow, from border to border. One that `is_answered` by an opposite flow keeps aside.
fn route(
    [source, target]: [(Bounds, &NodeKind); 2],
    bends: &[Point],
    is_answered: bool,
) -> Vec<Point> {
    let (from, to) = (source.0.centre(), target.0.centre());
    let bends = match bends {
        [] if source.0 == target.0 => [-12, 12]
            .map(|down| Point { x: source.0.bottom_right.x + 30, y: from.y + down })
            .to_vec(),
        [] if is_answered => vec![Point {
            x: from.x.midpoint(to.x) + 14 * (to.y - from.y).signum(),
            y: from.y.midpoint(to.y) - 14 * (to.x - from.x).signum(),
        }],
        _ => bends.to_vec(),
    };
    let last = border(target, bends.last().copied().unwrap_or(from), !bends.is_empty());
    let first = border(
        source,
        bends.first().copied().unwrap_or(if *target.1 == NodeKind::Bar { last } else { to }),
        !bends.is_empty(),
    );
    let last = if bends.is_empty() && *source.1 == NodeKind::Bar {
        border(target, first, false)
    } else {
        last
    };
    [vec![first], bends, vec![last]].concat()
}

/// Where a line to `towards` leaves a node: straight out of a bar or towards a bend, else from its centre.
fn border((bounds, kind): (Bounds, &NodeKind), towards: Point, is_bend: bool) -> Point {
    let (Bounds { top_left: low, bottom_right: high }, centre) = (bounds, bounds.centre());
    let nearest =
        Point { x: towards.x.max(low.x).min(high.x), y: towards.y.max(low.y).min(high.y) };
    let is_round =
        matches!(kind, NodeKind::Initial | NodeKind::ActivityFinal | NodeKind::FlowFinal);
    if *kind == NodeKind::Bar
        || is_bend
            && !is_round
            && *kind != NodeKind::Diamond
            && (nearest.x == towards.x || nearest.y == towards.y)
    {
        return nearest;
    }
    let (dx, dy) = (f64::from(towards.x - centre.x), f64::from(towards.y - centre.y));
    let (across, down) = (
        dx.abs() * 2.0 / f64::from(high.x - low.x).max(1.0),
        dy.abs() * 2.0 / f64::from(high.y - low.y).max(1.0),
    );
    let outside = match kind {
        NodeKind::Diamond => across + down,
        _ if is_round => across.hypot(down),
        _ => across.max(down),
    };
    Point {
        x: centre.x + (dx / outside.max(1.0)) as i32,
        y: centre.y + (dy / outside.max(1.0)) as i32,
    }
}
