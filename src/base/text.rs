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
    closest(word, candidates.into_iter().filter(|candidate| is_slip(word, candidate)))
}

/// The candidate that `text` is most likely a slip for, or another wording of.
pub fn nearest<'a>(text: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let is_near = |candidate: &&str| is_slip(text, candidate) || is_reworded(text, candidate);
    closest(text, candidates.into_iter().filter(is_near))
}

/// The help for a `name` that is none of the `names` that `owner` has.
pub fn one_of<'a>(name: &str, owner: &str, names: impl Iterator<Item = &'a str> + Clone) -> String {
    match (nearest(name, names.clone()), quoted(names)) {
        (Some(near), all) => format!("did you mean `{near}`? The {owner} has {all}"),
        (None, all) if all.is_empty() => format!("the {owner} has none"),
        (None, all) => format!("the {owner} has {all}"),
    }
}

fn closest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    candidates.min_by_key(|candidate| (distance(word, candidate), *candidate))
}

fn is_slip(word: &str, candidate: &str) -> bool {
    let [own, other] = [word, candidate].map(|text| text.chars().take(100).count());
    let allowed = if own < 5 { 1 } else { (own / 4).max(2) };
    // One letter is no slip for another.
    own.abs_diff(other) <= allowed
        && distance(word, candidate) <= allowed.min(own.max(other).saturating_sub(1))
}

/// Whether one is the other with a few more words, or both start alike and differ in less than half.
fn is_reworded(a: &str, b: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        let all = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        all.take(30).map(str::to_lowercase).collect()
    };
    let mut both = [words(a), words(b)];
    both.sort_by_key(Vec::len);
    let [few, many] = both;
    let is_part = few.iter().all(|word| many.contains(word)) && 2 * few.len() >= many.len();
    let longest = a.chars().count().max(b.chars().count()).min(100);
    few.iter().any(|word| word.chars().count() > 2)
        && (is_part || few.first() == many.first() && 2 * distance(a, b) < longest)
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

/// How many names a message lists.
pub const SHOWN: usize = 8;

/// The first `most` of `items`, and how many more there are.
pub fn listed(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let first = joined(items.by_ref().take(most), ", ");
    match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

/// The first few of `names`, each in backticks.
pub fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    listed(names.into_iter().map(|name| format!("`{}`", name.as_ref())), SHOWN)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_is_near_is_suggested() {
        let names = ["x", "Ship the goods", "Charge the card", "total", "cash_withdraw", "rate"];
        for (text, near) in [
            ("totl", Some("total")),
            ("X", Some("x")),
            ("Ship goods", Some("Ship the goods")),
            ("withdraw", Some("cash_withdraw")),
            ("Charge a card", Some("Charge the card")),
            ("y", None),
            ("note", None),
            ("the", None),
            ("Cancel the card", None),
            ("Archive", None),
            ("", None),
        ] {
            assert_eq!(super::nearest(text, names), near, "{text}");
        }
    }
}
