//! Structured scenarios as the tool stores them. Every dialect has the same XML for their steps.

use crate::base::Diagnostic;
use crate::base::text::{nfc, one_line};
use crate::import::ea::cosmetic::SCENARIOS;
use crate::import::ea::packed::{self, xmi_id};
use crate::import::ledger::Ledger;
use crate::import::present;
use crate::import::rich_text::plain_text;
use crate::import::xml::{self, Node, Start, Walk};
use crate::model::Unread;

use super::Stored;

#[derive(Debug, Default)]
pub struct Scenario {
    pub id: String,
    pub owner: String,
    pub name: String,
    /// `Basic Path`, `Alternate`, `Exception`, or a type of the project's own.
    pub kind: String,
    /// Its place among the scenarios of its owner.
    pub weight: f64,
    pub notes: String,
    pub steps: Vec<Step>,
    pub unread: Vec<Unread>,
    /// Why its steps cannot be read.
    pub damage: Option<Diagnostic>,
    pub line: Option<usize>,
}

#[derive(Debug)]
pub struct Step {
    pub id: Option<String>,
    pub level: Option<String>,
    pub text: String,
    /// What it uses, its result and its state.
    pub asides: Vec<String>,
    /// The element that it is linked to.
    pub link: Option<String>,
    pub forks: Vec<Fork>,
    pub line: Option<usize>,
}

/// A step's pointer to a branch.
#[derive(Debug)]
pub struct Fork {
    pub level: String,
    pub scenario: String,
    pub join: String,
}

/// A name or a step on one line.
pub fn tidy(stored: Option<&str>) -> String {
    one_line(&nfc(&packed::text(stored).unwrap_or_default()))
}

/// Counts the lines of a record, for nodes that are asked for in the order of the file.
struct Lines {
    line: Option<usize>,
    offset: usize,
    /// A column's XML has no lines of its own in the file.
    is_counted: bool,
}

impl Lines {
    fn of(&mut self, node: Node) -> Option<usize> {
        let start = node.range().start;
        if self.is_counted && start > self.offset {
            let passed = xml::newlines(node.document().input_text(), self.offset, start);
            (self.line, self.offset) = (self.line.map(|line| line + passed), start);
        }
        self.line
    }
}

/// The attributes of `node`, and those of its children that are not `read`.
fn open<'a>(node: Node<'a, '_>, read: &str) -> Ledger<'a> {
    let (mut ledger, place) = (Ledger::new(&SCENARIOS), node.name());
    node.stated().for_each(|(name, value)| ledger.enter(place, name, value));
    for part in node.children().filter(|part| part.is_element() && part.name() != read) {
        ledger.enter_part(place, part.name());
    }
    ledger
}

impl Scenario {
    /// `names` are the dialect's for its name, type, weight and notes.
    pub fn new(id: &str, owner: String, names: [&str; 4], ledger: &mut Ledger) -> Self {
        let [name, kind, weight, notes] = names.map(|name| ledger.take(name));
        Self {
            id: xmi_id(id),
            owner,
            name: tidy(name),
            kind: tidy(kind),
            weight: weight.and_then(|own| own.replace(',', ".").parse().ok()).unwrap_or_default(),
            notes: plain_text(notes.unwrap_or_default()),
            ..Self::default()
        }
    }

    fn of_xmi(node: Node, owner: Option<&str>, lines: &mut Lines) -> Self {
        let mut ledger = open(node, "EAScenarioContent");
        let id = node.prefixed("id").or(node.plain("xmi.id")).unwrap_or_default();
        let owner = ledger.take("subject").or(owner).unwrap_or_default().to_owned();
        let mut scenario =
            Self::new(id, owner, ["name", "type", "weight", "description"], &mut ledger);
        scenario.line = lines.of(node);
        ledger.close(&mut scenario.unread);
        for content in node.all("EAScenarioContent") {
            open(content, "path").close(&mut scenario.unread);
            content.all("path").for_each(|path| scenario.add_path(path, lines));
            scenario.add_content(content.text().unwrap_or_default());
        }
        scenario
    }

    /// Adds the steps of XML that is stored as a text, and perhaps escaped once more.
    pub fn add_content(&mut self, content: &str) {
        let content = content.trim_start_matches('\u{feff}').trim();
        if content.is_empty() {
            return;
        }
        let decoded = content.starts_with('&').then(|| html_escape::decode_html_entities(content));
        let content = decoded.as_deref().unwrap_or(content);
        let mut lines = Lines { line: self.line, offset: 0, is_counted: false };
        let read = xml::root(content).and_then(|_| {
            xml::records(content, |_| true, |path, _| self.add_path(path, &mut lines))
        });
        self.damage = read.err();
    }

    fn add_path(&mut self, path: Node, lines: &mut Lines) {
        let mut ledger = open(path, "step");
        if path.name() != "path" {
            ledger.enter_part("", path.name());
        }
        ledger.close(&mut self.unread);
        for node in path.all("step") {
            let mut ledger = open(node, "extension");
            let asides = ledger.take_all(|name, _| matches!(name, "uses" | "result" | "state"));
            let step = Step {
                id: ledger.take("guid").map(xmi_id),
                level: present(ledger.take("level")),
                text: tidy(ledger.take("name")),
                asides: asides.into_iter().map(|text| tidy(Some(text))).collect(),
                link: ledger.take("link").map(xmi_id),
                forks: node.all("extension").map(|own| self.fork(own)).collect(),
                line: lines.of(node),
            };
            ledger.close(&mut self.unread);
            self.steps.push(step);
        }
    }

    fn fork(&mut self, node: Node) -> Fork {
        let mut ledger = open(node, "");
        let [level, guid, join] =
            ["level", "guid", "join"].map(|name| ledger.take(name).unwrap_or_default().trim());
        ledger.close(&mut self.unread);
        Fork { level: level.to_owned(), scenario: xmi_id(guid), join: join.to_owned() }
    }
}

impl Stored {
    /// The scenarios and tagged values of an XMI export. They get a pass of their own, which
    /// a file without scenarios is spared.
    pub fn of_xmi(text: &str) -> Result<Option<Self>, Diagnostic> {
        if memchr::memmem::find(text.as_bytes(), b"<EAScenario").is_none() {
            return Ok(None);
        }
        let is_record = |start: &Start| match start.name {
            "EAScenario" | "UseCase" => true,
            "element" => start.mentions("UseCase"),
            "TaggedValue" | "tag" => start.mentions("modelElement"),
            _ => false,
        };
        let mut stored = Self::default();
        xml::records(text, is_record, |record, line| {
            let mut lines =
                Lines { line: Some(line), offset: record.range().start, is_counted: true };
            for node in record.descendants() {
                let holder = || {
                    let holder = node.parent()?.parent()?;
                    holder.prefixed("idref").or(holder.plain("xmi.id"))
                };
                match node.name() {
                    "EAScenario" => {
                        stored.scenarios.push(Scenario::of_xmi(node, holder(), &mut lines))
                    }
                    // In XMI 1.1 the tool's own fields are tagged values too, but have no id.
                    "TaggedValue" if node.plain("xmi.id").is_none() => {}
                    "TaggedValue" | "tag" => stored.add_tagged(
                        node.plain("modelElement").or_else(holder).unwrap_or_default(),
                        [
                            node.plain("tag").or(node.plain("name")),
                            node.plain("value"),
                            node.plain("notes"),
                        ],
                    ),
                    _ => {}
                }
            }
        })?;
        Ok(Some(stored))
    }
}
