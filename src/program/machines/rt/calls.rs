//! Calls of the model's own operations, of the few functions that are known, and of all others.

use super::data::{Datum, Kind, Opaque, Scalar, Shape};
use super::expressions::{RUNTIME, is_of_runtime};
use super::lowering::{Function, Life, Lowered, Lowering};
use super::verbatim::names_in;
use crate::base::limits::CALL_DEPTH;
use crate::logic::{Op, Term};
use crate::model::capsule::{ClassIndex, Operation};
use crate::outcome::Code;
use crate::program::Statement;
use crate::program::code::c_family::body;
use crate::program::machines::Action;
use crate::program::words::may_assert;
use crate::sofl::Problem;
use crate::sofl::syntax::{Expr, Form};

/// They change none of their arguments, and answer from outside.
const HARMLESS: &str = "printf fprintf puts putchar perror fflush sleep usleep srand srandom getchar \
    clock free system atoi atol atof stoi stod UMLRTTimespec";
/// They change none of their arguments, and their results follow from those.
const COMPUTED: &str = "sqrt pow exp log log10 sin cos tan atan atan2 fmod round ceil strlen strncmp \
    strcasecmp strstr toupper tolower isdigit isalpha to_string";
/// They fill their arguments from outside.
const INPUT: &str = "scanf fscanf getline fgets read readlink time gettimeofday";
/// They end the program, or leave the function by a way that is not followed.
pub const ENDING: &str =
    "exit _exit _Exit quick_exit abort terminate pthread_exit longjmp raise kill";
/// Of the run-time system. They only tell or show something.
const TELLING: &str = "getName name slotName getTypeName getSignalName getCurrentStateString perror \
    strerror getError unexpectedMessage logMsg";
/// A library's object that has one of these methods may stand for a port.
pub const ACTING: &str = "send sendAt reply invoke invokeAt informIn informAt informEvery cancelTimer \
    defer recall incarnate";
/// Of a string.
const LOOKING: &str = "size length find rfind substr";

pub fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|own| own == name)
}

impl<'m> Lowering<'_, 'm> {
    pub fn arguments(&mut self, arguments: &[Expr]) -> Lowered<Vec<Datum<'m>>> {
        arguments.iter().map(|argument| self.evaluate(argument)).collect()
    }

    pub fn call(&mut self, callee: &Expr, arguments: &[Expr]) -> Lowered<Datum<'m>> {
        match (&callee.form, callee.parts.as_slice()) {
            (Form::Field(method), [receiver]) => match self.evaluate(receiver)? {
                Datum::Port(port) => self.service(port, &method.text, arguments),
                receiver => {
                    let arguments = self.arguments(arguments)?;
                    self.method(receiver, &method.text, arguments)
                }
            },
            (Form::Name(name), []) => {
                let arguments = self.arguments(arguments)?;
                self.function(name, arguments)
            }
            _ => self.unsupported("this call"),
        }
    }

    fn class_of(&self, receiver: &Datum) -> Option<ClassIndex> {
        match receiver {
            Datum::This => Some(self.node.capsule.class),
            Datum::Record(class, _) => Some(*class),
            _ => None,
        }
    }

    /// Whether the C++ that is copied into the class of `receiver` has this name.
    fn is_verbatim(&self, receiver: &Datum, name: &str) -> bool {
        let classes =
            self.class_of(receiver).into_iter().flat_map(|it| self.wiring.classes.lineage(it));
        classes.flat_map(|class| names_in(&class.verbatim)).any(|own| own == name)
    }

    fn operations(&self, receiver: &Datum, name: &str) -> Vec<&'m Operation> {
        let classes =
            self.class_of(receiver).into_iter().flat_map(|it| self.wiring.classes.lineage(it));
        classes.flat_map(|class| &class.operations).filter(|own| own.name == name).collect()
    }

    fn function(&mut self, name: &str, arguments: Vec<Datum<'m>>) -> Lowered<Datum<'m>> {
        let this = self.function.this.clone();
        let is_inherited = is_among(TELLING, name) || name == "getIndex" || RUNTIME.contains(&name);
        if is_inherited && matches!(this, Datum::This)
            || !self.operations(&this, name).is_empty()
            || self.is_verbatim(&this, name)
        {
            return self.method(this, name, arguments);
        }
        if name == "exit" {
            self.out.extend(
                self.wiring.nodes.rows().flat_map(|node| node.instance).map(Action::Destroy),
            );
            self.raise(|jumps| &mut jumps.returned);
            return Ok(Datum::NOTHING);
        }
        let is_own =
            |owner| self.wiring.classes.lineage(self.node.capsule.class).any(|it| it.name == owner);
        let owner = name.rsplit_once("::").map(|(owner, _)| owner);
        if self.wiring.verbatim.macros.contains(name)
            || is_among(ENDING, name)
            || name != "assert" && may_assert(name)
            || owner.is_some_and(|owner| is_of_runtime(owner) || is_own(owner))
        {
            return self.unsupported(&format!("`{name}`"));
        }
        match (name, arguments.as_slice(), self.types.named(name)) {
            ("rand" | "random", [], _) => Ok(Datum::Random),
            ("strcmp", [a, b], _) => Ok(Datum::Order(self.same_text(a.clone(), b.clone())?)),
            ("strdup", [text], _) => self.cast("char*", text.clone()),
            ("strcpy", [target, text], _) => {
                self.store(target, text.clone()).map(|()| target.clone())
            }
            ("abs" | "fabs" | "floor", [Datum::Scalar(Scalar { term, kind, .. })], _)
                if matches!(kind, Kind::Whole | Kind::Real) =>
            {
                Ok(match name {
                    "floor" => Datum::of(term.floored(), Kind::Real),
                    "fabs" => Datum::of(Term::app(Op::Abs, [term.clone()]), Kind::Real),
                    _ => Datum::of(Term::app(Op::Abs, [term.clone()]), kind.clone()),
                })
            }
            ("min" | "max", [Datum::Scalar(a), Datum::Scalar(b)], _)
                if a.kind == b.kind
                    && matches!(a.kind, Kind::Whole | Kind::Unsigned(_) | Kind::Real) =>
            {
                let is_first =
                    Term::binary(if name == "min" { Op::Le } else { Op::Ge }, &a.term, &b.term);
                Ok(Datum::of(is_first.choose(&a.term, &b.term), a.kind.clone()))
            }
            ("assert", [claim], _) => {
                let (condition, text) = (self.term(claim.clone(), &Kind::Bool)?, self.source());
                self.out.push(Action::Do(Statement::Require {
                    code: Code::Assertion,
                    condition,
                    text,
                }));
                Ok(Datum::NOTHING)
            }
            (_, [value], Shape::Scalar(_) | Shape::Record(..)) => self.cast(name, value.clone()),
            (_, [], shape @ Shape::Record(..)) => {
                let made = self.allocate(&format!("a new {name}"), &shape, Life::Given);
                self.construct(&made, &shape).map(|()| made)
            }
            // What is read as a number may have been written as one.
            (_, [Datum::Literal(_)], _) if name.starts_with("ato") => Ok(Datum::NOTHING),
            _ if is_among(HARMLESS, name) => Ok(Datum::Outside),
            _ if is_among(COMPUTED, name) || is_among("abs fabs floor min max", name) => {
                Ok(Datum::NOTHING)
            }
            _ if is_among(INPUT, name) => {
                for argument in arguments {
                    let place =
                        if let Datum::Pointer(inner) = argument { *inner } else { argument };
                    let is_filled = name == "getline"
                        || !matches!(place, Datum::Scalar(Scalar { kind: Kind::Unsigned(_), .. }));
                    if is_filled && place.leaves().iter().any(|leaf| !leaf.cells.is_empty()) {
                        self.store(&place, Datum::Outside)?;
                    }
                }
                Ok(Datum::Outside)
            }
            // A static operation of the model is not opened, and answers from within.
            _ if self.wiring.classes.classes.rows().any(|own| owner == Some(&own.name)) => {
                self.foreign_call(name, arguments).map(|_| Datum::NOTHING)
            }
            _ => self.foreign_call(name, arguments),
        }
    }

    fn method(
        &mut self,
        receiver: Datum<'m>,
        name: &str,
        mut arguments: Vec<Datum<'m>>,
    ) -> Lowered<Datum<'m>> {
        match self.operations(&receiver, name).as_slice() {
            [] => {}
            // An operation of the same name further up is overridden.
            [own, others @ ..] if others.iter().all(|other| has_same_parameters(own, other)) => {
                return self.operation(receiver, own, arguments);
            }
            _ => return self.unsupported("a call of an overloaded operation"),
        }
        match (receiver, name, arguments.as_slice()) {
            (Datum::Pointer(inner), ..) => self.method(*inner, name, arguments),
            (Datum::Signal(port, message, values), ..) => {
                self.dispatch(port, message, values, name, arguments)
            }
            (Datum::This, "getName", []) => Ok(Datum::Literal(self.node.role.0.to_owned())),
            (Datum::This, "getIndex", []) => Ok(Datum::whole(self.node.role.1)),
            (Datum::This, ..) if self.is_verbatim(&Datum::This, name) => {
                let named = self
                    .members
                    .iter()
                    .filter(|(own, _)| self.is_verbatim(&Datum::This, &own.name));
                arguments.extend(named.map(|(_, place)| place.clone()));
                self.foreign_call(name, arguments).map(|_| Datum::NOTHING)
            }
            (Datum::This, ..) if RUNTIME.contains(&name) => Ok(Datum::Runtime),
            (Datum::Message, "sapIndex0", []) => Ok(Datum::of(self.sender_index(), Kind::Whole)),
            (Datum::Message, "getParam", [Datum::Scalar(index)]) => {
                let own = self.parameter(|at, _| super::data::whole(at) == index.term)?;
                Ok(own.map_or(Datum::NOTHING, |own| Datum::Pointer(Box::new(own))))
            }
            (Datum::This | Datum::Message | Datum::Runtime, ..) if is_among(TELLING, name) => {
                Ok(Datum::NOTHING)
            }
            (Datum::Part(part), "size", []) => {
                Ok(Datum::whole(self.node.parts.get(part).map_or(0, |(_, nodes)| nodes.len())))
            }
            (Datum::Scalar(id), "isValid", [])
                if matches!(id.kind, Kind::Timer | Kind::Instance) =>
            {
                Ok(Datum::of(self.is_valid(&id), Kind::Bool))
            }
            (
                text @ (Datum::Scalar(Scalar { kind: Kind::Text(_), .. }) | Datum::Literal(_)),
                ..,
            ) => match (name, arguments.as_slice()) {
                ("c_str" | "data", []) => self.cast("char*", text),
                ("compare", [other]) => Ok(Datum::Order(self.same_text(text, other.clone())?)),
                ("empty", []) => {
                    Ok(Datum::of(self.same_text(text, Datum::Literal(String::new()))?, Kind::Bool))
                }
                _ if is_among(LOOKING, name) => Ok(Datum::NOTHING),
                _ => self.store(&text, Datum::NOTHING).map(|()| Datum::NOTHING),
            },
            _ if is_among(ACTING, name) => self.unsupported(&format!("`{name}` on this")),
            (Datum::Opaque(Opaque::Computed), ..) => {
                self.changes(arguments).map(|()| Datum::NOTHING)
            }
            (Datum::Opaque(_) | Datum::Outside, ..) => self.foreign_call(name, arguments),
            (record @ Datum::Record(..), ..) => {
                arguments.push(record);
                self.foreign_call(name, arguments).map(|_| Datum::NOTHING)
            }
            _ => self.unsupported(&format!("`{name}` on this")),
        }
    }

    /// Code that the file lacks reaches only what it is given.
    pub fn foreign_call(&mut self, name: &str, arguments: Vec<Datum<'m>>) -> Lowered<Datum<'m>> {
        self.gathered.foreign.insert(name.to_owned());
        self.changes(arguments).map(|()| Datum::Outside)
    }

    /// Any of the `arguments` may be taken by reference.
    fn changes(&mut self, arguments: Vec<Datum<'m>>) -> Lowered<()> {
        let mut changes = Vec::new();
        for argument in &arguments {
            self.refuse_escape(argument)?;
            for leaf in argument.leaves() {
                for (_, var) in &leaf.cells {
                    let ty = self.type_of(&leaf.kind);
                    // A local that has no value yet is there to be filled.
                    if var.flag().is_some() && self.is_temporary(var) {
                        let fill = vec![Action::Read(var.clone(), ty.clone())];
                        self.branch(var.has_value().negated(), fill, Vec::new());
                    }
                    changes.push((var.clone(), ty));
                }
            }
        }
        if !changes.is_empty() {
            let text = self.doubted();
            self.out.push(Action::Unexplained { text, changes, is_unread: false });
        }
        Ok(())
    }

    /// Runs its body in place. That of a class of data, if it cannot be read, may change what it is given.
    fn operation(
        &mut self,
        receiver: Datum<'m>,
        operation: &'m Operation,
        mut arguments: Vec<Datum<'m>>,
    ) -> Lowered<Datum<'m>> {
        let span = self.span.clone();
        let opened = self.apart(|this| this.open(receiver.clone(), operation, &arguments));
        self.span = span.clone();
        match opened {
            Ok((actions, result)) => {
                self.out.extend(actions);
                Ok(result)
            }
            Err(_) if matches!(receiver, Datum::Record(..)) && !self.may_act(operation) => {
                arguments.push(receiver);
                self.changes(arguments).map(|()| Datum::NOTHING)
            }
            Err(problem) if self.callers.is_empty() => {
                let message = format!("in the operation `{}`: {}", operation.name, problem.message);
                Err(Problem { span, message, ..problem })
            }
            Err(problem) => Err(problem),
        }
    }

    fn may_act(&self, operation: &Operation) -> bool {
        let mut words = operation.body.iter().flat_map(|body| names_in(&body.text));
        words.any(|word| is_among(ENDING, word) || is_among(ACTING, word))
    }

    fn open(
        &mut self,
        this: Datum<'m>,
        operation: &'m Operation,
        arguments: &[Datum<'m>],
    ) -> Lowered<Datum<'m>> {
        let is_running =
            self.callers.iter().chain([&self.function]).any(|it| it.id == operation.id);
        if is_running || self.callers.len() > CALL_DEPTH {
            return self.unsupported("an operation that calls itself");
        } else if let Some(unread) = operation.unread.first() {
            return self.unsupported(&format!("an operation that {}", unread.what));
        }
        let Some(body) =
            operation.body.as_ref().filter(|_| arguments.len() == operation.parameters.len())
        else {
            return self.unsupported("an operation without a body, or with other parameters");
        };
        let (codes, mut callee) =
            (body::parse(&body.text)?, Function::new(&operation.id, &body.text, this));
        for (parameter, argument) in operation.parameters.iter().zip(arguments) {
            let shape = self.types.of(parameter);
            let place = if parameter.is_out || matches!(shape, Shape::Array(..)) {
                argument.clone()
            } else if matches!(shape, Shape::Opaque(_)) {
                // Its type may be a reference.
                self.changes(vec![argument.clone()])?;
                self.allocate("", &shape, Life::Given)
            } else {
                self.copy(
                    &format!("{} of {}", parameter.name, operation.name),
                    &shape,
                    argument.clone(),
                )?
            };
            callee.locals.push((parameter.name.clone(), place));
        }
        if let Some(result) = &operation.result {
            let name = format!("the result of {}", operation.name);
            callee.result = self.allocate(&name, &self.types.of(result), Life::Unset);
        }
        let result = callee.result.fixed();
        let caller = std::mem::replace(&mut self.function, callee);
        self.callers.push(caller);
        let ran = self.body(&codes);
        if let Some(caller) = self.callers.pop() {
            self.function = caller;
        }
        ran.map(|()| result)
    }
}

fn has_same_parameters(a: &Operation, b: &Operation) -> bool {
    a.parameters.iter().map(|own| &own.ty).eq(b.parameters.iter().map(|own| &own.ty))
}
