//! The graph of a focus: it has every run of the set, and may have more.

use fixedbitset::FixedBitSet;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::focus::{Focus, Letters, Setting};
use crate::base::{Id, Interned, id};
use crate::exec::History;
use crate::explore::ctl::Firmness;
use crate::explore::kripke::Kripke;
use crate::logic::{Map, OrderedSet};
use crate::model::use_case::{CaseId, MarkId, Point, StepId};
use crate::program::Letter;
use crate::system::use_cases::{Cases, Lack, Next, Place, cases_in, open_ways};

id!(KnownId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Start(CaseId),
    /// Leaves a step, or a choice by this way.
    GoOn(usize),
    /// A use case that is not open starts, and ends.
    Enter,
    Leave,
    /// One that is not open has given a mark this value.
    Change(MarkId, bool),
    /// One that is not open ends the whole run, or never ends.
    Stop,
    Finish,
    /// Leads to the step with this index of the run that the graph begins with.
    Recall(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub act: Act,
    pub firmness: Firmness,
    /// What keeps it from being firm.
    pub lack: Option<Lack>,
}

impl Move {
    fn new(act: Act, lack: Option<Lack>) -> Self {
        Self { act, lack, firmness: lack.map_or(Firmness::Firm, |_| Firmness::Doubtful) }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Situation {
    /// `None` is a step of a use case that is not open.
    pub at: Option<Next>,
    /// A bit for each tracked use case that has started, and then one for each mark that is set.
    known: KnownId,
}

pub struct Space {
    pub kripke: Kripke<Move>,
    /// That of each node, in order. The steps of a run that it begins with come after them.
    pub situations: OrderedSet<Situation>,
}

pub struct Search<'a> {
    setting: Setting<'a>,
    focus: &'a Focus,
    letters: &'a Letters,
    /// The members that are not tracked, and that have not run before the graph begins.
    untracked: Cases,
    open: Cases,
    /// The tracked ones with their bits, each after its predecessors.
    in_order: Vec<(usize, CaseId)>,
    /// For each followed mark and value, the members that are not open and may give it that, if any.
    changes: Vec<(usize, MarkId, bool, Cases)>,
    /// Those that are open or change a followed mark.
    noticed: Cases,
    /// For an open use case, the bits of the marks that no other has.
    private: Map<CaseId, Vec<usize>>,
    known: Interned<KnownId, FixedBitSet>,
    situations: OrderedSet<Situation>,
    graph: DiGraph<Option<Letter>, Option<Move>>,
    pub work: usize,
}

impl<'a> Search<'a> {
    pub fn new(setting: Setting<'a>, focus: &'a Focus, letters: &'a Letters) -> Self {
        let (mut untracked, mut open) = (setting.schedule.members.clone(), setting.schedule.none());
        focus.tracked.iter().for_each(|case| untracked.remove(case.index()));
        open.extend(focus.open.iter().map(|case| case.index()));
        let (mut private, mut changes) = (Map::<_, Vec<_>>::default(), Vec::new());
        let mut noticed = open.clone();
        let in_order = setting.schedule.in_order(&(&setting.schedule.members ^ &untracked));
        let bit = |case| Some((focus.tracked.get_index_of(&case)?, case));
        let in_order = in_order.into_iter().filter_map(bit).collect();
        for (&mark, bit) in focus.marks.iter().zip(focus.tracked.len()..) {
            if let Some(owner) = setting.owner(mark) {
                private.entry(owner).or_default().push(bit);
            }
            for value in [true, false] {
                let writers = setting.footprints.writers(mark, value).iter().map(|own| own.index());
                let mut closed = writers.filter(|&own| untracked[own] && !open[own]).peekable();
                if closed.peek().is_some() {
                    let mut cases = setting.schedule.none();
                    cases.extend(closed);
                    noticed.union_with(&cases);
                    changes.push((bit, mark, value, cases));
                }
            }
        }
        Self {
            setting,
            focus,
            letters,
            untracked,
            open,
            in_order,
            changes,
            noticed,
            private,
            known: Interned::default(),
            situations: OrderedSet::default(),
            graph: DiGraph::new(),
            work: focus.size(),
        }
    }

    fn bits(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.focus.tracked.len() + self.focus.marks.len())
    }

    /// All that can happen from the start, unless that takes more than `budget` work.
    pub fn at_start(&mut self, budget: usize) -> Option<Space> {
        let known = self.known.id(self.bits());
        self.node(Some(Next::Scheduler), known);
        self.grow(budget).then(|| self.finished(&[]))
    }

    /// The run `history`, and with a `budget`, all that can happen after it.
    pub fn after(&mut self, history: &History, budget: Option<usize>) -> Option<Space> {
        let (Focus { tracked, marks, .. }, mut bits) = (self.focus, self.bits());
        let started = tracked.iter().map(|case| history.started.contains(case.index()));
        let set = marks.iter().map(|mark| history.marks.contains(mark.index()));
        started.chain(set).enumerate().for_each(|(at, value)| bits.set(at, value));
        self.untracked.difference_with(&history.started);
        let known = self.known.id(bits);
        let root = self.node(Some(history.at.clone()), known);
        let is_at_step = history.at != Next::Over && self.graph[root].is_some();
        let passed = history.steps.iter().take(history.steps.len() - usize::from(is_at_step));
        let passed: Vec<Letter> = passed.map(|own| self.letter(own.step)).collect();
        self.work += passed.len();
        budget.is_none_or(|budget| self.grow(budget)).then(|| self.finished(&passed))
    }

    fn finished(&mut self, passed: &[Letter]) -> Space {
        let mut graph = std::mem::take(&mut self.graph);
        let start = graph.add_node(Some(0));
        let recall = |at| Some(Move::new(Act::Recall(at), None));
        let mut last = start;
        for (at, &letter) in passed.iter().enumerate() {
            let node = graph.add_node(Some(letter));
            graph.add_edge(std::mem::replace(&mut last, node), node, recall(at));
        }
        graph.add_edge(last, Space::root(), recall(passed.len()));
        Space { kripke: Kripke { graph, start }, situations: std::mem::take(&mut self.situations) }
    }

    fn letter(&self, step: StepId) -> Letter {
        self.letters.get(&step).copied().unwrap_or(0)
    }

    fn node(&mut self, at: Option<Next>, known: KnownId) -> NodeIndex {
        let (letter, known) = match &at {
            Some(Next::At(place)) => match self.setting.set.points[place.point] {
                Point::Step(step, _) => (Some(self.letter(step)), known),
                _ => (None, known),
            },
            Some(Next::Scheduler) => (None, known),
            Some(Next::Over) => (Some(0), KnownId::new(0)),
            None => (Some(0), known),
        };
        let (index, is_new) = self.situations.insert_full(Situation { at, known });
        if is_new {
            self.graph.add_node(letter);
        }
        NodeIndex::new(index)
    }

    fn changed(
        &mut self,
        known: KnownId,
        changes: impl IntoIterator<Item = (usize, bool)>,
    ) -> KnownId {
        let mut changes = changes.into_iter().peekable();
        if changes.peek().is_none() {
            return known;
        }
        let mut bits = self.known[known].clone();
        changes.for_each(|(at, value)| bits.set(at, value));
        self.work += bits.len() / 512;
        self.known.id(bits)
    }

    fn grow(&mut self, budget: usize) -> bool {
        let (mut moves, mut at) = (Vec::new(), 0);
        while let Some(Situation { at: place, known }) = self.situations.get_index(at).cloned() {
            let from = NodeIndex::new(at);
            match place {
                Some(Next::At(place)) => self.moves_within(&place, known, &mut moves),
                Some(Next::Scheduler) => self.moves_between(known, &mut moves),
                Some(Next::Over) => drop(self.graph.add_edge(from, from, None)),
                None => {
                    let leave = match self.changes.first() {
                        Some(&(_, mark, ..)) => Move::new(Act::Leave, Some(Lack::Mark(mark))),
                        None => {
                            Move { act: Act::Leave, firmness: Firmness::AfterBlanks, lack: None }
                        }
                    };
                    moves.push((leave, self.node(Some(Next::Scheduler), known)));
                }
            }
            self.work += moves.len();
            if self.work > budget {
                return false;
            }
            // The graph lists the last edge first, and a run reads best along the main scenario.
            for (own, to) in moves.drain(..).rev() {
                self.graph.add_edge(from, to, Some(own));
            }
            at += 1;
        }
        true
    }

    fn moves_within(&mut self, place: &Place, known: KnownId, moves: &mut Vec<(Move, NodeIndex)>) {
        let (Setting { set, readings, conduct, .. }, focus) = (self.setting, self.focus);
        let bit = |mark| Some(focus.tracked.len() + focus.marks.get_index_of(&mark)?);
        let mut go = |search: &mut Self, way, lack, known| {
            if let Some(next) = place.next(set, way) {
                moves.push((Move::new(Act::GoOn(way), lack), search.left(place.case, next, known)));
            }
        };
        match &set.points[place.point] {
            Point::Step(step, _) => {
                let changes = set.steps[*step].marks.iter();
                let changes = changes.filter_map(|&(mark, value)| Some((bit(mark)?, value)));
                let known = self.changed(known, changes);
                go(self, 0, None, known);
            }
            Point::Choice(ways) => {
                let value = |mark| Some(self.known[known].contains(bit(mark)?));
                for (way, lack) in open_ways(ways, &value, readings) {
                    // The survey has seen every state in which a run comes here.
                    match lack.and_then(|_| conduct.ways.get(&place.point)?.get(way)) {
                        Some(standing) if !standing.may_be_open => {}
                        Some(standing) if !standing.may_be_shut => go(self, way, None, known),
                        _ => go(self, way, lack, known),
                    }
                }
            }
            Point::End | Point::Abort => {}
        }
    }

    /// The node `next`. Once `case` has ended, nothing reads its own marks any more.
    fn left(&mut self, case: CaseId, next: Next, known: KnownId) -> NodeIndex {
        let own = self.private.get(&case).filter(|_| next == Next::Scheduler).cloned();
        let known = self.changed(known, own.into_iter().flatten().map(|at| (at, false)));
        self.node(Some(next), known)
    }

    fn moves_between(&mut self, known: KnownId, moves: &mut Vec<(Move, NodeIndex)>) {
        let (Setting { set, schedule, conduct, .. }, focus) = (self.setting, self.focus);
        // In the order of precedence, most are covered by one that has been seen.
        let (mut past, mut waiting, mut due) = (schedule.none(), schedule.none(), Vec::new());
        let has_run = |at| self.known[known].contains(at);
        for &(at, case) in self.in_order.iter().rev() {
            if has_run(at) && !past.contains(case.index()) {
                past.union_with(&schedule.before(case));
            }
        }
        for &(at, case) in &self.in_order {
            if !has_run(at) && !waiting.contains(case.index()) {
                waiting.union_with(&schedule.after(case));
                due.push((at, case));
            }
        }
        // Those that are not tracked, and may not have run yet.
        let mut pending = self.untracked.clone();
        pending.difference_with(&past);
        self.work += focus.open.len() / 64 + pending.len() / 2_000;
        let first = |cases: &Cases| cases_in(cases).next().map(Lack::Case);
        if due.is_empty() {
            let lack = first(&(&pending & &self.open));
            moves.push((Move::new(Act::Finish, lack), self.node(Some(Next::Over), known)));
            if lack.is_none() {
                return;
            }
        }
        for (at, case) in due {
            // These may have to run first. That does no harm if they can, and nobody notices.
            let earlier = &pending & &*schedule.before(case);
            let is_noticed = |own: &CaseId| {
                self.noticed.contains(own.index()) || !conduct.can_complete.contains(own.index())
            };
            let start = match cases_in(&earlier).find(is_noticed) {
                Some(noticed) => Move::new(Act::Start(case), Some(Lack::Case(noticed))),
                None if earlier.is_clear() => Move::new(Act::Start(case), None),
                None => Move {
                    act: Act::Start(case),
                    firmness: Firmness::AfterBlanks,
                    lack: first(&earlier),
                },
            };
            let known = self.changed(known, [(at, true)]);
            moves.push((start, self.left(case, Place::start(set, case), known)));
        }
        pending.difference_with(&waiting);
        for case in cases_in(&(&pending & &self.open)) {
            let start = Move::new(Act::Start(case), Some(Lack::Case(case)));
            moves.push((start, self.left(case, Place::start(set, case), known)));
        }
        pending.difference_with(&self.open);
        let possible = self.changes.iter().filter(|(bit, _, value, writers)| {
            self.known[known].contains(*bit) != *value && !writers.is_disjoint(&pending)
        });
        for (bit, mark, value) in possible.map(|own| (own.0, own.1, own.2)).collect::<Vec<_>>() {
            let known = self.changed(known, [(bit, value)]);
            let change = Move::new(Act::Change(mark, value), Some(Lack::Mark(mark)));
            moves.push((change, self.node(Some(Next::Scheduler), known)));
        }
        if let lack @ Some(_) = first(&(&pending & &conduct.may_stop)) {
            moves.push((Move::new(Act::Stop, lack), self.node(Some(Next::Over), known)));
        }
        if let lack @ Some(_) = first(&pending) {
            moves.push((Move::new(Act::Enter, lack), self.node(None, known)));
        }
    }
}

impl Space {
    /// Where the search began.
    pub fn root() -> NodeIndex {
        NodeIndex::new(0)
    }

    pub fn moves(&self) -> impl Iterator<Item = Move> {
        self.kripke.graph.edge_weights().flatten().copied()
    }

    pub fn place(&self, node: NodeIndex) -> Option<&Next> {
        self.situations.get_index(node.index())?.at.as_ref()
    }

    /// The node that `way` leads to from the start.
    pub fn end_of(&self, way: &[Move]) -> NodeIndex {
        way.iter().fold(self.kripke.start, |node, wanted| {
            let mut edges = self.kripke.graph.edges(node);
            let edge = edges.find(|edge| edge.weight().is_some_and(|own| own.act == wanted.act));
            edge.map_or(node, |edge| edge.target())
        })
    }
}
