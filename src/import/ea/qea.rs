//! `.qea` and `.qeax` projects. SQLite gets a read-only copy in memory, and never sees the folder.

use std::borrow::Cow;
use std::io::Read;
use std::rc::Rc;

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::tables::{INITIAL_VALUES, Row, TABLES, TAGGED_VALUES, Tables, is_wanted};
use super::{Records, cosmetic};
use crate::base::Diagnostic;
use crate::base::text::joined;

pub const MAGIC: &[u8] = b"SQLite format 3\0";

pub fn read(bytes: &[u8]) -> Result<Records, Diagnostic> {
    let tables = tables(bytes).map_err(|error| {
        Diagnostic::new(format!("the project is damaged: {error}"))
            .help("restore it; in Git, mark `.qea` files as binary and fetch them from LFS")
    })?;
    let missing = TABLES.iter().take(4).find(|(table, _)| !tables.0.contains_key(table));
    match missing {
        None => Ok(tables.records()),
        Some((table, _)) => Err(Diagnostic::new(format!(
            "this SQLite file has no table `{table}`, so it is no Enterprise Architect project"
        ))
        .help("give a `.qea` or `.qeax` file")),
    }
}

fn tables(bytes: &[u8]) -> rusqlite::Result<Tables> {
    // Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
    let (head, rest) = (bytes.get(..18).unwrap_or_default(), bytes.get(20..).unwrap_or_default());
    let mut database = Connection::open_in_memory()?;
    database.deserialize_read_exact(
        "main",
        head.chain(&[1, 1][..]).chain(rest),
        bytes.len(),
        true,
    )?;
    // A view or a computed column would run the file's own SQL, which need never end.
    let mut stored = database.prepare(
        "SELECT c.name FROM sqlite_schema t, pragma_table_xinfo(t.name) c \
         WHERE lower(t.name) = ?1 AND t.type = 'table' AND t.rootpage > 0 AND c.hidden = 0",
    )?;
    let mut tables = Tables::default();
    for (table, wanted) in TABLES {
        if table == TAGGED_VALUES && !tables.has_scenarios() && !tables.has_requirements() {
            continue;
        }
        let wanted = if table == "t_attribute" && !tables.has_transitions() {
            INITIAL_VALUES
        } else {
            wanted
        };
        let present: Vec<String> =
            stored.query_map([table], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let columns: Vec<Rc<str>> = present
            .into_iter()
            .filter(|name| is_wanted(table, wanted, name))
            .map(Rc::from)
            .collect();
        if columns.is_empty() {
            continue;
        }
        // Pages that a damaged file links twice could give any number of rows.
        let quoted = columns.iter().map(|name| format!("\"{}\"", name.replace('"', "\"\"")));
        let query =
            format!("SELECT {} FROM {table} LIMIT {}", joined(quoted, ", "), bytes.len() / 8);
        let defaults: Vec<_> = (columns.iter())
            .map(
                |name| if wanted.is_empty() { cosmetic::TABLES.defaults(table, name) } else { &[] },
            )
            .collect();
        let row = |row: &rusqlite::Row| {
            let cells =
                columns.iter().zip(&defaults).enumerate().filter_map(|(at, (name, defaults))| {
                    let value = text(row.get_ref(at).ok()?)?;
                    (!defaults.iter().any(|default| default.eq_ignore_ascii_case(&value)))
                        .then(|| (name.clone(), value.into_owned()))
                });
            Ok(Row { columns: cells.collect(), line: None })
        };
        let rows = database.prepare(&query)?.query_map([], row)?.collect::<Result<_, _>>()?;
        tables.0.insert(table, rows);
    }
    Ok(tables)
}

fn text(value: ValueRef<'_>) -> Option<Cow<'_, str>> {
    match value {
        ValueRef::Null | ValueRef::Text([]) => None,
        // Most numbers are flags that are off.
        ValueRef::Integer(0) => Some("0".into()),
        ValueRef::Integer(number) => Some(number.to_string().into()),
        ValueRef::Real(number) => Some(number.to_string().into()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(String::from_utf8_lossy(bytes)),
    }
}
