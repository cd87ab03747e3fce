//! Firing: exits from the inside out, the effect, and entries from the outside in.

use super::configuration::{Configuration, Phase};
use super::plan::Plan;
use super::stepping::{Aim, Block, Firing, Path, Stepping, Task};
use super::world::{Halt, Occurrence, World};
use crate::program::machines::*;

pub const NO_INITIAL: &str = "a region that is entered by default, and has no initial pseudostate";

fn pass(world: &mut dyn World, part: Option<PartId>) {
    if let Some(part) = part {
        world.note(Occurrence::Pass(part));
    }
}

/// Which of some things, each known by its region, goes first. One that commutes with all others does.
fn first_of(
    (plan, world): (&Plan, &mut dyn World),
    regions: &[Option<RegionId>],
    conflict: &dyn Fn(usize, usize) -> bool,
    name: &dyn Fn(usize) -> String,
) -> Result<usize, Halt> {
    let is_free = |&(at, own): &(usize, &Option<RegionId>)| {
        regions.iter().enumerate().filter(|(other, _)| *other != at).all(|(other, its)| {
            let pair = own.zip(*its).filter(|_| !plan.footprints.is_empty());
            pair.is_some_and(|(a, b)| plan.footprints[a].commutes_with(&plan.footprints[b]))
                && !conflict(at, other)
        })
    };
    match regions.iter().enumerate().find(is_free) {
        Some((at, _)) => Ok(at),
        None => world.choose(regions.len(), &|at| format!("first {}", name(at))),
    }
}

impl<'e> Stepping<'e> {
    pub(super) fn in_any_order(&mut self, mut tasks: Vec<Task<'e>>) {
        if tasks.len() > 1 {
            self.agenda.push(Task::AnyOrder(tasks));
        } else {
            self.agenda.append(&mut tasks);
        }
    }

    pub(super) fn one_of(
        &mut self,
        plan: &Plan<'e>,
        world: &mut dyn World,
        mut tasks: Vec<Task<'e>>,
    ) -> Result<(), Halt> {
        let region = |task: &Task| match task {
            Task::Enter(_, aims, _) if aims.iter().any(|aim| aim.via.is_some()) => None,
            Task::Exit(region) | Task::Enter(region, ..) => Some(*region),
            _ => None,
        };
        let name = |at: usize| {
            let in_region = |region| {
                let vertices = plan.chart.vertices.rows().filter(move |own| own.region == region);
                vertices.filter(|own| own.kind == VertexKind::State).find_map(|own| own.part)
            };
            let (what, part) = match tasks.get(at) {
                Some(Task::Run(_, part)) => ("the effect of", *part),
                Some(Task::Exit(own) | Task::Enter(own, ..)) => ("the region of", in_region(*own)),
                _ => ("", None),
            };
            format!("{what} {}", part.map_or("no state", |part| &plan.chart.parts[part].name))
        };
        if !tasks.is_empty() {
            let regions: Vec<_> = tasks.iter().map(region).collect();
            let at = first_of((plan, world), &regions, &|_, _| false, &name)?;
            let first = tasks.remove(at.min(tasks.len() - 1));
            self.in_any_order(tasks);
            self.agenda.push(first);
        }
        Ok(())
    }

    pub(super) fn fire(
        &mut self,
        plan: &Plan<'e>,
        world: &mut dyn World,
        mut firings: Vec<Firing>,
    ) -> Result<(), Halt> {
        let mut at = 0;
        if firings.len() > 1 {
            // A transition belongs to the region of its source, or to a wider one that it exits.
            let region = |own: &Firing| {
                let scope = plan.widest_scope(&own.path);
                let scope = scope.filter(|&scope| plan.within(own.state, scope).is_some());
                scope.or(Some(plan.chart.vertices[own.state].region))
            };
            let conflict = |a: usize, b: usize| {
                firings.get(a).zip(firings.get(b)).is_some_and(|(a, b)| a.conflicts_with(b, plan))
            };
            let name =
                |at: usize| firings.get(at).map(|own| plan.name(&own.path)).unwrap_or_default();
            let regions: Vec<_> = firings.iter().map(region).collect();
            at = first_of((plan, world), &regions, &conflict, &name)?;
        }
        if at >= firings.len() {
            return Ok(());
        }
        let first = firings.remove(at);
        firings.retain(|other| !other.conflicts_with(&first, plan));
        if !firings.is_empty() {
            self.agenda.push(Task::Fire(firings));
        }
        let source = first.path.first().map_or(first.state, |&id| plan.chart.segments[id].source);
        self.agenda.push(Task::Take(first.path));
        if source != first.state {
            pass(world, plan.chart.vertices[source].part);
            self.effects_of(plan, world, &plan.incoming[source]);
            let mut scopes: Vec<_> =
                plan.incoming[source].iter().filter_map(|&id| plan.scope(id)).collect();
            scopes.dedup();
            self.in_any_order(scopes.into_iter().map(Task::Exit).collect());
        }
        Ok(())
    }

    /// Of the segments into a join, or out of a fork.
    fn effects_of(&mut self, plan: &Plan<'e>, world: &mut dyn World, segments: &[SegmentId]) {
        let mut effects = Vec::new();
        for segment in segments.iter().map(|&id| &plan.chart.segments[id]) {
            pass(world, segment.part);
            if !segment.effect.is_empty() {
                effects.push(Task::Run(Block(&segment.effect), segment.part));
            }
        }
        self.in_any_order(effects);
    }

    pub(super) fn take(&mut self, plan: &Plan<'e>, world: &mut dyn World, path: &[SegmentId]) {
        let Some((&id, rest)) = path.split_first() else { return };
        let segment = &plan.chart.segments[id];
        pass(world, segment.part);
        let end = path.last().and_then(|&last| plan.chart.segments[last].target);
        if let Some(end) = end.filter(|&end| plan.kind(end) == VertexKind::Terminate) {
            // Terminate exits no state.
            self.agenda.push(if rest.is_empty() {
                Task::Stop(end)
            } else {
                Task::Take(rest.into())
            });
            return self.then_run(&segment.effect, segment.part);
        }
        let (regions, aims) = match (plan.scope(id), segment.target) {
            (_, None) => (Vec::new(), Vec::new()),
            (None, Some(state)) => (plan.inner[state].clone(), Vec::new()),
            (Some(scope), Some(target)) => (vec![scope], aims_at(plan, world, target, rest.into())),
        };
        self.enter_all(plan, &regions, &aims, false);
        self.then_run(&segment.effect, segment.part);
        self.in_any_order(regions.into_iter().map(Task::Exit).collect());
    }

    pub(super) fn stop(&mut self, plan: &Plan, world: &mut dyn World, terminate: VertexId) {
        pass(world, plan.chart.vertices[terminate].part);
        self.agenda.clear();
        self.configuration = Configuration::new(plan, Phase::Ended);
    }

    pub(super) fn exit(&mut self, plan: &Plan<'e>, region: RegionId) {
        let Some(state) = self.configuration.active[region] else { return };
        // A choice may lead out of a state in which other regions were still to be entered, or to fire.
        let is_inside =
            |task: &Task| matches!(task, Task::Enter(own, ..) if plan.is_inside(*own, state));
        self.agenda.retain(|task| !is_inside(task));
        for task in &mut self.agenda {
            match task {
                Task::AnyOrder(tasks) => tasks.retain(|task| !is_inside(task)),
                Task::Fire(firings) => {
                    firings.retain(|own| plan.within(own.state, region).is_none())
                }
                _ => {}
            }
        }
        let vertex = &plan.chart.vertices[state];
        self.agenda.push(Task::Leave(region));
        self.then_run(&vertex.exit, vertex.part);
        self.in_any_order(plan.inner[state].iter().copied().map(Task::Exit).collect());
    }

    pub(super) fn leave(&mut self, plan: &Plan, region: RegionId) {
        let Configuration { active, history, pending, doing, .. } = &mut self.configuration;
        let state = active[region].take();
        history[region] = state.filter(|&state| plan.kind(state) == VertexKind::State);
        pending.retain(|&own| Some(own) != state);
        doing.retain(|&(own, _)| Some(own) != state);
    }

    fn enter_all(&mut self, plan: &Plan, regions: &[RegionId], aims: &[Aim], is_deep: bool) {
        let enter = |&region: &RegionId| {
            let own = aims.iter().filter(|aim| plan.within(aim.target, region).is_some());
            Task::Enter(region, own.cloned().collect(), is_deep)
        };
        self.in_any_order(regions.iter().map(enter).collect());
    }

    /// INVARIANT: the `aims` lie in `region`.
    pub(super) fn enter(
        &mut self,
        plan: &Plan<'e>,
        world: &mut dyn World,
        region: RegionId,
        mut aims: Vec<Aim>,
        is_deep: bool,
    ) -> Result<(), Halt> {
        let chart = plan.chart;
        let is_due = |via: &mut SegmentId| {
            let point = &chart.vertices[chart.segments[*via].source];
            chart.regions[point.region].owner == chart.regions[region].owner
        };
        if let Some(via) = aims.iter_mut().find_map(|aim| aim.via.take_if(is_due)) {
            self.agenda.push(Task::Enter(region, aims, is_deep));
            self.effects_of(plan, world, &[via]);
            return Ok(());
        }
        let remembered = self.configuration.history[region];
        let Some(aim) = aims.first() else {
            return match remembered.filter(|_| is_deep || chart.regions[region].resumes) {
                Some(state) => {
                    self.enter_state(plan, world, state, &[], true);
                    Ok(())
                }
                None => self.start(plan, region),
            };
        };
        let id = plan.within(aim.target, region).unwrap_or(aim.target);
        let kind = plan.kind(id);
        if matches!(kind, VertexKind::State | VertexKind::Final) {
            self.enter_state(plan, world, id, &aims, false);
            return Ok(());
        }
        pass(world, chart.vertices[id].part);
        match (kind, remembered) {
            (VertexKind::ShallowHistory | VertexKind::DeepHistory, Some(state)) => {
                self.enter_state(plan, world, state, &[], kind == VertexKind::DeepHistory)
            }
            (VertexKind::ShallowHistory | VertexKind::DeepHistory, None)
                if plan.outgoing[id].is_empty() =>
            {
                self.start(plan, region)?
            }
            (VertexKind::Fork, _) => self.fork(plan, world, id),
            (VertexKind::Terminate, _) => self.stop(plan, world, id),
            _ if aim.rest.is_empty() => self.agenda.push(Task::Decide(id)),
            _ => self.agenda.push(Task::Take(aim.rest.clone())),
        }
        Ok(())
    }

    fn start(&mut self, plan: &Plan, region: RegionId) -> Result<(), Halt> {
        let Region { owner, initial, .. } = plan.chart.regions[region];
        self.at = owner.and_then(|owner| plan.chart.vertices[owner].part);
        let aim =
            Aim { target: initial.ok_or(Halt::Beyond(NO_INITIAL))?, rest: Vec::new(), via: None };
        self.agenda.push(Task::Enter(region, vec![aim], false));
        Ok(())
    }

    fn fork(&mut self, plan: &Plan<'e>, world: &mut dyn World, fork: VertexId) {
        let segments = &plan.outgoing[fork];
        let targets = segments.iter().filter_map(|&id| plan.chart.segments[id].target);
        let aims: Vec<Aim> =
            targets.flat_map(|own| aims_at(plan, world, own, Vec::new())).collect();
        let scope = plan.widest_scope(segments).unwrap_or(plan.chart.vertices[fork].region);
        self.enter_all(plan, &[scope], &aims, false);
        self.effects_of(plan, world, segments);
        self.agenda.push(Task::Exit(scope));
    }

    fn enter_state(
        &mut self,
        plan: &Plan<'e>,
        world: &mut dyn World,
        state: VertexId,
        aims: &[Aim],
        is_deep: bool,
    ) {
        let vertex = &plan.chart.vertices[state];
        let Configuration { active, history, pending, doing, .. } = &mut self.configuration;
        (active[vertex.region], history[vertex.region]) = (Some(state), None);
        match vertex.kind {
            VertexKind::Final => pending.extend(plan.chart.regions[vertex.region].owner),
            _ if vertex.during.is_empty() => pending.push(state),
            _ => doing.push((state, 0)),
        }
        pass(world, vertex.part);
        self.enter_all(plan, &plan.inner[state], aims, is_deep);
        self.then_run(&vertex.entry, vertex.part);
    }
}

/// An entry point that forks must be known as such before any region of its state is entered.
fn aims_at(plan: &Plan, world: &mut dyn World, target: VertexId, rest: Path) -> Vec<Aim> {
    let vertex = &plan.chart.vertices[target];
    let ways = plan.outgoing[target].iter().filter_map(|&id| {
        Some(Aim { target: plan.chart.segments[id].target?, rest: Vec::new(), via: Some(id) })
    });
    let owner = plan.chart.regions[vertex.region].owner;
    let is_beside = |aim: Aim| {
        let regions = owner.map_or(&[][..], |owner| &plan.inner[owner]);
        regions.iter().any(|&own| own != vertex.region && plan.within(aim.target, own).is_some())
    };
    if vertex.kind == VertexKind::Fork && ways.clone().any(is_beside) {
        pass(world, vertex.part);
        return ways.collect();
    }
    vec![Aim { target, rest, via: None }]
}
