//! From the solver's values to a plan that the interpreter can follow.

use crate::exec::{Chooser, Request, Script};
use crate::logic::{Evaluator, State, Value, Var};
use crate::solver::Model;
use crate::symbolic::{Summary, Visit, values_read};
use crate::system::TransitionId;
use crate::witness::generator::Generator;

/// The symbols whose values fix a run of `summary`.
pub fn unknowns(inputs: &[Var], summary: &Summary) -> Vec<Var> {
    let choices = summary.visits.iter().flat_map(|visit| &visit.choices);
    inputs.iter().chain(choices.flat_map(|choice| &choice.symbols)).cloned().collect()
}

/// The initial values and the steps of the run that `model` describes, unless a value is irrational.
pub fn plan(inputs: &[Var], summary: &Summary, model: &Model) -> Option<(State, Script)> {
    let values = model.state(inputs.iter().chain(&summary.open))?;
    let mut script = Script::default();
    for visit in visits_made(summary, &values, model) {
        script.steps.extend(visit.passing.steps());
        script.inputs.extend(values_read(&visit.choices, &values));
    }
    Some((values, script))
}

/// The moves of the run with these `values`, which are from `model`.
pub fn visits_made<'s, 'g>(
    summary: &'s Summary<'g>,
    values: &State,
    model: &Model,
) -> Vec<&'s Visit<'g>> {
    let mut evaluator = Evaluator::new(values);
    // Only the solver knows what it took an undefined term to be.
    let mut truth = |term| evaluator.truth(term).ok().or_else(|| model.truth(term));
    summary.visits.iter().filter(|visit| truth(&visit.taken) == Some(true)).collect()
}

/// A script, and after it random choices.
pub struct Continued {
    pub script: Script,
    pub rest: Option<Generator>,
}

impl Chooser for Continued {
    fn step(&mut self, enabled: &[TransitionId]) -> Option<TransitionId> {
        match &mut self.rest {
            Some(rest) if self.script.steps.is_empty() => rest.step(enabled),
            _ => self.script.step(enabled),
        }
    }

    fn values(&mut self, request: &Request) -> Option<Vec<Value>> {
        match &mut self.rest {
            Some(rest) if self.script.inputs.is_empty() || self.script.steps.is_empty() => {
                rest.values(request)
            }
            _ => self.script.values(request),
        }
    }
}
