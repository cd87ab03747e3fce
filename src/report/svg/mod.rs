//! Activities and state machines as SVG. Each element carries `data-e`, its number.

mod activity;
mod labels;
mod layers;
mod layout;
mod machine;
mod nesting;
mod route;
mod shapes;

use std::fmt::Write;

use self::shapes::{Canvas, escaped};
use crate::model::Activity;
use crate::model::machine::Machine;
use crate::outcome::BoxRow;

pub const STYLE: &str = include_str!("drawing.css");

pub struct Drawing<'a> {
    pub name: &'a str,
    /// The ids of its elements, in the order of their numbers.
    pub ids: Vec<&'a str>,
    canvas: Canvas,
}

impl<'a> Drawing<'a> {
    pub fn of_activity(activity: &'a Activity, boxes: &[BoxRow]) -> Self {
        let (ids, canvas) = (activity::ids(activity).collect(), activity::draw(activity, boxes));
        Self { name: &activity.name, ids, canvas }
    }

    /// Its elements are numbered from `first`, so that several machines can share a figure.
    pub fn of_machine(machine: &'a Machine, first: usize) -> Self {
        let (ids, canvas) = (machine::ids(machine).collect(), machine::draw(machine, first));
        Self { name: &machine.name, ids, canvas }
    }

    /// An `svg` element for a page that has [`STYLE`].
    pub fn inline(&self) -> String {
        self.canvas.element(self.name, &format!(" style=\"--width:{}px\"", self.canvas.size().0))
    }
}

/// One file with the drawings under each other.
pub fn document<'a>(drawings: impl IntoIterator<Item = Drawing<'a>>) -> String {
    let (mut body, mut width, mut height) = (String::new(), 0, 0i64);
    for Drawing { name, canvas, .. } in drawings {
        let _ = writeln!(
            body,
            "<text class=\"title\" x=\"10\" y=\"{}\">{}</text>",
            height + 22,
            escaped(name)
        );
        body += &canvas.element(name, &format!(" y=\"{}\"", height + 30));
        (width, height) = (width.max(canvas.size().0), height + i64::from(canvas.size().1) + 40);
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\">\n<style>{STYLE}</style>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
    )
}
