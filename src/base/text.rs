//! Comparing, suggesting and listing the user's words.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// `text` in Unicode NFC, in which a letter with an accent has one spelling.
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { Cow::Borrowed(text) } else { text.nfc().collect() }
}

/// The candidate that `word` is most likely a slip for.
pub fn suggestion<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let allowed = word.chars().count().div_ceil(3);
    nearest(word, candidates).filter(|near| distance(word, near) <= allowed)
}

/// The candidate that is most like `word`, however far it is.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates.into_iter().min_by_key(|candidate| (distance(word, candidate), *candidate))
}

/// Edits and swaps between two words, whatever their case.
pub fn distance(a: &str, b: &str) -> usize {
    // The measure is quadratic, and a slip shows within the first hundred letters.
    let fold = |word: &str| word.chars().take(100).collect::<String>().to_lowercase();
    strsim::osa_distance(&fold(a), &fold(b))
}

/// `text` in NFC, without case or white space, as glossary keys are compared.
pub fn folded(text: &str) -> String {
    nfc(text).chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

/// `name` as activities and processes are compared: without case, spaces or `_`.
pub fn name_key(name: &str) -> String {
    folded(name).replace('_', "")
}

/// `text` with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

/// The first `most` characters of `text`, marked where it was cut.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((at, _)) => format!("{}...", text.split_at(at).0),
        None => text.to_owned(),
    }
}

/// "1 path", "2 paths".
pub fn counted(count: impl ToString, noun: &str) -> String {
    let count = count.to_string();
    match noun.strip_suffix('y') {
        _ if count == "1" => format!("1 {noun}"),
        Some(stem) => format!("{count} {stem}ies"),
        None if noun.ends_with(['s', 'x']) || noun.ends_with("ch") => format!("{count} {noun}es"),
        None => format!("{count} {noun}s"),
    }
}

pub fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// The first few of `names`, each in backticks.
pub fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 8;
    let names: Vec<_> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => names.join(", "),
        more => format!("{} and {more} more", joined(names.iter().take(SHOWN), ", ")),
    }
}
