//! `repair`: the fewest edits after which a model is proved.
//!
//! Candidates are guesses, and runs of the interpreter only throw them out. What makes one a repair
//! is in `standard.rs`: the edited model is read and judged afresh, as a file would be.

mod candidates;
mod liveliness;
mod machines;
mod samples;
mod search;
mod standard;
mod use_cases;
mod vocabulary;

pub use self::standard::Standard;
use self::standard::{Budget, Trial};
use crate::base::Diagnostic;
use crate::outcome::{Kind, Outcome, Repair, Report, Verdict};
use crate::program::{Context, Edit, Revision};

/// How many failing results of a model `verify` and `check` look at.
const GLANCES: usize = 3;
const POINTER: &str = "`pathproof repair` looks for the fewest edits that mend this.";

/// The verdicts of the model as it is, each failing one with its repairs.
pub fn repair(context: Context, standard: &Standard) -> Result<Report, Vec<Diagnostic>> {
    let mut report = standard.judge(context, standard.selection)?;
    let (before, mut revision) = (report.results.clone(), None);
    for outcome in report.results.iter_mut().filter(|own| own.verdict != Verdict::Proved) {
        let has_run = outcome.findings.iter().any(|own| own.counterexample.is_some());
        if outcome.verdict != Verdict::Violated && !has_run {
            let why = "No run is known to go wrong, so no repair was looked for.";
            outcome.unrepaired = Some(why.to_owned());
            continue;
        }
        let revision = revision.get_or_insert_with(|| Revision::new(context));
        let budget = Budget::thorough(standard.effort());
        let mut trial = Trial { context, revision, standard, before: &before, outcome, budget };
        let found = repairs(&mut trial);
        let why = if trial.budget.is_spent() {
            "No repair was found within the budget; `--effort 10` searches longer."
        } else {
            "No repair was found: none of the edits that were tried gives a proof and keeps every step reachable."
        };
        outcome.unrepaired = found.is_empty().then(|| why.to_owned());
        outcome.repairs = found;
    }
    Ok(report)
}

/// The same verdicts. A violated one has a repair if that is found at once, and else points to `repair`.
pub fn suggest(context: Context, standard: &Standard) -> Result<Report, Vec<Diagnostic>> {
    let mut report = standard.judge(context, standard.selection)?;
    let (standard, mut revision) = (&standard.hurried(), None);
    let violated =
        report.results.iter().enumerate().filter(|(_, own)| own.verdict == Verdict::Violated);
    let mut found = Vec::new();
    for (nth, (at, outcome)) in violated.enumerate() {
        let mut own = Vec::new();
        if nth < GLANCES && is_small(context, outcome) {
            let revision = revision.get_or_insert_with(|| Revision::new(context));
            let (before, budget) = (&report.results, Budget::GLANCE);
            own = repairs(&mut Trial { context, revision, standard, before, outcome, budget });
        }
        found.push((at, own));
    }
    for (at, repairs) in found {
        let Some(outcome) = report.results.get_mut(at) else { continue };
        outcome.unrepaired = repairs.is_empty().then(|| POINTER.to_owned());
        outcome.repairs = repairs;
    }
    Ok(report)
}

/// Whether judging it once more takes no time that a user would notice.
fn is_small(context: Context, outcome: &Outcome) -> bool {
    match outcome.kind {
        Kind::Activity => standard::position(context, outcome)
            .and_then(|at| context.model.activities.get(at))
            .is_some_and(|own| own.graph.node_count() <= Budget::GLANCE.nodes),
        Kind::UseCases => context.model.use_cases.iter().all(|set| set.cases.len() <= 20),
        Kind::Machines => outcome.states.is_some_and(|states| states <= 200),
    }
}

fn repairs(trial: &mut Trial) -> Vec<Repair> {
    let found: Vec<Vec<Edit>> = match trial.outcome.kind {
        Kind::Activity => search::repairs(trial),
        Kind::Machines => machines::repairs(trial),
        Kind::UseCases => Vec::from_iter(use_cases::repair(trial)),
    };
    found.iter().map(|edits| Repair { edits: trial.revision.shown(edits) }).collect()
}
