//! SOFL text to typed terms, statements and functional scenarios.

mod applications;
mod binders;
mod check;
mod choices;
mod comments;
mod declarations;
mod expression;
mod lexer;
mod module;
mod parser;
mod postcondition;
mod process;
mod scenario;
mod specification;
pub mod statement;
mod suspicious;
pub mod syntax;
mod type_expression;
mod types;
mod wt;

pub use applications::{Assigned, is_built_in};
pub use check::{Binding, Checker, Logic, Scope};
pub use declarations::Declarations;
pub use parser::{parse_formula, parse_type};
pub use process::{Invariant, Process, Role, Variable};
pub use scenario::Scenario;
pub use specification::{Entry, Specification, Unusable};

use crate::base::{Diagnostic, Source};

/// What a skeleton has in place of a condition.
pub const UNWRITTEN: &str = "TODO";

pub type Span = std::ops::Range<usize>;

/// Something wrong with a piece of text, before it is known which file the text is from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    Error,
    /// Valid SOFL to which Pathproof gives no meaning.
    Unsupported,
    /// Text that has a meaning, but probably not the intended one.
    Suspicious,
}

impl Problem {
    pub fn error(span: &Span, message: impl Into<String>) -> Self {
        Self { kind: ProblemKind::Error, span: span.clone(), message: message.into(), help: None }
    }

    pub fn unsupported(span: &Span, construct: &str) -> Self {
        let message = format!("Pathproof does not support {construct}");
        Self { kind: ProblemKind::Unsupported, ..Self::error(span, message) }
    }

    pub fn suspicious(span: &Span, message: impl Into<String>) -> Self {
        Self { kind: ProblemKind::Suspicious, ..Self::error(span, message) }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Suggests the name that `word` is a slip for, or else gives `otherwise`.
    pub fn suggest<'a>(
        self,
        word: &str,
        names: impl IntoIterator<Item = &'a str>,
        otherwise: &str,
    ) -> Self {
        match crate::base::text::suggestion(word, names) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self.help(otherwise),
        }
    }

    pub fn in_source(&self, source: &Source) -> Diagnostic {
        Diagnostic { help: self.help.clone(), ..source.at(&self.span, &self.message) }
    }
}
