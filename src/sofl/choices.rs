//! `get(s)`, which is any member. An assignment chooses one before it runs; a specification allows
//! each, which has a meaning only where a condition is required and not tested.

use super::check::{Checker, Logic};
use super::problem::{Problem, Span};
use super::syntax::{Expr, Form};
use crate::base::deep;
use crate::logic::{Binder, Op, Set, Stage, Term, Type, Var};

fn misplaced(span: &Span) -> Problem {
    Problem::unsupported(span, "a free choice here").help("in a diagram, assign it on its own, as in `x := get(s)`; in a specification, write `exists[x: s] | ...`")
}

impl Checker<'_> {
    pub(super) fn member_of(&mut self, set: &Expr) -> Option<Term> {
        let (span, set) = (&set.span, self.members(set)?);
        let (number, ty) = (self.choices.open.len() + 1, set.ty().key());
        let var = match self.logic {
            _ if ty == Type::Bool => return self.fail(misplaced(span)),
            Logic::Kleene => Var::new(&format!("got{number}"), &ty, Stage::Bound(self.level)),
            Logic::LeftToRight => Var::new(&format!("member {number}"), &ty, Stage::Current),
        };
        self.choices.open.push((var.clone(), set));
        Some(var.term().clone())
    }

    /// Binds the choices that were made in `expr`, after the first `earlier`, if it is a condition.
    pub(super) fn settle_choices(
        &mut self,
        mut term: Term,
        expr: &Expr,
        earlier: usize,
    ) -> Option<Term> {
        if self.logic == Logic::Kleene && *term.ty() == Type::Bool {
            for (var, set) in self.choices.open.split_off(earlier).into_iter().rev() {
                term = Binder::ForSome.binding(&var, Some(set), term);
                self.choices.loose.push(term.clone());
            }
        }
        let is_conditional = matches!(
            expr.form,
            Form::Op(Op::If | Op::And | Op::Or | Op::Implies)
                | Form::Case
                | Form::Quantified(_)
                | Form::Comprehension(_)
        );
        if is_conditional && self.choices.open.len() > earlier {
            self.fail(misplaced(&expr.span))
        } else {
            Some(term)
        }
    }

    pub(super) fn without_choices(&mut self, term: Term, span: &Span) -> Option<Term> {
        let loose = std::mem::take(&mut self.choices.loose);
        let is_settled = self.choices.open.is_empty()
            && (loose.is_empty()
                || self.logic == Logic::Kleene
                    && !self.in_function
                    && is_required(&term, true, &loose, &mut Set::default()));
        if is_settled { Some(term) } else { self.fail(misplaced(span)) }
    }
}

/// Whether each of `loose` occurs in `term` only where its being true can only help.
fn is_required(term: &Term, helps: bool, loose: &[Term], seen: &mut Set<(Term, bool)>) -> bool {
    if !seen.insert((term.clone(), helps)) {
        return true;
    }
    let count = term.args().len();
    let keeps = |at: usize| match term.as_app() {
        Some((Op::And | Op::Or, _)) => true,
        Some((Op::If | Op::Implies, _)) => at > 0,
        Some((Op::Bind(Binder::ForAll | Binder::ForSome), _)) => at + 1 == count,
        _ => false,
    };
    (helps || !loose.contains(term))
        && term
            .args()
            .iter()
            .enumerate()
            .all(|(at, arg)| deep(|| is_required(arg, helps && keeps(at), loose, seen)))
}
