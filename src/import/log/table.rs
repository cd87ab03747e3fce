//! CSV, as programs and spreadsheets save it.

use std::io::{BufRead, Read};

use super::columns::{Columns, Positions};
use super::lines::Lines;
use super::order::Events;
use super::record::{Stop, unreadable};
use crate::base::Diagnostic;

/// The lines above the header that are looked at, such as a title or `sep=;`.
const TITLE_LINES: usize = 10;

/// The rows below the header from which the content of a column is judged.
const SAMPLE_ROWS: usize = 20;
/// Follows the file as a row of its own, unless a quote is still open.
const LAST_ROW: &[u8] = b"\n\0";

pub struct Layout {
    separator: u8,
    /// How many records there are up to and including the header.
    skipped: usize,
    positions: Positions,
    width: usize,
}

fn reader<R: Read>(separator: u8, text: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// `cell` without white space around it. After a space, the reader takes quotes for part of the text.
fn trimmed(cell: &str) -> &str {
    if cell.as_bytes().first().is_some_and(u8::is_ascii_graphic) {
        return cell.trim_end();
    }
    let text = cell.trim();
    text.strip_prefix('"').and_then(|inside| inside.strip_suffix('"')).map_or(text, str::trim)
}

/// Whether `cell` opens a quote after a space, which the reader has cut at a separator or a line's end.
fn is_cut(cell: &[u8]) -> bool {
    cell.first().is_some_and(u8::is_ascii_whitespace)
        && cell.trim_ascii().strip_prefix(b"\"").is_some_and(|inside| !inside.contains(&b'"'))
}

impl Layout {
    /// The separator is the one under which a header has the case and the activity.
    pub fn of(head: &str, columns: &Columns, events: &mut Events) -> Result<Option<Self>, Stop> {
        for &separator in b",;\t|" {
            let mut records =
                reader(separator, head.as_bytes()).into_records().map_while(Result::ok);
            for skipped in 1..=TITLE_LINES {
                let Some(header) = records.next() else { break };
                let names: Vec<&str> = header.iter().map(trimmed).collect();
                if columns.is_header(&names) {
                    let rows: Vec<_> = records.take(SAMPLE_ROWS).collect();
                    let sample = |at| {
                        rows.iter()
                            .filter_map(|row| row.get(at))
                            .map(trimmed)
                            .find(|cell| !cell.is_empty())
                    };
                    let mut positions = columns.among("columns", &names, sample)?;
                    // Where the comma marks decimals, spreadsheets separate cells by something else.
                    let mark = columns.decimal_mark.or((separator == b',').then_some('.'));
                    positions.offer(&names, skipped, mark, events);
                    events.no_more_columns()?;
                    return Ok(Some(Self { separator, skipped, positions, width: names.len() }));
                }
            }
        }
        Ok(None)
    }

    pub fn read(&self, text: impl BufRead, events: &mut Events) -> Result<(), Stop> {
        let mut reader = reader(self.separator, Lines::new(text.chain(LAST_ROW)));
        let (mut record, mut number, mut last_line) = (csv::ByteRecord::new(), 0, 0);
        while reader
            .read_byte_record(&mut record)
            .map_err(|error| unreadable(&error, reader.get_ref().line))?
        {
            let line = reader.get_ref().line;
            let fault = |line, cause: &str, help: &str| {
                Err(Diagnostic::new(cause).on_line(Some(line)).help(help).into())
            };
            number += 1;
            if record.as_slice().ends_with(LAST_ROW) {
                return fault(last_line + 1, "a quote in this row is never closed", "close it");
            }
            last_line = line;
            if number <= self.skipped
                || record.as_slice().trim_ascii().is_empty()
                || record.as_slice() == b"\0"
            {
                continue;
            } else if memchr::memchr(b'"', record.as_slice()).is_some() && record.iter().any(is_cut)
            {
                return fault(
                    line,
                    "a cell that holds the separator has a space before its quote",
                    "remove the space",
                );
            } else if record.len() > self.width
                && record.iter().skip(self.width).any(|cell| !cell.trim_ascii().is_empty())
            {
                return fault(
                    line,
                    "this row has more cells than the header",
                    "put a cell that holds the separator in double quotes",
                );
            }
            let cell = |at| {
                str::from_utf8(record.get(at).unwrap_or_default())
                    .map(trimmed)
                    .map_err(|_| unreadable(&"it is not UTF-8", line))
            };
            self.positions.send(line, cell, Vec::new(), events)?;
        }
        Ok(())
    }
}
