//! Feasible test paths, with inputs that drive a run along each.

mod boundaries;
mod pairs;
mod samples;
mod ways;

use std::cell::OnceCell;

use self::boundaries::Boundary;
use crate::base::Diagnostic;
use crate::commands::Subject;
use crate::commands::expected::Expectations;
use crate::exec::{Run, initial_values};
use crate::explore::{Dependence, Schedule, control_graph};
use crate::logic::{Op, Set, Term, number};
use crate::outcome::{Code, Finding, PathListing, Severity, TestCase, TestPath, Verdict};
use crate::paths::{Coverage, Goal, Guard, LoopSteps, Paths, Target};
use crate::program::{Context, understand};
use crate::prove::Options;
use crate::prove::activity::verify_activity;
use crate::prove::analysis::{Analysis, along};
use crate::prove::loops::linear_invariants;
use crate::prove::runs::Runs;
use crate::prove::task::{Task, with_task};
use crate::sofl::Unusable;
use crate::solver::Prover;
use crate::symbolic::{ControlGraph, Loops, Summary, Walker};
use crate::system::{Net, Outline, TransitionId};
use crate::witness::shrink::smallest;

#[derive(Clone, Copy)]
pub struct TestPlan {
    pub coverage: Coverage,
    /// The most passes of a loop that the data do not bound.
    pub passes: usize,
    /// Whether to add a case on each boundary of each path.
    pub boundaries: bool,
}

/// The test paths of `subject`: feasible ones if it has a process, else those of the drawing.
pub fn test_paths(
    context: Context,
    subject: Subject,
    plan: TestPlan,
    options: &Options,
) -> Result<PathListing, Vec<Diagnostic>> {
    let activity = subject.activity;
    if plan.coverage == Coverage::Mcdc && context.specification.is_none() {
        return Err(Diagnostic::new(
            "`--coverage mcdc` chooses inputs, so it needs a specification",
        )
        .help("give it after the diagram; `draft` writes one")
        .into());
    }
    let drawn = |net: &Net| {
        // The drawing alone has no values for conditions.
        let coverage =
            if plan.coverage == Coverage::Mcdc { Coverage::Branch } else { plan.coverage };
        Paths::new(activity, &net.skeleton).expanded(
            activity,
            net,
            coverage,
            options.max_paths,
            plan.passes,
        )
    };
    let net = match understand(context, activity, subject.process()) {
        Ok(program) => Net::of(&program),
        Err(refusals) => {
            let mut findings = refusals.reasons()?;
            findings.retain(|finding| finding.severity == Severity::Unknown);
            let outline = Outline::of(&refusals);
            // Without a meaning, no inputs can be found for a path.
            let listing = match subject.contract {
                None => drawn(outline.as_drawn()),
                Some(_) => Paths::new(activity, refusals.skeleton()).listing(
                    activity,
                    outline.as_drawn(),
                    plan.coverage,
                ),
            };
            return Ok(PathListing {
                findings,
                process: subject.process().map(|own| own.name.clone()),
                ..listing
            });
        }
    };
    let Some((entry, process)) = subject.contract else { return Ok(drawn(&net)) };
    let results = process.variables.iter().filter(|own| own.is_result());
    let results = results.map(|own| (own.name.clone(), own.ty.clone())).collect();
    let listing = with_task(&net, activity, entry, options, |task, prover, _| {
        let (runs, samples) = Default::default();
        CaseFinder { task, prover, runs, samples, expectations: Expectations::of(task) }
            .test_paths(plan)
    })?;
    Ok(PathListing { process: Some(process.name.clone()), results, ..listing })
}

/// The test cases of `subject`, with the verdict on its diagram: cases alone may miss a fault.
pub fn test_cases(
    context: Context,
    subject: Subject,
    plan: TestPlan,
    options: &Options,
) -> Result<PathListing, Vec<Diagnostic>> {
    let mut listing = test_paths(context, subject, plan, options)?;
    let Some((entry, process)) = subject.contract else { return Ok(listing) };
    if let Err(Unusable::Unsupported(reasons)) = entry.with_postcondition() {
        let finding = |reason| Finding::from_diagnostic(Code::Unsupported, reason);
        listing.findings.extend(reasons.iter().map(finding));
    }
    let mut cases = listing.tests.iter().filter_map(|test| test.case.as_ref());
    // A case of a use case may fail under only one reading of it.
    let fails = cases.any(|case| case.fault.is_some() && !case.rests_on_prose);
    listing.verdict = Some(if fails && subject.activity.use_case.is_none() {
        Verdict::Violated
    } else if listing.findings.iter().any(|finding| finding.code == Code::Unsupported) {
        Verdict::Unknown
    } else {
        let options = Options { only_verdict: true, ..options.clone() };
        let (outcome, _) = verify_activity(context, subject.activity, entry, process, &options)?;
        listing.findings.retain(|finding| finding.code == Code::Limit);
        let reasons = outcome.findings.into_iter().filter(|f| f.severity != Severity::Warning);
        listing.findings.extend(reasons);
        outcome.verdict
    });
    Ok(listing)
}

/// The summaries in which runs are looked for, from the shallowest.
struct Depths<'g> {
    analysis: Analysis<'g>,
    unrolled: Vec<(usize, Summary<'g>)>,
    cut: Summary<'g>,
}

struct CaseFinder<'a> {
    task: Task<'a>,
    prover: &'a mut Prover,
    runs: Runs,
    samples: OnceCell<Vec<Run>>,
    expectations: Expectations,
}

impl CaseFinder<'_> {
    fn test_paths(&mut self, plan: TestPlan) -> PathListing {
        let (net, paths) = (self.task.net, self.task.paths);
        let mut listing = paths.listing(self.task.activity, net, plan.coverage);
        let graph = control_graph(
            &mut Dependence::new(net),
            Schedule::LoopsInTurn,
            2_000 + 3 * net.transitions.len(),
            self.prover,
        );
        let mut targets =
            paths.targets(self.task.activity, net, plan.coverage, self.task.options.max_paths);
        let Ok(graph) = &graph else {
            let message = format!(
                "the parallel branches of `{}` have too many orders to choose inputs for",
                net.name
            );
            listing.findings.push(
                Finding::new(Code::Limit, message).help("run `paths` without the specification"),
            );
            listing.coverage.close(&targets, &Set::default(), paths, plan.coverage);
            return listing;
        };
        let guards = if plan.coverage == Coverage::Mcdc { Guard::all(net) } else { Vec::new() };
        let depths = self.depths(graph, plan, &guards);
        for of_loop in paths.loops(net) {
            let most = self.most_repeats(&depths, &of_loop);
            targets.extend(of_loop.targets(most.unwrap_or(of_loop.repeats(plan.passes))));
        }
        let (mut covered, (pairs, mut runs)) = (Set::default(), self.pairs(&depths, &guards));
        for run in &runs {
            let mut newly = paths.covered(net, &targets, &run.steps, run.has_finished());
            newly.retain(|&at| covered.insert(at));
            listing.tests.push(self.test_case(&targets, &newly, run));
        }
        for pair in &pairs {
            for (&at, truth) in pair.tests.iter().flatten().zip([true, false]) {
                let covers = listing.tests.get_mut(at).map(|test| &mut test.covers);
                covers.into_iter().for_each(|own| own.push(format!("{} {truth}", pair.id)));
            }
        }
        listing.coverage.pairs = pairs;
        for (at, target) in targets.iter().enumerate() {
            if covered.contains(&at) {
                continue;
            }
            let found = if listing.tests.len() < self.task.options.max_paths {
                self.run_towards(&depths, target, plan.boundaries)
            } else {
                Err("`--max-paths` was reached".to_owned())
            };
            let (run, boundaries) = match found {
                Ok(found) => found,
                Err(reason) => {
                    listing.coverage.miss(at, target, &reason);
                    continue;
                }
            };
            let newly: Vec<usize> = paths
                .covered(net, &targets, &run.steps, run.has_finished())
                .into_iter()
                .filter(|&at| covered.insert(at))
                .collect();
            listing.tests.push(self.test_case(&targets, &newly, &run));
            let own = runs.len();
            runs.push(run);
            for Boundary { name, run } in boundaries {
                let at = run.map_or(own, |run| {
                    let is_same =
                        |own: &Run| own.initial == run.initial && own.witness == run.witness;
                    runs.iter().position(is_same).unwrap_or_else(|| {
                        listing.tests.push(self.test_case(&targets, &[], &run));
                        runs.push(run);
                        runs.len() - 1
                    })
                });
                if let Some(test) = listing.tests.get_mut(at) {
                    test.covers.push(name);
                }
            }
        }
        listing.coverage.close(&targets, &covered, paths, plan.coverage);
        listing
    }

    fn depths<'g>(
        &mut self,
        graph: &'g ControlGraph,
        plan: TestPlan,
        guards: &[Guard],
    ) -> Depths<'g>
    where
        Self: 'g,
    {
        let net = self.task.net;
        let (watched, symbols) = (pairs::watched(guards), self.task.symbols);
        let summarise =
            |loops| Walker::new(net, graph, loops, symbols).watching(&watched).summarise();
        let mut unrolled = Vec::new();
        let most = self.task.options.unroll.max(plan.passes + 1);
        for passes in [2, plan.passes + 1, 25, most]
            .into_iter()
            .filter(|&passes| passes <= most)
            .collect::<std::collections::BTreeSet<_>>()
        {
            let summary = summarise(Loops::Unrolled(passes));
            let is_last = summary.beyond.is_empty() || summary.visits.len() > 1_500;
            if summary.truncated && !unrolled.is_empty() {
                break;
            }
            unrolled.push((passes, summary));
            if is_last {
                break;
            }
        }
        let invariants = if graph.has_loops() {
            linear_invariants(self.task, self.prover, graph)
        } else {
            Default::default()
        };
        let analysis =
            Analysis { net, graph, invariants, is_safe: false, always_ends: false, loose: false };
        Depths { analysis, unrolled, cut: summarise(Loops::Cut) }
    }

    /// How often a run goes back in `of_loop` at most, if the data bound that within the unrolling.
    fn most_repeats(&mut self, depths: &Depths, of_loop: &LoopSteps) -> Option<usize> {
        let is_complete = |(_, summary): &&(usize, Summary)| {
            self.prover.probe(&Term::or(summary.beyond.iter().cloned())).is_never()
        };
        let (passes, summary) = depths.unrolled.iter().find(is_complete)?;
        let at_least =
            |least: usize| summary.ends().both(&repeats(summary, of_loop, Op::Ge, least));
        let counts: Vec<usize> = (0..=*passes).collect();
        counts
            .partition_point(|&least| !self.prover.probe(&at_least(least)).is_never())
            .checked_sub(1)
    }

    /// A run that meets `target`, with others along the same steps that lie on boundaries.
    fn run_towards(
        &mut self,
        depths: &Depths,
        target: &Target,
        with_boundaries: bool,
    ) -> Result<(Run, Vec<Boundary>), String> {
        let Task { net, paths, .. } = self.task;
        let meets = |run: &Run| {
            let only = std::slice::from_ref(target);
            !paths.covered(net, only, &run.steps, run.has_finished()).is_empty()
        };
        let mut tried = 0;
        // The formula of one path is much smaller than that of all.
        let own = match &target.goal {
            Goal::Path(path) if !depths.analysis.graph.has_loops() => {
                Some([(0, along(self.task, &depths.analysis, path, Loops::Cut).0)])
            }
            _ => None,
        };
        let unrolled = own.as_ref().map_or(depths.unrolled.as_slice(), |own| own);
        for (passes, summary) in unrolled {
            let wanted = self.condition(&depths.analysis, summary, &target.goal);
            // A run that ends well is best, but one that fails on the way still covers the target.
            for condition in
                [Term::and([wanted.clone(), summary.ends(), summary.safe.clone()]), wanted.clone()]
            {
                if condition == wanted && unrolled.last().is_some_and(|(last, _)| last != passes) {
                    continue;
                }
                let (task, is_repeat) = (self.task, matches!(target.goal, Goal::Repeats(..)));
                let fits = |run: &Run| meets(run) && samples::is_usable(task, run);
                if let Some(way) = self.way(summary, &condition, fits) {
                    let boundaries = match with_boundaries && !is_repeat {
                        true => self.boundary_runs(summary, &condition, &way),
                        false => Vec::new(),
                    };
                    return Ok((way.run, boundaries));
                }
            }
            if self
                .prover
                .probe(&Term::or(summary.beyond.iter().cloned().chain([wanted])))
                .is_never()
            {
                return Err("no valid input leads there".to_owned());
            }
            tried = *passes;
        }
        let too_deep = format!("no run was found with at most {tried} passes of each loop");
        if matches!(target.goal, Goal::Repeats(..)) {
            return Err(too_deep);
        }
        let wanted = self
            .condition(&depths.analysis, &depths.cut, &target.goal)
            .both(&depths.analysis.facts(&depths.cut));
        let answer = self.prover.probe(&wanted);
        if answer.is_never() {
            return Err("no valid input leads there".to_owned());
        }
        let model = answer
            .example()
            .map(|model| smallest(self.prover, &wanted, &self.task.contract.inputs, model));
        let run = model
            .and_then(|model| self.runs.replay(self.task, &depths.cut, &model))
            .filter(|run| meets(run) && run.has_finished());
        let run = run.or_else(|| self.sample(meets));
        run.map(|run| (run, Vec::new())).ok_or(if depths.analysis.graph.has_loops() {
            too_deep
        } else {
            "Z3 found no rational input for it".to_owned()
        })
    }

    fn condition(&self, analysis: &Analysis, summary: &Summary, goal: &Goal) -> Term {
        match goal {
            Goal::Step(any) => Term::or(taken(summary, any)),
            Goal::Repeats(of_loop, each) => {
                summary.ends().both(&repeats(summary, of_loop, Op::Eq, *each))
            }
            Goal::Path(path) => {
                let links = path.links.iter().copied().collect();
                let strays = summary.visits.iter().filter(|visit| {
                    !visit
                        .passing
                        .steps()
                        .all(|step| self.task.paths.allows(analysis.net, &links, step))
                });
                let last = path.links.last().map(|&link| {
                    Term::or(taken(summary, &crate::paths::steps_onto(analysis.net, &[link])))
                });
                Term::and(
                    strays.map(|visit| visit.taken.negated()).chain(last).chain([summary.ends()]),
                )
            }
        }
    }

    fn test_case(&mut self, targets: &[Target], newly: &[usize], run: &Run) -> TestPath {
        let (net, contract) = (self.task.net, self.task.contract);
        let fault = run.faults().first().map(|fault| match run.has_finished() {
            true => format!("{}: it ends with {}", fault.code.name(), run.trace(net, 0).last),
            false => fault.code.name().to_owned(),
        });
        let case = TestCase {
            inputs: initial_values(&net.process, &run.initial),
            witness: run.witness.clone(),
            scenarios: contract
                .scenarios_of(&run.initial)
                .into_iter()
                .map(|s| s.id.clone())
                .collect(),
            expected: self.expectations.get(self.task, run, self.prover),
            fault,
            rests_on_prose: run.doubt.is_some(),
        };
        TestPath {
            case: Some(case),
            ..self.task.paths.test_path(net, targets, newly, &run.steps, run.has_finished())
        }
    }
}

/// For each time that one of `steps` may be made, the condition that it is.
fn taken(summary: &Summary, steps: &[TransitionId]) -> Vec<Term> {
    let each = summary.visits.iter().flat_map(|visit| {
        visit.passing.steps().filter(|step| steps.contains(step)).map(|_| visit.taken.clone())
    });
    each.collect()
}

/// That the loop is entered, and that its repeats compare so with `each` for every entry.
fn repeats(summary: &Summary, of_loop: &LoopSteps, op: Op, each: usize) -> Term {
    let count = |steps| {
        taken(summary, steps).iter().fold(Term::int(0), |sum, made| {
            Term::binary(Op::Add, &sum, &made.choose(&Term::int(1), &Term::int(0)))
        })
    };
    let entries = if of_loop.entering.is_empty() { Term::int(1) } else { count(&of_loop.entering) };
    let wanted = Term::binary(Op::Mul, &Term::number(number(each)), &entries);
    Term::binary(Op::Ge, &entries, &Term::int(1)).both(&Term::binary(
        op,
        &count(&of_loop.repeating),
        &wanted,
    ))
}
