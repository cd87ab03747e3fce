//! What a virtual finite state machine has beside its drawing: inputs, outputs, and their mappings to events.

use super::machine::{TransitionIndex, VertexIndex};
use crate::base::{Table, id};

id!(InputIndex);
id!(EventIndex);
id!(OutputIndex);
id!(StateIndex);

#[derive(Clone, Debug, Default)]
pub struct Vfsm {
    pub inputs: Table<InputIndex, Input>,
    /// The `VIR:` line. Without one, it starts with no inputs.
    pub start: Alternatives<Change>,
    /// INVARIANT: there is one. It starts in the first.
    pub states: Table<StateIndex, State>,
    pub events: Table<EventIndex, Mapping<Change>>,
    pub outputs: Table<OutputIndex, Mapping<Delivery>>,
}

/// A free choice of one list, all of which then happens.
pub type Alternatives<T> = Vec<Vec<T>>;

#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    /// Where it is first named.
    pub line: usize,
}

/// A `$name` with its list. An output without one has no alternatives.
#[derive(Clone, Debug)]
pub struct Mapping<T> {
    pub name: String,
    pub alternatives: Alternatives<T>,
    pub line: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub input: InputIndex,
    pub inserts: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Delivery {
    /// The receiver's position among the machines. Absent for feedback.
    pub to: Option<usize>,
    pub event: EventIndex,
}

#[derive(Clone, Debug)]
pub struct State {
    pub drawn: VertexIndex,
    pub entry: Vec<OutputIndex>,
    pub input_actions: Vec<Line<Vec<OutputIndex>>>,
    pub next: Vec<Line<StateIndex>>,
}

/// An `IA:` or `NS:` line.
#[derive(Clone, Debug)]
pub struct Line<T> {
    pub drawn: TransitionIndex,
    pub condition: Condition<InputIndex>,
    pub then: T,
}

#[derive(Clone, Debug)]
pub enum Condition<I> {
    Input(I),
    Not(Box<Self>),
    /// Without parts, it is `always`.
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl<I> Condition<I> {
    pub fn map<J>(&self, of: &mut impl FnMut(&I) -> J) -> Condition<J> {
        match self {
            Self::Input(input) => Condition::Input(of(input)),
            Self::Not(inner) => Condition::Not(Box::new(inner.map(of))),
            Self::All(parts) => Condition::All(parts.iter().map(|part| part.map(of)).collect()),
            Self::Any(parts) => Condition::Any(parts.iter().map(|part| part.map(of)).collect()),
        }
    }
}
