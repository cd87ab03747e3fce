//! XMI 1.1, in which the tool's own fields are tagged values.

use super::cosmetic::XMI1;
use super::features::{AttributeFields, StateOperation};
use super::fields::{Constraint, Fields, is_state};
use super::{Diagram, Records, packed};
use crate::base::Diagnostic;
use crate::base::text::folded;
use crate::import::ledger::Ledger;
use crate::import::present;
use crate::import::xml::{self, Node, Walk};
use crate::model::machine::Attribute;

const LISTS: [&str; 5] = [
    "XMI.content",
    "XMI.extensions",
    "Namespace.ownedElement",
    "CompositeState.substate",
    "StateMachine.transitions",
];
const CONTAINERS: [&str; 4] = ["Model", "Package", "ActivityModel", "Collaboration"];

pub fn read(text: &str) -> Result<Records, Diagnostic> {
    let mut records = Records::for_xmi(text)?;
    let is_record =
        |start: &xml::Start| LISTS.contains(&start.parent) && !CONTAINERS.contains(&start.name);
    xml::records(text, is_record, |record, line| {
        for node in record.descendants() {
            match node.plain("xmi.id") {
                _ if node.name() == "Operation" => add_operation(&mut records, node, line),
                Some(id) if node.name() != "TaggedValue" => add(&mut records, id, node, line),
                _ => {}
            }
        }
    })?;
    records.tag_requirements(text)?;
    Ok(records)
}

/// The node's attributes and tags.
fn ledger<'a>(node: Node<'a, '_>, place: &'static str) -> Ledger<'a> {
    let mut ledger = Ledger::new(&XMI1);
    node.stated().for_each(|(name, value)| ledger.enter(place, name, value));
    for tag in node
        .all("ModelElement.taggedValue")
        .flat_map(|list| list.children())
        .filter(Node::is_element)
    {
        match (tag.plain("tag"), tag.plain("value")) {
            // The user's own tagged values have an id.
            _ if tag.attributes().len() > 2 && tag.plain("xmi.id").is_some() => {}
            (Some(name), Some(value)) => ledger.enter(place, name, value),
            (Some(_), None) if !tag.has_children() => {}
            (name, _) => ledger.enter_part(place, name.unwrap_or(tag.name())),
        }
    }
    ledger
}

/// Reads the node's children. Those that have no meaning here go into the ledger.
fn add_parts<'a>(node: Node<'a, '_>, fields: &mut Fields<'a>, ledger: &mut Ledger<'a>) {
    for part in node.children().filter(Node::is_element) {
        let mut inner = part.descendants().filter(Node::is_element).skip(1);
        match part.name() {
            "ModelElement.taggedValue" => {}
            "ModelElement.constraint" => {
                for constraint in part.children().filter(Node::is_element) {
                    add_constraint(constraint, fields, ledger);
                }
            }
            "ModelElement.stereotype" => inner
                .filter_map(|own| own.plain("name"))
                .for_each(|name| ledger.enter("", "stereotype", name)),
            "Transition.guard" => add_repeated(part, "body", &mut fields.guard, ledger),
            "Transition.trigger" if fields.kind == "StateFlow" => {
                add_repeated(part, "name", &mut fields.trigger, ledger)
            }
            "Transition.effect" if fields.kind == "StateFlow" => {
                add_repeated(part, "name", &mut fields.weight, ledger)
            }
            "State.entry" | "State.exit" | "State.doActivity" | "State.internalTransition"
                if is_state(fields.kind) =>
            {
                add_state_operations(part, fields, ledger)
            }
            // A state's operation has its parameters in an extension.
            name if matches!(
                (name, node.name()),
                ("Classifier.feature" | "BehavioralFeature.parameter", _)
                    | ("XMI.extension", "UninterpretedAction")
            ) =>
            {
                let is_value =
                    |own: Node| own.name() == "Expression" && present(own.plain("body")).is_some();
                fields.has_initial_value |= inner.any(is_value);
            }
            name if inner.next().is_some()
                || part.attributes().len() > 0
                || present(part.text()).is_some() =>
            {
                ledger.enter_part("", name)
            }
            _ => {}
        }
    }
}

fn add_constraint<'a>(node: Node<'a, '_>, fields: &mut Fields<'a>, owner: &mut Ledger<'a>) {
    let (mut tags, mut left) = (ledger(node, "constraint"), Vec::new());
    let [kind, name, notes] = ["type", "name", "description"].map(|name| tags.take(name));
    fields.constraints.push(Constraint { kind, name, notes });
    enter_children(node, "constraint", &[], &mut tags);
    tags.close(&mut left);
    // Only a state's constraint is given a meaning, which the rest could change.
    if is_state(fields.kind) && !left.is_empty() {
        owner.enter_part("", node.name());
    }
}

/// Enters the children of `node`, less its tags and those that were `read`.
fn enter_children<'a>(
    node: Node<'a, '_>,
    place: &'static str,
    read: &[&str],
    ledger: &mut Ledger<'a>,
) {
    for part in node.children().filter(Node::is_element) {
        if part.name() != "ModelElement.taggedValue" && !read.contains(&part.name()) {
            ledger.enter_part(place, part.name());
        }
    }
}

/// The elements that only wrap a guard, a trigger or an action.
const WRAPPERS: [&str; 9] = [
    "Guard",
    "Guard.expression",
    "BooleanExpression",
    "Event",
    "Transition",
    "Transition.effect",
    "ActionSequence",
    "ActionSequence.action",
    "UninterpretedAction",
];

/// Reads a part whose attribute `role` says again what a tag has said in `known`.
fn add_repeated<'a>(
    part: Node<'a, '_>,
    role: &str,
    known: &mut Option<&'a str>,
    ledger: &mut Ledger<'a>,
) {
    let plain = |text| folded(&packed::text(Some(text)).unwrap_or_default());
    for own in part.descendants().filter(Node::is_element).skip(1) {
        for (name, value) in own.stated() {
            if name == role && known.is_none() {
                *known = Some(value);
            } else if name != role || known.map(plain) != Some(plain(value)) {
                ledger.enter("", name, value);
            }
        }
        if !WRAPPERS.contains(&own.name()) {
            ledger.enter_part("", own.name());
        }
    }
}

fn add_state_operations<'a>(part: Node<'a, '_>, fields: &mut Fields<'a>, ledger: &mut Ledger<'a>) {
    for own in part.children().filter(Node::is_element) {
        if own.name() == "UninterpretedAction" {
            fields.operations.push(state_operation(own, fields.line));
        } else if WRAPPERS.contains(&own.name()) {
            own.stated().for_each(|(name, value)| ledger.enter("", name, value));
            crate::base::deep(|| add_state_operations(own, fields, ledger));
        } else {
            ledger.enter_part("", own.name());
        }
    }
}

fn open_operation<'a>(
    node: Node<'a, '_>,
    line: Option<usize>,
) -> (Option<String>, Fields<'a>, Ledger<'a>) {
    let mut ledger = ledger(node, "operation");
    let id = ledger.take("ea_guid").map(packed::xmi_id);
    let mut fields = Fields {
        name: ledger.take("name"),
        notes: ledger.take("documentation"),
        line,
        ..Fields::operation(ledger.take("behaviour"), ledger.take("code"))
    };
    add_parts(node, &mut fields, &mut ledger);
    fields.stereotype = ledger.take("stereotype");
    (id, fields, ledger)
}

fn add_operation(records: &mut Records, node: Node, line: usize) {
    if let (Some(id), fields, ledger) = open_operation(node, Some(line)) {
        records.add_element(id, fields, ledger);
    }
}

fn state_operation(node: Node, line: Option<usize>) -> StateOperation {
    let (id, fields, mut ledger) = open_operation(node, line);
    let (role, position) = (ledger.take("type"), ledger.take("position"));
    StateOperation::new(id.unwrap_or_default(), role, position, fields, ledger)
}

fn attribute(node: Node, line: Option<usize>) -> Attribute {
    let mut ledger = ledger(node, "attribute");
    enter_children(node, "attribute", &["Attribute.initialValue"], &mut ledger);
    let values = node.all("Attribute.initialValue").flat_map(|value| value.descendants());
    for value in values.filter(Node::is_element) {
        value.stated().for_each(|(name, value)| ledger.enter("attribute", name, value));
        enter_children(value, "attribute", &["Expression"], &mut ledger);
    }
    let default = ledger.take("body");
    let [name, ty, lower, upper] =
        ["name", "type", "lowerBound", "upperBound"].map(|name| ledger.take(name));
    AttributeFields { name, ty, default, bounds: [lower, upper], line }.close(ledger)
}

fn add(records: &mut Records, id: &str, node: Node, line: usize) {
    let (mut ledger, line) = (ledger(node, ""), Some(line));
    let owned = |text: Option<&str>| text.unwrap_or_default().to_owned();
    let name = ledger.take("name");
    if node.name() == "EAStub" {
        records.stubs.insert(id.to_owned(), packed::text(name).unwrap_or_default());
        return;
    }
    if node.name() == "Diagram" {
        let members = node.all("Diagram.element").flat_map(|list| list.all("DiagramElement"));
        let placed = |m: Node| {
            (owned(m.plain("subject")), packed::placement(m.plain("geometry"), m.plain("style")))
        };
        return records.diagrams.push(Diagram {
            id: id.to_owned(),
            name: packed::text(name).unwrap_or_default(),
            kind: owned(ledger.take("type")),
            parent: present(ledger.take("parent")),
            members: members.map(placed).collect(),
            line,
        });
    }
    // A connector whose type is lost still joins its ends.
    let connector = ledger.take("ea_type").or(node.plain("source").map(|_| node.name()));
    let Some(kind) = connector.or_else(|| ledger.take("ea_stype")) else { return };
    let mut fields = Fields {
        name,
        kind,
        notes: ledger.take("documentation"),
        alias: ledger.take("alias"),
        xrefs: packed::xrefs(ledger.take("$ea_xref_property")),
        guard: connector.and_then(|_| ledger.take("privatedata2")),
        weight: connector.and_then(|_| ledger.take("privatedata3")),
        trigger: if kind == "StateFlow" { ledger.take("privatedata1") } else { None },
        line,
        ..Fields::default()
    };
    add_parts(node, &mut fields, &mut ledger);
    fields.stereotype = ledger.take("stereotype");
    fields.styles = [ledger.take("object_style"), ledger.take("styleex")];
    if connector.is_some() {
        let mut ends =
            node.all("Association.connection").flat_map(|list| list.all("AssociationEnd"));
        fields.ends =
            [["source", "client", "subtype"], ["target", "supplier", "supertype"]].map(|names| {
                owned(
                    names
                        .into_iter()
                        // An include has a tag `subtype`, which is not a generalisation's end.
                        .filter(|&name| name != "subtype" || node.has_attribute(name))
                        .find_map(|name| ledger.take(name))
                        .or_else(|| ends.next()?.plain("type")),
                )
            });
        return records.add_connector(id.to_owned(), fields, ledger);
    }
    let features = |name| node.all("Classifier.feature").flat_map(move |list| list.all(name));
    if records.has_transitions {
        fields.attributes = features("Attribute").map(|own| attribute(own, line)).collect();
    }
    if is_state(kind) {
        fields.operations.extend(features("Operation").map(|own| state_operation(own, line)));
    }
    let fields = Fields {
        subtype: ledger.take("ea_ntype"),
        owner: present(ledger.take("owner")),
        classifier: present(ledger.take("classifier")),
        child_diagram: present(ledger.take("diagram")),
        multiplicity: ledger.take("multiplicity"),
        attached_to: packed::related(ledger.take("relatedlinks")).map(str::to_owned).collect(),
        ..fields
    };
    records.add_element(id.to_owned(), fields, ledger);
}
