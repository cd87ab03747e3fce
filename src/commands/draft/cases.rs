//! Splitting what an activity does into cases without an `if`, and shortening their conditions.

use crate::base::deep;
use crate::logic::{Op, Substitution, Term};
use crate::solver::Prover;

/// With more, a list of cases is no longer worth reading.
const MOST_CASES: usize = 96;

/// A conjunction, as its parts.
pub type Cube = Vec<Term>;

/// The first test that `term` makes: within an `if`, or with `is_test`, at its top too.
fn first_test(term: &Term, is_test: bool) -> Option<Term> {
    use Op::*;
    match term.as_app() {
        Some((Not | And | Or | AndThen | OrElse | Implies | Iff | If, args)) if is_test => {
            args.iter().find_map(|arg| deep(|| first_test(arg, true)))
        }
        _ if term.as_value().is_some() => None,
        _ => {
            let choice = |own: &&Term| matches!(own.as_app(), Some((If, [test, ..])) if test.free().is_empty());
            // Wholes come after their parts.
            match Term::subterms([term]).into_iter().rfind(choice) {
                Some(choice) => deep(|| first_test(choice.args().first()?, true)),
                None => is_test.then(|| term.clone()),
            }
        }
    }
}

/// The cases in which `holds` is true, each with what the `tests` and then the `values` are there.
/// Each of the `tests` becomes a constant. `None` if there are too many.
pub fn split(
    prover: &mut Prover,
    holds: &Term,
    tests: &[Term],
    values: &[Term],
) -> Option<Vec<(Cube, Vec<Term>)>> {
    let terms = [std::slice::from_ref(holds), tests, values].concat();
    let (mut pending, mut found) = (vec![(Cube::new(), terms)], Vec::new());
    for _ in 0..16 * MOST_CASES {
        let Some((cube, terms)) = pending.pop() else { return Some(found) };
        if terms.first().is_some_and(|holds| holds.is(false)) {
            continue;
        }
        let mut each = terms.iter().enumerate();
        let Some(test) = each.find_map(|(at, term)| first_test(term, at <= tests.len())) else {
            found.push((cube, terms.into_iter().skip(1).collect()));
            if found.len() > MOST_CASES {
                return None;
            }
            continue;
        };
        let sides = [(false, test.negated()), (true, test.clone())];
        let mut is_possible =
            |side: &Term| !prover.probe(&Term::and(cube.iter().chain([side]).cloned())).is_never();
        let sides: Vec<_> = sides.into_iter().filter(|(_, side)| is_possible(side)).collect();
        for (truth, side) in &sides {
            // A test that can go only one way says nothing new.
            let news = (sides.len() > 1).then_some(side);
            let (negated, cube) = (test.negated(), cube.iter().chain(news).cloned().collect());
            let mut settled = Substitution::new(|part: &Term| {
                (*part == test || *part == negated).then(|| Term::bool((*part == test) == *truth))
            });
            pending.push((cube, terms.iter().map(|term| settled.apply(term)).collect()));
        }
    }
    None
}

/// Fewer and shorter cubes for the same inputs. `region` gives the inputs that a cube is taken to stand for.
pub fn shortened(prover: &mut Prover, cubes: &[Cube], region: impl Fn(&Term) -> Term) -> Vec<Cube> {
    let whole = |cube: &Cube| Term::and(cube.iter().cloned());
    let mut is_within =
        |cube: &Term, all: &Term| prover.probe(&cube.both(&all.negated())).is_never();
    let (all, mut kept) =
        (Term::or(cubes.iter().map(|own| whole(own).is_true())), Vec::<Cube>::new());
    let others = |kept: &[Cube], but: usize| {
        Term::or(
            kept.iter()
                .enumerate()
                .filter(|(at, _)| *at != but)
                .map(|(_, own)| whole(own).is_true()),
        )
    };
    for cube in cubes {
        if !kept.is_empty() && is_within(&whole(cube).is_true(), &others(&kept, usize::MAX)) {
            continue;
        }
        let mut short = cube.clone();
        for part in cube {
            let fewer: Cube = short.iter().filter(|own| *own != part).cloned().collect();
            if is_within(&region(&whole(&fewer)), &all) {
                short = fewer;
            }
        }
        kept.push(short);
    }
    for at in (0..kept.len().saturating_sub(1)).rev() {
        if kept.get(at).is_some_and(|own| is_within(&whole(own).is_true(), &others(&kept, at))) {
            kept.remove(at);
        }
    }
    kept
}
