//! The glossary, which says what a diagram's words mean.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::base::text::{folded, joined, name_key, nearest, one_line, suggestion};
use crate::base::{Diagnostic, Source};
use crate::logic::{OrderedMap, Set};
use crate::model::{Activity, Model, NodeKind};

/// The meaning of an entry that is still to be filled in.
pub const UNFILLED: &str = "?";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    Actions,
    Decisions,
    Guards,
    Invariants,
    Variants,
    Locals,
    Tags,
    Events,
}
impl Section {
    const ALL: [Self; 8] = [
        Self::Tags,
        Self::Events,
        Self::Actions,
        Self::Decisions,
        Self::Guards,
        Self::Invariants,
        Self::Variants,
        Self::Locals,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Actions => "actions",
            Self::Decisions => "decisions",
            Self::Guards => "guards",
            Self::Invariants => "invariants",
            Self::Variants => "variants",
            Self::Locals => "locals",
            Self::Tags => "tags",
            Self::Events => "events",
        }
    }

    /// The line that explains `key`, for a user to add and complete.
    pub fn suggest(self, key: &str, meaning: &str) -> String {
        format!("add to the glossary, under [{}]: {}", self.name(), Self::line(key, meaning))
    }

    /// An entry as it is written in TOML.
    pub fn line(key: &str, meaning: &str) -> String {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        format!("{} = {}", quoted(&one_line(key)), quoted(meaning))
    }

    fn key(self, text: &str) -> String {
        match self {
            Self::Locals => text.trim().to_owned(),
            Self::Guards => folded(super::words::unbracketed(text)),
            _ => folded(text),
        }
    }

    /// The texts and ids of `activity` that an entry of this section can be for.
    fn keys(self, activity: &Activity) -> Vec<&str> {
        if self == Self::Guards {
            let flows = activity.graph.edge_weights();
            return flows
                .flat_map(|f| [Some(f.id.as_str()), f.guard.as_deref(), f.name.as_deref()])
                .flatten()
                .collect();
        }
        let nodes = activity.graph.node_indices().filter(|&node| match self {
            Self::Tags => true,
            Self::Actions => {
                activity.graph[node].is_step()
                    || matches!(activity.graph[node].kind, NodeKind::Other(_))
            }
            _ => {
                activity.graph[node].kind == NodeKind::Diamond
                    || activity.degree(node, petgraph::Outgoing) > 1
            }
        });
        nodes.flat_map(|node| node_keys(&activity.graph[node])).collect()
    }
}

pub(super) fn node_keys(node: &crate::model::Node) -> Vec<&str> {
    [Some(node.id.as_str()), node.body.as_deref(), node.title()].into_iter().flatten().collect()
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub value: String,
    /// The key in the glossary's text.
    pub place: Diagnostic,
}

#[derive(Clone, Debug, Default)]
pub struct Glossary {
    /// By the activity that they are limited to, their section and their folded key.
    entries: OrderedMap<(Option<String>, Section, String), Entry>,
    activities: OrderedMap<String, Entry>,
}

impl Glossary {
    pub fn parse(source: &Source) -> Result<Self, Vec<Diagnostic>> {
        let document = DeTable::parse(&source.text).map_err(|error| {
            let help =
                "a line reads \"words in the diagram\" = \"their meaning\", in straight quotes";
            source
                .at(
                    &error.span().unwrap_or(0..0),
                    format!("the glossary is not valid TOML: {}", error.message()),
                )
                .help(help)
        })?;
        let mut reader = Reader { source, glossary: Self::default(), errors: Vec::new() };
        reader.sections(None, document.get_ref());
        if reader.errors.is_empty() { Ok(reader.glossary) } else { Err(reader.errors) }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The entry for an element with these `keys`, the most specific first.
    pub fn lookup(&self, activity: &Activity, section: Section, keys: &[&str]) -> Option<&Entry> {
        if self.entries.is_empty() {
            return None;
        }
        self.scopes(activity).find_map(|scope| {
            let entries = keys
                .iter()
                .filter_map(|key| self.entries.get(&(scope.clone(), section, section.key(key))));
            entries.into_iter().find(|entry| entry.value != UNFILLED)
        })
    }

    /// Whether it has a line for one of `keys`, filled in or not.
    pub fn lists(&self, activity: &Activity, section: Section, keys: &[&str]) -> bool {
        self.scopes(activity).any(|scope| {
            keys.iter()
                .any(|key| self.entries.contains_key(&(scope.clone(), section, section.key(key))))
        })
    }

    /// The entries of `section` that apply to `activity`.
    pub fn all(&self, activity: &Activity, section: Section) -> Vec<&Entry> {
        let own = self.entries.iter().filter(|((scope, own, _), _)| {
            *own == section && self.scopes(activity).any(|known| known == *scope)
        });
        own.filter_map(|(_, entry)| self.lookup(activity, section, &[&entry.key])).collect()
    }

    fn scopes(&self, activity: &Activity) -> impl Iterator<Item = Option<String>> {
        activity
            .names()
            .chain([activity.id.as_str()])
            .chain(activity.hosts.iter().map(String::as_str))
            .map(|name| Some(name_key(name)))
            .chain([None])
    }

    /// The entries that match nothing in `model`: its diagrams have changed.
    pub fn stale(&self, model: &Model) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for entry in self
            .activities
            .values()
            .filter(|e| !model.activities.iter().any(|a| a.has_name(&e.key)))
        {
            let names = model.activities.iter().flat_map(Activity::names);
            errors.push(unmatched(entry, "no activity", nearest(&entry.key, names), model));
        }
        let mut known: OrderedMap<_, (Set<String>, Vec<&str>)> = OrderedMap::default();
        // An event is a word of the log, and a line that is not filled in says nothing.
        for ((scope, section, key), entry) in
            self.entries.iter().filter(|((_, section, _), entry)| {
                *section != Section::Events && entry.value != UNFILLED
            })
        {
            let (keys, texts) = known.entry((scope, section)).or_insert_with(|| {
                let within =
                    model.activities.iter().filter(|a| self.scopes(a).any(|own| own == *scope));
                let texts: Vec<&str> = match section {
                    Section::Locals => within.flat_map(|activity| self.words(activity)).collect(),
                    _ => within.flat_map(|activity| section.keys(activity)).collect(),
                };
                (texts.iter().map(|text| section.key(text)).collect(), texts)
            });
            if !keys.contains(key) && (scope.is_none() || !texts.is_empty() || errors.is_empty()) {
                let what = format!("nothing under [{}]", section.name());
                errors.push(unmatched(
                    entry,
                    &what,
                    nearest(&entry.key, texts.iter().copied()),
                    model,
                ));
            }
        }
        errors
    }

    /// The words that could name a local of `activity`.
    fn words<'a>(&'a self, activity: &'a Activity) -> impl Iterator<Item = &'a str> {
        let drawn = activity.graph.node_weights().flat_map(node_keys);
        let guards = activity.graph.edge_weights().filter_map(|flow| flow.guard.as_deref());
        let texts =
            drawn.chain(guards).chain(self.entries.values().map(|entry| entry.value.as_str()));
        texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'))
    }
}

fn unmatched(entry: &Entry, what: &str, nearest: Option<&str>, model: &Model) -> Diagnostic {
    let message = format!("`{}` matches {what} in {}", one_line(&entry.key), model.file);
    let help = match nearest {
        Some(text) => format!(
            "the nearest text is `{}`; if the diagram has changed, update the entry",
            one_line(text)
        ),
        None => "remove the entry".to_owned(),
    };
    Diagnostic { message, ..entry.place.clone() }.help(help)
}

struct Reader<'a> {
    source: &'a Source,
    glossary: Glossary,
    errors: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn table<'t, 'i>(&mut self, value: &'t Spanned<DeValue<'i>>) -> Option<&'t DeTable<'i>> {
        let table = value.get_ref().as_table();
        if table.is_none() {
            let error = self.source.at(&value.span(), "this entry is in no table");
            self.errors.push(error.help("put it under a heading such as [actions]"));
        }
        table
    }

    fn sections(&mut self, activity: Option<&str>, tables: &DeTable) {
        for (name, value) in tables {
            let Some(table) = self.table(value) else { continue };
            let lower = name.get_ref().to_lowercase();
            if let Some(section) = Section::ALL.into_iter().find(|section| section.name() == lower)
            {
                table.iter().for_each(|(key, value)| self.entry(activity, section, key, value));
            } else if lower == "activity" && activity.is_none() {
                for (name, value) in table {
                    let (key, place) =
                        (name.get_ref().to_string(), self.source.at(&name.span(), ""));
                    self.table(value)
                        .into_iter()
                        .for_each(|table| self.sections(Some(&key), table));
                    self.glossary
                        .activities
                        .insert(name_key(&key), Entry { key, value: String::new(), place });
                }
            } else {
                let names = Section::ALL.map(Section::name);
                let help = match suggestion(&lower, names.into_iter().chain(["activity"])) {
                    Some(near) => format!("did you mean [{near}]?"),
                    None => format!("the tables are {}", joined(names, ", ")),
                };
                let message = format!("a glossary has no table [{}]", name.get_ref());
                self.errors.push(self.source.at(&name.span(), message).help(help));
            }
        }
    }

    fn entry(
        &mut self,
        activity: Option<&str>,
        section: Section,
        key: &Spanned<toml::de::DeString>,
        value: &Spanned<DeValue>,
    ) {
        let Some(text) = value.get_ref().as_str().filter(|text| !text.trim().is_empty()) else {
            let error = self
                .source
                .at(&value.span(), "the meaning must be a text in quotes, and not empty");
            return self
                .errors
                .push(error.help("write \"skip\" for an action that changes nothing"));
        };
        let entry = Entry {
            key: key.get_ref().to_string(),
            value: text.to_owned(),
            place: self.source.at(&key.span(), ""),
        };
        let slot = (activity.map(name_key), section, section.key(&entry.key));
        if let Some(first) =
            self.glossary.entries.insert(slot, entry).filter(|first| first.value != text)
        {
            let message =
                format!("`{}` has two meanings; case and spaces in a key do not count", first.key);
            self.errors.push(
                self.source
                    .at(&key.span(), message)
                    .help("keep one, or use the elements' ids as keys"),
            );
        }
    }
}
