//! Runs that skip the passes in which a loop only counts on. They guess; only a full run is a fault.

use num_traits::{Signed, ToPrimitive, Zero};

use crate::exec::{Ending, Machine, Script};
use crate::logic::{Evaluator, Map, Number, Op, Set, State, Term, Value, number};
use crate::program::Statement;
use crate::system::{Marking, Net, TransitionId};

/// How a hurried run went.
#[derive(Default)]
pub struct Hurried {
    pub fails: bool,
    /// The steps of the full run, as far as it came.
    pub length: Number,
    /// The count of passes and the numbers, after each pass that took a new way, the latest first, and at the end.
    pub landmarks: Vec<Number>,
}

/// A run at the head of a loop.
struct Visit {
    state: State,
    /// How many steps and gaps were logged before.
    logged: (usize, usize),
    length: Number,
}

pub struct Hurry<'a> {
    net: &'a Net,
    heads: Set<&'a Marking>,
    /// For each step, the differences at whose change of sign it may go another way.
    gaps: Map<TransitionId, Vec<Term>>,
    /// The steps that may still be performed.
    pub steps_left: usize,
}

fn gaps_in(term: &Term) -> Vec<Term> {
    let minus = |a, b| Term::binary(Op::Sub, a, b);
    let mut all = Vec::new();
    for part in Term::subterms([term]) {
        match (part.as_comparison(), part.as_app()) {
            (Some((_, a, b)), _) if a.ty().is_numeric() => all.push(minus(a, b)),
            (_, Some((Op::Mod, [_, divisor]))) => all.extend([part.clone(), minus(part, divisor)]),
            _ => {}
        }
    }
    all
}

/// By how much each number has grown, if nothing else has changed.
fn growth(from: &State, to: &State) -> Option<Vec<Number>> {
    let of = |(var, new): (_, &Value)| match (from.get(var)?, new) {
        (Value::Number(old), Value::Number(new)) => Some(new - old),
        (old, new) => (old == new).then(Number::zero),
    };
    to.iter().map(of).collect()
}

impl<'a> Hurry<'a> {
    pub fn new(net: &'a Net, heads: Set<&'a Marking>, steps_left: usize) -> Self {
        let of_step = |step: &crate::system::Transition| step.terms().flat_map(gaps_in).collect();
        let gaps = net.transitions.iter().map(|(id, step)| (id, of_step(step))).collect();
        Self { net, heads, gaps, steps_left }
    }

    /// The run from `initial` that takes the first of all choices, with at most `most` steps performed.
    pub fn run(&mut self, initial: &State, most: usize) -> Hurried {
        let (mut machine, mut run) = (Machine::new(self.net, initial), Hurried::default());
        let (mut steps, mut gaps) = (Vec::new(), Vec::new());
        let (mut visits, mut ways) =
            (Map::<Marking, (Number, Vec<Visit>)>::default(), Set::default());
        let (most, mut counted, mut readings) = (most.min(self.steps_left), 0, 0);
        while steps.len() < most && readings < 100 {
            if self.heads.contains(&machine.marking) {
                run.length += number(steps.len() - std::mem::replace(&mut counted, steps.len()));
                let (passes, earlier) = visits.entry(machine.marking.clone()).or_default();
                let way = earlier.last().and_then(|last| steps.get(last.logged.0..));
                if way.is_some_and(|way| ways.len() < 20 && ways.insert(way.to_vec())) {
                    note(&mut run, passes, &machine.state);
                }
                *passes += number(1);
                let visit = |machine: &Machine, run: &Hurried| Visit {
                    state: machine.state.clone(),
                    logged: (steps.len(), gaps.len()),
                    length: run.length.clone(),
                };
                earlier.push(visit(&machine, &run));
                earlier.drain(..earlier.len().saturating_sub(3));
                if let Some((skipped, growth, each)) = skip(earlier, &steps, &gaps) {
                    for (value, growth) in machine.state.values_mut().zip(growth) {
                        if let Value::Number(value) = value {
                            *value += growth * &skipped;
                        }
                    }
                    run.length += each * &skipped;
                    *passes += skipped;
                    *earlier = vec![visit(&machine, &run)];
                }
            }
            let mut evaluator = Evaluator::new(&machine.state);
            let offered = self.net.offered(&machine.marking);
            let terms = offered.iter().filter_map(|step| self.gaps.get(step)).flatten();
            gaps.extend(
                terms.map(|term| {
                    evaluator.value(term).ok().and_then(|own| own.as_number().cloned())
                }),
            );
            drop(evaluator);
            match machine.advance(&mut Script::default()) {
                Ok(step) => {
                    // A witness with millions of inputs would be of no use.
                    let statements = self.net.transitions[step].statements.iter();
                    readings +=
                        statements.filter(|own| matches!(own, Statement::Choose { .. })).count();
                    steps.push(step);
                }
                Err(ending) => {
                    run.fails = matches!(&ending, Ending::Failed(_))
                        || matches!(&ending, Ending::Finished(faults) if !faults.is_empty());
                    break;
                }
            }
            // Numbers that have grown this long will not be seen to count.
            if steps.len() % 64 == 0
                && machine
                    .state
                    .values()
                    .filter_map(Value::as_number)
                    .any(|own| own.numer().bits() + own.denom().bits() > 256)
            {
                break;
            }
        }
        let passes = visits.into_values().map(|(passes, _)| passes).max().unwrap_or_default();
        run.landmarks.reverse();
        note(&mut run, &passes, &machine.state);
        run.length += number(steps.len() - counted);
        self.steps_left -= steps.len();
        run
    }
}

fn note(run: &mut Hurried, passes: &Number, state: &State) {
    run.landmarks.push(passes.clone());
    run.landmarks.extend(state.values().filter_map(Value::as_number).cloned());
}

/// If the last two passes were alike: how many more will be, what each adds, and how long it is.
fn skip(
    visits: &[Visit],
    steps: &[TransitionId],
    gaps: &[Option<Number>],
) -> Option<(Number, Vec<Number>, Number)> {
    let [first, second, third] = visits else { return None };
    if steps.get(first.logged.0..second.logged.0) != steps.get(second.logged.0..) {
        return None;
    }
    let grown = growth(&second.state, &third.state)?;
    if growth(&first.state, &second.state)? != grown {
        return None;
    }
    let pairs = gaps.get(first.logged.1..second.logged.1)?.iter().zip(gaps.get(second.logged.1..)?);
    let closing = |(old, new): (&Option<Number>, &Option<Number>)| {
        let (old, new) = (old.as_ref()?, new.as_ref()?);
        let slope = new - old;
        (!slope.is_zero()).then(|| -new / slope).filter(|passes| !passes.is_negative())
    };
    let skipped = pairs.filter_map(closing).min()?.floor() - number(1);
    (skipped.to_integer().to_i64().is_none_or(|own| own > 0))
        .then(|| (skipped, grown, &third.length - &second.length))
}
