//! Proposals that give a variable's value by how far a counter has come.

use num_traits::{One, Signed};

use super::candidates::{Clues, at_most, minus, times};
use crate::logic::{Linear, Number, Op, Term, Type, Var, number};

impl Clues<'_, '_> {
    /// Closed forms: a sum of a fixed amount, or of one that itself grows evenly.
    pub fn sums(&self) -> Vec<Term> {
        let mut found = Vec::new();
        let Some((counter, stride)) = self.counters().next() else { return found };
        let (stride, passes) = (Term::number(stride), self.moved(counter));
        for (var, steps) in &self.steps {
            for step in steps.iter().flatten().filter(|step| step.as_constant().is_none()).take(3) {
                let growth = step.atoms.iter().filter(|(atom, _)| self.cut.changes(atom)).try_fold(
                    Linear::default(),
                    |growth, (atom, factor)| {
                        let (_, own) = self.steps.iter().find(|(known, _)| known.term() == atom)?;
                        Some(growth.plus(
                            own.first()?.as_ref().filter(|own| !self.cut.changes(&own.term()))?,
                            factor,
                        ))
                    },
                );
                let Some(growth) = growth else { continue };
                let (left, even) = (
                    times(&stride, &self.moved(var)),
                    times(&Linear::of(&self.cut.at_entry(&step.term())).term(), &passes),
                );
                if growth == Linear::default() {
                    found.extend([
                        left.equals(&even),
                        Term::binary(Op::Le, &left, &even),
                        Term::binary(Op::Ge, &left, &even),
                    ]);
                } else {
                    let twice = times(&Term::int(2), &stride);
                    let extra = times(&growth.term(), &times(&passes, &minus(&passes, &stride)));
                    found.push(times(&twice, &left).equals(
                        &Linear::of(&Term::binary(Op::Add, &times(&twice, &even), &extra)).term(),
                    ));
                }
            }
        }
        found
    }

    /// All that there is to say of a loop whose variables are counters that move in step.
    pub fn closed_form(&self) -> Option<Vec<Term>> {
        let (counters, tests): (Vec<_>, Vec<_>) =
            (self.counters().collect(), Self::differences(&self.tests).collect());
        let (leader, stride) = counters
            .iter()
            .find(|(var, _)| tests.iter().any(|(_, sum)| sum.atoms.contains_key(var.term())))?;
        let mut found: Vec<Term> = self.cut.found.written.iter().map(Var::has_value).collect();
        let (moved, zero) = (self.moved(leader), Term::int(0));
        for (var, step) in counters.iter().filter(|(var, _)| var != leader) {
            let mut hull =
                Linear::of(&self.moved(var)).plus(&Linear::of(&moved), &-(step / stride)).whole();
            let factor = hull.atoms.shift_remove(var.term())?;
            found.push(
                times(&Term::number(factor), var.term()).equals(&hull.times(&number(-1)).term()),
            );
        }
        if counters.iter().all(|(_, step)| !step.abs().is_one())
            && stride.is_integer()
            && *leader.ty() == Type::Int
        {
            found.push(Term::binary(Op::Mod, &moved, &Term::number(stride.abs())).equals(&zero));
        }
        found.push(if stride.is_positive() {
            at_most(&zero, &moved)
        } else {
            at_most(&moved, &zero)
        });
        for (op, sum) in &tests {
            // The side that grows overshoots its limit by less than one pass adds.
            let rise: Number = counters
                .iter()
                .filter_map(|(var, step)| Some(sum.atoms.get(var.term())? * step))
                .sum();
            let side = sum.times(&rise.signum()).term();
            let stops_at_zero = matches!(
                (op, rise.is_positive()),
                (Op::Lt | Op::Ge, true) | (Op::Gt | Op::Le, false) | (Op::Eq | Op::Ne, _)
            );
            found
                .push(at_most(&side, &Term::number(rise.abs() - number(i32::from(stops_at_zero)))));
        }
        (counters.len() == self.cut.found.written.len()).then_some(found)
    }
}
