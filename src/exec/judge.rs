//! Whether the state in which a run stops is a fault.

use std::cell::LazyCell;

use super::{Chooser, Ending, Fault, Machine, Request};
use crate::logic::{Evaluator, Set, State, Stop, Value, Var};
use crate::outcome::Code;
use crate::program::Statement;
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

/// Gives each value of a small type in turn, and the simplest of a large one.
struct Nth(usize);

impl Chooser for Nth {
    fn step(&mut self, enabled: &[TransitionId]) -> Option<TransitionId> {
        enabled.first().copied()
    }

    fn values(&mut self, request: &Request) -> Option<Vec<Value>> {
        let value = |(_, ty): &(Var, crate::logic::Type)| {
            let values = ty.values().unwrap_or_else(|| vec![ty.simplest()]);
            let at = self.0 % values.len().max(1);
            self.0 /= values.len().max(1);
            values.into_iter().nth(at)
        };
        request.vars.iter().map(value).collect()
    }
}

/// Whether it is certain that no choice and no input leads from here to an end.
pub fn has_no_way_out(from: &Machine) -> bool {
    const MOST_STATES: usize = 5_000;
    let net = from.net;
    let key = |machine: &Machine| {
        let mut values: Vec<_> =
            machine.state.iter().map(|(var, value)| (var.clone(), value.clone())).collect();
        values.sort_by(|(a, _), (b, _)| {
            (a.name(), a.symbol().scope).cmp(&(b.name(), b.symbol().scope))
        });
        (machine.marking.clone(), values)
    };
    let mut seen = Set::from_iter([key(from)]);
    let mut pending = vec![Machine::at(net, from.marking.clone(), from.state.clone())];
    let (mut unlisted, mut read): (Set<Var>, Set<Var>) = Default::default();
    while let Some(machine) = pending.pop() {
        let Ok(enabled) = machine.enabled() else { return false };
        read.extend(
            net.offered(&machine.marking).into_iter().flat_map(|step| net.transitions[step].read()),
        );
        for id in enabled {
            let (step, mut ways) = (&net.transitions[id], 1usize);
            for statement in &step.statements {
                let Statement::Choose { vars, .. } = statement else { continue };
                for (var, ty) in vars {
                    ways = ways.saturating_mul(ty.values().map_or(1, |values| values.len()));
                    unlisted.extend(ty.values().is_none().then(|| var.clone()));
                }
            }
            if ways > MOST_STATES {
                return false;
            }
            for way in 0..ways {
                let mut next = Machine::at(net, machine.marking.clone(), machine.state.clone());
                if next.fire(id, &mut Nth(way)).is_err() || seen.len() > MOST_STATES {
                    return false;
                }
                if seen.insert(key(&next)) {
                    pending.push(next);
                }
            }
        }
    }
    // One value stood for all those of a large type, which is right only if nothing looks at it.
    unlisted.is_disjoint(&read)
}
