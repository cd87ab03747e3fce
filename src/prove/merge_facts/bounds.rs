//! Proposes an interval for each merged value.

use num_traits::Signed;

use super::merges::as_merge;
use crate::logic::{Linear, Map, Number, Op, Term, Type, number};

#[derive(Clone, Debug, Default, PartialEq)]
struct Interval {
    low: Option<Number>,
    high: Option<Number>,
}

impl Interval {
    fn point(value: &Number) -> Self {
        Self { low: Some(value.clone()), high: Some(value.clone()) }
    }

    fn plus(self, other: &Self, factor: &Number) -> Self {
        let (low, high) = if factor.is_negative() {
            (&other.high, &other.low)
        } else {
            (&other.low, &other.high)
        };
        let add = |a: Option<Number>, b: &Option<Number>| Some(a? + b.as_ref()? * factor);
        Self { low: add(self.low, low), high: add(self.high, high) }
    }

    fn either(self, other: Self) -> Self {
        Self {
            low: self.low.zip(other.low).map(|(a, b)| a.min(b)),
            high: self.high.zip(other.high).map(|(a, b)| a.max(b)),
        }
    }

    fn both(self, other: Self) -> Self {
        Self {
            low: self.low.max(other.low),
            high: [self.high, other.high].into_iter().flatten().min(),
        }
    }

    fn of(&self, term: &Term) -> Term {
        let bound = |op, limit: &Option<Number>| {
            limit.as_ref().map(|limit| Term::binary(op, term, &Term::number(limit.clone())))
        };
        Term::and([bound(Op::Ge, &self.low), bound(Op::Le, &self.high)].into_iter().flatten())
    }
}

#[derive(Default)]
struct Bounds(Map<Term, Interval>);

impl Bounds {
    fn of_sum(&self, sum: &Linear, local: &Bounds) -> Interval {
        let of_atom = |atom| local.0.get(atom).or(self.0.get(atom)).cloned().unwrap_or_default();
        sum.atoms.iter().fold(Interval::point(&sum.constant), |so_far, (atom, factor)| {
            so_far.plus(&of_atom(atom), factor)
        })
    }

    /// The bounds of `sum` where `test` holds. After `fee <= cash`, `cash - fee` is not negative.
    fn under(&self, test: &Term, sum: &Linear) -> Interval {
        let local = self.given(test);
        let mut interval = self.of_sum(sum, &local);
        for (tested, allowed) in test.conjuncts().iter().filter_map(limited) {
            let Some((atom, own)) = tested.atoms.first().filter(|_| tested.atoms.len() > 1) else {
                continue;
            };
            let Some(factor) = sum.atoms.get(atom).map(|factor| factor / own) else { continue };
            let rest = self.of_sum(&sum.clone().plus(&tested, &-&factor), &local);
            interval = interval.both(rest.plus(&allowed, &factor));
        }
        interval
    }

    /// What `condition` adds to the bounds of the atoms that it compares.
    fn given(&self, condition: &Term) -> Bounds {
        let mut local = Bounds::default();
        for conjunct in condition.conjuncts() {
            let Some((sum, allowed)) = limited(&conjunct) else { continue };
            for (atom, factor) in sum.atoms.iter().take(4) {
                let mut rest = sum.clone();
                rest.atoms.swap_remove(atom);
                let scaled = allowed.clone().plus(&self.of_sum(&rest, &local), &number(-1));
                let known = local.0.get(atom).or(self.0.get(atom)).cloned().unwrap_or_default();
                local.0.insert(
                    atom.clone(),
                    known.both(Interval::point(&number(0)).plus(&scaled, &factor.recip())),
                );
            }
        }
        local
    }
}

/// A comparison of numbers, as a sum and the values that it may have.
fn limited(comparison: &Term) -> Option<(Linear, Interval)> {
    let (op, left, right) = comparison.as_comparison().filter(|own| own.1.ty().is_numeric())?;
    let whole = *left.ty() == Type::Int && *right.ty() == Type::Int;
    let gap = number(i32::from(whole && matches!(op, Op::Lt | Op::Gt)));
    let allowed = match op {
        Op::Lt | Op::Le => Interval { low: None, high: Some(-gap) },
        Op::Gt | Op::Ge => Interval { low: Some(gap), high: None },
        Op::Eq => Interval::point(&gap),
        _ => return None,
    };
    Some((Linear::difference(left, right), allowed))
}

/// A fact for each of `merges`, in which parts come before wholes, from what is `assumed`.
pub fn proposed<'t>(merges: &[&'t Term], assumed: &Term) -> Vec<(&'t Term, Term)> {
    let mut bounds = Bounds::default().given(assumed);
    // A merged value is a sum that grows step by step, so it is bounded relative to where it began.
    let mut bases: Map<Term, Linear> = Map::default();
    let mut proposals = Vec::new();
    for &merge in merges {
        let Some([test, a, b]) = as_merge(merge) else { continue };
        let (sums, tests) = ([a, b].map(Linear::of), [test.clone(), test.negated()]);
        let branches = |shift: &dyn Fn(&Linear) -> Linear, bounds: &Bounds| {
            let each = sums.iter().zip(&tests).map(|(sum, test)| bounds.under(test, &shift(sum)));
            each.reduce(Interval::either).unwrap_or_default()
        };
        let absolute = branches(&Linear::clone, &bounds);
        let mut fact = absolute.of(merge);
        if absolute.low.is_none() || absolute.high.is_none() {
            let [first, second] = sums.clone().map(|sum| rebased(&sum, &bases));
            let mut base = Linear::default();
            base.atoms.extend(first.atoms.into_iter().filter(|(atom, factor)| {
                second.atoms.get(atom) == Some(factor) && !is_offset(atom)
            }));
            let relative = branches(&|sum| rebased(sum, &bases).plus(&base, &number(-1)), &bounds);
            if !base.atoms.is_empty() && base.atoms.len() <= 4 && relative != Interval::default() {
                let offset = offset(merge);
                fact = fact.both(&relative.of(&Term::binary(Op::Sub, merge, &base.term())));
                bases.insert(
                    merge.clone(),
                    base.plus(
                        &Linear {
                            atoms: [(offset.clone(), number(1))].into_iter().collect(),
                            ..Linear::default()
                        },
                        &number(1),
                    ),
                );
                bounds.0.insert(offset, relative);
            }
        }
        bounds.0.insert(merge.clone(), absolute);
        proposals.push((merge, fact));
    }
    proposals
}

/// Stands for how far a merged value is from its base. It occurs in no query.
fn offset(merge: &Term) -> Term {
    Term::app(Op::NoArm, [merge.clone()])
}

fn is_offset(atom: &Term) -> bool {
    matches!(atom.as_app(), Some((Op::NoArm, _)))
}

fn rebased(sum: &Linear, bases: &Map<Term, Linear>) -> Linear {
    let mut result = sum.clone();
    for (atom, factor) in &sum.atoms {
        if let Some(base) = bases.get(atom) {
            result.atoms.swap_remove(atom);
            result = result.plus(base, factor);
        }
    }
    result
}
