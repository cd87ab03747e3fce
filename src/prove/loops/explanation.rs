//! What a report says of each loop: its invariants, why it ends, and what it lacks.

use super::annotations::Review;
use super::invariants::Invariants;
use super::proof::LoopProof;
use super::termination::Ends;
use crate::logic::{OrderedMap, Set, Term};
use crate::outcome::{Assumed, Assumption, Code, Finding, LoopRow, Severity};
use crate::program::Section;
use crate::prove::faults::UNGUARDED_HELP;
use crate::prove::runs::Runs;
use crate::prove::task::Task;
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, CutLoop, Summary};
use crate::system::{Element, Net};

/// Nobody reads the invariants of more loops than this, so the solver does not shorten them.
const MOST_PRUNED: usize = 4;

/// The positions of the user's invariants that are not among those established.
pub(super) fn unused_invariants(
    task: Task,
    summary: &Summary,
    invariants: &Invariants,
) -> Vec<usize> {
    let stated = task.net.annotations.iter().enumerate().filter(|(_, note)| !note.is_variant);
    let is_used = |note: &crate::system::Annotation| {
        let mut cuts = summary.cuts.iter().filter(|cut| cut.marking.has(note.place)).peekable();
        cuts.peek().is_some()
            && cuts.all(|cut| invariants.stated(cut).contains(&note.term.is_true()))
    };
    stated.filter(|(_, note)| !is_used(note)).map(|(at, _)| at).collect()
}

pub(super) fn explain(
    task: Task,
    prover: &mut Prover,
    runs: &Runs,
    graph: &ControlGraph,
    summary: &Summary,
    endings: &[Option<Ends>],
    proof: &mut LoopProof,
) {
    let net = task.net;
    let mut rows: OrderedMap<String, (LoopRow, &CutLoop)> = OrderedMap::default();
    let mut assumed = Set::default();
    for (cut, ends) in summary.cuts.iter().zip(endings) {
        let decision = decision_of(net, graph, cut);
        let row = LoopRow {
            node: decision.id.clone(),
            label: decision.description.clone(),
            stated: Vec::new(),
            inferred: Vec::new(),
            ends: ends.as_ref().and_then(|ends| ends.describe(net)),
        };
        let name = format!("the loop at {}", decision.description);
        if matches!(ends, Some(Ends::WayOut)) && assumed.insert(&decision.id) {
            let text =
                format!("{name} ends only if the way out that it offers is taken at some time");
            proof.assumptions.push(Assumption { about: Assumed::WayOut, text });
        }
        // With parallel branches, one drawn loop can be several here.
        if rows
            .get(&decision.id)
            .is_some_and(|(first, _)| first.ends.is_none() || row.ends.is_some())
        {
            continue;
        }
        let advice = |section: Section, word: &str, example: &str| {
            format!(
                "write `{word}: {example}` in its notes, or {}",
                section.suggest(decision.key(), example)
            )
        };
        match ends {
            Some(Ends::IfOpen) => {
                let message = format!(
                    "{name} was shown to end only if a flow without a guard can be taken while another is open"
                );
                let finding = decision.finding(Code::MissingGuard, message).help(UNGUARDED_HELP);
                proof.findings.push(Finding { severity: Severity::Unknown, ..finding });
            }
            None if proof.status.is_proved() => {
                let finding =
                    decision.finding(Code::MissingVariant, format!("{name} was not shown to end"));
                proof.findings.push(finding.help(advice(
                    Section::Variants,
                    "variant",
                    "<a number that falls on each pass, and is at least 0>",
                )));
            }
            _ => {}
        }
        let loose = loose_variables(task, summary, cut)
            .filter(|_| proof.status.is_open() && rows.get(&decision.id).is_none());
        if let Some(names) = loose {
            let finding = decision.finding(
                Code::MissingInvariant,
                format!("{name} needs an invariant that says more about {names}"),
            );
            let help = advice(Section::Invariants, "invariant", "<what holds before each pass>");
            proof.findings.push(finding.help(help));
        }
        rows.insert(decision.id.clone(), (row, cut));
    }
    let unused = unused_invariants(task, summary, &proof.invariants);
    let mut review = Review {
        net,
        graph,
        inputs: &task.contract.inputs,
        symbols: task.symbols,
        summary,
        invariants: &proof.invariants,
        prover,
    };
    for note in unused.into_iter().filter_map(|at| net.annotations.get(at)) {
        let runs = runs.failures.iter().map(|failure| &failure.run);
        proof.findings.push(review.bad_invariant(note, runs));
    }
    let variants = net.annotations.iter().filter(|note| note.is_variant);
    proof.findings.extend(variants.filter_map(|note| review.bad_variant(note)));
    // Last, since it is only for the reader and must take no effort from a proof.
    let (topic, is_few) = (prover.turn_to(None), rows.len() <= MOST_PRUNED);
    for (row, cut) in rows.into_values() {
        let (stated, inferred) = proof.invariants.shown(
            net,
            cut,
            proof.status.is_proved(),
            is_few.then_some(&mut *prover),
        );
        proof.rows.push(LoopRow { stated, inferred, ..row });
    }
    prover.turn_to(topic);
}

/// The variables that the loop changes and that some obligation depends on.
fn loose_variables(task: Task, summary: &Summary, cut: &CutLoop) -> Option<String> {
    let checks =
        summary.obligations.iter().filter_map(|obligation| obligation.fails.conjuncts().pop());
    let goals = [&task.contract.post, &task.contract.invariants, &task.contract.types]
        .map(|goal| summary.at_end(goal));
    let later = summary
        .cuts
        .iter()
        .flat_map(|other| other.found.written.iter().map(|var| other.entry.value(var)));
    let needed: Vec<Term> = checks.chain(goals).chain(later).collect();
    let needed = Term::subterms(&needed);
    let named = cut.found.written.iter().filter(|var| var.is_named());
    let (used, others): (Vec<_>, Vec<_>) =
        named.partition(|var| needed.contains(&&cut.inside.value(var)));
    let names = if used.is_empty() && summary.cuts.len() == 1 { others } else { used };
    (!names.is_empty()).then(|| crate::base::text::quoted(names.iter().map(|var| var.name())))
}

/// The node that a report calls the loop by: the first one at which it can be left.
fn decision_of<'n>(net: &'n Net, graph: &ControlGraph, cut: &CutLoop) -> &'n Element {
    let found = cut.found;
    let moves = || {
        [&found.head].into_iter().chain(&found.states).flat_map(|&state| &graph.states[state].moves)
    };
    let repeats =
        |element| found.steps.iter().any(|&step| net.transitions[step].element == element);
    let exit = moves()
        .find(|next| !found.holds(next.to) && repeats(net.transitions[next.step].element))
        .map(|next| next.step);
    let step = exit.or(found.steps.first().copied());
    &net.elements
        [step.map_or_else(|| crate::base::Id::new(0), |step| net.transitions[step].element)]
}
