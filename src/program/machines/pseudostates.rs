//! Turns points and bars into junctions, forks and joins, and refuses what UML gives no meaning.

use petgraph::graphmap::DiGraphMap;

use super::chart::*;
use super::outline::Outline;
use crate::base::Table;
use crate::logic::Set;
use crate::model::machine::VertexKind as Drawn;

/// The segments that end on each vertex, and those that leave it.
pub struct Ends {
    pub into: Table<VertexId, Vec<SegmentId>>,
    pub from: Table<VertexId, Vec<SegmentId>>,
}

impl Ends {
    pub fn of(chart: &Chart) -> Self {
        let none = || Table::filled(chart.vertices.len(), Vec::new());
        let mut ends = Self { into: none(), from: none() };
        for (at, segment) in chart.segments.iter() {
            ends.from[segment.source].push(at);
            segment.target.into_iter().for_each(|target| ends.into[target].push(at));
        }
        ends
    }
}

impl Outline<'_> {
    pub(super) fn settle_pseudostates(&mut self) {
        let ends = Ends::of(&self.chart);
        for (point, state) in self.points.clone() {
            match state {
                Some(state) => self.place_point(point, state, &ends),
                None => self.place_outer_point(point, &ends),
            }
        }
        let ends = Ends::of(&self.chart);
        self.enclose_branches(&ends);
        for vertex in ends.from.ids() {
            self.settle(vertex, &ends.into[vertex], &ends.from[vertex]);
        }
        self.review_segments();
        self.require_start();
    }

    /// The region of `state` in which `vertex` lies, however deep.
    fn region_under(&self, state: VertexId, vertex: VertexId) -> Option<RegionId> {
        self.regions_around(vertex).find(|&region| self.chart.regions[region].owner == Some(state))
    }

    fn regions_around(&self, vertex: VertexId) -> impl Iterator<Item = RegionId> {
        self.around(vertex).map(|outer| self.chart.vertices[outer].region)
    }

    /// Whether `a` and `b` lie in different regions of one state, or of the machine.
    fn are_orthogonal(&self, a: VertexId, b: VertexId) -> bool {
        let owner = |region: RegionId| self.chart.regions[region].owner;
        self.regions_around(a).any(|own| {
            self.regions_around(b).any(|other| own != other && owner(own) == owner(other))
        })
    }

    /// A pseudostate that was not drawn, and that serves `vertex`.
    pub(super) fn add_beside(
        &mut self,
        vertex: VertexId,
        kind: VertexKind,
        region: RegionId,
    ) -> VertexId {
        self.vertices.push(self.vertices[vertex]);
        self.chart.vertices.push(Vertex::new(kind, region, None))
    }

    fn link(&mut self, source: VertexId, target: VertexId) {
        self.chart.segments.push(Segment::new(source, Some(target), None));
        self.transitions.push(None);
    }

    /// Puts a new pseudostate between `vertex` and the `segments` that leave it.
    fn insert_after(
        &mut self,
        vertex: VertexId,
        segments: &[SegmentId],
        kind: VertexKind,
        region: RegionId,
    ) -> VertexId {
        let added = self.add_beside(vertex, kind, region);
        segments.iter().for_each(|&segment| self.chart.segments[segment].source = added);
        self.link(vertex, added);
        added
    }

    fn is_triggered(&self, segment: SegmentId) -> bool {
        self.transitions[segment].is_some_and(|(_, drawn)| !drawn.triggers.is_empty())
    }

    /// Nothing is around the machine, so to reach its exit point is to end.
    fn place_outer_point(&mut self, point: VertexId, ends: &Ends) {
        let is_entry = self.vertices[point].1.kind == Drawn::EntryPoint;
        let targets = ends.from[point].iter().filter_map(|&out| self.chart.segments[out].target);
        let sources = ends.into[point].iter().map(|&into| self.chart.segments[into].source);
        let outermost = |end| self.regions_around(end).last();
        let region = targets.chain(sources).next().and_then(outermost);
        let regions = self.chart.regions.rows().filter(|region| region.owner.is_none()).count();
        let vertex = &mut self.chart.vertices[point];
        vertex.region = region.unwrap_or(vertex.region);
        if !is_entry && !ends.into[point].is_empty() {
            vertex.kind = VertexKind::Final;
            if regions > 1 {
                let predicate = "leaves a machine with several regions, which nothing is around";
                self.refuse(point, predicate, "draw a final state in each region");
            }
        }
    }

    fn place_point(&mut self, point: VertexId, state: VertexId, ends: &Ends) {
        let is_entry = self.vertices[point].1.kind == Drawn::EntryPoint;
        // A transition with a trigger leaves the state itself, wherever on the border it starts.
        let (triggered, from): (Vec<SegmentId>, Vec<SegmentId>) =
            ends.from[point].iter().partition(|&&out| self.is_triggered(out));
        for out in triggered {
            let segment = &mut self.chart.segments[out];
            (segment.source, segment.is_local) = (state, is_entry);
        }
        let into = &ends.into[point];
        if is_entry && from.is_empty() {
            return into.iter().for_each(|&into| self.chart.segments[into].target = Some(state));
        }
        let far_end = |this: &Self, segment: SegmentId| {
            let Segment { source, target, .. } = this.chart.segments[segment];
            if source == point { target.unwrap_or(point) } else { source }
        };
        let (inner, outer) = if is_entry { (&from, into) } else { (into, &from) };
        let mut regions = Vec::new();
        for &segment in inner {
            let end = far_end(self, segment);
            let is_on_border = self.points.contains(&(end, Some(state)));
            match self.region_under(state, end) {
                Some(region) => regions.push(region),
                None if is_on_border => {}
                None if end == state && !is_entry => self.chart.segments[segment].is_local = true,
                None => {
                    let predicate = match is_entry {
                        true => "has a transition that does not lead into its state",
                        false => "has a transition that does not come from inside its state",
                    };
                    return self.refuse(
                        point,
                        predicate,
                        "connect that transition to the state itself",
                    );
                }
            }
        }
        let beside = self.chart.vertices[state].region;
        let first =
            || self.chart.regions.ids().find(|&r| self.chart.regions[r].owner == Some(state));
        let Some(region) = regions.first().copied().or_else(first) else {
            if is_entry {
                let predicate = "has a transition, but its state has nothing inside";
                self.refuse(point, predicate, "connect that transition to the state itself");
            }
            return;
        };
        self.chart.vertices[point].region = region;
        if regions.iter().any(|other| *other != region) {
            let kind = if is_entry { VertexKind::Fork } else { VertexKind::Join };
            self.chart.vertices[point].kind = kind;
        }
        // To pass a point is to cross the border, even where the other end is inside too.
        for &segment in outer {
            let end = far_end(self, segment);
            let is_inside = self.region_under(state, end).is_some();
            if is_inside && !self.chart.segments[segment].is_local {
                let turn = self.add_beside(point, VertexKind::Junction, beside);
                if let Some(target) = self.chart.segments[segment].target.replace(turn) {
                    self.link(turn, target);
                }
            }
        }
    }

    fn settle(&mut self, vertex: VertexId, into: &[SegmentId], from: &[SegmentId]) {
        use VertexKind::*;
        let Vertex { kind, region, part, .. } = self.chart.vertices[vertex];
        let is_bar = self.vertices[vertex].1.kind == Drawn::Bar && part.is_some();
        match kind {
            Junction if is_bar && (into.len() > 1 || from.len() > 1) => {
                self.chart.vertices[vertex].kind = if into.len() > 1 { Join } else { Fork };
                if into.len() > 1 && from.len() > 1 {
                    let fork = self.insert_after(vertex, from, Fork, region);
                    self.settle(fork, &[], from);
                }
                self.settle(vertex, into, from);
            }
            // A run that gets there is stuck.
            Junction if from.is_empty() && !into.is_empty() => {
                self.chart.vertices[vertex].kind = Choice;
            }
            Fork => {
                let targets = from.iter().filter_map(|&out| self.chart.segments[out].target);
                if !self.are_all_orthogonal(&targets.collect::<Vec<_>>()) {
                    let predicate = "forks, but not into different regions of one state";
                    self.refuse(
                        vertex,
                        predicate,
                        "put each of its targets in a region of its own",
                    );
                }
            }
            Join => {
                let sources: Vec<_> =
                    into.iter().map(|&into| self.chart.segments[into].source).collect();
                let is_state = |source: &VertexId| self.chart.vertices[*source].kind == State;
                if !sources.iter().all(is_state) || !self.are_all_orthogonal(&sources) {
                    let predicate = "joins, but not states in different regions of one state";
                    self.refuse(
                        vertex,
                        predicate,
                        "put each of its sources in a region of its own",
                    );
                } else if from.is_empty() {
                    self.refuse(vertex, "joins, but leads nowhere", "draw a transition from it");
                }
            }
            Final | Terminate if !from.is_empty() => {
                self.refuse(vertex, "has a transition that leaves it", "make it a state");
            }
            Initial | ShallowHistory | DeepHistory => self.settle_start(vertex, into, from),
            _ => {}
        }
    }

    fn are_all_orthogonal(&self, vertices: &[VertexId]) -> bool {
        let mut pairs = vertices.iter().enumerate();
        pairs.all(|(at, &a)| vertices.iter().take(at).all(|&b| self.are_orthogonal(a, b)))
    }

    /// An initial vertex, or a history with the transition that it takes when it has no record.
    fn settle_start(&mut self, vertex: VertexId, into: &[SegmentId], from: &[SegmentId]) {
        let Vertex { kind, region, .. } = self.chart.vertices[vertex];
        let has_guard = |&out: &SegmentId| {
            self.transitions[out].is_some_and(|(_, drawn)| {
                drawn.guard.is_some() || drawn.name.as_ref().is_some_and(|name| name.contains('['))
            })
        };
        let mut targets = from.iter().filter_map(|&out| self.chart.segments[out].target);
        if targets.any(|target| !self.regions_around(target).any(|around| around == region)) {
            let help = "put it in the same region as the state that it leads to";
            self.refuse(vertex, "has a transition that leaves its region", help);
        } else if from.iter().any(has_guard) {
            self.insert_after(vertex, from, VertexKind::Choice, region);
        } else if from.len() > 1 {
            let help = "keep one, or lead it to a choice or a fork";
            self.refuse(vertex, "has several transitions without guards", help);
        }
        if kind != VertexKind::Initial {
            return;
        }
        if !into.is_empty() {
            let help = "let that transition end on a state";
            self.refuse(vertex, "has a transition that ends on it", help);
        } else if self.chart.regions[region].initial.replace(vertex).is_some() {
            let help = "keep one, or give each a region of its own";
            self.refuse(vertex, "is the second initial state in its region", help);
        }
    }

    fn review_segments(&mut self) {
        let is_static = |vertex: &Vertex| {
            matches!(vertex.kind, VertexKind::Junction | VertexKind::Fork | VertexKind::Join)
        };
        let (mut statics, mut crossing) = (DiGraphMap::<VertexId, ()>::new(), Set::default());
        for at in self.chart.segments.ids() {
            let Segment { source, target, is_local, .. } = self.chart.segments[at];
            let Some(target) = target else {
                if self.chart.vertices[source].kind != VertexKind::State {
                    self.refuse(source, "has an internal transition", "make it a state");
                }
                continue;
            };
            let contains = |outer, inner| self.region_under(outer, inner).is_some();
            self.chart.segments[at].is_local =
                is_local && (contains(source, target) || contains(target, source));
            let is_on_border = |end: VertexId, kind| {
                let drawn = self.vertices[end].1;
                self.chart.vertices[end].kind == kind
                    && matches!(drawn.kind, Drawn::EntryPoint | Drawn::ExitPoint)
            };
            let is_spread =
                is_on_border(source, VertexKind::Fork) || is_on_border(target, VertexKind::Join);
            if !is_spread && self.are_orthogonal(source, target) && crossing.insert(source) {
                let help =
                    "send a signal to the other region, or leave the state and enter it again";
                self.refuse(source, "has a transition into a region beside its own", help);
            }
            if [source, target].iter().all(|&end| is_static(&self.chart.vertices[end])) {
                statics.add_edge(source, target, ());
            }
        }
        if let Err(cycle) = petgraph::algo::toposort(&statics, None) {
            let predicate = "lies on a cycle that has no state and no choice";
            self.refuse(cycle.node_id(), predicate, "make one of its junctions a choice");
        }
    }

    fn require_start(&mut self) {
        let mut own = self.chart.regions.rows().filter(|region| region.owner.is_none());
        let count = own.clone().count();
        if count > 0 && own.all(|region| region.initial.is_some()) {
            return;
        }
        let place = if count > 1 { " in one of its regions" } else { "" };
        let message = format!("machine `{}` has no initial state{place}", self.machine.name);
        let help = "draw an initial node, with a transition to the state in which it starts";
        self.error(self.machine.line, message, help);
    }
}
