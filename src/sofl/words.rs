//! The words and signs that have a meaning before any text is parsed.

/// What a skeleton has in place of a condition.
pub const UNWRITTEN: &str = "TODO";

pub const BASIC: [&str; 12] = [
    "nat0", "nat", "int", "integer", "real", "double", "bool", "boolean", "char", "string", "sign",
    "signal",
];
const OTHER_WORDS: [&str; 7] = ["given", "universal", "set", "seq", "sequence", "map", "composed"];

/// Whether `word` starts a type in any module.
pub fn is_type_word(word: &str) -> bool {
    BASIC.contains(&word) || OTHER_WORDS.contains(&word)
}

/// Whether `text` has a sign that prose does not, so that it must parse.
pub fn is_formal(text: &str) -> bool {
    const WIDE: [char; 12] = ['≤', '≥', '≠', '←', '≔', '＝', '＜', '＞', '≦', '≧', '⩽', '⩾'];
    memchr::memchr3(b'=', b'<', b'>', text.as_bytes()).is_some()
        || !text.is_ascii() && text.contains(WIDE)
        || text.contains("++")
        || text.contains("--")
}

/// What is said of [`UNWRITTEN`].
pub(super) const IS_UNWRITTEN: &str = "this condition is still to be written";
