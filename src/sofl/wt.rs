//! The paper's notation, in which `b = b - r` means `b = ~b - r`.
//!
//! Within each alternative the first conjunct `x = e` defines the final value. Occurrences in e,
//! before it, or in an alternative with no such conjunct are initial. Some alternative must define it.

use super::problem::{Problem, Span};
use super::syntax::{Expr, Form, Quantifier};
use crate::base::deep;
use crate::logic::Op;

/// Puts `~` on the initial occurrences of `name`, unless the postcondition already has one.
pub fn decorate(post: &mut Expr, name: &str, problems: &mut Vec<Problem>) {
    if first_initial(post, name).is_some() {
        return;
    }
    let known = problems.len();
    let is_defined = Decorator { name, problems }.conjunct(post, false);
    // Read as initial throughout, the variable would be free to end with any value.
    if !is_defined
        && problems.len() == known
        && let Some(span) = first_initial(post, name)
    {
        let message = format!(
            "no conjunct `{name} = ...` defines `{name}`, so this could be its initial or its final value"
        );
        problems.push(Problem::error(&span, message).help(format!(
            "write `~{name}` for the initial value; for the final one, declare it with `wr`"
        )));
    }
}

fn first_initial(post: &Expr, name: &str) -> Option<Span> {
    let mut found = None;
    post.visit(&mut |expr| {
        if found.is_none() && matches!(&expr.form, Form::Old(old) if old == name) {
            found = Some(expr.span.clone());
        }
    });
    found
}

struct Decorator<'a> {
    name: &'a str,
    problems: &'a mut Vec<Problem>,
}

impl Decorator<'_> {
    /// Returns whether some alternative has defined the final value by the end of `expr`.
    fn conjunct(&mut self, expr: &mut Expr, defined: bool) -> bool {
        deep(|| match (&expr.form, expr.parts.as_mut_slice()) {
            (Form::Op(Op::And), parts) => {
                parts.iter_mut().fold(defined, |defined, part| self.conjunct(part, defined))
            }
            (Form::Op(Op::Or), parts) => self.alternatives(parts, defined),
            (form @ (Form::Op(Op::If | Op::Implies) | Form::Case), [test, branches @ ..]) => {
                self.initial(test, defined);
                if *form != Form::Case {
                    self.refuse_bare(test);
                }
                self.alternatives(branches, defined)
            }
            (Form::Let(bound), [value, _]) if bound.text == self.name => {
                self.initial(value, defined);
                defined
            }
            (Form::Let(_) | Form::Arm, [values @ .., body]) => {
                values.iter_mut().for_each(|value| self.initial(value, defined));
                self.conjunct(body, defined)
            }
            (Form::Quantified(Quantifier::Some | Quantifier::Choice), [.., body])
                if !defined && self.is_equated_in(body) =>
            {
                self.ambiguous(
                    body,
                    format!("`{}` could be its initial or its final value here", self.name),
                );
                true
            }
            (Form::Op(Op::Eq), [left, value]) if !defined && left.as_name() == Some(self.name) => {
                self.initial(value, false);
                true
            }
            _ => {
                self.initial(expr, defined);
                self.refuse_bare(expr);
                defined
            }
        })
    }

    fn is_equated_in(&self, expr: &Expr) -> bool {
        let mut found = false;
        expr.visit(&mut |part| {
            found |= part.form == Form::Op(Op::Eq)
                && part.parts.first().and_then(Expr::as_name) == Some(self.name)
        });
        found
    }

    fn alternatives(&mut self, parts: &mut [Expr], defined: bool) -> bool {
        parts.iter_mut().fold(defined, |any, part| self.conjunct(part, defined) | any)
    }

    /// Marks the occurrences in `expr` as initial, which they can be only before the definition.
    fn initial(&mut self, expr: &mut Expr, defined: bool) {
        let name = self.name;
        if expr.as_name() == Some(name) {
            expr.form = Form::Old(name.to_owned());
            if defined {
                let message = format!("`{name}` could be its initial or its final value here");
                self.ambiguous(expr, message);
            }
            return;
        }
        let shadowed = match &expr.form {
            Form::Let(bound) => bound.text == name,
            _ => expr
                .parts
                .iter()
                .any(|part| matches!(&part.form, Form::Bound(bound, _) if bound.text == name)),
        };
        let is_let = matches!(expr.form, Form::Let(_));
        for (at, part) in expr.parts.iter_mut().enumerate() {
            if !shadowed || is_let && at == 0 || matches!(part.form, Form::Bound(..)) {
                deep(|| self.initial(part, defined));
            }
        }
    }

    /// `p` or `not p` could test the initial value or set the final one.
    fn refuse_bare(&mut self, expr: &Expr) {
        match &expr.form {
            Form::Old(name) if name == self.name => {
                self.ambiguous(
                    expr,
                    format!("`{name}` alone could be its initial or its final value"),
                );
            }
            Form::Op(Op::Not | Op::And | Op::Or | Op::Iff | Op::Implies) => {
                expr.parts.iter().for_each(|part| deep(|| self.refuse_bare(part)));
            }
            _ => {}
        }
    }

    fn ambiguous(&mut self, expr: &Expr, message: String) {
        let name = self.name;
        if self.problems.last().is_none_or(|last| last.span != expr.span) {
            self.problems.push(Problem::error(&expr.span, message).help(format!(
                "write `~{name}` wherever the initial value is meant; `{name}` is then the final one"
            )));
        }
    }
}
