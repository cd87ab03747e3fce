//! Room for labels, whose places the file does not give.

use super::grid::{Grid, overlap};
use super::route::stretches;
use super::shapes::{LINE, Wrapped, around};
use crate::model::{Bounds, Point};

/// A spot that costs no more than this is as good as free.
const FAIR: i64 = 40;

/// What a label should not cover.
#[derive(Default)]
pub struct Taken(Grid);

fn between(from: Point, to: Point, part: i32, whole: i32) -> Point {
    let share = |from: i32, to: i32| {
        from + (i64::from(to - from) * i64::from(part) / i64::from(whole.max(1))) as i32
    };
    Point { x: share(from.x, to.x), y: share(from.y, to.y) }
}

fn length((from, to): (Point, Point)) -> i32 {
    f64::from(to.x - from.x).hypot(f64::from(to.y - from.y)) as i32
}

/// With room for a reader's font that is wider than ours.
fn half_width((width, _): (i32, i32)) -> i32 {
    width * 11 / 20
}

/// The middles of a label of this `size` at `point` of a stretch, the best first.
fn beside((from, to): (Point, Point), point: Point, size: (i32, i32)) -> [Point; 7] {
    let (aside, above) = (half_width(size) + 4, size.1 / 2 + 3);
    let [first, second] = match (to.x - from.x).abs() > (to.y - from.y).abs() {
        true => [(0, -above), (0, above)],
        false => [(aside, 0), (-aside, 0)],
    };
    [first, second, (aside, -above), (-aside, above), (-aside, -above), (aside, above), (0, 0)]
        .map(|(dx, dy)| Point { x: point.x + dx, y: point.y + dy })
}

impl Taken {
    pub fn add(&mut self, bounds: Bounds) {
        self.0.add(bounds, 8);
    }

    /// A line is kept as a row of small boxes.
    pub fn add_line(&mut self, route: &[Point]) {
        for stretch @ (from, to) in stretches(route) {
            let count = (length(stretch) / 14).clamp(1, 40);
            let size = ((to.x - from.x).abs() / count + 4, (to.y - from.y).abs() / count + 4);
            for at in 0..count {
                self.0.add(Bounds::centred(between(from, to, 2 * at + 1, 2 * count), size), 3);
            }
        }
    }

    /// The middle of a label of this `size` beside `route`.
    pub fn along(&mut self, route: &[Point], size: (i32, i32)) -> Point {
        let mut stretches: Vec<_> = stretches(route).collect();
        stretches.sort_by_key(|&stretch| -length(stretch));
        let spots = stretches.into_iter().take(3).flat_map(|own| {
            [5, 3, 7, 2, 8].map(|at| beside(own, between(own.0, own.1, at, 10), size))
        });
        self.take(spots.flatten().collect(), size)
    }

    /// A guard belongs near the start. It is set as whichever of its `forms` has most room there.
    pub fn early(&mut self, route: &[Point], forms: [Wrapped; 2]) -> (Wrapped, Point) {
        let reach = stretches(route).take(20).map(length).sum::<i32>().min(160);
        let mut best = |size| {
            let spot = |tenths: i32| {
                let mut left = reach * tenths / 10;
                stretches(route).find_map(|own| {
                    left -= length(own);
                    (left <= 0)
                        .then(|| beside(own, between(own.1, own.0, -left, length(own)), size))
                })
            };
            let spots: Vec<_> =
                [5, 4, 6, 3, 7, 8, 2, 9].into_iter().filter_map(spot).flatten().collect();
            // Then a little further out, past a line that runs beside this one.
            let start = route.first().map_or(0, |own| own.x);
            let further =
                spots.iter().map(|own| Point { x: own.x + 16 * (own.x - start).signum(), ..*own });
            self.freest(&spots.iter().copied().chain(further).collect::<Vec<_>>(), size)
        };
        let [wide, narrow] = forms;
        let (cost, spot) = best(wide.size());
        let other = (cost > FAIR).then(|| best(narrow.size())).filter(|own| own.0 + FAIR < cost);
        let (form, spot) = other.map_or((wide, spot), |(_, spot)| (narrow, spot));
        self.add(Bounds::centred(spot, form.size()));
        (form, spot)
    }

    /// The same for the name of a `node` that is too small to hold it.
    pub fn around(&mut self, node: Bounds, size: (i32, i32)) -> Point {
        let (Point { x, y }, (width, height)) = (node.centre(), node.size());
        let (aside, above) = (width / 2 + half_width(size) + 3, (height + size.1) / 2 + 1);
        let (near, half) = (half_width(size) + 4, size.1 / 2 + 3);
        let offsets = [(aside, 0), (aside, -half), (aside, half), (near, -above), (near, above)];
        let further =
            [(aside, -above), (aside, above), (near, -above - LINE), (near, above + LINE)];
        let offsets = offsets.into_iter().chain(further).flat_map(|(dx, dy)| [(dx, dy), (-dx, dy)]);
        let offsets = offsets.chain([(0, -above), (0, above)]);
        self.take(offsets.map(|(dx, dy)| Point { x: x + dx, y: y + dy }).collect(), size)
    }

    fn take(&mut self, spots: Vec<Point>, size: (i32, i32)) -> Point {
        let (_, spot) = self.freest(&spots, size);
        self.add(Bounds::centred(spot, size));
        spot
    }

    /// The spot that covers least, after its cost. Among those that are about as free, the earlier wins.
    fn freest(&mut self, spots: &[Point], size: (i32, i32)) -> (i64, Point) {
        let reach = around(spots.iter().map(|&spot| Bounds::centred(spot, size)), 0);
        let reach = reach.unwrap_or_default();
        let mut near = self.0.near(reach);
        near.retain(|(other, _)| overlap(&reach, other) > 0);
        let mut best = (i64::MAX, Point::default());
        for (rank, &spot) in (0..).step_by(3).zip(spots) {
            if rank >= best.0 {
                break;
            }
            let bounds = Bounds::centred(spot, size);
            let covered = near.iter().map(|(other, weight)| weight * overlap(&bounds, other));
            let cost = rank + covered.sum::<i64>();
            if cost < best.0 {
                best = (cost, spot);
            }
        }
        best
    }
}
