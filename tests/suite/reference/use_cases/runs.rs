//! FOAM's rules, with five points for each step, and a scheduler that tries every order.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::{Set, Step, Then, id};
use crate::reference::temporal::{END, Positions, START};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Point {
    In,
    Variation,
    Jump,
    Extension,
    Out,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct State {
    /// A bit for each use case that the scheduler has started, and for each mark that is set.
    started: u32,
    marks: u32,
    /// A use case, a step and a point. All but the last wait for a use case that they include.
    stack: Vec<(usize, usize, Point)>,
    has_ended: bool,
}

/// All the runs of some use cases.
pub struct Runs<'s> {
    set: &'s Set,
    scheduled: BTreeSet<usize>,
    /// The start, the end, and each state at a point *jump*.
    states: IndexSet<State>,
    next: Vec<Vec<usize>>,
}

impl State {
    fn end() -> Self {
        Self { has_ended: true, ..Self::default() }
    }

    fn is_position(&self) -> bool {
        self.has_ended || matches!(self.stack.last(), Some((_, _, Point::Jump)))
    }

    fn entering(mut self, case: usize) -> Self {
        self.stack.push((case, 0, Point::In));
        self
    }
}

impl<'s> Runs<'s> {
    /// `None` if there are more than `most` positions.
    pub fn new(set: &'s Set, scheduled: BTreeSet<usize>, most: usize) -> Option<Self> {
        let states = IndexSet::from([State::default(), State::end()]);
        let mut runs = Self { set, scheduled, states, next: Vec::new() };
        while let Some(state) = runs.states.get_index(runs.next.len()) {
            let (mut pending, mut next) = (runs.moves(state), Vec::new());
            while let Some(state) = pending.pop() {
                match state.is_position() {
                    true => next.push(runs.states.insert_full(state).0),
                    false => pending.extend(runs.moves(&state)),
                }
            }
            runs.next.push(next);
            if runs.states.len() > most {
                return None;
            }
        }
        Some(runs)
    }

    fn scheduler(&self, state: &State) -> Vec<State> {
        let has_run = |case: &usize| state.started >> case & 1 == 1;
        if state.has_ended || self.scheduled.iter().all(has_run) {
            return vec![State::end()];
        }
        let is_ready =
            |case: &&usize| !has_run(case) && self.set.0[**case].preceding.iter().all(has_run);
        let start = |&case: &usize| {
            State { started: state.started | 1 << case, ..state.clone() }.entering(case)
        };
        self.scheduled.iter().filter(is_ready).map(start).collect()
    }

    fn moves(&self, state: &State) -> Vec<State> {
        let mut outer = state.clone();
        let Some((case, at, point)) = outer.stack.pop() else { return self.scheduler(state) };
        let to = |step: usize, point: Point| {
            let mut next = outer.clone();
            next.stack.push((case, step, point));
            next
        };
        let step = &self.set.0[case].steps[at];
        let choice = |is_variation: bool, onwards: Point| {
            let branches = self.set.0[case].branches.iter();
            let here = branches.filter(|own| own.parent == at && own.is_variation == is_variation);
            let forced = here
                .clone()
                .filter(|own| own.guard.as_ref().is_some_and(|guard| guard.holds(state.marks)));
            let forced: Vec<State> = forced.map(|own| to(own.first, Point::In)).collect();
            let free = here.filter(|own| own.guard.is_none()).map(|own| to(own.first, Point::In));
            if forced.is_empty() { free.chain([to(at, onwards)]).collect() } else { forced }
        };
        match (point, step.then) {
            (Point::In, _) => vec![to(at, Point::Variation)],
            (Point::Variation, _) => choice(true, Point::Jump),
            (Point::Jump, _) => {
                let mut next = to(at, Point::Extension);
                if let Some((mark, sets)) = step.mark {
                    next.marks = next.marks & !(1 << mark) | u32::from(sets) << mark;
                }
                vec![step.include.into_iter().fold(next, State::entering)]
            }
            (Point::Extension, _) => choice(false, Point::Out),
            (Point::Out, Then::Next) => vec![to(at + 1, Point::In)],
            (Point::Out, Then::Back(parent)) => vec![to(parent, Point::Out)],
            (Point::Out, Then::Goto(target)) => vec![to(target, Point::Jump)],
            (Point::Out, Then::Abort) if outer.stack.is_empty() => vec![State::end()],
            (Point::Out, Then::End | Then::Abort) => vec![outer.clone()],
        }
    }

    fn step(&self, state: &State) -> Option<(usize, &'s Step)> {
        state.stack.last().map(|&(case, at, _)| (case, &self.set.0[case].steps[at]))
    }

    /// With the tags that have this `subject`.
    pub fn positions(&self, subject: &str) -> Positions {
        let tags = |state| {
            let all = self.step(state).into_iter().flat_map(|(_, step)| &step.tags);
            all.filter(|tag| tag.1 == subject).map(|tag| tag.0.to_owned()).collect()
        };
        Positions { tags: self.states.iter().map(tags).collect(), next: self.next.clone() }
    }

    /// The same, of the runs that start the use cases in this `order` and take these `steps`: each as the id
    /// of the use case that was started, and its own. A use case that has none among them may take any.
    pub fn beginning_with(
        &self,
        order: &[String],
        steps: &[(String, String)],
        subject: &str,
    ) -> Option<Positions> {
        // A position, and until all is done, how many of the steps were taken.
        let node = |at: usize, taken: usize| {
            let started = self.states[at].started.count_ones() as usize;
            (at, Some(taken).filter(|_| (started, taken) != (order.len(), steps.len())))
        };
        let follow = |to: usize, taken: usize| {
            let state = &self.states[to];
            let (case, step) = self.step(state)?;
            let shown = (id(state.stack[0].0), format!("{}.{}", id(case), step.label));
            let is_shown = steps.iter().any(|(lane, _)| *lane == shown.0);
            let fits = order.get(state.started.count_ones() as usize - 1) == Some(&shown.0)
                && (!is_shown || steps.get(taken) == Some(&shown));
            fits.then(|| node(to, taken + usize::from(is_shown)))
        };
        let (mut nodes, mut next) =
            (IndexSet::from([node(START, 0), (END, None)]), Vec::<Vec<_>>::new());
        while let Some(&(at, taken)) = nodes.get_index(next.len()) {
            let targets = self.next[at]
                .iter()
                .filter_map(|&to| taken.map_or(Some((to, None)), |taken| follow(to, taken)));
            next.push(targets.map(|own| nodes.insert_full(own).0).collect());
        }
        let all = self.positions(subject).tags;
        let tags = nodes.iter().map(|&(at, _)| all[at].clone()).collect();
        nodes
            .iter()
            .any(|&(at, taken)| at != END && taken.is_none())
            .then_some(Positions { tags, next })
    }
}
