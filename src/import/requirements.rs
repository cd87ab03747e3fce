//! Requirement elements, whatever the format, and what is linked to them.

use super::rich_text::plain_text;
use crate::base::text::{nfc, one_line};
use crate::logic::OrderedMap;
use crate::model::Requirement;
use crate::sofl::is_requirement_id;

/// SysML's stereotype, those of its profiles such as `functionalRequirement`, and a tool's own kind of element.
pub fn is_requirement(kind: &str) -> bool {
    let tail = kind.len().checked_sub("requirement".len()).and_then(|at| kind.get(at..));
    tail.is_some_and(|tail| tail.eq_ignore_ascii_case("requirement"))
}

fn tidy(text: Option<&str>) -> Option<String> {
    Some(one_line(&nfc(&plain_text(text?)))).filter(|text| !text.is_empty())
}

/// By the ids of their elements.
#[derive(Debug, Default)]
pub struct Requirements(OrderedMap<String, Requirement>);

impl Requirements {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Where no `id` is stated, a name such as `REQ-3 Pay first` has one.
    pub fn add(&mut self, element: &str, [id, name, text]: [Option<&str>; 3]) {
        let name = one_line(&nfc(name.unwrap_or_default()));
        let first = name.split([' ', ':']).next().filter(|word| is_requirement_id(word));
        let id = tidy(id).or(tidy(first)).or(Some(name.clone()).filter(|name| !name.is_empty()));
        let (id, text) = (id.unwrap_or_else(|| element.to_owned()), tidy(text).unwrap_or_default());
        self.0.insert(element.to_owned(), Requirement { id, name, text, links: Vec::new() });
    }

    /// Takes the tagged values in which Enterprise Architect keeps SysML's `id` and `text`.
    pub fn add_tagged(&mut self, element: &str, [name, value, notes]: [Option<&str>; 3]) {
        let Some(requirement) = self.0.get_mut(element) else { return };
        let (value, appended) = value.map_or((None, None), |value| {
            value.split_once("#NOTES#").map_or((Some(value), None), |(a, b)| (Some(a), Some(b)))
        });
        let value = if value == Some("<memo>") { appended.or(notes) } else { value };
        match (name.unwrap_or_default().to_lowercase().as_str(), tidy(value)) {
            ("id", Some(id)) => requirement.id = id,
            ("text", Some(text)) => requirement.text = text,
            _ => {}
        }
    }

    /// A connector counts whichever way it points, if just one of its ends is a requirement.
    pub fn link(&mut self, [a, b]: [&str; 2]) {
        for (own, other) in [(a, b), (b, a)] {
            if !self.0.contains_key(other)
                && let Some(requirement) = self.0.get_mut(own)
                && requirement.links.iter().all(|known| known != other)
            {
                requirement.links.push(other.to_owned());
            }
        }
    }

    pub fn finish(self) -> Vec<Requirement> {
        self.0.into_values().collect()
    }
}
