//! Searching the states that tokens, or machines, can reach.

mod bitstate;
mod conflicts;
mod control;
mod ctl;
mod data;
mod dependence;
mod explorer;
mod facts;
mod graph;
mod hunt;
mod inclusion;
mod known;
mod kripke;
mod ltl;
pub mod machines;
mod packed;
mod past;
mod reduction;
mod space;
mod suspects;
mod tree;
pub mod use_cases;
mod valued;

pub use conflicts::{Cause, Conflicts, Interference};
pub use control::{Schedule, TooLarge, control_graph};
pub use dependence::{Dependence, Race};
pub use explorer::{Explorer, Label, Search, Symptom};
pub use facts::Inquiry;
pub use inclusion::{Follower, Position};
pub use known::Point;
pub use kripke::{Kripke, Refutation};
pub use reduction::{Concern, first_steps_towards, stubborn_set};
pub use space::Space;
pub use suspects::Suspect;
pub use valued::{Goal, Moment, Question, ValuedFollower, Watched, Which};
