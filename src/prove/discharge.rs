//! Settling obligations: by a proof, or by a run that the interpreter has seen fail.

use crate::exec::Ending;
use crate::logic::Term;
use crate::outcome::Code;
use crate::prove::Method;
use crate::prove::merge_facts::{Descent, MergeFacts};
use crate::prove::runs::Runs;
use crate::prove::status::{Reason, Status};
use crate::prove::task::Task;
use crate::solver::{Answer, OBLIGATION, Prover};
use crate::symbolic::{Hazard, Obligation, Summary};
use crate::witness::shrink::smallest;

/// How many failing runs the solver helps to make small, where that is dear.
const MOST_POLISHED: usize = 5;

/// Proves all the `obligations`, or settles each that can fail.
pub fn discharge_all(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    summary: &Summary,
    obligations: &[Obligation],
) -> Status {
    if task.options.solver == Method::Random {
        return Status::Open(Reason::NotTried);
    }
    let facts = match task.options.shortcuts.merge_facts {
        true => MergeFacts::of(prover, &any_fails(obligations)),
        false => MergeFacts::default(),
    };
    let (scope, topic) = (prover.open(), prover.turn_to(Some(OBLIGATION)));
    let (mut settled, rest) = match facts.are_many() {
        true => descend(task, prover, runs, summary, obligations, &facts),
        false => (Vec::new(), obligations.to_vec()),
    };
    facts.all().for_each(|fact| prover.assume(fact));
    let is_single = rest.len() == 1 || rest.is_empty() && !settled.is_empty();
    let together = if is_single { None } else { prover.probe(&any_fails(&rest)).proof() };
    settled.extend(together.map(Status::Proved));
    for obligation in rest.iter().filter(|_| together.is_none()) {
        if matches!(settled.last(), Some(Status::Refuted)) && runs.has_enough(task) {
            break;
        }
        settled.push(discharge(task, prover, runs, summary, obligation));
    }
    prover.turn_to(topic);
    prover.close(scope);
    settled.into_iter().reduce(Status::and).unwrap_or(Status::Open(Reason::GaveUp))
}

fn any_fails(obligations: &[Obligation]) -> Term {
    Term::or(obligations.iter().map(|obligation| obligation.fails.clone()))
}

/// What a few merges at a time show of `obligations`, and those that this leaves open.
fn descend(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    summary: &Summary,
    obligations: &[Obligation],
    facts: &MergeFacts,
) -> (Vec<Status>, Vec<Obligation>) {
    let (mut settled, mut rest) = (Vec::new(), Vec::new());
    if obligations.len() > 1
        && let Descent::Never(proof) = facts.descend(prover, &any_fails(obligations))
    {
        return (vec![Status::Proved(proof)], rest);
    }
    for obligation in obligations {
        let status = match facts.descend(prover, &obligation.fails) {
            Descent::Never(proof) => Some(Status::Proved(proof)),
            Descent::Way(fails) => {
                let narrowed = Obligation { fails, ..obligation.clone() };
                // One way can refute, but says nothing of the others.
                Some(discharge(task, prover, runs, summary, &narrowed))
                    .filter(|status| matches!(status, Status::Refuted))
            }
            Descent::Lost => None,
        };
        settled.extend(status);
        rest.extend(status.is_none().then(|| obligation.clone()));
        if matches!(status, Some(Status::Refuted)) && runs.has_enough(task) {
            return (settled, Vec::new());
        }
    }
    (settled, rest)
}

fn discharge(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    summary: &Summary,
    obligation: &Obligation,
) -> Status {
    let model = match prover.find(&obligation.fails) {
        Answer::Never(proof) => return Status::Proved(proof),
        Answer::GaveUp => return Status::Open(Reason::GaveUp),
        Answer::Example(model) => model,
    };
    let surely = obligation.fails.both(&obligation.sure);
    let sure = (surely != obligation.fails).then(|| prover.find(&surely).example()).flatten();
    let (condition, model) = sure.map_or((&obligation.fails, model), |model| (&surely, model));
    let unknowns = task.unknowns(summary);
    // Over data this takes many queries, so later runs are only shrunk by replaying them.
    let is_dear = condition.has_data() && runs.failures.len() >= MOST_POLISHED;
    let model = if is_dear { model } else { smallest(prover, condition, &unknowns, model) };
    let Some(run) = runs.replay(task, summary, &model) else {
        return Status::Open(if summary.cuts.is_empty() {
            Reason::Irrational
        } else {
            Reason::NoReplay
        });
    };
    let reason = match (obligation.hazard, &run.ending) {
        (Hazard::Contract(step), _) => Reason::UnmeetableContract(step),
        (_, Ending::Abandoned(cause)) if summary.cuts.is_empty() => Reason::Abandoned(cause),
        _ => Reason::NoReplay,
    };
    runs.record(task, run).unwrap_or(Status::Open(reason))
}

/// Settles the final state. A gap in the specification and a wrong result are separate faults.
pub fn discharge_end(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    summary: &Summary,
) -> Status {
    let known = runs.failures.len();
    let status = discharge_all(task, prover, runs, summary, &task.final_obligations(summary));
    let found: Vec<Code> = runs
        .failures
        .iter()
        .skip(known)
        .flat_map(|failure| failure.run.faults())
        .map(|fault| fault.code)
        .collect();
    let others = match (found.contains(&Code::Postcondition), found.contains(&Code::UnmatchedPath))
    {
        (true, false) => task.contract.covered().negated(),
        (false, true) => task.contract.covered(),
        _ => return status,
    };
    let mut obligation = summary.on_ending(&summary.at_end(&task.contract.post));
    obligation.fails = others.both(&obligation.fails);
    status.and(discharge_all(task, prover, runs, summary, &[obligation]))
}
