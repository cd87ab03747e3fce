//! From a way through the graph to what the interpreter needs in order to follow it.

use super::components::{Components, MoveId};
use super::composition::Edge;
use super::knowledge::Knowledge;
use super::space::{Space, Suspect};
use super::work::{Decision, FLOOD, Work};
use crate::exec::Offer;
use crate::logic::{Term, Var};
use crate::outcome::Code;
use crate::solver::Prover;
use crate::system::machines::{Halt, Stimulus};

/// One step.
pub struct Leg {
    pub offer: Offer,
    /// From 1.
    pub choices: Vec<usize>,
    /// The symbols of the values that it reads, in order.
    pub reads: Vec<Var>,
    /// Whether it is a start-up that no other step could notice.
    is_mere_start: bool,
}

pub struct Trail {
    pub legs: Vec<Leg>,
    /// The leg from which it repeats, if it does.
    pub cycle: Option<usize>,
    /// The symbols of the shared variables' first values.
    pub shared: Vec<Var>,
    /// What the symbols must satisfy.
    pub condition: Term,
}

fn equal(a: &Knowledge, b: &Knowledge) -> Term {
    Term::and(a.terms().zip(b.terms()).filter(|(a, b)| a != b).map(|(a, b)| a.equals(b)))
}

impl Space<'_> {
    pub fn prover(&mut self) -> &mut Prover {
        self.search.system.components.steps.setting.inquiry.prover()
    }

    pub fn way_to(&self, node: u32) -> Option<Vec<(u32, usize)>> {
        if node == 0 { Some(Vec::new()) } else { self.graph.way(0, |own| own == node, |_, _| true) }
    }

    pub fn trail_to(&mut self, suspect: Suspect) -> Option<Trail> {
        self.shorten_way_to(suspect.node);
        self.trail(&self.way_to(suspect.node)?, &[], suspect.last)
    }

    /// Along `way`, and then round `cycle` or through the move `last`. Nothing is forgotten on it.
    pub fn trail(
        &mut self,
        way: &[(u32, usize)],
        cycle: &[(u32, usize)],
        last: Option<MoveId>,
    ) -> Option<Trail> {
        let (mut exact, shared) = self.search.system.components.steps.first_knowledge();
        let (mut legs, mut row, mut lap) = (Vec::new(), self.graph.state(0), None);
        let (mut symbols, mut conditions) = (0, Vec::new());
        // All that its states stand for can go round such a cycle, so the values need not repeat.
        let mut is_sure_cycle = !self.has_prose();
        for (at, &(node, place)) in way.iter().chain(cycle).enumerate() {
            if at == way.len() {
                lap = Some((legs.len(), exact.clone()));
            }
            conditions.extend(self.search.system.as_seen(&row, &exact));
            let edge = *self.edges(node, &row).get(place)?;
            let Components { steps, moves, .. } = &self.search.system.components;
            is_sure_cycle &= at < way.len()
                || matches!(edge, Edge::Move(id) if moves[id].is_due && steps.outcomes[moves[id].outcome].is_sure);
            if let Edge::Move(id) = edge {
                legs.push(self.leg(id, &mut exact, &mut symbols, &mut conditions)?);
            }
            row = self.graph.state(*self.graph.targets(node).get(place)?);
            let system = &self.search.system;
            // The arguments of messages that were dropped.
            let stored = system.knowledge(&row).map(|id| &system.components.steps.knowledge[id]);
            for (own, its) in
                exact.payloads.iter_mut().zip(stored.iter().flat_map(|own| &own.payloads))
            {
                own.truncate(its.len());
            }
        }
        let system = &self.search.system;
        match (last, system.knowledge(&row).map(|id| &system.components.steps.knowledge[id])) {
            (Some(id), _) => legs.push(self.leg(id, &mut exact, &mut symbols, &mut conditions)?),
            (None, Some(stored)) => {
                conditions.extend(stored.facts.iter().cloned().chain([equal(&exact, stored)]))
            }
            (None, None) => {}
        }
        conditions
            .extend(lap.iter().filter(|_| !is_sure_cycle).map(|(_, before)| equal(before, &exact)));
        let condition = Term::and(exact.facts.into_iter().chain(conditions));
        // A chart reads best where all have started before they are sent anything.
        let before_last = legs.len() - usize::from(last.is_some());
        legs.get_mut(..before_last)?.sort_by_key(|leg| !leg.is_mere_start);
        Some(Trail { legs, cycle: lap.map(|(at, _)| at), shared, condition })
    }

    fn leg(
        &mut self,
        id: MoveId,
        exact: &mut Knowledge,
        symbols: &mut usize,
        conditions: &mut Vec<Term>,
    ) -> Option<Leg> {
        let Components { steps, moves, .. } = &mut self.search.system.components;
        let outcome = &steps.outcomes[moves[id].outcome];
        let (start, decisions) = (outcome.start, outcome.decisions.clone());
        let plan = steps.plan(start.column as usize);
        let offer =
            Offer { instance: plan.id, stimulus: start.stimulus, place: moves[id].place.into() };
        let option = |own: &Decision| {
            if let Decision::Option(at) = own { Some(*at as usize + 1) } else { None }
        };
        let choices = decisions.iter().filter_map(option).collect();
        if matches!(&outcome.halt, Some((halt @ Halt::Beyond(_), _)) if *halt != FLOOD) {
            return None;
        }
        let is_mere_start = start.stimulus == Stimulus::StartUp
            && !plan.instance.is_optional
            && outcome.posts.is_empty()
            && outcome.knowledge.is_none()
            && outcome.halt.is_none()
            && !steps.configuration(outcome.local).is_gone()
            && plan.chart.vertices.rows().all(|own| own.invariants.is_empty());
        let is_endless = matches!(outcome.halt, Some((Halt::Fault(Code::Livelock, _), _)));
        let (mut stepping, mut data) = steps.beginning(start, Some(std::mem::take(exact))).ok()?;
        data.symbols = *symbols;
        let count = decisions.len();
        let mut work = Work::new(&mut steps.setting, data, decisions);
        work.reads = Some(Vec::new());
        // A step that never ends is followed as far as its decisions go.
        while stepping.advance(plan, &mut work) == Ok(false) && !(is_endless && work.made >= count)
        {
        }
        *symbols = work.data.symbols;
        *exact = work.data.knowledge?;
        conditions.extend(work.data.assumed);
        Some(Leg { offer, choices, reads: work.reads?, is_mere_start })
    }
}
