//! Values that pass through pins. A pin or parameter carries the variable that it is named after.

use petgraph::visit::EdgeRef;

use super::actions::{Action, Piece};
use super::lower::{FrameId, Lowering};
use super::skeleton::acting;
use super::variables::{SlotId, Transfer};
use crate::logic::{Set, Var};
use crate::model::{Activity, FlowKind, NodeIndex, NodeKind};
use crate::outcome::Code;
use crate::sofl::Role;
use crate::sofl::statement::Statement;

pub(super) fn carried(activity: &Activity, node: NodeIndex) -> Option<&str> {
    let drawn = &activity.graph[node];
    // A pin without a flow can only mean the variable of its own name.
    let is_connected = activity.graph.neighbors_undirected(node).next().is_some();
    let parameter = drawn
        .reference
        .as_ref()
        .map(|parameter| parameter.name.as_str())
        .filter(|name| is_connected && !name.is_empty());
    parameter
        .or(drawn.title())
        .map(str::trim)
        .filter(|_| matches!(drawn.kind, NodeKind::Pin | NodeKind::Parameter))
}

/// The nodes whose tokens reach `pin` over object flows.
fn origins(activity: &Activity, pin: NodeIndex) -> Vec<NodeIndex> {
    let (mut origins, mut seen, mut pending) = (Vec::new(), Set::default(), vec![pin]);
    while let Some(node) = pending.pop() {
        let flows = activity.graph.edges_directed(node, petgraph::Incoming);
        for source in
            flows.filter(|flow| flow.weight().kind == FlowKind::Object).map(|flow| flow.source())
        {
            let passes = matches!(
                activity.graph[source].kind,
                NodeKind::Diamond | NodeKind::Bar | NodeKind::Object | NodeKind::DataStore
            );
            if seen.insert(source) {
                if passes { pending.push(source) } else { origins.push(source) }
            }
        }
    }
    origins
}

impl Lowering<'_> {
    /// INVARIANT: the frames that `frame` calls are connected first.
    pub fn connect_pins(&mut self, frame: FrameId) {
        let activity = self.frames[frame].activity;
        let pins: Vec<_> = activity
            .graph
            .node_indices()
            .filter_map(|pin| Some((pin, carried(activity, pin)?)))
            .collect();
        let mut arguments = Vec::new();
        for &(pin, name) in &pins {
            let node = acting(activity, pin);
            let feeds = activity.degree(pin, petgraph::Outgoing) > 0;
            if activity.graph[pin].kind == NodeKind::Parameter
                && self.frames[frame].caller.is_some()
            {
                if feeds && self.caller_has_pin(frame, name) {
                    self.slot(frame, name);
                } else if !feeds {
                    self.frames[frame].read.insert(name.to_owned());
                }
            }
            let Some(callee) = self.frames[frame].actions[node].callee() else { continue };
            let own = self.frames[callee].names.get(name).copied();
            let declared = self.frames[callee]
                .process
                .and_then(|p| p.variables.iter().find(|v| v.name == name));
            let is_result =
                declared.map_or(own.is_some(), |variable| variable.role == Role::Output);
            let is_input = !feeds && (activity.degree(pin, petgraph::Incoming) > 0 || !is_result);
            match own {
                _ if is_input && (own.is_some() || self.frames[callee].read.contains(name)) => {
                    self.frames[frame].read.insert(name.to_owned());
                    arguments.push((node, callee, name));
                }
                Some(from) if !is_input => {
                    let to = self.slot(frame, name);
                    self.transfer(frame, Transfer { node, before: false, from, to });
                }
                _ => {}
            }
        }
        for &(pin, name) in &pins {
            if self.is_used(frame, name) {
                self.connect_flows(frame, pin, name);
            }
        }
        for (node, callee, name) in arguments {
            if let Some(&from) = self.frames[frame].names.get(name) {
                let to = self.slot(callee, name);
                self.transfer(frame, Transfer { node, before: true, from, to });
            }
        }
    }

    /// The variable whose value the decision `node` compares its guards with, if the token that
    /// brings that value is sure to hold what the variable holds now.
    pub fn decided_by(&self, frame: FrameId, node: NodeIndex) -> Option<Var> {
        let (activity, skeleton) = (self.frames[frame].activity, &self.frames[frame].skeleton);
        let flows = || activity.graph.edges_directed(node, petgraph::Incoming);
        let only = flows()
            .next()
            .filter(|flow| flows().count() == 1 && flow.weight().kind == FlowKind::Object);
        let source = flows().find(|flow| flow.weight().is_decision_input).or(only)?.source();
        let name = carried(activity, source)?;
        let assigns = |piece: &Piece| match &piece.parsed {
            Ok(Statement::Assign { variable, .. }) => variable.text == name,
            Ok(Statement::Input(names, _)) => names.iter().any(|input| input.text == name),
            _ => false,
        };
        let is_current = match activity.graph[source].kind {
            NodeKind::Parameter => !self.frames.rows().any(|frame| {
                frame.process.is_some()
                    || frame.actions.rows().flat_map(Action::pieces).any(assigns)
            }),
            _ => only.is_some() && !skeleton.is_concurrent() && self.frames[frame].caller.is_none(),
        };
        self.variable(frame, name).filter(|_| is_current)
    }

    fn caller_has_pin(&self, frame: FrameId, name: &str) -> bool {
        self.frames[frame].caller.is_some_and(|(caller, node)| {
            let activity = self.frames[caller].activity;
            activity
                .graph
                .node_indices()
                .any(|pin| acting(activity, pin) == node && carried(activity, pin) == Some(name))
        })
    }

    fn transfer(&mut self, frame: FrameId, transfer: Transfer) {
        if transfer.from != transfer.to {
            self.frames[frame].transfers.push(transfer);
        }
    }

    /// Carries the value to `pin` from where its token was made, as it was then.
    fn connect_flows(&mut self, frame: FrameId, pin: NodeIndex, name: &str) {
        let activity = self.frames[frame].activity;
        let origins = origins(activity, pin);
        let slot_of =
            |&origin: &NodeIndex| self.frames[frame].names.get(carried(activity, origin)?).copied();
        let Some(slots) = origins.iter().map(slot_of).collect::<Option<Vec<SlotId>>>() else {
            return;
        };
        let to = self.frames[frame].names.get(name).copied();
        if slots.iter().all(|&from| Some(from) == to && self.slots[from].shared) {
            return;
        }
        let (node, skeleton) = (acting(activity, pin), self.frames[frame].skeleton.clone());
        if skeleton.junctions[node].incoming().any(|link| skeleton.links[link].can_hold_two) {
            let help = "assign the value to a variable instead";
            return self.report_on(
                activity,
                node,
                Code::Unsupported,
                "has a pin at which several values can wait",
                help,
            );
        }
        let token = self.slot(frame, &format!("the token for pin {name} ({})", pin.index()));
        self.frames[frame].read.insert(self.slots[token].name.clone());
        for (origin, from) in origins.into_iter().zip(slots) {
            self.frames[frame].read.insert(self.slots[from].name.clone());
            self.transfer(
                frame,
                Transfer { node: acting(activity, origin), before: false, from, to: token },
            );
        }
        let to = self.slot(frame, name);
        self.transfer(frame, Transfer { node, before: true, from: token, to });
    }
}
