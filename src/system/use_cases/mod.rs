//! What can happen next in a set of use cases: the scheduler, and a run's way through one of them.

mod footprints;
mod progress;
mod schedule;

pub use footprints::Footprints;
pub use progress::{Lack, Next, Place, Readings, open_ways};
pub use schedule::{Cases, Schedule, cases_in};
