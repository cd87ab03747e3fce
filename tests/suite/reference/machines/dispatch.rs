//! Which step an instance takes next, and which transitions an event fires.

use pathproof::model::machine::{Trigger, VertexIndex};

use super::drawing::{event_of, mentions};
use super::step::{Path, Step, Stop};

/// Random texts only compare an argument with 0 or 1, or take it modulo 3, so these stand for all.
const ARGUMENTS: std::ops::RangeInclusive<i64> = -3..=4;

#[derive(Clone)]
pub enum Cause<'a> {
    StartUp,
    Completion(VertexIndex),
    DoActivity(VertexIndex),
    /// A transition without a trigger is tried again.
    Retry(VertexIndex),
    Message,
    Outside(String, &'a Trigger),
}

enum Answer {
    /// One path for each state that takes the event.
    Taken(Vec<Path>),
    Deferred,
    Ignored,
}

impl Cause<'_> {
    pub fn is_outside(&self) -> bool {
        matches!(self, Self::Outside(..))
    }
}

impl<'a> Step<'a, '_> {
    /// Some of these turn out to be impossible.
    pub fn causes(&self) -> Vec<Cause<'a>> {
        let (me, drawing) = (self.me(), self.drawing);
        if !me.has_started {
            return vec![Cause::StartUp];
        } else if !me.completed.is_empty() {
            return me.completed.iter().map(|&state| Cause::Completion(state)).collect();
        }
        let mut causes: Vec<_> = me.doing.iter().map(|&state| Cause::DoActivity(state)).collect();
        causes.extend((!me.queue.is_empty()).then_some(Cause::Message));
        for &state in &me.active {
            if !self.retried(state).is_empty() && self.is_complete(state) {
                causes.push(Cause::Retry(state));
            }
            let ways = drawing.leaving(state);
            for trigger in ways.into_iter().flat_map(|way| &drawing.0.transitions[way].triggers) {
                let event = event_of(trigger, state);
                let is_known =
                    |cause: &Cause| matches!(cause, Cause::Outside(own, _) if *own == event);
                if !self.system.sent.contains(&event) && !causes.iter().any(is_known) {
                    causes.push(Cause::Outside(event, trigger));
                }
            }
        }
        causes
    }

    fn retried(&self, state: VertexIndex) -> Path {
        let mut ways = self.drawing.triggered(state, None);
        ways.retain(|&way| {
            self.world.shared.keys().any(|name| mentions(self.drawing.guard(way), name))
        });
        ways
    }

    pub fn run(&mut self, cause: &Cause) -> Result<(), Stop> {
        let is_settling =
            matches!(cause, Cause::StartUp | Cause::Completion(_) | Cause::DoActivity(_));
        if !is_settling && self.me().home.is_none() {
            self.own().home = Some(self.me().active.clone());
        }
        match self.react(cause) {
            Err(Stop::Terminated) => {
                let own = self.own();
                (own.active, own.doing, own.completed) = Default::default();
            }
            other => other?,
        }
        let (drawing, own) = (self.drawing, self.own());
        if own.home.is_none() && own.completed.is_empty() && own.doing.is_empty() {
            own.home = Some(own.active.clone());
        }
        if own.active.iter().all(|&state| drawing.leaving(state).is_empty()) {
            own.has_ended = true;
            own.queue.clear();
        }
        Ok(())
    }

    fn react(&mut self, cause: &Cause) -> Result<(), Stop> {
        let drawing = self.drawing;
        match *cause {
            Cause::StartUp => {
                self.own().has_started = true;
                let mut regions = drawing.regions(None);
                while let Some(region) = self.dice.pick(&mut regions) {
                    self.enter(region, &[], &[])?;
                }
                Ok(())
            }
            Cause::Completion(state) => {
                self.own().completed.remove(&state);
                let mut paths = self.paths(drawing.triggered(state, None))?;
                self.dice.pick(&mut paths).map_or(Ok(()), |path| self.fire(&path))
            }
            Cause::DoActivity(state) => {
                self.own().doing.remove(&state);
                self.perform(&drawing.0.vertices[state].during)?;
                self.note_completion(state);
                Ok(())
            }
            Cause::Retry(state) => {
                let mut paths = self.paths(self.retried(state))?;
                let path = self.dice.pick(&mut paths).ok_or(Stop::Impossible)?;
                self.fire(&path)
            }
            Cause::Message => self.take_message(),
            Cause::Outside(ref event, trigger) => {
                self.signal = trigger.signal.as_ref().map(|signal| signal.name.clone());
                for parameter in &trigger.parameters {
                    let value = self.dice.pick(&mut ARGUMENTS.collect()).unwrap();
                    self.temporaries.insert(parameter.name.clone(), value);
                }
                match self.answer(None, event)? {
                    Answer::Taken(paths) => self.fire_all(paths),
                    _ => Err(Stop::Impossible),
                }
            }
        }
    }

    fn take_message(&mut self) -> Result<(), Stop> {
        let drawing = self.drawing;
        for (at, (event, arguments)) in self.me().queue.clone().into_iter().enumerate() {
            let names = self.system.parameters.get(&event).into_iter().flatten().cloned();
            self.temporaries.extend(names.zip(arguments));
            let paths = match self.answer(None, &event)? {
                Answer::Deferred => continue,
                Answer::Taken(paths) => paths,
                Answer::Ignored => Vec::new(),
            };
            self.own().queue.remove(at);
            let mut active = self.me().active.iter();
            self.is_unexpected = active.clone().any(|&own| !drawing.leaving(own).is_empty())
                && active.all(|&own| drawing.triggered(own, Some(&event)).is_empty());
            self.signal = Some(event);
            return self.fire_all(paths);
        }
        Err(Stop::Impossible)
    }

    /// What an active state, or the whole machine, does with `event`.
    fn answer(&mut self, state: Option<VertexIndex>, event: &str) -> Result<Answer, Stop> {
        let (mut taken, mut is_deferred) = (Vec::new(), false);
        for region in self.drawing.regions(state) {
            match self.answer(Some(self.active_in(region).unwrap()), event)? {
                Answer::Taken(paths) => taken.extend(paths),
                Answer::Deferred => is_deferred = true,
                Answer::Ignored => {}
            }
        }
        if let Some(state) = state.filter(|_| taken.is_empty() && !is_deferred) {
            let mut paths = self.paths(self.drawing.triggered(state, Some(event)))?;
            taken.extend(self.dice.pick(&mut paths));
            is_deferred = self.drawing.defers(state, event);
        }
        Ok(match taken.is_empty() {
            false => Answer::Taken(taken),
            true if is_deferred => Answer::Deferred,
            true => Answer::Ignored,
        })
    }

    fn fire_all(&mut self, mut paths: Vec<Path>) -> Result<(), Stop> {
        let drawing = self.drawing;
        let exits = |path: &Path, other: &Path| {
            let source = drawing.0.transitions[other[0]].source;
            let mut scopes = path.iter().filter_map(|&way| drawing.scope(way));
            scopes.any(|region| drawing.holder(region, source).is_some())
        };
        while let Some(path) = self.dice.pick(&mut paths) {
            paths.retain(|other| !exits(&path, other) && !exits(other, &path));
            self.fire(&path)?;
        }
        Ok(())
    }
}
