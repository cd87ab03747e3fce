//! A log with values against the runs of an activity.
//!
//! Each case is followed in two ways. The sure way lets prose change any variable, and only it can
//! reject. The plain way takes a value to stay until the log or a statement changes it, and only it can accept.

mod objections;

use std::cell::OnceCell;

use super::activity::Steps;
use super::cells::Reading;
use super::comparison::{Runs, Wording};
use super::failures::Objection;
use crate::base::Diagnostic;
use crate::base::text::quoted;
use crate::commands::reach::reach;
use crate::explore::{Goal, Moment, Point, Question, ValuedFollower, Watched, Which};
use crate::import::log::Cell;
use crate::logic::{OrderedSet, Value};
use crate::outcome::Reach;
use crate::system::Net;

/// A value, with the position of its watched variable.
type Logged = (usize, Moment, Value);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Progress {
    /// Empty once only the sure way fits.
    plain: Vec<Point>,
    /// Absent while both ways are the same.
    sure: Option<Vec<Point>>,
    /// What the next step is compared with.
    values: Vec<Logged>,
    /// The same, for the plain way alone: values that could not be compared where the log has them.
    carried: Vec<Logged>,
    /// The variables that have had a value in the log.
    logged: Which,
    /// Whether one of the `values` is outside its type.
    has_misfit: bool,
}

/// A column, with the position of its watched variable, and whether it is an attribute of the case.
pub type Source<'n> = (Reading<'n>, usize, bool);

pub struct ValuedRuns<'n> {
    net: &'n Net,
    steps: Steps,
    watched: &'n [Watched],
    sources: Vec<Source<'n>>,
    follower: ValuedFollower<'n>,
    has_prose: bool,
    objection: Option<Objection>,
    /// The variables of which some value was compared with nothing.
    uncompared: OrderedSet<usize>,
    /// The first cell that cannot be read.
    error: &'n OnceCell<Diagnostic>,
}

fn which<'v>(values: impl IntoIterator<Item = &'v Logged>) -> Which {
    values.into_iter().fold(0, |bits, (at, ..)| bits | 1 << at)
}

fn put(values: &mut Vec<Logged>, new: Logged) -> Option<Value> {
    let old = values.iter().position(|own| (own.0, own.1) == (new.0, new.1));
    values.push(new);
    Some(values.remove(old?).2)
}

impl<'n> ValuedRuns<'n> {
    pub fn new(
        (net, has_prose): (&'n Net, bool),
        steps: Steps,
        watched: &'n [Watched],
        sources: Vec<Source<'n>>,
        error: &'n OnceCell<Diagnostic>,
    ) -> Self {
        let follower = ValuedFollower::new(steps.follower(net), watched);
        let (objection, uncompared) = Default::default();
        Self { net, steps, watched, sources, follower, has_prose, objection, uncompared, error }
    }

    fn those(&self, is_one: impl Fn(&Watched) -> bool) -> Which {
        self.watched
            .iter()
            .enumerate()
            .fold(0, |bits, (at, own)| bits | Which::from(is_one(own)) << at)
    }

    /// What prose leaves alone in the sure way and in the plain one, where these are the `values`.
    fn held(&self, from: &Progress, values: &[Logged]) -> [[Which; 2]; 2] {
        if !self.has_prose {
            return [[0; 2]; 2];
        }
        let at = |moment| which(values.iter().filter(move |own| own.1 == moment));
        let constant = at(Moment::Last) & self.those(|own| !own.is_assigned);
        let logged = from.logged | at(Moment::First);
        // The first value of an input that no statement assigns is that input.
        let kept = logged | constant | self.those(|own| own.initial.is_some() && !own.is_assigned);
        [[constant; 2], [kept & !(logged & at(Moment::Now)) | constant, kept]]
    }

    fn ask(
        &mut self,
        from: &[Point],
        goal: Goal,
        values: &[Logged],
        held: [Which; 2],
        covers: bool,
    ) -> Vec<Point> {
        let steps =
            if let Goal::Event(number) = goal { self.steps.names.steps(number) } else { &[] };
        self.follower.after(from, Question { goal, steps, values, held }, covers)
    }

    fn advance(&mut self, from: &Progress, goal: Goal) -> Option<Progress> {
        if from.has_misfit {
            self.objection = self.misfit(&from.values);
            return None;
        }
        let all: Vec<Logged>;
        let values = if from.carried.is_empty() {
            &from.values
        } else {
            let now = which(from.values.iter().filter(|own| own.1 == Moment::Now));
            let carried = from.carried.iter().filter(|own| now >> own.0 & 1 == 0);
            all = from.values.iter().chain(carried).cloned().collect();
            &all
        };
        let [surely_held, held] = self.held(from, values);
        let mut plain = self.ask(&from.plain, goal, values, held, true);
        let is_same =
            from.sure.is_none() && surely_held == held && values.len() == from.values.len();
        let before = from.sure.as_ref().unwrap_or(&from.plain);
        let mut sure = (!is_same).then(|| self.ask(before, goal, &from.values, surely_held, false));
        let logged = from.logged | which(values);
        if plain.is_empty() {
            match &sure {
                // Where the log has given no value, none can have been lost.
                Some(sure) if !sure.is_empty() && logged == 0 => plain.clone_from(sure),
                Some(sure) if !sure.is_empty() => {
                    if !from.plain.is_empty() {
                        self.objection = Some(self.doubt(from, goal, values, held));
                    }
                }
                _ => {
                    self.objection = Some(self.objection(before, goal, &from.values, surely_held));
                    return None;
                }
            }
        }
        sure.take_if(|sure| *sure == plain);
        let is_early = |(at, moment, _): &&Logged| {
            let var = self.watched.get(*at).map(|own| &own.var).filter(|_| *moment == Moment::Now);
            var.is_some_and(|var| !plain.iter().all(|point| self.follower.is_set(point, var)))
        };
        let carried = values.iter().filter(is_early).cloned().collect();
        let values = from.values.iter().filter(|own| own.1 == Moment::Last).cloned().collect();
        Some(Progress { plain, sure, values, carried, logged, has_misfit: false })
    }
}

impl Runs for ValuedRuns<'_> {
    type Position = Progress;
    const WORDING: Wording = Steps::WORDING;

    fn number(&mut self, name: &str) -> Option<usize> {
        self.steps.names.number(name)
    }

    fn is_skipped(&self, number: usize) -> bool {
        self.steps.names.steps(number).is_empty()
    }

    fn nodes(&self, number: usize) -> Vec<String> {
        self.steps.nodes(self.net, number)
    }

    fn nearest(&self, name: &str) -> Option<&str> {
        self.steps.names.nearest(name)
    }

    fn start(&mut self, anywhere: bool) -> Option<Progress> {
        let plain = self.follower.start(anywhere);
        (!plain.is_empty()).then(|| Progress { plain, ..Progress::default() })
    }

    fn give(&mut self, to: &mut Progress, cells: &[Cell], is_of_step: bool) {
        for cell in cells {
            let Some((reading, at, is_of_case)) = self.sources.get(cell.column as usize) else {
                continue;
            };
            let Some(watched) = self.watched.get(*at) else { continue };
            let refuse = |error: Diagnostic| drop(self.error.set(error.on_line(Some(cell.line))));
            let Some(value) = reading.value(&cell.text).map_err(refuse).ok().flatten() else {
                continue;
            };
            let is_misfit = !watched.ty.contains(&value);
            let (list, moment) = match (is_of_case, is_of_step) {
                (true, _) if watched.initial.is_some() && watched.is_assigned => {
                    (&mut to.values, Moment::First)
                }
                (true, _) => (&mut to.values, Moment::Last),
                (false, true) => (&mut to.values, Moment::Now),
                // It is unclear when the variable had this value, so it counts only for one that stays.
                (false, false) if watched.is_assigned => {
                    self.uncompared.insert(*at);
                    continue;
                }
                (false, false) if is_misfit || !self.has_prose => (&mut to.values, Moment::Last),
                (false, false) => (&mut to.carried, Moment::Now),
            };
            to.has_misfit |= is_misfit;
            let is_single = *is_of_case || is_of_step || moment == Moment::Last;
            if let Some(old) =
                put(list, (*at, moment, value.clone())).filter(|old| is_single && *old != value)
            {
                let place = if moment == Moment::Now { "event" } else { "case" };
                let message =
                    format!("this {place} has both {old} and {value} for `{}`", reading.variable);
                refuse(Diagnostic::new(message).help("a variable has one value at a time, and a case's attribute has one for the whole case"));
            }
        }
    }

    fn after(&mut self, from: &Progress, number: usize) -> Option<Progress> {
        self.advance(from, Goal::Event(number))
    }

    fn stops(&mut self, at: Progress) -> Option<Progress> {
        let has_values = !at.values.is_empty() || !at.carried.is_empty();
        let at = if has_values { self.advance(&at, Goal::Here)? } else { at };
        let is_unset =
            |own: &Watched| !at.plain.iter().all(|point| self.follower.is_set(point, &own.var));
        let left = at.carried.iter().chain(&at.values).map(|own| own.0);
        let left: Vec<_> =
            left.filter(|&own| self.watched.get(own).is_some_and(is_unset)).collect();
        self.uncompared.extend(left);
        Some(at)
    }

    fn can_end(&mut self, from: &Progress, must: bool) -> bool {
        if must {
            return self.advance(from, Goal::End).is_some();
        }
        let [_, held] = self.held(from, &from.values);
        !self.ask(&from.plain, Goal::End, &from.values, held, true).is_empty()
    }

    fn take_objection(&mut self) -> Option<Objection> {
        self.objection.take()
    }

    fn possible(&mut self, from: &Progress) -> Vec<String> {
        // Of the failing event's values, only those that it cannot have changed say where the run was.
        let stays = |own: &&Logged| {
            own.1 != Moment::Now || self.watched.get(own.0).is_some_and(|own| !own.is_assigned)
        };
        let values: Vec<Logged> = from.values.iter().filter(stays).cloned().collect();
        let [surely_held, held] = self.held(from, &values);
        let (points, held) = match &from.sure {
            Some(sure) if from.plain.is_empty() => (sure, surely_held),
            _ => (&from.plain, held),
        };
        let names: Vec<String> = self.steps.names.own().map(|(name, _)| name.clone()).collect();
        let allowed = names.into_iter().enumerate().filter(|(number, _)| {
            !from.has_misfit
                && !self.ask(points, Goal::Event(*number), &values, held, false).is_empty()
        });
        allowed.map(|(_, name)| name).collect()
    }

    fn take_cut(&mut self) -> bool {
        std::mem::take(&mut self.follower.follower.is_cut)
    }

    fn is_loose(&self) -> bool {
        self.follower.follower.is_loose()
    }

    fn forget(&mut self) {
        self.follower = ValuedFollower::new(self.steps.follower(self.net), self.watched);
        self.uncompared.clear();
    }

    fn reach(&self) -> Reach {
        reach(self.net, &self.follower.follower.passed)
    }

    fn omission(&self) -> Option<String> {
        let names = self.uncompared.iter().filter_map(|&at| Some(self.watched.get(at)?.var.name()));
        (!self.uncompared.is_empty()).then(|| {
            format!(
                "the comparison leaves out some values of {}: they are on events that are left out, or the \
                 trace ends before the variable gets a value",
                quoted(names)
            )
        })
    }
}
