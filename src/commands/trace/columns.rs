//! Which columns of a log hold the values of variables.

use super::Log;
use crate::base::Diagnostic;
use crate::base::limits::LOGGED_VARIABLES;
use crate::base::text::{name_key, nearest, quoted, shortened};
use crate::import::log::{Column, Record};
use crate::logic::{OrderedMap, OrderedSet, Set};
use crate::outcome::{Assumed, Assumption, Code, Finding, Outcome};
use crate::program::{Entry, Section, nearly};

/// The columns that are named like no variable, and are remembered.
const MOST_OTHERS: usize = 1_000;

/// A column that is read.
pub struct Read {
    /// The position of its variable among those that are `logged`.
    pub variable: usize,
    pub is_of_case: bool,
    pub decimal_mark: Option<char>,
}

pub struct Columns<'a> {
    file: &'a str,
    variables: Vec<String>,
    glossary: Vec<&'a Entry>,
    /// By their names. A cell has the position of its column here.
    pub read: OrderedMap<String, Read>,
    /// The positions of the variables that have a column.
    pub logged: OrderedSet<usize>,
    /// Each with its line, and whether it has another use.
    others: OrderedMap<String, (usize, bool)>,
    error: Option<Diagnostic>,
}

/// `name` without the mark of a case's attribute, and whether it has that.
fn unmarked(name: &str) -> (&str, bool) {
    let after = |mark: &str| {
        let (start, rest) = name.split_at_checked(mark.len())?;
        start.eq_ignore_ascii_case(mark).then(|| rest.trim())
    };
    ["case:", "(case)"].into_iter().find_map(after).map_or((name, false), |rest| (rest, true))
}

fn key(name: &str) -> String {
    name_key(name).replace('-', "")
}

/// The words of `order_total`, `orderTotal` or `Total (EUR)`.
fn words(name: &str) -> Set<String> {
    let (mut spaced, mut was_small) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((was_small && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
        was_small = letter.is_lowercase();
    }
    let all = spaced.split(|letter: char| !letter.is_alphanumeric());
    all.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

impl<'a> Columns<'a> {
    pub fn new(file: &'a str, variables: Vec<String>, glossary: Vec<&'a Entry>) -> Self {
        let (read, logged, others, error) = Default::default();
        Self { file, variables, glossary, read, logged, others, error }
    }

    /// Reads `log` to learn its columns. `visit` gets its records until one of those is a variable's.
    pub fn survey(&mut self, log: Log, visit: &mut dyn FnMut(Record)) -> Result<(), Diagnostic> {
        log(&mut |record| match record {
            Record::Column { column, .. } => {
                if let Err(error) = self.learn(column) {
                    self.error.get_or_insert(error);
                }
            }
            Record::NoMoreColumns { stop } => *stop = !self.read.is_empty(),
            _ if self.read.is_empty() => visit(record),
            _ => {}
        })?;
        self.error.take().map_or(Ok(()), Err)
    }

    /// Reads `log` again, with the cells of the columns that are known by now.
    pub fn with_cells(&self, log: Log, visit: &mut dyn FnMut(Record)) -> Result<(), Diagnostic> {
        log(&mut |record| match record {
            Record::Column { column, number } => {
                *number = self.read.get_index_of(column.name).map(|at| at as u32)
            }
            _ => visit(record),
        })
    }

    fn learn(
        &mut self,
        Column { name, line, is_taken, decimal_mark }: Column,
    ) -> Result<(), Diagnostic> {
        let (plain, is_marked) = unmarked(name);
        let entry = |name| self.glossary.iter().find(|entry| key(&entry.key) == key(name));
        let entry = entry(name).or_else(|| entry(plain));
        let (meant, is_of_case) = entry.map_or((plain, false), |entry| unmarked(&entry.value));
        if name.is_empty() || self.read.contains_key(name) || entry.is_some() && meant == "skip" {
            return Ok(());
        }
        let like = |is_like: &dyn Fn(&str) -> bool| -> Vec<(usize, &String)> {
            self.variables.iter().enumerate().filter(|(_, own)| is_like(own)).collect()
        };
        let mut found = like(&|own| own == meant);
        if found.is_empty() {
            found = like(&|own| key(own) == key(meant));
        }
        let error =
            |message: String| Diagnostic::new(message).in_file(self.file).on_line(Some(line));
        match (found.as_slice(), entry) {
            ([], Some(entry)) => {
                let near = nearest(meant, self.variables.iter().map(String::as_str));
                let near =
                    near.map(|near| format!("the nearest is `{near}`; ")).unwrap_or_default();
                let message = format!("`{meant}` is no variable of the diagram");
                return Err(Diagnostic { message, ..entry.place.clone() }
                    .help(format!("{near}\"skip\" leaves a column out")));
            }
            (&[(at, _)], _) if !is_taken || entry.is_some() => {
                let (variable, _) = self.logged.insert_full(at);
                let is_of_case = is_of_case || is_marked;
                self.read.insert(name.to_owned(), Read { variable, is_of_case, decimal_mark });
            }
            ([(_, first), _, ..], _) => {
                let names = quoted(found.iter().map(|(_, own)| own));
                return Err(error(format!(
                    "the column `{name}` could be several variables: {names}"
                ))
                .help(format!(
                    "give them names that differ, or {}",
                    Section::Columns.suggest(name, first)
                )));
            }
            _ if is_taken && found.is_empty() || self.others.len() == MOST_OTHERS => {}
            _ => drop(self.others.entry(name.to_owned()).or_insert((line, is_taken))),
        }
        if self.logged.len() > LOGGED_VARIABLES {
            return Err(error(format!(
                "the log has values for more than {LOGGED_VARIABLES} variables"
            ))
            .help(Section::Columns.suggest(name, "skip")));
        }
        Ok(())
    }

    /// Says in `outcome` which columns are read, and which are not.
    pub fn account(&self, outcome: &mut Outcome) {
        let mut say = |text| outcome.assumptions.push(Assumption { about: Assumed::LeftOut, text });
        if !self.read.is_empty() {
            say(format!("these columns are compared with variables: {}", quoted(self.read.keys())));
        }
        if !self.others.is_empty() && !self.variables.is_empty() {
            let names = self.others.keys().map(|name| shortened(name, 40));
            say(format!("these columns are compared with nothing: {}", quoted(names)));
        }
        let unlogged =
            self.variables.iter().enumerate().filter(|(at, _)| !self.logged.contains(at));
        let unlogged: Vec<_> = unlogged.map(|(_, name)| (name.as_str(), words(name))).collect();
        for (name, &(line, is_taken)) in &self.others {
            let (plain, _) = unmarked(name);
            let own = words(plain);
            let shares_words = |(_, other): &&(&str, Set<String>)| {
                other.is_subset(&own) || !own.is_empty() && own.is_subset(other)
            };
            let near = nearly(plain, unlogged.iter().map(|(name, _)| *name));
            let Some(near) = near.or_else(|| Some(unlogged.iter().find(shares_words)?.0)) else {
                continue;
            };
            let why = if is_taken { "has another use" } else { "is only nearly named so" };
            let name = shortened(name, 60);
            let message =
                format!("the column `{name}` is not compared with `{near}`, since it {why}");
            let help =
                format!("{}, or \"skip\" to leave it out", Section::Columns.suggest(&name, near));
            outcome.findings.push(Finding {
                file: Some(self.file.to_owned()),
                line: Some(line),
                ..Finding::new(Code::SuspiciousText, message).help(help)
            });
        }
    }
}
