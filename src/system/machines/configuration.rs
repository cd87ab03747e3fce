//! Where an instance is between two steps, apart from its variables and its queue.

use super::plan::Plan;
use super::world::Stimulus;
use crate::base::Table;
use crate::logic::OrderedSet;
use crate::program::machines::{EventId, RegionId, VertexId, VertexKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// An optional instance that has not been created.
    Absent,
    Starting,
    Running,
    Ended,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Configuration {
    pub phase: Phase,
    pub(super) active: Table<RegionId, Option<VertexId>>,
    /// The state in which each region was left, where a history may still ask for it.
    pub(super) history: Table<RegionId, Option<VertexId>>,
    /// The states whose completion events wait, in order.
    pub(super) pending: Vec<VertexId>,
    /// The states whose do activities run, in order, each with how many of its parts are done.
    pub(super) doing: Vec<(VertexId, usize)>,
    /// The states in which the start-up and the completions after it left the instance.
    home: Option<Table<RegionId, Option<VertexId>>>,
}

impl Configuration {
    pub fn first(plan: &Plan) -> Self {
        Self::new(plan, if plan.instance.is_optional { Phase::Absent } else { Phase::Starting })
    }

    pub fn new(plan: &Plan, phase: Phase) -> Self {
        let nowhere = Table::filled(plan.chart.regions.len(), None);
        let (pending, doing) = Default::default();
        Self { phase, active: nowhere.clone(), history: nowhere, pending, doing, home: None }
    }

    pub fn states(&self) -> impl Iterator<Item = VertexId> {
        self.active.rows().flatten().copied()
    }

    pub fn innermost(&self, plan: &Plan) -> impl Iterator<Item = VertexId> {
        self.states().filter(|&state| plan.inner[state].is_empty())
    }

    pub fn is_in(&self, plan: &Plan, state: VertexId) -> bool {
        self.active[plan.chart.vertices[state].region] == Some(state)
    }

    /// Whether it drops what it is sent.
    pub fn is_gone(&self) -> bool {
        matches!(self.phase, Phase::Absent | Phase::Ended)
    }

    /// Whether its next step may take an event.
    pub fn listens(&self) -> bool {
        self.phase == Phase::Running && self.pending.is_empty()
    }

    /// Whether it is at rest whatever the other instances do.
    pub fn is_at_rest(&self, plan: &Plan) -> bool {
        let mut waiting = self
            .innermost(plan)
            .filter(|&state| {
                plan.kind(state) != VertexKind::Final || plan.chart.vertices[state].is_end
            })
            .peekable();
        self.is_gone()
            || self.listens()
                && waiting.peek().is_some()
                && waiting.all(|state| plan.chart.vertices[state].is_end)
    }

    pub fn is_at_home(&self) -> bool {
        self.home.as_ref() == Some(&self.active)
    }

    pub(super) fn is_complete(&self, plan: &Plan, state: VertexId) -> bool {
        self.is_in(plan, state)
            && self.doing.iter().all(|(own, _)| *own != state)
            && self.have_finished(plan, &plan.inner[state])
    }

    fn have_finished(&self, plan: &Plan, regions: &[RegionId]) -> bool {
        let is_final = |state| plan.kind(state) == VertexKind::Final;
        regions.iter().all(|&region| self.active[region].is_some_and(is_final))
    }

    /// The events that some active state has a transition for.
    pub fn triggers(&self, plan: &Plan) -> impl Iterator<Item = EventId> {
        let leaving = self.states().flat_map(|state| &plan.leaving[state]);
        leaving.flat_map(|&id| &plan.chart.segments[id].triggers).copied()
    }

    /// Without any it has ended, but for its do activities.
    pub(super) fn has_transitions(&self, plan: &Plan) -> bool {
        self.states().any(|state| !plan.outgoing[state].is_empty())
    }

    pub fn may_defer(&self, plan: &Plan, event: EventId) -> bool {
        self.states().any(|state| plan.chart.vertices[state].defers.contains(&event))
    }

    /// What may begin its next step, apart from the messages in its queue.
    pub fn stimuli(&self, plan: &Plan) -> Vec<Stimulus> {
        if self.phase == Phase::Starting {
            return vec![Stimulus::StartUp];
        } else if !self.listens() {
            return self.pending.iter().copied().map(Stimulus::Completion).collect();
        }
        let outside = self.triggers(plan).filter(|&id| plan.instance.events[id].outside.is_some());
        let retried = self.states().filter(|&state| {
            plan.leaving[state].iter().any(|&id| plan.retried[id].is_some())
                && self.is_complete(plan, state)
        });
        (self.doing.iter().map(|(state, _)| Stimulus::During(*state)))
            .chain(outside.collect::<OrderedSet<_>>().into_iter().map(Stimulus::Outside))
            .chain(retried.map(Stimulus::Retry))
            .collect()
    }

    /// Brings it into the one form that it has between steps.
    pub(super) fn settle(&mut self, plan: &Plan) {
        let mut pending = std::mem::take(&mut self.pending);
        pending.retain(|&state| plan.completes(state) && self.is_complete(plan, state));
        pending.sort_unstable();
        pending.dedup();
        self.pending = pending;
        self.doing.sort_unstable();
        if self.doing.is_empty() && !self.has_transitions(plan)
            || self.have_finished(plan, &plan.top)
        {
            *self = Self { active: self.active.clone(), ..Self::new(plan, Phase::Ended) };
            return;
        }
        for region in self.history.ids() {
            if self.history[region].is_some()
                && plan.remembers[region].is_none()
                && !self.is_deeply_remembered(plan, region)
            {
                self.history[region] = None;
            }
        }
        if self.pending.is_empty() && self.doing.is_empty() {
            self.fix_home();
        }
    }

    /// The start-up is over.
    pub(super) fn fix_home(&mut self) {
        self.home.get_or_insert_with(|| self.active.clone());
    }

    /// Forgets where it is inside `state`.
    pub fn aggregate(&mut self, plan: &Plan, state: VertexId) {
        let is_outside = |own: VertexId| !plan.is_inside(plan.chart.vertices[own].region, state);
        if self.phase == Phase::Running {
            self.active.rows_mut().for_each(|own| *own = own.filter(|&own| is_outside(own)));
            self.pending.retain(|&own| is_outside(own));
            self.doing.retain(|&(own, _)| is_outside(own));
        }
    }

    /// All the configurations that an aggregated one stands for, and some that no run has. Absent if they are over `most`.
    pub fn fillings(&self, plan: &Plan, most: usize) -> Option<Vec<Self>> {
        let (mut pending, mut filled) = (vec![self.clone()], Vec::new());
        while let Some(mut own) = pending.pop() {
            let is_empty =
                |region: &RegionId| own.phase == Phase::Running && own.active[*region].is_none();
            let empty = own.states().flat_map(|state| &plan.inner[state]).copied().find(is_empty);
            let Some(region) = empty else {
                own.pending.sort_unstable();
                filled.push(own);
                continue;
            };
            for (state, vertex) in
                plan.chart.vertices.iter().filter(|(_, own)| own.region == region)
            {
                if matches!(vertex.kind, VertexKind::State | VertexKind::Final) {
                    let mut next = own.clone();
                    next.active[region] = Some(state);
                    let doing = |done| Self {
                        doing: [&next.doing[..], &[(state, done)]].concat(),
                        ..next.clone()
                    };
                    pending.extend((0..vertex.during.len()).map(doing));
                    pending.extend(plan.completes(state).then(|| Self {
                        pending: [&next.pending[..], &[state]].concat(),
                        ..next.clone()
                    }));
                    pending.push(next);
                }
            }
            if pending.len() + filled.len() > most {
                return None;
            }
        }
        Some(filled)
    }

    /// Whether the deep history of a region around this one leads to it.
    fn is_deeply_remembered(&self, plan: &Plan, region: RegionId) -> bool {
        let Some(owner) = plan.chart.regions[region].owner else { return false };
        let around = plan.lineage(owner).map(|state| (state, plan.chart.vertices[state].region));
        around
            .take_while(|&(state, region)| self.history[region] == Some(state))
            .any(|(_, region)| plan.remembers[region] == Some(true))
    }
}
