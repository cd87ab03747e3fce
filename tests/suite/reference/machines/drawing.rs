//! What can be read off a machine without running it.

use pathproof::model::machine::{
    Machine, Place, RegionIndex, Transition, TransitionIndex, TransitionKind, Trigger, TriggerKind,
    VertexIndex, VertexKind,
};

#[derive(Clone, Copy)]
pub struct Drawing<'a>(pub &'a Machine);

/// `Name(a, b)` as its name and its arguments.
pub fn applied(text: &str) -> (&str, Vec<&str>) {
    match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        Some((name, inside)) => (name, inside.split(", ").collect()),
        None => (text, Vec::new()),
    }
}

/// The signal with its arguments, and the receiver, if `statement` is a send.
pub fn send(statement: &str) -> Option<(&str, &str)> {
    statement.trim().strip_prefix("send ")?.rsplit_once(" to ")
}

pub fn mentions(text: &str, name: &str) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == name)
}

/// A time event is its state's own, whatever its delay.
pub fn event_of(trigger: &Trigger, state: VertexIndex) -> String {
    match &trigger.kind {
        TriggerKind::Time(delay) => format!("{delay} in {state:?}"),
        _ => trigger.signal.as_ref().unwrap().name.clone(),
    }
}

impl<'a> Drawing<'a> {
    pub fn kind(self, vertex: VertexIndex) -> &'a VertexKind {
        &self.0.vertices[vertex].kind
    }

    pub fn is_tagged(self, vertex: VertexIndex, tag: &str) -> bool {
        self.0.vertices[vertex].notes.lines().any(|line| line == tag)
    }

    pub fn regions(self, owner: Option<VertexIndex>) -> Vec<RegionIndex> {
        self.0.regions.ids().filter(|&region| self.0.regions[region].owner == owner).collect()
    }

    /// A point counts as inside the one region of its state.
    pub fn region(self, vertex: VertexIndex) -> RegionIndex {
        match self.0.vertices[vertex].place {
            Place::In(region) => region,
            Place::On(state) => self.regions(state)[0],
        }
    }

    pub fn parent(self, vertex: VertexIndex) -> Option<VertexIndex> {
        self.0.regions[self.region(vertex)].owner
    }

    /// The vertex and the states around it, from the inside out.
    pub fn lineage(self, vertex: VertexIndex) -> impl Iterator<Item = VertexIndex> {
        std::iter::successors(Some(vertex), move |&inner| self.parent(inner))
    }

    /// The member of `region` that is `vertex` or holds it.
    pub fn holder(self, region: RegionIndex, vertex: VertexIndex) -> Option<VertexIndex> {
        self.lineage(vertex).find(|&around| self.region(around) == region)
    }

    pub fn member(self, region: RegionIndex, kind: &VertexKind) -> Option<VertexIndex> {
        self.0.vertices.ids().find(|&own| self.kind(own) == kind && self.region(own) == region)
    }

    /// Whether a history vertex could ask for the last state of the region of `state`.
    pub fn is_remembered(self, state: VertexIndex) -> bool {
        let has = |vertex, kind| self.member(self.region(vertex), &kind).is_some();
        has(state, VertexKind::ShallowHistory)
            || self.lineage(state).any(|around| has(around, VertexKind::DeepHistory))
    }

    pub fn leaving(self, vertex: VertexIndex) -> Vec<TransitionIndex> {
        self.0.transitions.ids().filter(|&way| self.0.transitions[way].source == vertex).collect()
    }

    pub fn entering(self, vertex: VertexIndex) -> Vec<TransitionIndex> {
        self.0.transitions.ids().filter(|&way| self.0.transitions[way].target == vertex).collect()
    }

    /// The transitions of `state` for `event`, or without one, those that have no trigger.
    pub fn triggered(self, state: VertexIndex, event: Option<&str>) -> Vec<TransitionIndex> {
        let mut ways = self.leaving(state);
        ways.retain(|&way| {
            let triggers = &self.0.transitions[way].triggers;
            match event {
                Some(event) => triggers.iter().any(|own| event_of(own, state) == event),
                None => triggers.is_empty(),
            }
        });
        ways
    }

    pub fn defers(self, state: VertexIndex, event: &str) -> bool {
        self.0.vertices[state].defers.iter().any(|own| event_of(own, state) == event)
    }

    pub fn guard(self, way: TransitionIndex) -> &'a str {
        self.0.transitions[way].guard.as_ref().map_or("true", |guard| &guard.text)
    }

    /// The region whose active state the transition exits. An internal one has none.
    pub fn scope(self, way: TransitionIndex) -> Option<RegionIndex> {
        let Transition { source, target, kind, .. } = self.0.transitions[way];
        let mut around = self.lineage(target).map(|vertex| self.region(vertex));
        match kind {
            TransitionKind::Internal => None,
            TransitionKind::Local => around.find(|&own| self.0.regions[own].owner == Some(source)),
            TransitionKind::External => around.find(|&own| self.holder(own, source).is_some()),
        }
    }

    pub fn statements(self) -> impl Iterator<Item = &'a str> {
        let vertices = self.0.vertices.rows();
        let behaviours =
            vertices.flat_map(|own| own.entry.iter().chain(&own.exit).chain(&own.during));
        let effects = self.0.transitions.rows().flat_map(|way| &way.effect);
        behaviours.chain(effects).flat_map(|text| text.text.split(';')).map(str::trim)
    }
}
