//! What statements do to symbolic values, and the runs of a net as formulas.

mod cut_loop;
mod graph;
mod meaning;
mod moves;
mod nesting;
mod points;
mod summary;
mod symbols;
mod walk;

pub use cut_loop::CutLoop;
pub use graph::ControlGraph;
pub use meaning::{
    Choice, Effect, Valuation, assign, perform, perform_all, pre_assertions, values_read,
};
pub use moves::{ControlState, Move, StateId, overlap};
pub use nesting::{Loop, Piece};
pub use points::{Conditions, Point};
pub use summary::{Hazard, Obligation, Summary, Visit};
pub use symbols::Symbols;
pub use walk::{Loops, Walker};
