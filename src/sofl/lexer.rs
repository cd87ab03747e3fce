//! Text to tokens, with the spellings that people type or paste.

use logos::Logos;

use super::comments::{Place, prose_length};
use super::problem::Span;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{200B}\u{FEFF}\u{AD}]+")]
pub enum Kind {
    #[regex(r"[\p{L}_][\p{L}\p{N}\p{M}_]*")]
    Word,
    #[regex(r"[0-9]+(\.[0-9]+)?")]
    Number,
    #[regex(r#"["“”][^"“”\n]*["“”]"#)]
    Text,
    #[regex(r"['‘’][^\n]['‘’]")]
    Char,
    #[token("/*")]
    BlockComment,
    #[token("//")]
    LineComment,
    #[regex(r"[(（]")]
    Open,
    #[regex(r"[)）]")]
    Close,
    #[token("[")]
    OpenSquare,
    #[token("]")]
    CloseSquare,
    #[token("{")]
    OpenCurly,
    #[token("}")]
    CloseCurly,
    #[regex("[,，]")]
    Comma,
    #[regex("[;；]")]
    Semicolon,
    #[regex("[:：]")]
    Colon,
    #[token(".")]
    Dot,
    #[regex(r"\.\.\.|…")]
    Dots,
    #[regex("[~˜∼～]")]
    Tilde,
    #[token("#")]
    Hash,
    #[token("|")]
    Bar,
    #[token("||")]
    BarBar,
    #[token("&")]
    Amp,
    #[token("&&")]
    AmpAmp,
    #[regex("[!¬]")]
    Not,
    #[token("∧")]
    And,
    #[token("∨")]
    Or,
    #[regex("=>|==>|[⇒⟹]")]
    Implies,
    #[regex("<=>|[⇔↔⟺]")]
    Iff,
    #[regex("->|-->|[—–−]>|↦")]
    Arrow,
    /// An implication in a formula, and `->` in a map or `case`.
    #[token("→")]
    FancyArrow,
    #[regex("[=＝]")]
    Eq,
    #[token("==")]
    EqEq,
    #[regex("<>|!=|≠")]
    Ne,
    #[token("<")]
    Lt,
    #[regex("<=|[≤≦⩽]")]
    Le,
    #[token(">")]
    Gt,
    #[regex(">=|[≥≧⩾]")]
    Ge,
    #[regex(":=|[←≔]")]
    Assign,
    #[token("+=")]
    PlusAssign,
    #[regex("[-−–]=")]
    MinusAssign,
    #[token("+")]
    Plus,
    #[regex("[-−–‑]")]
    Minus,
    #[regex("[*×∗⋅]")]
    Star,
    #[token("**")]
    StarStar,
    #[regex("[/÷∕]")]
    Slash,
    #[token("∈")]
    In,
    #[token("∉")]
    NotIn,
    #[token("∀")]
    ForAll,
    #[token("∃")]
    Exists,
    #[token("•")]
    Spot,
    #[token("∅")]
    Empty,
    #[token("∪")]
    Union,
    #[token("∩")]
    Intersection,
    #[token("⊆")]
    Subset,
    /// `<gold>`
    Enum,
    /// A comment that is never closed.
    Unclosed,
    Unknown,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    pub starts_line: bool,
}

/// Words after which an operand comes, so that `<` opens an enumeration value.
const BEFORE_OPERAND: [&str; 16] = [
    "and", "or", "not", "if", "then", "else", "elseif", "in", "of", "case", "pre", "post", "inv",
    "inset", "notin", "assert",
];

pub fn tokens(text: &str) -> Vec<Token> {
    let mut lexer = Kind::lexer(text);
    let mut tokens: Vec<Token> = Vec::new();
    let (mut in_process, mut place, mut brackets) = (false, Place::BeforePost, 0usize);
    while let Some(kind) = lexer.next() {
        let (mut kind, rest) = (kind.unwrap_or(Kind::Unknown), lexer.remainder());
        match kind {
            Kind::LineComment | Kind::BlockComment => match comment_length(kind, rest) {
                Some(length) => {
                    lexer.bump(length);
                    continue;
                }
                None => {
                    lexer.bump(rest.len());
                    kind = Kind::Unclosed;
                }
            },
            Kind::Lt if expects_operand(tokens.last(), text) => {
                let end = rest.find(['<', '>', '\n']).filter(|&end| end > 0);
                if let Some(end) = end.filter(|&end| rest.as_bytes().get(end) == Some(&b'>')) {
                    lexer.bump(end + 1);
                    kind = Kind::Enum;
                }
            }
            Kind::Open => brackets += 1,
            Kind::Close => brackets = brackets.saturating_sub(1),
            Kind::Word => match lexer.slice().to_lowercase().as_str() {
                "end_process" | "end_function" => place = Place::AfterEnd,
                "process"
                    if tokens.last().is_some_and(|last| {
                        word_is(last, text, &["end"]) && last.span.end + 1 == lexer.span().start
                    }) =>
                {
                    place = Place::AfterEnd
                }
                "process" | "function" => {
                    (in_process, place, brackets) = (true, Place::BeforePost, 0)
                }
                "post" | "fsf" | "functional"
                    if brackets == 0 && !names_a_variable(tokens.last(), text, rest) =>
                {
                    place = Place::AfterPost
                }
                "module" | "type" | "var" => in_process = false,
                "comment" | "explicit"
                    if in_process
                        && brackets == 0
                        && !names_a_variable(tokens.last(), text, rest) =>
                {
                    lexer.bump(prose_length(rest, place));
                    continue;
                }
                _ => {}
            },
            _ => {}
        }
        let span = lexer.span();
        let gap = text.get(tokens.last().map_or(0, |last| last.span.end)..span.start);
        tokens.push(Token { kind, span, starts_line: gap.is_some_and(|gap| gap.contains('\n')) });
    }
    tokens
}

fn word_is(token: &Token, text: &str, words: &[&str]) -> bool {
    let word = text.get(token.span.clone()).unwrap_or_default();
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn expects_operand(last: Option<&Token>, text: &str) -> bool {
    use Kind::*;
    last.is_none_or(|last| match last.kind {
        Word => word_is(last, text, &BEFORE_OPERAND),
        Number | Text | Char | Enum | Close | CloseSquare | CloseCurly | Empty => false,
        _ => true,
    })
}

/// Whether a keyword here is a name. Taking it for the keyword could lose a condition in a comment.
fn names_a_variable(last: Option<&Token>, text: &str, rest: &str) -> bool {
    let typed = || {
        let next =
            rest.trim_start().strip_prefix(':').and_then(|rest| rest.split_whitespace().next());
        next.is_some_and(|word| super::words::is_type_word(word.trim_end_matches([',', ';'])))
    };
    match last {
        Some(last) if last.kind == Kind::Semicolon => false,
        Some(last) if word_is(last, text, &["rd", "wr", "wt"]) => true,
        _ => expects_operand(last, text) || typed(),
    }
}

pub fn comments(text: &str) -> Vec<Span> {
    let (mut lexer, mut found) = (Kind::lexer(text), Vec::new());
    while let Some(kind) = lexer.next() {
        let is_address = text.split_at(lexer.span().start).0.ends_with(':');
        if let (Ok(kind @ (Kind::LineComment | Kind::BlockComment)), false) = (kind, is_address) {
            let Some(length) = comment_length(kind, lexer.remainder()) else { break };
            lexer.bump(length);
            found.push(lexer.span());
        }
    }
    found
}

/// How much of `rest` belongs to the comment that `kind` opens, if it opens one that ends.
fn comment_length(kind: Kind, rest: &str) -> Option<usize> {
    match kind {
        Kind::LineComment => Some(rest.find('\n').unwrap_or(rest.len())),
        Kind::BlockComment => Some(rest.find("*/")? + 2),
        _ => None,
    }
}
