//! What one line of FOAM's text looks like, whatever stands around it.

use crate::base::text::distance;
use crate::import::use_cases::written::Leaving;

/// A line that is not blank.
#[derive(Clone, Copy)]
pub struct Row<'t> {
    pub number: usize,
    pub indent: usize,
    /// How many lines below the row before it.
    pub distance: usize,
    /// Without the white space around it.
    pub text: &'t str,
}

impl Row<'_> {
    pub fn follows_blank(self) -> bool {
        self.distance > 1
    }
}

pub fn rows(text: &str) -> Vec<Row<'_>> {
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}' | '\u{1A}');
    let (mut rows, mut last) = (Vec::<Row>::new(), 0);
    for (at, line) in text.split(['\n', '\u{B}', '\u{85}', '\u{2028}', '\u{2029}']).enumerate() {
        let margin = line.split(|c| !is_blank(c)).next().unwrap_or_default();
        let indent = margin.chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
        let text = line.trim_matches(is_blank);
        if !text.is_empty() {
            rows.push(Row { number: at + 1, indent, distance: at - last, text });
            last = at;
        }
    }
    let margin = rows.iter().map(|row| row.indent).min().unwrap_or(0);
    rows.iter_mut().for_each(|row| row.indent -= margin);
    rows
}

/// The id that `text` starts with, such as `UC4`, `UC 4` or `MOD1_UC2`, and the rest.
pub fn id(text: &str) -> Option<(String, &str)> {
    fn word(text: &str) -> (&str, &str) {
        const LONGEST: usize = 100;
        let start = text.split_at(text.floor_char_boundary(LONGEST)).0;
        let word = start
            .split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c))
            .next()
            .unwrap_or_default();
        // In `UC4.Borrow`, the name has begun.
        let mut dots = word.match_indices('.').map(|(at, _)| word.split_at(at));
        let named = dots.find(|(id, name)| {
            id.ends_with(char::is_numeric)
                && !name.trim_start_matches('.').starts_with(char::is_numeric)
        });
        text.split_at(named.map_or(word, |(id, _)| id).trim_end_matches(['-', '.']).len())
    }
    let (first, rest) = word(text);
    if first.starts_with(char::is_alphabetic) && first.contains(|c: char| c.is_ascii_digit()) {
        return Some((first.to_owned(), rest));
    }
    let (number, rest) = word(rest.trim_start());
    (first.eq_ignore_ascii_case("uc") && number.starts_with(|c: char| c.is_ascii_digit()))
        .then(|| (format!("{first}{number}"), rest))
}

/// The words in `text` that could be ids, each with the text since the one before.
pub fn ids(text: &str) -> Vec<(&str, String)> {
    let (mut found, mut from) = (Vec::new(), 0);
    for (at, _) in text.match_indices(char::is_alphabetic) {
        let (before, own) = text.split_at(at);
        if at >= from
            && !before.ends_with(char::is_alphanumeric)
            && let Some((id, rest)) = id(own)
        {
            found.push((before.split_at(from).1, id));
            from = text.len() - rest.len();
        }
    }
    found
}

/// Whether `word` starts with the same letters as `id`, or with `UC`. `MP3` seldom does.
pub fn is_like(word: &str, id: &str) -> bool {
    let stem = |id: &str| id.split(|c: char| !c.is_alphabetic()).next().map(str::to_lowercase);
    [stem(id), stem("uc")].contains(&stem(word))
}

/// The label that `text` starts with, such as `2`, `2a.` or `2.a.1)`, in its plain form, and the rest.
pub fn label(text: &str) -> Option<(String, &str)> {
    let (mut label, mut rest) = (String::new(), text);
    for is_number in [true, false].into_iter().cycle() {
        let own = if label.is_empty() { rest } else { rest.strip_prefix('.').unwrap_or(rest) };
        let fits = |c: char| if is_number { c.is_ascii_digit() } else { c.is_ascii_alphabetic() };
        let (part, after) = own.split_at(own.find(|c| !fits(c)).unwrap_or(own.len()));
        // In `1.A clerk enters`, the text has begun.
        let is_word = !is_number
            && !after.starts_with(|c: char| c.is_ascii_digit())
            && (part.len() > 2
                || own.len() < rest.len() && part.starts_with(char::is_uppercase)
                || ["st", "nd", "rd", "th"].contains(&part));
        if part.is_empty() || is_word {
            break;
        }
        label.extend(part.trim_start_matches('0').chars().map(|c| c.to_ascii_lowercase()));
        if label.is_empty() || is_number && part.bytes().all(|digit| digit == b'0') {
            label.push('0');
        }
        rest = after;
    }
    let after = rest.trim_start_matches(['.', ')', ':']);
    let ends = match after.chars().next() {
        Some(next) if after.len() < rest.len() => !next.is_numeric(),
        next => next.is_none_or(|next| next.is_whitespace() || next == '#'),
    };
    let after = after.trim_start();
    let after =
        ["- ", "– ", ": "].iter().find_map(|dash| after.strip_prefix(dash)).unwrap_or(after);
    (ends && !label.is_empty()).then_some((label, after))
}

/// `text` without the bullet of a list. The last is the one that Word copies from its font Symbol.
pub fn unbulleted(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || "-*•◦▪·–—\u{F0B7}".contains(c))
}

/// The label of a line such as `• 2 Text`, `(2) Text` or `Step 2: Text`, and the rest.
pub fn hidden_label(text: &str) -> Option<(String, &str)> {
    let text = unbulleted(text).trim_start_matches('(');
    let word = text.split_at_checked(4).filter(|(word, _)| word.eq_ignore_ascii_case("step"));
    label(word.map_or(text, |(_, rest)| rest.trim_start()))
        .filter(|(label, _)| branch_of(label) != label)
        .filter(|(_, rest)| {
            rest.contains('#') || rest.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
        })
}

/// Whether `text` starts like `Alternative flow 2a`, or like `Extension (2a)`.
pub fn announces_branch(text: &str) -> bool {
    let kinds = ["Alt", "Alt.", "Alternate", "Alternative", "Exception", "Extension", "Variation"];
    let is_filler = |word: &&str| ["flow", "path", "scenario"].contains(&&*word.to_lowercase());
    let mut words = unbulleted(text).split_whitespace();
    words.next().is_some_and(|word| kinds.contains(&word))
        && words.find(|word| !is_filler(word)).is_some_and(|word| {
            fits(Keyword::Branch(Leaving::Either), word.trim_start_matches('('))
        })
}

/// Of the label `2a1`, the `2a`. It is empty for a step of the main scenario.
pub fn branch_of(label: &str) -> &str {
    label.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// Of the label `2a`, the `2`.
pub fn step_of(label: &str) -> &str {
    label.trim_end_matches(|c: char| c.is_ascii_alphabetic())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Preceding,
    Primary,
    Main,
    Branch(Leaving),
    /// A heading above several branches, each of which has only its label.
    Branches(Leaving),
    /// It starts a block that is known to be only prose.
    Prose,
}

const KEYWORDS: [(&str, Keyword); 16] = [
    ("preceding", Keyword::Preceding),
    ("primary", Keyword::Primary),
    ("variation", Keyword::Branch(Leaving::Variation)),
    ("extension", Keyword::Branch(Leaving::Extension)),
    ("variations", Keyword::Branches(Leaving::Variation)),
    ("extensions", Keyword::Branches(Leaving::Extension)),
    ("main scenario", Keyword::Main),
    ("main success scenario", Keyword::Main),
    ("main flow", Keyword::Main),
    ("main path", Keyword::Main),
    ("main", Keyword::Main),
    ("basic flow", Keyword::Main),
    ("basic path", Keyword::Main),
    ("normal flow", Keyword::Main),
    ("scenario", Keyword::Main),
    ("steps", Keyword::Main),
];
const PROSE: [&str; 14] = [
    "comment",
    "comments",
    "level",
    "goal",
    "note",
    "notes",
    "trigger",
    "scope",
    "summary",
    "description",
    "actor",
    "actors",
    "primary actor",
    "todo",
];

/// The few words before a colon, in lower case, and what follows it.
pub fn key(text: &str) -> Option<(String, &str)> {
    let (key, rest) = text.split_once([':', '：'])?;
    let fits = |c: char| c.is_alphabetic() || c.is_whitespace() || "-_/".contains(c);
    if key.len() > 40 || !key.starts_with(char::is_alphabetic) || !key.chars().all(fits) {
        return None;
    }
    let words = key.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    Some((words.collect::<Vec<_>>().join(" ").to_lowercase(), rest.trim_start()))
}

fn named(key: &str) -> Option<Keyword> {
    let known = KEYWORDS.iter().find(|(word, _)| *word == key).map(|(_, keyword)| *keyword);
    known.or(PROSE.contains(&key).then_some(Keyword::Prose))
}

pub fn truth(text: &str) -> Option<bool> {
    match text.trim_end_matches(['.', ';']).to_lowercase().as_str() {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => None,
    }
}

/// Whether `text` is what `keyword` takes, which shows a heading for one even if it is misspelt.
fn fits(keyword: Keyword, text: &str) -> bool {
    match keyword {
        Keyword::Preceding => id(text).is_some(),
        Keyword::Primary => truth(text).is_some(),
        Keyword::Branch(_) => label(text).is_some_and(|(label, _)| step_of(&label) != label),
        Keyword::Main | Keyword::Branches(_) | Keyword::Prose => false,
    }
}

/// The first word of `text` in lower case, and what follows it.
fn first_word(text: &str) -> (String, &str) {
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
    (
        word.to_lowercase(),
        rest.trim_start_matches(|c: char| c.is_whitespace() || "-=;.".contains(c)),
    )
}

/// The keyword that `row` starts with, and the rest. The colon may be left out where all is clear.
pub fn heading<'t>(row: Row<'t>) -> Option<(Keyword, &'t str)> {
    if !row.text.starts_with(char::is_alphabetic) {
        return None;
    }
    if let Some(found) = key(row.text).and_then(|(key, rest)| Some((named(&key)?, rest))) {
        // `Scenario:` is a common heading for prose too.
        let is_told = found.0 == Keyword::Main && !found.1.is_empty() && label(found.1).is_none();
        let is_vague = || key(row.text).is_some_and(|(key, _)| !key.contains(' '));
        return Some(if is_told && is_vague() { (Keyword::Prose, found.1) } else { found });
    }
    let (word, rest) = first_word(row.text);
    match named(&word) {
        Some(keyword)
            if fits(keyword, rest)
                && (row.follows_blank() || row.text.starts_with(char::is_uppercase)) =>
        {
            Some((keyword, rest))
        }
        _ => named(&row.text.to_lowercase())
            .filter(|own| matches!(own, Keyword::Main | Keyword::Branches(_)))
            .filter(|_| row.follows_blank() || row.text.contains(' '))
            .map(|keyword| (keyword, "")),
    }
}

/// The keyword for which `text`, which is no heading, has a slip or another word.
pub fn slip(text: &str) -> Option<&'static str> {
    let text =
        unbulleted(text).trim_start_matches(|c: char| c.is_whitespace() || "-*#/>".contains(c));
    let keyed = key(text);
    let has_colon = keyed.is_some();
    let (key, rest) = keyed.unwrap_or_else(|| first_word(text));
    let rest = rest.trim_start_matches(['*', ' ']);
    let is_meant = |&&(word, keyword): &&(&str, Keyword)| {
        let (fits, is_long) = (fits(keyword, rest), word.len() > 8 || keyword == Keyword::Primary);
        let others: &[&str] = match keyword {
            Keyword::Preceding => &["preced", "preceed", "predec", "follows", "after"],
            Keyword::Branch(_) => &["alt", "except", "varia", "exten", "branch", "error"],
            _ => &[],
        };
        let is_other_word = others.iter().any(|own| key.starts_with(own));
        has_colon && fits && is_other_word
            || (fits || has_colon && is_long)
                && key.len().abs_diff(word.len()) <= 2
                && distance(&key, word) <= if fits { 2 } else { 1 }
    };
    KEYWORDS.iter().find(is_meant).map(|(word, _)| *word)
}
