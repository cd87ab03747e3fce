//! How a run goes through one use case. The search and the interpreter share this.

use crate::logic::Map;
use crate::model::use_case::{AmbiguityId, CaseId, Guard, MarkId, Point, PointId, UseCases, Way};

/// The ambiguities that are read one way for now.
pub type Readings = Map<AmbiguityId, bool>;

/// What one would have to know in order to tell whether a move is possible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lack {
    /// Whether this use case has run.
    Case(CaseId),
    Mark(MarkId),
    Reading(AmbiguityId),
}

/// A step or a choice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The use case that the scheduler started.
    pub case: CaseId,
    pub point: PointId,
    /// Where each includer goes on, the innermost last.
    returns: Vec<PointId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Next {
    At(Place),
    Scheduler,
    /// The whole run has ended.
    Over,
}

impl Place {
    pub fn start(set: &UseCases, case: CaseId) -> Next {
        Self { case, point: set.cases[case].entry, returns: Vec::new() }.settled(set)
    }

    /// Where the run is after the step here, or after the way `way` of the choice here.
    pub fn next(&self, set: &UseCases, way: usize) -> Option<Next> {
        let mut next = self.clone();
        next.point = match &set.points[self.point] {
            Point::Step(step, after) => match set.steps[*step].include {
                Some(included) => {
                    next.returns.push(*after);
                    set.cases[included].entry
                }
                None => *after,
            },
            Point::Choice(ways) => ways.get(way)?.to,
            Point::End | Point::Abort => return None,
        };
        Some(next.settled(set))
    }

    fn settled(mut self, set: &UseCases) -> Next {
        while let end @ (Point::End | Point::Abort) = &set.points[self.point] {
            match (self.returns.pop(), end) {
                (Some(point), _) => self.point = point,
                (None, Point::End) => return Next::Scheduler,
                (None, _) => return Next::Over,
            }
        }
        Next::At(self)
    }
}

type Truth = Result<bool, Lack>;

fn all(parts: impl Iterator<Item = Truth>) -> Truth {
    let mut truth = Ok(true);
    for part in parts {
        match part {
            Ok(false) => return part,
            Err(_) if truth.is_ok() => truth = part,
            _ => {}
        }
    }
    truth
}

fn not(truth: Truth) -> Truth {
    truth.map(|truth| !truth)
}

fn holds(guard: &Guard, value: &dyn Fn(MarkId) -> Option<bool>) -> Truth {
    match guard {
        Guard::Mark(mark) => value(*mark).ok_or(Lack::Mark(*mark)),
        Guard::Not(inner) => not(holds(inner, value)),
        Guard::All(parts) => all(parts.iter().map(|part| holds(part, value))),
        Guard::Any(parts) => not(all(parts.iter().map(|part| not(holds(part, value))))),
    }
}

/// The positions of the `ways` that may be open, each with what keeps that from being sure.
pub fn open_ways(
    ways: &[Way],
    value: &dyn Fn(MarkId) -> Option<bool>,
    readings: &Readings,
) -> Vec<(usize, Option<Lack>)> {
    let is_offered = |way: &Way| {
        let guard = way.guard.iter().map(|guard| holds(guard, value));
        let reading = way.reading.iter().map(|&(ambiguity, needed)| {
            readings.get(&ambiguity).map(|&own| own == needed).ok_or(Lack::Reading(ambiguity))
        });
        all(guard.chain(reading))
    };
    let is_free = all(ways.iter().filter(|way| way.guard.is_some()).map(is_offered).map(not));
    let open = |(at, way): (usize, &Way)| {
        let is_unshut = if way.guard.is_some() { Ok(true) } else { is_free };
        let is_open = all([is_offered(way), is_unshut].into_iter());
        (is_open != Ok(false)).then(|| (at, is_open.err()))
    };
    ways.iter().enumerate().filter_map(open).collect()
}
