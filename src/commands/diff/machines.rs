//! Two versions of a state machine, as elements.
//!
//! Each struct of the model is taken apart field by field, so that a new field cannot be overlooked.

use std::fmt::Debug;

use super::drawn::note_unread;
use super::elements::{Element, ElementId, Elements, UNLISTED};
use crate::base::Id;
use crate::base::text::{joined, one_line};
use crate::model::machine::*;
use crate::model::{Model, Reference};

/// All that `value` says, but for the lines on which the file says it.
pub fn without_lines(value: &impl Debug) -> String {
    let text = format!("{value:?}");
    let (mut kept, mut is_quoted, mut is_escaped, mut is_line) =
        (String::new(), false, false, false);
    for c in text.chars() {
        is_line &= c != ',' && c != '}';
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        kept.extend((!is_line).then_some(c));
        is_line |= !is_quoted && kept.ends_with(" line:");
    }
    kept
}

/// What all the machines of `model` rest on.
pub fn surroundings(model: &Model) -> String {
    without_lines(&(&model.enumerations, &model.classes, &model.vfsms))
}

/// Whether the file says something of `machine` that is not read.
pub fn has_unread(value: &impl Debug) -> bool {
    format!("{value:?}").contains("Unread {")
}

fn note_reference<'a>(
    element: &mut Element<'a>,
    part: &'static str,
    reference: &'a Option<Reference>,
) {
    if let Some(Reference { id, name, is_missing }) = reference {
        element.says(part, name);
        element.says(UNLISTED, format!("{id} {is_missing}"));
    }
}

fn note_text<'a>(element: &mut Element<'a>, part: &'static str, own: &'a Text) {
    let Text { id: _, text, is_name, language, activity, unread, line: _ } = own;
    element.says(part, text);
    element.says(UNLISTED, format!("{part} {is_name} {language:?}"));
    note_reference(element, "activity", activity);
    note_unread(element, unread);
}

fn trigger_text(trigger: &Trigger) -> String {
    match &trigger.kind {
        TriggerKind::Time(time) => format!("after({time})"),
        TriggerKind::Change(condition) => format!("when({condition})"),
        TriggerKind::Any => "*".to_owned(),
        TriggerKind::Message if trigger.text.is_empty() => {
            joined(trigger.signal.iter().map(|own| &own.name), "")
        }
        TriggerKind::Message => trigger.text.clone(),
    }
}

fn note_triggers<'a>(element: &mut Element<'a>, part: &'static str, triggers: &'a [Trigger]) {
    for trigger in triggers {
        element.says(part, trigger_text(trigger));
        element.says(UNLISTED, without_lines(trigger));
    }
}

fn kind_name(kind: &VertexKind) -> &str {
    match kind {
        VertexKind::State => "state",
        VertexKind::Final => "final state",
        VertexKind::Initial => "initial node",
        VertexKind::Choice => "choice",
        VertexKind::Junction => "junction",
        VertexKind::Bar => "bar",
        VertexKind::ShallowHistory => "history",
        VertexKind::DeepHistory => "deep history",
        VertexKind::EntryPoint => "entry point",
        VertexKind::ExitPoint => "exit point",
        VertexKind::Terminate => "terminate node",
        VertexKind::Missing => "missing element",
        VertexKind::Other(_) => "element",
    }
}

/// Its vertices, its transitions, its regions and itself, in that order.
pub fn elements(machine: &Machine) -> Elements<'_> {
    let Machine {
        id,
        name,
        owner,
        attributes,
        regions,
        vertices,
        transitions,
        notes,
        unread,
        duplicate_ids,
        line: _,
    } = machine;
    let at = |vertex: VertexIndex| ElementId::new(vertex.index());
    let states = vertices.rows().map(|vertex| {
        let Vertex {
            id,
            kind,
            name,
            place,
            entry,
            exit,
            during,
            defers,
            reference,
            invariants,
            notes,
            unread,
            bounds,
            line: _,
        } = vertex;
        let links = match *place {
            Place::In(region) => vec![Id::new(vertices.len() + transitions.len() + region.index())],
            Place::On(state) => state.into_iter().map(at).collect(),
        };
        let mut element = Element {
            id,
            kind: kind_name(kind),
            text: name,
            links,
            bounds: *bounds,
            ..Element::default()
        };
        element.says(UNLISTED, format!("{kind:?}"));
        for (part, texts) in
            [("entry", entry), ("exit", exit), ("do", during), ("invariant", invariants)]
        {
            texts.iter().for_each(|text| note_text(&mut element, part, text));
        }
        note_triggers(&mut element, "defer", defers);
        note_reference(&mut element, "submachine", reference);
        element.says("notes", notes);
        note_unread(&mut element, unread);
        element
    });
    let lines = transitions.rows().map(|transition| {
        let Transition {
            id,
            kind,
            name,
            source,
            target,
            triggers,
            guard,
            effect,
            loose_rules,
            notes,
            unread,
            bends,
            line: _,
        } = transition;
        let kind = match kind {
            TransitionKind::External => "transition",
            TransitionKind::Internal => "internal transition",
            TransitionKind::Local => "local transition",
        };
        let text = triggers
            .first()
            .and_then(|own| own.signal.as_ref().map(|own| own.name.as_str()).or(Some(&own.text)));
        let links = vec![at(*source), at(*target)];
        let mut element = Element {
            id,
            kind,
            is_line: true,
            text: text.unwrap_or_default(),
            links,
            bends,
            ..Element::default()
        };
        element.says("name", name.as_deref().unwrap_or_default());
        let is_said = matches!(triggers.as_slice(), [only] if trigger_text(only) == element.text);
        note_triggers(&mut element, if is_said { UNLISTED } else { "trigger" }, triggers);
        guard.iter().for_each(|text| note_text(&mut element, "guard", text));
        effect.iter().for_each(|text| note_text(&mut element, "effect", text));
        loose_rules.iter().for_each(|rule| element.says("constraint", rule));
        element.says("notes", notes);
        note_unread(&mut element, unread);
        element
    });
    let mut earlier = crate::logic::Map::<_, usize>::default();
    let areas = regions.rows().map(|Region { id, name, owner, bounds }| {
        let links = owner.iter().copied().map(at).collect();
        let mut element = Element {
            id,
            kind: "region",
            text: name,
            links,
            bounds: *bounds,
            ..Element::default()
        };
        // Regions act in their order.
        let position = earlier.entry(*owner).or_default();
        *position += 1;
        element.says("position", position.to_string());
        element
    });
    let mut whole = Element { id, kind: "machine", text: name, ..Element::default() };
    note_reference(&mut whole, "owner", owner);
    for own in attributes {
        let (ty, default) = (
            own.ty.iter().map(|ty| format!(": {ty}")),
            own.default.iter().map(|value| format!(" = {value}")),
        );
        whole.says(
            "attributes",
            joined([own.name.clone()].into_iter().chain(ty).chain(default), ""),
        );
        whole.says(UNLISTED, without_lines(own));
    }
    whole.says("notes", notes);
    whole.says(UNLISTED, format!("{duplicate_ids:?}"));
    note_unread(&mut whole, unread);
    states.chain(lines).chain(areas).chain([whole]).collect()
}

/// The one of its [`elements`] at this position, as in a sentence.
pub fn describe(machine: &Machine, at: usize) -> String {
    let name = |vertex: &Vertex| match vertex.name.trim() {
        "" => kind_name(&vertex.kind).to_owned(),
        name => one_line(name),
    };
    let Machine { vertices, transitions, regions, .. } = machine;
    if let Some(vertex) = vertices.rows().nth(at) {
        let kind = kind_name(&vertex.kind);
        return if vertex.name.trim().is_empty() {
            format!("the {kind}")
        } else {
            format!("{kind} `{}`", name(vertex))
        };
    } else if let Some(own) = transitions.rows().nth(at - vertices.len()) {
        let on = joined(own.triggers.iter().map(|own| format!(" on `{}`", trigger_text(own))), ",");
        return format!(
            "the transition from `{}` to `{}`{on}",
            name(&vertices[own.source]),
            name(&vertices[own.target])
        );
    }
    match regions.rows().nth(at - vertices.len() - transitions.len()) {
        Some(region) => format!(
            "a region of `{}`",
            region.owner.map_or(machine.name.clone(), |own| name(&vertices[own]))
        ),
        None => format!("machine `{}`", machine.name),
    }
}
