//! Random testing, on inputs that really satisfy a test condition.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigUint;
use num_traits::{Signed, ToPrimitive};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::base::limits::RUN_STEPS;
use crate::exec::{Ending, Run};
use crate::logic::{Evaluator, Op, Set, State, TOO_DEEP, Term, Type, Value, work_done};
use crate::outcome::Sampling;
use crate::paths::Paths;
use crate::prove::runs::Runs;
use crate::prove::status::{Reason, Status};
use crate::prove::task::Task;
use crate::solver::Prover;
use crate::system::{Net, TransitionId};
use crate::witness::generator::Generator;

/// Inputs to aim at, and those found so far.
struct InputClass {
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
    pub visited: Visited,
}

/// Where the samples that passed have been.
#[derive(Default)]
pub struct Visited {
    pub paths: BTreeMap<BigUint, String>,
    pub steps: Set<TransitionId>,
    /// How many samples the solver added.
    pub aimed: usize,
}

impl Visited {
    pub fn add(&mut self, net: &Net, paths: &Paths, run: &Run) {
        self.steps
            .extend(run.steps.iter().filter(|&&step| net.transitions[step].branch().is_some()));
        if let Some(path) = paths.followed_by(net, &run.steps) {
            self.paths.entry(path.rank.clone()).or_insert_with(|| path.id());
        }
    }

    pub fn first_paths(&self, most: usize) -> Vec<String> {
        self.paths.values().take(most).cloned().collect()
    }
}

const MOST_MISSES: usize = 30;
const STEPS: usize = 2_000_000;
const STEPS_PER_RUN: usize = 20_000;

/// Runs up to `samples` different samples, from each scenario and each of the `narrow` conditions.
pub fn sample_randomly(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    samples: usize,
    narrow: &[Term],
) -> Sampled {
    let (process, contract) = (&task.net.process, task.contract);
    let valid = process.valid_inputs();
    let aims = contract
        .scenarios
        .iter()
        .map(|scenario| scenario.guard.clone())
        .chain([Term::bool(true), contract.covered().negated()]);
    let aims = aims.chain(narrow.iter().cloned()).filter(|aim| !aim.is(false));
    let mut classes: Vec<InputClass> = aims
        .map(|aim| InputClass {
            condition: valid.both(&aim),
            found: Vec::new(),
            misses: 0,
            solver_calls: 0,
        })
        .collect();
    let (mut generator, mut seen, mut failure) = (task.generator(), Set::default(), None);
    generator.values.large_left = 10 * samples;
    let (mut reached, mut visited) = (Set::default(), Visited::default());
    let (mut steps, mut repeats, mut doubts) = (0, 0, 0);
    let most_steps =
        (STEPS as f64 * task.options.effort * (samples as f64 / 1e4).max(0.2)) as usize;
    while !classes.is_empty() && seen.len() < samples && steps < most_steps && repeats < 500 {
        for class in &mut classes {
            let work = work_done();
            let Some(initial) = draw(task, prover, class, &mut generator)
                .filter(|_| seen.len() < samples && steps < most_steps)
            else {
                continue;
            };
            let run = crate::exec::run(
                task.net,
                &initial,
                &mut generator,
                STEPS_PER_RUN.max(20 * task.net.transitions.len()),
            );
            steps += (run.steps.len() + 10).max(work_done().wrapping_sub(work) / 20);
            if run.passes() {
                reached.extend(contract.applying(&initial));
                visited.add(task.net, task.paths, &run);
                let is_new = seen.insert((
                    initial.into_iter().collect::<Vec<_>>(),
                    run.witness.choices,
                    run.witness.inputs,
                ));
                repeats = if is_new { 0 } else { repeats + 1 };
            } else if is_bottomless(&run) {
                failure = failure.or(Some(Status::Open(Reason::Abandoned(TOO_DEEP))));
                steps = most_steps;
            } else if let Some(status) = runs.record(task, run) {
                failure = Some(failure.map_or(status, |earlier| status.and(earlier)));
                repeats += 20;
                doubts += 1;
            } else {
                generator.values.moderate();
                repeats += 1;
            }
        }
        if matches!(failure, Some(Status::Refuted)) || doubts > 500 {
            break;
        }
        classes.retain(|class| class.misses < MOST_MISSES);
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
        seed: task.options.seed,
        paths: visited.first_paths(task.options.max_paths),
        scenarios: ids(true),
    };
    Sampled { summary, failure, unreached: ids(false), visited }
}

/// A path that fails when all numbers are far to one side. Among very many paths, Z3 is slow to come upon those.
pub fn failing_corner(task: Task, runs: &mut Runs) -> Option<crate::paths::Path> {
    let numbers = || task.contract.inputs.iter().filter(|var| var.ty().is_numeric());
    let corners = [(Op::Ge, 1 << 20), (Op::Le, -1 << 20)].map(|(op, far)| {
        Term::and(numbers().map(|var| Term::binary(op, var.term(), &Term::int(far))))
    });
    corners.iter().filter(|_| task.options.solver != crate::prove::Method::Random).find_map(
        |corner| {
            let run = runs.run(
                task,
                &task.contract.examples.satisfying(corner)?,
                &mut crate::exec::Script::default(),
                0,
            );
            task.paths
                .followed_by(task.net, &run.steps)
                .filter(|_| run.has_finished() && !run.passes())
        },
    )
}

/// Runs with the inputs just past each constant, which is where a fault deep in a loop shows.
pub fn sweep_constants(task: Task, runs: &mut Runs) -> Option<Status> {
    let (process, mut generator) = (&task.net.process, task.generator());
    let vars: Vec<_> =
        process.initial().map(|(variable, var)| (var.clone(), variable.ty.clone())).collect();
    let constants =
        generator.values.constants.iter().filter_map(|constant| constant.abs().ceil().to_usize());
    let constants: BTreeSet<usize> =
        constants.filter(|constant| (8..=RUN_STEPS / 10).contains(constant)).collect();
    let valid = process.valid_inputs();
    for size in constants.into_iter().take(10).flat_map(|constant| [constant + 2, 2 * constant + 1])
    {
        let value = |ty: &Type| {
            Some(Value::int(size))
                .filter(|value| ty.contains(value))
                .unwrap_or_else(|| ty.simplest())
        };
        let near = vars.iter().map(|(var, ty)| (var.clone(), value(ty))).collect();
        let Some(initial) = generator.repaired(&vars, &valid, near) else { continue };
        let run = runs.run(
            task,
            &initial,
            &mut generator,
            size.saturating_mul(task.net.transitions.len()).min(RUN_STEPS / 2),
        );
        if let Some(status) = runs.record(task, run) {
            return Some(status);
        } else if vars.iter().all(|(_, ty)| !ty.is_numeric()) {
            break;
        }
    }
    None
}

fn draw(
    task: Task,
    prover: &mut Prover,
    class: &mut InputClass,
    generator: &mut Generator,
) -> Option<State> {
    let process = &task.net.process;
    let near = class.found.choose(&mut generator.values.random).filter(|_| class.misses % 2 == 1);
    let mut drawn = generator.initial(process, &class.condition, near);
    // What is too narrow to solve one variable at a time, Z3 may still find, near a random point.
    if drawn.is_none() && class.misses >= 3 && class.solver_calls < 100 {
        let mut pinned = Vec::new();
        for (variable, var) in process.initial().filter(|_| class.solver_calls > 0) {
            if generator.values.random.random_bool(0.4) {
                pinned.push(var.term().equals(&Term::value(generator.values.value(&variable.ty))));
            }
        }
        let answer = prover.probe(&class.condition.both(&Term::and(pinned)));
        class.solver_calls += if matches!(answer, crate::solver::Answer::GaveUp) { 50 } else { 1 };
        if answer.is_never() && class.solver_calls == 1 {
            class.misses = MOST_MISSES;
        }
        drawn = answer.example().and_then(|model| model.state(&task.contract.inputs));
        drawn = drawn.filter(|state| Evaluator::new(state).holds(&class.condition));
    }
    class.misses = if drawn.is_some() { 0 } else { class.misses + 1 };
    if class.found.len() < 200 {
        class.found.extend(drawn.clone());
    }
    drawn
}

/// Whether small inputs led to a recursion past the limit. To pass over those would hide a function that never ends.
fn is_bottomless(run: &Run) -> bool {
    let mut numbers =
        run.initial.values().flat_map(Value::descendants).filter_map(Value::as_number);
    matches!(run.ending, Ending::Abandoned(TOO_DEEP))
        && numbers.all(|value| value.abs() <= crate::logic::number(100))
}
