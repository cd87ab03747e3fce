//! The machines in the UML view of an XMI 2 export. They add what the tool's own records lack, and
//! must otherwise agree with them.

use super::agreement::agree;
use super::features::StateOperation;
use super::transitions::StateFlow;
use super::view::{More, kind_of, open};
use super::{Element, Records, packed};
use crate::base::Diagnostic;
use crate::base::text::folded;
use crate::import::ledger::cited;
use crate::import::remarks::Remarks;
use crate::import::xml::{self, Node, Start, Walk};
use crate::import::{present, uml};
use crate::model::Unread;
use crate::model::machine::{TransitionKind, VertexKind};

/// The children that are read on their own.
const MEMBERS: [&str; 8] = [
    "region",
    "subvertex",
    "connectionPoint",
    "connection",
    "transition",
    "nestedClassifier",
    "ownedMember",
    "ownedBehavior",
];

/// Whether it is a member, or a remark that names its subject. That is read with the view of the activities.
fn is_read_elsewhere(part: &Node) -> bool {
    let names = |role| part.plain(role).is_some() || part.child(role).is_some();
    MEMBERS.contains(&part.name()) || names("annotatedElement") || names("constrainedElement")
}

pub fn merge(text: &str, records: &mut Records) -> Result<(), Diagnostic> {
    let is_record =
        |start: &Start| matches!(start.name, "region" | "transition" | "connectionPoint");
    xml::records(text, is_record, |record, _| {
        for node in record.descendants() {
            let Some(id) = node.prefixed("id") else { continue };
            match node.name() {
                "transition" => transition(node, records.viewed_transition(id, node)),
                "subvertex" | "connectionPoint" | "connection" => {
                    match records.elements.get_mut(id) {
                        Some(element) => vertex(node, element),
                        None => records
                            .refuse_around(node, "has a vertex only in the UML view".to_owned()),
                    }
                }
                "region" => {
                    let (mut ledger, parts) = open(node, "region");
                    ledger.take("name");
                    parts
                        .iter()
                        .filter(|part| !is_read_elsewhere(part))
                        .for_each(|part| ledger.enter_part("region", part.name()));
                    let mut unread = Vec::new();
                    ledger.close(&mut unread);
                    unread.into_iter().for_each(|own| {
                        records.refuse_around(node, format!("has a region that {}", own.what))
                    });
                }
                _ => {}
            }
        }
    })
}

impl Records {
    fn viewed_transition(&mut self, id: &str, node: Node) -> &mut StateFlow {
        self.transitions.entry(id.to_owned()).or_insert_with(|| {
            let ends =
                ["source", "target"].map(|end| node.plain(end).unwrap_or_default().to_owned());
            Box::new(StateFlow { ends, ..StateFlow::default() })
        })
    }

    /// Says it of the state around `node`, or else of a vertex in the same region.
    fn refuse_around(&mut self, node: Node, what: String) {
        let near =
            node.ancestors().chain(node.ancestors().flat_map(|around| around.all("subvertex")));
        if let Some(id) =
            near.filter_map(|own| own.prefixed("id")).find(|id| self.elements.contains_key(*id))
        {
            self.attach(id, &Remarks { unread: vec![Unread::tokens(what)], ..Remarks::default() });
        }
    }
}

fn transition(node: Node, flow: &mut StateFlow) {
    let (mut ledger, parts) = open(node, "transition");
    let mut more = More::default();
    // The tool writes `local` on every transition.
    for kind in ledger
        .take_all(|name, kind| name == "kind" && matches!(kind, "local" | "external" | "internal"))
    {
        if kind == "internal" {
            flow.kind = TransitionKind::Internal;
        }
    }
    for (own, role) in flow.ends.iter().zip(["source", "target"]) {
        if ledger.take(role).is_some_and(|viewed| viewed != own) {
            more.remarks.refuse("has another end in the UML view");
        }
    }
    agree("name", &mut flow.name, packed::text(ledger.take("name")), &mut more.remarks);
    for trigger in
        ledger.take_all(|name, _| name == "trigger").into_iter().flat_map(str::split_whitespace)
    {
        if !flow.triggers.iter().any(|own| own == trigger) {
            flow.triggers.push(trigger.to_owned());
        }
    }
    let behaviour = present(ledger.take("effect"));
    agree("behaviour", &mut flow.behaviour, behaviour, &mut more.remarks);
    for part in parts {
        match part.name() {
            "guard" => {
                let (mut own, values) = open(part, "constraint");
                for value in values {
                    let guard = more.value(value);
                    agree("guard", &mut flow.guard, guard, &mut more.remarks);
                }
                own.take_all(|name, _| name == "constrainedElement");
                own.close(&mut more.remarks.unread);
            }
            "effect" => {
                let effect = more.value(part);
                agree("effect", &mut flow.effect, effect, &mut more.remarks);
            }
            "ownedComment" | "ownedRule" if is_read_elsewhere(&part) => {}
            name => ledger.enter_part("transition", name),
        }
    }
    ledger.close(&mut more.remarks.unread);
    flow.remarks.add(&more.remarks);
}

fn vertex(node: Node, element: &mut Element) {
    let (mut ledger, parts) = open(node, "vertex");
    let mut remarks = Remarks::default();
    let viewed = match kind_of(node) {
        "State" => Some(VertexKind::State),
        "FinalState" => Some(VertexKind::Final),
        _ => ledger.take("kind").map(uml::pseudostate_named),
    };
    if viewed.is_some_and(|viewed| viewed != element.vertex_kind()) {
        remarks.refuse("is of another kind in the UML view");
    }
    let mut name = present(Some(&element.name));
    agree("name", &mut name, packed::text(ledger.take("name")), &mut remarks);
    element.name = name.unwrap_or_default();
    let referred = if element.is_point() {
        ledger.take("entry").or_else(|| ledger.take("exit"))
    } else {
        ledger.take("submachine")
    };
    agree("reference", &mut element.classifier, present(referred), &mut remarks);
    ledger.take_all(|name, _| matches!(name, "incoming" | "outgoing"));
    let features = element.features.get_or_insert_default();
    features.viewed_region = present(node.parent().and_then(|region| region.plain("name")));
    let deferred = ledger.take_all(|name, _| name == "deferrableTrigger");
    features.defers =
        deferred.into_iter().flat_map(str::split_whitespace).map(str::to_owned).collect();
    let is_recorded = !features.operations.is_empty();
    for part in parts {
        let role = match part.name() {
            role @ ("entry" | "exit") => role,
            "doActivity" => "do",
            _ if is_read_elsewhere(&part) => continue,
            "ownedRule" | "stateInvariant" => {
                let mut more = More::default();
                let text = part.child("specification").and_then(|value| more.value(value));
                text.or_else(|| packed::text(part.plain("name")))
                    .inspect(|text| features.add_invariant(text));
                remarks.add(&more.remarks);
                continue;
            }
            name => {
                ledger.enter_part("vertex", name);
                continue;
            }
        };
        for (id, text) in behaviours(part, &mut remarks) {
            let says = |own: &StateOperation| {
                own.role == role
                    && own.code.iter().chain([&own.name]).any(|own| folded(own) == folded(&text))
            };
            if !is_recorded {
                features.operations.push(StateOperation {
                    id,
                    role: role.to_owned(),
                    name: text,
                    ..StateOperation::default()
                });
            } else if !features.operations.iter().any(says) {
                remarks.refuse(format!("has the behaviour {} only in the UML view", cited(&text)));
            }
        }
    }
    ledger.close(&mut remarks.unread);
    element.remarks.add(&remarks);
}

/// The ids and texts of a behaviour: its own, or those of the operations in it.
fn behaviours(behaviour: Node, remarks: &mut Remarks) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for node in [behaviour].into_iter().chain(behaviour.all("ownedOperation")) {
        let (mut ledger, parts) = open(node, "behaviour");
        let texts = [ledger.take("name"), ledger.take("body")].map(packed::text);
        let id = node.prefixed("id").unwrap_or_default();
        found.extend(texts.into_iter().flatten().next_back().map(|text| (id.to_owned(), text)));
        // The return type repeats the role.
        for part in parts.into_iter().filter(|part| part.plain("direction") != Some("return")) {
            ledger.enter_part("behaviour", part.name());
        }
        let mut unread = Vec::new();
        ledger.close(&mut unread);
        remarks.add_unread(|| format!("has an `{}` that", behaviour.name()), &unread);
    }
    found
}
