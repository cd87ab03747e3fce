//! What a baseline and waivers make of a project's findings. They never change a verdict.

use super::Finding;

/// Why a finding does not fail the gate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Excuse {
    /// The baseline has it.
    Known,
    /// With the waiver's reason.
    Waived(String),
}

/// A finding that `check` and `verify` both give counts once.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// Errors and reasons for `unknown` that have no excuse.
    pub new: usize,
    pub known: usize,
    pub waived: usize,
    pub mended: Vec<Mended>,
    /// About the project itself: its waivers that match nothing.
    pub warnings: Vec<Finding>,
    /// The file into which this run has written the baseline.
    pub recorded: Option<String>,
    pub passes: bool,
}

/// A finding of the baseline that is there no more.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mended {
    pub model: String,
    /// The activity, machine or use case. This and those below may be empty.
    pub within: String,
    pub code: String,
    pub element: String,
    pub about: String,
}
