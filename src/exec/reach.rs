//! Every run from one state, with the values that the interpreter gives.

use super::{Chooser, Ending, Machine, Request, UNFIT};
use crate::logic::{Evaluator, Map, OrderedSet, Set, State, Type, Value, Var, work_done};
use crate::outcome::Witness;
use crate::program::Statement;
use crate::system::{Marking, Net, TransitionId};

/// The most ways in which one step may read values.
const MOST_WAYS: usize = 5_000;

/// The values to try where a variable of some type is read in.
pub type Listing = Map<(Var, Type), Vec<Value>>;

/// Evidence that every run from a state was followed, and that none fails.
pub struct Explored(());

/// Why not all runs were seen to be harmless.
pub enum Halt {
    /// The run with these choices does not pass.
    Fails(Witness),
    Incomplete,
}

struct Node {
    /// The node that it was first reached from, and the choices on the way.
    origin: Option<(usize, Witness)>,
    predecessors: Vec<usize>,
    /// Whether some run ends before it comes to another node.
    ends: bool,
}

/// The states at which runs part or may repeat. Those between are passed and not kept.
pub struct Reach<'a> {
    net: &'a Net,
    listing: &'a Listing,
    vars: OrderedSet<Var>,
    states: OrderedSet<(Marking, Vec<Option<Value>>)>,
    nodes: Vec<Node>,
    /// The steps that had their tokens at some time.
    pub offered: Set<TransitionId>,
    /// Whether two tokens could ever move at once.
    pub is_concurrent: bool,
    /// What may still be spent, in steps and operations.
    pub work_left: usize,
}

impl<'a> Reach<'a> {
    pub fn new(net: &'a Net, listing: &'a Listing, work_left: usize) -> Self {
        let (vars, states, nodes, offered) = Default::default();
        Self { net, listing, vars, states, nodes, offered, is_concurrent: false, work_left }
    }

    /// Follows every run of `from`, and forgets those of any earlier call.
    pub fn explore(&mut self, from: &Machine) -> Result<Explored, Halt> {
        const MOST_NODES: usize = 200_000;
        self.states.clear();
        self.nodes.clear();
        self.arrive(from, None);
        let mut at = 0;
        while let Some((marking, values)) = self.states.get_index(at) {
            let values = self.vars.iter().zip(values);
            let state: State =
                values.filter_map(|(var, value)| Some((var.clone(), value.clone()?))).collect();
            self.expand(at, &Machine::at(self.net, marking.clone(), state))?;
            if self.nodes.len() > MOST_NODES {
                return Err(Halt::Incomplete);
            }
            at += 1;
        }
        Ok(Explored(()))
    }

    fn arrive(&mut self, machine: &Machine, origin: Option<(usize, Witness)>) {
        self.vars.extend(machine.state.keys().cloned());
        let mut values: Vec<_> =
            self.vars.iter().map(|var| machine.state.get(var).cloned()).collect();
        // The list of variables grows, and a state must not differ from itself for that.
        while values.pop_if(|value| value.is_none()).is_some() {}
        let size = |value: &Value| 1 + value.parts().len() + value.pairs().len();
        self.work_left = self.work_left.saturating_sub(values.iter().flatten().map(size).sum());
        let (at, is_new) = self.states.insert_full((machine.marking.clone(), values));
        let predecessor = origin.as_ref().map(|(from, _)| *from);
        if is_new {
            self.nodes.push(Node { origin, predecessors: Vec::new(), ends: false });
        }
        self.nodes.get_mut(at).into_iter().for_each(|own| own.predecessors.extend(predecessor));
    }

    fn enabled(&mut self, machine: &Machine) -> Result<Vec<TransitionId>, Ending> {
        self.offered.extend(self.net.offered(&machine.marking));
        machine.enabled()
    }

    fn expand(&mut self, at: usize, machine: &Machine) -> Result<(), Halt> {
        let enabled = match self.enabled(machine) {
            Ok(enabled) => enabled,
            Err(ending) => return self.end(at, Witness::default(), &ending),
        };
        let mover = |&step: &TransitionId| &self.net.transitions[step].takes;
        self.is_concurrent |=
            enabled.iter().any(|step| Some(mover(step)) != enabled.first().map(mover));
        for (position, &step) in enabled.iter().enumerate() {
            let (mut has_way, mut ways) = (false, None);
            for way in 0..MOST_WAYS {
                if ways.is_some_and(|ways| way >= ways) {
                    break;
                }
                let (mut next, mut reader) = (machine.clone(), Nth::new(way, self.listing));
                let fired = next.fire(step, &mut reader);
                if reader.ways > MOST_WAYS || *ways.get_or_insert(reader.ways) != reader.ways {
                    return Err(Halt::Incomplete);
                } else if !reader.fits.ok_or(Halt::Incomplete)? {
                    continue;
                }
                has_way = true;
                let choices = Vec::from_iter((enabled.len() > 1).then_some(position + 1));
                let witness = Witness { choices, inputs: reader.read };
                match fired.and_then(|()| self.go_on(&mut next, step)) {
                    Ok(()) => self.arrive(&next, Some((at, witness))),
                    Err(ending) => self.end(at, witness, &ending)?,
                }
            }
            // A contract that nothing meets would end every run here, and so prove anything.
            if !has_way || self.work_left == 0 {
                return Err(Halt::Incomplete);
            }
        }
        Ok(())
    }

    /// Performs the steps after `last` that leave no choice. INVARIANT: it stops on every cycle,
    /// since the ids of a cycle's steps cannot all rise.
    fn go_on(&mut self, machine: &mut Machine, mut last: TransitionId) -> Result<(), Ending> {
        loop {
            let work = work_done();
            let enabled = self.enabled(machine);
            let next = match enabled.as_deref() {
                Ok(&[only]) if only > last && !self.reads_in(only) => Some(only),
                _ => None,
            };
            let fired = next.map(|step| machine.fire(step, &mut super::Script::default()));
            self.work_left = self.work_left.saturating_sub(3 + work_done().wrapping_sub(work));
            enabled?;
            match next.zip(fired) {
                Some((step, fired)) => last = fired.map(|()| step)?,
                None => return Ok(()),
            }
        }
    }

    fn reads_in(&self, step: TransitionId) -> bool {
        self.net.transitions[step]
            .statements
            .iter()
            .any(|own| matches!(own, Statement::Choose { .. }))
    }

    fn end(&mut self, at: usize, last: Witness, ending: &Ending) -> Result<(), Halt> {
        match ending {
            Ending::Finished(faults) if faults.is_empty() => {
                self.nodes.get_mut(at).into_iter().for_each(|own| own.ends = true);
                Ok(())
            }
            Ending::Abandoned(UNFIT) => Err(Halt::Incomplete),
            _ => Err(Halt::Fails(self.way_to(at, last))),
        }
    }

    /// The choices that lead to the node `at`, and then those of `last`.
    fn way_to(&self, at: usize, last: Witness) -> Witness {
        let origin = |at: usize| self.nodes.get(at)?.origin.as_ref();
        let backwards = std::iter::successors(origin(at), |(from, _)| origin(*from));
        let mut legs: Vec<&Witness> = backwards.map(|(_, leg)| leg).collect();
        legs.reverse();
        legs.push(&last);
        Witness {
            choices: legs.iter().flat_map(|leg| leg.choices.iter().copied()).collect(),
            inputs: legs.iter().flat_map(|leg| leg.inputs.iter().cloned()).collect(),
        }
    }

    /// The way to a state from which no choice leads to an end, if there is one.
    pub fn trap(&self) -> Option<Witness> {
        let mut can_end: Vec<bool> = self.nodes.iter().map(|own| own.ends).collect();
        let mut pending: Vec<&Node> = self.nodes.iter().filter(|own| own.ends).collect();
        while let Some(node) = pending.pop() {
            for &from in &node.predecessors {
                if can_end.get_mut(from).is_some_and(|own| !std::mem::replace(own, true)) {
                    pending.extend(self.nodes.get(from));
                }
            }
        }
        Some(self.way_to(can_end.iter().position(|own| !own)?, Witness::default()))
    }

    /// Whether some run can come back to a state.
    pub fn has_cycle(&self) -> bool {
        let edges =
            self.nodes.iter().zip(0u32..).flat_map(|(node, to)| {
                node.predecessors.iter().map(move |&from| (from as u32, to))
            });
        // Most graphs only ever lead to new nodes.
        edges.clone().any(|(from, to)| from >= to)
            && petgraph::algo::toposort(
                &petgraph::graph::DiGraph::<(), ()>::from_edges(edges),
                None,
            )
            .is_err()
    }
}

/// Whether it is certain that no choice and no input leads from here to an end.
pub(super) fn has_no_way_out(from: &Machine) -> bool {
    const WORK: usize = 200_000;
    let net = from.net;
    let read_in = |step: TransitionId| {
        net.transitions[step].statements.iter().flat_map(|statement| match statement {
            Statement::Choose { vars, .. } => vars.as_slice(),
            _ => &[],
        })
    };
    let listed =
        |own: &(Var, Type)| (own.clone(), own.1.values().unwrap_or_else(|| vec![own.1.simplest()]));
    let listing = net.transitions.ids().flat_map(read_in).map(listed).collect();
    let mut reach = Reach::new(net, &listing, WORK);
    if reach.explore(from).is_err() || reach.nodes.iter().any(|own| own.ends) {
        return false;
    }
    // One value stood for all those of a large type, which is right only if nothing looks at it.
    let steps = || reach.offered.iter().copied();
    let read: Set<Var> = steps().flat_map(|step| net.transitions[step].read()).collect();
    steps().flat_map(read_in).all(|(var, ty)| ty.values().is_some() || !read.contains(var))
}

/// Gives the values of one of the ways in which a step can read.
struct Nth<'a> {
    way: usize,
    listing: &'a Listing,
    /// In how many ways it could have read.
    ways: usize,
    read: Vec<Value>,
    /// Whether they are values that the step may read, if that is known.
    fits: Option<bool>,
}

impl<'a> Nth<'a> {
    fn new(way: usize, listing: &'a Listing) -> Self {
        Self { way, listing, ways: 1, read: Vec::new(), fits: Some(true) }
    }
}

impl Chooser for Nth<'_> {
    fn step(&mut self, enabled: &[TransitionId]) -> Option<TransitionId> {
        enabled.first().copied()
    }

    fn values(&mut self, request: &Request) -> Option<Vec<Value>> {
        let mut values = Vec::new();
        for (var, ty) in request.vars {
            let all = self.listing.get(&(var.clone(), ty.clone()))?;
            self.ways = self.ways.saturating_mul(all.len());
            values.push(all.get(self.way.checked_rem(all.len())?)?.clone());
            self.way /= all.len();
        }
        if !request.such_that.is(true) {
            let mut state = request.state.clone();
            state.extend(request.vars.iter().map(|(var, _)| var.clone()).zip(values.clone()));
            // After other values, it might be met for some of those and not for the rest.
            self.fits = Evaluator::new(&state)
                .truth(request.such_that)
                .ok()
                .filter(|_| self.read.is_empty());
        }
        self.read.extend(values.iter().cloned());
        Some(values)
    }
}
