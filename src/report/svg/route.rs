//! Where an arrow meets the shapes at its ends.

use super::shapes::Shape;
use crate::model::{Bounds, Point};

pub fn stretches(route: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    route.iter().copied().zip(route.iter().copied().skip(1))
}

/// The points of a flow, from border to border. One that `is_answered` by an opposite flow keeps aside.
pub fn route(
    [source, target]: [(Bounds, Shape); 2],
    bends: &[Point],
    is_answered: bool,
) -> Vec<Point> {
    let (from, to) = (source.0.centre(), target.0.centre());
    let bends = match bends {
        [] if source.0 == target.0 => [-12, 12]
            .map(|down| Point { x: source.0.bottom_right.x + 30, y: from.y + down })
            .to_vec(),
        [] if is_answered => vec![Point {
            x: from.x.midpoint(to.x) + 14 * (to.y - from.y).signum(),
            y: from.y.midpoint(to.y) - 14 * (to.x - from.x).signum(),
        }],
        _ => bends.to_vec(),
    };
    let last = border(target, bends.last().copied().unwrap_or(from), !bends.is_empty());
    let first = border(
        source,
        bends.first().copied().unwrap_or(if target.1 == Shape::Bar { last } else { to }),
        !bends.is_empty(),
    );
    let last = if bends.is_empty() && source.1 == Shape::Bar {
        border(target, first, false)
    } else {
        last
    };
    let mut points = [vec![first], bends, vec![last]].concat();
    // A bend on a border would leave the arrowhead without a direction.
    if points.len() > 2 {
        points.dedup();
    }
    points
}

/// Where a line to `towards` leaves a node: straight out of a bar or towards a bend, else from its centre.
pub fn border((bounds, kind): (Bounds, Shape), towards: Point, is_bend: bool) -> Point {
    let (Bounds { top_left: low, bottom_right: high }, centre) = (bounds, bounds.centre());
    let nearest =
        Point { x: towards.x.max(low.x).min(high.x), y: towards.y.max(low.y).min(high.y) };
    let is_round = kind.is_round();
    if kind == Shape::Bar
        || is_bend
            && !is_round
            && kind != Shape::Diamond
            && (nearest.x == towards.x || nearest.y == towards.y)
    {
        return nearest;
    }
    let (dx, dy) = (f64::from(towards.x - centre.x), f64::from(towards.y - centre.y));
    let (across, down) = (
        dx.abs() * 2.0 / f64::from(high.x - low.x).max(1.0),
        dy.abs() * 2.0 / f64::from(high.y - low.y).max(1.0),
    );
    let outside = match kind {
        Shape::Diamond => across + down,
        _ if is_round => across.hypot(down),
        _ => across.max(down),
    };
    Point {
        x: centre.x + (dx / outside.max(1.0)) as i32,
        y: centre.y + (dy / outside.max(1.0)) as i32,
    }
}
