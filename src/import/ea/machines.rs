//! From records to state machines.

use super::grouping::Group;
use super::links::Beside;
use super::nesting::Nesting;
use super::states::Filling;
use super::{Diagram, Records};
use crate::base::text::counted;
use crate::import::ledger::cited;
use crate::import::machines::{inherited, is_made_up};
use crate::import::remarks::{Remarks, Subject, is_condition};
use crate::logic::{Map, Set};
use crate::model::machine::{
    Attribute, Enumeration, Machine, Place, Vertex, VertexIndex, VertexKind,
};
use crate::model::{Activity, Model, NodeKind};
use crate::sofl::is_formal;

/// The indexes that are worked out once for all machines.
#[derive(Default)]
pub(super) struct Known<'a> {
    /// The ids by which the activities are called.
    pub activities: Set<&'a str>,
    /// The words in texts that may send, and the signals that actions send.
    pub sent: Set<&'a str>,
    /// What each element inherits from, and the interfaces that it realises.
    generals: Map<&'a str, Vec<&'a str>>,
    /// The elements that another inherits from.
    pub specialised: Set<&'a str>,
    /// The literals of the enumerations, by name.
    literals: Map<&'a str, &'a [String]>,
    /// The `StateMachine` elements that have states.
    pub machines: Set<&'a str>,
    /// One of them for each element that owns any.
    pub held: Map<&'a str, &'a str>,
    /// The states that have vertices in them.
    pub composites: Set<&'a str>,
    pub diagrams: Map<&'a str, &'a Diagram>,
    /// The kinds of the flows at each element.
    pub flows: Map<&'a str, &'a str>,
}

impl Records {
    /// Adds the machines to `model`, and gives the ids of the diagrams that show them.
    pub(super) fn add_machines(&self, model: &mut Model, beside: &Beside) -> Set<&str> {
        let mut nesting = Nesting::new(self);
        let groups = nesting.machines();
        if groups.is_empty() {
            return Set::default();
        }
        model.enumerations = self.enumerations();
        let known = self.known(&nesting, &groups, &model.activities, &model.enumerations);
        for group in &groups {
            let filling = Filling::new(&nesting, &known, beside, group.diagrams.first().copied());
            model.machines.push(self.machine(group, filling, &mut model.left_out));
        }
        // The name of an owner does not tell its several machines apart.
        let mut uses: Map<String, usize> = Map::default();
        for machine in &model.machines {
            *uses.entry(machine.name.clone()).or_default() += 1;
        }
        for (machine, group) in model.machines.iter_mut().zip(&groups) {
            if let Some(diagram) = group.diagrams.first().filter(|own| !is_made_up(&own.name))
                && machine.owner.as_ref().is_some_and(|owner| owner.name == machine.name)
                && uses.get(&machine.name) > Some(&1)
            {
                machine.name.clone_from(&diagram.name);
            }
        }
        let diagrams = groups.iter().flat_map(|group| &group.diagrams);
        diagrams.filter(|own| own.is_state_diagram()).map(|own| own.id.as_str()).collect()
    }

    fn machine<'a>(
        &'a self,
        group: &Group<'a>,
        mut filling: Filling<'a, '_>,
        left_out: &mut Vec<String>,
    ) -> Machine {
        self.declare_machine(group, &mut filling);
        group.vertices.iter().for_each(|&at| filling.add_vertex(at));
        group.transitions.iter().for_each(|id| self.add_transition(id, &mut filling));
        let Filling { machine, remarks, nesting, .. } = filling;
        let gone = group.vertices.iter().filter(|&&at| nesting.vertices[at].is_left_over).count();
        if gone > 0 {
            let name = cited(&machine.name);
            left_out.push(format!(
                "{} of the machine {name} that no diagram shows",
                counted(gone, "element")
            ));
        }
        let transitions = machine.transitions.rows().map(|own| &own.id);
        let ids =
            machine.vertices.rows().map(|own| &own.id).chain(transitions).chain([&machine.id]);
        let duplicate_ids = ids.filter(|id| self.repeated.contains(*id)).cloned().collect();
        Machine { notes: remarks.notes, unread: remarks.unread, duplicate_ids, ..machine }
    }

    fn known<'a>(
        &'a self,
        nesting: &Nesting<'a>,
        groups: &[Group<'a>],
        activities: &'a [Activity],
        enumerations: &'a [Enumeration],
    ) -> Known<'a> {
        let machines = groups.iter().filter_map(|group| group.declared);
        let holders = nesting.vertices.rows().filter_map(|own| own.state);
        let mut known = Known {
            machines: machines.clone().collect(),
            held: machines
                .filter_map(|machine| Some((self.owners(machine).next()?.0, machine)))
                .collect(),
            composites: holders.map(|state| nesting.vertices[state].id).collect(),
            ..Known::default()
        };
        for activity in activities {
            known
                .activities
                .extend(activity.owner.iter().chain([&activity.id]).map(String::as_str));
            let sends = activity.graph.node_weights().filter(|node| node.kind == NodeKind::Send);
            known
                .sent
                .extend(sends.filter_map(|node| Some(node.reference.as_ref()?.name.as_str())));
        }
        let operations = self.elements.values().flat_map(|element| &element.features().operations);
        let texts = operations.map(|own| own.code.as_ref().unwrap_or(&own.name));
        let texts =
            texts.chain(self.elements.values().filter_map(|element| element.effect.as_ref()));
        let texts = texts.chain(self.transitions.values().filter_map(|flow| flow.effect.as_ref()));
        let texts = texts.filter(|text| {
            let text = text.to_lowercase();
            ["send", "broadcast", "^"].iter().any(|sign| text.contains(sign))
        });
        let words = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        known.sent.extend(words.filter(|word| !word.is_empty()));
        for link in self.links.iter().filter(|link| link.kind == "Generalization") {
            let [special, general] = &link.ends;
            known.generals.entry(special).or_default().push(general);
            known.specialised.insert(general);
        }
        // A class has the attributes of its interfaces.
        let kind = |id: &String| self.elements.get(id).map(|element| &*element.kind);
        let provided = self.elements.values().filter(|own| own.kind == "ProvidedInterface");
        let provided = provided.filter_map(|own| own.owner.as_ref().zip(own.classifier.as_ref()));
        for (class, interface) in self.realisations.iter().map(|[a, b]| (a, b)).chain(provided) {
            if kind(interface) == Some("Interface") && kind(class) != Some("StateMachine") {
                known.generals.entry(class).or_default().push(interface);
            }
        }
        known.diagrams =
            self.diagrams.iter().map(|diagram| (diagram.id.as_str(), diagram)).collect();
        known.literals =
            enumerations.iter().map(|own| (own.name.as_str(), own.literals.as_slice())).collect();
        for connector in self.connectors.values() {
            known.flows.extend(
                [&connector.source, &connector.target]
                    .map(|end| (end.as_str(), connector.flow.kind.name())),
            );
        }
        known
    }

    fn enumerations(&self) -> Vec<Enumeration> {
        let all = self.elements.values().filter(|element| element.features().is_enumeration);
        all.map(|element| Enumeration {
            name: element.name.clone(),
            literals: element.features().attributes.iter().map(|own| own.name.clone()).collect(),
            values: element.features().attributes.iter().map(|own| own.default.clone()).collect(),
        })
        .collect()
    }

    /// Those of `owners` and of all that they inherit from.
    pub(super) fn attributes<'a>(
        &'a self,
        owners: &[&'a str],
        known: &Known<'a>,
        remarks: &mut Remarks,
    ) -> Vec<Attribute> {
        let mut attributes = inherited(owners, remarks, |id| {
            let own = self.elements.get(id)?.features().attributes.clone();
            Some((own, known.generals.get(id).cloned().unwrap_or_default()))
        });
        for attribute in &mut attributes {
            let literals = attribute.ty.as_deref().and_then(|ty| known.literals.get(ty));
            attribute.literals = literals.map(|literals| literals.to_vec()).unwrap_or_default();
        }
        attributes
    }

    /// All that is said of a machine itself, and the attributes that it can see.
    fn declare_machine<'a>(&'a self, group: &Group<'a>, filling: &mut Filling<'a, '_>) {
        let Filling { machine, remarks, nesting, known, .. } = filling;
        let Some(first) = group.vertices.first().map(|&at| nesting.vertices[at].id) else {
            return;
        };
        let declared = group.declared.and_then(|id| self.elements.get(id));
        let main = group.diagrams.first();
        let parent = main.and_then(|diagram| self.elements.get_key_value(diagram.parent.as_ref()?));
        let around = self
            .owners(group.declared.unwrap_or(first))
            .chain(parent.map(|(id, own)| (id.as_str(), &**own)));
        let mut scopes: Vec<&str> = group.declared.into_iter().collect();
        for (id, element) in around.filter(|(_, own)| !matches!(&*own.kind, "State" | "Package")) {
            scopes.push(id);
            if element.kind != "StateMachine" {
                machine.owner = Some(self.reference(id));
                break;
            }
        }
        machine.attributes = self.attributes(&scopes, known, remarks);
        group
            .declared
            .or(main.map(|diagram| &*diagram.id))
            .unwrap_or(first)
            .clone_into(&mut machine.id);
        machine.line =
            declared.map_or(main.and_then(|diagram| diagram.line), |element| element.line);
        let names = [
            declared.map(|own| &own.name),
            machine.owner.as_ref().map(|own| &own.name),
            main.map(|own| &own.name),
        ];
        let mut names = names.into_iter().flatten().filter(|name| !name.is_empty());
        let name = names.clone().find(|name| !is_made_up(name)).or(names.next());
        machine.name = name.map_or("states on no diagram", String::as_str).to_owned();
        if let Some((id, element)) = group.declared.zip(declared) {
            remarks.add(&element.state_remarks());
            if known.generals.contains_key(id) {
                remarks.refuse("inherits from another element");
            }
            // Drawn as a state, it has these as a state does.
            let features = element.features();
            if nesting.find(id).is_none()
                && (!features.operations.is_empty() || !features.invariants.is_empty())
            {
                remarks.refuse("has operations or constraints of its own");
            }
            if features.regions.len() > 1 {
                filling.top = Some((id, element));
            }
        }
        let members = group
            .diagrams
            .iter()
            .filter(|own| own.is_state_diagram())
            .flat_map(|diagram| diagram.members.keys());
        for loose in members
            .filter_map(|id| self.elements.get(id))
            .filter(|own| own.is_note() && !own.is_attached)
        {
            if loose.kind != "Constraint" {
                remarks.note(loose.condition());
            } else if is_condition(loose.condition()) {
                remarks.constraint(Subject::Other, "", loose.condition());
            }
        }
    }

    /// Leaves out one that was deleted from its diagram with one of its ends.
    fn add_transition(&self, id: &str, filling: &mut Filling) {
        let Some(flow) = self.transitions.get(id) else { return };
        let vertex = |end: &str| filling.nesting.find(end).map(|at| &filling.nesting.vertices[at]);
        let [source, target] = &flow.ends;
        if [source, target].into_iter().filter_map(|end| vertex(end)).any(|end| end.is_left_over) {
            // Real files are full of such transitions in prose.
            let mut texts = flow.guard.iter().chain(&flow.effect).chain(&flow.name);
            let is_sent = flow.label.as_ref().is_some_and(|label| {
                filling.known.sent.contains(label.split('(').next().unwrap_or(label).trim())
            });
            if vertex(source).is_some_and(|source| !source.is_left_over)
                && (is_sent || texts.any(|text| is_formal(text)))
            {
                let (from, to) = (cited(&self.name_of(source)), cited(&self.name_of(target)));
                filling.remarks.refuse(format!(
                    "has a transition from {from} to {to}, which no diagram shows"
                ));
            }
            return;
        }
        let ends =
            [(source, target), (target, source)].map(|(end, other)| self.end(end, other, filling));
        let mut transition = self.transition(id, flow, ends, filling.known);
        if let Some(placed) = filling.main.and_then(|diagram| diagram.members.get(id)) {
            transition.bends.clone_from(&placed.bends);
        }
        filling.machine.transitions.push(transition);
    }

    /// The vertex for the end `id`. It may be a point of a machine that is drawn as a state here.
    fn end(&self, id: &str, other: &str, filling: &mut Filling) -> VertexIndex {
        if let Some(&vertex) = filling.vertices.get(id) {
            return vertex;
        }
        let state =
            self.entered_machine(id, other).and_then(|machine| filling.vertices.get(machine));
        let vertex = match state.zip(self.elements.get(id)) {
            Some((&state, point)) => Vertex {
                reference: Some(self.reference(id)),
                bounds: filling.main.and_then(|diagram| diagram.members.get(id)?.bounds),
                ..Vertex::new(format!("{id}_outside"), point.vertex_kind(), Place::On(Some(state)))
            },
            None => Vertex::new(id, VertexKind::Missing, Place::On(None)),
        };
        let vertex = filling.machine.vertices.push(Vertex { name: self.name_of(id), ..vertex });
        filling.vertices.insert(id.to_owned(), vertex);
        vertex
    }
}
