//! Searching the states that tokens can reach.

mod control;
mod dependence;
mod nesting;
mod reduction;

pub use control::{ControlGraph, ControlState, Move, StateId, TooLarge};
pub use dependence::{Dependence, Race, overlap};
pub use nesting::{Item, Loop};
pub use reduction::Schedule;
