//! Searching a system of machines.
//!
//! What an instance does with an event is worked out once, on terms (`steps`). A state of the system
//! is then a row of numbers, one for each instance with its queue (`composition`), so that the search
//! itself only looks things up.

mod atoms;
mod bounds;
mod certainty;
mod components;
mod composition;
mod knowledge;
mod liveness;
mod predicates;
mod reduction;
mod space;
mod steps;
mod temporal;
mod tracking;
mod trail;
mod view;
mod ways;
mod work;

pub use certainty::Certainty;
pub use liveness::Standstill;
pub use space::{Space, Suspect, Symptom, Watch};
pub use trail::{Leg, Trail};
pub use view::{Links, Others, View};
