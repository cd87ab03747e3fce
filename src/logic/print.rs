//! Terms in SOFL notation.

use std::fmt::{self, Write};

use num_traits::Signed;

use super::value::decimal;
use super::{Binder, Collection, Data, Node, Op, Stage, Symbol, Term, Type, Value};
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
        Op::Data(Data::Member) => ("inset", 6),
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
        Node::App(
            Op::If | Op::Exists | Op::Bind(Binder::ForAll | Binder::ForSome) | Op::Data(Data::One),
            _,
        ) => LOOSEST,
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
            Node::Value(value) => {
                self.0.write_str(&crate::base::text::shortened(&value.to_string(), MOST_BYTES))
            }
            Node::Var(symbol) => self.symbol(symbol),
            Node::Function(function) => self.0.write_str(&function.name),
            Node::App(op, args) => deep(|| self.application(*op, args)),
        }
    }

    fn symbol(&mut self, symbol: &Symbol) -> fmt::Result {
        let name = &symbol.name;
        let name = match symbol.stage {
            Stage::Current | Stage::Given | Stage::Bound(_) => name.to_string(),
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
            (Op::Not, [inner]) => match inner.as_app() {
                Some((Op::Data(Data::Member), [member, set])) => {
                    self.filled("§ notin §", [member, set], 7)
                }
                _ => self.after("not ", inner, NOT),
            },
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
            _ => self.data(op, args),
        }
    }

    fn data(&mut self, op: Op, args: &[Term]) -> fmt::Result {
        let field = |record: &Term, at: usize| match record.ty() {
            Type::Record(shape, _) => shape.fields.get(at).map(|name| name.to_string()),
            _ => None,
        };
        match (op, args) {
            (Op::Data(Data::At | Data::Slice) | Op::Call, [whole, keys @ ..]) => {
                self.term(whole, ATOM).and_then(|()| self.call("", keys))
            }
            (Op::Returns, _) => {
                self.filled("bound(§)", [&Term::app(Op::Call, args.to_vec())], LOOSEST)
            }
            (Op::Data(Data::Range), _) => self.filled("{§, ..., §}", args, LOOSEST),
            (Op::Data(Data::Upto), _) => self.filled("[§, ..., §]", args, LOOSEST),
            (Op::Data(Data::Put), _) => self.filled("modify(§, § -> §)", args, LOOSEST),
            (Op::Data(Data::Pairs), [pairs]) => self.comprehension(pairs, true),
            (Op::Data(Data::One), [set]) => match set.as_binder() {
                Some((Binder::Filter, ..)) => self.filled("exists![§: §] | §", set.args(), LOOSEST),
                _ => self.filled("card(§) = 1", args, LOOSEST),
            },
            (Op::Data(data), _) if !data.name().is_empty() => self.call(data.name(), args),
            (Op::Field(at), [record]) => self.filled(
                &field(record, at).map_or(format!("§({})", at + 1), |name| format!("§.{name}")),
                args,
                ATOM,
            ),
            (Op::With(at), [record, _]) => self.filled(
                &format!("modify(§, {} -> §)", field(record, at).unwrap_or((at + 1).to_string())),
                args,
                LOOSEST,
            ),
            (Op::Make, [label, fields @ ..]) => {
                self.call(label.to_string().trim_end_matches("()"), fields)
            }
            (Op::Listed(kind), _) => {
                let places = if kind == Collection::Map {
                    vec!["§ -> §"; args.len() / 2]
                } else {
                    vec!["§"; args.len()]
                }
                .join(", ");
                self.filled(
                    &if kind == Collection::Seq {
                        format!("[{places}]")
                    } else {
                        format!("{{{places}}}")
                    },
                    args,
                    LOOSEST,
                )
            }
            (Op::Bind(binder), [var, rest @ ..]) => {
                let range = if rest.len() == 2 { "§".to_owned() } else { var.ty().to_string() };
                match (binder, rest) {
                    (Binder::ForAll, _) => {
                        self.filled(&format!("forall[§: {range}] | §"), args, LOOSEST)
                    }
                    (Binder::ForSome, _) => {
                        self.filled(&format!("exists[§: {range}] | §"), args, LOOSEST)
                    }
                    (Binder::Filter, _) => {
                        self.filled("{§ | §: § & §}", [var].into_iter().chain(args), LOOSEST)
                    }
                    (Binder::MapOf, [range, value]) => {
                        self.filled("{§ -> § | §: §}", [var, value, var, range], LOOSEST)
                    }
                    (Binder::SeqOf | Binder::Sorted, [range, value]) => {
                        self.filled("[§ | §: §]", [value, var, range], LOOSEST)
                    }
                    _ => self.comprehension(&Term::app(op, args.to_vec()), false),
                }
            }
            _ => self.call(&format!("{op:?}").to_lowercase(), args),
        }
    }

    /// Nested `Flat`s around `if condition then {head} else {}`, as they were written.
    fn comprehension(&mut self, mut term: &Term, is_map: bool) -> fmt::Result {
        let mut bindings = Vec::new();
        while let Some((Binder::Flat, var, Some(range), body)) = term.as_binder() {
            bindings.extend([var, range]);
            term = body;
        }
        let places = vec!["§: §"; bindings.len() / 2].join(", ");
        let (condition, head) = match term.as_app() {
            Some((Op::If, [test, then, otherwise]))
                if otherwise.as_value() == Some(&Value::set([])) =>
            {
                (Some(test), then)
            }
            _ => (None, term),
        };
        let tail = format!("{places}{}}}", if condition.is_some() { " & §" } else { "" });
        let (pattern, heads) = match head.as_app() {
            Some((Op::Listed(_), [pair])) if is_map && pair.args().len() == 3 => {
                (format!("{{§ -> § | {tail}"), pair.args().split_at(1).1)
            }
            Some((Op::Listed(_), only @ [_])) => (format!("{{§ | {tail}"), only),
            _ => (format!("dunion({{§ | {tail})"), std::slice::from_ref(head)),
        };
        self.filled(&pattern, heads.iter().chain(bindings).chain(condition), LOOSEST)
    }

    /// `pattern` with `terms` in the places of its `§`.
    fn filled<'t>(
        &mut self,
        pattern: &str,
        terms: impl IntoIterator<Item = &'t Term>,
        least: u8,
    ) -> fmt::Result {
        let mut terms = terms.into_iter();
        pattern.split('§').try_for_each(|words| match terms.next() {
            // A range is read without operators.
            Some(term) => self.after(words, term, if words.ends_with(": ") { ATOM } else { least }),
            None => self.0.write_str(words),
        })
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
