//! The `Preceding:` line that would mend a broken rule. It is suggested only once it has been checked.

use crate::base::Id;
use crate::explore::use_cases::{Answer, Breach, Effort, Letters, Setting, Survey, answers};
use crate::logic::OrderedSet;
use crate::model::use_case::{CaseId, UseCases};
use crate::program::Formula;
use crate::system::use_cases::{Footprints, Readings, Schedule};

/// How many use cases of a run are tried as the one that lacks the line.
const LATER: usize = 4;
/// How many are tried alone as what it should name.
const EARLIER: usize = 8;

/// A use case, and the predecessors that it lacks.
pub struct Mend(pub CaseId, pub Vec<CaseId>);

pub struct Mender<'a> {
    pub set: &'a UseCases,
    pub footprints: &'a Footprints,
    pub schedule: &'a Schedule,
    pub survey: &'a Survey,
    pub letters: &'a Letters,
    pub each: bool,
}

impl Mender<'_> {
    /// A line with which `broken` holds, and so do the rules that are `holding`.
    pub fn line(
        &self,
        breach: &Breach,
        broken: &Formula,
        holding: &[&Formula],
        effort: &mut Effort,
    ) -> Option<Mend> {
        let (steps, rules) = (&breach.history.steps, [&[broken], holding].concat());
        let run = || steps.iter().take(breach.length);
        let involved = run().map(|own| own.within).filter(|case| breach.involved.contains(case));
        let last = run().next_back().map(|own| own.within);
        let laters: OrderedSet<CaseId> = involved.chain(last).rev().collect();
        let tagged =
            self.footprints.hosts(self.letters.keys().map(|&own| self.set.steps[own].case));
        let all: OrderedSet<CaseId> = tagged.iter().chain(&breach.involved).copied().collect();
        let choices = laters.into_iter().take(LATER).map(|later| {
            let before = breach.history.order.iter().take_while(|&&case| case != later);
            let before: OrderedSet<CaseId> = before.copied().collect();
            let earlier = all.difference(&before).copied();
            (later, earlier.filter(|&own| self.may_precede(own, later)).collect())
        });
        let choices: Vec<(CaseId, Vec<CaseId>)> = choices.collect();
        let mut mends = |later, earlier: &[CaseId]| self.mends(later, earlier, &rules, effort);
        for (later, earlier) in &choices {
            if let Some(&own) = earlier.iter().take(EARLIER).find(|&&own| mends(*later, &[own])) {
                return Some(Mend(*later, vec![own]));
            }
        }
        let (later, mut earlier) = choices
            .into_iter()
            .map(|(later, mut earlier)| {
                earlier.retain(|&case| self.schedule.has(case));
                (later, earlier)
            })
            .find(|(later, earlier)| earlier.len() > 1 && mends(*later, earlier))?;
        for case in earlier.clone() {
            let fewer: Vec<CaseId> = earlier.iter().copied().filter(|&own| own != case).collect();
            if mends(later, &fewer) {
                earlier = fewer;
            }
        }
        Some(Mend(later, earlier))
    }

    /// Whether the set would still be valid, and `later` could still run.
    fn may_precede(&self, earlier: CaseId, later: CaseId) -> bool {
        let follows = |case: CaseId, other: CaseId| {
            case == other || self.schedule.before(case).contains(other.index())
        };
        !follows(earlier, later)
            && !self.survey.never_complete.contains(earlier.index())
            && self.footprints.cases[later].includers.iter().all(|&own| follows(own, earlier))
    }

    fn mends(
        &self,
        later: CaseId,
        earlier: &[CaseId],
        rules: &[&Formula],
        effort: &mut Effort,
    ) -> bool {
        let Self { set, footprints, .. } = *self;
        let schedule = &self.schedule.with_preceding(later, earlier);
        // A predecessor that did not run before may bring a loop without a way out.
        let fresh = (schedule.members != self.schedule.members)
            .then(|| Survey::new(set, footprints, schedule, effort));
        let survey = fresh.as_ref().unwrap_or(self.survey);
        let (conduct, readings) = (&survey.conduct, &Readings::default());
        let setting = Setting { set, footprints, schedule, conduct, readings };
        let answers = answers(setting, self.each, self.letters, rules, effort);
        earlier.iter().all(|own| !survey.never_complete.contains(own.index()))
            && survey.looping.is_subset(&self.survey.looping)
            && answers.iter().all(|own| matches!(own, Answer::Holds(_)))
    }
}
