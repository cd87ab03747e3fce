//! Any text, split at `$`, as an action with a body and its language, a question, a guard and a note.
#![no_main]

use std::sync::LazyLock;

use pathproof::base::Source;
use pathproof::exec::{Script, run};
use pathproof::model::{Activity, Flow, Model, Node, NodeKind};
use pathproof::program::{Context, Glossary, Unguarded, understand};
use pathproof::sofl::Specification;
use pathproof::system::Net;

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
    let (name, body, language) = (next(), Some(next()), Some(next()));
    let action = activity.graph.add_node(Node { name, body, language, ..Node::default() });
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
        let net = match understand(context, &activity, process) {
            Ok(program) => Net::of(&program),
            Err(refusals) => {
                pathproof::report::text::errors(&refusals.errors);
                continue;
            }
        };
        let initial = net.process.initial().map(|(v, var)| (var.clone(), v.ty.simplest()));
        run(&net, &initial.collect(), &mut Script::default(), 12);
    }
});
