//! No verdict rests on a guess about a step. The work is done as if unexplained steps changed
//! nothing, and where some run passes one, its result is only what would then follow.

use crate::base::text::{SHOWN, counted, joined, listed};
use crate::logic::{OrderedSet, Set, Term};
use crate::outcome::{Code, Finding, Outcome, Verdict};
use crate::program::{Notes, ProseStep, Section};
use crate::solver::Prover;
use crate::symbolic::Summary;
use crate::system::Net;

/// Whether a run from a valid input may pass an unexplained step. In doubt, it does.
///
/// Up to the first such step, the runs of `summary` are the real ones.
/// INVARIANT: `prover` assumes the valid inputs, and only facts that were proved.
pub fn may_pass_unexplained(net: &Net, summary: &Summary, prover: &mut Prover) -> bool {
    // With several tokens, one order stands for others, in which a step may come before the end.
    if net.notes.unexplained.is_empty() || !net.notes.sequential {
        return !net.notes.unexplained.is_empty();
    }
    let visits = summary
        .visits
        .iter()
        .filter(|visit| visit.passing.steps().any(|step| net.is_unexplained(step)));
    !prover.probe(&Term::or(visits.map(|visit| visit.taken.clone()))).is_never()
}

/// Takes back the verdict of `outcome`, unless it is a fault that holds whatever those steps do.
/// `would_fail` says that a run fails if they change nothing.
pub fn withhold_verdict(net: &Net, outcome: &mut Outcome, would_fail: bool) {
    let unexplained = || net.notes.unexplained.iter();
    let ids: Set<&String> = unexplained().flat_map(|step| &step.finding.nodes).collect();
    let calls = net.elements.rows().filter(|element| element.in_call && ids.contains(&element.id));
    let calls =
        calls.map(|element| &net.elements[crate::base::Id::new(element.outermost.index())].id);
    let ids: Set<&String> = calls.chain(ids.iter().copied()).collect();
    for path in &mut outcome.paths {
        if path.verdict > Verdict::Unknown && path.elements.iter().any(|id| ids.contains(id)) {
            path.verdict = Verdict::Unknown;
        }
    }
    if outcome.verdict == Verdict::Violated {
        return;
    }
    let unread: Vec<Finding> = net.notes.unread().cloned().collect();
    let otherwise = if would_fail { Verdict::Violated } else { outcome.verdict };
    let steps = match prose_keys(&net.notes).len() {
        1 => "this step changes".to_owned(),
        count => format!("these {count} steps change"),
    };
    outcome.verdict = Verdict::Unknown;
    outcome.grounds = match otherwise {
        _ if !unread.is_empty() => String::new(),
        Verdict::Unknown => String::new(),
        verdict => format!("{}, if {steps} nothing", verdict.name()),
    };
    outcome.findings.extend(unread.into_iter().chain(about_prose(&net.notes)));
}

fn prose_keys(notes: &Notes) -> OrderedSet<&ProseStep> {
    notes.unexplained.iter().filter_map(|step| step.prose.as_ref()).collect()
}

/// One finding for all the steps in prose, with the glossary's lines for them.
pub fn about_prose(notes: &Notes) -> Option<Finding> {
    let prose =
        || notes.unexplained.iter().filter(|step| step.prose.is_some()).map(|step| &step.finding);
    let (first, keys) = (prose().next()?, prose_keys(notes));
    let (message, those) = match keys.len() {
        1 => (first.message.clone(), "this line"),
        count => (
            format!(
                "{} are prose, so they may change any variable: {}",
                counted(count, "step"),
                listed(keys.iter().map(|step| step.mention()), SHOWN)
            ),
            "these lines",
        ),
    };
    let help = format!(
        "add {those} under [actions] in the glossary. Where a step changes something, write its effect in place of skip"
    );
    let nodes = prose().flat_map(|finding| finding.nodes.iter().cloned()).collect();
    let line = |step: &&ProseStep| {
        let remark = step.unnamed.as_ref().map(|which| format!("  # {which}"));
        Section::line(&step.key, "skip") + &remark.unwrap_or_default()
    };
    let lines = joined(keys.iter().map(line), "\n");
    Some(
        Finding { nodes, line: first.line, ..Finding::new(Code::InformalAction, message) }
            .help(help)
            .detail(Finding::PASTE, lines),
    )
}
