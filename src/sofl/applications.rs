//! Checking what is applied, selected, listed or changed: operators, functions, collections, records.

use super::check::{Checker, described};
use super::problem::{Problem, Span};
use super::syntax::{Collection, Expr, Form, Ident};
use crate::base::text::{counted, joined, quoted};
use crate::logic::{Data, Function, Label, Op, Term, Type, Value, Var};

const ON_NUMBERS: [(&str, Op); 2] = [("abs", Op::Abs), ("floor", Op::Floor)];

fn built_in_names<'a>() -> impl Iterator<Item = &'a str> {
    let on_data = Data::ALL.iter().map(|data| data.name()).filter(|name| !name.is_empty());
    on_data.chain(ON_NUMBERS.map(|(name, _)| name)).chain(["modify", "bound", "struct"])
}

pub fn is_built_in(name: &str) -> bool {
    built_in_names().any(|known| known == name)
        || name.starts_with("mk_")
        || name.starts_with("is_")
}

/// What an assignment does: it picks `choices`, each from its set, and then gives its variable `value`.
pub struct Assigned {
    pub choices: Vec<(Var, Term)>,
    pub value: Term,
}

impl Checker<'_> {
    fn each(&mut self, exprs: &[Expr]) -> Option<Vec<Term>> {
        exprs.iter().map(|expr| self.term(expr)).collect::<Vec<_>>().into_iter().collect()
    }

    /// `exprs`, which must be as many as `types` and fit them.
    fn arguments<'t>(
        &mut self,
        name: &str,
        types: impl ExactSizeIterator<Item = &'t Type>,
        exprs: &[Expr],
        span: &Span,
    ) -> Option<Vec<Term>> {
        if types.len() != exprs.len() {
            let message = format!(
                "`{name}` takes {}, but has {}",
                counted(types.len(), "argument"),
                exprs.len()
            );
            return self.fail(
                Problem::error(span, message).help(format!("give it: {}", joined(types, ", "))),
            );
        }
        exprs
            .iter()
            .zip(types)
            .map(|(expr, ty)| self.fitting(expr, ty))
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }

    pub(super) fn application(
        &mut self,
        callee: &Expr,
        args: &[Expr],
        span: &Span,
    ) -> Option<Term> {
        let qualified = self.qualified(callee);
        let name = qualified.as_deref().or(callee.as_name());
        // A variable called `len` hides the operator, or a function, only if it can be applied itself.
        let is_applicable = |name: &str| {
            let inner = self
                .abbreviations
                .iter()
                .rfind(|(known, _)| known == name)
                .map(|(_, term)| term.as_ref());
            let term = inner.unwrap_or_else(|| Some(&self.scope.get(name)?.as_ref().ok()?.plain));
            term.is_some_and(|term| matches!(term.ty(), Type::Seq(_) | Type::Map(_)))
        };
        let function = name
            .filter(|name| !is_applicable(name))
            .and_then(|name| self.declarations.functions.get(name));
        match (name, function) {
            (_, Some(Ok(function))) => self.call(function, args, span),
            (_, Some(Err(problem))) => self.fail(problem.clone()),
            (Some(name), _) if is_built_in(name) && !is_applicable(name) => {
                self.built_in(name, args, span)
            }
            (Some(name), _) if !self.is_value(name) => {
                let known = built_in_names().chain(
                    self.scope.keys().chain(self.declarations.functions.keys()).map(String::as_str),
                );
                self.fail(
                    Problem::error(&callee.span, format!("`{name}` is not declared")).suggest(
                        name,
                        known,
                        "define it as a function of the module",
                    ),
                )
            }
            _ => {
                let whole = self.term(callee)?;
                self.lookup(whole, args, span)
            }
        }
    }

    fn call(&mut self, function: &Function, args: &[Expr], span: &Span) -> Option<Term> {
        Some(function.call(self.arguments(
            &function.name,
            function.parameters.iter().map(|(_, ty)| ty),
            args,
            span,
        )?))
    }

    fn lookup(&mut self, whole: Term, args: &[Expr], span: &Span) -> Option<Term> {
        match (whole.ty(), args) {
            (Type::Seq(_) | Type::Map(_) | Type::Any, [key]) => {
                Some(Data::At.of([&whole, &self.fitting(key, &whole.ty().key())?]))
            }
            (Type::Seq(_), [first, last]) => Some(Data::Slice.of([
                &whole,
                &self.fitting(first, &Type::Int)?,
                &self.fitting(last, &Type::Int)?,
            ])),
            (Type::Record(..), [position]) => {
                Some(Term::app(Op::Field(self.position(&whole, position)?), [whole]))
            }
            (Type::Seq(_) | Type::Map(_) | Type::Record(..), _) => self.fail(
                Problem::error(span, "a lookup takes one index or key")
                    .help("write `q(i)`, `q(i, j)` or `m(k)`"),
            ),
            (other, _) => {
                let help = if matches!(other, Type::Set(_)) {
                    "a set has no order; test it with `x inset s`"
                } else {
                    "write `*` for a product"
                };
                self.fail(
                    Problem::error(span, format!("{} takes no arguments", described(other)))
                        .help(help),
                )
            }
        }
    }

    pub(super) fn field(&mut self, record: &Term, field: &Ident) -> Option<usize> {
        let fields = match record.ty() {
            Type::Record(shape, _) => shape.fields.as_slice(),
            _ => &[],
        };
        fields.iter().position(|name| **name == field.text).or_else(|| {
            let problem = Problem::error(
                &field.span,
                format!("{} has no field `{}`", described(record.ty()), field.text),
            );
            let otherwise = if fields.is_empty() {
                "only a record has fields".to_owned()
            } else {
                format!("it has {}", quoted(fields))
            };
            self.fail(problem.suggest(&field.text, fields.iter().map(|name| &**name), &otherwise))
        })
    }

    /// A field, by its name or its number.
    fn position(&mut self, record: &Term, selector: &Expr) -> Option<usize> {
        if let Some(name) = selector.as_name() {
            return self
                .field(record, &Ident { text: name.to_owned(), span: selector.span.clone() });
        }
        let count = record.ty().parts().len();
        (0..count).find(|&at| selector.form == Form::Literal(Value::int(at + 1))).or_else(|| {
            self.fail(
                Problem::error(&selector.span, "this is no position of the tuple")
                    .help(format!("write a number from 1 to {count}")),
            )
        })
    }

    fn built_in(&mut self, name: &str, args: &[Expr], span: &Span) -> Option<Term> {
        let on_numbers = ON_NUMBERS.iter().find(|(known, _)| *known == name);
        match (name, args, Data::ALL.iter().find(|data| data.name() == name)) {
            (_, [_], _) if on_numbers.is_some() => self.operation(on_numbers?.1, args),
            ("bound", [inner], _) => self.term(inner).and_then(|term| self.bound(inner, &term)),
            ("modify", [whole, changes @ ..], _) => {
                let whole = self.term(whole)?;
                changes.iter().try_fold(whole, |whole, change| {
                    match (&change.form, change.parts.as_slice()) {
                        (Form::Maplet, [selector, new]) => {
                            let new = (self.term(new)?, &new.span);
                            self.changed(whole, selector, new)
                        }
                        _ => self.fail(
                            Problem::error(&change.span, "expected a change")
                                .help("write `field -> new value`"),
                        ),
                    }
                })
            }
            ("get", [set], _) if !self.in_function => self.member_of(set),
            (_, _, Some(&data)) => {
                let terms = self.each(args)?;
                let folds =
                    matches!(data, Data::Union | Data::Inter | Data::Conc) && terms.len() > 2;
                match terms.split_first().filter(|_| folds) {
                    Some((first, rest)) => rest.iter().try_fold(first.clone(), |so_far, next| {
                        self.applied(data, vec![so_far, next.clone()], span)
                    }),
                    None => self.applied(data, terms, span),
                }
            }
            ("struct" | "mk_", ..) => Some(super::binders::tuple(self.each(args)?)),
            _ if name.starts_with("mk_") || name.starts_with("is_") => {
                self.of_type(name, args, span)
            }
            _ => self.fail(
                Problem::error(span, format!("`{name}` takes one argument"))
                    .help(format!("write `{name}(x)`")),
            ),
        }
    }

    fn applied(&mut self, data: Data, terms: Vec<Term>, span: &Span) -> Option<Term> {
        let types: Vec<Type> = terms.iter().map(|term| term.ty().clone()).collect();
        if data.result_type(&types).is_some() {
            return Some(Term::app(Op::Data(data), terms));
        }
        let message = format!("`{}` does not apply to ({})", data.name(), joined(&types, ", "));
        let help = match (data, types.first()) {
            (Data::Card, Some(Type::Seq(_))) => "write `len` for a sequence".to_owned(),
            (Data::Card | Data::Len, Some(Type::Map(_))) => {
                "write `card(dom(m))` for a map".to_owned()
            }
            (Data::Len, Some(Type::Set(_))) => "write `card` for a set".to_owned(),
            _ => format!(
                "it is written `{}({})`; a single member is `{{x}}` or `[x]`",
                data.name(),
                data.operands().join(", ")
            ),
        };
        self.fail(Problem::error(span, message).help(help))
    }

    /// `mk_T(...)` or `is_T(x)`.
    fn of_type(&mut self, name: &str, args: &[Expr], span: &Span) -> Option<Term> {
        let (prefix, type_name) = name.split_at("mk_".len());
        let ty = match self.declarations.type_called(type_name, span) {
            Ok(ty) => ty,
            Err(problem) => return self.fail(problem),
        };
        match (prefix, ty.base()) {
            ("is_", _) => {
                let term = self.arguments(name, [Type::Any].iter(), args, span)?.pop()?;
                // It is undefined where its argument is, even if the types alone decide it.
                Some(term.equals(&term).choose(
                    &if ty.join(term.ty()).is_some() {
                        ty.admits(&term)
                    } else {
                        Term::bool(false)
                    },
                    &Term::app(Op::NoArm, [Term::bool(false)]),
                ))
            }
            (_, Type::Record(shape, fields)) => {
                let label = Term::value(Value::Record([].into(), Label(Some(shape.clone()))));
                Some(Term::app(
                    Op::Make,
                    [label].into_iter().chain(self.arguments(name, fields.iter(), args, span)?),
                ))
            }
            (_, Type::Given(own)) => match self
                .arguments(name, [Type::Int].iter(), args, span)?
                .pop()?
                .as_number()
                .filter(|number| number.is_integer())
            {
                Some(number) => Some(Term::value(Value::Token(own.clone(), number.to_integer()))),
                None => self.fail(
                    Problem::error(span, format!("`{type_name}` is a `given` type"))
                        .help(format!("name one of its values by a number, as in `{name}(1)`")),
                ),
            },
            _ => self.arguments(name, [ty.clone()].iter(), args, span)?.pop(),
        }
    }

    /// `whole` with `new` at the field, index or key `selector`.
    fn changed(
        &mut self,
        whole: Term,
        selector: &Expr,
        (new, span): (Term, &Span),
    ) -> Option<Term> {
        // A local's type is inferred from what is put into it, so other values of an enumeration fit too.
        let fit = |this: &mut Self, ty: &Type| {
            if ty.join(new.ty()).is_some() && this.choices.is_inferring {
                Some(())
            } else {
                this.fits(&new, ty, span)
            }
        };
        match whole.ty() {
            Type::Record(_, fields) => {
                let at = self.position(&whole, selector)?;
                fit(self, fields.get(at)?)?;
                Some(Term::app(Op::With(at), [whole, new]))
            }
            Type::Seq(_) | Type::Map(_) => {
                let key = if self.choices.is_inferring {
                    self.term(selector)?
                } else {
                    self.fitting(selector, &whole.ty().key())?
                };
                fit(self, &whole.ty().member())?;
                Some(Data::Put.of([&whole, &key, &new]))
            }
            other => self.fail(
                Problem::error(
                    &selector.span,
                    format!("{} has no part to change", described(other)),
                )
                .help("assign a whole sequence, map or record to it first"),
            ),
        }
    }

    /// The new value of the variable that `target` is, or is a part of. `wanted` is the variable's
    /// type, unless that is still being inferred.
    pub fn assigned(
        mut self,
        target: &Expr,
        value: &Expr,
        wanted: Option<&Type>,
    ) -> Result<Assigned, Problem> {
        self.choices.is_inferring = wanted.is_none();
        let mut new = self
            .fitting(value, wanted.filter(|_| target.as_name().is_some()).unwrap_or(&Type::Any));
        let mut part = target;
        while let (Some(value_of_part), [whole, rest @ ..]) = (new.clone(), part.parts.as_slice()) {
            let selector = match (&part.form, rest) {
                (Form::Field(field), _) => Some(Expr::name(field)),
                (Form::Apply, [key]) => Some(key.clone()),
                _ => self.fail(
                    Problem::error(&part.span, "this cannot be assigned to")
                        .help("assign to `x`, `s(i)` or `r.f`"),
                ),
            };
            new = selector.zip(self.term(whole)).and_then(|(selector, old)| {
                self.changed(old, &selector, (value_of_part, &value.span))
            });
            part = whole;
        }
        let choices = std::mem::take(&mut self.choices.open);
        self.result(new, &value.span).map(|value| Assigned { choices, value })
    }

    pub(super) fn membership(&mut self, member: &Expr, set: &Expr) -> Option<Term> {
        let (term, range) = (self.term(member), self.members(set));
        let (term, range) = (term?, range?);
        // Against a listed set, it is the members that may be mistyped.
        match range.as_value() {
            Some(_) => self.fits(&range, &Type::set(term.ty().clone()), &set.span)?,
            None => self.fits(&term, &range.ty().key(), &member.span)?,
        }
        Some(Data::Member.of([&term, &range]))
    }

    /// A set, or the members of a sequence.
    pub(super) fn members(&mut self, expr: &Expr) -> Option<Term> {
        let term = self.term(expr)?;
        match term.ty() {
            Type::Set(_) | Type::Any => Some(term),
            Type::Seq(_) => Some(Data::Elems.of([&term])),
            other => {
                let help = if matches!(other, Type::Map(_)) {
                    "write `dom(m)` for its keys, or `rng(m)` for its values"
                } else {
                    "write a set, such as `{1, 2}`"
                };
                self.fail(
                    Problem::error(
                        &expr.span,
                        format!("expected a set, found {}", described(other)),
                    )
                    .help(help),
                )
            }
        }
    }

    pub(super) fn listed(&mut self, kind: Collection, members: &[Expr]) -> Option<Term> {
        if kind != Collection::Map {
            return Some(Term::listed(kind, self.alike(&members.iter().collect::<Vec<_>>())?));
        } else if let Some(other) = members.iter().find(|member| member.form != Form::Maplet) {
            return self.fail(
                Problem::error(&other.span, "a map lists pairs").help("write `key -> value`"),
            );
        }
        let [keys, values] = [0, 1].map(|side| {
            self.alike(&members.iter().filter_map(|pair| pair.parts.get(side)).collect::<Vec<_>>())
        });
        Some(Term::listed(kind, keys?.into_iter().zip(values?).flat_map(<[Term; 2]>::from)))
    }

    pub(super) fn range(&mut self, kind: Collection, ends: &[Expr], span: &Span) -> Option<Term> {
        let ends = self.arguments("...", [Type::Int, Type::Int].iter(), ends, span)?;
        Some(Term::app(
            Op::Data(if kind == Collection::Seq { Data::Upto } else { Data::Range }),
            ends,
        ))
    }
}
