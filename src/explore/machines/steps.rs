//! All that an instance can do with one stimulus, worked out once for each of its own states.

use std::ops::Range;

use super::knowledge::{Knowledge, READ, eliminated, symbol};
use super::predicates::{Predicates, Trends};
use super::tracking::Tracking;
use super::view::{Links, View};
use super::ways::{End, ends};
use super::work::{Data, Decision, NEEDS_KNOWLEDGE, Post, Setting, Work};
use crate::base::{Interned, Table, id};
use crate::explore::facts::{Inquiry, connected, symbols};
use crate::logic::{Definedness, Map, Set, Term, Var};
use crate::program::machines::{Ensemble, EventId, InstanceId, PartId, VertexId};
use crate::symbolic::Valuation;
use crate::system::machines::{Configuration, Halt, Handling, Phase, Plan, Stepping, Stimulus};

id!(LocalId);
id!(PostId);
id!(KnowledgeId);
id!(OutcomeId);
id!(ConfigurationId);

/// An instance between two steps, without its queue.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Local {
    pub configuration: ConfigurationId,
    pub values: Vec<Term>,
}

/// A stimulus, and the state that it meets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Start {
    pub column: u32,
    pub local: LocalId,
    pub stimulus: Stimulus,
    /// For a message: itself, and how many symbolic arguments wait before its own.
    pub message: Option<(PostId, u32)>,
}

pub struct Outcome {
    pub start: Start,
    pub local: LocalId,
    /// Absent if the step has nothing to do with it.
    pub knowledge: Option<KnowledgeId>,
    pub handling: Handling,
    pub posts: Vec<(usize, PostId)>,
    pub passed: Vec<PartId>,
    pub overlaps: Vec<VertexId>,
    pub is_unexpected: bool,
    /// Whether the step can go so for all values of the state's symbols.
    pub is_sure: bool,
    pub trends: Trends,
    pub halt: Option<(Halt, Option<PartId>)>,
    pub decisions: Vec<Decision>,
}

#[derive(Clone)]
pub enum Outcomes {
    These(Range<usize>),
    Depend(Term),
    NeedKnowledge,
}

pub struct Steps<'a> {
    pub setting: Setting<'a>,
    pub plans: Vec<&'a Plan<'a>>,
    pub configurations: Interned<ConfigurationId, Configuration>,
    /// Each with its column.
    pub locals: Interned<LocalId, (usize, Local)>,
    pub posts: Interned<PostId, Post>,
    pub knowledge: Interned<KnowledgeId, Knowledge>,
    /// For some knowledge, the condition that a state with it is split on before all else.
    pub simplifying: Map<KnowledgeId, Term>,
    pub outcomes: Table<OutcomeId, Outcome>,
    known: Map<(Start, Option<KnowledgeId>), Outcomes>,
    predicates: Option<Predicates>,
    /// The events, by column, whose messages say who sent them.
    signed: Set<(usize, EventId)>,
    aggregated: Vec<(InstanceId, VertexId)>,
    widened: Map<Knowledge, KnowledgeId>,
    /// Whether each stored state stands for real ones only, whose symbols have nothing to do with each other.
    pub is_exact: bool,
    /// In units of roughly ten nanoseconds, so that no verdict depends on the clock.
    pub work: usize,
    /// Roughly what the knowledge takes.
    pub bytes: usize,
    /// Whether the moves of some state could not be found.
    pub is_blind: bool,
}

impl<'a> Steps<'a> {
    pub fn new(
        plans: Vec<&'a Plan<'a>>,
        ensemble: &'a Ensemble,
        links: &Links,
        view: &View,
        inquiry: &'a mut Inquiry,
    ) -> Self {
        let mut definedness = Definedness::default();
        let tracking = Tracking::new(&plans, links, view, &mut definedness);
        let is_loose = tracking.common.iter().any(|(var, _)| view.loose.contains(var));
        let mut senders: Map<(usize, EventId), Set<InstanceId>> = Map::default();
        for (column, plan) in plans.iter().enumerate().filter(|_| view.signs) {
            for &(from, event) in &links.sent[plan.id] {
                senders.entry((column, event)).or_default().insert(from);
            }
        }
        let signed = senders
            .into_iter()
            .filter(|(_, own)| (2..=3).contains(&own.len()))
            .map(|own| own.0)
            .collect();
        Self {
            predicates: is_loose.then(|| Predicates::new(&tracking, view)),
            signed,
            aggregated: view.aggregated.clone(),
            is_exact: !is_loose,
            setting: Setting {
                ensemble,
                tracking,
                columns: plans.iter().enumerate().map(|(at, plan)| (plan.id, at)).collect(),
                inquiry,
                definedness,
                vars: Default::default(),
                doubts_prose: view.doubts_prose,
                queue: view.queue,
            },
            plans,
            configurations: Interned::default(),
            locals: Interned::default(),
            posts: Interned::default(),
            knowledge: Interned::default(),
            simplifying: Map::default(),
            outcomes: Table::default(),
            known: Map::default(),
            widened: Map::default(),
            work: 0,
            bytes: 0,
            is_blind: false,
        }
    }

    #[expect(clippy::indexing_slicing, reason = "columns come only from the plans")]
    pub fn plan(&self, column: usize) -> &'a Plan<'a> {
        self.plans[column]
    }

    pub fn configuration(&self, local: LocalId) -> &Configuration {
        &self.configurations[self.locals[local].1.configuration]
    }

    /// The states of the instance that `local` stands for: itself, unless it is in an aggregated state.
    pub fn fillings(&mut self, local: LocalId) -> Vec<LocalId> {
        if self.aggregated.is_empty() {
            return vec![local];
        }
        let (column, own) = self.locals[local].clone();
        let all = self.configuration(local).fillings(self.plan(column), 10_000);
        self.is_blind |= all.is_none();
        let with = |configuration| {
            let configuration = self.configurations.id(configuration);
            self.locals.id((column, Local { configuration, ..own.clone() }))
        };
        all.into_iter().flatten().map(with).collect()
    }

    /// The instance with its first values.
    pub fn fresh_local(&mut self, column: usize, phase: Phase) -> LocalId {
        let own = self.setting.tracking.own.get(column);
        let values =
            own.iter().flat_map(|(all, kept)| all.iter().take(*kept)).map(|own| own.1.clone());
        let values = values.collect();
        let configuration = self.configurations.id(Configuration::new(self.plan(column), phase));
        self.locals.id((column, Local { configuration, values }))
    }

    /// With the symbols of the shared variables' first values. Those that do not matter have one too.
    pub fn first_knowledge(&self) -> (Knowledge, Vec<Var>) {
        let Setting { ensemble, tracking, .. } = &self.setting;
        let shared =
            ensemble.shared.iter().enumerate().map(|(at, own)| symbol("first value", at, &own.1));
        let shared: Vec<Var> = shared.collect();
        let (mut images, mut facts) = (Map::default(), Vec::new());
        for ((var, ty), first) in ensemble.shared.iter().zip(&shared) {
            images.insert(var.clone(), first.term().clone());
            images.extend(var.flag().map(|flag| (flag, Term::bool(true))));
            facts.extend(ty.admits(first.term()).conjuncts());
        }
        let invariants =
            ensemble.invariants.iter().map(|own| own.condition.is_true().substitute(&images));
        facts.extend(invariants.flat_map(|own| own.conjuncts()));
        let values =
            tracking.common.iter().filter_map(|(var, first)| first.as_ref().or(images.get(var)));
        let payloads = vec![Vec::new(); self.plans.len()];
        (Knowledge { values: values.cloned().collect(), payloads, facts }, shared)
    }

    /// With `widens`, its loose variables keep only what is proposed of them.
    pub fn stored(&mut self, mut knowledge: Knowledge, widens: bool) -> KnowledgeId {
        self.work += 500 + 200 * (knowledge.values.len() + knowledge.facts.len());
        if let Some(predicates) = &self.predicates
            && widens
            && !predicates.keeps(&knowledge, &self.setting.tracking)
        {
            if let Some(&known) = self.widened.get(&knowledge) {
                return known;
            }
            let wide = predicates.widened(&knowledge, &self.setting.tracking, self.setting.inquiry);
            let id = self.stored(wide, false);
            return *self.widened.entry(knowledge).or_insert(id);
        }
        // It may put values in place of terms, so it comes both before the symbols get their names and after.
        knowledge.simplifying(self.setting.inquiry);
        self.is_exact &= knowledge.tidy();
        let simplifying = knowledge.simplifying(self.setting.inquiry);
        self.is_exact &= knowledge.facts.iter().all(|fact| fact.vars().len() < 2);
        let size = Term::subterms(knowledge.terms().chain(&knowledge.facts)).len();
        self.work += 100 * size;
        self.bytes += 100 * size + 24 * knowledge.payloads.len();
        let id = self.knowledge.id(knowledge);
        self.simplifying.extend(simplifying.map(|condition| (id, condition)));
        id
    }

    /// How many symbolic arguments a message of `event` has.
    pub fn payload(&self, column: usize, event: EventId) -> usize {
        self.setting
            .tracking
            .carried(&self.plan(column).instance.events[event].parameters, true)
            .count()
    }

    pub fn outcomes(&mut self, start: Start, knowledge: Option<KnowledgeId>) -> Outcomes {
        let key = match knowledge {
            Some(_) if !matches!(self.outcomes(start, None), Outcomes::NeedKnowledge) => {
                (start, None)
            }
            _ => (start, knowledge),
        };
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let outcomes = self.work_out(start, key.1).unwrap_or_else(|halt| match halt {
            Halt::Depends(condition) => Outcomes::Depend(condition),
            _ => Outcomes::NeedKnowledge,
        });
        self.known.entry(key).or_insert(outcomes).clone()
    }

    /// The step before its first task, with the message's arguments in its parameters.
    pub fn beginning(
        &mut self,
        start: Start,
        knowledge: Option<Knowledge>,
    ) -> Result<(Stepping<'a>, Data), Halt> {
        let (column, plan) = (start.column as usize, self.plan(start.column as usize));
        let Local { configuration, values } = &self.locals[start.local].1;
        let own = self.setting.tracking.own.get(column).into_iter().flat_map(|own| &own.0);
        let passing = own.skip(values.len()).map(|(_, value)| value);
        let mut data = Data {
            values: values.iter().chain(passing).cloned().collect(),
            knowledge,
            ..Data::default()
        };
        let stepping = Stepping::new(self.configurations[*configuration].clone(), start.stimulus);
        let Some((post, before)) = start.message else { return Ok((stepping, data)) };
        let Post::Message(event, constants, _) = &self.posts[post] else {
            return Ok((stepping, data));
        };
        let parameters = &plan.instance.events[*event].parameters;
        let vars = self.setting.tracking.carried(parameters, false).map(|(_, var)| var.clone());
        let mut arguments: Vec<(Var, Term)> = vars.zip(constants.iter().cloned()).collect();
        let own = before as usize..before as usize + self.payload(column, *event);
        if !own.is_empty() {
            let waiting = data.knowledge.as_mut().and_then(|own| own.payloads.get_mut(column));
            arguments.extend(
                waiting.filter(|all| all.len() >= own.end).ok_or(NEEDS_KNOWLEDGE)?.drain(own),
            );
        }
        let mut work = Work::new(&mut self.setting, data, Vec::new());
        for flag in parameters.iter().filter_map(|(var, _)| var.flag()) {
            work.set(&flag, Term::bool(true));
        }
        arguments.into_iter().for_each(|(var, value)| work.set(&var, value));
        Ok((stepping, work.data))
    }

    fn work_out(&mut self, start: Start, knowledge: Option<KnowledgeId>) -> Result<Outcomes, Halt> {
        let plan = self.plan(start.column as usize);
        let first = self.beginning(start, knowledge.map(|id| self.knowledge[id].clone()))?;
        let before = self.outcomes.len();
        let ends = ends(plan, &mut self.setting, first, &mut self.work)?;
        let is_made = |end: &&End| end.halt.is_some() || end.stepping.handling == Handling::Taken;
        if let Some(condition) =
            ends.iter().filter(is_made).find_map(|end| self.precondition(&end.data))
        {
            return Err(Halt::Depends(condition));
        }
        for end in ends {
            self.add_outcome(start, knowledge, end);
        }
        Ok(Outcomes::These(before..self.outcomes.len()))
    }

    fn add_outcome(&mut self, start: Start, before: Option<KnowledgeId>, end: End) {
        let End { stepping, mut data, mut halt, decisions } = end;
        let comes_anyway =
            !matches!(start.stimulus, Stimulus::Outside(_) | Stimulus::Retry(_) | Stimulus::Audit);
        if halt.is_none() && stepping.handling != Handling::Taken && !comes_anyway {
            return;
        }
        let column = start.column as usize;
        data.values.truncate(self.setting.tracking.own.get(column).map_or(0, |own| own.1));
        if halt.is_none() && data.values.iter().any(|value| value.as_value().is_none()) {
            halt = Some(Halt::Beyond("a value that cannot be computed"));
        }
        let is_sure = self.is_sure(&data);
        let goes_on = halt.is_none() && stepping.handling != Handling::Deferred;
        let mut trends = Trends::default();
        let knowledge = data.knowledge.zip(before).filter(|_| goes_on).map(|(mut now, before)| {
            let is_changed = !now.terms().eq(self.knowledge[before].terms());
            now.facts.append(&mut data.assumed);
            if let Some(predicates) = self.predicates.as_ref().filter(|_| is_changed) {
                let Setting { tracking, inquiry, .. } = &mut self.setting;
                trends = predicates.trends(&self.knowledge[before], &now, tracking, inquiry);
            }
            self.stored(now, is_changed)
        });
        let local = match goes_on {
            true => {
                let (plan, mut configuration) = (self.plan(column), stepping.configuration);
                let aggregated = self.aggregated.iter().filter(|(id, _)| *id == plan.id);
                aggregated.for_each(|&(_, state)| configuration.aggregate(plan, state));
                let configuration = self.configurations.id(configuration);
                self.locals.id((column, Local { configuration, values: data.values }))
            }
            false => start.local,
        };
        let (from, mut posts) = (self.plan(column).id, Vec::with_capacity(data.posts.len()));
        for (to, mut post) in data.posts {
            if let Post::Message(event, _, sender) = &mut post {
                *sender = self.signed.contains(&(to, *event)).then_some(from);
            }
            posts.push((to, self.posts.id(post)));
        }
        self.outcomes.push(Outcome {
            start,
            local,
            knowledge,
            handling: stepping.handling,
            posts,
            passed: data.passed.into_iter().collect(),
            overlaps: data.overlaps.into_iter().collect(),
            is_unexpected: data.is_unexpected,
            is_sure,
            trends,
            halt: halt.map(|halt| (halt, stepping.at)),
            decisions,
        });
    }

    /// What the stored symbols must satisfy for some values read to lead this way, if the state leaves that open.
    fn precondition(&mut self, data: &Data) -> Option<Term> {
        // A state that has many facts already may be one of an endless row of splits.
        let known = &data.knowledge.as_ref().filter(|own| own.facts.len() < 8)?.facts;
        let vars = Term::subterms(&data.assumed).into_iter().filter_map(Term::as_var);
        let facts = vars
            .filter(|var| var.name() == READ)
            .fold(data.assumed.clone(), |facts, var| eliminated(&facts, &var));
        let inquiry = &mut *self.setting.inquiry;
        facts.into_iter().find(|own| {
            inquiry.is_possible(known, own) && inquiry.is_possible(known, &own.negated())
        })
    }

    /// Whether values can be read that lead this way, whatever the state's symbols are.
    fn is_sure(&mut self, data: &Data) -> bool {
        let stored: Vec<Var> =
            symbols(&data.assumed).into_iter().filter(|var| var.name() != READ).collect();
        if self.setting.inquiry.gave_up {
            return false;
        } else if stored.is_empty() {
            return true;
        }
        self.is_exact = false;
        let mixed = Term::and(connected(&data.assumed, stored.iter().map(Var::term)));
        let read: Vec<Var> = mixed.vars().into_iter().filter(|var| var.name() == READ).collect();
        let known = data.knowledge.iter().flat_map(|own| own.facts.iter().cloned());
        self.setting.inquiry.queries += 3;
        self.setting
            .inquiry
            .prover()
            .confirms(&Term::and(known).implies(&Term::exists(&read, &mixed)))
    }
}
