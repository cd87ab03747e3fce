//! The annotations in the text of a step or a heading: `#use:item` and `#(use:item)`.

use crate::base::limits::BRANCH_DEPTH;
use crate::base::text::{distance, nfc, one_line, shortened};
use crate::base::{Diagnostic, Interned};
use crate::model::use_case::{Guard, MarkId};

pub type Marks = Interned<MarkId, String>;

#[derive(Debug)]
pub enum Annotation {
    Include(String),
    Goto(String),
    Abort,
    Mark(MarkId, bool),
    Guard(Guard),
    /// Its name and its subject, in lower case. The subject may be empty.
    Tag(String, String),
}

impl Annotation {
    /// Whether it is more than a `#word`, which prose has too.
    pub fn is_formal(&self) -> bool {
        !matches!(self, Self::Tag(_, subject) if subject.is_empty())
    }
}

/// A text, taken apart. Each annotation and each error has the line on which it stands.
#[derive(Default)]
pub struct Annotated {
    /// On one line, without the annotations.
    pub prose: String,
    pub annotations: Vec<(Annotation, Option<usize>)>,
    pub errors: Vec<Diagnostic>,
}

/// The words that steer a run, each with an example of its subject.
const FLOW: [(&str, &str); 6] = [
    ("include", ":UC7"),
    ("goto", ":2"),
    ("abort", ""),
    ("mark", ":paid"),
    ("unmark", ":paid"),
    ("guard", ":paid & !late"),
];
/// Tags that are one slip from a flow word, and words in their own right.
const NO_SLIPS: [&str; 4] = ["park", "unpark", "mask", "unmask"];
const FORM: &str =
    "write `#(name:subject)`, with one word for each, and one annotation in each pair of brackets";

/// Takes apart `text`, which starts on `line`.
pub fn read(text: &str, mut line: Option<usize>, is_typed: bool, marks: &mut Marks) -> Annotated {
    let (text, mut all) = (nfc(text), Annotated::default());
    let (mut rest, mut prose, mut follows_one) = (&*text, String::new(), false);
    let below = |line: Option<usize>, passed: &str| match is_typed {
        true => line.map(|line| line + passed.matches('\n').count()),
        false => line,
    };
    while let Some((before, after)) = rest.split_once('#') {
        if !(follows_one && before.trim_matches([',', ';']).trim().is_empty()) {
            prose += before;
        }
        line = below(line, before);
        let is_in_word = before.ends_with(char::is_alphanumeric);
        (rest, follows_one) = (after, false);
        match annotation(after, is_in_word, is_typed, marks) {
            Ok(None) => prose.push('#'),
            Ok(Some((found, left))) => {
                let written = after.split_at(after.len() - left.len()).0;
                // In a model file, such a word is as likely a part of the sentence.
                if !is_typed
                    && matches!(&found, Annotation::Tag(name, _) if is_prose(name, written))
                {
                    prose = prose + "#" + written;
                }
                all.annotations.push((found, line));
                (rest, follows_one, line) = (left, true, below(line, written));
            }
            Err(error) => {
                all.errors.push(error.on_line(line));
                rest = "";
            }
        }
    }
    if !(follows_one && rest.trim().trim_matches([',', ';']).is_empty()) {
        prose += rest;
    }
    all.prose = one_line(&prose);
    all
}

fn is_prose(name: &str, written: &str) -> bool {
    !written.contains([':', '(']) && !["variation", "extension"].contains(&name)
}

/// The annotations in `prose` that lack their `#`, as `(goto:2)` does, and whether each is an error.
pub fn without_sign(prose: &str) -> impl Iterator<Item = (Diagnostic, bool)> {
    prose.split('(').skip(1).filter_map(|after| {
        let (name, rest) = word(after, &[]);
        let is_flow = example(&name.to_lowercase()).is_some();
        let is_whole = match rest.strip_prefix(':') {
            Some(subject) => {
                let (subject, rest) = word(subject.trim_start_matches('!'), &['-', '.']);
                name.starts_with(char::is_alphabetic)
                    && !subject.is_empty()
                    && rest.trim_start().starts_with([')', '&', '|'])
            }
            None => name == "abort" && rest.starts_with(')'),
        };
        let said = || {
            Diagnostic::new(format!("`({}` has no `#` before it", shown(after)))
                .help("write `#(` to start an annotation, or reword the prose")
        };
        is_whole.then(|| (said(), is_flow && name != "abort"))
    })
}

fn example(name: &str) -> Option<&'static str> {
    FLOW.iter().find(|(word, _)| *word == name).map(|(_, example)| *example)
}

/// The start of `text`, for a message.
fn shown(text: &str) -> String {
    let start = shortened(text, 40);
    let start = start.split(['\n', '#']).next().unwrap_or_default();
    start.split_inclusive(')').next().unwrap_or_default().trim_end().to_owned()
}

/// The word that `text` starts with, and the rest. The signs `also` may stand within it.
fn word<'t>(text: &'t str, also: &[char]) -> (&'t str, &'t str) {
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_' && !also.contains(&c));
    text.split_at(text.split_at(end.unwrap_or(text.len())).0.trim_end_matches(also).len())
}

/// What follows a `#`, and the rest of the text; or nothing, if the sign is prose.
fn annotation<'t>(
    text: &'t str,
    is_in_word: bool,
    is_typed: bool,
    marks: &mut Marks,
) -> Result<Option<(Annotation, &'t str)>, Diagnostic> {
    let is_closed = text.starts_with('(');
    let start = text.trim_start_matches(|c: char| c.is_whitespace() || "([{<".contains(c));
    let (name, rest) = word(start, &[]);
    let name = name.to_lowercase();
    let subject = rest.trim_start_matches([' ', '\t']).strip_prefix(':');
    let is_named = name.starts_with(char::is_alphabetic);
    let is_tight = rest.strip_prefix(':').is_some_and(|own| own.starts_with(char::is_alphanumeric));
    let is_flow = example(&name).is_some();
    let is_meant = is_flow || is_named && (is_tight || is_closed && subject.is_some());
    let unreadable = |help: &str| {
        Diagnostic::new(format!("the annotation `#{}` cannot be read", shown(text))).help(help)
    };
    let opening = text.split_at(text.len() - start.len()).0;
    if !is_closed && !opening.is_empty() || is_closed && opening.trim_end() != "(" {
        let is_whole = is_tight || is_flow && subject.is_some() || name == "abort";
        let is_slip = is_named && is_whole || is_closed && is_typed;
        return if is_slip { Err(unreadable(FORM)) } else { Ok(None) };
    }
    if !is_meant && (!is_closed && (is_in_word || !is_named) || is_in_word && !is_typed) {
        return Ok(None);
    }
    let read = match subject {
        _ if !is_named => None,
        None => Some((without_subject(&name), rest)),
        Some(subject) => with_subject(&name, subject.trim_start(), is_closed, marks),
    };
    let read = read.and_then(|(found, rest)| match is_closed {
        true => Some((found, rest.trim_start().strip_prefix(')')?)),
        false => ends_bare(&found, rest).then_some((found, rest)),
    });
    let has_subject = subject.is_some();
    let is_slip = |(flow, example): &&(&str, &str)| {
        (is_typed || has_subject != example.is_empty())
            && name.len().abs_diff(flow.len()) <= 2
            && distance(&name, flow) == 1
    };
    let is_word =
        NO_SLIPS.contains(&name.as_str()) || name == "about" && (has_subject || !is_typed);
    match (read, example(&name)) {
        (None | Some((Annotation::Tag(..), _)), Some(example)) => {
            let help = format!("write it like `#({name}{example})`");
            Err(unreadable(&match name.as_str() {
                "guard" => format!(
                    "{help}, with marks, `!`, `&`, `|` and at most {BRANCH_DEPTH} levels of brackets"
                ),
                _ => help,
            }))
        }
        (None, None) if is_typed || is_meant => Err(unreadable(FORM)),
        (_, None) if !is_word && let Some((flow, _)) = FLOW.iter().find(is_slip) => {
            Err(Diagnostic::new(format!("`#{}` is nearly a `{flow}`", shown(text)))
                .help(format!("write `{flow}`, or give the tag a name that is less like it")))
        }
        (read, _) => Ok(read),
    }
}

fn without_subject(name: &str) -> Annotation {
    if name == "abort" {
        Annotation::Abort
    } else {
        Annotation::Tag(name.to_owned(), String::new())
    }
}

fn with_subject<'t>(
    name: &str,
    mut text: &'t str,
    is_closed: bool,
    marks: &mut Marks,
) -> Option<(Annotation, &'t str)> {
    if name == "guard" {
        return Some((Annotation::Guard(any(&mut text, 0, marks)?), text));
    }
    let (subject, rest) = match name {
        // A use case of a model file is known by its name.
        "include" | "goto" if is_closed => text.split_at(text.find([')', '#', '\n'])?),
        _ => word(text, &['-', '.']),
    };
    let subject = subject.trim();
    let found = match name {
        _ if subject.is_empty() => return None,
        "include" => Annotation::Include(subject.to_owned()),
        "goto" => Annotation::Goto(subject.trim_end_matches('.').to_owned()),
        "mark" | "unmark" => Annotation::Mark(marks.id(subject.to_lowercase()), name == "mark"),
        _ => Annotation::Tag(name.to_owned(), subject.to_lowercase()),
    };
    Some((found, rest))
}

/// Whether an annotation without brackets surely ends before `rest`. `#guard:a and b` does not.
fn ends_bare(found: &Annotation, rest: &str) -> bool {
    let mut signs = rest.chars();
    let goes_on = signs.next().is_some_and(|sign| ",:/(+".contains(sign))
        && signs.next().is_none_or(char::is_alphanumeric)
        && rest != ",";
    let next = rest.trim_start();
    let is_joined = matches!(found, Annotation::Guard(_))
        && ["and", "or", "xor"].iter().any(|own| word(next, &[]).0.eq_ignore_ascii_case(own))
        && !word(next, &[]).1.trim_start().starts_with('#');
    let is_operator = next.starts_with(['=', '&', '|', '<', '>', '^', '∧', '∨'])
        || next.starts_with("!=")
        || next.starts_with("->");
    !goes_on && !is_joined && !is_operator
}

/// Takes a guard from the start of `text`.
pub fn guard(text: &mut &str, marks: &mut Marks) -> Option<Guard> {
    any(text, 0, marks)
}

fn eat(text: &mut &str, sign: char) -> bool {
    text.trim_start().strip_prefix(sign).map(|rest| *text = rest).is_some()
}

fn any(text: &mut &str, depth: usize, marks: &mut Marks) -> Option<Guard> {
    series(text, '|', Guard::Any, |text| {
        series(text, '&', Guard::All, |text| operand(text, depth, marks))
    })
}

fn series(
    text: &mut &str,
    sign: char,
    join: fn(Vec<Guard>) -> Guard,
    mut part: impl FnMut(&mut &str) -> Option<Guard>,
) -> Option<Guard> {
    let mut parts = vec![part(text)?];
    while eat(text, sign) {
        *text = text.strip_prefix(sign).unwrap_or(text);
        parts.push(part(text)?);
    }
    if parts.len() == 1 { parts.pop() } else { Some(join(parts)) }
}

fn operand(text: &mut &str, depth: usize, marks: &mut Marks) -> Option<Guard> {
    if depth > BRANCH_DEPTH {
        return None;
    }
    if eat(text, '!') {
        return Some(Guard::Not(Box::new(operand(text, depth + 1, marks)?)));
    }
    if eat(text, '(') {
        return any(text, depth + 1, marks).filter(|_| eat(text, ')'));
    }
    let (name, rest) = word(text.trim_start(), &['-', '.']);
    let name = name.to_lowercase();
    *text = rest;
    let is_mark = !["", "not", "true", "false"].contains(&name.as_str());
    is_mark.then(|| Guard::Mark(marks.id(name)))
}
