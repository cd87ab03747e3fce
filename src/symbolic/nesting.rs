//! The loops of a control graph, nested, in an order in which they can be analysed (Bourdoncle).

use petgraph::graphmap::DiGraphMap;

use super::moves::{ControlState, Move, StateId};
use crate::base::{Table, deep};
use crate::logic::{OrderedSet, Set, Var};
use crate::system::{Net, TransitionId};

/// A part of the graph.
#[derive(Debug)]
pub enum Piece {
    State(StateId),
    Loop(Loop),
}

/// INVARIANT: every cycle among its states passes its head or the head of a loop in its body.
#[derive(Debug)]
pub struct Loop {
    pub head: StateId,
    /// All but the head.
    pub body: Vec<Piece>,
    /// All its states, in order of their ids.
    pub states: Vec<StateId>,
    /// The steps that stay in it.
    pub steps: Vec<TransitionId>,
    pub written: Vec<Var>,
}

impl Loop {
    pub fn holds(&self, state: StateId) -> bool {
        self.states.binary_search(&state).is_ok()
    }
}

impl Piece {
    /// The loops among `items`, each before those in its body.
    pub fn loops(items: &[Piece]) -> Vec<&Loop> {
        let within = |item| match item {
            &Piece::State(_) => Vec::new(),
            Piece::Loop(found) => [vec![found], deep(|| Self::loops(&found.body))].concat(),
        };
        items.iter().flat_map(within).collect()
    }
}

type States = Table<StateId, ControlState>;

pub fn nested(states: &States, start: StateId, net: &Net) -> Vec<Piece> {
    let mut reached = OrderedSet::from_iter([start]);
    let mut at = 0;
    while let Some(&state) = reached.get_index(at) {
        reached.extend(states[state].moves.iter().map(|next| next.to));
        at += 1;
    }
    ordered(states, &reached.into_iter().collect::<Vec<_>>(), net)
}

/// The strongly connected parts of `members`, each with whether it has a cycle, earlier ones first.
fn components(states: &States, members: &[StateId]) -> Vec<(Vec<StateId>, bool)> {
    let mut graph = DiGraphMap::<StateId, (), rustc_hash::FxBuildHasher>::default();
    for &state in members {
        graph.add_node(state);
    }
    for &state in members {
        for next in &states[state].moves {
            if graph.contains_node(next.to) {
                graph.add_edge(state, next.to, ());
            }
        }
    }
    let marked = |mut group: Vec<StateId>| {
        group.sort_unstable();
        let cyclic = group.len() > 1 || group.iter().any(|&only| graph.contains_edge(only, only));
        (group, cyclic)
    };
    petgraph::algo::kosaraju_scc(&graph).into_iter().rev().map(marked).collect()
}

fn ordered(states: &States, members: &[StateId], net: &Net) -> Vec<Piece> {
    let item = |(group, cyclic): (Vec<StateId>, bool)| {
        let &first = group.first()?;
        if !cyclic {
            return Some(Piece::State(first));
        }
        let head = annotated_head(states, &group, first, net).unwrap_or(first);
        let moves = group.iter().flat_map(|&state| &states[state].moves);
        let staying = moves.filter(|next| group.binary_search(&next.to).is_ok());
        let steps: OrderedSet<TransitionId> = staying.flat_map(Move::steps).collect();
        let written: OrderedSet<&Var> =
            steps.iter().flat_map(|&step| net.transitions[step].written()).collect();
        Some(Piece::Loop(Loop {
            head,
            body: deep(|| ordered(states, &without(&group, head), net)),
            written: written.into_iter().cloned().collect(),
            steps: steps.into_iter().collect(),
            states: group,
        }))
    };
    components(states, members).into_iter().filter_map(item).collect()
}

fn without(group: &[StateId], state: StateId) -> Vec<StateId> {
    group.iter().copied().filter(|&other| other != state).collect()
}

/// The state in which the user's invariant speaks, if every pass through `first` comes by it.
fn annotated_head(
    states: &States,
    group: &[StateId],
    first: StateId,
    net: &Net,
) -> Option<StateId> {
    let annotated =
        |state: &StateId| net.annotations.iter().any(|note| states[*state].marking.has(note.place));
    let still_cyclic = |cut| {
        let parts = components(states, &without(group, cut));
        parts
            .into_iter()
            .filter(|(_, cyclic)| *cyclic)
            .flat_map(|(part, _)| part)
            .collect::<Set<StateId>>()
    };
    let mut candidates = group.iter().copied().filter(annotated).take(8).peekable();
    let inner = candidates.peek().map(|_| still_cyclic(first))?;
    candidates.find(|&state| !inner.contains(&state) && !still_cyclic(state).contains(&first))
}
