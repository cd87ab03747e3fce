//! Logs of a running system, streamed: plain text, CSV, JSON and XES.
//!
//! The reader of a format gives rows to `order`, which goes by their times, and that to `lifecycle`,
//! which makes one event of a step's start and end.

mod by_line;
mod columns;
mod json;
mod lifecycle;
mod lines;
mod number;
mod order;
mod record;
mod table;
mod time;
mod xes;

use std::io::{self, BufReader, Read, Seek};

pub use columns::Columns;
pub use number::{Unread, read_number};
use order::{Events, Ordering};
pub use record::{Cell, Column, Record};
use record::{SAVE_AS_TEXT, Stop, unreadable};

use crate::base::Diagnostic;

/// Gives each record of the log `file` to `visit`.
pub fn read(
    file: &str,
    mut bytes: impl Read + Seek,
    columns: &Columns,
    visit: &mut dyn FnMut(Record),
) -> Result<(), Diagnostic> {
    // A pipe cannot be read again.
    let mut ordering =
        if bytes.rewind().is_ok() { Ordering::Watch } else { Ordering::SortOnceTimed };
    loop {
        let clock = time::Clock::new(columns.time_format.as_deref())?;
        let mut events = Events::new(ordering, clock, visit);
        match read_once(file, &mut bytes, columns, &mut events) {
            Ok(()) => return events.finish().map_err(|error| error.in_file(file)),
            Err(Stop::Unusable(error)) => return Err(error.in_file(file)),
            Err(Stop::Enough) => return Ok(()),
            Err(Stop::OutOfOrder) => {
                bytes.rewind().map_err(|error| unreadable(&error, 1).in_file(file))?;
                visit(Record::Restart);
                ordering = Ordering::Sort;
            }
        }
    }
}

fn read_once(
    file: &str,
    bytes: impl Read,
    columns: &Columns,
    events: &mut Events,
) -> Result<(), Stop> {
    const GZIP: [u8; 2] = [0x1f, 0x8b];
    let (head, bytes) = peeked(bytes)?;
    let (head, bytes) = if head.starts_with(&GZIP) {
        peeked(Box::new(flate2::read::MultiGzDecoder::new(bytes)) as Box<dyn Read>)
            .map_err(|error| error.help("the packed file is damaged; pack or download it again"))?
    } else {
        peeked(Box::new(bytes) as Box<dyn Read>)?
    };
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    let declared = super::xml::declared(&head).filter(|&encoding| encoding != encoding_rs::UTF_8);
    decoder.encoding(declared).bom_override(true).utf8_passthru(true).strip_bom(true);
    let (head, text) = peeked(decoder.build(bytes))?;
    let (head, text) = (String::from_utf8_lossy(&head), BufReader::with_capacity(1 << 16, text));
    let file = file.to_lowercase();
    let is_named = |endings: &[&str]| {
        endings.iter().any(|ending| file.trim_end_matches(".gz").ends_with(ending))
    };
    let start = head.trim_start();
    let is_markup = start.strip_prefix('<').is_some_and(|tag| {
        tag.starts_with(|c: char| c.is_ascii_alphabetic() || c == '?' || c == '!')
    });
    let is_json = start.strip_prefix('[').unwrap_or(start).trim_start().starts_with('{');
    let is_column =
        |given: &Option<String>| given.as_deref().is_some_and(|name| !columns::is_none(name));
    if head.contains('\0') {
        Err(Diagnostic::new("the log is not text")
            .help(format!("unpack it, or {SAVE_AS_TEXT}"))
            .into())
    } else if is_markup || is_named(&[".xes", ".html", ".htm"]) {
        xes::read(text, columns, events)
    } else if is_json || is_named(&[".json", ".jsonl"]) {
        let read = if start.starts_with('[') { json::array } else { json::lines };
        read(text, columns, events)
    } else if let Some(layout) = table::Layout::of(&head, columns, events)? {
        layout.read(text, events)
    } else if is_named(&[".csv", ".tsv"])
        || [&columns.case, &columns.activity, &columns.time, &columns.lifecycle]
            .into_iter()
            .any(is_column)
    {
        let names = start.lines().next().unwrap_or_default().split([',', ';', '\t']);
        Err(columns.missing("columns", names).on_line(Some(1)).into())
    } else {
        by_line::plain(text, events)
    }
}

/// The start of `input`, and all of it.
fn peeked(mut input: impl Read) -> Result<(Vec<u8>, impl Read), Diagnostic> {
    let mut head = Vec::new();
    input.by_ref().take(1 << 16).read_to_end(&mut head).map_err(|error| unreadable(&error, 1))?;
    Ok((head.clone(), io::Cursor::new(head).chain(input)))
}
