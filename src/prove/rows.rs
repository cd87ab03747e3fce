//! The tables of paths and scenarios.

use crate::exec::Script;
use crate::logic::{Evaluator, Set, Term};
use crate::outcome::*;
use crate::paths::Path;
use crate::prove::analysis::Analysis;
use crate::prove::by_path::{Examined, examine};
use crate::prove::runs::Runs;
use crate::prove::status::Status;
use crate::prove::task::Task;
use crate::solver::Prover;
use crate::symbolic::Summary;

/// The paths to list: those asked for, or else the failing ones and then the first.
pub fn paths_to_list(task: Task, runs: &Runs, examined: &[Examined]) -> Vec<Path> {
    if !task.options.paths.is_empty() {
        return task.options.paths.iter().filter_map(|id| task.paths.by_id(id)).collect();
    }
    let failing = runs.failures.iter().filter_map(|failure| failure.path.clone());
    let doubtful =
        runs.doubtful.iter().filter_map(|run| task.paths.followed_by(task.net, &run.steps));
    let unproved =
        examined.iter().filter(|path| !path.status.is_proved()).map(|path| path.path.clone());
    let mut seen = Set::default();
    let listed = failing.chain(doubtful).chain(unproved).chain(task.paths.all());
    listed.filter(|path| seen.insert(path.rank.clone())).take(task.options.max_paths).collect()
}

/// The findings of `--matching exact`, which must look at every path to pass.
pub fn require_exact_matches(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,

    analysis: &Analysis,
    examined: &mut Vec<Examined>,
    whole: Status,
) -> Vec<Finding> {
    const MOST: usize = 10_000;
    let mut findings = Vec::new();
    let is_inexact = |path: &Examined| matches!(path.matching.kind, Match::Part | Match::Spans);
    let known: Set<_> = examined.iter().map(|path| path.path.rank.clone()).collect();
    let mut found = examined.iter().any(is_inexact);
    for path in task.paths.all().take(MOST).filter(|path| !known.contains(&path.rank)) {
        if found {
            break;
        }
        examined.push(examine(task, prover, runs, analysis, path, Some(whole)));
        found = examined.last().is_some_and(is_inexact);
    }
    let name = &task.net.name;
    let help = "draw one path for each scenario, or leave out `--matching exact`";
    for path in examined
        .iter()
        .filter(|path| is_inexact(path) || path.matching.kind == Match::Unknown)
        .take(task.options.max_paths.max(1))
    {
        let ids = crate::base::text::joined(scenario_ids(task, path), " and ");
        let predicate = match path.matching.kind {
            Match::Part => format!("has only some of the inputs of {ids}"),
            Match::Spans => format!("has inputs of {ids}"),
            _ => "could not be shown to have the inputs of one scenario".to_owned(),
        };
        findings.push(
            Finding::new(
                Code::InexactMatch,
                format!("path {} of `{name}` {predicate}", path.path.id()),
            )
            .help(help),
        );
    }
    if !found && task.paths.count() > MOST.into() {
        findings.push(
            Finding::new(
                Code::InexactMatch,
                format!("`{name}` has too many paths to match each one"),
            )
            .help(help),
        );
    }
    findings
}

fn scenario_ids(task: Task, path: &Examined) -> Vec<String> {
    path.matching
        .scenarios
        .iter()
        .filter_map(|&at| task.contract.scenarios.get(at))
        .map(|scenario| scenario.id.clone())
        .collect()
}

/// The scenarios with their paths, and a finding for each of those none of whose inputs ends well.
pub fn scenario_rows(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,

    summary: &Summary,
    examined: &[Examined],
) -> (Vec<ScenarioRow>, Vec<Finding>) {
    const MOST_UNMATCHED: usize = 20;
    let mut findings = Vec::new();
    let (mut rows, mut served) = (task.contract.rows(), Set::default());
    for path in examined {
        for &at in &path.matching.scenarios {
            rows.get_mut(at).into_iter().for_each(|row| row.paths.push(path.path.id()));
            served.extend(path.status.is_proved().then_some(at));
        }
    }
    if runs.failures.is_empty() {
        return (rows, findings);
    }
    for (at, (row, scenario)) in rows.iter_mut().zip(&task.contract.scenarios).enumerate() {
        if served.contains(&at) || findings.len() == MOST_UNMATCHED && !task.options.thorough {
            continue;
        }
        let ends_well = Term::and([
            scenario.guard.clone(),
            summary.ends(),
            summary.safe.clone(),
            summary.at_end(&task.contract.post),
        ]);
        let is_met = |state| Evaluator::new(&state).holds(&ends_well);
        if task.contract.examples.satisfying(&scenario.guard).is_some_and(is_met)
            || !prover.probe(&ends_well).is_never()
        {
            continue;
        }
        let known = runs
            .failures
            .iter()
            .map(|failure| &failure.run)
            .find(|run| task.contract.applying(&run.initial).contains(&at));
        let run = known.cloned().or_else(|| {
            let model = prover.probe(&scenario.guard).example()?;
            let initial = crate::witness::shrink::smallest(
                prover,
                &scenario.guard,
                &task.contract.inputs,
                model,
            )
            .state(&task.contract.inputs)?;
            Some(runs.run(task, &initial, &mut Script::default(), 100_000))
        });
        if let Some(run) = run.filter(|run| run.doubt.is_none() && !run.faults().is_empty()) {
            let counterexample = run.trace(task.net, crate::prove::faults::SHOWN_STEPS);
            row.unmatched = Some(counterexample.initial.clone());
            let message = format!("no run of `{}` meets scenario {}", task.net.name, scenario.id);
            let finding = Finding::new(Code::UnmatchedScenario, message)
                .detail("when", &row.guard)
                .detail("required", &row.defining)
                .breaking(crate::prove::faults::broken_requirements(task.net, &run));
            let help = task
                .contract
                .unmeetable(scenario, prover)
                .map(|(_, help)| format!("no result at all satisfies this; {help}"));
            findings.push(Finding {
                counterexample: Some(counterexample),
                topic: Topic::Scenario(scenario.id.clone()),
                help,
                ..finding
            });
        }
    }
    (rows, findings)
}

/// `open` is the verdict of a path on which the solver gave up, and `proved` that of one it proved.
pub fn path_row(
    task: Task,
    path: &Examined,
    mismatch: Option<Mismatch>,
    open: Verdict,
    proved: Verdict,
) -> PathRow {
    let has_inputs = !matches!(path.matching.kind, Match::Infeasible | Match::OutsidePrecondition);
    let verdict = match path.status {
        _ if mismatch.is_some() => Verdict::Violated,
        _ if !has_inputs => Verdict::Proved,
        Status::Refuted => Verdict::Violated,
        Status::Doubtful => Verdict::Unknown,
        _ if path.informal => Verdict::Unknown,
        Status::Open(_) => open,
        Status::Proved(_)
            if path.path.stops.iter().any(|stop| matches!(stop, crate::paths::Stop::Box(_))) =>
        {
            proved
        }
        Status::Proved(_) if task.net.elements.rows().any(|element| element.in_call) => proved,
        Status::Proved(_) => Verdict::Proved,
    };
    PathRow {
        id: path.path.id(),
        nodes: path.path.stops.iter().map(|&stop| task.paths.label(task.activity, stop)).collect(),
        elements: task.paths.elements(task.activity, task.net, &path.path),
        condition: path.shown_condition(),
        matching: path.matching.kind,
        scenarios: scenario_ids(task, path),
        verdict,
        mismatch,
        derivations: path.derivations.clone(),
    }
}
