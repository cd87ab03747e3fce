//! The states and transitions of a machine, with its submachines opened, and no text read.

use super::chart::*;
use super::systems::Found;
use crate::base::limits::{NODE_DEPTH, NODES_WITH_CALLS};
use crate::base::text::{one_line, shortened};
use crate::base::{Diagnostic, Table, deep};
use crate::logic::Map;
use crate::model::Model;
use crate::model::machine::{
    self as drawn, Machine, Place, RegionIndex, TransitionKind, VertexIndex,
};
use crate::outcome::{Code, Finding};
use crate::program::tags::{untagged, with_state_tags_as};

/// The machines of a file, by id.
pub type Machines<'a> = Map<&'a str, &'a Machine>;

pub struct Outline<'a> {
    pub machine: &'a Machine,
    pub chart: Chart,
    /// What each vertex was drawn as, and in which machine. One that was added has that of the vertex that it serves.
    pub vertices: Table<VertexId, (&'a Machine, &'a drawn::Vertex)>,
    /// Absent for a segment that was added.
    pub transitions: Table<SegmentId, Option<(&'a Machine, &'a drawn::Transition)>>,
    /// The machine and its submachines, each once.
    pub opened: Vec<&'a Machine>,
    pub found: Found,
    pub(super) file: &'a str,
    /// The entry and exit points, each with the state that it is on.
    pub(super) points: Vec<(VertexId, Option<VertexId>)>,
    /// The machines that are being opened.
    path: Vec<&'a Machine>,
}

/// One opening of a machine.
struct Opening<'a, 'm> {
    machine: &'a Machine,
    all: &'m Machines<'a>,
    regions: Map<Option<VertexIndex>, Vec<RegionIndex>>,
    members: Map<RegionIndex, Vec<VertexIndex>>,
    borders: Map<Option<VertexIndex>, Vec<VertexIndex>>,
    /// Whether a transition leaves each vertex, and whether one ends on it.
    touched: Table<VertexIndex, [bool; 2]>,
    placed: Table<VertexIndex, Option<VertexId>>,
}

/// A vertex's name, as reports and rules have it.
pub fn name_of(vertex: &drawn::Vertex) -> String {
    if vertex.name.len() < 200
        && vertex.name.bytes().all(|sign| sign.is_ascii_graphic() && sign != b'#')
    {
        return vertex.name.clone();
    }
    let name = untagged(&with_state_tags_as(&vertex.name, |_| " ".to_owned()));
    shortened(&one_line(&name.replace("( )", "").replace("[ ]", "")), 200)
}

fn kind_name(vertex: &drawn::Vertex) -> &str {
    use drawn::VertexKind::*;
    match &vertex.kind {
        State => "state",
        Final => "final state",
        Initial => "start",
        Choice => "choice",
        Junction => "junction",
        Bar => "bar",
        ShallowHistory => "history",
        DeepHistory => "deep history",
        EntryPoint => "entry point",
        ExitPoint => "exit point",
        Terminate => "terminate node",
        Missing => "element",
        Other(kind) => kind,
    }
}

/// Its name, or without one, its kind.
fn label(vertex: &drawn::Vertex) -> String {
    let name = name_of(vertex);
    if name.is_empty() { kind_name(vertex).to_owned() } else { name }
}

/// In a sentence: "state `Idle`".
pub fn describe(vertex: &drawn::Vertex) -> String {
    match name_of(vertex) {
        name if name.is_empty() => format!("the {}", kind_name(vertex)),
        name => format!("{} `{name}`", kind_name(vertex)),
    }
}

pub fn describe_transition(machine: &Machine, transition: &drawn::Transition) -> String {
    let [from, to] = [transition.source, transition.target].map(|end| {
        let vertex = &machine.vertices[end];
        let name = name_of(vertex);
        if name.is_empty() { describe(vertex) } else { format!("`{name}`") }
    });
    match transition.kind {
        TransitionKind::Internal => format!("the internal transition of {from}"),
        _ => format!("the transition from {from} to {to}"),
    }
}

pub fn machines_of(model: &Model) -> Machines<'_> {
    model.machines.iter().map(|machine| (machine.id.as_str(), machine)).collect()
}

impl<'a> Outline<'a> {
    pub fn new(model: &'a Model, all: &Machines<'a>, machine: &'a Machine) -> Self {
        let mut outline = Self {
            machine,
            chart: Chart::default(),
            vertices: Table::default(),
            transitions: Table::default(),
            opened: Vec::new(),
            found: Found::default(),
            file: &model.file,
            points: Vec::new(),
            path: Vec::new(),
        };
        outline.open(all, machine, None);
        outline.settle_pseudostates();
        outline
    }

    pub(super) fn error(&mut self, line: Option<usize>, message: String, help: &str) {
        self.found
            .errors
            .push(Diagnostic::new(message).in_file(self.file).on_line(line).help(help));
    }

    fn about(machine: &Machine, vertex: &drawn::Vertex, code: Code, predicate: &str) -> Finding {
        let message = format!("in `{}`, {} {predicate}", machine.name, describe(vertex));
        Finding::new(code, message).at(&vertex.id, vertex.line)
    }

    /// Leaves the machine without a meaning, since `vertex` `predicate`.
    pub(super) fn refuse(&mut self, vertex: VertexId, predicate: &str, help: &str) {
        let (machine, vertex) = self.vertices[vertex];
        self.found
            .reasons
            .push(Self::about(machine, vertex, Code::Unsupported, predicate).help(help));
    }

    /// Adds `machine` as the inside of `state`, and gives the points on its border by id.
    fn open(
        &mut self,
        all: &Machines<'a>,
        machine: &'a Machine,
        state: Option<VertexId>,
    ) -> Map<&'a str, VertexId> {
        if !self.opened.iter().any(|known| std::ptr::eq(*known, machine)) {
            self.opened.push(machine);
        }
        for id in &machine.duplicate_ids {
            let message = format!("in machine `{}`, two elements have the id {id}", machine.name);
            let help = "a merge may have left two versions; export the model again";
            self.error(machine.line, message, help);
        }
        let mut opening = Opening::new(machine, all);
        self.path.push(machine);
        self.fill(&mut opening, None, state);
        self.path.pop();
        for transition in machine.transitions.rows() {
            self.connect(&opening, transition);
        }
        let points = opening.borders.get(&None).into_iter().flatten();
        points.filter_map(|&at| Some((&*machine.vertices[at].id, opening.placed[at]?))).collect()
    }

    /// Adds what lies in the drawn `owner` and on its border, to the `state` that stands for it.
    fn fill(
        &mut self,
        opening: &mut Opening<'a, '_>,
        owner: Option<VertexIndex>,
        state: Option<VertexId>,
    ) {
        let machine = opening.machine;
        let mut first = None;
        for drawn in opening.regions.remove(&owner).unwrap_or_default() {
            let mut region = None;
            for at in opening.members.remove(&drawn).unwrap_or_default() {
                let vertex = &machine.vertices[at];
                let Some(kind) = self.kind_of(machine, vertex, opening.touched[at]) else {
                    continue;
                };
                let region = *region.get_or_insert_with(|| {
                    self.chart.regions.push(Region { owner: state, ..Region::default() })
                });
                first.get_or_insert(region);
                let added = self.add(kind, region, machine, vertex);
                opening.placed[at] = Some(added);
                if kind == VertexKind::State {
                    deep(|| self.fill_state(opening, at, added));
                }
            }
        }
        // A point lies beside its state, until its transitions show which region it belongs to.
        let Some(region) = state.map(|state| self.chart.vertices[state].region).or(first) else {
            return;
        };
        for &at in opening.borders.get(&owner).into_iter().flatten() {
            let vertex = &machine.vertices[at];
            if opening.placed[at].is_none() {
                let point =
                    self.chart.vertices.push(Vertex::new(VertexKind::Junction, region, None));
                self.vertices.push((machine, vertex));
                self.points.push((point, state));
                opening.placed[at] = Some(point);
            }
        }
    }

    fn fill_state(&mut self, opening: &mut Opening<'a, '_>, at: VertexIndex, state: VertexId) {
        let machine = opening.machine;
        if self.around(state).count() > NODE_DEPTH || self.vertices.len() > NODES_WITH_CALLS {
            if self.found.reasons.iter().all(|finding| finding.code != Code::Limit) {
                let limit = format!("lies past {NODE_DEPTH} levels or {NODES_WITH_CALLS} states");
                let finding = Self::about(machine, &machine.vertices[at], Code::Limit, &limit);
                self.found
                    .reasons
                    .push(finding.help("split the machine into several that send signals"));
            }
            return;
        }
        if let Some(reference) = &machine.vertices[at].reference {
            let mut own = opening.regions.get(&Some(at)).into_iter().flatten();
            match opening.all.get(reference.id.as_str()) {
                None => {
                    let help = "export the model together with that machine";
                    self.refuse(state, "stands for a machine that is not in the file", help);
                }
                Some(inner) if self.path.iter().any(|open| std::ptr::eq(*open, *inner)) => {
                    let predicate = format!("stands for `{}`, in which it lies", inner.name);
                    self.refuse(state, &predicate, "draw the repetition as a loop");
                }
                Some(_) if own.any(|region| opening.members.contains_key(region)) => {
                    let predicate = "stands for a machine, and has states of its own too";
                    self.refuse(state, predicate, "keep one of the two");
                }
                Some(inner) => {
                    let points = self.open(opening.all, inner, Some(state));
                    self.match_points(opening, at, state, &points);
                }
            }
        }
        self.fill(opening, Some(at), Some(state));
    }

    /// Makes each point on a submachine state one with the submachine's point that it stands for.
    fn match_points(
        &mut self,
        opening: &mut Opening<'a, '_>,
        at: VertexIndex,
        state: VertexId,
        points: &Map<&str, VertexId>,
    ) {
        for &own in opening.borders.get(&Some(at)).into_iter().flatten() {
            let drawn = &opening.machine.vertices[own];
            let is_namesake = |point: &&VertexId| {
                let other = self.vertices[**point].1;
                other.kind == drawn.kind && other.name == drawn.name
            };
            let meant: Vec<&VertexId> = match &drawn.reference {
                Some(reference) => points.get(reference.id.as_str()).into_iter().collect(),
                None => points.values().filter(is_namesake).collect(),
            };
            match meant[..] {
                [point] => opening.placed[own] = Some(*point),
                _ if opening.touched[own] == [false; 2] => {}
                _ => {
                    let predicate = format!("has {}, which its machine lacks", describe(drawn));
                    self.refuse(state, &predicate, "say which point of that machine it stands for");
                }
            }
        }
    }

    /// What `vertex` becomes, unless it has no part in any run.
    fn kind_of(
        &mut self,
        machine: &Machine,
        vertex: &drawn::Vertex,
        [is_left, is_entered]: [bool; 2],
    ) -> Option<VertexKind> {
        use drawn::VertexKind::*;
        match vertex.kind {
            State => Some(VertexKind::State),
            Final => Some(VertexKind::Final),
            ShallowHistory | DeepHistory if !is_entered => {
                let predicate = "has no effect, since no transition ends on it";
                let help = "to return to the state that was left, let the transition end on it";
                let warning = Self::about(machine, vertex, Code::DeadNode, predicate).help(help);
                if !is_left {
                    self.found.notes.warnings.push(warning);
                }
                is_left.then_some(VertexKind::ShallowHistory)
            }
            _ if !is_left && !is_entered => None,
            Initial => Some(VertexKind::Initial),
            Choice => Some(VertexKind::Choice),
            Junction | Bar => Some(VertexKind::Junction),
            ShallowHistory => Some(VertexKind::ShallowHistory),
            DeepHistory => Some(VertexKind::DeepHistory),
            Terminate => Some(VertexKind::Terminate),
            EntryPoint | ExitPoint | Missing | Other(_) => None,
        }
    }

    fn add(
        &mut self,
        kind: VertexKind,
        region: RegionId,
        machine: &'a Machine,
        vertex: &'a drawn::Vertex,
    ) -> VertexId {
        let is_state = matches!(kind, VertexKind::State | VertexKind::Final);
        let part = self.chart.parts.push(Part {
            id: vertex.id.clone(),
            kind: if is_state { PartKind::State } else { PartKind::Pseudostate },
            name: label(vertex),
            description: describe(vertex),
            line: vertex.line,
        });
        self.vertices.push((machine, vertex));
        self.chart.vertices.push(Vertex::new(kind, region, Some(part)))
    }

    /// Calls a choice, a junction or a bar that has no name after the first named vertex `before` it.
    fn name_by_neighbour(&mut self, vertex: VertexId, before: &drawn::Vertex) {
        use drawn::VertexKind::{Bar, Choice, Junction};
        let (Some(part), (_, drawn)) = (self.chart.vertices[vertex].part, self.vertices[vertex])
        else {
            return;
        };
        if matches!(drawn.kind, Choice | Junction | Bar) {
            let (description, before) = (&mut self.chart.parts[part].description, name_of(before));
            if name_of(drawn).is_empty() && !before.is_empty() && *description == describe(drawn) {
                *description += &format!(" after `{before}`");
            }
        }
    }

    fn connect(&mut self, opening: &Opening<'a, '_>, transition: &'a drawn::Transition) {
        let (machine, ends) = (opening.machine, [transition.source, transition.target]);
        let description = describe_transition(machine, transition);
        let is_internal = transition.kind == TransitionKind::Internal;
        let placed = ends.map(|end| opening.placed[end]);
        let (source, target) = match placed {
            [Some(source), Some(target)] if !is_internal || source == target => (source, target),
            _ if self.found.reasons.iter().any(|finding| finding.code == Code::Limit) => return,
            _ => {
                let lost = ends.into_iter().find(|&end| opening.placed[end].is_none());
                let predicate = match lost.map(|end| &machine.vertices[end].kind) {
                    None => "has two ends".to_owned(),
                    Some(drawn::VertexKind::Missing) => {
                        "has an end that is not in the file".to_owned()
                    }
                    Some(drawn::VertexKind::Other(kind)) => {
                        format!("has a {} at one end, which has no meaning here", one_line(kind))
                    }
                    Some(_) => "has an end that lies in no state of the machine".to_owned(),
                };
                let message = format!("in `{}`, {description} {predicate}", machine.name);
                let finding =
                    Finding::new(Code::Unsupported, message).at(&transition.id, transition.line);
                return self.found.reasons.push(finding.help("connect it again, or delete it"));
            }
        };
        self.name_by_neighbour(target, &machine.vertices[transition.source]);
        let [from, to] = ends.map(|end| label(&machine.vertices[end]));
        let part = self.chart.parts.push(Part {
            id: transition.id.clone(),
            kind: PartKind::Transition,
            name: if is_internal { from } else { format!("{from} -> {to}") },
            description,
            line: transition.line,
        });
        let segment = Segment::new(source, Some(target).filter(|_| !is_internal), Some(part));
        let is_local = transition.kind == TransitionKind::Local;
        self.chart.segments.push(Segment { is_local, ..segment });
        self.transitions.push(Some((machine, transition)));
    }

    /// `vertex` and the states around it, from the inside out.
    pub(super) fn around(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> {
        std::iter::successors(Some(vertex), |&inner| {
            self.chart.regions[self.chart.vertices[inner].region].owner
        })
    }
}

impl<'a, 'm> Opening<'a, 'm> {
    fn new(machine: &'a Machine, all: &'m Machines<'a>) -> Self {
        let mut opening = Self {
            machine,
            all,
            regions: Map::default(),
            members: Map::default(),
            borders: Map::default(),
            touched: Table::filled(machine.vertices.len(), [false; 2]),
            placed: Table::filled(machine.vertices.len(), None),
        };
        for (at, region) in machine.regions.iter() {
            opening.regions.entry(region.owner).or_default().push(at);
        }
        for (at, vertex) in machine.vertices.iter() {
            let is_point =
                matches!(vertex.kind, drawn::VertexKind::EntryPoint | drawn::VertexKind::ExitPoint);
            match (vertex.place, is_point) {
                (Place::In(region), false) => opening.members.entry(region).or_default().push(at),
                (Place::In(region), true) => {
                    opening.borders.entry(machine.regions[region].owner).or_default().push(at);
                }
                (Place::On(owner), true) => opening.borders.entry(owner).or_default().push(at),
                (Place::On(_), false) => {}
            }
        }
        for transition in machine.transitions.rows() {
            opening.touched[transition.source][0] = true;
            opening.touched[transition.target][1] = true;
        }
        opening
    }
}
