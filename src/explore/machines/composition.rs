//! The moves of a whole system. A state is a row: a component for each column, and then the knowledge.
#![expect(clippy::indexing_slicing, reason = "columns and ids come only from the tables")]

use super::components::{ComponentId, Components, MoveId, Options, Posted};
use super::reduction::{ALL, BEYOND, Columns, Stance, bit, closure, smallest};
use super::steps::{KnowledgeId, LocalId, Steps};
use super::tracking::Home;
use super::view::{Links, Others, View};
use crate::base::{Id, Table};
use crate::explore::facts::Inquiry;
use crate::logic::{Map, OrderedSet, Term};
use crate::program::machines::{Atom, Ensemble, InstanceId};
use crate::system::machines::{Configuration, Phase, Plan};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Move(MoveId),
    /// Keeps some of the values that the state stands for. The node's other edges keep the rest.
    Assume,
}

/// Why a move leads to no state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Halt,
    /// The queue of this column is full.
    Full(usize),
}

/// A component's options, in the form that the search reads for every state.
#[derive(Clone, Copy, Default)]
struct Profile {
    kind: Kind,
    first: u32,
    end: u32,
    /// How many of its moves `--outside quiet` does not hold back.
    inner: u32,
    needs: Columns,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Unknown,
    Ready,
    Broken,
    /// On the condition at `first`.
    Depends,
    NeedsKnowledge,
}

pub struct Composition<'a> {
    pub components: Components<'a>,
    pub view: View,
    /// For each column, whether its faults are judged here.
    pub interior: Vec<bool>,
    senders: Vec<Columns>,
    sharers: Vec<Columns>,
    is_mortal: Vec<bool>,
    /// For each column, those that it sends to or shares variables with.
    pub affected: Vec<Vec<usize>>,
    /// Absent if no moves are left out. Else for each column, whether its queue may fill.
    pub crowded: Option<Vec<bool>>,
    /// The columns from which no stubborn set grows, since one did so round a cycle.
    pub selfish: Vec<bool>,
    profiles: Vec<Vec<Profile>>,
    informed: Map<(usize, ComponentId, KnowledgeId), Profile>,
    current: Vec<Profile>,
    pub(super) conditions: OrderedSet<Term>,
    splits: Map<(KnowledgeId, usize), [KnowledgeId; 2]>,
    /// For each atom that is a formula: the condition that it is true, and its column unless it is about the knowledge.
    pub(super) formulas: Vec<Option<(Term, Option<usize>)>>,
    pub(super) truths: Map<(usize, usize), Result<bool, usize>>,
    has_payloads: bool,
    dropped: Map<(KnowledgeId, usize, usize), KnowledgeId>,
}

impl<'a> Composition<'a> {
    pub fn new(
        ensemble: &'a Ensemble,
        plans: &'a Table<InstanceId, Plan<'a>>,
        links: &Links,
        view: View,
        inquiry: &'a mut Inquiry,
    ) -> Self {
        let plans: Vec<&Plan> = match view.others {
            Others::Free => view.members.iter().map(|&id| &plans[id]).collect(),
            Others::Frozen => plans.rows().collect(),
        };
        let mut steps = Steps::new(plans.clone(), ensemble, links, &view, inquiry);
        let setting = &mut steps.setting;
        let foreign = |plan: &&Plan| {
            let sent =
                links.sent[plan.id].iter().filter(|(from, _)| !setting.columns.contains_key(from));
            sent.map(|(_, event)| *event).collect::<OrderedSet<_>>().into_iter().collect()
        };
        let foreign = plans.iter().map(foreign).collect();
        let senders = |plan: &&Plan| {
            let columns = links.senders[plan.id].iter().filter_map(|id| setting.columns.get(id));
            columns.fold(0, |all, &column| all | bit(column))
        };
        let senders = plans.iter().map(senders).collect();
        let all_sharers = links
            .sharers
            .iter()
            .filter_map(|id| setting.columns.get(id))
            .fold(0, |all, &own| all | bit(own));
        let sharers = plans
            .iter()
            .map(|plan| if links.sharers.contains(&plan.id) { all_sharers } else { 0 })
            .collect();
        let mut affected = vec![Vec::new(); plans.len()];
        for (column, plan) in plans.iter().enumerate() {
            let sharers = if links.sharers.contains(&plan.id) { &links.sharers[..] } else { &[] };
            for from in links.senders[plan.id]
                .iter()
                .chain(sharers)
                .filter_map(|id| setting.columns.get(id))
            {
                affected[*from].push(column);
            }
        }
        let formula = |atom: &Atom| {
            let Atom::Holds(term) = atom else { return None };
            let term = setting.definedness.gives(term, true);
            let is_own = |var: &_| matches!(setting.tracking.homes.get(var), Some(Home::Own(_)));
            let var = term.vars().into_iter().find(is_own);
            let has_it =
                |own: &(Vec<(_, _)>, _)| own.0.iter().any(|(own, _)| Some(own) == var.as_ref());
            Some((term, setting.tracking.own.iter().position(has_it)))
        };
        let formulas = view.atoms.iter().map(formula).collect();
        let has_payloads = plans.iter().enumerate().any(|(column, plan)| {
            links.sent[plan.id].iter().any(|(from, event)| {
                steps.setting.columns.contains_key(from) && steps.payload(column, *event) > 0
            })
        });
        Self {
            components: Components::new(
                steps,
                foreign,
                plans.iter().map(|plan| !view.has(plan.id)).collect(),
            ),
            interior: plans.iter().map(|plan| view.is_interior(plan.id, links)).collect(),
            view,
            senders,
            sharers,
            affected,
            is_mortal: plans.iter().map(|plan| links.is_mortal[plan.id]).collect(),
            crowded: None,
            selfish: vec![false; plans.len()],
            profiles: vec![Vec::new(); plans.len()],
            informed: Map::default(),
            current: vec![Profile::default(); plans.len()],
            conditions: OrderedSet::default(),
            splits: Map::default(),
            formulas,
            truths: Map::default(),
            has_payloads,
            dropped: Map::default(),
        }
    }

    pub fn width(&self) -> usize {
        self.current.len()
    }

    pub fn has_knowledge(&self) -> bool {
        self.has_payloads || !self.components.steps.setting.tracking.common.is_empty()
    }

    pub fn has_splits(&self) -> bool {
        !self.splits.is_empty()
    }

    pub fn start(&mut self) -> Vec<u32> {
        let mut row = Vec::new();
        for column in 0..self.width() {
            let phase = Configuration::first(self.components.steps.plan(column)).phase;
            row.push(self.components.fresh(column, phase).index() as u32);
        }
        if self.has_knowledge() {
            let steps = &mut self.components.steps;
            row.push(steps.stored(steps.first_knowledge().0, true).index() as u32);
        }
        row
    }

    pub fn knowledge(&self, row: &[u32]) -> Option<KnowledgeId> {
        row.get(self.width()).map(|&id| KnowledgeId::new(id as usize))
    }

    pub fn local(&self, row: &[u32], column: usize) -> LocalId {
        self.components.parts(column, ComponentId::new(row[column] as usize)).0
    }

    pub fn configuration(&self, row: &[u32], column: usize) -> &Configuration {
        self.components.steps.configuration(self.local(row, column))
    }

    pub fn has_started(&self, row: &[u32]) -> bool {
        (0..self.width()).all(|column| self.configuration(row, column).phase != Phase::Starting)
    }

    #[cold]
    fn profile(
        &mut self,
        column: usize,
        component: ComponentId,
        knowledge: Option<KnowledgeId>,
    ) -> Profile {
        let (moves, is_settled, is_broken) =
            match self.components.options(column, component, knowledge) {
                Options::Moves { moves, is_settled, is_broken } => (moves, is_settled, is_broken),
                Options::NeedKnowledge => {
                    return Profile { kind: Kind::NeedsKnowledge, ..Profile::default() };
                }
                Options::Depend(condition) => {
                    let first = self.conditions.insert_full(condition).0 as u32;
                    return Profile { kind: Kind::Depends, first, ..Profile::default() };
                }
            };
        let inner =
            moves.clone().filter(|&id| !self.components.moves[MoveId::new(id)].is_outside).count();
        let needs = if self.crowded.is_some() {
            self.needs(column, component, moves.clone(), is_settled)
        } else {
            0
        };
        let kind = if is_broken { Kind::Broken } else { Kind::Ready };
        Profile {
            kind,
            first: moves.start as u32,
            end: moves.end as u32,
            inner: inner as u32,
            needs,
        }
    }

    fn needs(
        &mut self,
        column: usize,
        component: ComponentId,
        moves: std::ops::Range<usize>,
        is_settled: bool,
    ) -> Columns {
        let is_crowded = self.crowded.as_ref().is_some_and(|all| all[column]);
        let mut needs =
            if is_settled && !self.is_mortal[column] { 0 } else { self.senders[column] };
        needs |= self.sharers[column];
        for id in moves.map(MoveId::new) {
            let (own, steps) = (self.components.moves[id], &self.components.steps);
            let outcome = &steps.outcomes[own.outcome];
            if is_crowded
                && (outcome.start.message.is_some() || steps.configuration(outcome.local).is_gone())
            {
                needs |= self.senders[column];
            }
            for &(to, _) in &outcome.posts {
                needs |= self.senders[to] | if self.is_mortal[to] { bit(to) } else { 0 };
            }
            if self.is_visible(column, component, id) {
                needs |= BEYOND;
            }
        }
        if bit(column) == BEYOND { needs } else { needs & !bit(column) }
    }

    /// Looks up what each instance can do. Gives the condition that the state must first be split on, if any.
    #[inline]
    fn survey(&mut self, row: &[u32]) -> Option<usize> {
        let mut open = None;
        if let Some(knowledge) = self.knowledge(row)
            && let Some(condition) = self.components.steps.simplifying.get(&knowledge)
        {
            return Some(self.conditions.insert_full(condition.clone()).0);
        }
        for column in 0..self.width() {
            let at = row[column] as usize;
            let mut profile = self.profiles[column].get(at).copied().unwrap_or_default();
            if profile.kind != Kind::Ready {
                profile = self.rare_profile(row, column, profile);
                open = open.or((profile.kind == Kind::Depends).then_some(profile.first as usize));
            }
            self.current[column] = profile;
        }
        if self.has_knowledge() {
            open = open
                .or_else(|| (0..self.view.atoms.len()).find_map(|at| self.truth(row, at).err()));
        }
        open
    }

    fn rare_profile(&mut self, row: &[u32], column: usize, mut profile: Profile) -> Profile {
        let component = ComponentId::new(row[column] as usize);
        if profile.kind == Kind::Unknown {
            profile = self.profile(column, component, None);
            let known = &mut self.profiles[column];
            known.resize(known.len().max(component.index() + 1), Profile::default());
            known[component.index()] = profile;
        }
        let Some(knowledge) = self.knowledge(row).filter(|_| profile.kind == Kind::NeedsKnowledge)
        else {
            return profile;
        };
        if let Some(known) = self.informed.get(&(column, component, knowledge)) {
            return *known;
        }
        profile = self.profile(column, component, Some(knowledge));
        *self.informed.entry((column, component, knowledge)).or_insert(profile)
    }

    /// Adds the successors of `row` to `rows`, and tells `visit` of each edge, with why it leads to none, if so.
    /// `tag` is what this gave for the node before, if it is to give the same edges again.
    #[inline]
    pub fn expand(
        &mut self,
        row: &[u32],
        tag: Option<u16>,
        rows: &mut Vec<u32>,
        mut visit: impl FnMut(&mut Components, Edge, Option<Stop>),
    ) -> u16 {
        if let Some((condition, knowledge)) = self.survey(row).zip(self.knowledge(row)) {
            for half in self.halves(knowledge, condition) {
                rows.extend(row[..self.width()].iter().copied().chain([half.index() as u32]));
                visit(&mut self.components, Edge::Assume, None);
            }
            return ALL;
        }
        let holds_back = self.view.quiet && self.current.iter().any(|own| own.inner > 0);
        let first = self
            .current
            .iter()
            .position(|own| own.kind == Kind::Broken)
            .map(|column| (column, u32::MAX));
        if let Some((column, most)) = first.or_else(|| self.frozen_starter(row)) {
            self.make_moves(row, column, false, most, rows, &mut visit);
            return ALL;
        }
        let stance = |column: usize| {
            let Profile { first, end, inner, needs, .. } = self.current[column];
            Stance { needs, moves: if holds_back { inner } else { end - first } }
        };
        let set = match tag {
            _ if self.crowded.is_none() || self.view.quiet && !holds_back => None,
            None => smallest(
                stance,
                (0..self.width().min(ALL.into())).filter(|&key| !self.selfish[key]),
            ),
            Some(ALL) => None,
            Some(key) => closure(stance, key.into(), BEYOND).map(|others| (key.into(), others)),
        };
        let is_chosen =
            |column| set.is_none_or(|(key, others)| column == key || others & bit(column) != 0);
        // A move that stops the run must not keep the others from being tried.
        let mut stops = false;
        for chosen in [true, false] {
            for column in (0..self.width()).filter(|&column| is_chosen(column) == chosen) {
                if self.current[column].first < self.current[column].end
                    && !self.components.frozen[column]
                {
                    stops |= self.make_moves(row, column, holds_back, u32::MAX, rows, &mut visit);
                }
            }
            if !stops {
                break;
            }
        }
        set.map_or(ALL, |(key, _)| key as u16)
    }

    /// An instance that only starts does so before all else, and in one way.
    fn frozen_starter(&self, row: &[u32]) -> Option<(usize, u32)> {
        if self.view.others == Others::Free || self.view.members.len() == self.width() {
            return None;
        }
        let waits = |&column: &usize| {
            self.current[column].inner > 0
                && self.configuration(row, column).phase == Phase::Starting
                && self.components.frozen[column]
        };
        (0..self.width()).find(waits).map(|column| (column, 1))
    }

    /// How many moves there are in `row`, without making them.
    pub fn count_moves(&mut self, row: &[u32]) -> u32 {
        if self.survey(row).is_some() {
            1
        } else {
            self.current.iter().map(|own| own.end - own.first).sum()
        }
    }

    /// Whether the instance had a move in the state that was expanded last.
    pub fn could_move(&self, column: usize) -> bool {
        let Profile { first, end, inner, .. } = self.current[column];
        if self.view.quiet && self.current.iter().any(|own| own.inner > 0) {
            inner > 0
        } else {
            first < end
        }
    }

    /// Gives whether one of them stops the run.
    #[inline]
    fn make_moves(
        &mut self,
        row: &[u32],
        column: usize,
        holds_back: bool,
        most: u32,
        rows: &mut Vec<u32>,
        visit: &mut impl FnMut(&mut Components, Edge, Option<Stop>),
    ) -> bool {
        let (Profile { first, end, .. }, mut stops) = (self.current[column], false);
        for id in (first..end.min(first.saturating_add(most))).map(|id| MoveId::new(id as usize)) {
            let own = self.components.moves[id];
            if holds_back && own.is_outside {
                continue;
            }
            let at = rows.len();
            rows.extend_from_slice(row);
            let next = &mut rows[at..];
            next[column] = own.next.index() as u32;
            if let Some(knowledge) = own.knowledge {
                next[self.width()] = knowledge.index() as u32;
            }
            let mut stop =
                own.halts.then_some(Stop::Halt).or(own.overfills.then_some(Stop::Full(column)));
            for post in own.posts.0..own.posts.1 {
                let (to, post) = self.components.posts[post as usize];
                let (to, before) = (to as usize, ComponentId::new(next[to as usize] as usize));
                let Posted::To(after) = self.components.post(to, before, post) else {
                    stop = Some(Stop::Full(to));
                    break;
                };
                next[to] = after.index() as u32;
                if self.has_payloads && !own.halts {
                    self.drop_payloads(next, to, before, Some(post));
                }
            }
            if stop.is_some() {
                rows.truncate(at);
            } else if self.has_payloads && self.configuration(next, column).is_gone() {
                self.drop_payloads(next, column, own.next, None);
            }
            stops |= stop.is_some();
            visit(&mut self.components, Edge::Move(id), stop);
        }
        stops
    }

    /// Takes the arguments of the messages that `column` has just dropped out of the knowledge. Without a `post`, of all.
    fn drop_payloads(
        &mut self,
        row: &mut [u32],
        column: usize,
        before: ComponentId,
        post: Option<super::steps::PostId>,
    ) {
        let Some(knowledge) =
            self.knowledge(row).filter(|_| self.configuration(row, column).is_gone())
        else {
            return;
        };
        let waiting = self.components.payload(column, self.components.parts(column, before).1);
        let count =
            post.map_or(usize::MAX, |post| waiting + self.components.payload(column, &[post]));
        let steps = &mut self.components.steps;
        let rest = self.dropped.entry((knowledge, column, count)).or_insert_with(|| {
            let mut rest = steps.knowledge[knowledge].clone();
            let count = count.min(rest.payloads[column].len());
            rest.payloads[column].drain(..count);
            steps.stored(rest, false)
        });
        row[self.current.len()] = rest.index() as u32;
    }

    fn halves(&mut self, knowledge: KnowledgeId, condition: usize) -> [KnowledgeId; 2] {
        let (steps, fact) = (&mut self.components.steps, &self.conditions[condition]);
        *self.splits.entry((knowledge, condition)).or_insert_with(|| {
            [fact.negated(), fact.clone()].map(|fact| {
                let mut half = steps.knowledge[knowledge].clone();
                half.apply(&fact);
                half.facts.extend(fact.conjuncts());
                let half = steps.stored(half, false);
                // The solver cannot tell that the half has the fact, so that no move would ever be made.
                steps.is_blind |= half == knowledge;
                half
            })
        })
    }
}
