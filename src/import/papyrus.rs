//! Papyrus keeps a model's geometry in a `.notation` file beside it.

use super::xml::{self, Node, Walk};
use crate::base::Diagnostic;
use crate::logic::Map;
use crate::model::machine::VertexKind;
use crate::model::{Bounds, Model, NodeKind};

/// Gives the nodes, areas, vertices and regions of `model` the places that `notation` has for them.
pub fn add_layout(model: &mut Model, notation: &[u8]) -> Result<(), Diagnostic> {
    let mut shapes: Map<String, [i32; 4]> = Map::default();
    xml::records(
        &xml::decode(notation)?,
        |start| start.name == "Diagram",
        |diagram, _| {
            for (id, shape) in diagram.descendants().filter_map(shape) {
                shapes.entry(id.to_owned()).or_insert(shape);
            }
        },
    )?;
    // A shape that was never resized states no size.
    let placed = |id: &str, (wide, high)| {
        shapes.get(id).map(|&[x, y, width, height]| {
            Bounds::sized(
                x,
                y,
                if width > 0 { width } else { wide },
                if height > 0 { height } else { high },
            )
        })
    };
    let around = |name: &str| (20 + 7 * name.chars().count().min(30) as i32, 40);
    for machine in &mut model.machines {
        for vertex in machine.vertices.rows_mut() {
            let usual = match vertex.kind {
                VertexKind::State => around(&vertex.name),
                VertexKind::Bar => (10, 60),
                VertexKind::Choice => (20, 30),
                _ => (20, 20),
            };
            vertex.bounds = vertex.bounds.or(placed(&vertex.id, usual));
        }
        for region in machine.regions.rows_mut() {
            region.bounds = region.bounds.or(placed(&region.id, (200, 200)));
        }
    }
    for activity in &mut model.activities {
        for node in activity.graph.node_weights_mut() {
            let usual = match node.kind {
                NodeKind::Bar => (10, 60),
                NodeKind::Diamond => (20, 30),
                NodeKind::Initial
                | NodeKind::ActivityFinal
                | NodeKind::FlowFinal
                | NodeKind::Pin => (20, 20),
                _ => around(&node.name),
            };
            node.bounds = node.bounds.or(placed(&node.id, usual));
        }
        for area in &mut activity.areas {
            area.bounds = area.bounds.or(placed(&area.id, (200, 200)));
        }
    }
    Ok(())
}

/// The element that a shape shows, and its place. Each shape is placed within the one around it.
fn shape<'a>(shape: Node<'a, '_>) -> Option<(&'a str, [i32; 4])> {
    let (_, id) = shape.inner("element", "href")?.rsplit_once('#')?;
    let number = |shape: Node, name| {
        shape.inner("layoutConstraint", name).and_then(|text| text.parse::<i32>().ok()).unwrap_or(0)
    };
    let sum =
        |name| shape.ancestors().map(|around| number(around, name)).fold(0, i32::saturating_add);
    shape
        .child("layoutConstraint")
        .map(|_| (id, [sum("x"), sum("y"), number(shape, "width"), number(shape, "height")]))
}
