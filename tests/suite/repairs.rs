//! Most slips in random diagrams get a repair, and the reference interpreter agrees with each that is shown.

use std::cell::Cell;
use std::collections::BTreeSet;

use pathproof::commands::{Selection, Standard, repair};
use pathproof::model::{Activity, Flow, Model, Node, NodeIndex, NodeKind};
use pathproof::outcome::{Addition, Edit, EditKind, Verdict};
use pathproof::prove::Options;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::random_diagrams::{Shapes, diagrams, spec};
use crate::reference::{Behaviour, Fault, Variables, explore};
use crate::support::{Job, seeded};

/// Words that are taken for each other.
const CONFUSED: [&[&str]; 6] = [
    &["<", "<=", ">", ">=", "=", "<>"],
    &["+", "-", "*"],
    &["div", "mod"],
    &["and", "or"],
    &["0", "1", "2", "3", "4"],
    &["a", "s", "y"],
];

fn behaviour(model: &Model, below: i64) -> Option<Behaviour> {
    let state = |a, s| Variables::from([("a".to_owned(), a), ("s".to_owned(), s)]);
    let initial: Vec<_> = (0..below).flat_map(|a| (0..below).map(move |s| state(a, s))).collect();
    explore(model, &["a", "s", "y"], &initial)
}

/// Each result as a scenario, or `None` if some run goes wrong.
fn scenarios(behaviour: &Behaviour) -> Option<BTreeSet<String>> {
    let scenario = |(first, last): &(Variables, Variables)| {
        let (y, s) = (last.get("y").filter(|y| **y >= 0)?, last["s"]);
        Some(format!("a = {} and ~s = {} and y = {y} and s = {s}", first["a"], first["s"]))
    };
    let is_sound = behaviour.faults.is_empty() && !behaviour.is_trapped;
    behaviour.results.iter().map(scenario).collect::<Option<_>>().filter(|_| is_sound)
}

/// Whether a run from inputs `below` a bound comes to the action `id`.
fn reaches(model: &Model, id: &str, below: i64) -> Option<bool> {
    let mut marked = model.clone();
    for node in marked.activities[0].graph.node_weights_mut() {
        let text = node.body.as_mut().unwrap_or(&mut node.name);
        if node.id == id {
            *text = "assert false".to_owned();
        } else if text.starts_with("assert") {
            *text = "skip".to_owned();
        }
    }
    Some(behaviour(&marked, below)?.faults.contains(&Fault::Assertion))
}

/// Whether `new` has no run to an action that a valid input takes `old` to.
fn loses_a_step(old: &Model, new: &Model) -> bool {
    let mut actions = old.activities[0].graph.node_weights().filter(|node| node.is_step());
    actions.any(|node| {
        reaches(old, &node.id, 3) == Some(true)
            && new.activities[0].graph.node_weights().any(|own| own.id == node.id)
            && [3, 7].iter().all(|&below| reaches(new, &node.id, below) == Some(false))
    })
}

/// Each text with one word of `text` mistaken.
fn mistyped(text: &str) -> Vec<String> {
    let spaced = text.replace('(', "( ").replace(')', " )").replace(';', " ;");
    let (words, mut all) = (spaced.split(' ').collect::<Vec<_>>(), Vec::new());
    for (at, word) in words.iter().enumerate().filter(|_| !text.starts_with("assert")) {
        let others = CONFUSED.iter().filter(|own| own.contains(word)).flat_map(|own| own.iter());
        for other in others.filter(|other| *other != word) {
            let new = [&words[..at], &[other], &words[at + 1..]].concat().join(" ");
            all.push(new.replace("( ", "(").replace(" )", ")").replace(" ;", ";"));
        }
    }
    all
}

/// The activity with each slip of one `kind`.
fn slipped(activity: &Activity, kind: usize) -> Vec<Activity> {
    let (graph, mut all) = (&activity.graph, Vec::new());
    let mut add = |change: &dyn Fn(&mut Activity)| {
        all.push(activity.clone());
        change(all.last_mut().unwrap());
    };
    for flow in graph.edge_indices() {
        let guard = graph[flow].guard.clone().unwrap_or_default();
        for new in mistyped(&guard).into_iter().filter(|_| kind < 3) {
            add(&|own| own.graph[flow].guard = Some(new.clone()));
        }
        let target = graph.edge_endpoints(flow).unwrap().1;
        if kind == 6 && guard == "else" && activity.degree(target, petgraph::Incoming) > 1 {
            add(&|own| drop(own.graph.remove_edge(flow)));
        }
    }
    for node in graph.node_indices() {
        let text = graph[node].title().unwrap_or_default();
        for new in mistyped(text).into_iter().filter(|_| (3..6).contains(&kind)) {
            add(&|own| write(&mut own.graph[node], &new));
        }
        let into: Vec<_> = graph.edges_directed(node, petgraph::Incoming).collect();
        let next: Vec<_> = graph.neighbors(node).collect();
        let is_plain = graph.edges(node).all(|flow| flow.weight().guard.is_none());
        if let (7, [into], &[next], true) = (kind, &into[..], &next[..], is_plain)
            && text.matches(":=").count() == 1
        {
            add(&|own| {
                own.graph.add_edge(
                    petgraph::visit::EdgeRef::source(into),
                    next,
                    into.weight().clone(),
                );
                own.graph.remove_node(node);
            });
        }
        if let Some(other) = graph[node].kind.counterpart().filter(|_| kind == 8 && is_plain) {
            add(&|own| own.graph[node].kind = other.clone());
        }
    }
    all
}

fn write(node: &mut Node, text: &str) {
    *node.body.as_mut().unwrap_or(&mut node.name) = text.to_owned();
}

/// Does what `edit` says, as a user would.
fn make(activity: &mut Activity, edit: &Edit) {
    let graph = &activity.graph;
    let node = |id: &str| graph.node_indices().find(|&own| graph[own].id == id).unwrap();
    let flow = |id: &str| graph.edge_indices().find(|&own| graph[own].id == id).unwrap();
    let through =
        |activity: &mut Activity, from, first: Flow, text: &str, to: Option<NodeIndex>| {
            let id = format!("new{}", activity.graph.node_count());
            let action =
                activity.graph.add_node(Node { id, name: text.to_owned(), ..Node::default() });
            activity.graph.add_edge(from, action, first);
            to.map(|to| activity.graph.add_edge(action, to, Flow::default()));
        };
    match (edit.change, &edit.addition) {
        (EditKind::Guard, _) => {
            let flow = flow(&edit.element);
            let old = activity.graph[flow].guard.replace(edit.to.clone());
            assert_eq!(old.unwrap_or_default(), edit.from);
        }
        (EditKind::Text, _) => {
            let node = node(&edit.element);
            assert_eq!(graph[node].title(), Some(edit.from.as_str()));
            write(&mut activity.graph[node], &edit.to);
        }
        (EditKind::Kind, _) => {
            let node = node(&edit.element);
            assert_eq!(activity.kind_name(node), edit.from);
            activity.graph[node].kind = match edit.to.as_str() {
                "fork" | "join" => NodeKind::Bar,
                "decision" | "merge" => NodeKind::Diamond,
                "final" => NodeKind::ActivityFinal,
                _ => NodeKind::FlowFinal,
            };
        }
        (_, Some(Addition::Action { flow: id })) => {
            let (from, flow) = (node(&edit.element), id.as_deref().map(flow));
            let to = flow.map(|own| graph.edge_endpoints(own).unwrap().1);
            let first = flow.and_then(|own| activity.graph.remove_edge(own)).unwrap_or_default();
            through(activity, from, first, &edit.to, to);
        }
        (_, Some(Addition::Branch { target, action })) => {
            let (from, to) = (node(&edit.element), node(target));
            let first = Flow { guard: Some(edit.to.clone()), ..Flow::default() };
            match action {
                Some(text) => through(activity, from, first, text, Some(to)),
                None => drop(activity.graph.add_edge(from, to, first)),
            }
        }
        _ => panic!("{edit:?} is no edit of an activity"),
    }
}

/// Whether the slip gets a repair. The specification is a table of results, and so gives no formula away.
fn is_repaired(sketch: &str, kind: usize, which: usize) -> Result<bool, TestCaseError> {
    let reject = || TestCaseError::reject("no right diagram with a slip that matters");
    let right = Job::new(sketch, "").model;
    let allowed = behaviour(&right, 3)
        .filter(|own| !own.doubles)
        .as_ref()
        .and_then(scenarios)
        .ok_or_else(reject)?;
    let meets = |model: &Model| {
        Some(scenarios(&behaviour(model, 3)?).is_some_and(|own| own.is_subset(&allowed)))
    };
    let mut job = Job::new(sketch, &spec(&Vec::from_iter(allowed.clone()).join(" or ")));
    let mut slips = slipped(&right.activities[0], kind);
    job.model.activities[0] = slips.swap_remove(which.checked_rem(slips.len()).ok_or_else(reject)?);
    // A slip that wakes a dead step may not be undone.
    if meets(&job.model) != Some(false) || loses_a_step(&job.model, &right) {
        return Err(reject());
    }
    let (selection, options) = (
        Selection::default(),
        Options { unroll: 12, samples: 200, effort: 0.3, ..Options::default() },
    );
    let report =
        repair(job.context(), &Standard::verify(&selection, &options)).map_err(|_| reject())?;
    let outcome = &report.results[0];
    prop_assert_ne!(outcome.verdict, Verdict::Proved);
    for shown in &outcome.repairs {
        let mut mended = job.model.clone();
        shown.edits.iter().for_each(|edit| make(&mut mended.activities[0], edit));
        prop_assert_ne!(meets(&mended), Some(false), "{} is wrong for\n{}", shown.words(), sketch);
        prop_assert!(
            !loses_a_step(&job.model, &mended),
            "{} loses a step of\n{sketch}",
            shown.words()
        );
    }
    if outcome.repairs.is_empty() {
        println!(
            "no repair of slip {kind}, {which}: {:?} {:?}\n{sketch}\n",
            outcome.verdict, outcome.unrepaired
        );
    }
    Ok(!outcome.repairs.is_empty())
}

fn nine_in_ten(shapes: Shapes, cases: u32) {
    let (all, repaired) = (Cell::new(0), Cell::new(0));
    let inputs = (diagrams(shapes), 0..9usize, 0..1000usize);
    let ran = TestRunner::new(seeded(cases)).run(&inputs, |(sketch, kind, which)| {
        repaired.set(repaired.get() + u32::from(is_repaired(&sketch, kind, which)?));
        all.set(all.get() + 1);
        Ok(())
    });
    ran.unwrap_or_else(|error| panic!("{error}"));
    println!("repaired {} of {}", repaired.get(), all.get());
    assert!(10 * repaired.get() >= 9 * all.get());
}

#[test]
fn slips_among_decisions() {
    nine_in_ten(Shapes::PLAIN, 60);
}

#[test]
fn slips_among_forks() {
    nine_in_ten(Shapes { forks: true, ..Shapes::PLAIN }, 40);
}

#[test]
fn slips_among_loops() {
    nine_in_ten(Shapes { loops: true, ..Shapes::PLAIN }, 30);
}
