//! The drafts of a file as one specification.

use crate::base::text::{joined, one_line};
use crate::outcome::Drafted;

const HEADER: &str = "Drafted by Pathproof from the diagram. It records what the diagram does today, not what it is meant to do: a fault in the diagram is in this text too. Read each process, and correct what is not intended.";

/// `text` as a SOFL comment, which nothing in it can end.
fn comment(text: &str) -> String {
    let text = super::text::harmless(&one_line(text)).replace("*/", "* /").replace("/*", "/ *");
    let options = textwrap::Options::new(97).initial_indent("/* ").subsequent_indent("   ");
    format!("{} */\n", textwrap::fill(&text, options))
}

/// One process, after what its reader must know.
pub fn process(own: &Drafted) -> String {
    let pairing = (!own.is_paired && !own.text.is_empty()).then(|| {
        "Its name pairs it with no activity, so give `--activity` and `--process`.".to_owned()
    });
    let notes = joined(own.caveats.iter().chain(&pairing), " ");
    match notes.is_empty() {
        true => own.text.clone(),
        false => comment(&format!("Activity `{}`. {notes}", own.activity)) + &own.text,
    }
}

pub fn specification(all: &[Drafted]) -> String {
    joined([comment(HEADER)].into_iter().chain(all.iter().map(process)), "\n")
}
