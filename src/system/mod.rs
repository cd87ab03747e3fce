//! A model lowered to places and guarded atomic transitions. No later layer parses a formula.

mod actions;
mod annotations;
mod behaviour;
mod calls;
mod concurrency;
mod escapes;
mod firing;
mod formula;
mod glossary;
mod guards;
mod inputs;
mod interrupts;
mod lower;
mod or_joins;
mod order;
mod pins;
mod prose;
mod reading;
mod regions;
mod routing;
mod rules;
mod skeleton;
mod slice;
mod stuck;
mod tags;
mod token_flow;
mod variables;
mod warnings;

pub use behaviour::{Behaviour, Use};
pub use firing::Marking;
pub use formula::{Formula, Letter, Runs};
pub use glossary::{Glossary, Section, UNFILLED};
pub use guards::{Unguarded, is_generated};
pub use lower::{Context, lower};
pub use or_joins::is_or_join;
pub use order::StepOrder;
pub use prose::{Prose, prose_of};
pub use rules::{Rule, Template};
pub use skeleton::{Link, LinkId, Skeleton};
pub use stuck::Stuck;
pub use tags::{Tag, tags_in, untagged};
pub use token_flow::TokenFlow;

use crate::base::{Diagnostic, Table, id};
use crate::logic::{Map, OrderedMap, Stage, State, Term, Type, Var};
use crate::model::NodeIndex;
use crate::outcome::{Code, Finding};
use crate::sofl::Process;

id!(PlaceId);
id!(TransitionId);
id!(
    /// A node of the activity or of one call.
    ElementId
);

#[derive(Debug)]
pub struct Net {
    pub name: String,
    pub process: Process,
    pub skeleton: Skeleton,
    pub elements: Table<ElementId, Element>,
    pub places: Table<PlaceId, Place>,
    pub transitions: Table<TransitionId, Transition>,
    pub start: Marking,
    /// The steps that end the whole run.
    pub finals: Vec<TransitionId>,
    /// The accepts that listen for a signal from outside only to cancel something.
    pub escapes: crate::logic::OrderedSet<TransitionId>,
    /// The net's own bookkeeping variables, with their first values.
    pub bookkeeping: State,
    /// The variables that start without a value.
    pub optional: Vec<Var>,
    pub annotations: Vec<Annotation>,
    pub notes: Notes,
}

/// What lowering has to say about the text.
#[derive(Debug, Default)]
pub struct Notes {
    /// Text that cannot be used. A net with errors must not be judged.
    pub errors: Vec<Diagnostic>,
    pub findings: Vec<Finding>,
    pub assumptions: Vec<String>,
    pub prose_actions: usize,
    /// The texts that were taken for prose.
    pub prose: Vec<String>,
    /// How each text was understood, by element id.
    pub readings: OrderedMap<String, Reading>,
    /// The ids of the activities that are called.
    pub callees: Vec<String>,
    /// The processes whose contracts stand in for calls.
    pub contracts: Vec<String>,
    /// Whether there is only ever one token, in calls too.
    pub sequential: bool,
    /// Whether it has no signal, parameter or `input`, whose meaning depends on a caller.
    pub self_contained: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    Formal(String),
    Prose,
    /// The cause.
    Unusable(String),
}

#[derive(Clone, Debug)]
pub struct Element {
    pub id: String,
    pub label: String,
    /// As in a sentence: "action `Pay`".
    pub description: String,
    pub unnamed: bool,
    pub line: Option<usize>,
    /// The node of the outermost activity that is this one, or that calls it.
    pub outermost: NodeIndex,
    pub in_call: bool,
    /// Whether other elements are its inside.
    pub opens_call: bool,
    /// Whether its activity, or one that calls it, has a final node.
    pub is_meant_to_end: bool,
    pub lane: Option<String>,
    /// The signal that it sends or accepts, with whether it sends.
    pub signal: Option<(String, bool)>,
}

impl Element {
    /// What a glossary calls it.
    pub fn key(&self) -> &str {
        if self.unnamed { &self.id } else { &self.label }
    }

    pub fn finding(&self, code: Code, message: impl Into<String>) -> Finding {
        Finding::new(code, message).at(&self.id, self.line)
    }
}

#[derive(Clone, Debug)]
pub struct Place {
    pub kind: PlaceKind,
    /// The node that a token here waits for.
    pub before: ElementId,
    /// The flow of the outermost activity that this place is.
    pub link: Option<LinkId>,
    pub takers: Vec<TransitionId>,
    pub givers: Vec<TransitionId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlaceKind {
    /// A flow, by its id, and whether it is a control flow.
    Flow(String, bool),
    /// A token inside a node.
    Inner,
    /// Signals of this name that wait.
    Signal(String),
    /// What a join or a call remembers. It keeps no run alive.
    Memory,
}

/// One atomic step.
#[derive(Clone, Debug)]
pub struct Transition {
    pub element: ElementId,
    pub role: Role,
    pub takes: Vec<PlaceId>,
    pub gives: Vec<PlaceId>,
    /// Places that must be empty.
    pub unless: Vec<PlaceId>,
    pub clears: Clears,
    /// Must be defined whenever the tokens are there, and true for the step to happen.
    pub guard: Term,
    pub statements: Vec<Statement>,
    pub doubt: Option<Doubt>,
    pub tags: Vec<Tag>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// Moves tokens inside a node.
    Silent,
    /// Passes a node that does nothing.
    Pass,
    Action,
    Branch(Branch),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    pub flow: String,
    /// The guard as the modeller wrote it.
    pub text: String,
    /// Whether it takes part in the warning about overlapping guards.
    pub formal: bool,
    /// Whether it is open only when no other is, however that was said.
    pub is_else: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clears {
    Places(Vec<PlaceId>),
    /// An activity final.
    Everything,
}

/// A run that takes the step while `when` holds rests on a guess, and shows no fault.
#[derive(Clone, Debug)]
pub struct Doubt {
    pub code: Code,
    pub when: Term,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Assign(Var, Term),
    /// Takes the value away.
    Unset(Var),
    /// Unless `skip` holds, gives the variables any values of their types that make `such_that` true.
    Choose {
        vars: Vec<(Var, Type)>,
        such_that: Term,
        skip: Term,
    },
    /// A fault unless `condition` is true. `text` says what was required.
    Require {
        code: Code,
        condition: Term,
        text: String,
    },
}

/// A loop's `invariant:` or `variant:`.
#[derive(Clone, Debug)]
pub struct Annotation {
    /// It speaks of the moments when a token is here.
    pub place: PlaceId,
    pub is_variant: bool,
    pub term: Term,
    pub text: String,
}

impl Statement {
    pub fn written(&self) -> Vec<&Var> {
        match self {
            Self::Assign(var, _) | Self::Unset(var) => vec![var],
            Self::Choose { vars, .. } => vars.iter().map(|(var, _)| var).collect(),
            Self::Require { .. } => Vec::new(),
        }
    }

    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Self::Assign(_, term) | Self::Require { condition: term, .. } => vec![term],
            Self::Choose { such_that, skip, .. } => vec![such_that, skip],
            Self::Unset(_) => Vec::new(),
        }
    }
}

impl Transition {
    pub fn written(&self) -> impl Iterator<Item = &Var> {
        self.statements.iter().flat_map(Statement::written)
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let doubt = self.doubt.iter().map(|doubt| &doubt.when);
        [&self.guard]
            .into_iter()
            .chain(doubt)
            .chain(self.statements.iter().flat_map(Statement::terms))
    }

    /// The variables whose values, or whose having a value, the step depends on.
    pub fn read(&self) -> Vec<Var> {
        let vars = Term::subterms(self.terms()).into_iter().filter_map(Term::as_var);
        vars.map(|var| var.flagged().unwrap_or(var)).collect()
    }

    /// The places that the step empties, unless it ends the whole run.
    pub fn cleared(&self) -> &[PlaceId] {
        match &self.clears {
            Clears::Places(places) => places,
            Clears::Everything => &[],
        }
    }

    pub fn branch(&self) -> Option<&Branch> {
        match &self.role {
            Role::Branch(branch) => Some(branch),
            _ => None,
        }
    }
}

impl Net {
    pub fn element_of(&self, transition: TransitionId) -> &Element {
        &self.elements[self.transitions[transition].element]
    }

    /// What the variables are at the start, over the symbols for initial values.
    pub fn initial_values(&self) -> Map<Var, Term> {
        let given = self
            .process
            .initial()
            .map(|(variable, var)| (variable.current.clone(), var.term().clone()));
        let kept =
            self.bookkeeping.iter().map(|(var, value)| (var.clone(), Term::value(value.clone())));
        let unset =
            self.optional.iter().filter_map(Var::flag).map(|flag| (flag, Term::bool(false)));
        let set = self
            .process
            .initial()
            .filter_map(|(variable, var)| Some((variable.current.flag()?, var.has_value())));
        given.chain(kept).chain(unset).chain(set).collect()
    }

    /// The ids of the flows of the outermost activity that `step` puts tokens on.
    pub fn flows_of(&self, step: TransitionId) -> impl Iterator<Item = &str> {
        let step = &self.transitions[step];
        step.gives
            .iter()
            .filter(|place| {
                !step.takes.contains(place) || step.takes.len() == 1 && step.gives.len() == 1
            })
            .filter_map(|&place| match &self.places[place] {
                Place { kind: PlaceKind::Flow(id, _), link: Some(_), .. } => Some(id.as_str()),
                _ => None,
            })
    }

    /// Whether the tokens move as drawn. If not, nothing can be concluded from the net.
    pub fn is_understood(&self) -> bool {
        let hides_flow = |finding: &Finding| {
            matches!(finding.code, Code::Unsupported | Code::UnconnectedAction | Code::Limit)
        };
        self.notes.errors.is_empty() && !self.notes.findings.iter().any(hides_flow)
    }

    /// `term` for a reader: the first value of an input that the diagram overwrites is `~x`.
    pub fn show(&self, term: &Term) -> String {
        let overwritten = |var: &Var| {
            let current = var.at(Stage::Current);
            self.transitions.rows().any(|step| step.written().any(|written| *written == current))
        };
        let vars = term.vars();
        let mixed = vars.iter().any(|var| var.stage() == Stage::Current);
        let old = |var: &Var| {
            (mixed && var.stage() == Stage::Given && overwritten(var)).then(|| var.at(Stage::Old))
        };
        term.rename(old).to_string()
    }
}
