//! What all instances of a capsule have in common: its chart with its triggers, and its parsed texts.

use super::triggers::Triggers;
use super::wiring::Capsule;
use crate::base::text::quoted;
use crate::base::{Id, Table};
use crate::logic::Set;
use crate::model::machine::{Machine, Text as Drawn};
use crate::program::code::Language;
use crate::program::code::c_family::body::{self, Code};
use crate::program::glossary::Section;
use crate::program::machines::draft::{Draft, unsupported};
use crate::program::machines::outline::{Machines, Outline, describe, describe_transition};
use crate::program::machines::script::Demand;
use crate::program::machines::systems::Found;
use crate::program::machines::{Chart, Guard, SegmentId, VertexId, VertexKind};
use crate::program::text::Text;
use crate::program::words::is_else;
use crate::program::{Context, Unguarded};
use crate::sofl::Problem;

pub struct Written {
    pub text: Text,
    pub codes: Result<Vec<Code>, Problem>,
}

pub struct Layout {
    /// Stands where the machine does.
    pub place: Text,
    pub chart: Chart,
    pub triggers: Triggers,
    pub into: Table<VertexId, Vec<SegmentId>>,
    pub from: Table<VertexId, Vec<SegmentId>>,
    pub composite: Set<VertexId>,
    /// With their entries and their exits.
    pub states: Vec<(VertexId, [Vec<Written>; 2])>,
    pub invariants: Vec<(VertexId, Demand)>,
    /// With their guards and their effects.
    pub transitions: Vec<(SegmentId, Option<Written>, Option<Written>)>,
    pub prefixes_parameters: bool,
}

/// `machine` without its code and its triggers. The rest means what it does in plain UML.
fn bare(machine: &Machine) -> Machine {
    let mut bare = Machine { attributes: Vec::new(), ..machine.clone() };
    for vertex in
        bare.vertices.rows_mut().filter(|own| own.kind == crate::model::machine::VertexKind::State)
    {
        (vertex.entry, vertex.exit, vertex.during, vertex.defers) = Default::default();
    }
    for transition in bare.transitions.rows_mut() {
        (transition.name, transition.triggers, transition.guard, transition.effect) =
            Default::default();
    }
    bare
}

struct Reader<'a> {
    context: Context<'a>,
    machine: &'a Machine,
    found: &'a mut Found,
}

const REDRAW: &str = "say the same with plain states, transitions and effects, or remove it";

impl Reader<'_> {
    fn place(&self, owner: String, id: &str, line: Option<usize>) -> Text {
        let (id, file, language) =
            (id.to_owned(), self.context.model.file.clone(), Language::Unstated);
        Text { text: String::new(), language, owner, id, file, line, from_glossary: false }
    }

    fn element(&self, described: &str, id: &str, line: Option<usize>) -> Text {
        let capsule = self.machine.owner.as_ref().map_or(&self.machine.name, |owner| &owner.name);
        self.place(format!("{described} in `{capsule}`"), id, line)
    }

    fn refuse(&mut self, place: &Text, predicate: &str) {
        self.found.reasons.push(unsupported(place, predicate, REDRAW));
    }

    /// None if it has nothing but comments.
    fn written(&mut self, place: &Text, role: &str, drawn: &Drawn) -> Option<Written> {
        let id = if drawn.id.is_empty() { &place.id } else { &drawn.id };
        let own = self.place(format!("{role} of {}", place.owner), id, drawn.line.or(place.line));
        let section = if role == "the guard" { Section::Guards } else { Section::Actions };
        let entry = self.context.glossary.lookup(
            self.machine,
            section,
            &[&drawn.id, &place.id, &drawn.text],
        );
        if drawn.activity.is_some() && entry.is_none() {
            self.refuse(&own, "is an activity, which a capsule cannot run");
        }
        drawn.unread.iter().for_each(|unread| self.refuse(&own, &unread.what));
        let language = Language::named(drawn.language.as_deref().filter(|_| !drawn.is_name));
        let text = Text { text: drawn.text.trim().to_owned(), language, ..own }.or_entry(entry);
        let is_only_name = drawn.is_name && !text.from_glossary;
        let codes = match &text.language {
            // No code is made from a name. That of a guard says in words when it holds.
            _ if is_only_name && section == Section::Actions => return None,
            _ if is_only_name => Err(Problem::unsupported(&(0..0), "a guard without code")),
            _ if text.from_glossary && text.text == "skip" => return None,
            Language::Unstated | Language::Typed => body::parse(&text.text),
            _ => Err(Problem::unsupported(&(0..text.text.len()), "this language in a capsule")),
        };
        (!codes.as_ref().is_ok_and(Vec::is_empty)).then_some(Written { text, codes })
    }
}

impl Layout {
    pub fn new(context: Context, capsule: &Capsule, machine: &Machine, found: &mut Found) -> Self {
        let (all, bare) = (Machines::default(), bare(machine));
        let outline = Outline::new(context.model, &all, machine);
        let draft = Draft::new(context, &all, &bare, String::new());
        found.add(draft.found);
        let mut reader = Reader { context, machine, found };
        let place = reader.element("the machine", &machine.id, machine.line);
        let mut chart = draft.chart;
        let mut ends = [(); 2].map(|()| Table::filled(chart.vertices.len(), Vec::new()));
        for (at, segment) in chart.segments.iter() {
            segment.target.into_iter().for_each(|target| ends[0][target].push(at));
            ends[1][segment.source].push(at);
        }
        let [into, from] = ends;
        chart.regions.rows_mut().for_each(|region| region.resumes = region.owner.is_some());
        let (mut states, mut invariants) = (Vec::new(), Vec::new());
        for ((at, &(_, drawn)), texts) in outline.vertices.iter().zip(draft.vertices.rows()) {
            if chart.vertices[at].kind != VertexKind::State {
                continue;
            }
            let place = reader.element(&describe(drawn), &drawn.id, drawn.line);
            if !drawn.during.is_empty() || !drawn.defers.is_empty() {
                reader
                    .refuse(&place, "has a do activity or a deferred trigger, which UML-RT lacks");
            } else if !texts.entry.is_empty() {
                reader.refuse(
                    &place,
                    "has a statement in its notes, or something else that is not read",
                );
            }
            let own = [("the entry behaviour", &drawn.entry), ("the exit behaviour", &drawn.exit)];
            let own = own.map(|(role, texts)| {
                texts.iter().flat_map(|it| reader.written(&place, role, it)).collect()
            });
            states.push((at, own));
            invariants.extend(texts.invariants.iter().map(|test| (at, test.clone())));
        }
        let drawn =
            || outline.transitions.iter().filter_map(|(at, own)| Some((at, own.as_ref()?.1)));
        let places = drawn().map(|(at, own)| {
            (
                at,
                own.triggers.as_slice(),
                reader.element(&describe_transition(machine, own), &own.id, own.line),
            )
        });
        let places: Vec<_> = places.collect();
        let triggers = Triggers::read(capsule, &mut chart, &places, reader.found);
        let mut transitions = Vec::new();
        for ((at, own), (.., place)) in drawn().zip(&places) {
            if !draft.segments[at].effect.is_empty() {
                reader.refuse(
                    place,
                    "has a statement in its notes, or something else that is not read",
                );
            }
            let segment = &mut chart.segments[at];
            let events =
                segment.triggers.iter().filter(|event| event.index() < capsule.events.len());
            let events = quoted(events.map(|&event| capsule.event_name(event)));
            if let Some(part) = segment.part.filter(|_| !events.is_empty()) {
                chart.parts[part].description += &format!(" on {events}");
            }
            let mut guard =
                own.guard.as_ref().and_then(|guard| reader.written(place, "the guard", guard));
            if guard.take_if(|guard| is_else(&guard.text.text)).is_some() {
                segment.guard = Guard::Else;
            } else if guard.is_some() {
                segment.guard = Guard::Prose;
            }
            let source = chart.vertices[segment.source].kind;
            if guard.is_some()
                && !matches!(source, VertexKind::State | VertexKind::Choice | VertexKind::Junction)
            {
                reader.refuse(place, "has a guard, but is always taken");
            }
            transitions.push((
                at,
                guard,
                own.effect.as_ref().and_then(|it| reader.written(place, "the effect", it)),
            ));
        }
        for (at, branches) in from.iter().filter(|_| context.unguarded != Unguarded::Open) {
            let is_bare = |&&at: &&SegmentId| matches!(chart.segments[at].guard, Guard::When(_));
            let bare: Vec<SegmentId> = branches.iter().filter(is_bare).copied().collect();
            let decides =
                matches!(chart.vertices[at].kind, VertexKind::Choice | VertexKind::Junction);
            match bare.as_slice() {
                _ if !decides || bare.len() == branches.len() => {}
                [] => {}
                [only] => chart.segments[*only].guard = Guard::Else,
                _ => {
                    let (_, drawn) = outline.vertices[at];
                    let place = reader.element(&describe(drawn), &drawn.id, drawn.line);
                    reader.refuse(&place, "has several branches without a guard");
                }
            }
        }
        Self {
            composite: chart.regions.rows().flat_map(|region| region.owner).collect(),
            prefixes_parameters: context
                .model
                .machines
                .iter()
                .flat_map(Machine::texts)
                .any(|own| own.text.contains("umlrtparam_")),
            place,
            chart,
            triggers,
            into,
            from,
            states,
            invariants,
            transitions,
        }
    }
}
