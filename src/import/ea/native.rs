//! Native XML, which is the tool's tables as `Table/Row/Column`.

use std::rc::Rc;

use super::Records;
use super::tables::{Row, TABLES, TAGGED_VALUES, Tables, is_wanted};
use crate::base::Diagnostic;
use crate::import::xml::{self, Cut, Walk};
use crate::logic::Map;

pub fn read(text: &str) -> Result<Records, Diagnostic> {
    let has = |word: &str| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    let needs_tags = has("XMLContent") || has("equirement");
    let known = |name: &str| {
        let mut wanted =
            TABLES.into_iter().filter(|(table, _)| needs_tags || *table != TAGGED_VALUES);
        wanted.find(|(known, _)| known.eq_ignore_ascii_case(name))
    };
    let cut_of = |start: &xml::Start| match start.name {
        "Table" if start.attribute("name").is_some_and(|name| known(&name).is_some()) => Cut::Head,
        "Row" if start.is_under_head => Cut::Whole,
        _ => Cut::Nothing,
    };
    let (mut tables, mut table) = (Tables::default(), None);
    // The columns of the table that is being read, and whether each is wanted.
    let mut names: Map<Rc<str>, bool> = Map::default();
    // A row's `Extension` only repeats its references as GUIDs.
    xml::cut(
        text,
        cut_of,
        |name| name == "Extension",
        |row, place| {
            if place.is_head {
                table = row.plain("name").and_then(known);
                return names.clear();
            }
            let Some((table, wanted)) = table else { return };
            let columns = row.all("Column").filter_map(|column| {
                let (name, value) = (
                    column.plain("name")?,
                    column.plain("value").filter(|value| !value.is_empty())?,
                );
                if !names.contains_key(name) {
                    names.insert(name.into(), is_wanted(table, wanted, name));
                }
                let (name, _) = names.get_key_value(name).filter(|(_, is_wanted)| **is_wanted)?;
                Some((name.clone(), value.to_owned()))
            });
            let row = Row { columns: columns.collect(), line: Some(place.line) };
            tables.0.entry(table).or_default().push(row);
        },
    )?;
    Ok(tables.records())
}
