//! The options that the commands for state machines have in common.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::report::{Detail, Invocation};

/// How events reach a state machine.
#[derive(Args, Clone, Copy)]
pub struct Queues {
    /// How many events may wait for a state machine; in an activity, how many signals of one kind
    #[arg(long, value_name = "N", default_value_t = Self::USUAL, value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub queue: u16,
    /// When an event from outside may reach a state machine
    #[arg(long, value_enum, value_name = "WHEN", default_value_t = Outside::Any)]
    pub outside: Outside,
}

impl Queues {
    pub const USUAL: u16 = 8;

    pub fn is_quiet(self) -> bool {
        self.outside == Outside::Quiet
    }

    /// Puts them into the command that repeats a run. Its `rules` can link machines into one system.
    pub fn repeat(self, rules: &[PathBuf], invocation: &mut Invocation) {
        rules.iter().for_each(|path| invocation.add("rules", &path.display().to_string()));
        if self.queue != Self::USUAL {
            invocation.add("queue", &self.queue.to_string());
        }
        if self.is_quiet() {
            invocation.add("outside", "quiet");
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outside {
    /// At any time
    Any,
    /// Only when no machine has anything else to do
    Quiet,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Chart {
    /// Only the events that are sent and taken
    Messages,
    /// Also the states that each step leads to
    #[default]
    States,
    /// Also the actions, and the values that they change
    Actions,
}

impl From<Chart> for Detail {
    fn from(chart: Chart) -> Self {
        match chart {
            Chart::Messages => Self::Messages,
            Chart::States => Self::States,
            Chart::Actions => Self::Actions,
        }
    }
}
