//! Making counterexamples small.

use num_traits::Signed;

use crate::exec::{Chooser, Request, Run, Script, run};
use crate::logic::{Number, Op, OrderedSet, State, Term, Type, Value, Var, number};
use crate::outcome::Witness;
use crate::solver::{Answer, Model, Prover};
use crate::system::{Net, TransitionId};

const MAGNITUDES: [i64; 9] = [0, 1, 2, 5, 10, 100, 1_000, 100_000, 1_000_000_000];

/// A model of `condition` whose `vars` are whole and near 0 where they can be. The solver moves
/// values together, which a replay cannot do when, say, `c = b`.
pub fn smallest(prover: &mut Prover, condition: &Term, vars: &[Var], mut model: Model) -> Model {
    const SINGLY: usize = 10;
    let numbers: Vec<&Var> =
        vars.iter().filter(|var| var.ty().is_numeric() || !var.ty().parts().is_empty()).collect();
    let within = |var: &Var, most: i64| bounded(var.ty(), var.term(), most);
    let all_within = MAGNITUDES
        .iter()
        .skip(1)
        .map(|&most| Term::and(numbers.iter().map(|var| within(var, most))));
    let reals = || numbers.iter().filter(|var| *var.ty() == Type::Real);
    let rounded = [1, 10, 1000].map(|scale| {
        Term::and(
            reals()
                .map(|var| Type::Int.admits(&Term::binary(Op::Mul, &Term::int(scale), var.term()))),
        )
    });
    let singly = numbers
        .iter()
        .take(SINGLY)
        .map(|var| MAGNITUDES.iter().map(|&most| within(var, most)).collect());
    let wishes: Vec<Vec<Term>> =
        [rounded.to_vec(), all_within.collect()].into_iter().chain(singly).collect();
    let (topic, is_plain) =
        (prover.turn_to(None), !condition.has_data() && !crate::solver::is_hard(condition));
    prover.assuming(condition, |prover| {
        // Each wish implies those after it, so the first that is refused ends the search.
        for wish in wishes {
            let mut granted = None;
            for next in wish.into_iter().rev() {
                if model.truth(&next) != Some(true) {
                    match if is_plain { prover.glance(&next) } else { prover.probe(&next) } {
                        Answer::Example(better) => model = better,
                        Answer::Never(_) => break,
                        Answer::GaveUp => return,
                    }
                }
                granted = Some(next);
            }
            granted.inspect(|granted| prover.assume(granted));
        }
    });
    prover.turn_to(topic);
    model
}

/// That each number in `term` is at most `most` from 0.
fn bounded(ty: &Type, term: &Term, most: i64) -> Term {
    match ty.is_numeric() {
        true => Term::binary(Op::Ge, term, &Term::int(-most)).both(&Term::binary(
            Op::Le,
            term,
            &Term::int(most),
        )),
        false => ty.each_part(term, &|ty, part| bounded(ty, part, most)),
    }
}

/// Simpler values than `value`, the simplest first.
fn simpler(value: &Value, ty: &Type) -> Vec<Value> {
    let mut candidates = vec![ty.simplest()];
    if let Value::Number(current) = value {
        let halves =
            std::iter::successors(Some(current.trunc()), |step| Some((step / number(2)).trunc()));
        let nearer = halves
            .take_while(|step| step.is_positive() || step.is_negative())
            .take(64)
            .map(|step| current.trunc() - step);
        let tidy: [Number; 3] =
            [current.trunc(), current.round(), (current * number(10)).round() / number(10)];
        let tidy = tidy.into_iter().filter(|tidy| tidy.denom() < current.denom());
        candidates.extend(
            nearer.chain(tidy).chain(current.is_negative().then(|| -current)).map(Value::Number),
        );
    }
    let (types, parts) = (ty.parts(), value.inner().cloned().collect::<Vec<_>>());
    for at in (0..parts.len().min(40))
        .step_by(types.len().max(1))
        .filter(|_| !matches!(value, Value::Record(..)))
    {
        candidates.push(value.with_parts(
            parts.iter().take(at).chain(parts.iter().skip(at + types.len())).cloned().collect(),
        ));
    }
    for (at, (part, ty)) in parts.iter().zip(types.iter().cycle()).enumerate().take(40) {
        let with = |new: Value| {
            value.with_parts(
                parts
                    .iter()
                    .take(at)
                    .chain([&new])
                    .chain(parts.iter().skip(at + 1))
                    .cloned()
                    .collect(),
            )
        };
        candidates.extend(simpler(part, ty).into_iter().take(12).map(with));
    }
    candidates.retain(|candidate| candidate != value && ty.contains(candidate));
    candidates
}

/// A run with values as small as replays can make them, for which `keeps` still holds.
pub fn shrunk(net: &Net, best: Run, keeps: impl Fn(&Run) -> bool) -> Run {
    shrunk_within(net, best, &|_| true, keeps)
}

/// A script that gives up at the first step that is not allowed.
struct Confined<'a>(Script, &'a dyn Fn(TransitionId) -> bool);

impl Chooser for Confined<'_> {
    fn step(&mut self, enabled: &[TransitionId]) -> Option<TransitionId> {
        self.0.step(enabled).filter(|&step| self.1(step))
    }

    fn values(&mut self, request: &Request) -> Option<Vec<Value>> {
        self.0.values(request)
    }
}

/// As [`shrunk`], where `keeps` holds only of runs whose steps are all `allowed`.
pub fn shrunk_within(
    net: &Net,
    mut best: Run,
    allowed: &dyn Fn(TransitionId) -> bool,
    keeps: impl Fn(&Run) -> bool,
) -> Run {
    let valid = net.process.valid_inputs();
    let mut steps_left = (50 * best.steps.len()).clamp(20_000, 400_000);
    let mut attempt = |best: &Run, initial: State, witness: Witness| {
        steps_left = steps_left.checked_sub(best.steps.len() + 20)?;
        let is_valid = crate::logic::Evaluator::new(&initial).holds(&valid);
        let chooser = &mut Confined(Script::from(&witness), allowed);
        is_valid.then(|| run(net, &initial, chooser, 2 * best.steps.len() + 20)).filter(&keeps)
    };
    for (variable, var) in net.process.initial().chain(net.process.initial()) {
        while let Some(better) = best.initial.get(var).and_then(|value| {
            simpler(value, &variable.ty).into_iter().find_map(|value| {
                let mut initial = best.initial.clone();
                initial.insert(var.clone(), value);
                attempt(&best, initial, best.witness.clone())
            })
        }) {
            best = better;
        }
    }
    // A key and the input that looks it up can only shrink together.
    let has_data = net.process.initial().any(|(_, var)| var.term().has_data());
    let shared: OrderedSet<Value> = best
        .initial
        .values()
        .filter(|_| has_data)
        .flat_map(Value::descendants)
        .take(60)
        .cloned()
        .collect();
    for old in shared
        .iter()
        .filter(|old| matches!(old, Value::Number(_) | Value::Char(_) | Value::Token(..)))
    {
        let smaller = (0..5u8).map(|at| match old {
            Value::Char(_) => Value::Char((b'a' + at).into()),
            Value::Token(name, _) => Value::Token(name.clone(), at.into()),
            _ => Value::int(at),
        });
        let better = smaller.take_while(|new| new != old).find_map(|new| {
            let initial = best
                .initial
                .iter()
                .map(|(var, value)| (var.clone(), replaced(value, old, &new)))
                .collect();
            attempt(&best, initial, best.witness.clone())
        });
        best = better.unwrap_or(best);
    }
    for at in 0..best.witness.inputs.len().min(50) {
        while let Some(better) = best.witness.inputs.get(at).and_then(|value| {
            let ty = if value.as_number().is_some() { Type::Real } else { Type::of(value) };
            simpler(value, &ty).into_iter().find_map(|value| {
                let mut witness = best.witness.clone();
                *witness.inputs.get_mut(at)? = value;
                attempt(&best, best.initial.clone(), witness)
            })
        }) {
            best = better;
        }
    }
    best
}

fn replaced(value: &Value, old: &Value, new: &Value) -> Value {
    if value == old {
        new.clone()
    } else {
        value.with_parts(value.inner().map(|part| replaced(part, old, new)).collect())
    }
}
