//! Edits to a model and its glossary, made on a copy in memory, and said in the modeller's words.

use std::rc::Rc;

use super::sites::{Home, Site, Wording};
use super::{Context, Glossary};
use crate::base::text::{joined, one_line};
use crate::model::use_case::CaseId;
use crate::model::{Activity, EdgeIndex, Model, NodeIndex};
use crate::outcome::{self, Addition, EditKind};

/// An activity is known by its position in the model.
#[derive(Clone, Debug)]
pub enum Edit {
    /// A whole text.
    Text(Rc<Site>, String),
    /// The node becomes its counterpart.
    Kind(usize, NodeIndex),
    Action {
        activity: usize,
        after: NodeIndex,
        flow: Option<EdgeIndex>,
        text: String,
    },
    /// A flow with the guard `else`.
    Branch {
        activity: usize,
        from: NodeIndex,
        to: NodeIndex,
        action: Option<String>,
    },
    Preceding(CaseId, Vec<CaseId>),
}

impl Edit {
    /// Gives `site` this `core`.
    pub fn of(site: &Rc<Site>, core: &str) -> Self {
        Self::Text(site.clone(), site.with_core(core))
    }

    /// The activity whose drawing it changes.
    pub fn activity(&self) -> Option<usize> {
        match self {
            Self::Text(site, _) => match site.home {
                Home::Drawn(at, _) => Some(at),
                _ => None,
            },
            Self::Kind(at, _) | Self::Action { activity: at, .. } => Some(*at),
            Self::Branch { activity, .. } => Some(*activity),
            Self::Preceding(..) => None,
        }
    }

    pub fn adds(&self) -> bool {
        !matches!(self, Self::Text(..) | Self::Kind(..))
    }

    /// Whether both change one thing, so that either will do.
    pub fn rivals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(own, _), Self::Text(other, _)) => own.home == other.home,
            (Self::Kind(a, own), Self::Kind(b, other)) => (a, own) == (b, other),
            _ => self.adds() && std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// `edits` and then `more`. Two edits of one text are one.
    pub fn chained(edits: &[Self], more: &[Self]) -> Vec<Self> {
        let mut all = edits.to_vec();
        for edit in more {
            match (all.iter_mut().find(|own| own.rivals(edit)), edit) {
                (Some(Self::Text(_, text)), Self::Text(_, new)) => text.clone_from(new),
                _ => all.push(edit.clone()),
            }
        }
        all
    }
}

/// A copy of a model and its glossary, to try edits on.
pub struct Revision<'a> {
    original: Context<'a>,
    model: Model,
    glossary: Glossary,
}

impl<'a> Revision<'a> {
    pub fn new(original: Context<'a>) -> Self {
        Self { original, model: original.model.clone(), glossary: original.glossary.clone() }
    }

    /// Does `work` on the model with `edits` made.
    pub fn with<T>(&mut self, edits: &[Edit], work: impl FnOnce(Context) -> T) -> T {
        for edit in edits {
            self.make(edit);
        }
        let result =
            work(Context { model: &self.model, glossary: &self.glossary, ..self.original });
        self.undo(edits);
        result
    }

    /// Each of `edits`, in the words that fit once those before it are made.
    pub fn shown(&mut self, edits: &[Edit]) -> Vec<outcome::Edit> {
        let mut all = Vec::new();
        for edit in edits {
            all.extend(shown(&self.model, edit));
            self.make(edit);
        }
        self.undo(edits);
        all
    }

    fn write(&mut self, home: &Home, text: &str) -> Option<()> {
        match home {
            Home::Drawn(at, spots) => {
                let activity = self.model.activities.get_mut(*at)?;
                spots.iter().for_each(|&spot| activity.write(spot, text));
            }
            Home::Machine(at, spot) => text.clone_into(self.model.machine_text(*at, *spot)?),
            Home::Glossary(at, ..) => text.clone_into(self.glossary.meaning_at(*at)?),
        }
        Some(())
    }

    fn make(&mut self, edit: &Edit) -> Option<()> {
        match edit {
            Edit::Text(site, text) => self.write(&site.home, text)?,
            Edit::Kind(at, node) => {
                let kind = &mut self.model.activities.get_mut(*at)?.graph[*node].kind;
                *kind = kind.counterpart()?;
            }
            Edit::Action { activity, after, flow, text } => {
                self.model.activities.get_mut(*activity)?.insert_action(*after, *flow, text)
            }
            Edit::Branch { activity, from, to, action } => {
                let activity = self.model.activities.get_mut(*activity)?;
                let flow = activity.connect(*from, *to, Some("else"));
                action.iter().for_each(|text| activity.insert_action(*from, Some(flow), text));
            }
            Edit::Preceding(later, earlier) => {
                self.model.use_cases.as_mut()?.cases[*later].preceding.extend(earlier)
            }
        }
        Some(())
    }

    fn undo(&mut self, edits: &[Edit]) {
        let original = self.original.model;
        for edit in edits.iter().rev() {
            let own = edit.activity().and_then(|at| {
                Some((self.model.activities.get_mut(at)?, original.activities.get(at)?))
            });
            match (own, edit) {
                (Some((edited, original)), _) => edited.clone_from(original),
                (_, Edit::Text(site, _)) => drop(self.write(&site.home, &site.text)),
                _ => self.model.use_cases.clone_from(&original.use_cases),
            }
        }
    }
}

/// On one line, with the same statements.
fn inline(text: &str) -> String {
    let lines = text.lines().map(|line| line.trim().trim_end_matches(';'));
    one_line(&joined(lines.filter(|line| !line.is_empty()), "; "))
}

/// The two texts, or of texts with several lines, the only line in which they differ.
fn differing(old: &str, new: &str) -> (String, String) {
    let lines: Vec<_> = old.lines().zip(new.lines()).filter(|(old, new)| old != new).collect();
    match lines.as_slice() {
        [(before, after)] if old.lines().count() == new.lines().count() => {
            (before.trim().to_owned(), after.trim().to_owned())
        }
        _ => (inline(old), inline(new)),
    }
}

fn reworded(site: &Site, to: &str) -> outcome::Edit {
    let ((old, new), owner) = (differing(&site.text, to), &site.owner);
    let is_guard = matches!(site.wording, Wording::Guard | Wording::Label);
    let (mut words, mut entry) = (String::new(), None);
    match &site.home {
        Home::Glossary(_, section, key) => {
            let (table, name) = (section.name(), one_line(key));
            words += &format!("in the glossary, under [{table}], ");
            words += &format!("change the meaning of `{name}` from `{old}` to `{new}`");
            entry = Some((table, key.clone()));
        }
        Home::Machine(..) if is_guard => words += &format!("change `{old}` on {owner} to `{new}`"),
        _ if is_guard && old.is_empty() => {
            words += &format!("give the flow without a guard from {owner} the guard `{new}`")
        }
        _ if is_guard => words += &format!("change the guard `{old}` to `{new}`, at {owner}"),
        _ if owner.ends_with(&format!("`{old}`")) => words += &format!("change {owner} to `{new}`"),
        _ => words += &format!("change `{old}` in {owner} to `{new}`"),
    }
    if matches!(&site.home, Home::Drawn(_, spots) if spots.len() > 1) {
        words += ", wherever the element has that text";
    }
    outcome::Edit {
        element: site.element.clone(),
        change: if is_guard { EditKind::Guard } else { EditKind::Text },
        from: site.text.clone(),
        to: to.to_owned(),
        words,
        entry,
        addition: None,
    }
}

fn added(element: &str, to: &str, words: String, addition: Addition) -> outcome::Edit {
    outcome::Edit {
        element: element.to_owned(),
        change: EditKind::Add,
        from: String::new(),
        to: to.to_owned(),
        words,
        entry: None,
        addition: Some(addition),
    }
}

fn swapped(activity: &Activity, node: NodeIndex) -> Option<outcome::Edit> {
    let mut other = activity.clone();
    other.graph[node].kind = activity.graph[node].kind.counterpart()?;
    let to = other.kind_name(node);
    let new = match to {
        "final" => "an activity final".to_owned(),
        _ => format!("a {}", to.replace('_', " ")),
    };
    Some(outcome::Edit {
        element: activity.graph[node].id.clone(),
        change: EditKind::Kind,
        from: activity.kind_name(node).to_owned(),
        to: to.to_owned(),
        words: format!("make {} {new}", activity.describe(node)),
        entry: None,
        addition: None,
    })
}

fn shown(model: &Model, edit: &Edit) -> Option<outcome::Edit> {
    let activity = edit.activity().and_then(|at| model.activities.get(at));
    Some(match edit {
        Edit::Text(site, to) => reworded(site, to),
        Edit::Kind(_, node) => swapped(activity?, *node)?,
        Edit::Action { after, flow, text, .. } => {
            let (activity, graph) = (activity?, &activity?.graph);
            let mut words = format!("add an action `{text}` after {}", activity.describe(*after));
            if let Some(flow) = flow.filter(|_| graph.edges(*after).count() > 1) {
                words += &match graph[flow].guard.as_ref().or(graph[flow].name.as_ref()) {
                    Some(guard) => format!(", on the flow `{}`", one_line(guard)),
                    None => {
                        format!(
                            ", on the flow to {}",
                            activity.describe(graph.edge_endpoints(flow)?.1)
                        )
                    }
                };
            }
            let flow = flow.map(|flow| graph[flow].id.clone());
            added(&graph[*after].id, text, words, Addition::Action { flow })
        }
        Edit::Branch { from, to, action, .. } => {
            let activity = activity?;
            let through = action.iter().map(|text| format!(" through a new action `{text}`"));
            let words = format!(
                "add a flow with the guard `else` from {}{} to {}",
                activity.describe(*from),
                joined(through, ""),
                activity.describe(*to)
            );
            let (target, action) = (activity.graph[*to].id.clone(), action.clone());
            added(&activity.graph[*from].id, "else", words, Addition::Branch { target, action })
        }
        Edit::Preceding(later, earlier) => {
            let cases = &model.use_cases.as_ref()?.cases;
            let ids = joined(earlier.iter().map(|&case| &cases[case].id), ", ");
            let (line, later) = (format!("Preceding: {ids}"), &cases[*later].id);
            added(later, &line, format!("add `{line}` to `{later}`"), Addition::Line)
        }
    })
}
