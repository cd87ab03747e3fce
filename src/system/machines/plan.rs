//! What is known of a chart before any run.

use super::actions::actions_within;
use super::footprint::Footprint;
use super::world::Stimulus;
use crate::base::{Id, Table};
use crate::logic::{Map, Term, Type, Var};
use crate::program::machines::*;

pub struct Plan<'e> {
    pub ensemble: &'e Ensemble,
    pub id: InstanceId,
    pub instance: &'e Instance,
    pub chart: &'e Chart,
    pub(super) missing_is_else: bool,
    pub(super) top: Vec<RegionId>,
    pub(super) inner: Table<VertexId, Vec<RegionId>>,
    pub(super) outgoing: Table<VertexId, Vec<SegmentId>>,
    pub(super) incoming: Table<VertexId, Vec<SegmentId>>,
    /// The segments that a vertex may fire. In place of one into a join are those out of the join.
    pub(super) leaving: Table<VertexId, Vec<SegmentId>>,
    /// For those of them that are tried again, whether it is the outside that may open them.
    pub(super) retried: Table<SegmentId, Option<bool>>,
    /// Whether the region has a history of its own, and whether that is deep.
    pub(super) remembers: Table<RegionId, Option<bool>>,
    /// Empty where no regions are orthogonal.
    pub(super) footprints: Table<RegionId, Footprint>,
    pub(super) inputs: Map<Var, Type>,
}

impl<'e> Plan<'e> {
    /// One for each instance. `missing_is_else` says what [`Guard::Missing`] means.
    pub fn all(ensemble: &'e Ensemble, missing_is_else: bool) -> Table<InstanceId, Self> {
        ensemble.instances.ids().map(|id| Self::new(ensemble, id, missing_is_else)).collect()
    }

    fn new(ensemble: &'e Ensemble, id: InstanceId, missing_is_else: bool) -> Self {
        let instance = &ensemble.instances[id];
        let chart = &instance.chart;
        let inputs = instance.variables.iter().filter(|own| own.kind == VariableKind::Input);
        let mut plan = Self {
            ensemble,
            id,
            instance,
            chart,
            missing_is_else,
            top: Vec::new(),
            inner: Table::filled(chart.vertices.len(), Vec::new()),
            outgoing: Table::filled(chart.vertices.len(), Vec::new()),
            incoming: Table::filled(chart.vertices.len(), Vec::new()),
            leaving: Table::default(),
            retried: Table::default(),
            remembers: chart.regions.rows().map(|region| region.resumes.then_some(true)).collect(),
            footprints: Table::default(),
            inputs: inputs.map(|own| (own.var.clone(), own.ty.clone())).collect(),
        };
        for (id, region) in chart.regions.iter() {
            region.owner.map_or(&mut plan.top, |owner| &mut plan.inner[owner]).push(id);
        }
        for (id, segment) in chart.segments.iter() {
            plan.outgoing[segment.source].push(id);
            let Some(target) = segment.target else { continue };
            plan.incoming[target].push(id);
            let Vertex { kind, region, .. } = chart.vertices[target];
            if matches!(kind, VertexKind::ShallowHistory | VertexKind::DeepHistory) {
                plan.remembers[region] =
                    plan.remembers[region].max(Some(kind == VertexKind::DeepHistory));
            }
        }
        let beyond_join = |&id: &SegmentId| match chart.segments[id].target {
            Some(join) if plan.kind(join) == VertexKind::Join => plan.outgoing[join].clone(),
            _ => vec![id],
        };
        plan.leaving =
            plan.outgoing.rows().map(|own| own.iter().flat_map(beyond_join).collect()).collect();
        plan.retried = chart.segments.ids().map(|id| plan.why_retried(id)).collect();
        if plan.top.len() > 1 || plan.inner.rows().any(|regions| regions.len() > 1) {
            plan.footprints = plan.footprints_of_regions();
        }
        plan
    }

    fn footprints_of_regions(&self) -> Table<RegionId, Footprint> {
        let chart = self.chart;
        let mut all =
            Table::<RegionId, Footprint>::filled(chart.regions.len(), Footprint::default());
        let around = |vertex: VertexId| self.lineage(vertex).map(|own| chart.vertices[own].region);
        for (id, vertex) in chart.vertices.iter() {
            let actions = actions_within(vertex.behaviours());
            for region in around(id) {
                all[region].add(&actions, None);
                all[region].escapes |= vertex.kind == VertexKind::Terminate;
            }
        }
        for segment in chart.segments.rows() {
            let actions = actions_within(segment.behaviours());
            for region in around(segment.source) {
                all[region].add(&actions, segment.condition());
                all[region].escapes |= self.kind(segment.source) != VertexKind::State
                    && segment.target.is_some_and(|target| self.within(target, region).is_none());
            }
        }
        all
    }

    fn why_retried(&self, id: SegmentId) -> Option<bool> {
        let first = &self.chart.segments[id];
        if !first.triggers.is_empty()
            || !matches!(self.kind(first.source), VertexKind::State | VertexKind::Join)
        {
            return None;
        }
        let (mut read, mut at, mut why) = (crate::logic::OrderedSet::from_iter([id]), 0, None);
        while let Some(&id) = read.get_index(at) {
            let segment = &self.chart.segments[id];
            let mut terms = Vec::new();
            match &segment.guard {
                Guard::Prose => return Some(true),
                Guard::When(guard) => terms.push(guard),
                Guard::Else | Guard::Missing => {
                    let same =
                        |&&other: &&SegmentId| self.chart.segments[other].triggers.is_empty();
                    read.extend(self.outgoing[segment.source].iter().filter(same));
                }
            }
            for action in actions_within([segment.before_guard.as_slice()]) {
                if matches!(action, Action::Read(..)) {
                    return Some(true);
                }
                terms.extend(action.terms());
            }
            for var in terms.into_iter().flat_map(Term::vars) {
                if self.inputs.contains_key(&var) {
                    return Some(true);
                } else if self.ensemble.shared.iter().any(|(shared, _)| *shared == var) {
                    why = Some(false);
                }
            }
            let junction = segment.target.filter(|&next| self.kind(next) == VertexKind::Junction);
            read.extend(junction.iter().flat_map(|&next| &self.outgoing[next]));
            at += 1;
        }
        why
    }

    /// Whether `--outside quiet` holds the step back.
    pub fn comes_from_outside(&self, stimulus: Stimulus) -> bool {
        match stimulus {
            Stimulus::Outside(_) => true,
            Stimulus::Retry(state) => {
                self.leaving[state].iter().all(|&id| self.retried[id] != Some(false))
            }
            _ => false,
        }
    }

    pub(super) fn kind(&self, vertex: VertexId) -> VertexKind {
        self.chart.vertices[vertex].kind
    }

    /// `vertex` and the states around it, from the inside out.
    pub fn lineage(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> + use<'e> {
        let chart = self.chart;
        std::iter::successors(Some(vertex), |&own| chart.regions[chart.vertices[own].region].owner)
    }

    /// The one of those that lies directly in `region`.
    pub(super) fn within(&self, vertex: VertexId, region: RegionId) -> Option<VertexId> {
        self.lineage(vertex).find(|&own| self.chart.vertices[own].region == region)
    }

    pub(super) fn is_inside(&self, region: RegionId, state: VertexId) -> bool {
        let owner = self.chart.regions[region].owner;
        owner.is_some_and(|owner| self.lineage(owner).any(|own| own == state))
    }

    /// The region whose active state the segment exits. Absent if it stays in its source.
    pub(super) fn scope(&self, id: SegmentId) -> Option<RegionId> {
        let segment = &self.chart.segments[id];
        let (source, target) = (segment.source, segment.target?);
        if segment.is_local {
            let below = |inner, outer| {
                self.inner[outer].iter().copied().find(|&own| self.within(inner, own).is_some())
            };
            let region = below(target, source).or_else(|| below(source, target));
            if region.is_some() || source == target {
                return region;
            }
        }
        // A point on a state's border lies in one of its regions, and may lead to another.
        let holds_target = |region: &RegionId| {
            let owner = self.chart.regions[*region].owner;
            self.lineage(target)
                .any(|own| self.chart.regions[self.chart.vertices[own].region].owner == owner)
        };
        self.lineage(source).map(|own| self.chart.vertices[own].region).find(holds_target)
    }

    /// The outermost of the scopes of `segments`.
    pub(super) fn widest_scope(&self, segments: &[SegmentId]) -> Option<RegionId> {
        let depth = |region: &RegionId| {
            self.chart.regions[*region].owner.map_or(0, |owner| self.lineage(owner).count())
        };
        segments.iter().filter_map(|&id| self.scope(id)).min_by_key(depth)
    }

    /// The invariants that this instance looks after, beside those of its states.
    pub fn shared_invariants(&self) -> &'e [Invariant] {
        if self.id.index() == 0 { &self.ensemble.invariants } else { &[] }
    }

    /// All the lists of actions of the instance.
    pub fn behaviours(&self) -> impl Iterator<Item = &'e [Action]> + use<'e> {
        let of_vertices = self.chart.vertices.rows().flat_map(Vertex::behaviours);
        let of_segments = self.chart.segments.rows().flat_map(Segment::behaviours);
        let outside = self.instance.events.rows().filter_map(|event| event.outside.as_ref());
        of_vertices.chain(of_segments).chain(outside.map(|outside| outside.first.as_slice()))
    }

    /// The conditions of its guards, invariants and outside events.
    pub fn conditions(&self) -> impl Iterator<Item = &'e Term> + use<'e> {
        let invariants = self.chart.vertices.rows().flat_map(|vertex| &vertex.invariants);
        let outside = self.instance.events.rows().filter_map(|event| event.outside.as_ref());
        (self.chart.segments.rows().filter_map(Segment::condition))
            .chain(invariants.chain(self.shared_invariants()).map(|own| &own.condition))
            .chain(outside.map(|outside| &outside.when))
    }

    /// Whether some state has a transition without a trigger.
    pub fn has_completions(&self) -> bool {
        self.chart.vertices.ids().any(|state| self.completes(state))
    }

    pub(super) fn completes(&self, state: VertexId) -> bool {
        self.kind(state) == VertexKind::State
            && self.leaving[state].iter().any(|&id| self.chart.segments[id].triggers.is_empty())
    }
}
