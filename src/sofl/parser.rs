//! The cursor over tokens that the expression, type and module grammars share.

use super::lexer::{Kind, Token, tokens};
use super::problem::{Problem, Span};
use super::syntax::{Expr, Ident, TypeExpr};
use crate::base::limits::EXPRESSION_DEPTH;
use crate::base::text::shortened;

pub type Parsed<T> = Result<T, Problem>;

/// What `&&` and `||` mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubled {
    /// `and` and `or`, as modellers type them.
    Connectives,
    /// `and` and `or`, but looser than every other operator, as in a specification.
    Loosest,
    /// They end the expression, as in an `FSF:`.
    Separators,
}

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    end: Token,
    pub at: usize,
    nesting: usize,
    pub doubled: Doubled,
    /// Whether `→` is `->` here, and no implication.
    pub arrow_maps: bool,
    /// Whether `in` ends a `let` here, and is no `inset`.
    pub in_let: bool,
    /// Whether `==` starts a function's value here, and is no `=`.
    pub before_value: bool,
    pub warnings: Vec<Problem>,
}

/// Words that continue or end an expression, and so cannot be a name.
pub const RESERVED: [&str; 23] = [
    "and",
    "or",
    "not",
    "if",
    "then",
    "else",
    "elseif",
    "let",
    "in",
    "case",
    "of",
    "end_case",
    "div",
    "rem",
    "mod",
    "inset",
    "notin",
    "true",
    "false",
    "nil",
    "end_process",
    "end_function",
    "end_module",
];

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, doubled: Doubled) -> Self {
        let last = text.trim_end().len();
        Self {
            text,
            tokens: tokens(text),
            end: Token { kind: Kind::End, span: last..last, starts_line: true },
            at: 0,
            nesting: 0,
            doubled,
            arrow_maps: false,
            in_let: false,
            before_value: false,
            warnings: Vec::new(),
        }
    }

    pub fn ahead(&self, count: usize) -> &Token {
        self.tokens.get(self.at + count).unwrap_or(&self.end)
    }

    pub fn kind(&self) -> Kind {
        self.ahead(0).kind
    }

    pub fn span(&self) -> Span {
        self.ahead(0).span.clone()
    }

    pub fn text_ahead(&self, count: usize) -> &'a str {
        self.text.get(self.ahead(count).span.clone()).unwrap_or_default()
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: usize) -> Span {
        let last = self.at.checked_sub(1).and_then(|at| self.tokens.get(at));
        start..last.map_or(start, |token| token.span.end.max(start))
    }

    /// Whether the tokens on either side of `span` are `(` and `)`.
    pub fn is_in_brackets(&self, span: &Span) -> bool {
        let from = |offset| self.tokens.partition_point(|token| token.span.start < offset);
        let kind = |at: usize| self.tokens.get(at).map(|token| token.kind);
        from(span.start).checked_sub(1).and_then(kind) == Some(Kind::Open)
            && kind(from(span.end)) == Some(Kind::Close)
    }

    pub fn take(&mut self) -> &'a str {
        let text = self.text_ahead(0);
        self.at = self.tokens.len().min(self.at + 1);
        text
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.take();
        }
        found
    }

    pub fn word_ahead(&self, count: usize, words: &[&str]) -> bool {
        let text = self.text_ahead(count);
        self.ahead(count).kind == Kind::Word && words.iter().any(|w| w.eq_ignore_ascii_case(text))
    }

    pub fn at_word(&self, words: &[&str]) -> bool {
        self.word_ahead(0, words)
    }

    pub fn eat_word(&mut self, words: &[&str]) -> bool {
        self.at_word(words) && self.eat(Kind::Word)
    }

    pub fn expect(&mut self, kind: Kind, wanted: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(&[word]) { Ok(()) } else { Err(self.unexpected(&format!("`{word}`"))) }
    }

    /// Whether `name` is sure not to have come up since the process began.
    pub fn is_new_to_process(&self, name: &str) -> bool {
        const NEAR: usize = 5_000;
        let earlier = self.tokens.get(..self.at).unwrap_or_default().iter().rev().take(NEAR);
        let found = earlier
            .filter_map(|token| self.text.get(token.span.clone()))
            .find(|word| *word == name || word.eq_ignore_ascii_case("process"));
        found.is_some_and(|word| word != name)
    }

    pub fn at_name(&self) -> bool {
        self.kind() == Kind::Word && !self.at_word(&RESERVED)
    }

    pub fn name(&mut self, wanted: &str) -> Parsed<Ident> {
        if !self.at_name() {
            return Err(self.unexpected(wanted));
        }
        let span = self.span();
        Ok(Ident { text: self.take().to_owned(), span })
    }

    /// `item`s with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= EXPRESSION_DEPTH {
            return Err(too_deep(&self.span()));
        }
        self.nesting += 1;
        let result = crate::base::deep(|| inner(self));
        self.nesting -= 1;
        result
    }

    pub fn unexpected(&self, wanted: &str) -> Problem {
        let (found, span) = (self.text_ahead(0), self.span());
        let problem = match self.kind() {
            Kind::End => Problem::error(&span, format!("expected {wanted}, but the text ends")),
            Kind::Unclosed => {
                return Problem::error(&span, "this comment is never closed")
                    .help("end it with `*/`");
            }
            _ => Problem::error(
                &span,
                format!("expected {wanted}, found `{}`", shortened(found, 40)),
            ),
        };
        let help = match found {
            "%" => "write `mod` for a remainder",
            "^" => "write `**` for a power",

            "|" => "write `or` between conditions",
            "?" => "write `if ... then ... else ...` for a choice",
            ":=" => "a condition compares with `=`; only an action assigns",
            "'" | "’" | "@" => {
                "write `~x` for the initial value of a store, and `x` for the final one"
            }
            "\"" | "“" | "”" => "close the string on the same line",

            "union" | "inter" | "diff" | "subset" | "conc" => "write it first, as in `union(s, t)`",
            "[" => "look up with no space before the bracket, as in `m(k)`",
            "," => "write `and` between conditions, and numbers without separators",
            _ => return problem,
        };
        problem.help(help)
    }

    /// Parses all of the remaining text.
    pub fn whole<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let parsed = part(self)?;
        self.expect(Kind::End, "an operator or the end of the text")?;
        Ok(parsed)
    }
}

pub fn too_deep(span: &Span) -> Problem {
    Problem::error(span, format!("the text is nested more than {EXPRESSION_DEPTH} levels deep"))
        .help("split it into smaller parts")
}

/// An expression as a modeller types it into a diagram.
pub fn parse_formula(text: &str) -> Parsed<Expr> {
    Parser::new(text, Doubled::Connectives).whole(Parser::expression)
}

pub fn parse_type(text: &str) -> Parsed<TypeExpr> {
    Parser::new(text, Doubled::Connectives).whole(Parser::type_expression)
}

/// Each name gets a copy, so nesting would multiply the text.
pub fn too_long_to_share(span: &Span) -> Problem {
    Problem::error(span, "this is too long to share between several names")
        .help("give it a name, or declare each variable on its own")
}
