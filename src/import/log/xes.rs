//! XES, the XML format of process mining (IEEE 1849).

use std::io::{BufRead, BufReader};

use quick_xml::events::{BytesStart, Event};

use super::columns::{Columns, is_none};
use super::lines::Lines;
use super::order::Events;
use super::record::{Cell, Column, Row, Stop};
use crate::base::Diagnostic;
use crate::base::limits::XML_DEPTH;
use crate::base::text::quoted;
use crate::logic::OrderedSet;

const NAME: &str = "concept:name";
const TIME: &str = "time:timestamp";
const STAGE: &str = "lifecycle:transition";

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(
        tag.try_get_attribute(name)
            .ok()??
            .normalized_value(quick_xml::XmlVersion::Implicit1_0)
            .ok()?
            .into_owned(),
    )
}

/// A log's own word on which attributes tell its events apart.
struct Classifier {
    name: String,
    key: String,
}

impl Classifier {
    /// One for the events' steps, and not for traces, stages or people.
    fn of(tag: &BytesStart) -> Option<Self> {
        let keys = attribute(tag, "keys")?.replace(STAGE, "").replace('\'', "");
        let key = if keys.split_whitespace().any(|key| key == NAME) { NAME } else { keys.trim() };
        let is_other = key.is_empty()
            || key.starts_with("org:")
            || key.eq_ignore_ascii_case("resource")
            || attribute(tag, "scope").is_some_and(|scope| scope != "event");
        let name = attribute(tag, "name").unwrap_or_default().to_lowercase();
        (!is_other).then(|| Self { name, key: key.to_owned() })
    }
}

/// The key that names the step of an event.
fn activity_key(classifiers: &[Classifier]) -> Result<String, Diagnostic> {
    let keys = |wanted: fn(&Classifier) -> bool| -> OrderedSet<&str> {
        classifiers.iter().filter(|c| wanted(c)).map(|c| c.key.as_str()).collect()
    };
    let choices = [keys(|c| c.name.contains("activity")), keys(|c| c.key == NAME), keys(|_| true)];
    match choices.iter().find(|keys| !keys.is_empty()) {
        Some(keys) if keys.len() > 1 => {
            Err(Diagnostic::new(format!("the log's classifiers name events by {}", quoted(keys)))
                .help("choose one with `--activity-column`"))
        }
        keys => Ok(keys.and_then(|keys| keys.first()).map_or(NAME, |key| key).to_owned()),
    }
}

fn no_log(root: &str) -> Diagnostic {
    match root.to_lowercase().as_str() {
        "html" | "head" | "body" | "meta" | "div" | "script" | "title" => {
            Diagnostic::new("this is a web page, and no log")
                .help("download the file itself, and not the page that shows it")
        }
        "" => Diagnostic::new("this is no XES log").help("export or download the log again"),
        _ => Diagnostic::new("this XML is no XES log")
            .help("give the diagram first, and the log second"),
    }
}

/// The event that is being read.
#[derive(Default)]
struct Attributes {
    line: usize,
    name: Option<String>,
    time: Option<String>,
    stage: Option<String>,
    cells: Vec<Cell>,
}

/// The value of the attribute `tag`, if that of the column `name` is wanted.
fn cell(tag: &BytesStart, name: &str, line: usize, events: &mut Events) -> Option<Cell> {
    let column = events.column(Column { name, line, is_taken: false, decimal_mark: Some('.') })?;
    // A list or a container has its values further in, and must not pass for an empty cell.
    let text = attribute(tag, "value");
    Cell::of(column, text.as_deref().unwrap_or("(nested attributes)"), line)
}

pub fn read(text: impl BufRead, columns: &Columns, events: &mut Events) -> Result<(), Stop> {
    let (mut reader, mut buffer) =
        (quick_xml::Reader::from_reader(BufReader::new(Lines::new(text))), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    let case_key = columns.case.as_deref().unwrap_or(NAME);
    let [time_key, stage_key] = [(&columns.time, TIME), (&columns.lifecycle, STAGE)]
        .map(|(given, usual)| Some(given.as_deref().unwrap_or(usual)).filter(|key| !is_none(key)));
    let (mut classifiers, mut name_key) = (Vec::new(), columns.activity.clone());
    let (mut depth, mut traces, mut has_root, mut has_events) = (0usize, 0, false, false);
    let (mut case, mut event) = (None::<String>, None::<Attributes>);
    // They wait for the trace's name, which may come after them.
    let mut of_trace = Vec::new();
    loop {
        buffer.clear();
        let read = reader.read_event_into(&mut buffer);
        let line = reader.get_ref().get_ref().line;
        let damaged = |cause: &dyn std::fmt::Display| {
            Diagnostic::new(format!("the XES log is damaged: {cause}"))
                .on_line(Some(line))
                .help("export the log again")
        };
        match read.map_err(|error| damaged(&error))? {
            Event::Start(tag) => {
                depth += 1;
                let key = || attribute(&tag, "key").unwrap_or_default();
                match (depth, tag.local_name().as_ref(), &mut event) {
                    (1, "log", _) => has_root = true,
                    (1, root, _) => return Err(no_log(root).into()),
                    (XML_DEPTH.., ..) => return Err(damaged(&"it is nested too deep").into()),
                    (2, "classifier", _) => classifiers.extend(Classifier::of(&tag)),
                    (2, "trace", _) => {
                        if name_key.is_none() {
                            name_key = Some(activity_key(&classifiers)?);
                        }
                        traces += 1;
                        (has_events, case) = (false, Some(traces.to_string()));
                    }
                    (3, "event", _) if case.is_some() => {
                        event = Some(Attributes { line, ..Attributes::default() })
                    }
                    (_, "event", _) => return Err(damaged(&"an event is in no trace").into()),
                    (3, ..) if case.is_some() && !has_events && key() == case_key => {
                        case = attribute(&tag, "value").or(case)
                    }
                    (3, ..) if case.is_some() => {
                        of_trace.extend(cell(&tag, &format!("case:{}", key()), line, events))
                    }
                    (4, _, Some(event)) => {
                        let key = key();
                        if Some(&key) == name_key.as_ref() {
                            event.name = attribute(&tag, "value");
                        } else if Some(key.as_str()) == time_key {
                            event.time = attribute(&tag, "value");
                        } else if Some(key.as_str()) == stage_key {
                            event.stage = attribute(&tag, "value");
                        } else {
                            event.cells.extend(cell(&tag, &key, line, events));
                        }
                    }
                    _ => {}
                }
            }
            Event::End(_) => {
                depth = depth.saturating_sub(1);
                if let (Some(event), Some(case)) = (event.take_if(|_| depth == 2), &case) {
                    let lacks = |key: Option<&str>, option: &str| {
                        Diagnostic::new(format!("this event has no `{}`", key.unwrap_or_default()))
                            .on_line(Some(event.line))
                            .help(format!("name its key with `--{option}-column`"))
                    };
                    if columns.time.is_some() && time_key.is_some() && event.time.is_none() {
                        return Err(lacks(time_key, "time").into());
                    }
                    let name = event
                        .name
                        .as_deref()
                        .ok_or_else(|| lacks(name_key.as_deref(), "activity"))?;
                    events.attributes(case, &std::mem::take(&mut of_trace));
                    events.row(Row {
                        case,
                        name: name.trim(),
                        line: event.line,
                        time: event.time.as_deref().map(str::trim),
                        doubtful_time: None,
                        stage: event.stage.as_deref().unwrap_or_default().trim(),
                        cells: event.cells,
                    })?;
                    has_events = true;
                }
                if let Some(case) = case.take_if(|_| depth == 1) {
                    events.attributes(&case, &std::mem::take(&mut of_trace));
                    events.end(&case)?;
                }
            }
            Event::Eof if !has_root => return Err(no_log("").into()),
            Event::Eof if depth > 0 => return Err(damaged(&"it ends too early").into()),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
