//! The concrete data of one step of a machine.

use std::borrow::Cow;

use super::Script;
use super::machine::{perform_plain, value_in};
use super::simulation::{Delivery, Offer, Simulation};
use crate::base::text::joined;
use crate::logic::{State, Term, Type, Value, Var};
use crate::outcome::{Code, Sent, Values, Witness};
use crate::program::Statement;
use crate::program::machines::{EventId, InstanceId, PartId, VariableKind};
use crate::system::machines::{Halt, Occurrence, Phase, Plan, Stimulus, World};

/// Who settles what a step leaves open. With `None`, the run stops.
pub trait Decider {
    /// One of the `options`, counted from 0.
    fn option(&mut self, options: &[String]) -> Option<usize>;

    /// A value of `ty` for an argument or an outside input.
    fn value(&mut self, name: &str, ty: &Type) -> Option<Value>;

    /// Whether it will only give the same answers from now on.
    fn has_ended(&self) -> bool {
        false
    }
}

impl Decider for Script {
    fn option(&mut self, _: &[String]) -> Option<usize> {
        self.choices.pop_front().unwrap_or(1).checked_sub(1)
    }

    fn value(&mut self, _: &str, ty: &Type) -> Option<Value> {
        Some(self.inputs.pop_front().unwrap_or_else(|| ty.simplest()))
    }

    fn has_ended(&self) -> bool {
        self.choices.is_empty() && self.inputs.is_empty()
    }
}

/// Finds out whether a step asks anything.
#[derive(Default)]
pub(super) struct Probe {
    pub was_asked: bool,
}

impl Decider for Probe {
    fn option(&mut self, _: &[String]) -> Option<usize> {
        self.was_asked = true;
        Some(0)
    }

    fn value(&mut self, _: &str, ty: &Type) -> Option<Value> {
        self.was_asked = true;
        Some(ty.simplest())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Message {
    pub event: EventId,
    pub arguments: Vec<Value>,
    /// The number of the step that sent it.
    pub sent_at: usize,
}

impl Message {
    /// `plan` is the receiver's.
    pub fn shown(&self, plan: &Plan) -> String {
        with_arguments(&plan.instance.events[self.event].name, &self.arguments)
    }
}

fn with_arguments(name: &str, arguments: &[Value]) -> String {
    if arguments.is_empty() {
        name.to_owned()
    } else {
        format!("{name}({})", joined(arguments, ", "))
    }
}

/// The actions, and the sends that are dropped, that one step shows.
const SHOWN: usize = 100;

pub(super) struct Performance<'a, 'e> {
    system: &'a Simulation<'a, 'e>,
    offer: Offer,
    pub decider: &'a mut dyn Decider,
    pub state: Cow<'a, State>,
    pub witness: Witness,
    pub deliveries: Vec<(InstanceId, Delivery)>,
    pub sent: Vec<Sent>,
    pub actions: Vec<String>,
    pub passed: Vec<PartId>,
    pub unread: Vec<(String, Vec<Var>)>,
    pub doubted: Vec<Var>,
    pub is_unexpected: bool,
}

impl<'a, 'e> Performance<'a, 'e> {
    pub fn new(system: &'a Simulation<'a, 'e>, offer: Offer, decider: &'a mut dyn Decider) -> Self {
        let (instance, mut state) =
            (system.plans[offer.instance].instance, Cow::Borrowed(&system.state));
        for own in
            instance.variables.iter().filter(|own| !matches!(own.kind, VariableKind::Kept(_)))
        {
            if state.contains_key(&own.var) {
                state.to_mut().swap_remove(&own.var);
            }
        }
        if let Stimulus::Message(event) = offer.stimulus
            && let Some(message) = system.queues[offer.instance].get(offer.place)
        {
            let vars = instance.events[event].parameters.iter().map(|(var, _)| var.clone());
            state.to_mut().extend(vars.zip(message.arguments.iter().cloned()));
        }
        let (witness, deliveries, sent, actions, passed, unread, is_unexpected) =
            Default::default();
        Self {
            system,
            offer,
            decider,
            state,
            witness,
            deliveries,
            sent,
            actions,
            passed,
            unread,
            doubted: Vec::new(),
            is_unexpected,
        }
    }

    /// The values that the step can see.
    pub fn own_values(&self, plan: &Plan) -> impl Iterator<Item = Option<Value>> {
        let own = plan.instance.variables.iter().map(|own| &own.var);
        let shared = plan.ensemble.shared.iter().map(|(var, _)| var);
        own.chain(shared).map(|var| self.state.get(var).cloned())
    }

    /// The outside inputs that it has read, and the variables that it has changed.
    pub fn changes(&self, plan: &Plan) -> Values {
        let own = plan.instance.variables.iter().filter(|own| own.kind != VariableKind::Temporary);
        let own = own.map(|own| (&own.var, own.kind == VariableKind::Input));
        let shared = plan.ensemble.shared.iter().map(|(var, _)| (var, false));
        let changed = own.chain(shared).filter(|&(var, is_input)| {
            let now = self.state.get(var);
            var.is_named()
                && if is_input { now.is_some() } else { now != self.system.state.get(var) }
        });
        Values(
            changed.map(|(var, _)| (var.name().to_owned(), self.state.get(var).cloned())).collect(),
        )
    }

    fn value(&self, term: &Term) -> Result<Value, Halt> {
        value_in(&self.state, term).map_err(halt)
    }

    /// How many messages wait for `to`, with what this step has done so far. Absent if it drops them.
    fn waiting(&self, to: InstanceId) -> Option<usize> {
        let configuration = &self.system.configurations[to];
        let is_taken =
            to == self.offer.instance && matches!(self.offer.stimulus, Stimulus::Message(_));
        let mut is_absent = configuration.phase == Phase::Absent;
        let mut count = (!configuration.is_gone())
            .then(|| self.system.queues[to].len() - usize::from(is_taken));
        for (_, delivery) in self.deliveries.iter().filter(|(own, _)| *own == to) {
            (count, is_absent) = match delivery {
                Delivery::Message(_) => (count.map(|count| count + 1), is_absent),
                Delivery::Create => (if is_absent { Some(0) } else { count }, false),
                Delivery::Destroy => (None, true),
            };
        }
        count
    }
}

fn halt(ending: super::Ending) -> Halt {
    match ending {
        super::Ending::Failed(fault) => Halt::Fault(fault.code, fault.in_words()),
        super::Ending::Abandoned(reason) => Halt::Beyond(reason),
        super::Ending::Finished(_) => Halt::Beyond("the end of the run"),
    }
}

impl World for Performance<'_, '_> {
    fn choose(&mut self, count: usize, name: &dyn Fn(usize) -> String) -> Result<usize, Halt> {
        let chosen = self.decider.option(&(0..count).map(name).collect::<Vec<_>>());
        let chosen =
            chosen.filter(|&at| at < count).ok_or(Halt::Beyond("a choice that is not on offer"))?;
        self.witness.choices.push(chosen + 1);
        Ok(chosen)
    }

    fn test(&mut self, condition: &Term) -> Result<bool, Halt> {
        Ok(self.value(condition)? == Value::Bool(true))
    }

    fn perform(&mut self, statement: &Statement) -> Result<(), Halt> {
        perform_plain(self.state.to_mut(), statement).map_err(halt)
    }

    fn read(&mut self, var: &Var, ty: &Type) -> Result<(), Halt> {
        let value = self.decider.value(var.name(), ty).filter(|value| ty.contains(value));
        let value = value.ok_or(Halt::Beyond("a value that does not fit where it is read"))?;
        self.witness.inputs.push(value.clone());
        self.state.to_mut().insert(var.clone(), value);
        Ok(())
    }

    fn unexplained(&mut self, changes: &[(Var, Type)], unread: Option<&str>) {
        let changes = || changes.iter().map(|(var, _)| var.clone()).collect::<Vec<_>>();
        self.doubted.extend(changes());
        self.unread.extend(unread.map(|text| (text.to_owned(), changes())));
    }

    fn send(&mut self, to: InstanceId, event: EventId, arguments: &[Term]) -> Result<(), Halt> {
        let arguments = arguments.iter().map(|own| self.value(own)).collect::<Result<_, _>>()?;
        let message = Message { event, arguments, sent_at: self.system.run.steps.len() + 1 };
        let receiver = &self.system.plans[to];
        let (name, waiting) = (&receiver.instance.name, self.waiting(to));
        if waiting.is_some() || self.sent.len() < SHOWN {
            self.sent.push(Sent {
                to: Some(name.clone()),
                event: message.shown(receiver),
                arguments: Vec::new(),
            });
        }
        match waiting {
            Some(count) if count >= self.system.conditions.queue => {
                return Err(Halt::Fault(Code::QueueOverflow, name.clone()));
            }
            Some(_) => self.deliveries.push((to, Delivery::Message(message))),
            None => {}
        }
        Ok(())
    }

    fn emit(&mut self, name: &str, arguments: &[Term]) -> Result<(), Halt> {
        let arguments =
            arguments.iter().map(|own| self.value(own)).collect::<Result<Vec<_>, _>>()?;
        if self.sent.len() < SHOWN {
            self.sent.push(Sent { to: None, event: with_arguments(name, &arguments), arguments });
        }
        Ok(())
    }

    fn note(&mut self, occurrence: Occurrence) {
        match occurrence {
            Occurrence::Pass(part) => self.passed.push(part),
            Occurrence::Show(text) if self.actions.len() < SHOWN => {
                self.actions.push(text.to_owned())
            }
            Occurrence::Unexpected => self.is_unexpected = true,
            Occurrence::Create(instance) => self.deliveries.push((instance, Delivery::Create)),
            Occurrence::Destroy(instance) => self.deliveries.push((instance, Delivery::Destroy)),
            Occurrence::Show(_) | Occurrence::Overlap(_) => {}
        }
    }
}
