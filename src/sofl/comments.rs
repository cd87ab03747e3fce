//! Where the raw text after `comment` or `explicit` ends. It may have keywords, but must swallow no condition.

use super::parse_formula;
use super::statement::is_formal;

/// The characters after a keyword that tell whether it starts a condition.
const AHEAD: usize = 300;
const ENDS: [&str; 4] = ["end_process", "end process", "end_function", "end_module"];

pub fn prose_length(rest: &str, has_post: bool) -> usize {
    let (mut starts_line, mut in_word) = (false, false);
    for (at, letter) in rest.char_indices() {
        let tail = rest.split_at(at).1;
        let is_end = ENDS
            .iter()
            .any(|end| tail.get(..end.len()).is_some_and(|start| start.eq_ignore_ascii_case(end)));
        if is_end
            || !in_word && letter.is_ascii_alphabetic() && opens_part(tail, starts_line, has_post)
        {
            return at;
        }
        in_word = letter.is_alphanumeric() || letter == '_';
        starts_line = letter == '\n' || starts_line && letter.is_whitespace();
    }
    rest.len()
}

fn opens_part(tail: &str, starts_line: bool, has_post: bool) -> bool {
    let (word, after) =
        tail.split_at(tail.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(tail.len()));
    let line = || {
        let line =
            after.chars().take(AHEAD).take_while(|&c| c != '\n').collect::<String>().to_lowercase();
        let end = ENDS.iter().filter_map(|end| line.find(end)).min().unwrap_or(line.len());
        line.split_at(end).0.trim_matches([' ', '\t', '\r', ':', ';']).to_owned()
    };
    // Parsing looks for comments in its turn, so it is given none.
    let parses = |line: &str| {
        line.contains("comment") || line.contains("explicit") || parse_formula(line).is_ok()
    };
    match word.to_lowercase().as_str() {
        "pre" | "post" | "fsf" | "inv" if starts_line => {
            let line = line();
            line.is_empty()
                || after.starts_with(':')
                || is_formal(&line)
                || parses(&line)
                || ["pre", "post", "FSF"].contains(&word) && after.starts_with(' ')
        }
        "pre" | "post" | "fsf" => {
            let line = line();
            (is_formal(&line) || !has_post && word == "post") && (!has_post || parses(&line))
        }
        "ext" => {
            starts_line && ["rd ", "wr ", "wt "].iter().any(|access| line().starts_with(access))
        }
        "process" | "function" => {
            starts_line
                && line().split_once('(').is_some_and(|(name, _)| !name.trim().contains(' '))
        }
        _ => false,
    }
}
