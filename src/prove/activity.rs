//! The order of work on one activity and its process.

use crate::base::Diagnostic;
use crate::base::limits::{CONTROL_STATES, RUN_STEPS};
use crate::explore::{ControlGraph, Dependence, Schedule, TooLarge};
use crate::logic::{Set, Term};
use crate::model::Activity;
use crate::outcome::*;
use crate::paths::Paths;
use crate::program::Notes;
use crate::program::{Context, understand};
use crate::prove::by_path::Examined;
use crate::prove::contract::Contract;
use crate::prove::loops::{Invariants, LoopProof};
use crate::prove::session::{Reason, Session, Status};
use crate::prove::unexplained::{may_pass_unexplained, withhold_verdict};
use crate::prove::verdict::Standing;
use crate::prove::{Options, warnings};
use crate::sofl::{Entry, Process};
use crate::solver::{Prover, Scope};
use crate::symbolic::walk::{Loops, Summary, Symbols, Walker};
use crate::system::Net;

/// What is known of the whole activity, on which the work on single paths builds.
pub struct Analysis<'g> {
    pub net: &'g Net,
    pub graph: &'g ControlGraph,
    pub invariants: Invariants,
    /// That no step fails and no token is stuck.
    pub is_safe: bool,
    /// That, from every valid input, some run ends.
    pub always_ends: bool,
    /// That contracts stand for callees, and allow runs that the callees may not have.
    pub loose: bool,
}

impl Analysis<'_> {
    /// What the invariants say of the loops that `summary` cuts.
    pub fn facts(&self, summary: &Summary) -> Term {
        self.invariants.facts(summary)
    }
}

/// Does `work` with a prover that assumes the valid inputs of `net`. Closing the scope that it is
/// given drops the precondition.
pub fn in_session<T>(
    net: Net,
    activity: &Activity,
    entry: &Entry,
    options: &Options,
    work: impl FnOnce(&mut Session, Scope) -> T,
) -> Result<(T, Net), Vec<Diagnostic>> {
    let mut prover = Prover::new(options.effort);
    prover.queries = options.keep_queries.then(Vec::new);
    prover.assume(&net.process.well_formed());
    let valid = prover.open();
    prover.assume(&net.process.pre.is_true());
    let contract = Contract::new(&net.process, entry, &mut prover, options.shortcuts.examples)?;
    let mut session = Session {
        net: &net,
        activity,
        options,
        paths: &Paths::new(activity, &net.skeleton),
        contract: &contract,
        prover: &mut prover,
        symbols: Symbols::default(),
        failures: Vec::new(),
        doubtful: Vec::new(),
        findings: (net.notes.reservations.iter().map(|open| &open.finding))
            .chain(&net.notes.warnings)
            .chain(&contract.findings)
            .cloned()
            .collect(),
        steps_left: 2 * RUN_STEPS,
    };
    Ok((work(&mut session, valid), net))
}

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
                return verify_net(context, net, activity, entry, options)
                    .map(|(outcome, net)| (outcome, Ok(net)));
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
    net: Net,
    activity: &Activity,
    entry: &Entry,
    options: &Options,
) -> Result<(Outcome, Net), Vec<Diagnostic>> {
    in_session(net, activity, entry, options, |session, valid| {
        let mut outcome = Outcome {
            path_count: session.paths.count(),
            boxes: session.paths.box_rows(activity),
            assumptions: session.net.notes.assumptions.clone(),
            prose_actions: session.net.notes.skipped_prose,
            ..Outcome::unknown(
                Some((activity.id.clone(), activity.name.clone())),
                Some(entry.name.clone()),
            )
        };
        if session.verify(&mut outcome, valid, !context.closed.is_empty()) {
            let would_fail = session
                .doubtful
                .iter()
                .any(|run| run.doubt.is_some_and(|step| session.net.is_unexplained(step)));
            withhold_verdict(session.net, &mut outcome, would_fail);
        }
        if outcome.verdict == Verdict::Violated {
            let reservations = &session.net.notes.reservations;
            session.findings.retain(|finding| {
                !reservations.iter().any(|open| open.finding.is_same_as(finding))
            });
        }
        outcome.findings.append(&mut session.findings);
        outcome.arrange_findings(&context.model.file);
        // An attempt that failed on the way to a proof is no part of it.
        let mut queries = session.prover.queries.take().unwrap_or_default();
        queries.retain(|query| query.is_proved || outcome.verdict < Verdict::Partial);
        Outcome { timed_out: session.prover.timed_out(), queries, ..outcome }
    })
}

impl Session<'_> {
    /// Says whether some run may pass an unexplained step.
    fn verify(&mut self, outcome: &mut Outcome, valid: Scope, loose: bool) -> bool {
        let net = self.net;
        let mut dependence = Dependence::new(net);
        let mut graph = self.control_graph(
            &mut dependence,
            if self.options.shortcuts.reduction { Schedule::LoopsInTurn } else { Schedule::Full },
        );
        let mut loops = graph
            .as_ref()
            .ok()
            .filter(|graph| graph.has_loops())
            .map(|graph| self.prove_loops(graph));
        // A loop that may not end can hide what a parallel branch does meanwhile.
        if graph.as_ref().is_ok_and(|graph| graph.postpones)
            && self.failures.is_empty()
            && !loops.as_ref().is_some_and(LoopProof::is_total)
        {
            graph = self.control_graph(&mut dependence, Schedule::Reduced);
            loops = graph.as_ref().ok().map(|graph| self.prove_loops(graph));
        }
        self.findings.extend(dependence.races.values().map(|race| warnings::race(net, race)));
        match &graph {
            Ok(graph) => self.verify_graph(outcome, graph, loops, valid, loose),
            Err(too_large) => {
                let mut standing = Standing {
                    status: Status::Open(Reason::GaveUp),
                    loops: None,
                    too_large: Some(*too_large),
                };
                self.conclude(outcome, &mut standing, &[]);
                outcome.scenarios = self.contract.rows();
                self.report(outcome, &[], &[], &standing);
                !net.notes.unexplained.is_empty()
            }
        }
    }

    /// The graph of all runs. Where that is large, single orders are tried for a fault first.
    fn control_graph(
        &mut self,
        dependence: &mut Dependence,
        schedule: Schedule,
    ) -> Result<ControlGraph, TooLarge> {
        const ORDERS: usize = 8;
        let modest = 400 + 3 * self.net.transitions.len();
        let first = ControlGraph::new(dependence, schedule, modest, self.prover);
        if first.is_ok() {
            return first;
        }
        let contenders = dependence.contenders().into_iter().take(ORDERS);
        for order in contenders.flat_map(|step| [Schedule::Late(step), Schedule::Early(step)]) {
            if let Ok(graph) = ControlGraph::new(dependence, order, modest, self.prover) {
                let summary =
                    Walker::new(self.net, &graph, Loops::Unrolled(2), &self.symbols).summarise();
                self.discharge_all(
                    &summary,
                    &[summary.obligations.clone(), self.final_obligations(&summary)].concat(),
                );
            }
            if !self.failures.is_empty() {
                return first;
            }
        }
        ControlGraph::new(dependence, schedule, CONTROL_STATES.max(modest), self.prover)
    }

    fn verify_graph(
        &mut self,
        outcome: &mut Outcome,
        graph: &ControlGraph,
        loops: Option<LoopProof>,
        valid: Scope,
        loose: bool,
    ) -> bool {
        let net = self.net;
        let summary = Walker::new(net, graph, Loops::Cut, &self.symbols).summarise();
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
            None => {
                let safety = self.discharge_all(&summary, &summary.obligations);
                (analysis.is_safe, analysis.always_ends) = (safety.is_proved(), safety.is_proved());
                safety.and(self.prove_ends(&analysis, &summary, &mut examined))
            }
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
            condition.vars().iter().all(|var| self.contract.inputs.contains(var))
        };
        let narrow: Vec<Term> = undecided.chain(failing).take(200).filter(closed).collect();
        self.conclude(outcome, &mut standing, &narrow);

        let listed = self.paths_to_list(&examined);
        let known: Set<_> = examined.iter().map(|path| path.path.rank.clone()).collect();
        let rest: Vec<_> = listed.iter().filter(|path| !known.contains(&path.rank)).collect();
        examined.extend(self.examine_all(&analysis, &rest, status));
        if self.options.exact_matching {
            self.require_exact_matches(&analysis, &mut examined, status);
        }
        examined.sort_by(|a, b| a.path.rank.cmp(&b.path.rank));
        self.prover.turn_to(None);
        outcome.scenarios = self.scenario_rows(&summary, &examined);
        self.warn_of_overlaps(&summary);
        self.warn_of_unconstrained_writes(&summary);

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
        let nodes: Set<_> = stops.flat_map(|stop| self.paths.nodes(stop)).collect();
        let reached = net
            .elements
            .iter()
            .filter(|(_, element)| nodes.contains(&element.outermost))
            .map(|(id, _)| id)
            .collect();
        self.warn_of_dead_nodes(&summary, reached);
        self.report(outcome, &examined, &listed, &standing);
        is_unexplained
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
        let at_most =
            |count: usize| self.paths.boxes.is_empty() && self.paths.count() <= count.into();
        let (few, tolerable) =
            (at_most(self.activity.graph.node_count().max(64)), at_most(MOST_PATHS));
        // A gap in the specification is a fault of its own, which only the whole graph would show.
        if !few
            && self.paths.boxes.is_empty()
            && let Some(path) = self.failing_corner()
            && self.prover.confirms(&self.contract.covered())
        {
            examined.push(self.examine(analysis, path, None));
            if !self.failures.is_empty() {
                return Status::Refuted;
            }
        }
        if !few {
            let whole = self.discharge_end(summary);
            if !tolerable || !matches!(whole, Status::Open(Reason::GaveUp)) {
                return whole;
            }
        }
        let mut status: Option<Status> = None;
        for path in self.paths.all() {
            let path = self.examine(analysis, path, None);
            status = Some(status.map_or(path.status, |so_far| so_far.and(path.status)));
            examined.push(path);
            if self.has_enough() {
                return Status::Refuted;
            }
        }
        status.unwrap_or(Status::Open(Reason::GaveUp))
    }
}
