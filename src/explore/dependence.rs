//! Which steps can be swapped without any run noticing, and what is known of each decision.

use std::rc::Rc;

use super::conflicts::{Cause, Conflicts, Interference};
use crate::base::{Id, Table};
use crate::logic::{Definedness, Linear, Map, OrderedMap, Set, Term, Var};
use crate::program::Statement;
use crate::solver::Prover;
use crate::symbolic::{overlap, perform_all};
use crate::system::{Clears, Net, PlaceKind, TokenFlow, Transition, TransitionId};

/// Two parallel actions whose order changes a variable.
#[derive(Clone, Debug)]
pub struct Race {
    pub steps: [TransitionId; 2],
    pub var: Var,
}

/// What holds of a set of guards in every state.
#[derive(Clone, Copy)]
pub struct Guards {
    /// Some guard is true.
    pub total: bool,
    /// No two are.
    pub exclusive: bool,
}

pub struct Dependence<'a> {
    pub net: &'a Net,
    pub(super) flow: Rc<TokenFlow<'a>>,
    /// Whether the step is on a cycle of the drawing.
    cyclic: Table<TransitionId, bool>,
    interference: Interference<TransitionId>,
    adds_to: Table<TransitionId, Option<Var>>,
    related: Map<TransitionId, Conflicts<TransitionId>>,
    clashes: Map<(TransitionId, TransitionId), Clash>,
    guards: Map<Vec<Term>, Guards>,
    pub races: OrderedMap<Var, Race>,
}

#[derive(Clone)]
enum Clash {
    None,
    Order,
    Race(Var),
}

impl<'a> Dependence<'a> {
    pub fn new(net: &'a Net) -> Self {
        let flow = TokenFlow::new(net);
        Self {
            net,
            cyclic: cyclic(net),
            interference: Interference::new(&flow),
            flow: Rc::new(flow),
            adds_to: net.transitions.rows().map(adds_to).collect(),
            related: Map::default(),
            clashes: Map::default(),
            guards: Map::default(),
            races: OrderedMap::default(),
        }
    }

    pub(super) fn is_cyclic(&self, steps: &[TransitionId]) -> bool {
        steps.iter().any(|&step| self.cyclic[step])
    }

    /// Whether leaving the step out, because an activity final came first, could be noticed.
    fn is_visible(&self, id: TransitionId) -> bool {
        let step = &self.net.transitions[id];
        !step.statements.is_empty() || !step.guard.is(true) || self.cyclic[id]
    }

    /// The conflicts of `id`, with those between an activity final and what it could cut off.
    pub(super) fn related(&mut self, id: TransitionId) -> Conflicts<TransitionId> {
        if let Some(known) = self.related.get(&id) {
            return known.clone();
        }
        let net = self.net;
        let mut ending = Vec::new();
        if net.transitions[id].clears == Clears::Everything {
            ending.extend(net.transitions.ids().filter(|&other| self.is_visible(other)));
        }
        if self.is_visible(id) {
            ending.extend(&net.finals);
        }
        let own = self.interference.conflicts(&*self.flow, id);
        let ending = ending.into_iter().map(|other| (other, Cause::Control));
        self.related.entry(id).or_insert(ending.chain(own.iter().copied()).collect()).clone()
    }

    /// Whether two steps that share a variable give the same state, and fail alike, in either order.
    pub fn commute(&mut self, a: TransitionId, b: TransitionId, prover: &mut Prover) -> bool {
        let net = self.net;
        if self.adds_to[a].is_some() && self.adds_to[a] == self.adds_to[b] {
            return true;
        }
        let clash = self
            .clashes
            .entry((a.min(b), a.max(b)))
            .or_insert_with(|| clash(&net.transitions[a], &net.transitions[b], prover));
        if let Clash::Race(var) = clash {
            self.races
                .entry(var.clone())
                .or_insert_with(|| Race { steps: [a.min(b), a.max(b)], var: var.clone() });
        }
        matches!(clash, Clash::None)
    }

    /// The steps that were found not to commute, those with the most rivals first.
    pub fn contenders(&self) -> Vec<TransitionId> {
        let mut rivals: std::collections::BTreeMap<TransitionId, usize> = Default::default();
        for (&(a, b), _) in self.clashes.iter().filter(|(_, clash)| !matches!(clash, Clash::None)) {
            [a, b].into_iter().for_each(|step| *rivals.entry(step).or_default() += 1);
        }
        let mut steps: Vec<_> = rivals.into_iter().collect();
        steps.sort_by_key(|(_, rivals)| std::cmp::Reverse(*rivals));
        steps.into_iter().map(|(step, _)| step).collect()
    }

    pub fn guards(&mut self, steps: &[TransitionId], prover: &mut Prover) -> Guards {
        // An escape may never happen, so it makes no set total.
        if steps.iter().any(|step| self.net.escapes.contains(step)) {
            let rest: Vec<_> =
                steps.iter().copied().filter(|step| !self.net.escapes.contains(step)).collect();
            return Guards {
                total: !rest.is_empty() && self.guards(&rest, prover).total,
                exclusive: steps.len() == 1,
            };
        }
        let guards: Vec<Term> =
            steps.iter().map(|&step| self.net.transitions[step].guard.clone()).collect();
        match guards.as_slice() {
            [only] => Guards { total: only.is(true), exclusive: true },
            [a, b] if a.negated() == *b => Guards { total: true, exclusive: true },
            _ => *self.guards.entry(guards).or_insert_with_key(|guards| Guards {
                total: prover.confirms(&Term::or(guards.iter().cloned())),
                exclusive: prover.probe(&overlap(guards)).is_never(),
            }),
        }
    }
}

fn cyclic(net: &Net) -> Table<TransitionId, bool> {
    let arcs = net.transitions.iter().flat_map(|(id, step)| {
        let given = step.gives.iter().filter(|&&place| {
            matches!(net.places[place].kind, PlaceKind::Flow(..) | PlaceKind::Inner)
        });
        given
            .flat_map(|&place| &net.places[place].takers)
            .map(move |next| (id.index() as u32, next.index() as u32))
    });
    let graph = petgraph::graph::DiGraph::<(), ()>::from_edges(arcs);
    let mut cyclic = Table::filled(net.transitions.len(), false);
    for group in petgraph::algo::kosaraju_scc(&graph) {
        let on_cycle =
            group.iter().filter(|&&node| group.len() > 1 || graph.contains_edge(node, node));
        on_cycle.for_each(|node| cyclic[TransitionId::new(node.index())] = true);
    }
    cyclic
}

/// The variable, if all that `step` does is to add to it an amount that does not depend on it.
fn adds_to(step: &Transition) -> Option<Var> {
    let [Statement::Assign(var, term)] = step.statements.as_slice() else { return None };
    let amount = term.ty().is_numeric().then(|| Linear::difference(term, var.term()))?;
    let is_apart =
        amount.atoms.keys().chain([&term.is_defined()]).all(|part| !part.vars().contains(var));
    (is_apart && step.guard.is(true)).then(|| var.clone())
}

/// The values after `steps`, and the condition that neither fails, unless one reads or unsets a value.
fn effect(steps: [&Transition; 2]) -> Option<(Map<Var, Term>, Term)> {
    let is_fixed = |statement: &Statement| {
        matches!(statement, Statement::Assign(..) | Statement::Require { .. })
    };
    let statements = || steps.into_iter().flat_map(|step| &step.statements);
    if !statements().all(is_fixed) {
        return None;
    }
    let (mut values, mut definedness) = (Map::default(), Definedness::default());
    let passes = perform_all(statements(), &mut values, &mut definedness, &mut Var::clone).passes;
    Some((values, passes))
}

fn clash(a: &Transition, b: &Transition, prover: &mut Prover) -> Clash {
    if a.branch().is_some() || b.branch().is_some() {
        return Clash::Order;
    }
    let uses = |step: &Transition| step.written().cloned().chain(step.read()).collect::<Set<Var>>();
    let (by_a, by_b) = (uses(a), uses(b));
    let shared = a
        .written()
        .filter(|var| by_b.contains(*var))
        .chain(b.written().filter(|var| by_a.contains(*var)))
        .next();
    let race = shared.cloned().map_or(Clash::Order, Clash::Race);
    let orders = effect([a, b]).zip(effect([b, a]));
    let Some(((first, first_passes), (second, second_passes))) = orders else { return race };
    let same = |a: &Term, b: &Term| {
        let trivial =
            a == b || a.ty().is_numeric() && Linear::difference(a, b) == Default::default();
        if trivial { Term::bool(true) } else { a.equals(b) }
    };
    let agree = a
        .written()
        .chain(b.written())
        .filter_map(|var| Some(same(first.get(var)?, second.get(var)?)));
    let commute =
        same(&first_passes, &second_passes).both(&first_passes.implies(&Term::and(agree)));
    if prover.confirms(&commute) { Clash::None } else { race }
}
