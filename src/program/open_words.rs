//! The texts of an activity that a glossary could explain.

use super::glossary::{Section, node_keys};
use super::notes::Reading;
use super::step::FrameId;
use super::understand::Program;
use super::words::mentions;
use crate::base::Id;
use crate::base::text::{folded, name_key, one_line};
use crate::logic::Set;
use crate::model::{Bearing, NodeKind};
use crate::sofl::Specification;

#[derive(Clone, Debug)]
pub struct OpenWord {
    pub section: Section,
    pub key: String,
    /// What the key stands for, where it is an id.
    pub remark: Option<String>,
    /// Whether it is a step in prose, and no more than that.
    is_plain_step: bool,
    /// The other keys under which a glossary may list it.
    aliases: Vec<String>,
}

impl OpenWord {
    /// For a text that a glossary may also list under its `id`.
    pub(super) fn new(section: Section, text: &str, id: &str, is_plain_step: bool) -> Self {
        let aliases = vec![id.to_owned()];
        Self { section, key: one_line(text), remark: None, is_plain_step, aliases }
    }

    pub fn keys(&self) -> Vec<&str> {
        [&self.key].into_iter().chain(&self.aliases).map(String::as_str).collect()
    }

    /// Whether the user's word that prose changes nothing covers it.
    pub fn may_be_skipped(&self, specification: &Specification) -> bool {
        let is_named = |name: &str| self.keys().iter().any(|text| mentions(text, name));
        self.is_plain_step
            && specification.entries.iter().all(|entry| {
                let mut variables = entry.process.iter().flat_map(|process| &process.variables);
                name_key(&entry.name) != name_key(&self.key)
                    && !variables.any(|variable| variable.is_result() && is_named(&variable.name))
            })
    }
}

/// Those of the outermost activity of `program` that have no meaning yet.
pub fn open_words(program: &Program) -> Vec<OpenWord> {
    let (notes, routine) = (&program.notes, &program.routines[FrameId::new(0)]);
    let activity = routine.activity;
    let is_open =
        |id: &str| matches!(notes.readings.get(id), Some(Reading::Prose | Reading::Unusable(_)));
    let unread: Set<&String> = notes.doubts().filter_map(|finding| finding.nodes.first()).collect();
    let mut found = Vec::new();
    for (node, step) in routine.steps.iter() {
        let drawn = &activity.graph[node];
        let is_unread = unread.contains(&drawn.id)
            || matches!(drawn.kind, NodeKind::Other(_))
            || drawn.unread.iter().any(|unread| unread.bearing == Bearing::Data);
        let mut add = |section, keys: &[&str], text: Option<&str>| {
            let (key, remark) = match text {
                Some(text) => (one_line(text), None),
                None => (drawn.id.clone(), Some(activity.describe(node))),
            };
            let is_plain_step = section == Section::Actions
                && !is_unread
                && notes.readings.get(&drawn.id) == Some(&Reading::Prose);
            let aliases = keys.iter().map(|&key| key.to_owned()).collect();
            found.push(OpenWord { section, key, remark, is_plain_step, aliases });
        };
        if drawn.is_step() && (is_open(&drawn.id) || is_unread) {
            add(Section::Actions, &node_keys(drawn), drawn.title());
        }
        if routine.skeleton.tangled.contains(&node) {
            add(Section::Flows, &node_keys(drawn), drawn.title());
        }
        for branch in
            step.choices.iter().map(|choice| &choice.branch).filter(|branch| is_open(&branch.flow))
        {
            if branch.is_answer
                && activity.graph.edges(node).any(|flow| flow.weight().id == branch.flow)
            {
                add(Section::Decisions, &node_keys(drawn), drawn.title());
            } else {
                add(Section::Guards, &[&branch.flow, &branch.text], Some(&branch.text));
            }
        }
    }
    let mut seen = Set::default();
    found.retain(|word| seen.insert((word.section, folded(&word.key))));
    found
}
