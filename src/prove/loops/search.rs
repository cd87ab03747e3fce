//! Looking for faults by unrolling, and for runs that never end.

use super::LoopProof;
use super::termination::Ends;
use crate::explore::ControlGraph;
use crate::logic::Term;
use crate::prove::session::{Session, Status};
use crate::symbolic::walk::{Loops, Summary, Walker};
use crate::witness::shrink::smallest;

impl Session<'_> {
    /// Unrolls further and further, up to `most` passes. Gives the passes that no run exceeds, if
    /// it finds that there is such a number and that no run fails.
    pub(super) fn search(
        &mut self,
        graph: &ControlGraph,
        most: usize,
        proof: &mut LoopProof,
    ) -> Option<usize> {
        let depths = std::iter::successors(Some(most.min(1)), |&passes| {
            (passes < most).then(|| passes.saturating_mul(3).min(most))
        });
        let (known, mut deepest) = (proof.bound, None);
        for passes in depths.filter(|&passes| Some(passes) > known) {
            let summary =
                Walker::new(self.net, graph, Loops::Unrolled(passes), &self.symbols).summarise();
            // Where only the end of a loop is in question, a large formula is not worth its time.
            if summary.truncated || proof.status.is_proved() && summary.visits.len() > 500 {
                break;
            }
            let status = match proof.status {
                Status::Proved(_) => proof.status,
                _ => self
                    .discharge_all(&summary, &summary.obligations)
                    .and(self.discharge_end(&summary)),
            };
            match status {
                Status::Proved(_)
                    if self.prover.probe(&Term::or(summary.beyond.iter().cloned())).is_never() =>
                {
                    proof.status = status;
                    return Some(passes);
                }
                Status::Proved(_) => (proof.bound, deepest) = (Some(passes), Some(summary)),
                // A sure fault may lie deeper than a doubtful one.
                Status::Doubtful => proof.status = status,
                Status::Open(crate::prove::session::Reason::GaveUp) => break,
                Status::Open(_) | Status::Refuted => {
                    proof.status = proof.status.and(status);
                    break;
                }
            }
        }
        if let Some(summary) = deepest.filter(|_| proof.status.is_open()) {
            let unreached = self
                .contract
                .scenarios
                .iter()
                .filter(|scenario| !self.completes(&summary, &scenario.guard));
            proof.unreached = unreached.map(|scenario| scenario.id.clone()).collect();
        }
        None
    }

    /// Whether some run of `summary` from an input with `guard` can be replayed to a good end.
    fn completes(&mut self, summary: &Summary, guard: &Term) -> bool {
        let model = self.prover.probe(&guard.both(&summary.ends())).example();
        model.and_then(|model| self.replay(summary, &model)).is_some_and(|run| run.passes())
    }

    /// Tries inputs on which a pass may change nothing, then inputs that go on for long, then any.
    pub(super) fn search_endless(
        &mut self,
        graph: &ControlGraph,
        summary: &Summary,
        endings: &[Option<Ends>],
    ) {
        const STEPS: usize = 600_000;
        let is_nested = summary.frames.iter().any(|frame| frame.depth > 0);
        let passes = Loops::Unrolled(if is_nested { 1 } else { 6 });
        let unrolled = Walker::new(self.net, graph, passes, &self.symbols).summarise();
        let unproved = summary.frames.iter().zip(endings).filter(|(_, ends)| ends.is_none());
        let idle = unproved.filter_map(|(frame, _)| {
            let (repeats, back) = frame.back.as_ref()?;
            let same = frame
                .found
                .written
                .iter()
                .map(|var| back.value(var).equals(&frame.inside.value(var)));
            Some((summary, repeats.both(&Term::and(same))))
        });
        for (summary, condition) in
            idle.take(5).chain([(&unrolled, Term::or(unrolled.beyond.iter().cloned()))])
        {
            let Some(model) = self.prover.probe(&condition).example() else { continue };
            let unknowns = self.unknowns(summary);
            let model = smallest(self.prover, &condition, &unknowns, model);
            let saved = std::mem::replace(&mut self.steps_left, STEPS);
            let run = self.replay(summary, &model);
            self.steps_left = saved;
            if run.and_then(|run| self.record(run)).is_some() {
                return;
            }
        }
        if self.options.solver == crate::prove::Method::Auto {
            self.sample_randomly(self.options.samples.min(500), &[], &mut Default::default());
        }
    }
}
