//! Which transitions are steps, whose order is compared, and by what each is known in both versions.

use crate::base::Table;
use crate::base::text::{folded, joined, one_line};
use crate::logic::Map;
use crate::model::{Activity, Node, NodeKind};
use crate::outcome::Code;
use crate::program::{Context, Program, Reading, Section, answer, node_keys, untagged};
use crate::sofl::is_formal;
use crate::sofl::statement::pieces;
use crate::system::{Net, Role, Transition, TransitionId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub key: String,
    pub shown: String,
    /// The words of an output, or of a send's arguments. Those that name variables are seen outside.
    pub tells: Vec<String>,
    /// Whether the step goes on to change one of those.
    pub overwrites: bool,
}

impl Label {
    fn new(sort: &str, text: &str, shown: String) -> Self {
        // What stands in quotes may be shown as it is, so its letter case counts.
        let quoted = joined(text.split('"').skip(1).step_by(2), "\"");
        Self {
            key: format!("{sort} {}{quoted}", folded(&untagged(text))),
            shown,
            tells: Vec::new(),
            overwrites: false,
        }
    }

    fn telling(self, text: &str) -> Self {
        Self { tells: words(text).map(str::to_owned).collect(), ..self }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|own| !own.is_empty())
}

/// Whether the action `text` has an output beside a formula, or one that names a variable.
pub fn has_output(text: &str, is_variable: impl Fn(&str) -> bool) -> bool {
    let mut all = pieces(text).into_iter().filter_map(|span| text.get(span));
    all.any(|piece| {
        let mut words = words(piece);
        words.next().is_some_and(|own| ["output", "print"].contains(&&*folded(own)))
            && (is_formal(text) && !piece.contains(":=") || words.any(&is_variable))
    })
}

pub type Labels = Table<TransitionId, Option<Label>>;

/// The label of each transition of `net`, which is that of `program`.
pub fn labels(context: Context, program: &Program, net: &Net) -> Labels {
    let activities = program.routines.rows().map(|routine| routine.activity);
    let nodes: Map<&str, (&Activity, &Node)> = activities
        .flat_map(|own| own.graph.node_weights().map(move |node| (node.id.as_str(), (own, node))))
        .collect();
    let label = |step: &Transition| {
        let &(activity, node) = nodes.get(net.elements[step.element].id.as_str())?;
        match step.role {
            Role::Action => of_action(context, net, step, activity, node),
            Role::Branch(_) => of_answer(net, step, node),
            Role::Silent | Role::Pass => None,
        }
    };
    net.transitions.rows().map(label).collect()
}

fn of_action(
    context: Context,
    net: &Net,
    step: &Transition,
    activity: &Activity,
    node: &Node,
) -> Option<Label> {
    let element = &net.elements[step.element];
    let (title, shown) = (node.title().unwrap_or_default(), element.label.clone());
    let entry = context.glossary.lookup(activity, Section::Actions, &node_keys(node));
    let text = node.body.as_deref().filter(|body| !body.trim().is_empty()).unwrap_or(title);
    if let Some((set, own)) = context.model.use_cases.as_ref().zip(node.step) {
        // Its marks steer the use cases that come later.
        let marks = super::drawn::marks_of(set, own);
        return Some(Label::new(&format!("step {marks}:"), title, shown));
    } else if matches!(node.kind, NodeKind::Send | NodeKind::Accept | NodeKind::Timer) {
        let name = element.signal.as_ref().map_or(title, |(name, _)| name);
        let open = if step.doubt.is_some() { text } else { "" };
        let label = Label::new(&format!("{:?} {open}:", node.kind), name, shown);
        return Some(match title.split_once('(') {
            Some((_, arguments)) if node.kind == NodeKind::Send => label.telling(arguments),
            _ => label,
        });
    }
    let prose = |text| Some(Label::new("step :", text, shown.clone()));
    match net.notes.readings.get(&element.id) {
        _ if element.opens_call => None,
        // A glossary says what a step does, and leaves it a step.
        _ if entry.is_some() && !is_formal(text) => prose(text),
        Some(Reading::Formal(reading)) if reading.starts_with("the contract of") => prose(reading),
        Some(Reading::Formal(reading)) if reading.contains("output; changes nothing") => {
            let text = entry.map_or(text, |entry| &entry.value);
            let all = pieces(text).into_iter().filter_map(|span| text.get(span));
            let is_output = |piece: &&str| {
                ["output", "print", "log"].iter().any(|word| folded(piece).contains(word))
            };
            let outputs = joined(all.filter(is_output), ";");
            let label = prose(&outputs)?.telling(&outputs);
            let is_changed = |word: &str| {
                label.tells.iter().any(|own| own == word)
                    && step.written().any(|var| var.name() == word)
            };
            let all = pieces(text).into_iter().filter_map(|span| text.get(span));
            let mut later =
                all.skip_while(|piece| !is_output(piece)).filter(|piece| !is_output(piece));
            Some(Label { overwrites: later.any(|piece| words(piece).any(is_changed)), ..label })
        }
        Some(Reading::Formal(_)) => None,
        Some(Reading::Unusable(_)) => {
            Some(Label { key: format!("code {text}"), shown, tells: Vec::new(), overwrites: false })
        }
        Some(Reading::Prose) | None if text == title => prose(text),
        Some(Reading::Prose) | None => prose(&format!("{title}: {text}")),
    }
}

/// An `else` is no answer, so that a further branch beside it leaves its runs as they were.
fn of_answer(net: &Net, step: &Transition, node: &Node) -> Option<Label> {
    let is_prose = |own: &Transition| {
        own.doubt.as_ref().is_some_and(|doubt| doubt.code == Code::InformalGuard)
    };
    let branch = step.branch().filter(|_| is_prose(step))?;
    let said = |text: &str| answer(untagged(text).trim());
    let mut yes = said(&branch.text);
    if branch.is_else {
        let siblings = step.takes.iter().flat_map(|&place| &net.places[place].takers);
        let others = siblings.filter_map(|&other| net.transitions[other].branch());
        let [only] = others.filter(|own| !own.is_else).collect::<Vec<_>>()[..] else { return None };
        yes = Some(!said(&only.text)?);
    }
    let text = yes.map_or(branch.text.as_str(), |yes| if yes { "yes" } else { "no" });
    let question = node.title().filter(|_| node.kind == NodeKind::Diamond || yes.is_some());
    let asked = question.map(|own| one_line(own) + " ").unwrap_or_default();
    let shown = format!("{asked}[{}]", branch.text);
    Some(Label::new("answer", &format!("{}[{text}]", untagged(&asked)), shown))
}
