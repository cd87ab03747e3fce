//! Which state each vertex lies in, and which vertices make up one machine. The tool needs no
//! element for a machine, and people draw a state inside another that does not own it.

use petgraph::unionfind::UnionFind;

use super::areas::{encloses, size};
use super::transitions::StateFlow;
use super::{Diagram, Element, Records};
use crate::base::limits::NODE_DEPTH;
use crate::import::ledger::cited;
use crate::import::remarks::Remarks;
use crate::logic::{Map, OrderedMap, Set};
use crate::model::Bounds;
use crate::model::machine::VertexKind;

impl Element {
    pub(super) fn vertex_kind(&self) -> VertexKind {
        match (self.kind.as_str(), self.subtype) {
            ("State" | "StateMachine", _) => VertexKind::State,
            // People take these from the toolbox for activities too.
            ("StateNode", 3 | 100) => VertexKind::Initial,
            ("StateNode", 4 | 101) => VertexKind::Final,
            ("StateNode", 11) | ("Decision", _) => VertexKind::Choice,
            ("StateNode", 5) => VertexKind::ShallowHistory,
            ("StateNode", 15) => VertexKind::DeepHistory,
            ("StateNode", 10) | ("MergeNode", _) => VertexKind::Junction,
            ("StateNode", 12) => VertexKind::Terminate,
            ("StateNode", 13) | ("EntryPoint", _) => VertexKind::EntryPoint,
            ("StateNode", 14) | ("ExitPoint", _) => VertexKind::ExitPoint,
            ("Synchronization", _) => VertexKind::Bar,
            ("StateNode", subtype) => {
                VertexKind::Other(format!("pseudostate of the subtype {subtype}"))
            }
            (other, _) => VertexKind::Other(other.to_owned()),
        }
    }

    pub(super) fn is_point(&self) -> bool {
        matches!(
            (self.kind.as_str(), self.subtype),
            ("StateNode", 13 | 14) | ("EntryPoint" | "ExitPoint", _)
        )
    }

    /// Whether it is a vertex even where no transition touches it.
    fn is_vertex(&self) -> bool {
        self.kind == "State" || self.is_point() || self.kind == "StateNode" && self.subtype < 100
    }
}

/// A vertex, and where it lies.
pub struct Nested<'a> {
    pub element: &'a Element,
    /// The diagrams that show it, with its box on each.
    pub shown: Vec<(&'a Diagram, Option<Bounds>)>,
    /// The state that it lies in, or on whose border it does.
    pub state: Option<usize>,
    /// Whether it was deleted only from its diagram.
    pub is_left_over: bool,
    pub remarks: Remarks,
}

impl Nested<'_> {
    pub fn bounds_on(&self, diagram: &Diagram) -> Option<Bounds> {
        self.shown.iter().find(|(own, _)| std::ptr::eq(*own, diagram))?.1
    }
}

/// The vertices of one machine, each after the state that it lies in.
#[derive(Default)]
pub struct Group<'a> {
    /// The id of its `StateMachine` element.
    pub declared: Option<&'a str>,
    pub vertices: Vec<usize>,
    pub transitions: Vec<&'a str>,
    /// The first shows an outermost vertex.
    pub diagrams: Vec<&'a Diagram>,
}

pub struct Nesting<'a> {
    pub records: &'a Records,
    pub vertices: OrderedMap<&'a str, Nested<'a>>,
}

impl<'a> Nesting<'a> {
    pub fn new(records: &'a Records) -> Self {
        let mut touched: Set<&str> = Set::default();
        for flow in records.transitions.values() {
            touched.extend(records.joined(flow));
        }
        let mut vertices: OrderedMap<&str, Nested> = OrderedMap::default();
        for (id, element) in &records.elements {
            if element.is_vertex() || touched.contains(id.as_str()) {
                let (shown, remarks) = Default::default();
                vertices.insert(
                    id,
                    Nested { element, shown, state: None, is_left_over: false, remarks },
                );
            }
        }
        for diagram in
            records.diagrams.iter().filter(|_| !touched.is_empty() || records.has_state_diagram())
        {
            for (id, placed) in &diagram.members {
                if let Some(vertex) = vertices.get_mut(id.as_str()) {
                    vertex.shown.push((diagram, placed.bounds));
                }
            }
        }
        // A requirements diagram may show a state too, but says nothing of where it lies.
        for vertex in vertices.values_mut() {
            if vertex.shown.iter().any(|(diagram, _)| diagram.is_state_diagram()) {
                vertex.shown.retain(|(diagram, _)| diagram.is_state_diagram());
            }
        }
        let mut nesting = Self { records, vertices };
        nesting.nest();
        nesting
    }

    /// The states around a vertex, innermost first.
    fn around(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.vertices[at].state, |&at| self.vertices[at].state)
            .take(NODE_DEPTH)
    }

    /// Whether it is a point of a machine, which the diagrams of other machines may show too.
    fn is_on_machine(&self, vertex: &Nested) -> bool {
        let owner = vertex.element.owner.as_ref().and_then(|id| self.records.elements.get(id));
        vertex.element.is_point() && owner.is_some_and(|owner| owner.kind == "StateMachine")
    }

    fn owning_state(&self, id: &str) -> Option<usize> {
        let mut owners =
            self.records.owners(id).take_while(|(_, owner)| owner.kind != "StateMachine");
        self.vertices.get_index_of(owners.find(|(_, owner)| owner.kind == "State")?.0)
    }

    fn nest(&mut self) {
        let mut boxes: Map<&str, Vec<(usize, Bounds)>> = Map::default();
        // The state that each diagram opens.
        let mut opened: Map<&str, usize> = Map::default();
        for (at, vertex) in
            self.vertices.values().enumerate().filter(|(_, own)| own.element.kind == "State")
        {
            for (diagram, bounds) in &vertex.shown {
                boxes.entry(&diagram.id).or_default().extend(bounds.map(|bounds| (at, bounds)));
            }
            opened.extend(vertex.element.child_diagram.as_deref().map(|diagram| (diagram, at)));
        }
        for diagram in &self.records.diagrams {
            let parent = diagram.parent.as_deref();
            match parent
                .and_then(|id| self.records.elements.get(id))
                .map(|parent| parent.kind.as_str())
            {
                Some("State") => opened.extend(
                    parent
                        .and_then(|id| self.vertices.get_index_of(id))
                        .map(|at| (&*diagram.id, at)),
                ),
                Some("StateMachine") => drop(opened.remove(&*diagram.id)),
                _ => {}
            }
        }
        for at in 0..self.vertices.len() {
            let (state, remarks) = self.state_of(at, &boxes, &opened);
            (self.vertices[at].state, self.vertices[at].remarks) = (state, remarks);
        }
        for at in 0..self.vertices.len() {
            if self.around(at).count() == NODE_DEPTH {
                self.vertices[at].state = None;
                self.vertices[at]
                    .remarks
                    .refuse(format!("lies within itself, or more than {NODE_DEPTH} levels deep"));
            }
        }
    }

    fn state_of(
        &self,
        at: usize,
        boxes: &Map<&str, Vec<(usize, Bounds)>>,
        opened: &Map<&str, usize>,
    ) -> (Option<usize>, Remarks) {
        let (mut remarks, vertex) = (Remarks::default(), &self.vertices[at]);
        let owner = self.vertices.get_index(at).and_then(|(id, _)| self.owning_state(id));
        // A point lies half outside its state or machine.
        if vertex.element.is_point() && (owner.is_some() || self.is_on_machine(vertex)) {
            return (owner, remarks);
        }
        let mut drawn: Option<usize> = None;
        for &(diagram, bounds) in vertex.shown.iter().filter(|(_, bounds)| bounds.is_some()) {
            let around = boxes
                .get(&*diagram.id)
                .into_iter()
                .flatten()
                .filter(|(_, outer)| encloses(*outer, bounds));
            drawn = drawn.or(around.min_by_key(|(_, outer)| size(*outer)).map(|&(state, _)| state));
            if let Some(owner) = owner
                .filter(|owner| opened.get(&*diagram.id) != Some(owner))
                .map(|owner| &self.vertices[owner])
                && owner.bounds_on(diagram).is_some_and(|outer| !encloses(outer, bounds))
            {
                remarks.refuse(format!(
                    "belongs to the state {}, but is drawn outside it",
                    cited(&owner.element.name)
                ));
            }
        }
        let inside = match vertex.shown.as_slice() {
            [(only, _)] => opened
                .get(&*only.id)
                .copied()
                .filter(|&state| state != at && self.vertices[state].bounds_on(only).is_none()),
            _ => None,
        };
        // One diagram may leave out a state between the two.
        let is_farther = |drawn: &usize| {
            let owner = owner.and_then(|owner| self.vertices.get_index(owner));
            let mut owners = owner.into_iter().flat_map(|(id, _)| self.records.owners(id));
            owners.any(|(id, _)| self.vertices.get_index_of(id) == Some(*drawn))
        };
        (drawn.filter(|drawn| !is_farther(drawn)).or(owner).or(inside), remarks)
    }

    /// The `StateMachine` element that owns an outermost vertex, or its diagram.
    fn declared(&self, id: &'a str, vertex: &Nested<'a>) -> Option<&'a str> {
        let is_machine = |id: &&str| {
            self.records.elements.get(*id).is_some_and(|own| own.kind == "StateMachine")
        };
        let shown = vertex.shown.iter().filter_map(|(diagram, _)| diagram.parent.as_deref());
        self.records
            .owners(id)
            .map(|(owner, _)| owner)
            .chain(shown)
            .filter(|own| *own != id)
            .find(is_machine)
    }

    /// Vertices belong together if one element owns them, a diagram shows them or a transition joins them.
    fn groups(&mut self) -> Vec<Group<'a>> {
        let count = self.vertices.len();
        let roots: Vec<usize> = (0..count).map(|at| self.around(at).last().unwrap_or(at)).collect();
        let root = |at: usize| roots.get(at).copied().unwrap_or(at);
        let mut declared: Map<usize, &str> = Map::default();
        let (mut pairs, mut first) = (Vec::new(), Map::default());
        for (at, (id, vertex)) in self.vertices.iter().enumerate() {
            let machine = self.declared(id, vertex).filter(|_| vertex.state.is_none());
            declared.extend(machine.map(|machine| (at, machine)));
            let shown = vertex
                .shown
                .iter()
                .filter(|(diagram, _)| diagram.is_state_diagram() && !self.is_on_machine(vertex));
            for key in shown.map(|(diagram, _)| diagram.id.as_str()).chain(machine) {
                pairs.push([*first.entry(key).or_insert(at), at]);
            }
        }
        for flow in self.records.transitions.values() {
            if let [Some(source), Some(target)] =
                self.records.joined(flow).map(|end| self.vertices.get_index_of(end))
            {
                pairs.push([source, target]);
            }
        }
        let mut sets = UnionFind::new(count);
        for pair in pairs {
            let [a, b] = pair.map(|at| sets.find_mut(root(at)));
            let machines = [a, b].map(|set| declared.get(&set).copied());
            if !matches!(machines, [Some(one), Some(other)] if one != other) {
                sets.union(a, b);
                declared
                    .extend(machines.into_iter().flatten().map(|machine| (sets.find(a), machine)));
            }
        }
        let mut groups: OrderedMap<usize, Group> = OrderedMap::default();
        for at in 0..count {
            let set = sets.find_mut(root(at));
            let group = groups.entry(set).or_default();
            group.declared = declared.get(&set).copied();
            group.vertices.push(at);
        }
        for group in groups.values_mut() {
            group.vertices.sort_by_cached_key(|&at| self.around(at).count());
            self.mark_left_over(group);
        }
        groups.into_values().collect()
    }

    /// The groups that are machines, with their transitions and diagrams.
    pub fn machines(&mut self) -> Vec<Group<'a>> {
        let mut groups = self.groups();
        let mut homes: Map<usize, usize> = Map::default();
        for (home, group) in groups.iter_mut().enumerate() {
            homes.extend(group.vertices.iter().map(|&at| (at, home)));
            let own = group
                .vertices
                .iter()
                .map(|&at| &self.vertices[at])
                .filter(|own| !self.is_on_machine(own));
            let diagrams: OrderedMap<&str, &Diagram> =
                own.flat_map(|own| &own.shown).map(|&(own, _)| (&*own.id, own)).collect();
            group.diagrams = diagrams.into_values().collect();
        }
        for (id, flow) in &self.records.transitions {
            let [source, target] =
                self.records.joined(flow).map(|end| homes.get(&self.vertices.get_index_of(end)?));
            // A transition between two machines is in both, and each misses the other's end.
            for &home in source.into_iter().chain(target.filter(|_| source != target)) {
                groups.get_mut(home).into_iter().for_each(|group| group.transitions.push(id));
            }
        }
        groups.retain(|group| {
            let has = |kind| {
                group.vertices.iter().any(|&at| self.vertices[at].element.vertex_kind() == kind)
            };
            let may_run = !group.transitions.is_empty()
                && (has(VertexKind::Initial) || group.declared.is_some());
            // What is neither drawn nor can start is a remnant, or the states of an object in an activity.
            has(VertexKind::State)
                && (may_run || group.diagrams.iter().any(|own| own.is_state_diagram()))
        });
        groups
    }

    /// A vertex that no diagram shows, though one shows those beside it, was deleted from it.
    fn mark_left_over(&mut self, group: &Group) {
        let shown = group
            .vertices
            .iter()
            .map(|&at| &self.vertices[at])
            .filter(|own| !own.shown.is_empty() && !own.element.is_point());
        let drawn: Set<Option<usize>> = shown.map(|vertex| vertex.state).collect();
        for &at in &group.vertices {
            let vertex = &self.vertices[at];
            let gone = vertex.state.filter(|&state| self.vertices[state].is_left_over);
            let is_left_over = vertex.shown.is_empty()
                && (gone.is_some() || drawn.contains(&vertex.state) && !vertex.element.is_point());
            if let Some(gone) = gone {
                self.vertices[at].state = self.vertices[gone].state;
            }
            self.vertices[at].is_left_over = is_left_over;
        }
    }
}

impl Diagram {
    pub(super) fn is_state_diagram(&self) -> bool {
        self.kind == "Statechart"
    }
}

impl Records {
    fn has_state_diagram(&self) -> bool {
        self.diagrams.iter().any(Diagram::is_state_diagram)
    }

    /// The vertices that a transition joins in one machine.
    pub(super) fn joined<'a>(&'a self, flow: &'a StateFlow) -> [&'a str; 2] {
        let [source, target] = &flow.ends;
        [(source, target), (target, source)]
            .map(|(end, other)| self.entered_machine(end, other).unwrap_or(end))
    }

    /// The machine on whose border `end` lies, if `other` lies outside it. That machine is then drawn as a state.
    pub(super) fn entered_machine(&self, end: &str, other: &str) -> Option<&str> {
        let (id, machine) = self
            .owners(end)
            .next()
            .filter(|_| self.elements.get(end).is_some_and(|own| own.is_point()))?;
        (machine.kind == "StateMachine" && self.owners(other).all(|(owner, _)| owner != id))
            .then_some(id)
    }
}
