//! The options for reading logs, which the command line and the project file share.

use clap::{Args, ValueEnum};
use serde::Deserialize;

/// How logs are read. What is not given comes from the project's `[model.trace]`.
#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Logs {
    /// Let the actions, events or states that the whole log never names happen unseen
    #[arg(long)]
    pub hide_unlogged: bool,
    /// Let a trace begin in any state that a run can reach
    #[arg(long)]
    pub anywhere: bool,
    /// Demand that the run can end where its trace does
    #[arg(long)]
    pub complete: bool,
    /// The column or key that tells the cases apart [default: case]
    #[arg(long, value_name = "NAME")]
    pub case_column: Option<String>,
    /// The column or key that names the action [default: activity]
    #[arg(long, value_name = "NAME")]
    pub activity_column: Option<String>,
    /// The column or key that says when an event happened, or `none` [default: timestamp]
    #[arg(long, value_name = "NAME")]
    pub time_column: Option<String>,
    /// How times are written, such as "%d/%m/%Y %H:%M"
    #[arg(long, value_name = "FORMAT")]
    pub time_format: Option<String>,
    /// The column or key that says `start` or `complete`, or `none` [default: lifecycle]
    #[arg(long, value_name = "NAME")]
    pub lifecycle_column: Option<String>,
    /// What marks the decimals in a number such as 5,000 or 5.000 in a CSV file
    #[arg(long, value_enum, value_name = "MARK")]
    pub decimal_mark: Option<DecimalMark>,
}

#[derive(Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    Point,
    Comma,
}
