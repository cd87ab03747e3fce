//! The variables of one instance, and the actions that its C++ is being turned into.

use super::data::{Datum, Kind, Scalar, Shape, Types, whole};
use super::wiring::{Node, NodeId, PortId, Wiring};
use crate::base::Id;
use crate::logic::{Map, Name, OrderedMap, OrderedSet, Set, Term, Type, Value, Var};
use crate::model::capsule::{ClassIndex, Member, Operation};
use crate::program::Statement;
use crate::program::machines::{Action, InstanceId, Variable, VariableKind, own_variable};
use crate::program::text::Text;
use crate::sofl::{Problem, Span};

pub type Lowered<T> = Result<T, Problem>;

/// The value of every string that the code does not spell.
pub const OTHER_TEXT: &str = "another text";

/// What the instances of a system find out together.
#[derive(Default)]
pub struct Gathered {
    /// The strings that are values. They are the literals of one enumeration.
    pub texts: OrderedSet<Name>,
    /// Those with which each instance is sent messages.
    pub priorities: OrderedMap<InstanceId, OrderedSet<Term>>,
    /// The capsules whose messages carry the index of the replica that they came through.
    pub indexed: Set<ClassIndex>,
    /// The variables that take any value in place of one that was not computed, with its code.
    pub guesses: OrderedMap<Var, String>,
    /// The behaviour at hand, and that in which each doubtful piece of code first stands.
    pub place: Option<Text>,
    pub places: Map<String, Text>,
    /// The variables that take an answer from outside, with the code that asks.
    pub answers: OrderedMap<Var, String>,
    /// The functions that are called, and that the file lacks.
    pub foreign: OrderedSet<String>,
}

/// The flags by which `return`, `break` and `continue` skip what follows. One is made when it is first raised.
#[derive(Clone, Default)]
pub struct Jumps {
    pub returned: Option<Var>,
    pub broke: Option<Var>,
    pub continued: Option<Var>,
}

/// A behaviour, or one call of an operation.
pub struct Function<'m> {
    /// The id of the behaviour or operation.
    pub id: String,
    pub text: String,
    pub this: Datum<'m>,
    pub locals: Vec<(String, Datum<'m>)>,
    pub result: Datum<'m>,
    pub jumps: Jumps,
}

pub struct Lowering<'w, 'm> {
    pub wiring: &'w Wiring<'m>,
    pub types: Types<'w, 'm>,
    pub at: NodeId,
    pub node: &'w Node<'m>,
    pub instance: InstanceId,
    pub gathered: &'w mut Gathered,
    /// With all of `Gathered::texts` as it was at the start.
    text_type: Type,
    pub variables: OrderedMap<String, Variable>,
    pub members: Vec<(&'m Member, Datum<'m>)>,
    /// The variables that hold the ids of timers.
    pub timer_ids: Vec<Var>,
    /// The parameters of each message, by its id.
    parameters: Map<&'m str, Vec<(&'m str, Datum<'m>)>>,
    /// The index of the replica that the message came through, once some code has asked for it.
    pub sender: Option<Var>,
    /// Whether parameters are written `umlrtparam_x`, so that a plain `x` is an attribute first.
    pub prefixes_parameters: bool,
    /// The messages on which the behaviour at hand may run.
    pub causes: Vec<(PortId, &'m Operation)>,
    pub function: Function<'m>,
    pub callers: Vec<Function<'m>>,
    /// Of the expression at hand.
    pub span: Span,
    pub out: Vec<Action>,
    /// How much code has been read, with calls opened.
    pub work: usize,
    /// What no compiler would accept.
    pub errors: Vec<Problem>,
}

impl<'m> Function<'m> {
    pub fn new(id: &str, text: &str, this: Datum<'m>) -> Self {
        let (id, text, locals, jumps) =
            (id.to_owned(), text.to_owned(), Vec::new(), Jumps::default());
        Self { id, text, this, locals, result: Datum::NOTHING, jumps }
    }
}

/// How the variables of a datum start.
#[derive(Clone, Copy, PartialEq)]
pub enum Life {
    /// Within a step, and given a value at once.
    Given,
    /// Within a step, and at first without a value.
    Unset,
    /// Between steps, from the simplest value.
    Kept,
    /// Between steps, and at first without a value.
    KeptUnset,
}

impl<'w, 'm> Lowering<'w, 'm> {
    pub fn new(
        types: Types<'w, 'm>,
        at: NodeId,
        instance: InstanceId,
        gathered: &'w mut Gathered,
    ) -> Self {
        let texts = [OTHER_TEXT.into()].into_iter().chain(gathered.texts.iter().cloned());
        Self {
            wiring: types.wiring,
            types,
            at,
            node: &types.wiring.nodes[at],
            instance,
            text_type: Type::Enum(texts.collect()),
            gathered,
            variables: OrderedMap::default(),
            members: Vec::new(),
            timer_ids: Vec::new(),
            parameters: Map::default(),
            sender: None,
            prefixes_parameters: false,
            causes: Vec::new(),
            function: Function::new("", "", Datum::This),
            callers: Vec::new(),
            span: 0..0,
            out: Vec::new(),
            work: 0,
            errors: Vec::new(),
        }
    }

    pub fn unsupported<T>(&self, construct: &str) -> Lowered<T> {
        Err(Problem::unsupported(&self.span, construct)
            .help("write it more simply, or say in the glossary what the text means"))
    }

    /// The code at hand.
    pub fn source(&self) -> String {
        crate::base::text::one_line(self.function.text.get(self.span.clone()).unwrap_or_default())
    }

    pub fn type_of(&self, kind: &Kind) -> Type {
        match kind {
            Kind::Bool => Type::Bool,
            Kind::Whole | Kind::Timer | Kind::Instance => Type::Int,
            Kind::Unsigned(_) => Type::Nat0,
            Kind::Real => Type::Real,
            Kind::Enum(names) => Type::Enum(names.clone()),
            Kind::Text(_) => self.text_type.clone(),
        }
    }

    /// A new variable. It gets a number if its name is taken.
    pub fn variable(&mut self, name: &str, kind: &Kind, life: Life) -> Var {
        // The value of an id means nothing to a reader, and a name with a space is not shown.
        let id = matches!(kind, Kind::Timer | Kind::Instance).then(|| format!("the id {name}"));
        let name = id.as_deref().unwrap_or(name);
        let is_taken = self.variables.contains_key(name);
        let name =
            if is_taken { format!("{name} {}", self.variables.len()) } else { name.to_owned() };
        let ty = self.type_of(kind);
        let plain = own_variable(self.instance, &name, &ty);
        // A timer runs on when the function that set it has ended.
        let life = if *kind == Kind::Timer { Life::Kept } else { life };
        let (var, own) = match life {
            Life::Given => (plain, VariableKind::Temporary),
            Life::Unset => (plain.optional(), VariableKind::Temporary),
            Life::Kept => (plain, VariableKind::Kept(Some(ty.simplest()))),
            Life::KeptUnset => (plain.optional(), VariableKind::Kept(None)),
        };
        self.timer_ids.extend((*kind == Kind::Timer).then(|| var.clone()));
        self.variables.insert(name, Variable { var: var.clone(), ty, kind: own });
        var
    }

    /// A variable of Pathproof's own that is kept between steps, and the same for each use of `name`.
    pub fn hidden(&mut self, name: &str, kind: &Kind) -> Var {
        match self.variables.get(name) {
            Some(known) => known.var.clone(),
            None => self.variable(name, kind, Life::Kept),
        }
    }

    pub fn allocate(&mut self, name: &str, shape: &Shape<'m>, life: Life) -> Datum<'m> {
        match shape {
            Shape::Scalar(kind) => {
                let var = self.variable(name, kind, life);
                let (term, cells) = (var.term().clone(), vec![(Term::bool(true), var)]);
                Datum::Scalar(Scalar { term, kind: kind.clone(), cells })
            }
            Shape::Record(class, fields) => {
                let field = |(member, shape): &(&'m Member, Shape<'m>)| {
                    let name = format!("{name}.{}", member.name);
                    (member.name.as_str(), self.allocate(&name, shape, life))
                };
                Datum::Record(*class, fields.iter().map(field).collect())
            }
            Shape::Array(size, one) => Datum::Array(
                (0..*size).map(|at| self.allocate(&format!("{name}[{at}]"), one, life)).collect(),
            ),
            Shape::Opaque(opaque) => Datum::Opaque(*opaque),
        }
    }

    /// A new place that has `value`.
    pub fn copy(&mut self, name: &str, shape: &Shape<'m>, value: Datum<'m>) -> Lowered<Datum<'m>> {
        let place = self.allocate(name, shape, Life::Given);
        self.store(&place, value)?;
        Ok(place)
    }

    /// Those of several messages are the same variables where they agree, so that one text serves them all.
    pub fn parameters(&mut self, message: &'m Operation) -> Vec<(&'m str, Datum<'m>)> {
        if let Some(known) = self.parameters.get(message.id.as_str()) {
            return known.clone();
        }
        let mut own = Vec::new();
        for parameter in &message.parameters {
            let events = self.node.capsule.events.rows().filter_map(|(_, message)| *message);
            let mut others = events.filter_map(|other| {
                let places = self.parameters.get(other.id.as_str())?;
                other.parameters.iter().zip(places).find(|(other, _)| is_alike(other, parameter))
            });
            let place = match others.next() {
                Some((_, (_, place))) => place.clone(),
                None => {
                    let name = format!("umlrtparam_{}", parameter.name);
                    self.allocate(&name, &self.types.of(parameter), Life::Unset)
                }
            };
            own.push((parameter.name.as_str(), place));
        }
        self.parameters.insert(&message.id, own.clone());
        own
    }

    pub fn assign(&mut self, var: &Var, value: Term) {
        self.assign_if(Term::bool(true), var, value);
    }

    pub fn assign_if(&mut self, when: Term, var: &Var, value: Term) {
        let var = var.clone();
        if when.is(true) {
            self.out.push(Action::Do(Statement::Assign(var, value)));
        } else if !when.is(false) {
            self.out.push(Action::Do(Statement::AssignIf { when, var, value }));
        }
    }

    pub fn branch(&mut self, test: Term, then: Vec<Action>, otherwise: Vec<Action>) {
        match test.as_value() {
            Some(value) if *value == Value::Bool(true) => self.out.extend(then),
            Some(_) => self.out.extend(otherwise),
            None => self.out.push(Action::If(test, then, otherwise)),
        }
    }

    /// The actions that `inner` adds, which are then not added.
    pub fn apart<T>(
        &mut self,
        inner: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<(Vec<Action>, T)> {
        let before = std::mem::take(&mut self.out);
        let result = crate::base::deep(|| inner(self));
        let actions = std::mem::replace(&mut self.out, before);
        Ok((actions, result?))
    }

    /// A variable with the value that `term` has now.
    pub fn held(&mut self, term: Term, kind: &Kind) -> Term {
        if term.as_value().is_some() {
            return term;
        }
        let var = self.variable("a value", kind, Life::Given);
        self.assign(&var, term);
        var.term().clone()
    }

    pub fn read(&mut self, kind: &Kind) -> Var {
        let name = format!("({})", crate::base::text::shortened(&self.source(), 40));
        let var = self.variable(&format!("the value {name}"), kind, Life::Given);
        self.out.push(Action::Read(var.clone(), self.type_of(kind)));
        var
    }

    /// The code at hand, whose place is kept for a finding.
    pub fn doubted(&mut self) -> String {
        let source = self.source();
        if let Some(place) = &self.gathered.place {
            self.gathered.places.entry(source.clone()).or_insert_with(|| place.clone());
        }
        source
    }

    /// Any value, in place of one that is not computed. If anything depends on it, a run through it shows no fault.
    pub fn guess(&mut self, kind: &Kind) -> Term {
        let (var, source) = (self.read(kind), self.doubted());
        self.gathered.guesses.insert(var.clone(), source);
        var.term().clone()
    }
}

fn is_alike(a: &Member, b: &Member) -> bool {
    (&a.name, &a.ty, &a.size, &a.unread) == (&b.name, &b.ty, &b.size, &b.unread)
}

/// The number by which code knows an instance.
pub fn instance_id(node: NodeId) -> Term {
    whole(node.index() + 1)
}
