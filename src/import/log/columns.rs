//! Which column or key of a log holds what.

use super::lifecycle::Stage;
use super::order::Events;
use super::record::{Cell, Column, Row, Stop};
use super::time::looks_like_time;
use crate::base::Diagnostic;
use crate::base::text::{name_key, quoted, shortened};

/// The names of the columns or keys, where they are not the usual ones.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub case: Option<String>,
    pub activity: Option<String>,
    /// This and `lifecycle` may be `none`.
    pub time: Option<String>,
    pub lifecycle: Option<String>,
    /// In the notation of `strftime`.
    pub time_format: Option<String>,
    /// That of the numbers in a table.
    pub decimal_mark: Option<char>,
}

/// As keys, the surest first. A step happens at its end, so that comes before its start.
const TIMES: [&str; 14] = [
    "time:timestamp",
    "completetimestamp",
    "endtimestamp",
    "completetime",
    "endtime",
    "timestamp",
    "@timestamp",
    "eventtime",
    "datetime",
    "time",
    "ts",
    "starttimestamp",
    "starttime",
    "date",
];

/// The keys of columns that may number the events.
#[rustfmt::skip]
const COUNTERS: [&str; 10] = [
    "seq", "seqno", "seqnr", "seqnum", "sequence", "sequenceno", "sequencenumber", "eventindex",
    "eventnumber", "eventorder",
];

/// Where a row has its parts.
#[derive(Clone, Debug, Default)]
pub(super) struct Positions {
    pub case: usize,
    pub activity: usize,
    pub time: Option<usize>,
    /// The date, where it stands apart from the time.
    pub date: Option<usize>,
    /// The name of the time's column, if only its content suggests it.
    pub doubtful_time: Option<String>,
    pub stage: Option<usize>,
    /// The columns whose cells are wanted, each with its number.
    pub wanted: Vec<(usize, u32)>,
}

pub(super) fn is_none(given: &str) -> bool {
    given.eq_ignore_ascii_case("none")
}

impl Columns {
    /// The positions of the case and the activity among `keys`.
    fn required(&self, keys: &[String]) -> Option<(usize, usize)> {
        let find = |given: &Option<String>, usual: &[&str]| match given {
            Some(name) => first_of(keys, &[&name_key(name)]),
            None => first_of(keys, usual),
        };
        Some((
            find(&self.case, &["case", "caseid", "case:concept:name"])?,
            find(&self.activity, &["activity", "concept:name"])?,
        ))
    }

    pub(super) fn is_header(&self, names: &[&str]) -> bool {
        self.required(&names.iter().map(|name| name_key(name)).collect::<Vec<_>>()).is_some()
    }

    /// `sample` gives an early value of a column, and `what` is the word for `names`.
    pub(super) fn among<'s>(
        &self,
        what: &str,
        names: &[&str],
        sample: impl Fn(usize) -> Option<&'s str>,
    ) -> Result<Positions, Diagnostic> {
        let keys: Vec<String> = names.iter().map(|name| name_key(name)).collect();
        let (case, activity) =
            self.required(&keys).ok_or_else(|| self.missing(what, names.iter().copied()))?;
        let given = |name: &str| match first_of(&keys, &[&name_key(name)]) {
            _ if is_none(name) => Ok(None),
            Some(at) => Ok(Some(at)),
            None => Err(Diagnostic::new(format!("`{name}` is not among the {what} of the log"))
                .help(format!("it has {}", quoted(names)))),
        };
        let is_free = |at: &usize| *at != case && *at != activity;
        let mut found = Positions { case, activity, ..Positions::default() };
        found.stage = match &self.lifecycle {
            Some(name) => given(name)?,
            None => first_of(&keys, &["lifecycle:transition", "lifecycletransition", "lifecycle"])
                .or_else(|| {
                    first_of(&keys, &["transition", "eventtype"])
                        .filter(|&at| sample(at).and_then(Stage::named).is_some())
                })
                .filter(is_free),
        };
        found.time = match &self.time {
            Some(name) => given(name)?,
            None => first_of(&keys, &TIMES).filter(is_free),
        };
        if let Some(time) = found.time {
            let is_of_day = sample(time).is_some_and(|text| {
                text.split_once(':').is_some_and(|(hours, _)| hours.len() <= 2)
            });
            found.date = first_of(&keys, &["date", "day"]).filter(|&at| is_of_day && at != time);
        } else if self.time.is_none() {
            let may_be_time = |at: &usize| {
                keys.get(*at).is_some_and(|key| key.contains("timestamp"))
                    || sample(*at).is_some_and(looks_like_time)
            };
            let counts = |&at: &usize| sample(at).is_none_or(|text| text.parse::<u64>().is_ok());
            let counter = || first_of(&keys, &COUNTERS).filter(is_free).filter(counts);
            found.time = (0..keys.len()).filter(is_free).find(may_be_time).or_else(counter);
            found.doubtful_time = found.time.and_then(|at| Some((*names.get(at)?).to_owned()));
        }
        Ok(found)
    }

    pub(super) fn missing<'n>(
        &self,
        what: &str,
        names: impl Iterator<Item = &'n str>,
    ) -> Diagnostic {
        let wanted = [
            self.case.as_deref().unwrap_or("case"),
            self.activity.as_deref().unwrap_or("activity"),
        ];
        let names = names.map(|name| shortened(name, 40));
        Diagnostic::new(format!(
            "the log needs the {what} {}, but has {}",
            quoted(wanted),
            quoted(names)
        ))
        .help("name them with `--case-column` and `--activity-column`")
    }
}

fn first_of(keys: &[String], wanted: &[&str]) -> Option<usize> {
    wanted.iter().find_map(|name| keys.iter().position(|key| key == name))
}

impl Positions {
    pub fn has(&self, at: usize) -> bool {
        [Some(self.case), Some(self.activity), self.time, self.date, self.stage].contains(&Some(at))
    }

    /// Asks `events` which of the columns `names` are wanted.
    pub fn offer(
        &mut self,
        names: &[&str],
        line: usize,
        decimal_mark: Option<char>,
        events: &mut Events,
    ) {
        for (at, name) in names.iter().enumerate() {
            let is_taken = self.has(at) && (self.doubtful_time.is_none() || self.time != Some(at));
            let number = events.column(Column { name, line, is_taken, decimal_mark });
            self.wanted.extend(number.map(|number| (at, number)));
        }
    }

    /// Gives `events` the row whose cells `cell` tells. It has those `cells` beside the wanted ones.
    pub fn send<'c>(
        &self,
        line: usize,
        cell: impl Fn(usize) -> Result<&'c str, Diagnostic>,
        mut cells: Vec<Cell>,
        events: &mut Events,
    ) -> Result<(), Stop> {
        let (case, name) = (cell(self.case)?, cell(self.activity)?);
        if case.is_empty() || name.is_empty() {
            let error = Diagnostic::new("this event lacks its case or its activity");
            return Err(error.on_line(Some(line)).help("fill in both, or delete the event").into());
        }
        let joined;
        let time = match (self.date, self.time) {
            (Some(date), Some(time)) => {
                joined = format!("{} {}", cell(date)?, cell(time)?);
                Some(joined.trim())
            }
            (_, time) => time.map(&cell).transpose()?,
        };
        let stage = self.stage.map_or(Ok(""), &cell)?;
        let doubtful_time = self.doubtful_time.as_deref();
        for &(at, column) in &self.wanted {
            cells.extend(Cell::of(column, cell(at)?, line));
        }
        events.row(Row { case, name, line, time, doubtful_time, stage, cells })
    }
}
