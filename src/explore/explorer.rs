//! The moves from one state, as few as keep what is being checked.

use std::rc::Rc;

use super::conflicts::{Cause, Conflicts, Interference};
use super::data::{Knowledge, Reasoner};
use super::reduction::{Concern, stubborn_set};
use crate::base::Table;
use crate::base::limits::TOKENS;
use crate::program::Letter;
use crate::solver::Prover;
use crate::system::{
    Behaviour, Clears, Marking, Net, PlaceId, PlaceKind, StepOrder, Stuck, TokenFlow, Transition,
    TransitionId,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Situation {
    pub marking: Marking,
    pub data: Rc<Knowledge>,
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

/// What a search sees of a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symptom {
    Stuck(Stuck),
    /// The step, or its guard, evaluates something undefined.
    Fails(TransitionId),
    Overfull(PlaceId),
    /// A cycle with no way out, by its first step.
    Trap(TransitionId),
    /// A cycle without progress.
    Idle,
    /// The run's last step sends a signal in vain.
    Unexpected,
    Rule,
}

#[derive(Default)]
pub(super) struct Moves {
    pub next: Vec<(Label, Situation)>,
    /// The steps that may evaluate something undefined.
    pub failing: Vec<TransitionId>,
    /// The probes that are true, unless the state is split on one.
    pub truths: Option<Letter>,
}

pub struct Explorer<'n> {
    pub net: &'n Net,
    pub(super) flow: TokenFlow<'n>,
    pub(super) data: Reasoner<'n>,
    pub(super) order: StepOrder,
    pub(super) interference: Interference<TransitionId>,
    /// Each step's conflicts, with the steps that could put a second token beside its own.
    crowding: Table<TransitionId, Option<Conflicts<TransitionId>>>,
    /// How many signals of one kind may wait.
    pub queue: usize,
    /// Passes of a loop with changing symbolic data after which those are forgotten.
    pub laps: usize,
    /// With `false`, every search is full.
    pub reduces: bool,
    /// Whether it looks for all faults, and not just for those near the first.
    pub is_thorough: bool,
    /// In units of roughly ten nanoseconds, so that no verdict depends on the clock.
    pub(super) work: usize,
    pub(super) budget: usize,
}

impl<'n> Explorer<'n> {
    pub fn new(net: &'n Net, effort: f64) -> Self {
        let flow = TokenFlow::new(net);
        Self {
            net,
            data: Reasoner::new(net, effort),
            order: StepOrder::of(net),
            interference: Interference::new(&flow),
            crowding: Table::filled(net.transitions.len(), None),
            flow,
            queue: usize::MAX,
            laps: 8,
            reduces: true,
            is_thorough: false,
            work: 0,
            budget: (2e8 * effort) as usize,
        }
    }

    pub fn prover(&mut self) -> &mut Prover {
        self.data.inquiry.prover()
    }

    pub fn timed_out(&self) -> bool {
        self.data.inquiry.timed_out()
    }

    pub(super) fn spent(&self) -> usize {
        self.work + 30_000 * self.data.inquiry.queries
    }

    pub(super) fn start(&self) -> Situation {
        Situation { marking: self.flow.start(), data: self.data.start().into() }
    }

    /// Whether `tokens` in `place` are a fault.
    pub(super) fn is_overfull(&self, place: PlaceId, tokens: usize) -> bool {
        match self.net.places[place].kind {
            PlaceKind::Flow(_, true) => tokens > 1,
            PlaceKind::Signal(_) => tokens > self.queue,
            _ => false,
        }
    }

    pub(super) fn overfull(&self, marking: &Marking) -> impl Iterator<Item = PlaceId> {
        marking
            .counts()
            .filter(|&(place, tokens)| self.is_overfull(place, tokens))
            .map(|(place, _)| place)
    }

    /// What is wrong in a state in which the steps `failing` may fail. `moves` are all its moves, if they are known.
    pub(super) fn symptom(
        &self,
        marking: &Marking,
        failing: &[TransitionId],
        moves: Option<impl Iterator<Item = Label> + Clone>,
    ) -> Option<Symptom> {
        if let Some(place) = self.overfull(marking).next() {
            return Some(Symptom::Overfull(place));
        } else if let Some(&step) = failing.first() {
            return Some(Symptom::Fails(step));
        }
        self.is_stuck(marking, moves?)
            .then(|| Symptom::Stuck(Stuck::blame(self.net, marking, |step| self.order.rank[step])))
    }

    pub(super) fn is_stuck(
        &self,
        marking: &Marking,
        mut moves: impl Iterator<Item = Label> + Clone,
    ) -> bool {
        self.net.is_stuck(marking, moves.clone().filter_map(Label::step))
            && moves.all(|label| label.step().is_some())
    }

    /// Whether so many tokens have gathered that a search need not or cannot go on.
    pub(super) fn is_flooded(&self, marking: &Marking) -> bool {
        marking.counts().any(|(place, tokens)| match self.net.places[place].kind {
            PlaceKind::Signal(_) => tokens > self.queue,
            _ => tokens > TOKENS as usize || self.is_overfull(place, tokens - 1),
        })
    }

    /// The state after the open `step`, and whether the step may fail instead.
    pub(super) fn fire(
        &mut self,
        state: &Situation,
        step: TransitionId,
    ) -> (Option<Situation>, bool) {
        let marking = self.flow.after(&state.marking, step);
        self.work += 100 + marking.places().count() + 4 * state.data.size();
        if state.data.size() == 0 && self.net.transitions[step].statements.is_empty() {
            return (Some(Situation { marking, data: state.data.clone() }), false);
        }
        let (data, may_fail) = self.data.after(&state.data, step, &marking);
        (data.map(|data| Situation { marking, data: data.into() }), may_fail)
    }

    /// The moves that `search` needs. If `keys` are given, one of those is among them.
    pub(super) fn moves(
        &mut self,
        state: &Situation,
        search: Search,
        keys: Option<&[TransitionId]>,
    ) -> Moves {
        let (mut moves, mut open, mut truths) = (Moves::default(), Vec::new(), 0);
        for &(probe, bit) in &self.net.probes {
            match self.data.is_open(&state.data, probe) {
                Some(truth) => truths |= Letter::from(truth) << bit,
                None => return Moves { next: self.split(state, probe), ..moves },
            }
        }
        moves.truths = Some(truths);
        let offered = self.flow.offered(&state.marking);
        let tried =
            self.stubborn(state, &offered, keys.unwrap_or(&offered), search).unwrap_or(offered);
        for &step in &tried {
            match self.data.is_open(&state.data, step) {
                Some(is_open) => open.extend(is_open.then_some(step)),
                None => return Moves { next: self.split(state, step), ..moves },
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

    /// The two parts of `state` in which the guard of `step` is false, and true.
    fn split(&self, state: &Situation, step: TransitionId) -> Vec<(Label, Situation)> {
        let guard = self.data.guard(&state.data, step);
        let assuming = |(truth, fact)| {
            let (marking, data) = (state.marking.clone(), state.data.assuming(fact).into());
            (Label::Assume(step, truth), Situation { marking, data })
        };
        [(false, guard.negated()), (true, guard)].map(assuming).into()
    }

    /// A small set of the `offered` steps that no other step can affect, if there is one.
    fn stubborn(
        &mut self,
        state: &Situation,
        offered: &[TransitionId],
        keys: &[TransitionId],
        search: Search,
    ) -> Option<Vec<TransitionId>> {
        if !self.reduces || matches!(search, Search::Full) || offered.len() < 2 {
            return None;
        }
        let mut keys = keys.to_vec();
        keys.sort_unstable_by_key(|&key| self.order.rank[key]);
        let Self { net, flow, data, interference, crowding, work, .. } = self;
        let mut concern = Checking { net, flow, data, interference, crowding, state, search };
        stubborn_set(&*flow, &state.marking, offered, &keys, &mut concern, work)
    }
}

/// What a search must keep in one state.
struct Checking<'a, 'n> {
    net: &'n Net,
    flow: &'a TokenFlow<'n>,
    data: &'a mut Reasoner<'n>,
    interference: &'a mut Interference<TransitionId>,
    crowding: &'a mut Table<TransitionId, Option<Conflicts<TransitionId>>>,
    state: &'a Situation,
    search: Search<'a>,
}

impl Concern<TransitionId> for Checking<'_, '_> {
    fn conflicts(&mut self, step: TransitionId) -> Conflicts<TransitionId> {
        if !matches!(self.search, Search::Safety) {
            return self.interference.conflicts(self.flow, step);
        }
        if let Some(known) = &self.crowding[step] {
            return known.clone();
        }
        let own = self.interference.conflicts(self.flow, step);
        let watched =
            self.net.transitions[step].takes.iter().filter(|&&place| self.fills_first(place));
        let givers = watched.flat_map(|&place| &self.net.places[place].givers);
        let all = own.iter().copied().chain(givers.map(|&giver| (giver, Cause::Control))).collect();
        self.crowding[step].insert(all).clone()
    }

    /// A step that may be open will do, since a state is split on a guard that could go either way.
    fn is_key(&mut self, step: TransitionId) -> bool {
        !self.net.escapes.contains(&step)
            && self.data.is_open(&self.state.data, step) != Some(false)
    }

    /// An activity final is in no set: whatever else happens first, the run can still end by it.
    fn is_barred(&self, step: TransitionId) -> bool {
        self.net.transitions[step].clears == Clears::Everything
            || matches!(self.search, Search::Orders(is_visible) if is_visible(step))
    }
}

impl Checking<'_, '_> {
    /// Whether `place` may be the first to be overfull. After a plain step, the flow before it could be as well.
    fn fills_first(&self, place: PlaceId) -> bool {
        let is_control =
            |place: PlaceId| matches!(self.net.places[place].kind, PlaceKind::Flow(_, true));
        let is_plain = |step: &Transition| {
            matches!(step.takes.as_slice(), &[before] if is_control(before) && !self.flow.is_watched(before))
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
