//! State machines in a sketch. `docs/architecture.md` describes the notation.

pub mod uml;

use std::collections::HashMap;

#[derive(Default)]
pub struct Machine {
    id: String,
    name: String,
    language: Option<String>,
    notes: String,
    attributes: Vec<Attribute>,
    /// The state that owns each region. The first is the machine's own.
    regions: Vec<Option<usize>>,
    vertices: Vec<Vertex>,
    transitions: Vec<Transition>,
    keys: HashMap<String, usize>,
    /// The vertex at which the latest chain ended.
    last: usize,
}

/// `name: Type = default`, where the type may be `Name(Literal | Literal)`.
#[derive(Clone)]
struct Attribute {
    name: String,
    ty: String,
    default: Option<String>,
}

/// `Name(attribute, attribute)`.
#[derive(Clone)]
pub struct Signal {
    name: String,
    attributes: Vec<Attribute>,
}

#[derive(Default)]
struct Vertex {
    id: String,
    /// A pseudostate's kind in UML, or `state`, `final` or `bar`.
    kind: &'static str,
    name: String,
    region: usize,
    /// The state on whose border a point lies.
    border: Option<usize>,
    /// Each behaviour's tag and text.
    behaviours: Vec<(&'static str, String)>,
    defers: Vec<String>,
    invariant: Option<String>,
    notes: String,
    submachine: Option<String>,
    /// Column and row, and then the numbers of columns and rows.
    cell: Vec<f64>,
}

struct Transition {
    kind: Option<&'static str>,
    source: usize,
    target: usize,
    name: Option<String>,
    triggers: Vec<String>,
    guard: Option<String>,
    effect: Option<String>,
}

const PREFIXED: [(&str, &str); 5] = [
    ("<>", "choice"),
    ("()", "junction"),
    ("||", "bar"),
    (">>", "entryPoint"),
    ("<<", "exitPoint"),
];

/// Where the first of `marks` stands outside all brackets.
fn outermost(text: &str, marks: &[char]) -> Option<usize> {
    let mut depth = 0;
    for (at, letter) in text.char_indices() {
        if depth == 0 && marks.contains(&letter) {
            return Some(at);
        }
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
    }
    None
}

fn listed(mut text: &str) -> Vec<String> {
    let mut items = Vec::new();
    while !text.trim().is_empty() {
        let end = outermost(text, &[',']).unwrap_or(text.len());
        items.push(text[..end].trim().to_owned());
        text = text.get(end + 1..).unwrap_or("");
    }
    items
}

/// `Name(inside)` as its two parts.
fn applied(text: &str) -> (&str, &str) {
    text.strip_suffix(')').and_then(|text| text.split_once('(')).unwrap_or((text, ""))
}

impl Attribute {
    fn parse(text: &str) -> Self {
        let (text, default) = text.split_once(" = ").map_or((text, None), |(a, b)| (a, Some(b)));
        let usual = if matches!(default, Some("true" | "false")) { "Boolean" } else { "Integer" };
        let (name, ty) = text.split_once(": ").unwrap_or((text, usual));
        Self { name: name.to_owned(), ty: ty.to_owned(), default: default.map(str::to_owned) }
    }
}

impl Signal {
    pub fn parse(text: &str) -> Self {
        let (name, inside) = applied(text);
        let attributes = listed(inside).iter().map(|text| Attribute::parse(text)).collect();
        Self { name: name.to_owned(), attributes }
    }
}

impl Transition {
    /// The label is `triggers [guard] / effect`, or has `"name"` in place of the triggers.
    fn new(kind: Option<&'static str>, source: usize, target: usize, label: &str) -> Self {
        // A name may be a whole label.
        let name_end =
            label.strip_prefix('"').and_then(|rest| rest.find('"')).map_or(0, |at| at + 2);
        let find = |text: &str, sign| {
            name_end + outermost(&text[name_end..], &[sign]).unwrap_or(text.len() - name_end)
        };
        let (head, effect) = label.split_at(find(label, '/'));
        let (head, guard) = head.split_at(find(head, '['));
        let between = |text: &str, open: char, close: char| {
            Some(text.trim().strip_prefix(open)?.strip_suffix(close)?.to_owned())
        };
        let name = between(head, '"', '"');
        Self {
            kind,
            source,
            target,
            triggers: if name.is_some() { Vec::new() } else { listed(head) },
            name,
            guard: between(guard, '[', ']'),
            effect: effect.strip_prefix('/').map(|text| text.trim().to_owned()),
        }
    }
}

/// The text before the first arrow, the arrow's kind and label, and the text after it.
fn arrow(line: &str) -> Option<(&str, Option<&'static str>, &str, &str)> {
    let (at, dashes, kind) = [("--", None), ("..", Some("local"))]
        .into_iter()
        .filter_map(|(dashes, kind)| Some((line.find(&format!(" {dashes}"))?, dashes, kind)))
        .min()?;
    let (label, rest) = line[at + 1..].split_once(&format!("{dashes}> ")).expect("an arrow's head");
    Some((&line[..at], kind, label.strip_prefix(dashes).unwrap_or(label), rest))
}

impl Machine {
    pub fn new(number: usize, name: &str) -> Self {
        Self {
            id: format!("M{number}"),
            name: name.to_owned(),
            regions: vec![None],
            ..Self::default()
        }
    }

    pub fn read(&mut self, line: &str) {
        let line = &line.replace("\\n", "\n");
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        match (word, rest.split_once(" : ")) {
            ("var", _) => self.attributes.push(Attribute::parse(rest)),
            ("language", _) => self.language = Some(rest.to_owned()),
            ("note", Some(("machine", text))) => self.notes += &format!("{text}\n"),
            ("in", Some(("machine", members))) => self.add_region(None, members),
            (
                "in" | "points" | "sub" | "on" | "entry" | "exit" | "do" | "defer" | "invariant"
                | "note" | "at",
                Some((vertex, value)),
            ) => self.set(word, vertex, value),
            _ => self.chain(&format!(" {line}")),
        }
    }

    fn set(&mut self, word: &str, key: &str, value: &str) {
        let at = self.vertex(key);
        let vertex = &mut self.vertices[at];
        match word {
            "entry" => vertex.behaviours.push(("entry", value.to_owned())),
            "exit" => vertex.behaviours.push(("exit", value.to_owned())),
            "do" => vertex.behaviours.push(("doActivity", value.to_owned())),
            "defer" => vertex.defers.extend(listed(value)),
            "invariant" => vertex.invariant = Some(value.to_owned()),
            "note" => vertex.notes += &format!("{value}\n"),
            "sub" => vertex.submachine = Some(value.to_owned()),
            "at" => vertex.cell = value.split(' ').map(|number| number.parse().unwrap()).collect(),
            "on" => self.transitions.push(Transition::new(Some("internal"), at, at, value)),
            "in" => self.add_region(Some(at), value),
            _ => value.split(" | ").for_each(|point| {
                let point = self.vertex(point);
                self.vertices[point].border = Some(at);
            }),
        }
    }

    fn add_region(&mut self, owner: Option<usize>, members: &str) {
        self.regions.push(owner);
        for member in members.split(" | ") {
            let member = self.vertex(member);
            self.vertices[member].region = self.regions.len() - 1;
        }
    }

    /// A chain that starts with an arrow goes on from the one before.
    fn chain(&mut self, mut line: &str) {
        let mut pending = None;
        loop {
            let next = arrow(line);
            let key = next.map_or(line, |(before, ..)| before).trim();
            let vertex = if key.is_empty() { self.last } else { self.vertex(key) };
            if let Some((kind, label)) = pending {
                self.transitions.push(Transition::new(kind, self.last, vertex, label));
            }
            self.last = vertex;
            let Some((_, kind, label, rest)) = next else { return };
            (pending, line) = (Some((kind, label)), rest);
        }
    }

    fn vertex(&mut self, key: &str) -> usize {
        if let Some(&known) = self.keys.get(key) {
            return known;
        }
        let text = key.rsplit_once(" @").map_or(key, |(text, _)| text);
        let prefixed = PREFIXED
            .iter()
            .find_map(|(prefix, kind)| Some((*kind, text.strip_prefix(prefix)?.trim())));
        let (kind, name) = match text {
            "start" => ("initial", ""),
            "end" => ("final", ""),
            "kill" => ("terminate", ""),
            "H" => ("shallowHistory", ""),
            "H*" => ("deepHistory", ""),
            _ => prefixed.unwrap_or(("state", text)),
        };
        let id = format!("{}_V{}", self.id, self.vertices.len() + 1);
        self.vertices.push(Vertex { id, kind, name: name.to_owned(), ..Vertex::default() });
        self.keys.insert(key.to_owned(), self.vertices.len() - 1);
        self.vertices.len() - 1
    }
}
