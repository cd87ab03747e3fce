//! The machines of a sketch as Eclipse UML, and their positions as Papyrus keeps them.

use indexmap::IndexMap;

use super::super::sketch::Sketch;
use super::super::uml::{element, text};
use super::{Attribute, Machine, Signal, Transition, Vertex, applied};

const PRIMITIVES: &str = "pathmap://UML_LIBRARIES/UMLPrimitiveTypes.library.uml#";

struct Writer<'a> {
    sketch: &'a Sketch,
    /// The signals, events and types that the machines refer to, by their names.
    shared: IndexMap<String, String>,
    /// The ids of the activities that have become behaviours.
    embedded: Vec<String>,
}

/// The machines' elements, and the ids of the activities among them.
pub fn elements(sketch: &Sketch) -> (String, Vec<String>) {
    let mut writer = Writer { sketch, shared: IndexMap::new(), embedded: Vec::new() };
    sketch.signals.iter().for_each(|signal| drop(writer.signal(signal)));
    let classes: String = sketch.machines.iter().map(|machine| writer.class(machine)).collect();
    (classes + &writer.shared.into_values().collect::<String>(), writer.embedded)
}

/// The `.notation` file, if the sketch places any vertex.
pub fn notation(sketch: &Sketch) -> Option<String> {
    let shape = |vertex: &Vertex| {
        let (column, row) = (vertex.cell.first()?, vertex.cell.get(1)?);
        let more = |at: usize| vertex.cell.get(at).map_or(0.0, |count| count - 1.0);
        let (across, down) = match vertex.kind {
            "state" => (60.0, 22.0),
            "bar" => (4.0, 30.0),
            _ => (10.0, 10.0),
        };
        Some(format!(
            "<children xmi:type=\"notation:Shape\"><element href=\"model.uml#{}\"/>\
             <layoutConstraint xmi:type=\"notation:Bounds\" x=\"{:.0}\" y=\"{:.0}\" width=\"{:.0}\" height=\"{:.0}\"/></children>\n",
            vertex.id,
            100.0 + 240.0 * column - across,
            60.0 + 120.0 * row - down,
            2.0 * across + 240.0 * more(2),
            2.0 * down + 120.0 * more(3),
        ))
    };
    let diagram = |machine: &Machine| {
        let shapes: String = machine.vertices.iter().filter_map(shape).collect();
        (!shapes.is_empty()).then(|| {
            format!("<notation:Diagram type=\"PapyrusUMLStateMachineDiagram\">\n{shapes}</notation:Diagram>\n")
        })
    };
    let diagrams: String = sketch.machines.iter().filter_map(diagram).collect();
    (!diagrams.is_empty()).then(|| {
        format!(
            "<xmi:XMI xmlns:xmi=\"http://www.omg.org/XMI\" \
             xmlns:notation=\"http://www.eclipse.org/gmf/runtime/1.0.2/notation\">\n{diagrams}</xmi:XMI>\n"
        )
    })
}

fn comment(owner: &str, notes: &str) -> String {
    text("ownedComment", "Comment", owner, Some(notes.trim_end()))
}

impl Machine {
    /// The language and the body of an opaque text.
    fn body(&self, text: &str) -> String {
        let language = self.language.iter().map(|name| format!("<language>{name}</language>"));
        format!("{}<body>{}</body>", language.collect::<String>(), html_escape::encode_text(text))
    }

    fn constraint(&self, id: &str, text: &str) -> String {
        let value = format!("{id}_value");
        let value = element("specification", "OpaqueExpression", &value, &[], &self.body(text));
        element("ownedRule", "Constraint", id, &[], &value)
    }
}

impl Writer<'_> {
    /// The id of the shared element with this key, which is written when it is first needed.
    fn share(&mut self, key: String, write: impl FnOnce(&mut Self, &str) -> String) -> String {
        let is_new = !self.shared.contains_key(&key);
        let entry = self.shared.entry(key);
        let at = entry.index();
        entry.or_default();
        let id = format!("S{at}");
        if is_new {
            self.shared[at] = write(self, &id);
        }
        id
    }

    fn class(&mut self, machine: &Machine) -> String {
        let (id, name) = (format!("{}_class", machine.id), ("name", Some(machine.name.as_str())));
        let content = comment(&machine.id, &machine.notes) + &self.inside(machine, None);
        let content = self.attributes(&id, &machine.attributes)
            + &element("ownedBehavior", "StateMachine", &machine.id, &[name], &content);
        let more = [name, ("classifierBehavior", Some(&machine.id))];
        element("packagedElement", "Class", &id, &more, &content)
    }

    fn attributes(&mut self, owner: &str, attributes: &[Attribute]) -> String {
        let written = attributes.iter().map(|attribute| {
            let id = format!("{owner}_{}", attribute.name);
            let is_primitive = ["Integer", "Boolean", "Real", "String"].contains(&&*attribute.ty);
            let ty = (!is_primitive).then(|| self.own_type(&attribute.ty));
            let mut content = String::new();
            if is_primitive {
                let href = format!("{PRIMITIVES}{}", attribute.ty);
                content = format!("<type xmi:type=\"uml:PrimitiveType\" href=\"{href}\"/>");
            }
            if let Some(value) = &attribute.default {
                let kind =
                    format!("Literal{}", if is_primitive { &attribute.ty } else { "String" });
                let more = [("value", Some(value.as_str()))];
                content += &element("defaultValue", &kind, &format!("{id}_default"), &more, "");
            }
            let more = [("name", Some(attribute.name.as_str())), ("type", ty.as_deref())];
            element("ownedAttribute", "Property", &id, &more, &content)
        });
        written.collect()
    }

    fn own_type(&mut self, text: &str) -> String {
        let (name, literals) = applied(text);
        self.share(format!("type {name}"), |_, id| {
            let literal = |name: &str| {
                let id = format!("{id}_{name}");
                element("ownedLiteral", "EnumerationLiteral", &id, &[("name", Some(name))], "")
            };
            let content: String = literals.split_terminator(" | ").map(literal).collect();
            let kind = if content.is_empty() { "PrimitiveType" } else { "Enumeration" };
            element("packagedElement", kind, id, &[("name", Some(name))], &content)
        })
    }

    fn signal(&mut self, signal: &Signal) -> String {
        self.share(format!("signal {}", signal.name), |writer, id| {
            let content = writer.attributes(id, &signal.attributes);
            element("packagedElement", "Signal", id, &[("name", Some(&signal.name))], &content)
        })
    }

    fn trigger(&mut self, tag: &str, id: &str, written: &str) -> String {
        let (name, inside) = applied(written);
        let event = self.share(format!("event {written}"), |writer, id| {
            let (kind, more, content) = match name {
                "*" => ("AnyReceiveEvent", ("name", "*".to_owned()), String::new()),
                "when" => {
                    let condition = text("changeExpression", "OpaqueExpression", id, Some(inside));
                    ("ChangeEvent", ("name", String::new()), condition)
                }
                "after" => {
                    let more = [("value", Some(inside))];
                    let time = element("expr", "LiteralString", &format!("{id}_expr"), &more, "");
                    let when = element("when", "TimeExpression", &format!("{id}_when"), &[], &time);
                    ("TimeEvent", ("isRelative", "true".to_owned()), when)
                }
                _ => {
                    let signal = writer.signal(&Signal::parse(written));
                    ("SignalEvent", ("signal", signal), String::new())
                }
            };
            element("packagedElement", kind, id, &[(more.0, Some(&more.1))], &content)
        });
        let names_arguments = !inside.is_empty() && !["when", "after"].contains(&name);
        let more = [("name", names_arguments.then_some(written)), ("event", Some(&event))];
        element(tag, "Trigger", id, &more, "")
    }

    fn triggers(&mut self, tag: &str, owner: &str, triggers: &[String]) -> String {
        let numbered = triggers.iter().enumerate();
        numbered.map(|(at, text)| self.trigger(tag, &format!("{owner}_{tag}{at}"), text)).collect()
    }

    fn behaviour(&mut self, machine: &Machine, tag: &str, owner: &str, text: &str) -> String {
        match text.strip_prefix("activity ").and_then(|name| self.sketch.activity_called(name)) {
            Some(activity) => {
                self.embedded.push(activity.id.clone());
                self.sketch.uml_activity(tag, activity)
            }
            None => {
                element(tag, "OpaqueBehavior", &format!("{owner}_{tag}"), &[], &machine.body(text))
            }
        }
    }

    /// The points and regions of a state, or of the machine.
    fn inside(&mut self, machine: &Machine, owner: Option<usize>) -> String {
        let members = |keep: &dyn Fn(&Vertex) -> bool| -> Vec<usize> {
            (0..machine.vertices.len()).filter(|at| keep(&machine.vertices[*at])).collect()
        };
        let is_point = |vertex: &Vertex| vertex.kind.ends_with("Point");
        let mut written = String::new();
        for point in members(&|vertex| is_point(vertex) && vertex.border == owner) {
            written += &self.vertex(machine, "connectionPoint", point);
        }
        // All transitions lie in the machine's first region.
        let mut transitions = if owner.is_none() { &machine.transitions[..] } else { &[] };
        for region in (0..machine.regions.len()).filter(|at| machine.regions[*at] == owner) {
            let members = members(&|vertex| !is_point(vertex) && vertex.region == region);
            if members.is_empty() {
                continue;
            }
            let mut content = "\n".to_owned();
            content.extend(members.iter().map(|at| self.vertex(machine, "subvertex", *at)));
            for (at, transition) in std::mem::take(&mut transitions).iter().enumerate() {
                content += &self.transition(machine, at, transition);
            }
            let (id, name) = (format!("{}_R{region}", machine.id), format!("Region{}", region + 1));
            written += &element("region", "Region", &id, &[("name", Some(&name))], &content);
        }
        written
    }

    fn submachine(&self, state: &Vertex) -> Option<&Machine> {
        let name = state.submachine.as_ref()?;
        Some(self.sketch.machines.iter().find(|machine| machine.name == *name).expect(name))
    }

    fn vertex(&mut self, machine: &Machine, tag: &str, at: usize) -> String {
        let vertex = &machine.vertices[at];
        let (id, name) = (&vertex.id, ("name", Some(vertex.name.as_str())));
        let mut content = comment(id, &vertex.notes);
        if let Some(inner) = vertex.border.and_then(|at| self.submachine(&machine.vertices[at])) {
            let point = inner.vertices.iter().find(|point| {
                point.border.is_none() && (point.kind, &point.name) == (vertex.kind, &vertex.name)
            });
            let point = (vertex.kind.trim_end_matches("Point"), point.map(|point| &*point.id));
            return element("connection", "ConnectionPointReference", id, &[name, point], &content);
        }
        let is_join = || machine.transitions.iter().filter(|way| way.target == at).count() > 1;
        let kind = match vertex.kind {
            "state" => None,
            "final" => return element(tag, "FinalState", id, &[name], &content),
            "bar" => Some(if is_join() { "join" } else { "fork" }),
            other => Some(other),
        };
        if kind.is_some() {
            return element(tag, "Pseudostate", id, &[name, ("kind", kind)], &content);
        }
        let invariant = vertex.invariant.as_ref().map(|text| {
            content += &machine.constraint(&format!("{id}_invariant"), text);
            format!("{id}_invariant")
        });
        for (tag, text) in &vertex.behaviours {
            content += &self.behaviour(machine, tag, id, text);
        }
        content += &self.triggers("deferrableTrigger", id, &vertex.defers);
        content += &self.inside(machine, Some(at));
        let submachine = self.submachine(vertex).map(|inner| inner.id.as_str());
        let more = [name, ("stateInvariant", invariant.as_deref()), ("submachine", submachine)];
        element(tag, "State", id, &more, &content)
    }

    fn transition(&mut self, machine: &Machine, at: usize, transition: &Transition) -> String {
        let id = format!("{}_T{}", machine.id, at + 1);
        let mut content = self.triggers("trigger", &id, &transition.triggers);
        let guard = transition.guard.as_ref().map(|text| {
            content += &machine.constraint(&format!("{id}_guard"), text);
            format!("{id}_guard")
        });
        if let Some(text) = &transition.effect {
            content += &self.behaviour(machine, "effect", &id, text);
        }
        let more = [
            ("name", transition.name.as_deref()),
            ("kind", transition.kind),
            ("source", Some(&machine.vertices[transition.source].id)),
            ("target", Some(&machine.vertices[transition.target].id)),
            ("guard", guard.as_deref()),
        ];
        element("transition", "Transition", &id, &more, &content)
    }
}
