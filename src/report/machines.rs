//! The words that stand on a drawn state machine, for the table, the JSON and the picture.

use crate::base::text::{joined, one_line, shortened};
use crate::model::machine::*;

pub fn trigger(trigger: &Trigger) -> String {
    let signal = trigger.signal.as_ref().map_or("", |signal| &signal.name);
    let text = match &trigger.kind {
        TriggerKind::Time(time) if time.trim_start().starts_with("after") => time.clone(),
        TriggerKind::Time(time) => format!("after({time})"),
        TriggerKind::Change(condition) => format!("when({condition})"),
        TriggerKind::Any => "*".to_owned(),
        // The port says more of a timeout than the trigger's label does.
        TriggerKind::Message if signal.is_empty() && !trigger.ports.is_empty() => String::new(),
        // A text that goes on from the signal's name names its arguments.
        TriggerKind::Message if trigger.text.starts_with(signal) => trigger.text.clone(),
        TriggerKind::Message => signal.to_owned(),
    };
    let ports = joined(trigger.ports.iter().map(|port| &port.name), ",");
    one_line(&joined([ports, text].iter().filter(|part| !part.is_empty()), "."))
}

/// A transition's triggers, or its name where that may stand for its trigger or its guard.
pub fn triggers(machine: &Machine, transition: &Transition) -> String {
    let leaves_state = machine.vertices[transition.source].kind == VertexKind::State;
    match transition.triggers.as_slice() {
        [] if !leaves_state && (transition.guard.is_some() || transition.effect.is_some()) => {
            String::new()
        }
        [] => one_line(transition.name.as_deref().unwrap_or_default()),
        all => joined(all.iter().map(trigger), ", "),
    }
}

/// A state's behaviours and invariants, each after UML's word for it.
pub fn texts(vertex: &Vertex) -> impl Iterator<Item = (&'static str, &Text)> {
    let Vertex { entry, during, exit, invariants, .. } = vertex;
    [("entry", entry), ("do", during), ("exit", exit), ("invariant", invariants)]
        .into_iter()
        .flat_map(|(word, texts)| texts.iter().map(move |text| (word, text)))
}

/// `trigger [guard] / effect`, with at most `most` letters of each.
pub fn label(machine: &Machine, transition: &Transition, most: usize) -> String {
    let cut = |text: &str| shortened(&one_line(text), most);
    let guard = transition.guard.as_ref().map(|guard| format!("[{}]", cut(&guard.text)));
    let effect = transition.effect.as_ref().map(|effect| format!("/ {}", cut(&effect.text)));
    let event = Some(cut(&triggers(machine, transition))).filter(|event| !event.is_empty());
    joined([event, guard, effect].into_iter().flatten(), " ")
}

/// The kind of a vertex in a word, with a bar told by its transitions.
pub fn kind_name(machine: &Machine, vertex: VertexIndex) -> &'static str {
    let incoming = || machine.transitions.rows().filter(|own| own.target == vertex).count();
    match machine.vertices[vertex].kind {
        VertexKind::State => "state",
        VertexKind::Final => "final",
        VertexKind::Initial => "initial",
        VertexKind::Choice => "choice",
        VertexKind::Junction => "junction",
        VertexKind::Bar if incoming() > 1 => "join",
        VertexKind::Bar => "fork",
        VertexKind::ShallowHistory => "shallow_history",
        VertexKind::DeepHistory => "deep_history",
        VertexKind::EntryPoint => "entry_point",
        VertexKind::ExitPoint => "exit_point",
        VertexKind::Terminate => "terminate",
        VertexKind::Missing => "missing",
        VertexKind::Other(_) => "other",
    }
}

impl TransitionKind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::External => "external",
            Self::Internal => "internal",
            Self::Local => "local",
        }
    }
}
