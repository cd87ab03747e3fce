//! What the reports show of use cases: their annotations, and a run as an analyst reads it.

use crate::base::text::joined;
use crate::logic::{Map, OrderedSet};
use crate::model::use_case::{self, CaseId, Guard, UseCases};
use crate::outcome::{Counterexample, Finding, Step};

/// A longer run loses the steps at which nothing happens.
const MOST_IN_FULL: usize = 30;

/// The id and the name of a use case.
pub fn title(case: &use_case::UseCase) -> String {
    if case.name.is_empty() || case.name == case.id {
        case.id.clone()
    } else {
        format!("{} {}", case.id, case.name)
    }
}

/// What `case` itself calls its step or its branch `id`, such as `2a1`.
pub fn label<'i>(id: &'i str, case: &use_case::UseCase) -> &'i str {
    id.strip_prefix(&case.id).and_then(|rest| rest.strip_prefix('.')).unwrap_or(id)
}

/// The tags of `step` and what it does to the marks, each after a space.
pub fn annotations(set: &UseCases, step: &use_case::Step) -> String {
    let tag = |(name, subject): &(String, String)| match subject.is_empty() {
        true => format!(" #{name}"),
        false => format!(" #{name}:{subject}"),
    };
    let marks = step
        .marks
        .iter()
        .map(|&(mark, to)| format!(" #{}:{}", if to { "mark" } else { "unmark" }, set.marks[mark]));
    step.tags.iter().map(tag).chain(marks).collect()
}

pub fn guard(set: &UseCases, own: &Guard) -> String {
    let part = |part: &Guard| match part {
        Guard::All(_) | Guard::Any(_) => format!("({})", guard(set, part)),
        _ => guard(set, part),
    };
    match own {
        Guard::Mark(mark) => set.marks[*mark].clone(),
        Guard::Not(inner) => format!("!{}", part(inner)),
        Guard::All(parts) => joined(parts.iter().map(part), " & "),
        Guard::Any(parts) => joined(parts.iter().map(part), " | "),
    }
}

/// For each use case, in order, those that it includes.
pub fn includes(set: &UseCases) -> crate::base::Table<CaseId, OrderedSet<CaseId>> {
    let mut all = crate::base::Table::<CaseId, _>::filled(set.cases.len(), OrderedSet::default());
    set.steps.rows().for_each(|step| all[step.case].extend(step.include));
    all
}

/// One line of a run of a set.
pub enum Passage<'a> {
    /// The use case that starts here.
    Start(String),
    /// Use cases that run here, and whose steps do not matter.
    Others(Vec<&'a str>),
    /// With whether the fault shows at it.
    Step(&'a Step, bool),
    /// So many steps without a tag, a mark or a branch.
    Plain(usize),
}

pub fn story<'a>(set: &UseCases, run: &'a Counterexample, finding: &Finding) -> Vec<Passage<'a>> {
    let cases: Map<&str, _> = set.cases.rows().map(|case| (case.id.as_str(), case)).collect();
    let blamed = run.steps.iter().rposition(|step| finding.nodes.first() == Some(&step.node));
    let matters = |step: &Step| {
        let label = step.node.rsplit('.').next().unwrap_or_default();
        run.steps.len() <= MOST_IN_FULL
            || step.label.contains('#')
            || !step.changes.is_empty()
            || step.branch.is_some()
            || label.contains(char::is_alphabetic)
            || finding.nodes.contains(&step.node)
            || run.repeats_from == Some(step.number)
    };
    let (mut story, mut order, mut at) = (Vec::new(), run.order.as_slice(), 0);
    let others = |ids: &'a [String]| {
        (!ids.is_empty()).then(|| Passage::Others(ids.iter().map(String::as_str).collect()))
    };
    for steps in run.steps.chunk_by(|a, b| a.lane == b.lane) {
        let lane = steps.first().and_then(|step| step.lane.as_deref()).unwrap_or_default();
        if let Some(position) = order.iter().position(|id| id == lane) {
            story.extend(others(order.split_at(position).0));
            order = order.split_at(position + 1).1;
        }
        story.push(Passage::Start(cases.get(lane).map_or(lane.to_owned(), |case| title(case))));
        for stretch in steps.chunk_by(|a, b| !matters(a) && !matters(b)) {
            story.push(match stretch {
                [step] => Passage::Step(step, blamed == Some(at)),
                _ => Passage::Plain(stretch.len()),
            });
            at += stretch.len();
        }
    }
    story.extend(others(order));
    story
}

impl Passage<'_> {
    /// What stands for the things that are left out.
    pub fn gap(&self) -> String {
        match self {
            Self::Others(ids) => {
                format!("{}, whose steps do not matter here", crate::base::text::quoted(ids))
            }
            Self::Plain(count) => format!("{count} steps without a tag, a mark or a branch"),
            Self::Start(_) | Self::Step(..) => String::new(),
        }
    }
}

/// The text of a step of a run, with what it does to the marks.
pub fn step_text(step: &Step) -> String {
    let change = |(name, value): &(String, Option<crate::logic::Value>)| {
        let is_set = value.as_ref().and_then(|value| value.as_bool()) == Some(true);
        format!(" #{}:{name}", if is_set { "mark" } else { "unmark" })
    };
    let changes = step.changes.0.iter().map(change).filter(|own| !step.label.contains(own));
    step.label.clone() + &changes.collect::<String>()
}

/// What is said at the step that `finding` blames.
pub fn blame(finding: &Finding) -> &'static str {
    match finding.topic {
        _ if finding.details.iter().any(|(label, _)| *label == "last tag") => {
            "the last step with one of the rule's tags"
        }
        crate::outcome::Topic::Rule { .. } => "the rule breaks here",
        _ => "the fault is here",
    }
}
