//! The stages of lowering, and what they share.

use std::rc::Rc;

use super::actions::Action;
use super::glossary::Entry;
use super::variables::{Slot, SlotId, Transfer};
use super::{Glossary, Marking, Net, Notes, Reading, Skeleton, Unguarded};
use crate::base::{Diagnostic, Excerpt, Table, id};
use crate::logic::{OrderedMap, OrderedSet, Set};
use crate::model::{Activity, Model, NodeIndex, NodeKind};
use crate::outcome::{Code, Finding};
use crate::sofl::{Problem, ProblemKind, Process, Scope, Specification};

/// Everything that gives a diagram's texts their meaning.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub model: &'a Model,
    pub glossary: &'a Glossary,
    pub specification: Option<&'a Specification>,
    pub unguarded: Unguarded,
    /// The ids of activities whose contracts stand in for calls to them.
    pub(crate) closed: &'a [String],
}

impl<'a> Context<'a> {
    pub fn new(
        model: &'a Model,
        glossary: &'a Glossary,
        specification: Option<&'a Specification>,
        unguarded: Unguarded,
    ) -> Self {
        Self { model, glossary, specification, unguarded, closed: &[] }
    }
}

id!(FrameId);

/// The activity itself, or one call of another.
pub(super) struct Frame<'a> {
    pub activity: &'a Activity,
    pub skeleton: Rc<Skeleton>,
    /// The frame and node that call it.
    pub caller: Option<(FrameId, NodeIndex)>,
    /// A callee's own process.
    pub process: Option<&'a Process>,
    pub actions: Table<NodeIndex, Action>,
    pub names: OrderedMap<String, SlotId>,
    pub scope: Scope,
    /// The names that its texts read.
    pub read: Set<String>,
    /// The values that pins pass before and after each node.
    pub transfers: Vec<Transfer>,
}

pub(super) struct Lowering<'a> {
    pub context: Context<'a>,
    /// Without a process, text that cannot be used is prose.
    pub strict: bool,
    pub net: Net,
    pub frames: Table<FrameId, Frame<'a>>,
    pub slots: Table<SlotId, Slot>,
    pub nodes: usize,
}

/// The net of `activity`, over the variables of `process`.
pub fn lower(context: Context, activity: &Activity, process: Option<&Process>) -> Net {
    let net = Net {
        name: activity.name.clone(),
        process: process.cloned().unwrap_or_else(Process::unconstrained),
        skeleton: Skeleton::default(),
        elements: Table::default(),
        places: Table::default(),
        transitions: Table::default(),
        start: Marking::default(),
        finals: Vec::new(),
        escapes: OrderedSet::default(),
        bookkeeping: OrderedMap::default(),
        optional: Vec::new(),
        annotations: Vec::new(),
        notes: Notes::default(),
    };
    let mut lowering = Lowering {
        context,
        strict: process.is_some(),
        net,
        frames: Table::default(),
        slots: Table::default(),
        nodes: 0,
    };
    let root = lowering.open(activity, None, None);
    lowering.declare_variables();
    lowering.route(root);
    for frame in lowering.frames.ids() {
        lowering.review(frame);
    }
    lowering.finish(root)
}

/// A text to be parsed, and where it stands.
#[derive(Clone)]
pub(super) struct Text {
    pub text: String,
    /// As in a sentence: "action `Pay`".
    pub owner: String,
    pub id: String,
    pub file: String,
    pub line: Option<usize>,
    pub from_glossary: bool,
}

impl Text {
    /// This text, unless the glossary replaces it.
    pub fn or_entry(self, entry: Option<&Entry>) -> Self {
        let Some(entry) = entry else { return self };
        let (file, line) = (entry.place.file.clone().unwrap_or_default(), entry.place.line);
        Self { text: entry.value.clone(), file, line, from_glossary: true, ..self }
    }

    pub fn part(&self, text: &str) -> Self {
        Self { text: text.trim().to_owned(), ..self.clone() }
    }

    pub fn diagnostic(&self, problem: &Problem) -> Diagnostic {
        let meaning = if self.from_glossary { "the meaning of " } else { "" };
        Diagnostic {
            message: format!("in {meaning}{}: {}", self.owner, problem.message),
            file: Some(self.file.clone()),
            line: self.line,
            excerpt: Some(Box::new(Excerpt::of(&self.text, &problem.span))),
            help: problem.help.clone(),
        }
    }
}

impl Lowering<'_> {
    pub fn text_of(&self, activity: &Activity, node: NodeIndex, text: &str) -> Text {
        Text {
            text: text.to_owned(),
            owner: activity.describe(node),
            id: activity.graph[node].id.clone(),
            file: self.context.model.file.clone(),
            line: activity.graph[node].line,
            from_glossary: false,
        }
    }

    /// Whether a problem in `text` stops the work, or only makes the text prose.
    pub fn must_parse(&self, text: &Text) -> bool {
        self.strict || text.from_glossary
    }

    pub fn refuse(&mut self, text: &Text, problem: &Problem) {
        let diagnostic = text.diagnostic(problem);
        self.net.notes.readings.insert(text.id.clone(), Reading::Unusable(problem.message.clone()));
        match problem.kind {
            ProblemKind::Unsupported => {
                self.report(
                    Finding::from_diagnostic(Code::Unsupported, &diagnostic).at(&text.id, None),
                );
            }
            _ => self.net.notes.errors.push(diagnostic),
        }
    }

    pub fn read_as(&mut self, id: &str, reading: Reading) {
        self.net.notes.readings.entry(id.to_owned()).or_insert(reading);
    }

    pub fn report(&mut self, finding: Finding) {
        self.net.notes.findings.push(finding);
    }

    /// Reports "`node` `predicate`".
    pub fn report_on(
        &mut self,
        activity: &Activity,
        node: NodeIndex,
        code: Code,
        predicate: &str,
        help: &str,
    ) {
        let finding = Finding::new(code, format!("{} {predicate}", activity.describe(node)));
        self.report(finding.at(&activity.graph[node].id, activity.graph[node].line).help(help));
    }

    /// Reports that the call which opens `callee` has no meaning.
    pub fn refuse_call(&mut self, callee: FrameId, predicate: &str, help: &str) {
        if let Some((caller, node)) = self.frames[callee].caller {
            self.report_on(self.frames[caller].activity, node, Code::Unsupported, predicate, help);
        }
    }

    fn finish(mut self, root: FrameId) -> Net {
        self.net.settle_escapes();
        self.net.skeleton = Skeleton::clone(&self.frames[root].skeleton);
        let written = self.net.transitions.rows().flat_map(|step| step.written().cloned());
        let vars = self.slots.rows().filter_map(|slot| slot.var.clone()).chain(written);
        self.net.optional = vars
            .filter(|var| var.symbol().optional)
            .collect::<OrderedSet<_>>()
            .into_iter()
            .collect();
        let reads = |piece: &super::actions::Piece| {
            matches!(piece.parsed, Ok(crate::sofl::statement::Statement::Input(..)))
        };
        let is_contained = |frame: &Frame| {
            frame.activity.graph.node_weights().all(|node| {
                !node.listens() && !matches!(node.kind, NodeKind::Send | NodeKind::Parameter)
            }) && !frame.actions.rows().flat_map(Action::pieces).any(reads)
        };
        self.net.notes.self_contained = self.frames.rows().all(is_contained);
        self.net.notes.sequential = self.frames.rows().all(|frame| !frame.skeleton.is_concurrent());
        // An activity that is called twice says everything twice.
        let notes = &mut self.net.notes;
        let mut seen = Set::default();
        notes.findings.retain(|f| seen.insert((f.code, f.message.clone(), f.nodes.clone())));
        notes.errors = notes.errors.drain(..).collect::<OrderedSet<_>>().into_iter().collect();
        for list in [&mut notes.assumptions, &mut notes.callees, &mut notes.contracts] {
            *list = list.drain(..).collect::<OrderedSet<_>>().into_iter().collect();
        }
        self.net
    }
}
