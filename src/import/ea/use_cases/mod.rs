//! The use cases that have structured scenarios, as one set.

mod annotated;
mod cases;
mod flow;
mod relations;
mod scenarios;
mod stored;

pub(super) use scenarios::Scenario;
pub(super) use stored::Stored;

use annotated::{has_goto, includes, is_annotated, prose};
use cases::{Case, Cases};
use flow::Flow;
use relations::Relations;

use super::Records;
use crate::base::Diagnostic;
use crate::base::text::distance;
use crate::import::ledger::cited;
use crate::import::use_cases::link;
use crate::import::use_cases::written::Written;
use crate::logic::{Map, Set};
use crate::model::Unread;
use crate::model::use_case::UseCases;

/// What has no meaning in one use case. It is unread only where it could change a verdict.
#[derive(Default)]
struct Doubts {
    matters: bool,
    with_words: bool,
    unread: Vec<Unread>,
    harmless: Vec<String>,
}

impl Doubts {
    fn always(&mut self, what: impl Into<String>) {
        let unread = Unread::tokens(what);
        if self.unread.last() != Some(&unread) {
            self.unread.push(unread);
        }
    }

    /// Something that could change which of the use case's steps run.
    fn of_flow(&mut self, what: impl Into<String>) {
        if self.matters { self.always(what) } else { self.harmless.push(what.into()) }
    }

    /// A text that is not read.
    fn of_text(&mut self, text: &str, place: impl Fn() -> String) {
        if let Some(line) = text.lines().find(|line| is_annotated(line, self.with_words)) {
            self.always(format!("has {} in {}", cited(line), place()));
        }
    }
}

/// What the lines `Primary:` and `Preceding:` say, in the notes or as tagged values.
fn settings(case: &Case, cases: &Cases, doubts: &mut Doubts) -> (Option<bool>, Vec<usize>) {
    let (mut is_primary, mut preceding) = (None, Vec::new());
    let notes = case.scenarios.iter().map(|own| own.notes.as_str());
    let mut lines = case.remarks().chain(notes).flat_map(str::lines).peekable();
    while let Some(line) = lines.next() {
        let Some((key, value)) = line.split_once(':') else { continue };
        let key = key.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        let names_case = |text: &str| {
            text.split_whitespace()
                .any(|own| cases.named(own.trim_matches(|c: char| !c.is_alphanumeric())).is_some())
        };
        let value = value.trim().trim_end_matches('.');
        match (key.as_str(), value.to_lowercase().as_str()) {
            ("primary", word @ ("true" | "yes" | "false" | "no")) => {
                let said = matches!(word, "true" | "yes");
                if is_primary.replace(said) == Some(!said) {
                    doubts.of_flow("is said to be primary, and not to be");
                }
            }
            ("preceding", "")
                if lines.peek().is_some_and(|next| {
                    !next.contains(':') && (names_case(next) || cases.named(next).is_some())
                }) =>
            {
                doubts.of_flow("has the list of `Preceding:` on another line");
            }
            (_, "" | "-" | "none") => {}
            ("primary", _) => doubts.of_flow(format!("has {}, not `true` or `false`", cited(line))),
            ("preceding", _) => {
                for name in value.split([',', ';']).filter(|name| !name.trim().is_empty()) {
                    // Words after an id are a comment, unless they name another use case.
                    let commented =
                        name.trim().split_once(char::is_whitespace).filter(|(id, rest)| {
                            !names_case(rest) || cases.named(rest) == cases.named(id)
                        });
                    match cases.named(name).or_else(|| cases.named(commented?.0)) {
                        Some(earlier) => preceding.push(earlier),
                        None => doubts
                            .of_flow(format!("comes after {}, which is no use case", cited(name))),
                    }
                }
            }
            (key, _) if key.len() < 12 && distance(key, "preceding") <= 2 => {
                doubts.of_flow(format!("has {}, not `Preceding:`", cited(line)));
            }
            _ => {}
        }
    }
    (is_primary, preceding)
}

impl Records {
    /// The texts of the note boxes that are attached to nothing or to a connector, by
    /// the first use case with steps on their diagram.
    fn note_boxes(&self, cases: &Cases) -> Map<usize, Vec<&str>> {
        let mut boxes: Map<usize, Vec<&str>> = Map::default();
        for diagram in &self.diagrams {
            let members = || diagram.members.keys();
            let Some(case) =
                members().filter_map(|id| cases.of_element(id)).find(|&at| cases.has_steps(at))
            else {
                continue;
            };
            let notes = members().filter_map(|id| self.elements.get(id));
            for note in notes.filter(|own| own.is_note() && !own.is_attached) {
                boxes.entry(case).or_default().extend([&*note.name, &note.remarks.notes]);
            }
        }
        boxes
    }

    /// None if no use case has steps.
    pub(super) fn use_cases(&self, file: &str) -> Option<UseCases> {
        let stored = self.stored.as_ref()?;
        let cases = Cases::new(self, stored);
        let name = std::path::Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        let mut errors = self.damage(&cases, file);
        if errors.is_empty() {
            match link(&name, self.written(&cases, stored, file)?) {
                Ok(set) => return Some(set),
                Err(refused) => errors = refused,
            }
        }
        Some(UseCases { name: name.into_owned(), errors, ..UseCases::default() })
    }

    fn damage(&self, cases: &Cases, file: &str) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for case in &cases.all {
            for scenario in &case.scenarios {
                let Some(damage) = &scenario.damage else { continue };
                let (own, owner) = (cited(&scenario.name), cited(&case.name));
                let error = Diagnostic::new(format!(
                    "in the scenario {own} of {owner}, {}",
                    damage.message
                ));
                errors.push(
                    error
                        .in_file(file)
                        .on_line(scenario.line)
                        .help("enter its steps again in Enterprise Architect"),
                );
            }
        }
        for id in &self.repeated {
            let case = cases.of_element(id).and_then(|at| cases.all.get(at));
            if let Some(case) = case.filter(|case| case.has_steps()) {
                let error =
                    Diagnostic::new(format!("another element has the id of {}", cited(&case.name)));
                errors
                    .push(error.in_file(file).on_line(case.line()).help("export the model again"));
            }
        }
        errors
    }

    fn written(&self, cases: &Cases, stored: &Stored, file: &str) -> Option<Vec<Written>> {
        let (relations, boxes) = (Relations::new(self, stored, cases), self.note_boxes(cases));
        let (mut all, mut included) = (Vec::new(), Set::default());
        for (at, case) in cases.all.iter().enumerate().filter(|(_, case)| case.has_steps()) {
            let mut doubts =
                Doubts { matters: case.matters, with_words: cases.is_tagged, ..Doubts::default() };
            let scenarios = Flow::of(cases, at, &relations.extending, &mut doubts);
            for step in scenarios.iter().flat_map(|own| &own.steps) {
                let names = includes(&step.text).into_iter().chain(step.include.clone());
                included.extend(names.filter_map(|name| cases.named(&name)));
            }
            let (is_primary, noted) = settings(case, cases, &mut doubts);
            let earlier = relations.preceding(at, noted, cases, &mut doubts);
            relations.account(at, cases, &mut doubts);
            doubts.of_text(&case.name, || "its name".to_owned());
            for text in case.remarks() {
                doubts.of_text(text, || "its notes, constraints or tagged values".to_owned());
            }
            for text in boxes.get(&at).into_iter().flatten() {
                doubts.of_text(text, || "a note on its diagram".to_owned());
            }
            for unread in case.details.iter().flat_map(|own| &own.unread) {
                doubts.of_flow(&unread.what);
            }
            let warnings = (doubts.harmless.iter()).map(|what| {
                Diagnostic::new(format!("use case {} {what}", cited(&case.id)))
                    .in_file(file)
                    .on_line(case.line())
                    .help("this is left out, which changes no verdict while its steps have no annotations")
            });
            let earlier = earlier.into_iter().filter_map(|own| cases.all.get(own));
            let written = Written {
                id: case.id.clone(),
                name: case.name.clone(),
                file: file.to_owned(),
                line: case.line(),
                is_primary: true,
                preceding: earlier.map(|own| (own.id.clone(), case.line())).collect(),
                scenarios,
                unread: doubts.unread,
                is_typed: false,
                warnings: warnings.collect(),
            };
            all.push((at, is_primary, written));
        }
        // A use case without steps is not in the set, so the first one answers for it.
        let (_, _, first) = all.first_mut()?;
        for case in cases.all.iter().filter(|case| !case.has_steps() && case.matters) {
            let what = if case.is_annotated(cases.is_tagged) {
                "annotations"
            } else if !settings(case, cases, &mut Doubts::default()).1.is_empty() {
                "`Preceding:` and a connector to others,"
            } else {
                continue;
            };
            first.unread.push(Unread::tokens(format!(
                "is in a file with the use case {} that has {what} but no structured steps",
                cited(&case.name)
            )));
        }
        let decided = all.into_iter().map(|(at, is_primary, written)| {
            let starts_alone = !included.contains(&at) || relations.with_actor.contains(&at);
            Written { is_primary: is_primary.unwrap_or(starts_alone), ..written }
        });
        Some(decided.collect())
    }
}
