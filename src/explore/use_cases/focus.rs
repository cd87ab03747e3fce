//! What a search of use cases follows.

use crate::base::Id;
use crate::logic::{OrderedMap, OrderedSet};
use crate::model::use_case::{AmbiguityId, CaseId, MarkId, StepId, UseCases};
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
/// room. A guard on another mark may go either way. INVARIANT: all that set one of the marks are open.
#[derive(Clone, Default)]
pub struct Focus {
    /// Those whose steps are followed. The others are only steps without tags.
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

    fn writers(&self, mark: MarkId) -> OrderedSet<CaseId> {
        self.hosts(self.footprints.writers[mark].iter().copied())
    }

    /// The only member in whose run the mark is set or read, if there is just one.
    pub fn owner(&self, mark: MarkId) -> Option<CaseId> {
        let Footprints { readers, writers, .. } = self.footprints;
        // It is seldom so of a mark that many texts have, and only speed depends on the answer.
        let users = Some(readers[mark].iter().chain(&writers[mark]).copied());
        let hosts = self.hosts(users.filter(|users| users.size_hint().0 <= 16)?);
        hosts.first().copied().filter(|_| hosts.len() == 1)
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

    pub fn follow(&mut self, setting: Setting, mark: MarkId) {
        if self.marks.insert(mark) {
            self.open.extend(setting.writers(mark));
        }
    }

    /// Opens `case`, with all the marks that it reads.
    pub fn look_into(&mut self, setting: Setting, case: CaseId) {
        self.open.insert(case);
        setting.footprints.reads([case]).into_iter().for_each(|mark| self.follow(setting, mark));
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

    /// The `cases`, and all that can affect them through marks, unless that is more than `most` things.
    pub fn cone(setting: Setting, cases: &OrderedSet<CaseId>, most: usize) -> Option<Self> {
        let (mut focus, mut at) = (Self { open: cases.clone(), ..Self::default() }, 0);
        while let Some(&case) = focus.open.get_index(at) {
            let (footprints, mut reads) = (setting.footprints, 0);
            for mark in footprints.reads([case]) {
                reads += footprints.writers[mark].len();
                if reads > most {
                    return None;
                }
                focus.follow(setting, mark);
            }
            focus.track(case);
            at += 1;
            if focus.open.len() > most {
                return None;
            }
        }
        Some(focus)
    }

    /// The `cases` and the marks that each has for itself, which do not outlast it.
    pub fn local(setting: Setting, cases: &OrderedSet<CaseId>) -> Self {
        let mut marks = setting.footprints.reads(cases.iter().copied());
        marks.retain(|&mark| setting.owner(mark).is_some());
        Self { open: cases.clone(), marks, ..Self::default() }
    }
}
