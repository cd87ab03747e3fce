//! The grammar of expressions.

use num_bigint::BigInt;

use super::Problem;
use super::lexer::Kind;
use super::parser::{Doubled, Parsed, Parser, too_deep};
use super::syntax::{Collection, Expr, Form, Ident, Quantifier};
use super::types::is_type_word;
use crate::base::limits::{EXPRESSION_DEPTH, NUMBER_DIGITS};
use crate::logic::{Number, Op, Value};

const IMPLIES: u8 = 4;
const OR: u8 = 5;
const AND: u8 = 6;
const NOT: u8 = 7;
const COMPARISON: u8 = 8;
const SUM: u8 = 9;
const PRODUCT: u8 = 10;
const POWER: u8 = 11;

enum Infix {
    Op(Op),
    Member { negated: bool },
    Call(&'static str),
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.at_least(1)
    }

    pub fn node(&self, form: Form, parts: Vec<Expr>, start: usize) -> Parsed<Expr> {
        let expr = Expr::new(form, parts, self.since(start));
        if expr.depth > EXPRESSION_DEPTH { Err(too_deep(&expr.span)) } else { Ok(expr) }
    }

    fn infix(&self) -> Option<(Infix, u8)> {
        let word = |words: &[&str]| self.at_word(words);
        let (op, level) = match (self.kind(), self.doubled) {
            (Kind::BarBar, Doubled::Loosest) => (Op::Or, 1),
            (Kind::AmpAmp, Doubled::Loosest) => (Op::And, 2),
            (Kind::Iff, _) => (Op::Iff, 3),
            (Kind::Implies, _) => (Op::Implies, IMPLIES),
            (Kind::FancyArrow, _) if !self.arrow_maps => (Op::Implies, IMPLIES),
            (Kind::Or, _) | (Kind::BarBar, Doubled::Connectives) => (Op::Or, OR),
            (Kind::And | Kind::Amp, _) | (Kind::AmpAmp, Doubled::Connectives) => (Op::And, AND),
            (Kind::EqEq, _) if self.before_value => return None,
            (Kind::Eq | Kind::EqEq, _) => (Op::Eq, COMPARISON),
            (Kind::Ne, _) => (Op::Ne, COMPARISON),
            (Kind::Lt, _) => (Op::Lt, COMPARISON),
            (Kind::Le, _) => (Op::Le, COMPARISON),
            (Kind::Gt, _) => (Op::Gt, COMPARISON),
            (Kind::Ge, _) => (Op::Ge, COMPARISON),
            (Kind::Plus, _) => (Op::Add, SUM),
            (Kind::Minus, _) => (Op::Sub, SUM),
            (Kind::Star, _) => (Op::Mul, PRODUCT),
            (Kind::Slash, _) => (Op::Divide, PRODUCT),
            (Kind::StarStar, _) => (Op::Power, POWER),
            (Kind::Union, _) => return Some((Infix::Call("union"), SUM)),
            (Kind::Intersection, _) => return Some((Infix::Call("inter"), PRODUCT)),
            (Kind::Subset, _) => return Some((Infix::Call("subset"), COMPARISON)),
            _ if word(&["union"]) && !self.ahead(0).starts_line => {
                return Some((Infix::Call("union"), SUM));
            }
            _ if word(&["inter"]) && !self.ahead(0).starts_line => {
                return Some((Infix::Call("inter"), PRODUCT));
            }
            _ if word(&["in"]) && !self.in_let => {
                return Some((Infix::Member { negated: false }, COMPARISON));
            }
            _ if word(&["or"]) => (Op::Or, OR),
            _ if word(&["and"]) => (Op::And, AND),
            _ if word(&["div"]) => (Op::Div, PRODUCT),
            _ if word(&["mod", "rem"]) => (Op::Mod, PRODUCT),
            (kind, _) if matches!(kind, Kind::In | Kind::NotIn) || word(&["inset", "notin"]) => {
                let negated = kind == Kind::NotIn || word(&["notin"]);
                return Some((Infix::Member { negated }, COMPARISON));
            }
            _ => return None,
        };
        Some((Infix::Op(op), level))
    }

    fn at_level(&self, level: u8) -> bool {
        self.infix().is_some_and(|(_, next)| next == level)
    }

    /// An expression whose operators bind at least as tightly as `least`.
    fn at_least(&mut self, least: u8) -> Parsed<Expr> {
        self.nested(|this| {
            let start = this.span().start;
            let mut left = this.prefixed(least)?;
            while let Some((infix, level)) = this.infix().filter(|(_, level)| *level >= least) {
                let sign = this.span();
                this.take();
                let right = this.at_least(if level == POWER { level } else { level + 1 })?;
                if level == POWER && left.form == Form::Op(Op::Neg) && left.span.start == start {
                    let message = "`-` binds more tightly than `**` in SOFL, so `-2 ** 2` is 4";
                    this.warnings.push(Problem::suspicious(&sign, message).help("add brackets"));
                }
                left = this.infixed(infix, level, vec![left, right], start)?;
            }
            Ok(left)
        })
    }

    fn infixed(
        &mut self,
        infix: Infix,
        level: u8,
        mut parts: Vec<Expr>,
        start: usize,
    ) -> Parsed<Expr> {
        let form = match infix {
            Infix::Op(op @ (Op::And | Op::Or)) => {
                while self.at_level(level) {
                    self.take();
                    parts.push(self.at_least(level + 1)?);
                }
                Form::Op(op)
            }
            Infix::Op(Op::Implies) if self.at_level(level) => {
                let message = "`a => b => c` is read as `a => (b => c)`";
                self.warnings.push(Problem::suspicious(&self.span(), message).help("add brackets"));
                self.take();
                let (first, mut rest) = (parts.remove(0), parts);
                rest.push(self.at_least(level)?);
                parts = vec![first, self.node(Form::Op(Op::Implies), rest, start)?];
                Form::Op(Op::Implies)
            }
            Infix::Op(first) if level == COMPARISON => match (first, self.infix()) {
                (Op::Lt | Op::Le, Some((Infix::Op(second @ (Op::Lt | Op::Le)), _)))
                | (Op::Gt | Op::Ge, Some((Infix::Op(second @ (Op::Gt | Op::Ge)), _))) => {
                    self.take();
                    parts.push(self.at_least(SUM)?);
                    Form::Chain(first, second)
                }
                _ => Form::Op(first),
            },
            Infix::Op(op) => Form::Op(op),
            Infix::Member { negated: false } => Form::Member,
            Infix::Member { negated: true } => {
                parts = vec![self.node(Form::Member, parts, start)?];
                Form::Op(Op::Not)
            }
            Infix::Call(name) => {
                parts.insert(0, self.node(Form::Name(name.to_owned()), Vec::new(), start)?);
                Form::Apply
            }
        };
        if level == COMPARISON && self.at_level(level) {
            return Err(Problem::error(&self.span(), "these comparisons cannot be chained")
                .help("put `and` between them, or add brackets"));
        }
        self.node(form, parts, start)
    }

    fn prefixed(&mut self, least: u8) -> Parsed<Expr> {
        let start = self.span().start;
        let ends = matches!(
            self.ahead(1).kind,
            Kind::End | Kind::Close | Kind::Comma | Kind::Semicolon | Kind::AmpAmp | Kind::BarBar
        ) || self.word_ahead(1, &["and", "or", "then", "else", "post", "end_process"]);
        if ends && self.text_ahead(0) == "!" && self.eat(Kind::Not) {
            // The one value of the type `sign`.
            self.node(Form::Literal(Value::Enum("!".into())), Vec::new(), start)
        } else if self.eat(Kind::Not) || self.eat_word(&["not"]) {
            let operand = self.at_least(NOT.max(least))?;
            self.node(Form::Op(Op::Not), vec![operand], start)
        } else if self.eat(Kind::Minus) {
            let operand = self.at_least(POWER + 1)?;
            self.node(Form::Op(Op::Neg), vec![operand], start)
        } else {
            self.postfixed()
        }
    }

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

    /// The body of `else`, `let` or a quantifier: as far right as it goes, but not past a separator.
    fn body(&mut self) -> Parsed<Expr> {
        self.at_least(3)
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
