//! Which steps the names in a log stand for.

use crate::base::Diagnostic;
use crate::base::text::{name_key, nearest, quoted};
use crate::logic::{Map, OrderedMap};
use crate::program::{Entry, untagged};

#[derive(Clone)]
pub struct Names<T> {
    /// By its key, each name as reports show it, and its steps. One that the glossary skips has none.
    known: OrderedMap<String, (String, Vec<T>)>,
    /// How many of those, at the start, are the model's own names.
    own: usize,
    /// The names as they are written, to spare folding each event.
    written: Map<String, Option<usize>>,
}

impl<T: Copy + PartialEq> Names<T> {
    /// Each step comes with its name, and with the other ways to write that.
    pub fn new(steps: &[(T, String, Vec<String>)]) -> Self {
        let mut known: OrderedMap<String, (String, Vec<T>)> = OrderedMap::default();
        let mut add = |key: &str, step: T, name: &String| {
            let (_, steps) =
                known.entry(name_key(key)).or_insert_with(|| (name.clone(), Vec::new()));
            steps.extend((steps.last() != Some(&step)).then_some(step));
            known.len()
        };
        let own = steps.iter().map(|(step, name, _)| add(name, *step, name)).max().unwrap_or(0);
        for (step, name, others) in steps {
            for other in others {
                add(other, *step, name);
            }
        }
        // The glossary may map an own name too, so the lists of what was possible get their own copy.
        let listed = known.values().take(own).cloned().enumerate();
        let listed: Vec<_> = listed.map(|(at, named)| (format!(" {at}"), named)).collect();
        Self { known: listed.into_iter().chain(known).collect(), own, written: Map::default() }
    }

    /// Adds the glossary's `entries`. One that names nothing here is `no` such thing, unless it `is_elsewhere`.
    pub fn with_glossary(
        mut self,
        entries: Vec<&Entry>,
        is_elsewhere: &dyn Fn(&str) -> bool,
        no: &str,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (mut mapped, mut errors) = (Vec::new(), Vec::new());
        for entry in entries {
            let meaning = name_key(&entry.value);
            match self.known.get(&meaning) {
                _ if meaning == "skip" => mapped.push((name_key(&entry.key), Default::default())),
                Some(named) => mapped.push((name_key(&entry.key), named.clone())),
                None if is_elsewhere(&meaning) => {}
                None => {
                    let message = format!("`{}` is {no}", entry.value);
                    let help = match self.nearest(&entry.value) {
                        Some(near) => format!("the nearest is `{near}`"),
                        None => format!("choose among {}", quoted(self.own().map(|own| &own.0))),
                    };
                    let help = format!("{help}; \"skip\" leaves an event out");
                    errors.push(Diagnostic { message, ..entry.place.clone() }.help(help));
                }
            }
        }
        self.known.extend(mapped);
        if errors.is_empty() { Ok(self) } else { Err(errors) }
    }

    pub fn number(&mut self, name: &str) -> Option<usize> {
        if let Some(&known) = self.written.get(name) {
            return known;
        }
        let number = self
            .known
            .get_index_of(&name_key(name))
            .or_else(|| self.known.get_index_of(&name_key(&untagged(name))));
        self.written.extend((self.written.len() < 10_000).then(|| (name.to_owned(), number)));
        number
    }

    pub fn steps(&self, number: usize) -> &[T] {
        self.known.get_index(number).map_or(&[], |(_, (_, steps))| steps)
    }

    /// The model's own names with their steps, in the order of their numbers.
    pub fn own(&self) -> impl Iterator<Item = &(String, Vec<T>)> {
        self.known.values().take(self.own)
    }

    pub fn nearest(&self, name: &str) -> Option<&str> {
        nearest(name, self.known.values().map(|(name, _)| name.as_str()))
    }
}
