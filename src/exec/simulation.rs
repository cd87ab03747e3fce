//! A system of machines, run step by step on concrete values.

use std::collections::VecDeque;

use super::performance::{Decider, Message, Performance, Probe};
use crate::base::Table;
use crate::base::limits::RUN_STEPS;
use crate::logic::{Evaluator, Map, State, Value, Var};
use crate::outcome::{Cause, Code, Counterexample, Step, Turn, Values, Witness};
use crate::program::machines::*;
use crate::system::machines::{Configuration, Halt, Handling, Phase, Plan, Stepping, Stimulus};

/// What the model leaves to the command line.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    /// The places of each queue.
    pub queue: usize,
    /// Whether outside events wait until no instance has any other step.
    pub quiet: bool,
}

/// A step that may be next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Offer {
    pub instance: InstanceId,
    pub stimulus: Stimulus,
    /// For a message, its place in the queue.
    pub place: usize,
}

/// Something that went wrong in a step, or that keeps a run from going on.
#[derive(Clone, Debug)]
pub struct Mishap {
    pub instance: InstanceId,
    pub part: Option<PartId>,
    pub halt: Halt,
}

#[derive(Clone, Debug)]
pub enum Taken {
    Done,
    /// With these values no transition takes the event, so it does not come. Nothing has changed.
    Declined,
    /// The message was dropped, and the run can go on.
    Unexpected,
    Stopped(Mishap),
}

#[derive(Clone)]
pub struct Simulation<'p, 'e> {
    pub plans: &'p Table<InstanceId, Plan<'e>>,
    pub conditions: Conditions,
    pub configurations: Table<InstanceId, Configuration>,
    pub queues: Table<InstanceId, VecDeque<Message>>,
    pub state: State,
    /// The run so far.
    pub run: Counterexample,
    /// The parts that the last step passed.
    pub passed: Vec<PartId>,
    /// The texts without a meaning that the run has passed, each with the variables that it may change.
    pub unread: Vec<(String, Vec<Var>)>,
    /// The variables that those texts, or prose, may have changed.
    pub doubted: crate::logic::Set<Var>,
    /// The last unexpected message, and where its instance was.
    pub surprise: Option<(InstanceId, EventId, Configuration)>,
}

pub const LONG: &str = "a very long step";
pub const REPEATS: &str = "a step that comes back to where it was";

impl<'p, 'e> Simulation<'p, 'e> {
    /// `shared` has the first values of the shared variables. One that it lacks gets the simplest.
    pub fn new(
        plans: &'p Table<InstanceId, Plan<'e>>,
        conditions: Conditions,
        shared: &State,
    ) -> Self {
        let mut this = Self {
            plans,
            conditions,
            configurations: plans.rows().map(Configuration::first).collect(),
            queues: Table::filled(plans.len(), VecDeque::new()),
            state: State::default(),
            run: Counterexample { concurrent: plans.len() > 1, ..Counterexample::default() },
            passed: Vec::new(),
            unread: Vec::new(),
            doubted: Default::default(),
            surprise: None,
        };
        for (var, ty) in plans.rows().take(1).flat_map(|plan| &plan.ensemble.shared) {
            let value = shared.get(var).cloned().unwrap_or_else(|| ty.simplest());
            this.run.initial.0.push((var.name().to_owned(), Some(value.clone())));
            this.state.insert(var.clone(), value);
        }
        plans.ids().for_each(|id| this.reset(id));
        this.run.start = this.values();
        this
    }

    fn reset(&mut self, id: InstanceId) {
        for variable in &self.plans[id].instance.variables {
            match &variable.kind {
                VariableKind::Kept(Some(value)) => {
                    self.state.insert(variable.var.clone(), value.clone())
                }
                _ => self.state.swap_remove(&variable.var),
            };
        }
    }

    /// In a fixed order. One that needs values may yet be [`Taken::Declined`].
    pub fn offers(&self) -> Vec<Offer> {
        let mut offers: Vec<Offer> = self.plans.ids().flat_map(|id| self.offers_of(id)).collect();
        let is_outside =
            |offer: &Offer| self.plans[offer.instance].comes_from_outside(offer.stimulus);
        if self.conditions.quiet && !offers.iter().all(is_outside) {
            offers.retain(|offer| !is_outside(offer));
        }
        offers
    }

    fn offers_of(&self, instance: InstanceId) -> Vec<Offer> {
        let (plan, configuration) = (&self.plans[instance], &self.configurations[instance]);
        let mut offers = Vec::new();
        for (place, message) in self.queues[instance].iter().enumerate() {
            let offer = Offer { instance, stimulus: Stimulus::Message(message.event), place };
            if !configuration.listens() {
                break;
            }
            let may_defer = configuration.may_defer(plan, message.event);
            let handling = if may_defer { self.handling(offer) } else { Some(Handling::Taken) };
            offers.extend((handling != Some(Handling::Deferred)).then_some(offer));
            if handling.is_some_and(|handling| handling != Handling::Deferred) {
                break;
            }
        }
        for stimulus in configuration.stimuli(plan) {
            let offer = Offer { instance, stimulus, place: 0 };
            if !matches!(stimulus, Stimulus::Outside(_) | Stimulus::Retry(_))
                || self.handling(offer).is_none_or(|handling| handling == Handling::Taken)
            {
                offers.push(offer);
            }
        }
        offers
    }

    /// What would become of the offer, unless that depends on a choice or a value.
    fn handling(&self, offer: Offer) -> Option<Handling> {
        let mut probe = Probe::default();
        let (stepping, _, halt) = self.attempt(offer, &mut probe, 1);
        let handling = if halt.is_some() { Handling::Taken } else { stepping.handling };
        (!probe.was_asked).then_some(handling)
    }

    /// What a menu calls the offer, without its instance.
    pub fn describe(&self, offer: Offer) -> String {
        let plan = &self.plans[offer.instance];
        let name = |state: VertexId| {
            plan.chart.vertices[state].part.map_or("a state", |part| &plan.chart.parts[part].name)
        };
        match offer.stimulus {
            Stimulus::StartUp | Stimulus::Audit => "start".to_owned(),
            Stimulus::Completion(state) | Stimulus::Retry(state) => {
                format!("leave {}", name(state))
            }
            Stimulus::During(state) => format!("do activity of {}", name(state)),
            Stimulus::Message(_) => self.queues[offer.instance]
                .get(offer.place)
                .map(|own| own.shown(plan))
                .unwrap_or_default(),
            Stimulus::Outside(event) => plan.instance.events[event].name.clone(),
        }
    }

    /// Runs the step beside the system, through at most `most` pauses.
    fn attempt<'a>(
        &'a self,
        offer: Offer,
        decider: &'a mut dyn Decider,
        most: usize,
    ) -> (Stepping<'e>, Performance<'a, 'e>, Option<Halt>) {
        let plan = &self.plans[offer.instance];
        let mut world = Performance::new(self, offer, decider);
        let mut stepping =
            Stepping::new(self.configurations[offer.instance].clone(), offer.stimulus);
        let mut seen = Map::default();
        for pauses in 0..most {
            match stepping.advance(plan, &mut world) {
                Ok(true) => return (stepping, world, None),
                Ok(false) if pauses < 4 => {}
                Ok(false) => {
                    let mut values: Vec<_> = world.own_values(plan).collect();
                    values.push(Some(Value::int(world.deliveries.len())));
                    let asked = world.witness.choices.len() + world.witness.inputs.len();
                    let halt = match seen.insert((stepping.clone(), values), asked) {
                        Some(before) if before == asked => {
                            Halt::Fault(Code::Livelock, String::new())
                        }
                        Some(_) if world.decider.has_ended() => Halt::Beyond(REPEATS),
                        _ => continue,
                    };
                    stepping.at = stepping.paused_at(plan);
                    return (stepping, world, Some(halt));
                }
                Err(halt) => return (stepping, world, Some(halt)),
            }
        }
        (stepping, world, Some(Halt::Beyond(LONG)))
    }

    /// Performs the `number`th of the [`Self::offers`], counted from 0.
    pub fn take(&mut self, number: usize, decider: &mut dyn Decider) -> Taken {
        let offer = self.offers().get(number).copied();
        offer.map_or(Taken::Declined, |offer| self.perform(number, offer, decider))
    }

    /// Performs `offer`, if it is on offer.
    pub fn take_offer(&mut self, offer: Offer, decider: &mut dyn Decider) -> Taken {
        let number = self.offers().iter().position(|own| *own == offer);
        number.map_or(Taken::Declined, |number| self.perform(number, offer, decider))
    }

    pub(super) fn perform(
        &mut self,
        number: usize,
        offer: Offer,
        decider: &mut dyn Decider,
    ) -> Taken {
        let (id, mut event) = (offer.instance, self.describe(offer));
        let plan = &self.plans[id];
        let (stepping, world, halt) = self.attempt(offer, decider, RUN_STEPS / 100);
        let may_decline = matches!(offer.stimulus, Stimulus::Outside(_) | Stimulus::Retry(_));
        if halt.is_none()
            && (stepping.handling == Handling::Deferred
                || may_decline && stepping.handling == Handling::Ignored)
        {
            return Taken::Declined;
        }
        let mut arguments = Vec::new();
        let cause = match offer.stimulus {
            Stimulus::StartUp | Stimulus::Audit => Cause::StartUp,
            Stimulus::Completion(_) | Stimulus::Retry(_) => Cause::Completion,
            Stimulus::During(_) => Cause::DoActivity,
            Stimulus::Message(_) => {
                Cause::Message(self.queues[id].get(offer.place).map_or(0, |own| own.sent_at))
            }
            Stimulus::Outside(own) => {
                let count = plan.instance.events[own].parameters.len();
                let given = world.witness.inputs.iter().take(count).cloned().collect();
                let message = Message { event: own, arguments: given, sent_at: 0 };
                (event, arguments) = (message.shown(plan), message.arguments);
                let outside = plan.instance.events[own].outside.as_ref();
                if outside.is_some_and(|own| own.is_time) { Cause::Time } else { Cause::Outside }
            }
        };
        if matches!(cause, Cause::StartUp | Cause::Completion | Cause::DoActivity) {
            event.clear();
        }
        let changes = world.changes(plan);
        let Performance {
            state,
            witness,
            sent,
            actions,
            passed,
            unread,
            doubted,
            is_unexpected,
            deliveries,
            ..
        } = world;
        let state = state.into_owned();
        let is_free = !witness.choices.is_empty()
            || witness.inputs.len() > arguments.len()
            || !doubted.is_empty();
        let Witness { choices, inputs } = &mut self.run.witness;
        choices.extend([number + 1].into_iter().chain(witness.choices));
        inputs.extend(witness.inputs);
        (self.state, self.passed) = (state, passed);
        self.unread.extend(unread);
        self.doubted.extend(doubted);
        if let Stimulus::Message(event) = offer.stimulus {
            self.queues[id].remove(offer.place);
            if is_unexpected {
                self.surprise = Some((id, event, self.configurations[id].clone()));
            }
        }
        self.configurations[id] = stepping.configuration;
        let receivers: crate::logic::OrderedSet<_> = deliveries.iter().map(|own| own.0).collect();
        deliveries.into_iter().for_each(|(to, delivery)| self.deliver(to, delivery));
        let queue = |to: InstanceId| (self.plans[to].instance.name.clone(), self.queue_shown(to));
        let receivers = receivers.into_iter().map(queue).collect();
        if self.configurations[id].is_gone() {
            self.queues[id].clear();
        }
        let is_dropped =
            matches!(cause, Cause::Message(_)) && stepping.handling == Handling::Ignored;
        self.record(
            plan,
            changes,
            Turn {
                cause,
                event,
                arguments,
                is_free,
                sent,
                actions,
                receivers,
                is_dropped,
                ..Turn::default()
            },
        );
        match halt.map(|halt| Mishap { instance: id, part: stepping.at, halt }) {
            Some(mishap) => Taken::Stopped(mishap),
            None if is_unexpected => Taken::Unexpected,
            None => Taken::Done,
        }
    }

    fn deliver(&mut self, to: InstanceId, delivery: Delivery) {
        let plan = &self.plans[to];
        match delivery {
            Delivery::Message(_) if self.configurations[to].is_gone() => {}
            Delivery::Message(message) => self.queues[to].push_back(message),
            Delivery::Create if self.configurations[to].phase != Phase::Absent => {}
            Delivery::Create => self.configurations[to] = Configuration::new(plan, Phase::Starting),
            Delivery::Destroy => {
                self.configurations[to] = Configuration::new(plan, Phase::Absent);
                self.queues[to].clear();
                self.reset(to);
            }
        }
    }

    /// The invariant that is broken now, if any. Call it after each step.
    pub fn audit(&self) -> Option<Mishap> {
        self.audit_with(None, &mut Probe::default())
    }

    /// The same for `only` one instance, where `decider` gives the outside inputs that an invariant reads.
    pub fn audit_with(
        &self,
        only: Option<InstanceId>,
        decider: &mut dyn Decider,
    ) -> Option<Mishap> {
        self.plans.ids().filter(|&id| only.is_none_or(|only| only == id)).find_map(|instance| {
            let offer = Offer { instance, stimulus: Stimulus::Audit, place: 0 };
            let (stepping, _, halt) = self.attempt(offer, decider, 1);
            Some(Mishap { instance, part: stepping.at, halt: halt? })
        })
    }

    pub fn holds(&self, atom: &Atom) -> bool {
        match atom {
            Atom::In(id, state) => self.configurations[*id].is_in(&self.plans[*id], *state),
            Atom::Queued(id, event) => self.queues[*id].iter().any(|own| own.event == *event),
            Atom::Holds(term) => Evaluator::new(&self.state).holds(term),
        }
    }

    /// The names of the instance's innermost active states.
    pub fn state_names(&self, id: InstanceId) -> Vec<String> {
        let plan = &self.plans[id];
        let parts = self.configurations[id].innermost(plan);
        let parts = parts.filter_map(|state| plan.chart.vertices[state].part);
        parts.map(|part| plan.chart.parts[part].name.clone()).collect()
    }

    /// The instance's queue, the oldest first.
    pub fn queue_shown(&self, id: InstanceId) -> Vec<String> {
        self.queues[id].iter().map(|own| own.shown(&self.plans[id])).collect()
    }

    fn record(&mut self, plan: &Plan, changes: Values, turn: Turn) {
        let (chart, id) = (plan.chart, plan.id);
        let active = self.configurations[id].states().filter_map(|own| chart.vertices[own].part);
        let active: Vec<String> = active.map(|part| chart.parts[part].id.clone()).collect();
        let passed = || self.passed.iter().map(|&part| &chart.parts[part]);
        let transitions = || passed().filter(|part| part.kind == PartKind::Transition);
        let states = self.state_names(id);
        let label = match transitions().next() {
            _ if turn.cause == Cause::StartUp => format!("start in {}", states.join(", ")),
            Some(_) => crate::base::text::joined(transitions().take(8).map(|own| &own.name), ", "),
            None => format!("stays in {}", states.join(", ")),
        };
        let node = transitions().next().map(|own| &own.id).or(active.last()).cloned();
        let drawn: crate::logic::OrderedSet<&String> = passed().map(|own| &own.id).collect();
        self.run.steps.push(Step {
            number: self.run.steps.len() + 1,
            node: node.unwrap_or_default(),
            label,
            changes,
            drawn: drawn.into_iter().cloned().collect(),
            lane: Some(plan.instance.name.clone()),
            token: crate::base::Id::index(id) + 1,
            turn: Some(Turn {
                machine: plan.instance.machine.clone(),
                active,
                states,
                queue: self.queue_shown(id),
                ..turn
            }),
            ..Step::default()
        });
    }

    /// The run so far, with the values that it ends with.
    pub fn shown(&self) -> Counterexample {
        Counterexample { last: self.values(), ..self.run.clone() }
    }

    pub fn values(&self) -> Values {
        let mut last = Vec::new();
        for (var, _) in self.plans.rows().take(1).flat_map(|plan| &plan.ensemble.shared) {
            last.push((var.name().to_owned(), self.state.get(var).cloned()));
        }
        for instance in self.plans.rows().map(|plan| plan.instance) {
            let kept =
                instance.variables.iter().filter(|own| matches!(own.kind, VariableKind::Kept(_)));
            for var in kept.map(|own| &own.var).filter(|var| var.is_named()) {
                let name = match self.plans.len() {
                    1 => var.name().to_owned(),
                    _ => format!("{}.{}", instance.name, var.name()),
                };
                last.push((name, self.state.get(var).cloned()));
            }
        }
        Values(last)
    }
}

/// What a step does to an instance's queue.
pub(super) enum Delivery {
    Message(Message),
    Create,
    Destroy,
}
