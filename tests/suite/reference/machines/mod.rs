//! A slow interpreter of state machines as drawn: every state of a system, with no reduction.

mod dispatch;
mod drawing;
mod faults;
mod logs;
mod rules;
mod step;

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use pathproof::model::Model;

pub use self::drawing::mentions;
use self::drawing::{Drawing, applied, send};
pub use self::faults::Faults;
pub use self::rules::{Atom, Condition, Rule};
use self::step::{Dice, Instance, Step, Stop, World};
use super::language::{Variables, value, value_with};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Deadlock,
    Unexpected,
    Overflow,
    Livelock,
    Stuck,
    StateInvariant,
    /// A shared variable leaves its type or breaks its invariant.
    SharedValue,
    Assertion,
    /// Division by zero, or a variable without a value.
    Undefined,
    Temporal,
}

/// All machines of a model, as one system.
pub struct System<'a> {
    machines: Vec<Drawing<'a>>,
    places: usize,
    /// The shared variables that the machines use, each with its greatest value.
    shared: BTreeMap<String, i64>,
    sent: BTreeSet<String>,
    /// The names of each signal's attributes.
    parameters: BTreeMap<String, Vec<String>>,
    /// Each machine's outside inputs, which are truth values.
    inputs: Vec<Vec<String>>,
}

struct Edge {
    who: usize,
    takes_transition: bool,
    is_outside: bool,
    /// The signal that it takes.
    signal: Option<String>,
    /// The next state's number.
    to: Result<usize, Fault>,
}

#[derive(Default)]
struct Node {
    edges: Vec<Edge>,
    /// Whether a run can stop here, at a fault or a cut.
    stops: bool,
    /// The instances whose outside events are held back here.
    held_back: BTreeSet<usize>,
}

pub struct Graph<'a> {
    system: &'a System<'a>,
    worlds: IndexSet<World, rustc_hash::FxBuildHasher>,
    nodes: Vec<Node>,
    /// Those that a single step or state shows.
    faults: BTreeSet<Fault>,
    /// The ids of the states and transitions that some run passes.
    passed: BTreeSet<&'a str>,
    steps_left: usize,
}

const MOST_STEPS: usize = 6_000;

impl<'a> System<'a> {
    /// Each of `shared` is a name, and the greatest of its values from 0 upwards.
    pub fn new(model: &'a Model, shared: &[(&str, i64)], places: usize) -> Self {
        let machines: Vec<_> = model.machines.iter().map(Drawing).collect();
        let statements: Vec<_> = machines.iter().flat_map(|own| own.statements()).collect();
        let transitions = || model.machines.iter().flat_map(|own| own.transitions.rows());
        let guards = transitions().flat_map(|way| &way.guard).map(|guard| guard.text.as_str());
        let texts: Vec<_> = guards.chain(statements.iter().copied()).collect();
        let shared =
            shared.iter().filter(|(name, _)| texts.iter().any(|text| mentions(text, name)));
        let parameters = transitions().flat_map(|way| &way.triggers).filter_map(|trigger| {
            let names = trigger.parameters.iter().map(|own| own.name.clone());
            Some((trigger.signal.as_ref()?.name.clone(), names.collect()))
        });
        let inputs = |machine: &Drawing| {
            let is_assigned =
                |name| machine.statements().any(|own| own.starts_with(&format!("{name} :=")));
            let unset = machine.0.attributes.iter().filter(|own| own.default.is_none());
            unset.map(|own| own.name.clone()).filter(|name| !is_assigned(name.clone())).collect()
        };
        let sent = statements.iter().filter_map(|statement| Some(applied(send(statement)?.0).0));
        Self {
            places,
            shared: shared.map(|(name, most)| (name.to_string(), *most)).collect(),
            sent: sent.map(str::to_owned).collect(),
            parameters: parameters.collect(),
            inputs: machines.iter().map(inputs).collect(),
            machines,
        }
    }

    fn named(&self, name: &str) -> usize {
        self.machines.iter().position(|machine| machine.0.name == name).expect(name)
    }

    fn first_worlds(&self) -> Vec<World> {
        let instance = |machine: &Drawing| {
            let defaults = machine.0.attributes.iter().filter_map(|own| {
                Some((own.name.clone(), value(own.default.as_ref()?, &Variables::new()).unwrap()))
            });
            Instance { variables: defaults.collect(), ..Instance::default() }.into()
        };
        let instances = self.machines.iter().map(instance).collect();
        let mut worlds = vec![World { instances, shared: Variables::new() }];
        for (name, most) in &self.shared {
            let given = |world: &World, value| {
                let mut world = world.clone();
                world.shared.insert(name.clone(), value);
                world
            };
            worlds = (0..=*most)
                .flat_map(|value| worlds.iter().map(move |own| given(own, value)))
                .collect();
        }
        worlds
    }

    /// Every run, or `None` if the states are too many.
    pub fn explore(&'a self, quiet: bool) -> Option<Graph<'a>> {
        self.explore_from(self.first_worlds(), quiet)
    }

    fn explore_from(&'a self, first: Vec<World>, quiet: bool) -> Option<Graph<'a>> {
        let worlds = first.into_iter().collect();
        let (nodes, faults, passed) = Default::default();
        let mut graph =
            Graph { system: self, worlds, nodes, faults, passed, steps_left: MOST_STEPS };
        while let Some(world) = graph.worlds.get_index(graph.nodes.len()).cloned() {
            let broken = self.broken(&world);
            let node = if broken.is_empty() {
                graph.add_steps(&world, quiet)?
            } else {
                Node { stops: true, ..Node::default() }
            };
            graph.faults.extend(broken);
            graph.nodes.push(node);
        }
        Some(graph)
    }

    /// What should hold between steps, and does not.
    fn broken(&self, world: &World) -> Vec<Fault> {
        let mut faults = Vec::new();
        if world.shared.iter().any(|(name, value)| !(0..=self.shared[name]).contains(value)) {
            faults.push(Fault::SharedValue);
        }
        for (who, instance) in world.instances.iter().enumerate() {
            for state in instance.active.iter().map(|&own| &self.machines[who].0.vertices[own]) {
                let noted = state.notes.lines().filter_map(|line| line.strip_prefix("invariant: "));
                let mut all = noted.chain(state.invariants.iter().map(|own| own.text.as_str()));
                faults.extend(
                    all.any(|text| !world.holds(who, text)).then_some(Fault::StateInvariant),
                );
            }
        }
        faults
    }
}

impl World {
    fn holds(&self, who: usize, text: &str) -> bool {
        let own = &self.instances[who].variables;
        value_with(text, &|name| own.get(name).or(self.shared.get(name)).copied()).unwrap() != 0
    }
}

impl Graph<'_> {
    fn add_steps(&mut self, world: &World, quiet: bool) -> Option<Node> {
        let (system, mut node) = (self.system, Node::default());
        let each = |who| {
            Step::new(system, world, who, &mut Dice::default())
                .causes()
                .into_iter()
                .map(move |cause| (who, cause))
        };
        let mut causes: Vec<_> = (0..system.machines.len()).flat_map(each).collect();
        causes.sort_by_key(|(_, cause)| cause.is_outside());
        for (who, cause) in causes {
            let is_busy = node.edges.iter().any(|edge| !edge.is_outside);
            let (mut dice, mut goes_on) = (Dice::default(), true);
            while goes_on {
                self.steps_left = self.steps_left.checked_sub(1)?;
                let mut step = Step::new(system, world, who, &mut dice);
                match step.run(&cause) {
                    Err(Stop::Impossible) => {}
                    _ if quiet && is_busy && cause.is_outside() => drop(node.held_back.insert(who)),
                    ran => {
                        let machine = system.machines[who].0;
                        self.passed
                            .extend(step.entered.iter().map(|&own| &*machine.vertices[own].id));
                        self.passed
                            .extend(step.taken.iter().map(|&own| &*machine.transitions[own].id));
                        self.faults.extend(step.is_unexpected.then_some(Fault::Unexpected));
                        let to = match ran {
                            Err(Stop::Fault(fault)) => Err(fault),
                            _ => Ok(self.worlds.insert_full(step.world).0),
                        };
                        self.faults.extend(to.err());
                        node.stops |= to.is_err();
                        let (takes_transition, is_outside) =
                            (!step.taken.is_empty(), cause.is_outside());
                        node.edges.push(Edge {
                            who,
                            takes_transition,
                            is_outside,
                            signal: step.signal,
                            to,
                        });
                    }
                }
                goes_on = dice.advance();
            }
        }
        Some(node)
    }
}
