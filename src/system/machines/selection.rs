//! Which transitions an event fires. All guards are read here, before anything is exited.

use super::plan::Plan;
use super::stepping::{Firing, Path, Stepping};
use super::world::{Halt, Occurrence, World};
use crate::base::deep;
use crate::outcome::Code;
use crate::program::machines::{Guard, RegionId, Segment, SegmentId, VertexId, VertexKind};

/// Some segments' ways to go on.
#[derive(Default)]
struct Ways {
    paths: Vec<Path>,
    /// How many of their first segments have a formal guard that is true.
    formal: usize,
    /// Whether one is open whatever a guard in prose says.
    is_certain: bool,
    /// Whether that is only assumed, since there are several guards in prose.
    is_assumed: bool,
}

const MOST_PATHS: usize = 10_000;

impl Firing {
    /// Whether at most one of the two can fire.
    pub fn conflicts_with(&self, other: &Self, plan: &Plan) -> bool {
        let exits = |one: &Self, state| {
            plan.widest_scope(&one.path).is_some_and(|scope| plan.within(state, scope).is_some())
        };
        exits(self, other.state) || exits(other, self.state)
    }
}

impl<'e> Stepping<'e> {
    /// Adds what the active states of `regions` fire, of the segments that are `wanted`, to `firings`.
    /// Gives whether one of them `defers`.
    pub(super) fn select(
        &mut self,
        (plan, world): (&Plan<'e>, &mut dyn World),
        regions: &[RegionId],
        wanted: &dyn Fn(SegmentId) -> bool,
        defers: &dyn Fn(VertexId) -> bool,
        firings: &mut Vec<Firing>,
    ) -> Result<bool, Halt> {
        let mut is_deferred = false;
        for &region in regions {
            let (Some(state), before) = (self.configuration.active[region], firings.len()) else {
                continue;
            };
            if deep(|| self.select((plan, world), &plan.inner[state], wanted, defers, firings))? {
                is_deferred = true;
            } else if firings.len() == before {
                firings.extend(self.firing(plan, world, state, wanted)?);
                is_deferred |= firings.len() == before && defers(state);
            }
        }
        Ok(is_deferred)
    }

    /// The one of its `wanted` segments that `state` itself fires, if any.
    pub(super) fn firing(
        &mut self,
        plan: &Plan<'e>,
        world: &mut dyn World,
        state: VertexId,
        wanted: &dyn Fn(SegmentId) -> bool,
    ) -> Result<Option<Firing>, Halt> {
        let is_complete =
            |id: &SegmentId| self.configuration.is_complete(plan, plan.chart.segments[*id].source);
        let is_ready = |id: &SegmentId| {
            let source = plan.chart.segments[*id].source;
            wanted(*id) && (source == state || plan.incoming[source].iter().all(is_complete))
        };
        let segments: Vec<SegmentId> =
            plan.leaving[state].iter().copied().filter(is_ready).collect();
        let mut ways = self.ways(plan, world, &segments)?;
        // That is never assumed against a transition or a deferral that is drawn for the other case.
        let has_other_case = || {
            let defers = |own| {
                let mut triggers =
                    segments.iter().flat_map(|&id| &plan.chart.segments[id].triggers);
                triggers.any(|event| plan.chart.vertices[own].defers.contains(event))
            };
            let is_triggered =
                |&id: &SegmentId| wanted(id) && !plan.chart.segments[id].triggers.is_empty();
            plan.lineage(state).any(|own| {
                defers(own) || own != state && plan.leaving[own].iter().any(is_triggered)
            })
        };
        ways.is_certain &= !(ways.is_assumed && has_other_case());
        let path = self.pick(plan, world, state, ways)?;
        Ok(path.map(|path| Firing { state, path }))
    }

    /// The way on from the pseudostate `vertex`.
    pub(super) fn way_on(
        &mut self,
        plan: &Plan<'e>,
        world: &mut dyn World,
        vertex: VertexId,
    ) -> Result<Path, Halt> {
        let ways = self.ways(plan, world, &plan.outgoing[vertex])?;
        let path = self.pick(plan, world, vertex, Ways { is_certain: true, ..ways })?;
        self.at = plan.chart.vertices[vertex].part;
        path.ok_or_else(|| Halt::Fault(Code::StuckDecision, String::new()))
    }

    fn pick(
        &mut self,
        plan: &Plan<'e>,
        world: &mut dyn World,
        vertex: VertexId,
        Ways { mut paths, formal, is_certain, .. }: Ways,
    ) -> Result<Option<Path>, Halt> {
        if formal > 1 {
            world.note(Occurrence::Overlap(vertex));
        }
        let count = paths.len() + usize::from(!is_certain);
        let name =
            |at: usize| paths.get(at).map_or("no transition".to_owned(), |own| plan.name(own));
        let chosen = if count > 1 { world.choose(count, &name)? } else { 0 };
        Ok((chosen < paths.len()).then(|| paths.swap_remove(chosen)))
    }

    /// The open paths that begin with one of `segments`, which leave one vertex.
    fn ways(
        &mut self,
        plan: &Plan<'e>,
        world: &mut dyn World,
        segments: &[SegmentId],
    ) -> Result<Ways, Halt> {
        let is_else = |segment: &Segment| {
            segment.guard == Guard::Else || segment.guard == Guard::Missing && plan.missing_is_else
        };
        let (mut open, mut is_shut) = (Vec::new(), true);
        for &id in segments {
            let segment = &plan.chart.segments[id];
            self.at = segment.part;
            self.run_at_once(plan, world, &segment.before_guard)?;
            match &segment.guard {
                Guard::When(guard) if !self.test(plan, world, guard)? => continue,
                Guard::When(_) => is_shut = false,
                _ if is_else(segment) => continue,
                _ => {}
            }
            open.push(id);
        }
        // Of several guards in prose, as of a decision's, one is assumed to hold.
        let is_complete = open.len() > 1;
        open.extend(segments.iter().filter(|&&id| is_shut && is_else(&plan.chart.segments[id])));
        let (mut ways, mut is_blocked) = (Ways::default(), false);
        let has_else = open.iter().any(|&id| is_else(&plan.chart.segments[id]));
        for id in open {
            let segment = &plan.chart.segments[id];
            let rests = match segment.target {
                Some(next) if plan.kind(next) == VertexKind::Junction => {
                    let rest = deep(|| self.ways(plan, world, &plan.outgoing[next]))?;
                    if rest.formal > 1 {
                        world.note(Occurrence::Overlap(next));
                    }
                    rest.paths
                }
                _ => vec![Vec::new()],
            };
            let is_formal = segment.condition().is_some() && !rests.is_empty();
            is_blocked |= rests.is_empty();
            ways.formal += usize::from(is_formal);
            ways.paths.extend(rests.into_iter().map(|rest| [&[id], &rest[..]].concat()));
        }
        ways.is_certain = ways.formal > 0 || (is_complete || has_else) && !is_blocked;
        ways.is_assumed = ways.formal == 0 && !has_else;
        if ways.paths.len() > MOST_PATHS {
            return Err(Halt::Beyond("more than 10,000 ways through junctions"));
        }
        Ok(ways)
    }
}

impl Plan<'_> {
    /// What a menu calls `path`.
    pub(super) fn name(&self, path: &[SegmentId]) -> String {
        let named = |&id: &SegmentId| {
            let segment = &self.chart.segments[id];
            let name = &self.chart.parts[segment.part?].name;
            Some(
                segment
                    .written_guard
                    .as_ref()
                    .map_or(name.clone(), |own| format!("{name} [{own}]")),
            )
        };
        crate::base::text::joined(path.iter().filter_map(named), ", ")
    }
}
