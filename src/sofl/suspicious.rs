//! Postconditions that parse, but probably do not say what was meant.

use super::problem::Problem;
use super::syntax::{Expr, Form};
use crate::logic::Op;

/// `is_written` tells the `wr` stores, and `is_keyed` those that are maps or sequences.
pub fn find(
    post: &Expr,
    is_written: &dyn Fn(&str) -> bool,
    is_keyed: &dyn Fn(&str) -> bool,
    problems: &mut Vec<Problem>,
) {
    let mut warn = |expr: &Expr, message: String, help: String| {
        problems.push(Problem::suspicious(&expr.span, message).help(help))
    };
    let (mut updates, mut looked_up, mut mentions) = (Vec::new(), Vec::new(), Vec::new());
    post.visit(&mut |expr| match (&expr.form, expr.parts.as_slice()) {
        (Form::Op(Op::Or), parts)
            if parts.len() > 1 && parts.iter().all(|part| part.form == Form::Op(Op::Implies)) =>
        {
            let message =
                "`(A => P) or (B => Q)` is true wherever A or B is false, whatever the results";
            warn(expr, message.to_owned(), "join the implications with `and`".to_owned());
        }
        (Form::Op(Op::Eq), [left, right]) => {
            match (left.as_name(), &left.form, left.parts.first().and_then(Expr::as_name)) {
                (Some(name), ..) if is_written(name) && has_final(right, name) => {
                    warn(
                        expr,
                        format!("both sides have the final value of `{name}`"),
                        format!("write `~{name}` for its value before the process"),
                    );
                }
                (_, Form::Apply, Some(name)) if is_written(name) && is_keyed(name) => {
                    updates.push((name, expr))
                }
                _ => {}
            }
        }
        (Form::Apply, [whole, ..]) => looked_up.extend(whole.as_name()),
        (Form::Name(name), _) => mentions.push(name.as_str()),
        (Form::Quantified(_), parts) => mentions.extend(parts.iter().flat_map(Expr::free_names)),
        _ => {}
    });
    updates.dedup_by_key(|(name, _)| *name);
    for (name, expr) in updates {
        let count = |names: &[&str]| names.iter().filter(|other| **other == name).count();
        if count(&mentions) == count(&looked_up) {
            warn(
                expr,
                format!("this says nothing of the rest of `{name}`"),
                format!("to keep the rest, write `{name} = modify(~{name}, key -> value)`"),
            );
        }
    }
}

fn has_final(expr: &Expr, name: &str) -> bool {
    let mut found = false;
    expr.visit(&mut |part| found |= part.as_name() == Some(name));
    found && expr.free_names().contains(&name)
}
