//! How far an obligation is settled.

use crate::solver::Proof;
use crate::system::TransitionId;

#[derive(Clone, Copy, Debug)]
pub enum Status {
    Proved(Proof),
    Open(Reason),
    /// Only runs that rest on a guess were seen to fail.
    Doubtful,
    Refuted,
}

/// From the least to the most specific.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// The user asked for testing only.
    NotTried,
    GaveUp,
    /// The solver's run does not fail: a summary is too weak.
    NoReplay,
    /// The run could not be replayed, for this reason.
    Abandoned(&'static str),
    Irrational,
    UnmeetableContract(TransitionId),
}

impl Status {
    /// The status of both together.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Refuted, _) | (_, Self::Refuted) => Self::Refuted,
            (Self::Doubtful, _) | (_, Self::Doubtful) => Self::Doubtful,
            (Self::Open(a), Self::Open(b)) => Self::Open(a.max(b)),
            (Self::Proved(_), status) | (status, Self::Proved(_)) => status,
        }
    }

    pub fn is_proved(self) -> bool {
        matches!(self, Self::Proved(_))
    }

    pub fn is_open(self) -> bool {
        matches!(self, Self::Open(_))
    }
}
