//! `.eap` and `.eapx` projects, which are Jet databases. They are read from a copy in memory.

use std::borrow::Cow;

use jetdb::{CatalogEntry, ColumnType, ObjectType, PageReader, TableDef, Value};

use super::Records;
use super::database::{self, Columns, Database};
use super::tables::Row;
use crate::base::Diagnostic;

pub fn is_jet(bytes: &[u8]) -> bool {
    bytes.get(4..).is_some_and(|rest| rest.starts_with(b"Standard Jet DB"))
}

pub fn read(bytes: &[u8]) -> Result<Records, Diagnostic> {
    let mut reader =
        PageReader::open_reader(std::io::Cursor::new(bytes.to_vec())).map_err(database::damaged)?;
    let catalog = jetdb::read_catalog(&mut reader).map_err(database::damaged)?;
    database::read(&mut Jet { reader, catalog }, "Access")
}

struct Jet {
    reader: PageReader,
    catalog: Vec<CatalogEntry>,
}

type Failure = Box<dyn std::error::Error>;

impl Jet {
    fn table(&mut self, name: &str) -> Result<Option<TableDef>, Failure> {
        let mut tables = self.catalog.iter().filter(|own| own.object_type == ObjectType::Table);
        let entry = tables.find(|own| own.name.eq_ignore_ascii_case(name));
        Ok(entry
            .map(|own| jetdb::read_table_def(&mut self.reader, &own.name, own.table_page))
            .transpose()?)
    }
}

impl Database for Jet {
    type Error = Failure;

    fn columns(&mut self, table: &str) -> Result<Vec<String>, Failure> {
        Ok(self.table(table)?.into_iter().flat_map(|own| own.columns).map(|own| own.name).collect())
    }

    fn rows(&mut self, table: &str, columns: &Columns) -> Result<Vec<Row>, Failure> {
        let Some(mut definition) = self.table(table)? else { return Ok(Vec::new()) };
        let read = jetdb::read_table_rows(&mut self.reader, &definition)?;
        // Read as a bool, a cell says whether it has a value at all.
        for column in &mut definition.columns {
            (column.col_type, column.is_fixed) = (ColumnType::Boolean, true);
        }
        let filled = jetdb::read_table_rows(&mut self.reader, &definition)?;
        let has_lost_cell = |(cells, filled): (&Vec<Value>, &Vec<Value>)| {
            let lost = (Some(&Value::Null), Some(&Value::Bool(true)));
            columns.each().any(|(at, _)| (cells.get(at), filled.get(at)) == lost)
        };
        // The crate passes over a row or a cell that it cannot read, which may have been a flow or a guard.
        if read.skipped_rows > 0
            || read.rows.len() != definition.num_rows as usize
            || read.rows.iter().zip(&filled.rows).any(has_lost_cell)
        {
            return Err(format!("some rows of `{table}` cannot be read").into());
        }
        let row =
            |cells: &Vec<Value>| columns.row(columns.each().map(|(at, _)| text(cells.get(at)?)));
        Ok(read.rows.iter().map(row).collect())
    }
}

/// As a `.qea` project has it.
fn text(value: &Value) -> Option<Cow<'_, str>> {
    Some(match value {
        Value::Null => return None,
        Value::Text(text) | Value::Guid(text) => text.into(),
        Value::Binary(bytes) => String::from_utf8_lossy(bytes),
        Value::Bool(truth) => if *truth { "1" } else { "0" }.into(),
        Value::Byte(number) => number.to_string().into(),
        Value::Int(number) => number.to_string().into(),
        Value::Long(number) => number.to_string().into(),
        Value::Double(number) => number.to_string().into(),
        other => format!("{other:?}").into(),
    })
}
