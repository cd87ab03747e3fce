//! The statements and expressions that C, C++, C#, Java and JavaScript share.
//!
//! The trees are SOFL's, but `/`, `%` and indices in them keep their own meaning until
//! [`super::Meaning`] has translated them. What is not in this grammar does not parse.

use logos::Logos;

use super::{Declared, Line};
use crate::base::limits::EXPRESSION_DEPTH;
use crate::logic::{Op, Value};
use crate::sofl::statement::Statement as Written;
use crate::sofl::syntax::{Expr, Form, Ident};
use crate::sofl::{Problem, Span, parse_formula};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip(r"\s+|//[^\n]*|/\*([^*]|\*+[^*/])*\*+/", allow_greedy = true))]
enum Token {
    #[regex(r"[\p{L}_][\p{L}\p{N}\p{M}_]*")]
    Word,
    /// With whatever letters follow, so that `0x10` and `1e3` are refused whole.
    #[regex(r"[0-9][0-9A-Za-z_.]*")]
    Number,
    #[regex(r#""[^"\\\n]*"|'[^'\\\n]*'"#)]
    Text,
    #[regex(r"===|!==|==|!=|<=|>=|&&|\|\||\+\+|--|[-+*/%]=|->|[-+*/%=<>!?:;,.()\[\]{}]")]
    Sign,
    Unknown,
}

type Parsed<T> = Result<T, Problem>;

/// From the loosest to the tightest.
const LEVELS: [&[(&str, Op)]; 6] = [
    &[("||", Op::Or)],
    &[("&&", Op::And)],
    &[("==", Op::Eq), ("===", Op::Eq), ("!=", Op::Ne), ("!==", Op::Ne)],
    &[("<", Op::Lt), ("<=", Op::Le), (">", Op::Gt), (">=", Op::Ge)],
    &[("+", Op::Add), ("-", Op::Sub)],
    &[("*", Op::Mul), ("/", Op::Divide), ("%", Op::Mod)],
];

const PRINTS: [&str; 5] =
    ["print", "println", "console.log", "System.out.println", "System.out.print"];

struct Parser<'t> {
    text: &'t str,
    tokens: Vec<(Token, Span)>,
    at: usize,
    nesting: usize,
    /// Of the action, to name the variables that keep its conditions.
    id: &'t str,
    lines: Vec<Line>,
}

pub fn action(text: &str, id: &str) -> Parsed<Vec<Line>> {
    let mut parser = Parser::new(text, id);
    while !parser.peek().is_empty() {
        parser.statement(None)?;
    }
    Ok(parser.lines)
}

pub fn condition(text: &str) -> Parsed<Expr> {
    let mut parser = Parser::new(text, "");
    let condition = parser.expression()?;
    parser.eat(";");
    if parser.peek().is_empty() { Ok(condition) } else { Err(parser.unexpected("an operator")) }
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, id: &'t str) -> Self {
        let tokens = Token::lexer(text).spanned();
        let tokens = tokens.map(|(token, span)| (token.unwrap_or(Token::Unknown), span)).collect();
        Self { text, tokens, at: 0, nesting: 0, id, lines: Vec::new() }
    }

    fn span_of(&self, at: usize) -> Span {
        self.tokens.get(at).map_or(self.text.len()..self.text.len(), |(_, span)| span.clone())
    }

    fn ahead(&self, count: usize) -> &'t str {
        self.text.get(self.span_of(self.at + count)).unwrap_or_default()
    }

    fn peek(&self) -> &'t str {
        self.ahead(0)
    }

    fn is_ahead(&self, count: usize, kind: Token) -> bool {
        self.tokens.get(self.at + count).is_some_and(|(token, _)| *token == kind)
    }

    /// From the token at `start` to the last one taken.
    fn since(&self, start: usize) -> Span {
        self.span_of(start).start..self.span_of(self.at.saturating_sub(1).max(start)).end
    }

    fn starts_line(&self) -> bool {
        let gap = self.span_of(self.at.saturating_sub(1)).end..self.span_of(self.at).start;
        self.text.get(gap).is_some_and(|gap| gap.contains(['\n', '\r']))
    }

    fn eat(&mut self, sign: &str) -> bool {
        let found = self.peek() == sign;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.unexpected(&format!("`{sign}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> Problem {
        let (span, found) = (self.span_of(self.at), crate::base::text::shortened(self.peek(), 40));
        let message = match found.as_str() {
            "" => format!("expected {wanted}, but the text ends"),
            _ => format!("expected {wanted}, found `{found}`"),
        };
        Problem::error(&span, message).help(match found.as_str() {
            "=" => "in this language `=` assigns; write `==` to compare",
            _ => "of code, only assignments and `if` are read; say in the glossary what it means",
        })
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= EXPRESSION_DEPTH {
            return Err(crate::sofl::too_deep(&self.span_of(self.at)));
        }
        self.nesting += 1;
        let result = crate::base::deep(|| inner(self));
        self.nesting -= 1;
        result
    }

    fn node(&self, form: Form, parts: Vec<Expr>, start: usize) -> Parsed<Expr> {
        let expr = Expr::new(form, parts, self.since(start));
        if expr.depth > EXPRESSION_DEPTH {
            Err(crate::sofl::too_deep(&expr.span))
        } else {
            Ok(expr)
        }
    }

    fn name(&mut self) -> Parsed<Ident> {
        if !self.is_ahead(0, Token::Word) {
            return Err(self.unexpected("a name"));
        }
        let name = Ident { text: self.peek().to_owned(), span: self.span_of(self.at) };
        self.at += 1;
        Ok(name)
    }

    fn add(&mut self, written: Written, when: Option<&Expr>, declares: Option<Declared>) {
        self.lines.push(Line {
            written,
            within: 0..self.text.len(),
            when: when.cloned(),
            declares,
        });
    }

    fn statement(&mut self, when: Option<&Expr>) -> Parsed<()> {
        if self.eat("{") {
            let (start, first) = (self.at, self.lines.len());
            while !self.eat("}") {
                self.nested(|this| this.statement(when))?;
            }
            return self.refuse_shadows(start, first);
        } else if self.eat("if") {
            return self.nested(|this| this.branches(when));
        } else if self.eat(";") {
            return Ok(());
        }
        self.simple_statement(when)?;
        if self.eat(";") || matches!(self.peek(), "" | "}") || self.starts_line() {
            Ok(())
        } else {
            Err(self.unexpected("`;`"))
        }
    }

    /// Refuses a name that the block from token `start` and line `first` declares, and that also stands outside it.
    fn refuse_shadows(&self, start: usize, first: usize) -> Parsed<()> {
        let outside = || {
            (0..start)
                .chain(self.at..self.tokens.len())
                .filter_map(|at| self.text.get(self.span_of(at)))
        };
        let mut declared = self
            .lines
            .iter()
            .skip(first)
            .filter(|line| line.declares.is_some())
            .flat_map(Line::targets);
        match declared.find(|name| outside().any(|word| word == name.text)) {
            Some(name) => Err(Problem::unsupported(
                &name.span,
                "a name that is declared in a block and used outside it",
            )
            .help("declare it once, before the block")),
            None => Ok(()),
        }
    }

    /// The condition is kept in a variable, since the first branch may change what it reads.
    fn branches(&mut self, when: Option<&Expr>) -> Parsed<()> {
        let start = self.at;
        self.expect("(")?;
        let test = self.expression()?;
        self.expect(")")?;
        let within = |this: &Self, test| match when {
            Some(outer) => this.node(Form::Op(Op::And), vec![outer.clone(), test], start),
            None => Ok(test),
        };
        let keep = |this: &mut Self, test: Expr| {
            let text = format!("condition {} of {}", this.lines.len(), this.id);
            let variable = Ident { text, span: test.span.clone() };
            let (target, value) = (Expr::name(&variable), within(this, test)?);
            this.add(Written::Assign { variable, target: target.clone(), value }, None, None);
            Ok::<_, Problem>(target)
        };
        let holds = keep(self, test)?;
        self.statement(Some(&holds))?;
        if self.eat("else") {
            let fails = self.node(Form::Op(Op::Not), vec![holds], start)?;
            let fails = keep(self, fails)?;
            self.statement(Some(&fails))?;
        }
        Ok(())
    }

    fn simple_statement(&mut self, when: Option<&Expr>) -> Parsed<()> {
        let start = self.at;
        let declares = match self.peek() {
            _ if !self.is_ahead(1, Token::Word) => None,
            "int" | "long" => Some(Declared::Whole),
            "double" | "float" => Some(Declared::Real),
            "bool" | "boolean" => Some(Declared::Bool),
            "var" | "let" | "const" | "auto" => Some(Declared::Inferred),
            _ => None,
        };
        self.at += usize::from(declares.is_some());
        if declares.is_none() && self.eat("assert") {
            let condition = self.expression()?;
            self.add(Written::Assert(condition), when, None);
            return Ok(());
        }
        let before = ["++", "--"].into_iter().find(|sign| declares.is_none() && self.eat(sign));
        let target = self.postfixed()?;
        if let (Form::Apply, Some((callee, values))) = (&target.form, target.parts.split_first())
            && before.is_none()
            && PRINTS.contains(&self.text.get(callee.span.clone()).unwrap_or_default())
        {
            self.add(Written::Output(values.to_vec()), when, None);
            return Ok(());
        }
        let mut root = &target;
        while let (Form::Apply | Form::Field(_), Some(whole)) = (&root.form, root.parts.first()) {
            root = whole;
        }
        let Some(name) = root.as_name() else {
            return Err(Problem::error(&target.span, "this cannot be assigned to")
                .help("assign to `x`, `s[i]` or `r.f`"));
        };
        let variable = Ident { text: name.to_owned(), span: root.span.clone() };
        let sign = before.unwrap_or(self.peek());
        let op = LEVELS.iter().skip(4).flat_map(|level| *level).find(|(own, _)| {
            sign.strip_prefix(own).is_some_and(|rest| rest == "=" || rest == *own)
        });
        if op.is_none() && sign != "=" {
            return Err(self.unexpected("`=`"));
        }
        self.at += usize::from(before.is_none());
        let mut value = match sign {
            "++" | "--" => Expr::new(Form::Literal(Value::int(1)), Vec::new(), 0..0),
            _ => self.expression()?,
        };
        if let Some((_, op)) = op {
            value = self.node(Form::Op(*op), vec![target.clone(), value], start)?;
        }
        self.add(Written::Assign { variable, target, value }, when, declares);
        Ok(())
    }

    fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|this| {
            let (start, test) = (this.at, this.binary(0)?);
            if !this.eat("?") {
                return Ok(test);
            }
            let then = this.expression()?;
            this.expect(":")?;
            let otherwise = this.expression()?;
            this.node(Form::Op(Op::If), vec![test, then, otherwise], start)
        })
    }

    fn binary(&mut self, level: usize) -> Parsed<Expr> {
        let Some(signs) = LEVELS.get(level) else { return self.prefixed() };
        let (start, mut left) = (self.at, self.binary(level + 1)?);
        let mut is_first = true;
        while let Some((_, op)) = signs.iter().find(|(sign, _)| *sign == self.peek()) {
            if op.negated().is_some() && !std::mem::take(&mut is_first) {
                return Err(Problem::error(
                    &self.span_of(self.at),
                    "these comparisons cannot be chained",
                )
                .help("put `&&` between them, or add brackets"));
            }
            self.at += 1;
            let right = self.binary(level + 1)?;
            left = self.node(Form::Op(*op), vec![left, right], start)?;
        }
        Ok(left)
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let Some((_, op)) =
            [("!", Op::Not), ("-", Op::Neg)].into_iter().find(|(sign, _)| self.eat(sign))
        else {
            return self.postfixed();
        };
        let operand = self.nested(Self::prefixed)?;
        self.node(Form::Op(op), vec![operand], start)
    }

    fn postfixed(&mut self) -> Parsed<Expr> {
        let (start, mut expr) = (self.at, self.primary()?);
        loop {
            expr = if self.eat(".") {
                let field = self.name()?;
                self.node(Form::Field(field), vec![expr], start)?
            } else if self.eat("[") {
                let key = self.expression()?;
                self.expect("]")?;
                self.node(Form::Apply, vec![expr, key], start)?
            } else if self.eat("(") {
                let mut parts = vec![expr];
                while !self.eat(")") {
                    if parts.len() > 1 {
                        self.expect(",")?;
                    }
                    parts.push(self.expression()?);
                }
                self.node(Form::Apply, parts, start)?
            } else {
                return Ok(expr);
            };
        }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let (start, text) = (self.at, self.peek());
        if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        let form = if self.is_ahead(0, Token::Number) {
            // A leading 0 makes a number octal.
            let is_octal = text.starts_with('0') && text.len() > 1 && !text.starts_with("0.");
            let number = parse_formula(text).ok().filter(|_| !is_octal);
            number.ok_or_else(|| self.unexpected("a number in decimal digits"))?.form
        } else if self.is_ahead(0, Token::Text) {
            Form::Text(text.get(1..text.len() - 1).unwrap_or_default().to_owned())
        } else if matches!(text, "sim" | "this") && matches!(self.ahead(1), "." | "->") {
            self.at += 2;
            let name = self.name()?;
            return self.node(Form::Name(name.text), Vec::new(), start);
        } else {
            match text {
                "true" | "false" => Form::Literal(Value::Bool(text == "true")),
                "null" | "nullptr" => Form::Nil,
                _ if self.is_ahead(0, Token::Word) => Form::Name(text.to_owned()),
                _ => return Err(self.unexpected("an expression")),
            }
        };
        self.at += 1;
        self.node(form, Vec::new(), start)
    }
}
