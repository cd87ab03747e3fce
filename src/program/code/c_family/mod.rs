//! The statements and expressions that C, C++, C#, Java and JavaScript share.
//!
//! The trees are SOFL's, but `/`, `%` and indices in them keep their own meaning until
//! [`super::Meaning`] has translated them. What is not in this grammar does not parse.

pub mod body;
mod expressions;
mod tokens;

pub use expressions::updating;
pub use tokens::words;

use tokens::{Parsed, Parser, Token};

use super::{Declared, Line};
use crate::logic::{Op, Value};
use crate::sofl::Problem;
use crate::sofl::statement::Statement as Written;
use crate::sofl::syntax::{Expr, Form, Ident};

const PRINTS: [&str; 5] =
    ["print", "println", "console.log", "System.out.println", "System.out.print"];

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

impl Parser<'_> {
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
            "int" | "long" | "int32_t" | "int64_t" => Some(Declared::Whole),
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
        let op = updating(sign);
        if op.is_none() && sign != "=" {
            return Err(self.unexpected("`=`"));
        }
        self.at += usize::from(before.is_none());
        let mut value = match sign {
            "++" | "--" => Expr::new(Form::Literal(Value::int(1)), Vec::new(), 0..0),
            _ => self.expression()?,
        };
        if let Some(op) = op {
            value = self.node(Form::Op(op), vec![target.clone(), value], start)?;
        }
        self.add(Written::Assign { variable, target, value }, when, declares);
        Ok(())
    }
}
