//! All the runs of a control graph as one formula, whose size is linear in the graph's.

use super::cut_loop::CutLoop;
use super::graph::ControlGraph;
use super::meaning::{Choice, Effect, Valuation, perform};
use super::moves::{Move, StateId, overlap};
use super::nesting::{Loop, Piece};
use super::points::{Conditions, Point};
use super::summary::{Hazard, Obligation, Sighting, Summary, Visit};
use super::symbols::Symbols;
use crate::logic::{Map, OrderedMap, Term, Var};
use crate::program::Statement;
use crate::system::{ElementId, Net, TransitionId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loops {
    /// One pass from any state that the loop's invariant allows. Has every run, and maybe more.
    Cut,
    /// At most so many passes. Has only real runs, and maybe not all.
    Unrolled(usize),
}

const MOST_UNROLLED: usize = 12_000;

pub struct Walker<'g, 'f> {
    net: &'g Net,
    graph: &'g ControlGraph,
    loops: Loops,
    symbols: Symbols,
    allows: &'f dyn Fn(&Move) -> bool,
    /// Whether no step can fail, and nobody asks when a run leaves the moves that are allowed.
    is_narrow: bool,
    watched: Option<&'f Map<TransitionId, Vec<Term>>>,
    conditions: Conditions,
    pending: Map<StateId, Vec<Point>>,
    depth: usize,
    summary: Summary<'g>,
}

impl<'g, 'f> Walker<'g, 'f> {
    pub fn new(net: &'g Net, graph: &'g ControlGraph, loops: Loops, symbols: &Symbols) -> Self {
        let summary = Summary {
            end: None,
            safe: Term::bool(true),
            sure: Term::bool(true),
            obligations: Vec::new(),
            visits: Vec::new(),
            sightings: Vec::new(),
            open: Vec::new(),
            cuts: Vec::new(),
            at_heads: Vec::new(),
            beyond: Vec::new(),
            leaves: Vec::new(),
            overlaps: Vec::new(),
            truncated: false,
        };
        let (conditions, pending) = Default::default();
        Self {
            net,
            graph,
            loops,
            symbols: symbols.clone(),
            allows: &|_| true,
            is_narrow: false,
            watched: None,
            conditions,
            pending,
            depth: 0,
            summary,
        }
    }

    pub fn allowing(self, allows: &'f dyn Fn(&Move) -> bool) -> Self {
        Self { allows, ..self }
    }

    /// With `is_narrow`, the guards of other moves are not looked at, so the summary lacks `leaves`.
    /// INVARIANT: then it is known that every guard is defined and that no run is stuck.
    pub fn narrow(self, is_narrow: bool) -> Self {
        Self { is_narrow, ..self }
    }

    /// Has the summary say what these terms are at these steps.
    pub fn watching(self, watched: &'f Map<TransitionId, Vec<Term>>) -> Self {
        Self { watched: Some(watched), ..self }
    }

    /// The runs from the start.
    pub fn summarise(mut self) -> Summary<'g> {
        let start = self.conditions.root(self.net.initial_values());
        self.pending.insert(self.graph.start, vec![start]);
        match &self.graph.positions {
            // One path of a large graph passes few of its states.
            Some(positions) => {
                while let Some(&first) = self.pending.keys().min_by_key(|&&state| positions[state])
                {
                    self.state(first);
                }
            }
            None => self.walk(&self.graph.order),
        }
        self.summary
    }

    /// One pass of `found` from the values of `from`: how it leaves, and how it comes back.
    pub fn one_pass(mut self, found: &'g Loop, from: &Point) -> (Summary<'g>, Term, Option<Point>) {
        let start = self.conditions.adopt(from);
        self.pending.insert(found.head, vec![start]);
        self.pass(found);
        let back = self.arrived(found.head);
        let mut left: Vec<_> = self.pending.into_iter().collect();
        left.sort_by_key(|(state, _)| *state);
        (
            self.summary,
            Term::or(left.into_iter().flat_map(|(_, points)| points).map(|point| point.reach)),
            back,
        )
    }

    /// The runs from `head` in any state, or from the start, up to the next loop's head.
    pub fn segment(mut self, head: Option<StateId>) -> (Summary<'g>, Vec<(StateId, Point)>) {
        let start = self.conditions.root(if head.is_some() {
            Map::default()
        } else {
            self.net.initial_values()
        });
        self.pending.insert(head.unwrap_or(self.graph.start), vec![start]);
        head.into_iter().for_each(|head| self.state(head));
        self.all_but_heads(&self.graph.order);
        let heads = Piece::loops(&self.graph.order).into_iter();
        let arrivals =
            heads.filter_map(|found| Some((found.head, self.arrived(found.head)?))).collect();
        (self.summary, arrivals)
    }

    fn all_but_heads(&mut self, items: &'g [Piece]) {
        for item in items {
            match item {
                Piece::State(state) => self.state(*state),
                Piece::Loop(found) => crate::base::deep(|| self.all_but_heads(&found.body)),
            }
        }
    }

    fn walk(&mut self, items: &'g [Piece]) {
        for item in items {
            match (item, self.loops) {
                (Piece::State(state), _) => self.state(*state),
                (Piece::Loop(found), _)
                    if !found.states.iter().any(|state| self.pending.contains_key(state)) => {}
                (Piece::Loop(found), Loops::Cut) => self.cut(found),
                (Piece::Loop(found), Loops::Unrolled(passes)) => self.unroll(found, passes),
            }
        }
    }

    fn pass(&mut self, found: &'g Loop) {
        self.state(found.head);
        self.depth += 1;
        crate::base::deep(|| self.walk(&found.body));
        self.depth -= 1;
    }

    fn unroll(&mut self, found: &'g Loop, passes: usize) {
        // Tokens that enter in the middle need one round just to reach the head.
        let enters_midway = found
            .states
            .iter()
            .any(|state| *state != found.head && self.pending.contains_key(state));
        for _ in 0..=passes.saturating_add(usize::from(enters_midway)) {
            if let Some(point) = self.arrived(found.head) {
                self.summary.at_heads.push((&self.graph.states[found.head].marking, point.clone()));
                self.pending.insert(found.head, vec![point]);
            }
            self.pass(found);
            self.summary.truncated |=
                self.summary.visits.len() > MOST_UNROLLED + 4 * self.graph.states.len();
            if self.summary.truncated || !self.pending.contains_key(&found.head) {
                break;
            }
        }
        let unfinished = self.arrived(found.head);
        self.summary.beyond.extend(unfinished.map(|point| point.reach.both(&self.summary.safe)));
    }

    fn cut(&mut self, found: &'g Loop) {
        let entering = found.states.iter().filter_map(|state| self.pending.get(state)).flatten();
        let Some(entry) = self.conditions.merge(entering.cloned().collect()) else { return };
        let holds = self.fresh(self.symbols.bool("in loop"));
        let direct =
            self.arrived(found.head).map(|point| (point.reach.both(&self.summary.safe), point));
        // Runs that enter in the middle go on to the head beside the pass from `inside`.
        for state in &found.states {
            for point in self.pending.get_mut(state).into_iter().flatten() {
                self.conditions.narrow(point, &holds.term().negated());
            }
        }
        let mut inside = entry.clone();
        self.conditions.narrow(&mut inside, holds.term());
        // A variable that has a value keeps one, unless a pass takes it away.
        let statements =
            || found.steps.iter().flat_map(|&step| &self.net.transitions[step].statements);
        let unset: Vec<&Var> = statements()
            .filter(|statement| matches!(statement, Statement::Unset(_)))
            .flat_map(Statement::written)
            .collect();
        let flag = |var: &Var| {
            var.flag().filter(|flag| unset.contains(&var) || !entry.value(flag).is(true))
        };
        for var in found.written.iter().flat_map(|var| [Some(var.clone()), flag(var)]).flatten() {
            inside.set(&var, self.fresh(self.symbols.like(&var)).term().clone());
        }
        self.pending.insert(found.head, vec![inside.clone()]);
        let at = self.summary.cuts.len();
        let (marking, visits) =
            (&self.graph.states[found.head].marking, self.summary.visits.len()..0);
        let cut = CutLoop {
            found,
            marking,
            visits,
            holds,
            entry,
            inside,
            arrivals: direct.into_iter().collect(),
            back: None,
            depth: self.depth,
        };
        self.summary.cuts.push(cut);
        self.pass(found);
        let back =
            self.arrived(found.head).map(|point| (point.reach.both(&self.summary.safe), point));
        if let Some(cut) = self.summary.cuts.get_mut(at) {
            cut.visits.end = self.summary.visits.len();
            cut.arrivals.extend(back.clone());
            cut.back = back.map(|(condition, point)| (condition.both(cut.holds.term()), point));
        }
    }

    fn fresh(&mut self, var: Var) -> Var {
        self.summary.open.push(var.clone());
        var
    }

    fn arrived(&mut self, state: StateId) -> Option<Point> {
        self.conditions.merge(self.pending.remove(&state)?)
    }

    fn require(&mut self, point: &Point, hazard: Hazard, holds: &Term) {
        let Summary { safe, sure, obligations, .. } = &mut self.summary;
        if !holds.is(true) && !point.reach.is(false) {
            let fails = Term::and([point.reach.clone(), safe.clone(), holds.negated()]);
            obligations.push(Obligation { hazard, fails, sure: sure.clone() });
            if hazard == Hazard::Step {
                *safe = safe.both(&point.reach.implies(holds));
            }
        }
    }

    fn state(&mut self, id: StateId) {
        let Some(mut point) = self.arrived(id) else { return };
        let (net, state) = (self.net, &self.graph.states[id]);
        if net.has_ended(&state.marking) {
            self.summary.end = Some(point);
            return;
        }
        if self.is_narrow {
            let mut allowed = state.moves.iter().filter(|next| (self.allows)(next));
            if let (Some(only), None) = (allowed.next(), allowed.next()) {
                let (at, guard) =
                    (point.reach.clone(), point.at(&net.transitions[only.step].guard));
                if !guard.is(false) {
                    self.follow(&at, point, only, guard);
                }
                return;
            }
        }
        let defined = Term::and(
            state
                .guarded
                .iter()
                .map(|&step| self.symbols.definedness().defined(&net.transitions[step].guard)),
        );
        self.require(&point, Hazard::Step, &point.at(&defined));
        let left_out = Term::or(state.shut.iter().map(|&step| net.transitions[step].guard.clone()));
        self.require(&point, Hazard::Step, &point.at(&left_out).negated());
        let guards: Vec<Term> =
            state.moves.iter().map(|next| point.at(&net.transitions[next.step].guard)).collect();
        if !state.total {
            let ways_on = state
                .moves
                .iter()
                .zip(&guards)
                .filter(|(next, _)| net.is_way_on(&state.marking, next.step));
            self.require(&point, Hazard::Stuck, &Term::or(ways_on.map(|(_, guard)| guard.clone())));
        }
        if !state.exclusive {
            self.note_overlaps(&point, &state.moves, &guards);
        }
        let possible = state.moves.iter().zip(guards).filter(|(_, guard)| !guard.is(false));
        let (mut allowed, others): (Vec<_>, Vec<_>) =
            possible.partition(|(next, _)| (self.allows)(next));
        self.summary.leaves.extend(others.into_iter().map(|(_, guard)| point.reach.both(&guard)));
        let (last, at) = (allowed.pop(), point.reach.clone());
        for (next, guard) in allowed {
            let mut branch = point.clone();
            if !state.exclusive {
                let chosen = self.fresh(self.symbols.bool("free choice"));
                self.conditions.narrow(&mut branch, chosen.term());
                self.conditions.narrow(&mut point, &chosen.term().negated());
            }
            self.follow(&at, branch, next, guard);
        }
        last.into_iter()
            .zip([point])
            .for_each(|((next, guard), point)| self.follow(&at, point, next, guard));
    }

    fn note_overlaps(&mut self, point: &Point, moves: &[Move], guards: &[Term]) {
        let mut by_decision: OrderedMap<ElementId, Vec<Term>> = OrderedMap::default();
        for (next, guard) in moves.iter().zip(guards) {
            let step = &self.net.transitions[next.step];
            if step.branch().is_some_and(|branch| branch.formal) {
                by_decision.entry(step.element).or_default().push(guard.clone());
            }
        }
        let safe = self.summary.safe.clone();
        let both_open = |(element, guards): (_, Vec<Term>)| {
            (element, Term::and([point.reach.clone(), safe.clone(), overlap(&guards)]))
        };
        self.summary.overlaps.extend(by_decision.into_iter().map(both_open));
    }

    fn follow(&mut self, at: &Term, mut point: Point, passing: &'g Move, guard: Term) {
        self.conditions.narrow(&mut point, &guard);
        let (step, taken) = (&self.net.transitions[passing.step], point.reach.clone());
        if let Some(doubt) = &step.doubt {
            self.summary.sure =
                self.summary.sure.both(&taken.both(&point.at(&doubt.when)).negated());
        }
        if let Some(terms) = self.watched.and_then(|watched| watched.get(&passing.step)) {
            let values = terms.iter().map(|term| (term.clone(), point.at(term))).collect();
            let happens = taken.both(&self.summary.safe);
            self.summary.sightings.push(Sighting { step: passing.step, happens, values });
        }
        let shut_as_else = point.at(&self.net.shut_as_else(passing.step));
        let choices = step
            .statements
            .iter()
            .filter_map(|statement| self.perform(&mut point, passing.step, statement))
            .collect();
        self.summary.visits.push(Visit {
            passing,
            at: at.clone(),
            guard,
            shut_as_else,
            taken,
            choices,
        });
        if !point.reach.is(false) {
            self.pending.entry(passing.to).or_default().push(point);
        }
    }

    fn perform(
        &mut self,
        point: &mut Point,
        step: TransitionId,
        statement: &Statement,
    ) -> Option<Choice> {
        let fresh = &mut |var: &Var| self.symbols.like(var);
        let effect = perform(statement, point, &mut self.symbols.definedness(), fresh);
        match effect {
            Effect::Needs(needed) => {
                self.require(point, Hazard::Step, &needed);
                None
            }
            Effect::Chooses { choice, promised, is_constrained } => {
                self.summary.open.extend(choice.symbols.iter().cloned());
                // A contract that nothing meets would end every run here, and so prove anything.
                if is_constrained {
                    let is_met = Term::exists(&choice.symbols, &promised);
                    self.require(point, Hazard::Contract(step), &is_met);
                }
                self.conditions.narrow(point, &promised);
                Some(choice)
            }
        }
    }
}
