//! What kind of node an element is, and what it refers to.

use super::{Element, Records};
use crate::logic::Set;
use crate::model::{Node, NodeKind, Reference};

impl Element {
    pub(super) fn has_pins(&self) -> bool {
        matches!(self.kind.as_str(), "Action" | "Event")
    }

    fn node_kind(&self) -> NodeKind {
        match (self.kind.as_str(), self.subtype, self.properties.kind.as_deref()) {
            ("StateNode", 3 | 100, _) => NodeKind::Initial,
            ("StateNode", 4 | 101, _) => NodeKind::ActivityFinal,
            ("StateNode", 102, _) => NodeKind::FlowFinal,
            ("Event", 0, _) | ("Action", _, Some("SendSignal" | "BroadcastSignal")) => {
                NodeKind::Send
            }
            ("Event", ..) | ("Action", _, Some("AcceptEvent")) => NodeKind::Accept,
            ("Action", _, Some("AcceptEventTimer")) => NodeKind::Timer,
            ("StructuredActivityNode", ..) => NodeKind::Group,
            ("Action", _, None | Some("CallBehavior" | "CallOperation" | "Opaque" | "Atomic")) => {
                NodeKind::Action
            }
            ("Action", _, Some(kind)) => NodeKind::Other(format!("{kind} action")),
            ("Activity", ..) => NodeKind::Call,
            ("Decision" | "MergeNode", ..) => NodeKind::Diamond,
            ("Synchronization", ..) => NodeKind::Bar,
            ("ActionPin", ..) => NodeKind::Pin,
            ("ActivityParameter", ..) => NodeKind::Parameter,
            ("Object", 5, _) => NodeKind::DataStore,
            ("Object" | "ObjectNode" | "CentralBufferNode" | "Artifact", ..) => NodeKind::Object,
            (other, ..) => NodeKind::Other(other.to_owned()),
        }
    }

    pub(super) fn is_border_node(&self) -> bool {
        matches!(self.kind.as_str(), "ActionPin" | "ActivityParameter" | "ObjectNode")
    }
}

impl Records {
    /// `parents` are the elements that own a diagram.
    pub(super) fn node(&self, id: &str, parents: &Set<&str>) -> Node {
        let name_of = |id: &str| {
            self.elements
                .get(id)
                .map(|e| &e.name)
                .or(self.stubs.get(id))
                .cloned()
                .unwrap_or_default()
        };
        let node = Node {
            id: id.to_owned(),
            name: name_of(id),
            kind: NodeKind::Missing,
            ..Node::default()
        };
        let Some(element) = self.elements.get(id) else { return node };
        let mut kind = element.node_kind();
        let classifier = element
            .classifier
            .as_deref()
            .map(|id| Reference { id: id.to_owned(), name: name_of(id) });
        let own_flow = || {
            let diagram = element
                .child_diagram
                .as_deref()
                .filter(|child| self.diagrams.iter().any(|d| d.id == *child));
            Reference { id: diagram.unwrap_or(id).to_owned(), name: element.name.clone() }
        };
        let calls = |callee: &Reference| match self.elements.get(&callee.id) {
            Some(callee) => callee.kind == "Activity",
            None => element.properties.kind.as_deref() == Some("CallBehavior"),
        };
        let reference = match kind {
            NodeKind::Send | NodeKind::Accept => classifier,
            NodeKind::Pin => classifier.filter(|to| {
                self.elements.get(&to.id).is_some_and(|to| to.kind == "ActivityParameter")
            }),
            NodeKind::Group => {
                (parents.contains(id) || element.child_diagram.is_some()).then(own_flow)
            }
            NodeKind::Call => Some(own_flow()),
            NodeKind::Action => {
                classifier.filter(calls).or_else(|| parents.contains(id).then(own_flow))
            }
            _ => None,
        };
        if kind == NodeKind::Action && reference.is_some() {
            kind = NodeKind::Call;
        }
        Node {
            kind,
            reference,
            body: element.properties.effect.clone(),
            join_spec: element.properties.join_spec.clone(),
            notes: element.notes.clone(),
            line: element.line,
            ..node
        }
    }
}
