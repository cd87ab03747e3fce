//! XMI 1.1, in which the tool's own fields are tagged values.

use super::packed::{self, Properties};
use super::{Connector, Diagram, Element, Records, flow_kind};
use crate::base::Diagnostic;
use crate::import::present;
use crate::import::xml::{self, Node, Walk};
use crate::logic::Map;
use crate::model::Flow;

const LISTS: [&str; 5] = [
    "XMI.content",
    "XMI.extensions",
    "Namespace.ownedElement",
    "CompositeState.substate",
    "StateMachine.transitions",
];
const CONTAINERS: [&str; 4] = ["Model", "Package", "ActivityModel", "Collaboration"];

pub fn read(text: &str) -> Result<Records, Diagnostic> {
    let mut records = Records::default();
    let is_record =
        |start: &xml::Start| LISTS.contains(&start.parent) && !CONTAINERS.contains(&start.name);
    xml::records(text, is_record, |record, line| {
        for node in record.descendants() {
            if let Some(id) = node.plain("xmi.id") {
                add(&mut records, id, node, line);
            }
        }
    })?;
    Ok(records)
}

fn tags<'a>(node: Node<'a, '_>) -> Map<&'a str, &'a str> {
    let values = node.all("ModelElement.taggedValue").flat_map(|list| list.all("TaggedValue"));
    values.filter_map(|value| value.plain("tag").zip(value.plain("value"))).collect()
}

fn add(records: &mut Records, id: &str, node: Node, line: usize) {
    let (tags, line) = (tags(node), Some(line));
    let tag = |name: &str| tags.get(name).copied();
    let owned = |text: Option<&str>| text.unwrap_or_default().to_owned();
    let name = packed::text(node.plain("name"));
    if node.name() == "EAStub" {
        records.stubs.insert(id.to_owned(), name.unwrap_or_default());
    } else if node.name() == "Diagram" {
        let members = node.all("Diagram.element").flat_map(|list| list.all("DiagramElement"));
        let placed = |m: Node| {
            (owned(m.plain("subject")), packed::placement(m.plain("geometry"), m.plain("style")))
        };
        records.diagrams.push(Diagram {
            id: id.to_owned(),
            name: name.unwrap_or_default(),
            kind: owned(tag("type")),
            parent: present(tag("parent")),
            members: members.map(placed).collect(),
            line,
        });
    } else if let Some(kind) = tag("ea_type").and_then(flow_kind) {
        let expression = node.descendants().find(|part| part.name() == "BooleanExpression");
        let guard =
            packed::text(tag("privatedata2")).or_else(|| packed::text(expression?.plain("body")));
        let flow = Flow { id: id.to_owned(), kind, name, guard, line, ..Flow::default() };
        let (source, target) = (owned(node.plain("source")), owned(node.plain("target")));
        records.connectors.insert(
            id.to_owned(),
            Connector { flow, source, target, weight: present(tag("privatedata3")) },
        );
    } else if let Some(kind) = tag("ea_stype") {
        let constraints =
            node.all("ModelElement.constraint").flat_map(|list| list.all("Constraint"));
        let constraints = constraints.filter_map(|constraint| {
            Some((
                self::tags(constraint).get("type").copied().unwrap_or_default(),
                constraint.plain("name")?,
            ))
        });
        let element = Element {
            name: name.unwrap_or_default(),
            kind: kind.to_owned(),
            subtype: tag("ea_ntype").and_then(|subtype| subtype.parse().ok()).unwrap_or(0),
            owner: present(tag("owner")),
            classifier: present(tag("classifier")),
            child_diagram: present(tag("diagram")),
            notes: packed::notes(tag("documentation"), constraints),
            properties: Properties::unpack(tag("$ea_xref_property").unwrap_or_default()),
            line,
        };
        records.elements.insert(id.to_owned(), element);
    }
}
