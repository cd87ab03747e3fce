//! Terms in SOFL notation.

use std::fmt::{self, Write};

use num_traits::Signed;

use super::value::decimal;
use super::{Node, Op, Stage, Symbol, Term, Value};
use crate::base::deep;

/// A shared term can be exponentially long as text.
const MOST_BYTES: usize = 4_000;

const LOOSEST: u8 = 0;
const NOT: u8 = 5;
const PRODUCT: u8 = 8;
const POWER: u8 = 9;
const ATOM: u8 = 11;

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut printer = Printer(String::new());
        let cut = printer.term(self, LOOSEST).is_err();
        write!(f, "{}{}", printer.0, if cut { " ..." } else { "" })
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn infix(op: Op) -> Option<(&'static str, u8)> {
    Some(match op {
        Op::Iff => ("<=>", 1),
        Op::Implies => ("=>", 2),
        Op::Or | Op::OrElse => ("or", 3),
        Op::And | Op::AndThen => ("and", 4),
        Op::Eq => ("=", 6),
        Op::Ne => ("<>", 6),
        Op::Lt => ("<", 6),
        Op::Le => ("<=", 6),
        Op::Gt => (">", 6),
        Op::Ge => (">=", 6),
        Op::Add => ("+", 7),
        Op::Sub => ("-", 7),
        Op::Mul => ("*", PRODUCT),
        Op::Divide => ("/", PRODUCT),
        Op::Div => ("div", PRODUCT),
        Op::Mod => ("mod", PRODUCT),
        Op::Power => ("**", POWER),
        _ => return None,
    })
}

fn level(term: &Term) -> u8 {
    match term.node() {
        Node::Value(Value::Number(number)) if decimal(number).is_none() => PRODUCT,
        Node::Value(Value::Number(number)) if number.is_negative() => POWER,
        Node::App(Op::If | Op::Exists, _) => LOOSEST,
        Node::App(Op::Not, _) => NOT,
        Node::App(Op::Neg, _) => POWER,
        Node::App(op, _) => infix(*op).map_or(ATOM, |(_, level)| level),
        _ => ATOM,
    }
}

struct Printer(String);

impl Printer {
    /// Writes `term` in brackets if it binds more loosely than `least`.
    fn term(&mut self, term: &Term, least: u8) -> fmt::Result {
        if self.0.len() > MOST_BYTES {
            return Err(fmt::Error);
        }
        if level(term) < least {
            return self.call("", std::slice::from_ref(term));
        }
        match term.node() {
            Node::Value(value) => write!(self.0, "{value}"),
            Node::Var(symbol) => self.symbol(symbol),
            Node::App(op, args) => deep(|| self.application(*op, args)),
        }
    }

    fn symbol(&mut self, symbol: &Symbol) -> fmt::Result {
        let name = &symbol.name;
        let name = match symbol.stage {
            Stage::Current | Stage::Given => name.to_string(),
            Stage::Old => format!("~{name}"),
            Stage::OnEntry => format!("{name}_on_entry"),
            Stage::Fresh(_) => format!("{name}'"),
        };
        match symbol.flag_of {
            Some(_) => write!(self.0, "bound({name})"),
            None => self.0.write_str(&name),
        }
    }

    fn application(&mut self, op: Op, args: &[Term]) -> fmt::Result {
        if let Some((sign, level)) = infix(op) {
            let associative = matches!(op, Op::And | Op::AndThen | Op::Or | Op::OrElse);
            let leftward = matches!(op, Op::Add | Op::Sub) || level == PRODUCT;
            for (at, arg) in args.iter().enumerate() {
                if at > 0 {
                    write!(self.0, " {sign} ")?;
                }
                self.term(arg, level + u8::from(!(associative || leftward && at == 0)))?;
            }
            return Ok(());
        }
        match (op, args) {
            (Op::Not, [inner]) => self.after("not ", inner, NOT),
            (Op::Neg, [inner]) => self.after("-", inner, ATOM),
            (Op::If, [test, then, otherwise]) => {
                self.after("if ", test, LOOSEST + 1)?;
                self.after(" then ", then, LOOSEST + 1)?;
                self.after(" else ", otherwise, LOOSEST)
            }
            (Op::Exists, [vars @ .., body]) => {
                for var in vars {
                    write!(self.0, "exists[{var}: {}] ", var.ty())?;
                }
                self.after("| ", body, LOOSEST)
            }
            (Op::NoArm, _) => self.0.write_str("undefined"),
            (Op::IsWhole, _) => self.call("is_int", args),
            _ => self.call(&format!("{op:?}").to_lowercase(), args),
        }
    }

    fn after(&mut self, words: &str, term: &Term, least: u8) -> fmt::Result {
        self.0.write_str(words)?;
        self.term(term, least)
    }

    fn call(&mut self, name: &str, args: &[Term]) -> fmt::Result {
        write!(self.0, "{name}(")?;
        for (at, arg) in args.iter().enumerate() {
            self.after(if at > 0 { ", " } else { "" }, arg, LOOSEST)?;
        }
        self.0.write_str(")")
    }
}
