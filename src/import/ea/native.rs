//! Native XML, which is the tool's tables as `Table/Row/Column`.

use super::Records;
use super::tables::{Row, TABLES, Tables};
use crate::base::Diagnostic;
use crate::import::xml::{self, Walk};

pub fn read(text: &str) -> Result<Records, Diagnostic> {
    let mut tables = Tables::default();
    // Rows are visited a batch later than they are passed, so their tables wait in a queue.
    let (table, waiting) =
        (std::cell::Cell::new(None), std::cell::RefCell::new(std::collections::VecDeque::new()));
    let is_record = |start: &xml::Start| {
        if start.name == "Table" {
            let name = start.attribute("name").unwrap_or_default();
            table.set(TABLES.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(&name)));
        }
        let own = table.get().filter(|_| start.name == "Row");
        waiting.borrow_mut().extend(own);
        own.is_some()
    };
    xml::records(text, is_record, |row, line| {
        let Some((table, wanted)) = waiting.borrow_mut().pop_front() else { return };
        let columns = row.all("Column").filter_map(|column| {
            let (name, value) =
                (column.plain("name")?, column.plain("value").filter(|value| !value.is_empty())?);
            Some((*wanted.iter().find(|known| known.eq_ignore_ascii_case(name))?, value.to_owned()))
        });
        tables
            .0
            .entry(table)
            .or_default()
            .push(Row { columns: columns.collect(), line: Some(line) });
    })?;
    Ok(tables.records())
}
