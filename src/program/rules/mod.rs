//! Temporal rules: templates in FOAM's notation (TADL), and single rules about steps, states and values.

mod foam;
mod formula;
mod plain;
mod steps;
mod written;

use std::collections::BTreeSet;
use std::ops::Range;

use logos::Logos;

pub use self::formula::{Formula, Letter, Runs};
pub use self::steps::{BoundRule, Names};
pub use self::written::{Named, WrittenAtom, WrittenRule};
use crate::base::limits::FORMULA_PARTS;
use crate::base::text::{one_line, quoted};
use crate::base::{Diagnostic, Source};

/// What a file of rules says.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub templates: Vec<Template>,
    pub written: Vec<WrittenRule>,
    /// Whether the file does not list its tags.
    pub is_foam: bool,
}

/// A group of tags, and the rules that hold for each subject that they are used with.
#[derive(Clone, Debug)]
pub struct Template {
    pub tags: Vec<String>,
    pub rules: Vec<Rule>,
    pub is_built_in: bool,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub formula: Formula,
    pub text: String,
    pub message: String,
    /// The requirement's id before it.
    pub label: Option<String>,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip(r"\s+|(//|--|#[# \t])[^\n]*", allow_greedy = true))]
enum Token {
    #[regex(r"#?[\p{L}_][\p{L}\p{N}_]*")]
    Word,
    #[regex(r#"["“„][^"”“\n]*["”“]"#)]
    Message,
    #[regex(r"<->|<=>|->|=>|&&|\|\||[()\[\]!&|,:;~¬∧∨→↔]")]
    Sign,
    #[regex(r"[0-9]+[ \t]*:")]
    #[regex(r"[\p{L}\p{N}][\p{L}\p{N}_]*([-.][\p{L}\p{N}_]+)+[ \t]*:")]
    Label,
    #[regex(r#"(?i:in|queued)[ \t]*\(([^()"\n]|"[^"\n]*"|\([^()\n]*\))*\)"#)]
    #[token("{", written::to_closing_brace)]
    Atom,
}

struct Parser<'s> {
    source: &'s Source,
    /// The next one is last.
    tokens: Vec<(Token, Range<usize>)>,
    end: usize,
    tags: Vec<String>,
    /// Those of the rule at hand. In its formula they are numbered after the tags.
    atoms: Vec<WrittenAtom>,
    has_tag: bool,
    is_linear: bool,
    /// Whether the tags are not listed, but found in the formulas.
    is_foam: bool,
    depth: usize,
}

type Parsed = Result<Formula, Diagnostic>;

const FORM: &str = "a rule reads `\"Ship\" only after \"Charge\"` or `never in(Door.Open) and in(Lift.Moving)`; a template is a line `Annotations: open, close`, and rules such as `LTL G(open -> F close) \"message\"`";

fn form(is_foam: bool) -> &'static str {
    if is_foam { foam::FORM } else { FORM }
}

impl Template {
    pub fn built_in() -> Result<Vec<Self>, Diagnostic> {
        let all = Rules::parse(&Source::new("the built-in rules", include_str!("rules.tadl")))?;
        Ok(all.templates.into_iter().map(|own| Self { is_built_in: true, ..own }).collect())
    }

    /// The `given` groups, after each built-in one that none of them replaces by having the same tags.
    pub fn with_built_in(given: &[Self]) -> Result<Vec<Self>, Diagnostic> {
        let tags = |own: &Self| own.tags.iter().cloned().collect::<BTreeSet<_>>();
        let mut all = Self::built_in()?;
        // Words such as `delete` are common in users' own groups, with a meaning of their own.
        let gives_way = |own: &Self| own.tags.iter().any(|tag| tag == "delete" || tag == "exclude");
        all.retain(|own| {
            given.iter().map(tags).all(|other| {
                // A group that has no other tags means the same by them, and only adds rules.
                let is_rival = !other.is_disjoint(&tags(own)) && !other.is_subset(&tags(own));
                other != tags(own) && !(gives_way(own) && is_rival)
            })
        });
        all.extend_from_slice(given);
        Ok(all)
    }
}

/// With `hash_comments`, a `#` starts a comment even where it could start a tag.
fn lexed(text: &str, hash_comments: bool) -> Vec<(Result<Token, ()>, Range<usize>)> {
    let (mut lexer, mut tokens) = (Token::lexer(text), Vec::new());
    while let Some(token) = lexer.next() {
        if hash_comments && lexer.slice().starts_with('#') {
            lexer.bump(lexer.remainder().lines().next().map_or(0, str::len));
        } else {
            tokens.push((token, lexer.span()));
        }
    }
    tokens
}

impl Rules {
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        let as_foam = lexed(&source.text, true);
        let is_foam = foam::is_foam(source, &as_foam);
        let token = |(token, span): (Result<Token, ()>, Range<usize>)| {
            Ok((
                token.map_err(|()| {
                    source.at(&span, "this has no meaning in a rule").help(form(is_foam))
                })?,
                span,
            ))
        };
        let tokens = if is_foam { as_foam } else { lexed(&source.text, false) };
        let mut tokens = tokens.into_iter().map(token).collect::<Result<Vec<_>, Diagnostic>>()?;
        tokens.reverse();
        let mut parser = Parser {
            source,
            tokens,
            end: 0,
            tags: Vec::new(),
            atoms: Vec::new(),
            has_tag: false,
            is_linear: true,
            is_foam,
            depth: 0,
        };
        if is_foam {
            return parser.foam();
        }
        let mut rules = Self::default();
        loop {
            if parser.peek().eq_ignore_ascii_case("Annotations") {
                parser.template(&mut rules)?;
            } else {
                rules.written.push(parser.written()?);
            }
            parser.eat(&[";"]);
            if parser.tokens.is_empty() {
                return Ok(rules);
            }
        }
    }
}

impl<'s> Parser<'s> {
    fn span(&self) -> Range<usize> {
        self.tokens.last().map_or(self.end..self.end, |(_, span)| span.clone())
    }

    fn peek(&self) -> &'s str {
        self.source.text.get(self.span()).unwrap_or_default()
    }

    fn take(&mut self) -> &'s str {
        let text = self.peek();
        self.end = self.span().end;
        self.tokens.pop();
        text
    }

    fn take_kind(&mut self, kind: Token, what: &str) -> Result<&'s str, Diagnostic> {
        if self.tokens.last().is_some_and(|(next, _)| *next == kind) {
            Ok(self.take())
        } else {
            Err(self.expected(what))
        }
    }

    /// Takes one of `spellings`, unless it is the name of a tag.
    fn eat(&mut self, spellings: &[&str]) -> bool {
        let found = spellings.iter().any(|word| self.peek().eq_ignore_ascii_case(word))
            && !self.tags.iter().any(|tag| tag == self.peek());
        found.then(|| self.take()).is_some()
    }

    fn expected(&self, what: &str) -> Diagnostic {
        self.source.at(&self.span(), format!("expected {what}")).help(form(self.is_foam))
    }

    fn template(&mut self, all: &mut Rules) -> Result<(), Diagnostic> {
        if !(self.eat(&["Annotations"]) && self.eat(&[":"])) {
            return Err(self.expected("`Annotations:`, `LTL` or `CTL`"));
        }
        while self.tags.is_empty() || self.eat(&[","]) {
            if self.tags.len() == Letter::BITS as usize {
                return Err(self
                    .source
                    .at(&self.span(), "a template has at most 64 tags")
                    .help("split it"));
            }
            let tag = self.take_kind(Token::Word, "the name of a tag")?;
            self.tags.push(tag.trim_start_matches('#').to_lowercase());
        }
        let rules = self.rules(all)?;
        all.templates.push(Template {
            tags: std::mem::take(&mut self.tags),
            rules,
            is_built_in: false,
        });
        Ok(())
    }

    /// The rules of a group. The single rules that stand among them go to `all`.
    fn rules(&mut self, all: &mut Rules) -> Result<Vec<Rule>, Diagnostic> {
        let mut rules = Vec::new();
        loop {
            self.eat(&[";"]);
            let heading = self.heading();
            let label = self.is_at_labelled_formula().then(|| self.label()).flatten();
            self.is_linear = self.eat(&["LTL"]);
            if !self.is_linear && !self.eat(&["CTL"]) {
                return if rules.is_empty() {
                    Err(self.expected("`LTL` or `CTL`"))
                } else {
                    Ok(rules)
                };
            }
            let start = self.span().start;
            self.has_tag = false;
            let formula = self.formula(0)?;
            if !self.atoms.is_empty() || self.is_foam && !self.has_tag {
                all.written.push(self.finished(label, start, formula)?);
                continue;
            }
            let text = one_line(self.source.text.get(start..self.end).unwrap_or_default());
            let message = if self.is_at_message() || heading.is_none() && !self.is_foam {
                unquoted(self.take_kind(Token::Message, "the rule's message, in quotes")?)
                    .to_owned()
            } else {
                heading.unwrap_or_else(|| text.clone())
            };
            rules.push(Rule { formula, text, message, label });
        }
    }

    fn limited(&self, size: usize) -> Result<(), Diagnostic> {
        let error = || {
            self.source
                .at(&self.span(), format!("the formula has more than {FORMULA_PARTS} parts"))
                .help("split it into several rules")
        };
        if size > FORMULA_PARTS { Err(error()) } else { Ok(()) }
    }

    /// A formula whose operators bind at least as tightly as `level`.
    fn formula(&mut self, level: usize) -> Parsed {
        const LEVELS: [&[&str]; 5] = [
            &["<->", "<=>", "↔"],
            &["->", "=>", "→", "implies"],
            &["|", "||", "∨", "or"],
            &["&", "&&", "∧", "and"],
            &["U", "W", "R", "V"],
        ];
        self.depth += 1;
        self.limited(self.depth)?;
        let formula = match LEVELS.get(level) {
            None => crate::base::deep(|| self.unary())?,
            Some(spellings) => {
                let (left, sign, span) = (self.formula(level + 1)?, self.peek(), self.span());
                let is_eaten = (level < 4 || self.is_linear) && self.eat(spellings);
                match is_eaten.then(|| self.formula(level)).transpose()? {
                    None if level == 4 && !self.is_at_label() && self.eat(&["S", "T"]) => {
                        let right = self.formula(5)?;
                        self.past(&span, binary(sign, Runs::This, left, right))?
                    }
                    None => left,
                    Some(right) if level == 0 => {
                        left.clone().implies(right.clone()).and(right.implies(left))
                    }
                    Some(right) if level == 1 => left.implies(right),
                    Some(right) if level == 2 => left.negated().implies(right),
                    Some(right) if level == 3 => left.and(right),
                    Some(right) => binary(sign, Runs::This, left, right),
                }
            }
        };
        self.depth -= 1;
        self.limited(formula.size()).map(|()| formula)
    }

    /// `formula`, whose outermost operator is a past one and stands at `span`.
    fn past(&self, span: &Range<usize>, formula: Formula) -> Parsed {
        if !formula.has_future() {
            return Ok(formula);
        }
        let error = self.source.at(span, "a past operator cannot have a future one inside it");
        Err(error.help("put the future operator outside, as in `G(use -> O create)`"))
    }

    fn closed<T>(&mut self, inside: T) -> Result<T, Diagnostic> {
        if self.eat(&[")", "]"]) { Ok(inside) } else { Err(self.expected("a closing bracket")) }
    }

    fn unary(&mut self) -> Parsed {
        if self.eat(&["!", "~", "¬", "not"]) {
            return Ok(self.formula(5)?.negated());
        } else if self.eat(&["(", "["]) {
            let inside = self.formula(0)?;
            return self.closed(inside);
        } else if self.eat(&["true"]) {
            return Ok(Formula::True);
        } else if self.eat(&["false"]) {
            return Ok(Formula::True.negated());
        }
        if let Some(atom) = self.atom()? {
            return Ok(atom);
        }
        let span = self.span();
        let wanted = if self.tags.is_empty() && !self.is_foam {
            written::ATOMS
        } else {
            "a tag or an operator"
        };
        let word = self.take_kind(Token::Word, wanted)?;
        let upper = word.to_uppercase();
        let (runs, operators) = match upper.split_at_checked(1) {
            Some(("A", rest)) => (Runs::All, rest),
            Some(("E", rest)) => (Runs::Some, rest),
            _ => (Runs::This, upper.as_str()),
        };
        let is_past = ["Y", "Z", "O", "H"].contains(&upper.as_str());
        let is_operator = is_past
            || operators.chars().all(|c| "GFX".contains(c))
                && operators.len() <= if runs == Runs::This { 3 } else { 1 };
        let tag =
            self.tags.iter().position(|tag| *tag == word.trim_start_matches('#').to_lowercase());
        // A tag `a` and the quantifier `A` differ only in case.
        let may_be_tag =
            !is_operator || word != upper || is_past && !self.is_foam && !self.is_applied(true);
        if self.is_foam && may_be_tag && !(is_operator && self.is_applied(false)) {
            return self.new_tag(word, &span);
        } else if let Some(tag) = tag.filter(|_| may_be_tag && !self.is_foam) {
            self.has_tag = true;
            return Ok(Formula::Tag(tag));
        } else if !is_operator && self.tags.is_empty() {
            let message = format!("expected {wanted}, found `{word}`");
            return Err(self.source.at(&span, message).help(FORM));
        } else if !is_operator {
            return Err(self
                .source
                .at(&span, format!("`{word}` is no tag of this template"))
                .help(format!("its tags are {}", quoted(&self.tags))));
        } else if is_past {
            let inner = self.formula(5)?;
            return self.past(&span, looking_back(&upper, inner));
        } else if self.is_linear != (runs == Runs::This) {
            let help = if self.is_linear {
                "leave out `A` and `E`, or write `CTL`"
            } else {
                "put `A` or `E` before it, or write `LTL`"
            };
            return Err(self
                .source
                .at(&span, format!("`{word}` is an operator of the other logic"))
                .help(help));
        } else if operators.is_empty() {
            let left = if self.eat(&["(", "["]) {
                self.formula(0)?
            } else {
                return Err(self.expected("`[`"));
            };
            let sign = self.peek();
            let right = if self.eat(&["U", "W", "R", "V"]) {
                self.formula(0)?
            } else {
                return Err(self.expected("`U`, `W` or `R`"));
            };
            return self.closed(binary(sign, runs, left, right));
        }
        Ok(operators.chars().rfold(self.formula(5)?, |inner, operator| match operator {
            'X' => Formula::Next(runs, inner.into()),
            'F' => Formula::True.until(runs, inner),
            _ => Formula::True.negated().releases(runs, inner),
        }))
    }
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '“', '”', '„'])
}

fn looking_back(operator: &str, inner: Formula) -> Formula {
    match operator {
        "Y" => Formula::Previous(inner.into()),
        "Z" => looking_back("Y", inner.negated()).negated(),
        "O" => Formula::Since(Formula::True.into(), inner.into()),
        _ => looking_back("O", inner.negated()).negated(),
    }
}

fn binary(sign: &str, runs: Runs, left: Formula, right: Formula) -> Formula {
    match sign {
        "U" | "u" => left.until(runs, right),
        "W" | "w" => right.clone().releases(runs, left.negated().implies(right)),
        "S" | "s" => Formula::Since(left.into(), right.into()),
        "T" | "t" => binary("S", runs, left.negated(), right.negated()).negated(),
        _ => left.releases(runs, right),
    }
}
