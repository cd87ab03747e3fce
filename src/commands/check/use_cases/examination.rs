//! The questions that are put to a set: its loops, and each rule for each subject.

use super::faults::{self, Asked};
use super::mend::Mender;
use super::subjects::Subject;
use crate::commands::check::Checks;
use crate::explore::use_cases::{
    Answer, Beginning, Effort, Ending, Letters, Setting, Survey, Unbroken, answers,
};
use crate::logic::{OrderedMap, Set};
use crate::model::use_case::{CaseId, StepId, UseCases};
use crate::outcome::{Finding, Severity};
use crate::program::{Formula, Rule, Runs};
use crate::system::use_cases::{Footprints, Readings, Schedule};

/// Work for a set, and more for each of its points.
const WORK: (f64, f64) = (6e6, 400.0);
/// The first few faults of a set get a search for the line that would mend them.
const MENDED: usize = 25;

pub struct Examination<'a> {
    set: &'a UseCases,
    footprints: &'a Footprints,
    schedule: &'a Schedule,
    each: bool,
    thorough: bool,
    pub survey: Survey,
    pub effort: Effort,
    pub errors: Vec<Finding>,
    pub reasons: Vec<Finding>,
    /// The same as warnings, where an error settles the verdict.
    pub undecided: Vec<Finding>,
    pub proofs: Vec<Unbroken>,
    /// The rules, once for each subject.
    pub checked: usize,
}

impl<'a> Examination<'a> {
    pub fn new(
        set: &'a UseCases,
        footprints: &'a Footprints,
        schedule: &'a Schedule,
        checks: &Checks,
    ) -> Self {
        let beginning = match (checks.reduces, checks.eager) {
            (false, _) => Beginning::Whole,
            (_, true) => Beginning::Coarse,
            _ => Beginning::Fitting,
        };
        let work = checks.effort * (WORK.0 + WORK.1 * set.points.len() as f64);
        let mut effort = Effort::new(beginning, work as usize);
        let survey = effort.limited(2, |effort| Survey::new(set, footprints, schedule, effort));
        Self {
            set,
            footprints,
            schedule,
            each: checks.each,
            thorough: checks.thorough,
            survey,
            effort,
            errors: Vec::new(),
            reasons: Vec::new(),
            undecided: Vec::new(),
            proofs: Vec::new(),
            checked: 0,
        }
    }

    fn answers(&mut self, letters: &Letters, formulas: &[&Formula]) -> Vec<Answer> {
        let Self { set, footprints, schedule, each, .. } = *self;
        let (conduct, readings) = (&self.survey.conduct, &Readings::default());
        let setting = Setting { set, footprints, schedule, conduct, readings };
        answers(setting, each, letters, formulas, &mut self.effort)
    }

    fn note(&mut self, asked: &Asked, answer: &Answer) {
        let finding = match answer {
            Answer::Holds(proof) => return self.proofs.push(proof.clone()),
            Answer::Broken(breach) => {
                return self.errors.push(faults::of_breach(self.set, asked, breach));
            }
            Answer::Ambiguous(ambiguity, reading, breach) => {
                faults::of_ambiguity(self.set, asked, (*ambiguity, *reading), breach)
            }
            Answer::TooLarge => faults::of_limit(asked),
        };
        self.reasons.push(finding);
    }

    /// Leaves no open question unsaid, though an error settles the verdict.
    pub fn close(&mut self) {
        let as_warning = |own: Finding| Finding { severity: Severity::Warning, ..own };
        if !self.errors.is_empty() && self.thorough {
            self.errors.append(&mut self.reasons);
        } else if !self.errors.is_empty() {
            self.undecided.extend(self.reasons.drain(..).map(as_warning));
        }
    }

    /// Looks for loops that a run can enter and never leave.
    pub fn loops(&mut self, is_asked: &dyn Fn(&StepId) -> bool) {
        let mut suspects = OrderedMap::<CaseId, Letters>::default();
        for &step in self.survey.looping.iter().filter(|step| is_asked(step)) {
            suspects.entry(self.set.steps[step].case).or_default().insert(step, 1);
        }
        let at_some_time = |goal| Formula::True.until(Runs::This, goal);
        let formula = at_some_time(at_some_time(Formula::Tag(0)).negated());
        let mut reported = Set::<StepId>::default();
        for (case, letters) in &suspects {
            for answer in self.answers(letters, &[&formula]) {
                if let Answer::Broken(breach) = &answer
                    && let Ending::Repeats(from) = breach.ending
                {
                    // A loop around an inclusion lies in two use cases.
                    let steps = || breach.history.steps.iter().skip(from).map(|own| own.step);
                    if steps().all(|step| reported.contains(&step)) {
                        continue;
                    }
                    reported.extend(steps());
                }
                self.note(&Asked::Loop(&self.set.cases[*case].id), &answer);
            }
        }
    }

    pub fn rules(&mut self, subject: &Subject) {
        let formulas: Vec<&Formula> = subject.rules.iter().map(|rule| &rule.formula).collect();
        let answers = self.answers(&subject.letters, &formulas);
        self.checked += answers.len();
        let holding =
            formulas.iter().zip(&answers).filter(|(_, own)| matches!(own, Answer::Holds(_)));
        let holding: Vec<&Formula> = holding.map(|(formula, _)| *formula).collect();
        for (rule, answer) in subject.rules.iter().zip(&answers) {
            let mend = match answer {
                Answer::Broken(breach) if self.errors.len() < MENDED => {
                    let Self { set, footprints, schedule, each, .. } = *self;
                    let (survey, letters) = (&self.survey, &subject.letters);
                    let mender = Mender { set, footprints, schedule, survey, letters, each };
                    self.effort.spare(|effort| mender.line(breach, &rule.formula, &holding, effort))
                }
                _ => None,
            };
            self.note(&Asked::Rule { rule, subject, mend }, answer);
            if self.thorough && matches!(answer, Answer::Broken(_)) && rule.formula.is_linear() {
                self.elsewhere(subject, rule);
            }
        }
    }

    /// Takes the tags off each step that is blamed, and asks again. What is then found counts only if
    /// those tags could not have mended it.
    fn elsewhere(&mut self, subject: &Subject, rule: &Rule) {
        const MOST: usize = 30;
        let (mut letters, mut untagged) = (subject.letters.clone(), Letters::default());
        while untagged.len() < MOST {
            let blamed = self.errors.last().and_then(|own| own.nodes.first());
            let step =
                letters.keys().find(|&&own| Some(&self.set.steps[own].id) == blamed).copied();
            let Some((step, letter)) = step.and_then(|own| letters.shift_remove_entry(&own)) else {
                return;
            };
            untagged.insert(step, letter);
            if letters.is_empty() {
                return;
            }
            let Some(Answer::Broken(breach)) = self.answers(&letters, &[&rule.formula]).pop()
            else {
                return;
            };
            let is_decided = breach.ending != Ending::Ended || breach.history.is_aborted;
            let mut steps = breach.history.steps.iter().take(breach.length);
            let is_apart = is_decided && steps.all(|own| !untagged.contains_key(&own.step));
            let cannot_help = |tag: usize| untagged.values().all(|own| own >> tag & 1 == 0);
            if !is_apart && !rule.formula.response().is_some_and(cannot_help) {
                return;
            }
            let subject = &Subject { letters: letters.clone(), ..*subject };
            self.note(&Asked::Rule { rule, subject, mend: None }, &Answer::Broken(breach));
        }
    }
}
