//! An instance with its queue, as one number, and the moves that it has.

use std::ops::Range;

use super::steps::{KnowledgeId, LocalId, OutcomeId, Outcomes, PostId, Start, Steps};
use super::work::Post;
use crate::base::{Id, Interned, Table, id};
use crate::logic::{Map, Term};
use crate::program::machines::{EventId, PartKind};
use crate::system::machines::{Handling, Phase, Stimulus};

id!(QueueId);
id!(MoveId);
id!(
    /// Counted for each column on its own, so that it needs few bits.
    ComponentId
);

#[derive(Clone, Copy)]
pub struct Move {
    pub outcome: OutcomeId,
    pub column: u32,
    /// The instance afterwards, before anything is posted.
    pub next: ComponentId,
    pub knowledge: Option<KnowledgeId>,
    /// Where its posts begin and end among those of all moves.
    pub posts: (u32, u32),
    /// The place of its message in the queue.
    pub place: u16,
    pub is_outside: bool,
    /// Whether it takes what an instance outside the view may send.
    pub is_foreign: bool,
    pub takes_transition: bool,
    pub halts: bool,
    /// Whether it fills its own queue before it ends, which empties that.
    pub overfills: bool,
    pub is_unexpected: bool,
    /// Whether its stimulus is due in all that the state stands for.
    pub is_due: bool,
    /// Whether the search has made it.
    pub is_used: bool,
}

/// What an instance can do next.
#[derive(Clone)]
pub enum Options {
    Moves {
        moves: Range<usize>,
        /// Whether no message that is still to come could add to them.
        is_settled: bool,
        /// Whether they are only the breaches of its invariants.
        is_broken: bool,
    },
    Depend(Term),
    NeedKnowledge,
}

/// What became of a post.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Posted {
    To(ComponentId),
    Full,
}

pub struct Components<'a> {
    pub steps: Steps<'a>,
    pub queues: Interned<QueueId, Vec<PostId>>,
    pub columns: Vec<Interned<ComponentId, (LocalId, QueueId)>>,
    pub moves: Table<MoveId, Move>,
    pub posts: Vec<(u32, PostId)>,
    /// For each column, the events that instances outside the view may send it.
    pub foreign: Vec<Vec<EventId>>,
    /// For each column, whether it only starts.
    pub frozen: Vec<bool>,
    /// For each column, whether it has invariants.
    audited: Vec<bool>,
    posted: Vec<Map<(ComponentId, PostId), Posted>>,
    stimuli: Map<(usize, super::steps::ConfigurationId), std::rc::Rc<[Stimulus]>>,
}

#[expect(clippy::indexing_slicing, reason = "columns come only from the plans")]
impl<'a> Components<'a> {
    pub fn new(steps: Steps<'a>, foreign: Vec<Vec<EventId>>, frozen: Vec<bool>) -> Self {
        let has_invariants = |plan: &&crate::system::machines::Plan| {
            !plan.shared_invariants().is_empty()
                || plan.chart.vertices.rows().any(|own| !own.invariants.is_empty())
        };
        Self {
            queues: Interned::default(),
            columns: steps.plans.iter().map(|_| Interned::default()).collect(),
            moves: Table::default(),
            posts: Vec::new(),
            foreign,
            frozen,
            audited: steps.plans.iter().map(has_invariants).collect(),
            posted: vec![Map::default(); steps.plans.len()],
            stimuli: Map::default(),
            steps,
        }
    }

    pub fn parts(&self, column: usize, component: ComponentId) -> (LocalId, &[PostId]) {
        let (local, queue) = self.columns[column][component];
        (local, &self.queues[queue])
    }

    pub fn id(&mut self, column: usize, local: LocalId, mut queue: Vec<PostId>) -> ComponentId {
        if self.steps.configuration(local).is_gone() {
            queue.clear();
        }
        self.steps.work += 10;
        self.columns[column].id((local, self.queues.id(queue)))
    }

    pub fn fresh(&mut self, column: usize, phase: Phase) -> ComponentId {
        let local = self.steps.fresh_local(column, phase);
        self.id(column, local, Vec::new())
    }

    #[inline]
    pub fn post(&mut self, column: usize, component: ComponentId, post: PostId) -> Posted {
        match self.posted[column].get(&(component, post)) {
            Some(known) => *known,
            None => self.post_anew(column, component, post),
        }
    }

    #[cold]
    fn post_anew(&mut self, column: usize, component: ComponentId, post: PostId) -> Posted {
        let (local, queue) = self.parts(column, component);
        let posted = match self.steps.posts[post] {
            Post::Message(..) if queue.len() >= self.steps.setting.queue => Posted::Full,
            Post::Message(..) => Posted::To(self.id(column, local, [queue, &[post]].concat())),
            Post::Create if self.steps.configuration(local).phase != Phase::Absent => {
                Posted::To(component)
            }
            Post::Create => Posted::To(self.fresh(column, Phase::Starting)),
            Post::Destroy => Posted::To(self.fresh(column, Phase::Absent)),
        };
        *self.posted[column].entry((component, post)).or_insert(posted)
    }

    /// How many symbolic arguments these messages to `column` have.
    pub fn payload(&self, column: usize, posts: &[PostId]) -> usize {
        let of_one = |&post: &PostId| match self.steps.posts[post] {
            Post::Message(event, ..) => self.steps.payload(column, event),
            _ => 0,
        };
        if self.steps.setting.tracking.symbolic.is_empty() {
            0
        } else {
            posts.iter().map(of_one).sum()
        }
    }

    pub fn options(
        &mut self,
        column: usize,
        component: ComponentId,
        knowledge: Option<KnowledgeId>,
    ) -> Options {
        let (first, posts) = (self.moves.len(), self.posts.len());
        let (local, queue) = self.columns[column][component];
        let (mut is_settled, mut is_broken) = (true, true);
        for filling in self.steps.fillings(local) {
            let before = self.moves.len();
            match self.add_moves(column, (filling, queue), knowledge) {
                Ok(own) => (is_settled, is_broken) = (is_settled && own.0, is_broken && own.1),
                Err(options) => {
                    self.moves.truncate(first);
                    self.posts.truncate(posts);
                    return options;
                }
            }
            (before..self.moves.len())
                .for_each(|id| self.moves[MoveId::new(id)].is_due &= filling == local);
        }
        Options::Moves { moves: first..self.moves.len(), is_settled, is_broken }
    }

    fn add_moves(
        &mut self,
        column: usize,
        (local, queue): (LocalId, QueueId),
        knowledge: Option<KnowledgeId>,
    ) -> Result<(bool, bool), Options> {
        let plan = self.steps.plan(column);
        let start = |stimulus| Start { column: column as u32, local, stimulus, message: None };
        let first = self.moves.len();
        if self.audited[column] {
            self.add(start(Stimulus::Audit), queue, 0, knowledge)?;
            if self.moves.len() > first {
                return Ok((true, true));
            }
        }
        let configuration = self.steps.locals[local].1.configuration;
        let listens = self.steps.configurations[configuration].listens();
        let (mut is_settled, mut is_due) = (!listens, true);
        for place in 0..self.queues[queue].len() {
            let (before, post) = (&self.queues[queue][..place], self.queues[queue][place]);
            let Post::Message(event, ..) = self.steps.posts[post] else { continue };
            if is_settled {
                break;
            }
            let message = Some((post, self.payload(column, before) as u32));
            let start = Start { message, ..start(Stimulus::Message(event)) };
            let (earlier, deferral) = (self.moves.len(), self.add(start, queue, place, knowledge)?);
            (earlier..self.moves.len()).for_each(|id| self.moves[MoveId::new(id)].is_due = is_due);
            (is_settled, is_due) = (deferral.is_none(), is_due && deferral == Some(true));
        }
        let stimuli = self.stimuli.entry((column, configuration)).or_insert_with(|| {
            let own = &self.steps.configurations[configuration];
            let is_heard =
                |event: &&EventId| listens && own.triggers(plan).any(|its| its == **event);
            let foreign = self.foreign[column].iter().filter(is_heard);
            own.stimuli(plan).into_iter().chain(foreign.copied().map(Stimulus::Outside)).collect()
        });
        let is_frozen = self.frozen[column];
        for &stimulus in
            stimuli.clone().iter().filter(|&&own| !(is_frozen && plan.comes_from_outside(own)))
        {
            self.add(start(stimulus), queue, 0, knowledge)?;
        }
        Ok((is_settled, false))
    }

    /// Adds the moves that begin so, and if the stimulus may be deferred, gives whether that is sure.
    fn add(
        &mut self,
        start: Start,
        queue: QueueId,
        place: usize,
        knowledge: Option<KnowledgeId>,
    ) -> Result<Option<bool>, Options> {
        let outcomes = match self.steps.outcomes(start, knowledge) {
            Outcomes::These(outcomes) => outcomes,
            Outcomes::Depend(condition) => return Err(Options::Depend(condition)),
            Outcomes::NeedKnowledge => return Err(Options::NeedKnowledge),
        };
        let (column, mut deferral) = (start.column as usize, None);
        let plan = self.steps.plan(column);
        for id in outcomes.map(OutcomeId::new) {
            let outcome = &self.steps.outcomes[id];
            if outcome.halt.is_none() && outcome.handling == Handling::Deferred {
                deferral = deferral.max(Some(outcome.is_sure));
                continue;
            }
            let first = self.posts.len() as u32;
            self.posts.extend(outcome.posts.iter().map(|&(to, post)| (to as u32, post)));
            let mut parts = outcome.passed.iter().map(|&part| plan.chart.parts[part].kind);
            let takes_transition = parts.any(|kind| kind == PartKind::Transition);
            let (local, knowledge, halts) =
                (outcome.local, outcome.knowledge, outcome.halt.is_some());
            let mut rest = self.queues[queue].clone();
            if start.message.is_some() {
                rest.remove(place);
            }
            let to_itself = outcome.posts.iter().filter(|&&(to, post)| {
                to == column && matches!(self.steps.posts[post], Post::Message(..))
            });
            let overfills = self.steps.configuration(local).is_gone()
                && rest.len() + to_itself.count() > self.steps.setting.queue;
            let next = self.id(column, local, rest);
            self.moves.push(Move {
                outcome: id,
                column: start.column,
                next,
                knowledge,
                posts: (first, self.posts.len() as u32),
                place: place as u16,
                is_outside: plan.comes_from_outside(start.stimulus),
                is_foreign: matches!(start.stimulus, Stimulus::Outside(event) if self.foreign[column].contains(&event)),
                takes_transition,
                halts,
                overfills,
                is_unexpected: self.steps.outcomes[id].is_unexpected,
                is_due: true,
                is_used: false,
            });
        }
        Ok(deferral)
    }
}
