//! The report of `diff` in Markdown, for a comment on a pull request.

use super::Review;
use super::markdown::{fitted, literal, sentence, table};
use crate::base::text::counted;
use crate::outcome::{Comparison, Likeness};

/// A longer list of changes is folded away.
const MOST_OPEN: usize = 8;

fn findings(comparison: &Comparison) -> impl Iterator<Item = String> {
    comparison.findings.iter().map(|own| {
        let finding = &own.finding;
        let requirements = Some(finding.requirements.join(", ")).filter(|ids| !ids.is_empty());
        let details = finding.details.iter().map(|(label, text)| (*label, text));
        let details = details.chain(requirements.iter().map(|ids| ("requirements", ids)));
        let details = details.chain(finding.help.iter().map(|help| ("help", help)));
        let lines: String =
            details.map(|(label, text)| format!("- {label}: {}\n", sentence(text))).collect();
        format!("\n**{}**: {}\n\n{lines}", finding.code.name(), sentence(&finding.message))
    })
}

fn list(title: &str, items: Vec<String>, is_open: bool) -> Option<String> {
    const MOST_ITEMS: usize = 100;
    let lines: String = items.iter().take(MOST_ITEMS).map(|item| format!("- {item}\n")).collect();
    let (open, more) = (
        if is_open { " open" } else { "" },
        if items.len() > MOST_ITEMS { "- and more\n" } else { "" },
    );
    let summary = counted(items.len(), title);
    (!items.is_empty()).then(|| {
        format!("\n<details{open}><summary>{summary}</summary>\n\n{lines}{more}\n</details>\n")
    })
}

pub fn review(review: &Review) -> String {
    let mut blocks = vec![format!(
        "## Pathproof diff: {}\n\n{}\n",
        review.likeness().name(),
        sentence(&review.claim())
    )];
    let mut noted = review.noted();
    noted.retain(|(_, own)| own.likeness != Likeness::Same || !own.changes.is_empty());
    let rows = noted.iter().filter(|_| noted.len() > 1).map(|(part, own)| {
        [
            literal(&own.name),
            literal(part.file()),
            own.likeness.name().to_owned(),
            own.changes.len().to_string(),
        ]
    });
    blocks.extend(table(["Diagram", "File", "Verdict", "Changes"], rows));
    for (_, comparison) in &noted {
        blocks.push(format!(
            "\n### {}: {}\n",
            sentence(&comparison.title()),
            comparison.likeness.name()
        ));
        blocks.extend(findings(comparison));
        let changes = comparison
            .changes
            .iter()
            .map(|own| format!("{} {}", own.edit.name(), sentence(&own.sentence())));
        blocks.extend(list("change", changes.collect(), comparison.changes.len() <= MOST_OPEN));
        blocks.extend(comparison.unchanged().map(|words| format!("\n{words}\n")));
        blocks.extend(list(
            "assumption",
            comparison.assumptions.iter().map(|own| sentence(&own.text)).collect(),
            false,
        ));
    }
    fitted(blocks)
}
