//! What `check` found, in the modeller's own names, with the edit that would mend it.

use super::Checks;
use super::examination::{Examination, Gap};
use super::replay::Replayed;
use crate::base::limits::TOKENS;
use crate::base::text::{counted, quoted};
use crate::exec::Run;
use crate::explore::{Explorer, Suspect, Symptom};
use crate::logic::{OrderedSet, Set};
use crate::outcome::{Code, Finding};
use crate::prove::faults::{SHOWN_STEPS, describe_fault};
use crate::system::{Element, Net, PlaceId, PlaceKind, Role, TransitionId};

pub fn of_run(
    explorer: &Explorer,
    suspect: &Suspect,
    Replayed { run, before_cycle }: &Replayed,
) -> Finding {
    let net = explorer.whole;
    let last = run
        .steps
        .iter()
        .rev()
        .find(|&&step| net.transitions[step].role != Role::Silent)
        .map(|&step| net.element_of(step));
    let cycle = suspect.cycle.iter().filter_map(|label| label.step()).collect::<Vec<_>>();
    // Of several tokens that are stuck, the interpreter names one.
    let fault = match (run.faults().first(), suspect.symptom) {
        (Some(own), Symptom::Stuck(stuck))
            if matches!(own.code, Code::Deadlock | Code::StuckDecision)
                && explorer.is_to_blame(&run.marking, stuck) =>
        {
            Some(stuck.into())
        }
        (own, _) => own.cloned(),
    };
    let finding = match (&fault, suspect.symptom) {
        (Some(fault), _) => {
            let (finding, blame) =
                describe_fault(net, run, fault, &format!("a run of `{}`", net.name));
            fault
                .at
                .map(|step| net.element_of(step))
                .into_iter()
                .fold(finding.detail("cause", blame.cause), |finding, element| {
                    finding.at(&element.id, element.line)
                })
        }
        (_, Symptom::Overfull(place)) => overfull(explorer, run, place),
        (_, Symptom::Trap(first)) => trap(net, first, &cycle),
        (_, Symptom::Idle) => idle(net, &cycle),
        (_, Symptom::Unexpected) => last.map_or_else(
            || Finding::new(Code::UnexpectedSignal, "a signal is sent in vain"),
            unexpected,
        ),
        _ => Finding::new(Code::Temporal, ""),
    };
    let mut shown = run.trace(net, SHOWN_STEPS);
    shown.repeats_from = before_cycle.map(|before| {
        1 + run
            .steps
            .iter()
            .take(before)
            .filter(|&&step| net.transitions[step].role != Role::Silent)
            .count()
    });
    Finding { counterexample: Some(shown), ..finding }
}

fn overfull(explorer: &Explorer, run: &Run, place: PlaceId) -> Finding {
    let net = explorer.whole;
    let target = &net.elements[net.places[place].before];
    let giver = run
        .steps
        .iter()
        .rev()
        .map(|&step| &net.transitions[step])
        .find(|step| step.gives.contains(&place));
    let source = giver.map_or(target, |step| &net.elements[step.element]);
    let flow = match &net.places[place].kind {
        PlaceKind::Signal(name) => {
            return source
                .finding(
                    Code::QueueOverflow,
                    format!("more than {} `{name}` can wait to be accepted", explorer.queue),
                )
                .detail(
                    "cause",
                    format!(
                        "{} can send again before the last one is accepted",
                        source.description
                    ),
                )
                .help("make the sender wait for an answer, or raise `--queue`");
        }
        PlaceKind::Flow(id, _) => id,
        _ => &target.id,
    };
    let steps = run
        .steps
        .iter()
        .map(|&step| &net.transitions[step])
        .filter(|step| giver.is_some_and(|giver| giver.element == step.element));
    let entries: OrderedSet<&PlaceId> =
        steps.filter(|step| step.role == Role::Silent).flat_map(|step| &step.takes).collect();
    let from = |entry: &&PlaceId| {
        net.transitions
            .rows()
            .find(|step| step.gives.contains(entry))
            .map(|step| &net.elements[step.element].label)
    };
    let (cause, help) = match entries.len() {
        0 | 1 => (
            format!("a second token passes {} before the first has moved on", source.description),
            "join the branches that a loop forks before its next pass",
        ),
        _ => (
            format!(
                "{} lets through both the token from {}",
                source.description,
                entries
                    .iter()
                    .filter_map(from)
                    .take(2)
                    .map(|label| format!("`{label}`"))
                    .collect::<Vec<_>>()
                    .join(" and that from ")
            ),
            "if these branches run in parallel, close them with a join, not a merge; if a loop starts one again, join it first",
        ),
    };
    let message = format!(
        "the flow from {} to {} can hold two tokens at once",
        source.description, target.description
    );
    source
        .finding(Code::LackOfSynchronisation, message)
        .at(flow, None)
        .detail("cause", cause)
        .help(help)
}

fn named<'n>(net: &'n Net, steps: &[TransitionId]) -> OrderedSet<&'n String> {
    steps
        .iter()
        .map(|&step| net.element_of(step))
        .filter(|element| !element.unnamed)
        .map(|element| &element.label)
        .collect()
}

fn trap(net: &Net, first: TransitionId, cycle: &[TransitionId]) -> Finding {
    let siblings = |step: &TransitionId| {
        net.transitions[*step].takes.iter().flat_map(|&place| &net.places[place].takers)
    };
    let shut = cycle
        .iter()
        .flat_map(siblings)
        .find(|&&step| !cycle.contains(&step) && !net.transitions[step].guard.is(true));
    let acts = cycle
        .iter()
        .copied()
        .find(|&step| !net.element_of(step).unnamed && net.element_of(step).is_meant_to_end);
    let element = net.element_of(acts.unwrap_or(first));
    let finding = element.finding(
        Code::Livelock,
        format!(
            "a run of `{}` can enter the cycle at {}, and never leave it",
            net.name, element.description
        ),
    );
    match shut {
        Some(&step) => finding
            .detail(
                "cause",
                format!(
                    "the guard {} of {} stays false",
                    net.transitions[step].guard,
                    net.element_of(step).description
                ),
            )
            .help("make each pass change something that this guard reads"),
        None => finding
            .detail("cause", "no flow leads from it to a final node")
            .help("add a decision with a flow out of the cycle"),
    }
}

fn idle(net: &Net, cycle: &[TransitionId]) -> Finding {
    let names = named(net, cycle);
    let through =
        if names.is_empty() { String::new() } else { format!(" through {}", quoted(names)) };
    let finding = Finding::new(
        Code::Livelock,
        format!("a run of `{}` can circle{through} without passing a `#progress` node", net.name),
    );
    let finding = cycle
        .first()
        .map(|&step| net.element_of(step))
        .into_iter()
        .fold(finding, |finding, element| finding.at(&element.id, element.line));
    finding.help("limit the passes of this cycle, or tag one of its nodes `#progress` if it is meant to go on")
}

fn unexpected(sender: &Element) -> Finding {
    let name = sender.signal.as_ref().map_or("", |(name, _)| name);
    sender
        .finding(
            Code::UnexpectedSignal,
            format!("{} can send `{name}` when no accept can take it any more", sender.description),
        )
        .help("send it only on the branches that accept it, or accept it on every branch")
}

/// Why what was `found` in the sliced `net`, as it was `searched`, is no proof.
pub fn reasons(net: &Net, searched: &Net, found: &Examination, checks: &Checks) -> Vec<Finding> {
    let reservations = net.notes.reservations.iter().map(|open| open.finding.clone());
    let gaps = found.gaps.iter().map(|gap| of_gap(searched, gap, found, checks));
    let advice = found.advice.iter().filter(|_| !found.gaps.is_empty());
    reservations.chain(gaps).chain(advice.chain(&found.reasons).cloned()).collect()
}

fn of_gap(net: &Net, gap: &Gap, found: &Examination, checks: &Checks) -> Finding {
    let (name, loops) =
        (&net.name, "bound the loop by a constant, or state an `invariant:` at its decision");
    let undecided = |what: &str| {
        Finding::new(Code::Undecided, format!("the data of `{name}` leave open {what}")).help(loops)
    };
    match gap {
        Gap::Safety => undecided("whether a token can get stuck"),
        Gap::Ending => undecided("whether every loop can end"),
        Gap::Returning => undecided("whether every call can end"),
        Gap::Data(what) => undecided(what),
        Gap::Tokens => Finding::new(
            Code::Limit,
            format!("in `{name}`, tokens gather without end, or more than {TOKENS} on one flow"),
        )
        .help("take what a loop puts on an object flow before its next pass"),
        Gap::Limit(what) => Finding::new(
            Code::Limit,
            format!("the search of `{name}` for {what} reached its limit"),
        )
        .detail("searched", counted(found.states, "state"))
        .help(if checks.bitstate || found.is_complete {
            "raise `--effort`"
        } else {
            "raise `--effort`, or pass `--bitstate` to look further for a fault"
        }),
    }
}

/// Overlapping guards, tokens left waiting, and the first node of each part that no run reaches.
pub fn warnings(net: &Net, found: &Examination) -> Vec<Finding> {
    let mut findings: Vec<Finding> = found
        .overlaps
        .iter()
        .map(|&element| crate::prove::warnings::overlap(&net.elements[element]))
        .collect();
    for element in found.left_waiting.iter().map(|&element| &net.elements[element]) {
        let finding = element.finding(
            Code::LeftWaiting,
            format!(
                "a token can wait for ever at {} while another branch goes on",
                element.description
            ),
        );
        findings.push(finding.help("at a decision, add a flow for the missing case; at a join, check that every branch comes"));
    }
    // Under a precondition, a node that rejects invalid input is not dead; behind a fault, nothing is news.
    if !found.is_complete
        || !found.errors.is_empty()
        || !net.process.name.is_empty() && !net.process.pre.is(true)
    {
        return findings;
    }
    let fired = || net.transitions.iter().filter(|(id, _)| found.fired[*id]).map(|(_, step)| step);
    let alive: Set<&str> = fired().map(|step| net.elements[step.element].id.as_str()).collect();
    let mut seen = Set::default();
    for step in
        net.transitions.rows().filter(|step| alive.contains(net.elements[step.element].id.as_str()))
    {
        let next = step
            .gives
            .iter()
            .filter(|&&place| net.holds_tokens(place))
            .map(|&place| &net.elements[net.places[place].before]);
        for element in
            next.filter(|element| !alive.contains(element.id.as_str()) && seen.insert(&element.id))
        {
            let help =
                "check the guards before it against each other, and whether the run ends before it";
            findings.push(
                element
                    .finding(Code::DeadNode, format!("no run reaches {}", element.description))
                    .help(help),
            );
        }
    }
    findings
}
