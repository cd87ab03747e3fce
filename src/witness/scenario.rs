//! What a run is held against.

use crate::logic::Term;
use crate::sofl::Scenario;

/// A scenario that can occur.
pub struct Live {
    pub id: String,
    pub written: Scenario,
    /// The guard and the defining condition in the total reading.
    pub guard: Term,
    pub defining: Term,
}
