//! `.qea` and `.qeax` projects. SQLite gets a read-only copy in memory, and never sees the folder.

use std::borrow::Cow;
use std::io::Read;

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::Records;
use super::database::{self, Columns, Database};
use super::tables::Row;
use crate::base::Diagnostic;
use crate::base::text::joined;

pub const MAGIC: &[u8] = b"SQLite format 3\0";

pub fn read(bytes: &[u8]) -> Result<Records, Diagnostic> {
    // Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
    let (head, rest) = (bytes.get(..18).unwrap_or_default(), bytes.get(20..).unwrap_or_default());
    let mut connection = Connection::open_in_memory().map_err(database::damaged)?;
    let content = head.chain(&[1, 1][..]).chain(rest);
    connection
        .deserialize_read_exact("main", content, bytes.len(), true)
        .map_err(database::damaged)?;
    database::read(&mut Sqlite { connection, most_rows: bytes.len() / 8 }, "SQLite")
}

struct Sqlite {
    connection: Connection,
    /// Pages that a damaged file links twice could give any number of rows.
    most_rows: usize,
}

impl Database for Sqlite {
    type Error = rusqlite::Error;

    fn columns(&mut self, table: &str) -> rusqlite::Result<Vec<String>> {
        // A view or a computed column would run the file's own SQL, which need never end.
        let mut stored = self.connection.prepare(
            "SELECT c.name FROM sqlite_schema t, pragma_table_xinfo(t.name) c \
             WHERE lower(t.name) = ?1 AND t.type = 'table' AND t.rootpage > 0 AND c.hidden = 0",
        )?;
        stored.query_map([table], |row| row.get(0))?.collect()
    }

    fn rows(&mut self, table: &str, columns: &Columns) -> rusqlite::Result<Vec<Row>> {
        let quoted = columns.each().map(|(_, name)| format!("\"{}\"", name.replace('"', "\"\"")));
        let query =
            format!("SELECT {} FROM {table} LIMIT {}", joined(quoted, ", "), self.most_rows);
        let row =
            |row: &rusqlite::Row| Ok(columns.row((0..).map(|at| text(row.get_ref(at).ok()?))));
        self.connection.prepare(&query)?.query_map([], row)?.collect()
    }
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
