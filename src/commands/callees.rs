//! When the contract of a proved callee may stand in for its flow.

use crate::logic::{Set, Term, Var};
use crate::model::{Activity, Node};
use crate::outcome::{Assumed, Outcome, Verdict};
use crate::program::{Context, Statement, understand};
use crate::sofl::{Process, Role};
use crate::solver::Prover;
use crate::system::Net;

/// Up to this many steps, opening every call costs nothing and explains more.
const FEW_STEPS: usize = 300;

/// The activities that were proved, and that do nothing which their contracts do not show.
#[derive(Default)]
pub struct Proved {
    /// Each activity's id, with the words of its locals and its prose, and of its callees'.
    callees: Vec<(String, Set<String>)>,
}

impl Proved {
    pub fn extend(&mut self, callee: Option<(String, Set<String>)>) {
        self.callees.extend(callee);
    }

    /// What is to be known of `activity`, if its contract can stand in for it.
    pub fn entry(
        &self,
        activity: &Activity,
        net: &Net,
        outcome: &Outcome,
    ) -> Option<(String, Set<String>)> {
        let variables = &net.process.variables;
        let written = || net.transitions.rows().flat_map(|step| step.written());
        // An input is shared by name, so changing it is an effect that the contract leaves out.
        let keeps_inputs =
            !written().any(|var| variables.iter().any(|v| v.current == *var && !v.is_result()));
        let outputs = variables.iter().filter(|variable| variable.role == Role::Output);
        let flags: Vec<Var> = outputs.clone().filter_map(|output| output.current.flag()).collect();
        let sets_outputs = net
            .process
            .post
            .is_true()
            .implies(&Term::and(outputs.map(|output| output.current.has_value())));
        let is_plain = outcome.verdict == Verdict::Proved
            && outcome
                .assumptions
                .iter()
                .all(|own| !matches!(own.about, Assumed::WayOut | Assumed::Prose))
            && net.notes.unexplained.is_empty();
        if is_plain
            && !net.process.leaves_nil
            && keeps_inputs
            && !tests(net, &flags)
            && net.notes.self_contained
            && Prover::new(1.0).confirms(&sets_outputs)
        {
            let inherited = self
                .callees
                .iter()
                .filter(|(id, _)| net.notes.callees.contains(id))
                .flat_map(|(_, locals)| locals.iter().cloned());

            let words = net
                .notes
                .prose_conditions
                .iter()
                .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
            let locals = written()
                .map(|var| var.name())
                .chain(words)
                .filter(|name| variables.iter().all(|v| v.name != *name))
                .map(str::to_lowercase);
            let locals = locals.chain(inherited).collect();
            return Some((activity.id.clone(), locals));
        }
        None
    }

    /// The callees whose contracts to try for `activity` first. None, if opening them is as quick.
    pub fn standing_in(
        &self,
        context: Context,
        activity: &Activity,
        process: &Process,
    ) -> Vec<String> {
        if self.callees.is_empty()
            || activity.graph.node_weights().all(|node| node.callee().is_none())
        {
            return Vec::new();
        }
        // Such a word means something else in a caller whose process has a variable of that name.
        let declared = || {
            context
                .specification
                .into_iter()
                .flat_map(|s| &s.entries)
                .flat_map(|entry| &entry.process)
                .flat_map(|p| &p.variables)
        };
        let separate = self.callees.iter().filter(|(_, locals)| {
            declared().all(|variable| !locals.contains(&variable.name.to_lowercase()))
        });
        let closed: Vec<String> = separate.map(|(id, _)| id.clone()).collect();
        let program = understand(Context { closed: &closed, ..context }, activity, Some(process));
        // A contract is one atomic step, which a callee is only if nothing runs beside it.
        let is_sequential = program.is_ok_and(|own| {
            own.notes.sequential && own.notes.callees.iter().any(|id| closed.contains(id))
        });
        if is_sequential && opened_size(context, activity, 0) > FEW_STEPS {
            closed
        } else {
            Vec::new()
        }
    }
}

/// Whether some step asks if an output has a value. In a call, the caller may have given it one.
fn tests(net: &Net, flags: &[Var]) -> bool {
    let steps = || net.transitions.rows();
    let asked = steps().flat_map(|step| &step.statements).flat_map(|statement| match statement {
        // Only requiring a value does no harm.
        Statement::Require { condition, .. } => {
            condition.conjuncts().into_iter().filter(|part| part.as_var().is_none()).collect()
        }
        _ => statement.terms().into_iter().cloned().collect::<Vec<_>>(),
    });
    let terms: Vec<Term> = asked.chain(steps().map(|step| step.guard.clone())).collect();
    Term::subterms(&terms).into_iter().any(|term| flags.iter().any(|flag| flag.term() == term))
}

/// The nodes of `activity` with its calls opened, counted only a little past `FEW_STEPS`.
fn opened_size(context: Context, activity: &Activity, so_far: usize) -> usize {
    let callees = activity.graph.node_weights().filter_map(Node::callee);
    callees.flat_map(|callee| context.model.called(&callee.id)).fold(
        so_far + activity.graph.node_count().max(1),
        |size, callee| {
            if size > FEW_STEPS { size } else { opened_size(context, callee, size) }
        },
    )
}

/// The positions of `activities` in groups, each of which calls only into those before it.
pub fn callees_first(context: Context, activities: &[Option<&Activity>]) -> Vec<Vec<usize>> {
    let model = context.model;
    let position = |activity: &Activity| {
        model.activities.iter().position(|other| std::ptr::eq(other, activity))
    };
    let mut calls = petgraph::graphmap::DiGraphMap::<usize, ()>::new();
    for (caller, activity) in model.activities.iter().enumerate() {
        let references = activity.graph.node_weights().filter_map(Node::callee);
        for callee in references.flat_map(|callee| model.called(&callee.id)).filter_map(position) {
            calls.add_edge(caller, callee, ());
        }
    }
    let mut depths = crate::logic::Map::<usize, usize>::default();
    for caller in petgraph::algo::kosaraju_scc(&calls).into_iter().flatten() {
        depths.insert(
            caller,
            calls
                .neighbors(caller)
                .filter_map(|callee| Some(depths.get(&callee)? + 1))
                .max()
                .unwrap_or(0),
        );
    }
    let mut groups = std::collections::BTreeMap::<usize, Vec<usize>>::new();
    for (at, activity) in activities.iter().enumerate() {
        let depth = activity
            .filter(|_| !depths.is_empty())
            .and_then(position)
            .and_then(|at| depths.get(&at).copied());
        groups.entry(depth.unwrap_or(0)).or_default().push(at);
    }
    groups.into_values().collect()
}
