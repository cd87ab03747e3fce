//! One version cut into legs: all that it can do from one point to its next step, as formulas.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::reduction::graph_of;
use super::steps::Labels;
use super::unfolding::fault_class;
use super::versions::Version;
use crate::base::Table;
use crate::logic::{
    Definedness, Linear, Map, OrderedMap, OrderedSet, Set, Stage, Symbol, Term, Type, Var,
};
use crate::outcome::{Code, Side};
use crate::program::Statement;
use crate::solver::Prover;
use crate::symbolic::{Conditions, ControlGraph, Effect, Move, Point, StateId, Valuation, perform};
use crate::system::{Net, Transition};

/// The runs with different values that may be at one point of a leg.
const MOST_LINES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spot {
    At(StateId),
    Failed(Code),
}

/// What ends a leg.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Sight {
    Ends,
    Fails(Code),
    /// The head of a loop that can go round without a step.
    Repeats,
    Step {
        key: String,
        /// The symbols for the values that it reads, which both versions share.
        reads: Vec<Var>,
        /// Whether it may change any variable.
        is_open: bool,
    },
}

pub struct Leg {
    pub sight: Sight,
    pub to: Option<Spot>,
    /// When it is taken, and the values after it, over the names of the product.
    pub point: Point,
    /// No two legs of one line are taken from the same values.
    pub line: usize,
}

pub struct Legs<'v> {
    pub version: &'v Version<'v>,
    pub graph: ControlGraph,
    labels: Labels,
    /// What the product calls each variable, flag and initial value.
    pub names: Map<Var, Term>,
    heads: Set<StateId>,
    /// Rises along each move that is no step and leads to no head.
    rank: Table<StateId, usize>,
    known: Map<Spot, Rc<Vec<Leg>>>,
}

/// Whether two terms are one, or sums of the same in another order.
fn is_equal(a: &Term, b: &Term) -> bool {
    let is_sum = a.ty().is_numeric() && b.ty().is_numeric();
    a == b
        || is_sum && Linear::difference(a, b).as_constant().is_some_and(num_traits::Zero::is_zero)
}

fn names_of(version: &Version, side: Side) -> Map<Var, Term> {
    let net = &version.net;
    let steps = net.transitions.rows();
    let notes = net.annotations.iter().map(|note| &note.term);
    let read = Term::subterms(steps.clone().flat_map(Transition::terms).chain(notes));
    let vars = (read.into_iter().filter_map(Term::as_var))
        .chain(steps.flat_map(Transition::written).cloned())
        .chain(net.variables.iter().map(|(var, _)| var.clone()))
        .chain(net.initial_values().into_keys())
        .chain(version.inputs.keys().cloned());
    let mut names = Map::default();
    for var in vars.map(|var| var.flagged().unwrap_or(var)) {
        let own = var.symbol();
        let scope = 2 * own.scope + 1 + side as u32;
        let named = |name: &str, ty| {
            Var::of(Symbol { name: name.into(), scope, optional: false, ..own.clone() }, ty)
                .term()
                .clone()
        };
        let (value, flag) = match version.inputs.get(&var) {
            Some(shared) => (shared.term().clone(), shared.has_value()),
            None => (named(&own.name, var.ty()), named(&format!("{} set", own.name), &Type::Bool)),
        };
        names.extend(var.flag().map(|own| (own, flag)));
        names.insert(var, value);
    }
    names
}

impl<'v> Legs<'v> {
    /// `None` if it has too many states. For `only_results`, no action is a step, and prose changes nothing.
    pub fn new(
        version: &'v Version<'v>,
        side: Side,
        only_results: bool,
        prover: &mut Prover,
    ) -> Option<Self> {
        let counts = |step| !only_results || version.net.transitions[step].branch().is_some();
        let labels = version
            .labels
            .iter()
            .map(|(step, label)| label.clone().filter(|_| counts(step)))
            .collect();
        let graph = graph_of(version, &labels, only_results, prover)?;
        let rank = Table::filled(graph.states.len(), 0);
        let names = names_of(version, side);
        let mut this = Self {
            version,
            graph,
            labels,
            names,
            heads: Set::default(),
            rank,
            known: Map::default(),
        };
        this.find_heads();
        Some(this)
    }

    fn net(&self) -> &'v Net {
        &self.version.net
    }

    /// Depth first over the moves that need not be steps. One that leads back marks a head.
    fn find_heads(&mut self) {
        let always_reads =
            |own: &Statement| matches!(own, Statement::Choose { skip, .. } if skip.is(false));
        let (version, labels, states) = (self.version, &self.labels, &self.graph.states);
        let is_silent = |next: &&Move| {
            labels[next.step].is_none()
                && !version.net.transitions[next.step].statements.iter().any(always_reads)
        };
        let reached = crate::base::closure([self.graph.start], |state| {
            states[state].moves.iter().map(|next| next.to)
        });
        let (mut is_open, mut left) = (Map::default(), states.len());
        for root in reached {
            let mut path = Vec::new();
            if let std::collections::hash_map::Entry::Vacant(entry) = is_open.entry(root) {
                entry.insert(true);
                path.push((root, states[root].moves.iter()));
            }
            while let Some((state, moves)) = path.last_mut() {
                match moves.find(is_silent).map(|next| (next.to, is_open.get(&next.to).copied())) {
                    None => {
                        left -= 1;
                        self.rank[*state] = left;
                        is_open.insert(*state, false);
                        path.pop();
                    }
                    Some((to, Some(true))) => _ = self.heads.insert(to),
                    Some((_, Some(false))) => {}
                    Some((to, None)) => {
                        is_open.insert(to, true);
                        path.push((to, states[to].moves.iter()));
                    }
                }
            }
        }
    }

    pub fn silent_loops(&self) -> usize {
        self.heads.len()
    }

    /// The ids of the nodes at which tokens wait.
    pub fn waits_at(&self, spot: Option<Spot>) -> OrderedSet<&'v str> {
        let (net, Some(Spot::At(state))) = (self.net(), spot) else { return OrderedSet::default() };
        self.graph.states[state]
            .marking
            .places()
            .map(|place| net.elements[net.places[place].before].id.as_str())
            .collect()
    }

    /// `None` if free choices give too many.
    pub fn from(&mut self, spot: Spot) -> Option<Rc<Vec<Leg>>> {
        if !self.known.contains_key(&spot) {
            let legs = Walk::new(self).all_from(spot)?;
            self.known.insert(spot, Rc::new(legs));
        }
        self.known.get(&spot).cloned()
    }
}

struct Walk<'l> {
    legs: &'l Legs<'l>,
    conditions: Conditions,
    reading: Definedness,
    /// By rank, and then by line.
    pending: BTreeMap<(usize, StateId), OrderedMap<usize, Vec<Point>>>,
    done: OrderedMap<(Sight, Option<Spot>), OrderedMap<usize, Vec<Point>>>,
    lines: usize,
}

/// What a move has read so far.
#[derive(Clone)]
struct Passage<'m> {
    next: &'m Move,
    line: usize,
    reads: Vec<Var>,
    has_read: Term,
}

impl<'l> Walk<'l> {
    fn new(legs: &'l Legs<'l>) -> Self {
        let (conditions, reading, pending, done) = Default::default();
        Self { legs, conditions, reading, pending, done, lines: 0 }
    }

    fn all_from(mut self, spot: Spot) -> Option<Vec<Leg>> {
        let start = self.conditions.root(self.legs.names.clone());
        match spot {
            Spot::At(state) => self.leave(state, 0, start),
            Spot::Failed(code) => self.finish(Sight::Fails(code), None, 0, start),
        }
        while let Some(((_, state), lines)) = self.pending.pop_first() {
            self.merged(lines)?
                .into_iter()
                .for_each(|(line, point)| self.leave(state, line, point));
        }
        let mut legs = Vec::new();
        for ((sight, to), lines) in std::mem::take(&mut self.done) {
            let leg = |(line, point)| Leg { sight: sight.clone(), to, point, line };
            legs.extend(self.merged(lines)?.into_iter().map(leg));
        }
        Some(legs)
    }

    /// One point for each line, and one for lines that have come to the same values.
    fn merged(&mut self, lines: OrderedMap<usize, Vec<Point>>) -> Option<Vec<(usize, Point)>> {
        let mut merged: Vec<(usize, Point)> = Vec::new();
        for (line, points) in lines {
            let point = self.conditions.merge(points)?;
            let is_alike = |other: &Point| {
                point
                    .changed()
                    .chain(other.changed())
                    .all(|(var, _)| is_equal(&point.value(var), &other.value(var)))
            };
            match merged.iter_mut().find(|(_, other)| is_alike(other)) {
                Some(known) => {
                    *known = (self.new_line(), self.conditions.merge(vec![known.1.clone(), point])?)
                }
                None => merged.push((line, point)),
            }
        }
        (merged.len() <= MOST_LINES).then_some(merged)
    }

    fn new_line(&mut self) -> usize {
        self.lines += 1;
        self.lines
    }

    fn finish(&mut self, sight: Sight, to: Option<Spot>, line: usize, point: Point) {
        if !point.reach.is(false) {
            self.done.entry((sight, to)).or_default().entry(line).or_default().push(point);
        }
    }

    /// Narrows `point` to where `holds`, and gives the rest.
    fn split(&mut self, point: &mut Point, holds: &Term) -> Option<Point> {
        let mut rest = (!holds.is(true)).then(|| point.clone())?;
        self.conditions.narrow(&mut rest, &holds.negated());
        self.conditions.narrow(point, holds);
        Some(rest)
    }

    fn leave(&mut self, id: StateId, line: usize, mut point: Point) {
        let (net, state) = (self.legs.net(), &self.legs.graph.states[id]);
        if net.has_ended(&state.marking) {
            return self.finish(Sight::Ends, None, line, point);
        }
        let defined = Term::and(
            state.guarded.iter().map(|&step| self.reading.defined(&net.transitions[step].guard)),
        );
        let ways_on = state.moves.iter().filter(|next| net.is_way_on(&state.marking, next.step));
        let goes_on = ways_on.map(|next| net.transitions[next.step].guard.clone());
        let goes_on = Term::or(goes_on.chain([Term::bool(state.total)]));
        for (holds, code) in [(defined, Code::Undefined), (goes_on, Code::Deadlock)] {
            let holds = point.at(&holds);
            let failed = self.split(&mut point, &holds);
            failed.into_iter().for_each(|rest| self.finish(Sight::Fails(code), None, line, rest));
        }
        for next in &state.moves {
            let line =
                if state.exclusive || state.moves.len() == 1 { line } else { self.new_line() };
            let mut branch = point.clone();
            self.conditions.narrow(&mut branch, &point.at(&net.transitions[next.step].guard));
            self.pass(
                Passage { next, line, reads: Vec::new(), has_read: Term::bool(false) },
                branch,
            );
        }
    }

    fn pass(&mut self, mut passage: Passage, mut point: Point) {
        for statement in &self.legs.net().transitions[passage.next.step].statements {
            let mut code = Code::Undefined;
            if let Statement::Require { code: own, condition, .. } = statement {
                code = fault_class(*own);
                if code != Code::CallPrecondition {
                    let defined = point.at(&self.reading.defined(condition));
                    let failed = self.split(&mut point, &defined);
                    failed.into_iter().for_each(|rest| {
                        self.arrive(&passage, Spot::Failed(Code::Undefined), rest)
                    });
                }
            }
            let types = match statement {
                Statement::Choose { vars, .. } => vars.as_slice(),
                _ => &[],
            };
            let mut types = types.iter();
            let mut fresh = |var: &Var| {
                let ty = types.next().map_or(var.ty(), |(_, ty)| ty);
                let read = Var::new(&format!("read {}", passage.reads.len()), ty, Stage::Current);
                passage.reads.push(read.clone());
                read
            };
            match perform(statement, &mut point, &mut self.reading, &mut fresh) {
                Effect::Needs(needed) => {
                    let failed = self.split(&mut point, &needed);
                    failed
                        .into_iter()
                        .for_each(|rest| self.arrive(&passage, Spot::Failed(code), rest));
                }
                Effect::Chooses { choice, promised, .. } => {
                    self.conditions.narrow(&mut point, &Term::or([choice.skip.clone(), promised]));
                    passage.has_read = Term::or([passage.has_read.clone(), choice.skip.negated()]);
                }
            }
        }
        self.arrive(&passage, Spot::At(passage.next.to), point);
    }

    fn arrive(&mut self, passage: &Passage, to: Spot, mut point: Point) {
        let Passage { next, line, reads, has_read } = passage;
        let label = &self.legs.labels[next.step];
        let is_step = Term::or([Term::bool(label.is_some()), has_read.clone()]);
        let silent = self.split(&mut point, &is_step);
        let key = label.as_ref().map(|label| label.key.clone()).unwrap_or_default();
        let is_open = self.legs.net().is_unexplained(next.step);
        self.finish(Sight::Step { key, reads: reads.clone(), is_open }, Some(to), *line, point);
        let Some(point) = silent.filter(|point| !point.reach.is(false)) else { return };
        match to {
            Spot::Failed(code) => self.finish(Sight::Fails(code), None, *line, point),
            Spot::At(state) if self.legs.heads.contains(&state) => {
                self.finish(Sight::Repeats, Some(to), *line, point)
            }
            Spot::At(state) => {
                let lines = self.pending.entry((self.legs.rank[state], state)).or_default();
                lines.entry(*line).or_default().push(point);
            }
        }
    }
}
