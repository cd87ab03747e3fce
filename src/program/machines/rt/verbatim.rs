//! What can be told of the C++ that a model holds outside its behaviours.

use crate::logic::{Map, Set};
use crate::model::capsule::Classes;
use crate::program::code::c_family::words;

#[derive(Default)]
pub struct Verbatim<'m> {
    /// Those that are declared twice, with different values, have none.
    constants: Map<&'m str, Option<i64>>,
    /// The macros that are no numbers, and so could hide anything.
    pub macros: Set<&'m str>,
}

/// The words of `code`, less its lines for the preprocessor.
pub fn names_in(code: &str) -> impl Iterator<Item = &str> {
    code.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(words)
}

fn whole(words: &[&str]) -> Option<i64> {
    match words {
        ["(", inner @ .., ")"] if inner.len() <= 2 => whole(inner),
        ["-", digits] => whole(&[digits]).map(|number| -number),
        [digits] if *digits == "0" || !digits.starts_with('0') => digits.parse().ok(),
        _ => None,
    }
}

impl<'m> Verbatim<'m> {
    pub fn of(classes: &'m Classes) -> Self {
        let mut all = Self::default();
        let texts = classes.classes.rows().map(|class| &class.verbatim).chain([&classes.verbatim]);
        for line in texts.flat_map(|text| text.lines()) {
            match words(line).collect::<Vec<_>>().as_slice() {
                ["#", "define", name, value @ ..] if whole(value).is_none() => {
                    all.macros.insert(name);
                }
                ["#", "define", name, value @ ..]
                | ["const", "int", name, "=", value @ .., ";"]
                | ["static", "const", "int", name, "=", value @ .., ";"] => {
                    all.declare(name, whole(value))
                }
                _ => {}
            }
        }
        all
    }

    fn declare(&mut self, name: &'m str, value: Option<i64>) {
        let known = self.constants.entry(name).or_insert(value);
        *known = value.filter(|_| *known == value);
    }

    pub fn constant(&self, name: &str) -> Option<i64> {
        self.constants.get(name).copied().flatten()
    }

    /// The number that a multiplicity stands for: its digits, a constant, or a static attribute.
    pub fn size(&self, classes: &Classes, size: Option<&str>) -> Option<usize> {
        let Some(text) = size else { return Some(1) };
        let attribute = || {
            let (owner, name) = text.rsplit_once("::").unwrap_or(("", text));
            let owners = classes.classes.rows().filter(|it| owner.is_empty() || it.name == owner);
            let mut named = owners.flat_map(|class| &class.members).filter(|it| it.name == name);
            let only = named.next().filter(|only| only.is_static && named.next().is_none())?;
            only.default.as_ref()?.trim().parse().ok()
        };
        text.parse().ok().or_else(|| self.constant(text)?.try_into().ok()).or_else(attribute)
    }
}
