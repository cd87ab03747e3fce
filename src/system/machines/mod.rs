//! Run to completion: what one instance of a machine does with one event.
//!
//! The rule knows nothing of values or queues. It asks a [`World`], which the interpreter and the
//! search each have their own of.

mod configuration;
mod firing;
mod footprint;
mod loosened;
mod plan;
mod selection;
mod stepping;

pub use configuration::{Configuration, Phase};
pub use firing::NO_INITIAL;
pub use loosened::Loosened;
pub use plan::{Plan, actions_within};
pub use stepping::{Handling, Stepping};

use crate::logic::{Term, Type, Var};
use crate::outcome::Code;
use crate::program::Statement;
use crate::program::machines::{EventId, InstanceId, PartId, VertexId};

/// What begins a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stimulus {
    StartUp,
    Completion(VertexId),
    /// From the queue. Its parameters have their values already.
    Message(EventId),
    Outside(EventId),
    /// Another try of those of the state's transitions without a trigger whose guards may have changed.
    Retry(VertexId),
    /// The next part of the state's do activity.
    During(VertexId),
    /// No step: it only tests the invariants.
    Audit,
}

/// Why a step does not go on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Halt {
    /// With what was required, or what is undefined.
    Fault(Code, String),
    /// What happens depends on this condition, which the state leaves open.
    Depends(Term),
    /// Nothing is known of what follows, for this reason.
    Beyond(&'static str),
}

/// What a step does that changes no variable and no state of its own.
#[derive(Clone, Copy, Debug)]
pub enum Occurrence<'e> {
    Pass(PartId),
    Show(&'e str),
    Unexpected,
    /// Two transitions from this vertex are open.
    Overlap(VertexId),
    Create(InstanceId),
    Destroy(InstanceId),
}

/// The data of a step, and who settles what it leaves open.
pub trait World {
    /// One of `count` options, of which there are at least two.
    fn choose(&mut self, count: usize, name: &dyn Fn(usize) -> String) -> Result<usize, Halt>;

    fn test(&mut self, condition: &Term) -> Result<bool, Halt>;

    fn perform(&mut self, statement: &Statement) -> Result<(), Halt>;

    /// Gives `var` any value of `ty`.
    fn read(&mut self, var: &Var, ty: &Type) -> Result<(), Halt>;

    /// Prose, which may change these variables, or text that is `unread`, and surely does something.
    fn unexplained(&mut self, changes: &[(Var, Type)], unread: Option<&str>);

    fn send(&mut self, to: InstanceId, event: EventId, arguments: &[Term]) -> Result<(), Halt>;

    fn emit(&mut self, name: &str, arguments: &[Term]) -> Result<(), Halt>;

    fn note(&mut self, occurrence: Occurrence);
}
