//! What statements do to symbolic values, and the runs of a net as formulas.

pub(crate) mod calculus;
pub(crate) mod points;
pub(crate) mod walk;

pub use calculus::pre_assertion;
