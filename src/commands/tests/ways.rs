//! A run with small values for a condition: from the evaluator if that is simple, else from Z3.

use super::CaseFinder;
use crate::base::limits::RUN_STEPS;
use crate::exec::{Run, Script};
use crate::logic::{Evaluator, Term};
use crate::symbolic::{Summary, Visit};
use crate::witness::replay::visits_made;
use crate::witness::shrink::smallest;

pub struct Way<'s, 'g> {
    pub run: Run,
    /// The moves of the summary that it makes.
    pub visits: Vec<&'s Visit<'g>>,
}

impl CaseFinder<'_> {
    /// A run of `summary` in which `condition` holds, and which `fits`.
    pub(super) fn way<'s, 'g>(
        &mut self,
        summary: &'s Summary<'g>,
        condition: &Term,
        fits: impl Fn(&Run) -> bool,
    ) -> Option<Way<'s, 'g>> {
        if let Some(way) = self.evaluated(summary, condition).filter(|way| fits(&way.run)) {
            return Some(way);
        }
        let model = self.prover.probe(condition).example()?;
        let model = smallest(self.prover, condition, &self.task.unknowns(summary), model);
        let run = self.runs.replay(self.task, summary, &model).filter(fits)?;
        let values = model.state(self.task.contract.inputs.iter().chain(&summary.open))?;
        Some(Way { run, visits: visits_made(summary, &values, &model) })
    }

    fn evaluated<'s, 'g>(
        &mut self,
        summary: &'s Summary<'g>,
        condition: &Term,
    ) -> Option<Way<'s, 'g>> {
        if !summary.open.is_empty() {
            return None;
        }
        let input = self.task.contract.examples.whole(condition)?;
        let (mut evaluator, mut script) = (Evaluator::new(&input), Script::default());
        let visits: Vec<_> =
            summary.visits.iter().filter(|own| evaluator.holds(&own.taken)).collect();
        script.steps.extend(visits.iter().flat_map(|visit| visit.passing.steps()));
        Some(Way { run: self.runs.run(self.task, &input, &mut script, RUN_STEPS / 2), visits })
    }
}
