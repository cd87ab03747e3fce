//! Changes to a drawing in memory. Every node and flow keeps its index.

use super::machine::{TransitionIndex, VertexIndex};
use super::{Activity, EdgeIndex, Flow, Model, Node, NodeIndex, NodeKind};

/// A text of an activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spot {
    Name(NodeIndex),
    Body(NodeIndex),
    Notes(NodeIndex),
    Guard(EdgeIndex),
    FlowName(EdgeIndex),
}

/// A text of a state machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MachineSpot {
    Guard(TransitionIndex),
    Effect(TransitionIndex),
    Label(TransitionIndex),
    Entry(VertexIndex, usize),
    Exit(VertexIndex, usize),
}

/// What the ids of added nodes and flows start with. No file format allows it in one.
const ADDED: char = '\0';

pub fn is_added(id: &str) -> bool {
    id.starts_with(ADDED)
}

impl NodeKind {
    /// The kind that modellers confuse it with.
    pub fn counterpart(&self) -> Option<Self> {
        match self {
            Self::Diamond => Some(Self::Bar),
            Self::Bar => Some(Self::Diamond),
            Self::ActivityFinal => Some(Self::FlowFinal),
            Self::FlowFinal => Some(Self::ActivityFinal),
            _ => None,
        }
    }
}

impl Activity {
    pub fn write(&mut self, spot: Spot, text: &str) {
        let text = text.to_owned();
        match spot {
            Spot::Name(node) => self.graph[node].name = text,
            Spot::Body(node) => self.graph[node].body = Some(text),
            Spot::Notes(node) => self.graph[node].notes = text,
            Spot::FlowName(flow) => self.graph[flow].name = Some(text),
            Spot::Guard(flow) => {
                (self.graph[flow].guard, self.graph[flow].literal_true) = (Some(text), false)
            }
        }
    }

    /// Draws a control flow.
    pub fn connect(&mut self, from: NodeIndex, to: NodeIndex, guard: Option<&str>) -> EdgeIndex {
        let id = format!("{ADDED}flow {}", self.graph.edge_count());
        let flow = Flow { id, guard: guard.map(str::to_owned), ..Flow::default() };
        self.graph.add_edge(from, to, flow)
    }

    /// Draws an action after `node`: on `flow`, which keeps its guard, or else at the end.
    pub fn insert_action(&mut self, node: NodeIndex, flow: Option<EdgeIndex>, text: &str) {
        let action = self.graph.add_node(Node {
            id: format!("{ADDED}action {}", self.graph.node_count()),
            name: text.to_owned(),
            areas: self.graph[node].areas.clone(),
            owner: self.graph[node].owner,
            ..Node::default()
        });
        match flow.and_then(|flow| Some((flow, self.graph.edge_endpoints(flow)?.1))) {
            Some((flow, target)) => {
                // Removing a flow gives its index to the newest one.
                self.graph.add_edge(node, action, self.graph[flow].clone());
                self.graph.remove_edge(flow);
                self.connect(action, target, None)
            }
            None => self.connect(node, action, None),
        };
    }
}

impl Model {
    pub fn machine_text(&mut self, machine: usize, spot: MachineSpot) -> Option<&mut String> {
        let machine = self.machines.get_mut(machine)?;
        let text = match spot {
            MachineSpot::Label(at) => return machine.transitions[at].name.as_mut(),
            MachineSpot::Guard(at) => machine.transitions[at].guard.as_mut(),
            MachineSpot::Effect(at) => machine.transitions[at].effect.as_mut(),
            MachineSpot::Entry(at, nth) => machine.vertices[at].entry.get_mut(nth),
            MachineSpot::Exit(at, nth) => machine.vertices[at].exit.get_mut(nth),
        };
        Some(&mut text?.text)
    }
}
