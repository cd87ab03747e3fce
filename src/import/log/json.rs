//! Events as JSON objects: one on each line, or all in one array.

use std::cell::Cell as Shared;
use std::io::{self, BufRead, Read};

use serde::de::{Deserializer, Error, SeqAccess, Visitor};
use serde_json::Value as Json;

use super::by_line::each_line;
use super::columns::{Columns, Positions};
use super::order::Events;
use super::record::{Cell, Column, Stop};
use crate::base::Diagnostic;
use crate::base::limits::LOG_LINE;

type Object = serde_json::Map<String, Json>;

fn damaged(cause: String, line: usize) -> Diagnostic {
    Diagnostic::new(cause)
        .on_line(Some(line))
        .help(r#"write each event as {"case": "1", "activity": "Pay"}, one on each line or all in one array"#)
}

pub fn lines(text: impl BufRead, columns: &Columns, events: &mut Events) -> Result<(), Stop> {
    let mut objects = Objects { columns, kinds: Vec::new() };
    each_line(text, &mut |text, line| {
        if text.is_empty() {
            return Ok(());
        }
        let object = serde_json::from_str(text).map_err(|error| {
            damaged(format!("this is no JSON object: column {} is wrong", error.column()), line)
        })?;
        objects.send(object, line, events)
    })
}

pub fn array(text: impl BufRead, columns: &Columns, events: &mut Events) -> Result<(), Stop> {
    let (mut objects, mut stop) = (Objects { columns, kinds: Vec::new() }, None);
    let (line, left) = (&Shared::new(1), &Shared::new(LOG_LINE));
    let mut parser = serde_json::Deserializer::from_reader(Counted { text, line, left });
    let parsed = parser.deserialize_seq(Each(|object| {
        left.set(LOG_LINE);
        stop = objects.send(object, line.get(), events).err();
        stop.is_none()
    }));
    if let Some(stop) = stop {
        return Err(stop);
    }
    parsed.and_then(|()| parser.end()).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.split(" at line ").next().unwrap_or_default();
        damaged(format!("this is no JSON array of objects: {cause}"), line.get()).into()
    })
}

/// Gives the objects of an array to a function one by one, for as long as that says to go on.
struct Each<F>(F);

impl<'de, F: FnMut(Object) -> bool> Visitor<'de> for Each<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut all: A) -> Result<(), A::Error> {
        while let Some(object) = all.next_element()? {
            if !(self.0)(object) {
                return Err(A::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}

/// Counts lines, and gives only so many bytes for one event.
struct Counted<'a, R> {
    text: R,
    line: &'a Shared<usize>,
    left: &'a Shared<u64>,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        let too_long =
            || io::Error::other(format!("an event is longer than {} MB", LOG_LINE >> 20));
        self.left.set(self.left.get().checked_sub(count as u64).ok_or_else(too_long)?);
        self.line
            .set(self.line.get() + buffer.iter().take(count).filter(|&&own| own == b'\n').count());
        Ok(count)
    }
}

fn text_of(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Null => String::new(),
        other => other.to_string(),
    }
}

struct Objects<'a> {
    columns: &'a Columns,
    /// Most logs have few kinds of event, each with its own keys.
    kinds: Vec<(Vec<String>, Positions)>,
}

impl Objects<'_> {
    fn send(&mut self, mut object: Object, line: usize, events: &mut Events) -> Result<(), Stop> {
        const MOST_KINDS: usize = 32;
        let Self { columns, kinds } = self;
        let known = kinds.iter().position(|(keys, _)| keys.iter().eq(object.keys()));
        if known.is_none() {
            let names: Vec<&str> = object.keys().map(String::as_str).collect();
            let mut found = columns
                .among("keys", &names, |at| object.values().nth(at)?.as_str())
                .map_err(|error| error.on_line(Some(line)))?;
            found.offer(&names, line, Some('.'), events);
            kinds.truncate(MOST_KINDS);
            kinds.push((object.keys().cloned().collect(), found));
        }
        let Some((keys, positions)) = kinds.get(known.unwrap_or(kinds.len() - 1)) else {
            return Ok(());
        };
        let mut cells = Vec::new();
        for (at, (key, value)) in object.iter_mut().enumerate() {
            let is_wanted = positions.wanted.iter().any(|(own, _)| *own == at);
            if is_wanted || value.is_number() && positions.has(at) {
                *value = Json::String(text_of(value));
            } else if let Json::Object(inner) = value {
                for (part, value) in inner {
                    let name = &format!("{key}.{part}");
                    let column = Column { name, line, is_taken: false, decimal_mark: Some('.') };
                    let number = events.column(column);
                    cells.extend(number.and_then(|own| Cell::of(own, &text_of(value), line)));
                }
            }
        }
        let cell = |at: usize| match object.values().nth(at) {
            Some(Json::String(text)) => Ok(text.trim()),
            Some(Json::Null) | None => Ok(""),
            Some(_) => {
                let key = keys.get(at).map_or("", String::as_str);
                Err(damaged(format!("`{key}` is neither a text nor a number"), line))
            }
        };
        positions.send(line, cell, cells, events)
    }
}
