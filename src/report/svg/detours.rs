//! Leads an arrow around the nodes that lie in its way.

use petgraph::algo::astar;
use petgraph::graph::UnGraph;

use super::grid::Grid;
use super::route::{route, stretches};
use super::shapes::{Shape, around};
use crate::model::{Bounds, NodeIndex, Point};

/// An arrow that would have to avoid more nodes than this stays straight.
const MOST_AVOIDED: usize = 40;
/// How many pairs of corners one drawing may try to join. Then its other arrows stay straight.
const EFFORT: usize = 150_000;
/// The length that a bend is worth.
const BEND: f64 = 25.0;

#[derive(Default)]
pub struct Obstacles {
    nodes: Grid,
    /// How many detours were made. Each keeps another distance, so that they do not coincide.
    made: i32,
    spent: usize,
}

/// Whether the line from `from` to `to` passes through the inside of `bounds`.
fn crosses(from: Point, to: Point, bounds: &Bounds) -> bool {
    let Bounds { top_left: low, bottom_right: high } = *bounds;
    let (mut enters, mut leaves) = (0f64, 1f64);
    for (start, end, low, high) in [(from.x, to.x, low.x, high.x), (from.y, to.y, low.y, high.y)] {
        if start.max(end) <= low || start.min(end) >= high {
            return false;
        } else if start != end {
            let [a, b] = [low, high].map(|side| f64::from(side - start) / f64::from(end - start));
            (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
        }
    }
    enters < leaves
}

impl Obstacles {
    pub fn add(&mut self, bounds: Bounds) {
        self.nodes.add(bounds, 1);
    }

    /// As [`route`], with further bends where that would cross a node. It may pass through its `label`.
    pub fn route(
        &mut self,
        ends: [(Bounds, Shape); 2],
        bends: &[Point],
        is_answered: bool,
        label: Option<Point>,
    ) -> Vec<Point> {
        let own: Vec<Point> = ends.iter().map(|end| end.0.centre()).chain(label).collect();
        let own = own.as_slice();
        let plain = route(ends, bends, is_answered);
        if ends[0].0 == ends[1].0
            || stretches(&plain).all(|(from, to)| self.in_way(from, to, own).is_empty())
        {
            return plain;
        }
        let anchor = |(bounds, shape): (Bounds, Shape), border: Option<&Point>| {
            border.copied().filter(|_| shape == Shape::Bar).unwrap_or(bounds.centre())
        };
        let line = [&[anchor(ends[0], plain.first())], bends, &[anchor(ends[1], plain.last())]];
        let mut bends = Vec::new();
        for (from, to) in stretches(&line.concat()) {
            bends.extend(self.corners(from, to, own).unwrap_or_default());
            bends.push(to);
        }
        bends.pop();
        self.made += 1;
        route(ends, &bends, is_answered)
    }

    /// A line need not avoid what holds one of its `own` points.
    fn in_way(&mut self, from: Point, to: Point, own: &[Point]) -> Vec<Bounds> {
        let points = [from, to].into_iter().map(|point| Bounds::centred(point, (0, 0)));
        let near = self.nodes.near(around(points, 0).unwrap_or_default()).into_iter();
        let is_apart = |node: &Bounds| !own.iter().any(|&point| node.contains(point));
        near.map(|own| own.0).filter(|node| crosses(from, to, node) && is_apart(node)).collect()
    }

    /// The bends of a short way that crosses nothing. Only nodes that some try has hit are looked at.
    fn corners(&mut self, from: Point, to: Point, own: &[Point]) -> Option<Vec<Point>> {
        let (mut avoided, mut way) = (Vec::new(), vec![from, to]);
        loop {
            let known = avoided.len();
            for node in stretches(&way).flat_map(|(from, to)| self.in_way(from, to, own)) {
                if !avoided.contains(&node) && !node.contains(from) && !node.contains(to) {
                    avoided.push(node);
                }
            }
            if avoided.len() == known {
                return Some(way.get(1..way.len() - 1)?.to_vec());
            }
            self.spent += 8 * avoided.len().min(MOST_AVOIDED).pow(2);
            if avoided.len() > MOST_AVOIDED || self.spent > EFFORT {
                return None;
            }
            way = shortest(from, to, &avoided, 10 + 5 * (self.made % 3))?;
        }
    }
}

/// The shortest way that bends only at this `distance` from the corners of the `avoided`.
fn shortest(from: Point, to: Point, avoided: &[Bounds], distance: i32) -> Option<Vec<Point>> {
    let mut points = vec![from, to];
    for node in avoided {
        let Bounds { top_left: low, bottom_right: high } = around([*node].into_iter(), distance)?;
        points.extend([high, Point { y: low.y, ..high }, Point { x: low.x, ..high }, low]);
    }
    let mut sight = UnGraph::<Point, f64>::default();
    for (at, &point) in points.iter().enumerate() {
        let own = sight.add_node(point);
        for (other, &seen) in points.iter().enumerate().take(at) {
            if !avoided.iter().any(|node| crosses(point, seen, node)) {
                let length = f64::from(point.x - seen.x).hypot(f64::from(point.y - seen.y));
                sight.add_edge(own, NodeIndex::new(other), length + BEND);
            }
        }
    }
    let (_, way) =
        astar(&sight, NodeIndex::new(0), |own| own.index() == 1, |own| *own.weight(), |_| 0.0)?;
    Some(way.into_iter().map(|own| sight[own]).collect())
}
