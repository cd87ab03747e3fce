//! What `inspect` says of state machines and their systems.

use super::inspection::{in_words, with_id};
use super::page::Page;
use crate::base::text::{counted, joined, one_line, shortened};
use crate::logic::Map;
use crate::model::machine::*;
use crate::program::Reading;
use crate::report::machines::{kind_name, texts, trigger, triggers};
use crate::report::{System, system_title};

/// The longest that a cell quotes a text.
const QUOTED: usize = 300;

/// A vertex by its name, or else by its kind.
fn name(machine: &Machine, vertex: VertexIndex) -> String {
    match one_line(&machine.vertices[vertex].name) {
        name if name.is_empty() => kind_name(machine, vertex).replace('_', " "),
        name => shortened(&name, 40),
    }
}

/// Where a vertex lies, unless that is the machine's only region.
fn place(machine: &Machine, vertex: &Vertex) -> String {
    match vertex.place {
        Place::On(state) => {
            state.map(|own| format!("on {}", name(machine, own))).unwrap_or_default()
        }
        Place::In(region) => {
            let Region { owner, name: own, .. } = &machine.regions[region];
            let fellows = machine.regions.iter().filter(|(_, other)| other.owner == *owner);
            let fellows: Vec<RegionIndex> = fellows.map(|(id, _)| id).collect();
            let position =
                fellows.iter().position(|&id| id == region).filter(|_| fellows.len() > 1);
            let region = position.map(|at| match own.trim() {
                "" => format!("region {}", at + 1),
                own => own.to_owned(),
            });
            joined(owner.map(|own| name(machine, own)).into_iter().chain(region), ", ")
        }
    }
}

impl Page {
    pub(super) fn machine(&mut self, machine: &Machine, readings: &Map<&str, &Reading>) {
        let owner = machine.owner.as_ref().filter(|owner| owner.name != machine.name);
        let owner = owner.map(|owner| format!(", of `{}`", owner.name)).unwrap_or_default();
        self.heading(&format!("State machine `{}`{owner}", machine.name));
        let states = machine.vertices.rows().filter(|own| own.kind == VertexKind::State).count();
        let transitions = counted(machine.transitions.len(), "transition");
        self.line(&format!("  {}, {transitions}; id {}", counted(states, "state"), machine.id));
        // A row for the element, and under it one for each of its texts.
        let text_row = |word: &str, text: &Text, owner: &str| {
            let reading = readings.get(if text.id.is_empty() { owner } else { &text.id }).copied();
            let written = shortened(&one_line(&text.text), QUOTED);
            let mut read = shortened(&in_words(reading), QUOTED);
            // Code is long, and needs the room of both columns.
            if read == written && read.contains(';') {
                read = "as written".to_owned();
            }
            [format!("  {word}"), written, read]
        };
        let mut rows = Vec::new();
        for (id, vertex) in machine.vertices.iter() {
            let place = Some(place(machine, vertex)).filter(|place| !place.is_empty());
            let place =
                place.map(|own| if own.starts_with("on ") { own } else { format!("in {own}") });
            let inner = vertex.reference.as_ref().map(|inner| format!("stands for {}", inner.name));
            let name = Some(one_line(&vertex.name)).filter(|name| !name.is_empty());
            let about = joined([name, place, inner].into_iter().flatten(), ", ");
            let kind = kind_name(machine, id).replace('_', " ");
            rows.push([
                kind,
                with_id(about, &vertex.id),
                in_words(readings.get(vertex.id.as_str()).copied()),
            ]);
            rows.extend(texts(vertex).map(|(word, text)| text_row(word, text, &vertex.id)));
            let deferred = vertex.defers.iter();
            rows.extend(deferred.map(|own| ["  defers".to_owned(), trigger(own), String::new()]));
        }
        self.gap();
        self.table(["State", "Text and id", "Read as"], &[1, 2], std::mem::take(&mut rows));
        for transition in machine.transitions.rows() {
            let [source, target] =
                [transition.source, transition.target].map(|end| name(machine, end));
            let (kind, mut about) = match transition.kind {
                kind @ TransitionKind::Internal => (kind.name(), format!("in {source}")),
                kind => (kind.name(), format!("{source} -> {target}")),
            };
            let events = triggers(machine, transition);
            if !events.is_empty() {
                about += &format!(" on {events}");
            }
            // An effect without an id of its own has the transition's reading, and shows it below.
            let is_below =
                transition.effect.iter().any(|own| own.id.is_empty() || own.id == transition.id);
            let reading = readings.get(transition.id.as_str()).filter(|_| !is_below);
            rows.push([kind.to_owned(), about, in_words(reading.copied())]);
            rows.extend(
                transition.guard.iter().map(|text| text_row("guard", text, &transition.id)),
            );
            rows.extend(
                transition.effect.iter().map(|text| text_row("effect", text, &transition.id)),
            );
        }
        if !rows.is_empty() {
            self.gap();
            self.table(["Transition", "Text", "Read as"], &[1, 2], rows);
        }
    }

    pub(super) fn system(&mut self, system: &System) {
        let title = system_title(&system.name, &system.instances);
        match system.instances.len() {
            1 => self.heading(&format!("`{}` as a system of its own", system.name)),
            _ => self.heading(&title),
        }
        if !system.shared.is_empty() {
            self.field("shared", &system.shared.join(", "));
        }
        let row = |((name, _), own): (&(String, String), &crate::report::Interface)| {
            let inputs = own.inputs.iter().map(|input| format!("{input} (from outside)"));
            let variables = joined(own.variables.iter().cloned().chain(inputs), "\n");
            [name.clone(), own.messages.join(", "), own.outside.join(", "), variables]
                .map(super::page::or_dash)
        };
        if !system.interfaces.is_empty() {
            self.gap();
            self.table(
                ["Instance", "Is sent", "From outside", "Variables"],
                &[0, 1, 2, 3],
                system.instances.iter().zip(&system.interfaces).map(row),
            );
        }
        self.understanding(&system.understanding);
    }
}
