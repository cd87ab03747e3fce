//! What holds of the values that branches merge.
//!
//! A formula of linear size is not enough: Z3 tries the 2^n ways through n decisions in a row unless
//! it is told what holds after each. `bounds` and `sums` propose that, `lemmas` has it checked one merge
//! at a time, and `descent` uses it to look at only a few merges at once.

mod align;
mod bounds;
mod descent;
mod facts;
mod lemmas;
mod merges;
mod sums;

pub use self::align::aligned;
pub use self::descent::Descent;
pub use self::facts::MergeFacts;
pub use self::merges::has_many_merges;
