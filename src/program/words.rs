//! What plain words can be seen to say, without understanding them.

use crate::base::text::{distance, name_key};
use crate::sofl::is_formal;

pub fn unbracketed(text: &str) -> &str {
    let text = text.trim();
    let inner = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    // In `[1] = s or s = [2]` the outer brackets are no pair.
    inner
        .filter(|inner| {
            inner.find(']').is_none_or(|close| inner.find('[').is_some_and(|open| open < close))
        })
        .unwrap_or(text)
        .trim()
}

/// A guard or a question, less the marks and the words that people put round a condition.
pub fn condition_in(text: &str) -> &str {
    let text = unbracketed(unbracketed(text).trim_end_matches(['?', '？', '.']));
    let (word, rest) = text.split_at(text.find([' ', '(']).unwrap_or(0));
    let rest = rest.trim_start();
    let introduces = match word.to_lowercase().as_str() {
        "if" => !rest.to_lowercase().contains("then"),
        "while" | "is" | "which" => true,
        "switch" => rest.starts_with('('),
        _ => false,
    };
    let is_operand = rest.starts_with(|c: char| c.is_alphanumeric() || "(!".contains(c));
    if introduces && is_operand { rest } else { text }
}

/// The key of the activity that a step called `name` would call, as in `3. Call a1: Pay()`.
pub fn called_key(name: &str) -> String {
    let name = name.rsplit(':').next().and_then(|name| name.split('(').next()).unwrap_or(name);
    let is_filler = |word: &String| word == "call" || word.starts_with(char::is_numeric);
    words(name).into_iter().skip_while(is_filler).collect()
}

pub fn is_else(text: &str) -> bool {
    ["else", "otherwise"].contains(&text.to_lowercase().as_str())
}

pub fn answer(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "yes" | "y" | "true" => Some(true),
        "no" | "n" | "false" => Some(false),
        _ => None,
    }
}

/// The words of `text` in lower case, with `accountBalance` as two. In a script without case, each
/// letter is a word, since such scripts are written without spaces.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    let has_case = |c: char| c.is_lowercase() || c.is_uppercase();
    for letter in text.chars() {
        let goes_on = has_case(last) && letter.is_lowercase()
            || last.is_uppercase() && letter.is_uppercase()
            || last.is_numeric() && letter.is_numeric();
        match words.last_mut() {
            Some(word) if goes_on => word.extend(letter.to_lowercase()),
            _ if letter.is_alphanumeric() => words.push(letter.to_lowercase().collect()),
            _ => {}
        }
        last = letter;
    }
    words
}

/// Whether two texts have a word in common that is long enough to be a subject.
pub fn share_a_word(a: &str, b: &str) -> bool {
    let others = words(b);
    words(a).iter().any(|word| word.len() > 3 && others.contains(word))
}

/// Whether some words in a row of `text` spell `name` or its plural, whatever the case and the separators.
pub fn mentions(text: &str, name: &str) -> bool {
    let (words, name) = (words(text), words(name).concat());
    let spells = |from: usize| {
        let mut rest = name.as_str();
        for word in words.iter().skip(from) {
            if word == rest || name.len() > 2 && word.strip_suffix('s') == Some(rest) {
                return true;
            }
            let Some(shorter) = rest.strip_prefix(word.as_str()) else { break };
            rest = shorter;
        }
        false
    };
    (0..words.len()).any(spells)
}

/// The one of `known` that `name` differs from only in case, in separators or by a slip.
pub fn nearly<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // `sensor1` is no slip for `sensor2`.
    let stem = |word: &str| name_key(word.trim_end_matches(char::is_numeric));
    let (key, length) = (name_key(name), name.chars().count());
    known.into_iter().filter(|known| *known != name).find(|known| {
        key == name_key(known)
            || known.chars().count() >= 4
                && known.chars().count().abs_diff(length) <= 1
                && distance(name, known) <= 1
                && (stem(name) != stem(known) || name.len() != known.len())
    })
}

/// Whether `text` has the word `assert`, perhaps mistyped.
pub fn may_assert(text: &str) -> bool {
    let mut words = text.split(|sign: char| !sign.is_alphanumeric());
    mentions(text, "assert")
        || words.any(|word| word != "asset" && nearly(word, ["assert"]).is_some())
}

/// Whether `text` has the sign of a formula, other than in an arrow or around a stereotype.
pub fn has_formula(text: &str) -> bool {
    let bare = |text: String, sign| text.replace(sign, " ");
    is_formal(text)
        && is_formal(
            &["-->", "->", " -- ", "<<", ">>", "C++"].into_iter().fold(text.to_owned(), bare),
        )
}

/// Whether the heading `text` says when or how often something happens.
pub fn says_when(text: &str) -> bool {
    const WORDS: &[&str] = &[
        "while",
        "for",
        "foreach",
        "until",
        "repeat",
        "if",
        "unless",
        "when",
        "else",
        "otherwise",
        "optional",
        "optionally",
        "maybe",
    ];
    match words(text).iter().map(String::as_str).collect::<Vec<_>>()[..] {
        // "Loop 1" is what tools call a new node.
        ["for", "the", _] | [] => false,
        ["loop", second, ..] if !second.starts_with(char::is_numeric) => true,
        ["loop", _, _, ..] | ["each" | "every" | "per", _, ..] => true,
        ["iterate" | "retry" | "only", ..] | ["in", "case", ..] | ["on", "error", ..] => true,
        [.., "times" | "twice"] | [_, "until" | "while", ..] => true,
        [first, ..] => WORDS.contains(&first),
    }
}

/// Whether a pin's `name` shows a property such as `{stream}`, or a multiplicity other than one.
pub fn is_adorned(name: &str) -> bool {
    let bounds = name.split_once('[').and_then(|(_, rest)| Some(rest.split_once(']')?.0.trim()));
    let is_count = |bounds: &str| bounds.starts_with(|c: char| c.is_ascii_digit() || c == '*');
    name.contains('{') || bounds.is_some_and(|own| is_count(own) && !matches!(own, "1" | "1..1"))
}

/// Whether two formal texts differ only in spaces, brackets, `;` and the spelling of `=`.
pub fn say_the_same(a: &str, b: &str) -> bool {
    let key = |text: &str| {
        let text = unbracketed(text).replace(":=", "=").replace("==", "=");
        text.chars().filter(|c| !c.is_whitespace() && *c != ';').collect::<String>()
    };
    a == b || key(a) == key(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_seen_however_it_is_spelt() {
        for text in ["Update the account balance", "set AccountBalance", "Sum account-balances"] {
            assert!(mentions(text, "account_balance"), "{text}");
        }
        assert!(mentions("残高を更新", "残高"));
        assert!(!mentions("Rebalance the account", "balance"));
        assert!(!mentions("as agreed", "a"));
    }
}
