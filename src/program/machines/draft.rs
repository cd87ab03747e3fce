//! One instance of a machine, with its chart built and its texts parsed.

use super::chart::{Chart, SegmentId, VertexId, VertexKind};
use super::ensemble::EventId;
use super::outline::{Machines, Outline};
use super::pseudostates::Ends;
use super::script::{Decision, Demand, Item, Piece, Test, walk};
use super::systems::Found;
use crate::base::{Id, Table};
use crate::logic::OrderedMap;
use crate::model::machine::{Attribute, Machine};
use crate::outcome::{Code, Finding};
use crate::program::Context;
use crate::program::code::Language;
use crate::program::text::Text;

/// An event that a trigger stands for.
#[derive(Clone)]
pub struct Heard {
    pub name: String,
    /// With the names that the texts have for them.
    pub parameters: Vec<Attribute>,
    pub origin: Origin,
}

impl Heard {
    /// Whether it is something that can be sent.
    pub fn is_message(&self) -> bool {
        matches!(self.origin, Origin::Open | Origin::Inside)
    }
}

#[derive(Clone)]
pub enum Origin {
    /// From outside, unless the system sends it.
    Open,
    Inside,
    Time,
    /// It may come while the condition holds.
    Change(Box<Test>),
}

#[derive(Clone, Default)]
pub struct VertexTexts {
    pub entry: Vec<Piece>,
    pub exit: Vec<Piece>,
    pub during: Vec<Vec<Piece>>,
    pub invariants: Vec<Demand>,
    /// Set for a choice or a junction.
    pub decision: Option<Decision>,
}

#[derive(Clone, Default)]
pub struct SegmentTexts {
    /// The names that its triggers give to the arguments of their events.
    pub arguments: Vec<(EventId, Vec<String>)>,
    /// Whether it takes any message that its source has no other transition for.
    pub takes_any: bool,
    pub before_guard: Vec<Piece>,
    pub guard: Option<Test>,
    pub effect: Vec<Piece>,
}

pub struct Draft<'a> {
    pub name: String,
    pub machine: &'a Machine,
    /// As it was when the texts were parsed.
    pub context: Context<'a>,
    pub attributes: Vec<Attribute>,
    /// In the order of their ids, by their names. That of a time or a change also has its state.
    pub events: OrderedMap<String, Heard>,
    /// The events that stand as triggers where no state waits for them, each with its transition.
    pub misplaced: Vec<(EventId, Text)>,
    pub chart: Chart,
    pub vertices: Table<VertexId, VertexTexts>,
    pub segments: Table<SegmentId, SegmentTexts>,
    pub found: Found,
}

/// Reads the texts of one machine into a draft.
pub(super) struct Drafter<'a> {
    pub draft: Draft<'a>,
    /// The machine or submachine whose texts are being read.
    pub machine: &'a Machine,
    pub ends: Ends,
}

impl<'a> Draft<'a> {
    pub fn new(
        context: Context<'a>,
        all: &Machines<'a>,
        machine: &'a Machine,
        name: String,
    ) -> Self {
        let Outline { chart, vertices, transitions, opened, mut found, .. } =
            Outline::new(context.model, all, machine);
        let mut attributes = OrderedMap::default();
        for attribute in opened.iter().flat_map(|machine| &machine.attributes) {
            let known = attributes.entry(attribute.name.trim()).or_insert(attribute);
            if opened.len() > 1
                && (&known.ty, &known.default) != (&attribute.ty, &attribute.default)
            {
                let message = format!(
                    "`{name}` and its submachines have two attributes `{}`",
                    attribute.name
                );
                let finding =
                    Finding::new(Code::Unsupported, message).at(&machine.id, attribute.line);
                found.reasons.push(finding.help("rename one of them"));
            }
        }
        let attributes = attributes.into_iter().filter(|(name, _)| !name.is_empty());
        let attributes =
            attributes.map(|(name, own)| Attribute { name: name.to_owned(), ..own.clone() });
        let ends = Ends::of(&chart);
        let draft = Self {
            name,
            machine,
            context,
            attributes: attributes.collect(),
            events: OrderedMap::default(),
            vertices: Table::filled(chart.vertices.len(), VertexTexts::default()),
            segments: Table::filled(chart.segments.len(), SegmentTexts::default()),
            misplaced: Vec::new(),
            chart,
            found,
        };
        let mut drafter = Drafter { draft, machine, ends };
        for (at, &(machine, vertex)) in vertices.iter() {
            drafter.machine = machine;
            // A state that was put around parallel branches has no texts.
            let own = &drafter.draft.chart.vertices[at];
            if own.part.is_some() || own.kind != VertexKind::State {
                drafter.vertex(at, vertex);
            }
        }
        for (at, drawn) in transitions.iter() {
            let Some((machine, transition)) = *drawn else { continue };
            drafter.machine = machine;
            drafter.transition(at, transition);
        }
        for machine in opened {
            drafter.machine = machine;
            drafter.account_for_machine();
        }
        drafter.draft
    }

    /// The id of the event with this `key`, which is added if it is new.
    pub fn event(&mut self, key: String, heard: Heard) -> EventId {
        let entry = self.events.entry(key);
        let id = EventId::new(entry.index());
        entry.or_insert(heard);
        id
    }

    /// Visits all its texts, each with its segment if it is on one.
    pub fn walk(&mut self, visit: &mut dyn FnMut(Option<SegmentId>, Item)) {
        for (at, segment) in self.segments.rows_mut().enumerate() {
            segment.walk(&mut |item| visit(Some(SegmentId::new(at)), item));
        }
        let visit: &mut dyn FnMut(Item) = &mut |item| visit(None, item);
        for vertex in self.vertices.rows_mut() {
            let scripts =
                [&mut vertex.entry, &mut vertex.exit].into_iter().chain(&mut vertex.during);
            scripts.for_each(|script| walk(script, visit));
            let question = vertex.decision.iter_mut().flat_map(|own| &mut own.question);
            let invariants = vertex.invariants.iter_mut().map(|own| &mut own.test);
            invariants.chain(question).for_each(|test| visit(Item::Test(test)));
        }
        for event in self.events.values_mut() {
            if let Origin::Change(test) = &mut event.origin {
                visit(Item::Test(test));
            }
        }
    }
}

impl SegmentTexts {
    pub fn walk(&mut self, visit: &mut dyn FnMut(Item)) {
        walk(&mut self.before_guard, visit);
        self.guard.iter_mut().for_each(|guard| visit(Item::Test(guard)));
        walk(&mut self.effect, visit);
    }
}

/// The finding that what `place` stands for `predicate`, and so has no meaning.
pub fn unsupported(place: &Text, predicate: &str, help: &str) -> Finding {
    let finding = Finding::new(Code::Unsupported, format!("{} {predicate}", place.owner));
    finding.at(&place.id, place.line).help(help)
}

impl Drafter<'_> {
    /// An empty text that stands where an element does.
    pub fn place(&self, described: &str, id: &str, line: Option<usize>) -> Text {
        Text {
            text: String::new(),
            language: Language::Unstated,
            owner: format!("{described} in `{}`", self.machine.name),
            id: id.to_owned(),
            file: self.draft.context.model.file.clone(),
            line,
            from_glossary: false,
        }
    }

    /// `drawn`, which is the `role` of the element at `place`.
    pub fn text(&self, place: &Text, role: &str, drawn: &crate::model::machine::Text) -> Text {
        Text {
            text: drawn.text.trim().to_owned(),
            language: Language::named(drawn.language.as_deref()),
            owner: format!("{role} of {}", place.owner),
            id: if drawn.id.is_empty() { place.id.clone() } else { drawn.id.clone() },
            file: place.file.clone(),
            line: drawn.line.or(place.line),
            from_glossary: false,
        }
    }

    pub fn refuse(&mut self, place: &Text, predicate: &str, help: &str) {
        self.draft.found.reasons.push(unsupported(place, predicate, help));
    }

    pub fn warn(&mut self, place: &Text, code: Code, predicate: &str, help: &str) {
        let warning =
            Finding { code, severity: code.severity(), ..unsupported(place, predicate, help) };
        self.draft.found.notes.warnings.push(warning);
    }
}
