//! Searching the states that tokens can reach.

mod bitstate;
mod control;
mod ctl;
mod data;
mod dependence;
mod explorer;
mod faults;
mod inclusion;
mod kripke;
mod ltl;
mod nesting;
mod reduction;
mod space;
mod tree;

pub use control::{ControlGraph, ControlState, Move, StateId, TooLarge};
pub use dependence::{Dependence, Race, overlap};
pub use explorer::{Explorer, Label, Search};
pub use faults::{Fault, Suspect};
pub use inclusion::{Follower, Position};
pub use kripke::{Kripke, Refutation};
pub use nesting::{Item, Loop};
pub use reduction::Schedule;
pub use space::Space;
