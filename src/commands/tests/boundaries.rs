//! Inputs on the boundaries of a path.

use super::CaseFinder;
use crate::exec::Run;
use crate::logic::{Linear, Number, Op, Term, Type, number};
use crate::symbolic::Summary;
use crate::witness::shrink::smallest;

impl CaseFinder<'_> {
    /// For each comparison on the way, a run `along` the same steps in which it only just holds.
    pub(super) fn boundary_runs(
        &mut self,
        summary: &Summary,
        along: &Term,
        guards: &Term,
    ) -> Vec<(String, Run)> {
        const MOST: usize = 12;
        let conditions = [guards.clone(), self.task.net.process.valid_inputs()];
        let atoms = Term::subterms(&conditions)
            .into_iter()
            .filter_map(Term::as_comparison)
            .filter(|(op, left, _)| left.ty().is_numeric() && *op != Op::Eq);
        let edges = atoms.flat_map(|(op, left, right)| {
            let nudge = if *left.ty() == Type::Int && *right.ty() == Type::Int {
                number(1)
            } else {
                Number::new(1.into(), 1000.into())
            };
            let offsets = match op {
                Op::Lt => vec![-nudge],
                Op::Gt => vec![nudge],
                Op::Ne => vec![-&nudge, nudge],
                _ => vec![number(0)],
            };
            offsets.into_iter().map(|offset| {
                Linear::difference(left, right)
                    .plus(&Linear::of(&Term::number(offset)), &number(-1))
                    .compared(Op::Eq)
            })
        });
        let mut runs = Vec::new();
        let unknowns = self.task.unknowns(summary);
        for edge in edges
            .collect::<crate::logic::OrderedSet<_>>()
            .into_iter()
            .filter(|edge| edge.as_value().is_none())
            .take(MOST)
        {
            let condition = along.both(&edge);
            let model = self
                .prover
                .probe(&condition)
                .example()
                .map(|model| smallest(self.prover, &condition, &unknowns, model));
            let name = format!("boundary {}", crate::base::text::shortened(&edge.to_string(), 60));
            runs.extend(
                model
                    .and_then(|model| self.runs.replay(self.task, summary, &model))
                    .map(|run| (name, run)),
            );
        }
        runs
    }
}
