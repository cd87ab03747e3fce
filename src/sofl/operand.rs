//! The grammar of operands: names, literals, applications, collections and compound expressions.

use num_bigint::BigInt;

use super::lexer::Kind;
use super::parser::{Doubled, Parsed, Parser};
use super::problem::Problem;
use super::syntax::{Collection, Expr, Form, Ident, Quantifier};
use super::words::is_type_word;
use crate::base::limits::NUMBER_DIGITS;
use crate::logic::{Number, Op, Value};

impl Parser<'_> {
    pub fn postfixed(&mut self) -> Parsed<Expr> {
        let start = self.span().start;
        let mut expr = self.primary()?;
        loop {
            let applicable = expr.form == Form::Op(Op::If)
                || !matches!(expr.form, Form::Literal(_) | Form::Op(_));
            expr = if applicable && !self.ahead(0).starts_line && self.eat(Kind::Open) {
                let mut parts = vec![expr];
                if self.kind() != Kind::Close {
                    parts.extend(self.bracketed(true, |this| this.list(Self::argument))?);
                }
                self.expect(Kind::Close, "`)`")?;
                self.node(Form::Apply, parts, start)?
            } else if applicable
                && self.span().start == self.since(start).end
                && self.eat(Kind::OpenSquare)
            {
                let key = self.bracketed(false, Self::expression)?;
                self.expect(Kind::CloseSquare, "`]`")?;
                self.node(Form::Apply, vec![expr, key], start)?
            } else if self.kind() == Kind::Dot && self.touches_word() {
                self.take();
                let field = self.name("a field")?;
                self.node(Form::Field(field), vec![expr], start)?
            } else {
                return Ok(expr);
            };
        }
    }

    fn touches_word(&self) -> bool {
        self.ahead(1).kind == Kind::Word && self.ahead(1).span.start == self.span().end
    }

    fn argument(&mut self) -> Parsed<Expr> {
        if self.eat(Kind::Dots) {
            self.expect(Kind::Comma, "`,`")?;
        }
        self.member()
    }

    /// An expression, or `key -> value`.
    fn member(&mut self) -> Parsed<Expr> {
        let start = self.span().start;
        let key = self.expression()?;
        if !self.eat_arrow() {
            return Ok(key);
        }
        let value = self.expression()?;
        self.node(Form::Maplet, vec![key, value], start)
    }

    fn eat_arrow(&mut self) -> bool {
        self.eat(Kind::Arrow) || self.eat(Kind::FancyArrow)
    }

    /// Inside brackets, `&&` and `||` separate no scenarios.
    fn bracketed<T>(&mut self, arrow_maps: bool, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outside = (
            self.doubled,
            self.arrow_maps,
            std::mem::take(&mut self.in_let),
            std::mem::take(&mut self.before_value),
        );
        if self.doubled == Doubled::Separators {
            self.doubled = Doubled::Loosest;
        }
        self.arrow_maps = arrow_maps;
        let result = inner(self);
        (self.doubled, self.arrow_maps, self.in_let, self.before_value) = outside;
        result
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span().start;
        let inside = |text: &str| {
            let mut chars = text.chars();
            chars.next().and(chars.next_back());
            chars.as_str().to_owned()
        };
        let form = match self.kind() {
            Kind::Number => Form::Literal(Value::Number(self.number()?)),
            Kind::Enum => Form::Literal(Value::Enum(inside(self.take()).trim().into())),
            Kind::Text => Form::Text(inside(self.take())),
            Kind::Char => Form::Char(inside(self.take()).chars().next().unwrap_or_default()),
            Kind::OpenCurly => return self.collection(Collection::Set, Kind::CloseCurly, "`}`"),
            Kind::OpenSquare => return self.collection(Collection::Seq, Kind::CloseSquare, "`]`"),
            _ if self.eat(Kind::Empty) => Form::Listed(Collection::Set),
            _ if self.eat(Kind::Tilde) => Form::Old(self.store_name()?.text),
            _ if self.eat(Kind::Open) => {
                let inner = self.bracketed(false, Self::expression)?;
                self.expect(Kind::Close, "`)`")?;
                return Ok(inner);
            }
            _ if self.eat_word(&["true"]) => Form::Literal(Value::Bool(true)),
            _ if self.eat_word(&["false"]) => Form::Literal(Value::Bool(false)),
            _ if self.eat_word(&["nil", "null"]) => Form::Nil,
            _ if self.eat_word(&["if"]) => return self.conditional(start),
            _ if self.eat_word(&["let"]) => return self.abbreviation(start),
            _ if self.eat_word(&["case"]) => return self.case(start),
            _ if self.at_quantifier() => return self.quantified(),
            _ if self.at_part() => return Err(self.unexpected("an expression")),
            _ => Form::Name(self.store_name()?.text),
        };
        self.node(form, Vec::new(), start)
    }

    /// At the keyword that starts the next part of a process, which a dangling operator runs into.
    fn at_part(&self) -> bool {
        self.doubled != Doubled::Connectives
            && matches!(self.text_ahead(0), "pre" | "post" | "process")
    }

    fn store_name(&mut self) -> Parsed<Ident> {
        if self.doubled != Doubled::Connectives {
            self.eat(Kind::Hash);
        }
        self.name("an expression")
    }

    fn number(&mut self) -> Parsed<Number> {
        let span = self.span();
        let digits = self.take();
        let (whole, part) = digits.split_once('.').unwrap_or((digits, ""));
        let scaled = (digits.len() <= NUMBER_DIGITS).then(|| format!("{whole}{part}").parse().ok());
        let too_long = || {
            Problem::error(&span, format!("the number has more than {NUMBER_DIGITS} digits"))
                .help("use a smaller number")
        };
        Ok(Number::new(
            scaled.flatten().ok_or_else(too_long)?,
            BigInt::from(10).pow(part.len() as u32),
        ))
    }

    fn conditional(&mut self, start: usize) -> Parsed<Expr> {
        let test = self.bracketed(false, Self::expression)?;
        self.expect_word("then")?;
        let then = self.bracketed(false, Self::expression)?;
        let otherwise = if self.eat_word(&["elseif"]) {
            self.nested(|this| this.conditional(start))?
        } else {
            let help = "every `if` needs an `else`; write `else true` if nothing is required there";
            self.expect_word("else").map_err(|problem| problem.help(help))?;
            self.body()?
        };
        self.node(Form::Op(Op::If), vec![test, then, otherwise], start)
    }

    fn before_in(&mut self) -> Parsed<Expr> {
        let outside = std::mem::replace(&mut self.in_let, true);
        let expr = self.expression();
        self.in_let = outside;
        expr
    }

    fn abbreviation(&mut self, start: usize) -> Parsed<Expr> {
        if self.ahead(1).kind == Kind::Colon {
            let mut parts = self.bindings()?;
            if self.eat(Kind::Bar) {
                parts.push(self.before_in()?);
            }
            self.expect_word("in")?;
            parts.push(self.body()?);
            return self.node(Form::Quantified(Quantifier::Choice), parts, start);
        }
        let name = self.name("a name")?;
        self.expect(Kind::Eq, "`=`")?;
        let value = self.before_in()?;
        let body = if self.eat(Kind::Comma) {
            self.nested(|this| this.abbreviation(start))?
        } else {
            self.expect_word("in")?;
            self.body()?
        };
        self.node(Form::Let(name), vec![value, body], start)
    }

    fn case(&mut self, start: usize) -> Parsed<Expr> {
        let mut parts = vec![self.expression()?];
        self.expect_word("of")?;
        loop {
            let arm_start = self.span().start;
            let default = self.eat_word(&["default", "others"]);
            let mut arm = match default {
                true => Vec::new(),
                false => self.bracketed(true, |this| this.list(Self::expression))?,
            };
            if !self.eat_arrow() {
                return Err(self.unexpected("`->`"));
            }
            arm.push(self.bracketed(false, Self::expression)?);
            parts.push(self.node(Form::Arm, arm, arm_start)?);
            let more = self.eat(Kind::Semicolon);
            if self.eat_word(&["end"]) {
                self.eat_word(&["case"]);
            } else if !self.eat_word(&["end_case"]) {
                if more && !default {
                    continue;
                }
                return Err(self.unexpected(if default {
                    "`end_case`"
                } else {
                    "`;` or `end_case`"
                }));
            }
            return self.node(Form::Case, parts, start);
        }
    }

    fn at_quantifier(&self) -> bool {
        matches!(self.kind(), Kind::ForAll | Kind::Exists)
            || self.at_word(&["forall", "forevery", "exists", "forsome"])
                && matches!(self.ahead(1).kind, Kind::OpenSquare | Kind::Not)
    }

    fn quantified(&mut self) -> Parsed<Expr> {
        let start = self.span().start;
        let all = self.kind() == Kind::ForAll || self.at_word(&["forall", "forevery"]);
        self.take();
        let quantifier = match all {
            true => Quantifier::All,
            false if self.eat(Kind::Not) => Quantifier::One,
            false => Quantifier::Some,
        };
        let bracket = self.eat(Kind::OpenSquare);
        let mut parts = self.bindings()?;
        if bracket {
            self.expect(Kind::CloseSquare, "`]`")?;
        }
        if !(self.eat(Kind::Bar) || self.eat(Kind::Spot) || bracket) {
            return Err(self.unexpected("`|`"));
        }
        parts.push(self.body()?);
        self.node(Form::Quantified(quantifier), parts, start)
    }

    /// `i, j: inds(q), n: nat`
    fn bindings(&mut self) -> Parsed<Vec<Expr>> {
        let groups = self.list(|this| {
            let start = this.span().start;
            let names = this.list(|this| this.name("a variable"))?;
            let colon = this.eat(Kind::Colon);
            if !(this.eat(Kind::In) || this.eat_word(&["in", "inset"]) || colon) {
                return Err(this.unexpected("`:`"));
            }
            let (ty, range) = match is_type_word(this.text_ahead(0)) {
                true => (Some(Box::new(this.simple_type()?)), Vec::new()),
                false => (None, vec![this.nested(Self::postfixed)?]),
            };
            if names.len() > 1
                && range.iter().any(|range| range.span.len() > crate::base::limits::SHARED_TEXT)
            {
                return Err(super::parser::too_long_to_share(&this.since(start)));
            }
            let bound = |name| this.node(Form::Bound(name, ty.clone()), range.clone(), start);
            names.into_iter().map(bound).collect::<Parsed<Vec<_>>>()
        })?;
        Ok(groups.into_iter().flatten().collect())
    }

    fn at_bindings(&self) -> bool {
        let last = (0..).step_by(2).find(|&at| self.ahead(at + 1).kind != Kind::Comma);
        self.at_name() && last.is_some_and(|last| self.ahead(last + 1).kind == Kind::Colon)
    }

    fn collection(&mut self, mut kind: Collection, close: Kind, closer: &str) -> Parsed<Expr> {
        let start = self.span().start;
        self.take();
        let (form, parts) = self.bracketed(kind == Collection::Set, |this| {
            if kind == Collection::Set && this.eat_arrow() {
                return Ok((Form::Listed(Collection::Map), Vec::new()));
            } else if this.kind() == close {
                return Ok((Form::Listed(kind), Vec::new()));
            }
            let first = this.member()?;
            if first.form == Form::Maplet && kind == Collection::Set {
                kind = Collection::Map;
            }
            let mut parts = vec![first];
            if this.eat(Kind::Bar) {
                let bound = this.at_bindings();
                if bound {
                    parts.extend(this.bindings()?);
                }
                parts.push(match !bound || this.eat(Kind::Amp) {
                    true => this.bracketed(false, Self::expression)?,
                    false => this.node(Form::Literal(Value::Bool(true)), Vec::new(), start)?,
                });
                return Ok((Form::Comprehension(kind), parts));
            }
            let range = this.ahead(1).kind == Kind::Dots;
            while this.eat(Kind::Comma) {
                parts.push(if range { this.argument()? } else { this.member()? });
            }
            Ok::<_, Problem>((if range { Form::Range(kind) } else { Form::Listed(kind) }, parts))
        })?;
        self.expect(close, closer)?;
        self.node(form, parts, start)
    }
}
