//! What kind of node an element is, and what it refers to.

use super::{Element, Records};
use crate::logic::Set;
use crate::model::{Node, NodeKind, Reference, Unread};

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
        let classifier = element.classifier.as_deref().map(|id| Reference {
            id: id.to_owned(),
            name: name_of(id),
            is_missing: false,
        });
        let linked = |element: &Element| {
            element
                .child_diagram
                .clone()
                .filter(|child| self.diagrams.iter().any(|d| d.id == *child))
        };
        let own_flow = || Reference {
            is_missing: false,
            id: linked(element).unwrap_or_else(|| id.to_owned()),
            name: element.name.clone(),
        };
        let with_flow = |callee: Reference| {
            let diagram = self
                .elements
                .get(&callee.id)
                .filter(|_| !parents.contains(callee.id.as_str()))
                .and_then(linked);
            Reference { id: diagram.unwrap_or(callee.id), ..callee }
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
            NodeKind::Action => classifier
                .filter(calls)
                .map(with_flow)
                .or_else(|| (parents.contains(id) || linked(element).is_some()).then(own_flow)),
            _ => None,
        };
        if kind == NodeKind::Action && reference.is_some() {
            kind = NodeKind::Call;
        }
        let (own, referred) = (&element.properties, reference.as_ref().map(|to| to.id.as_str()));
        let streams = |to| {
            own.is_stream
                || self.elements.get(to).is_some_and(|to: &Element| to.properties.is_stream)
        };
        let caveat = match (&kind, referred) {
            (NodeKind::Pin, Some(parameter)) if streams(parameter) => {
                Some(Unread::tokens("stands for a streaming parameter".to_owned()))
            }
            (NodeKind::Call, _) if own.is_asynchronous => {
                Some(Unread::tokens("does not wait for its callee".to_owned()))
            }
            (NodeKind::Call, Some(callee)) if own.effect.is_some() && parents.contains(callee) => {
                Some(Unread::data("has both an effect and a flow to run".to_owned()))
            }
            _ => None,
        };
        Node {
            kind,
            reference,
            unread: caveat.into_iter().collect(),
            body: element.properties.effect.clone(),
            join_spec: element.properties.join_spec.clone(),
            notes: element.notes.clone(),
            line: element.line,
            ..node
        }
    }
}
