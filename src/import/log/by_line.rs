//! The formats with an event on each line: plain text, and the lines of JSON Lines.

use std::io::{BufRead, Read};

use super::order::Events;
use super::record::{Row, Stop, unreadable};
use crate::base::Diagnostic;
use crate::base::limits::LOG_LINE;

/// Calls `visit` with each line, trimmed, and its number.
pub fn each_line(
    mut text: impl BufRead,
    visit: &mut dyn FnMut(&str, usize) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (mut buffer, mut number) = (Vec::new(), 0);
    while text
        .by_ref()
        .take(LOG_LINE)
        .read_until(b'\n', &mut buffer)
        .map_err(|error| unreadable(&error, number + 1))?
        > 0
    {
        if buffer.len() as u64 == LOG_LINE {
            return Err(Diagnostic::new(format!("a line is longer than {} MB", LOG_LINE >> 20))
                .on_line(Some(number + 1))
                .help("write one event on each line")
                .into());
        }
        let ended =
            str::from_utf8(&buffer).map_err(|_| unreadable(&"it is not UTF-8", number + 1))?;
        for line in ended.trim_end_matches(['\r', '\n']).split('\r') {
            number += 1;
            visit(line.trim(), number)?;
        }
        buffer.clear();
    }
    Ok(())
}

pub fn plain(text: impl BufRead, events: &mut Events) -> Result<(), Stop> {
    let (mut count, mut case) = (0, None::<String>);
    each_line(text, &mut |name, line| {
        if !name.is_empty() {
            count += usize::from(case.is_none());
            let case = case.get_or_insert_with(|| count.to_string());
            events.row(Row { case, name, line, ..Row::default() })?;
        } else if let Some(case) = case.take() {
            events.end(&case)?;
        }
        Ok(())
    })
}
