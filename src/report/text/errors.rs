//! Unusable input, with the line of text that it is about.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::page::{WIDTH, harmless};
use crate::base::Diagnostic;

pub fn errors(errors: &[Diagnostic]) -> String {
    errors.iter().map(|error| error_text(error) + "\n\n").collect::<String>().trim_end().to_owned()
        + "\n"
}

fn error_text(error: &Diagnostic) -> String {
    let wrapped = |text: &str| textwrap::fill(&harmless(text), WIDTH - 14);
    let mut group = Group::with_title(Level::ERROR.secondary_title(wrapped(&error.message)));
    let file = error.file.as_deref().map(harmless);
    match (&error.excerpt, file) {
        (Some(excerpt), file) => {
            // Replacing a control character changes its length in bytes.
            let offset = |at: usize| harmless(excerpt.text.get(..at).unwrap_or_default()).len();
            let mark = AnnotationKind::Primary
                .span(offset(excerpt.range.start)..offset(excerpt.range.end));
            let snippet =
                Snippet::source(harmless(&excerpt.text)).line_start(error.line.unwrap_or(1));
            group = group.element(snippet.path(file).annotation(mark));
        }
        (None, Some(file)) => {
            group = group.element(error.line.into_iter().fold(Origin::path(file), Origin::line))
        }
        (None, None) => {}
    }
    let help = error.help.as_deref().map(|help| Level::HELP.message(wrapped(help)));
    Renderer::styled().term_width(WIDTH).render(&[group.elements(help)])
}
