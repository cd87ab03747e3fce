//! A system of machines, in typed terms.
//!
//! INVARIANT: no two instances have a [`Var`] in common, but for the shared ones.

use super::chart::{Action, Chart, VertexId};
use crate::base::{Id, Table, id};
use crate::logic::{Stage, Symbol, Term, Type, Value, Var};
use crate::outcome::Code;
use crate::program::{Formula, Notes};

id!(InstanceId);
id!(
    /// One of the events of one instance.
    EventId
);

#[derive(Clone, Debug, Default)]
pub struct Ensemble {
    pub id: String,
    pub name: String,
    pub instances: Table<InstanceId, Instance>,
    /// They start with any values of their types that meet the `invariants`.
    pub shared: Vec<(Var, Type)>,
    /// What must hold of the shared variables between steps, their types included.
    pub invariants: Vec<Invariant>,
    pub rules: Vec<Rule>,
    pub notes: Notes,
}

#[derive(Clone, Debug, Default)]
pub struct Instance {
    /// Unique in its system: the machine's name, or the path of a part, as in `door.lock[2]`.
    pub name: String,
    /// The id of the machine that it runs.
    pub machine: String,
    /// Whether it starts only on [`Action::Create`]. Until then it drops what it is sent.
    pub is_optional: bool,
    pub variables: Vec<Variable>,
    pub events: Table<EventId, Event>,
    pub chart: Chart,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// INVARIANT: optional, if it can be read before it has a value.
    pub var: Var,
    pub ty: Type,
    pub kind: VariableKind,
}

/// The variable `name` of `instance`.
pub(super) fn own_variable(instance: InstanceId, name: &str, ty: &Type) -> Var {
    let plain = Var::new(name, ty, Stage::Current);
    Var::of(Symbol { scope: instance.index() as u32 + 1, ..plain.symbol().clone() }, ty)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VariableKind {
    /// It keeps its value between steps, and starts with this one.
    Kept(Option<Value>),
    /// It loses its value at the end of each step, as an event's parameter does.
    Temporary,
    /// An outside input: in each step it has any value of its type.
    Input,
}

#[derive(Clone, Debug, Default)]
pub struct Event {
    /// As reports show it: `Go`, `port.message` or `after(5)`.
    pub name: String,
    /// Temporaries, which have the arguments during the step that takes it.
    pub parameters: Vec<(Var, Type)>,
    /// Set if it comes from outside the system.
    pub outside: Option<Outside>,
}

#[derive(Clone, Debug)]
pub struct Outside {
    /// Whether it is a time event or a timeout.
    pub is_time: bool,
    /// It comes only while this holds, as a timeout does only while its timer is set.
    pub when: Term,
    /// What its coming does, before any guard is read.
    pub first: Vec<Action>,
}

#[derive(Clone, Debug)]
pub struct Invariant {
    pub code: Code,
    pub condition: Term,
    pub text: String,
}

/// A temporal rule about this system.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Each [`Formula::Tag`] is a position among the `atoms`.
    pub formula: Formula,
    pub atoms: Vec<Atom>,
    pub written: crate::program::WrittenRule,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    In(InstanceId, VertexId),
    Queued(InstanceId, EventId),
    /// True where the term, which is over kept and shared variables, has the value true.
    Holds(Term),
}
