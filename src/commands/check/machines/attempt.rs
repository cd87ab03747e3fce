//! One search, and the questions that it answers.

use super::examination::{Examination, Question, Subject, watch};
use super::findings;
use super::replay::Judge;
use crate::base::text::counted;
use crate::explore::machines::{Certainty, Others, Space, View, Watch};
use crate::explore::{Inquiry, Refutation};
use crate::logic::{OrderedSet, Set, Var};
use crate::program::machines::{Atom, InstanceId, Rule};
use crate::program::{Formula, Runs};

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
    /// If so, the variables that may be to blame, each with its number of values.
    pub counters: Vec<(Var, usize)>,
    /// The same, after a complete search that has forgotten facts on the way.
    pub loosenable: Vec<(Var, usize)>,
    /// The queues for which a hopeful reduction may have been wrong.
    pub crowded: Vec<InstanceId>,
}

/// After so much work, a long search looks for standstills and counters before it goes on.
const STAGE: usize = 24_000_000;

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
            signs: false,
            doubts_prose: true,
            atoms: atoms.into_iter().cloned().collect(),
            queue: subject.checks.queue,
            // The members alone cannot tell when all is quiet.
            quiet: subject.checks.quiet && others == Others::Frozen,
        };
        Self { view, questions, budget, reduction: None, hunts: false }
    }

    /// What tells it from other attempts with loose variables.
    pub fn key(&self) -> (Vec<InstanceId>, Set<Var>, Vec<Question>) {
        (self.view.members.clone(), self.view.loose.clone(), self.questions.clone())
    }
}

/// The positions of the rule's atoms among the view's.
fn positions(rule: &Rule, view: &View) -> Vec<usize> {
    rule.atoms.iter().filter_map(|atom| view.atoms.iter().position(|own| own == atom)).collect()
}

fn in_view(formula: &Formula, rule: &Rule, view: &View) -> Formula {
    let positions = positions(rule, view);
    formula.renumbered(&|at| positions.get(at).copied().unwrap_or_default())
}

/// `formula` as it is read before all instances have started. What some run can do, it may do from any first state.
fn from_the_start(formula: &Formula) -> Formula {
    match formula {
        Formula::Not(inner) => from_the_start(inner).negated(),
        Formula::And(a, b) if formula.has_quantifier() => from_the_start(a).and(from_the_start(b)),
        Formula::Until(Runs::Some, ..) | Formula::Next(Runs::Some, _) => {
            Formula::Next(Runs::Some, formula.clone().into())
        }
        Formula::Until(Runs::All, ..) | Formula::Next(Runs::All, _) => {
            Formula::Next(Runs::All, formula.clone().into())
        }
        _ => Formula::Next(Runs::All, formula.clone().into()),
    }
}

fn linear_refutation(space: &mut Space, rule: &Rule) -> Refutation<(u32, usize)> {
    let kripke = space.kripke(&positions(rule, space.view()));
    kripke.refute_linear(&Formula::Next(Runs::This, rule.formula.clone().into()))
}

impl Examination {
    pub fn attempt(&mut self, subject: &Subject, attempt: &Attempt) -> Tried {
        self.long_attempt(subject, attempt, &mut |_, _| {})
    }

    /// If the search takes long, it calls `on_the_way` with its counters.
    pub fn long_attempt(
        &mut self,
        subject: &Subject,
        attempt: &Attempt,
        on_the_way: &mut dyn FnMut(&mut Self, &[(Var, usize)]),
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
        let mut space =
            Space::new((ensemble, plans, links), view, watches, &mut inquiry, &progress);
        if let Some(reduction) = &attempt.reduction {
            space.reduce(|id| matches!(reduction, Reduction::Crowded(all) if all.contains(&id)));
        }
        if attempt.hunts {
            space.hunt();
        }
        let mut judge = Judge::new(subject, attempt, watched);
        // A glance at a part that needs the solver is not worth many queries.
        let price = if attempt.budget <= super::strategy::GLANCE && judge.is_whole {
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
            if judge.is_whole && (!is_paused || !self.errors.is_empty()) {
                judge.standstills(self, &mut space);
            }
            let has_fault = !self.errors.is_empty() || !self.doubted.is_empty();
            if has_fault {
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
                stage = usize::MAX;
                on_the_way(self, &space.counters());
                if !self.errors.is_empty()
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
            judge.add_gap(None, findings::limit(subject, &space, &tried.counters));
        }
        for (question, gap) in judge.gaps.into_iter().filter(|_| judge.is_whole && !attempt.hunts) {
            let own = self.open.iter_mut().filter(|(own, _)| attempt.questions.contains(own));
            own.filter(|(own, _)| question.is_none_or(|its| its == **own)).for_each(|(_, all)| {
                all.retain(|known| known.code != gap.code);
                all.push(gap.clone())
            });
        }
        if std::env::var("PPD").is_ok() {
            eprintln!(
                "DEBUG {} members {:?} loose {} states {} spent {} complete {} crowded {} open {} {:?}",
                attempt.view.members.len(),
                attempt.view.others,
                attempt.view.loose.len(),
                space.size(),
                space.spent(),
                space.is_complete(),
                tried.crowded.len(),
                self.open.len(),
                std::time::SystemTime::now()
                    .duration_since(std::time::UNIX_EPOCH)
                    .map(|d| d.as_millis() % 100000)
            );
        }
        tried.spent = space.spent();
        self.has_prose |= space.has_prose();
        self.tracked.extend(space.tracked().cloned());
        (self.states, self.spent) = (self.states + space.size(), self.spent + space.spent());
        drop(space);
        self.timed_out |= inquiry.timed_out();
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

    /// Whether a complete search, none of whose suspects is about the rule, answers it.
    fn answers_rule(
        &mut self,
        subject: &Subject,
        judge: &mut Judge,
        space: &mut Space,
        (question, rule): (Question, &Rule),
        certainty: &mut Option<Certainty>,
    ) -> bool {
        let is_part = !judge.is_whole;
        match watch(&rule.formula) {
            Some(own) if own.is_fault => true,
            // What no run of a part shows might yet be shown after a fault in the rest.
            Some(_)
                if space.has_stops()
                    || is_part && (self.has_open_faults() || self.cut.is_some()) =>
            {
                let why = "the runs that were followed do not show it, and others are cut";
                judge.add_gap(Some(question), findings::open_rule(rule, why));
                false
            }
            Some(_) => {
                self.errors.push(findings::broken_rule(subject, rule, None));
                true
            }
            None if space.is_exact()
                && (rule.formula.is_linear() || !space.has_stops() && !space.has_splits()) =>
            {
                self.by_labelling(judge, space, question, rule)
            }
            None => {
                // A part cannot tell whether the rest is ever quiet.
                let counts_on_outside = !(is_part && subject.checks.quiet);
                let certainty = certainty.get_or_insert_with(|| space.certainty(counts_on_outside));
                let formula = in_view(&rule.formula, rule, space.view());
                if space.surely_holds(certainty, &formula) {
                    return true;
                }
                if is_part {
                    return false;
                }
                // Which cycles are real and fair is not known, but a breach that needs none is on the graph.
                if rule.formula.is_linear() {
                    match linear_refutation(space, rule) {
                        Refutation::None if rule.formula.is_safety(true) => return true,
                        Refutation::Run(way, cycle)
                            if cycle.is_empty()
                                && judge.rule(
                                    self,
                                    space,
                                    question,
                                    [[way.clone(), Vec::new()]],
                                ) =>
                        {
                            return true;
                        }
                        _ => {}
                    }
                }
                let nodes =
                    space.sure_breaches(certainty, &formula.as_branching().unwrap_or(formula));
                let runs: Vec<_> = nodes
                    .into_iter()
                    .filter_map(|node| Some([space.way_to(node)?, Vec::new()]))
                    .collect();
                judge.rule(self, space, question, runs)
            }
        }
    }

    /// Checks a rule on a graph that has exactly the system's runs. Gives whether that answers it.
    fn by_labelling(
        &mut self,
        judge: &mut Judge,
        space: &mut Space,
        question: Question,
        rule: &Rule,
    ) -> bool {
        let refutation = match rule.formula.is_linear() {
            true => linear_refutation(space, rule),
            false => space
                .kripke(&positions(rule, space.view()))
                .refute_branching(&from_the_start(&rule.formula)),
        };
        match refutation {
            Refutation::None => true,
            Refutation::Run(way, cycle) => judge.rule(self, space, question, [[way, cycle]]),
            Refutation::TooLarge => {
                judge.add_gap(
                    Some(question),
                    findings::open_rule(rule, "its search reached the limit"),
                );
                false
            }
        }
    }
}
