//! Checking quantifiers and comprehensions.

use super::check::Checker;
use super::problem::{Problem, Span};
use super::syntax::{Collection, Expr, Form, Ident, Quantifier};
use crate::logic::{Binder, Data, Label, Op, Stage, Term, Type, Value, Var, finite_range};

/// A bound variable, with its range or else with the condition that it has its type.
struct Bound {
    var: Var,
    range: Option<Term>,
    typed: Term,
}

impl Checker<'_> {
    fn bind(&mut self, name: &Ident, part: &Expr) -> Option<Bound> {
        let range = part.parts.first();
        let named =
            range.and_then(|range| self.qualified(range).or(range.as_name().map(str::to_owned)));
        let ty = match &part.form {
            Form::Bound(_, Some(ty)) => Some(self.declarations.resolve(ty)),
            _ => named
                .filter(|name| !self.is_value(name))
                .and_then(|name| self.declarations.named(&name)),
        };
        let (ty, range) = match ty {
            Some(Err(problem)) => return self.fail(problem),
            Some(Ok(ty)) => {
                (ty.clone(), ty.base().values().map(|values| Term::value(Value::set(values))))
            }
            None => (Type::Any, Some(self.members(range?)?)),
        };
        let var = Var::new(
            &name.text,
            &range.as_ref().map_or(ty.clone(), |range| range.ty().key()),
            Stage::Bound(self.level),
        );
        let typed =
            if matches!(ty, Type::Enum(_)) { Term::bool(true) } else { ty.admits(var.term()) };
        Some(Bound { var, range, typed })
    }

    /// Does `check` with the variables of `parts` in view.
    fn binding<T>(
        &mut self,
        parts: &[Expr],
        check: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(Vec<Bound>, T)> {
        let (names, level, mut all) = (self.abbreviations.len(), self.level, Vec::new());
        for part in parts {
            let Form::Bound(name, _) = &part.form else { continue };
            let bound = self.bind(name, part);
            self.abbreviations
                .push((name.text.clone(), bound.as_ref().map(|bound| bound.var.term().clone())));
            self.level += 1;
            all.push(bound);
        }
        let checked = check(self);
        self.abbreviations.truncate(names);
        self.level = level;
        all.into_iter().collect::<Option<_>>().zip(checked)
    }

    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        parts: &[Expr],
        body: &Expr,
        span: &Span,
    ) -> Option<Term> {
        // The condition of a `let` stands between its variables and its body.
        let conditions =
            parts.iter().filter(|part| !matches!(part.form, Form::Bound(..))).chain([body]);
        let (bound, mut terms) = self.binding(parts, |this| {
            conditions
                .map(|part| this.term(part).map(|term| (term, &part.span)))
                .collect::<Option<Vec<_>>>()
        })?;
        if quantifier == Quantifier::Choice
            && terms.last().is_some_and(|(body, _)| *body.ty() != Type::Bool)
        {
            return self.fail(
                Problem::unsupported(span, "a `let` that chooses for a value")
                    .help("state it around a whole condition"),
            );
        }
        terms.iter().try_for_each(|(term, span)| self.fits(term, &Type::Bool, span))?;
        let body = Term::and(terms.drain(..).map(|(term, _)| term));
        if quantifier == Quantifier::One {
            let vars = bound.iter().map(|bound| bound.var.term().clone());
            let witness = match bound.as_slice() {
                [only] => only.var.term().clone(),
                _ => tuple(vars),
            };
            return Some(Data::One.of([&self.gathered(bound, witness, body, span)?]));
        }
        let term =
            bound.into_iter().rfold(body, |body, Bound { var, range, typed }| match quantifier {
                Quantifier::All => Binder::ForAll.binding(&var, range, typed.implies(&body)),
                _ => Binder::ForSome.binding(&var, range, typed.both(&body)),
            });
        self.choices.loose.extend((quantifier == Quantifier::Choice).then(|| term.clone()));
        Some(term)
    }

    /// The set of `head` for all values of `bound` that satisfy `condition`.
    fn gathered(
        &mut self,
        bound: Vec<Bound>,
        head: Term,
        condition: Term,
        span: &Span,
    ) -> Option<Term> {
        let condition = Term::and(bound.iter().map(|bound| bound.typed.clone()).chain([condition]));
        let mut ranges = Vec::new();
        for Bound { var, range, .. } in &bound {
            let Some(range) = range.clone().or_else(|| {
                finite_range(var.term(), &condition, true)
                    .filter(|range| !range.ty().key().is_wider_than(var.ty()))
            }) else {
                let help = format!(
                    "let `{0}` run over a set, or bound it, as in `{0}: nat & {0} <= n`",
                    var.name()
                );
                return self.fail(
                    Problem::unsupported(span, "collections that may be infinite").help(help),
                );
            };
            ranges.push((var, range));
        }
        Some(match ranges.as_slice() {
            [(var, range)] if *var.term() == head && condition.is(true) => range.clone(),
            [(var, range)] if *var.term() == head => {
                Binder::Filter.binding(var, Some(range.clone()), condition)
            }
            _ => {
                let inner = condition
                    .choose(&Term::listed(Collection::Set, [head]), &Term::value(Value::set([])));
                ranges.into_iter().rfold(inner, |inner, (var, range)| {
                    Binder::Flat.binding(var, Some(range), inner)
                })
            }
        })
    }

    /// In `{x | x inset s and p}`, the bindings that the condition implies.
    fn implied(&self, condition: &Expr) -> Vec<Expr> {
        let conjuncts = if condition.form == Form::Op(Op::And) {
            condition.parts.as_slice()
        } else {
            std::slice::from_ref(condition)
        };
        let mut seen = crate::logic::Set::default();
        let binding = |conjunct: &Expr| {
            let (Form::Member, [member, set]) = (&conjunct.form, conjunct.parts.as_slice()) else {
                return None;
            };
            let name = member
                .as_name()
                .filter(|name| !self.is_value(name) && seen.insert(name.to_string()))?;
            Some(Expr::new(
                Form::Bound(Ident { text: name.to_owned(), span: member.span.clone() }, None),
                vec![set.clone()],
                conjunct.span.clone(),
            ))
        };
        conjuncts.iter().filter_map(binding).collect()
    }

    pub(super) fn comprehension(
        &mut self,
        kind: Collection,
        head: &Expr,
        parts: &[Expr],
        condition: &Expr,
        span: &Span,
    ) -> Option<Term> {
        let parts = if parts.is_empty() { self.implied(condition) } else { parts.to_vec() };
        if parts.is_empty() {
            return self.fail(
                Problem::error(span, "it is not clear what this comprehension runs over")
                    .help("name it, as in `{x | x: s & x > 0}`"),
            );
        }
        let heads = if kind == Collection::Map {
            head.parts.as_slice()
        } else {
            std::slice::from_ref(head)
        };
        let (bound, (heads, condition)) = self.binding(&parts, |this| {
            let heads: Option<Vec<Term>> = heads.iter().map(|head| this.term(head)).collect();
            heads.zip(this.fitting(condition, &Type::Bool))
        })?;
        let only = match bound.as_slice() {
            [only] => Some(only.var.clone()),
            _ => None,
        };
        match (kind, heads.as_slice(), only) {
            (Collection::Set, [head], _) => self.gathered(bound, head.clone(), condition, span),
            (Collection::Map, [key, value], Some(var)) if key == var.term() => {
                Some(Binder::MapOf.binding(
                    &var,
                    Some(self.gathered(bound, key.clone(), condition, span)?),
                    value.clone(),
                ))
            }
            (Collection::Map, ..) => {
                Some(Data::Pairs.of([&self.gathered(bound, tuple(heads), condition, span)?]))
            }
            (_, [head], Some(var)) if var.ty().overlaps(&Type::Real) => {
                if head.ty().is_numeric() && head.has_data() {
                    let problem = Problem::suspicious(
                        span,
                        "in SOFL, a sequence comprehension puts numbers in ascending order",
                    );
                    self.problems.push(problem.help("to keep their order, state it with `forall` over the indices, or with a function"));
                }
                Some(Binder::Sorted.binding(
                    &var,
                    Some(self.gathered(bound, var.term().clone(), condition, span)?),
                    head.clone(),
                ))
            }
            _ => self.fail(
                Problem::unsupported(
                    span,
                    "a sequence comprehension that does not run over one number",
                )
                .help("let it run over indices, as in `[q(i) | i: inds(q) & ...]`"),
            ),
        }
    }
}

pub(super) fn tuple(parts: impl IntoIterator<Item = Term>) -> Term {
    Term::app(
        Op::Make,
        [Term::value(Value::Record([].into(), Label::default()))].into_iter().chain(parts),
    )
}
