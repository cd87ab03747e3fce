//! Building the prover's control graph, with one order for the steps that commute.

use std::collections::BTreeSet;

use super::conflicts::Conflicts;
use super::dependence::Dependence;
use super::forecast::Forecast;
use super::lockstep::{Lockstep, Passes};
use super::reduction::{Concern, stubborn_set};
use crate::base::limits::TOKENS;
use crate::base::{Id, Table};
use crate::logic::OrderedMap;
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, ControlState, Move, Piece, StateId};
use crate::system::{Behaviour, Marking, TokenFlow, TransitionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// A loop may run to its end before a parallel branch moves. Complete if every loop can end.
    LoopsInTurn,
    /// The same, with loops that signal each other in lockstep, and without the moves that seem shut.
    InStep,
    /// Complete.
    Reduced,
    /// Every interleaving.
    Full,
    /// One order, with this step as early as it can be. Finds faults, and proves nothing.
    Early(TransitionId),
    /// The same, with this step as late as it can be.
    Late(TransitionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooLarge {
    States,
    Tokens,
}

/// How often a state may be visited, on average, before its forecast must be settled.
const VISITS: usize = 8;
/// So many states are built even if the budget is spent, or as many as the drawing has.
const AFFORDED: usize = 2_000;
/// What a visit with a forecast takes, in microseconds.
const VISIT_COST: usize = 40;
/// How fast a stubborn set grows.
const STEPS_PER_MICROSECOND: usize = 50;

/// The graph, if it has at `most` so many states. `prover` must assume nothing about the variables' current values.
pub fn control_graph(
    dependence: &mut Dependence,
    schedule: Schedule,
    most: usize,
    prover: &mut Prover,
) -> Result<ControlGraph, TooLarge> {
    let (net, flow) = (dependence.net, dependence.flow.clone());
    let lockstep = (schedule == Schedule::InStep).then(|| Lockstep::new(net, dependence.order()));
    let mut forecast =
        lockstep.as_ref().map(|_| Forecast::new(net, &prover.assumed(), dependence.loop_tests()));
    let mut concern = Proving { dependence, prover, schedule, lockstep, postpones: false };
    let mut markings = OrderedMap::from_iter([(flow.start(), Passes::default())]);
    let (mut states, mut pending) = (Table::default(), BTreeSet::from([0]));
    let mut visits_left = VISITS * most;
    // With a forecast, a state is visited again whenever more seems possible in it.
    while let Some((at, (marking, passes))) =
        pending.pop_first().and_then(|at| Some((at, markings.get_index(at)?)))
    {
        visits_left = visits_left.saturating_sub(1);
        let is_too_dear =
            markings.len() > AFFORDED + 3 * net.transitions.len() && concern.prover.is_exhausted();
        if markings.len() > most || visits_left == 0 || is_too_dear {
            return Err(TooLarge::States);
        } else if marking.counts().any(|(_, tokens)| tokens > TOKENS as usize) {
            return Err(TooLarge::Tokens);
        }
        let (id, passes) = (StateId::new(at), passes.clone());
        if at == states.len() {
            states.push(concern.state(&flow, marking, &passes));
        }
        let (state, outlook) = (&mut states[id], forecast.as_mut().map(|own| own.outlook(id)));
        let may_be_open = |step: &mut TransitionId| {
            outlook.as_ref().is_none_or(|own| !own.entails(&net.transitions[*step].guard.negated()))
        };
        for step in state.shut.extract_if(.., may_be_open) {
            let entry = markings.entry(flow.after(&state.marking, step));
            state.moves.push(Move { step, then: Vec::new(), to: StateId::new(entry.index()) });
            if let indexmap::map::Entry::Vacant(new) = entry {
                pending.insert(new.index());
                let passes = new.insert(passes.clone());
                if let Some(head) = concern.lockstep.as_ref().and_then(|own| own.head(step)) {
                    *passes.entry(head).or_default() += 1;
                }
            }
        }
        if let (Some(forecast), Some(outlook)) = (&mut forecast, &outlook) {
            concern.prover.charge(VISIT_COST);
            let is_news = |next: &&Move| forecast.arrive((id, outlook), next.step, next.to);
            pending.extend(state.moves.iter().filter(is_news).map(|next| next.to.index()));
        }
    }
    let mut graph = ControlGraph::of(net, states, concern.postpones);
    if let Some(forecast) = &mut forecast {
        for found in Piece::loops(&graph.order) {
            let live = graph.live(net, found.head, &found.written);
            graph.expected.insert(found.head, forecast.expected(found.head, &live));
        }
    }
    Ok(graph)
}

/// The steps that each token can take.
fn by_token(flow: &TokenFlow, offered: &[TransitionId]) -> Vec<Vec<TransitionId>> {
    let mut tokens: OrderedMap<_, Vec<TransitionId>> = OrderedMap::default();
    for &step in offered {
        tokens.entry(flow.actor(step)).or_default().push(step);
    }
    tokens.into_values().collect()
}

/// What a proof must keep, whatever the data are.
struct Proving<'a, 'n> {
    dependence: &'a mut Dependence<'n>,
    prover: &'a mut Prover,
    schedule: Schedule,
    lockstep: Option<Lockstep<'n>>,
    postpones: bool,
}

impl Proving<'_, '_> {
    /// The state of `marking`, with all the steps that must be tried still shut.
    fn state(&mut self, flow: &TokenFlow, marking: &Marking, passes: &Passes) -> ControlState {
        let (net, mut offered) = (self.dependence.net, flow.offered(marking));
        let mut tried = by_token(flow, &offered);
        // A branch is finished before the next is begun, so that its alternatives meet again.
        tried.sort_by_key(|steps| steps.first().map(|&step| self.dependence.order().rank[step]));
        if let Some(lockstep) = &self.lockstep {
            tried.sort_by_cached_key(|steps| lockstep.rank(steps, marking, passes));
        }
        if let Some(enough) = self.enough(flow, marking, &offered, &tried) {
            tried.retain(|steps| steps.iter().any(|step| enough.contains(step)));
        }
        let steps = tried.concat();
        self.postpones |= steps.len() < offered.len() && self.dependence.is_cyclic(&steps);
        let guards: Vec<_> =
            tried.iter().map(|steps| self.dependence.guards(steps, self.prover)).collect();
        offered.retain(|&step| !net.transitions[step].guard.is(true));
        ControlState {
            marking: marking.clone(),
            moves: Vec::new(),
            guarded: offered,
            shut: steps,
            total: guards.iter().any(|guards| guards.total),
            exclusive: matches!(guards.as_slice(), [only] if only.exclusive),
        }
    }

    /// Steps of those `tokens` that need to move, unless all do.
    fn enough(
        &mut self,
        flow: &TokenFlow,
        marking: &Marking,
        offered: &[TransitionId],
        tokens: &[Vec<TransitionId>],
    ) -> Option<Vec<TransitionId>> {
        if tokens.len() < 2 || self.schedule == Schedule::Full {
            return None;
        }
        let is_sure = |steps: &&Vec<_>| self.dependence.guards(steps, self.prover).total;
        let mut sure: Vec<&Vec<TransitionId>> = tokens.iter().filter(is_sure).collect();
        let preferred = match self.schedule {
            Schedule::Early(step) => {
                let origin = flow.origins(marking, offered, &[])[step];
                origin.and_then(|origin| sure.iter().find(|steps| steps.contains(&origin)))
            }
            Schedule::Late(step) => sure.iter().find(|steps| !steps.contains(&step)),
            _ => {
                sure.sort_by_key(|steps| self.dependence.is_cyclic(steps));
                let keys: Vec<_> = sure.iter().filter_map(|steps| steps.first().copied()).collect();
                let mut work = 0;
                let enough = stubborn_set(flow, marking, offered, &keys, self, &mut work);
                self.prover.charge(offered.len() + work / STEPS_PER_MICROSECOND);
                return enough;
            }
        };
        preferred.or(sure.first()).map(|steps| steps.to_vec())
    }
}

impl Concern<TransitionId> for Proving<'_, '_> {
    fn conflicts(&mut self, step: TransitionId) -> Conflicts<TransitionId> {
        self.dependence.related(step)
    }

    /// Only tokens that always have an open flow are proposed.
    fn is_key(&mut self, _: TransitionId) -> bool {
        true
    }

    /// If no cycle is ever reduced, none can put a token off for ever.
    fn is_barred(&self, step: TransitionId) -> bool {
        self.schedule == Schedule::Reduced && self.dependence.is_cyclic(&[step])
    }

    fn commute(&mut self, a: TransitionId, b: TransitionId) -> bool {
        self.dependence.commute(a, b, self.prover)
    }
}
