//! All that one version can do from one input, as the interpreter finds it.

use std::rc::Rc;

use super::versions::{Version, Versions};
use crate::base::text::joined;
use crate::base::{Id, Table, closure, id};
use crate::exec::{self, Chooser, Ending, Machine, Request, Run, Script};
use crate::logic::{Map, OrderedMap, OrderedSet, Set, State, Value, Var};
use crate::outcome::{Code, Side};
use crate::system::{Marking, TransitionId};

id!(NodeId);
id!(
    /// One way from the start to a node.
    TrailId
);

/// The sets of values that one step may read.
const MOST_READINGS: usize = 2_000;

/// How a run stops.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    Results(Vec<Option<Value>>),
    Fault(Code),
    Never,
}

/// The one code for faults that are alike to whoever runs the activity.
pub fn fault_class(code: Code) -> Code {
    match code {
        Code::StuckDecision => Code::Deadlock,
        Code::Unassigned => Code::Undefined,
        other => other,
    }
}

/// A step as both versions know it: the key of its label, and the values that it reads.
pub type Event = (String, Vec<Value>);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    /// The values are by the positions of their variables, in order.
    At(Marking, Vec<(usize, Value)>),
    Failed(Code),
}

struct Edge {
    step: TransitionId,
    read: Vec<Value>,
    event: Option<(Event, String)>,
    to: NodeId,
}

#[derive(Default)]
struct Next {
    stop: Option<Stop>,
    edges: Vec<Edge>,
    /// Whether more can happen, of which nothing is known.
    is_open: bool,
    /// Whether a step can read other values than those that were tried.
    reads_more: bool,
}

/// The steps that need to be tried in a marking. In one that it lacks, all do.
pub type Orders = Map<Marking, Vec<TransitionId>>;

pub type Seeds = Vec<(NodeId, TrailId)>;

/// What can happen after some steps, up to the next.
#[derive(Default)]
pub struct Prospect {
    pub stops: OrderedMap<Stop, TrailId>,
    /// Each with its words for a reader.
    pub events: OrderedMap<Event, (String, Seeds)>,
    pub is_open: bool,
    pub reads_more: bool,
    /// Where the budget ran out.
    pub runaway: Option<TrailId>,
}

pub struct Unfolding<'v> {
    versions: &'v Versions<'v>,
    side: Side,
    initial: &'v State,
    /// The values to try where a type has too many.
    pool: &'v [Value],
    orders: &'v Orders,
    vars: OrderedSet<Var>,
    nodes: OrderedSet<Node>,
    next: Map<NodeId, (Rc<Next>, TrailId)>,
    /// The trail before each, and the step from there. The first is the start.
    trails: Table<TrailId, Option<(TrailId, TransitionId, Vec<Value>)>>,
    /// How many more nodes may be looked at.
    pub budget: usize,
}

/// Gives each set of values in turn, as the wheels of a counter do.
struct Wheels<'p> {
    pool: &'p [Value],
    /// The position and the size of each.
    wheels: Vec<(usize, usize)>,
    read: Vec<(Var, Value)>,
    reads_more: bool,
}

impl Wheels<'_> {
    fn turn(&mut self) -> bool {
        self.read.clear();
        while let Some((at, size)) = self.wheels.pop() {
            if at + 1 < size {
                self.wheels.push((at + 1, size));
                return true;
            }
        }
        false
    }
}

impl Chooser for Wheels<'_> {
    fn step(&mut self, enabled: &[TransitionId]) -> Option<TransitionId> {
        enabled.first().copied()
    }

    fn values(&mut self, request: &Request) -> Option<Vec<Value>> {
        let first = self.read.len();
        for (var, ty) in request.vars {
            let values = ty.values().unwrap_or_else(|| {
                self.reads_more = true;
                self.pool.iter().filter(|value| ty.contains(value)).cloned().collect()
            });
            if self.wheels.len() == self.read.len() {
                self.wheels.push((0, values.len()));
            }
            let (at, _) = self.wheels.get(self.read.len())?;
            self.read.push((var.clone(), values.into_iter().nth(*at)?));
        }
        Some(self.read.iter().skip(first).map(|(_, value)| value.clone()).collect())
    }
}

impl<'v> Unfolding<'v> {
    pub fn new(
        versions: &'v Versions<'v>,
        side: Side,
        initial: &'v State,
        pool: &'v [Value],
        orders: &'v Orders,
        budget: usize,
    ) -> Self {
        let (vars, nodes, next) = Default::default();
        Self {
            versions,
            side,
            initial,
            pool,
            orders,
            vars,
            nodes,
            next,
            trails: Table::default(),
            budget,
        }
    }

    fn version(&self) -> &'v Version<'v> {
        &self.versions.each[self.side]
    }

    pub fn start(&mut self) -> Seeds {
        let machine = Machine::new(&self.version().net, &self.version().initial(self.initial));
        vec![(self.node_of(machine), self.trails.push(None))]
    }

    fn node_of(&mut self, machine: Machine) -> NodeId {
        let numbered =
            machine.state.into_iter().map(|(var, value)| (self.vars.insert_full(var).0, value));
        let mut values: Vec<_> = numbered.collect();
        values.sort_by_key(|(at, _)| *at);
        Id::new(self.nodes.insert_full(Node::At(machine.marking, values)).0)
    }

    fn expand(&mut self, id: NodeId) -> Next {
        let (version, mut next) = (self.version(), Next::default());
        let machine = match self.nodes.get_index(id.index()) {
            Some(Node::At(marking, values)) => {
                let named = |(at, value): &(usize, Value)| {
                    Some((self.vars.get_index(*at)?.clone(), value.clone()))
                };
                Machine::at(
                    &version.net,
                    marking.clone(),
                    values.iter().filter_map(named).collect(),
                )
            }
            Some(Node::Failed(code)) => return Next { stop: Some(Stop::Fault(*code)), ..next },
            None => return Next { is_open: true, ..next },
        };
        // The postcondition is not asked, so it cannot get in the way.
        if version.net.has_ended(&machine.marking) {
            let results = self.versions.results_in(self.side, self.initial, &machine.state);
            return Next { stop: Some(Stop::Results(results)), ..next };
        }
        match machine.enabled() {
            Ok(mut steps) => {
                let needed = self.orders.get(&machine.marking);
                steps.retain(|step| needed.is_none_or(|needed| needed.contains(step)));
                steps.into_iter().for_each(|step| self.follow(&machine, step, &mut next));
            }
            Err(Ending::Failed(fault)) => next.stop = Some(Stop::Fault(fault_class(fault.code))),
            Err(_) => next.is_open = true,
        }
        next
    }

    fn follow(&mut self, from: &Machine, step: TransitionId, next: &mut Next) {
        let label = &self.version().labels[step];
        let mut wheels =
            Wheels { pool: self.pool, wheels: Vec::new(), read: Vec::new(), reads_more: false };
        let tries = if self.version().is_guess(step, &from.state) { 0 } else { MOST_READINGS };
        for _ in 0..tries {
            let mut machine = from.clone();
            let to = match machine.fire(step, &mut wheels) {
                Ok(()) => Some(self.node_of(machine)),
                Err(Ending::Failed(fault)) => {
                    Some(Id::new(self.nodes.insert_full(Node::Failed(fault_class(fault.code))).0))
                }
                Err(Ending::Abandoned(exec::UNFIT)) => None,
                Err(_) => break,
            };
            let read: Vec<Value> = wheels.read.iter().map(|(_, value)| value.clone()).collect();
            let values = joined(
                wheels.read.iter().map(|(var, value)| format!("{} = {value}", var.name())),
                ", ",
            );
            let event = match label {
                None if read.is_empty() => None,
                None => Some((String::new(), format!("input {values}"))),
                Some(label) if read.is_empty() => Some((label.key.clone(), label.shown.clone())),
                Some(label) => Some((label.key.clone(), format!("{} ({values})", label.shown))),
            };
            let event = event.map(|(key, shown)| ((key, read.clone()), shown));
            next.edges.extend(to.map(|to| Edge { step, read, event, to }));
            next.reads_more |= wheels.reads_more;
            if !wheels.turn() {
                return;
            }
        }
        next.is_open = true;
    }

    /// What can happen from the `seeds`, up to the next step.
    pub fn prospect(&mut self, seeds: &Seeds) -> Prospect {
        let mut found = Prospect::default();
        let (mut members, mut at): (OrderedMap<NodeId, TrailId>, _) =
            (seeds.iter().copied().collect(), 0);
        while let Some((&node, &trail)) = members.get_index(at) {
            at += 1;
            if self.budget == 0 {
                return Prospect { is_open: true, runaway: Some(trail), ..found };
            }
            if !self.next.contains_key(&node) {
                let next = Rc::new(self.expand(node));
                self.next.insert(node, (next, trail));
            }
            let Some((next, _)) = self.next.get(&node).cloned() else { continue };
            self.budget = self.budget.saturating_sub(1 + next.edges.len() / 4);
            found.is_open |= next.is_open;
            found.reads_more |= next.reads_more;
            next.stop.iter().for_each(|stop| _ = found.stops.entry(stop.clone()).or_insert(trail));
            for edge in &next.edges {
                let mut longer = || self.trails.push(Some((trail, edge.step, edge.read.clone())));
                match &edge.event {
                    Some((event, shown)) => {
                        let known = found.events.entry(event.clone());
                        known
                            .or_insert_with(|| (shown.clone(), Vec::new()))
                            .1
                            .push((edge.to, longer()));
                    }
                    None => _ = members.entry(edge.to).or_insert_with(longer),
                }
            }
        }
        let silent = self.trapped(members.keys().copied().collect(), true);
        found.stops.extend(silent.and_then(|node| Some((Stop::Never, *members.get(&node)?))));
        found
    }

    /// The last of `nodes` from which no stop can be reached, nor if `by_step`, any further step.
    fn trapped(&self, nodes: Vec<NodeId>, by_step: bool) -> Option<NodeId> {
        let (mut sources, mut exits) = (Map::<NodeId, Vec<NodeId>>::default(), Vec::new());
        for &node in &nodes {
            let (next, _) = self.next.get(&node)?;
            let steps = by_step && next.edges.iter().any(|edge| edge.event.is_some());
            if steps
                || next.stop.is_some()
                || next.is_open
                || next.reads_more
                || next.edges.is_empty()
            {
                exits.push(node);
            }
            next.edges.iter().for_each(|edge| sources.entry(edge.to).or_default().push(node));
        }
        let free: Set<NodeId> =
            closure(exits, |node| sources.remove(&node).unwrap_or_default()).into_iter().collect();
        nodes.into_iter().rev().find(|node| !free.contains(node))
    }

    /// A way into a part that no run leaves. INVARIANT: every node was looked at.
    pub fn trap(&self) -> Option<TrailId> {
        let node = self.trapped((0..self.nodes.len()).map(Id::new).collect(), false)?;
        self.next.get(&node).map(|(_, trail)| *trail)
    }

    /// The run along `trail`, if the interpreter comes to the same `stop` from the start.
    pub fn replay(&self, mut trail: TrailId, stop: Option<&Stop>) -> Option<Run> {
        let (version, mut script) = (self.version(), Script::default());
        while let Some((before, step, read)) = &self.trails[trail] {
            script.steps.push_front(*step);
            read.iter().rev().for_each(|value| script.inputs.push_front(value.clone()));
            trail = *before;
        }
        let (planned, goes_on) = (script.steps.clone(), matches!(stop, None | Some(Stop::Never)));
        let limit = planned.len() + usize::from(!goes_on);
        let run = exec::run(&version.net, &version.initial(self.initial), &mut script, limit);
        let is_right = match (stop, &run.ending) {
            (Some(Stop::Results(results)), _) => {
                version.net.has_ended(&run.marking)
                    && *results == self.versions.results_in(self.side, self.initial, &run.state)
            }
            (Some(Stop::Fault(code)), Ending::Failed(fault)) => fault_class(fault.code) == *code,
            _ => goes_on,
        };
        (is_right && run.steps.iter().eq(planned.iter().take(run.steps.len()))).then_some(run)
    }
}
