//! The table of requirements: what was checked for each, and with what verdict.

use serde_json::{Value as Json, json};

use super::{Judgement, Part, Task};
use crate::base::text::{name_key, one_line, shortened};
use crate::logic::{Map, OrderedSet, Set};
use crate::model::{Model, Requirement};
use crate::outcome::{Evidence, Outcome, Severity, Verdict};

pub const UNCHECKED: &str = "nothing checks this";
pub const HEADER: [&str; 4] = ["Requirement", "Text", "Evidence", "Verdict"];

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub id: String,
    pub text: String,
    /// What was checked for it, and what is only linked to it.
    pub evidence: OrderedSet<String>,
    /// That of the weakest evidence. It is absent if nothing checks the requirement.
    pub verdict: Option<Verdict>,
    /// Whether some evidence holds only because no run comes to what it is about.
    pub is_vacuous: bool,
}

impl Row {
    fn add(&mut self, what: String, verdict: Option<Verdict>) {
        self.evidence.insert(what);
        self.verdict = self.verdict.into_iter().chain(verdict).min();
    }

    fn attest(&mut self, evidence: &Evidence, outcome: &Outcome) {
        let Evidence { what, verdict, is_vacuous, .. } = evidence;
        let place = match verdict {
            None => ", which applies to nothing that was checked".to_owned(),
            _ if outcome.activity.is_none() => String::new(),
            _ => format!(" on `{}`", one_line(outcome.name())),
        };
        let vacuous = if *is_vacuous { ", where no run comes to what it is about" } else { "" };
        self.add(format!("{what}{place}{vacuous}"), *verdict);
        self.is_vacuous |= is_vacuous;
        if self.text.is_empty() {
            self.text.clone_from(&evidence.text);
        }
    }

    /// The verdict in words.
    pub fn status(&self) -> &'static str {
        match self.verdict {
            Some(Verdict::Proved) if self.is_vacuous => "proved, but vacuous",
            verdict => verdict.map_or(UNCHECKED, Verdict::name),
        }
    }

    /// Its cells, with backticks around names.
    pub fn cells(&self) -> [String; 4] {
        const SHOWN: usize = 4;
        let mut evidence: Vec<String> =
            self.evidence.iter().take(SHOWN).map(|own| shortened(own, 200)).collect();
        let more = self.evidence.len().saturating_sub(SHOWN);
        evidence.extend((more > 0).then(|| format!("{more} more")));
        let evidence = if evidence.is_empty() { "-".to_owned() } else { evidence.join("; ") };
        [self.id.clone(), shortened(&self.text, 300), evidence, self.status().to_owned()]
    }
}

/// What a link can lead to in one model, by its id.
struct Targets<'a> {
    /// Each in words.
    elements: Map<&'a str, String>,
    /// The results of `verify` about it.
    verified: Map<String, Vec<&'a Outcome>>,
}

impl<'a> Targets<'a> {
    fn new(model: &'a Model, verified: &[&'a Part]) -> Self {
        let links = model.requirements.iter().flat_map(|own| &own.links);
        let linked: Set<&str> = links.map(String::as_str).collect();
        let mut this = Self { elements: Map::default(), verified: Map::default() };
        if linked.is_empty() {
            return this;
        }
        for activity in &model.activities {
            let name = one_line(&activity.name);
            for node in activity.graph.node_indices() {
                if let Some(id) = linked.get(activity.graph[node].id.as_str()) {
                    let words = format!(
                        "{} of `{name}`, which no rule or label ties to it",
                        activity.describe(node)
                    );
                    this.elements.insert(id, words);
                }
            }
            for id in activity.owner.iter().chain([&activity.id]) {
                this.elements.insert(
                    id,
                    format!("activity `{name}`, which is not verified against a process"),
                );
            }
        }
        for machine in &model.machines {
            let name = one_line(&machine.name);
            let unruled = "which no rule ties to it";
            this.elements.insert(&machine.id, format!("state machine `{name}`, {unruled}"));
            for state in machine.vertices.rows().filter(|own| linked.contains(own.id.as_str())) {
                this.elements.insert(
                    &state.id,
                    format!("state `{}` of `{name}`, {unruled}", one_line(&state.name)),
                );
            }
        }
        let own = verified.iter().filter(|part| part.model.file == model.file);
        for outcome in own.flat_map(|part| &part.report.results) {
            for id in outcome.ids_in(model) {
                this.verified.entry(id).or_default().push(outcome);
            }
        }
        this
    }

    /// A link is evidence only if it leads to an activity that has a specification to meet.
    fn add_links(&self, requirement: &Requirement, row: &mut Row) {
        for link in &requirement.links {
            match (self.verified.get(link), self.elements.get(link.as_str())) {
                (Some(outcomes), _) => outcomes.iter().for_each(|outcome| {
                    let process = outcome.process.as_deref().unwrap_or_default();
                    let what = format!(
                        "a link to `{}`, verified against process `{process}`",
                        one_line(outcome.name())
                    );
                    row.add(what, Some(outcome.verdict.of_part()));
                }),
                (None, Some(words)) => row.add(format!("only a link to {words}"), None),
                (None, None) => {
                    row.add("only a link to an element that is not checked".to_owned(), None)
                }
            }
        }
    }
}

/// `REQ-2` comes before `REQ-10`.
fn natural(id: &str) -> Vec<(usize, Vec<u8>)> {
    let pieces = id.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let length = |piece: &[u8]| piece.iter().filter(|own| own.is_ascii_digit()).count();
    pieces.map(|piece| (length(piece), piece.to_ascii_lowercase())).collect()
}

#[derive(Default)]
struct Table {
    rows: Vec<Row>,
    /// The rows that a label can mean: those with that id, and those with that name.
    named: Map<String, OrderedSet<usize>>,
}

impl Table {
    fn add_model(&mut self, targets: &Targets, model: &Model, known: &mut Map<[String; 3], usize>) {
        for requirement @ Requirement { id, name, text, .. } in &model.requirements {
            // Several exports may each have the same requirement.
            let at = *known.entry([id, name, text].map(String::clone)).or_insert_with(|| {
                let text = if text.is_empty() { name } else { text };
                self.rows.push(Row { id: id.clone(), text: text.clone(), ..Row::default() });
                self.rows.len() - 1
            });
            for key in [id, name] {
                self.named.entry(name_key(key)).or_default().insert(at);
            }
            self.rows.get_mut(at).into_iter().for_each(|row| targets.add_links(requirement, row));
        }
    }

    fn change(&mut self, id: &str, change: impl Fn(&mut Row)) {
        let rows = &mut self.rows;
        let meant = self.named.entry(name_key(id)).or_insert_with(|| {
            rows.push(Row { id: id.to_owned(), ..Row::default() });
            OrderedSet::from_iter([rows.len() - 1])
        });
        meant.iter().for_each(|&at| rows.get_mut(at).into_iter().for_each(&change));
    }
}

/// One row for each requirement that a model has, or that labels a rule or a part of a postcondition.
/// Only `gate` has run all that could be evidence, so the other commands have no rows.
pub fn rows(judgement: &Judgement) -> Vec<Row> {
    if judgement.task != Task::Gate {
        return Vec::new();
    }
    let is_verified = |part: &&Part| judgement.task_of(part) == Task::Verify;
    let verified: Vec<&Part> = judgement.parts.iter().filter(is_verified).collect();
    let (mut table, mut files, mut known) = (Table::default(), Set::default(), Map::default());
    for Part { model, .. } in judgement.parts.iter().filter(|part| files.insert(&part.model.file)) {
        table.add_model(&Targets::new(model, &verified), model, &mut known);
    }
    // Evidence that applies to nothing is worth a word only where there is no other.
    for applies in [true, false] {
        for (_, outcome) in judgement.outcomes() {
            for evidence in outcome.evidence.iter().filter(|own| own.verdict.is_some() == applies) {
                table.change(&evidence.requirement, |row| {
                    if applies || row.verdict.is_none() {
                        row.attest(evidence, outcome);
                    }
                });
            }
        }
    }
    for (_, outcome) in judgement.outcomes() {
        for finding in outcome.findings.iter().filter(|own| own.severity == Severity::Error) {
            let what = format!("error[{}] in `{}`", finding.code.name(), one_line(outcome.name()));
            for id in &finding.requirements {
                table.change(id, |row| row.add(what.clone(), Some(Verdict::Violated)));
            }
        }
    }
    table.rows.sort_by_cached_key(|row| natural(&row.id));
    table.rows
}

pub fn json(rows: &[Row]) -> Json {
    let row = |row: &Row| {
        json!({
            "id": row.id, "text": row.text, "evidence": Vec::from_iter(&row.evidence),
            "verdict": row.verdict.map(Verdict::name), "status": row.status(),
        })
    };
    rows.iter().map(row).collect()
}
