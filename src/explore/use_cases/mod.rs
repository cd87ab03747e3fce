//! Searching the orders of a set of use cases without listing them.
//!
//! A search follows only its [`Focus`]: which of a few use cases have run, and a few marks. Every
//! real run is a run of that graph, so what holds there is proved. A fault of the graph is replayed
//! on the whole set. If that fails, the focus gains what the replay stumbled on.

mod decision;
mod effort;
mod focus;
mod orders;
mod replay;
mod space;
mod steering;
mod survey;

pub use decision::{Answer, Breach, Ending, Unbroken};
pub use effort::{Beginning, Effort};
pub use focus::{Letters, Setting};
pub use orders::answers;
pub use survey::Survey;
