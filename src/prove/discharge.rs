//! Settling obligations: by a proof, or by a run that the interpreter has seen fail.

use crate::exec::Ending;
use crate::logic::Term;
use crate::outcome::Code;
use crate::prove::Method;
use crate::prove::merge_facts::merge_facts;
use crate::prove::runs::Runs;
use crate::prove::status::{Reason, Status};
use crate::prove::task::Task;
use crate::solver::{Answer, OBLIGATION, Prover};
use crate::symbolic::{Hazard, Obligation, Summary};
use crate::witness::shrink::smallest;

/// Proves all the `obligations`, or settles each that can fail.
pub fn discharge_all(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    summary: &Summary,
    obligations: &[Obligation],
) -> Status {
    let any = Term::or(obligations.iter().map(|obligation| obligation.fails.clone()));
    if task.options.solver == Method::Random {
        return Status::Open(Reason::NotTried);
    }
    let scope = prover.open();
    if task.options.shortcuts.merge_facts {
        merge_facts(prover, &any).iter().for_each(|fact| prover.assume(fact));
    }
    let topic = prover.turn_to(Some(OBLIGATION));
    let together = if obligations.len() == 1 { None } else { prover.probe(&any).proof() };
    let mut status = together.map(Status::Proved);
    for obligation in obligations.iter().filter(|_| together.is_none()) {
        let next = discharge(task, prover, runs, summary, obligation);
        status = Some(status.map_or(next, |so_far| so_far.and(next)));
        if matches!(next, Status::Refuted) && runs.has_enough(task) {
            break;
        }
    }
    prover.turn_to(topic);
    prover.close(scope);
    status.unwrap_or(Status::Open(Reason::GaveUp))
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
    let model = smallest(prover, condition, &unknowns, model);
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
