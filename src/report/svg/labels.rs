//! Room for the labels of transitions, whose places the file does not give.

use super::shapes::around;
use crate::model::{Bounds, Point};

/// On a drawing with more things than these, in all and near one label, only the latest are avoided.
const MOST_AVOIDED: usize = 5000;
const MOST_NEAR: usize = 300;

/// What a label should not cover, each with how much that would matter.
#[derive(Default)]
pub struct Taken(Vec<(Bounds, i64)>);

fn overlap(a: &Bounds, b: &Bounds) -> i64 {
    let across = a.bottom_right.x.min(b.bottom_right.x) - a.top_left.x.max(b.top_left.x);
    let down = a.bottom_right.y.min(b.bottom_right.y) - a.top_left.y.max(b.top_left.y);
    i64::from(across.max(0)) * i64::from(down.max(0))
}

fn between(from: Point, to: Point, tenths: i32) -> Point {
    Point { x: from.x + (to.x - from.x) * tenths / 10, y: from.y + (to.y - from.y) * tenths / 10 }
}

fn stretches(route: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    route.iter().copied().zip(route.iter().copied().skip(1))
}

impl Taken {
    pub fn add(&mut self, bounds: Bounds) {
        self.0.push((bounds, 4));
    }

    pub fn add_line(&mut self, route: &[Point]) {
        for (from, to) in stretches(route) {
            let size = ((to.x - from.x).abs() / 5 + 2, (to.y - from.y).abs() / 5 + 2);
            self.0.extend(
                [1, 3, 5, 7, 9].map(|at| (Bounds::centred(between(from, to, at), size), 1)),
            );
        }
    }

    /// The middle of a label of this `size` beside `route`, where it covers least.
    pub fn place(&mut self, route: &[Point], size: (i32, i32)) -> Point {
        let mut stretches: Vec<_> = stretches(route).collect();
        stretches.sort_by_key(|(from, to)| -(to.x - from.x).abs() - (to.y - from.y).abs());
        let (aside, above) = (size.0 / 2 + 4, size.1 / 2 + 3);
        let mut spots = Vec::new();
        for (from, to) in stretches.into_iter().take(3) {
            let offsets = match (to.x - from.x).abs() > (to.y - from.y).abs() {
                true => [(0, -above), (0, above), (aside, -above), (-aside, above), (0, 0)],
                false => [(aside, 0), (-aside, 0), (aside, -above), (-aside, above), (0, 0)],
            };
            for Point { x, y } in [5, 3, 7, 2, 8].map(|at| between(from, to, at)) {
                spots.extend(offsets.map(|(dx, dy)| Point { x: x + dx, y: y + dy }));
            }
        }
        let reach =
            around(spots.iter().map(|&spot| Bounds::centred(spot, size)), 0).unwrap_or_default();
        let latest = self.0.iter().rev().take(MOST_AVOIDED);
        let avoided: Vec<_> =
            latest.filter(|(other, _)| overlap(&reach, other) > 0).take(MOST_NEAR).collect();
        // Among spots that are about as free, the earlier is nearer the middle of the route.
        let cost = |&(rank, spot): &(i64, Point)| {
            let bounds = Bounds::centred(spot, size);
            3 * rank
                + avoided
                    .iter()
                    .map(|(other, weight)| weight * overlap(&bounds, other))
                    .sum::<i64>()
        };
        let best = (0..).zip(spots).min_by_key(cost).map(|(_, spot)| spot).unwrap_or_default();
        self.add(Bounds::centred(best, size));
        best
    }
}
