//! An expression of some language, as the SOFL expression that means the same.

use super::Language;
use crate::base::deep;
use crate::logic::{Op, Type, Value};
use crate::sofl::syntax::{Expr, Form, Ident};
use crate::sofl::{Checker, Declarations, Logic, Problem, Scope, Span};

/// The name under which a scope has `null`, where that is a value like any other.
pub const NULL: &str = "null";

pub struct Meaning<'a> {
    /// That into which the spans point.
    pub text: &'a str,
    pub language: &'a Language,
    /// Whether the text is known to be SOFL, so that `s[1]` is the first member.
    pub is_sofl: bool,
    /// Whether a process says which inputs may lack a value.
    pub has_process: bool,
    pub declarations: &'a Declarations,
    pub scope: &'a Scope,
}

impl Meaning<'_> {
    fn type_of(&self, expr: &Expr) -> Result<Type, Problem> {
        let checker = Checker::new(self.declarations, self.scope, Logic::LeftToRight);
        Ok(checker.checked(expr, None)?.ty().clone())
    }

    fn source(&self, expr: &Expr) -> &str {
        self.text.get(expr.span.clone()).unwrap_or_default()
    }

    /// Whether `expr`, as it was written, is a fraction by its spelling, as `2.0 * n` is in C.
    pub fn is_spelt_real(&self, expr: &Expr) -> bool {
        let any = |parts: &[Expr]| parts.iter().any(|part| deep(|| self.is_spelt_real(part)));
        match (&expr.form, expr.parts.as_slice()) {
            _ if !self.language.is_c_family() => false,
            (Form::Literal(Value::Number(_)), _) => self.source(expr).contains('.'),
            (Form::Op(Op::If), [_, branches @ ..]) => any(branches),
            (Form::Op(Op::Add | Op::Sub | Op::Mul | Op::Divide | Op::Neg), parts) => any(parts),
            (Form::Apply, [callee, arguments @ ..]) if self.source(expr).ends_with(')') => {
                self.source(callee).to_lowercase().ends_with("floor") || any(arguments)
            }
            _ => false,
        }
    }

    pub fn of(&self, expr: &Expr) -> Result<Expr, Problem> {
        let is_indexed = expr.form == Form::Apply && self.source(expr).ends_with(']');
        if self.language.is_c_family() && expr.form == Form::Apply && !is_indexed {
            return self.call(expr);
        }
        let parts = expr.parts.iter().map(|part| deep(|| self.of(part)));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let is_seq = |whole| matches!(self.type_of(whole), Ok(Type::Seq(_)));
        let made = Maker(&expr.span);
        let same = || Expr::new(expr.form.clone(), parts.clone(), expr.span.clone());
        let is_never_nil = |side: &Expr| {
            let binding = side.as_name().and_then(|name| self.scope.get(name)?.as_ref().ok());
            binding
                .and_then(|binding| binding.plain.as_var())
                .is_some_and(|var| var.flag().is_none())
        };
        match (self.language, &expr.form, parts.as_slice()) {
            (_, Form::Old(_) | Form::Field(_) | Form::Apply, _)
                if !self.is_sofl
                    && self.source(expr).starts_with('~')
                    && matches!(self.type_of(expr), Ok(Type::Bool)) =>
            {
                Err(Problem::error(&expr.span, "`~` may mean \"not\", or the value at the start")
                    .help("write `not`, or keep the first value in a local"))
            }
            (_, Form::Nil, _) if !self.has_process && self.scope.contains_key(NULL) => {
                Ok(made.of(Form::Name(NULL.to_owned()), []))
            }
            (_, Form::Op(Op::Eq | Op::Ne), [a, b] | [b, a])
                if !self.has_process && b.form == Form::Nil && is_never_nil(a) =>
            {
                Err(Problem::unsupported(
                    &expr.span,
                    "an input that may be `nil`, without a specification",
                )
                .help("declare it in a process"))
            }
            (Language::Ocl | Language::Python, Form::Apply | Form::Op(Op::Div | Op::Mod), _) => {
                Err(Problem::unsupported(&expr.span, "this in that language")
                    .help("say in the glossary what it means"))
            }
            (Language::Unstated, Form::Apply, [whole, _])
                if is_indexed && !self.is_sofl && is_seq(whole) =>
            {
                Err(Problem::error(&expr.span, "this index may count from 0, or from 1")
                    .help("write `s(i)` to count from 1, or state the language of the text"))
            }
            (language, ..) if !language.is_c_family() => {
                Ok(Expr::new(expr.form.clone(), parts, expr.span.clone()))
            }
            (_, Form::Apply, [whole, index]) if is_seq(whole) => {
                let one = made.of(Form::Literal(Value::int(1)), []);
                Ok(made.of(Form::Apply, [whole.clone(), made.op(Op::Add, [index.clone(), one])]))
            }
            (_, Form::Apply, [whole, _]) if !matches!(self.type_of(whole)?, Type::Map(_)) => {
                Err(Problem::error(&whole.span, "this is neither a sequence nor a map")
                    .help("correct the name, or its declared type"))
            }
            (_, Form::Field(field), [whole])
                if matches!(field.text.as_str(), "length" | "Length" | "Count")
                    && is_seq(whole) =>
            {
                Ok(made.call("len", [whole.clone()]))
            }
            (_, Form::Op(Op::Eq | Op::Ne), [a, b])
                if a.form != Form::Nil
                    && b.form != Form::Nil
                    && !self.is_compared_by_value(a)? =>
            {
                Err(Problem::unsupported(&expr.span, "comparing references")
                    .help("say in the glossary what it means"))
            }
            (Language::CFamily, Form::Op(Op::Mod), _) => {
                Err(Problem::error(&expr.span, "languages differ on `%` for negative numbers")
                    .help("write `mod` for a remainder, or state the language of the text"))
            }
            (_, Form::Op(Op::Mod), [a, b]) => Ok(made.towards_zero(Op::Mod, a, b)),
            (Language::Typed | Language::CFamily, Form::Op(Op::Divide), [a, b])
                if !self.is_spelt_real(expr)
                    && self.type_of(a)? == Type::Int
                    && self.type_of(b)? == Type::Int =>
            {
                if *self.language == Language::CFamily {
                    return Err(Problem::error(
                        &expr.span,
                        "this may drop the remainder, or be exact",
                    )
                    .help(
                        "write it in SOFL, with `div` or `/`, or state the language of the text",
                    ));
                }
                Ok(made.towards_zero(Op::Div, a, b))
            }
            _ => Ok(same()),
        }
    }

    /// In Java, `==` on two strings or lists asks whether they are the same object.
    fn is_compared_by_value(&self, operand: &Expr) -> Result<bool, Problem> {
        let ty = self.type_of(operand)?;
        Ok(ty.parts().is_empty()
            || *self.language != Language::Typed && ty == Type::seq(Type::Char))
    }

    /// A call of one of the few library functions that are read. Any other may have an effect.
    fn call(&self, expr: &Expr) -> Result<Expr, Problem> {
        let made = Maker(&expr.span);
        let unknown = || {
            Problem::unsupported(&expr.span, "this call in code")
                .help("say in the glossary what it means")
        };
        let (callee, arguments) = expr.parts.split_first().ok_or_else(unknown)?;
        let arguments = arguments.iter().map(|part| deep(|| self.of(part)));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let name = self.source(callee).to_lowercase();
        match (name.strip_prefix("math."), arguments.as_slice(), &callee.form) {
            (Some(name @ ("abs" | "floor")), [value], _) => Ok(made.call(name, [value.clone()])),
            (Some(name @ ("min" | "max")), [a, b], _) => Ok(made.shared(a, b, |a, b| {
                let test =
                    made.op(if name == "min" { Op::Le } else { Op::Ge }, [a.clone(), b.clone()]);
                made.op(Op::If, [test, a, b])
            })),
            (_, [], Form::Field(method)) if matches!(method.text.as_str(), "size" | "length") => {
                let whole = deep(|| self.of(callee.parts.first().ok_or_else(unknown)?))?;
                let is_set = matches!(self.type_of(&whole)?, Type::Set(_));
                Ok(made.call(if is_set { "card" } else { "len" }, [whole]))
            }
            _ => Err(unknown()),
        }
    }

    /// Where types are fixed, `var n = 1` makes a whole number, which cuts off later fractions.
    pub fn refuse_inference(&self, value: &Expr, held: &Type) -> Result<(), Problem> {
        if *self.language == Language::Typed
            && !self.is_spelt_real(value)
            && held.is_wider_than(&self.type_of(&self.of(value)?)?)
        {
            let message = "this makes a whole number of a variable that later gets a fraction";
            return Err(Problem::error(&value.span, message).help("declare it as `double`"));
        }
        Ok(())
    }

    /// Refuses an assignment that does more in code than it does in SOFL.
    pub fn refuse_conversion(&self, value: &Expr, declared: Option<&Type>) -> Result<(), Problem> {
        if matches!(self.language, Language::Unstated | Language::Ocl) || value.form == Form::Nil {
            return Ok(());
        }
        let ty = self.type_of(value)?;
        if !ty.parts().is_empty() && ty != Type::seq(Type::Char) {
            return Err(Problem::unsupported(&value.span, "two names for one object")
                .help("say in the glossary what it means"));
        }
        if matches!(self.language, Language::Typed | Language::CFamily)
            && declared.is_some_and(|own| ty.is_wider_than(own))
        {
            return Err(Problem::error(&value.span, "this fraction is assigned to a whole number")
                .help("round it with `Math.floor`, or declare the variable as a real"));
        }
        Ok(())
    }
}

/// Makes the parts of a translation, which all point at the text that it stands for.
struct Maker<'a>(&'a Span);

impl Maker<'_> {
    fn of<const N: usize>(&self, form: Form, parts: [Expr; N]) -> Expr {
        Expr::new(form, parts.into(), self.0.clone())
    }

    fn op<const N: usize>(&self, op: Op, parts: [Expr; N]) -> Expr {
        self.of(Form::Op(op), parts)
    }

    fn call(&self, name: &str, [argument]: [Expr; 1]) -> Expr {
        self.of(Form::Apply, [self.of(Form::Name(name.to_owned()), []), argument])
    }

    /// `body` over names for `a` and `b`, so that nesting does not multiply the tree.
    fn shared(&self, a: &Expr, b: &Expr, body: impl FnOnce(Expr, Expr) -> Expr) -> Expr {
        let [first, second] = ["first operand", "second operand"]
            .map(|text| Ident { text: text.to_owned(), span: self.0.clone() });
        let body = body(Expr::name(&first), Expr::name(&second));
        self.of(Form::Let(first), [a.clone(), self.of(Form::Let(second), [b.clone(), body])])
    }

    /// SOFL's `div` and `mod` agree with C's where the dividend is not negative.
    fn towards_zero(&self, op: Op, a: &Expr, b: &Expr) -> Expr {
        self.shared(a, b, |a, b| {
            let zero = self.of(Form::Literal(Value::int(0)), []);
            let mirrored = self.op(op, [self.op(Op::Neg, [a.clone()]), b.clone()]);
            let test = self.op(Op::Ge, [a.clone(), zero]);
            self.op(Op::If, [test, self.op(op, [a, b]), self.op(Op::Neg, [mirrored])])
        })
    }
}
