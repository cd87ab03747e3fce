//! Performing steps.

use super::{Chooser, Ending, Fault, Request, Run, judge};
use crate::base::limits::TOKENS;
use crate::logic::{Evaluator, State, Stop, Term, Value};
use crate::outcome::{Code, Witness};
use crate::program::Statement;
use crate::system::{Marking, Net, TransitionId};

/// Why a run is abandoned whose chooser gives what cannot be read.
pub const UNFIT: &str = "a value that does not fit where it is read";

/// Runs `net` from `initial` for at most `limit` steps.
pub fn run(net: &Net, initial: &State, chooser: &mut dyn Chooser, limit: usize) -> Run {
    Machine::new(net, initial).finish(chooser, limit)
}

pub(super) fn value_in(state: &State, term: &Term) -> Result<Value, Ending> {
    Evaluator::new(state).value(term).map_err(|stop| {
        let code = match stop {
            Stop::Unassigned(_) => Code::Unassigned,
            Stop::Undefined { .. } => Code::Undefined,
            Stop::Beyond(what) => return Ending::Abandoned(what),
        };
        Ending::Failed(Fault { stop: Some(stop), ..Fault::new(code, None, term.to_string()) })
    })
}

fn holds_in(state: &State, term: &Term) -> Result<bool, Ending> {
    Ok(value_in(state, term)? == Value::Bool(true))
}

/// Performs a statement that chooses nothing.
pub(super) fn perform_plain(state: &mut State, statement: &Statement) -> Result<(), Ending> {
    match statement {
        Statement::AssignIf { when, .. } if !holds_in(state, when)? => {}
        Statement::Assign(var, term) | Statement::AssignIf { var, value: term, .. } => {
            let value = value_in(state, term)?;
            state.insert(var.clone(), value);
        }
        Statement::Unset(var) => drop(state.swap_remove(var)),
        Statement::Require { code, condition, text } => {
            // A precondition that is undefined is not met; only an assertion is evaluated.
            let met = match holds_in(state, condition) {
                Err(Ending::Failed(_)) if *code == Code::CallPrecondition => false,
                other => other?,
            };
            if !met {
                return Err(Ending::Failed(Fault::new(*code, None, text)));
            }
        }
        Statement::Choose { .. } => return Err(Ending::Abandoned("a choice of values")),
    }
    Ok(())
}

fn located(ending: Ending, at: TransitionId) -> Ending {
    match ending {
        Ending::Failed(fault) => Ending::Failed(Fault { at: Some(at), ..fault }),
        other => other,
    }
}

#[derive(Clone)]
pub struct Machine<'a> {
    pub net: &'a Net,
    pub marking: Marking,
    pub state: State,
    steps: Vec<TransitionId>,
    witness: Witness,
    doubt: Option<TransitionId>,
}

impl<'a> Machine<'a> {
    pub fn new(net: &'a Net, initial: &State) -> Self {
        let mut state = net.bookkeeping.clone();
        for (variable, var) in net.process.initial() {
            if let Some(value) = initial.get(var) {
                state.insert(var.clone(), value.clone());
                state.insert(variable.current.clone(), value.clone());
            }
        }
        Self::at(net, net.start.clone(), state)
    }

    /// A machine in the middle of a run, with no memory of how it came there.
    pub fn at(net: &'a Net, marking: Marking, state: State) -> Self {
        Self { net, marking, state, steps: Vec::new(), witness: Witness::default(), doubt: None }
    }

    fn holds(&self, term: &Term, at: TransitionId) -> Result<bool, Ending> {
        holds_in(&self.state, term).map_err(|ending| located(ending, at))
    }

    /// The steps that can happen next, or how the run ends because there is none.
    pub fn enabled(&self) -> Result<Vec<TransitionId>, Ending> {
        if self.net.has_ended(&self.marking) {
            return Err(judge::final_state(&self.net.process, &self.state));
        }
        if self.marking.counts().any(|(_, tokens)| tokens > 64 * TOKENS as usize) {
            return Err(Ending::Abandoned("more and more tokens"));
        }
        let mut enabled = Vec::new();
        for step in self.net.offered(&self.marking) {
            if self.holds(&self.net.transitions[step].guard, step)? {
                enabled.push(step);
            }
        }
        if self.net.is_stuck(&self.marking, enabled.iter().copied()) {
            return Err(Ending::Failed(judge::stuck(self.net, &self.marking)));
        }
        Ok(enabled)
    }

    /// Performs `id`, whatever its guard says.
    pub fn fire(&mut self, id: TransitionId, chooser: &mut dyn Chooser) -> Result<(), Ending> {
        self.act(id, chooser)?;
        self.marking = self.net.fire(&self.marking, id);
        Ok(())
    }

    /// Performs only the statements of `id`, for a caller who knows where the tokens go.
    pub fn act(&mut self, id: TransitionId, chooser: &mut dyn Chooser) -> Result<(), Ending> {
        let step = &self.net.transitions[id];
        let guess = step.doubt.as_ref().filter(|doubt| !doubt.is_about_data());
        if guess.is_some_and(|doubt| Evaluator::new(&self.state).holds(&doubt.when)) {
            self.doubt.get_or_insert(id);
        }
        self.steps.push(id);
        step.statements.iter().try_for_each(|statement| self.perform(statement, id, chooser))
    }

    fn perform(
        &mut self,
        statement: &Statement,
        at: TransitionId,
        chooser: &mut dyn Chooser,
    ) -> Result<(), Ending> {
        match statement {
            Statement::Choose { skip, .. } if self.holds(skip, at)? => {}
            Statement::Choose { vars, such_that, .. } => {
                let unfit = Ending::Abandoned(UNFIT);
                let values = chooser.values(&Request { vars, such_that, state: &self.state });
                let fit = |values: &Vec<Value>| {
                    values.len() == vars.len()
                        && vars.iter().zip(values).all(|((_, ty), value)| ty.contains(value))
                };
                let values = values.filter(fit).ok_or(unfit.clone())?;
                self.state
                    .extend(vars.iter().map(|(var, _)| var.clone()).zip(values.iter().cloned()));
                self.witness.inputs.extend(values);
                if !Evaluator::new(&self.state).holds(such_that) {
                    return Err(unfit);
                }
            }
            _ => perform_plain(&mut self.state, statement).map_err(|ending| located(ending, at))?,
        }
        Ok(())
    }

    /// Lets `chooser` pick the next step, and performs it.
    pub fn advance(&mut self, chooser: &mut dyn Chooser) -> Result<TransitionId, Ending> {
        let enabled = self.enabled()?;
        let chosen = chooser
            .step(&enabled)
            .and_then(|step| Some((enabled.iter().position(|&e| e == step)?, step)));
        let (position, step) = chosen.ok_or(Ending::Abandoned("a choice that is not on offer"))?;
        if enabled.len() > 1 {
            self.witness.choices.push(position + 1);
        }
        self.fire(step, chooser).map(|()| step)
    }

    pub fn finish(mut self, chooser: &mut dyn Chooser, limit: usize) -> Run {
        // Brent's method: compare each state with the one at the last power of two.
        let mut earlier: Option<(Marking, State)> = None;
        let ending = loop {
            if self.steps.len() >= limit {
                break Ending::Abandoned("more steps than the limit");
            }
            let step = match self.advance(chooser) {
                Ok(step) => step,
                Err(ending) => break ending,
            };
            let repeats = earlier
                .take_if(|(marking, state)| *marking == self.marking && *state == self.state);
            if repeats.is_some() && super::reach::has_no_way_out(&self) {
                break Ending::Failed(Fault::new(
                    Code::EndlessLoop,
                    Some(step),
                    "that the run ends",
                ));
            }
            if self.steps.len().is_power_of_two() {
                earlier = Some((self.marking.clone(), self.state.clone()));
            }
        };
        let Self { net, marking, state, steps, mut witness, doubt } = self;
        let doubt = doubt.or_else(|| judge::rests_on_unexplained(net, &steps, &ending));
        // Past its end a script takes the first step. One choice stays, to show that there were some.
        let needed = witness.choices.iter().rposition(|&choice| choice != 1).unwrap_or(0);
        witness.choices.truncate(needed + 1);
        let initial = net
            .process
            .initial()
            .filter_map(|(_, var)| Some((var.clone(), state.get(var)?.clone())))
            .collect();
        Run { initial, steps, witness, state, marking, ending, doubt, _performed: () }
    }
}
