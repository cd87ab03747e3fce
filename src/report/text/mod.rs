//! Reports for a terminal. They carry colour codes, which the writer strips where they are unwanted.

mod advice;
mod errors;
mod findings;
mod inspection;
mod listing;
mod page;
mod verification;

pub use advice::{explanations, mutations};
pub use errors::errors;
pub use findings::plain_finding;
pub use inspection::inspection;
pub use listing::{paths, run, tests};
pub use page::harmless;
pub use verification::{judgement, scenarios};
