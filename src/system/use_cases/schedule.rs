//! Which use cases run, and which of them must come before which.

use std::borrow::Cow;
use std::rc::Rc;

use fixedbitset::FixedBitSet;

use crate::base::{Id, Table};
use crate::model::use_case::{CaseId, UseCases};

/// Use cases, by their indices.
pub type Cases = FixedBitSet;

pub fn cases_in(cases: &Cases) -> impl Iterator<Item = CaseId> {
    cases.ones().map(CaseId::new)
}

/// Each member runs once, after all that come before it. INVARIANT: those are members too.
#[derive(Clone)]
pub struct Schedule {
    pub members: Cases,
    before: Rc<Table<CaseId, Cases>>,
    after: Rc<Table<CaseId, Cases>>,
    /// An order that is only tried: all of the first come before all of the second.
    added: Option<(Cases, Cases)>,
}

impl Schedule {
    /// The primary use cases and their predecessors.
    pub fn new(set: &UseCases) -> Self {
        let (before, none) = (set.predecessors(), Cases::with_capacity(set.cases.len()));
        let (mut after, mut members) = (Table::filled(set.cases.len(), none.clone()), none);
        let mut order: Vec<CaseId> = set.cases.ids().collect();
        order.sort_by_cached_key(|&case| before[case].count_ones(..));
        for &case in order.iter().rev() {
            let own: Cases = std::mem::take(&mut after[case]);
            if set.cases[case].is_primary || own.ones().any(|later| members.contains(later)) {
                members.insert(case.index());
            }
            for &earlier in &set.cases[case].preceding {
                after[earlier].union_with(&own);
                after[earlier].insert(case.index());
            }
            after[case] = own;
        }
        Self { members, before: before.into(), after: after.into(), added: None }
    }

    /// `case` and its predecessors alone.
    pub fn slice(&self, case: CaseId) -> Self {
        let mut members = self.before(case).into_owned();
        members.insert(case.index());
        Self { members, ..self.clone() }
    }

    /// As if `case` had these predecessors too. INVARIANT: none of them comes after it.
    pub fn with_preceding(&self, case: CaseId, preceding: &[CaseId]) -> Self {
        let (mut earlier, mut later) = (self.none(), self.after[case].clone());
        later.insert(case.index());
        for &own in preceding {
            earlier.union_with(&self.before[own]);
            earlier.insert(own.index());
        }
        Self { members: &self.members | &earlier, added: Some((earlier, later)), ..self.clone() }
    }

    pub fn none(&self) -> Cases {
        Cases::with_capacity(self.members.len())
    }

    pub fn has(&self, case: CaseId) -> bool {
        self.members.contains(case.index())
    }

    /// Its predecessors, however remote.
    pub fn before(&self, case: CaseId) -> Cow<'_, Cases> {
        match &self.added {
            Some((earlier, later)) if later.contains(case.index()) => {
                Cow::Owned(&self.before[case] | earlier)
            }
            _ => Cow::Borrowed(&self.before[case]),
        }
    }

    /// Those that wait for it, members or not.
    pub fn after(&self, case: CaseId) -> Cow<'_, Cases> {
        match &self.added {
            Some((earlier, later)) if earlier.contains(case.index()) => {
                Cow::Owned(&self.after[case] | later)
            }
            _ => Cow::Borrowed(&self.after[case]),
        }
    }

    /// `cases`, each after its predecessors.
    pub fn in_order(&self, cases: &Cases) -> Vec<CaseId> {
        let mut order: Vec<CaseId> = cases_in(cases).collect();
        order.sort_by_cached_key(|&case| self.before(case).count_ones(..));
        order
    }
}
