//! Proposes what a sum of merged values is, where what the branches do to it cancels out.
//!
//! The sum is followed backwards. A decision that moves an amount between two variables leaves their sum
//! alone. Any other adds `if test then amount else 0`, which a decision with the same test may take away.

use num_traits::Zero;

use super::merges::{as_merge, surface};
use crate::base::deep;
use crate::logic::{Bound, Linear, Map, Op, Set, Term, Type, number};

/// The amounts that may be left over in a sum that is still of use.
const MOST_LEFT: usize = 8;

/// The claim that `zero` is 0 if the sum of the `inner` steps is.
pub struct Step {
    pub zero: Linear,
    /// The merges that the claim depends on the inside of.
    pub open: Vec<Term>,
    pub inner: Vec<Step>,
}

struct Follower<'a> {
    depths: &'a Map<Term, usize>,
    /// For each test, its plain spelling, and whether that means the same or the opposite.
    tests: Map<&'a Term, (Term, bool)>,
    /// The plain tests that several merges have.
    shared: Set<Term>,
    steps_left: usize,
    /// The steps of the present sum whose amounts nothing can take away.
    lasting: usize,
}

/// For some of the sums that `goal` compares, the steps that lead back to the start.
pub fn proposed(goal: &Term, merges: &[&Term], depths: &Map<Term, usize>) -> Vec<Vec<Step>> {
    let (mut tests, mut shared, mut met) = (Map::default(), Set::default(), Set::default());
    for [test, ..] in merges.iter().filter_map(|merge| as_merge(merge)) {
        let (plain, is_same) = plain(test);
        if !met.insert(plain.clone()) {
            shared.insert(plain.clone());
        }
        tests.insert(test, (plain, is_same));
    }
    if shared.is_empty() {
        return Vec::new();
    }
    let mut follower = Follower { depths, tests, shared, steps_left: 6 * merges.len(), lasting: 0 };
    let comparisons = surface(goal).into_iter().filter_map(Term::as_comparison);
    let mut comparisons: Vec<_> = comparisons.filter(|own| own.1.ty().is_numeric()).collect();
    comparisons.sort_by_key(|(op, ..)| !matches!(op, Op::Eq | Op::Ne));
    let (mut all, mut seen) = (Vec::new(), Set::default());
    for (_, left, right) in comparisons {
        let mut sum = Linear { atoms: Linear::difference(left, right).atoms, ..Linear::default() };
        sum.atoms.retain(|atom, _| depths.contains_key(atom));
        if sum.atoms.is_empty() || !seen.insert(sum.term()) {
            continue;
        }
        follower.lasting = 0;
        if let Some((start, steps)) = follower.follow(sum)
            && start.atoms.keys().filter(|atom| as_merge(atom).is_some()).count() <= MOST_LEFT
        {
            all.push(steps);
        }
    }
    all
}

/// One spelling for `test` and for its opposite, and whether it is `test` that it means.
fn plain(test: &Term) -> (Term, bool) {
    let opposite = |(plain, is_same): (Term, bool)| (plain, !is_same);
    if let Some((Op::Not, [inner])) = test.as_app() {
        return opposite(deep(|| plain(inner)));
    }
    if let Some((cause, is_same)) = flag(test) {
        let own = deep(|| plain(cause));
        return if is_same { own } else { opposite(own) };
    }
    let Some(Bound { subject, op, limit }) = Bound::of(test) else { return (test.clone(), true) };
    let sum = Linear { atoms: subject.into_iter().collect(), ..Linear::default() }.whole();
    // The first factor was 1, and so now says how much the sum has grown.
    let scaled = limit.as_number().zip(sum.atoms.first()).map(|(limit, (_, by))| limit * by);
    let is_whole = sum.atoms.keys().all(|atom| *atom.ty() == Type::Int);
    let (kind, limit) = match (op, scaled) {
        (Op::Eq | Op::Ne, scaled) => (Op::Eq, scaled.map_or(limit, Term::number)),
        (_, None) => return (test.clone(), true),
        (Op::Le | Op::Gt, Some(limit)) if is_whole => (Op::Le, Term::number(limit.floor())),
        (_, Some(limit)) if is_whole => (Op::Le, Term::number(limit.ceil() - number(1))),
        (Op::Le | Op::Gt, Some(limit)) => (Op::Le, Term::number(limit)),
        (_, Some(limit)) => (Op::Lt, Term::number(limit)),
    };
    (Term::binary(kind, &sum.term(), &limit), matches!(op, Op::Eq | Op::Le | Op::Lt))
}

/// If `test` only asks which of two literals a decision has set: that decision's test, and whether they agree.
fn flag(test: &Term) -> Option<(&Term, bool)> {
    let comparison = test.as_comparison();
    let (Op::If, [cause, a, b]) = comparison.map_or(test, |own| own.1).as_app()? else {
        return None;
    };
    let truth = |value: &Term| {
        let asked =
            comparison.map_or(value.clone(), |(op, _, other)| Term::binary(op, value, other));
        asked.as_value()?.as_bool()
    };
    let (then, otherwise) = (truth(a)?, truth(b)?);
    (then != otherwise).then_some((cause, then))
}

impl Follower<'_> {
    /// What `sum` is without the goal's merges. The steps add up to the difference of the two.
    fn follow(&mut self, mut sum: Linear) -> Option<(Linear, Vec<Step>)> {
        let (mut amounts, mut steps) = (Linear::default(), Vec::new());
        let (one, minus) = (number(1), number(-1));
        while let Some(latest) = self.latest(&sum) {
            self.steps_left = self.steps_left.checked_sub(1)?;
            let [test, ..] = as_merge(&latest)?;
            let (plain, is_same) = self.tests.get(test)?.clone();
            // The merges of one decision, and what they are where `plain` holds and where it does not.
            let (mut merged, mut then, mut otherwise) = <(Linear, Linear, Linear)>::default();
            for (atom, factor) in &sum.atoms {
                let Some([_, a, b]) = as_merge(atom).filter(|[own, ..]| *own == test) else {
                    continue;
                };
                let (a, b) = if is_same { (a, b) } else { (b, a) };
                merged.atoms.insert(atom.clone(), factor.clone());
                then = then.plus(&Linear::of(a), factor);
                otherwise = otherwise.plus(&Linear::of(b), factor);
            }
            let (difference, inner) = deep(|| self.follow(then.plus(&otherwise, &minus)))?;
            let amount = only_if(&plain, &difference);
            self.lasting += usize::from(!amount.atoms.is_empty() && !self.shared.contains(&plain));
            if self.lasting > MOST_LEFT || amount.atoms.len() > 4 * MOST_LEFT {
                return None;
            }
            let open = merged.atoms.keys().chain(amount.atoms.keys()).cloned().collect();
            let change = otherwise.plus(&merged, &minus);
            (sum, amounts) = (sum.plus(&change, &one), amounts.plus(&amount, &one));
            steps.push(Step { zero: change.plus(&amount, &one).times(&minus), open, inner });
        }
        Some((sum.plus(&amounts, &one), steps))
    }

    fn latest(&self, sum: &Linear) -> Option<Term> {
        let merges = sum.atoms.keys().filter_map(|atom| Some((atom, self.depths.get(atom)?)));
        merges.max_by_key(|(_, depth)| **depth).map(|(atom, _)| atom.clone())
    }
}

/// `amount` where `test` holds, and else 0.
fn only_if(test: &Term, amount: &Linear) -> Linear {
    let unit = Term::int(1);
    let has_constant = !amount.constant.is_zero();
    let parts = amount.atoms.iter().chain(has_constant.then_some((&unit, &amount.constant)));
    let gated = parts.map(|(atom, factor)| (test.choose(atom, &Term::int(0)), factor.clone()));
    Linear { atoms: gated.collect(), ..Linear::default() }
}
