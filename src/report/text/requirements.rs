//! The table of requirements.

use super::page::Page;
use crate::report::requirements::{HEADER, Row};

impl Page {
    pub fn requirements(&mut self, rows: &[Row]) {
        if !rows.is_empty() {
            self.heading("Requirements");
            // A requirement without an id goes by its name, which may be a sentence.
            let is_long = rows.iter().any(|row| row.id.chars().count() > 20);
            let wrapping: &[usize] = if is_long { &[0, 1, 2] } else { &[1, 2] };
            self.table(HEADER, wrapping, rows.iter().map(Row::cells));
        }
    }
}
