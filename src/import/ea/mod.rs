//! Enterprise Architect. Every dialect carries the tool's own elements, connectors and diagrams,
//! which are a safer base than the UML view that it derives from them.

mod activities;
mod adoption;
mod areas;
pub mod native;
mod nodes;
mod packed;
pub mod qea;
mod tables;
pub mod xmi1;
pub mod xmi2;

use crate::logic::OrderedMap;
use crate::model::{Bounds, Flow, FlowKind, Point};

#[derive(Debug, Default)]
pub struct Records {
    elements: OrderedMap<String, Element>,
    connectors: OrderedMap<String, Connector>,
    diagrams: Vec<Diagram>,
    /// The names of elements that were not exported.
    stubs: OrderedMap<String, String>,
}

#[derive(Debug, Default)]
struct Element {
    name: String,
    kind: String,
    subtype: u32,
    owner: Option<String>,
    classifier: Option<String>,
    /// The diagram that a double click opens.
    child_diagram: Option<String>,
    notes: String,
    properties: packed::Properties,
    line: Option<usize>,
}

#[derive(Debug)]
struct Connector {
    flow: Flow,
    source: String,
    target: String,
    weight: Option<String>,
}

#[derive(Debug, Default)]
struct Diagram {
    id: String,
    name: String,
    kind: String,
    parent: Option<String>,
    members: OrderedMap<String, Placement>,
    line: Option<usize>,
}

#[derive(Debug, Default)]
struct Placement {
    bounds: Option<Bounds>,
    bends: Vec<Point>,
    hidden: bool,
}

impl Records {
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty() && self.connectors.is_empty()
    }
}

/// The kind of flow that a connector type is, if it is one. State transitions are not.
fn flow_kind(connector_type: &str) -> Option<FlowKind> {
    match connector_type {
        "ControlFlow" => Some(FlowKind::Control),
        "ObjectFlow" => Some(FlowKind::Object),
        "InterruptFlow" => Some(FlowKind::Interrupt),
        _ => None,
    }
}
