//! A run as a message sequence chart.

use std::collections::VecDeque;

use crate::logic::{Map, OrderedSet};
use crate::outcome::{Counterexample, Step};

pub struct Chart<'a> {
    pub lanes: Vec<String>,
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    pub step: &'a Step,
    pub lane: usize,
    pub text: String,
    /// The row of the send whose signal it accepts.
    pub sent_at: Option<usize>,
}

impl Row<'_> {
    /// The lane from which its signal came.
    pub fn sender(&self, chart: &Chart) -> Option<usize> {
        Some(chart.rows.get(self.sent_at?)?.lane)
    }

    /// The part of the arrow from the lane `from` that lies in `lane`.
    pub fn arrow(&self, from: Option<usize>, lane: usize) -> &'static str {
        match from {
            Some(from) if (from..self.lane).contains(&lane) => "⟶",
            Some(from) if (self.lane..=from).contains(&lane) => "⟵",
            _ => "",
        }
    }
}

impl<'a> Chart<'a> {
    /// The chart of a run with signals or in several partitions. Without partitions, each token has a lane.
    pub fn of(run: &'a Counterexample) -> Option<Self> {
        let partitions: OrderedSet<&String> =
            run.steps.iter().filter_map(|step| step.lane.as_ref()).collect();
        let (mut lanes, mut rows) = (OrderedSet::default(), Vec::<Row>::new());
        let (mut waiting, mut last): (Map<String, VecDeque<usize>>, Map<usize, String>) =
            Default::default();
        for step in run.steps.iter().filter(|step| !(step.unnamed && step.label == "merge")) {
            // A control node outside every partition stays in the lane of its token.
            let partition = step
                .lane
                .as_ref()
                .or(last.get(&step.token))
                .or(partitions.first().copied())
                .cloned();
            let lane = partition
                .filter(|_| partitions.len() > 1)
                .unwrap_or_else(|| format!("branch {}", step.token));
            last.insert(step.token, lane.clone());
            let (mut text, mut sent_at) = (step.describe(), None);
            if let Some((name, sends)) = &step.signal {
                let queue = waiting.entry(name.to_lowercase()).or_default();
                if *sends {
                    queue.push_back(rows.len())
                } else {
                    sent_at = queue.pop_front()
                }
                text = format!("{} {name}", if *sends { "send" } else { "accept" });
            }
            rows.push(Row { step, lane: lanes.insert_full(lane).0, text, sent_at });
        }
        (lanes.len() > 1 && (partitions.len() > 1 || !waiting.is_empty()))
            .then(|| Self { lanes: lanes.into_iter().collect(), rows })
    }
}
