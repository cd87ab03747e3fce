//! How far the proof of an activity with loops came.

use super::invariants::Invariants;
use crate::outcome::*;
use crate::prove::status::{Reason, Status};

pub struct LoopProof {
    /// Of everything but termination.
    pub status: Status,
    pub is_safe: bool,
    pub ends: bool,
    /// Whether some loop ends only if its way out is taken.
    pub needs_way_out: bool,
    pub invariants: Invariants,
    /// The passes up to which no run fails, where that is all that is known.
    pub bound: Option<usize>,
    /// The scenarios in which no run was completed within that bound.
    pub unreached: Vec<String>,
    pub rows: Vec<LoopRow>,
    pub assumptions: Vec<Assumption>,
    pub findings: Vec<Finding>,
}

impl Default for LoopProof {
    fn default() -> Self {
        Self {
            status: Status::Open(Reason::NotTried),
            is_safe: false,
            ends: false,
            needs_way_out: false,
            invariants: Invariants::default(),
            bound: None,
            unreached: Vec::new(),
            rows: Vec::new(),
            assumptions: Vec::new(),
            findings: Vec::new(),
        }
    }
}

impl LoopProof {
    pub fn is_total(&self) -> bool {
        self.status.is_proved() && self.ends
    }
}
