//! One step of one instance, run to completion. Each free choice is a roll of the `Dice`.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use pathproof::model::machine::{RegionIndex, Text, TransitionIndex, VertexIndex, VertexKind};

use super::super::language::{self, Variables};
use super::drawing::{Drawing, applied, mentions, send};
use super::{Fault, System};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct World {
    pub instances: Vec<Rc<Instance>>,
    pub shared: Variables,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Instance {
    pub has_started: bool,
    pub has_ended: bool,
    pub active: BTreeSet<VertexIndex>,
    pub history: BTreeMap<RegionIndex, VertexIndex>,
    /// The states whose do activity has yet to run.
    pub doing: BTreeSet<VertexIndex>,
    /// The states whose completion event is pending.
    pub completed: BTreeSet<VertexIndex>,
    pub variables: Variables,
    pub queue: Vec<(String, Vec<i64>)>,
    /// Where its start-up and the completions after it left it, once they are over.
    pub home: Option<BTreeSet<VertexIndex>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Fault(Fault),
    /// There is no such step.
    Impossible,
    Terminated,
}

/// Goes through every sequence of rolls, like an odometer.
#[derive(Default)]
pub struct Dice {
    /// Each roll, and the number of its sides.
    rolls: Vec<(usize, usize)>,
    used: usize,
}

impl Dice {
    pub fn pick<T>(&mut self, items: &mut Vec<T>) -> Option<T> {
        if items.len() < 2 {
            return items.pop();
        }
        if self.used == self.rolls.len() {
            self.rolls.push((0, items.len()));
        }
        self.used += 1;
        Some(items.remove(self.rolls[self.used - 1].0))
    }

    /// Whether there is a further sequence.
    pub fn advance(&mut self) -> bool {
        self.used = 0;
        while let Some((roll, sides)) = self.rolls.pop() {
            if roll + 1 < sides {
                self.rolls.push((roll + 1, sides));
                return true;
            }
        }
        false
    }
}

/// A transition, and those that follow it through junctions.
pub type Path = Vec<TransitionIndex>;

pub struct Step<'a, 'd> {
    pub system: &'a System<'a>,
    pub who: usize,
    pub drawing: Drawing<'a>,
    pub dice: &'d mut Dice,
    pub world: World,
    /// The event's arguments, and the outside inputs that were read.
    pub temporaries: Variables,
    pub taken: Vec<TransitionIndex>,
    pub entered: Vec<VertexIndex>,
    pub is_unexpected: bool,
    pub signal: Option<String>,
    /// The choices that were passed, to notice a step that goes round for ever.
    passed: Vec<(VertexIndex, World)>,
}

impl<'a, 'd> Step<'a, 'd> {
    pub fn new(system: &'a System, world: &World, who: usize, dice: &'d mut Dice) -> Self {
        let (drawing, world) = (system.machines[who], world.clone());
        let (temporaries, taken, entered, is_unexpected, signal, passed) = Default::default();
        Self {
            system,
            who,
            drawing,
            dice,
            world,
            temporaries,
            taken,
            entered,
            is_unexpected,
            signal,
            passed,
        }
    }

    pub fn me(&self) -> &Instance {
        &self.world.instances[self.who]
    }

    pub fn own(&mut self) -> &mut Instance {
        Rc::make_mut(&mut self.world.instances[self.who])
    }

    fn value(&mut self, text: &str) -> Result<i64, Stop> {
        for input in &self.system.inputs[self.who] {
            if mentions(text, input) && !self.temporaries.contains_key(input) {
                self.temporaries.insert(input.clone(), self.dice.pick(&mut vec![0, 1]).unwrap());
            }
        }
        let scopes = [&self.temporaries, &self.me().variables, &self.world.shared];
        let lookup = |name: &str| scopes.iter().find_map(|scope| scope.get(name).copied());
        language::value_with(text, &lookup).map_err(|_| Stop::Fault(Fault::Undefined))
    }

    pub fn perform<'t>(&mut self, texts: impl IntoIterator<Item = &'t Text>) -> Result<(), Stop> {
        for statement in texts.into_iter().flat_map(|text| text.text.split(';')).map(str::trim) {
            if let Some((message, receiver)) = send(statement) {
                let (signal, arguments) = applied(message);
                let values = arguments.iter().map(|text| self.value(text));
                let values = values.collect::<Result<_, _>>()?;
                let receiver = Rc::make_mut(&mut self.world.instances[self.system.named(receiver)]);
                if receiver.queue.len() == self.system.places {
                    return Err(Stop::Fault(Fault::Overflow));
                } else if !receiver.has_ended {
                    receiver.queue.push((signal.to_owned(), values));
                }
            } else if let Some(condition) = statement.strip_prefix("assert ") {
                if self.value(condition)? == 0 {
                    return Err(Stop::Fault(Fault::Assertion));
                }
            } else {
                let (name, expression) = statement.split_once(" := ").expect(statement);
                let value = self.value(expression)?;
                match self.world.shared.get_mut(name) {
                    Some(shared) => *shared = value,
                    None => drop(self.own().variables.insert(name.to_owned(), value)),
                }
            }
        }
        Ok(())
    }

    /// Those of `ways`, which leave one vertex, whose own guards hold.
    fn open(&mut self, ways: Vec<TransitionIndex>) -> Result<Vec<TransitionIndex>, Stop> {
        let drawing = self.drawing;
        let (otherwise, guarded): (Vec<_>, Vec<_>) =
            ways.into_iter().partition(|&way| drawing.guard(way) == "else");
        let mut open = Vec::new();
        for way in guarded {
            if self.value(drawing.guard(way))? != 0 {
                open.push(way);
            }
        }
        Ok(if open.is_empty() { otherwise } else { open })
    }

    /// The paths that start with one of `ways`, and are open up to a state or a choice.
    pub fn paths(&mut self, ways: Vec<TransitionIndex>) -> Result<Vec<Path>, Stop> {
        let (drawing, mut paths) = (self.drawing, Vec::new());
        for way in self.open(ways)? {
            let target = drawing.0.transitions[way].target;
            let is_ready =
                |&other: &TransitionIndex| self.is_complete(drawing.0.transitions[other].source);
            let goes_on = match drawing.kind(target) {
                VertexKind::Junction | VertexKind::EntryPoint | VertexKind::ExitPoint => true,
                VertexKind::Bar if drawing.entering(target).len() == 1 => false,
                VertexKind::Bar if drawing.entering(target).iter().all(is_ready) => true,
                VertexKind::Bar => continue,
                _ => false,
            };
            let rests = if goes_on { self.paths(drawing.leaving(target))? } else { vec![vec![]] };
            paths.extend(rests.into_iter().map(|rest| [vec![way], rest].concat()));
        }
        Ok(paths)
    }

    pub fn active_in(&self, region: RegionIndex) -> Option<VertexIndex> {
        self.me().active.iter().copied().find(|&state| self.drawing.region(state) == region)
    }

    pub fn is_complete(&self, state: VertexIndex) -> bool {
        let has_finished = |region| {
            self.active_in(region).is_some_and(|own| *self.drawing.kind(own) == VertexKind::Final)
        };
        self.me().active.contains(&state)
            && !self.me().doing.contains(&state)
            && self.drawing.regions(Some(state)).into_iter().all(has_finished)
    }

    /// A completion event that no transition waits for is left out.
    pub fn note_completion(&mut self, state: VertexIndex) {
        if self.is_complete(state) && !self.drawing.triggered(state, None).is_empty() {
            self.own().completed.insert(state);
        }
    }

    pub fn fire(&mut self, path: &[TransitionIndex]) -> Result<(), Stop> {
        let (drawing, way) = (self.drawing, path[0]);
        let (target, scope) = (drawing.0.transitions[way].target, drawing.scope(way));
        let end = drawing.0.transitions[*path.last().unwrap()].target;
        if *drawing.kind(end) != VertexKind::Terminate {
            scope.map_or(Ok(()), |region| self.exit(region))?;
        }
        let is_bar = *drawing.kind(target) == VertexKind::Bar;
        self.take(if is_bar { drawing.entering(target) } else { vec![way] })?;
        scope.map_or(Ok(()), |region| self.enter(region, &[target], &path[1..]))
    }

    fn take(&mut self, mut ways: Vec<TransitionIndex>) -> Result<(), Stop> {
        self.taken.extend(&ways);
        ways.retain(|&way| self.drawing.0.transitions[way].effect.is_some());
        while let Some(way) = self.dice.pick(&mut ways) {
            self.perform(&self.drawing.0.transitions[way].effect)?;
        }
        Ok(())
    }

    fn exit(&mut self, region: RegionIndex) -> Result<(), Stop> {
        let Some(state) = self.active_in(region) else { return Ok(()) };
        let (drawing, mut inner) = (self.drawing, self.drawing.regions(Some(state)));
        while let Some(inner) = self.dice.pick(&mut inner) {
            self.exit(inner)?;
        }
        self.perform(&drawing.0.vertices[state].exit)?;
        let own = self.own();
        for states in [&mut own.active, &mut own.doing, &mut own.completed] {
            states.remove(&state);
        }
        own.history.remove(&region);
        if *drawing.kind(state) != VertexKind::Final && drawing.is_remembered(state) {
            own.history.insert(region, state);
        }
        Ok(())
    }

    /// Goes towards those of `targets` that lie in `region`, and without any, to its initial vertex.
    pub fn enter(
        &mut self,
        region: RegionIndex,
        targets: &[VertexIndex],
        rest: &[TransitionIndex],
    ) -> Result<(), Stop> {
        let drawing = self.drawing;
        let vertex = targets.iter().find_map(|&target| drawing.holder(region, target));
        let rest = if vertex.is_some() { rest } else { &[] };
        let vertex = vertex.or_else(|| drawing.member(region, &VertexKind::Initial)).unwrap();
        let (leaving, last) = (drawing.leaving(vertex), self.me().history.get(&region).copied());
        match (drawing.kind(vertex), last) {
            (VertexKind::State | VertexKind::Final, _) => {
                self.enter_state(vertex, &|step, inner| step.enter(inner, targets, rest))
            }
            (VertexKind::Terminate, _) => Err(Stop::Terminated),
            _ if !rest.is_empty() => self.fire(rest),
            (VertexKind::ShallowHistory, Some(last)) => self.enter(region, &[last], &[]),
            (VertexKind::DeepHistory, Some(_)) => self.restore(region),
            (VertexKind::ShallowHistory | VertexKind::DeepHistory, None) if leaving.is_empty() => {
                self.enter(region, &[], &[])
            }
            (VertexKind::Bar, _) => {
                let ends: Vec<_> =
                    leaving.iter().map(|&way| drawing.0.transitions[way].target).collect();
                self.take(leaving)?;
                self.enter(region, &ends, &[])
            }
            (kind, _) => {
                if *kind == VertexKind::Choice {
                    // Random loops of choices have no free choice, so one that repeats never ends.
                    let here = (vertex, self.world.clone());
                    if self.passed.contains(&here) {
                        return Err(Stop::Fault(Fault::Livelock));
                    }
                    self.passed.push(here);
                }
                let mut paths = self.paths(leaving)?;
                let path = self.dice.pick(&mut paths).ok_or(Stop::Fault(Fault::Stuck))?;
                self.fire(&path)
            }
        }
    }

    fn restore(&mut self, region: RegionIndex) -> Result<(), Stop> {
        match self.me().history.get(&region) {
            Some(&last) => self.enter_state(last, &|step, inner| step.restore(inner)),
            None => self.enter(region, &[], &[]),
        }
    }

    fn enter_state(
        &mut self,
        state: VertexIndex,
        enter_region: &dyn Fn(&mut Self, RegionIndex) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let drawing = self.drawing;
        self.entered.push(state);
        self.own().active.insert(state);
        self.perform(&drawing.0.vertices[state].entry)?;
        if !drawing.0.vertices[state].during.is_empty() {
            self.own().doing.insert(state);
        }
        let mut regions = drawing.regions(Some(state));
        while let Some(inner) = self.dice.pick(&mut regions) {
            enter_region(self, inner)?;
        }
        match drawing.parent(state) {
            Some(parent) if *drawing.kind(state) == VertexKind::Final => {
                self.note_completion(parent)
            }
            _ => self.note_completion(state),
        }
        Ok(())
    }
}
