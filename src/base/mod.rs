//! What every layer needs: diagnostics, limits and typed ids.

mod diagnostic;
mod ids;
pub mod limits;
pub mod text;

pub use diagnostic::{Diagnostic, Excerpt, Source};
pub(crate) use ids::id;
pub use ids::{Id, Interned, Table};

/// Runs one level of a recursion whose depth follows the input, on a stack that grows as needed.
pub fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
