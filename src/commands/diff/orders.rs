//! Two versions of a set of use cases: which of them run, and in which orders.

use crate::base::text::joined;
use crate::base::{Id, Table};
use crate::logic::{Map, Set};
use crate::model::use_case::{CaseId, UseCases};
use crate::outcome::{
    Both, Change, Code, Comparison, Counterexample, Difference, Edited, Finding, Kind, Likeness,
    Side,
};
use crate::system::use_cases::{Schedule, cases_in};

struct Orders<'a> {
    sets: Both<&'a UseCases>,
    schedules: Both<Schedule>,
    partners: Both<Map<CaseId, CaseId>>,
}

/// `pairs` are the use cases that both versions have.
pub fn compare(sets: Both<&UseCases>, pairs: &[Both<CaseId>]) -> Comparison {
    let mut result =
        Comparison::unknown(Kind::UseCases, &sets.new.name, sets.map(|set| Some(set.name.clone())));
    let errors = Side::BOTH
        .into_iter()
        .flat_map(|side| sets[side].errors.iter().map(move |own| (side, own)));
    result.findings = errors
        .map(|(side, own)| {
            Difference::plain(side, Finding::from_diagnostic(Code::Unsupported, own))
        })
        .collect();
    if !result.findings.is_empty() {
        return result;
    }
    let partners =
        Both::of(|side| pairs.iter().map(|pair| (pair[side], pair[side.other()])).collect());
    let orders = Orders { sets, schedules: sets.map(Schedule::new), partners };
    result.changes = pairs.iter().flat_map(|&pair| orders.changes(pair)).collect();
    result.findings =
        [Side::New, Side::Old].into_iter().filter_map(|side| orders.only_in(side)).collect();
    result.likeness = if result.findings.is_empty() { Likeness::Same } else { Likeness::Different };
    result.grounds = "in the orders that it allows".to_owned();
    result
}

impl Orders<'_> {
    fn changes(&self, pair: Both<CaseId>) -> Vec<Change> {
        let cases = Both::of(|side| &self.sets[side].cases[pair[side]]);
        let change = |part, texts| Change {
            edit: Edited::Changed,
            element: format!("use case `{}`", cases.new.id),
            ids: cases.map(|own| Some(own.id.clone())),
            part: Some((part, texts)),
        };
        let was: Set<_> =
            cases.old.preceding.iter().map(|own| self.partners.old.get(own)).collect();
        let preceding = Both::of(|side| {
            joined(cases[side].preceding.iter().map(|&own| &self.sets[side].cases[own].id), ", ")
        });
        let primary = cases.map(|own| own.is_primary.to_string());
        let has_moved = was != cases.new.preceding.iter().map(Some).collect();
        let changes = [
            has_moved.then(|| change("Preceding", preceding)),
            (!primary.agree()).then(|| change("Primary", primary)),
        ];
        changes.into_iter().flatten().collect()
    }

    /// Why the version `side` does not allow `order`, which is one of the version `of`.
    fn refusal(&self, side: Side, of: Side, order: &[CaseId]) -> Option<String> {
        let (set, schedule) = (self.sets[side], &self.schedules[side]);
        let mut is_done = Table::filled(set.cases.len(), false);
        for case in order {
            let own = if side == of { Some(case) } else { self.partners[of].get(case) };
            let Some(&own) = own.filter(|&&own| schedule.has(own)) else {
                return Some(format!(
                    "`{}` does not run on its own",
                    self.sets[of].cases[*case].id
                ));
            };
            if let Some(earlier) =
                cases_in(&schedule.before(own)).find(|&earlier| !is_done[earlier])
            {
                return Some(format!(
                    "`{}` must come before `{}`",
                    set.cases[earlier].id, set.cases[own].id
                ));
            }
            is_done[own] = true;
        }
        cases_in(&schedule.members)
            .find(|&own| !is_done[own])
            .map(|own| format!("`{}` runs too", set.cases[own].id))
    }

    /// An order that only `side` allows. If there is any, then one of them starts some use case as early as it can.
    fn only_in(&self, side: Side) -> Option<Difference> {
        let (schedule, other) = (&self.schedules[side], side.other());
        let is_freer = |case: &CaseId| {
            let Some(&partner) = self.partners[side].get(case) else { return false };
            let before = schedule.before(*case);
            let waits = |own: CaseId| {
                self.partners[other].get(&own).is_some_and(|own| before.contains(own.index()))
            };
            !cases_in(&self.schedules[other].before(partner)).all(waits)
        };
        let first = cases_in(&schedule.members)
            .find(is_freer)
            .map_or(schedule.none(), |case| schedule.slice(case).members);
        let mut rest = schedule.members.clone();
        rest.difference_with(&first);
        let order = [schedule.in_order(&first), schedule.in_order(&rest)].concat();
        let refusal = self
            .refusal(other, side, &order)
            .filter(|_| self.refusal(side, side, &order).is_none())?;
        let order: Vec<String> =
            order.into_iter().map(|case| self.sets[side].cases[case].id.clone()).collect();
        let (code, now) =
            if side == Side::New { (Code::NewRun, "now") } else { (Code::LostRun, "no longer") };
        let finding = Finding::new(code, format!("the use cases can {now} run in this order"))
            .detail("order", order.join(" > "))
            .detail("instead", format!("in the {} version, {refusal}", other.name()));
        let counterexample = Some(Counterexample { order, ..Counterexample::default() });
        Some(Difference::plain(side, Finding { counterexample, ..finding }))
    }
}
