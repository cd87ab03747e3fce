//! Boxes by where they lie, so that a look at one spot does not cost a look at all.

use crate::logic::Map;
use crate::model::Bounds;

const CELL: i32 = 128;
/// A box that spans more cells is neither kept nor searched.
const MOST_CELLS: i64 = 2_000;
/// After so many looks at cells and boxes, it finds nothing more: a huge drawing is plain, but quick.
const EFFORT: usize = 300_000;

#[derive(Default)]
pub struct Grid {
    /// Each with how much it matters.
    boxes: Vec<(Bounds, i64)>,
    cells: Map<(i32, i32), Vec<usize>>,
    spent: usize,
}

pub fn overlap(a: &Bounds, b: &Bounds) -> i64 {
    let across = a.bottom_right.x.min(b.bottom_right.x) - a.top_left.x.max(b.top_left.x);
    let down = a.bottom_right.y.min(b.bottom_right.y) - a.top_left.y.max(b.top_left.y);
    i64::from(across.max(0)) * i64::from(down.max(0))
}

fn cells(Bounds { top_left: low, bottom_right: high }: Bounds) -> impl Iterator<Item = (i32, i32)> {
    let [left, top, right, bottom] = [low.x, low.y, high.x, high.y].map(|at| at.div_euclid(CELL));
    let is_small = i64::from(right - left + 1) * i64::from(bottom - top + 1) <= MOST_CELLS;
    let columns = left..=if is_small { right } else { left - 1 };
    columns.flat_map(move |x| (top..=bottom).map(move |y| (x, y)))
}

impl Grid {
    pub fn add(&mut self, bounds: Bounds, weight: i64) {
        if self.spent > EFFORT {
            return;
        }
        for cell in cells(bounds) {
            self.cells.entry(cell).or_default().push(self.boxes.len());
            self.spent += 1;
        }
        self.boxes.push((bounds, weight));
    }

    /// Those that may touch `bounds`.
    pub fn near(&mut self, bounds: Bounds) -> Vec<(Bounds, i64)> {
        if self.spent > EFFORT {
            return Vec::new();
        }
        let members = cells(bounds).filter_map(|cell| self.cells.get(&cell));
        let mut found: Vec<usize> = members.flatten().copied().collect();
        self.spent += cells(bounds).count() + found.len();
        found.sort_unstable();
        found.dedup();
        found.into_iter().filter_map(|at| self.boxes.get(at).copied()).collect()
    }
}
