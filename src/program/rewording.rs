//! Texts that differ a little from a condition or an action, and keep the modeller's spelling.
//!
//! They are only proposals: one counts for something once the edited model has been understood.

use std::ops::Range;

use super::sites::{Site, Wording};
use super::tags::tags_in;
use crate::logic::{Number, OrderedSet, Term, Type, number};
use crate::sofl::lexer::{Kind, tokens};
use crate::sofl::statement::pieces;

/// How far a new text is from the old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    /// An operator or a number for the one next to it, or a condition for its opposite.
    Slip,
    /// Any other operator, constant or variable.
    Word,
    /// A whole condition or value.
    Formula,
}

/// What a new text may be made of.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    pub variables: Vec<(String, Type)>,
    pub numbers: OrderedSet<Number>,
    /// By how much a number may be off.
    pub offsets: OrderedSet<Number>,
    pub conditions: OrderedSet<String>,
    /// Each with the variable that it is for, or with none if it may be for any.
    pub values: OrderedSet<(Option<String>, String)>,
}

/// Each sign in SOFL and in C, with the one that is next to it and its opposite.
const COMPARISONS: [(Kind, [&str; 2], [usize; 2]); 6] = [
    (Kind::Lt, ["<", "<"], [1, 3]),
    (Kind::Le, ["<=", "<="], [0, 2]),
    (Kind::Gt, [">", ">"], [3, 1]),
    (Kind::Ge, [">=", ">="], [2, 0]),
    (Kind::Eq, ["=", "=="], [5, 5]),
    (Kind::Ne, ["<>", "!="], [4, 4]),
];
const ARITHMETIC: [&str; 6] = ["+", "-", "*", "/", "div", "mod"];

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Comparison(usize),
    Arithmetic,
    And,
    Or,
    Not,
    Truth(bool),
    Number,
    Name,
    Other(Kind),
}

struct Piece {
    sort: Sort,
    span: Range<usize>,
}

/// One assignment of an action.
struct Assignment {
    whole: Range<usize>,
    target: Range<usize>,
    sign: Range<usize>,
    value: Range<usize>,
}

/// The core of a site, and what it could be instead.
struct Rewording<'a> {
    text: &'a str,
    pieces: Vec<Piece>,
    is_code: bool,
    vocabulary: &'a Vocabulary,
    found: OrderedSet<String>,
}

impl Site {
    /// The cores at this `distance` from its own. Assertions and tags stay, since they state what is checked.
    pub fn reworded(&self, distance: Distance, vocabulary: &Vocabulary) -> Vec<String> {
        let mut this = Rewording::new(self.core(), self.is_code, vocabulary);
        match self.wording {
            Wording::Guard | Wording::Question => this.condition(distance, self.wording),
            Wording::Label if distance == Distance::Formula => this.label(),
            Wording::Statements => {
                this.assignments().iter().for_each(|own| this.assignment(own, distance))
            }
            Wording::Label | Wording::Prose => {}
        }
        let keeps_tags = |new: &String| tags_in(new).eq(tags_in(self.core()));
        this.found.into_iter().filter(|new| new != self.core() && keeps_tags(new)).collect()
    }

    /// The opposite of `condition`, spelt as this text is.
    pub fn opposite(&self, condition: &str) -> String {
        Rewording::new(condition, self.is_code, &Vocabulary::default()).opposite()
    }

    /// Its assignments, as they are written.
    pub fn assignments(&self) -> Vec<&str> {
        let all = Rewording::new(self.core(), self.is_code, &Vocabulary::default()).assignments();
        all.into_iter().filter_map(|own| self.core().get(own.whole)).collect()
    }

    /// Whether all that it does is to assign.
    pub fn only_assigns(&self) -> bool {
        self.wording == Wording::Statements && self.assignments().len() == pieces(self.core()).len()
    }
}

fn sort_of(kind: Kind, text: &str) -> Sort {
    let kind = if kind == Kind::EqEq { Kind::Eq } else { kind };
    if let Some(at) = COMPARISONS.iter().position(|(own, ..)| *own == kind) {
        return Sort::Comparison(at);
    }
    match (kind, text.to_lowercase().as_str()) {
        (Kind::Plus | Kind::Minus | Kind::Star | Kind::Slash, _) | (_, "div" | "mod" | "%") => {
            Sort::Arithmetic
        }
        (Kind::And | Kind::AmpAmp, _) | (_, "and") => Sort::And,
        (Kind::Or | Kind::BarBar, _) | (_, "or") => Sort::Or,
        (Kind::Not, _) | (_, "not") => Sort::Not,
        (_, truth @ ("true" | "false")) => Sort::Truth(truth == "true"),
        (Kind::Number, _) => Sort::Number,
        (Kind::Word | Kind::Enum, _) => Sort::Name,
        _ => Sort::Other(kind),
    }
}

fn number_in(text: &str) -> Option<Number> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    format!("{whole}{fraction}/1{}", "0".repeat(fraction.len())).parse().ok()
}

fn written(number: &Number) -> String {
    let text = Term::number(number.clone()).to_string();
    if text.contains(['-', '/']) { format!("({text})") } else { text }
}

impl<'a> Rewording<'a> {
    fn new(text: &'a str, is_code: bool, vocabulary: &'a Vocabulary) -> Self {
        let tokens = tokens(text).into_iter().filter(|token| token.kind != Kind::End);
        let pieces = tokens.filter_map(|token| {
            Some(Piece {
                sort: sort_of(token.kind, text.get(token.span.clone())?),
                span: token.span,
            })
        });
        let is_code = is_code || ["==", "!=", "&&", "||"].iter().any(|sign| text.contains(sign));
        Self { text, pieces: pieces.collect(), is_code, vocabulary, found: OrderedSet::default() }
    }

    fn at(&self, span: &Range<usize>) -> &'a str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    fn with(&self, span: &Range<usize>, new: &str) -> String {
        format!("{}{new}{}", self.text.split_at(span.start).0, self.text.split_at(span.end).1)
    }

    fn put(&mut self, span: &Range<usize>, new: &str) {
        self.found.insert(self.with(span, new).trim().to_owned());
    }

    fn spelt(&self, [sofl, code]: [&'static str; 2]) -> &'static str {
        if self.is_code { code } else { sofl }
    }

    fn comparison(&self, at: usize) -> &'static str {
        COMPARISONS.get(at).map_or("", |(_, signs, _)| self.spelt(*signs))
    }

    fn opposite(&self) -> String {
        let decides = |piece: &&Piece| {
            !matches!(
                piece.sort,
                Sort::Arithmetic | Sort::Number | Sort::Other(Kind::Open | Kind::Close | Kind::Dot)
            ) && (piece.sort != Sort::Name || self.at(&piece.span) == "if")
        };
        let not = self.spelt(["not ", "!"]);
        match self.pieces.iter().filter(decides).collect::<Vec<_>>().as_slice() {
            [Piece { sort: Sort::Comparison(at), span }] => {
                self.with(span, self.comparison(COMPARISONS.get(*at).map_or(0, |own| own.2[1])))
            }
            [Piece { sort: Sort::Not, span }] => self.with(span, "").trim().to_owned(),
            [] if self.pieces.len() == 1 => format!("{not}{}", self.text),
            _ => format!("{not}({})", self.text),
        }
    }

    /// Changes one word or sign `within` the text.
    fn words(&mut self, within: &Range<usize>, distance: Distance) {
        let inside = self.pieces.iter().filter(|piece| within.contains(&piece.span.start));
        let mut changes = Vec::new();
        for piece in inside {
            let others = match distance {
                Distance::Slip => self.neighbours(piece),
                _ => self.others(piece),
            };
            let spaces = self.text.split_at(piece.span.end).1.starts_with(' ');
            let end = piece.span.end + usize::from(piece.sort == Sort::Not && spaces);
            changes.extend(others.into_iter().map(|new| (piece.span.start..end, new)));
        }
        changes.iter().for_each(|(span, new)| self.put(span, new));
    }

    fn neighbours(&self, piece: &Piece) -> Vec<String> {
        let text = self.at(&piece.span);
        let one = match piece.sort {
            Sort::Comparison(at) => self.comparison(COMPARISONS.get(at).map_or(0, |own| own.2[0])),
            Sort::Arithmetic if text == "+" => "-",
            Sort::Arithmetic if ["/", "div"].contains(&text) => "*",
            Sort::Arithmetic if !["mod", "%"].contains(&text) => "+",
            Sort::And => self.spelt(["or", "||"]),
            Sort::Or => self.spelt(["and", "&&"]),
            Sort::Truth(true) => "false",
            Sort::Truth(false) => "true",
            Sort::Not => "",
            Sort::Number => {
                let near =
                    number_in(text).into_iter().flat_map(|n| [&n + number(1), n - number(1)]);
                return near.map(|own| written(&own)).collect();
            }
            _ => return Vec::new(),
        };
        vec![one.to_owned()]
    }

    fn others(&self, piece: &Piece) -> Vec<String> {
        let (text, Vocabulary { variables, numbers, offsets, .. }) =
            (self.at(&piece.span), self.vocabulary);
        let like = |ty: &Type| {
            let fit = variables.iter().filter(|(_, own)| own.join(ty).is_some());
            fit.map(|(name, _)| name.clone()).collect::<Vec<_>>()
        };
        match piece.sort {
            Sort::Comparison(_) => (0..6).map(|at| self.comparison(at).to_owned()).collect(),
            Sort::Arithmetic => {
                let is_spaced = self.text.split_at(piece.span.end).1.starts_with(' ');
                let signs = ARITHMETIC.iter().filter(|sign| is_spaced || sign.len() == 1);
                signs.map(|sign| (*sign).to_owned()).collect()
            }
            Sort::Truth(_) => like(&Type::Bool),
            Sort::Number => {
                let own = number_in(text).unwrap_or_default();
                let moved = offsets.iter().flat_map(|by| [&own + by, &own - by]);
                let all = numbers.iter().cloned().chain(moved).map(|own| written(&own));
                all.chain(like(&Type::Int)).collect()
            }
            Sort::Name => match variables.iter().find(|(name, _)| name == text) {
                Some((name, Type::Bool)) => {
                    [like(&Type::Bool), vec![format!("{}{name}", self.spelt(["not ", "!"]))]]
                        .concat()
                }
                Some((_, ty)) if ty.is_numeric() => {
                    like(ty).into_iter().chain(numbers.iter().take(4).map(written)).collect()
                }
                Some((_, ty)) => like(ty),
                None => self.other_values(text),
            },
            _ => Vec::new(),
        }
    }

    /// The other values of the enumerations that `text` is one of.
    fn other_values(&self, text: &str) -> Vec<String> {
        let word = text.trim_matches(['<', '>']);
        let types = self.vocabulary.variables.iter().flat_map(|(_, ty)| ty.enumerations());
        let values = types.filter_map(|ty| match ty {
            Type::Enum(values) if values.iter().any(|own| **own == *word) => Some(values.iter()),
            _ => None,
        });
        values.flatten().map(|other| text.replace(word, other)).collect()
    }

    /// The operands of the outermost `and` and `or` signs, each with one sign beside it.
    fn operands(&self) -> Vec<Range<usize>> {
        let (mut depth, mut signs) = (0, Vec::new());
        for piece in &self.pieces {
            match piece.sort {
                Sort::Other(Kind::Open) => depth += 1,
                Sort::Other(Kind::Close) => depth -= 1,
                Sort::And | Sort::Or if depth == 0 => signs.push(&piece.span),
                _ => {}
            }
        }
        let ends = signs.iter().skip(1).map(|next| next.start).chain([self.text.len()]);
        let later = signs.iter().zip(ends).map(|(sign, end)| sign.start..end);
        signs.first().map(|first| 0..first.end).into_iter().chain(later).collect()
    }

    fn condition(&mut self, distance: Distance, wording: Wording) {
        let whole = 0..self.text.len();
        if distance != Distance::Formula {
            self.words(&whole, distance);
            self.found.extend((distance == Distance::Slip).then(|| self.opposite()));
            return;
        }
        self.operands().iter().for_each(|operand| self.put(operand, ""));
        self.found.extend(self.vocabulary.conditions.iter().cloned());
        self.found.extend((wording == Wording::Guard).then(|| "else".to_owned()));
        let bracketed = |text: &str| match text.contains(" or ") || text.contains("||") {
            true => format!("({text})"),
            false => text.to_owned(),
        };
        for other in &self.vocabulary.conditions {
            let (and, or) = (self.spelt(["and", "&&"]), self.spelt(["or", "||"]));
            self.found.insert(format!("{} {and} {}", bracketed(self.text), bracketed(other)));
            self.found.insert(format!("{} {or} {other}", self.text));
        }
    }

    fn label(&mut self) {
        self.found.insert("else".to_owned());
        if self.text.is_empty() {
            self.found.extend(self.vocabulary.conditions.iter().cloned());
        }
    }

    fn assignments(&self) -> Vec<Assignment> {
        let assignment = |whole: Range<usize>| {
            let inside: Vec<&Piece> =
                self.pieces.iter().filter(|piece| whole.contains(&piece.span.start)).collect();
            let signs = |piece: &&Piece| {
                matches!(
                    piece.sort,
                    Sort::Other(Kind::Assign | Kind::PlusAssign | Kind::MinusAssign)
                ) || self.at(&piece.span) == "="
            };
            let (first, last) = (inside.first()?.span.start, inside.last()?.span.end);
            let is_step = ["++", "--"].iter().any(|sign| self.at(&(first..last)).ends_with(sign));
            let sign = inside.iter().copied().find(signs).map(|sign| sign.span.clone());
            let sign = sign.or(is_step.then(|| last - 2..last))?;
            let before = inside.iter().take_while(|piece| piece.span.end <= sign.start);
            let is_other = |piece: &&Piece| {
                let word = self.at(&piece.span).to_lowercase();
                super::words::may_assert(&word) || ["output", "print"].contains(&word.as_str())
            };
            let label =
                before.clone().filter(|piece| piece.sort == Sort::Other(Kind::Colon)).last();
            let start = label.map_or(first, |colon| colon.span.end);
            let start = inside.iter().find(|piece| piece.span.start >= start)?.span.start;
            let target = start..before.clone().last()?.span.end;
            let value = inside.iter().find(|piece| piece.span.start >= sign.end);
            let value = value.map_or(last, |piece| piece.span.start)..last;
            (!before.clone().any(is_other)).then_some(Assignment {
                whole: start..last,
                target,
                sign,
                value,
            })
        };
        pieces(self.text).into_iter().filter_map(assignment).collect()
    }

    fn assignment(&mut self, own: &Assignment, distance: Distance) {
        let Assignment { whole, target, sign, value } = own;
        let (name, old) = (self.at(target), self.at(value));
        let (turned, is_plain) = match self.at(sign) {
            "+=" => ("-=", false),
            "-=" => ("+=", false),
            "++" => ("--", false),
            "--" => ("++", false),
            plain => (plain, true),
        };
        if distance != Distance::Formula {
            self.words(value, distance);
            match distance {
                Distance::Slip => self.put(sign, turned),
                _ => self.words(target, distance),
            }
            // `x := x` would only be an obscure way to drop it.
            self.found.shift_remove(&self.with(value, name));
            return;
        }
        let plain = if is_plain { turned } else { self.spelt([":=", "="]) };
        let values = self.vocabulary.values.iter();
        for (_, new) in values.filter(|(var, _)| var.as_ref().is_none_or(|var| var == name)) {
            self.put(whole, &format!("{name} {plain} {new}"));
        }
        let inside = |piece: &&Piece| value.contains(&piece.span.start);
        let parts: Vec<_> = self.pieces.iter().filter(inside).map(|it| it.span.clone()).collect();
        if let [left, sign, right] = parts.as_slice() {
            let [left, sign, right] = [left, sign, right].map(|span| self.at(span));
            for new in [format!("{right} {sign} {left}"), left.to_owned(), right.to_owned()] {
                self.put(value, &new);
            }
        }
        if !old.is_empty() {
            for new in [format!("{old} + 1"), format!("{old} - 1"), format!("{name} + {old}")] {
                self.put(value, &new);
            }
            self.put(whole, &format!("{name} {plain} {old}"));
        }
        self.put(whole, self.spelt(["skip", ""]));
    }
}
