//! What a command found: verdicts, findings and runs, in the modeller's own names.

mod assumption;
mod code;
mod comparison;
mod conclusion;
mod evidence;
mod explanation;
mod finding;
mod listing;
mod repair;
mod route;
mod tally;
mod traces;
mod turn;
mod verification;

pub use assumption::{Assumed, Assumption};
pub use code::{Code, Severity};
pub use comparison::{Both, Change, Comparison, Difference, Edited, Likeness, Side};
pub use conclusion::{Behaviour, Conclusion};
pub use evidence::Evidence;
pub use explanation::Explanation;
pub use finding::{Aspect, Counterexample, Finding, Peer, Step, Topic, Values, Wait, Witness};
pub use listing::*;
pub use repair::{Addition, Edit, EditKind, Repair};
pub use route::{route, stops};
pub use tally::{Excuse, Mended, Tally};
pub use traces::{TraceRow, TraceRows, Traces};
pub use turn::{Cause, Sent, Simulated, Standing, Turn};
pub use verification::*;

/// From the weakest to the strongest, so that the verdict of a whole is the least of its parts'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Violated,
    Unknown,
    Tested,
    Bounded,
    Partial,
    Proved,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Violated => "violated",
            Self::Unknown => "unknown",
            Self::Tested => "tested",
            Self::Bounded => "bounded",
            Self::Partial => "partial",
            Self::Proved => "proved",
        }
    }

    /// The verdict of a whole. Nothing is proved of a whole without parts.
    pub fn overall(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().min().unwrap_or(Self::Unknown)
    }
}
