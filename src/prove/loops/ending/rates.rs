//! Sums that each pass multiplies by a constant. Their signs settle, and the fastest wins in the end.

use num_traits::{One, Signed};

use super::pass::Pass;
use crate::logic::{Linear, Map, Number, OrderedMap, OrderedSet, Term, number};

const MOST_NUMBERS: usize = 4;

/// Such sums of `numbers`, each with its factor.
pub fn geometric(pass: &Pass, numbers: &OrderedSet<Term>) -> Vec<(Linear, Number)> {
    let next: Map<&Term, Linear> =
        numbers.iter().map(|own| (own, Linear::of(&pass.after(own)))).collect();
    let after = |sum: &Linear| {
        let constant = Linear { constant: sum.constant.clone(), ..Linear::default() };
        let mut atoms = sum.atoms.iter();
        atoms.try_fold(constant, |total, (atom, factor)| Some(total.plus(next.get(atom)?, factor)))
    };
    let own = numbers.iter().filter_map(|own| next.get(own)?.atoms.get(own).cloned());
    let factors: OrderedSet<Number> = own.chain((-5..=6).map(number)).collect();
    // Taking a multiple of a sum from its next value removes the part that has that factor.
    let mut pending: Vec<(Linear, usize, usize)> =
        numbers.iter().take(MOST_NUMBERS).rev().map(|own| (Linear::of(own), 0, 0)).collect();
    let mut found = OrderedMap::default();
    while let Some((sum, depth, from)) = pending.pop() {
        let (Some(later), Some((atom, weight))) = (after(&sum), sum.atoms.first()) else {
            continue;
        };
        let factor = later.atoms.get(atom).cloned().unwrap_or_default() / weight;
        match later.clone().plus(&sum, &-&factor).as_constant() {
            Some(_) if factor.is_one() => {}
            Some(added) => {
                let constant = &sum.constant + added / (&factor - number(1));
                let mut sum = Linear { constant, ..sum };
                sum.atoms.sort_by_cached_key(|atom, _| numbers.get_index_of(atom));
                let sign = sum.atoms.first().map_or(number(1), |(_, first)| first.signum());
                let sum = sum.times(&sign).whole();
                found.insert(sum.term(), (sum, factor));
            }
            None if depth < 2 => pending.extend(
                (factors.iter().enumerate().skip(from))
                    .map(|(at, factor)| (later.clone().plus(&sum, &-factor), depth + 1, at)),
            ),
            None => {}
        }
    }
    found.into_values().take(2 * MOST_NUMBERS).collect()
}
