//! The order of work on one activity and its process.

use crate::base::Diagnostic;
use crate::logic::{Set, Term};
use crate::model::Activity;
use crate::outcome::*;
use crate::paths::Paths;
use crate::program::{Context, Notes, understand};
use crate::prove::analysis::Analysis;
use crate::prove::by_path::{Examined, examine, examine_all};
use crate::prove::contract::Contract;
use crate::prove::discharge::{discharge_all, discharge_end};
use crate::prove::enumeration::{QUICK, THOROUGH, Termination, enumerate};
use crate::prove::further::look_further;
use crate::prove::loops::LoopProof;
use crate::prove::parallel::Orders;
use crate::prove::readings::require_every_reading;
use crate::prove::rows::{paths_to_list, require_exact_matches, scenario_rows};
use crate::prove::runs::Runs;
use crate::prove::sampling::{failing_corner, sample_randomly};
use crate::prove::status::{Reason, Status};
use crate::prove::task::{Task, with_task};
use crate::prove::unexplained::{about_prose, may_pass_unexplained, withhold_verdict};
use crate::prove::unsampled::sample_everywhere;
use crate::prove::verdict::{Standing, conclude, report};
use crate::prove::warnings::{dead_nodes, overlapping_guards, unconstrained_writes};
use crate::prove::{Method, Options, warnings};
use crate::sofl::{Entry, Process};
use crate::solver::{Prover, Scope, is_hard};
use crate::symbolic::{ControlGraph, Loops, Summary};
use crate::system::Net;

/// The outcome, and the net if the activity was understood.
pub fn verify_activity(
    context: Context,
    activity: &Activity,
    entry: &Entry,
    process: &Process,
    options: &Options,
) -> Result<(Outcome, Result<Net, Notes>), Vec<Diagnostic>> {
    options.progress.set(&activity.name);
    let refusals =
        match understand(context, activity, Some(process)).map(|program| Net::of(&program)) {
            Ok(net) => {
                let mut outcome = verify_net(context, &net, activity, entry, options)?;
                require_every_reading(context, &net.notes.ambiguities, &mut outcome, |context| {
                    verify_activity(context, activity, entry, process, options)
                        .is_ok_and(|(own, _)| own.verdict == Verdict::Violated)
                });
                return Ok((outcome, Ok(net)));
            }
            Err(refusals) => refusals,
        };
    let mut outcome = Outcome::unknown(
        Some((activity.id.clone(), activity.name.clone())),
        Some(entry.name.clone()),
    );
    outcome.findings = refusals.reasons()?;
    let mut prover = Prover::new(options.effort);
    prover.assume(&process.valid_inputs());
    let contract = Contract::new(process, entry, &mut prover, options.shortcuts.examples)?;
    let paths = Paths::new(activity, refusals.skeleton());
    (outcome.path_count, outcome.boxes, outcome.scenarios) =
        (paths.count(), paths.box_rows(activity), contract.rows());
    outcome.findings.extend(contract.findings);
    outcome.arrange_findings(&context.model.file);
    Ok((outcome, Err(refusals.notes().clone())))
}

pub fn verify_net(
    context: Context,
    net: &Net,
    activity: &Activity,
    entry: &Entry,
    options: &Options,
) -> Result<Outcome, Vec<Diagnostic>> {
    with_task(net, activity, entry, options, |task, prover, valid| {
        let notes = &net.notes;
        let mut outcome = Outcome {
            path_count: task.paths.count(),
            boxes: task.paths.box_rows(activity),
            assumptions: notes.assumptions.clone(),
            prose_actions: notes.skipped_prose,
            ..Outcome::unknown(
                Some((activity.id.clone(), activity.name.clone())),
                Some(entry.name.clone()),
            )
        };
        let reservations = || notes.reservations.iter().map(|open| &open.finding);
        let known = reservations().chain(&notes.warnings).chain(&task.contract.findings);
        let mut work = Verification {
            task,
            prover,
            runs: Runs::default(),
            findings: known.cloned().collect(),
        };
        let may_be_unexplained = work.verify(&mut outcome, valid, !context.closed.is_empty());
        let Verification { runs, mut findings, .. } = work;
        if may_be_unexplained {
            let mut doubts = runs.doubtful.iter().filter_map(|run| run.doubt);
            withhold_verdict(net, &mut outcome, doubts.any(|step| net.is_unexplained(step)));
            if outcome.verdict == Verdict::Violated && options.thorough {
                findings.extend(notes.unread().cloned().chain(about_prose(notes)));
            }
        }
        if outcome.verdict == Verdict::Violated && !options.thorough {
            findings.retain(|finding| !reservations().any(|open| open.is_same_as(finding)));
        }
        outcome.findings.append(&mut findings);
        outcome.arrange_findings(&context.model.file);
        // An attempt that failed on the way to a proof is no part of it.
        let mut queries = prover.queries.take().unwrap_or_default();
        queries.retain(|query| query.is_proved || outcome.verdict < Verdict::Partial);
        Outcome { timed_out: prover.timed_out(), queries, ..outcome }
    })
}

/// Calls the stages in turn, and hands each the parts that it needs.
struct Verification<'a> {
    task: Task<'a>,
    prover: &'a mut Prover,
    runs: Runs,
    findings: Vec<Finding>,
}

impl Verification<'_> {
    /// Says whether some run may pass an unexplained step.
    fn verify(&mut self, outcome: &mut Outcome, valid: Scope, loose: bool) -> bool {
        let net = self.task.net;
        let Orders { blurred, graph, loops, races, is_rough } =
            Orders::of(self.task, self.prover, &mut self.runs);
        self.findings.extend(races.iter().map(|race| warnings::race(net, race)));
        outcome.has_many_orders = is_rough;
        let loose = loose || is_rough;
        match (&graph, &blurred) {
            (Ok(graph), None) => self.verify_graph(outcome, graph, loops, valid, loose),
            (Ok(graph), Some(net)) => {
                let mut work = Verification {
                    task: Task { net, ..self.task },
                    prover: self.prover,
                    runs: Runs::default(),
                    findings: std::mem::take(&mut self.findings),
                };
                let may_be_unexplained = work.verify_graph(outcome, graph, loops, valid, loose);
                self.findings = work.findings;
                may_be_unexplained
            }
            (Err(too_large), _) => {
                let tried = self
                    .runs
                    .failures
                    .is_empty()
                    .then(|| enumerate(self.task, self.prover, &mut self.runs, THOROUGH));
                let settled = tried.flatten().filter(|all| {
                    !all.status.is_proved() || all.termination == Termination::Certain
                });
                let mut standing = Standing {
                    status: settled.map_or(Status::Open(Reason::GaveUp), |all| all.status),
                    loops: None,
                    too_large: Some(*too_large),
                };
                self.settle(outcome, &mut standing, None, &[]);
                self.look_further(None);
                outcome.scenarios = self.task.contract.rows();
                report(self.task, &mut self.runs, outcome, &[], &[], &standing);
                !net.notes.unexplained.is_empty()
            }
        }
    }

    fn verify_graph(
        &mut self,
        outcome: &mut Outcome,
        graph: &ControlGraph,
        loops: Option<LoopProof>,
        valid: Scope,
        loose: bool,
    ) -> bool {
        let net = self.task.net;
        let summary = self.task.summarise(graph, Loops::Cut);
        let invariants = loops.as_ref().map(|proof| proof.invariants.clone()).unwrap_or_default();
        let mut analysis =
            Analysis { net, graph, invariants, is_safe: false, always_ends: false, loose };
        self.prover.assume(&analysis.facts(&summary));
        let is_unexplained = may_pass_unexplained(net, &summary, self.prover);
        let mut examined = Vec::new();
        let status = match &loops {
            Some(proof) => {
                (analysis.is_safe, analysis.always_ends) =
                    (proof.is_safe, proof.is_safe && proof.ends);
                proof.status
            }
            None => self.prove_without_loops(&mut analysis, &summary, &mut examined),
        };
        let mut standing = Standing { status, loops, too_large: None };
        let undecided =
            examined.iter().filter(|path| path.status.is_open()).map(|path| path.condition.clone());
        let failing = summary
            .obligations
            .iter()
            .map(|obligation| obligation.fails.clone())
            .filter(|_| !analysis.is_safe);
        let closed = |condition: &Term| {
            condition.vars().iter().all(|var| self.task.contract.inputs.contains(var))
        };
        let narrow: Vec<Term> = undecided.chain(failing).take(200).filter(closed).collect();
        self.settle(outcome, &mut standing, Some(&analysis), &narrow);
        self.look_further(Some(graph));
        if self.task.options.only_verdict && outcome.verdict == Verdict::Proved {
            report(self.task, &mut self.runs, outcome, &[], &[], &standing);
            return is_unexplained;
        }

        let listed = paths_to_list(self.task, &self.runs, &examined);
        let known: Set<_> = examined.iter().map(|path| path.path.rank.clone()).collect();
        let rest: Vec<_> = listed.iter().filter(|path| !known.contains(&path.rank)).collect();
        examined.extend(examine_all(
            self.task,
            self.prover,
            &mut self.runs,
            &analysis,
            &rest,
            status,
        ));
        if self.task.options.exact_matching {
            let (task, runs) = (self.task, &mut self.runs);
            self.findings.extend(require_exact_matches(
                task,
                self.prover,
                runs,
                &analysis,
                &mut examined,
                status,
            ));
        }
        examined.sort_by(|a, b| a.path.rank.cmp(&b.path.rank));
        self.prover.turn_to(None);
        let (rows, unmatched) =
            scenario_rows(self.task, self.prover, &mut self.runs, &summary, &examined);
        outcome.scenarios = rows;
        self.findings.extend(unmatched);
        self.findings.extend(overlapping_guards(self.task, self.prover, &summary));
        self.findings.extend(unconstrained_writes(self.task, self.prover, &summary));

        self.prover.close(valid);
        for path in
            examined.iter_mut().filter(|path| path.matching.kind == Match::OutsidePrecondition)
        {
            if self.prover.probe(&path.condition).is_never() {
                path.matching.kind = Match::Infeasible;
            }
        }
        let followed = examined
            .iter()
            .filter(|path| !matches!(path.matching.kind, Match::Infeasible | Match::Unknown));
        let stops = followed
            .flat_map(|path| &path.path.stops)
            .filter(|stop| matches!(stop, crate::paths::Stop::Node(_)));
        let nodes: Set<_> = stops.flat_map(|stop| self.task.paths.nodes(stop)).collect();
        let reached = net
            .elements
            .iter()
            .filter(|(_, element)| nodes.contains(&element.outermost))
            .map(|(id, _)| id)
            .collect();
        // A move that is shut for all valid inputs may still be open for others.
        if net.process.pre.is(true) || graph.states.rows().all(|state| state.shut.is_empty()) {
            self.findings.extend(dead_nodes(self.task, self.prover, &summary, reached));
        }
        report(self.task, &mut self.runs, outcome, &examined, &listed, &standing);
        is_unexplained
    }

    /// The search stops early once a run fails. Thorough work goes on, or says that it could not.
    fn look_further(&mut self, graph: Option<&ControlGraph>) {
        let has_failed = !self.runs.failures.is_empty() || !self.runs.doubtful.is_empty();
        if self.task.options.thorough
            && has_failed
            && !graph
                .is_some_and(|graph| look_further(self.task, self.prover, &mut self.runs, graph))
        {
            self.findings.push(Finding::unexplored(&self.task.net.name));
        }
    }

    /// Tests what is not proved, and gives the verdict but for faults that are found later.
    fn settle(
        &mut self,
        outcome: &mut Outcome,
        standing: &mut Standing,
        analysis: Option<&Analysis>,
        narrow: &[Term],
    ) {
        let mut sampled = None;
        if standing.is_testable()
            && self.runs.failures.is_empty()
            && self.task.options.solver != Method::Z3
        {
            let (task, runs) = (self.task, &mut self.runs);
            // Where the verdict can be `bounded`, samples only look for a deeper fault.
            sampled = Some(match standing.bound() {
                Some(_) => sample_randomly(task, self.prover, runs, task.options.samples, narrow),
                None => sample_everywhere(task, self.prover, runs, analysis, narrow),
            });
        }
        conclude(self.task, &self.runs, &mut self.findings, outcome, standing, sampled);
    }

    /// By the solver, by trying every run, and at last by the solver with all that is left.
    fn prove_without_loops(
        &mut self,
        analysis: &mut Analysis,
        summary: &Summary,
        examined: &mut Vec<Examined>,
    ) -> Status {
        let task = self.task;
        let terms = task.net.transitions.rows().flat_map(|step| step.terms());
        let is_linear = !terms.chain([&task.net.process.post]).any(is_hard);
        // A failing run is left to the solver, which finds the faults of all paths.
        let mut tried = (!is_linear)
            .then(|| enumerate(task, self.prover, &mut Runs::default(), QUICK))
            .flatten()
            .map(|all| all.status)
            .filter(|status| status.is_proved());
        let mut status = tried.unwrap_or_else(|| {
            let safety =
                discharge_all(task, self.prover, &mut self.runs, summary, &summary.obligations);
            (analysis.is_safe, analysis.always_ends) = (safety.is_proved(), safety.is_proved());
            safety.and(self.prove_ends(analysis, summary, examined))
        });
        if status.is_open() {
            tried = enumerate(task, self.prover, &mut self.runs, THOROUGH).map(|all| all.status);
            // More work helps reliably only where the arithmetic is linear.
            if tried.is_none() && is_linear && matches!(status, Status::Open(Reason::GaveUp)) {
                let all = [summary.obligations.clone(), task.final_obligations(summary)].concat();
                let runs = &mut self.runs;
                tried = Some(
                    self.prover.insisting(|own| discharge_all(task, own, runs, summary, &all)),
                );
            }
        }
        if let Some(settled) = tried.filter(|own| !own.is_open()) {
            status = settled;
            examined.retain(|path| !path.status.is_open());
            analysis.is_safe |= status.is_proved();
            analysis.always_ends |= status.is_proved();
        }
        status
    }

    /// Path by path where paths are few, which is the method and the fastest way; else over the graph.
    fn prove_ends(
        &mut self,
        analysis: &Analysis,
        summary: &Summary,
        examined: &mut Vec<Examined>,
    ) -> Status {
        const MOST_PATHS: usize = 2_000;
        // INVARIANT: without black boxes, every run that ends follows one of the paths.
        let at_most = |count: usize| {
            self.task.paths.boxes.is_empty() && self.task.paths.count() <= count.into()
        };
        let (few, tolerable) =
            (at_most(self.task.activity.graph.node_count().max(64)), at_most(MOST_PATHS));
        // A gap in the specification is a fault of its own, which only the whole graph would show.
        if !few
            && self.task.paths.boxes.is_empty()
            && let Some(path) = failing_corner(self.task, &mut self.runs)
            && self.prover.confirms(&self.task.contract.covered())
        {
            examined.push(examine(self.task, self.prover, &mut self.runs, analysis, path, None));
            if !self.runs.failures.is_empty() {
                return Status::Refuted;
            }
        }
        if !few {
            let whole = discharge_end(self.task, self.prover, &mut self.runs, summary);
            if !tolerable || !matches!(whole, Status::Open(Reason::GaveUp)) {
                return whole;
            }
        }
        let mut status: Option<Status> = None;
        for path in self.task.paths.all() {
            let path = examine(self.task, self.prover, &mut self.runs, analysis, path, None);
            status = Some(status.map_or(path.status, |so_far| so_far.and(path.status)));
            examined.push(path);
            if self.runs.has_enough(self.task) {
                return Status::Refuted;
            }
        }
        status.unwrap_or(Status::Open(Reason::GaveUp))
    }
}
