//! What is read of a project's database, whichever engine wrote it.

use std::borrow::Cow;
use std::rc::Rc;

use super::tables::{INITIAL_VALUES, Row, TABLES, TAGGED_VALUES, Tables, is_wanted};
use super::{Records, cosmetic};
use crate::base::Diagnostic;

pub trait Database {
    type Error: std::fmt::Display;

    /// The names of the columns of `table`. One that is not there has none.
    fn columns(&mut self, table: &str) -> Result<Vec<String>, Self::Error>;

    fn rows(&mut self, table: &str, columns: &Columns) -> Result<Vec<Row>, Self::Error>;
}

/// Those that are read, each with its position in the table and the values that say nothing.
pub struct Columns(Vec<(usize, Rc<str>, &'static [&'static str])>);

impl Columns {
    pub fn each(&self) -> impl Iterator<Item = (usize, &str)> {
        self.0.iter().map(|(at, name, _)| (*at, &**name))
    }

    /// The row that has these `cells`, one for each column.
    pub fn row<'c>(&self, cells: impl Iterator<Item = Option<Cow<'c, str>>>) -> Row {
        let cells = self.0.iter().zip(cells).filter_map(|((_, name, defaults), value)| {
            let is_default =
                |value: &str| defaults.iter().any(|own| own.eq_ignore_ascii_case(value));
            Some((
                name.clone(),
                value.filter(|own| !own.is_empty() && !is_default(own))?.into_owned(),
            ))
        });
        Row { columns: cells.collect(), line: None }
    }
}

pub fn damaged(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("the project is damaged: {error}"))
        .help("restore it; in Git, mark project files as binary and fetch them from LFS")
}

/// `engine` is its name for a message.
pub fn read(database: &mut impl Database, engine: &str) -> Result<Records, Diagnostic> {
    let mut tables = Tables::default();
    for (table, wanted) in TABLES {
        let wanted = match table {
            TAGGED_VALUES if !tables.has_scenarios() && !tables.has_requirements() => continue,
            "t_attribute" if !tables.has_transitions() => INITIAL_VALUES,
            _ => wanted,
        };
        let present = database.columns(table).map_err(damaged)?.into_iter().enumerate();
        let columns =
            present.filter(|(_, name)| is_wanted(table, wanted, name)).map(|(at, name)| {
                let defaults =
                    if wanted.is_empty() { cosmetic::TABLES.defaults(table, &name) } else { &[] };
                (at, Rc::from(name), defaults)
            });
        let columns = Columns(columns.collect());
        if !columns.0.is_empty() {
            tables.0.insert(table, database.rows(table, &columns).map_err(damaged)?);
        }
    }
    match TABLES.iter().take(4).find(|(table, _)| !tables.0.contains_key(table)) {
        None => Ok(tables.records()),
        Some((table, _)) => Err(Diagnostic::new(format!(
            "this {engine} file has no table `{table}`, so it is no Enterprise Architect project"
        ))
        .help("give a `.qea`, `.qeax`, `.eap` or `.eapx` file")),
    }
}
