//! State machines with their texts understood, and linked into systems.

mod chart;
mod ensemble;

pub use chart::*;
pub use ensemble::*;
