//! Where states and transitions are drawn: as in the file, or region by region in layers.

use petgraph::graph::DiGraph;

use super::layers::{Bands, GAP, Layers, MOST_ORDERED, Spot, distances, rows};
use super::layout::{is_near, usable};
use super::shapes::around;
use crate::base::{Table, deep};
use crate::logic::Map;
use crate::model::machine::*;
use crate::model::{Bounds, EdgeIndex, NodeIndex, Point};

type Size = (i32, i32);

/// Around the content of a region.
const PAD: i32 = 16;
/// How far a transition from a state to itself stands out.
pub const LOOP: i32 = 24;

/// The room that the texts of a machine need.
pub struct Needs {
    /// For a composite state, only that of its name and behaviours.
    pub vertices: Table<VertexIndex, Size>,
    /// The width of a name that stands left of its vertex.
    pub captions: Table<VertexIndex, i32>,
    pub labels: Table<TransitionIndex, Size>,
}

pub struct Nesting<'a> {
    machine: &'a Machine,
    needs: &'a Needs,
    members: Table<RegionIndex, Vec<VertexIndex>>,
    /// The regions that are not empty, and the points, of each state and of the machine.
    parts: Map<Option<VertexIndex>, (Vec<RegionIndex>, Vec<VertexIndex>)>,
    /// The transitions between the members of each region, or between what those contain.
    links: Table<RegionIndex, Vec<(TransitionIndex, [VertexIndex; 2])>>,
    pub vertices: Table<VertexIndex, Bounds>,
    pub regions: Table<RegionIndex, Option<Bounds>>,
    pub bends: Table<TransitionIndex, Vec<Point>>,
    /// The middle of each label that has room of its own.
    pub labels: Table<TransitionIndex, Option<Point>>,
    /// The frames of the machine, and of the states whose inside is drawn apart from them.
    pub frames: Vec<(Option<VertexIndex>, Bounds)>,
}

impl Bounds {
    pub(super) fn size(&self) -> Size {
        (self.bottom_right.x - self.top_left.x, self.bottom_right.y - self.top_left.y)
    }

    pub(super) fn centred(Point { x, y }: Point, (width, height): Size) -> Self {
        Self::sized(x - width / 2, y - height / 2, width, height)
    }
}

/// The state that `vertex` lies in or on.
pub fn parent(machine: &Machine, vertex: VertexIndex) -> Option<VertexIndex> {
    match machine.vertices[vertex].place {
        Place::In(region) => machine.regions[region].owner,
        Place::On(state) => state,
    }
}

/// `vertex` and the states around it, from the inside out.
pub fn lineage(machine: &Machine, vertex: VertexIndex) -> impl Iterator<Item = VertexIndex> {
    std::iter::successors(Some(vertex), |&own| parent(machine, own)).take(machine.vertices.len())
}

/// The innermost region that holds both ends of `transition`, and its members that are or hold them.
fn home(machine: &Machine, transition: &Transition) -> Option<(RegionIndex, [VertexIndex; 2])> {
    let held = |end| {
        lineage(machine, end).filter_map(|own| match machine.vertices[own].place {
            Place::In(region) => Some((region, own)),
            Place::On(_) => None,
        })
    };
    held(transition.source).find_map(|(region, source)| {
        Some((region, [source, held(transition.target).find(|own| own.0 == region)?.1]))
    })
}

impl<'a> Nesting<'a> {
    pub fn of(machine: &'a Machine, needs: &'a Needs) -> Self {
        let (regions, transitions) = (machine.regions.len(), machine.transitions.len());
        let mut this = Self {
            machine,
            needs,
            members: Table::filled(regions, Vec::new()),
            parts: Map::default(),
            links: Table::filled(regions, Vec::new()),
            vertices: Table::filled(machine.vertices.len(), Bounds::default()),
            regions: Table::filled(regions, None),
            bends: Table::filled(transitions, Vec::new()),
            labels: Table::filled(transitions, None),
            frames: Vec::new(),
        };
        for (id, vertex) in machine.vertices.iter() {
            match vertex.place {
                Place::In(region) => this.members[region].push(id),
                Place::On(state) => this.parts.entry(state).or_default().1.push(id),
            }
        }
        for (id, region) in machine.regions.iter().filter(|(id, _)| !this.members[*id].is_empty()) {
            this.parts.entry(region.owner).or_default().0.push(id);
        }
        for (id, transition) in machine.transitions.iter() {
            let is_drawn = transition.kind != TransitionKind::Internal;
            if let Some((region, ends)) = home(machine, transition).filter(|_| is_drawn) {
                this.links[region].push((id, ends));
            }
        }
        this.arrange();
        this
    }

    pub fn regions_of(&self, owner: Option<VertexIndex>) -> Vec<RegionIndex> {
        self.parts.get(&owner).map(|(regions, _)| regions.clone()).unwrap_or_default()
    }

    fn points_of(&self, owner: Option<VertexIndex>) -> Vec<VertexIndex> {
        self.parts.get(&owner).map(|(_, points)| points.clone()).unwrap_or_default()
    }

    fn children(&self, owner: Option<VertexIndex>) -> Vec<VertexIndex> {
        self.regions_of(owner).into_iter().flat_map(|own| self.members[own].clone()).collect()
    }

    fn drawn(&self, vertex: VertexIndex) -> Option<Bounds> {
        usable(self.machine.vertices[vertex].bounds)
    }

    /// The machine first, and under it each inside that has a diagram of its own, or none.
    fn arrange(&mut self) {
        let (mut waiting, mut top) = (std::collections::VecDeque::from([None]), 0);
        while let Some(owner) = waiting.pop_front() {
            let children = self.children(owner);
            let placed = children.iter().filter(|&&own| self.drawn(own).is_some()).count();
            let is_drawn = 2 * placed > children.len();
            let frame = if is_drawn {
                let extent = self.as_drawn(owner, &mut waiting);
                around(extent.into_iter(), PAD + 10).unwrap_or_default()
            } else {
                let (width, height) = self.in_layers(owner, (0, PAD));
                Bounds::sized(0, 0, width, height)
            };
            let by = (-frame.top_left.x, top - frame.top_left.y);
            self.shift_inside(owner, by, &waiting.iter().copied().collect::<Vec<_>>());
            let frame = Bounds::sized(0, top, frame.size().0, frame.size().1);
            if owner.is_none() {
                self.place_points(None, frame, is_drawn.then_some(by));
            }
            if owner.is_some() || !self.points_of(None).is_empty() {
                self.frames.push((owner, frame));
            }
            top = frame.bottom_right.y + 2 * GAP;
        }
    }

    /// Puts the inside of `owner` where the file has it, and gives what it covers. The states whose
    /// inside does not lie in them join those that are drawn `apart`.
    fn as_drawn(
        &mut self,
        owner: Option<VertexIndex>,
        apart: &mut std::collections::VecDeque<Option<VertexIndex>>,
    ) -> Option<Bounds> {
        let children = self.children(owner);
        let known = around(children.iter().filter_map(|&own| self.drawn(own)), 0)?;
        let mut stray = Point { x: known.bottom_right.x + 2 * GAP, y: known.top_left.y };
        for &child in &children {
            let bounds = self.drawn(child).unwrap_or_else(|| {
                let (width, height) = self.needs.vertices[child];
                stray.y += height + 2 * GAP;
                Bounds::sized(stray.x, stray.y - height - 2 * GAP, width, height)
            });
            self.vertices[child] = bounds;
            self.place_points(Some(child), bounds, Some((0, 0)));
            let inner = self.children(Some(child));
            let lies_in = |own: &&VertexIndex| {
                self.drawn(**own).is_some_and(|own| bounds.contains(own.centre()))
            };
            if 2 * inner.iter().filter(lies_in).count() > inner.len() {
                deep(|| self.as_drawn(Some(child), apart));
            } else if !inner.is_empty() {
                apart.push_back(Some(child));
            }
        }
        let mut covered: Vec<Bounds> = children.iter().map(|&own| self.vertices[own]).collect();
        for region in self.regions_of(owner) {
            let members = self.members[region].iter().map(|&own| self.vertices[own]);
            let members = around(members, PAD / 2);
            let holds_them = |own: &Bounds| members.is_some_and(|all| own.contains(all.centre()));
            self.regions[region] =
                usable(self.machine.regions[region].bounds).filter(holds_them).or(members);
            for &(id, _) in &self.links[region] {
                let bends = self.machine.transitions[id].bends.iter().copied().filter(is_near);
                self.bends[id] = bends.collect();
                covered.extend(self.bends[id].iter().map(|&bend| Bounds::centred(bend, (0, 0))));
            }
        }
        around(covered.into_iter(), 0)
    }

    /// Entry points go on the top of `border` and exit points on its bottom, unless the file has
    /// placed them and all that it placed has only `moved`.
    fn place_points(&mut self, owner: Option<VertexIndex>, border: Bounds, moved: Option<Size>) {
        let is_exit = |own: &VertexIndex| self.machine.vertices[*own].kind == VertexKind::ExitPoint;
        let (exits, entries): (Vec<_>, Vec<_>) =
            self.points_of(owner).into_iter().partition(is_exit);
        for (points, y) in [(entries, border.top_left.y), (exits, border.bottom_right.y)] {
            let pitch = border.size().0 / (points.len() as i32 + 1);
            for (point, count) in points.into_iter().zip(1..) {
                let centre = Point { x: border.top_left.x + count * pitch, y };
                self.vertices[point] = match self.drawn(point).zip(moved) {
                    Some((bounds, by)) => shifted(bounds, by),
                    None => Bounds::centred(centre, self.needs.vertices[point]),
                };
            }
        }
    }

    /// Lays the regions of `owner` side by side under its `head`, from the origin. Gives the whole size.
    fn in_layers(&mut self, owner: Option<VertexIndex>, head: Size) -> Size {
        let regions = self.regions_of(owner);
        let sizes: Vec<Size> = regions.iter().map(|&own| deep(|| self.region(own))).collect();
        let width = sizes.iter().map(|size| size.0).sum::<i32>();
        let height = sizes.iter().map(|size| size.1).max().unwrap_or(0);
        let (mut left, spare) = (0, (head.0 - width).max(0) / regions.len().max(1) as i32);
        for (region, (own, _)) in regions.into_iter().zip(sizes) {
            self.shift(region, (left + spare / 2, head.1), &[]);
            self.regions[region] = Some(Bounds::sized(left, head.1, own + spare, height));
            left += own + spare;
        }
        (width.max(head.0), head.1 + height)
    }

    /// The size of `vertex`, with its inside laid out from the origin.
    fn sized(&mut self, vertex: VertexIndex) -> Size {
        let (width, height) = self.needs.vertices[vertex];
        let width = width.max(50 * self.points_of(Some(vertex)).len() as i32);
        self.in_layers(Some(vertex), (width, height))
    }

    /// Lays `region` out from the origin, with a row for labels between each two rows of members.
    fn region(&mut self, region: RegionIndex) -> Size {
        let (machine, needs, labels) = (self.machine, self.needs, &self.needs.labels);
        let members: Table<NodeIndex, VertexIndex> = self.members[region].iter().copied().collect();
        let sizes: Table<NodeIndex, Size> = members.rows().map(|&own| self.sized(own)).collect();
        let nodes: Map<VertexIndex, NodeIndex> =
            members.iter().map(|(at, own)| (*own, at)).collect();
        let mut graph = DiGraph::<(), ()>::new();
        for _ in members.ids() {
            graph.add_node(());
        }
        let mut links = Table::<EdgeIndex, TransitionIndex>::default();
        let mut loops = Table::<NodeIndex, Vec<TransitionIndex>>::filled(members.len(), Vec::new());
        // The graph gives a node's flows in reverse.
        for (id, ends) in self.links[region].iter().rev() {
            let [Some(&from), Some(&to)] = ends.map(|end| nodes.get(&end)) else { continue };
            if from != to {
                graph.add_edge(from, to, ());
                links.push(*id);
            } else if machine.transitions[*id].source == machine.transitions[*id].target {
                loops[from].insert(0, *id);
            }
        }
        let stack = |node: NodeIndex| loops[node].iter().map(|&id| labels[id].1 + 8).sum::<i32>();
        let beside = |node: NodeIndex| loops[node].iter().map(|&id| LOOP + 8 + labels[id].0).max();
        let is_initial =
            |&at: &NodeIndex| machine.vertices[members[at]].kind == VertexKind::Initial;
        let rows = spaced_rows(&graph, members.ids().filter(is_initial).collect());
        let label_row = |link: EdgeIndex| {
            graph.edge_endpoints(link).map_or(0, |(from, to)| rows[from].midpoint(rows[to]) | 1)
        };
        let room =
            |link, row| if row == label_row(link) { labels[links[link]].0.max(4) } else { 4 };
        let caption = |node| needs.captions[members[node]];
        let width = |node| sizes[node].0 + 2 * beside(node).unwrap_or(0).max(caption(node));
        let layers = Layers::of(&graph, &rows, |node| Some(width(node)), room);

        let tall = members.ids().map(|node| (rows[node], sizes[node].1.max(stack(node))));
        let bands =
            Bands::of(tall.chain(links.iter().map(|(at, id)| (label_row(at), labels[*id].1))));
        let mut covered = Vec::new();
        for (node, &member) in members.iter() {
            let centre = bands.middle(layers.nodes[node]);
            let (width, height) = (sizes[node].0, sizes[node].1.max(stack(node)));
            let bounds = Bounds::centred(centre, (width, height));
            self.vertices[member] = bounds;
            self.shift_inside(Some(member), (bounds.top_left.x, bounds.top_left.y), &[]);
            self.place_points(Some(member), bounds, None);
            let (x, mut y) = (bounds.bottom_right.x + LOOP, centre.y - stack(node) / 2);
            for &id in &loops[node] {
                let (width, height) = labels[id];
                self.bends[id] = vec![Point { x, y: y + 3 }, Point { x, y: y + height + 5 }];
                self.labels[id] = Some(Point { x: x + 6 + width / 2, y: y + 4 + height / 2 });
                y += height + 8;
            }
            covered.push(Bounds::sized(
                bounds.top_left.x - caption(node),
                bounds.top_left.y,
                caption(node) + width + beside(node).unwrap_or(0),
                height,
            ));
        }
        for (link, &id) in links.iter() {
            let Some((from, to)) = graph.edge_endpoints(link) else { continue };
            let goes_down = rows[from] < rows[to];
            let via = &layers.via[link];
            // A line leaves the row of its end first, where it could otherwise cross a neighbour.
            let clear = |node: NodeIndex, end: usize, next: Option<&Spot>| {
                let (spot, half) = (layers.nodes[node], sizes[node].0 / 3);
                let x = next?.x.clamp(spot.x - half, spot.x + half);
                let is_far = half > 20 && (next?.x - x).abs() > 2 * half;
                let points = bands.through(Spot { x, ..spot }, goes_down);
                points
                    .get(end)
                    .copied()
                    .filter(|_| is_far || bands.height(spot.row) > sizes[node].1 + 3 * GAP)
            };
            let passed = via.iter().flat_map(|&spot| bands.through(spot, goes_down));
            let bends = clear(from, 1, via.first()).into_iter().chain(passed);
            self.bends[id] = bends.chain(clear(to, 0, via.last())).collect();
            let spot = via.iter().find(|spot| spot.row == label_row(link));
            self.labels[id] = spot.map(|&spot| bands.middle(spot));
            if let Some(middle) = self.labels[id].filter(|_| rows[from] == rows[to]) {
                let below = |node: NodeIndex| {
                    let (spot, half) = (layers.nodes[node], sizes[node].0 / 3);
                    let x = middle.x.clamp(spot.x - half, spot.x + half);
                    bands.through(Spot { x, ..spot }, true)[1]
                };
                self.bends[id] = vec![below(from), middle, below(to)];
            }
            covered.extend(self.labels[id].map(|middle| Bounds::centred(middle, labels[id])));
            covered.extend(self.bends[id].iter().map(|&bend| Bounds::centred(bend, (0, 0))));
        }
        let extent = around(covered.into_iter(), PAD).unwrap_or_default();
        self.shift(region, (-extent.top_left.x, -extent.top_left.y), &[]);
        extent.size()
    }

    fn shift_inside(
        &mut self,
        owner: Option<VertexIndex>,
        by: Size,
        apart: &[Option<VertexIndex>],
    ) {
        self.regions_of(owner).into_iter().for_each(|own| deep(|| self.shift(own, by, apart)));
    }

    /// Moves all that `region` holds, but for the insides that are drawn `apart`.
    fn shift(&mut self, region: RegionIndex, by: Size, apart: &[Option<VertexIndex>]) {
        self.regions[region] = self.regions[region].map(|bounds| shifted(bounds, by));
        for &(id, _) in &self.links[region] {
            for point in self.bends[id].iter_mut().chain(&mut self.labels[id]) {
                *point = Point { x: point.x + by.0, y: point.y + by.1 };
            }
        }
        for member in self.members[region].clone() {
            for vertex in self.points_of(Some(member)).into_iter().chain([member]) {
                self.vertices[vertex] = shifted(self.vertices[vertex], by);
            }
            if !apart.contains(&Some(member)) {
                self.shift_inside(Some(member), by, apart);
            }
        }
    }
}

/// An even row for each node. They follow the longest ways, unless that needs too many bends.
fn spaced_rows(graph: &DiGraph<(), ()>, initial: Vec<NodeIndex>) -> Table<NodeIndex, i32> {
    let starts = || initial.iter().copied().chain(graph.node_indices());
    let mut rows = rows(graph, starts());
    let spans = graph.raw_edges().iter().map(|own| rows[own.source()].abs_diff(rows[own.target()]));
    if spans.map(|span| 2 * span as usize).sum::<usize>() > MOST_ORDERED {
        rows = distances(graph, starts());
    }
    rows.rows().map(|row| 2 * row).collect()
}

fn shifted(bounds: Bounds, (dx, dy): Size) -> Bounds {
    Bounds::sized(bounds.top_left.x + dx, bounds.top_left.y + dy, bounds.size().0, bounds.size().1)
}
