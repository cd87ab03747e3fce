//! Black boxes, and the paths of the acyclic graph that is left when loops and parallel regions
//! are folded into them. Paths explain a verdict; they never limit the proof.

mod boxes;
mod conditions;
mod count;
mod coverage;
mod expand;
mod listing;

pub use boxes::{BlackBox, BoxKind};
pub use conditions::{Evaluation, Guard};
pub use count::{Path, Paths, Stop};
pub use coverage::{Coverage, Goal, LoopSteps, Target, steps_onto};
pub use expand::{Expander, Walk};
