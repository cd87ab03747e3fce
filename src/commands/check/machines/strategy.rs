//! Which searches are tried, the cheap ones first. Each answers what it can for the whole system.

use super::attempt::{Attempt, Reduction, STAGE, Tried};
use super::examination::{Examination, Question, Subject, watch};
use crate::explore::machines::Others;
use crate::logic::{Set, Var};
use crate::program::machines::InstanceId;

/// Work, in units of roughly ten nanoseconds: for a search that may well be in vain, and for one that must do.
pub const GLANCE: usize = 1_000_000;
const WHOLE: f64 = 8e8;
/// A variable that has had so many values in a glance, or in a long search, may have no bound.
const MANY: usize = 12;
const VERY_MANY: usize = 64;
/// How often a part is widened by its neighbours alone, before it grows faster.
const NEAR: usize = 3;

impl Examination {
    pub fn of(subject: &Subject, doubts_prose: bool) -> Self {
        let (mut this, checks) = (Self::new(subject, doubts_prose), subject.checks);
        this.with_hints(subject);
        if checks.reduces {
            let glance = this.whole(subject, if checks.eager { 3_000 } else { GLANCE }, |_| true);
            let counters = this.attempt(subject, &glance).counters;
            this.with_invariants(subject, &glance, &counters, if checks.eager { 0 } else { MANY });
            this.by_parts(subject, false);
            if checks.eager {
                this.hunt(subject, 20_000);
            }
        }
        this.thoroughly(subject, &|own| subject.allows_reduction(own), checks.reduces);
        this.thoroughly(subject, &|own| !subject.allows_reduction(own), false);
        if this.open.contains_key(&Question::Overflow) {
            let mut quiet = this.whole(subject, this.allowance(subject), |_| false);
            (quiet.questions, quiet.view.quiet) = (vec![Question::Overflow], true);
            let tried = this
                .attempt(subject, &Attempt { budget: quiet.budget.min(GLANCE), ..quiet.clone() });
            this.with_invariants(subject, &quiet, &tried.counters, MANY);
            if tried.is_too_large && this.open.contains_key(&Question::Overflow) {
                quiet.reduction = checks.reduces.then(|| Reduction::Crowded(subject.everyone()));
                this.attempt_anyhow(subject, &quiet);
            }
        }
        this
    }

    /// What one more search may spend. Once there is a fault, the verdict is settled.
    pub fn allowance(&self, subject: &Subject) -> usize {
        let whole = (WHOLE * subject.checks.effort) as usize;
        if self.wants_more() {
            whole.saturating_sub(self.spent).max(whole / 8)
        } else {
            whole.min(GLANCE)
        }
    }

    /// An attempt on the whole system, at those open questions that are `wanted`.
    pub fn whole(
        &self,
        subject: &Subject,
        budget: usize,
        wanted: impl Fn(Question) -> bool,
    ) -> Attempt {
        let questions =
            self.open.keys().copied().filter(|&own| own != Question::Overflow && wanted(own));
        let budget = budget.min(self.allowance(subject));
        Attempt::new(subject, subject.everyone(), Others::Frozen, questions.collect(), budget)
    }

    fn thoroughly(&mut self, subject: &Subject, wanted: &dyn Fn(Question) -> bool, reduces: bool) {
        let mut attempt = self.whole(subject, usize::MAX, wanted);
        attempt.reduction = reduces.then_some(Reduction::Hopeful);
        let mut on_the_way = |this: &mut Self, spent: usize, counters: &[(Var, usize)]| {
            let attempt = this.whole(subject, spent / 4, wanted);
            this.with_invariants(subject, &attempt, counters, VERY_MANY);
            this.hunt(subject, spent / 12);
            if reduces && spent == STAGE {
                this.by_parts(subject, true);
            }
        };
        let mut tried = self.long_attempt(subject, &attempt, &mut on_the_way);
        if tried.has_lost_reduction {
            attempt = self.whole(subject, usize::MAX, wanted);
            tried = self.long_attempt(subject, &attempt, &mut on_the_way);
        } else if !tried.crowded.is_empty() {
            // Counting does better where it knows whose message is taken.
            let mut signed =
                Attempt { budget: attempt.budget.min(3 * tried.spent), ..attempt.clone() };
            signed.view.signs = true;
            let again = self.attempt(subject, &signed);
            if !again.crowded.is_empty() {
                tried.crowded.retain(|own| again.crowded.contains(own));
            }
            attempt = self.whole(subject, usize::MAX, wanted);
            attempt.reduction = Some(Reduction::Crowded(tried.crowded));
            tried = self.attempt_anyhow(subject, &attempt);
        }
        self.with_invariants(subject, &attempt, &tried.counters, 3);
        self.with_invariants(subject, &attempt, &tried.loosenable, 0);
        if tried.is_too_large {
            self.hunt(subject, usize::MAX);
        }
    }

    /// Without its reduction, if the data turn out not to allow that.
    fn attempt_anyhow(&mut self, subject: &Subject, attempt: &Attempt) -> Tried {
        match self.attempt(subject, attempt) {
            tried if tried.has_lost_reduction => {
                self.attempt(subject, &Attempt { reduction: None, ..attempt.clone() })
            }
            tried => tried,
        }
    }

    fn hunt(&mut self, subject: &Subject, budget: usize) {
        if self.wants_more() {
            let attempt = self.whole(subject, budget, |own| subject.allows_reduction(own));
            self.attempt(subject, &Attempt { hunts: true, ..attempt });
        }
    }

    /// Repeats `attempt` with the `counters` that have had `many` values made loose: the wildest, and then all.
    fn with_invariants(
        &mut self,
        subject: &Subject,
        attempt: &Attempt,
        counters: &[(Var, usize)],
        many: usize,
    ) {
        let most = counters.first().map_or(0, |(_, count)| *count);
        let with = |least: usize| -> Set<Var> {
            counters
                .iter()
                .filter(|(_, count)| *count >= least)
                .map(|(var, _)| var.clone())
                .collect()
        };
        let mut sets = vec![with(many.max(most / 2)), with(many), with(0)];
        sets.dedup();
        for loose in sets.into_iter().filter(|_| most >= many && subject.checks.reduces) {
            // It is worth a few times what the search that it may replace has had.
            let budget = attempt
                .budget
                .saturating_mul(4)
                .clamp(GLANCE, (self.allowance(subject) / 8).max(GLANCE));
            let mut again = Attempt { budget, reduction: None, ..attempt.clone() };
            again.questions.retain(|own| self.open.contains_key(own));
            let key = (again.view.members.clone(), loose.clone(), again.questions.clone());
            if loose.is_empty() || self.loosened.contains(&key) || !self.wants_more() {
                continue;
            }
            again.view.loose = loose;
            let mut is_too_large = self.attempt(subject, &again).is_too_large;
            // A fault that takes a few passes of a loop has no real run among the shortest.
            again.questions.retain(|own| self.open.contains_key(own));
            if !is_too_large && self.wants_more() && again.view.others == Others::Frozen {
                again.view.unrolls = true;
                is_too_large = self.attempt(subject, &again).is_too_large;
            }
            self.loosened.extend((!is_too_large).then_some(key));
        }
    }

    /// Tries each question on the instances that it names, and opens others only as far as it needs them.
    /// It `insists` once the whole has proved to be large.
    fn by_parts(&mut self, subject: &Subject, insists: bool) {
        let (count, limit) = (subject.plans.len(), self.spent + self.allowance(subject) / 4);
        let mut has_failed = false;
        for question in self.open.keys().copied().collect::<Vec<_>>() {
            // Unless all instances are cleared so, the whole must be searched anyway.
            let may_clear = !(has_failed && matches!(question, Question::Faults(_)));
            if !may_clear && !insists {
                continue;
            }
            let is_open = |this: &Self| this.open.contains_key(&question) && this.spent < limit;
            let is_possibility = subject
                .rule(question)
                .and_then(|own| watch(&own.formula))
                .is_some_and(|own| !own.is_fault);
            let (mut members, mut before) = (subject.named_by(question), Vec::new());
            for round in 0.. {
                let is_worth = |this: &Self| {
                    is_open(this) && (this.wants_more() || subject.rule(question).is_some())
                };
                if !is_worth(self)
                    || members.len() == count
                    || members == before
                    || insists && 2 * members.len() > count
                {
                    break;
                }
                // A fault that shows in a part is most likely reached without the rest.
                let is_near = round < NEAR && (2 * members.len() < count || subject.checks.eager);
                if is_possibility {
                    self.look_near(subject, &members);
                }
                let is_too_large = is_worth(self)
                    && may_clear
                    && self.on_part(subject, question, &members, insists);
                if is_near && !is_possibility && is_worth(self) {
                    self.look_near(subject, &members);
                }
                if is_too_large || !may_clear && round > 0 {
                    break;
                }
                before = members.clone();
                for _ in 0..1 << round.saturating_sub(NEAR).min(8) {
                    members = subject.around(&members);
                }
            }
            has_failed |=
                matches!(question, Question::Faults(_)) && self.open.contains_key(&question);
        }
    }

    /// Gives whether the part was too large to search.
    fn on_part(
        &mut self,
        subject: &Subject,
        question: Question,
        members: &[InstanceId],
        insists: bool,
    ) -> bool {
        let is_inside = |id| {
            members.contains(&id)
                && subject.links.senders[id].iter().all(|own| members.contains(own))
        };
        let along = |own: &Question| match (question, *own) {
            (Question::Rule(_), _) => *own == question,
            (_, Question::Faults(id) | Question::Progress(id)) => is_inside(id),
            _ => false,
        };
        let questions: Vec<Question> = self.open.keys().copied().filter(along).collect();
        // Few instances have little to gain.
        let budget = (GLANCE * subject.plans.len().min(40) / 40).min(self.allowance(subject));
        let mut attempt = Attempt::new(subject, members.to_vec(), Others::Free, questions, budget);
        let mut tried = self.attempt(subject, &attempt);
        if tried.is_too_large {
            self.with_invariants(subject, &attempt, &tried.counters, MANY);
        }
        attempt.budget = self.allowance(subject) / 32;
        if tried.is_too_large && insists && self.open.contains_key(&question) {
            tried = self.attempt(subject, &attempt);
        }
        tried.is_too_large
    }

    /// Looks for real runs in which only `members` do more than start.
    fn look_near(&mut self, subject: &Subject, members: &[InstanceId]) {
        let mut attempt = self.whole(subject, GLANCE + 20 * subject.plans.len().pow(2), |own| {
            subject.allows_reduction(own)
        });
        attempt.view.members = members.to_vec();
        self.attempt(subject, &attempt);
    }
}
