//! The moves from one state, reduced to a stubborn set (Valmari) that keeps what is being checked.

use std::rc::Rc;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};

use super::Dependence;
use super::data::{Data, Symbolic};
use crate::base::limits::TOKENS;
use crate::base::{Id, Table};
use crate::logic::OrderedSet;
use crate::solver::Prover;
use crate::system::{Clears, Marking, Net, PlaceId, PlaceKind, TransitionId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub marking: Marking,
    pub data: Rc<Data>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Step(TransitionId),
    /// Keeps the inputs for which the step's guard is true, or those for which it is not.
    Assume(TransitionId, bool),
}

impl Label {
    pub fn step(self) -> Option<TransitionId> {
        if let Self::Step(step) = self { Some(step) } else { None }
    }
}

#[derive(Clone, Copy)]
pub enum Search<'a> {
    /// Keeps every deadlock, trap and step, and every way for tokens to gather in one place.
    Safety,
    /// Keeps every order of the visible steps, and takes each as late as it can be.
    Orders(&'a dyn Fn(TransitionId) -> bool),
    /// Keeps every interleaving.
    Full,
}

#[derive(Default)]
pub(super) struct Moves {
    pub next: Vec<(Label, State)>,
    /// The steps that may evaluate something undefined.
    pub failing: Vec<TransitionId>,
}

pub struct Explorer<'n> {
    pub net: &'n Net,
    pub(super) dependence: Dependence<'n>,
    pub(super) data: Symbolic<'n>,
    /// An order in which a branch is finished before the next is begun, so that its alternatives meet again.
    pub rank: Table<TransitionId, usize>,
    /// Every cycle has one of these.
    pub(super) heads_loop: Table<TransitionId, bool>,
    /// Without and with those that could put a second token beside the step's own.
    conflicts: Table<TransitionId, [Option<Rc<[TransitionId]>>; 2]>,
    /// How many signals of one kind may wait.
    pub queue: usize,
    /// Passes of a loop with changing symbolic data after which those are forgotten.
    pub laps: usize,
    /// With `false`, every search is full.
    pub reduces: bool,
    /// In units of roughly ten nanoseconds, so that no verdict depends on the clock.
    pub(super) work: usize,
    pub(super) budget: usize,
}

impl<'n> Explorer<'n> {
    pub fn new(net: &'n Net, effort: f64) -> Self {
        let (dependence, (rank, heads_loop)) = (Dependence::new(net), ranked(net));
        Self {
            net,
            data: Symbolic::new(net, effort),
            dependence,
            rank,
            heads_loop,
            conflicts: Table::filled(net.transitions.len(), [None, None]),
            queue: usize::MAX,
            laps: 8,
            reduces: true,
            work: 0,
            budget: (2e8 * effort) as usize,
        }
    }

    pub fn prover(&mut self) -> &mut Prover {
        self.data.prover()
    }

    pub fn timed_out(&self) -> bool {
        self.data.timed_out()
    }

    pub(super) fn spent(&self) -> usize {
        self.work + 30_000 * self.data.queries
    }

    pub(super) fn start(&self) -> State {
        State { marking: self.net.start.clone(), data: self.data.start().into() }
    }

    /// Whether `tokens` in `place` are a fault.
    pub(super) fn is_overfull(&self, place: PlaceId, tokens: usize) -> bool {
        match self.net.places[place].kind {
            PlaceKind::Flow(_, true) => tokens > 1,
            PlaceKind::Signal(_) => tokens > self.queue,
            _ => false,
        }
    }

    /// Whether so many tokens have gathered that a search need not or cannot go on.
    pub(super) fn is_flooded(&self, marking: &Marking) -> bool {
        marking.counts().any(|(place, tokens)| match self.net.places[place].kind {
            PlaceKind::Signal(_) => tokens > self.queue,
            _ => tokens > TOKENS as usize || self.is_overfull(place, tokens - 1),
        })
    }

    /// The state after the open `step`, and whether the step may fail instead.
    pub(super) fn fire(&mut self, state: &State, step: TransitionId) -> (Option<State>, bool) {
        let marking = self.net.fire(&state.marking, step);
        self.work += 100 + marking.places().count() + 4 * state.data.size();
        if state.data.size() == 0 {
            return (Some(State { marking, data: state.data.clone() }), false);
        }
        let (data, may_fail) = self.data.after(&state.data, step, &marking);
        (data.map(|data| State { marking, data: data.into() }), may_fail)
    }

    /// The moves that `search` needs. If `keys` are given, one of those is among them.
    pub(super) fn moves(
        &mut self,
        state: &State,
        search: Search,
        keys: Option<&[TransitionId]>,
    ) -> Moves {
        let offered = self.net.offered(&state.marking);
        let tried =
            self.stubborn(state, &offered, keys.unwrap_or(&offered), search).unwrap_or(offered);
        let (mut moves, mut open) = (Moves::default(), Vec::new());
        for &step in &tried {
            match self.data.is_open(&state.data, step) {
                Some(is_open) => open.extend(is_open.then_some(step)),
                None => {
                    let guard = self.data.guard(&state.data, step);
                    let assuming = |(truth, fact)| {
                        (
                            Label::Assume(step, truth),
                            State {
                                marking: state.marking.clone(),
                                data: state.data.assuming(fact).into(),
                            },
                        )
                    };
                    moves.next.extend([(false, guard.negated()), (true, guard)].map(assuming));
                    return moves;
                }
            }
        }
        moves
            .failing
            .extend(tried.into_iter().filter(|&step| self.data.guard_may_fail(&state.data, step)));
        for step in open {
            let (next, may_fail) = self.fire(state, step);
            moves.next.extend(next.map(|next| (Label::Step(step), next)));
            moves.failing.extend(may_fail.then_some(step));
        }
        moves
    }

    /// A small set of the `offered` steps that no other step can affect, if there is one.
    ///
    /// An activity final is in none: whatever else happens first, the run can still end by it.
    fn stubborn(
        &mut self,
        state: &State,
        offered: &[TransitionId],
        keys: &[TransitionId],
        search: Search,
    ) -> Option<Vec<TransitionId>> {
        let net = self.net;
        let token = |step: &TransitionId| net.transitions[*step].takes.first();
        if !self.reduces
            || matches!(search, Search::Full)
            || offered.iter().all(|step| token(step) == offered.first().and_then(token))
        {
            return None;
        }
        let mut keys = keys.to_vec();
        keys.sort_unstable_by_key(|&key| self.rank[key]);
        let (mut best, mut tried): (Option<Vec<_>>, _) = (None, OrderedSet::default());
        for key in keys {
            if net.escapes.contains(&key) || self.data.is_open(&state.data, key) == Some(false) {
                continue;
            }
            let is_barred = |step| {
                net.transitions[step].clears == Clears::Everything
                    || tried.contains(&step)
                    || matches!(search, Search::Orders(is_visible) if is_visible(step))
            };
            if let Some(set) = self.closure(
                &state.marking,
                offered,
                key,
                matches!(search, Search::Safety),
                &is_barred,
            ) {
                if set.iter().all(|step| token(step) == token(&key)) {
                    return Some(set);
                }
                best = best.filter(|best| best.len() <= set.len()).or(Some(set));
            }
            tried.insert(key);
        }
        best
    }

    fn closure(
        &mut self,
        marking: &Marking,
        offered: &[TransitionId],
        key: TransitionId,
        watches: bool,
        is_barred: &dyn Fn(TransitionId) -> bool,
    ) -> Option<Vec<TransitionId>> {
        let (mut set, mut waiting, mut at) =
            (OrderedSet::from_iter([key]), OrderedSet::default(), 0);
        loop {
            while let Some(&member) = set.get_index(at).filter(|&&member| !is_barred(member)) {
                for &other in self.conflicts(member, watches).iter() {
                    self.work += 1;
                    if offered.binary_search(&other).is_ok() { &mut set } else { &mut waiting }
                        .insert(other);
                }
                at += 1;
            }
            let members: Vec<_> = (at == set.len()).then(|| set.iter().copied().collect())?;
            if waiting.is_empty() {
                return Some(members);
            }
            self.work += self.net.transitions.len();
            let origins = self.dependence.origins(
                marking,
                &offered.iter().map(|&step| vec![step]).collect::<Vec<_>>(),
                &members,
            );
            set.extend(waiting.iter().filter_map(|&other| offered.get(origins[other]?)));
            if set.len() == members.len() {
                return Some(members);
            }
        }
    }

    pub(super) fn conflicts(&mut self, step: TransitionId, watches: bool) -> Rc<[TransitionId]> {
        let [plain, watching] = &self.conflicts[step];
        if let Some(known) = if watches { watching } else { plain } {
            return known.clone();
        }
        let (mut all, by_data) = self.dependence.conflicts(step);
        let watched = self.net.transitions[step]
            .takes
            .iter()
            .filter(|&&place| watches && self.fills_first(place));
        all.extend(by_data.iter().chain(watched.flat_map(|&place| &self.net.places[place].givers)));
        let [plain, watching] = &mut self.conflicts[step];
        if watches { watching } else { plain }.insert(all.into_iter().collect()).clone()
    }

    /// Whether `place` may be the first to be overfull. After a plain step, the flow before it could be as well.
    fn fills_first(&self, place: PlaceId) -> bool {
        let is_control =
            |place: PlaceId| matches!(self.net.places[place].kind, PlaceKind::Flow(_, true));
        let is_plain = |step: &crate::system::Transition| {
            matches!(step.takes.as_slice(), &[before] if is_control(before) && self.dependence.watchers[before].is_empty())
                && step.gives.len() == 1
                && step.guard.is(true)
                && step.statements.is_empty()
                && step.cleared().is_empty()
        };
        matches!(self.net.places[place].kind, PlaceKind::Signal(_))
            || is_control(place)
                && !matches!(self.net.places[place].givers.as_slice(), &[only] if is_plain(&self.net.transitions[only]))
    }
}

/// A depth-first topological order of the steps, and those to which an arc leads back.
fn ranked(net: &Net) -> (Table<TransitionId, usize>, Table<TransitionId, bool>) {
    let (count, mut graph) = (net.transitions.len(), DiGraph::<(), ()>::new());
    let nodes: Table<TransitionId, NodeIndex> =
        net.transitions.ids().map(|_| graph.add_node(())).collect();
    let root = graph.add_node(());
    let arcs = net
        .transitions
        .iter()
        .flat_map(|(id, step)| step.gives.iter().map(move |&place| (id.index(), place)));
    for (from, place) in arcs
        .chain(net.start.places().map(|place| (count, place)))
        .filter(|&(_, place)| net.holds_tokens(place))
    {
        graph.extend_with_edges(
            net.places[place].takers.iter().map(|&next| (NodeIndex::new(from), nodes[next])),
        );
    }
    let mut finished = Table::<NodeIndex, usize>::filled(count + 1, 0);
    DfsPostOrder::new(&graph, root)
        .iter(&graph)
        .zip(1..)
        .for_each(|(node, number)| finished[node] = number);
    let (mut heads, mut waiting) =
        (Table::filled(count, false), Table::<NodeIndex, usize>::filled(count + 1, 0));
    for arc in graph.raw_edges().iter().filter(|arc| finished[arc.source()] > 0) {
        match finished[arc.target()] >= finished[arc.source()] {
            true => heads[TransitionId::new(arc.target().index())] = true,
            false => waiting[arc.target()] += 1,
        }
    }
    let (mut rank, mut ready, mut number) = (Table::filled(count, 0), vec![root], 0);
    while let Some(node) = ready.pop() {
        if node != root {
            number += 1;
            rank[TransitionId::new(node.index())] = number;
        }
        for next in graph.neighbors(node).filter(|&next| finished[next] < finished[node]) {
            waiting[next] -= 1;
            ready.extend((waiting[next] == 0).then_some(next));
        }
    }
    (rank, heads)
}
