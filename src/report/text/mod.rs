//! Reports for a terminal. They carry colour codes, which the writer strips where they are unwanted.

mod chart;
mod comparison;
mod errors;
mod explanation;
mod findings;
mod gate;
mod inspection;
mod listing;
mod mutation;
mod page;
mod requirements;
mod sequences;
mod simulation;
mod systems;
mod use_cases;
mod verification;

pub use comparison::review;
pub use errors::errors;
pub use explanation::explanations;
pub use findings::plain_finding;
pub use gate::gate;
pub use inspection::inspection;
pub use listing::{paths, run, tests};
pub use mutation::mutations;
pub use page::harmless;
pub use simulation::{menu, simulation};
pub use verification::{judgement, scenarios};
