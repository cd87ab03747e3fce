//! What the guards of a decision mean.

use super::glossary::{Entry, Section, node_keys};
use super::lower::{FrameId, Lowering, Text};
use super::{Branch, Doubt, LinkId, Reading, Tag, tags_in, untagged};
use crate::base::text::{one_line, quoted};
use crate::logic::{Term, Type, Value};
use crate::model::{Activity, Flow, NodeIndex, NodeKind};
use crate::outcome::{Code, Finding};
use crate::sofl::statement::{is_formal, label};
use crate::sofl::{Logic, is_built_in, parse_formula};

/// What a flow without a guard means beside flows that have one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unguarded {
    /// Always open, but a fault that depends on that is only `unknown`.
    #[default]
    Unsettled,
    Open,
    Else,
}

/// A flow's guard as drawn, and the glossary's word on it.
#[derive(Clone, Debug)]
pub struct Label {
    drawn: String,
    entry: Option<Entry>,
}

impl super::Link {
    /// The guard as drawn.
    pub fn guard(&self) -> Option<&str> {
        self.label.as_ref().map(|label| label.drawn.as_str()).filter(|text| !text.is_empty())
    }
}

pub fn unbracketed(text: &str) -> &str {
    let text = text.trim();
    let inner = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    // In `[1] = s or s = [2]` the outer brackets are no pair.
    inner
        .filter(|inner| {
            inner.find(']').is_none_or(|close| inner.find('[').is_some_and(|open| open < close))
        })
        .unwrap_or(text)
        .trim()
}

pub fn label_of(
    activity: &Activity,
    source: NodeIndex,
    flow: &Flow,
    entry: Option<&Entry>,
) -> Option<Label> {
    let name = flow.name.as_deref().filter(|name| {
        let decides = activity.kind_name(source) == "decision"
            || is_formal(name)
            || answer(unbracketed(name)).is_some();
        activity.graph[source].kind == NodeKind::Diamond && decides && !is_generated(name)
    });
    let drawn = flow
        .guard
        .as_deref()
        .map(unbracketed)
        .filter(|guard| !guard.is_empty())
        .or(name.map(unbracketed));
    // Tools write the literal `true` on every flow. It is a guard only as the other half of `false` or `else`.
    let is_pair = activity.degree(source, petgraph::Outgoing) == 2;
    let is_false = |other: &Flow| {
        other
            .guard
            .as_deref()
            .map(unbracketed)
            .is_some_and(|guard| answer(guard) == Some(false) || is_pair && is_else(guard))
    };
    let answers =
        flow.literal_true && activity.graph.edges(source).any(|other| is_false(other.weight()));
    let drawn = if answers { Some("true") } else { drawn.filter(|text| !text.is_empty()) };
    (drawn.is_some() || entry.is_some())
        .then(|| Label { drawn: one_line(drawn.unwrap_or_default()), entry: entry.cloned() })
}

/// Whether a tool made up this name for a flow.
pub fn is_generated(name: &str) -> bool {
    let stem = crate::base::text::name_key(
        name.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' '),
    );
    let is_numbered =
        name.ends_with(|c: char| c.is_ascii_digit()) && matches!(stem.as_str(), "cf" | "of");
    is_numbered
        || matches!(stem.as_str(), "controlflow" | "objectflow" | "flow" | "edge" | "activityedge")
        || name.contains("_To_") && !is_formal(name)
}

fn is_else(text: &str) -> bool {
    ["else", "otherwise"].contains(&text.to_lowercase().as_str())
}

fn answer(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "yes" | "y" | "true" => Some(true),
        "no" | "n" | "false" => Some(false),
        _ => None,
    }
}

#[derive(Clone, PartialEq)]
enum Meaning {
    Absent,
    Else,
    Formula(Term),
    Prose,
}

pub struct Choice {
    pub link: LinkId,
    pub branch: Branch,
    pub guard: Term,
    pub doubt: Option<Doubt>,
    pub tags: Vec<Tag>,
}

impl Lowering<'_> {
    /// The guard texts of the flows that `node` chooses among.
    fn guard_texts(&self, frame: FrameId, node: NodeIndex) -> Vec<(LinkId, &Flow, Option<Text>)> {
        let (activity, skeleton) = (self.frames[frame].activity, &self.frames[frame].skeleton);
        let text = |&link: &LinkId| {
            let flow = &activity.graph[skeleton.links[link].from?.0];
            let text = skeleton.links[link].label.as_ref().map(|label| {
                let owner = format!("a guard of {}", activity.describe(node));
                let drawn = Text {
                    owner,
                    id: flow.id.clone(),
                    line: flow.line,
                    ..self.text_of(activity, node, &label.drawn)
                };
                let text = drawn.or_entry(label.entry.as_ref());
                text.part(unbracketed(&untagged(&text.text)))
            });
            Some((link, flow, text))
        };
        skeleton.junctions[node].choices.iter().filter_map(text).collect()
    }

    /// The question that `yes` and `no` answer at `node`.
    fn question(&self, frame: FrameId, node: NodeIndex) -> Option<Text> {
        let activity = self.frames[frame].activity;
        let drawn = &activity.graph[node];
        let entry = self.context.glossary.lookup(activity, Section::Decisions, &node_keys(drawn));
        let own =
            drawn.body.as_deref().or(drawn.title()).filter(|_| drawn.kind == NodeKind::Diamond);
        let text = self.text_of(activity, node, own.or(entry.map(|_| ""))?).or_entry(entry);
        let plain = untagged(&text.text);
        let asked = unbracketed(unbracketed(&plain).trim_end_matches(['?', '？']));
        let labelled = label(asked).filter(|(_, length)| is_formal(asked.split_at(*length).1));
        Some(text.part(asked.split_at(labelled.map_or(0, |(_, length)| length)).1))
    }

    /// The texts at `node` that may be formulas.
    pub fn conditions(&self, frame: FrameId, node: NodeIndex) -> Vec<Text> {
        let texts = self.guard_texts(frame, node).into_iter().filter_map(|(.., text)| text);
        let (answers, guards): (Vec<_>, Vec<_>) =
            texts.partition(|text| answer(&text.text).is_some());
        guards
            .into_iter()
            .chain(self.question(frame, node).filter(|_| !answers.is_empty()))
            .collect()
    }

    /// The formula that `text` is, or `None` if it is prose.
    fn formula(&mut self, frame: FrameId, text: &Text) -> Option<Term> {
        let expr = parse_formula(&text.text);
        // Several declared names with an operator between them are no prose, even if their types do not fit.
        let is_declared = |name: &str| {
            self.frames[frame].names.contains_key(name) || self.declarations(frame).declares(name)
        };
        let is_over_names = expr.as_ref().is_ok_and(|expr| {
            let names = expr.free_names();
            expr.as_name().is_none()
                && names.iter().any(|name| is_declared(name))
                && names.iter().all(|name| is_declared(name) || is_built_in(name))
        });
        let term = expr.and_then(|expr| {
            self.refuse_slashes(frame, &text.text)?;
            self.checked(frame, &expr, Some(&Type::Bool), Logic::LeftToRight)
        });
        match term {
            Ok(term) => return Some(term),
            Err(problem) if text.from_glossary || self.strict && is_formal(&text.text) => {
                self.refuse(text, &problem)
            }
            Err(problem) if self.strict && is_over_names => self.refuse(
                text,
                &problem.help("correct it or, if it is prose, say in the glossary what it means"),
            ),
            Err(_) => {}
        }
        None
    }

    /// That `subject` has the value that `text` is, if it is one.
    fn compared(&self, frame: FrameId, subject: &Term, text: &Text) -> Option<Term> {
        let named = Some(Value::Enum(text.text.as_str().into()))
            .filter(|value| subject.ty().contains(value));
        let written = || {
            self.checked(
                frame,
                &parse_formula(&text.text).ok()?,
                Some(subject.ty()),
                Logic::LeftToRight,
            )
            .ok()
        };
        let value =
            named.map(Term::value).or_else(written).filter(|value| value.as_value().is_some())?;
        Some(subject.equals(&value))
    }

    fn meanings(
        &mut self,
        frame: FrameId,
        node: NodeIndex,
        texts: &[Option<Text>],
    ) -> Vec<Meaning> {
        let answered = texts.iter().flatten().any(|text| answer(&text.text).is_some());
        let question = self.question(frame, node);
        let asked =
            question.as_ref().filter(|_| answered).and_then(|text| self.formula(frame, text));
        let subject = self.decided_by(frame, node).map(|var| var.term().clone());
        let asked =
            asked.or(subject.clone().filter(|subject| *subject.ty() == Type::Bool && answered));
        self.net.notes.prose.extend(
            question.iter().filter(|_| answered && asked.is_none()).map(|text| text.text.clone()),
        );
        match question {
            Some(text) if answered => {
                self.read_as(
                    &text.id,
                    asked
                        .as_ref()
                        .map_or(Reading::Prose, |term| Reading::Formal(format!("asks {term}"))),
                );
            }
            Some(text) if text.from_glossary => drop(self.formula(frame, &text)),
            _ => {}
        }
        let guarded = texts.iter().any(Option::is_some);
        let meaning = |text: &Option<Text>| {
            let Some(text) = text else {
                return if guarded && self.context.unguarded == Unguarded::Else {
                    Meaning::Else
                } else {
                    Meaning::Absent
                };
            };
            let word = text.text.to_lowercase();
            // Where nothing is asked, `y` may be a variable, and a glossary's `true` is a formula.
            let may_be_formula = matches!(word.as_str(), "y" | "n")
                || text.from_glossary && matches!(word.as_str(), "true" | "false");
            let is_answer = answer(&word).filter(|_| asked.is_some() || !may_be_formula);
            match (is_else(&word), is_answer, &asked) {
                (true, ..) => Meaning::Else,
                (_, Some(yes), Some(term)) => {
                    Meaning::Formula(if yes { term.clone() } else { term.negated() })
                }
                (_, Some(_), None) => Meaning::Prose,
                _ => {
                    let compared =
                        subject.as_ref().and_then(|subject| self.compared(frame, subject, text));
                    compared
                        .or_else(|| self.formula(frame, text))
                        .map_or(Meaning::Prose, Meaning::Formula)
                }
            }
        };
        texts.iter().map(meaning).collect()
    }

    /// The flows that `node` chooses among, each with the condition on which it is open.
    pub fn choices(&mut self, frame: FrameId, node: NodeIndex) -> Vec<Choice> {
        let (flows, texts): (Vec<_>, Vec<_>) = self
            .guard_texts(frame, node)
            .into_iter()
            .map(|(link, flow, text)| ((link, flow.id.clone()), text))
            .unzip();
        let meanings = self.meanings(frame, node, &texts);
        let formulas = meanings.iter().filter_map(|meaning| match meaning {
            Meaning::Formula(term) => Some(term.clone()),
            _ => None,
        });
        let formulas: Vec<Term> = formulas.collect();
        let has_prose = meanings.contains(&Meaning::Prose);
        let unsettled =
            self.context.unguarded == Unguarded::Unsettled && texts.iter().any(Option::is_some);
        let informal = || Some(Doubt { code: Code::InformalGuard, when: Term::bool(true) });
        let skeleton = self.frames[frame].skeleton.clone();
        let mut choices = Vec::new();
        for (((link, flow), text), meaning) in flows.into_iter().zip(&texts).zip(&meanings) {
            let (guard, doubt) = match meaning {
                Meaning::Formula(term) => (term.clone(), None),
                Meaning::Prose => (Term::bool(true), informal()),
                Meaning::Else => (
                    Term::and(formulas.iter().map(Term::negated)),
                    informal().filter(|_| has_prose),
                ),
                Meaning::Absent => {
                    let always = has_prose || meanings.contains(&Meaning::Else);
                    let when = Term::or(formulas.iter().cloned().chain([Term::bool(always)]));
                    (
                        Term::bool(true),
                        unsettled.then_some(Doubt { code: Code::MissingGuard, when }),
                    )
                }
            };
            self.net.notes.prose.extend(
                text.iter().filter(|_| *meaning == Meaning::Prose).map(|text| text.text.clone()),
            );
            let drawn = skeleton.links[link].guard();
            let text = drawn
                .or(text.as_ref().map(|text| text.text.as_str()))
                .unwrap_or_default()
                .to_owned();
            let reading = match meaning {
                Meaning::Prose => Reading::Prose,
                Meaning::Else if has_prose => {
                    Reading::Formal("when no other flow is open".to_owned())
                }
                Meaning::Absent => Reading::Formal("always open".to_owned()),
                _ => Reading::Formal(guard.to_string()),
            };
            self.read_as(&flow, reading);
            let drawn =
                skeleton.links[link].from.map(|(edge, _)| &self.frames[frame].activity.graph[edge]);
            let tags = drawn
                .into_iter()
                .flat_map(|flow| flow.guard.iter().chain(&flow.name))
                .flat_map(|text| tags_in(text))
                .collect();
            choices.push(Choice {
                link,
                tags,
                branch: Branch {
                    flow,
                    text,
                    formal: doubt.is_none(),
                    is_else: *meaning == Meaning::Else,
                },
                guard,
                doubt,
            });
        }
        self.note_doubts(frame, node, &choices);
        choices
    }

    fn note_doubts(&mut self, frame: FrameId, node: NodeIndex, choices: &[Choice]) {
        let activity = self.frames[frame].activity;
        let doubted = |code| {
            choices.iter().filter(move |c| c.doubt.as_ref().is_some_and(|doubt| doubt.code == code))
        };
        let prose: Vec<&str> =
            doubted(Code::InformalGuard).map(|choice| choice.branch.text.as_str()).collect();
        if !prose.is_empty() {
            let assumption = format!(
                "{} has guards in prose ({}), and some flow is always open",
                activity.describe(node),
                quoted(prose)
            );
            self.net.notes.assumptions.push(assumption);
        }
        for choice in doubted(Code::MissingGuard) {
            let target = activity.describe(self.frames[frame].skeleton.links[choice.link].to);
            let message = format!(
                "the flow from {} to {target} has no guard, so it is always open",
                activity.describe(node)
            );
            let line = Section::Guards.suggest(&choice.branch.flow, "else");
            let finding = Finding::new(Code::MissingGuard, message)
                .at(&activity.graph[node].id, activity.graph[node].line);
            self.report(
                finding
                    .at(&choice.branch.flow, None)
                    .help(format!("pass `--unguarded else` or `--unguarded open`, or {line}")),
            );
        }
    }
}

impl Branch {
    /// Whether the guard is `yes` or `no`, so that its meaning is its decision's.
    pub fn is_answer(&self) -> bool {
        answer(untagged(&self.text).trim()).is_some()
    }
}
