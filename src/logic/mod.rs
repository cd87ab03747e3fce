//! Types, exact values, shared typed terms, substitution and the evaluator.
//!
//! A term has two readings. The evaluator's is partial: `1 / 0` has no value. The solver's is
//! total, and agrees with it wherever [`Definedness`] says that the term is defined.

mod apart;
mod binders;
mod build;
mod data;
mod defined;
mod eval;
mod function;
mod linear;
mod op;
mod polynomial;
mod print;
mod range;
mod simplify;
mod substitute;
mod term;
mod types;
mod value;

pub use apart::{list_other_values, tangled};
pub use binders::Binder;
pub use data::Data;
pub use defined::Definedness;
pub use eval::{Evaluator, State, Stop, TOO_DEEP, work_done};
pub use function::{Body, Function};
pub use linear::Linear;
pub use op::Op;
pub use polynomial::{Monomial, Polynomial};
pub use range::finite_range;
pub use simplify::{Bound, simplified_conjunction};
pub use substitute::Substitution;
pub use term::{Node, Stage, Symbol, Term, Var};
pub use types::{Refinement, Type};
pub use value::{Collection, Label, Name, Number, Shape, Value, number};

pub type Map<K, V> = rustc_hash::FxHashMap<K, V>;
pub type Set<T> = rustc_hash::FxHashSet<T>;
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
pub type OrderedSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
