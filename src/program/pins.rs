//! Values that pass through pins. A pin or parameter carries the variable that it is named after.

use std::cell::OnceCell;

use petgraph::visit::EdgeRef;

use super::reader::{Frame, Reader, SlotId, Transfer};
use super::skeleton::{Concurrency, LinkId};
use super::step::FrameId;
use crate::logic::{OrderedMap, Set, Var};
use crate::model::{Activity, EdgeIndex, FlowKind, NodeIndex, NodeKind};
use crate::sofl::Role;

pub fn carried(activity: &Activity, node: NodeIndex) -> Option<&str> {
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
        // Tools show a pin as `name: Type`.
        .and_then(|title| title.split(':').next())
        .map(str::trim)
        .filter(|_| matches!(drawn.kind, NodeKind::Pin | NodeKind::Parameter))
}

/// The nodes whose tokens reach `pin` over object flows, and those flows.
pub fn origins(activity: &Activity, pin: NodeIndex) -> (Vec<NodeIndex>, Set<EdgeIndex>) {
    let (mut origins, mut walked, mut seen, mut pending) =
        (Vec::new(), Set::default(), Set::default(), vec![pin]);
    while let Some(node) = pending.pop() {
        for flow in activity
            .graph
            .edges_directed(node, petgraph::Incoming)
            .filter(|flow| flow.weight().kind == FlowKind::Object)
        {
            let source = flow.source();
            let passes = matches!(
                activity.graph[source].kind,
                NodeKind::Diamond | NodeKind::Bar | NodeKind::Object | NodeKind::DataStore
            );
            walked.insert(flow.id());
            if seen.insert(source) {
                if passes { pending.push(source) } else { origins.push(source) }
            }
        }
    }
    (origins, walked)
}

/// Whether a flow brings `pin` the value of a variable of another name.
pub fn is_renamed(activity: &Activity, pin: NodeIndex) -> bool {
    origins(activity, pin)
        .0
        .into_iter()
        .filter_map(|origin| carried(activity, origin))
        .any(|own| Some(own) != carried(activity, pin))
}

impl Reader<'_> {
    /// INVARIANT: the frames that `frame` calls are connected first.
    pub fn connect_pins(&mut self, frame: FrameId) {
        let activity = self.frames[frame].activity;
        let pins: Vec<_> = activity
            .graph
            .node_indices()
            .filter_map(|pin| Some((pin, carried(activity, pin)?)))
            .collect();
        let mut arguments = OrderedMap::default();
        for &(pin, name) in &pins {
            let node = activity.acting(pin);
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
                    arguments.insert(pin, (node, callee, name));
                }
                Some(from) if !is_input && !self.bypasses_local(frame, pin, name) => {
                    let to = self.slot(frame, name);
                    self.transfer(frame, Transfer { node, before: false, from, to });
                }
                _ => {}
            }
        }
        let concurrency = OnceCell::new();
        for &(pin, name) in &pins {
            // What a flow brings to a call is the callee's, whatever the caller has of that name.
            let receiver = match self.frames[frame].actions[activity.acting(pin)].callee() {
                Some(callee) => arguments.contains_key(&pin).then_some(callee),
                None => self.is_used(frame, name).then_some(frame),
            };
            if receiver.is_some_and(|receiver| {
                self.connect_flows(frame, pin, name, receiver, &concurrency)
            }) {
                arguments.shift_remove(&pin);
            }
        }
        for (node, callee, name) in arguments.into_values() {
            if let Some(&from) = self.frames[frame].names.get(name) {
                let to = self.slot(callee, name);
                self.transfer(frame, Transfer { node, before: true, from, to });
            }
        }
    }

    /// Whether the result at a call's `pin` goes only to pins of other names, past a local of its own name.
    fn bypasses_local(&self, frame: FrameId, pin: NodeIndex, name: &str) -> bool {
        let Frame { activity, actions, .. } = &self.frames[frame];
        let mut targets = activity.graph.neighbors(pin).peekable();
        targets.peek().is_some()
            && targets.all(|target| carried(activity, target).is_some_and(|other| other != name))
            && actions.rows().any(|action| action.writes(name))
    }

    /// The variable whose value a token brings for the decision `node` to compare its guards
    /// with, and whether that token is sure to hold what the variable holds now.
    pub fn decided_by(&self, frame: FrameId, node: NodeIndex) -> Option<(Var, bool)> {
        let (activity, skeleton) = (self.frames[frame].activity, &self.frames[frame].skeleton);
        let flows = || activity.graph.edges_directed(node, petgraph::Incoming);
        let only = flows()
            .next()
            .filter(|flow| flows().count() == 1 && flow.weight().kind == FlowKind::Object);
        let source = flows().find(|flow| activity.is_decision_input(flow.id())).or(only)?.source();
        let name = carried(activity, source)?;
        let var = self.variable(frame, name)?;
        let is_alone = |frame: FrameId| !self.frames[frame].skeleton.is_concurrent();
        let is_current = match activity.graph[source].kind {
            NodeKind::Parameter => !self.frames.rows().any(|frame| {
                frame.process.is_some() || frame.actions.rows().any(|action| action.writes(name))
            }),
            _ => {
                self.callers(frame).skip(1).all(is_alone)
                    && (only.is_some() && !skeleton.is_concurrent()
                        || self.writer_between(frame, &[source], node, name).is_none())
            }
        };
        Some((var, is_current))
    }

    /// Keeps `callee` from sharing the variables whose names its arguments have, where flows bring other values.
    pub fn hide_arguments(&mut self, callee: FrameId) {
        let Some((caller, node)) =
            self.frames[callee].caller.filter(|_| self.host(callee) == callee)
        else {
            return;
        };
        let activity = self.frames[caller].activity;
        for pin in self.pins_of(caller, node).to_vec() {
            let Some(name) = carried(activity, pin) else { continue };
            if !is_renamed(activity, pin) || self.frames[callee].names.shift_remove(name).is_none()
            {
                continue;
            }
            let declared = self.frames[callee]
                .process
                .and_then(|own| own.variables.iter().find(|variable| variable.name == name));
            // What the callee calls in turn could mean either variable.
            let is_unclear = |frame: FrameId| {
                let Frame { actions, read, .. } = &self.frames[frame];
                actions.rows().any(|action| action.writes(name))
                    || self.host(frame) != callee && read.contains(name)
            };
            let mut inner =
                self.frames.ids().filter(|&frame| self.callers(frame).any(|outer| outer == callee));
            if declared.map_or_else(|| inner.any(is_unclear), |variable| variable.is_result()) {
                drop(inner);
                let predicate = format!(
                    "gets `{name}` through a pin and changes it or passes it on, and the caller has a `{name}` too"
                );
                self.refuse_call(callee, &predicate, "rename the parameter");
            }
        }
    }

    pub fn pins_of(&self, frame: FrameId, node: NodeIndex) -> &[NodeIndex] {
        &self.frames[frame].skeleton.junctions[node].pins
    }

    pub fn caller_has_pin(&self, frame: FrameId, name: &str) -> bool {
        self.frames[frame].caller.is_some_and(|(caller, node)| {
            let activity = self.frames[caller].activity;
            self.pins_of(caller, node).iter().any(|&pin| carried(activity, pin) == Some(name))
        })
    }

    fn transfer(&mut self, frame: FrameId, transfer: Transfer) {
        if transfer.from != transfer.to {
            self.frames[frame].transfers.push(transfer);
        }
    }

    /// Carries the value to `receiver`'s variable for `pin` from where its token was made, as it was then.
    /// Says whether the flows tell what it is.
    fn connect_flows(
        &mut self,
        frame: FrameId,
        pin: NodeIndex,
        name: &str,
        receiver: FrameId,
        concurrency: &OnceCell<Concurrency>,
    ) -> bool {
        let activity = self.frames[frame].activity;
        let (origins, walked) = origins(activity, pin);
        let slot_of = |&origin: &NodeIndex| {
            let giver = self.frames[frame].actions[activity.acting(origin)].callee();
            giver
                .into_iter()
                .chain([frame])
                .find_map(|giver| self.frames[giver].names.get(carried(activity, origin)?).copied())
        };
        let Some(slots) = origins
            .iter()
            .map(slot_of)
            .collect::<Option<Vec<SlotId>>>()
            .filter(|slots| !slots.is_empty())
        else {
            self.require_same_name(frame, pin, name, &origins, &walked);
            return false;
        };
        let to = self.frames[receiver].names.get(name).copied();
        if slots.iter().all(|&from| Some(from) == to && self.slots[from].shared) {
            self.require_unchanged(frame, pin, name, &origins);
            return false;
        }
        let (node, skeleton) = (activity.acting(pin), self.frames[frame].skeleton.clone());

        // One variable holds the token's value, so only one token may be on its way.
        let ways = skeleton
            .links
            .iter()
            .filter(|(_, link)| link.from.is_some_and(|(flow, _)| walked.contains(&flow)));
        let ways: Vec<LinkId> = ways.map(|(id, _)| id).collect();
        let meet = |a, b| {
            a != b
                && concurrency
                    .get_or_init(|| Concurrency::of(&skeleton, &OrderedMap::default()))
                    .holds(a, b)
        };
        if ways.iter().any(|&a| skeleton.links[a].can_hold_two || ways.iter().any(|&b| meet(a, b)))
        {
            let predicate = "has a pin at which several values can wait";
            self.refuse(frame, node, predicate, "assign the value to a variable instead");
        }
        let to = self.slot(receiver, name);
        // A result is in its parameter as soon as it is made, before an activity final can take the token.
        let is_result = activity.graph[pin].kind == NodeKind::Parameter
            && activity
                .graph
                .neighbors_directed(pin, petgraph::Incoming)
                .all(|source| origins.contains(&source));
        let token = if is_result {
            self.require_kept(frame, pin, name, &origins);
            to
        } else {
            self.slot(frame, &format!("the token for pin {name} ({})", pin.index()))
        };
        self.frames[frame].read.insert(self.slots[token].name.clone());
        for (origin, from) in origins.into_iter().zip(slots) {
            self.frames[frame].read.insert(self.slots[from].name.clone());
            self.transfer(
                frame,
                Transfer { node: activity.acting(origin), before: false, from, to: token },
            );
        }
        self.transfer(frame, Transfer { node, before: true, from: token, to });
        true
    }
}
