//! One search of one view, and the faults that it meets on the way.
#![expect(clippy::indexing_slicing, reason = "columns and nodes come only from the search")]

use super::components::{Components, MoveId};
use super::composition::{Composition, Edge, Stop};
use super::reduction::ALL;
use super::steps::ConfigurationId;
use super::tracking::Home;
use super::view::{Links, Others, View};
use crate::base::limits::SEARCH_BYTES;
use crate::base::{Id, Table};
use crate::explore::facts::Inquiry;
use crate::explore::graph::{Batch, Graph, NOWHERE, Successors};
use crate::explore::hunt::{Hunt, Quarry, shorten};
use crate::logic::{Map, OrderedMap, OrderedSet, Set, Term, Var};
use crate::outcome::Code;
use crate::program::Formula;
use crate::program::machines::*;
use crate::system::machines::{Halt, Plan, Stimulus};

/// A condition on a state that the search looks out for.
#[derive(Clone)]
pub struct Watch {
    /// Over the view's atoms.
    pub formula: Formula,
    /// Whether to see it is a fault.
    pub is_fault: bool,
}

/// What a search sees of a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symptom {
    Fails(InstanceId, Code, Option<PartId>),
    /// In a thorough search, with the states that are active.
    Unexpected(InstanceId, EventId, Option<ConfigurationId>),
    /// A send meets the full queue of this instance.
    Full(InstanceId),
    /// The search cannot follow a step, for this reason.
    Beyond(InstanceId, &'static str, Option<PartId>),
    /// A state that a watch looks out for.
    Seen(usize),
}

/// A node, and the move that shows the symptom, if it is one.
#[derive(Clone, Copy, Debug)]
pub struct Suspect {
    pub node: u32,
    pub last: Option<MoveId>,
}

type Passed = Set<(InstanceId, PartId)>;

pub struct Space<'a> {
    pub(super) graph: Graph,
    pub(super) search: Search<'a>,
    hunt: Option<Hunt>,
    /// Whether a reduction may yet have put some instance off for ever.
    pub(super) may_ignore: bool,
}

pub(super) struct Search<'a> {
    pub system: Composition<'a>,
    watches: Vec<Watch>,
    suspects: OrderedMap<Symptom, Vec<Suspect>>,
    /// The work at which it stops, and the price of a query.
    budget: usize,
    price: usize,
    is_out_of_memory: bool,
    /// Whether it tells apart all the places at which a fault shows.
    pub is_thorough: bool,
    progress: &'a dyn Fn(usize),
}

/// Once a fault is seen, the work that is spent on finding others.
const PATIENCE: usize = 1_000_000;
/// How many runs to one symptom are kept, where some may not be real.
const TRIES: usize = 12;

impl Search<'_> {
    pub fn spent(&self) -> usize {
        let steps = &self.system.components.steps;
        steps.work + self.price * (steps.setting.inquiry.queries + steps.setting.inquiry.surcharge)
    }

    fn has_lost_reduction(&self) -> bool {
        let steps = &self.system.components.steps;
        self.system.crowded.is_some() && (!steps.is_exact || steps.setting.inquiry.gave_up)
    }

    /// Grows another graph for a while, and forgets the faults that it meets there.
    /// Gives whether it could follow every step.
    pub fn aside(&mut self, graph: &mut Graph, budget: usize) -> bool {
        let (watches, suspects) = (std::mem::take(&mut self.watches), self.suspects.clone());
        let (used, budget): (Vec<bool>, _) = (
            self.system.components.moves.rows().map(|own| own.is_used).collect(),
            self.spent() + budget,
        );
        while !graph.is_complete() && self.spent() < budget && !self.is_out_of_memory {
            self.budget = budget;
            graph.grow(self);
        }
        let used = used.into_iter().chain(std::iter::repeat(false));
        self.system.components.moves.rows_mut().zip(used).for_each(|(own, was)| own.is_used = was);
        let is_followed = !self.suspects.keys().any(|own| matches!(own, Symptom::Beyond(..)));
        (self.watches, self.suspects) = (watches, suspects);
        is_followed
    }

    fn suspect(&mut self, symptom: Symptom, suspect: Suspect) {
        let most = if self.system.has_knowledge() { TRIES } else { 1 };
        let is_fault = match symptom {
            Symptom::Seen(at) => self.watches[at].is_fault,
            Symptom::Full(_) => self.system.view.quiet || self.system.view.others == Others::Free,
            _ => true,
        };
        if is_fault && !self.suspects.contains_key(&symptom) {
            // One that may be unreal ends the attempt.
            let patience = if self.system.view.others == Others::Free { 0 } else { PATIENCE };
            self.budget = self.budget.min(self.spent() + patience);
        }
        let known = self.suspects.entry(symptom).or_default();
        known.extend((known.len() < most).then_some(suspect));
    }

    fn expand(&mut self, node: u32, row: &[u32], tag: Option<u16>, batch: &mut Batch) {
        let (before, mut odd) = (batch.rows.len(), Vec::new());
        let visit = |components: &mut Components, edge, stop: Option<Stop>| {
            if let Edge::Move(id) = edge {
                let own = &mut components.moves[id];
                if stop.is_some() || own.is_unexpected {
                    odd.push((id, stop));
                }
                own.is_used = true;
            }
        };
        let tag = self.system.expand(row, tag, &mut batch.rows, visit);
        let numbers = batch.rows.len() - before;
        self.system.components.steps.work +=
            4 + (row.len() + numbers) / 2 + numbers / row.len() * 3;
        let mut stops = false;
        for (id, stop) in odd {
            stops |= self.note(node, id, stop);
        }
        let count = u16::try_from(numbers / row.len()).ok().filter(|&count| count < u16::MAX);
        if count.is_none() {
            batch.rows.truncate(before);
            self.is_out_of_memory = true;
        }
        batch.close(node, count.unwrap_or(0), tag, stops || count.is_none());
        for at in 0..self.watches.len() {
            let holds =
                self.watches[at].formula.holds(&mut |atom| self.system.truth(row, atom).ok());
            if holds == Some(true) && self.system.has_started(row) {
                self.suspect(Symptom::Seen(at), Suspect { node, last: None });
            }
        }
    }

    /// Gives whether a run that is judged here stops. The faults of an instance at the edge of a view are
    /// left to a view that has it inside: the first fault of a real run shows there.
    #[cold]
    fn note(&mut self, node: u32, id: MoveId, stop: Option<Stop>) -> bool {
        let Components { steps, moves, .. } = &self.system.components;
        let (column, outcome) = (moves[id].column as usize, &steps.outcomes[moves[id].outcome]);
        let instance = steps.plan(column).id;
        let (column, symptom) = match (stop, &outcome.halt, outcome.start.stimulus) {
            (Some(Stop::Full(to)), ..) => (to, Symptom::Full(steps.plan(to).id)),
            (Some(_), Some((Halt::Fault(code, _), part)), _) => {
                (column, Symptom::Fails(instance, *code, *part))
            }
            (Some(_), Some((Halt::Beyond(why), part)), _) => {
                (column, Symptom::Beyond(instance, why, *part))
            }
            (None, _, Stimulus::Message(event)) => {
                let states = steps.locals[outcome.start.local].1.configuration;
                (column, Symptom::Unexpected(instance, event, self.is_thorough.then_some(states)))
            }
            (None, ..) => return false,
            _ => (column, Symptom::Beyond(instance, "an open condition", None)),
        };
        let is_judged = self.system.interior[column] || matches!(symptom, Symptom::Beyond(..));
        if is_judged {
            self.suspect(symptom, Suspect { node, last: Some(id) });
        }
        is_judged && stop.is_some()
    }
}

impl Successors for Search<'_> {
    fn add(&mut self, node: u32, row: &[u32], batch: &mut Batch) {
        self.expand(node, row, None, batch);
    }

    fn is_tired(&self) -> bool {
        self.spent() >= self.budget || self.has_lost_reduction()
    }

    fn goes_on(&mut self, states: usize, bytes: usize) -> bool {
        (self.progress)(states);
        let Components { steps, moves, .. } = &self.system.components;
        let tables = 150 * moves.len() + 400 * steps.outcomes.len() + steps.bytes;
        // A table that doubles needs its old and its new memory at once.
        self.is_out_of_memory |= 2 * bytes + tables > SEARCH_BYTES;
        !self.is_out_of_memory && !self.is_tired()
    }
}

impl Quarry for Search<'_> {
    fn moves(&mut self, row: &[u32]) -> u32 {
        self.system.components.steps.work += 20 + 3 * row.len();
        self.system.count_moves(row)
    }
}

impl<'a> Space<'a> {
    pub fn new(
        (ensemble, plans, links): (&'a Ensemble, &'a Table<InstanceId, Plan<'a>>, &Links),
        view: View,
        watches: Vec<Watch>,
        inquiry: &'a mut Inquiry,
        progress: &'a dyn Fn(usize),
    ) -> Self {
        let mut system = Composition::new(ensemble, plans, links, view, inquiry);
        let graph = Graph::new(&system.start());
        let (suspects, budget, price, is_out_of_memory, is_thorough) = Default::default();
        Self {
            graph,
            hunt: None,
            may_ignore: false,
            search: Search {
                system,
                watches,
                suspects,
                budget,
                price,
                is_out_of_memory,
                is_thorough,
                progress,
            },
        }
    }

    /// Leaves out orders that do not matter. How full a queue can get is kept only for the `crowded`
    /// instances. INVARIANT: nothing is searched yet.
    pub fn reduce(&mut self, crowded: impl Fn(InstanceId) -> bool) {
        let system = &mut self.search.system;
        system.crowded =
            Some(system.components.steps.plans.iter().map(|plan| crowded(plan.id)).collect());
        self.may_ignore = true;
    }

    /// Whether it is reduced, and no longer exact: then a move that it counts on may not be real.
    pub fn has_lost_reduction(&self) -> bool {
        self.search.has_lost_reduction()
    }

    /// Searches until `budget` is spent in all, with `price` for each query, or until soon after a new fault.
    pub fn grow(&mut self, budget: usize, price: usize) {
        (self.search.budget, self.search.price) = (budget, price);
        match &mut self.hunt {
            Some(hunt) => hunt.go_on(&mut self.graph, &mut self.search),
            None => self.graph.grow(&mut self.search),
        }
    }

    /// Makes it a search that only looks for faults. INVARIANT: nothing is searched yet.
    pub fn hunt(&mut self) {
        self.hunt = Some(Hunt::new(self.graph.states.columns()));
    }

    pub fn be_thorough(&mut self) {
        self.search.is_thorough = true;
    }

    /// A hunt comes to `node` by a long way round.
    pub(super) fn shorten_way_to(&mut self, node: u32) {
        if let Some(way) = self.hunt.as_ref().and_then(|_| self.way_to(node)) {
            let nodes: Vec<u32> = way.into_iter().map(|(from, _)| from).chain([node]).collect();
            self.search.budget = self.spent() + 2 * PATIENCE;
            shorten(&mut self.graph, &mut self.search, &nodes);
        }
    }

    /// Tries all the moves of `node`.
    pub(super) fn expand_fully(&mut self, node: u32) {
        let mut batch = Batch::default();
        self.search.expand(node, &self.graph.state(node), Some(ALL), &mut batch);
        self.graph.store(&mut batch);
    }

    pub fn spent(&self) -> usize {
        self.search.spent()
    }

    pub fn size(&self) -> usize {
        self.graph.len()
    }

    pub fn view(&self) -> &View {
        &self.search.system.view
    }

    /// Whether every state that it has found has been expanded.
    pub fn is_grown(&self) -> bool {
        self.hunt.as_ref().map_or_else(|| self.graph.is_complete(), Hunt::is_over)
    }

    pub fn is_complete(&self) -> bool {
        self.hunt.is_none()
            && !self.may_ignore
            && !self.has_lost_reduction()
            && self.graph.is_complete()
            && !self.search.is_out_of_memory
            && !self.search.system.components.steps.is_blind
    }

    pub fn has_dead_end(&self) -> bool {
        self.graph.has_dead_end()
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.search.is_out_of_memory
    }

    /// Whether each of its ways is that of some real run, and a way out that it has is open to all of them.
    pub fn is_exact(&self) -> bool {
        let steps = &self.search.system.components.steps;
        steps.is_exact && !steps.setting.inquiry.gave_up && self.view().others == Others::Frozen
    }

    /// Whether prose may change something that matters here.
    pub fn has_prose(&self) -> bool {
        self.search.system.components.steps.setting.tracking.has_prose
    }

    pub fn tracked(&self) -> impl Iterator<Item = &Var> {
        self.search.system.components.steps.setting.tracking.homes.keys()
    }

    pub fn suspects(&self) -> &OrderedMap<Symptom, Vec<Suspect>> {
        &self.search.suspects
    }

    pub(super) fn instance(&self, column: usize) -> InstanceId {
        self.search.system.components.steps.plan(column).id
    }

    /// All the edges of an expanded node, each with why it leads to no state, if so.
    pub(super) fn edges_and_stops(&mut self, node: u32, row: &[u32]) -> Vec<(Edge, Option<Stop>)> {
        let count = self.graph.targets(node).len() + 1;
        let mut edges = Vec::with_capacity(count);
        if let Some(tag) = self.graph.tag(node) {
            let visit = |_: &mut Components, edge, stop| edges.push((edge, stop));
            self.search.system.expand(
                row,
                Some(tag),
                &mut Vec::with_capacity(count * row.len()),
                visit,
            );
        }
        edges
    }

    /// Those that lead to states, in the order of its targets.
    pub(super) fn edges(&mut self, node: u32, row: &[u32]) -> Vec<Edge> {
        let edges = self.edges_and_stops(node, row).into_iter().filter(|(_, stop)| stop.is_none());
        let count = self.graph.targets(node).iter().filter(|&&own| own != NOWHERE).count();
        edges.map(|(edge, _)| edge).take(count).collect()
    }

    /// The parts that its moves pass, and the vertices at which they had two open transitions.
    pub fn coverage(&self) -> (Passed, OrderedSet<(InstanceId, VertexId)>) {
        let Components { steps, moves, .. } = &self.search.system.components;
        let (mut passed, mut overlaps) = <(Set<_>, OrderedSet<_>)>::default();
        let mut seen = vec![false; steps.outcomes.len()];
        for own in moves.rows().filter(|own| own.is_used) {
            if !std::mem::replace(&mut seen[own.outcome.index()], true) {
                let (id, outcome) =
                    (steps.plan(own.column as usize).id, &steps.outcomes[own.outcome]);
                passed.extend(outcome.passed.iter().map(|&part| (id, part)));
                overlaps.extend(outcome.overlaps.iter().map(|&vertex| (id, vertex)));
            }
        }
        (passed, overlaps)
    }

    /// For each part that some move passes, the first nodes at which one does.
    pub fn passages(&mut self) -> OrderedMap<(InstanceId, PartId), Vec<Suspect>> {
        let (mut found, mut seen) = (OrderedMap::<_, Vec<_>>::default(), Set::default());
        let most = if self.is_exact() { 1 } else { TRIES };
        for node in 0..self.size() as u32 {
            for edge in self.edges(node, &self.graph.state(node)) {
                let Components { steps, moves, .. } = &self.search.system.components;
                let Edge::Move(id) = edge else { continue };
                let outcome = Some(moves[id].outcome).filter(|&own| seen.insert(own));
                for &part in outcome.iter().flat_map(|&own| &steps.outcomes[own].passed) {
                    let known =
                        found.entry((self.instance(moves[id].column as usize), part)).or_default();
                    known.extend((known.len() < most).then_some(Suspect { node, last: Some(id) }));
                }
            }
        }
        found
    }

    /// The variables that may have no bound, each with how many values it has had, the most first.
    pub fn counters(&self) -> Vec<(Var, usize)> {
        let steps = &self.search.system.components.steps;
        let tracking = &steps.setting.tracking;
        let mut values: Map<&Var, Set<&Term>> = Map::default();
        for (column, local) in steps.locals.all() {
            for ((var, _), value) in tracking.own[*column].0.iter().zip(&local.values) {
                values.entry(var).or_default().insert(value);
            }
        }
        for knowledge in steps.knowledge.all() {
            for ((var, _), value) in tracking.common.iter().zip(&knowledge.values) {
                values.entry(var).or_default().insert(value);
            }
        }
        let count = |var: &Var| values.get(var).map_or(0, Set::len);
        let mut counters: Vec<_> =
            tracking.counters.iter().map(|var| (var.clone(), count(var))).collect();
        // Facts can grow without end where no value does.
        let is_open = |var: &&Var| {
            tracking.symbolic.contains(*var)
                && matches!(tracking.homes.get(*var), Some(Home::Common(_)))
        };
        let open = tracking.common.iter().map(|own| &own.0).filter(is_open);
        let facts = steps.knowledge.all().iter().map(|own| own.facts.len()).max().unwrap_or(0);
        let facts = facts.max(steps.knowledge.all().len() / 4);
        counters.extend(
            open.filter(|var| !tracking.counters.contains(*var)).map(|var| (var.clone(), facts)),
        );
        counters.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counters
    }
}
