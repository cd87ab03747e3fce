//! The picture of a state machine.

use super::detours::Obstacles;
use super::labels::Taken;
use super::nesting::{LOOP, Needs, Nesting, lineage};
use super::route::{border, route};
use super::shapes::{Canvas, LINE, Shape, Wrapped};
use crate::base::text::{joined, one_line, shortened};
use crate::base::{Id, Table};
use crate::logic::Map;
use crate::model::machine::*;
use crate::model::{Bounds, Point};
use crate::report::machines::{kind_name, label, texts, trigger};

/// The widest that a label is drawn, and a line in a state that the file has not sized.
const LABEL: i32 = 150;
const STATE: i32 = 220;
/// The height of a state's name.
const HEAD: i32 = LINE + 9;

/// The ids of its vertices and transitions, in the order of their numbers.
pub fn ids(machine: &Machine) -> impl Iterator<Item = &str> {
    let vertices = machine.vertices.rows().map(|vertex| vertex.id.as_str());
    vertices.chain(machine.transitions.rows().map(|transition| transition.id.as_str()))
}

/// A vertex's shape, and its size unless that depends on its text.
fn shape(kind: &VertexKind) -> (Shape, Option<(i32, i32)>) {
    let (shape, side) = match kind {
        VertexKind::State => return (Shape::Rounded, None),
        VertexKind::Missing | VertexKind::Other(_) => return (Shape::Square, None),
        VertexKind::Bar => return (Shape::Bar, Some((90, 6))),
        VertexKind::Initial => (Shape::Dot, 16),
        VertexKind::Junction => (Shape::Dot, 10),
        VertexKind::Final => (Shape::Bullseye, 20),
        VertexKind::Choice => (Shape::Diamond, 26),
        VertexKind::ShallowHistory => (Shape::Circle("H"), 22),
        VertexKind::DeepHistory => (Shape::Circle("H*"), 22),
        VertexKind::EntryPoint => (Shape::Circle(""), 14),
        VertexKind::ExitPoint => (Shape::CrossedCircle, 14),
        VertexKind::Terminate => (Shape::Cross, 22),
    };
    (shape, Some((side, side)))
}

fn title(vertex: &Vertex) -> String {
    let inner = vertex.reference.as_ref().filter(|_| vertex.kind == VertexKind::State);
    one_line(
        &inner.map_or(vertex.name.clone(), |inner| format!("{} : {}", vertex.name, inner.name)),
    )
}

/// A line under a state's name, with the internal transition that it is.
type Line = (String, Option<TransitionIndex>);

fn lines(machine: &Machine) -> Table<VertexIndex, Vec<Line>> {
    let own = |vertex: &Vertex| {
        let behaviours = texts(vertex).map(|(word, text)| match word {
            "invariant" => format!("[{}]", text.text.trim()),
            _ => format!("{word} / {}", text.text),
        });
        let deferred = vertex.defers.iter().map(|event| format!("{} / defer", trigger(event)));
        behaviours.chain(deferred).map(|line| (line, None)).collect()
    };
    let mut lines: Table<VertexIndex, Vec<Line>> = machine.vertices.rows().map(own).collect();
    for (id, transition) in machine.transitions.iter() {
        if transition.kind == TransitionKind::Internal {
            lines[transition.source].push((label(machine, transition, usize::MAX), Some(id)));
        }
    }
    lines
}

fn needed(vertex: &Vertex, lines: &[Line], is_composite: bool) -> (i32, i32) {
    shape(&vertex.kind).1.unwrap_or_else(|| {
        let name = title(vertex);
        let texts = lines.iter().map(|(line, _)| line).chain([&name]);
        let widest = texts.map(|text| Wrapped::clipped(text, STATE).size().0).max().unwrap_or(0);
        let below = match lines.len() as i32 {
            0 if is_composite => 0,
            0 => 12,
            count => count * LINE + 6,
        };
        ((widest * 11 / 10 + 20).max(70), HEAD + below)
    })
}

pub fn draw(machine: &Machine, first: usize) -> Canvas {
    let lines = lines(machine);
    let labels: Table<TransitionIndex, Wrapped> = machine
        .transitions
        .rows()
        .map(|own| Wrapped::new(&label(machine, own, 50), LABEL))
        .collect();
    let mut is_composite = Table::filled(machine.vertices.len(), false);
    for vertex in machine.vertices.rows() {
        if let Place::In(region) = vertex.place {
            machine.regions[region].owner.into_iter().for_each(|own| is_composite[own] = true);
        }
    }
    let need = |(id, vertex)| needed(vertex, &lines[id], is_composite[id]);
    let caption = |vertex: &Vertex| match vertex.kind {
        VertexKind::Choice => Wrapped::new(&vertex.name, 130).size().0,
        _ => 0,
    };
    let needs = Needs {
        vertices: machine.vertices.iter().map(need).collect(),
        captions: machine.vertices.rows().map(caption).collect(),
        labels: labels.rows().map(Wrapped::size).collect(),
    };
    let nesting = Nesting::of(machine, &needs);
    let mut picture =
        Picture { machine, nesting, first, canvas: Canvas::default(), taken: Taken::default() };
    picture.frames();
    let mut order: Vec<VertexIndex> = machine.vertices.ids().collect();
    order.sort_by_cached_key(|&id| lineage(machine, id).count());
    for id in order {
        picture.vertex(id, &lines[id]);
    }
    picture.transitions(&labels);
    picture.canvas
}

struct Picture<'a> {
    machine: &'a Machine,
    nesting: Nesting<'a>,
    /// The number of its first element.
    first: usize,
    canvas: Canvas,
    taken: Taken,
}

impl Picture<'_> {
    fn number(&self, transition: TransitionIndex) -> usize {
        self.first + self.machine.vertices.len() + transition.index()
    }

    fn frames(&mut self) {
        self.regions(None);
        for (owner, bounds) in self.nesting.frames.clone() {
            let name = owner.map(|own| format!("inside {}", self.machine.vertices[own].name));
            self.canvas.frame(bounds, "partition", &name.unwrap_or_default());
            owner.into_iter().for_each(|own| self.regions(Some(own)));
        }
    }

    fn regions(&mut self, owner: Option<VertexIndex>) {
        let regions = self.nesting.regions_of(owner);
        for &region in regions.iter().filter(|_| regions.len() > 1) {
            if let Some(bounds) = self.nesting.regions[region] {
                self.canvas.frame(bounds, "region", &self.machine.regions[region].name);
            }
        }
    }

    fn vertex(&mut self, id: VertexIndex, lines: &[Line]) {
        let (vertex, bounds) = (&self.machine.vertices[id], self.nesting.vertices[id]);
        let (number, (shape, size), name) =
            (self.first + id.index(), shape(&vertex.kind), title(vertex));
        let kind = kind_name(self.machine, id).replace('_', " ");
        let about = [format!("{kind} {name}").trim_end().to_owned()].into_iter();
        let about = joined(about.chain(lines.iter().map(|(line, _)| shortened(line, 400))), "\n");
        if size.is_some() {
            // Tools make up the names of the other kinds.
            let is_named = matches!(
                vertex.kind,
                VertexKind::Choice | VertexKind::EntryPoint | VertexKind::ExitPoint
            );
            let name = Some(name.as_str()).filter(|_| is_named);
            self.canvas.node(number, shape, bounds, name, &about);
            return self.taken.add(bounds);
        }
        let is_apart = self.nesting.frames.iter().any(|(owner, _)| *owner == Some(id));
        let is_open = !is_apart && !self.nesting.regions_of(Some(id)).is_empty();
        let (Point { x: left, y: top }, (width, height)) = (bounds.top_left, bounds.size());
        self.canvas.open(
            if is_open { "node state open" } else { "node state" },
            Some(number),
            &about,
        );
        self.canvas.outline(shape, bounds);
        let (name, mut y) = (Wrapped::new(&name, width - 8), top + HEAD / 2);
        let is_plain = lines.is_empty() && !is_open;
        y = if is_plain { bounds.centre().y } else { y + (name.size().1 - LINE) / 2 };
        self.canvas.open("name", None, "");
        self.canvas.write(&name, Point { x: bounds.centre().x, y }, 0);
        self.canvas.close();
        y = top + HEAD + name.size().1 - LINE;
        if !is_plain && y < top + height {
            self.canvas.line("rule", &[Point { x: left, y }, Point { x: left + width, y }]);
        }
        self.canvas.close();
        // What a small state cannot hold is still in its tooltip.
        for (line, transition) in lines.iter().take(((top + height - y) / LINE).max(0) as usize) {
            let number = transition.map(|own| self.number(own));
            self.canvas.open("flow", number, &shortened(line, 400));
            let line = Wrapped::clipped(line, (width - 10).min(2 * STATE));
            self.canvas.write(&line, Point { x: left + 6, y: y + 3 + LINE / 2 }, 1);
            self.canvas.close();
            y += LINE;
        }
        self.taken.add(if is_open { Bounds::sized(left, top, width, y - top) } else { bounds });
        if is_open {
            self.regions(Some(id));
        }
    }

    fn transitions(&mut self, labels: &Table<TransitionIndex, Wrapped>) {
        let machine = self.machine;
        let drawn =
            || machine.transitions.iter().filter(|own| own.1.kind != TransitionKind::Internal);
        let pair = |own: &Transition| (own.source.min(own.target), own.source.max(own.target));
        let mut straight: Map<_, Vec<TransitionIndex>> = Map::default();
        for (id, transition) in drawn().filter(|(id, _)| self.nesting.bends[*id].is_empty()) {
            straight.entry(pair(transition)).or_default().push(id);
        }
        let mut obstacles = Obstacles::default();
        self.nesting.vertices.rows().for_each(|&bounds| obstacles.add(bounds));
        for (middle, label) in self.nesting.labels.rows().zip(labels.rows()) {
            middle.iter().for_each(|&middle| obstacles.add(Bounds::centred(middle, label.size())));
        }
        let routed = |(id, transition): (TransitionIndex, &Transition)| {
            let fellows = straight.get(&pair(transition)).map_or(&[][..], Vec::as_slice);
            let rank =
                fellows.binary_search(&id).map_or(0, |at| 2 * at as i32 + 1 - fellows.len() as i32);
            (id, self.route(id, rank, &mut obstacles))
        };
        let routes: Vec<_> = drawn().map(routed).collect();
        routes.iter().for_each(|(_, route)| self.taken.add_line(route));
        for (id, route) in routes {
            let about = shortened(&label(machine, &machine.transitions[id], usize::MAX), 600);
            self.canvas.open("flow", Some(self.number(id)), &about);
            self.canvas.arrow(&route);
            let size = labels[id].size();
            if size.0 > 0 {
                let reserved = self.nesting.labels[id];
                let middle = reserved.unwrap_or_else(|| self.taken.along(&route, size));
                if reserved.is_some() {
                    self.canvas.rectangle(Bounds::centred(middle, size), 0);
                }
                self.canvas.write(&labels[id], middle, 0);
            }
            self.canvas.close();
        }
    }

    /// Straight transitions between the same two vertices keep apart by their `rank` around zero.
    fn route(&self, id: TransitionIndex, rank: i32, obstacles: &mut Obstacles) -> Vec<Point> {
        let Transition { source, target, .. } = self.machine.transitions[id];
        let ends @ [from, to] = [source, target]
            .map(|end| (self.nesting.vertices[end], shape(&self.machine.vertices[end].kind).0));
        let (bends, start, end) = (&self.nesting.bends[id], from.0.centre(), to.0.centre());
        if !bends.is_empty() {
            return obstacles.route(ends, bends, false, self.nesting.labels[id]);
        }
        if source == target {
            let (x, y) = (from.0.bottom_right.x + LOOP, start.y + 10 * rank);
            return route(ends, &[Point { x, y: y - 7 }, Point { x, y: y + 7 }], false);
        }
        // Between a state and what it holds, the way is to its nearer side.
        let side = |outer: Bounds, inner: Point| {
            let (left, right) = (outer.top_left.x, outer.bottom_right.x);
            let x = if inner.x - left < right - inner.x { left } else { right };
            Point { x, y: inner.y + 5 * rank }
        };
        if from.0.contains(end) && from.0.size() > to.0.size() {
            let first = side(from.0, end);
            return vec![first, border(to, first, true)];
        } else if to.0.contains(start) {
            let last = side(to.0, start);
            return vec![border(from, last, true), last];
        }
        let (dx, dy) = (f64::from(end.x - start.x), f64::from(end.y - start.y));
        let aside =
            f64::from(if source < target { rank } else { -rank }) * 12.0 / dx.hypot(dy).max(1.0);
        match obstacles.route(ends, &[], false, None).as_slice() {
            [first, last] if rank != 0 => {
                let x = first.x.midpoint(last.x) + (dy * aside) as i32;
                route(
                    ends,
                    &[Point { x, y: first.y.midpoint(last.y) - (dx * aside) as i32 }],
                    false,
                )
            }
            straight => straight.to_vec(),
        }
    }
}
