//! From how far a proof came to the verdict and its findings.

use crate::base::limits::{CONTROL_STATES, TOKENS};
use crate::base::text::{counted, joined};
use crate::explore::TooLarge;
use crate::logic::{Op, Set, Term};
use crate::outcome::*;
use crate::prove::by_path::Examined;
use crate::prove::faults::{describe, describe_doubt};
use crate::prove::loops::LoopProof;
use crate::prove::rows::path_row;
use crate::prove::runs::Runs;
use crate::prove::sampling::Sampled;
use crate::prove::status::{Reason, Status};
use crate::prove::task::Task;
use crate::solver::is_hard;

/// How far the proof came.
pub struct Standing {
    pub status: Status,
    pub loops: Option<LoopProof>,
    pub too_large: Option<TooLarge>,
}

impl Standing {
    /// Whether samples could say more.
    pub fn is_testable(&self) -> bool {
        matches!(self.status, Status::Open(reason) if !matches!(reason, Reason::UnmeetableContract(_)))
    }

    /// The passes up to which no run fails, where that is all that is known.
    pub fn bound(&self) -> Option<usize> {
        self.loops.as_ref()?.bound
    }
}

/// Settles the verdict, but for faults that are found later.
pub fn conclude(
    task: Task,
    runs: &Runs,
    findings: &mut Vec<Finding>,
    outcome: &mut Outcome,
    standing: &mut Standing,
    sampled: Option<Sampled>,
) {
    let blocked = findings.iter().any(|finding| finding.severity == Severity::Unknown);
    let bound = standing.bound();
    let mut unreached =
        standing.loops.as_ref().map(|proof| proof.unreached.clone()).unwrap_or_default();
    if let Some(sampled) = sampled {
        standing.status =
            sampled.failure.map_or(standing.status, |failure| failure.and(standing.status));
        unreached = if bound.is_some() {
            unreached.into_iter().filter(|id| sampled.unreached.contains(id)).collect()
        } else {
            sampled.unreached
        };
        outcome.sampling = Some(sampled.summary);
    }
    let samples = outcome.sampling.as_ref().map_or(0, |sampling| sampling.samples);
    let ends = standing.loops.as_ref().is_none_or(|proof| proof.ends);
    (outcome.verdict, outcome.grounds) = match standing.status {
        Status::Proved(_) if ends => (Verdict::Proved, String::new()),
        Status::Proved(_) => (Verdict::Partial, "whenever it ends".to_owned()),
        Status::Open(Reason::NotTried | Reason::GaveUp | Reason::NoReplay)
            if unreached.is_empty() =>
        {
            match bound {
                Some(passes) => {
                    (Verdict::Bounded, format!("up to {} of each loop", counted(passes, "pass")))
                }
                None if samples > 0 => {
                    (Verdict::Tested, format!("on {}", counted(samples, "random sample")))
                }
                None => (Verdict::Unknown, String::new()),
            }
        }
        _ => (Verdict::Unknown, String::new()),
    };
    let mut of_loops = standing.loops.iter().flat_map(|proof| &proof.findings);
    let ends_by_guess = of_loops.any(|finding| finding.code == Code::MissingGuard);
    if blocked || ends_by_guess || !runs.doubtful.is_empty() {
        (outcome.verdict, outcome.grounds) = (Verdict::Unknown, String::new());
    }
    if let (Status::Open(reason), true) = (standing.status, runs.failures.is_empty()) {
        let mut own = explain_open(task, reason, standing);
        if !unreached.is_empty() {
            let mut of_loops = standing.loops.iter_mut().flat_map(|proof| &mut proof.findings);
            let finding = match of_loops.find(|finding| finding.severity == Severity::Unknown) {
                Some(of_loop) if own.is_none() => of_loop,
                _ => own.get_or_insert_with(|| {
                    let message = format!("`{}` was not tested everywhere", task.net.name);
                    Finding::new(Code::Undecided, message).help("raise `--samples` or `--effort`")
                }),
            };
            let lacks = format!("no completed run for {}", joined(&unreached, ", "));
            *finding = finding.clone().detail("lacks", lacks);
        }
        findings.extend(own);
    }
}

fn explain_open(task: Task, reason: Reason, standing: &Standing) -> Option<Finding> {
    let name = &task.net.name;
    let (code, message, help) = match (reason, standing.too_large) {
        (_, Some(TooLarge::States)) => (
            Code::Limit,
            format!(
                "the parallel branches of `{name}` can be in more than {CONTROL_STATES} states that must be told apart"
            ),
            "let fewer parallel actions share a variable, or put them in sequence",
        ),
        (_, Some(TooLarge::Tokens)) => (
            Code::Limit,
            format!("in `{name}`, more than {TOKENS} tokens or signals can gather in one place"),
            "join what a loop forks, and accept what it sends, before its next pass",
        ),
        (Reason::UnmeetableContract(step), _) => {
            let element = task.net.element_of(step);
            let message = format!(
                "for some values that reach {}, no result was found that meets its contract",
                element.description
            );
            return Some(
                element
                    .finding(Code::Undecided, message)
                    .help("check that the callee's scenarios cover its precondition"),
            );
        }
        (Reason::NotTried, _) => (
            Code::Undecided,
            format!("`{name}` was only tested, as `--solver random` asks"),
            "leave that option out for a proof",
        ),
        (Reason::Irrational, _) => (
            Code::Undecided,
            format!(
                "Z3 finds that `{name}` fails for an irrational value, which no exact run can replay"
            ),
            "look for a comparison of a product whose boundary differs, such as `>` for `>=`",
        ),
        (Reason::Abandoned(cause), _) => (
            Code::Limit,
            format!("a run of `{name}` that may fail cannot be replayed: it needs {cause}"),
            "bound the inputs in the precondition, and check that each recursive function ends for all of them",
        ),
        _ if standing.loops.is_some() => return None,
        _ => (Code::Undecided, format!("Z3 could neither prove nor refute `{name}`"), advice(task)),
    };
    Some(Finding::new(code, message).help(help))
}

/// What makes this activity hard for the solver, and what to do about it.
fn advice(task: Task) -> &'static str {
    let process = &task.net.process;
    let steps = task.net.transitions.rows().flat_map(|step| step.terms());
    let terms: Vec<&Term> = steps.chain([&process.pre, &process.post]).collect();
    let is_nonlinear = |term: &Term| match term.as_app() {
        Some((Op::Mul, factors)) => factors.iter().all(|own| own.as_value().is_none()),
        Some((Op::Divide | Op::Div | Op::Mod, [_, divisor])) => divisor.as_value().is_none(),
        other => matches!(other, Some((Op::Power, _))),
    };
    if Term::all_subterms(terms.iter().copied()).into_iter().any(is_nonlinear) {
        "raise `--effort`, give the inputs small ranges in the precondition, or avoid products, powers and divisions of two variables"
    } else if terms.iter().any(|own| own.has_data() || is_hard(own)) {
        "raise `--effort`, or use fewer quantifiers, recursive functions and nested collections"
    } else {
        "raise `--effort`, or split the activity: it has too many cases for the budget"
    }
}

pub fn report(
    task: Task,
    runs: &mut Runs,
    outcome: &mut Outcome,
    examined: &[Examined],
    listed: &[crate::paths::Path],
    standing: &Standing,
) {
    let open = outcome.verdict.clamp(Verdict::Unknown, Verdict::Bounded);
    let mut mismatches = Vec::new();
    runs.failures.sort_by(|a, b| {
        a.path.as_ref().map(|path| &path.rank).cmp(&b.path.as_ref().map(|path| &path.rank))
    });
    for failure in &runs.failures {
        let (findings, mismatch) = describe(task, failure);
        outcome.findings.extend(findings);
        mismatches.push((failure, mismatch));
    }
    if let Some(proof) = &standing.loops {
        outcome.loops = proof.rows.clone();
        outcome.assumptions.extend(proof.assumptions.iter().cloned());
        let still_matters = |finding: &&Finding| {
            finding.severity == Severity::Warning
                || runs.failures.is_empty() && runs.doubtful.is_empty()
        };
        outcome.findings.extend(proof.findings.iter().filter(still_matters).cloned());
    }
    if runs.failures.is_empty() || task.options.thorough {
        let mut seen = Set::default();
        let doubts = runs.doubtful.iter().filter_map(|run| describe_doubt(task, runs, run));
        let is_new =
            |own: &Finding| seen.insert((own.code, own.nodes.clone(), own.aspects.clone()));
        outcome.findings.extend(doubts.filter(is_new));
    }
    if !runs.failures.is_empty() {
        (outcome.verdict, outcome.grounds) = (Verdict::Violated, String::new());
    }
    let proved = if standing.loops.as_ref().is_none_or(|proof| proof.ends) {
        Verdict::Proved
    } else {
        Verdict::Partial
    };
    for path in examined.iter().filter(|path| listed.contains(&path.path)) {
        // A run that fails before its end belongs to the paths that its steps begin.
        let begins = |run: &crate::exec::Run| {
            matches!(path.status, Status::Refuted)
                && task.paths.begins(task.net, &run.steps, &path.path)
        };
        let own = mismatches.iter().find(|(failure, _)| {
            failure.path.as_ref().map_or_else(|| begins(&failure.run), |own| *own == path.path)
        });
        outcome.paths.push(path_row(
            task,
            path,
            own.map(|(_, mismatch)| mismatch.clone()),
            open,
            proved,
        ));
    }
    outcome.paths.sort_by_key(|row| row.verdict.min(Verdict::Tested));
}
