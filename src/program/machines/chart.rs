//! The states and transitions of one instance, with its submachines opened.

use super::ensemble::{EventId, InstanceId, Invariant};
use crate::base::{Table, id};
use crate::logic::{Term, Type, Var};
use crate::program::Statement;

id!(RegionId);
id!(VertexId);
id!(
    /// A transition, or the part of one between two pseudostates.
    SegmentId
);
id!(
    /// Something drawn, which a run can pass and a finding can name.
    PartId
);

#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub regions: Table<RegionId, Region>,
    pub vertices: Table<VertexId, Vertex>,
    pub segments: Table<SegmentId, Segment>,
    pub parts: Table<PartId, Part>,
}

#[derive(Clone, Debug)]
pub struct Part {
    /// The id in the model.
    pub id: String,
    pub kind: PartKind,
    /// A state's name, or a transition's `Idle -> Busy`.
    pub name: String,
    /// In a sentence: "state `Idle`", or "the transition from `Idle` to `Busy` on `Go`".
    pub description: String,
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    State,
    /// A state that is tagged `#progress`.
    Progress,
    /// An instance has taken a transition when it has passed one of these.
    Transition,
    Pseudostate,
}

#[derive(Clone, Debug, Default)]
pub struct Region {
    /// Absent for the machine's own regions. INVARIANT: no region is empty.
    pub owner: Option<VertexId>,
    /// A [`VertexKind::Initial`]. To enter a region by default that has none is a fault.
    pub initial: Option<VertexId>,
    /// As in UML-RT: to enter it by default returns to its deep history, if it has one.
    pub resumes: bool,
}

#[derive(Clone, Debug)]
pub struct Vertex {
    pub kind: VertexKind,
    /// An entry or exit point is a junction, fork or join in a region of the state that it is on.
    pub region: RegionId,
    /// Passed whenever the vertex is entered.
    pub part: Option<PartId>,
    pub entry: Vec<Action>,
    pub exit: Vec<Action>,
    /// The do activity. Each of these is a step of its own, and the state may be left before any.
    pub during: Vec<Vec<Action>>,
    pub defers: Vec<EventId>,
    pub invariants: Vec<Invariant>,
    /// Whether it is tagged `#end`.
    pub is_end: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexKind {
    State,
    Final,
    Initial,
    Choice,
    /// INVARIANT: junctions, forks and joins form no cycle without a choice or a state.
    Junction,
    /// INVARIANT: its segments have no guards, and end in different regions of one state.
    Fork,
    /// INVARIANT: the segments into it have no triggers or guards, and leave states of orthogonal regions.
    Join,
    ShallowHistory,
    DeepHistory,
    Terminate,
}

/// INVARIANT: its ends do not lie in different regions of one state or of the machine, unless one
/// is an entry point that forks, or an exit point that joins.
#[derive(Clone, Debug)]
pub struct Segment {
    pub source: VertexId,
    /// Absent for an internal transition.
    pub target: Option<VertexId>,
    /// Whether it stays inside the one of its ends that contains the other.
    pub is_local: bool,
    /// INVARIANT: only a segment that leaves a state or a join has any. Without any, that one fires on completion.
    pub triggers: Vec<EventId>,
    /// What a guard that is a function body does before it gives its value.
    pub before_guard: Vec<Action>,
    pub guard: Guard,
    /// The guard as it is written, for a menu to show.
    pub written_guard: Option<String>,
    pub effect: Vec<Action>,
    /// Passed whenever the segment is taken.
    pub part: Option<PartId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    When(Term),
    /// True or false, afresh each time. At a choice or junction, some segment is assumed to be open.
    Prose,
    /// Open when no other segment from the same vertex is, for the same event.
    Else,
    /// None, beside guarded segments of a choice or junction. It may be meant as `else`.
    Missing,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// INVARIANT: an `Assign`, `AssignIf`, `Unset` or `Require`.
    Do(Statement),
    /// Gives the variable any value of the type, as `input` does.
    Read(Var, Type),
    /// The arguments are those of the receiver's event.
    Send {
        to: InstanceId,
        event: EventId,
        arguments: Vec<Term>,
    },
    /// A send that leaves the system. Its arguments are only evaluated.
    Emit {
        name: String,
        arguments: Vec<Term>,
    },
    If(Term, Vec<Action>, Vec<Action>),
    While(Term, Vec<Action>),
    /// A free choice. INVARIANT: there is an alternative.
    Either(Vec<Vec<Action>>),
    /// Prose or unknown code, which may give these variables any values of their types.
    Unexplained {
        text: String,
        changes: Vec<(Var, Type)>,
        /// Whether it is more than prose, and surely does something. A run that passes it shows no fault.
        is_unread: bool,
    },
    /// Passes a part that is no vertex or segment here, such as a VFSM's input action.
    Pass(PartId),
    /// The text of the behaviour that begins here, for a run to show.
    Show(String),
    /// The event of this step is unexpected, although it has a transition. The step goes on.
    Unexpected,
    /// Starts an optional instance that is not running.
    Create(InstanceId),
    /// Stops an instance, which may be the running one, and empties its queue.
    Destroy(InstanceId),
}

impl Vertex {
    pub fn new(kind: VertexKind, region: RegionId, part: Option<PartId>) -> Self {
        Self {
            kind,
            region,
            part,
            entry: Vec::new(),
            exit: Vec::new(),
            during: Vec::new(),
            defers: Vec::new(),
            invariants: Vec::new(),
            is_end: false,
        }
    }
}

impl Segment {
    /// An external one, with no trigger, guard or effect.
    pub fn new(source: VertexId, target: Option<VertexId>, part: Option<PartId>) -> Self {
        Self {
            source,
            target,
            is_local: false,
            triggers: Vec::new(),
            before_guard: Vec::new(),
            guard: Guard::When(Term::bool(true)),
            written_guard: None,
            effect: Vec::new(),
            part,
        }
    }
}
