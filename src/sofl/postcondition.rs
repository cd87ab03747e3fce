//! A postcondition as one expression, in either dialect.

use super::problem::Problem;
use super::syntax::{Declared, Expr, Form, ProcessText};
use crate::logic::{Op, Set};

/// That of an `FSF:` is an `or` of `and`s, each of a test and a defining condition.
pub fn postcondition(text: &ProcessText, problems: &mut Vec<Problem>) -> Expr {
    let joined = |op, parts| Expr::new(Form::Op(op), parts, text.name.span.clone());
    let mut scenario = |parts: Vec<Expr>| with_locals(parts, &text.locals, problems);
    let listed =
        text.contract.scenarios.iter().map(|s| s.test.iter().chain(&s.defining).cloned().collect());
    match &text.contract.post {
        _ if !text.contract.scenarios.is_empty() => {
            joined(Op::Or, listed.map(|parts| joined(Op::And, scenario(parts))).collect())
        }
        post => scenario(post.iter().cloned().collect())
            .pop()
            .unwrap_or_else(|| joined(Op::And, Vec::new())),
    }
}

/// The `conditions` of one scenario, in which each local stands for what a conjunct equates it with.
fn with_locals(
    conditions: Vec<Expr>,
    locals: &[Declared],
    problems: &mut Vec<Problem>,
) -> Vec<Expr> {
    let conjuncts = conditions.iter().flat_map(|part| {
        if part.form == Form::Op(Op::And) {
            part.parts.as_slice()
        } else {
            std::slice::from_ref(part)
        }
    });
    let mut definitions: Vec<(&Declared, &Expr)> = Vec::new();
    for conjunct in conjuncts {
        if let (Form::Op(Op::Eq), [left, value]) = (&conjunct.form, conjunct.parts.as_slice()) {
            let is_new = |local: &&Declared| {
                left.as_name() == Some(&local.name.text)
                    && definitions.iter().all(|(known, _)| known.name != local.name)
            };
            definitions.extend(locals.iter().find(is_new).map(|local| (local, value)));
        }
    }
    let mut chosen = Set::default();
    let abbreviated = |condition: &Expr| {
        let whole = definitions.iter().rfold(condition.clone(), |body, (local, value)| {
            if !body.free_names().contains(&local.name.text.as_str()) {
                return body;
            }
            // Each condition gets its own `let`, and so would make its own choice.
            if value.free_names().contains(&"get") && !chosen.insert(&local.name.text) {
                problems.push(
                    Problem::unsupported(
                        &local.name.span,
                        "a `local` that `get` chooses for both the test and the defining condition",
                    )
                    .help(format!(
                        "write `post exists[{}: ...] | ...` around both",
                        local.name.text
                    )),
                );
            }
            // The local must also have its declared type.
            let typed = Expr::new(
                Form::Typed(Box::new(local.ty.clone())),
                vec![Expr::name(&local.name)],
                local.name.span.clone(),
            );
            let body = Expr::new(Form::Op(Op::And), vec![typed, body], condition.span.clone());
            Expr::new(
                Form::Let(local.name.clone()),
                vec![(*value).clone(), body],
                condition.span.clone(),
            )
        });
        let names = whole.free_names();
        let undefined = locals.iter().filter(|local| names.contains(&local.name.text.as_str()));
        problems.extend(undefined.map(|local| {
            Problem::unsupported(&local.name.span, "a `local` that a scenario does not define")
                .help(format!("add `{} = ...` as a conjunct, before its uses", local.name.text))
        }));
        whole
    };
    conditions.iter().map(abbreviated).collect()
}

/// The variables that `expr` tests for a value, each with whether it has `~`, and whether the test is `bound`.
pub fn nil_tests(expr: &Expr) -> Vec<(&str, bool, bool)> {
    let mut found = Vec::new();
    expr.visit_scoped(&mut Vec::new(), &mut |expr, bound| {
        let (tested, is_bound) = match (&expr.form, expr.parts.as_slice()) {
            (Form::Op(Op::Eq | Op::Ne), [other, nil] | [nil, other]) if nil.may_be_nil() => {
                (other, false)
            }
            (Form::Apply, [callee, inner]) if callee.as_name() == Some("bound") => (inner, true),
            _ => return,
        };
        if let Form::Name(name) | Form::Old(name) = &tested.form
            && !bound.contains(&name.as_str())
        {
            found.push((name.as_str(), matches!(tested.form, Form::Old(_)), is_bound));
        }
    });
    found
}
