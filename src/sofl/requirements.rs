//! The parts of a postcondition that a comment such as `/* REQ-3 */` labels.

use super::lexer::comments;
use super::scenario::Scenario;
use super::syntax::{Expr, Form};
use crate::base::deep;
use crate::base::text::one_line;
use crate::logic::{Evaluator, Op, State, Term, Value};

/// What one label asks of a process.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub id: String,
    /// The words after the id.
    pub text: Option<String>,
    /// The inputs that the part is about. It speaks only of the initial state.
    pub applies: Term,
    /// The part, with the conditions that lead to it.
    pub demands: Term,
}

impl Requirement {
    /// Whether a run that fails breaks it. `last` is absent if the run never comes to an end.
    pub fn is_broken_by(&self, initial: &State, last: Option<&State>) -> bool {
        Evaluator::new(initial).holds(&self.applies)
            && last.is_none_or(|last| !Evaluator::new(last).holds(&self.demands))
    }
}

pub(super) struct Label {
    pub ids: Vec<String>,
    pub text: Option<String>,
    /// Where its comment ends, and where that of the next label does.
    at: usize,
    next: usize,
}

/// `REQ-3`, `SR12` or `4.2`, but neither a word nor the number of a scenario.
pub fn is_id(word: &str) -> bool {
    let is_number = |text: &str| text.chars().all(|c| c.is_ascii_digit());
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    word.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && word.ends_with(char::is_alphanumeric)
        && !is_number(word.strip_prefix("FS").unwrap_or(word))
        && match word.split_once('-') {
            Some((first, _)) => has_digit || !first.contains(char::is_lowercase),
            None => has_digit && !word.starts_with(char::is_lowercase),
        }
}

/// The ids in a comment, and the words after them.
fn labelled(comment: &str) -> Option<(Vec<String>, Option<String>)> {
    let inside = comment.strip_prefix("/*")?.strip_suffix("*/")?.trim();
    let (ids, words) = inside.split_once(':').unwrap_or((inside, ""));
    let ids: Vec<&str> = ids.split([',', ' ']).filter(|id| !id.is_empty()).collect();
    let (ids, words) = match inside.split_once(char::is_whitespace) {
        _ if !ids.is_empty() && ids.iter().all(|id| is_id(id)) => (ids, words),
        Some((id, words)) if id.starts_with("REQ") && is_id(id) => (vec![id], words),
        _ => return None,
    };
    let words = Some(one_line(words)).filter(|words| !words.is_empty());
    Some((ids.into_iter().map(str::to_owned).collect(), words))
}

/// The labels of `post`, which follows the byte `from` of `text`.
pub(super) fn labels(text: &str, from: usize, post: &Expr) -> Vec<Label> {
    let own = text.get(from..end(post)).filter(|own| own.contains("/*")).unwrap_or_default();
    let label = |span: std::ops::Range<usize>| {
        let (ids, text) = labelled(own.get(span.clone())?)?;
        Some(Label { ids, text, at: from + span.end, next: usize::MAX })
    };
    let mut all: Vec<Label> = comments(own).into_iter().filter_map(label).collect();
    let (mut next, mut later) = (usize::MAX, usize::MAX);
    for label in all.iter_mut().rev() {
        // Labels in a row are about the same part.
        let between = text.get(label.at..later).unwrap_or_default().trim_start();
        if !between.starts_with("/*") || between.matches("*/").count() > 1 {
            next = later;
        }
        (label.next, later) = (next, label.at);
    }
    all
}

fn is_list(expr: &Expr) -> bool {
    matches!(expr.form, Form::Op(Op::And | Op::Or))
}

// The lists of an `FSF:` have no place of their own.
fn start(expr: &Expr) -> usize {
    expr.parts.first().filter(|_| is_list(expr)).map_or(expr.span.start, start)
}

fn end(expr: &Expr) -> usize {
    expr.parts.iter().filter(|_| is_list(expr)).map(end).max().unwrap_or(expr.span.end)
}

/// Cuts a postcondition down to what one label is about.
pub(super) struct Cutter<'a> {
    pub text: &'a str,
    pub label: &'a Label,
    pub is_result: &'a dyn Fn(&str) -> bool,
}

impl Cutter<'_> {
    fn has_result(&self, expr: &Expr) -> bool {
        let mut found = false;
        expr.visit(&mut |part| found |= part.as_name().is_some_and(self.is_result));
        found
    }

    /// Whether a bracket that opens after the label is still open at `later`.
    fn is_bracketed(&self, later: &Expr) -> bool {
        let before = self.text.get(self.label.at..start(later)).unwrap_or_default();
        let before = before.trim_end_matches(|c: char| c == '(' || c.is_whitespace());
        before.matches('(').count() > before.matches(')').count()
    }

    /// The labelled part of `expr`, with the conditions on the inputs that lead to it.
    pub fn cut(&self, expr: &Expr) -> Expr {
        let (at, parts) = (self.label.at, expr.parts.as_slice());
        let Some((index, part)) = parts.iter().enumerate().find(|(_, part)| end(part) > at) else {
            return expr.clone();
        };
        let (is_before, inner) = (start(expr) >= at, || deep(|| self.cut(part)));
        let made = |form, parts| Expr::new(form, parts, expr.span.clone());
        let all = |parts| made(Form::Op(Op::And), parts);
        let never = || made(Form::Literal(Value::Bool(false)), Vec::new());
        match (&expr.form, parts) {
            (Form::Op(Op::Or), [_, second, ..]) if is_before && self.is_bracketed(second) => {
                expr.clone()
            }
            (Form::Op(Op::Or), _) => inner(),
            (Form::Op(Op::And), _) => {
                let is_inside = start(part) < at;
                let rest = || parts.iter().skip(index);
                let mut own: Vec<Expr> = match is_inside {
                    true => vec![inner()],
                    false => rest().filter(|own| start(own) < self.label.next).cloned().collect(),
                };
                // A label before a condition on the inputs is about all that depends on it.
                if !own.iter().any(|own| self.has_result(own)) {
                    own.extend(parts.iter().cloned());
                }
                all(parts.iter().filter(|own| !self.has_result(own)).cloned().chain(own).collect())
            }
            _ if is_before => expr.clone(),
            (Form::Op(Op::Implies), [test, _]) if index == 1 && !self.has_result(test) => {
                all(vec![test.clone(), inner()])
            }
            (Form::Op(Op::If), [test, ..]) if index > 0 && !self.has_result(test) => {
                let [yes, no] = if index == 1 { [inner(), never()] } else { [never(), inner()] };
                made(expr.form.clone(), vec![test.clone(), yes, no])
            }
            (Form::Let(_), [value, body]) => {
                made(expr.form.clone(), vec![value.clone(), deep(|| self.cut(body))])
            }
            (Form::Case, [subject, ..]) if index > 0 && !self.has_result(subject) => {
                let mut case = expr.clone();
                for (own, arm) in case.parts.iter_mut().enumerate().skip(1) {
                    if let Some(result) = arm.parts.last_mut() {
                        *result = if own == index { deep(|| self.cut(result)) } else { never() };
                    }
                }
                case
            }
            _ => all(self.tests_around(expr).into_iter().chain([expr.clone()]).collect()),
        }
    }

    /// The conditions of the `if`s that choose the labelled value, as in `fee = if a then /* R-1 */ 5 else 0`.
    fn tests_around(&self, mut expr: &Expr) -> Vec<Expr> {
        let (at, mut tests) = (self.label.at, Vec::new());
        while let (Form::Op(op), true) = (&expr.form, start(expr) < at) {
            let Some((index, part)) = expr.parts.iter().enumerate().find(|(_, own)| end(own) > at)
            else {
                break;
            };
            if let (Op::If, 1.., Some(test)) = (op, index, expr.parts.first())
                && !self.has_result(test)
            {
                tests.push(if index == 1 { test.clone() } else { negated(test) });
            }
            expr = part;
        }
        tests
    }
}

fn negated(test: &Expr) -> Expr {
    Expr::new(Form::Op(Op::Not), vec![test.clone()], test.span.clone())
}

/// The postcondition of an `FSF:` whose last scenario is `others`, with that one's test spelt out.
pub(super) fn with_others(mut post: Expr) -> Expr {
    if let Some((others, listed)) = post.parts.split_last_mut() {
        others.parts.extend(listed.iter().filter_map(|own| own.parts.first()).map(negated));
    }
    post
}

/// The requirements of `label`, whose part `demands` this. It notes them in the `scenarios` that have the part.
pub(super) fn required(
    label: &Label,
    demands: &Term,
    scenarios: &mut [Scenario],
) -> Vec<Requirement> {
    let mut own = super::scenario::split(std::slice::from_ref(demands)).unwrap_or_default();
    // `a => b` asks nothing of the inputs without `a`.
    if own.iter().any(|own| !own.defining.is(true)) {
        own.retain(|own| !own.defining.is(true));
    }
    let guards: Vec<Vec<Term>> = own.iter().map(|own| own.guard.conjuncts()).collect();
    let has_part = |scenario: &Scenario| {
        let known = scenario.guard.conjuncts();
        guards.iter().any(|guard| guard.iter().all(|part| part.is(true) || known.contains(part)))
    };
    // Where the whole was split less finely than the part, any scenario may have it.
    let is_anywhere = !scenarios.iter().any(has_part);
    for scenario in scenarios.iter_mut().filter(|own| is_anywhere || has_part(own)) {
        let new = label.ids.iter().filter(|id| !scenario.requirements.contains(id));
        scenario.requirements.extend(new.cloned().collect::<Vec<_>>());
    }
    let applies = Term::or(own.into_iter().map(|own| own.guard));
    let requirement = |id: &String| Requirement {
        id: id.clone(),
        text: label.text.clone(),
        applies: applies.clone(),
        demands: demands.clone(),
    };
    label.ids.iter().map(requirement).collect()
}
