//! The texts of an activity that a glossary could explain.

use super::glossary::node_keys;
use super::{Glossary, Net, Reading, Section};
use crate::base::text::one_line;
use crate::model::{Activity, Bearing, NodeKind};

pub struct Prose {
    pub section: Section,
    pub key: String,
    /// What the key stands for, where it is an id.
    pub remark: Option<String>,
}

/// Those that `glossary` does not list, where `net` is the activity's.
pub fn prose_of(activity: &Activity, net: &Net, glossary: &Glossary) -> Vec<Prose> {
    let is_prose = |id: &str| {
        matches!(net.notes.readings.get(id), Some(Reading::Prose | Reading::Unusable(_)))
    };
    let mut found = Vec::new();
    for node in activity.graph.node_indices() {
        let drawn = &activity.graph[node];
        let mut add = |section, keys: &[&str], text: Option<&str>| {
            if !glossary.lists(activity, section, keys) {
                let remark = text.is_none().then(|| activity.describe(node));
                found.push(Prose { section, key: text.map_or(drawn.id.clone(), one_line), remark });
            }
        };
        let is_unread = matches!(drawn.kind, NodeKind::Other(_))
            || drawn.unread.iter().any(|unread| unread.bearing == Bearing::Data);
        if drawn.is_step() && (is_prose(&drawn.id) || is_unread) {
            add(Section::Actions, &node_keys(drawn), drawn.title());
        }
        let steps = net.transitions.rows().filter(|step| {
            !net.elements[step.element].in_call && net.elements[step.element].outermost == node
        });
        for branch in steps.filter_map(|step| step.branch()).filter(|branch| is_prose(&branch.flow))
        {
            let is_own = activity.graph.edges(node).any(|flow| flow.weight().id == branch.flow);
            match branch.is_answer() && is_own {
                true => add(Section::Decisions, &node_keys(drawn), drawn.title()),
                false => add(Section::Guards, &[&branch.flow, &branch.text], Some(&branch.text)),
            }
        }
    }
    let mut seen = crate::logic::Set::default();
    found.retain(|prose| seen.insert((prose.section, crate::base::text::folded(&prose.key))));
    found
}
