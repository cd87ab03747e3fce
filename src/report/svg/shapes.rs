//! The shapes of UML, and a canvas that grows to hold them.

use std::fmt::Write;

use textwrap::core::{Word, display_width};

use crate::base::text::{one_line, shortened};
use crate::model::{Bounds, Point};
use crate::report::text::harmless;

/// The room for a letter and for a line of the font in `drawing.css`.
const LETTER: f64 = 5.2;
pub const LINE: i32 = 11;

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Rounded,
    Square,
    Pin,
    Bar,
    Diamond,
    Send,
    Accept,
    Dot,
    Bullseye,
    CrossedCircle,
    Cross,
    /// A circle with these letters in it.
    Circle(&'static str),
}

impl Shape {
    pub fn class(self) -> &'static str {
        if self == Self::Bar { "node bar" } else { "node" }
    }

    pub fn is_round(self) -> bool {
        matches!(
            self,
            Self::Dot | Self::Bullseye | Self::CrossedCircle | Self::Cross | Self::Circle(_)
        )
    }
}

/// A long name may also be broken after a dot or an underscore.
fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    const LONG: usize = 26;
    let parts = line.split_inclusive(' ').flat_map(|word| {
        word.split_inclusive(move |letter| word.len() > LONG && matches!(letter, '.' | '_'))
    });
    Box::new(parts.map(Word::from))
}

/// A text in lines.
pub struct Wrapped(Vec<String>);

impl Wrapped {
    pub fn new(text: &str, width: i32) -> Self {
        let columns = ((f64::from(width) / LETTER) as usize).max(10);
        let text = shortened(&one_line(text), 200);
        let options = textwrap::Options::new(columns)
            .word_separator(textwrap::WordSeparator::Custom(words))
            .break_words(!text.is_ascii() || text.len() > 3 * columns);
        Self(textwrap::wrap(&text, options).into_iter().map(String::from).collect())
    }

    /// As much of `text` as one line of this `width` holds.
    pub fn clipped(text: &str, width: i32) -> Self {
        let (text, columns) = (one_line(text), (f64::from(width) / LETTER) as usize);
        let fits = text.chars().count() <= columns;
        Self(vec![if fits { text } else { shortened(&text, columns.max(8) - 2) }])
    }

    pub fn size(&self) -> (i32, i32) {
        let width = |line: &String| {
            let capitals = line.chars().filter(|letter| letter.is_uppercase()).count();
            (display_width(line) as f64 * LETTER + capitals as f64 * 1.5) as i32
        };
        (self.0.iter().map(width).max().unwrap_or(0), self.0.len() as i32 * LINE)
    }
}

#[derive(Default)]
pub struct Canvas {
    body: String,
    extent: Option<Bounds>,
}

impl Canvas {
    const MARGIN: i32 = 16;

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

    /// Starts a group, which is element `number` if the script may light it.
    pub fn open(&mut self, class: &str, number: Option<usize>, description: &str) {
        let number = number.map(|number| format!(" data-e=\"{number}\"")).unwrap_or_default();
        let _ = write!(self.body, "<g class=\"{class}\"{number}>");
        if !description.is_empty() {
            let _ = write!(self.body, "<title>{}</title>", escaped(description));
        }
    }

    pub fn close(&mut self) {
        self.body += "</g>\n";
    }

    pub fn line(&mut self, class: &str, points: &[Point]) {
        points.iter().for_each(|&Point { x, y }| self.hold(Bounds::sized(x, y, 0, 0)));
        let points = listed(points.iter().map(|point| (point.x, point.y)));
        let _ = write!(self.body, "<polyline class=\"{class}\" points=\"{points}\"/>");
    }

    fn hold(&mut self, bounds: Bounds) {
        self.extent = Some(self.extent.map_or(bounds, |extent| joined(extent, bounds)));
    }

    fn text(&mut self, text: &str, at: Point, width: i32, side: i32) {
        self.write(&Wrapped::new(text, width), at, side);
    }

    /// `text` around the height of `at`: centred on it, or if it has a `side`, starting or ending there.
    pub fn write(&mut self, text: &Wrapped, at: Point, side: i32) {
        let (lines, widest) = (&text.0, text.size().0);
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

    pub fn rectangle(
        &mut self,
        Bounds { top_left: Point { x, y }, bottom_right }: Bounds,
        round: i32,
    ) {
        let (width, height) = (bottom_right.x.abs_diff(x), bottom_right.y.abs_diff(y));
        let _ = write!(
            self.body,
            "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{round}\"/>"
        );
    }

    /// Gives the room that its name takes.
    pub fn frame(&mut self, bounds: Bounds, class: &str, name: &str) -> Bounds {
        let Point { x, y } = bounds.top_left;
        self.hold(bounds);
        self.open(class, None, "");
        self.rectangle(bounds, if class == "partition" { 0 } else { 8 });
        let y = if class == "box" { -7 } else { 10 } + y.clamp(-20_000_000, 20_000_000);
        let (name, x) = (Wrapped::new(name, 400), x.clamp(-20_000_000, 20_000_000) + 5);
        self.write(&name, Point { x, y }, 1);
        self.close();
        let (width, height) = name.size();
        Bounds::sized(x, y - height / 2, width * 11 / 10, height)
    }

    pub fn arrow(&mut self, points: &[Point]) {
        let [.., before, tip] = points else { return };
        let angle = f64::from(before.y - tip.y).atan2(f64::from(before.x - tip.x));
        let [left, right] = [-0.4f64, 0.4].map(|turn| Point {
            x: tip.x + (10.0 * (angle + turn).cos()).round() as i32,
            y: tip.y + (10.0 * (angle + turn).sin()).round() as i32,
        });
        self.line("shaft", points);
        self.line("head", &[left, *tip, right]);
    }

    /// A node that is too small to hold its `title`, which therefore stands beside it.
    pub fn node(
        &mut self,
        number: usize,
        shape: Shape,
        bounds: Bounds,
        title: Option<&str>,
        description: &str,
    ) {
        self.open(shape.class(), Some(number), description);
        self.outline(shape, bounds);
        let (Bounds { top_left, bottom_right }, Point { x, y }) = (bounds, bounds.centre());
        match (title, shape) {
            (None, _) => {}
            (Some(title), Shape::Diamond) => {
                let y = top_left.y - if title.len() > 24 { 9 } else { 3 };
                self.text(title, Point { x: x - 8, y }, 130, -1);
            }
            (Some(title), _) => self.text(title, Point { x: bottom_right.x + 4, y: y - 6 }, 100, 1),
        }
        self.close();
    }

    /// UML's sign for a call, in the corner of its node.
    pub fn rake(&mut self, node: Bounds) {
        let Point { x, y } = node.bottom_right;
        let points =
            [(-14, -3), (-14, -7), (-6, -7), (-6, -3), (-6, -7), (-10, -7), (-10, -11), (-10, -3)];
        self.line("rake", &points.map(|(dx, dy)| Point { x: x + dx, y: y + dy }));
    }

    pub fn outline(&mut self, shape: Shape, bounds: Bounds) {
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
        let arm = radius * 7 / 10;
        let [near, far] = [-arm, arm];
        let cross = || {
            let corners = [(near, near), (far, far), (0, 0), (near, far), (far, near), (0, 0)];
            polygon(&corners.map(|(dx, dy)| (x + dx, y + dy)))
        };
        let drawn = match shape {
            Shape::Dot => circle(radius, "solid"),
            Shape::Bullseye => circle(radius, "") + &circle(radius * 6 / 10, "solid"),
            Shape::CrossedCircle => circle(radius, "") + &cross(),
            Shape::Cross => cross(),
            Shape::Circle(_) => circle(radius, ""),
            Shape::Diamond => polygon(&[(x, top), (right, y), (x, bottom), (left, y)]),
            Shape::Send => polygon(&[
                (left, top),
                (right - 12, top),
                (right, y),
                (right - 12, bottom),
                (left, bottom),
            ]),
            Shape::Accept => polygon(&[
                (left, top),
                (right, top),
                (right, bottom),
                (left, bottom),
                (left + 12, y),
            ]),
            Shape::Rounded | Shape::Square | Shape::Pin | Shape::Bar => {
                self.rectangle(bounds, if shape == Shape::Rounded { 9 } else { 0 });
                String::new()
            }
        };
        self.body += &drawn;
        if let Shape::Circle(letters) = shape {
            self.text(letters, Point { x, y: y - 1 }, 0, 0);
        }
    }
}

pub fn around(all: impl Iterator<Item = Bounds>, margin: i32) -> Option<Bounds> {
    let Bounds { top_left, bottom_right } = all.reduce(joined)?;
    Some(Bounds {
        top_left: Point { x: top_left.x - margin, y: top_left.y - margin },
        bottom_right: Point { x: bottom_right.x + margin, y: bottom_right.y + margin },
    })
}
