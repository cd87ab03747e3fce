//! A run as the page steps through it.

use serde_json::json;

use super::MOST_STEPS;
use super::figure::Figure;
use crate::base::text::shortened;
use crate::logic::{OrderedSet, Set};
use crate::outcome::{Counterexample, Finding, Step, Values, Wait};
use crate::report::Detail;
use crate::report::chart::{Chart, Mark};

pub struct Stepped<'a> {
    /// Without lanes, the run is a plain list.
    pub lanes: Vec<String>,
    pub rows: Vec<Row<'a>>,
    /// The instances whose states and queues are shown beside the run.
    pub board: OrderedSet<&'a str>,
    pub idle: Vec<&'a str>,
    pub goes_on: bool,
    /// The values before the first step, as JSON.
    pub start: String,
    pub waits: Vec<Vec<Mark>>,
}

pub struct Row<'a> {
    pub step: &'a Step,
    pub marks: Vec<Mark>,
    /// The numbers of the elements at which the run then is.
    pub here: String,
    /// What has changed on the board since the row before, as JSON.
    pub news: String,
    /// The same for the variables.
    pub values: String,
    pub is_blamed: bool,
}

/// Each name with what follows it, as JSON.
pub fn pairs(values: &Values) -> String {
    let text = |value: &Option<_>| match value {
        Some(value) => shortened(&format!("= {value}"), 300),
        None => "not set".to_owned(),
    };
    json!(values.0.iter().map(|(name, value)| (name, text(value))).collect::<Vec<_>>()).to_string()
}

/// What the drawing says of those who wait at the end of the run of `finding`, as JSON.
pub fn waits(figure: &Figure, finding: &Finding) -> String {
    let shown = |wait: &Wait| {
        let senders = wait.from.iter().filter(|step| step.signal.is_some());
        json!({
            "at": figure.number(&wait.at.node),
            "text": shortened(&format!("waits for {}", wait.what), 50),
            "awaited": figure.lit(wait.from.iter().flat_map(|step| &step.drawn)),
            "senders": senders.filter_map(|step| figure.number(&step.node)).collect::<Vec<_>>(),
        })
    };
    let waits = finding.counterexample.iter().flat_map(|run| &run.waits);
    json!(waits.map(shown).collect::<Vec<_>>()).to_string()
}

impl<'a> Stepped<'a> {
    pub fn of(figure: &Figure, finding: &Finding, run: &'a Counterexample, detail: Detail) -> Self {
        let Chart { lanes, rows, idle, waits } = Chart::of(run, &finding.nodes, detail)
            .unwrap_or_else(|| {
                let row = |step| crate::report::chart::Row { step, marks: Vec::new() };
                Chart {
                    lanes: Vec::new(),
                    rows: run.steps.iter().map(row).collect(),
                    idle: Vec::new(),
                    waits: Vec::new(),
                }
            });
        let hidden: Set<&str> = idle.iter().copied().collect();
        let named = run.turns().flat_map(|(_, name, turn)| {
            [name].into_iter().chain(turn.receivers.iter().map(|(name, _)| name.as_str()))
        });
        let board: OrderedSet<&str> = named.filter(|name| !hidden.contains(name)).collect();
        let (goes_on, mut steps) = (rows.len() > MOST_STEPS, run.steps.iter().peekable());
        let variables: Set<&String> = run.start.0.iter().map(|(name, _)| name).collect();
        // A deadlock shows only at the end, and a machine is blamed at a state that it is still in.
        let is_blamed =
            |step: &&Step| step.turn.is_none() && finding.nodes.first() == Some(&step.node);
        let blamed = run.steps.iter().rfind(is_blamed).filter(|_| run.waits.is_empty());
        let mut shown = Vec::new();
        for crate::report::chart::Row { step, marks } in rows.into_iter().take(MOST_STEPS) {
            let (mut news, mut values) = (Vec::new(), Values::default());
            // A chart leaves some steps out.
            while let Some(step) = steps.next_if(|own| own.number <= step.number) {
                values.0.extend(step.news.0.iter().cloned());
                let (Some(name), Some(turn)) = (step.lane.as_deref(), &step.turn) else { continue };
                values.0.extend(step.changes.0.iter().cloned().map(|(variable, value)| {
                    let own =
                        Some(format!("{name}.{variable}")).filter(|own| variables.contains(own));
                    (own.unwrap_or(variable), value)
                }));
                news.extend(turn.receivers.iter().filter_map(|(name, queue)| {
                    Some(json!({ "at": board.get_index_of(name.as_str())?, "queue": queue.join(", ") }))
                }));
                news.extend(board.get_index_of(name).map(|at| {
                    json!({
                        "at": at, "queue": turn.queue.join(", "), "states": turn.states.join(", "),
                        "machine": turn.machine, "active": figure.lit(&turn.active),
                    })
                }));
            }
            let here = match &step.turn {
                Some(turn) => figure.lit(step.drawn.iter().filter(|id| !turn.active.contains(id))),
                None => figure.lit(
                    [&step.node]
                        .into_iter()
                        .chain(&step.drawn)
                        .find(|id| figure.number(id).is_some()),
                ),
            };
            shown.push(Row {
                step,
                marks,
                here,
                news: json!(news).to_string(),
                values: pairs(&values),
                is_blamed: blamed.is_some_and(|own| own.number == step.number),
            });
        }
        let start = pairs(if run.start.is_empty() { &run.initial } else { &run.start });
        Self { lanes, rows: shown, board, idle, goes_on, start, waits }
    }
}

impl Mark {
    /// A note near the right of many `lanes` goes where there is room.
    pub(super) fn class(&self, lanes: usize) -> &'static str {
        match self.from.cmp(&self.to) {
            std::cmp::Ordering::Less => "arrow right",
            std::cmp::Ordering::Equal if 3 * self.from > 2 * lanes => "note leftward",
            std::cmp::Ordering::Equal => "note",
            std::cmp::Ordering::Greater => "arrow left",
        }
    }

    /// Its first lane, and how many it spans.
    pub(super) fn style(&self) -> String {
        format!("--from:{};--span:{}", self.from.min(self.to), self.from.abs_diff(self.to))
    }
}
