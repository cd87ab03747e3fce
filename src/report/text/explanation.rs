//! The report of `explain`.

use super::page::{Page, severity_style};
use crate::outcome::Code;

/// One code in full, or a table of all.
pub fn explanations(code: Option<Code>) -> String {
    let mut page = Page::default();
    match code {
        Some(code) => {
            let (explanation, lead) =
                (code.explanation(), format!("{}[{}]", code.severity().name(), code.name()));
            page.styled(
                severity_style(code.severity()),
                &lead,
                2,
                &format!(": {}", explanation.meaning),
            );
            page.field("example", explanation.example);
            page.field("fix", explanation.fix);
        }
        None => {
            let row = |code: &Code| {
                [code.name(), code.severity().name(), code.explanation().meaning].map(str::to_owned)
            };
            page.table(["Code", "Kind", "Meaning"], &[2], Code::ALL.iter().map(row));
        }
    }
    page.finish()
}
