//! Expressions. What only C++ has is a name with parts: its sign, with the operands.
//!
//! Those are the assignments, the operators on bits, `x++` and `++x`, `*x`, `&x`, `~x`, `,`, `()` for
//! a call, `{}` for a list, `new`, `sizeof`, and `cast` with the type's name before the value.

use num_bigint::BigInt;
use num_traits::Num;

use super::tokens::{Parsed, Parser, Token};
use crate::base::limits::NUMBER_DIGITS;
use crate::logic::{Op, Value, number};
use crate::sofl::syntax::{Expr, Form};
use crate::sofl::{Problem, parse_formula};

/// From the loosest to the tightest. Those without an operator are read only in C++.
const LEVELS: [&[(&str, Option<Op>)]; 10] = [
    &[("||", Some(Op::Or))],
    &[("&&", Some(Op::And))],
    &[("|", None)],
    &[("^", None)],
    &[("&", None)],
    &[("==", Some(Op::Eq)), ("===", Some(Op::Eq)), ("!=", Some(Op::Ne)), ("!==", Some(Op::Ne))],
    &[("<", Some(Op::Lt)), ("<=", Some(Op::Le)), (">", Some(Op::Gt)), (">=", Some(Op::Ge))],
    &[("<<", None), (">>", None)],
    &[("+", Some(Op::Add)), ("-", Some(Op::Sub))],
    &[("*", Some(Op::Mul)), ("/", Some(Op::Divide)), ("%", Some(Op::Mod))],
];

const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

const BUILT_IN: [&str; 10] =
    ["unsigned", "signed", "short", "long", "int", "char", "bool", "float", "double", "void"];

/// The arithmetic of a sign such as `+=` or `--`.
pub fn updating(sign: &str) -> Option<Op> {
    let mut arithmetic = LEVELS.iter().skip(8).flat_map(|level| *level);
    let is_it = |own: &str| sign.strip_prefix(own).is_some_and(|rest| rest == "=" || rest == own);
    arithmetic.find(|(own, _)| is_it(own))?.1
}

fn signed(sign: &str) -> Form {
    Form::Name(sign.to_owned())
}

/// A number with a point or an exponent.
fn real(text: &str) -> Option<Form> {
    let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let Form::Literal(Value::Number(value)) =
        parse_formula(digits.trim_end_matches('.')).ok()?.form
    else {
        return None;
    };
    let scale = number(10).pow(exponent.parse::<i8>().ok()?.into());
    Some(Form::Literal(Value::Number(value * scale)))
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|this| {
            let (start, first) = (this.at, this.binary(0)?);
            if let Some(sign) = ASSIGNMENTS.into_iter().find(|sign| this.is_cpp && this.eat(sign)) {
                let value = this.expression()?;
                return this.node(signed(sign), vec![first, value], start);
            } else if !this.eat("?") {
                return Ok(first);
            }
            let then = this.expression()?;
            this.expect(":")?;
            let otherwise = this.expression()?;
            this.node(Form::Op(Op::If), vec![first, then, otherwise], start)
        })
    }

    /// Expressions with commas between them.
    pub fn sequence(&mut self) -> Parsed<Expr> {
        let (start, mut expr) = (self.at, self.expression()?);
        while self.eat(",") {
            let next = self.expression()?;
            expr = self.node(signed(","), vec![expr, next], start)?;
        }
        Ok(expr)
    }

    /// With the operators of level `loosest` and tighter ones.
    fn binary(&mut self, loosest: usize) -> Parsed<Expr> {
        let (start, mut left, mut previous) = (self.at, self.prefixed()?, None);
        loop {
            let sign = self.peek();
            let found = LEVELS.iter().enumerate().skip(loosest).find_map(|(level, signs)| {
                signs.iter().find(|(own, _)| *own == sign).map(|&(_, op)| (level, op))
            });
            let Some((level, op)) = found.filter(|(_, op)| op.is_some() || self.is_cpp) else {
                return Ok(left);
            };
            if previous.replace(level) == Some(level) && op.and_then(Op::negated).is_some() {
                let message = "these comparisons cannot be chained";
                return Err(Problem::error(&self.span_of(self.at), message)
                    .help("put `&&` between them, or add brackets"));
            }
            self.at += 1;
            let right = self.binary(level + 1)?;
            left =
                self.node(op.map_or_else(|| signed(sign), Form::Op), vec![left, right], start)?;
        }
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let form = match self.peek() {
            "!" => Form::Op(Op::Not),
            "-" => Form::Op(Op::Neg),
            _ if !self.is_cpp => return self.postfixed(),
            sign @ ("++" | "--" | "*" | "&" | "~" | "+") => signed(&format!("{sign}x")),
            "(" if let Some(ty) = self.cast() => {
                let value = self.nested(Self::prefixed)?;
                return self.converted(&ty, value, start);
            }
            "new" => return self.allocation(),
            _ => return self.postfixed(),
        };
        self.at += 1;
        let operand = self.nested(Self::prefixed)?;
        self.node(form, vec![operand], start)
    }

    fn converted(&self, ty: &str, value: Expr, start: usize) -> Parsed<Expr> {
        let ty = self.node(signed(ty), Vec::new(), start)?;
        self.node(signed("cast"), vec![ty, value], start)
    }

    /// Takes a type in brackets, if it can be nothing else.
    fn cast(&mut self) -> Option<String> {
        let start = self.at;
        self.at += 1;
        let ty = self.type_name().filter(|ty| {
            let is_plain =
                ty.ends_with(['*', '&']) || ty.split(' ').all(|it| BUILT_IN.contains(&it));
            let has_operand = [Token::Word, Token::Number].iter().any(|&it| self.is_ahead(1, it));
            self.peek() == ")" && (is_plain || has_operand)
        });
        self.at = if ty.is_some() { self.at + 1 } else { start };
        ty
    }

    fn allocation(&mut self) -> Parsed<Expr> {
        let start = self.at;
        self.at += 1;
        let ty = self.type_name().ok_or_else(|| self.unexpected("a type"))?;
        let mut parts = vec![self.node(signed(&ty), Vec::new(), start)?];
        if let Some((_, close)) = [("(", ")"), ("[", "]")].into_iter().find(|it| self.eat(it.0)) {
            parts.extend(self.list(close)?);
        }
        self.node(signed("new"), parts, start)
    }

    /// Takes a type, if one stands here. It is given without `const`, namespaces of the standard, or template arguments.
    pub fn type_name(&mut self) -> Option<String> {
        let mut words = Vec::new();
        while self.is_ahead(0, Token::Word) {
            let word = self.peek();
            if BUILT_IN.contains(&word) {
                words.push(word.to_owned());
            } else if !matches!(word, "const" | "constexpr" | "volatile" | "struct" | "enum") {
                if !words.is_empty() {
                    break;
                }
                words.push(self.qualified_name().ok()?);
                self.template_arguments()?;
                continue;
            }
            self.at += 1;
        }
        let mut name = words.join(" ");
        while !words.is_empty() && matches!(self.peek(), "*" | "&" | "const") {
            name += self.peek().trim_start_matches("const");
            self.at += 1;
        }
        (!words.is_empty()).then_some(name)
    }

    fn template_arguments(&mut self) -> Option<()> {
        let mut depth = usize::from(self.eat("<"));
        while depth > 0 {
            depth = match self.peek() {
                "<" => depth + 1,
                ">" => depth - 1,
                ">>" => depth.checked_sub(2)?,
                "," | "::" | "*" => depth,
                _ if self.is_ahead(0, Token::Word) || self.is_ahead(0, Token::Number) => depth,
                _ => return None,
            };
            self.at += 1;
        }
        Some(())
    }

    fn qualified_name(&mut self) -> Parsed<String> {
        let mut name = self.name()?.text;
        while self.eat("::") {
            let inner = self.name()?.text;
            name = if name == "std" { inner } else { format!("{name}::{inner}") };
        }
        Ok(name)
    }

    /// The expressions up to `close`.
    pub fn list(&mut self, close: &str) -> Parsed<Vec<Expr>> {
        let mut parts = Vec::new();
        while !self.eat(close) {
            if !parts.is_empty() {
                self.expect(",")?;
            }
            parts.push(self.expression()?);
        }
        Ok(parts)
    }

    pub fn postfixed(&mut self) -> Parsed<Expr> {
        let (start, mut expr) = (self.at, self.primary()?);
        loop {
            expr = if self.eat(".") || self.is_cpp && self.eat("->") {
                let field = self.name()?;
                self.node(Form::Field(field), vec![expr], start)?
            } else if self.eat("[") {
                let key = self.expression()?;
                self.expect("]")?;
                self.node(Form::Apply, vec![expr, key], start)?
            } else if self.eat("(") {
                let parts = [expr].into_iter().chain(self.list(")")?).collect();
                self.node(if self.is_cpp { signed("()") } else { Form::Apply }, parts, start)?
            } else if let Some(sign) = ["++", "--"].iter().find(|it| self.is_cpp && self.eat(it)) {
                self.node(signed(&format!("x{sign}")), vec![expr], start)?
            } else {
                return Ok(expr);
            };
        }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let (start, text) = (self.at, self.peek());
        if self.eat("(") {
            let inner = if self.is_cpp { self.sequence() } else { self.expression() }?;
            self.expect(")")?;
            return Ok(inner);
        } else if self.is_ahead(0, Token::Number) {
            return self.number();
        } else if self.is_cpp && !matches!(text, "true" | "false") {
            return self.primary_in_cpp();
        }
        let form = if self.is_ahead(0, Token::Text) && !text.contains('\\') {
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

    fn primary_in_cpp(&mut self) -> Parsed<Expr> {
        let (start, text) = (self.at, self.peek());
        let (form, parts) = if self.is_ahead(0, Token::Text) {
            (self.quoted()?, Vec::new())
        } else if self.eat("{") {
            let list = self.node(signed("list"), Vec::new(), start)?;
            (signed("{}"), [list].into_iter().chain(self.list("}")?).collect())
        } else if text.ends_with("_cast") && self.ahead(1) == "<" {
            self.at += 2;
            let ty = self.type_name().ok_or_else(|| self.unexpected("a type"))?;
            self.expect(">")?;
            let value = self.nested(Self::primary)?;
            return self.converted(&ty, value, start);
        } else if self.eat("sizeof") {
            let ty = self.cast().map(|ty| self.node(signed(&ty), Vec::new(), start));
            (signed("sizeof"), vec![ty.unwrap_or_else(|| self.nested(Self::prefixed))?])
        } else if self.eat("::") || self.is_ahead(0, Token::Word) {
            (Form::Name(self.qualified_name()?), Vec::new())
        } else {
            return Err(self.unexpected("an expression"));
        };
        self.node(form, parts, start)
    }

    /// A character, or strings in a row. A string keeps its escapes as they are written.
    fn quoted(&mut self) -> Parsed<Form> {
        let inside = |text: &str| text.get(1..text.len() - 1).unwrap_or_default().to_owned();
        if self.peek().starts_with('\'') {
            let letter = match inside(self.peek()).as_str() {
                "\\n" => Some('\n'),
                "\\r" => Some('\r'),
                "\\t" => Some('\t'),
                "\\0" => Some('\0'),
                quoted @ ("\\\\" | "\\'" | "\\\"") => quoted.chars().last(),
                plain => plain.parse().ok().filter(char::is_ascii),
            };
            let letter = letter.ok_or_else(|| self.unexpected("one plain character"))?;
            self.at += 1;
            return Ok(Form::Char(letter));
        }
        let mut text = String::new();
        while self.is_ahead(0, Token::Text) {
            text += &inside(self.peek());
            self.at += 1;
        }
        Ok(Form::Text(text))
    }

    fn number(&mut self) -> Parsed<Expr> {
        let (start, written) = (self.at, self.peek().to_lowercase());
        let text = if self.is_cpp { written.trim_end_matches(['u', 'l']) } else { &written };
        let whole = |digits: &str, radix| {
            let is_plain = digits.len() <= NUMBER_DIGITS && !digits.contains('_');
            let whole = BigInt::from_str_radix(digits, radix).ok().filter(|_| is_plain);
            whole.map(|whole| Form::Literal(Value::Number(number(whole))))
        };
        let decimal = |text| parse_formula(text).ok().map(|expr| expr.form);
        let is_real = self.is_cpp && text.contains(['.', 'e']) && !text.starts_with("0x");
        let form = match text.split_at_checked(2) {
            Some(("0x", digits)) => whole(digits, 16),
            Some(("0b", digits)) => whole(digits, 2),
            _ if is_real => real(text.trim_end_matches('f')),
            // A leading 0 makes a number octal, but not in every language.
            Some((first, _)) if first.starts_with('0') && first != "0." => {
                whole(text, 8).filter(|_| self.is_cpp)
            }
            _ => decimal(text),
        };
        let form = form.ok_or_else(|| self.unexpected("a number in decimal digits"))?;
        self.at += 1;
        let literal = self.node(form, Vec::new(), start)?;
        if is_real { self.converted("double", literal, start) } else { Ok(literal) }
    }
}
