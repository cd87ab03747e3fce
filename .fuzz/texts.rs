//! Any text, split at `$`, as an action, a question, a guard and a note.
#![no_main]

use std::sync::LazyLock;

use pathproof::base::Source;
use pathproof::exec::{Script, run};
use pathproof::model::{Activity, Flow, Model, Node, NodeKind};
use pathproof::system::{Context, Glossary, Unguarded, lower};
use pathproof::sofl::Specification;

static SPECIFICATION: LazyLock<Specification> = LazyLock::new(|| {
    let text = "type R = composed of f: int g: string end; \
        process P(x: int, p: bool, e: {<a>, <b>}, q: seq of nat) y: real \
        ext wr m: map nat to R wr s: set of int end_process";
    Specification::parse(&Source::new("spec", text))
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut texts = text.split('$').map(str::to_owned);
    let mut next = || texts.next().unwrap_or_default();
    let mut activity = Activity::default();
    let action = activity.graph.add_node(Node { name: next(), ..Node::default() });
    let [start, decision, end] =
        [NodeKind::Initial, NodeKind::Diamond, NodeKind::ActivityFinal].map(|kind| {
            activity.graph.add_node(Node { kind, name: next(), notes: next(), ..Node::default() })
        });
    for (from, to) in [(decision, end), (decision, action), (start, action), (action, decision)] {
        activity.graph.add_edge(from, to, Flow { guard: Some(next()), ..Flow::default() });
    }
    let (model, glossary) = (Model::default(), Glossary::default());
    let context = Context::new(&model, &glossary, None, Unguarded::Unsettled);
    for process in [None, SPECIFICATION.entries[0].process.as_ref().ok()] {
        let net = lower(context, &activity, process);
        pathproof::report::text::errors(&net.notes.errors);
        let initial = net.process.initial().map(|(v, var)| (var.clone(), v.ty.simplest()));
        run(&net, &initial.collect(), &mut Script::default(), 12);
    }
});
