//! CSV, as programs and spreadsheets save it.

use std::io::BufRead;

use super::lines::Lines;
use super::{Columns, Record, Visit, unreadable};
use crate::base::Diagnostic;

/// The lines above the header that are looked at, such as a title or `sep=;`.
const TITLE_LINES: usize = 10;

pub struct Layout {
    separator: u8,
    /// How many records there are up to and including the header.
    skipped: usize,
    columns: [usize; 2],
    width: usize,
}

fn reader<R: std::io::Read>(separator: u8, text: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

impl Layout {
    /// The separator is the one under which a header has both columns.
    pub fn of(head: &str, columns: &Columns) -> Option<Self> {
        b",;\t|".iter().find_map(|&separator| {
            let records = reader(separator, head.as_bytes())
                .into_records()
                .map_while(Result::ok)
                .take(TITLE_LINES);
            records.zip(1..).find_map(|(header, skipped)| {
                Some(Self {
                    separator,
                    skipped,
                    columns: columns
                        .among(header.iter().map(|name| name.trim().trim_matches('"')))?,
                    width: header.len(),
                })
            })
        })
    }

    pub fn read(&self, text: impl BufRead, visit: Visit) -> Result<(), Diagnostic> {
        let mut reader = reader(self.separator, Lines::new(text));
        let mut record = csv::ByteRecord::new();
        for number in 1.. {
            let is_read = reader
                .read_byte_record(&mut record)
                .map_err(|error| unreadable(&error, reader.get_ref().line))?;
            let line = reader.get_ref().line;
            if !is_read {
                break;
            } else if number <= self.skipped
                || record.iter().all(|cell| cell.trim_ascii().is_empty())
            {
                continue;
            }
            let cell = |at| {
                str::from_utf8(record.get(at).unwrap_or_default())
                    .map(str::trim)
                    .map_err(|_| unreadable(&"it is not UTF-8", line))
            };
            let (case, name) = (cell(self.columns[0])?, cell(self.columns[1])?);
            let fault = |cause: &str, help: &str| {
                Err(Diagnostic::new(cause).on_line(Some(line)).help(help))
            };
            if case.is_empty() || name.is_empty() {
                return fault(
                    "this row lacks its case or its activity",
                    "fill in both, or delete the row",
                );
            } else if record.iter().skip(self.width).any(|cell| !cell.trim_ascii().is_empty()) {
                return fault(
                    "this row has more cells than the header",
                    "put a cell that holds the separator in double quotes",
                );
            }
            visit(Record::Event { case, name, line });
        }
        Ok(())
    }
}
