//! What became of each trace of a log. There may be millions, so a row has no allocation of its own.

use std::sync::Arc;

use crate::logic::{Map, OrderedSet};

#[derive(Clone, Debug, Default)]
pub struct TraceRows {
    ids: String,
    /// Where each id ends.
    ends: Vec<usize>,
    /// By their rows: where they fail, and the position of what was expected there.
    failures: Map<u32, ((usize, usize), u32)>,
    expected: OrderedSet<Vec<String>>,
}

pub struct TraceRow<'a> {
    pub id: &'a str,
    /// The position of the event that fails, from 1, and its line.
    pub failed_at: Option<(usize, usize)>,
    pub expected: &'a [String],
}

/// Shared, so that a report can be written after its result is gone.
pub type Traces = Arc<TraceRows>;

impl TraceRows {
    pub fn push(&mut self, id: &str) {
        self.ids.push_str(id);
        self.ends.push(self.ids.len());
    }

    pub fn reject(&mut self, row: u32, at: (usize, usize), expected: &[String]) {
        let known = self.expected.get_index_of(expected);
        let position = known.unwrap_or_else(|| self.expected.insert_full(expected.to_vec()).0);
        self.failures.insert(row, (at, position as u32));
    }

    pub fn rows(&self) -> impl Iterator<Item = TraceRow<'_>> {
        let starts = [&0].into_iter().chain(&self.ends);
        (0..).zip(starts.zip(&self.ends)).map(|(row, (&start, &end))| {
            let failure = self.failures.get(&row);
            let expected = failure.and_then(|own| self.expected.get_index(own.1 as usize));
            TraceRow {
                id: self.ids.get(start..end).unwrap_or_default(),
                failed_at: failure.map(|own| own.0),
                expected: expected.map_or(&[], Vec::as_slice),
            }
        })
    }
}
