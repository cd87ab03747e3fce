//! Activities and state machines as SVG. Each element carries `data-e`, its number.

mod activity;
mod labels;
mod layers;
mod layout;
mod machine;
mod nesting;
mod route;
mod shapes;
mod use_cases;

use std::fmt::Write;

use self::shapes::{Canvas, escaped};
use crate::logic::OrderedSet;
use crate::model::machine::Machine;
use crate::model::use_case::{CaseId, UseCases};
use crate::model::{Activity, Model};
use crate::outcome::BoxRow;

pub const STYLE: &str = include_str!("drawing.css");

pub struct Drawing<'a> {
    pub name: String,
    /// The ids of its elements, in the order of their numbers.
    pub ids: Vec<&'a str>,
    canvas: Canvas,
}

impl<'a> Drawing<'a> {
    pub const OVERVIEW: &'static str = "Precedence (solid) and includes (broken)";

    pub fn of_activity(model: &'a Model, activity: &'a Activity, boxes: &[BoxRow]) -> Self {
        if let Some(set) = model.use_cases.as_ref().filter(|_| activity.use_case.is_some()) {
            return Self::of_use_case(set, activity, boxes, 0);
        }
        let (ids, canvas) = (activity::ids(activity).collect(), activity::draw(activity, boxes, 0));
        Self { name: activity.name.clone(), ids, canvas }
    }

    /// Its elements are numbered from `first`.
    pub fn of_use_case(
        set: &UseCases,
        activity: &'a Activity,
        boxes: &[BoxRow],
        first: usize,
    ) -> Self {
        let name = activity.use_case.map(|case| super::use_cases::title(&set.cases[case]));
        let canvas = activity::draw(&use_cases::annotated(set, activity), boxes, first);
        Self { name: name.unwrap_or_default(), ids: activity::ids(activity).collect(), canvas }
    }

    /// How the use cases `shown` precede and include each other. If none does, there is nothing to draw.
    pub fn of_set(set: &'a UseCases, shown: &OrderedSet<CaseId>) -> Option<Self> {
        let drawn = use_cases::overview(set, shown);
        let ids = shown.iter().map(|&case| set.cases[case].id.as_str());
        let ids = ids.chain(drawn.graph.edge_indices().map(|_| "")).collect();
        let canvas = (drawn.graph.edge_count() > 0).then(|| activity::draw(&drawn, &[], 0))?;
        Some(Self { name: Self::OVERVIEW.to_owned(), ids, canvas })
    }

    /// Its elements are numbered from `first`, so that several machines can share a figure.
    pub fn of_machine(machine: &'a Machine, first: usize) -> Self {
        let (ids, canvas) = (machine::ids(machine).collect(), machine::draw(machine, first));
        Self { name: machine.name.clone(), ids, canvas }
    }

    /// An `svg` element for a page that has [`STYLE`].
    pub fn inline(&self) -> String {
        self.canvas.element(&self.name, &format!(" style=\"--width:{}px\"", self.canvas.size().0))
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
            escaped(&name)
        );
        body += &canvas.element(&name, &format!(" y=\"{}\"", height + 30));
        (width, height) = (width.max(canvas.size().0), height + i64::from(canvas.size().1) + 40);
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\">\n<style>{STYLE}</style>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
    )
}
