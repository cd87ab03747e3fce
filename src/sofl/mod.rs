//! SOFL text to typed terms, statements and functional scenarios.
//!
//! Each file uses only those before it in this order: `problem`, `words`, `syntax`, the lexer, the
//! parser and its grammars, `declarations`, `types`, the checker, `definitions`, `scenario`, `requirements`,
//! `process`, `surroundings`, `specification`.

mod applications;
mod binders;
mod check;
mod choices;
mod comments;
mod declarations;
mod definitions;
mod expression;
pub mod lexer;
mod module;
mod operand;
mod parser;
mod ports;
mod postcondition;
mod problem;
mod process;
mod process_text;
mod requirements;
mod scenario;
mod slashes;
mod specification;
pub mod statement;
mod surroundings;
mod suspicious;
pub mod syntax;
mod type_expression;
mod typed;
mod types;
mod words;
mod wt;

pub use applications::{Assigned, is_built_in};
pub use check::{Binding, Checker, Logic, Scope};
pub use declarations::Declarations;
pub use parser::{parse_formula, parse_type, too_deep};
pub use process::{Invariant, Process, Role, Variable};
pub use requirements::{Requirement, is_id as is_requirement_id};
pub use scenario::Scenario;
pub use specification::{Entry, Specification, Unusable};

pub use problem::{Problem, ProblemKind, Span};
pub use slashes::refuse_slashes;
pub use typed::split_arguments;
pub use words::{UNWRITTEN, is_formal};
