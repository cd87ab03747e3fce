//! The strings into which Enterprise Architect packs properties, geometry and rich text.

use super::Placement;
use crate::import::present;
use crate::import::rich_text::plain_text;
use crate::model::{Bounds, Point};

/// The custom properties that bear on what an element means.
#[derive(Debug, Default)]
pub struct Properties {
    pub kind: Option<String>,
    pub effect: Option<String>,
    pub join_spec: Option<String>,
    pub is_stream: bool,
    pub is_asynchronous: bool,
}

fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

impl Properties {
    pub fn unpack(packed: &str) -> Self {
        let property = |name: &str| {
            let mut all = packed.split("@PROP=");
            let found = all.find(|p| {
                between(p, "@NAME=", "@ENDNAME").is_some_and(|n| n.eq_ignore_ascii_case(name))
            });
            text(between(found?, "@VALU=", "@ENDVALU"))
        };
        let is = |name, values: &[&str]| {
            property(name).is_some_and(|value| values.contains(&value.to_lowercase().as_str()))
        };
        Self {
            is_stream: is("isStream", &["1", "-1", "true"]),
            is_asynchronous: is("isSynchronous", &["false"]),
            kind: property("kind"),
            effect: property("effect"),
            join_spec: property("joinSpec"),
        }
    }
}

/// A name or guard, in which `>` is sometimes escaped twice.
pub fn text(stored: Option<&str>) -> Option<String> {
    present(stored.map(html_escape::decode_html_entities).as_deref())
}

/// Notes as plain text, followed by a line for each constraint, given as its type and its text.
pub fn notes<'a>(
    rich: Option<&str>,
    constraints: impl Iterator<Item = (&'a str, &'a str)>,
) -> String {
    let mut plain = plain_text(rich.unwrap_or_default());
    for (kind, constraint) in constraints {
        let labelled = constraint.to_lowercase().contains("variant:");
        let label = if labelled || kind.is_empty() {
            String::new()
        } else {
            format!("{}: ", kind.to_lowercase())
        };
        plain.extend(["\n", &label, constraint]);
    }
    plain
}

fn field<'a>(packed: &'a str, key: &str) -> Option<&'a str> {
    packed.split(';').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
}

/// Bend points, stored as `x:y` with y negative.
pub fn bends(path: &str) -> Vec<Point> {
    let point = |pair: &str| {
        let (x, y) = pair.split_once(':')?;
        Some(Point { x: x.parse().ok()?, y: y.parse::<i32>().ok()?.checked_neg()? })
    };
    path.split(['$', ';']).filter_map(point).collect()
}

pub fn placement(geometry: Option<&str>, style: Option<&str>) -> Placement {
    let geometry = geometry.unwrap_or_default();
    let point = |x, y| {
        Some(Point { x: field(geometry, x)?.parse().ok()?, y: field(geometry, y)?.parse().ok()? })
    };
    let corners = point("Left", "Top").zip(point("Right", "Bottom"));
    Placement {
        bounds: corners.map(|(top_left, bottom_right)| Bounds { top_left, bottom_right }),
        bends: bends(field(geometry, "Path").unwrap_or_default()),
        hidden: style.and_then(|style| field(style, "Hidden")) == Some("1"),
    }
}
