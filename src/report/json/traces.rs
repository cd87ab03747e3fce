//! The rows of `trace`, which are written one at a time.

use std::fmt;

use serde::Serialize;

use crate::outcome::Traces;

/// A `document`, with `traces` as one more field.
pub struct WithTraces {
    pub document: String,
    pub logs: Vec<Traces>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    accepted: bool,
    failed_at: Option<usize>,
    line: Option<usize>,
    expected: &'a [String],
}

impl fmt::Display for WithTraces {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let fields = self.document.trim_end().strip_suffix('}').unwrap_or_default().trim_end();
        write!(f, "{fields},\n  \"traces\": [")?;
        let mut separator = "";
        for row in self.logs.iter().flat_map(|log| log.rows()) {
            let (failed_at, line) = row.failed_at.unzip();
            let accepted = failed_at.is_none();
            let row = Row { id: row.id, accepted, failed_at, line, expected: row.expected };
            let text = serde_json::to_string_pretty(&row).map_err(|_| fmt::Error)?;
            f.write_str(std::mem::replace(&mut separator, ","))?;
            text.split('\n').try_for_each(|line| write!(f, "\n    {line}"))?;
        }
        f.write_str(if separator.is_empty() { "]\n}\n" } else { "\n  ]\n}\n" })
    }
}
