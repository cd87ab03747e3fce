//! The tokens of a text in the C family, and a place among them.

use logos::Logos;

use crate::base::limits::EXPRESSION_DEPTH;
use crate::program::code::Line;
use crate::sofl::syntax::{Expr, Form, Ident};
use crate::sofl::{Problem, Span};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip(r"\s+|//[^\r\n]*|/\*([^*]|\*+[^*/])*\*+/", allow_greedy = true))]
pub enum Token {
    #[regex(r"[\p{L}_][\p{L}\p{N}\p{M}_]*")]
    Word,
    /// With whatever letters follow, so that `1e3` is read or refused whole.
    #[regex(r"[0-9][0-9A-Za-z_.]*|[0-9][0-9.]*[eE][-+][0-9]+f?")]
    Number,
    #[regex(r#""([^"\\\n]|\\.)*"|'([^'\\\n]|\\.)*'"#)]
    Text,
    #[regex(r"===|!==|==|!=|<=|>=|&&|\|\||\+\+|--|(<<|>>|[-+*/%&|^])=?|->|::|[=<>!~?:;,.()\[\]{}]")]
    Sign,
    Unknown,
}

pub type Parsed<T> = Result<T, Problem>;

pub struct Parser<'t> {
    pub text: &'t str,
    pub tokens: Vec<(Token, Span)>,
    pub at: usize,
    nesting: usize,
    /// Whether it also reads what only C++ has.
    pub is_cpp: bool,
    /// Of the action, to name the variables that keep its conditions.
    pub id: &'t str,
    pub lines: Vec<Line>,
}

/// The words and signs of `text`, without its comments. A string is one of them.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    Token::lexer(text).spanned().filter_map(|(_, span)| text.get(span))
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, id: &'t str) -> Self {
        let tokens = Token::lexer(text).spanned();
        let tokens = tokens.map(|(token, span)| (token.unwrap_or(Token::Unknown), span)).collect();
        Self { text, tokens, at: 0, nesting: 0, is_cpp: false, id, lines: Vec::new() }
    }

    pub fn span_of(&self, at: usize) -> Span {
        self.tokens.get(at).map_or(self.text.len()..self.text.len(), |(_, span)| span.clone())
    }

    pub fn ahead(&self, count: usize) -> &'t str {
        self.text.get(self.span_of(self.at + count)).unwrap_or_default()
    }

    pub fn peek(&self) -> &'t str {
        self.ahead(0)
    }

    pub fn is_ahead(&self, count: usize, kind: Token) -> bool {
        self.tokens.get(self.at + count).is_some_and(|(token, _)| *token == kind)
    }

    /// From the token at `start` to the last one taken.
    pub fn since(&self, start: usize) -> Span {
        self.span_of(start).start..self.span_of(self.at.saturating_sub(1).max(start)).end
    }

    pub fn starts_line(&self) -> bool {
        let gap = self.span_of(self.at.saturating_sub(1)).end..self.span_of(self.at).start;
        self.text.get(gap).is_some_and(|gap| gap.contains(['\n', '\r']))
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        let found = self.peek() == sign;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.unexpected(&format!("`{sign}`"))) }
    }

    pub fn unexpected(&self, wanted: &str) -> Problem {
        let (span, found) = (self.span_of(self.at), crate::base::text::shortened(self.peek(), 40));
        let message = match found.as_str() {
            "" => format!("expected {wanted}, but the text ends"),
            _ => format!("expected {wanted}, found `{found}`"),
        };
        Problem::error(&span, message).help(match found.as_str() {
            _ if self.is_cpp => "write it more simply, or say in the glossary what it means",
            "=" => "in this language `=` assigns; write `==` to compare",
            _ => "of code, only assignments and `if` are read; say in the glossary what it means",
        })
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= EXPRESSION_DEPTH {
            return Err(crate::sofl::too_deep(&self.span_of(self.at)));
        }
        self.nesting += 1;
        let result = crate::base::deep(|| inner(self));
        self.nesting -= 1;
        result
    }

    pub fn node(&self, form: Form, parts: Vec<Expr>, start: usize) -> Parsed<Expr> {
        let expr = Expr::new(form, parts, self.since(start));
        if expr.depth > EXPRESSION_DEPTH {
            Err(crate::sofl::too_deep(&expr.span))
        } else {
            Ok(expr)
        }
    }

    pub fn name(&mut self) -> Parsed<Ident> {
        if !self.is_ahead(0, Token::Word) {
            return Err(self.unexpected("a name"));
        }
        let name = Ident { text: self.peek().to_owned(), span: self.span_of(self.at) };
        self.at += 1;
        Ok(name)
    }
}
