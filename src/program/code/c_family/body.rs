//! The body of a C++ function, as a tree.

use super::tokens::{Parsed, Parser, Token};
use crate::sofl::Problem;
use crate::sofl::syntax::{Expr, Ident};

#[derive(Clone, Debug)]
pub enum Code {
    Evaluate(Expr),
    Declare(Vec<Declaration>),
    Block(Vec<Code>),
    If(Expr, Box<Code>, Box<Code>),
    Loop(Box<Loop>),
    /// The statements after each label. `default` has no value.
    Switch(Expr, Vec<(Option<Expr>, Vec<Code>)>),
    Return(Option<Expr>),
    Break,
    Continue,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Ident,
    pub ty: String,
    /// One for each pair of square brackets. An empty pair has none.
    pub sizes: Vec<Option<Expr>>,
    /// What follows `=`, or the arguments of its constructor.
    pub values: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub test: Option<Expr>,
    /// Whether the first turn comes before the test.
    pub starts_untested: bool,
    pub body: Code,
    pub step: Option<Expr>,
}

pub fn parse(text: &str) -> Parsed<Vec<Code>> {
    let mut parser = Parser::new(text, "");
    parser.is_cpp = true;
    parser.codes(&[""])
}

impl Parser<'_> {
    fn codes(&mut self, ends: &[&str]) -> Parsed<Vec<Code>> {
        let mut codes = Vec::new();
        while !ends.contains(&self.peek()) {
            codes.push(self.nested(Self::code)?);
        }
        Ok(codes)
    }

    fn bracketed(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        let expr = self.sequence()?;
        self.expect(")")?;
        Ok(expr)
    }

    fn until(&mut self, end: &str) -> Parsed<Option<Expr>> {
        let expr = if self.peek() == end { None } else { Some(self.sequence()?) };
        // The last statement of a text often lacks its `;`.
        if end != ";" || !self.peek().is_empty() {
            self.expect(end)?;
        }
        Ok(expr)
    }

    fn code(&mut self) -> Parsed<Code> {
        let (start, word) = (self.at, self.peek());
        self.at += 1;
        Ok(match word {
            "{" => {
                let codes = self.codes(&["}"])?;
                self.at += 1;
                Code::Block(codes)
            }
            "if" => {
                let (test, then) = (self.bracketed()?, self.nested(Self::code)?);
                let otherwise = if self.eat("else") {
                    self.nested(Self::code)?
                } else {
                    Code::Block(Vec::new())
                };
                Code::If(test, Box::new(then), Box::new(otherwise))
            }
            "while" => {
                let (test, body) = (Some(self.bracketed()?), self.nested(Self::code)?);
                Code::Loop(Box::new(Loop { test, starts_untested: false, body, step: None }))
            }
            "do" => {
                let body = self.nested(Self::code)?;
                self.expect("while")?;
                let test = self.until(";")?;
                Code::Loop(Box::new(Loop { test, starts_untested: true, body, step: None }))
            }
            "for" => {
                self.expect("(")?;
                let (first, test, step) = (self.plain_code()?, self.until(";")?, self.until(")")?);
                let body = self.nested(Self::code)?;
                let rest = Loop { test, starts_untested: false, body, step };
                Code::Block(vec![first, Code::Loop(Box::new(rest))])
            }
            "switch" => self.switch()?,
            "return" => Code::Return(self.until(";")?),
            "break" => self.expect(";").map(|()| Code::Break)?,
            "continue" => self.expect(";").map(|()| Code::Continue)?,
            "using" if self.eat("namespace") => self.until(";").map(|_| Code::Block(Vec::new()))?,
            "delete" => {
                if self.eat("[") {
                    self.expect("]")?;
                }
                self.until(";")?.map_or(Code::Block(Vec::new()), Code::Evaluate)
            }
            "goto" | "throw" | "try" | "static" | "extern" | "typedef" | "using" | "else" => {
                return Err(Problem::unsupported(&self.since(start), &format!("`{word}` here"))
                    .help("write it without, or say in the glossary what the text means"));
            }
            _ => {
                self.at = start;
                self.plain_code()?
            }
        })
    }

    fn switch(&mut self) -> Parsed<Code> {
        let (subject, mut arms) = (self.bracketed()?, Vec::new());
        self.expect("{")?;
        while !self.eat("}") {
            let value = if self.eat("default") {
                None
            } else {
                self.expect("case")?;
                Some(self.expression()?)
            };
            self.expect(":")?;
            arms.push((value, self.codes(&["case", "default", "}"])?));
        }
        Ok(Code::Switch(subject, arms))
    }

    /// A declaration or an expression, with its `;`.
    fn plain_code(&mut self) -> Parsed<Code> {
        let start = self.at;
        let declared = self.type_name().filter(|_| {
            self.is_ahead(0, Token::Word) && ["=", ";", ",", "(", "[", "{"].contains(&self.ahead(1))
        });
        let Some(mut ty) = declared else {
            self.at = start;
            return Ok(self.until(";")?.map_or(Code::Block(Vec::new()), Code::Evaluate));
        };
        let mut declarations = vec![self.declaration(ty.clone())?];
        while self.eat(",") {
            ty.truncate(ty.trim_end_matches(['*', '&']).len());
            while let Some(sign) = ["*", "&"].into_iter().find(|sign| self.eat(sign)) {
                ty += sign;
            }
            declarations.push(self.declaration(ty.clone())?);
        }
        if !self.peek().is_empty() {
            self.expect(";")?;
        }
        Ok(Code::Declare(declarations))
    }

    fn declaration(&mut self, ty: String) -> Parsed<Declaration> {
        let (name, mut sizes) = (self.name()?, Vec::new());
        while self.eat("[") {
            sizes.push(self.until("]")?);
        }
        let values = if self.eat("=") || self.peek() == "{" {
            vec![self.expression()?]
        } else if self.eat("(") {
            self.list(")")?
        } else {
            Vec::new()
        };
        Ok(Declaration { name, ty, sizes, values })
    }
}
