//! Whether the state in which a run stops is a fault.

use std::cell::LazyCell;

use super::{Ending, Fault};
use crate::logic::{Evaluator, State, Stop};
use crate::outcome::Code;
use crate::sofl::Process;
use crate::system::{Marking, Net, StepOrder, Stuck, TransitionId};

pub fn final_state(process: &Process, state: &State) -> Ending {
    let mut evaluator = Evaluator::new(state);
    let mut faults = Vec::new();
    let invariants =
        process.invariants.iter().map(|i| (Code::ModuleInvariant, &i.after, i.text.as_str()));
    for (mut code, condition, text) in
        [(Code::Postcondition, &process.post, "")].into_iter().chain(invariants)
    {
        let stop = match evaluator.truth(condition) {
            Ok(true) => continue,
            Err(Stop::Beyond(what)) => return Ending::Abandoned(what),
            unmet => unmet.err(),
        };
        if code == Code::Postcondition
            && !process.scenarios.iter().any(|s| evaluator.holds(&s.guard))
        {
            code = Code::UnmatchedPath;
        }
        faults.push(Fault { stop, ..Fault::new(code, None, text) });
    }
    for variable in process.variables.iter().filter(|variable| variable.is_result()) {
        if state.get(&variable.current).is_some_and(|value| !variable.ty.contains(value)) {
            faults.push(Fault::new(
                Code::OutOfType,
                None,
                format!("{}: {}", variable.name, variable.ty),
            ));
        }
    }
    Ending::Finished(faults)
}

/// The fault of a run that is stuck in `marking`.
pub fn stuck(net: &Net, marking: &Marking) -> Fault {
    let order = LazyCell::new(|| StepOrder::of(net));
    Stuck::blame(net, marking, |step| order.rank[step]).into()
}

impl From<Stuck> for Fault {
    fn from(stuck: Stuck) -> Self {
        match stuck {
            Stuck::Decision(at) => Self::new(Code::StuckDecision, at, "that some flow is open"),
            Stuck::Join(at) => Self::new(Code::Deadlock, at, "that every token can move on"),
        }
    }
}

/// The first unexplained one of `steps`, unless the run comes to its `ending` whatever they change.
pub fn rests_on_unexplained(
    net: &Net,
    steps: &[TransitionId],
    ending: &Ending,
) -> Option<TransitionId> {
    let first = steps.iter().copied().find(|&step| net.is_unexplained(step))?;
    let rests = match ending {
        Ending::Failed(fault) => match fault.code {
            Code::Deadlock | Code::StuckDecision | Code::EndlessLoop => {
                net.data_could_avert(steps, true)
            }
            Code::ReadOnlyWrite => net.data_could_avert(steps.split_last()?.1, false),
            _ => true,
        },
        Ending::Finished(faults) if !faults.is_empty() => true,
        Ending::Finished(_) | Ending::Abandoned(_) => net.data_could_avert(steps, false),
    };
    rests.then_some(first)
}
