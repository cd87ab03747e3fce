//! Building the prover's control graph, with one order for the steps that commute.

use super::conflicts::Conflicts;
use super::dependence::Dependence;
use super::reduction::{Concern, stubborn_set};
use crate::base::limits::TOKENS;
use crate::base::{Id, Table};
use crate::logic::{OrderedMap, OrderedSet};
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, ControlState, Move, StateId};
use crate::system::{Behaviour, Marking, TokenFlow, TransitionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// A loop may run to its end before a parallel branch moves. Complete if every loop can end.
    LoopsInTurn,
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

/// The graph, if it has at `most` so many states. `prover` must assume nothing about the variables' current values.
pub fn control_graph(
    dependence: &mut Dependence,
    schedule: Schedule,
    most: usize,
    prover: &mut Prover,
) -> Result<ControlGraph, TooLarge> {
    let (net, flow) = (dependence.net, dependence.flow.clone());
    let mut markings = OrderedSet::from_iter([flow.start()]);
    let (mut states, mut postpones) = (Table::default(), false);
    while let Some(marking) = markings.get_index(states.len()).cloned() {
        if markings.len() > most {
            return Err(TooLarge::States);
        } else if marking.counts().any(|(_, tokens)| tokens > TOKENS as usize) {
            return Err(TooLarge::Tokens);
        }
        let offered = flow.offered(&marking);
        let mut tried = by_token(&flow, &offered);
        let mut concern = Proving { dependence, prover, schedule };
        if let Some(enough) = concern.enough(&flow, &marking, &offered, &tried) {
            tried.retain(|steps| steps.iter().any(|step| enough.contains(step)));
        }
        let steps = tried.concat();
        postpones |= steps.len() < offered.len() && dependence.is_cyclic(&steps);
        let guards: Vec<_> = tried.iter().map(|steps| dependence.guards(steps, prover)).collect();
        let step_to = |step| Move {
            step,
            then: Vec::new(),
            to: StateId::new(markings.insert_full(flow.after(&marking, step)).0),
        };
        states.push(ControlState {
            moves: steps.into_iter().map(step_to).collect(),
            guarded: offered
                .into_iter()
                .filter(|&step| !net.transitions[step].guard.is(true))
                .collect(),
            total: guards.iter().any(|guards| guards.total),
            exclusive: matches!(guards.as_slice(), [only] if only.exclusive),
            marking,
        });
    }
    Ok(ControlGraph::of(net, states, postpones))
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
}

impl Proving<'_, '_> {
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
                return stubborn_set(flow, marking, offered, &keys, self, &mut 0);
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
