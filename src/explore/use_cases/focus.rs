//! What a search of use cases follows.

use crate::base::Id;
use crate::logic::{Map, OrderedMap, OrderedSet};
use crate::model::use_case::{AmbiguityId, CaseId, MarkId, PointId, StepId, UseCases};
use crate::program::Letter;
use crate::system::use_cases::{Cases, Footprints, Readings, Schedule, cases_in};

/// The steps that have a tag. Each other step has the letter 0.
pub type Letters = OrderedMap<StepId, Letter>;

/// What is known of each use case, in whatever order it runs.
#[derive(Clone)]
pub struct Conduct {
    /// It may end the whole run, or never end.
    pub may_stop: Cases,
    /// It may enter a loop that it cannot leave.
    pub may_loop: Cases,
    /// Whenever it starts, it has a way to its end.
    pub can_complete: Cases,
    /// For a choice, how each of its ways may stand there.
    pub ways: Map<PointId, Vec<Standing>>,
}

#[derive(Clone, Copy, Default)]
pub struct Standing {
    pub may_be_open: bool,
    pub may_be_shut: bool,
}

/// A set of use cases under one schedule and one reading.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub set: &'a UseCases,
    pub footprints: &'a Footprints,
    pub schedule: &'a Schedule,
    pub conduct: &'a Conduct,
    pub readings: &'a Readings,
}

/// A use case that is not tracked may run any number of times, wherever the tracked ones leave it
/// room. A guard on a mark that is not followed may go either way.
#[derive(Clone, Default)]
pub struct Focus {
    /// Those whose steps are followed. The others are steps without tags, which may change their marks.
    pub open: OrderedSet<CaseId>,
    /// The open ones of which a state says whether they have run.
    pub tracked: OrderedSet<CaseId>,
    pub marks: OrderedSet<MarkId>,
}

impl Setting<'_> {
    /// The members in whose run one of `cases` may come.
    pub fn hosts(&self, cases: impl IntoIterator<Item = CaseId>) -> OrderedSet<CaseId> {
        let mut hosts = self.footprints.hosts(cases);
        hosts.retain(|&case| self.schedule.has(case));
        hosts
    }

    /// The members in whose run a step with a letter may come.
    pub fn showing(&self, letters: &Letters) -> OrderedSet<CaseId> {
        self.hosts(letters.keys().map(|&step| self.set.steps[step].case))
    }

    /// The members in whose run `mark` may change. One may come twice.
    fn writers(&self, mark: MarkId) -> impl Iterator<Item = CaseId> {
        let all = [false, true].into_iter().flat_map(move |own| self.footprints.writers(mark, own));
        all.copied().filter(|&case| self.schedule.has(case))
    }

    /// The only member in whose run the mark is changed or read, if there is just one.
    pub fn owner(&self, mark: MarkId) -> Option<CaseId> {
        let readers = self.footprints.readers(mark).iter().copied();
        let mut users = readers.filter(|&case| self.schedule.has(case)).chain(self.writers(mark));
        users.next().filter(|&first| users.all(|case| case == first))
    }

    fn may_loop(&self, case: CaseId) -> bool {
        self.conduct.may_loop.contains(case.index())
    }
}

impl Focus {
    pub fn of(case: CaseId) -> Self {
        let only = OrderedSet::from_iter([case]);
        Self { open: only.clone(), tracked: only, marks: OrderedSet::default() }
    }

    pub fn whole(setting: Setting) -> Self {
        let all: OrderedSet<CaseId> = cases_in(&setting.schedule.members).collect();
        Self { open: all.clone(), tracked: all, marks: setting.set.marks.ids().collect() }
    }

    pub fn size(&self) -> usize {
        self.open.len() + self.tracked.len() + self.marks.len()
    }

    pub fn track(&mut self, case: CaseId) {
        self.open.insert(case);
        self.tracked.insert(case);
    }

    /// Follows `mark`, or if it does so already, the steps of all that change it.
    pub fn follow(&mut self, setting: Setting, mark: MarkId) {
        if !self.marks.insert(mark) {
            self.open.extend(setting.writers(mark));
        }
    }

    /// Opens `case`, with all the marks that it reads.
    pub fn look_into(&mut self, setting: Setting, case: CaseId) {
        self.open.insert(case);
        self.marks.extend(setting.footprints.reads([case]));
    }

    /// Follows the marks of each open use case that may loop for ever. Otherwise a guard that is
    /// really shut would be a way out, which every fair run takes.
    pub fn pin_loops(&mut self, setting: Setting) {
        for at in 0.. {
            match self.open.get_index(at) {
                Some(&case) if setting.may_loop(case) => self.look_into(setting, case),
                Some(_) => {}
                None => break,
            }
        }
    }

    /// An ambiguity of such a use case that is not read either way.
    pub fn reading_in_loops(&self, setting: Setting) -> Option<AmbiguityId> {
        let looping = self.open.iter().copied().filter(|&case| setting.may_loop(case));
        let parts = setting.footprints.parts(looping).into_iter();
        let mut all = parts.flat_map(|case| &setting.footprints.cases[case].ambiguities);
        all.find(|own| !setting.readings.contains_key(own)).copied()
    }

    /// The `cases` and their marks, and likewise those that change these, as far as they are few and near.
    pub fn cone(setting: Setting, cases: &OrderedSet<CaseId>) -> Self {
        const FEW: usize = 8;
        let (mut open, mut marks) = (cases.clone(), OrderedSet::default());
        for is_direct in [true, false] {
            for mark in setting.footprints.reads(open.clone()) {
                let writers: Vec<CaseId> = setting.writers(mark).take(FEW + 1).collect();
                let fits = writers.len() <= FEW && open.len() <= 2 * cases.len() + FEW;
                marks.extend((fits || is_direct).then_some(mark));
                open.extend(writers.into_iter().filter(|_| fits));
            }
        }
        Self { tracked: open.clone(), open, marks }
    }

    /// The `cases` untracked, with a few marks and those that each has for itself, which do not outlast it.
    pub fn local(setting: Setting, cases: &OrderedSet<CaseId>) -> Self {
        let mut marks = setting.footprints.reads(cases.iter().copied());
        let mut shared = 0;
        marks.retain(|&mark| {
            let is_private = setting.owner(mark).is_some();
            shared += usize::from(!is_private);
            is_private || shared <= 2
        });
        Self { open: cases.clone(), marks, ..Self::default() }
    }
}
