//! The report of `mutate`.

use super::page::{Page, or_dash};
use crate::base::text::counted;
use crate::outcome::{Mutation, Survivor};

pub fn mutations(mutations: &[Mutation]) -> String {
    let mut page = Page::default();
    for mutation in mutations {
        page.heading(&format!(
            "Slips in activity `{}`, against process `{}`",
            mutation.activity, mutation.process
        ));
        let Mutation { caught, harmless, undecided, survivors, .. } = mutation;
        page.line(&format!(
            "  {caught} caught, {} still passing, {harmless} without effect, {undecided} undecided",
            survivors.len()
        ));
        let row = |survivor: &Survivor| {
            let ([right, slipped], scenarios) = (&survivor.results, survivor.scenarios.join(", "));
            [
                survivor.slip.clone(),
                or_dash(survivor.given.to_string()),
                format!("{slipped} instead of {right}"),
                format!("`{}` in {scenarios}", survivor.variable),
            ]
        };
        if !survivors.is_empty() {
            page.gap();
            page.table(
                ["Still passes", "Given", "Ends with", "Left open"],
                &[0, 1, 2, 3],
                survivors.iter().map(row),
            );
        }
    }
    page.gap();
    page.line(&match mutations.iter().map(|mutation| mutation.survivors.len()).sum() {
        0 => "No slip was found that changes a result and still passes.".to_owned(),
        count => format!("The specification lets {} through: say what the variables that it leaves open must be.", counted(count, "slip")),
    });
    page.finish()
}
