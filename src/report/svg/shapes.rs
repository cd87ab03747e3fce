//! The shapes of UML, and a canvas that grows to hold them.

use std::fmt::Write;

use textwrap::core::display_width;

use crate::base::text::{one_line, shortened};
use crate::model::{Bounds, Node, NodeKind, Point};
use crate::report::text::harmless;

/// The room for a letter and for a line of the font in `drawing.css`.
const LETTER: f64 = 5.2;
const LINE: i32 = 11;

pub fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&harmless(text).replace(['\u{FFFE}', '\u{FFFF}'], ""))
        .into_owned()
}

pub fn joined(a: Bounds, b: Bounds) -> Bounds {
    Bounds {
        top_left: Point { x: a.top_left.x.min(b.top_left.x), y: a.top_left.y.min(b.top_left.y) },
        bottom_right: Point {
            x: a.bottom_right.x.max(b.bottom_right.x),
            y: a.bottom_right.y.max(b.bottom_right.y),
        },
    }
}

fn listed(points: impl IntoIterator<Item = (i32, i32)>) -> String {
    crate::base::text::joined(points.into_iter().map(|(x, y)| format!("{x},{y}")), " ")
}

#[derive(Default)]
pub struct Canvas {
    body: String,
    extent: Option<Bounds>,
}

impl Canvas {
    const MARGIN: i32 = 8;

    pub fn size(&self) -> (i32, i32) {
        let Bounds { top_left, bottom_right } = self.extent.unwrap_or_default();
        let side = |low: i32, high: i32| high.saturating_sub(low).saturating_add(2 * Self::MARGIN);
        (side(top_left.x, bottom_right.x), side(top_left.y, bottom_right.y))
    }

    pub fn element(&self, name: &str, more: &str) -> String {
        let (Point { x, y }, (width, height)) =
            (self.extent.unwrap_or_default().top_left, self.size());
        let (x, y, name) =
            (x.saturating_sub(Self::MARGIN), y.saturating_sub(Self::MARGIN), escaped(name));
        format!(
            "<svg class=\"drawing\" role=\"img\" aria-label=\"{name}\"{more} width=\"{width}\" height=\"{height}\" viewBox=\"{x} {y} {width} {height}\">\n{}</svg>\n",
            self.body
        )
    }

    fn hold(&mut self, bounds: Bounds) {
        self.extent = Some(self.extent.map_or(bounds, |extent| joined(extent, bounds)));
    }

    /// `text` around the height of `at`: centred on it, or if it has a `side`, starting or ending there.
    fn text(&mut self, text: &str, at: Point, width: i32, side: i32) {
        let columns = ((f64::from(width) / LETTER) as usize).max(10);
        let text = shortened(&one_line(text), 200);
        let lines = textwrap::wrap(
            &text,
            textwrap::Options::new(columns)
                .break_words(!text.is_ascii() || text.len() > 3 * columns),
        );
        let widest = (lines.iter().map(|line| display_width(line)).max().unwrap_or(0) as f64
            * LETTER) as i32;
        let (top, anchor) = (
            at.y - lines.len() as i32 * LINE / 2,
            ["end", "middle", "start"].get((side + 1) as usize).copied().unwrap_or_default(),
        );
        self.hold(Bounds::sized(
            at.x - widest * (1 - side) / 2,
            top,
            widest,
            lines.len() as i32 * LINE,
        ));
        for (line, row) in lines.iter().zip(0..).filter(|(line, _)| !line.is_empty()) {
            let _ = write!(
                self.body,
                "<text x=\"{}\" y=\"{}\" text-anchor=\"{anchor}\">{}</text>",
                at.x,
                top + row * LINE + 9,
                escaped(line)
            );
        }
    }

    fn rectangle(&mut self, Bounds { top_left: Point { x, y }, bottom_right }: Bounds, round: i32) {
        let (width, height) = (bottom_right.x.abs_diff(x), bottom_right.y.abs_diff(y));
        let _ = write!(
            self.body,
            "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{round}\"/>"
        );
    }

    pub fn frame(&mut self, bounds: Bounds, class: &str, name: &str) {
        let Point { x, y } = bounds.top_left;
        self.hold(bounds);
        let _ = write!(self.body, "<g class=\"{class}\">");
        self.rectangle(bounds, if class == "partition" { 0 } else { 8 });
        let y = if class == "box" { -7 } else { 10 } + y.clamp(-20_000_000, 20_000_000);
        self.text(name, Point { x: x.clamp(-20_000_000, 20_000_000) + 5, y }, 400, 1);
        self.body += "</g>\n";
    }

    pub fn flow(&mut self, number: usize, class: &str, points: &[Point], label: Option<&str>) {
        let ([first, second, ..], [.., before, tip]) = (points, points) else { return };
        points.iter().for_each(|&Point { x, y }| self.hold(Bounds::sized(x, y, 0, 0)));
        let angle = f64::from(before.y - tip.y).atan2(f64::from(before.x - tip.x));
        let [left, right] = [-0.4f64, 0.4].map(|turn| {
            (
                tip.x + (10.0 * (angle + turn).cos()).round() as i32,
                tip.y + (10.0 * (angle + turn).sin()).round() as i32,
            )
        });
        let (line, head) = (
            listed(points.iter().map(|point| (point.x, point.y))),
            listed([left, (tip.x, tip.y), right]),
        );
        let _ = write!(
            self.body,
            "<g class=\"{class}\" data-e=\"{number}\"><polyline points=\"{line}\"/><polyline class=\"head\" points=\"{head}\"/>"
        );
        if let Some(label) = label {
            let (dx, dy) = (second.x - first.x, second.y - first.y);
            let along = (80.0 / f64::from(dx).hypot(f64::from(dy)).max(1.0)).min(0.55);
            let (x, y) = (
                first.x + (f64::from(dx) * along) as i32,
                first.y + (f64::from(dy) * along) as i32,
            );
            match dx.abs() > 3 * dy.abs() {
                true => self.text(
                    label,
                    Point { x, y: y - 8 - if label.len() > 26 { 5 } else { 0 } },
                    140,
                    0,
                ),
                false if dx < -10 => self.text(label, Point { x: x - 5, y: y - 4 }, 140, -1),
                false => {
                    self.text(label, Point { x: x + 5, y: y - if dx > 10 { 4 } else { 0 } }, 140, 1)
                }
            }
        }
        self.body += "</g>\n";
    }

    pub fn node(&mut self, number: usize, node: &Node, bounds: Bounds, description: &str) {
        let (
            Bounds {
                top_left: Point { x: left, y: top },
                bottom_right: Point { x: right, y: bottom },
            },
            Point { x, y },
        ) = (bounds, bounds.centre());
        let radius = (right - left).min(bottom - top).abs() / 2;
        let circle = |radius: i32, class: &str| {
            format!("<circle class=\"{class}\" cx=\"{x}\" cy=\"{y}\" r=\"{radius}\"/>")
        };
        let polygon = |points: &[(i32, i32)]| {
            format!("<polygon points=\"{}\"/>", listed(points.iter().copied()))
        };
        self.hold(bounds);
        let _ = write!(
            self.body,
            "<g class=\"node{}\" data-e=\"{number}\"><title>{}</title>",
            if node.kind == NodeKind::Bar { " bar" } else { "" },
            escaped(description)
        );
        let cross = radius * 7 / 10;
        let shape = match node.kind {
            NodeKind::Initial => circle(radius, "solid"),
            NodeKind::ActivityFinal => circle(radius, "") + &circle(radius * 6 / 10, "solid"),
            NodeKind::FlowFinal => {
                circle(radius, "")
                    + &polygon(&[
                        (x - cross, y - cross),
                        (x + cross, y + cross),
                        (x, y),
                        (x - cross, y + cross),
                        (x + cross, y - cross),
                        (x, y),
                    ])
            }
            NodeKind::Diamond => polygon(&[(x, top), (right, y), (x, bottom), (left, y)]),
            NodeKind::Send => polygon(&[
                (left, top),
                (right - 12, top),
                (right, y),
                (right - 12, bottom),
                (left, bottom),
            ]),
            NodeKind::Accept | NodeKind::Timer => polygon(&[
                (left, top),
                (right, top),
                (right, bottom),
                (left, bottom),
                (left + 12, y),
            ]),
            _ => {
                self.rectangle(bounds, if node.is_step() { 9 } else { 0 });
                String::new()
            }
        };
        self.body += &shape;
        match (node.title(), &node.kind) {
            (None, _) | (_, NodeKind::Bar) => {}
            (Some(title), NodeKind::Diamond) => self.text(
                title,
                Point { x: x - 8, y: top - if title.len() > 24 { 9 } else { 3 } },
                130,
                -1,
            ),
            (
                Some(title),
                NodeKind::Initial | NodeKind::ActivityFinal | NodeKind::FlowFinal | NodeKind::Pin,
            ) => self.text(title, Point { x: right + 4, y: y - 6 }, 100, 1),
            (Some(title), _) => self.text(title, Point { x, y }, right - left - 8, 0),
        }
        self.body += "</g>\n";
    }
}
