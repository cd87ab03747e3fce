//! What the text of each use case has: inclusions, marks, guards and loops.

use std::cell::OnceCell;

use crate::base::{Table, closure};
use crate::logic::OrderedSet;
use crate::model::use_case::{AmbiguityId, CaseId, MarkId, Point, PointId, UseCases};

/// Of one use case's own text.
#[derive(Clone, Default)]
pub struct Footprint {
    pub points: Vec<PointId>,
    pub includes: Vec<CaseId>,
    pub includers: Vec<CaseId>,
    pub reads: Vec<MarkId>,
    pub ambiguities: Vec<AmbiguityId>,
}

pub struct Footprints {
    pub cases: Table<CaseId, Footprint>,
    readers: Table<MarkId, Users>,
    setters: Table<MarkId, Users>,
    clearers: Table<MarkId, Users>,
}

/// The use cases whose own text does something with a mark, and then with their includers.
#[derive(Clone, Default)]
struct Users(Vec<CaseId>, OnceCell<Vec<CaseId>>);

impl Footprints {
    pub fn new(set: &UseCases) -> Self {
        let mut all = Self {
            cases: Table::filled(set.cases.len(), Footprint::default()),
            readers: Table::filled(set.marks.len(), Users::default()),
            setters: Table::filled(set.marks.len(), Users::default()),
            clearers: Table::filled(set.marks.len(), Users::default()),
        };
        for (id, case) in set.cases.iter() {
            let points = closure([case.entry], |point| set.points[point].next());
            for &point in &points {
                all.add(set, id, point);
            }
            all.cases[id].points = points.into_iter().collect();
        }
        all
    }

    fn add(&mut self, set: &UseCases, case: CaseId, point: PointId) {
        // The points of one use case come together, so a repetition is always the last.
        let note = |list: &mut Vec<CaseId>| {
            let is_new = list.last() != Some(&case);
            list.extend(is_new.then_some(case));
            is_new
        };
        match &set.points[point] {
            Point::Step(step, _) => {
                for &(mark, value) in &set.steps[*step].marks {
                    note(&mut if value { &mut self.setters } else { &mut self.clearers }[mark].0);
                }
                let included = set.steps[*step].include;
                if included.is_some_and(|included| note(&mut self.cases[included].includers)) {
                    self.cases[case].includes.extend(included);
                }
            }
            Point::Choice(ways) => {
                let own = &mut self.cases[case];
                own.ambiguities.extend(ways.iter().filter_map(|way| Some(way.reading?.0)));
                let marks = ways.iter().flat_map(|way| &way.guard).flat_map(|guard| guard.marks());
                own.reads.extend(marks.filter(|&mark| note(&mut self.readers[mark].0)));
            }
            Point::End | Point::Abort => {}
        }
    }

    fn with_hosts<'a>(&self, users: &'a Users) -> &'a [CaseId] {
        users.1.get_or_init(|| self.hosts(users.0.iter().copied()).into_iter().collect())
    }

    /// The use cases in whose run a guard may read `mark`.
    pub fn readers(&self, mark: MarkId) -> &[CaseId] {
        self.with_hosts(&self.readers[mark])
    }

    /// Those in whose run it may get this `value`.
    pub fn writers(&self, mark: MarkId, value: bool) -> &[CaseId] {
        self.with_hosts(if value { &self.setters[mark] } else { &self.clearers[mark] })
    }

    /// The `cases`, and all that include them.
    pub fn hosts(&self, cases: impl IntoIterator<Item = CaseId>) -> OrderedSet<CaseId> {
        closure(cases, |case| self.cases[case].includers.iter().copied())
    }

    /// The `cases`, and all that they include.
    pub fn parts(&self, cases: impl IntoIterator<Item = CaseId>) -> OrderedSet<CaseId> {
        closure(cases, |case| self.cases[case].includes.iter().copied())
    }

    /// The marks that guards read while one of `cases` runs.
    pub fn reads(&self, cases: impl IntoIterator<Item = CaseId>) -> OrderedSet<MarkId> {
        self.parts(cases).into_iter().flat_map(|case| &self.cases[case].reads).copied().collect()
    }
}
