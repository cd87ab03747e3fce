//! What one item means as a node or a flow.

use super::items::{Document, Item, ItemId};
use crate::base::text::{joined, one_line};
use crate::import::present;
use crate::logic::Map;
use crate::model::{Flow, FlowKind, Node, NodeKind, Reference, Unread};
use crate::sofl::statement::is_formal;

/// A document, with what refers to each item from elsewhere.
pub struct Reader<'a> {
    pub document: &'a Document,
    /// Comments, constraints, stereotypes and methods, by the id that they are about.
    about: Map<&'a str, Vec<&'a Item>>,
}

const NATURAL: [&str; 8] = [
    "english",
    "natural",
    "natural language",
    "natural_language",
    "text",
    "plain text",
    "informal",
    "analysis",
];
const TRUNCATING: [&str; 7] = ["c", "c++", "cpp", "java", "c#", "alf", "beanshell"];

impl Item {
    pub fn name(&self) -> &str {
        self.get("name").unwrap_or_default()
    }

    pub fn is_flow(&self) -> bool {
        matches!(self.kind.as_str(), "ControlFlow" | "ObjectFlow")
    }

    /// Eclipse leaves the type out where the role allows only one.
    pub fn is_pin(&self) -> bool {
        const ROLES: [&str; 20] = [
            "argument",
            "result",
            "target",
            "object",
            "value",
            "inputValue",
            "outputValue",
            "input",
            "output",
            "first",
            "second",
            "insertAt",
            "removeAt",
            "request",
            "replyValue",
            "returnInformation",
            "exception",
            "collection",
            "structuredNodeInput",
            "structuredNodeOutput",
        ];
        self.kind.ends_with("Pin") || self.kind.is_empty() && ROLES.contains(&self.tag.as_str())
    }

    /// The first language that is not natural, with its position.
    fn code(&self) -> Option<(usize, String)> {
        self.all("language")
            .map(|language| language.trim().to_lowercase())
            .enumerate()
            .find(|(_, language)| !NATURAL.contains(&language.as_str()))
    }

    fn language(&self) -> Option<String> {
        self.code().map(|(_, language)| language)
    }

    /// Bodies in different languages say the same, and code says it best; others are the parts of one text.
    fn body(&self, separator: &str) -> Option<String> {
        let alternatives =
            self.all("language").any(|language| Some(language) != self.all("language").next());
        let first = self.code().map_or(0, |(at, _)| at);
        let bodies =
            self.all("body").skip(first).chain(self.all("body").take(first)).filter(|body| {
                !body.trim().is_empty() && !body.trim_start().starts_with("// TODO body of")
            });
        present(Some(&joined(bodies.take(if alternatives { 1 } else { usize::MAX }), separator)))
    }

    /// A value specification as text. A literal that states no value has its type's default.
    fn value(&self) -> Option<String> {
        let default = match self.kind.as_str() {
            "LiteralBoolean" => Some("false"),
            "LiteralInteger" | "LiteralUnlimitedNatural" | "LiteralReal" => Some("0"),
            _ => None,
        };
        self.body(" ").or_else(|| present(self.get("value").or(self.get("symbol")).or(default)))
    }
}

fn kind_of(item: &Item) -> NodeKind {
    match (item.kind.as_str(), item.get("kind")) {
        _ if item.is_pin() => NodeKind::Pin,
        // Visual Paradigm types its control nodes as pseudostates.
        ("Pseudostate", Some("final")) if item.get("mark").is_some() => NodeKind::FlowFinal,
        ("InitialNode", _) | ("Pseudostate", Some("initial")) => NodeKind::Initial,
        ("ActivityFinalNode", _) | ("Pseudostate", Some("final")) => NodeKind::ActivityFinal,
        ("DecisionNode" | "MergeNode", _) | ("Pseudostate", Some("junction" | "choice")) => {
            NodeKind::Diamond
        }
        ("ForkNode" | "JoinNode", _) | ("Pseudostate", Some("fork" | "join")) => NodeKind::Bar,
        ("FlowFinalNode", _) => NodeKind::FlowFinal,
        // The last two are abstract in UML, but Enterprise Architect and StarUML write them.
        (
            "OpaqueAction"
            | "CallBehaviorAction"
            | "CallOperationAction"
            | "Action"
            | "ActivityNode",
            _,
        ) => NodeKind::Action,
        ("Activity", _) => NodeKind::Call,
        ("SendSignalAction", _) => NodeKind::Send,
        ("AcceptEventAction", _) => NodeKind::Accept,
        ("StructuredActivityNode", _) => NodeKind::Group,
        ("", _) if item.tag == "structuredNode" => NodeKind::Group,
        ("ActivityParameterNode", _) => NodeKind::Parameter,
        ("DataStoreNode", _) => NodeKind::DataStore,
        ("CentralBufferNode" | "ObjectNode" | "InstanceSpecification", _) => NodeKind::Object,
        ("", _) => NodeKind::Other(item.tag.clone()),
        (other, _) => NodeKind::Other(other.to_owned()),
    }
}

/// OCL's `x = 2 * x@pre` as an assignment, if it can only be one.
fn assignment(postcondition: &str) -> Option<String> {
    let (name, value) = postcondition.split_once('=')?;
    let is_word = |c: char| c.is_alphanumeric() || "_@".contains(c);
    let (name, mut words) = (name.trim(), value.split(|c| !is_word(c)));
    let is_plain = name.chars().all(is_word)
        && !words.any(|word| [name, "and", "or", "xor", "implies"].contains(&word))
        && !is_formal(value);
    is_plain.then(|| format!("{name} := {}", value.replace("@pre", "").trim()))
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document) -> Self {
        let mut about: Map<&str, Vec<&Item>> = Map::default();
        for item in document.items.rows() {
            let subjects = ["annotatedElement", "constrainedElement", "base", "specification"]
                .into_iter()
                .flat_map(|name| item.ids(name));
            let is_remark = matches!(item.tag.as_str(), "ownedComment" | "localPostcondition");
            let owner =
                item.parent.filter(|_| is_remark).map(|parent| document.items[parent].id.as_str());
            for subject in subjects.chain(owner).collect::<crate::logic::OrderedSet<_>>() {
                about.entry(subject).or_default().push(item);
            }
        }
        Self { document, about }
    }

    fn about(&self, item: &Item) -> impl Iterator<Item = &'a Item> {
        self.about
            .get(item.id.as_str())
            .filter(|_| !item.id.is_empty())
            .into_iter()
            .flatten()
            .copied()
    }

    fn value(&self, item: &Item, role: &'static str) -> Option<String> {
        self.document.children(item, role).find_map(Item::value)
    }

    fn reference(&self, id: &str) -> Reference {
        let name = self.document.find(id).map(|item| self.document.items[item].name());
        Reference {
            id: id.to_owned(),
            name: name.unwrap_or_default().to_owned(),
            is_missing: false,
        }
    }

    pub fn flow(&self, item: &Item) -> Flow {
        let guard = self.document.children(item, "guard").next();
        let text = guard.and_then(Item::value).or_else(|| present(item.get("guard")));
        let literal_true = guard.is_some_and(|guard| guard.kind.starts_with("Literal"))
            && text.as_deref() == Some("true");
        // A guard that is no text at all, such as an instance, must not pass for no guard.
        let unread = guard.filter(|guard| {
            !matches!(
                guard.kind.as_str(),
                "" | "OpaqueExpression" | "LiteralString" | "LiteralNull"
            )
        });
        let target = self.document.follow(item, "target");
        Flow {
            language: None,
            notes: String::new(),
            unread: Vec::new(),
            id: item.id.clone(),
            kind: if item.kind == "ObjectFlow" { FlowKind::Object } else { FlowKind::Control },
            name: present(item.get("name")),
            guard: text
                .or(unread.map(|guard| format!("a value of kind {}", guard.kind)))
                .filter(|_| !literal_true),
            literal_true,
            is_decision_input: target
                .is_some_and(|target| target.get("decisionInputFlow") == Some(&item.id)),
            interrupts: present(item.get("interrupts")),
            bends: self
                .document
                .shapes
                .get(&item.id)
                .map(|shape| shape.bends.clone())
                .unwrap_or_default(),
            line: Some(item.line),
        }
    }

    pub fn weight(&self, flow: &Item) -> Option<String> {
        self.value(flow, "weight")
    }

    pub fn node(&self, at: ItemId) -> Node {
        let item = &self.document.items[at];
        let remarks = self.about(item).filter_map(|remark| {
            self.value(remark, "specification")
                .or_else(|| remark.body("\n").filter(|_| remark.tag == "ownedComment"))
        });
        let mut node = Node {
            id: item.id.clone(),
            kind: kind_of(item),
            name: item.name().to_owned(),
            notes: crate::import::rich_text::plain_text(&joined(remarks, "\n")),
            // UML's default is `and`, which Eclipse writes as the literal `true`.
            join_spec: self.value(item, "joinSpec").filter(|spec| spec != "true"),
            bounds: self.document.shapes.get(&item.id).and_then(|shape| shape.bounds),
            line: Some(item.line),
            ..Node::default()
        };
        match node.kind {
            NodeKind::Action => self.act(item, &mut node),
            NodeKind::Call => node.reference = Some(self.reference(&item.id)),
            NodeKind::Send => node.reference = item.get("signal").map(|id| self.reference(id)),
            NodeKind::Accept => self.accept(item, &mut node),
            NodeKind::Diamond => {
                node.body = self
                    .document
                    .follow(item, "decisionInput")
                    .and_then(|behaviour| behaviour.body(" "))
            }
            NodeKind::Parameter if node.name.is_empty() => {
                node.reference = item.get("parameter").map(|id| self.reference(id))
            }
            NodeKind::Pin => node.reference = self.parameter_of(item),
            _ => {}
        }
        if self.document.children(item, "handler").next().is_some() {
            node.unread.push(Unread::tokens("has an exception handler".to_owned()));
        }
        node
    }

    /// The behaviour that a call runs, if the file has it.
    fn behaviour(&self, call: &'a Item) -> Option<&'a Item> {
        let method = |operation: &'a Item| {
            self.document.follow(operation, "method").or_else(|| {
                self.about(operation).find(|other| other.get("specification").is_some())
            })
        };
        self.document
            .follow(call, "behavior")
            .or_else(|| method(self.document.follow(call, "operation")?))
    }

    /// A call's pins stand for the callee's parameters in order, whatever they are called.
    fn parameter_of(&self, pin: &Item) -> Option<Reference> {
        let call = &self.document.items[pin.parent?];
        let (role, excluded): (_, &[&str]) = match pin.tag.as_str() {
            "argument" => ("argument", &["out", "return"]),
            "result" => ("result", &["in"]),
            _ => return None,
        };
        let position =
            self.document.children(call, role).position(|other| std::ptr::eq(other, pin))?;
        let parameters = self.document.children(self.behaviour(call)?, "ownedParameter");
        parameters
            .filter(|parameter| !excluded.contains(&parameter.get("direction").unwrap_or("in")))
            .nth(position)
            .map(|parameter| self.reference(&parameter.id))
    }

    fn act(&self, item: &'a Item, node: &mut Node) {
        let behaviour = self.behaviour(item);
        let code =
            behaviour.or_else(|| self.document.children(item, "effect").next()).unwrap_or(item);
        node.body = code.body("\n");
        node.body_is_called = behaviour.is_some() && node.body.is_some();
        node.language = code.language().filter(|_| node.body.is_some());
        node.reference = behaviour
            .map(|called| called.id.as_str())
            .or(item.get("behavior"))
            .or(item.get("operation"))
            .map(|id| self.reference(id));
        if node.reference.is_some() && node.body.is_none() {
            node.kind = NodeKind::Call;
        }
        let mut effect = |predicate: String| node.unread.push(Unread::data(predicate));
        if let Some(language) = code.language().filter(|language| {
            TRUNCATING.contains(&language.as_str())
                && code.all("body").any(|body| body.replace("//", "").contains('/'))
        }) {
            effect(format!("divides in {language}, where `/` may drop the remainder"));
        }
        if let Some(other) = behaviour.filter(|called| {
            !matches!(called.kind.as_str(), "Activity" | "OpaqueBehavior" | "FunctionBehavior")
        }) {
            effect(format!("calls a {}", other.kind));
        }
        if (behaviour.is_some() || node.body.is_some())
            && item.children.iter().any(|&pin| self.document.items[pin].kind == "ValuePin")
        {
            effect("passes a value in a value pin".to_owned());
        }
        self.stated_effect(item, node);
        if item.get("isSynchronous") == Some("false") && node.reference.is_some() {
            node.unread.push(Unread::tokens("does not wait for its callee".to_owned()));
        } else if behaviour.is_some_and(|called| {
            self.document
                .children(called, "ownedParameter")
                .any(|p| p.get("isStream") == Some("true"))
        }) {
            node.unread
                .push(Unread::tokens("calls an activity with a streaming parameter".to_owned()));
        }
    }

    /// Effects that are kept apart from the action: in SynthML's stereotype, or as a postcondition.
    fn stated_effect(&self, item: &Item, node: &mut Node) {
        for stereotype in self.about(item).filter(|other| other.get("base").is_some()) {
            match stereotype.all("effects").collect::<Vec<_>>().as_slice() {
                [] => {}
                [only] if only.split(":=").count() == 2 => node.body = Some((*only).to_owned()),
                _ => {
                    node.unread.push(Unread::data("has several effects in a stereotype".to_owned()))
                }
            }
            if let Some(guard) = stereotype.get("guard").filter(|guard| *guard != "true") {
                node.unread.push(Unread::tokens(format!(
                    "waits for `{}`, a guard in a stereotype",
                    one_line(guard)
                )));
            }
        }
        let constraints = self.about(item).filter_map(|other| {
            Some((other, self.value(other, "specification").filter(|text| is_formal(text))?))
        });
        let constraints: Vec<_> =
            constraints.filter(|_| node.body.is_none() && !is_formal(&node.name)).collect();
        if let [(only, text)] = constraints.as_slice()
            && only.tag == "localPostcondition"
        {
            node.body = assignment(text);
        }
        if let Some((_, text)) = constraints.first().filter(|_| node.body.is_none()) {
            node.unread.push(Unread::data(format!(
                "has its effect only as the constraint `{}`",
                one_line(text)
            )));
        }
    }

    fn accept(&self, item: &Item, node: &mut Node) {
        let mut triggers = self.document.children(item, "trigger");
        let Some(trigger) = triggers.next() else { return };
        let event = self
            .document
            .follow(trigger, "event")
            .or_else(|| self.document.children(trigger, "event").next());
        node.reference = event.and_then(|event| event.get("signal")).map(|id| self.reference(id));
        match event.map(|event| event.kind.as_str()) {
            _ if triggers.next().is_some() => {
                node.unread.push(Unread::tokens("has several triggers".to_owned()))
            }
            Some("TimeEvent") => node.kind = NodeKind::Timer,
            Some(kind @ ("ChangeEvent" | "AnyReceiveEvent")) => {
                node.unread.push(Unread::tokens(format!("waits for an event of kind {kind}")))
            }
            _ => {}
        }
    }
}
