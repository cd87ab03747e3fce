//! XMI 2.x, in which the tool's own records are in `xmi:Extension`, after a UML view of them.

use super::cosmetic::XMI2;
use super::features::{AttributeFields, StateOperation};
use super::fields::{Constraint, Fields, is_state};
use super::view::Views;
use super::{Diagram, Records, packed, state_view};
use crate::base::Diagnostic;
use crate::import::ledger::Ledger;
use crate::import::present;
use crate::import::xml::{self, Cut, Node, Start, Walk};
use crate::model::machine::Attribute;

pub fn read(text: &str) -> Result<Records, Diagnostic> {
    let mut records = Records::for_xmi(text)?;
    let mut views = Views::default();
    let cut_of = |start: &Start| match (start.parent, start.name) {
        ("elements" | "connectors" | "diagrams", _) | (_, "EAStub") => Cut::Whole,
        _ => Views::cut_of(start),
    };
    let is_skipped = |name: &str| XMI2.is_cosmetic("part", name);
    xml::cut(text, cut_of, is_skipped, |record, place| {
        let id =
            || record.prefixed("idref").or(record.prefixed("id")).unwrap_or_default().to_owned();
        match record.name() {
            _ if place.head.is_some() => views.add(record, place),
            "element" => add_element(&mut records, id(), record, place.line),
            "connector" => add_connector(&mut records, id(), record, place.line),
            "diagram" => records.diagrams.push(diagram(id(), record, place.line)),
            "EAStub" => {
                records.stubs.insert(id(), record.plain("name").unwrap_or_default().to_owned());
            }
            _ => views.add(record, place),
        }
    })?;
    // Without records of the tool's own, the file is plain UML.
    if !records.is_empty() {
        if records.has_transitions {
            state_view::merge(text, &mut records)?;
        }
        views.merge_into(&mut records);
        records.tag_requirements(text)?;
    }
    Ok(records)
}

/// Enters the attributes of `node` and of all in it, each in the place that is named for its element.
fn enter<'a>(
    node: Node<'a, '_>,
    place: Option<&'a str>,
    fields: &mut Fields<'a>,
    ledger: &mut Ledger<'a>,
) {
    let own = place.unwrap_or(node.name());
    node.stated().for_each(|(name, value)| ledger.enter(own, name, value));
    for part in node.children() {
        match part.name() {
            "" => ledger.enter(
                own,
                node.name(),
                part.text().filter(|_| part.is_text()).unwrap_or_default(),
            ),
            "constraint" | "precondition" | "postcondition" => {
                fields.constraints.push(Constraint {
                    kind: part.plain("type").or(Some(part.name())),
                    name: part.plain("name"),
                    notes: part.plain("description"),
                });
                enter_others(part, &["type", "name", "description"], ledger);
            }
            "attributes" | "parameters" => {
                fields.has_initial_value |= part.descendants().any(|own| {
                    present(if own.name() == "initial" {
                        own.plain("body")
                    } else {
                        own.plain("default")
                    })
                    .is_some()
                })
            }
            "operations" => {}
            "states"
                if node.parent().is_some_and(|record| {
                    is_state(record.inner("properties", "sType").unwrap_or_default())
                }) => {}
            "xrefs" => {
                fields.xrefs.extend(packed::xrefs(part.plain("value")));
                enter_others(part, &["value"], ledger);
            }
            name => {
                if part.prefixed("idref").or(part.prefixed("id")).is_some()
                    && !matches!(name, "source" | "target")
                {
                    ledger.enter_part(own, name);
                }
                crate::base::deep(|| {
                    enter(part, place.filter(|_| !KEPT.contains(&name)), fields, ledger)
                })
            }
        }
    }
}

/// Enters all of `node` but the attributes that were `read`.
fn enter_others<'a>(node: Node<'a, '_>, read: &[&str], ledger: &mut Ledger<'a>) {
    let others = node.stated().filter(|(name, _)| !read.contains(name));
    others.for_each(|(name, value)| ledger.enter(node.name(), name, value));
    node.children()
        .filter(Node::is_element)
        .for_each(|part| ledger.enter_part(node.name(), part.name()));
}

/// The parts of an operation that are read by their own names.
const KEPT: [&str; 5] = ["behaviour", "code", "documentation", "stereotype", "styleex"];

fn open<'a>(record: Node<'a, '_>, place: Option<&'a str>, line: usize) -> (Fields<'a>, Ledger<'a>) {
    let (mut fields, mut ledger) = (Fields::default(), Ledger::new(&XMI2));
    enter(record, place, &mut fields, &mut ledger);
    let fields = Fields {
        name: ledger.take_in(place.unwrap_or(record.name()), "name"),
        notes: ledger.take("documentation").or_else(|| ledger.take_in("documentation", "value")),
        alias: ledger.take("alias"),
        stereotype: ledger.take("stereotype"),
        line: Some(line),
        ..fields
    };
    (fields, ledger)
}

fn add_element(records: &mut Records, id: String, record: Node, line: usize) {
    let declared = record.prefixed("type").and_then(|kind| kind.rsplit(':').next());
    let (fields, mut ledger) = open(record, None, line);
    let Some(kind) = ledger.take_in("properties", "sType").or(declared) else { return };
    let operations = || record.all("operations").flat_map(|list| list.all("operation"));
    let of_state =
        record.all("extendedProperties").flat_map(|list| list.all("states")).chain(operations());
    let attributes = record.all("attributes").flat_map(|list| list.all("attribute"));
    let fields = Fields {
        kind,
        operations: if is_state(kind) {
            of_state.map(|own| state_operation(own, line)).collect()
        } else {
            Vec::new()
        },
        attributes: if records.has_transitions {
            attributes.map(|own| attribute(own, line)).collect()
        } else {
            Vec::new()
        },
        subtype: ledger.take_in("properties", "nType"),
        owner: present(ledger.take_in("model", "owner")),
        classifier: present(ledger.take("classifier")),
        child_diagram: present(ledger.take("diagram")),
        styles: [ledger.take("object_style"), ledger.take("styleex")],
        multiplicity: ledger.take("multiplicity"),
        attached_to: packed::related(ledger.take("relatedlinks")).map(str::to_owned).collect(),
        ..fields
    };
    records.add_element(id, fields, ledger);
    for operation in operations() {
        let (fields, ledger) = open_operation(operation, line);
        records.add_element(
            operation.prefixed("idref").unwrap_or_default().to_owned(),
            fields,
            ledger,
        );
    }
}

fn open_operation<'a>(operation: Node<'a, '_>, line: usize) -> (Fields<'a>, Ledger<'a>) {
    let (fields, mut ledger) = open(operation, Some("operation"), line);
    let [behaviour, code, _] =
        ["behaviour", "code", "styleex"].map(|part| ledger.take_in(part, "value"));
    let Fields { kind, classifier, code, .. } = Fields::operation(behaviour, code);
    (Fields { kind, classifier, code, ..fields }, ledger)
}

fn state_operation(operation: Node, line: usize) -> StateOperation {
    let (fields, ledger) = open_operation(operation, line);
    let id =
        operation.inner("model", "ea_guid").or(operation.prefixed("idref")).map(packed::xmi_id);
    let (role, position) =
        (operation.inner("type", "type"), operation.inner("properties", "position"));
    StateOperation::new(id.unwrap_or_default(), role, position, fields, ledger)
}

fn attribute(attribute: Node, line: usize) -> Attribute {
    let (fields, mut ledger) = open(attribute, Some("attribute"), line);
    fields.constraints.iter().for_each(|_| ledger.enter_part("attribute", "constraint"));
    ledger.take_in("styleex", "value");
    let [ty, default, lower, upper] =
        ["type", "body", "lower", "upper"].map(|name| ledger.take(name));
    AttributeFields { name: fields.name, ty, default, bounds: [lower, upper], line: fields.line }
        .close(ledger)
}

fn add_connector(records: &mut Records, id: String, record: Node, line: usize) {
    let (fields, mut ledger) = open(record, None, line);
    let end = |role| {
        record.child(role).and_then(|end| end.prefixed("idref")).unwrap_or_default().to_owned()
    };
    for role in ["source", "target"].into_iter().filter(|role| record.all(role).nth(1).is_some()) {
        ledger.enter_part("", role);
    }
    let kind = ledger.take_in("properties", "ea_type").unwrap_or("connector");
    let fields = Fields {
        kind,
        trigger: if kind == "StateFlow" {
            ledger.take_in("extendedProperties", "privatedata1")
        } else {
            None
        },
        ends: ["source", "target"].map(end),
        guard: ledger.take_in("extendedProperties", "privatedata2"),
        weight: ledger.take_in("extendedProperties", "privatedata3"),
        ..fields
    };
    records.add_connector(id, fields, ledger);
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
