//! One step in progress. All that is left to do is on an agenda, so that a search can store it,
//! tell when two orders have met, and tell when a step has come round to where it was.

use std::hash::{Hash, Hasher};

use super::configuration::{Configuration, Phase};
use super::plan::Plan;
use super::world::{Halt, Occurrence, Stimulus, World};
use crate::logic::{Term, Var};
use crate::program::machines::*;

/// What became of the stimulus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handling {
    Taken,
    /// No transition was open.
    Ignored,
    Deferred,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Stepping<'e> {
    pub configuration: Configuration,
    pub handling: Handling,
    /// The part whose text is being read or run.
    pub at: Option<PartId>,
    /// The next task is last.
    pub(super) agenda: Vec<Task<'e>>,
    /// The outside inputs that have their values for this step.
    inputs: Vec<Var>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Task<'e> {
    Begin(Stimulus),
    Run(Block<'e>, Option<PartId>),
    Fire(Vec<Firing>),
    Take(Path),
    Exit(RegionId),
    /// The end of an exit.
    Leave(RegionId),
    /// With whether a deep history is being restored.
    Enter(RegionId, Vec<Aim>, bool),
    /// Reads the guards of a pseudostate.
    Decide(VertexId),
    AnyOrder(Vec<Task<'e>>),
    /// At this terminate pseudostate.
    Stop(VertexId),
}

/// Segments in a row, through junctions.
pub type Path = Vec<SegmentId>;

/// A transition that an active state has selected.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Firing {
    pub state: VertexId,
    pub path: Path,
}

/// A vertex that an entry leads to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Aim {
    pub target: VertexId,
    /// The way on from a junction.
    pub rest: Path,
    /// A segment from an entry point, whose effect runs once the point's state is entered.
    pub via: Option<SegmentId>,
}

/// Actions that are known by where they are.
#[derive(Clone, Copy)]
pub(super) struct Block<'e>(pub &'e [Action]);

impl PartialEq for Block<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Block<'_> {}

impl Hash for Block<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.0.len());
    }
}

const GUARD_TASKS: usize = 100_000;

impl<'e> Stepping<'e> {
    pub fn new(configuration: Configuration, stimulus: Stimulus) -> Self {
        let agenda = vec![Task::Begin(stimulus)];
        Self { configuration, handling: Handling::Taken, at: None, agenda, inputs: Vec::new() }
    }

    /// Goes on to the end of the step, and gives `true`, or to a point that a step may pass twice.
    pub fn advance(&mut self, plan: &Plan<'e>, world: &mut dyn World) -> Result<bool, Halt> {
        while let Some(task) = self.agenda.pop() {
            self.work(plan, world, task)?;
            if matches!(
                self.agenda.last(),
                Some(
                    Task::Decide(_)
                        | Task::AnyOrder(_)
                        | Task::Run(Block([Action::While(..), ..]), _)
                )
            ) || matches!(self.agenda.last(), Some(Task::Fire(firings)) if firings.len() > 1)
            {
                self.at = None;
                return Ok(false);
            }
        }
        if self.configuration.phase == Phase::Running {
            self.configuration.settle(plan);
        }
        Ok(true)
    }

    /// The part at which [`Self::advance`] has paused, if it is one.
    pub fn paused_at(&self, plan: &Plan) -> Option<PartId> {
        match self.agenda.last()? {
            Task::Decide(vertex) => plan.chart.vertices[*vertex].part,
            Task::Run(_, part) => *part,
            _ => None,
        }
    }

    fn work(&mut self, plan: &Plan<'e>, world: &mut dyn World, task: Task<'e>) -> Result<(), Halt> {
        match task {
            Task::Begin(stimulus) => self.begin(plan, world, stimulus)?,
            Task::Run(Block(actions), part) => self.run(plan, world, actions, part)?,
            Task::Fire(firings) => self.fire(plan, world, firings)?,
            Task::Take(path) => self.take(plan, world, &path),
            Task::Exit(region) => self.exit(plan, region),
            Task::Leave(region) => self.leave(plan, region),
            Task::Enter(region, aims, is_deep) => self.enter(plan, world, region, aims, is_deep)?,
            Task::Decide(vertex) => {
                let path = self.way_on(plan, world, vertex)?;
                self.agenda.push(Task::Take(path));
            }
            Task::Stop(terminate) => self.stop(plan, world, terminate),
            Task::AnyOrder(tasks) => self.one_of(plan, world, tasks)?,
        }
        Ok(())
    }

    fn begin(
        &mut self,
        plan: &Plan<'e>,
        world: &mut dyn World,
        stimulus: Stimulus,
    ) -> Result<(), Halt> {
        let (segments, mut firings) = (&plan.chart.segments, Vec::new());
        if matches!(stimulus, Stimulus::Message(_) | Stimulus::Outside(_) | Stimulus::Retry(_)) {
            self.configuration.fix_home();
        }
        match stimulus {
            Stimulus::Audit => return self.audit(plan, world),
            Stimulus::StartUp => {
                self.configuration.phase = Phase::Running;
                let enter = |&region: &RegionId| Task::Enter(region, Vec::new(), false);
                self.in_any_order(plan.top.iter().map(enter).collect());
                return Ok(());
            }
            Stimulus::During(state) => {
                self.go_on_with(plan, state);
                return Ok(());
            }
            Stimulus::Completion(state) => {
                self.configuration.pending.retain(|&own| own != state);
                let wanted = |id| segments[id].triggers.is_empty();
                firings.extend(self.firing(plan, world, state, &wanted)?);
            }
            Stimulus::Retry(state) => {
                firings.extend(self.firing(plan, world, state, &|id| plan.retried[id].is_some())?);
            }
            Stimulus::Message(event) | Stimulus::Outside(event) => {
                if stimulus == Stimulus::Outside(event) && !self.receive(plan, world, event)? {
                    self.handling = Handling::Ignored;
                    return Ok(());
                }
                let wanted = |id| segments[id].triggers.contains(&event);
                let defers = |state| plan.chart.vertices[state].defers.contains(&event);
                if self.select((plan, world), &plan.top, &wanted, &defers, &mut firings)? {
                    self.handling = Handling::Deferred;
                } else if self.configuration.has_transitions(plan)
                    && !self.configuration.triggers(plan).any(|own| own == event)
                {
                    world.note(Occurrence::Unexpected);
                }
            }
        }
        if !firings.is_empty() {
            self.handling = Handling::Taken;
            self.agenda.push(Task::Fire(firings));
        } else if self.handling == Handling::Taken {
            self.handling = Handling::Ignored;
        }
        Ok(())
    }

    /// Gives whether the outside event can come now, and if so, reads its arguments.
    fn receive(
        &mut self,
        plan: &Plan<'e>,
        world: &mut dyn World,
        id: EventId,
    ) -> Result<bool, Halt> {
        let event = &plan.instance.events[id];
        if let Some(outside) = &event.outside {
            if !self.test(plan, world, &outside.when)? {
                return Ok(false);
            }
            self.run_at_once(plan, world, &outside.first)?;
        }
        event.parameters.iter().try_for_each(|(var, ty)| world.read(var, ty)).map(|()| true)
    }

    fn audit(&mut self, plan: &Plan<'e>, world: &mut dyn World) -> Result<(), Halt> {
        let states = self.configuration.states().map(|state| &plan.chart.vertices[state]);
        let own = states.flat_map(|state| state.invariants.iter().map(|own| (state.part, own)));
        let shared = plan.shared_invariants().iter().map(|own| (None, own));
        for (part, invariant) in shared.chain(own).collect::<Vec<_>>() {
            self.at = part;
            if !self.test(plan, world, &invariant.condition)? {
                return Err(Halt::Fault(invariant.code, invariant.text.clone()));
            }
        }
        self.handling = Handling::Ignored;
        Ok(())
    }

    fn go_on_with(&mut self, plan: &Plan<'e>, state: VertexId) {
        let vertex = &plan.chart.vertices[state];
        let doing = self.configuration.doing.iter_mut().find(|(own, _)| *own == state);
        let Some((_, done)) = doing else { return };
        let next = vertex.during.get(*done).map_or(&[][..], Vec::as_slice);
        *done += 1;
        if *done >= vertex.during.len() {
            self.configuration.doing.retain(|(own, _)| *own != state);
            self.configuration.pending.push(state);
        }
        self.then_run(next, vertex.part);
    }

    pub(super) fn then_run(&mut self, actions: &'e [Action], part: Option<PartId>) {
        if !actions.is_empty() {
            self.agenda.push(Task::Run(Block(actions), part));
        }
    }

    pub(super) fn run_at_once(
        &mut self,
        plan: &Plan<'e>,
        world: &mut dyn World,
        actions: &'e [Action],
    ) -> Result<(), Halt> {
        let later = self.agenda.len();
        self.then_run(actions, self.at);
        for _ in 0..GUARD_TASKS {
            let is_own = self.agenda.len() > later;
            match self.agenda.pop_if(|_| is_own) {
                Some(task) => self.work(plan, world, task)?,
                None => return Ok(()),
            }
        }
        Err(Halt::Beyond("a long loop in a guard"))
    }

    /// Performs the first of `actions`.
    fn run(
        &mut self,
        plan: &Plan<'e>,
        world: &mut dyn World,
        actions: &'e [Action],
        part: Option<PartId>,
    ) -> Result<(), Halt> {
        let Some((action, rest)) = actions.split_first() else { return Ok(()) };
        self.at = part;
        if !plan.inputs.is_empty() {
            action.terms().into_iter().try_for_each(|term| self.read_inputs(plan, world, term))?;
        }
        if let Action::While(condition, body) = action
            && world.test(condition)?
        {
            self.then_run(actions, part);
            self.then_run(body, part);
            return Ok(());
        }
        self.then_run(rest, part);
        match action {
            Action::Do(statement) => world.perform(statement)?,
            Action::Read(var, ty) => world.read(var, ty)?,
            Action::Send { to, event, arguments } => world.send(*to, *event, arguments)?,
            Action::Emit { name, arguments } => world.emit(name, arguments)?,
            Action::If(condition, then, otherwise) => {
                self.then_run(if world.test(condition)? { then } else { otherwise }, part)
            }
            Action::While(..) => {}
            Action::Either(ways) => {
                let name = |at: usize| {
                    let shown = ways.get(at).into_iter().flatten().find_map(|own| match own {
                        Action::Show(text) => Some(text.clone()),
                        _ => None,
                    });
                    shown.unwrap_or_else(|| format!("alternative {}", at + 1))
                };
                let chosen = if ways.len() > 1 { world.choose(ways.len(), &name)? } else { 0 };
                self.then_run(ways.get(chosen).map_or(&[], Vec::as_slice), part);
            }
            Action::Unexplained { text, changes, is_unread } => {
                world.unexplained(changes, is_unread.then_some(text))
            }
            Action::Pass(part) => world.note(Occurrence::Pass(*part)),
            Action::Show(text) => world.note(Occurrence::Show(text)),
            Action::Unexpected => world.note(Occurrence::Unexpected),
            Action::Create(instance) => world.note(Occurrence::Create(*instance)),
            Action::Destroy(instance) => world.note(Occurrence::Destroy(*instance)),
        }
        Ok(())
    }

    pub(super) fn test(
        &mut self,
        plan: &Plan,
        world: &mut dyn World,
        condition: &Term,
    ) -> Result<bool, Halt> {
        if condition.as_value().is_some() {
            return Ok(condition.is(true));
        } else if !plan.inputs.is_empty() {
            self.read_inputs(plan, world, condition)?;
        }
        world.test(condition)
    }

    fn read_inputs(&mut self, plan: &Plan, world: &mut dyn World, term: &Term) -> Result<(), Halt> {
        for var in term.vars() {
            let var = var.flagged().unwrap_or(var);
            if let Some(ty) = plan.inputs.get(&var).filter(|_| !self.inputs.contains(&var)) {
                world.read(&var, ty)?;
                self.inputs.push(var);
            }
        }
        Ok(())
    }
}
