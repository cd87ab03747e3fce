//! The events of each case in the order of their times. A log that is in order is streamed.

use super::lifecycle::{Lifecycle, Names, Stage};
use super::record::{Cell, Column, Record, Row, Stop};
use super::time::{Clock, Kind, Time};
use crate::base::Diagnostic;
use crate::base::text::{nfc, shortened};
use crate::logic::{Map, OrderedMap};

/// What is done about times.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ordering {
    /// Hand each event on at once, and stop at the first that is out of order.
    Watch,
    /// Keep the events from the first time on, for a log that can be read only once.
    SortOnceTimed,
    Sort,
}

struct Kept {
    time: Option<Time>,
    line: usize,
    name: u32,
    stage: Stage,
    cells: Box<[Cell]>,
}

pub struct Events<'v> {
    ordering: Ordering,
    clock: Clock,
    latest: Map<Box<str>, Time>,
    kept: OrderedMap<Box<str>, Vec<Kept>>,
    names: Names,
    /// The columns that were met, with the numbers of the wanted ones.
    columns: Map<Box<str>, Option<u32>>,
    lifecycle: Lifecycle<'v>,
}

const IGNORE_TIMES: &str = "`--time-column none` keeps the order of the file";

fn error(line: usize, message: String, help: &str) -> Diagnostic {
    Diagnostic::new(message).on_line(Some(line)).help(format!("{help}; {IGNORE_TIMES}"))
}

impl<'v> Events<'v> {
    pub fn new(ordering: Ordering, clock: Clock, visit: &'v mut dyn FnMut(Record)) -> Self {
        let (latest, kept, names, columns) = Default::default();
        Self { ordering, clock, latest, kept, names, columns, lifecycle: Lifecycle::new(visit) }
    }

    /// The number of `column`, if its cells are wanted.
    pub fn column(&mut self, column: Column) -> Option<u32> {
        const MOST_REMEMBERED: usize = 10_000;
        if let Some(&known) = self.columns.get(column.name).filter(|_| !column.is_taken) {
            return known;
        }
        let mut number = None;
        (self.lifecycle.visit)(Record::Column { column, number: &mut number });
        if !column.is_taken && self.columns.len() < MOST_REMEMBERED {
            self.columns.insert(column.name.into(), number);
        }
        number
    }

    pub fn no_more_columns(&mut self) -> Result<(), Stop> {
        let mut stop = false;
        (self.lifecycle.visit)(Record::NoMoreColumns { stop: &mut stop });
        if stop { Err(Stop::Enough) } else { Ok(()) }
    }

    /// The attributes of a whole case.
    pub fn attributes(&mut self, case: &str, cells: &[Cell]) {
        self.lifecycle.aside(&nfc(case), cells);
    }

    pub fn row(&mut self, row: Row) -> Result<(), Stop> {
        let (case, line) = (&*nfc(row.case), row.line);
        let stage = Stage::named(row.stage).ok_or_else(|| {
            let word = shortened(row.stage, 40);
            Diagnostic::new(format!("`{word}` is no stage of a step, so it is unclear whether this step happened"))
                .on_line(Some(line))
                .help("write `start` or `complete`; with `--lifecycle-column none`, every event is a step")
        })?;
        let time = row.time.filter(|text| !text.is_empty());
        let time = time.map(|text| self.time(text, line)).transpose()?;
        if let Some(time) = time
            && !self.is_in_order(case, time, line)?
        {
            if let Some(column) = row.doubtful_time {
                let message =
                    format!("by `{column}`, this event comes before the last of its case");
                let help =
                    format!("if that is the time of the event, add `--time-column \"{column}\"`");
                return Err(error(line, message, &help).into());
            } else if self.ordering == Ordering::Watch {
                return Err(Stop::OutOfOrder);
            }
        }
        if self.ordering == Ordering::SortOnceTimed && row.time.is_some() {
            self.ordering = Ordering::Sort;
        }
        if self.ordering != Ordering::Sort {
            self.lifecycle.event(case, row.name, line, stage, row.cells);
            return Ok(());
        }
        let event =
            Kept { time, line, name: self.names.number(row.name), stage, cells: row.cells.into() };
        match self.kept.get_mut(case) {
            Some(events) => events.push(event),
            None => drop(self.kept.insert(case.into(), vec![event])),
        }
        Ok(())
    }

    fn time(&mut self, text: &str, line: usize) -> Result<Time, Diagnostic> {
        self.clock.read(text).ok_or_else(|| {
            let message = format!("`{}` is no time with one sure meaning", shortened(text, 40));
            let help = "write it as `2025-03-04T09:00:00Z`, or give its format, as in `--time-format \"%d/%m/%Y %H:%M\"`";
            error(line, message, help)
        })
    }

    /// Whether `time` is not before the last one of `case`.
    fn is_in_order(&mut self, case: &str, time: Time, line: usize) -> Result<bool, Diagnostic> {
        const HALF_A_DAY: i64 = 12 * 60 * 60;
        let Some(latest) = self.latest.get_mut(case) else {
            self.latest.insert(case.into(), time);
            return Ok(true);
        };
        let last = std::mem::replace(latest, time);
        if last.kind != time.kind {
            let (own, other) = (time.kind.described(), last.kind.described());
            let message =
                format!("this event has {own}, but an earlier one of its case has {other}");
            return Err(error(line, message, "write all times in one way"));
        } else if time.kind == Kind::OfDay && last.seconds - time.seconds > HALF_A_DAY {
            let message = "this event may be before the last of its case, or on the next day";
            return Err(error(line, message.to_owned(), "give each time its date"));
        }
        Ok(last <= time)
    }

    pub fn end(&mut self, case: &str) -> Result<(), Diagnostic> {
        let case = &*nfc(case);
        self.latest.remove(case);
        if let Some(events) = self.kept.swap_remove(case) {
            self.release(case, events)?;
        }
        self.lifecycle.end(case);
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Diagnostic> {
        for (case, events) in std::mem::take(&mut self.kept) {
            self.release(&case, events)?;
        }
        self.lifecycle.finish();
        Ok(())
    }

    fn release(&mut self, case: &str, mut events: Vec<Kept>) -> Result<(), Diagnostic> {
        if !events.iter().filter_map(|event| event.time).is_sorted() {
            if let Some(untimed) = events.iter().find(|event| event.time.is_none()) {
                let message = "this event has no time, and the others of its case are not in order";
                return Err(error(untimed.line, message.to_owned(), "give it a time"));
            }
            events.sort_by_key(|event| event.time);
        }
        for Kept { line, name, stage, cells, .. } in events {
            self.lifecycle.event(case, self.names.name(name), line, stage, cells.into());
        }
        Ok(())
    }
}
