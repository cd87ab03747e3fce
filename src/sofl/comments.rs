//! Where the raw text after `comment` or `explicit` ends. It may have keywords, but must swallow no condition.

use super::words::is_formal;

/// Where a comment stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    BeforePost,
    AfterPost,
    AfterEnd,
}

const ENDS: [&str; 4] = ["end_process", "end process", "end_function", "end_module"];

fn starts(text: &str, word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn prose_length(rest: &str, place: Place) -> usize {
    let (mut starts_line, mut in_word, mut inner_post) = (false, false, None);
    // What follows a comment in quotes is no part of it.
    let closing = rest
        .trim_start()
        .strip_prefix('"')
        .and_then(|inside| Some(rest.len() - inside.len() + inside.find(['"', '\n'])?));
    // A `post` within a line counts only if none starts one, and if a formula follows.
    let end = |at: usize, post: Option<usize>| {
        post.filter(|&post| rest.get(post..at).is_some_and(is_formal)).unwrap_or(at)
    };
    for (at, letter) in rest.char_indices() {
        let tail = rest.split_at(at).1;
        if ENDS.iter().any(|end| starts(tail, end)) {
            return end(at, inner_post);
        }
        if !in_word && is_letter(letter) {
            let (word, after) =
                tail.split_at(tail.find(|c| !is_letter(c) && c != '-').unwrap_or(tail.len()));
            match (word.to_lowercase().as_str(), starts_line, place) {
                ("process" | "function", true, _) if is_header(after) => {
                    return end(at, inner_post);
                }
                ("inv", true, Place::AfterEnd)
                | ("pre" | "post" | "fsf", true, Place::BeforePost) => return at,
                ("functional", true, Place::BeforePost) if starts(after, " scenario") => return at,
                ("ext", true, Place::BeforePost)
                    if [" rd ", " wr ", " wt "].iter().any(|access| starts(after, access)) =>
                {
                    return at;
                }
                ("post" | "fsf", false, Place::BeforePost) => inner_post = Some(at),
                _ => {}
            }
        }
        in_word = is_letter(letter) || letter == '-';
        starts_line =
            letter == '\n' || Some(at) == closing || starts_line && letter.is_whitespace();
    }
    end(rest.len(), inner_post)
}

/// Whether `text` begins with `name()`, `name(x:` or `name(x,`.
fn is_header(text: &str) -> bool {
    fn past_word(text: &str) -> &str {
        text.trim_start().trim_start_matches(is_letter).trim_start()
    }
    past_word(text).strip_prefix('(').is_some_and(|inside| {
        inside.trim_start().starts_with(')') || past_word(inside).starts_with([':', ','])
    })
}
