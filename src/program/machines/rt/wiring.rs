//! The instances within a top capsule, and which port leads to which.

use std::rc::Rc;

use super::verbatim::{Verbatim, names_in};
use crate::base::limits::{CAPSULES, NODE_DEPTH};
use crate::base::{Diagnostic, Id, Table, id};
use crate::logic::Map;
use crate::model::Model;
use crate::model::capsule::{
    Binding, Class, ClassIndex, Classes, Connector, Operation, Part, Port, Service,
};
use crate::model::machine::Machine;
use crate::outcome::{Code, Finding};
use crate::program::machines::{EventId, InstanceId};

id!(NodeId);
id!(PortId);

/// A capsule, with all that it inherits.
pub struct Capsule<'m> {
    pub class: ClassIndex,
    pub machine: Option<&'m Machine>,
    /// Each with how often it is replicated.
    pub ports: Table<PortId, (&'m Port, usize)>,
    /// All that can reach its machine. A timeout has no message.
    pub events: Table<EventId, (PortId, Option<&'m Operation>)>,
}

/// One instance of a capsule.
pub struct Node<'m> {
    /// Its path, as in `door.lock[2]`.
    pub name: String,
    /// Its part's name, and its position among that part's instances.
    pub role: (&'m str, usize),
    pub capsule: Rc<Capsule<'m>>,
    /// Set if it has a machine.
    pub instance: Option<InstanceId>,
    /// Whether it, or an instance around it, is made at run time.
    pub is_optional: bool,
    pub parts: Vec<(&'m Part, Vec<NodeId>)>,
}

/// One replica of a port.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    pub node: NodeId,
    pub port: PortId,
    pub index: usize,
}

/// A slot, and whether it is met from inside its capsule.
type Side = (Slot, bool);

/// Why a system cannot be checked.
pub enum Obstacle {
    Error(Diagnostic),
    Reason(Box<Finding>),
}

impl Obstacle {
    pub fn unsupported(message: String, id: &str, line: Option<usize>, help: &str) -> Self {
        Self::Reason(Box::new(Finding::new(Code::Unsupported, message).at(id, line).help(help)))
    }
}

pub struct Wiring<'m> {
    model: &'m Model,
    pub classes: &'m Classes,
    pub verbatim: &'m Verbatim<'m>,
    capsules: Map<ClassIndex, Rc<Capsule<'m>>>,
    pub nodes: Table<NodeId, Node<'m>>,
    instances: usize,
    links: Map<Side, Side>,
}

const DRAW_IT: &str = "model it without that";

impl<'m> Wiring<'m> {
    pub fn new(
        model: &'m Model,
        verbatim: &'m Verbatim<'m>,
        top: ClassIndex,
    ) -> Result<Self, Obstacle> {
        let (classes, capsules, nodes, links) =
            (&model.classes, Map::default(), Table::default(), Map::default());
        let mut wiring = Self { model, classes, verbatim, capsules, nodes, instances: 0, links };
        let name = &classes.classes[top].name;
        wiring.add(top, name.clone(), (name, 0), false, 0)?;
        wiring.bind()?;
        Ok(wiring)
    }

    fn refusal(class: &Class, what: &str) -> Obstacle {
        let message = format!("the capsule `{}` {what}", class.name);
        Obstacle::unsupported(message, &class.id, Some(class.line), DRAW_IT)
    }

    fn size(&self, class: &Class, name: &str, size: &Option<String>) -> Result<usize, Obstacle> {
        let known = self.verbatim.size(self.classes, size.as_deref());
        known.filter(|size| *size <= CAPSULES).ok_or_else(|| {
            let size = size.as_deref().unwrap_or_default();
            let message = format!("`{name}` of `{}` has the multiplicity `{size}`", class.name);
            let help = format!("give it a number of at most {CAPSULES}");
            Obstacle::unsupported(message, &class.id, Some(class.line), &help)
        })
    }

    fn capsule(&mut self, at: ClassIndex) -> Result<Rc<Capsule<'m>>, Obstacle> {
        if let Some(known) = self.capsules.get(&at) {
            return Ok(known.clone());
        }
        let (classes, ports, events) = (self.classes, Table::default(), Table::default());
        let mut capsule = Capsule { class: at, machine: None, ports, events };
        for class in classes.lineage(at) {
            if let Some(unread) = class.unread.first() {
                return Err(Self::refusal(class, &unread.what));
            }
            let is_own = |it: &&Machine| it.owner.as_ref().is_some_and(|own| own.id == class.id);
            for machine in self.model.machines.iter().filter(is_own) {
                if capsule.machine.replace(machine).is_some() {
                    let what = "has two state machines, or extends an inherited one";
                    return Err(Self::refusal(&classes.classes[at], what));
                }
            }
            for port in &class.ports {
                if let Service::Messages(protocol) = port.service
                    && let Some(unread) = classes.protocols[protocol].unread.first()
                {
                    let what =
                        format!("has the port `{}`, whose protocol {}", port.name, unread.what);
                    return Err(Self::refusal(class, &what));
                }
                if port.service == Service::Unknown {
                    let what =
                        format!("has the port `{}`, whose protocol is not in the file", port.name);
                    return Err(Self::refusal(class, &what));
                }
                let id = capsule.ports.push((port, self.size(class, &port.name, &port.size)?));
                for message in classes.messages(port, true).iter().filter(|_| port.is_behaviour) {
                    capsule.events.push((id, Some(message)));
                }
                if port.service == Service::Timing {
                    capsule.events.push((id, None));
                }
            }
        }
        for class in classes.lineage(at) {
            if let Some(port) = names_in(&class.verbatim).find(|name| capsule.acts_through(name)) {
                let what = format!("names the port `{port}` in C++ outside its behaviours");
                return Err(Self::refusal(class, &what));
            }
        }
        Ok(self.capsules.entry(at).or_insert(Rc::new(capsule)).clone())
    }

    fn add(
        &mut self,
        class: ClassIndex,
        name: String,
        role: (&'m str, usize),
        is_optional: bool,
        depth: usize,
    ) -> Result<NodeId, Obstacle> {
        let classes = self.classes;
        if depth > NODE_DEPTH || self.nodes.len() >= CAPSULES {
            let what = format!("is a part of itself, or the system has over {CAPSULES} instances");
            return Err(Self::refusal(&classes.classes[class], &what));
        }
        let capsule = self.capsule(class)?;
        let instance = capsule.machine.map(|_| InstanceId::new(self.instances));
        self.instances += usize::from(instance.is_some());
        let prefix = if depth == 0 { String::new() } else { format!("{name}.") };
        let node =
            self.nodes.push(Node { name, role, capsule, instance, is_optional, parts: Vec::new() });
        for owner in classes.lineage(class) {
            for part in &owner.parts {
                let (size, mut own) = (self.size(owner, &part.name, &part.size)?, Vec::new());
                for at in 0..size {
                    let index = if size > 1 { format!("[{at}]") } else { String::new() };
                    let name = format!("{prefix}{}{index}", part.name);
                    let is_optional = is_optional || part.is_optional;
                    own.push(self.add(
                        part.class,
                        name,
                        (&part.name, at),
                        is_optional,
                        depth + 1,
                    )?);
                }
                self.nodes[node].parts.push((part, own));
            }
        }
        for connector in classes.lineage(class).flat_map(|owner| &owner.connectors) {
            self.connect(node, connector)?;
        }
        Ok(node)
    }

    fn slots(&self, node: NodeId, port: PortId) -> impl Iterator<Item = Slot> + use<> {
        (0..self.nodes[node].capsule.ports[port].1).map(move |index| Slot { node, port, index })
    }

    pub fn port(&self, slot: Slot) -> &'m Port {
        self.nodes[slot.node].capsule.ports[slot.port].0
    }

    /// The replicas at one end of a connector that no earlier connector has taken.
    fn free(&self, owner: NodeId, (part, port): &(Option<String>, String)) -> Option<Vec<Side>> {
        let nodes = match part {
            Some(id) => &self.nodes[owner].parts.iter().find(|(part, _)| part.id == *id)?.1,
            None => std::slice::from_ref(&owner),
        };
        let mut sides = Vec::new();
        for &node in nodes {
            let (at, _) = self.nodes[node].capsule.ports.iter().find(|(_, it)| it.0.id == *port)?;
            sides.extend(self.slots(node, at).map(|slot| (slot, part.is_none())));
        }
        sides.retain(|side| !self.links.contains_key(side));
        Some(sides)
    }

    fn connect(&mut self, owner: NodeId, connector: &Connector) -> Result<(), Obstacle> {
        let capsule = &self.classes.classes[self.nodes[owner].capsule.class].name;
        let error = |what: &str, help: &str| {
            let message = format!("the connector `{}` of `{capsule}` {what}", connector.name);
            Obstacle::Error(Diagnostic::new(message).on_line(Some(connector.line)).help(help))
        };
        let ends: Vec<_> = connector.ends.iter().map(|end| self.free(owner, end)).collect();
        let [Some(near), Some(far)] = ends.as_slice() else {
            return Err(error("does not join two ports", "delete it, and draw it again"));
        };
        if near.is_empty() || far.is_empty() || near == far {
            let help = "raise the port's multiplicity, or delete a connector";
            return Err(error("ends at a port that has no replica left for it", help));
        }
        for (&a, &b) in near.iter().zip(far) {
            let [one, other] = [a, b].map(|(slot, _)| self.port(slot));
            // A relay port shows its inside the face of the other party.
            let faces =
                |port: &Port, is_inside| port.is_conjugated != (is_inside && !port.is_behaviour);
            let is_symmetric = self.classes.messages(one, true).iter().map(|it| &it.id).eq(self
                .classes
                .messages(one, false)
                .iter()
                .map(|it| &it.id));
            if one.service == other.service && faces(one, a.1) == faces(other, b.1) && !is_symmetric
            {
                let what =
                    format!("joins `{}` and `{}`, which face the same way", one.name, other.name);
                return Err(error(&what, "conjugate one of the two ports"));
            }
            let is_taken = |(slot, is_inside): Side| {
                self.port(slot).is_behaviour && self.links.contains_key(&(slot, !is_inside))
            };
            if is_taken(a) || is_taken(b) {
                let what = "ends at a behaviour port that is connected on its other side too";
                return Err(error(what, "make it a relay port, or delete a connector"));
            }
            self.links.extend([(a, b), (b, a)]);
        }
        Ok(())
    }

    /// Links each unwired port to the one that provides a service of its name.
    fn bind(&mut self) -> Result<(), Obstacle> {
        let (mut providers, mut users) = (Map::default(), Vec::new());
        for (node, own) in self.nodes.iter() {
            let class = &self.classes.classes[own.capsule.class];
            for (at, (port, _)) in own.capsule.ports.iter() {
                match (&port.binding, port.service) {
                    (Binding::Provides(name), Service::Messages(_)) => {
                        let earlier = providers.insert(name, self.slots(node, at));
                        if earlier.is_some() {
                            return Err(Self::refusal(
                                class,
                                &format!("provides `{name}` a second time"),
                            ));
                        }
                    }
                    (Binding::Uses(name), Service::Messages(_)) => {
                        users.extend(self.slots(node, at).take(1).map(|slot| (slot, name, class)))
                    }
                    _ => {}
                }
            }
        }
        for (slot, name, class) in users {
            let Some(provider) = providers.get_mut(name) else { continue };
            let what = || format!("uses the service `{name}`, which has more users than replicas");
            let far = provider.next().ok_or_else(|| Self::refusal(class, &what()))?;
            self.links.extend([((slot, false), (far, false)), ((far, false), (slot, false))]);
        }
        Ok(())
    }

    /// The behaviour port at which a message from `slot` arrives, unless it leaves the system.
    pub fn peer(&self, slot: Slot) -> Option<Slot> {
        let mut side = *self.links.get(&(slot, false)).or(self.links.get(&(slot, true)))?;
        for _ in 0..self.links.len() {
            if self.port(side.0).is_behaviour {
                return Some(side.0);
            }
            side = *self.links.get(&(side.0, !side.1))?;
        }
        None
    }

    /// The instances that run within `node`: all of them, or those that start with it.
    pub fn within(&self, node: NodeId, with_optional: bool) -> Vec<InstanceId> {
        let parts = self.nodes[node].parts.iter().filter(|it| with_optional || !it.0.is_optional);
        let inner =
            parts.flat_map(|(_, nodes)| nodes).flat_map(|&it| self.within(it, with_optional));
        self.nodes[node].instance.into_iter().chain(inner).collect()
    }
}

impl Capsule<'_> {
    pub fn port_named(&self, name: &str) -> Option<PortId> {
        self.ports.iter().find(|(_, (port, _))| port.name == name).map(|(at, _)| at)
    }

    /// Whether `name` is that of a port which can do more than log.
    pub fn acts_through(&self, name: &str) -> bool {
        self.port_named(name).is_some_and(|at| self.ports[at].0.service != Service::Log)
    }

    /// As reports show it.
    pub fn event_name(&self, event: EventId) -> String {
        let (port, message) = self.events[event];
        format!("{}.{}", self.ports[port].0.name, message.map_or("timeout", |it| &it.name))
    }
}
