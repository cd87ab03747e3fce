//! The control graph: the markings that tokens can reach, with the guards and statements left on
//! the edges. It turns any activity into a sequential program with free choices.

use super::moves::{ControlState, Move, StateId};
use super::nesting::{Piece, nested};
use crate::base::{Id, Table, closure};
use crate::logic::{Map, Term, Var};
use crate::system::Net;

#[derive(Debug)]
pub struct ControlGraph {
    pub states: Table<StateId, ControlState>,
    pub start: StateId,
    /// The reachable states, each before those that follow it, but for a loop's head.
    pub order: Vec<Piece>,
    /// Whether some parallel branch waits while a loop runs.
    pub postpones: bool,
    /// If there is no loop, the position of each state in that order.
    pub positions: Option<Table<StateId, usize>>,
    /// Proposals for the invariant of the loop at each head.
    pub expected: Map<StateId, Vec<Term>>,
}

impl ControlGraph {
    /// The graph that starts in the first of `states`.
    pub fn of(net: &Net, mut states: Table<StateId, ControlState>, postpones: bool) -> Self {
        skip_idle_states(&mut states, net);
        let start = StateId::new(0);
        let order = nested(&states, start, net);
        let positions = order.iter().enumerate().try_fold(
            Table::filled(states.len(), 0),
            |mut positions, (at, item)| {
                let Piece::State(state) = item else { return None };
                positions[*state] = at;
                Some(positions)
            },
        );
        Self { order, states, start, postpones, positions, expected: Map::default() }
    }

    pub fn has_loops(&self) -> bool {
        self.positions.is_none()
    }

    /// Those of `vars` whose values in the state `from` some run may read.
    pub fn live(&self, net: &Net, from: StateId, vars: &[Var]) -> Vec<Var> {
        let read: Table<_, _> = net.transitions.rows().map(|step| step.read()).collect();
        let is_live = |var: &&Var| {
            let keeps = |next: &&Move| !net.transitions[next.step].written().any(|own| own == *var);
            let kept = closure([from], |state| {
                self.states[state].moves.iter().filter(keeps).map(|next| next.to)
            });
            let is_result =
                net.process.variables.iter().any(|own| own.is_result() && own.current == **var);
            kept.into_iter().map(|state| &self.states[state]).any(|state| {
                let mut steps = state.moves.iter().map(|next| &next.step).chain(&state.guarded);
                steps.any(|&step| read[step].contains(var))
                    || is_result && net.has_ended(&state.marking)
            })
        };
        vars.iter().filter(is_live).cloned().collect()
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
