//! XES, the XML format of process mining (IEEE 1849).

use std::io::{BufRead, BufReader};

use quick_xml::events::{BytesStart, Event};

use super::lines::Lines;
use super::{Columns, Record, Visit};
use crate::base::Diagnostic;
use crate::base::limits::XML_DEPTH;

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(
        tag.try_get_attribute(name)
            .ok()??
            .normalized_value(quick_xml::XmlVersion::Implicit1_0)
            .ok()?
            .into_owned(),
    )
}

pub fn read(text: impl BufRead, columns: &Columns, visit: Visit) -> Result<(), Diagnostic> {
    let (mut reader, mut buffer) =
        (quick_xml::Reader::from_reader(BufReader::new(Lines::new(text))), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    let [case_key, name_key] =
        [&columns.case, &columns.activity].map(|key| key.as_deref().unwrap_or("concept:name"));
    let (mut depth, mut traces, mut events) = (0usize, 0, 0);
    // The trace and the event that are being read; of an event, its line, its name and whether it counts.
    let (mut case, mut event) = (None::<String>, None::<(usize, Option<String>, bool)>);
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
                    (1, "log", _) => {}
                    (1, ..) => {
                        return Err(Diagnostic::new("this XML is no XES log")
                            .help("give the diagram first, and the log second"));
                    }
                    (XML_DEPTH.., ..) => return Err(damaged(&"it is nested too deep")),
                    (2, "trace", _) => {
                        (traces, events, case) = (traces + 1, 0, Some((traces + 1).to_string()))
                    }
                    (2, "event", _) => return Err(damaged(&"an event is in no trace")),
                    (3, "event", _) if case.is_some() => event = Some((line, None, true)),
                    (3, ..) if case.is_some() && events == 0 && key() == case_key => {
                        case = attribute(&tag, "value").or(case)
                    }
                    (4, _, Some((_, name, _))) if key() == name_key => {
                        *name = attribute(&tag, "value")
                    }
                    // An action that is logged when it starts and when it ends happens once.
                    (4, _, Some((.., counts))) if key() == "lifecycle:transition" => {
                        *counts = attribute(&tag, "value")
                            .is_none_or(|stage| stage.eq_ignore_ascii_case("complete"));
                    }
                    _ => {}
                }
            }
            Event::End(_) => {
                depth = depth.saturating_sub(1);
                if let (Some((line, name, true)), Some(case)) =
                    (event.take_if(|_| depth == 2), &case)
                {
                    let unnamed = || {
                        Diagnostic::new(format!("this event has no `{name_key}`"))
                            .on_line(Some(line))
                            .help("name its key with `--activity-column`")
                    };
                    visit(Record::Event { case, name: name.ok_or_else(unnamed)?.trim(), line });
                    events += 1;
                }
                case.take_if(|_| depth == 1).inspect(|case| visit(Record::End { case }));
            }
            Event::Eof => {
                return if depth == 0 { Ok(()) } else { Err(damaged(&"it ends too early")) };
            }
            _ => {}
        }
    }
}
