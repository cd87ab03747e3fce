//! Run to completion: what one instance of a machine does with one event.
//!
//! The rule knows nothing of values or queues. It asks a [`World`], which the interpreter and the
//! search each have their own of.

mod actions;
mod configuration;
mod firing;
mod footprint;
mod loosened;
mod plan;
mod selection;
mod stepping;
mod world;

pub use actions::actions_within;
pub use configuration::{Configuration, Phase};
pub use firing::NO_INITIAL;
pub use loosened::Loosened;
pub use plan::Plan;
pub use stepping::{Handling, Stepping};
pub use world::{Halt, Occurrence, Stimulus, World};
