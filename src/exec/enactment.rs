//! One run of a set of use cases, with every mark and the whole schedule.

use fixedbitset::FixedBitSet;

use crate::base::Id;
use crate::model::use_case::{BranchId, CaseId, Point, StepId, UseCases};
use crate::system::use_cases::{Cases, Lack, Next, Place, Readings, Schedule, open_ways};

/// A step of the run.
#[derive(Clone, Copy, Debug)]
pub struct Enacted {
    pub step: StepId,
    /// The use case that the scheduler started.
    pub within: CaseId,
    /// The branch that was taken last before it.
    pub branch: Option<BranchId>,
}

/// What a run has done. Only an [`Enactment`] makes one.
#[derive(Clone, Debug)]
#[allow(clippy::manual_non_exhaustive, reason = "that would not bind this crate")]
pub struct History {
    pub order: Vec<CaseId>,
    /// Up to and including the step that it is at, whose marks have not yet changed.
    pub steps: Vec<Enacted>,
    pub started: Cases,
    pub marks: FixedBitSet,
    pub at: Next,
    pub is_aborted: bool,
    _performed: (),
}

/// Each move does nothing unless the rules allow it.
pub struct Enactment<'a> {
    set: &'a UseCases,
    schedule: &'a Schedule,
    readings: &'a Readings,
    history: History,
    branch: Option<BranchId>,
}

impl<'a> Enactment<'a> {
    pub fn new(set: &'a UseCases, schedule: &'a Schedule, readings: &'a Readings) -> Self {
        let history = History {
            order: Vec::new(),
            steps: Vec::new(),
            started: schedule.none(),
            marks: FixedBitSet::with_capacity(set.marks.len()),
            at: Next::Scheduler,
            is_aborted: false,
            _performed: (),
        };
        Self { set, schedule, readings, history, branch: None }
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn may_start(&self, case: CaseId) -> bool {
        let History { at, started, .. } = &self.history;
        *at == Next::Scheduler
            && self.schedule.has(case)
            && !started.contains(case.index())
            && self.schedule.before(case).is_subset(started)
    }

    pub fn start(&mut self, case: CaseId) -> bool {
        let is_allowed = self.may_start(case);
        if is_allowed {
            self.history.started.insert(case.index());
            self.history.order.push(case);
            self.branch = None;
            self.arrive(Place::start(self.set, case));
        }
        is_allowed
    }

    /// Ends a run in which all that `matter` have run. Whatever the others do is not recorded.
    pub fn finish(&mut self, mut matter: impl Iterator<Item = CaseId>) {
        let History { at, started, .. } = &mut self.history;
        if *at == Next::Scheduler && matter.all(|case| started.contains(case.index())) {
            *at = Next::Over;
        }
    }

    /// Leaves a step, or a choice by its way `way`. It fails with the reading that this depends on, if any.
    pub fn go_on(&mut self, way: usize) -> Result<(), Option<Lack>> {
        let Next::At(place) = &self.history.at else { return Err(None) };
        let marks = &mut self.history.marks;
        match &self.set.points[place.point] {
            Point::Step(step, _) => {
                let changes = self.set.steps[*step].marks.iter();
                changes.for_each(|&(mark, value)| marks.set(mark.index(), value));
            }
            Point::Choice(ways) => {
                let open = open_ways(ways, &|mark| Some(marks[mark.index()]), self.readings);
                match open.into_iter().find(|&(own, _)| own == way) {
                    Some((_, None)) => {}
                    other => return Err(other.and_then(|(_, lack)| lack)),
                }
                self.branch = ways.get(way).and_then(|way| way.branch).or(self.branch);
            }
            Point::End | Point::Abort => return Err(None),
        }
        let next = place.next(self.set, way).ok_or(None)?;
        self.arrive(next);
        Ok(())
    }

    fn arrive(&mut self, next: Next) {
        if let Next::At(place) = &next
            && let Point::Step(step, _) = self.set.points[place.point]
        {
            let branch = self.branch.take();
            self.history.steps.push(Enacted { step, within: place.case, branch });
        }
        self.history.is_aborted = next == Next::Over;
        self.history.at = next;
    }
}
