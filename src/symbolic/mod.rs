//! What statements do to symbolic values, and the runs of a net as formulas.

mod graph;
mod meaning;
mod moves;
mod nesting;
pub(crate) mod points;
pub(crate) mod walk;

pub use graph::ControlGraph;
pub use meaning::{Choice, Valuation, perform_all, pre_assertions, values_read};
pub use moves::{ControlState, Move, StateId, overlap};
pub use nesting::{Item, Loop};
