//! What is wrong with a piece of text, and where.

use crate::base::{Diagnostic, Source};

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
