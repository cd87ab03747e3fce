//! Reports for a terminal. They carry colour codes, which the writer strips where they are unwanted.

mod errors;
mod findings;
mod inspection;
mod page;
mod verification;

pub use errors::errors;
pub use inspection::inspection;
pub use verification::{scenarios, verification};
