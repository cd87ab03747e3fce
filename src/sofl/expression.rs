//! The grammar of operators.

use super::lexer::Kind;
use super::parser::{Doubled, Parsed, Parser, too_deep};
use super::problem::{Problem, Span};
use super::syntax::{Expr, Form};
use crate::base::limits::EXPRESSION_DEPTH;
use crate::logic::{Op, Value};

const DOUBLED_OR: u8 = 1;
const DOUBLED_AND: u8 = 2;
const IFF: u8 = 3;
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
        self.at_least(DOUBLED_OR)
    }

    pub fn node(&self, form: Form, parts: Vec<Expr>, start: usize) -> Parsed<Expr> {
        let expr = Expr::new(form, parts, self.since(start));
        if expr.depth > EXPRESSION_DEPTH { Err(too_deep(&expr.span)) } else { Ok(expr) }
    }

    fn infix(&self) -> Option<(Infix, u8)> {
        let word = |words: &[&str]| self.at_word(words);
        let (op, level) = match (self.kind(), self.doubled) {
            (Kind::BarBar, Doubled::Loosest) => (Op::Or, DOUBLED_OR),
            (Kind::AmpAmp, Doubled::Loosest) => (Op::And, DOUBLED_AND),
            (Kind::Iff, _) => (Op::Iff, IFF),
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
                this.refuse_two_minuses()?;
                this.take();
                let right = this.at_least(if level == POWER { level } else { level + 1 })?;
                left = this.infixed(infix, level, vec![left, right], start)?;
                this.refuse_unclear_grouping(&left, level, &sign)?;
            }
            Ok(left)
        })
    }

    /// Refuses `whole` if SOFL groups its operators in one way, and other notations in another.
    fn refuse_unclear_grouping(&self, whole: &Expr, level: u8, sign: &Span) -> Parsed<()> {
        let is_bare = |part: &Expr, ops: &[Op]| {
            ops.iter().any(|&op| part.form == Form::Op(op)) && !self.is_in_brackets(&part.span)
        };
        let has_bare = |ops: &[Op]| whole.parts.iter().any(|part| is_bare(part, ops));
        let (message, help) = match level {
            POWER if whole.parts.first().is_some_and(|base| is_bare(base, &[Op::Neg])) => (
                "`-a ** b` is `(-a) ** b` in SOFL, but `-(a ** b)` in mathematics",
                "write the one that is meant, with its brackets",
            ),
            DOUBLED_AND if has_bare(&[Op::Or, Op::Implies, Op::Iff]) => (
                "`&&` binds more loosely than `or` and `=>` in SOFL, but more tightly elsewhere",
                "write `and`, or add brackets",
            ),
            DOUBLED_OR if has_bare(&[Op::Implies, Op::Iff]) => (
                "`||` binds more loosely than `=>` in SOFL, but more tightly elsewhere",
                "write `or`, or add brackets",
            ),
            _ => return Ok(()),
        };
        Err(Problem::error(sign, message).help(help))
    }

    fn refuse_two_minuses(&self) -> Parsed<()> {
        let (first, second) = (self.ahead(0), self.ahead(1));
        if [first.kind, second.kind] != [Kind::Minus; 2] || first.span.end != second.span.start {
            return Ok(());
        }
        let message = "`--` could take one off, start a remark, or be two minus signs";
        Err(Problem::error(&(first.span.start..second.span.end), message).help(
            "change a variable in an action of its own, put a remark in `/* */`, or write `- (-x)`",
        ))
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
            Infix::Op(op @ (Op::Implies | Op::Iff)) if self.at_level(level) => {
                let sign = if op == Op::Iff { "<=>" } else { "=>" };
                let message = format!("`a {sign} b {sign} c` can be read in several ways");
                return Err(Problem::error(&self.span(), message).help(format!(
                    "write `a {sign} (b {sign} c)`, or `(a {sign} b) and (b {sign} c)`"
                )));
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

    /// The body of `else`, `let` or a quantifier: as far right as it goes, but not past a separator.
    pub(super) fn body(&mut self) -> Parsed<Expr> {
        self.at_least(IFF)
    }

    fn prefixed(&mut self, least: u8) -> Parsed<Expr> {
        let start = self.span().start;
        self.refuse_two_minuses()?;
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
}
