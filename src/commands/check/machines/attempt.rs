//! One search, and the questions that it answers.

use super::examination::{Examination, Question, Subject, watch};
use super::findings;
use super::replay::Judge;
use super::rules::in_view;
use crate::base::text::counted;
use crate::explore::Inquiry;
use crate::explore::machines::{Others, Space, View, Watch};
use crate::logic::{OrderedSet, Set, Var};
use crate::program::machines::{Atom, InstanceId};

#[derive(Clone)]
pub enum Reduction {
    /// That no queue fills is shown afterwards, by counting.
    Hopeful,
    /// The search itself keeps how full these queues get. For the others, counting has shown it.
    Crowded(Vec<InstanceId>),
}

#[derive(Clone)]
pub struct Attempt {
    pub view: View,
    pub questions: Vec<Question>,
    pub budget: usize,
    pub reduction: Option<Reduction>,
    /// Whether it only looks for faults.
    pub hunts: bool,
}

/// What a next attempt could do better.
#[derive(Default)]
pub struct Tried {
    pub is_too_large: bool,
    pub spent: usize,
    /// Whether its data turned out not to allow a reduction.
    pub has_lost_reduction: bool,
    /// If it is incomplete, the variables that may be to blame, each with its number of values.
    pub counters: Vec<(Var, usize)>,
    /// The same, after a complete search that has forgotten facts on the way.
    pub loosenable: Vec<(Var, usize)>,
    /// The queues for which a hopeful reduction may have been wrong.
    pub crowded: Vec<InstanceId>,
}

/// It is given the work so far, and the counters.
type OnTheWay<'a> = dyn FnMut(&mut Examination, usize, &[(Var, usize)]) + 'a;

/// After so much work, and after four times as much and so on, a long search pauses for other attempts.
pub const STAGE: usize = 24_000_000;

impl Attempt {
    pub fn new(
        subject: &Subject,
        members: Vec<InstanceId>,
        others: Others,
        questions: Vec<Question>,
        budget: usize,
    ) -> Self {
        let rules = questions.iter().filter_map(|&own| subject.rule(own));
        let atoms: OrderedSet<&Atom> = rules.flat_map(|rule| &rule.atoms).collect();
        let view = View {
            members,
            others,
            loose: Set::default(),
            aggregated: Vec::new(),
            unrolls: false,
            signs: false,
            doubts_prose: true,
            atoms: atoms.into_iter().cloned().collect(),
            queue: subject.checks.queue,
            // The members alone cannot tell when all is quiet.
            quiet: subject.checks.quiet && others == Others::Frozen,
        };
        Self { view, questions, budget, reduction: None, hunts: false }
    }
}

impl Examination {
    pub fn attempt(&mut self, subject: &Subject, attempt: &Attempt) -> Tried {
        self.long_attempt(subject, attempt, &mut |_, _, _| {})
    }

    /// If the search takes long, it calls `on_the_way`.
    pub fn long_attempt(
        &mut self,
        subject: &Subject,
        attempt: &Attempt,
        on_the_way: &mut OnTheWay,
    ) -> Tried {
        if attempt.questions.is_empty() {
            return Tried::default();
        }
        let Subject { ensemble, plans, links, checks } = subject;
        let view = View { doubts_prose: self.doubts_prose, ..attempt.view.clone() };
        let watch_for = |&question: &Question| {
            let rule = subject.rule(question)?;
            let own = watch(&rule.formula)?;
            Some((question, Watch { formula: in_view(&own.formula, rule, &view), ..own }))
        };
        let (watched, watches): (Vec<_>, Vec<_>) =
            attempt.questions.iter().filter_map(watch_for).unzip();
        let before = self.states;
        let progress = |states: usize| {
            if states > 1_000 {
                checks.progress.tell(format!(
                    "{}, {}",
                    counted(before + states, "state"),
                    ensemble.name
                ));
            }
        };
        let mut inquiry = Inquiry::new(checks.effort);
        inquiry.answers = std::mem::take(&mut self.answers);
        let mut space =
            Space::new((ensemble, plans, links), view, watches, &mut inquiry, &progress);
        if let Some(reduction) = &attempt.reduction {
            space.reduce(|id| matches!(reduction, Reduction::Crowded(all) if all.contains(&id)));
        }
        if self.thorough {
            space.be_thorough();
        }
        if attempt.hunts {
            space.hunt();
        }
        let mut judge = Judge::new(subject, attempt, watched);
        // A glance at a part that needs the solver is not worth many queries.
        let price = if attempt.budget <= super::strategy::GLANCE
            && attempt.view.others == Others::Frozen
            && attempt.view.loose.is_empty()
        {
            3_000
        } else {
            20_000
        };
        let (mut budget, mut stage) = (attempt.budget, STAGE);
        loop {
            space.grow(budget.min(stage), price);
            let is_paused =
                !space.is_grown() && space.spent() < budget.min(stage) && !space.is_out_of_memory();
            judge.suspects(self, &mut space);
            // In a search that goes on, a cycle that no run leaves can wait.
            let is_staged = !space.is_grown() && space.spent() >= stage && space.spent() < budget;
            if judge.is_whole
                && (!is_paused && (!is_staged || space.has_dead_end()) || !self.errors.is_empty())
            {
                judge.standstills(self, &mut space);
            }
            let has_fault = !self.errors.is_empty() || !self.doubted.is_empty();
            if has_fault && !self.thorough {
                budget = budget.min(space.spent());
            }
            let is_hopeless = !judge.is_whole || !attempt.view.loose.is_empty();
            if space.is_grown()
                || space.has_lost_reduction()
                || space.is_out_of_memory()
                || space.spent() >= budget
                || is_hopeless && judge.is_hopeless()
            {
                break;
            } else if space.spent() >= stage {
                on_the_way(self, stage, &space.counters());
                stage *= 4;
                if !self.wants_more()
                    || attempt.questions.iter().all(|own| !self.open.contains_key(own))
                {
                    break;
                }
            }
        }
        let mut tried =
            Tried { is_too_large: !space.is_grown() && !judge.is_hopeless(), ..Tried::default() };
        tried.has_lost_reduction = space.has_lost_reduction();
        if space.is_complete() {
            let is_hopeful = matches!(attempt.reduction, Some(Reduction::Hopeful));
            if is_hopeful && self.errors.is_empty() && !judge.is_cut {
                tried.crowded = space.crowded();
            }
            if tried.crowded.is_empty() {
                self.conclude(subject, attempt, &mut judge, &mut space);
            }
            if !space.is_exact() && judge.is_whole {
                tried.loosenable = space.counters();
            }
        } else {
            tried.counters = space.counters();
            if attempt.view.loose.is_empty() {
                judge.add_gap(None, findings::limit(subject, &space, &tried.counters));
            }
        }
        for (question, gap) in judge.gaps.into_iter().filter(|_| judge.is_whole && !attempt.hunts) {
            let own = self.open.iter_mut().filter(|(own, _)| attempt.questions.contains(own));
            own.filter(|(own, _)| question.is_none_or(|its| its == **own)).for_each(|(_, all)| {
                all.retain(|known| known.code != gap.code);
                all.push(gap.clone())
            });
        }
        tried.spent = space.spent();
        self.has_prose |= space.has_prose();
        self.tracked.extend(space.tracked().cloned());
        (self.states, self.spent) = (self.states + space.size(), self.spent + space.spent());
        drop(space);
        self.timed_out |= inquiry.timed_out();
        self.answers = inquiry.answers;
        tried
    }

    /// Closes the questions that a complete search answers.
    fn conclude(
        &mut self,
        subject: &Subject,
        attempt: &Attempt,
        judge: &mut Judge,
        space: &mut Space,
    ) {
        let is_part = attempt.view.others == Others::Free;
        if !is_part && !judge.is_whole || judge.is_blocked {
            return;
        }
        let (is_exact, mut certainty) = (space.is_exact(), None);
        let had_faults = self.has_open_faults();
        for &question in
            attempt.questions.iter().filter(|own| !judge.doubts(**own)).collect::<Vec<_>>()
        {
            if !self.open.contains_key(&question) {
                continue;
            }
            let is_answered = match (question, subject.rule(question)) {
                (Question::Faults(id), _) => {
                    // After a fault, nothing rests on the answer.
                    let is_live = is_exact || !self.errors.is_empty() && judge.is_whole || {
                        let certainty = certainty.get_or_insert_with(|| space.certainty(true));
                        space.is_surely_live(certainty, id)
                    };
                    if !is_live {
                        judge.add_gap(Some(question), findings::may_stand_still(subject, id));
                    }
                    is_live
                }
                (Question::Progress(id), _) => match space.idle_cycle(id) {
                    Some(lasso) => judge.idle_cycle(self, space, id, &lasso),
                    None => true,
                },
                (_, None) => true,
                (_, Some(rule)) => {
                    self.answers_rule(subject, judge, space, (question, rule), &mut certainty)
                }
            };
            if is_answered {
                self.close(question);
            }
        }
        let is_cleared = |id| {
            attempt.questions.contains(&Question::Faults(id))
                && !self.open.contains_key(&Question::Faults(id))
        };
        if attempt.view.members.iter().copied().any(is_cleared) && had_faults {
            let (passed, overlaps) = space.coverage();
            if judge.is_whole {
                (self.passed, self.is_covered) = (passed, true);
                self.overlaps =
                    overlaps.into_iter().filter(|_| attempt.view.loose.is_empty()).collect();
            } else {
                self.passed.extend(passed.into_iter().filter(|(id, _)| is_cleared(*id)));
            }
            self.grounds = findings::grounds(&attempt.view);
        }
    }
}
