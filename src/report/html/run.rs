//! A run as the page steps through it.

use serde_json::json;

use super::{MOST_STEPS, Section};
use crate::logic::{OrderedSet, Set};
use crate::outcome::{Counterexample, Finding, Step};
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
}

pub struct Row<'a> {
    pub step: &'a Step,
    pub marks: Vec<Mark>,
    /// The numbers of the elements at which the run then is.
    pub here: String,
    /// What has changed on the board since the row before, as JSON.
    pub news: String,
}

impl<'a> Stepped<'a> {
    pub fn of(
        section: &Section,
        finding: &Finding,
        run: &'a Counterexample,
        detail: Detail,
    ) -> Self {
        let Chart { lanes, rows, idle } =
            Chart::of(run, &finding.nodes, detail).unwrap_or_else(|| {
                let row = |step| crate::report::chart::Row { step, marks: Vec::new() };
                Chart {
                    lanes: Vec::new(),
                    rows: run.steps.iter().map(row).collect(),
                    idle: Vec::new(),
                }
            });
        let hidden: Set<&str> = idle.iter().copied().collect();
        let named = run.turns().flat_map(|(_, name, turn)| {
            [name].into_iter().chain(turn.receivers.iter().map(|(name, _)| name.as_str()))
        });
        let board: OrderedSet<&str> = named.filter(|name| !hidden.contains(name)).collect();
        let (goes_on, mut turns) = (rows.len() > MOST_STEPS, run.turns().peekable());
        let mut shown = Vec::new();
        for crate::report::chart::Row { step, marks } in rows.into_iter().take(MOST_STEPS) {
            let mut news = Vec::new();
            while let Some((_, name, turn)) = turns.next_if(|own| own.0.number <= step.number) {
                news.extend(turn.receivers.iter().filter_map(|(name, queue)| {
                    Some(json!({ "at": board.get_index_of(name.as_str())?, "queue": queue.join(", ") }))
                }));
                news.extend(board.get_index_of(name).map(|at| {
                    json!({
                        "at": at, "queue": turn.queue.join(", "), "states": turn.states.join(", "),
                        "machine": turn.machine, "active": section.lit(&turn.active),
                    })
                }));
            }
            let here = match &step.turn {
                Some(turn) => section.lit(step.drawn.iter().filter(|id| !turn.active.contains(id))),
                None => section.lit(step.drawn.iter().take(1)),
            };
            shown.push(Row { step, marks, here, news: json!(news).to_string() });
        }
        Self { lanes, rows: shown, board, idle, goes_on }
    }
}

impl Mark {
    pub(super) fn class(&self) -> &'static str {
        match self.from.cmp(&self.to) {
            std::cmp::Ordering::Less => "arrow right",
            std::cmp::Ordering::Equal => "note",
            std::cmp::Ordering::Greater => "arrow left",
        }
    }

    /// Its first lane, and how many it spans.
    pub(super) fn style(&self) -> String {
        format!("--from:{};--span:{}", self.from.min(self.to), self.from.abs_diff(self.to))
    }
}
