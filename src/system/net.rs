//! Places and guarded atomic transitions.

use crate::base::{Table, id};
use crate::logic::{Map, Stage, State, Term, Type, Var};
use crate::model::NodeIndex;
use crate::outcome::{Code, Finding};
use crate::program::{Branch, Doubt, LinkId, Notes, Skeleton, Statement, Tag};
use crate::sofl::Process;

id!(PlaceId);
id!(TransitionId);
id!(
    /// A node of the activity or of one call.
    ElementId
);

#[derive(Clone, Debug)]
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
    /// The variables that an unexplained step may change, each with its type.
    pub variables: Vec<(Var, Type)>,
    /// The variables that start without a value.
    pub optional: Vec<Var>,
    pub annotations: Vec<Annotation>,
    pub notes: Notes,
    /// The one rule that it is searched for, if any.
    pub rule: Option<std::sync::Arc<crate::program::BoundRule>>,
    /// The steps whose guards are the conditions of that rule, each with its bit. They never happen.
    pub probes: Vec<(TransitionId, usize)>,
}

/// The places that hold tokens, in order, each as often as it has tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marking(pub(super) Vec<PlaceId>);

impl Marking {
    pub fn new(mut places: Vec<PlaceId>) -> Self {
        places.sort_unstable();
        Self(places)
    }

    pub fn has(&self, place: PlaceId) -> bool {
        self.0.binary_search(&place).is_ok()
    }

    /// Each marked place with its number of tokens.
    pub fn counts(&self) -> impl Iterator<Item = (PlaceId, usize)> {
        self.0.chunk_by(PlaceId::eq).filter_map(|same| Some((*same.first()?, same.len())))
    }

    pub fn places(&self) -> impl Iterator<Item = PlaceId> {
        self.counts().map(|(place, _)| place)
    }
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
pub enum Clears {
    Places(Vec<PlaceId>),
    /// An activity final.
    Everything,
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

impl Transition {
    pub fn new(element: ElementId, role: Role, takes: Vec<PlaceId>, gives: Vec<PlaceId>) -> Self {
        Self {
            element,
            role,
            takes,
            gives,
            unless: Vec::new(),
            clears: Clears::Places(Vec::new()),
            guard: Term::bool(true),
            statements: Vec::new(),
            doubt: None,
            tags: Vec::new(),
        }
    }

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
    pub(super) fn place(&mut self, kind: PlaceKind, before: ElementId) -> PlaceId {
        self.places.push(Place { kind, before, link: None, takers: Vec::new(), givers: Vec::new() })
    }

    /// Where `step` is a flow without a guard that may mean `else`: when that would shut it.
    pub fn shut_as_else(&self, step: TransitionId) -> Term {
        let step = &self.transitions[step];
        if step.doubt.as_ref().is_none_or(|doubt| doubt.code != Code::MissingGuard) {
            return Term::bool(false);
        }
        let siblings = step.takes.iter().flat_map(|&place| &self.places[place].takers);
        // Prose, and other flows without a guard, are always open and shut nothing.
        let formulas = siblings.map(|&other| &self.transitions[other]).filter(|other| {
            other.branch().is_some_and(|own| !own.is_else && (own.formal || !other.guard.is(true)))
        });
        Term::or(formulas.map(|other| other.guard.clone()))
    }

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
        self.all_flows_of(step).filter_map(|(id, is_outermost)| is_outermost.then_some(id))
    }

    /// Those of called activities too, each with whether it is of the outermost.
    pub fn all_flows_of(&self, step: TransitionId) -> impl Iterator<Item = (&str, bool)> {
        let step = &self.transitions[step];
        step.gives
            .iter()
            .filter(|place| {
                !step.takes.contains(place) || step.takes.len() == 1 && step.gives.len() == 1
            })
            .filter_map(|&place| match &self.places[place] {
                Place { kind: PlaceKind::Flow(id, _), link, .. } => {
                    Some((id.as_str(), link.is_some()))
                }
                _ => None,
            })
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
