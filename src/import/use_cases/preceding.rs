//! The items of `Preceding:`, each an id with any words of comment after it.

use super::lines;
use super::written::Written;
use crate::base::Diagnostic;
use crate::base::text::shortened;

const HELP: &str = "write the ids with commas between them, such as `Preceding: UC1 Log in, UC2`";

/// Whether `text` says that a list is empty.
pub fn is_nothing(text: &str) -> bool {
    let word = text.trim_matches(|c: char| !c.is_alphanumeric());
    ["", "none", "n/a"].iter().any(|own| word.eq_ignore_ascii_case(own))
}

fn unbulleted(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || "-*•–".contains(c))
}

/// Whether `text`, after a blank line, is still a part of the list that has the lines `above`.
pub fn goes_on(above: &[(String, usize, bool)], text: &str) -> bool {
    lines::id(unbulleted(text)).is_some()
        || above.last().is_some_and(|(last, ..)| last.ends_with(','))
}

/// Fills `written.preceding` from `lines`, each with its number and whether it starts a list.
pub fn read(lines: &[(String, usize, bool)], written: &mut Written) -> Vec<Diagnostic> {
    let (mut errors, mut is_in_comment, mut is_due) = (Vec::new(), false, true);
    for (text, number, is_first) in lines {
        let said = |message: String| Diagnostic::new(message).on_line(Some(*number)).help(HELP);
        is_in_comment &= !is_first;
        is_due |= is_first;
        let mut depth = 0_usize;
        let items = text.split(|sign| {
            depth = (depth + usize::from(sign == '(')).saturating_sub(usize::from(sign == ')'));
            depth == 0 && ",;，".contains(sign)
        });
        for (at, item) in items.enumerate() {
            is_due |= at > 0;
            if is_nothing(item) {
                continue;
            }
            let item = unbulleted(item).trim_end();
            let item = item.strip_prefix("and ").unwrap_or(item).trim_start();
            let comment = match lines::id(item) {
                Some((id, comment)) => {
                    written.preceding.push((id, Some(*number)));
                    is_in_comment = false;
                    comment
                }
                None => {
                    let about = format!("`Preceding:` has `{}`, which", shortened(item, 40));
                    if is_due && (!is_in_comment || item.starts_with(char::is_numeric)) {
                        errors.push(said(format!("{about} does not start with an id")));
                        continue;
                    } else if is_due || item.starts_with(char::is_uppercase) {
                        written.warnings.push(said(format!("{about} is taken as a comment")));
                    }
                    item
                }
            };
            for (before, id) in lines::ids_like(&written.id, comment) {
                let last = before.split_whitespace().next_back().unwrap_or("and").to_lowercase();
                if ["and", "&", "+"].contains(&last.as_str()) && !before.contains('(') {
                    written.preceding.push((id, Some(*number)));
                } else if last == "or" || last == "|" || last == "/" {
                    let error = said(format!("`Preceding:` offers `{id}` as an alternative"));
                    errors.push(error.help("all that it names must have run; a guard on a mark can test for one of several"));
                } else {
                    let message =
                        format!("`{id}` stands in a comment, and is not taken to precede");
                    written.warnings.push(said(message));
                }
            }
            is_in_comment |= !is_nothing(comment);
            is_due = false;
        }
    }
    errors
}
