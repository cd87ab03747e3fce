//! XMI 2.x, in which the tool's own records are in `xmi:Extension`. The UML view before it adds
//! what those lack, such as the names of flows.

use super::packed::{self, Properties};
use super::{Connector, Diagram, Element, Records, flow_kind};
use crate::base::Diagnostic;
use crate::import::present;
use crate::import::xml::{self, Node, Walk};
use crate::logic::OrderedMap;
use crate::model::Flow;

/// What the UML view says of a node or an edge.
#[derive(Default)]
struct View {
    name: Option<String>,
    guard: Option<String>,
    body: Option<String>,
    join_spec: Option<String>,
    reference: Option<String>,
}

pub fn read(text: &str) -> Result<Records, Diagnostic> {
    let (mut records, mut views) = (Records::default(), OrderedMap::default());
    let is_record = |&xml::Start { parent, name, .. }: &xml::Start| {
        matches!(parent, "elements" | "connectors" | "diagrams")
            || matches!(name, "node" | "containedNode" | "edge" | "containedEdge" | "EAStub")
    };
    xml::records(text, is_record, |record, line| {
        let id = record.prefixed("idref").or(record.prefixed("id")).unwrap_or_default().to_owned();
        match record.name() {
            "element" => {
                records.elements.extend(element(record, line).map(|element| (id, element)))
            }
            "connector" => records.connectors.extend(connector(&id, record, line).map(|c| (id, c))),
            "diagram" => records.diagrams.push(diagram(id, record, line)),
            "EAStub" => {
                records.stubs.extend(record.plain("name").map(|name| (id, name.to_owned())))
            }
            _ => views.extend(record.descendants().filter_map(view)),
        }
    })?;
    for (id, view) in views {
        if let Some(Connector { flow, .. }) = records.connectors.get_mut(&id) {
            flow.name = flow.name.take().or(view.name);
            flow.guard = flow.guard.take().or(view.guard);
        } else if let Some(element) = records.elements.get_mut(&id) {
            let properties = &mut element.properties;
            properties.effect = properties.effect.take().or(view.body);
            properties.join_spec = properties.join_spec.take().or(view.join_spec);
            element.classifier = element.classifier.take().or(view.reference);
        }
    }
    Ok(records)
}

fn view(node: Node) -> Option<(String, View)> {
    let id = node.prefixed("id").filter(|_| !matches!(node.name(), "guard" | "weight"))?;
    let body = |node: Node| {
        let lines: Vec<&str> = node
            .plain("body")
            .into_iter()
            .chain(node.all("body").filter_map(|b| b.text()))
            .collect();
        packed::text(Some(&lines.join("\n")))
    };
    let referred = |role| node.plain(role).or_else(|| node.child(role)?.prefixed("idref"));
    let view = View {
        name: packed::text(node.plain("name")),
        guard: node.child("guard").and_then(body),
        body: body(node).or_else(|| body(node.child("effect")?)),
        join_spec: node.child("joinSpec").and_then(body),
        reference: present(referred("behavior").or(referred("signal"))),
    };
    Some((id.to_owned(), view))
}

fn element(record: Node, line: usize) -> Option<Element> {
    let declared = record.prefixed("type").and_then(|kind| kind.rsplit(':').next());
    let constraints = record.all("constraints").flat_map(|list| list.all("constraint"));
    let constraints =
        constraints.filter_map(|c| Some((c.plain("type").unwrap_or_default(), c.plain("name")?)));
    Some(Element {
        name: packed::text(record.plain("name")).unwrap_or_default(),
        kind: record.inner("properties", "sType").or(declared)?.to_owned(),
        subtype: record.inner("properties", "nType").and_then(|n| n.parse().ok()).unwrap_or(0),
        owner: present(record.inner("model", "owner")),
        classifier: present(record.plain("classifier")),
        child_diagram: present(record.inner("extendedProperties", "diagram")),
        notes: packed::notes(record.inner("properties", "documentation"), constraints),
        properties: Properties::unpack(record.inner("xrefs", "value").unwrap_or_default()),
        line: Some(line),
    })
}

fn connector(id: &str, record: Node, line: usize) -> Option<Connector> {
    let flow = Flow {
        id: id.to_owned(),
        kind: flow_kind(record.inner("properties", "ea_type")?)?,
        name: packed::text(record.plain("name")),
        guard: packed::text(record.inner("extendedProperties", "privatedata2")),
        line: Some(line),
        ..Flow::default()
    };
    let end = |role| {
        record.child(role).and_then(|end| end.prefixed("idref")).unwrap_or_default().to_owned()
    };
    let weight = present(record.inner("extendedProperties", "privatedata3"));
    Some(Connector { flow, source: end("source"), target: end("target"), weight })
}

fn diagram(id: String, record: Node, line: usize) -> Diagram {
    let members = record.all("elements").flat_map(|list| list.all("element"));
    let placed = |m: Node| {
        Some((
            m.plain("subject")?.to_owned(),
            packed::placement(m.plain("geometry"), m.plain("style")),
        ))
    };
    Diagram {
        id,
        name: packed::text(record.inner("properties", "name")).unwrap_or_default(),
        kind: record.inner("properties", "type").unwrap_or_default().to_owned(),
        parent: present(record.inner("model", "parent")),
        members: members.filter_map(placed).collect(),
        line: Some(line),
    }
}
