//! A way through the graph of a focus, performed on the whole set with all that it left out.

use super::focus::{Focus, Letters, Setting};
use super::space::{Act, Move};
use super::steering::{Goal, steer};
use crate::base::Id;
use crate::exec::{Enactment, History};
use crate::logic::{OrderedSet, Set};
use crate::model::use_case::{CaseId, MarkId, Point, StepId};
use crate::system::use_cases::{Cases, Lack, Next, cases_in};

/// What a replay stumbled on.
pub enum Obstacle {
    Lacks(Vec<Lack>),
    /// This use case did not end as the graph had it.
    Conduct(CaseId),
}

pub struct Replay<'a> {
    setting: Setting<'a>,
    focus: &'a Focus,
    letters: &'a Letters,
    run: Enactment<'a>,
    /// The use cases that the way lacks, each with the one that needed it.
    added: Vec<(CaseId, Option<CaseId>)>,
    pub work: usize,
}

type Went = Result<(), Obstacle>;

impl<'a> Replay<'a> {
    pub fn new(setting: Setting<'a>, focus: &'a Focus, letters: &'a Letters) -> Self {
        let run = Enactment::new(setting.set, setting.schedule, setting.readings);
        Self { setting, focus, letters, run, added: Vec::new(), work: 0 }
    }

    pub fn history(&self) -> &History {
        self.run.history()
    }

    pub fn follow(&mut self, way: &[Move]) -> Went {
        for (at, own) in way.iter().enumerate() {
            self.work += 1;
            match own.act {
                _ if self.history().at == Next::Over => break,
                Act::Start(case) => self.start(case)?,
                Act::GoOn(way) => self.go_on(way)?,
                Act::Enter => self.enter(way.get(at..).unwrap_or_default())?,
                Act::Leave => self.complete()?,
                Act::Change(mark, value) => self.change(mark, value)?,
                Act::Stop => self.stop(own.lack)?,
                Act::Finish => self.finish()?,
                Act::Recall(_) => {}
            }
        }
        Ok(())
    }

    /// The same, but all open use cases that can come before the last one of `way` do so.
    pub fn follow_late(&mut self, way: &[Move]) -> Went {
        let last = way.iter().rposition(|own| matches!(own.act, Act::Start(_)));
        let (head, tail) = way.split_at(last.unwrap_or(0));
        self.follow(head)?;
        if let Some(Act::Start(last)) = tail.first().map(|own| own.act) {
            let later = self.setting.schedule.after(last);
            for &case in self.focus.open.iter().filter(|case| !later.contains(case.index())) {
                if case != last && !self.history().started.contains(case.index()) {
                    self.start(case)?;
                    self.complete()?;
                }
            }
        }
        self.follow(tail)
    }

    fn missing(&self, cases: &Cases) -> Vec<CaseId> {
        let mut missing = cases.clone();
        missing.difference_with(&self.history().started);
        self.setting.schedule.in_order(&missing)
    }

    fn start(&mut self, case: CaseId) -> Went {
        for earlier in self.missing(&self.setting.schedule.before(case)) {
            self.added.push((earlier, Some(case)));
            self.run.start(earlier);
            self.complete()?;
        }
        if self.run.start(case) {
            return Ok(());
        }
        let needer = self.added.iter().find(|(own, _)| *own == case).and_then(|(_, own)| *own);
        Err(Obstacle::Lacks([case].into_iter().chain(needer).map(Lack::Case).collect()))
    }

    fn go_on(&mut self, way: usize) -> Went {
        let Err(reading) = self.run.go_on(way) else { return Ok(()) };
        let point = match &self.history().at {
            Next::At(place) if reading.is_none() => &self.setting.set.points[place.point],
            _ => return Err(Obstacle::Lacks(reading.into_iter().collect())),
        };
        let ways = if let Point::Choice(ways) = point { ways.as_slice() } else { &[] };
        let marks = ways.iter().flat_map(|way| &way.guard).flat_map(|guard| guard.marks());
        Err(Obstacle::Lacks(marks.map(Lack::Mark).collect()))
    }

    /// Whether a run of the graph would have shown this step.
    fn is_noticed(&self, step: StepId) -> bool {
        let mut marks = self.setting.set.steps[step].marks.iter();
        self.letters.contains_key(&step) || marks.any(|(mark, _)| self.focus.marks.contains(mark))
    }

    /// Leads the use case that has started to `goal`, unnoticed if that can be.
    fn lead_to(&mut self, goal: &Goal) -> Went {
        let (history, mut work) = (self.history(), 0);
        let Next::At(place) = &history.at else { return Ok(()) };
        let case = place.case;
        let ways = steer(self.setting, history, goal, &|step| self.is_noticed(step), &mut work)
            .or_else(|_| steer(self.setting, history, goal, &|_| false, &mut work));
        self.work += work;
        match ways {
            Ok(ways) => ways.into_iter().try_for_each(|way| self.go_on(way)),
            Err(Some(reading)) => Err(Obstacle::Lacks(vec![reading])),
            Err(None) => Err(Obstacle::Conduct(case)),
        }
    }

    fn complete(&mut self) -> Went {
        self.lead_to(&Goal(Next::Scheduler, None))
    }

    /// The use cases that are not open, and can start without another open one.
    fn closed_and_free(&self) -> Cases {
        let schedule = self.setting.schedule;
        let mut free = schedule.members.clone();
        free.difference_with(&self.history().started);
        for &case in &self.focus.open {
            if !self.history().started.contains(case.index()) {
                free.remove(case.index());
                free.difference_with(&schedule.after(case));
            }
        }
        free
    }

    /// Goes to the first step of a use case that is not open. `rest` is what remains of the way.
    fn enter(&mut self, rest: &[Move]) -> Went {
        let case = cases_in(&self.closed_and_free()).find(|&case| self.run.may_start(case));
        let Some(case) = case else {
            return Err(Obstacle::Lacks(rest.iter().filter_map(|own| own.lack).take(1).collect()));
        };
        self.added.push((case, None));
        let steps = self.history().steps.len();
        self.run.start(case);
        while self.history().steps.len() == steps && matches!(self.history().at, Next::At(_)) {
            self.go_on(0)?;
        }
        Ok(())
    }

    /// The one of `cases` that can start soonest, without another open one.
    fn nearest(&self, cases: &Cases) -> Option<CaseId> {
        let started = &self.history().started;
        let missing = |case: &CaseId| self.setting.schedule.before(*case).difference_count(started);
        cases_in(&(&self.closed_and_free() & cases)).min_by_key(missing)
    }

    /// Lets a use case that is not open give `mark` this `value`.
    fn change(&mut self, mark: MarkId, value: bool) -> Went {
        if self.history().marks.contains(mark.index()) == value {
            return Ok(());
        }
        let mut writers = self.setting.schedule.none();
        writers.extend(self.setting.footprints.writers(mark, value).iter().map(|own| own.index()));
        let obstacle = || Obstacle::Lacks(vec![Lack::Mark(mark)]);
        let case = self.nearest(&writers).ok_or_else(obstacle)?;
        self.start(case)?;
        self.added.push((case, None));
        self.lead_to(&Goal(Next::Scheduler, Some((mark, value)))).map_err(|_| obstacle())
    }

    /// Lets a use case that is not open abort. The graph took `suspect` to be able to.
    fn stop(&mut self, suspect: Option<Lack>) -> Went {
        let case = match (self.nearest(&self.setting.conduct.may_stop), suspect) {
            (Some(case), _) | (None, Some(Lack::Case(case))) => case,
            _ => return Err(Obstacle::Lacks(Vec::new())),
        };
        self.start(case)?;
        self.added.push((case, None));
        self.lead_to(&Goal(Next::Over, None))
    }

    /// Once the open use cases have run, only steps without a tag can follow.
    fn finish(&mut self) -> Went {
        let (schedule, mut needed) = (self.setting.schedule, self.setting.schedule.none());
        for &case in &self.focus.open {
            needed.union_with(&schedule.before(case));
            needed.insert(case.index());
        }
        for case in self.missing(&needed) {
            if self.run.start(case) {
                self.added.push((case, None));
                self.complete()
                    .or_else(|own| self.lead_to(&Goal(Next::Over, None)).map_err(|_| own))?;
            }
        }
        self.run.finish(self.focus.open.iter().copied());
        Ok(())
    }

    /// Why the run may differ from the way: for each tag or mark that came unasked, the first use case that brought it.
    pub fn intruders(&self) -> Vec<Lack> {
        let added: Set<CaseId> = self.added.iter().map(|(case, _)| *case).collect();
        let (mut effects, mut intruders) = (Set::default(), OrderedSet::default());
        for own in &self.history().steps {
            let effect = (self.letters.get(&own.step), &self.setting.set.steps[own.step].marks);
            if added.contains(&own.within)
                && !self.focus.tracked.contains(&own.within)
                && self.is_noticed(own.step)
                && effects.insert(effect)
            {
                intruders.insert(Lack::Case(own.within));
            }
        }
        intruders.into_iter().collect()
    }

    /// The first use case that the way lacks, and the focus too.
    pub fn first_added(&self) -> Option<Lack> {
        let mut added = self.added.iter().map(|(case, _)| *case);
        added.find(|case| !self.focus.tracked.contains(case)).map(Lack::Case)
    }
}
