//! Faults that show only after very many passes.

use num_traits::{Signed, ToPrimitive};

use crate::base::limits::LONG_RUN_STEPS;
use crate::exec::{self, Script};
use crate::logic::{Evaluator, Number, OrderedSet, State, Term, Type, Value, Var, number};
use crate::prove::runs::Runs;
use crate::prove::status::Status;
use crate::prove::task::Task;
use crate::solver::Prover;
use crate::symbolic::Summary;
use crate::witness::hurry::Hurry;

/// The steps that all hurried runs may perform, and that one may.
const STEPS: f64 = 3e5;
const STEPS_PER_RUN: usize = 60_000;
/// An input without a limit is taken to be about 2 to this power.
const FAR: u32 = 40;

/// Sends each input far out, and then to where that run did something new.
pub(super) fn search_distant(
    task: Task,
    prover: &mut Prover,
    runs: &mut Runs,
    summary: &Summary,
) -> Option<Status> {
    if !task.options.shortcuts.hurry {
        return None;
    }
    let (process, valid) = (&task.net.process, task.net.process.valid_inputs());
    let start = task.generator().initial(process, &valid, None);
    let start = task.contract.examples.satisfying(&Term::bool(true)).or(start)?;
    let is_whole = |ty: &Type| matches!(ty.base(), Type::Nat | Type::Nat0 | Type::Int);
    let inputs = process.initial().filter(|(variable, _)| is_whole(&variable.ty));
    let inputs: Vec<&Var> = inputs.map(|(_, var)| var).take(6).collect();
    let heads = summary.cuts.iter().map(|cut| cut.marking).collect();
    let steps = (STEPS * task.options.effort) as usize;
    let mut search = Search { hurry: Hurry::new(task.net, heads, steps), valid: &valid };
    // A rate or a step of 0 would hide what the count does.
    let modest = inputs.iter().fold(start, |state, var| search.raised(state, var, 1));
    let mut each = inputs.iter().filter_map(|var| search.along(&modest, var));
    let found = each.next().or_else(|| search.failing(modest.clone()));
    prover.charge(2 * (steps - search.hurry.steps_left));
    let (initial, length) = found?;
    let most = length.to_integer().to_usize().filter(|&own| own < LONG_RUN_STEPS)?;
    let run = exec::run(task.net, &initial, &mut Script::default(), most + 100);
    prover.charge(run.steps.len() / 5);
    runs.record(task, run)
}

struct Search<'a> {
    hurry: Hurry<'a>,
    valid: &'a Term,
}

/// An initial state whose hurried run fails, and the length of the full one.
type Suspect = (State, Number);

impl Search<'_> {
    /// `state` with another value for `var`, if that is valid.
    fn with(&self, state: &State, var: &Var, value: Number) -> Option<State> {
        let mut state = state.clone();
        state.insert(var.clone(), Value::Number(value));
        let is_valid = Evaluator::new(&state).holds(self.valid);
        is_valid.then_some(state)
    }

    /// `state` with `var` as high as strides of up to 2 to the `power` can take it.
    fn raised(&self, mut state: State, var: &Var, power: u32) -> State {
        for stride in (0..=power).rev().map(|own| number(1u64 << own)) {
            let higher = state.get(var).and_then(Value::as_number).map(|own| own + stride);
            state = higher.and_then(|own| self.with(&state, var, own)).unwrap_or(state);
        }
        state
    }

    fn failing(&mut self, state: State) -> Option<Suspect> {
        let run = self.hurry.run(&state, STEPS_PER_RUN);
        run.fails.then_some((state, run.length))
    }

    /// A suspect that differs from `start` in `var`.
    fn along(&mut self, start: &State, var: &Var) -> Option<Suspect> {
        let far = self.raised(start.clone(), var, FAR);
        let [low, high] = [start, &far].map(|own| own.get(var).and_then(Value::as_number).cloned());
        let (low, high, run) = (low?, high?, self.hurry.run(&far, STEPS_PER_RUN));
        if run.fails {
            return Some(self.least(var, low, (far, run.length)));
        }
        // A loop counts up to the input, or down from it.
        let marks = run.landmarks.iter().map(|own| own.abs().floor());
        let marks =
            marks.flat_map(|own| [&high - &own, own]).filter(|own| *own > low && *own < high);
        let marks: OrderedSet<Number> =
            marks.filter(|own| *own > number(8) && *own < number(LONG_RUN_STEPS)).collect();
        let near =
            [0, 1, -1].into_iter().flat_map(|by| marks.iter().map(move |own| own + number(by)));
        let found = near.take(60).find_map(|value| self.failing(self.with(start, var, value)?))?;
        Some(self.least(var, low, found))
    }

    /// Halves the way from `low` to the suspect's value of `var`, for a shorter run that fails.
    fn least(&mut self, var: &Var, mut low: Number, mut best: Suspect) -> Suspect {
        while let Some(high) =
            best.0.get(var).and_then(Value::as_number).filter(|&own| own - &low > number(1))
        {
            // Short runs are the cheap ones, so it looks for the size first.
            let middle =
                ((high + &low) / number(2)).floor().min(low.abs() * number(16) + number(16));
            match self.with(&best.0, var, middle.clone()).and_then(|own| self.failing(own)) {
                Some(shorter) => best = shorter,
                None => low = middle,
            }
        }
        best
    }
}
