//! The classes of a UML-RT model: capsules with their ports, parts and connectors, and protocols.

use super::Unread;
use super::machine::Text;
use crate::base::{Table, id};

id!(ClassIndex);
id!(ProtocolIndex);

/// It has no classes unless the file has a capsule.
#[derive(Clone, Debug, Default)]
pub struct Classes {
    /// The name that the file states for its top capsule.
    pub top: Option<String>,
    pub classes: Table<ClassIndex, Class>,
    pub protocols: Table<ProtocolIndex, Protocol>,
    /// The C++ that artifacts and packages hold.
    pub verbatim: String,
}

/// A capsule, or a class of the data that capsules keep and send.
#[derive(Clone, Debug, Default)]
pub struct Class {
    pub id: String,
    pub name: String,
    pub is_capsule: bool,
    pub general: Option<ClassIndex>,
    pub members: Vec<Member>,
    pub operations: Vec<Operation>,
    pub ports: Vec<Port>,
    pub parts: Vec<Part>,
    pub connectors: Vec<Connector>,
    /// The C++ that is copied into its generated files.
    pub verbatim: String,
    pub unread: Vec<Unread>,
    pub line: usize,
}

/// An attribute or a parameter.
#[derive(Clone, Debug, Default)]
pub struct Member {
    pub name: String,
    /// As C++ or UML names it. Empty if that is not known.
    pub ty: String,
    /// The upper bound, unless that is 1.
    pub size: Option<String>,
    pub default: Option<String>,
    pub is_static: bool,
    /// Whether it is a parameter through which a value goes back.
    pub is_out: bool,
    pub unread: Vec<Unread>,
}

#[derive(Clone, Debug, Default)]
pub struct Operation {
    pub id: String,
    pub name: String,
    pub parameters: Vec<Member>,
    pub result: Option<Member>,
    pub body: Option<Text>,
    pub unread: Vec<Unread>,
}

#[derive(Clone, Debug)]
pub struct Port {
    pub id: String,
    pub name: String,
    pub service: Service,
    pub size: Option<String>,
    pub is_conjugated: bool,
    /// Whether it ends at the capsule's machine, as against relaying.
    pub is_behaviour: bool,
    pub binding: Binding,
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    Messages(ProtocolIndex),
    Timing,
    Log,
    Frame,
    /// Its type is not in the file.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Binding {
    Wired,
    /// It provides the service of this name.
    Provides(String),
    Uses(String),
}

#[derive(Clone, Debug)]
pub struct Part {
    pub id: String,
    pub name: String,
    pub class: ClassIndex,
    pub size: Option<String>,
    /// Whether its instances are made at run time.
    pub is_optional: bool,
}

#[derive(Clone, Debug)]
pub struct Connector {
    pub id: String,
    pub name: String,
    /// The ids of a part, unless it is the capsule's own port, and of a port.
    pub ends: Vec<(Option<String>, String)>,
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Protocol {
    pub name: String,
    /// What a port that is not conjugated receives.
    pub incoming: Vec<Operation>,
    pub outgoing: Vec<Operation>,
    pub unread: Vec<Unread>,
}

impl Classes {
    /// The class, and then those that it inherits from.
    pub fn lineage(&self, class: ClassIndex) -> impl Iterator<Item = &Class> {
        let next = |class: &&Class| Some(&self.classes[class.general?]);
        std::iter::successors(Some(&self.classes[class]), next).take(self.classes.len())
    }

    /// The messages that `port` receives, or those that it sends.
    pub fn messages(&self, port: &Port, are_received: bool) -> &[Operation] {
        match port.service {
            Service::Messages(at) if are_received != port.is_conjugated => {
                &self.protocols[at].incoming
            }
            Service::Messages(at) => &self.protocols[at].outgoing,
            _ => &[],
        }
    }
}
