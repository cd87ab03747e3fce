//! The formats with an event on each line: plain text and JSON Lines.

use std::io::{BufRead, Read};

use serde_json::Value as Json;

use super::columns::{Columns, Positions};
use super::order::Events;
use super::record::{Cell, Column, Row, Stop, unreadable};
use crate::base::Diagnostic;
use crate::base::limits::LOG_LINE;

/// Calls `visit` with each line, trimmed, and its number.
fn each_line(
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

fn text_of(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Null => String::new(),
        other => other.to_string(),
    }
}

pub fn json(text: impl BufRead, columns: &Columns, events: &mut Events) -> Result<(), Stop> {
    // Most logs have few kinds of line, each with its own keys.
    const MOST_KINDS: usize = 32;
    let mut kinds: Vec<(Vec<String>, Positions)> = Vec::new();
    each_line(text, &mut |text, line| {
        if text.is_empty() {
            return Ok(());
        }
        let damaged = |cause: String| {
            Diagnostic::new(cause)
                .on_line(Some(line))
                .help(r#"write one event on each line, as {"case": "1", "activity": "Pay"}"#)
        };
        let mut object: serde_json::Map<_, _> = serde_json::from_str(text).map_err(|error| {
            damaged(format!("this is no JSON object: column {} is wrong", error.column()))
        })?;
        let known = kinds.iter().position(|(keys, _)| keys.iter().eq(object.keys()));
        if known.is_none() {
            let names: Vec<&str> = object.keys().map(String::as_str).collect();
            let mut found = columns
                .among("keys", &names, |at| object.values().nth(at)?.as_str())
                .map_err(|error| error.on_line(Some(line)))?;
            found.offer(&names, line, Some('.'), events);
            kinds.truncate(MOST_KINDS);
            kinds.push((object.keys().cloned().collect(), found));
        }
        let Some((keys, positions)) = kinds.get(known.unwrap_or(kinds.len() - 1)) else {
            return Ok(());
        };
        let mut cells = Vec::new();
        for (at, (key, value)) in object.iter_mut().enumerate() {
            let is_wanted = positions.wanted.iter().any(|(own, _)| *own == at);
            if is_wanted || value.is_number() && positions.has(at) {
                *value = Json::String(text_of(value));
            } else if let Json::Object(inner) = value {
                for (part, value) in inner {
                    let name = &format!("{key}.{part}");
                    let column = Column { name, line, is_taken: false, decimal_mark: Some('.') };
                    let number = events.column(column);
                    cells.extend(number.and_then(|own| Cell::of(own, &text_of(value), line)));
                }
            }
        }
        let cell = |at: usize| match object.values().nth(at) {
            Some(Json::String(text)) => Ok(text.trim()),
            Some(Json::Null) | None => Ok(""),
            Some(_) => {
                let key = keys.get(at).map_or("", String::as_str);
                Err(damaged(format!("`{key}` is neither a text nor a number")))
            }
        };
        positions.send(line, cell, cells, events)
    })
}
