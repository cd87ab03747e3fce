//! Numeric terms multiplied out, and written as briefly as a person would.

use num_traits::One;

use crate::base::deep;
use crate::logic::{Linear, Map, Number, Op, Term, Type, number};

/// A product of larger sums stays as it is.
const MOST_SUMMANDS: usize = 64;

fn factors(atom: &Term) -> Vec<Term> {
    match atom.as_app() {
        Some((Op::Mul, parts)) => parts.iter().flat_map(|part| deep(|| factors(part))).collect(),
        _ => vec![atom.clone()],
    }
}

fn only(atom: Term) -> Linear {
    Linear { atoms: [(atom, number(1))].into_iter().collect(), ..Linear::default() }
}

pub fn product(a: &Linear, b: &Linear) -> Linear {
    let without_constant = Linear { atoms: b.atoms.clone(), ..Linear::default() };
    let mut all = a.times(&b.constant).plus(&without_constant, &a.constant);
    for ((left, m), (right, n)) in a.atoms.iter().flat_map(|a| b.atoms.iter().map(move |b| (a, b)))
    {
        let mut parts = [factors(left), factors(right)].concat();
        parts.sort_by_cached_key(Term::to_string);
        let atom = parts.into_iter().reduce(|a, b| Term::binary(Op::Mul, &a, &b));
        all = atom.into_iter().fold(all, |all, atom| all.plus(&only(atom), &(m * n)));
    }
    all
}

/// `term` as a sum of products.
pub fn expanded(term: &Term) -> Linear {
    let Linear { constant, atoms } = Linear::of(term);
    atoms.iter().fold(Linear { constant, ..Linear::default() }, |sum, (atom, factor)| {
        let own = match atom.as_app() {
            Some((Op::Mul, [a, b])) if Term::subterms([atom]).len() < MOST_SUMMANDS => {
                let (a, b) = (expanded(a), expanded(b));
                (a.atoms.len() * b.atoms.len() <= MOST_SUMMANDS).then(|| product(&a, &b))
            }
            _ => None,
        };
        sum.plus(&own.unwrap_or_else(|| only(atom.clone())), factor)
    })
}

/// `sum` as a term of the type `ty`. INVARIANT: for `int`, its value is always whole.
pub fn term_of(sum: &Linear, ty: &Type) -> Term {
    use num_integer::Integer;
    let numbers = sum.atoms.values().chain([&sum.constant]);
    let denominator = numbers.fold(num_bigint::BigInt::one(), |lcm, own| own.denom().lcm(&lcm));
    if *ty == Type::Real || denominator.is_one() {
        return sum.term();
    }
    let denominator = number(denominator);
    Term::binary(Op::Div, &sum.times(&denominator).term(), &Term::number(denominator))
}

/// `sum` with `x - x mod d` for each `d * (x div d)`.
fn with_remainders(sum: &Linear) -> Linear {
    let quotient = |(atom, factor): (&Term, &Number)| {
        let parts = factors(atom);
        let own = parts.iter().find(|own| matches!(own.as_app(), Some((Op::Div, _))))?;
        let [x, d] = own.args() else { return None };
        let whole = product(&Linear::of(d), &only(own.clone()));
        let times =
            whole.atoms.get(atom).filter(|_| whole.atoms.len() == 1).map(|own| factor / own)?;
        let change = expanded(x)
            .plus(&only(Term::binary(Op::Mod, x, d)), &number(-1))
            .plus(&whole, &number(-1));
        times.is_integer().then(|| change.times(&times))
    };
    sum.atoms
        .iter()
        .filter_map(quotient)
        .fold(sum.clone(), |sum, change| sum.plus(&change, &number(1)))
}

/// Keeps the modeller's own form of each sum and comparison, unless another is shorter.
#[derive(Default)]
pub struct Tidier(Map<Term, Term>);

impl Tidier {
    pub fn tidy(&mut self, term: &Term) -> Term {
        let Some((op, args)) = term.as_app() else { return term.clone() };
        if let Some(known) = self.0.get(term) {
            return known.clone();
        }
        let own = Term::app(op, deep(|| args.iter().map(|arg| self.tidy(arg)).collect::<Vec<_>>()));
        let other = match (own.as_app(), own.as_comparison()) {
            (_, Some((op, left, right))) if left.ty().is_numeric() => {
                Some(expanded(&Term::binary(Op::Sub, left, right)).compared(op))
            }
            (Some((Op::Add | Op::Sub | Op::Mul | Op::Neg, _)), _) => {
                Some(with_remainders(&expanded(&own)).term())
            }
            (Some((Op::Or, [a, b])), _) => {
                a.as_comparison().zip(b.as_comparison()).and_then(|pair| match pair {
                    ((Op::Eq, x, y), (op @ (Op::Lt | Op::Gt), v, w)) if (x, y) == (v, w) => {
                        Some(Term::binary(if op == Op::Lt { Op::Le } else { Op::Ge }, x, y))
                    }
                    _ => None,
                })
            }
            _ => None,
        };
        let size = |term: &Term| term.to_string().split([' ', '(']).count();
        let is_backwards =
            own.as_comparison().is_some_and(|(_, left, _)| left.as_value().is_some());
        let best = other
            .filter(|other| size(other) < size(&own) + usize::from(is_backwards))
            .unwrap_or(own);
        self.0.entry(term.clone()).or_insert(best).clone()
    }
}
