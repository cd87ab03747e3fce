//! Valid inputs on which a slip is run before the prover is asked.

use super::version::Version;
use crate::exec::{Run, Script};
use crate::logic::{Evaluator, Op, State, Term, Var};
use crate::outcome::Outcome;
use crate::prove::task::Task;
use crate::sofl::Process;
use crate::system::Net;

/// With more, the slips that none catches would cost more than the others save.
const MOST: usize = 24;

/// The last to catch a slip comes first.
pub struct Trials(Vec<State>);

pub fn run(net: &Net, input: &State) -> Run {
    crate::exec::run(net, input, &mut Script::default(), 1_000 + 20 * net.transitions.len())
}

pub fn fails(net: &Net, input: &State) -> bool {
    let run = run(net, input);
    !run.faults().is_empty() && run.doubt.is_none()
}

/// That each number among `vars` is at least `least`.
fn at_least<'v>(vars: impl Iterator<Item = &'v Var>, least: i64) -> Term {
    let numbers = vars.filter(|var| var.ty().is_numeric());
    Term::and(numbers.map(|var| Term::binary(Op::Ge, var.term(), &Term::int(least))))
}

impl Trials {
    /// For each of the first scenarios a small input, and one with large numbers.
    pub fn of(task: Task) -> Self {
        let (contract, mut inputs) = (task.contract, Vec::new());
        let large = at_least(contract.inputs.iter(), 1 << 10);
        let guards = contract.scenarios.iter().map(|own| own.guard.clone());
        for guard in guards.take(MOST / 3) {
            inputs.extend(contract.examples.satisfying(&guard));
            inputs.extend(contract.examples.satisfying(&guard.both(&large)));
        }
        Self(inputs)
    }

    pub fn catch(&mut self, net: &Net) -> bool {
        let Some(at) = self.0.iter().position(|input| fails(net, input)) else { return false };
        let catcher = self.0.remove(at);
        self.0.insert(0, catcher);
        true
    }

    /// Keeps the inputs with which the prover has caught a slip.
    pub fn learn(&mut self, process: &Process, outcome: &Outcome) {
        for run in outcome.findings.iter().filter_map(|own| own.counterexample.as_ref()).take(1) {
            let value = |var: &Var| Some((var.clone(), run.initial.get(var.name())?.clone()));
            let input: State = process.initial().filter_map(|(_, var)| value(var)).collect();
            if Evaluator::new(&input).holds(&process.valid_inputs()) {
                self.0.insert(0, input);
                self.0.truncate(MOST);
            }
        }
    }

    /// Small inputs that only just lead to the steps of `node`, and some in which what they read is not 0.
    pub fn aimed<'v>(
        task: Task,
        versions: impl Iterator<Item = &'v Version<'v>>,
        node: &str,
    ) -> Vec<State> {
        const MOST_VISITS: usize = 4;
        let mut inputs = Vec::new();
        for Version { net, summary } in versions {
            let visits = summary.visits.iter();
            let own = visits.filter(|visit| net.element_of(visit.passing.step).id == node);
            for visit in own.take(MOST_VISITS) {
                let read = net.transitions[visit.passing.step].read();
                let read = net.process.initial().filter(|(own, _)| read.contains(&own.current));
                for wish in [Term::bool(true), at_least(read.map(|(_, var)| var), 2)] {
                    let input = task.contract.examples.whole(&visit.taken.both(&wish));
                    inputs.extend(input.filter(|input| !inputs.contains(input)));
                }
            }
        }
        inputs
    }
}
