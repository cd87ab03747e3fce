//! Logs of a running system, streamed: plain text, CSV, JSON Lines and XES.

mod lines;
mod table;
mod xes;

use std::io::{self, BufRead, BufReader, Read};

use crate::base::Diagnostic;
use crate::base::limits::LOG_LINE;
use crate::base::text::{name_key, quoted};

pub enum Record<'a> {
    Event {
        case: &'a str,
        name: &'a str,
        line: usize,
    },
    /// The case has no further event. A format whose cases are interleaved does not say so.
    End {
        case: &'a str,
    },
}

type Visit<'v> = &'v mut dyn FnMut(Record);

/// The names of the columns or keys, where they are not the usual ones.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub case: Option<String>,
    pub activity: Option<String>,
}

impl Columns {
    /// The positions of the case and the activity among `names`.
    fn among<'n>(&self, names: impl Iterator<Item = &'n str>) -> Option<[usize; 2]> {
        let keys: Vec<String> = names.map(name_key).collect();
        let find = |given: &Option<String>, usual: &[&str]| match given {
            Some(name) => keys.iter().position(|key| *key == name_key(name)),
            None => usual.iter().find_map(|name| keys.iter().position(|key| key == name)),
        };
        Some([
            find(&self.case, &["case", "caseid", "case:concept:name"])?,
            find(&self.activity, &["activity", "concept:name"])?,
        ])
    }

    fn missing<'n>(&self, what: &str, names: impl Iterator<Item = &'n str>) -> Diagnostic {
        let wanted = [
            self.case.as_deref().unwrap_or("case"),
            self.activity.as_deref().unwrap_or("activity"),
        ];
        let names = names.map(|name| crate::base::text::shortened(name, 40));
        Diagnostic::new(format!(
            "the log needs the {what} {}, but has {}",
            quoted(wanted),
            quoted(names)
        ))
        .help("name them with `--case-column` and `--activity-column`")
    }
}

const SAVE_AS_TEXT: &str = "save it as text or CSV with the encoding UTF-8";

/// Gives each record of the log `file` to `visit`.
pub fn read(
    file: &str,
    bytes: impl Read,
    columns: &Columns,
    visit: Visit,
) -> Result<(), Diagnostic> {
    let read = || {
        let (head, bytes) = peeked(bytes)?;
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        let declared =
            super::xml::declared(&head).filter(|&encoding| encoding != encoding_rs::UTF_8);
        let (head, text) = peeked(
            decoder
                .encoding(declared)
                .bom_override(true)
                .utf8_passthru(true)
                .strip_bom(true)
                .build(bytes),
        )?;
        let (head, text) =
            (String::from_utf8_lossy(&head), BufReader::with_capacity(1 << 16, text));
        let is_named =
            |endings: &[&str]| endings.iter().any(|ending| file.to_lowercase().ends_with(ending));
        if head.contains('\0') {
            Err(Diagnostic::new("the log is not text")
                .help(format!("unpack it, or {SAVE_AS_TEXT}")))
        } else if ["<?xml", "<log", "<!--"].iter().any(|start| head.trim_start().starts_with(start))
        {
            xes::read(text, columns, visit)
        } else if head.trim_start().starts_with('{') || is_named(&[".json", ".jsonl"]) {
            json_lines(text, columns, visit)
        } else if let Some(layout) = table::Layout::of(&head, columns) {
            layout.read(text, visit)
        } else if is_named(&[".csv", ".tsv"])
            || columns.case.is_some()
            || columns.activity.is_some()
        {
            Err(columns
                .missing(
                    "columns",
                    head.trim_start().lines().next().unwrap_or_default().split([',', ';', '\t']),
                )
                .on_line(Some(1)))
        } else {
            plain(text, visit)
        }
    };
    read().map_err(|error| error.in_file(file))
}

/// The start of `input`, and all of it.
fn peeked(mut input: impl Read) -> Result<(Vec<u8>, impl Read), Diagnostic> {
    let mut head = Vec::new();
    input.by_ref().take(1 << 16).read_to_end(&mut head).map_err(|error| unreadable(&error, 1))?;
    Ok((head.clone(), io::Cursor::new(head).chain(input)))
}

fn unreadable(cause: &dyn std::fmt::Display, line: usize) -> Diagnostic {
    Diagnostic::new(format!("the log cannot be read: {cause}"))
        .on_line(Some(line))
        .help(SAVE_AS_TEXT)
}

/// Calls `visit` with each line, trimmed, and its number.
fn each_line(
    mut text: impl BufRead,
    visit: &mut dyn FnMut(&str, usize) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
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
                .help("write one event on each line"));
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

fn plain(text: impl BufRead, visit: Visit) -> Result<(), Diagnostic> {
    let (mut count, mut case) = (0, None::<String>);
    each_line(text, &mut |name, line| {
        if name.is_empty() {
            case.take().inspect(|case| visit(Record::End { case }));
        } else {
            count += usize::from(case.is_none());
            visit(Record::Event {
                case: case.get_or_insert_with(|| count.to_string()),
                name,
                line,
            });
        }
        Ok(())
    })
}

fn json_lines(text: impl BufRead, columns: &Columns, visit: Visit) -> Result<(), Diagnostic> {
    let mut keys = [String::new(), String::new()];
    each_line(text, &mut |text, line| {
        if text.is_empty() {
            return Ok(());
        }
        let damaged = |cause: String| {
            Diagnostic::new(cause)
                .on_line(Some(line))
                .help(r#"write one event on each line, as {"case": "1", "activity": "Pay"}"#)
        };
        let object: serde_json::Map<_, _> = serde_json::from_str(text).map_err(|error| {
            damaged(format!("this is no JSON object: column {} is wrong", error.column()))
        })?;
        if !keys.iter().all(|key| object.contains_key(key)) {
            let names = || object.keys().map(String::as_str);
            let found = columns
                .among(names())
                .ok_or_else(|| columns.missing("keys", names()).on_line(Some(line)))?;
            keys = found.map(|at| names().nth(at).unwrap_or_default().to_owned());
        }
        let [case, name] = keys.each_ref().map(|key| match object.get(key) {
            Some(serde_json::Value::String(text)) if !text.trim().is_empty() => {
                Ok(std::borrow::Cow::from(text.trim()))
            }
            Some(serde_json::Value::Number(number)) => Ok(number.to_string().into()),
            _ => Err(damaged(format!("`{key}` is neither a text nor a number"))),
        });
        visit(Record::Event { case: &case?, name: &name?, line });
        Ok(())
    })
}
