//! One page that works offline. The template escapes every text; only our own SVG is let through.

mod comparison;
mod figure;
mod run;
mod section;
mod use_cases;

use askama::Template;

pub use self::comparison::review;
use self::figure::Callees;
use self::run::Stepped;
use self::section::{Addresses, Section, Shown};
use super::chart::{last_values, waiting};
use super::text::harmless;
use super::use_cases::{Passage, blame, step_text, story};
use super::{Judgement, Task, repair_title, svg};
use crate::base::text::{counted, joined, one_line, shortened};
use crate::logic::{OrderedSet, Set};
use crate::outcome::*;

/// The steps of a run that a page shows.
const MOST_STEPS: usize = 400;
/// How many results are open at first.
const MOST_OPEN: usize = 5;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    judgement: &'a Judgement<'a>,
    sections: Vec<Section<'a>>,
}

/// A sentence in pieces, each with whether it stood in backticks.
fn pieces(text: &str) -> Vec<(String, bool)> {
    harmless(text).split('`').map(str::to_owned).zip([false, true].into_iter().cycle()).collect()
}

/// As much of a run as a page shows.
fn first_of<'p, 'a>(passages: &'p [Passage<'a>]) -> &'p [Passage<'a>] {
    passages.split_at(passages.len().min(MOST_STEPS)).0
}

fn sign(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "✓",
        Verdict::Violated => "✗",
        _ => "?",
    }
}

impl<'a> Page<'a> {
    /// What tells its tab from that of another report.
    fn title(&self) -> String {
        let name = |file: &'a str| file.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next();
        let files: OrderedSet<_> = self.sections.iter().filter_map(|own| name(own.file)).collect();
        let mut subject = shortened(&joined(files, ", "), 60);
        if let [only] = self.sections.as_slice()
            && only.outcome.name() != subject
        {
            subject += &format!(", {}", shortened(&one_line(only.outcome.name()), 40));
        }
        let (verdict, command) = (self.judgement.verdict(), self.judgement.task.name());
        let (sign, word) = match &self.judgement.tally {
            Some(tally) if tally.passes => (sign(Verdict::Proved), "passes"),
            Some(_) => (sign(Verdict::Violated), "fails"),
            None => (sign(verdict), verdict.name()),
        };
        harmless(&format!("{sign} {subject}: {word} - pathproof {command}"))
    }

    fn has_unmatched(&self) -> bool {
        self.sections.iter().any(|section| !section.outcome.unmatched().is_empty())
    }

    fn is_open(&self, section: &Section, position: usize) -> bool {
        let is_plain = section.outcome.verdict == Verdict::Proved && section.findings.is_empty();
        self.sections.len() <= MOST_OPEN || position < MOST_OPEN && !is_plain
    }

    /// Of several results, the findings that the table of unmatched paths lacks, the gravest first.
    fn index(&self) -> Vec<(&Section<'a>, &Shown<'a>)> {
        let mut rows = Vec::new();
        for section in self.sections.iter().filter(|_| self.sections.len() > 1) {
            let has_table = self.judgement.task == Task::Verify;
            let unmatched = if has_table { section.outcome.unmatched() } else { Vec::new() };
            let listed = unmatched.iter().filter_map(|[id, ..]| section.finding_of(id));
            let listed: Set<&String> = listed.map(|own| &own.address).collect();
            let rest = section.findings.iter().filter(|own| !listed.contains(&own.address));
            rows.extend(rest.map(|shown| (section, shown)));
        }
        rows.sort_by_key(|(_, shown)| shown.rank());
        rows
    }
}

pub fn judgement<'a>(judgement: &'a Judgement<'a>) -> String {
    let (mut sections, mut addresses) = (Vec::new(), Addresses::default());
    for part in &judgement.parts {
        let callees = Callees::of(part.model);
        let section = |outcome| Section::of(judgement, (part, outcome), &callees, &mut addresses);
        sections.extend(part.report.results.iter().map(section));
    }
    sections.sort_by_key(|own| (!own.has_news(), own.outcome.verdict, own.findings.is_empty()));
    Page { judgement, sections }.render().unwrap_or_default()
}
