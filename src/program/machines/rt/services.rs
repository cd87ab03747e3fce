//! What code does through ports: sends, timers, and parts that are made at run time.
//!
//! A timer is held by the variable that has its id. One whose id nobody has is counted by its port.

use super::data::{Datum, Kind, Scalar, Shape, whole};
use super::lowering::{Life, Lowered, Lowering, instance_id};
use super::wiring::{NodeId, PortId, Slot};
use crate::base::Id;
use crate::base::text::{quoted, suggestion};
use crate::logic::{Op, Term, Var};
use crate::model::capsule::{Operation, Port, Service};
use crate::program::Statement;
use crate::program::machines::{Action, Outside};
use crate::sofl::Problem;
use crate::sofl::syntax::{Expr, Form};

const NORMAL_PRIORITY: usize = 4;
/// The value of an id whose timer has run out or was cancelled. Before it has had one, it is 0.
const SPENT: usize = 1;

/// The value of an id whose timer runs on `port`.
fn running(port: PortId, repeats: bool) -> Term {
    whole(2 + 2 * port.index() + usize::from(repeats))
}

fn repeats(method: &str) -> Option<bool> {
    match method {
        "informIn" | "informAt" => Some(false),
        "informEvery" => Some(true),
        _ => None,
    }
}

fn assignment(var: &Var, value: Term) -> Vec<Action> {
    vec![Action::Do(Statement::Assign(var.clone(), value))]
}

impl<'m> Lowering<'_, 'm> {
    fn port(&self, port: PortId) -> &'m Port {
        self.node.capsule.ports[port].0
    }

    pub fn service(&mut self, at: PortId, method: &str, arguments: &[Expr]) -> Lowered<Datum<'m>> {
        let (port, size) = self.node.capsule.ports[at];
        let (written, arguments) = (arguments, self.arguments(arguments)?);
        let sent = self.wiring.classes.messages(port, false);
        match (port.service, method, arguments.as_slice()) {
            (Service::Log, ..) => Ok(Datum::NOTHING),
            (Service::Timing, ..) if let Some(repeats) = repeats(method) => {
                self.add_nameless(at, repeats, Term::bool(true));
                Ok(Datum::NOTHING)
            }
            (Service::Timing, "cancelTimer", [Datum::Scalar(id)])
                if id.kind == Kind::Timer && !id.cells.is_empty() =>
            {
                let was_running =
                    self.held(Term::binary(Op::Gt, &id.term, &whole(SPENT)), &Kind::Bool);
                for (when, var) in &id.cells {
                    self.assign_if(when.both(&was_running), var, whole(SPENT));
                }
                Ok(Datum::of(was_running, Kind::Bool))
            }
            (Service::Frame, "incarnate", [Datum::Part(part), ..]) => {
                self.incarnate(*part, written)
            }
            (Service::Frame, "destroy", [which]) => self.destroy(which),
            _ if let Some(message) = sent.iter().find(|own| own.name == method) => {
                self.signal(at, message, arguments)
            }
            (Service::Messages(_), "size", []) => Ok(Datum::whole(size)),
            (Service::Messages(_), ..) if !is_of_every_port(method) => {
                let names = || sent.iter().map(|own| own.name.as_str());
                let help = match suggestion(method, names()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None if sent.is_empty() => "conjugate the port, or add the message".to_owned(),
                    None => format!("it can send {}", quoted(names())),
                };
                let message = format!("the port `{}` cannot send `{method}`", port.name);
                let problem = Problem::error(&self.span, message).help(help);
                self.errors.push(problem.clone());
                Err(problem)
            }
            _ => self.unsupported(&format!("`{method}` on a port, in this form")),
        }
    }

    fn signal(
        &mut self,
        port: PortId,
        message: &'m Operation,
        arguments: Vec<Datum<'m>>,
    ) -> Lowered<Datum<'m>> {
        if arguments.len() != message.parameters.len() {
            return self.unsupported("a message with other arguments than its parameters");
        }
        let mut values = Vec::new();
        for (parameter, argument) in message.parameters.iter().zip(arguments) {
            match (self.types.of(parameter), argument) {
                (Shape::Scalar(kind), argument) => values.push(self.term(argument, &kind)?),
                (Shape::Record(class, _), argument @ Datum::Record(own, _)) if own == class => {
                    self.refuse_escape(&argument)?;
                    values.extend(argument.leaves().iter().map(|leaf| leaf.term.clone()));
                }
                (shape, argument) => {
                    let copy = self.copy("an argument", &shape, argument)?;
                    values.extend(copy.leaves().iter().map(|leaf| leaf.term.clone()));
                }
            }
        }
        Ok(Datum::Signal(port, message, values))
    }

    /// The index of the replica through which the message at hand came.
    pub fn sender_index(&mut self) -> Term {
        if !self.gathered.indexed.contains(&self.node.capsule.class) {
            let mut ports =
                self.node.capsule.events.rows().map(|(port, _)| self.node.capsule.ports[*port]);
            if ports.all(|(_, size)| size == 1) {
                return whole(0);
            }
            self.gathered.indexed.insert(self.node.capsule.class);
        }
        self.sender_variable().term().clone()
    }

    pub fn sender_variable(&mut self) -> Var {
        let known = self.sender.clone();
        let var = known.unwrap_or_else(|| self.variable("sapIndex0_", &Kind::Whole, Life::Unset));
        self.sender.insert(var).clone()
    }

    /// The result says whether some port took the message.
    pub fn dispatch(
        &mut self,
        port: PortId,
        message: &'m Operation,
        values: Vec<Term>,
        method: &str,
        arguments: Vec<Datum<'m>>,
    ) -> Lowered<Datum<'m>> {
        let mut arguments = arguments.into_iter();
        let only = match method {
            "send" => None,
            "sendAt" if let Some(index) = arguments.next() => Some(self.term(index, &Kind::Whole)?),
            "reply" if self.causes.iter().all(|(own, _)| *own == port) => Some(self.sender_index()),
            _ => return self.unsupported(&format!("`{method}` on a message here")),
        };
        let priority =
            self.term(arguments.next().unwrap_or(Datum::whole(NORMAL_PRIORITY)), &Kind::Whole)?;
        if priority.as_value().is_none() {
            return self.unsupported("a priority that is computed");
        }
        let (mut taken, mut is_sure) = (Vec::new(), true);
        for index in 0..self.node.capsule.ports[port].1 {
            let when = only.as_ref().map_or(Term::bool(true), |only| only.equals(&whole(index)));
            let peer = self.wiring.peer(Slot { node: self.at, port, index });
            is_sure &= peer.is_some_and(|peer| !self.wiring.nodes[peer.node].is_optional);
            let action = match peer {
                Some(peer) => self.delivery(peer, message, &values, &priority)?,
                None => None,
            };
            let name = format!("{}.{}", self.port(port).name, message.name);
            let action = action.unwrap_or_else(|| Action::Emit { name, arguments: values.clone() });
            self.branch(when.clone(), vec![action], Vec::new());
            taken.push(when);
        }
        Ok(if is_sure { Datum::of(Term::or(taken), Kind::Bool) } else { Datum::NOTHING })
    }

    /// None if the capsule at `peer` has no machine.
    fn delivery(
        &mut self,
        peer: Slot,
        message: &Operation,
        values: &[Term],
        priority: &Term,
    ) -> Lowered<Option<Action>> {
        let far = &self.wiring.nodes[peer.node];
        let Some(to) = far.instance else { return Ok(None) };
        let is_it = |(port, own): &(PortId, Option<&Operation>)| {
            *port == peer.port && own.is_some_and(|own| own.id == message.id)
        };
        let Some((event, _)) = far.capsule.events.iter().find(|(_, own)| is_it(own)) else {
            return self
                .unsupported(&format!("a message that the port of `{}` does not have", far.name));
        };
        self.gathered.priorities.entry(to).or_default().insert(priority.clone());
        let index = self.gathered.indexed.contains(&far.capsule.class).then(|| whole(peer.index));
        Ok(Some(Action::Send {
            to,
            event,
            arguments: values.iter().cloned().chain(index).collect(),
        }))
    }

    /// How many timers of `port` that nobody can cancel will run out once, or whether one repeats.
    fn nameless(&mut self, port: PortId, repeats: bool) -> Var {
        let name = &self.port(port).name;
        match repeats {
            true => self.hidden(&format!("{name} repeats"), &Kind::Bool),
            false => self.hidden(&format!("timeouts due on {name}"), &Kind::Whole),
        }
    }

    fn add_nameless(&mut self, port: PortId, repeats: bool, when: Term) {
        let var = self.nameless(port, repeats);
        let more =
            if repeats { Term::bool(true) } else { Term::binary(Op::Add, var.term(), &whole(1)) };
        self.assign_if(when, &var, more);
    }

    /// Gives `id` the timer that `value` sets. The one that it had runs on.
    pub fn set_timer(&mut self, id: &Scalar, value: &Expr) -> Lowered<()> {
        let mut state = None;
        if let (Some("()"), [callee, arguments @ ..]) = (value.as_name(), value.parts.as_slice()) {
            if let (Form::Field(method), [receiver]) = (&callee.form, callee.parts.as_slice())
                && let (Datum::Port(port), Some(repeats)) =
                    (self.evaluate(receiver)?, repeats(&method.text))
                && self.port(port).service == Service::Timing
            {
                self.arguments(arguments)?;
                state = Some(running(port, repeats));
            } else if callee.as_name() == Some("UMLRTTimerId") && arguments.is_empty() {
                state = Some(whole(0));
            }
        }
        match state {
            Some(state) if !id.cells.is_empty() => {
                self.replace_timer(id, state);
                Ok(())
            }
            _ => self.unsupported("a copy of a timer's id"),
        }
    }

    pub fn replace_timer(&mut self, id: &Scalar, state: Term) {
        let ports = self.node.capsule.events.rows().filter(|(_, message)| message.is_none());
        for (port, repeats) in ports.flat_map(|&(port, _)| [(port, false), (port, true)]) {
            self.add_nameless(port, repeats, id.term.equals(&running(port, repeats)));
        }
        for (when, var) in &id.cells {
            self.assign_if(when.clone(), var, state.clone());
        }
    }

    /// The id of a timer that has run out may be valid or not, as the run-time system reuses timers.
    pub fn is_valid(&mut self, id: &Scalar) -> Term {
        let was_given = Term::binary(Op::Ne, &id.term, &whole(0));
        if id.kind == Kind::Instance {
            return was_given;
        }
        let var = self.variable("a value", &Kind::Bool, Life::Given);
        self.assign(&var, was_given);
        let either = Action::Either(vec![Vec::new(), assignment(&var, Term::bool(false))]);
        self.branch(id.term.equals(&whole(SPENT)), vec![either], Vec::new());
        var.term().clone()
    }

    /// A timeout on `port` is that of any timer which runs there.
    pub fn timeout(&mut self, port: PortId) -> Outside {
        let (due, repeats) = (self.nameless(port, false), self.nameless(port, true));
        let fewer = Term::binary(Op::Sub, due.term(), &whole(1));
        let mut sources =
            vec![(Term::binary(Op::Gt, due.term(), &whole(0)), assignment(&due, fewer))];
        let mut repeating = vec![repeats.term().clone()];
        for id in &self.timer_ids {
            sources.push((id.term().equals(&running(port, false)), assignment(id, whole(SPENT))));
            repeating.push(id.term().equals(&running(port, true)));
        }
        sources.push((Term::or(repeating), Vec::new()));
        let when = Term::or(sources.iter().map(|(runs, _)| runs.clone()));
        let mut first = Vec::new();
        for (at, (runs, ends)) in sources.iter().enumerate().rev() {
            let later = Term::or(sources.iter().skip(at + 1).map(|(runs, _)| runs.clone()));
            // It is this one, or it is passed over for a later one that runs too.
            let pass = self.variable("a value", &Kind::Bool, Life::Given);
            let choose =
                Action::Either([false, true].map(|it| assignment(&pass, Term::bool(it))).into());
            first = vec![
                Action::If(runs.both(&later), vec![choose], assignment(&pass, runs.negated())),
                Action::If(pass.term().clone(), first, ends.clone()),
            ];
        }
        Outside { is_time: true, when, first }
    }

    fn is_alive(&mut self, node: NodeId) -> Var {
        self.hidden(&format!("{} exists", self.wiring.nodes[node].name), &Kind::Bool)
    }

    /// Starts the first instance of the part that is not running. The id is not valid if there is none.
    fn incarnate(&mut self, part: usize, arguments: &[Expr]) -> Lowered<Datum<'m>> {
        let Some((part, nodes)) = self.node.parts.get(part) else { return Ok(Datum::NOTHING) };
        let class = self.wiring.classes.classes[part.class].name.as_str();
        let is_plain = match arguments {
            [_] => true,
            // A string names the thread that runs it.
            [_, made] | [_, made, Expr { form: Form::Text(_), .. }] => {
                made.as_name() == Some(class)
            }
            _ => false,
        };
        if !is_plain || !part.is_optional {
            return self
                .unsupported("`incarnate` with data, an index, another capsule or a fixed part");
        }
        let id = self.variable("a new instance", &Kind::Instance, Life::Given);
        self.assign(&id, whole(0));
        for &node in nodes {
            let alive = self.is_alive(node);
            let mut start =
                [assignment(&alive, Term::bool(true)), assignment(&id, instance_id(node))].concat();
            start.extend(self.wiring.within(node, false).into_iter().map(Action::Create));
            self.branch(
                id.term().equals(&whole(0)).both(&alive.term().negated()),
                start,
                Vec::new(),
            );
        }
        Ok(Datum::of(id.term().clone(), Kind::Instance))
    }

    fn destroy(&mut self, which: &Datum<'m>) -> Lowered<Datum<'m>> {
        let done = self.variable("a value", &Kind::Bool, Life::Given);
        self.assign(&done, Term::bool(false));
        for (at, (_, nodes)) in
            self.node.parts.iter().enumerate().filter(|(_, it)| it.0.is_optional)
        {
            for &node in nodes {
                let is_meant = match which {
                    Datum::Part(part) => Term::bool(*part == at),
                    Datum::Scalar(id) if id.kind == Kind::Instance => {
                        id.term.equals(&instance_id(node))
                    }
                    _ => return self.unsupported("`destroy` of this"),
                };
                let alive = self.is_alive(node);
                let mut stop =
                    [assignment(&alive, Term::bool(false)), assignment(&done, Term::bool(true))]
                        .concat();
                stop.extend(self.wiring.within(node, true).into_iter().map(Action::Destroy));
                self.branch(is_meant.both(alive.term()), stop, Vec::new());
            }
        }
        Ok(Datum::of(done.term().clone(), Kind::Bool))
    }
}

/// Whether the run-time system may have this method on every port.
fn is_of_every_port(method: &str) -> bool {
    ["recall", "purge", "register", "deregister", "is", "get", "binding", "index", "resize", "size"]
        .iter()
        .any(|start| method.starts_with(start))
}
