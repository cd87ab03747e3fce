//! Markdown, for a comment on a pull request.

use super::Judgement;
use super::requirements::{HEADER, Row};
use super::text::harmless;
use crate::base::text::one_line;
use crate::outcome::{Excuse, Outcome, Severity, Verdict};

/// GitHub takes 65,536 characters in a comment.
const MOST_BYTES: usize = 60_000;

/// `text` as it is. Entities stay text in tables and in HTML, and the joiner keeps `@name` from calling anyone.
pub(super) fn literal(text: &str) -> String {
    let escaped = |c: char| match c {
        '@' | '#' => format!("&#{};&#8288;", u32::from(c)),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '!' | ':' => {
            format!("&#{};", u32::from(c))
        }
        _ => c.to_string(),
    };
    harmless(&one_line(text)).chars().map(escaped).collect()
}

/// A sentence of ours, in which backticks mark names.
pub(super) fn sentence(text: &str) -> String {
    let piece = |(at, piece): (usize, &str)| {
        if at % 2 == 1 { format!("<code>{}</code>", literal(piece)) } else { literal(piece) }
    };
    let spaced = |(at, text): (usize, &str)| {
        format!(
            "{}{}{}",
            if text.starts_with(' ') { " " } else { "" },
            piece((at, text)),
            if text.ends_with(' ') && text != " " { " " } else { "" }
        )
    };
    text.split('`').enumerate().map(spaced).collect()
}

pub(super) fn table<const N: usize>(
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Vec<String> {
    let head = format!("\n| {} |\n|{}\n", header.join(" | "), "---|".repeat(N));
    let rows: Vec<String> = rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    if rows.is_empty() { rows } else { [vec![head], rows].concat() }
}

fn requirements(rows: &[Row]) -> Vec<String> {
    let cells = |row: &Row| {
        let [id, text, evidence, verdict] = row.cells();
        [literal(&id), literal(&text), sentence(&evidence), verdict]
    };
    table(HEADER, rows.iter().map(cells))
}

pub fn judgement(judgement: &Judgement) -> String {
    let mut outcomes: Vec<_> = judgement.outcomes().collect();
    let has_news = |own: &Outcome| {
        own.findings.iter().any(|it| it.excuse.is_none() && it.severity != Severity::Warning)
    };
    outcomes.sort_by_key(|(_, outcome)| (!has_news(outcome), outcome.verdict));
    let mut blocks = vec![format!(
        "## Pathproof: {}\n\n{}\n",
        judgement.verdict().name(),
        sentence(&judgement.claim())
    )];
    let warnings = judgement.tally.iter().flat_map(|own| &own.warnings);
    let notes = judgement
        .notes()
        .into_iter()
        .chain(warnings.map(|own| format!("Warning: {}.", own.message)));
    blocks.extend(notes.map(|note| format!("\n{}\n", sentence(&note))));
    let unmatched = outcomes.iter().filter(|(_, own)| has_news(own)).flat_map(|(_, outcome)| {
        outcome.unmatched().into_iter().map(|[which, witness, blame]| {
            [literal(outcome.name()), which, literal(&witness), sentence(&blame)]
        })
    });
    blocks.extend(table(["Activity", "Unmatched", "Witness", "What is wrong"], unmatched));
    for (_, outcome) in &outcomes {
        for (at, repair) in outcome.repairs.iter().enumerate() {
            let (title, name) = (super::repair_title(at), literal(outcome.name()));
            let edits = repair.edits.iter().map(|edit| format!("- {}\n", sentence(&edit.words)));
            blocks.push(format!(
                "\n**{title}** (<code>{name}</code>)\n\n{}",
                String::from_iter(edits)
            ));
        }
    }
    let mut reasons = outcomes.iter().filter_map(|(_, own)| own.unrepaired.as_ref());
    blocks.extend(reasons.next().map(|why| format!("\n{}\n", sentence(why))));
    let noted = || {
        outcomes.iter().filter(|(_, outcome)| {
            outcomes.len() <= 20
                || outcome.verdict != Verdict::Proved
                || !outcome.findings.is_empty()
        })
    };
    let summary = noted().filter(|_| outcomes.len() > 1).map(|(part, outcome)| {
        [
            literal(&judgement.label(part, outcome)),
            outcome.verdict.name().to_owned(),
            outcome.count(Severity::Error).to_string(),
            outcome.count(Severity::Warning).to_string(),
        ]
    });
    blocks.extend(table([judgement.column(), "Verdict", "Errors", "Warnings"], summary));
    for (part, outcome) in noted() {
        let findings = outcome.findings.iter().filter(|own| own.excuse != Some(Excuse::Known));
        let findings = findings.map(|finding| {
            let mut title =
                format!("<b>{}</b> {}", finding.code.name(), sentence(&finding.message));
            if !finding.requirements.is_empty() {
                title += &format!(" ({})", literal(&finding.requirements.join(", ")));
            }
            let waived =
                finding.excuse.iter().map(|own| format!(" (waived: {})", literal(own.reason())));
            (title + &waived.collect::<String>(), judgement.plain(part, outcome, finding))
        });
        let assumptions = (!outcome.assumptions.is_empty()).then(|| {
            (
                format!("Assumptions of <code>{}</code>", literal(outcome.name())),
                harmless(&crate::base::text::joined(&outcome.assumptions, "\n")) + "\n",
            )
        });
        for (title, text) in findings.chain(assumptions) {
            // A fence is closed only by one that is at least as long.
            let fence =
                "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
            blocks.push(format!("\n<details><summary>{title}</summary>\n\n{fence}text\n{text}{fence}\n\n</details>\n"));
        }
    }
    blocks.extend(requirements(&super::requirements::rows(judgement)));
    fitted(blocks)
}

/// As many of the `blocks` as a comment takes.
pub(super) fn fitted(blocks: Vec<String>) -> String {
    let mut page = String::new();
    for block in blocks {
        if page.len() + block.len() > MOST_BYTES {
            return page + "\nThe rest does not fit into a comment; the HTML report has it all.\n";
        }
        page += &block;
    }
    page
}
