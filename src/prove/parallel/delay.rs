//! Looking for a race with the interpreter. Most show on small inputs, in a run in which one branch
//! hurries to some step, and is held up there while the others go on.

use std::collections::VecDeque;

use crate::base::{Table, closure};
use crate::exec::{Chooser, Request, Run};
use crate::logic::{Evaluator, Number, State, Type, Value, number};
use crate::prove::runs::Runs;
use crate::prove::task::Task;
use crate::solver::Prover;
use crate::system::{Net, StepOrder, TransitionId};
use crate::witness::generator::Generator;

/// What the fresh inputs of a run are like.
#[derive(Clone, Copy, PartialEq)]
enum Inputs {
    AboveAll,
    BelowAll,
    Mixed,
}

/// The size of the initial numbers, the fresh inputs, and whether the step only waits for one rival.
const STYLES: [[(i64, Inputs, bool); 2]; 3] = [
    [(1, Inputs::AboveAll, false), (2, Inputs::BelowAll, false)],
    [(2, Inputs::AboveAll, true), (1, Inputs::Mixed, true)],
    [(3, Inputs::Mixed, false), (0, Inputs::Mixed, false)],
];

/// Holds up each of `steps` in turn, and then tries random orders, until a run fails.
pub(super) fn delay_each(task: Task, prover: &mut Prover, runs: &mut Runs, steps: &[TransitionId]) {
    /// What a step of the interpreter takes, in microseconds.
    const COST: usize = 3;
    const RANDOM_RUNS: usize = 40;
    if steps.is_empty() {
        return;
    }
    let (net, generator) = (task.net, &mut task.generator());
    let order = StepOrder::of(net);
    let each = STYLES.map(|styles| {
        steps.iter().flat_map(|&own| styles.map(|style| (Some(own), style))).collect()
    });
    let random: Vec<_> =
        (0..RANDOM_RUNS).map(|at| (None, (at as i64 % 4, Inputs::Mixed, false))).collect();
    for round in each.into_iter().chain([random]) {
        let mut steps_left = 3_000 + 12 * net.transitions.len();
        for (step, (size, inputs, is_brief)) in round {
            let Some(initial) = small_input(net, size, generator) else { continue };
            let plan = step.map(|step| Plan::new(net, &order, step, inputs, is_brief));
            let run = match &plan {
                Some(plan) => plan.perform(&initial, &[], generator),
                None => crate::exec::run(net, &initial, generator, longest(net)),
            };
            prover.charge(COST * run.steps.len());
            steps_left = steps_left.saturating_sub(run.steps.len());
            if surely_fails(&run) {
                let run = match plan {
                    Some(plan) => plan.simplest(run, generator),
                    None => run,
                };
                runs.record(task, run);
                return;
            } else if steps_left == 0 {
                break;
            }
        }
    }
}

/// A valid input whose numbers are `size`, as far as they can be.
fn small_input(net: &Net, size: i64, generator: &mut Generator) -> Option<State> {
    let typed: Vec<_> =
        net.process.initial().map(|(own, var)| (var.clone(), own.ty.clone())).collect();
    let mut value = |ty: &Type| match Value::int(size) {
        small if ty.contains(&small) => small,
        _ => generator.values.value(ty),
    };
    let near = typed.iter().map(|(var, ty)| (var.clone(), value(ty))).collect();
    generator.repaired(&typed, &net.process.valid_inputs(), near)
}

fn longest(net: &Net) -> usize {
    200 + 12 * net.transitions.len()
}

fn surely_fails(run: &Run) -> bool {
    !run.faults().is_empty() && run.doubt.is_none()
}

struct Plan<'n> {
    net: &'n Net,
    order: &'n StepOrder,
    held: TransitionId,
    /// Lower for a step that leads sooner to that one.
    distance: Table<TransitionId, usize>,
    inputs: Inputs,
    is_brief: bool,
}

impl<'n> Plan<'n> {
    fn new(
        net: &'n Net,
        order: &'n StepOrder,
        held: TransitionId,
        inputs: Inputs,
        is_brief: bool,
    ) -> Self {
        let before = closure([held], |step| {
            net.transitions[step].takes.iter().flat_map(|&place| &net.places[place].givers).copied()
        });
        let mut distance = Table::filled(net.transitions.len(), usize::MAX);
        before.into_iter().enumerate().for_each(|(at, step)| distance[step] = at);
        Self { net, order, held, distance, inputs, is_brief }
    }

    /// The first fresh inputs are those of `script`.
    fn perform(&self, initial: &State, script: &[Value], generator: &mut Generator) -> Run {
        let script = script.iter().cloned().collect();
        let mut chooser =
            Delaying { plan: self, phase: Phase::Hurrying, taken: 0, script, generator };
        crate::exec::run(self.net, initial, &mut chooser, longest(self.net))
    }

    /// The same fault, without the passes and the inputs that it does not need.
    fn simplest(&self, mut best: Run, generator: &mut Generator) -> Run {
        const MOST: usize = 64;
        let valid = self.net.process.valid_inputs();
        let mut attempt = |best: &mut Run, initial: State, script: Vec<Value>| {
            if (&initial, &script) != (&best.initial, &best.witness.inputs)
                && Evaluator::new(&initial).holds(&valid)
            {
                let run = self.perform(&initial, &script, generator);
                if surely_fails(&run) {
                    *best = run;
                }
            }
        };
        for (variable, var) in self.net.process.initial().take(MOST) {
            let (mut initial, script) = (best.initial.clone(), best.witness.inputs.clone());
            initial.insert(var.clone(), variable.ty.simplest());
            attempt(&mut best, initial, script);
        }
        for at in (0..best.witness.inputs.len().min(MOST)).rev() {
            let (initial, mut script) = (best.initial.clone(), best.witness.inputs.clone());
            if let Some(value @ Value::Number(_)) = script.get_mut(at) {
                *value = Value::int(0);
                attempt(&mut best, initial, script);
            }
        }
        best
    }
}

enum Phase {
    Hurrying,
    /// For at most so many steps more.
    Holding(usize),
    Over,
}

struct Delaying<'p> {
    plan: &'p Plan<'p>,
    phase: Phase,
    taken: usize,
    script: VecDeque<Value>,
    generator: &'p mut Generator,
}

impl Chooser for Delaying<'_> {
    fn step(&mut self, enabled: &[TransitionId]) -> Option<TransitionId> {
        let Plan { net, order, held, ref distance, is_brief, .. } = *self.plan;
        let (own, long) = (&net.transitions[held], 3 * net.transitions.len());
        self.taken += 1;
        // One branch goes on for as long as it can, but none may spin for ever.
        let turn = self.taken / long;
        let next_of = |steps: &[TransitionId]| match turn {
            0 => steps.iter().copied().min_by_key(|&step| order.rank[step]),
            _ => steps.get(turn % steps.len().max(1)).copied(),
        };
        if matches!(self.phase, Phase::Hurrying) && enabled.contains(&held) {
            self.phase = Phase::Holding(long);
        }
        match self.phase {
            Phase::Hurrying if turn == 0 => {
                enabled.iter().copied().min_by_key(|&step| distance[step])
            }
            Phase::Hurrying | Phase::Over => next_of(enabled),
            Phase::Holding(left) => {
                let (mine, others): (Vec<_>, Vec<_>) =
                    enabled.iter().partition(|&&step| net.transitions[step].takes == own.takes);
                let Some(other) = next_of(&others).filter(|_| left > 0 || mine.is_empty()) else {
                    self.phase = Phase::Over;
                    return mine.iter().find(|&&step| step == held).or(mine.first()).copied();
                };
                let is_enough = is_brief && {
                    let (rival, read) = (&net.transitions[other], own.read());
                    let used: Vec<_> = rival.written().cloned().chain(rival.read()).collect();
                    own.written().any(|var| used.contains(var))
                        || rival.written().any(|var| read.contains(var))
                };
                self.phase = Phase::Holding(if is_enough { 0 } else { left.saturating_sub(1) });
                Some(other)
            }
        }
    }

    fn values(&mut self, request: &Request) -> Option<Vec<Value>> {
        if self.script.len() >= request.vars.len() {
            return Some(self.script.drain(..request.vars.len()).collect());
        }
        let constants = self.generator.values.constants.iter();
        let extreme: Option<Number> = match self.plan.inputs {
            Inputs::AboveAll => constants.max().map(|most| most.ceil() + number(1)),
            Inputs::BelowAll => constants.min().map(|least| least.floor() - number(1)),
            Inputs::Mixed => None,
        };
        match (extreme.map(Value::Number), request.vars) {
            (Some(value), [(_, ty)]) if ty.contains(&value) && request.such_that.is(true) => {
                Some(vec![value])
            }
            _ => self.generator.values(request),
        }
    }
}
