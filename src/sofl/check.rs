//! The type checker: expressions to typed terms.

use super::declarations::Declarations;
use super::problem::{Problem, ProblemKind, Span};
use super::syntax::{Expr, Form};
use crate::base::deep;
use crate::base::limits::{TYPE_DEPTH, TYPE_PARTS};
use crate::base::text::suggestion;
use crate::logic::{Op, OrderedMap, Term, Type, Value, Var};

/// What a variable's name stands for, plain and after `~`.
#[derive(Clone, Debug)]
pub struct Binding {
    pub plain: Term,
    pub old: Option<Term>,
}

/// The variables in view. One that cannot be used here has the reason in place of a binding.
pub type Scope = OrderedMap<String, Result<Binding, Problem>>;

/// How connectives treat an undefined operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Logic {
    Kleene,
    LeftToRight,
}

/// The free choices, as of `get(s)`, in the expression at hand.
#[derive(Default)]
pub struct Choices {
    /// Those that no quantifier binds yet, each with its set.
    pub open: Vec<(Var, Term)>,
    /// The quantifiers that stand for choices.
    pub loose: Vec<Term>,
    /// Whether only the type of the result is wanted.
    pub is_inferring: bool,
}

pub struct Checker<'a> {
    pub(super) declarations: &'a Declarations,
    pub(super) scope: &'a Scope,
    pub(super) logic: Logic,
    /// Names from `let` and from binders. One whose value has a problem is `None`, and causes no further ones.
    pub(super) abbreviations: Vec<(String, Option<Term>)>,
    /// The level for the next bound variable. A function's parameters have 0.
    pub(super) level: u32,
    pub(super) choices: Choices,
    pub(super) in_function: bool,
    pub problems: Vec<Problem>,
}

impl<'a> Checker<'a> {
    pub fn new(declarations: &'a Declarations, scope: &'a Scope, logic: Logic) -> Self {
        Self {
            declarations,
            scope,
            logic,
            abbreviations: Vec::new(),
            level: 1,
            choices: Choices::default(),
            in_function: false,
            problems: Vec::new(),
        }
    }

    /// The term for `expr`, or its first problem.
    pub fn checked(mut self, expr: &Expr, wanted: Option<&Type>) -> Result<Term, Problem> {
        let term = self.whole(expr, wanted.unwrap_or(&Type::Any));
        self.result(term, &expr.span)
    }

    /// The term for an expression that is part of no other.
    pub fn whole(&mut self, expr: &Expr, wanted: &Type) -> Option<Term> {
        let term = self.fitting(expr, wanted)?;
        self.without_choices(term, &expr.span)
    }

    pub(super) fn result<T>(self, result: Option<T>, span: &Span) -> Result<T, Problem> {
        let first =
            self.problems.into_iter().find(|problem| problem.kind != ProblemKind::Suspicious);
        result.ok_or_else(|| first.unwrap_or_else(|| Problem::error(span, "this has no meaning")))
    }

    pub(super) fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        self.problems.push(problem);
        None
    }

    /// A term that can be a value of `wanted`.
    pub(super) fn fitting(&mut self, expr: &Expr, wanted: &Type) -> Option<Term> {
        let term = self.term(expr)?;
        self.fits(&term, wanted, &expr.span)?;
        Some(term)
    }

    pub(super) fn fits(&mut self, term: &Term, wanted: &Type, span: &Span) -> Option<()> {
        let wanted = wanted.base();
        let fits = match (wanted, term.as_app()) {
            (Type::Enum(_), Some((Op::If, [_, then, otherwise]))) if then.as_value().is_some() => {
                self.fits(then, wanted, span)?;
                return deep(|| self.fits(otherwise, wanted, span));
            }
            _ => wanted.overlaps(term.ty()),
        };
        if fits {
            return Some(());
        }
        let problem = match (term.as_value(), wanted) {
            (Some(value @ Value::Enum(name)), Type::Enum(names)) => {
                let problem = Problem::error(span, format!("`{value}` is not one of {wanted}"));
                match suggestion(name, names.iter().map(|name| &**name)) {
                    Some(near) => problem.help(format!("did you mean `<{near}>`?")),
                    None => problem.help("use one of those values, or add this one to the type"),
                }
            }
            _ => {
                let (wanted, found) = (described(wanted), described(term.ty()));
                let problem = Problem::error(span, format!("expected {wanted}, found {found}"));
                match wanted.as_str() {
                    "a condition" => problem.help("compare it with something, as in `x > 0`"),
                    "a number" if matches!(term.ty(), Type::Seq(_)) => {
                        problem.help("join sequences with `conc(a, b)`; `len(a)` is the length")
                    }
                    _ if term.as_value() == Some(&Value::set([]))
                        && wanted.starts_with("a value of map") =>
                    {
                        problem.help("the empty map is `{->}`")
                    }
                    _ => problem.help(format!("write {wanted} here, or change the declared type")),
                }
            }
        };
        self.fail(problem)
    }

    pub(super) fn term(&mut self, expr: &Expr) -> Option<Term> {
        let earlier = self.choices.open.len();
        let term = self.form(expr)?;
        if term.ty().depth() > TYPE_DEPTH || term.ty().size(TYPE_PARTS) > TYPE_PARTS {
            return self.fail(super::types::too_large(&expr.span));
        }
        self.settle_choices(term, expr, earlier)
    }

    fn form(&mut self, expr: &Expr) -> Option<Term> {
        deep(|| match (&expr.form, expr.parts.as_slice()) {
            (Form::Literal(value), _) => Some(Term::value(value.clone())),
            (Form::Name(name), _) => self.name(name, false, &expr.span),
            (Form::Old(name), _) => self.name(name, true, &expr.span),
            (Form::Op(Op::If), [test, then, otherwise]) => {
                let (test, results) =
                    (self.fitting(test, &Type::Bool), self.alike(&[then, otherwise]));
                Some(Term::app(Op::If, [vec![test?], results?].concat()))
            }
            (Form::Op(op @ (Op::Eq | Op::Ne)), [other, nil] | [nil, other]) if nil.may_be_nil() => {
                let term = self.term(other)?;
                self.compared_with_nil(*op, (other, &term), nil)
            }
            (Form::Op(op @ (Op::Eq | Op::Ne)), [left, right]) => {
                let (a, b) = (self.term(left), self.term(right));
                self.compared(*op, (left, &a?), (right, &b?))
            }
            (Form::Op(op), parts) => self.operation(*op, parts),
            (Form::Chain(first, second), parts) => match self.operands(*first, parts)?.as_slice() {
                [a, b, c] => Some(self.connected(
                    Op::And,
                    vec![Term::binary(*first, a, b), Term::binary(*second, b, c)],
                )),
                _ => None,
            },
            (Form::Let(name), [value, body]) => {
                let value = self.term(value);
                self.abbreviations.push((name.text.clone(), value.clone()));
                let body = self.term(body);
                self.abbreviations.pop();
                let (value, body) = value.zip(body)?;
                // An action evaluates the value even where the body does without it.
                let needed = body.is_defined().conjuncts();
                let is_skippable = self.logic != Logic::Kleene
                    && value.is_defined().conjuncts().iter().any(|part| !needed.contains(part));
                Some(if is_skippable { value.equals(&value).choose(&body, &body) } else { body })
            }
            (Form::Case, [subject, arms @ ..]) => self.case(subject, arms),
            (Form::Apply, [callee, args @ ..]) => self.application(callee, args, &expr.span),
            (Form::Field(field), [base]) => match self.qualified(expr) {
                Some(name) => self.name(&name, false, &expr.span),
                None => {
                    let record = self.term(base)?;
                    Some(Term::app(Op::Field(self.field(&record, field)?), [record]))
                }
            },
            (Form::Typed(ty), [value]) => match self.declarations.resolve(ty) {
                Ok(ty) => Some(ty.admits(&self.fitting(value, &ty)?)),
                Err(problem) => self.fail(problem),
            },
            (Form::Char(letter), _) => Some(Term::value(Value::Char(*letter))),
            (Form::Text(text), _) => Some(Term::value(Value::text(text))),
            (Form::Member, [member, set]) => self.membership(member, set),
            (Form::Listed(kind), members) => self.listed(*kind, members),
            (Form::Range(kind), ends) => self.range(*kind, ends, &expr.span),
            (Form::Quantified(quantifier), [bound @ .., body]) => {
                self.quantified(*quantifier, bound, body, &expr.span)
            }
            (Form::Comprehension(kind), [head, bound @ .., condition]) => {
                self.comprehension(*kind, head, bound, condition, &expr.span)
            }
            (Form::Nil, _) => self.fail(
                Problem::unsupported(&expr.span, "`nil` inside a value")
                    .help("write `x = nil` or `x := nil` for a whole variable"),
            ),
            _ => self.fail(
                Problem::error(&expr.span, "`->` belongs in a map or in `modify`")
                    .help("write `=>` for an implication"),
            ),
        })
    }

    fn compared(
        &mut self,
        op: Op,
        (left, a): (&Expr, &Term),
        (right, b): (&Expr, &Term),
    ) -> Option<Term> {
        match a.as_value().is_some() {
            true => self.fits(a, b.ty(), &left.span)?,
            false => self.fits(b, a.ty(), &right.span)?,
        }
        Some(Term::binary(op, a, b))
    }

    /// `e = nil` always has an answer: whether `e` is undefined.
    fn compared_with_nil(&mut self, op: Op, other: (&Expr, &Term), nil: &Expr) -> Option<Term> {
        match nil.parts.as_slice() {
            [] if nil.may_be_nil() => self
                .bound(other.0, other.1)
                .map(|bound| if op == Op::Ne { bound } else { bound.negated() }),
            [test, then, otherwise] if nil.may_be_nil() => {
                let test = self.fitting(test, &Type::Bool);
                let [then, otherwise] = [then, otherwise]
                    .map(|branch| deep(|| self.compared_with_nil(op, other, branch)));
                Some(test?.choose(&then?, &otherwise?))
            }
            _ => {
                let (earlier, value) = (self.choices.open.len(), self.term(nil)?);
                let compared = self.compared(op, other, (nil, &value))?;
                self.settle_choices(compared, nil, earlier)
            }
        }
    }

    pub(super) fn bound(&mut self, expr: &Expr, term: &Term) -> Option<Term> {
        let calls = || Term::all_subterms([term]).iter().any(|part| part.as_call().is_some());
        match expr.form {
            Form::Field(_) => self.fail(
                Problem::unsupported(&expr.span, "fields that may be `nil`")
                    .help("add a bool field that says whether this one is set"),
            ),
            // A recursion that asks whether it has a value need not have a meaning.
            _ if self.in_function && calls() => self.fail(Problem::unsupported(
                &expr.span,
                "asking in a function whether a call has a value",
            )),
            // Each test around another doubles the term.
            _ => Some(term.is_defined())
                .filter(|test| Term::all_subterms([test]).len() <= TYPE_PARTS)
                .or_else(|| {
                    self.fail(
                        Problem::error(&expr.span, "this is too large to test for a value")
                            .help("test its parts"),
                    )
                }),
        }
    }

    /// `Module.name`, if `expr` is that.
    pub(super) fn qualified(&self, expr: &Expr) -> Option<String> {
        let (Form::Field(field), [base]) = (&expr.form, expr.parts.as_slice()) else { return None };
        Some(format!("{}.{}", base.as_name()?, field.text)).filter(|name| {
            self.declarations.declares(name) || self.declarations.named(name).is_some()
        })
    }

    /// Whether `name` is a variable or a constant here.
    pub(super) fn is_value(&self, name: &str) -> bool {
        self.scope.contains_key(name)
            || self.declarations.constants.contains_key(name)
            || self.abbreviations.iter().any(|(known, _)| known == name)
    }

    fn name(&mut self, name: &str, old: bool, span: &Span) -> Option<Term> {
        if let Some((_, term)) = self.abbreviations.iter().rfind(|(known, _)| known == name) {
            return match old {
                false => term.clone(),
                true => self.fail(
                    Problem::error(span, format!("`{name}` is no store")).help("drop the `~`"),
                ),
            };
        }
        match (self.scope.get(name), self.declarations.constants.get(name)) {
            (Some(Ok(binding)), _) if !old => Some(binding.plain.clone()),
            (Some(Ok(binding)), _) => binding.old.clone().or_else(|| {
                self.fail(
                    Problem::error(span, format!("`{name}` has no initial value"))
                        .help("drop the `~`"),
                )
            }),
            (None, Some(Ok(value))) => Some(value.clone()),
            (Some(Err(problem)), _) | (None, Some(Err(problem))) => {
                let span = if problem.span.is_empty() { span } else { &problem.span };
                self.fail(Problem { span: span.clone(), ..problem.clone() })
            }
            _ if self.declarations.bare_values.iter().any(|value| **value == *name) => {
                Some(Term::value(Value::Enum(name.into())))
            }
            _ => self.fail(self.undeclared(name, span)),
        }
    }

    fn undeclared(&self, name: &str, span: &Span) -> Problem {
        let problem = Problem::error(span, format!("`{name}` is not declared"));
        if name == super::words::UNWRITTEN {
            let message = super::words::IS_UNWRITTEN.to_owned();
            return Problem { kind: ProblemKind::Unsupported, message, ..problem }
                .help("say what must hold in its place, as in `post total = ~total + amount`");
        }
        if self.is_enumeration_value(name) {
            return problem.help(format!("did you mean the enumeration value `<{name}>`?"));
        }
        let names = (self.scope.keys().map(String::as_str))
            .chain(self.declarations.constant_names())
            .chain(self.declarations.functions.keys().map(String::as_str))
            .chain(self.abbreviations.iter().map(|(name, _)| name.as_str()));
        let otherwise = match self.logic {
            Logic::Kleene => "declare it as an input, an output, a store or a constant",
            Logic::LeftToRight => "declare it, or give it a value in an earlier action",
        };
        problem.suggest(name, names, otherwise)
    }

    fn is_enumeration_value(&self, name: &str) -> bool {
        let variables = self.scope.values().flatten().map(|binding| binding.plain.ty());
        let value = Type::Enum([name.into()].into());
        variables
            .chain(self.declarations.types())
            .flat_map(Type::enumerations)
            .any(|ty| ty.overlaps(&value))
    }

    /// Checks every operand, so that all mistakes are reported at once.
    fn operands(&mut self, op: Op, parts: &[Expr]) -> Option<Vec<Term>> {
        let wanted = op.operand_type()?;
        let terms: Vec<_> = (parts.iter())
            .map(|part| {
                let term = self.fitting(part, &wanted)?;
                if wanted == Type::Int && !is_whole(&term) {
                    let problem =
                        Problem::error(&part.span, "`div`, `rem` and `mod` take whole numbers");
                    return self
                        .fail(problem.help("this is a real; use `/`, or `floor(...)` first"));
                }
                Some(term)
            })
            .collect();
        terms.into_iter().collect()
    }

    pub(super) fn operation(&mut self, op: Op, parts: &[Expr]) -> Option<Term> {
        let terms = self.operands(op, parts)?;
        if let (Op::Power, Some((exponent, part))) = (op, terms.last().zip(parts.last()))
            && !is_whole(exponent)
        {
            let problem =
                Problem::unsupported(&part.span, "powers whose exponent is not a whole number");
            return self.fail(problem.help("state a root through its square, as in `r * r = x`"));
        }
        Some(self.connected(op, terms))
    }

    pub(super) fn connected(&self, op: Op, terms: Vec<Term>) -> Term {
        match (self.logic, op, terms.as_slice()) {
            (Logic::LeftToRight, Op::And, _) => Term::app(Op::AndThen, terms),
            (Logic::LeftToRight, Op::Or, _) => Term::app(Op::OrElse, terms),
            (Logic::LeftToRight, Op::Implies, [a, b]) => Term::binary(Op::OrElse, &a.negated(), b),
            _ => Term::app(op, terms),
        }
    }

    /// Terms that must all be of one kind, as the branches of an `if`.
    pub(super) fn alike(&mut self, exprs: &[&Expr]) -> Option<Vec<Term>> {
        let terms: Vec<_> = exprs.iter().map(|expr| self.term(expr)).collect();
        let terms: Vec<Term> = terms.into_iter().collect::<Option<_>>()?;
        let first = &Type::widest(terms.iter().map(|term| term.ty().clone()));
        for (term, expr) in
            terms.iter().zip(exprs).filter(|(term, _)| first.join(term.ty()).is_none())
        {
            self.fits(term, first, &expr.span)?;
        }
        Some(terms)
    }

    fn case(&mut self, subject: &Expr, arms: &[Expr]) -> Option<Term> {
        let subject = self.term(subject)?;
        let arms: Vec<_> = arms.iter().filter_map(|arm| arm.parts.split_last()).collect();
        let tests: Vec<Option<Term>> = (arms.iter())
            .map(|(_, patterns)| {
                let values: Vec<_> =
                    patterns.iter().map(|p| self.pattern(p, subject.ty())).collect();
                let tests: Option<Vec<Term>> =
                    values.into_iter().map(|v| Some(subject.equals(&v?))).collect();
                Some(if patterns.is_empty() && arms.len() == 1 {
                    subject.equals(&subject)
                } else if patterns.is_empty() {
                    Term::bool(true)
                } else {
                    self.connected(Op::Or, tests?)
                })
            })
            .collect();
        let results = self.alike(&arms.iter().map(|(result, _)| *result).collect::<Vec<_>>())?;
        let no_arm = Term::app(Op::NoArm, [Term::value(results.first()?.ty().simplest())]);
        tests
            .into_iter()
            .zip(results)
            .try_rfold(no_arm, |rest, (test, result)| Some(test?.choose(&result, &rest)))
    }

    /// People leave the `<` and `>` out of a `case` arm, where the subject makes the meaning certain.
    fn pattern(&mut self, pattern: &Expr, ty: &Type) -> Option<Term> {
        let unknown = |name: &&str| !self.is_value(name) && !self.declarations.declares(name);
        let value = pattern.as_name().filter(unknown).map(|name| Value::Enum(name.into()));
        value
            .filter(|value| ty.contains(value))
            .map(Term::value)
            .or_else(|| self.fitting(pattern, ty))
    }
}

/// Whether `term` is meant as a whole number. `2 ** n` is a real only because n may be negative.
pub(super) fn is_whole(term: &Term) -> bool {
    let mut stack = vec![term];
    let mut seen = crate::logic::Set::default();
    while let Some(term) = stack.pop() {
        match term.as_app() {
            _ if *term.ty() != Type::Real || !seen.insert(term) => {}
            Some((Op::Add | Op::Sub | Op::Mul | Op::Neg | Op::Abs | Op::Power | Op::If, args)) => {
                stack.extend(args);
            }
            _ => return false,
        }
    }
    true
}

pub(super) fn described(ty: &Type) -> String {
    match ty {
        Type::Bool => "a condition".to_owned(),
        number if number.is_numeric() => "a number".to_owned(),
        other => format!("a value of {other}"),
    }
}
