//! The control graph: the markings that tokens can reach, with the guards and statements left on
//! the edges. It turns any activity into a sequential program with free choices.

use super::nesting::{Item, nested};
use super::reduction::clusters;
use super::{Dependence, Schedule};
use crate::base::limits::TOKENS;
use crate::base::{Id, Table, id};
use crate::logic::OrderedSet;
use crate::solver::Prover;
use crate::system::{Marking, Net, TransitionId};

id!(StateId);

#[derive(Debug)]
pub struct ControlGraph {
    pub states: Table<StateId, ControlState>,
    pub start: StateId,
    /// The reachable states, each before those that follow it, but for a loop's head.
    pub order: Vec<Item>,
    /// Whether some parallel branch waits while a loop runs.
    pub postpones: bool,
    /// If there is no loop, the position of each state in that order.
    pub positions: Option<Table<StateId, usize>>,
}

#[derive(Debug)]
pub struct ControlState {
    pub marking: Marking,
    pub moves: Vec<Move>,
    /// The steps on offer that have a guard to evaluate, whether or not they are among the moves.
    pub guarded: Vec<TransitionId>,
    /// Whether some move is open, whatever the data.
    pub total: bool,
    /// Whether no two moves are.
    pub exclusive: bool,
}

#[derive(Clone, Debug)]
pub struct Move {
    pub step: TransitionId,
    /// Steps that follow at once, since they do nothing and nothing else need be tried.
    pub then: Vec<TransitionId>,
    pub to: StateId,
}

impl Move {
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = TransitionId> {
        [self.step].into_iter().chain(self.then.iter().copied())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooLarge {
    States,
    Tokens,
}

impl ControlGraph {
    /// `prover` must assume nothing about the variables' current values.
    pub fn new(
        dependence: &mut Dependence,
        schedule: Schedule,
        most: usize,
        prover: &mut Prover,
    ) -> Result<Self, TooLarge> {
        let net = dependence.net;
        let mut markings: OrderedSet<Marking> = OrderedSet::from_iter([net.start.clone()]);
        let (mut states, mut postpones) = (Table::default(), false);
        while let Some(marking) = markings.get_index(states.len()).cloned() {
            if markings.len() > most {
                return Err(TooLarge::States);
            } else if marking.counts().any(|(_, tokens)| tokens > TOKENS as usize) {
                return Err(TooLarge::Tokens);
            }
            let offered = net.offered(&marking);
            let all = clusters(net, &offered);
            let tried: Vec<_> = dependence
                .sufficient(&marking, &all, schedule, prover)
                .into_iter()
                .filter_map(|at| all.get(at))
                .collect();
            postpones |=
                tried.len() < all.len() && tried.iter().any(|cluster| dependence.loops(cluster));
            let guards: Vec<_> =
                tried.iter().map(|cluster| dependence.guards(cluster, prover)).collect();
            let mut step_to = |step| Move {
                step,
                then: Vec::new(),
                to: StateId::new(markings.insert_full(net.fire(&marking, step)).0),
            };
            states.push(ControlState {
                moves: tried
                    .iter()
                    .flat_map(|cluster| cluster.iter())
                    .map(|&step| step_to(step))
                    .collect(),
                guarded: offered
                    .into_iter()
                    .filter(|&step| !net.transitions[step].guard.is(true))
                    .collect(),
                total: guards.iter().any(|guards| guards.total),
                exclusive: matches!(guards.as_slice(), [only] if only.exclusive),

                marking,
            });
        }
        skip_idle_states(&mut states, net);
        let start = StateId::new(0);
        let order = nested(&states, start, net);
        let positions = order.iter().enumerate().try_fold(
            Table::filled(states.len(), 0),
            |mut positions, (at, item)| {
                let Item::State(state) = item else { return None };
                positions[*state] = at;
                Some(positions)
            },
        );
        Ok(Self { order, states, start, postpones, positions })
    }

    pub fn has_loops(&self) -> bool {
        self.positions.is_none()
    }
}

/// Leads moves past the states that only pass a token on, so that a loop's head is its decision.
fn skip_idle_states(states: &mut Table<StateId, ControlState>, net: &Net) {
    const MOST_SKIPPED: usize = 32;
    let idle = |state: &ControlState| {
        let [only] = state.moves.as_slice() else { return None };
        let step = &net.transitions[only.step];
        let annotated = net.annotations.iter().any(|note| state.marking.has(note.place));
        let acts = !step.statements.is_empty()
            || step.doubt.is_some()
            || !state.guarded.is_empty()
            || !state.total;
        (!acts && !annotated).then_some((only.step, only.to))
    };
    let next: Table<StateId, _> = states.rows().map(idle).collect();
    for passing in states.rows_mut().flat_map(|state| &mut state.moves) {
        while let Some((step, to)) = next[passing.to]
            .filter(|(step, _)| passing.then.len() < MOST_SKIPPED && !passing.then.contains(step))
        {
            passing.then.push(step);
            passing.to = to;
        }
    }
}
