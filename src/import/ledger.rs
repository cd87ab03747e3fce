//! All that a file says of one element. A reader can only take entries out; what it leaves is
//! cosmetic, or has its default value, or goes into the model as unread.

use crate::base::text::{one_line, shortened};
use crate::logic::Map;
use crate::model::Unread;

/// What becomes of an entry that no reader took.
#[derive(Clone, Copy)]
pub enum Left {
    /// It has no bearing on behaviour, for this reason.
    Cosmetic(&'static str),
    /// It says nothing while it has one of these values.
    Default(&'static [&'static str]),
    /// It is unread, and can only change values. The words end a sentence about the element.
    Data(&'static str),
    /// It is unread, as all that no rule names, but has words of its own.
    Tokens(&'static str),
}

pub const FALSE: Left = Left::Default(&["false", "0"]);
pub const TRUE: Left = Left::Default(&["true", "1", "-1"]);

/// The places where it holds, or none for everywhere; the names; and what becomes of them.
pub type Rule = (&'static str, &'static str, Left);

/// One format's rules, by name.
pub struct Rules(Map<String, Vec<(&'static str, Left)>>);

impl Rules {
    pub fn new(lists: &[&[Rule]]) -> Self {
        let mut rules: Map<String, Vec<_>> = Map::default();
        for &(places, names, left) in lists.iter().copied().flatten() {
            for name in names.split_whitespace() {
                for spelling in [name.to_owned(), name.to_ascii_lowercase()] {
                    let known = rules.entry(spelling).or_default();
                    known.extend(places.split(' ').map(|place| (place, left)));
                }
            }
        }
        Self(rules)
    }

    fn of(&self, place: &str, name: &str) -> Option<Left> {
        let rules = self.0.get(name)?;
        rules.iter().find(|(own, _)| own.is_empty() || *own == place).map(|&(_, left)| left)
    }

    pub fn is_cosmetic(&self, place: &str, name: &str) -> bool {
        matches!(self.of(place, name), Some(Left::Cosmetic(_)))
    }

    /// The values with which `name` says nothing.
    pub fn defaults(&self, place: &str, name: &str) -> &'static [&'static str] {
        match self.of(place, name) {
            Some(Left::Default(values)) => values,
            _ => &[],
        }
    }

    /// Whether the entry would never be unread, so that nobody need keep it.
    pub fn passes(&self, place: &str, name: &str, value: &str) -> bool {
        match self.of(place, name) {
            Some(Left::Cosmetic(_)) => true,
            Some(Left::Default(values)) => {
                values.iter().any(|default| default.eq_ignore_ascii_case(value))
            }
            _ => false,
        }
    }

    /// Why `name` is cosmetic, in some place.
    pub fn reason(&self, name: &str) -> Option<&'static str> {
        self.0.get(name)?.iter().find_map(|(_, left)| match left {
            Left::Cosmetic(reason) => Some(*reason),
            _ => None,
        })
    }
}

struct Entry<'a> {
    place: &'a str,
    name: &'a str,
    /// Empty for a part, which is more than a text.
    value: &'a str,
}

#[must_use = "what is left in a ledger must be closed into the model"]
pub struct Ledger<'a> {
    rules: &'static Rules,
    entries: Vec<Entry<'a>>,
}

impl<'a> Ledger<'a> {
    pub fn new(rules: &'static Rules) -> Self {
        Self { rules, entries: Vec::new() }
    }

    /// A blank value says nothing.
    pub fn enter(&mut self, place: &'a str, name: &'a str, value: &'a str) {
        if !value.trim_ascii_start().is_empty() {
            self.entries.push(Entry { place, name, value });
        }
    }

    pub fn enter_part(&mut self, place: &'a str, name: &'a str) {
        self.entries.push(Entry { place, name, value: "" });
    }

    /// Takes the first value of `name`. A second that differs from it stays.
    pub fn take(&mut self, name: &str) -> Option<&'a str> {
        self.take_first(|entry| entry.name.eq_ignore_ascii_case(name))
    }

    /// The first value of `name`, which stays for the reader that must account for it.
    pub fn peek(&self, name: &str) -> Option<&'a str> {
        self.entries.iter().find(|own| own.name.eq_ignore_ascii_case(name)).map(|own| own.value)
    }

    pub fn take_in(&mut self, place: &str, name: &str) -> Option<&'a str> {
        self.take_first(|entry| entry.name == name && entry.place == place)
    }

    fn take_first(&mut self, is_it: impl Fn(&Entry) -> bool) -> Option<&'a str> {
        let value =
            self.entries.iter().find(|entry| is_it(entry) && !entry.value.is_empty())?.value;
        self.entries.retain(|entry| !(is_it(entry) && entry.value == value));
        Some(value)
    }

    /// Takes the values of which `is_wanted` holds, given their name and value.
    pub fn take_all(&mut self, is_wanted: impl Fn(&str, &str) -> bool) -> Vec<&'a str> {
        let wanted =
            |entry: &mut Entry| !entry.value.is_empty() && is_wanted(entry.name, entry.value);
        self.entries.extract_if(.., wanted).map(|entry| entry.value).collect()
    }

    pub fn close(self, unread: &mut Vec<Unread>) {
        for Entry { place, name, value } in self.entries {
            if self.rules.passes(place, name, value)
                || self.rules.passes(place, &name.to_ascii_lowercase(), value)
            {
                continue;
            }
            let left = match self.rules.of(place, name) {
                Some(Left::Data(words)) => Unread::data(words),
                Some(Left::Tokens(words)) => Unread::tokens(words),
                _ if value.is_empty() => Unread::tokens(format!("has a part {}", cited(name))),
                _ => Unread::tokens(format!("has {} set to {}", cited(name), cited(value))),
            };
            if unread.last() != Some(&left) {
                unread.push(left);
            }
        }
    }
}

/// The file's own words, in a message.
pub fn cited(text: &str) -> String {
    format!("`{}`", shortened(&one_line(text), 80))
}
