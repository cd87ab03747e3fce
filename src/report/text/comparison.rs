//! The report of `diff`.

use super::page::{Page, verdict_style};
use crate::base::text::counted;
use crate::outcome::Likeness;
use crate::report::Review;

const MOST_CHANGES: usize = 40;

pub fn review(review: &Review) -> String {
    let (mut page, noted) = (Page::default(), review.noted());
    let (moved, changed): (Vec<_>, Vec<_>) = noted
        .into_iter()
        .partition(|(_, own)| own.likeness == Likeness::Same && own.changes.is_empty());
    for (part, comparison) in &changed {
        let file =
            if review.parts.len() > 1 { format!(", in {}", part.file()) } else { String::new() };
        page.heading(&format!("{}{file}: {}", comparison.title(), comparison.likeness.name()));
        for change in comparison.changes.iter().take(MOST_CHANGES) {
            page.styled(
                anstyle::Style::new(),
                &format!("  {:<11} ", change.edit.name()),
                14,
                &change.sentence(),
            );
        }
        if let Some(more) =
            comparison.changes.len().checked_sub(MOST_CHANGES).filter(|more| *more > 0)
        {
            page.line(&format!(
                "  and {}, which `--format json` lists",
                counted(more, "more change")
            ));
        }
        comparison.unchanged().iter().for_each(|words| page.line(&format!("  {words}")));
        comparison.findings.iter().for_each(|own| page.finding(&own.in_words(), None));
        if !comparison.assumptions.is_empty() {
            page.heading("Assumptions");
            comparison.assumptions.iter().for_each(|own| page.bullet(&own.text));
        }
    }
    page.gap();
    if !moved.is_empty() && !changed.is_empty() {
        page.line(&format!("In {}, only the layout moved.", counted(moved.len(), "other diagram")));
    }
    let likeness = review.likeness();
    page.styled(
        verdict_style(likeness.verdict()),
        likeness.name(),
        2,
        &format!(": {}", review.claim()),
    );
    page.finish()
}
