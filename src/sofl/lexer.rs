//! Text to tokens, with the spellings that people type or paste.

use logos::Logos;

use super::Span;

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
    let (mut in_process, mut brackets) = (false, 0usize);
    while let Some(kind) = lexer.next() {
        let (mut kind, rest) = (kind.unwrap_or(Kind::Unknown), lexer.remainder());
        match kind {
            Kind::LineComment => {
                lexer.bump(rest.find('\n').unwrap_or(rest.len()));
                continue;
            }
            Kind::BlockComment => match rest.find("*/") {
                Some(end) => {
                    lexer.bump(end + 2);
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
                "process" | "function" => (in_process, brackets) = (true, 0),
                "module" | "type" | "var" => in_process = false,
                "comment" | "explicit"
                    if in_process
                        && brackets == 0
                        && !names_a_variable(tokens.last(), text, rest) =>
                {
                    lexer.bump(prose_length(rest));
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

/// Whether a `comment` here is a variable. Skipping from there would lose part of a condition.
fn names_a_variable(last: Option<&Token>, text: &str, rest: &str) -> bool {
    let typed = || {
        let next =
            rest.trim_start().strip_prefix(':').and_then(|rest| rest.split_whitespace().next());
        next.is_some_and(|word| super::types::is_type_word(word.trim_end_matches([',', ';'])))
    };
    match last {
        Some(last) if last.kind == Kind::Semicolon => false,
        Some(last) if word_is(last, text, &["rd", "wr", "wt"]) => true,
        _ => expects_operand(last, text) || typed(),
    }
}

/// The length of the raw text that precedes the keyword which ends a process or function.
fn prose_length(rest: &str) -> usize {
    let starts = |text: &str, word: &str| {
        text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let ends = |tail: &str| {
        ["end_process", "end process", "end_function"].iter().any(|end| starts(tail, end))
    };
    // What follows a comment must not be lost, so a line that starts another part ends it too.
    let opens_part = |tail: &str| {
        let line = tail.strip_prefix('\n').map(str::trim_start).unwrap_or_default();
        let header = line.lines().next().is_some_and(|first| first.contains('('));
        ["pre ", "pre:", "pre\n", "post ", "post:", "post\n", "FSF", "end_module"]
            .iter()
            .any(|part| line.starts_with(part))
            || line.starts_with("process ") && header
    };
    let mut tails = rest.char_indices().map(|(at, _)| (at, rest.split_at(at).1));
    tails.find(|(_, tail)| ends(tail) || opens_part(tail)).map_or(rest.len(), |(at, _)| at)
}
