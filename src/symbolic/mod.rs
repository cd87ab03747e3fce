//! What statements do to symbolic values, and the runs of a net as formulas.

mod meaning;
pub(crate) mod points;
pub(crate) mod walk;

pub use meaning::{Choice, Valuation, perform_all, pre_assertions, values_read};
