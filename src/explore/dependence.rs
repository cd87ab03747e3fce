//! Which steps can be swapped without any run noticing, and what is known of each decision.

use std::cell::OnceCell;
use std::rc::Rc;

use super::change::Change;
use super::conflicts::{Cause, Conflicts, Interference};
use crate::base::{Id, Table};
use crate::logic::{Linear, Map, OrderedMap, OrderedSet, Set, Term, Var};
use crate::program::Statement;
use crate::solver::Prover;
use crate::symbolic::overlap;
use crate::system::{
    Behaviour, Clears, Net, PlaceId, StepOrder, TokenFlow, Transition, TransitionId,
};

/// Two parallel actions whose order changes a variable.
#[derive(Clone, Debug)]
pub struct Race {
    pub steps: [TransitionId; 2],
    pub var: Var,
}

/// Variables that parallel steps contend for, each with whether the order of its writes matters.
pub type Contested = OrderedMap<Var, bool>;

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
    order: OnceCell<StepOrder>,
    interference: Interference<TransitionId>,
    adds_to: Table<TransitionId, Option<Var>>,
    related: Map<TransitionId, Conflicts<TransitionId>>,
    clashes: Map<(TransitionId, TransitionId), Option<Clash>>,
    sections: Map<TransitionId, Section>,
    guards: Map<Vec<Term>, Guards>,
    pub races: OrderedMap<Var, Race>,
}

/// The steps from the accept of a lock to its send, which are as good as one step.
pub(super) struct Section {
    pub lock: PlaceId,
    /// The accept comes first.
    pub steps: OrderedSet<TransitionId>,
    pub change: Change,
    /// The variables that nobody reads once the lock is free again.
    pub scratch: Vec<Var>,
}

#[derive(Clone)]
pub(super) enum Clash {
    Order,
    Race(Var),
}

impl<'a> Dependence<'a> {
    pub fn new(net: &'a Net) -> Self {
        let flow = TokenFlow::new(net);
        Self {
            net,
            cyclic: cyclic(net),
            order: OnceCell::new(),
            interference: Interference::new(&flow),
            flow: Rc::new(flow),
            adds_to: net.transitions.rows().map(adds_to).collect(),
            related: Map::default(),
            clashes: Map::default(),
            sections: Map::default(),
            guards: Map::default(),
            races: OrderedMap::default(),
        }
    }

    pub(super) fn order(&self) -> &StepOrder {
        self.order.get_or_init(|| StepOrder::of(self.net))
    }

    pub(super) fn is_cyclic(&self, steps: &[TransitionId]) -> bool {
        steps.iter().any(|&step| self.cyclic[step])
    }

    /// Whether a loop forks, sends a signal that is accepted, or accepts one that is sent.
    pub fn has_parallel_passes(&self) -> bool {
        let net = self.net;
        let mut repeated = net.transitions.iter().filter(|(id, _)| self.cyclic[*id]);
        repeated.any(|(_, step)| {
            step.gives.iter().filter(|&&place| net.holds_tokens(place)).count() > 1
                || step.takes.iter().chain(&step.gives).any(|&place| net.is_signal(place))
        })
    }

    /// The guards that are evaluated again and again, and are about more than the values just read.
    pub(super) fn loop_tests(&self) -> impl Iterator<Item = &'a Term> {
        let steps = || self.net.transitions.iter();
        let inputs = steps().flat_map(|(_, step)| &step.statements);
        let inputs = inputs.filter(|own| matches!(own, Statement::Choose { .. }));
        let inputs: Set<&Var> = inputs.flat_map(Statement::written).collect();
        let guards = steps().filter(|(id, _)| self.cyclic[*id]).map(|(_, step)| &step.guard);
        guards.filter(move |guard| !guard.vars().iter().all(|var| inputs.contains(var)))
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
        let own = own.iter().map(|&(other, cause)| match self.competing(id, other) {
            Some(_) => (other, Cause::Data),
            None => (other, cause),
        });
        let all = ending.chain(own).collect();
        self.related.entry(id).or_insert(all).clone()
    }

    pub(super) fn set_sections(&mut self, sections: Map<TransitionId, Section>) {
        self.sections = sections;
        self.related.clear();
    }

    /// The sections that begin with `a` and `b`, if two tokens compete in them for one lock.
    fn competing(&self, a: TransitionId, b: TransitionId) -> Option<[&Section; 2]> {
        let (first, second) = (self.sections.get(&a)?, self.sections.get(&b)?);
        let are_two = self.flow.actor(a) != self.flow.actor(b);
        (are_two && first.lock == second.lock).then_some([first, second])
    }

    /// Whether two steps that share a variable, or two sections, give the same state, and fail alike, in either order.
    pub fn commute(&mut self, a: TransitionId, b: TransitionId, prover: &mut Prover) -> bool {
        let clash = self.clash(a, b, prover);
        if let Some(Clash::Race(var)) = &clash {
            self.races
                .entry(var.clone())
                .or_insert_with(|| Race { steps: [a.min(b), a.max(b)], var: var.clone() });
        }
        clash.is_none()
    }

    /// The same question, about steps that need not ever meet.
    pub(super) fn clash(
        &mut self,
        a: TransitionId,
        b: TransitionId,
        prover: &mut Prover,
    ) -> Option<Clash> {
        let pair = (a.min(b), a.max(b));
        if self.adds_to[a].is_some() && self.adds_to[a] == self.adds_to[b] {
            return None;
        } else if let Some(known) = self.clashes.get(&pair) {
            return known.clone();
        }
        let found = match self.competing(a, b) {
            Some([a, b]) => {
                (!a.change.commutes_with(&b.change, &a.scratch, prover)).then_some(Clash::Order)
            }
            None => clash(&self.net.transitions[a], &self.net.transitions[b], prover),
        };
        self.clashes.insert(pair, found.clone());
        found
    }

    /// The steps that were found not to commute, those with the most rivals first.
    pub fn contenders(&self) -> Vec<TransitionId> {
        let mut rivals: std::collections::BTreeMap<TransitionId, usize> = Default::default();
        for (&(a, b), _) in self.clashes.iter().filter(|(_, clash)| clash.is_some()) {
            [a, b].into_iter().for_each(|step| *rivals.entry(step).or_default() += 1);
        }
        let mut steps: Vec<_> = rivals.into_iter().collect();
        steps.sort_by_key(|(_, rivals)| std::cmp::Reverse(*rivals));
        steps.into_iter().map(|(step, _)| step).collect()
    }

    /// What `step` writes, or the section that it begins.
    fn written(&self, step: TransitionId) -> impl Iterator<Item = &Var> {
        let later = self.sections.get(&step).into_iter().flat_map(|own| &own.change.written);
        self.net.transitions[step].written().chain(later.filter(|var| var.flagged().is_none()))
    }

    /// The variables over which steps were found not to commute.
    pub fn contested(&self) -> Contested {
        let clashes = self.clashes.iter().filter(|(_, clash)| clash.is_some());
        let mut pairs: Vec<_> = clashes.map(|(pair, _)| *pair).collect();
        pairs.sort_unstable();
        let mut contested = Contested::default();
        for (a, b) in pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
            let read = self.net.transitions[b].read();
            for var in self.written(a) {
                let writes = self.written(b).any(|own| own == var);
                if writes || read.contains(var) {
                    *contested.entry(var.clone()).or_default() |= writes;
                }
            }
        }
        contested
    }

    /// The steps that use one of `vars`. Those come first at which a delay most often does harm.
    pub fn users(&self, vars: &[Var]) -> Vec<TransitionId> {
        let harmless = |(id, step): (TransitionId, &Transition)| {
            let (writes, read) = (self.written(id).any(|var| vars.contains(var)), step.read());
            let rank = (step.branch().is_some(), self.adds_to[id].is_some(), !writes);
            (writes || read.iter().any(|var| vars.contains(var))).then_some((rank, id))
        };
        let mut users: Vec<_> = self.net.transitions.iter().filter_map(harmless).collect();
        users.sort_unstable();
        users.into_iter().map(|(_, step)| step).collect()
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
    let arcs = net.transitions.ids().flat_map(|id| {
        net.next_steps(id).map(move |next| (id.index() as u32, next.index() as u32))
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

fn clash(a: &Transition, b: &Transition, prover: &mut Prover) -> Option<Clash> {
    if a.branch().is_some() || b.branch().is_some() {
        return Some(Clash::Order);
    }
    let uses = |step: &Transition| step.written().cloned().chain(step.read()).collect::<Set<Var>>();
    let (by_a, by_b) = (uses(a), uses(b));
    let shared = a
        .written()
        .filter(|var| by_b.contains(*var))
        .chain(b.written().filter(|var| by_a.contains(*var)))
        .next();
    let race = shared.cloned().map_or(Clash::Order, Clash::Race);
    let changes = Change::of(a).zip(Change::of(b));
    if changes.is_some_and(|(a, b)| a.commutes_with(&b, &[], prover)) { None } else { Some(race) }
}
