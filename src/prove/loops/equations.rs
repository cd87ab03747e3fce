//! The polynomial equations that sampled states satisfy (Buchberger and Möller).
//!
//! Monomials are taken from the lowest up. One whose values are a combination of the earlier ones'
//! gives an equation, and its multiples are passed over. The work is done modulo a large prime.

use num_integer::Integer;
use num_traits::ToPrimitive;

use crate::logic::{Evaluator, Monomial, Number, Op, OrderedSet, Polynomial, State, Term, number};

const PRIME: u64 = (1 << 61) - 1;
/// A coefficient with a larger part than this is taken for an accident of the samples.
const LARGEST_PART: i128 = 1 << 25;
const MOST_MONOMIALS: usize = 300;
/// So many more states than monomials make an accident unlikely.
const SPARE_STATES: usize = 8;
const MOST_SUMMANDS: usize = 32;
const MOST_EQUATIONS: usize = 16;

fn times(a: u64, b: u64) -> u64 {
    let wide = u128::from(a) * u128::from(b);
    reduced((wide as u64 & PRIME) + (wide >> 61) as u64)
}

fn reduced(sum: u64) -> u64 {
    if sum >= PRIME { sum - PRIME } else { sum }
}

fn inverse(a: u64) -> u64 {
    let prime = i128::from(PRIME);
    i128::from(a).extended_gcd(&prime).x.rem_euclid(prime) as u64
}

fn residue(value: &Number) -> Option<u64> {
    let [above, below] =
        [value.numer(), value.denom()].map(|own| own.mod_floor(&PRIME.into()).to_u64());
    Some(times(above?, inverse(below?)))
}

/// The small fraction with this residue, if there is one.
fn lifted(residue: u64) -> Option<Number> {
    let (mut old, mut new) = ((i128::from(PRIME), 0), (i128::from(residue), 1_i128));
    while new.0 > LARGEST_PART * 256 {
        let quotient = old.0 / new.0;
        (old, new) = (new, (old.0 - quotient * new.0, old.1 - quotient * new.1));
    }
    (new.1.abs() <= LARGEST_PART / 256).then(|| Number::new(new.0.into(), new.1.into()))
}

/// A combination of monomials: its value in each state, and then the factor of each monomial.
struct Column {
    /// The state in which it is 1, and all later columns are 0.
    pivot: usize,
    entries: Vec<u64>,
}

/// The different values of `dimensions` in those `states` that give each of them one.
fn rows<'s>(
    dimensions: &[Term],
    states: impl Iterator<Item = &'s State>,
    most: usize,
) -> Vec<Vec<u64>> {
    let mut rows = OrderedSet::<Vec<u64>>::default();
    for state in states {
        let mut evaluator = Evaluator::new(state);
        let value = |term| residue(evaluator.value(term).ok()?.as_number()?);
        rows.extend(dimensions.iter().map(value).collect::<Option<Vec<_>>>());
        if rows.len() >= most {
            break;
        }
    }
    rows.into_iter().collect()
}

/// Equations of at most `degree` among the `dimensions`, which are solved for the later ones first.
pub fn equations<'s>(
    dimensions: &[Term],
    states: impl Iterator<Item = &'s State>,
    degree: usize,
) -> Vec<Term> {
    let all = (1..=degree)
        .fold(1, |count, own| (count * (dimensions.len() + own) / own).min(MOST_MONOMIALS));
    let rows = rows(dimensions, states, all + all / 3 + 4 * SPARE_STATES);
    let values = |at: usize| rows.iter().map(|row| row.get(at)).collect::<OrderedSet<_>>().len();
    let values: Vec<usize> = (0..dimensions.len()).map(values).collect();
    // Any function of a number with few values is a polynomial of a low degree.
    let is_telling = |monomial: &Monomial| {
        let mut powers = monomial.atoms().chunk_by(usize::eq);
        monomial.degree() <= 2
            || powers.all(|power| {
                power.first().and_then(|&at| values.get(at)) > Some(&(3 * power.len()))
            })
    };
    let (mut columns, mut free) = (Vec::<Column>::new(), Vec::<Monomial>::new());
    let (mut leads, mut found) = (Vec::<Monomial>::new(), Vec::new());
    let mut pending = std::collections::BTreeSet::from([Monomial::ONE]);
    while let Some(monomial) = pending.pop_first() {
        let is_unsure = monomial.degree() > 1 && free.len() + SPARE_STATES > rows.len();
        if is_unsure
            || rows.is_empty()
            || free.len() >= MOST_MONOMIALS
            || found.len() >= MOST_EQUATIONS
        {
            break;
        } else if leads.iter().any(|lead| monomial.is_multiple_of(lead)) {
            continue;
        }
        let entries = remainder(&monomial, &rows, &columns);
        match entries.iter().take(rows.len()).enumerate().find(|(_, own)| **own != 0) {
            Some((pivot, &value)) => {
                let scale = inverse(value);
                columns.push(Column {
                    pivot,
                    entries: entries.iter().map(|&own| times(own, scale)).collect(),
                });
                let higher = (0..dimensions.len()).map(|at| monomial.times(&Monomial::atom(at)));
                pending.extend(higher.filter(|own| own.degree() <= degree && is_telling(own)));
                free.push(monomial);
            }
            None => {
                let parts = free.iter().chain([&monomial]).zip(entries.iter().skip(rows.len()));
                let parts = parts.map(|(own, &factor)| Some((own.clone(), lifted(factor)?)));
                found.extend(
                    parts
                        .collect::<Option<Polynomial>>()
                        .and_then(|own| equation(&own, dimensions)),
                );
                leads.push(monomial);
            }
        }
    }
    found
}

/// The column of `monomial`, less what the `columns` can make of it.
fn remainder(monomial: &Monomial, rows: &[Vec<u64>], columns: &[Column]) -> Vec<u64> {
    let value = |row: &Vec<u64>| {
        monomial.atoms().iter().filter_map(|&at| row.get(at)).fold(1, |a, &b| times(a, b))
    };
    let mut entries: Vec<u64> =
        rows.iter().map(value).chain(columns.iter().map(|_| 0)).chain([1]).collect();
    for column in columns {
        if let Some(factor) =
            entries.get(column.pivot).filter(|&&own| own != 0).map(|own| PRIME - own)
        {
            for (own, &other) in entries.iter_mut().zip(&column.entries) {
                *own = reduced(*own + times(factor, other));
            }
        }
    }
    entries
}

/// That `polynomial` is 0, unless that is long or only lists the values of one dimension.
fn equation(polynomial: &Polynomial, dimensions: &[Term]) -> Option<Term> {
    let atoms: OrderedSet<_> = polynomial.monomials().flat_map(Monomial::atoms).collect();
    if polynomial.size() > MOST_SUMMANDS || atoms.len() == 1 && polynomial.degree() > 2 {
        return None;
    }
    let product = |monomial: &Monomial| {
        let factors = monomial.atoms().iter().filter_map(|&at| dimensions.get(at).cloned());
        factors
            .reduce(|a, b| Term::binary(Op::Mul, &a, &b))
            .unwrap_or_else(|| Term::number(number(1)))
    };
    Some(polynomial.whole().linear(product).compared(Op::Eq))
}
