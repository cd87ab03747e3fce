//! The file as a flat table of items, in which attributes, `idref` children and the child elements
//! of Canonical XMI are all just properties.

use crate::base::{Diagnostic, Table, deep, id};
use crate::import::xml::{self, Node, Walk};
use crate::logic::{Map, OrderedMap};
use crate::model::{Bounds, Point};

const PROPERTIES: [&str; 35] = [
    "name",
    "source",
    "target",
    "body",
    "language",
    "value",
    "kind",
    "behavior",
    "operation",
    "method",
    "specification",
    "signal",
    "event",
    "parameter",
    "direction",
    "isStream",
    "isSynchronous",
    "decisionInput",
    "decisionInputFlow",
    "interrupts",
    "interruptingEdge",
    "node",
    "containedNode",
    "inPartition",
    "inInterruptibleRegion",
    "inStructuredNode",
    "represents",
    "annotatedElement",
    "constrainedElement",
    "guard",
    "effects",
    "exporter",
    "symbol",
    "type",
    "contents",
];

/// Elements that say nothing about a flow, and are most of a large file.
const SKIPPED: [&str; 9] = [
    "eAnnotations",
    "incoming",
    "outgoing",
    "lowerValue",
    "upperValue",
    "upperBound",
    "generalization",
    "ownedEnd",
    "profileApplication",
];

id!(ItemId);

#[derive(Default)]
pub struct Item {
    pub tag: String,
    /// Its type, less the prefix.
    pub kind: String,
    pub id: String,
    pub parent: Option<ItemId>,
    pub children: Vec<ItemId>,
    pub line: usize,
    properties: Vec<(&'static str, String)>,
}

impl Item {
    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.properties
            .iter()
            .filter(move |(known, _)| *known == name)
            .map(|(_, value)| value.as_str())
    }

    pub fn get(&self, name: &'static str) -> Option<&str> {
        self.all(name).find(|value| !value.trim().is_empty())
    }

    /// The ids in a property that may list several.
    pub fn ids(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.all(name).flat_map(str::split_whitespace)
    }
}

#[derive(Default)]
pub struct Shape {
    pub bounds: Option<Bounds>,
    pub bends: Vec<Point>,
    /// The activity diagram that shows it, where the tool says so.
    pub diagram: Option<ItemId>,
}

#[derive(Default)]
pub struct Document {
    pub(super) items: Table<ItemId, Item>,
    by_id: Map<String, ItemId>,
    pub(super) shapes: OrderedMap<String, Shape>,
    pub(super) exporter: Option<String>,
}

/// The id that `node` refers to. A reference to another file is kept as an id, and never opened.
fn reference<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.prefixed("idref").or(node.plain("href").map(|href| href.strip_prefix('#').unwrap_or(href)))
}

impl Document {
    pub fn is_empty(&self) -> bool {
        self.items.rows().all(|item| item.kind.is_empty())
    }

    pub(super) fn find(&self, id: &str) -> Option<ItemId> {
        self.by_id.get(id).copied()
    }

    /// The item that the property `name` of `item` refers to.
    pub(super) fn follow(&self, item: &Item, name: &'static str) -> Option<&Item> {
        Some(&self.items[self.find(item.get(name)?)?])
    }

    pub(super) fn children<'a>(
        &'a self,
        item: &'a Item,
        tag: &'static str,
    ) -> impl Iterator<Item = &'a Item> {
        item.children.iter().map(|&child| &self.items[child]).filter(move |child| child.tag == tag)
    }

    pub fn add(&mut self, text: &str) -> Result<(), Diagnostic> {
        const CONTAINERS: [&str; 5] = ["XMI", "Model", "Package", "Extension", "filePart"];
        let is_record =
            |start: &xml::Start| !(CONTAINERS.contains(&start.name) || start.is_of(&CONTAINERS));
        xml::records(text, is_record, |record, line| {
            if record.name() == "Documentation" {
                self.exporter = record
                    .plain("exporter")
                    .or_else(|| record.child("exporter")?.text())
                    .map(str::to_owned);
            } else if record.name() == "mdOwnedViews" {
                record.descendants().for_each(|part| {
                    self.place(
                        part.child("elementID").and_then(reference),
                        part.child("geometry").and_then(|g| g.text()),
                        None,
                    )
                });
            } else {
                self.item(record, None, &mut (line, record.range().start));
            }
        })
    }

    /// MagicDraw and Visual Paradigm both write `x, y, w, h` for a node and `x, y; x, y;` for a flow.
    fn place(&mut self, id: Option<&str>, geometry: Option<&str>, diagram: Option<ItemId>) {
        let Some((id, geometry)) = id.zip(geometry) else { return };
        let numbers: Vec<i32> =
            geometry.split([',', ';']).filter_map(|number| number.trim().parse().ok()).collect();
        let points = || numbers.as_chunks().0.iter().map(|&[x, y]| Point { x, y });
        let shape = match numbers.as_slice() {
            &[x, y, width, height] if !geometry.contains(';') => Shape {
                bounds: Some(Bounds::sized(x, y, width, height)),
                bends: Vec::new(),
                diagram,
            },
            _ => Shape {
                bounds: None,
                bends: points().take(points().len().saturating_sub(1)).skip(1).collect(),
                diagram,
            },
        };
        self.shapes.entry(id.to_owned()).or_insert(shape);
    }

    fn text(&self, name: &str, stored: &str) -> String {
        match self.exporter.as_deref() {
            Some("StarUML") if matches!(name, "name" | "value" | "body") => {
                percent_encoding::percent_decode_str(stored).decode_utf8_lossy().into_owned()
            }
            _ => stored.to_owned(),
        }
    }

    /// `counted` is a line, and an offset on it that comes before `node`.
    fn item(&mut self, node: Node, parent: Option<ItemId>, counted: &mut (usize, usize)) {
        let start = node.range().start;
        *counted =
            (counted.0 + xml::newlines(node.document().input_text(), counted.1, start), start);
        let known = |name: &str| {
            if name.starts_with("base_") {
                Some("base")
            } else {
                PROPERTIES.into_iter().find(|known| *known == name)
            }
        };
        // A top-level element is named for its type.
        let named = (parent.is_none()
            && node.tag_name().namespace().is_some_and(|uri| uri.contains("/UML")))
        .then(|| node.name());
        let kind = node.prefixed("type").and_then(|kind| kind.rsplit(':').next()).or(named);
        let attributes = node.attributes().filter(|attribute| attribute.namespace().is_none());
        let item = Item {
            tag: node.name().to_owned(),
            kind: kind.unwrap_or_default().to_owned(),
            id: node.prefixed("id").unwrap_or_default().to_owned(),
            parent,
            children: Vec::new(),
            line: counted.0,
            properties: attributes
                .filter_map(|a| Some((known(a.name())?, self.text(a.name(), a.value()))))
                .collect(),
        };
        let (id, at) = (item.id.clone(), self.items.push(item));
        if !id.is_empty() {
            self.by_id.entry(id).or_insert(at);
        }
        parent.into_iter().for_each(|parent| self.items[parent].children.push(at));
        if node.name() == "Diagram" {
            let diagram = node
                .plain("diagramType")
                .is_some_and(|kind| kind == "ActivityDiagram")
                .then_some(at);
            return node.descendants().filter(|_| diagram.is_some()).for_each(|part| {
                self.place(part.plain("subject"), part.plain("geometry"), diagram)
            });
        }
        for child in
            node.children().filter(|child| child.is_element() && !SKIPPED.contains(&child.name()))
        {
            let is_plain = child.prefixed("id").or(child.prefixed("type")).is_none()
                && child.attributes().all(|a| a.namespace().is_some())
                && !child.children().any(|part| part.is_element());
            match reference(child).or(is_plain.then(|| child.text().unwrap_or_default())) {
                // Only this mark tells Visual Paradigm's two kinds of final node apart.
                _ if child.name() == "Extension" => self.items[at]
                    .properties
                    .extend(child.child("flowFinalNode").map(|_| ("mark", "flowFinal".to_owned()))),
                Some(value) => {
                    let property = known(child.name()).map(|name| (name, self.text(name, value)));
                    self.items[at].properties.extend(property);
                }
                None => deep(|| self.item(child, Some(at), counted)),
            }
        }
    }
}
