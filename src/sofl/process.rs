//! A process with its names resolved: the contract that an activity must meet.

use std::sync::Arc;

use super::declarations::Declarations;
use super::problem::Problem;
use super::requirements::Requirement;
use super::scenario::Scenario;
use crate::logic::{OrderedMap, Stage, Term, Type, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
    /// An `rd` store.
    Read,
    /// A `wr` store.
    Write,
    /// A store of the module that the `ext` part does not list. It must not change.
    Unlisted,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub role: Role,
    /// As declared.
    pub ty: Type,
    /// The position of its port, if it is an output of a process that has several.
    pub port: Option<usize>,
    /// Absent from an output.
    pub initial: Option<Var>,
    /// What the diagram reads and writes.
    pub current: Var,
}

impl Variable {
    pub fn new(name: &str, role: Role, ty: Type) -> Self {
        let current = Var::new(name, &ty, Stage::Current);
        let (initial, current) = match role {
            Role::Output => (None, current.optional()),
            Role::Write => (Some(current.at(Stage::Old)), current),
            Role::Input | Role::Read | Role::Unlisted => (Some(current.at(Stage::Given)), current),
        };
        Self { name: name.to_owned(), role, ty, port: None, initial, current }
    }

    /// Lets it be `nil`: at the end, and if `from_the_start`, there too.
    pub(super) fn allow_nil(&mut self, from_the_start: bool) {
        self.current = self.current.optional();
        self.initial =
            self.initial.take().map(|var| if from_the_start { var.optional() } else { var });
    }

    /// Whether the postcondition speaks of its final value.
    pub fn is_result(&self) -> bool {
        matches!(self.role, Role::Output | Role::Write)
    }
}

/// By name. One whose declaration has a problem keeps it.
pub(super) type Variables = OrderedMap<String, Result<Variable, Problem>>;

#[derive(Clone, Debug)]
pub struct Invariant {
    pub text: String,
    pub before: Term,
    pub after: Term,
}

#[derive(Clone, Debug)]
pub struct Process {
    pub name: String,
    pub variables: Vec<Variable>,
    pub invariants: Vec<Invariant>,
    /// False of `Init`, which must establish them.
    pub assumes_invariants: bool,
    pub pre: Term,
    pub post: Term,
    /// Without one, `post` is true for want of anything to prove.
    pub has_postcondition: bool,
    pub scenarios: Vec<Scenario>,
    /// One for each id of each label in the postcondition.
    pub requirements: Vec<Requirement>,
    /// Whether the process may leave a result without a value on purpose.
    pub leaves_nil: bool,
    pub declarations: Arc<Declarations>,
}

impl Process {
    /// A process that requires nothing, for a diagram that comes without a specification.
    pub fn unconstrained() -> Self {
        Self {
            name: String::new(),
            variables: Vec::new(),
            invariants: Vec::new(),
            assumes_invariants: true,
            pre: Term::bool(true),
            post: Term::bool(true),
            has_postcondition: false,
            scenarios: Vec::new(),
            requirements: Vec::new(),
            leaves_nil: false,
            declarations: Arc::default(),
        }
    }

    /// The inputs and stores, each with the symbol for its initial value.
    pub fn initial(&self) -> impl Iterator<Item = (&Variable, &Var)> {
        self.variables.iter().filter_map(|variable| Some((variable, variable.initial.as_ref()?)))
    }

    /// That the initial values have their types and keep the invariants, in the total reading.
    pub fn well_formed(&self) -> Term {
        let types = self
            .initial()
            .map(|(variable, var)| var.has_value().implies(&variable.ty.admits(var.term())));
        let assumed = self.invariants.iter().filter(|_| self.assumes_invariants);
        Term::and(types.chain(assumed.map(|invariant| invariant.before.is_true())))
    }

    /// The initial states from which the process must be met, in the total reading.
    pub fn valid_inputs(&self) -> Term {
        self.well_formed().both(&self.pre.is_true())
    }

    /// The process that asks only what the parts with the label `id` do, of the inputs that they are about.
    pub fn only(&self, id: &str) -> Option<Self> {
        let parts = || self.requirements.iter().filter(|own| own.id == id);
        let post = Term::and(parts().map(|own| own.applies.is_true().implies(&own.demands)));
        Some(Self {
            pre: self.pre.both(&Term::or(parts().map(|own| own.applies.is_true()))),
            scenarios: super::scenario::split(std::slice::from_ref(&post))?,
            requirements: Vec::new(),
            post,
            ..self.clone()
        })
    }

    /// The same process over other variables.
    pub fn renamed(&self, image: impl Fn(&Var) -> Option<Var>) -> Self {
        let mut process = self.clone();
        let invariants = process.invariants.iter_mut().flat_map(|i| [&mut i.before, &mut i.after]);
        let scenarios = process.scenarios.iter_mut().flat_map(|s| [&mut s.guard, &mut s.defining]);
        let parts = process.requirements.iter_mut().flat_map(|r| [&mut r.applies, &mut r.demands]);
        for term in
            invariants.chain(scenarios).chain(parts).chain([&mut process.pre, &mut process.post])
        {
            *term = term.rename(&image);
        }
        for variable in &mut process.variables {
            for var in variable.initial.iter_mut().chain([&mut variable.current]) {
                *var = image(var).unwrap_or_else(|| var.clone());
            }
        }
        process
    }
}
