//! The answers for a whole set: in all its orders at once, or slice by slice.

use super::decision::{Answer, Inquest};
use super::effort::Effort;
use super::focus::{Letters, Setting};
use crate::base::Id;
use crate::program::Formula;
use crate::system::use_cases::cases_in;

/// The answer for each of the `formulas`, or none if no step with one of the `letters` can run.
/// With `each`, it is the worst over the primary use cases, each with its predecessors alone.
pub fn answers(
    whole: Setting,
    each: bool,
    letters: &Letters,
    formulas: &[&Formula],
    effort: &mut Effort,
) -> Vec<Answer> {
    let mut answers = within(20, whole, each, letters, formulas, effort);
    // Once one is broken, the others change no verdict, and are not worth a long wait.
    if !answers.iter().any(|own| matches!(own, Answer::Broken(_))) {
        for (answer, formula) in answers.iter_mut().zip(formulas) {
            if matches!(answer, Answer::TooLarge) {
                *answer = within(2, whole, each, letters, &[formula], effort)
                    .pop()
                    .unwrap_or(Answer::TooLarge);
            }
        }
    }
    answers
}

/// The same, where each search gets one `share`th of the effort that is left.
fn within(
    share: usize,
    whole: Setting,
    each: bool,
    letters: &Letters,
    formulas: &[&Formula],
    effort: &mut Effort,
) -> Vec<Answer> {
    let (showing, mut answers) = (whole.showing(letters), Vec::new());
    let mut ask = |setting: Setting| {
        let mut inquest = Inquest::new(setting, letters);
        for (at, formula) in formulas.iter().enumerate() {
            let mut answer = || effort.limited(share, |effort| inquest.answer(formula, effort));
            match answers.get_mut(at) {
                None => answers.push(answer()),
                Some(Answer::Broken(_)) => {}
                Some(known) => match (&known, answer()) {
                    (Answer::Holds(_), new) | (_, new @ Answer::Broken(_)) => *known = new,
                    _ => {}
                },
            }
        }
    };
    if each {
        let mut lasts = whole.schedule.none();
        for &case in &showing {
            lasts.union_with(&whole.schedule.after(case));
            lasts.insert(case.index());
        }
        for last in cases_in(&lasts).filter(|&case| whole.set.cases[case].is_primary) {
            ask(Setting { schedule: &whole.schedule.slice(last), ..whole });
        }
    } else if !showing.is_empty() {
        ask(whole);
    }
    answers
}
