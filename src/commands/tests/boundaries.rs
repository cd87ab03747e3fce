//! Inputs on the boundaries of a path.

use super::CaseFinder;
use super::ways::Way;
use crate::exec::Run;
use crate::logic::{Evaluator, Linear, Number, Op, Set, Term, Type, number};
use crate::symbolic::Summary;

pub struct Boundary {
    pub name: String,
    /// None, if the run that it was made from lies on it.
    pub run: Option<Run>,
}

impl CaseFinder<'_> {
    /// For each comparison on the way, a run along the same steps in which it only just holds.
    pub(super) fn boundary_runs(
        &mut self,
        summary: &Summary,
        condition: &Term,
        way: &Way,
    ) -> Vec<Boundary> {
        const MOST: usize = 12;
        let along = condition.both(&Term::and(way.visits.iter().map(|visit| visit.taken.clone())));
        let guards = Term::and(way.visits.iter().map(|visit| visit.guard.clone()));
        let conditions = [guards, self.task.net.process.valid_inputs()];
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
        let (mut runs, mut seen) = (Vec::new(), Set::default());
        let edges = edges.filter(|edge| edge.as_value().is_none() && seen.insert(edge.clone()));
        for edge in edges.take(MOST) {
            let run = match Evaluator::new(&way.run.initial).holds(&edge) {
                true => Some(None),
                false => self.way(summary, &along.both(&edge), |_| true).map(|way| Some(way.run)),
            };
            let name = format!("boundary {}", crate::base::text::shortened(&edge.to_string(), 60));
            runs.extend(run.map(|run| Boundary { name, run }));
        }
        runs
    }
}
