//! Loops: proved for any number of passes where that is possible, and searched where it is not.

mod annotations;
mod candidates;
mod closed_forms;
mod collections;
mod conjecture;
mod distant;
mod ending;
mod equations;
mod exclusion;
mod explanation;
mod families;
mod horn;
mod houdini;
mod hull;
mod invariants;
mod limits;
mod products;
mod proof;
mod samples;
mod search;
mod shapes;
mod strays;
mod tangles;
mod termination;
mod work;

pub use exclusion::exclude;
pub use invariants::Invariants;
pub use proof::LoopProof;
pub use work::{linear_invariants, prove_loops};
