//! Which vertices make up one machine. The tool needs no element for a machine.

use petgraph::unionfind::UnionFind;

use super::Diagram;
use super::nesting::{Nested, NestedId, Nesting};
use crate::base::Id;
use crate::logic::{Map, OrderedMap, Set};
use crate::model::machine::VertexKind;

/// The vertices of one machine, each after the state that it lies in.
#[derive(Default)]
pub struct Group<'a> {
    /// The id of its `StateMachine` element.
    pub declared: Option<&'a str>,
    pub vertices: Vec<NestedId>,
    pub transitions: Vec<&'a str>,
    /// The first shows an outermost vertex.
    pub diagrams: Vec<&'a Diagram>,
}

impl<'a> Nesting<'a> {
    /// The `StateMachine` element that owns an outermost vertex, or its diagram.
    fn declared(&self, vertex: &Nested<'a>) -> Option<&'a str> {
        let id = vertex.id;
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
        let root = |at: NestedId| self.around(at).last().unwrap_or(at).index();
        let mut declared: Map<usize, &str> = Map::default();
        let (mut pairs, mut first) = (Vec::new(), Map::default());
        for (at, vertex) in self.vertices.iter() {
            let machine = self.declared(vertex).filter(|_| vertex.state.is_none());
            declared.extend(machine.map(|machine| (at.index(), machine)));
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
                self.records.joined(flow).map(|end| self.find(end))
            {
                pairs.push([source, target]);
            }
        }
        let mut sets = UnionFind::new(self.vertices.len());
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
        for at in self.vertices.ids() {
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
        let mut homes: Map<NestedId, usize> = Map::default();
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
            let [source, target] = self.records.joined(flow).map(|end| homes.get(&self.find(end)?));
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
        let drawn: Set<Option<NestedId>> = shown.map(|vertex| vertex.state).collect();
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
