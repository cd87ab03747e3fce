//! A state machine as drawn.

use super::{Bounds, Point, Reference, Unread};
use crate::base::{Table, id};

id!(RegionIndex);
id!(VertexIndex);
id!(TransitionIndex);

#[derive(Clone, Debug, Default)]
pub struct Machine {
    pub id: String,
    /// Its own name, or where the tool made that up, that of its owner or its diagram.
    pub name: String,
    /// The class, block or capsule whose behaviour it is.
    pub owner: Option<Reference>,
    /// Its own attributes and its owner's.
    pub attributes: Vec<Attribute>,
    pub regions: Table<RegionIndex, Region>,
    pub vertices: Table<VertexIndex, Vertex>,
    pub transitions: Table<TransitionIndex, Transition>,
    /// Its own notes and the loose ones of its diagram, as plain lines.
    pub notes: String,
    pub unread: Vec<Unread>,
    /// The ids that the file gives to more than one of its elements.
    pub duplicate_ids: Vec<String>,
    pub line: Option<usize>,
}

/// An attribute of a class or a signal, or a parameter of an operation.
#[derive(Clone, Debug, Default)]
pub struct Attribute {
    pub name: String,
    /// The name of its type, as the file spells it.
    pub ty: Option<String>,
    /// The literals of its type, if that is an enumeration.
    pub literals: Vec<String>,
    pub default: Option<String>,
    /// What keeps it from being one plain variable, such as a multiplicity.
    pub unread: Vec<Unread>,
    pub line: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Enumeration {
    pub name: String,
    pub literals: Vec<String>,
    /// For each literal, the value that the file gives it, as a C enumerator has one.
    pub values: Vec<Option<String>>,
}

#[derive(Clone, Debug, Default)]
pub struct Region {
    pub id: String,
    pub name: String,
    /// Absent for the machine's own regions.
    pub owner: Option<VertexIndex>,
    pub bounds: Option<Bounds>,
}

#[derive(Clone, Debug)]
pub struct Vertex {
    pub id: String,
    pub kind: VertexKind,
    pub name: String,
    pub place: Place,
    pub entry: Vec<Text>,
    pub exit: Vec<Text>,
    /// Its do activities.
    pub during: Vec<Text>,
    pub defers: Vec<Trigger>,
    /// The machine that a submachine state stands for, or the point of that machine that a point on its border does.
    pub reference: Option<Reference>,
    /// Its state invariants and constraints.
    pub invariants: Vec<Text>,
    /// Its notes and the note boxes that are attached to it, as plain lines.
    pub notes: String,
    pub unread: Vec<Unread>,
    /// In the coordinates of the whole diagram.
    pub bounds: Option<Bounds>,
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    In(RegionIndex),
    /// On the border of a state, or of the machine.
    On(Option<VertexIndex>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VertexKind {
    State,
    Final,
    Initial,
    Choice,
    Junction,
    /// A fork, a join or both, as its transitions say.
    Bar,
    ShallowHistory,
    DeepHistory,
    EntryPoint,
    ExitPoint,
    Terminate,
    /// The end of a transition that the file does not contain.
    Missing,
    /// A kind that has no meaning here, by the tool's name for it.
    Other(String),
}

/// A guard, an effect or a state's behaviour.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub id: String,
    /// Its body, or without one, its name.
    pub text: String,
    /// Whether it has no body, so that `text` is its name.
    pub is_name: bool,
    /// The language that the file states, as it spells it.
    pub language: Option<String>,
    /// The activity that it is.
    pub activity: Option<Reference>,
    pub unread: Vec<Unread>,
    pub line: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub id: String,
    pub kind: TransitionKind,
    pub name: Option<String>,
    pub source: VertexIndex,
    pub target: VertexIndex,
    pub triggers: Vec<Trigger>,
    pub guard: Option<Text>,
    pub effect: Option<Text>,
    /// The texts of constraints that it owns, and that are not set as its guard.
    pub loose_rules: Vec<String>,
    pub notes: String,
    pub unread: Vec<Unread>,
    pub bends: Vec<Point>,
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TransitionKind {
    #[default]
    External,
    Internal,
    Local,
}

#[derive(Clone, Debug, Default)]
pub struct Trigger {
    pub kind: TriggerKind,
    /// The trigger's own text, such as `Vote(id)`. It may be empty.
    pub text: String,
    /// The signal or operation, where the file says which.
    pub signal: Option<Reference>,
    /// That signal's attributes, or that operation's parameters.
    pub parameters: Vec<Attribute>,
    pub ports: Vec<Reference>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum TriggerKind {
    /// A signal, a call, or only a text.
    #[default]
    Message,
    /// With its time as the file writes it.
    Time(String),
    /// With its condition.
    Change(String),
    /// Any message that the state has no other transition for.
    Any,
}

impl Machine {
    /// Its guards, effects, state behaviours and invariants.
    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        let of_states = self.vertices.rows().flat_map(|state| {
            [&state.entry, &state.exit, &state.during, &state.invariants].into_iter().flatten()
        });
        of_states.chain(self.transitions.rows().flat_map(|own| own.guard.iter().chain(&own.effect)))
    }
}

impl Vertex {
    pub fn new(id: impl Into<String>, kind: VertexKind, place: Place) -> Self {
        Self {
            id: id.into(),
            kind,
            name: String::new(),
            place,
            entry: Vec::new(),
            exit: Vec::new(),
            during: Vec::new(),
            defers: Vec::new(),
            reference: None,
            invariants: Vec::new(),
            notes: String::new(),
            unread: Vec::new(),
            bounds: None,
            line: None,
        }
    }
}

impl Transition {
    pub fn new(id: impl Into<String>, source: VertexIndex, target: VertexIndex) -> Self {
        Self {
            id: id.into(),
            kind: TransitionKind::External,
            name: None,
            source,
            target,
            triggers: Vec::new(),
            guard: None,
            effect: None,
            loose_rules: Vec::new(),
            notes: String::new(),
            unread: Vec::new(),
            bends: Vec::new(),
            line: None,
        }
    }
}
