//! The tables of paths and scenarios.

use crate::exec::Script;
use crate::logic::{Set, Term};
use crate::outcome::*;
use crate::paths::Path;
use crate::prove::activity::Analysis;
use crate::prove::by_path::Examined;
use crate::prove::session::{Session, Status};
use crate::symbolic::walk::Summary;

impl Session<'_> {
    /// The paths to list: those asked for, or else the failing ones and then the first.
    pub fn paths_to_list(&self, examined: &[Examined]) -> Vec<Path> {
        if !self.options.paths.is_empty() {
            return self.options.paths.iter().filter_map(|id| self.paths.by_id(id)).collect();
        }
        let failing = self.failures.iter().filter_map(|failure| failure.path.clone());
        let doubtful =
            self.doubtful.iter().filter_map(|run| self.paths.followed_by(self.net, &run.steps));
        let unproved =
            examined.iter().filter(|path| !path.status.is_proved()).map(|path| path.path.clone());
        let mut seen = Set::default();
        let listed = failing.chain(doubtful).chain(unproved).chain(self.paths.all());
        listed.filter(|path| seen.insert(path.rank.clone())).take(self.options.max_paths).collect()
    }

    /// Adds the findings of `--matching exact`, which must look at every path to pass.
    pub fn require_exact_matches(
        &mut self,
        analysis: &Analysis,
        examined: &mut Vec<Examined>,
        whole: Status,
    ) {
        const MOST: usize = 10_000;
        let is_inexact = |path: &Examined| matches!(path.matching.kind, Match::Part | Match::Spans);
        let known: Set<_> = examined.iter().map(|path| path.path.rank.clone()).collect();
        let mut found = examined.iter().any(is_inexact);
        for path in self.paths.all().take(MOST).filter(|path| !known.contains(&path.rank)) {
            if found {
                break;
            }
            examined.push(self.examine(analysis, path, Some(whole)));
            found = examined.last().is_some_and(is_inexact);
        }
        let name = &self.net.name;
        let help = "draw one path for each scenario, or leave out `--matching exact`";
        for path in examined
            .iter()
            .filter(|path| is_inexact(path) || path.matching.kind == Match::Unknown)
            .take(self.options.max_paths.max(1))
        {
            let ids = crate::base::text::joined(self.scenario_ids(path), " and ");
            let predicate = match path.matching.kind {
                Match::Part => format!("has only some of the inputs of {ids}"),
                Match::Spans => format!("has inputs of {ids}"),
                _ => "could not be shown to have the inputs of one scenario".to_owned(),
            };
            self.findings.push(
                Finding::new(
                    Code::InexactMatch,
                    format!("path {} of `{name}` {predicate}", path.path.id()),
                )
                .help(help),
            );
        }
        if !found && self.paths.count() > MOST.into() {
            self.findings.push(
                Finding::new(
                    Code::InexactMatch,
                    format!("`{name}` has too many paths to match each one"),
                )
                .help(help),
            );
        }
    }

    fn scenario_ids(&self, path: &Examined) -> Vec<String> {
        path.matching
            .scenarios
            .iter()
            .filter_map(|&at| self.contract.scenarios.get(at))
            .map(|scenario| scenario.id.clone())
            .collect()
    }

    /// The scenarios with their paths. Reports those none of whose inputs ends well.
    pub fn scenario_rows(&mut self, summary: &Summary, examined: &[Examined]) -> Vec<ScenarioRow> {
        const MOST_UNMATCHED: usize = 20;
        let (mut rows, mut served) = (self.contract.rows(), Set::default());
        for path in examined {
            for &at in &path.matching.scenarios {
                rows.get_mut(at).into_iter().for_each(|row| row.paths.push(path.path.id()));
                served.extend(path.status.is_proved().then_some(at));
            }
        }
        if self.failures.is_empty() {
            return rows;
        }
        let mut unmatched = 0;
        for (at, (row, scenario)) in rows.iter_mut().zip(&self.contract.scenarios).enumerate() {
            if served.contains(&at) || unmatched == MOST_UNMATCHED {
                continue;
            }
            let ends_well = Term::and([
                scenario.guard.clone(),
                summary.ends(),
                summary.safe.clone(),
                summary.at_end(&self.contract.post),
            ]);
            if !self.prover.probe(&ends_well).is_never() {
                continue;
            }
            let known = self
                .failures
                .iter()
                .map(|failure| &failure.run)
                .find(|run| self.contract.applying(&run.initial).contains(&at));
            let run = known.cloned().or_else(|| {
                let model = self.prover.probe(&scenario.guard).example()?;
                let initial = crate::witness::shrink::smallest(
                    self.prover,
                    &scenario.guard,
                    &self.contract.inputs,
                    model,
                )
                .state(&self.contract.inputs)?;
                Some(self.run(&initial, &mut Script::default(), 100_000))
            });
            if let Some(run) = run.filter(|run| run.doubt.is_none() && !run.faults().is_empty()) {
                let counterexample = run.trace(self.net, crate::prove::faults::SHOWN_STEPS);
                row.unmatched = Some(counterexample.initial.clone());
                let message =
                    format!("no run of `{}` meets scenario {}", self.net.name, scenario.id);
                let finding = Finding::new(Code::UnmatchedScenario, message)
                    .detail("when", &row.guard)
                    .detail("required", &row.defining);
                let help = self
                    .contract
                    .unmeetable(scenario, self.prover)
                    .map(|(_, help)| format!("no result at all satisfies this; {help}"));
                self.findings.push(Finding {
                    counterexample: Some(counterexample),
                    topic: Topic::Scenario(scenario.id.clone()),
                    help,
                    ..finding
                });
                unmatched += 1;
            }
        }
        rows
    }

    /// `open` is the verdict of a path on which the solver gave up, and `proved` that of one it proved.
    pub fn path_row(
        &self,
        path: &Examined,
        mismatch: Option<Mismatch>,
        open: Verdict,
        proved: Verdict,
    ) -> PathRow {
        let has_inputs =
            !matches!(path.matching.kind, Match::Infeasible | Match::OutsidePrecondition);
        let verdict = match path.status {
            _ if mismatch.is_some() => Verdict::Violated,
            _ if !has_inputs => Verdict::Proved,
            Status::Refuted => Verdict::Violated,
            Status::Doubtful => Verdict::Unknown,
            _ if path.informal => Verdict::Unknown,
            Status::Open(_) => open,
            Status::Proved(_)
                if path
                    .path
                    .stops
                    .iter()
                    .any(|stop| matches!(stop, crate::paths::Stop::Box(_))) =>
            {
                proved
            }
            Status::Proved(_) if self.net.elements.rows().any(|element| element.in_call) => proved,
            Status::Proved(_) => Verdict::Proved,
        };
        PathRow {
            id: path.path.id(),
            nodes: path
                .path
                .stops
                .iter()
                .map(|&stop| self.paths.label(self.activity, stop))
                .collect(),
            elements: self.paths.elements(self.activity, self.net, &path.path),
            condition: path.shown_condition(),
            matching: path.matching.kind,
            scenarios: self.scenario_ids(path),
            verdict,
            mismatch,
            derivations: path.derivations.clone(),
        }
    }
}
