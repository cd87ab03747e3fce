//! Random testing, on inputs that really satisfy a test condition.

use std::collections::BTreeSet;

use num_traits::{Signed, ToPrimitive};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::base::limits::RUN_STEPS;
use crate::exec::{Ending, Run};
use crate::logic::{Evaluator, Op, Set, State, TOO_DEEP, Term, Type, Value, work_done};
use crate::outcome::Sampling;
use crate::prove::session::{Reason, Session, Status};
use crate::prove::unsampled::Visited;
use crate::witness::generator::Generator;

/// Inputs to aim at, and those found so far.
struct Target {
    condition: Term,
    found: Vec<State>,
    misses: usize,
    solver_calls: usize,
}

pub struct Sampled {
    pub summary: Sampling,
    /// What a failing run showed, if there was one.
    pub failure: Option<Status>,
    /// The scenarios, paths and guards for which no run was completed.
    pub unreached: Vec<String>,
}

const MOST_MISSES: usize = 30;
const STEPS: usize = 2_000_000;
const STEPS_PER_RUN: usize = 20_000;

impl Session<'_> {
    /// Random samples, and then one for each path and guard that those missed.
    pub fn sample(&mut self, samples: usize, narrow: &[Term]) -> Sampled {
        let mut visited = Visited::default();
        let mut sampled = self.sample_randomly(samples, narrow, &mut visited);
        if sampled.failure.is_some()
            || sampled.summary.samples == 0
            || !sampled.unreached.is_empty()
        {
            return sampled;
        }
        let (net, most) = (self.net, crate::base::limits::CONTROL_STATES);
        let dependence = &mut crate::explore::Dependence::new(net);
        let graph = crate::explore::ControlGraph::new(
            dependence,
            crate::explore::Schedule::Reduced,
            most,
            self.prover,
        );
        let analysis = graph.as_ref().ok().map(|graph| crate::prove::activity::Analysis {
            net,
            graph,
            invariants: Default::default(),
            is_safe: false,
            always_ends: false,
            loose: false,
        });
        match self.unsampled(analysis.as_ref(), &mut visited) {
            Ok(missed) => sampled.unreached = missed,
            Err(status) => sampled.failure = Some(status),
        }
        sampled.summary.samples += visited.aimed;
        sampled.summary.paths = visited.first_paths(self.options.max_paths);
        sampled
    }

    /// Runs up to `samples` different samples, from each scenario and each of the `narrow` conditions.
    pub fn sample_randomly(
        &mut self,
        samples: usize,
        narrow: &[Term],
        visited: &mut Visited,
    ) -> Sampled {
        let (process, contract) = (&self.net.process, self.contract);
        let valid = process.valid_inputs();
        let aims = contract
            .scenarios
            .iter()
            .map(|scenario| scenario.guard.clone())
            .chain([Term::bool(true), contract.covered().negated()]);
        let aims = aims.chain(narrow.iter().cloned()).filter(|aim| !aim.is(false));
        let mut targets: Vec<Target> = aims
            .map(|aim| Target {
                condition: valid.both(&aim),
                found: Vec::new(),
                misses: 0,
                solver_calls: 0,
            })
            .collect();
        let (mut generator, mut seen, mut failure) = (self.generator(), Set::default(), None);
        generator.large_left = 10 * samples;
        let mut reached = Set::default();
        let (mut steps, mut repeats, mut doubts) = (0, 0, 0);
        let most_steps =
            (STEPS as f64 * self.options.effort * (samples as f64 / 1e4).max(0.2)) as usize;
        while !targets.is_empty() && seen.len() < samples && steps < most_steps && repeats < 500 {
            for target in &mut targets {
                let work = work_done();
                let Some(initial) = self
                    .draw(target, &mut generator)
                    .filter(|_| seen.len() < samples && steps < most_steps)
                else {
                    continue;
                };
                let run = crate::exec::run(
                    self.net,
                    &initial,
                    &mut generator,
                    STEPS_PER_RUN.max(20 * self.net.transitions.len()),
                );
                steps += (run.steps.len() + 10).max(work_done().wrapping_sub(work) / 20);
                if run.passes() {
                    reached.extend(contract.applying(&initial));
                    visited.add(self.net, self.paths, &run);
                    let is_new = seen.insert((
                        initial.into_iter().collect::<Vec<_>>(),
                        run.witness.choices,
                        run.witness.inputs,
                    ));
                    repeats = if is_new { 0 } else { repeats + 1 };
                } else if is_bottomless(&run) {
                    failure = failure.or(Some(Status::Open(Reason::Abandoned(TOO_DEEP))));
                    steps = most_steps;
                } else if let Some(status) = self.record(run) {
                    failure = Some(failure.map_or(status, |earlier| status.and(earlier)));
                    repeats += 20;
                    doubts += 1;
                } else {
                    generator.moderate();
                    repeats += 1;
                }
            }
            if matches!(failure, Some(Status::Refuted)) || doubts > 500 {
                break;
            }
            targets.retain(|target| target.misses < MOST_MISSES);
        }
        let ids = |is_reached| {
            contract
                .scenarios
                .iter()
                .enumerate()
                .filter(|(at, _)| reached.contains(at) == is_reached)
                .map(|(_, s)| s.id.clone())
                .collect()
        };
        let summary = Sampling {
            samples: seen.len(),
            seed: self.options.seed,
            paths: visited.first_paths(self.options.max_paths),
            scenarios: ids(true),
        };
        Sampled { summary, failure, unreached: ids(false) }
    }

    /// A path that fails when all numbers are far to one side. Among very many paths, Z3 is slow to come upon those.
    pub fn failing_corner(&mut self) -> Option<crate::paths::Path> {
        let numbers = || self.contract.inputs.iter().filter(|var| var.ty().is_numeric());
        let corners = [(Op::Ge, 1 << 20), (Op::Le, -1 << 20)].map(|(op, far)| {
            Term::and(numbers().map(|var| Term::binary(op, var.term(), &Term::int(far))))
        });
        corners.iter().filter(|_| self.options.solver != crate::prove::Method::Random).find_map(
            |corner| {
                let run = self.run(
                    &self.contract.examples.satisfying(corner)?,
                    &mut crate::exec::Script::default(),
                    0,
                );
                self.paths
                    .followed_by(self.net, &run.steps)
                    .filter(|_| run.has_finished() && !run.passes())
            },
        )
    }

    /// Runs with the inputs just past each constant, which is where a fault deep in a loop shows.
    pub fn sweep_constants(&mut self) -> Option<Status> {
        let (process, mut generator) = (&self.net.process, self.generator());
        let vars: Vec<_> =
            process.initial().map(|(variable, var)| (var.clone(), variable.ty.clone())).collect();
        let constants =
            generator.constants.iter().filter_map(|constant| constant.abs().ceil().to_usize());
        let constants: BTreeSet<usize> =
            constants.filter(|constant| (8..=RUN_STEPS / 10).contains(constant)).collect();
        let valid = process.valid_inputs();
        for size in
            constants.into_iter().take(10).flat_map(|constant| [constant + 2, 2 * constant + 1])
        {
            let value = |ty: &Type| {
                Some(Value::int(size))
                    .filter(|value| ty.contains(value))
                    .unwrap_or_else(|| ty.simplest())
            };
            let near = vars.iter().map(|(var, ty)| (var.clone(), value(ty))).collect();
            let Some(initial) = generator.repaired(&vars, &valid, near) else { continue };
            let run = self.run(
                &initial,
                &mut generator,
                size.saturating_mul(self.net.transitions.len()).min(RUN_STEPS / 2),
            );
            if let Some(status) = self.record(run) {
                return Some(status);
            } else if vars.iter().all(|(_, ty)| !ty.is_numeric()) {
                break;
            }
        }
        None
    }

    fn draw(&mut self, target: &mut Target, generator: &mut Generator) -> Option<State> {
        let process = &self.net.process;
        let near = target.found.choose(&mut generator.random).filter(|_| target.misses % 2 == 1);
        let mut drawn = generator.initial(process, &target.condition, near);
        // What is too narrow to solve one variable at a time, Z3 may still find, near a random point.
        if drawn.is_none() && target.misses >= 3 && target.solver_calls < 100 {
            let mut pinned = Vec::new();
            for (variable, var) in process.initial().filter(|_| target.solver_calls > 0) {
                if generator.random.random_bool(0.4) {
                    pinned.push(var.term().equals(&Term::value(generator.value(&variable.ty))));
                }
            }
            let answer = self.prover.probe(&target.condition.both(&Term::and(pinned)));
            target.solver_calls +=
                if matches!(answer, crate::solver::Answer::GaveUp) { 50 } else { 1 };
            if answer.is_never() && target.solver_calls == 1 {
                target.misses = MOST_MISSES;
            }
            drawn = answer.example().and_then(|model| model.state(&self.contract.inputs));
            drawn = drawn.filter(|state| Evaluator::new(state).holds(&target.condition));
        }
        target.misses = if drawn.is_some() { 0 } else { target.misses + 1 };
        if target.found.len() < 200 {
            target.found.extend(drawn.clone());
        }
        drawn
    }
}

/// Whether small inputs led to a recursion past the limit. To pass over those would hide a function that never ends.
fn is_bottomless(run: &Run) -> bool {
    let mut numbers =
        run.initial.values().flat_map(Value::descendants).filter_map(Value::as_number);
    matches!(run.ending, Ending::Abandoned(TOO_DEEP))
        && numbers.all(|value| value.abs() <= crate::logic::number(100))
}
