//! The items of `Preceding:`, each an id with any words of comment after it.

use super::lines::{self, unbulleted};
use crate::base::Diagnostic;
use crate::base::text::shortened;
use crate::import::use_cases::written::Written;

const HELP: &str = "write the ids with commas between them, such as `Preceding: UC1 Log in, UC2`";

/// Whether `text` says that a list is empty.
pub fn is_nothing(text: &str) -> bool {
    let word = text.trim_matches(|c: char| !c.is_alphanumeric());
    ["", "none", "n/a"].iter().any(|own| word.eq_ignore_ascii_case(own))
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
            errors.extend(further(comment, written, *number));
            is_in_comment |= !is_nothing(comment);
            is_due = false;
        }
    }
    errors
}

/// Looks at the ids in the `comment` of an item: `UC1 Log in and UC2` names two use cases.
fn further(comment: &str, written: &mut Written, line: usize) -> Option<Diagnostic> {
    let said = |message: String| Diagnostic::new(message).on_line(Some(line));
    let mut is_aside = false;
    for (at, (before, id)) in lines::ids(comment).into_iter().enumerate() {
        let last = before.split_whitespace().next_back().unwrap_or("&").to_lowercase();
        let is_second = at == 0 && before.trim().eq_ignore_ascii_case(&last);
        let is_like = written.preceding.last().is_some_and(|(other, _)| lines::is_like(&id, other))
            || lines::is_like(&id, &written.id);
        is_aside |= before.contains('(');
        if !is_aside && ["and", "&", "+"].contains(&last.as_str()) && (is_like || is_second) {
            written.preceding.push((id, Some(line)));
        } else if !is_aside && ["or", "|", "/"].contains(&last.as_str()) && (is_like || is_second) {
            return Some(said(format!("`Preceding:` offers `{id}` as an alternative")).help(
                "all that it names must have run; a guard on a mark can test for one of several",
            ));
        } else if is_like {
            let warning = said(format!("`{id}` stands in a comment, and is not taken to precede"));
            written.warnings.push(warning.help(HELP));
            is_aside = true;
        }
    }
    None
}
