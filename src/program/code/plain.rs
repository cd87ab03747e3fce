//! Actions in SOFL's notation, and the texts in it that have two likely meanings.

use super::Line;
use crate::logic::{Op, Value};
use crate::sofl::statement::{self, Statement as Written};
use crate::sofl::syntax::{Expr, Form, Ident};
use crate::sofl::{Problem, Span};

fn spans(text: &str) -> impl Iterator<Item = (Span, &str)> {
    let pieces = statement::pieces(text).into_iter();
    let texts = pieces.filter_map(|span| Some((span.clone(), text.get(span)?)));
    texts.filter(|(_, piece)| !statement::is_comment(piece))
}

/// Each piece of `text`, and what it is on its own.
pub fn statements(text: &str) -> impl Iterator<Item = (&str, Result<Written, Problem>)> {
    spans(text).map(|(_, piece)| (piece, statement::parse(piece)))
}

pub fn action(text: &str) -> Result<Vec<Line>, Problem> {
    let line = |(within, piece): (Span, &str)| {
        let written = statement(piece).map_err(|problem| Problem {
            span: within.start + problem.span.start..within.start + problem.span.end,
            ..problem
        })?;
        Ok(Line { written, within, when: None, declares: None })
    };
    spans(text).map(line).collect()
}

fn statement(text: &str) -> Result<Written, Problem> {
    let written = statement::parse(text)?;
    match written {
        Written::Assign { target, value, .. } => {
            let sign = text.get(target.span.end..value.span.start).unwrap_or_default();
            refuse_second_assignment(text, sign, &value)?;
            let target = without_receivers(target);
            let mut root = &target;
            while let Some(whole) = root.parts.first() {
                root = whole;
            }
            let name = root.as_name().unwrap_or_default().to_owned();
            let variable = Ident { text: name, span: root.span.clone() };
            Ok(Written::Assign { variable, target, value: without_receivers(value) })
        }
        Written::Assert(condition) => Ok(Written::Assert(without_receivers(condition))),
        Written::Output(values) => match values.iter().find(|value| has_equation(text, value)) {
            Some(value) => Err(Problem::error(&value.span, "this may assign, or only show")
                .help("write the assignment and the `output` as two statements")),
            None => Ok(Written::Output(values.into_iter().map(without_receivers).collect())),
        },
        Written::Input(..) | Written::Skip => Ok(written),
    }
}

/// Whether `value` is a comparison with a single `=`, or joins one with `and` or `or`.
fn has_equation(text: &str, value: &Expr) -> bool {
    match (&value.form, value.parts.as_slice()) {
        (Form::Op(Op::Eq), [left, right]) => {
            !text.get(left.span.end..right.span.start).unwrap_or_default().contains("==")
        }
        (Form::Op(Op::And | Op::Or), parts) => {
            parts.iter().any(|part| crate::base::deep(|| has_equation(text, part)))
        }
        _ => false,
    }
}

/// Whether the text between a target and its value is `=`, which may also compare.
pub fn is_equals(sign: &str) -> bool {
    matches!(sign.trim_matches(|c: char| c.is_whitespace() || c == '('), "=" | "＝")
}

/// Refuses `a = b = c` and `a = true and b = false`, which may each be two assignments.
fn refuse_second_assignment(text: &str, sign: &str, value: &Expr) -> Result<(), Problem> {
    let is_literal = |part: &Expr| matches!(part.form, Form::Literal(Value::Bool(_)));
    let starts_with_literal =
        value.form == Form::Op(Op::And) && value.parts.first().is_some_and(is_literal);
    let is_bracketed = sign.contains('(') && text.split_at(value.span.end).1.contains(')');
    if (is_equals(sign) && !is_bracketed || starts_with_literal) && has_equation(text, value) {
        return Err(Problem::error(
            &value.span,
            "this may be a comparison, or a second assignment",
        )
        .help("write `a := x; b := y` for two assignments, or `a := (x = y)` for one"));
    }
    Ok(())
}

/// `expr` with `x` for each `sim.x` and `this.x`.
pub fn without_receivers(mut expr: Expr) -> Expr {
    if let (Form::Field(field), [whole]) = (&expr.form, expr.parts.as_slice())
        && matches!(whole.as_name(), Some("sim" | "this"))
    {
        return Expr::new(Form::Name(field.text.clone()), Vec::new(), expr.span);
    }
    let parts = std::mem::take(&mut expr.parts).into_iter();
    expr.parts = parts.map(|part| crate::base::deep(|| without_receivers(part))).collect();
    expr
}
