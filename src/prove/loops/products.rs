//! Proposals with products, powers, calls and division by a variable.

use super::candidates::Clues;
use super::equations::equations;
use super::shapes::Dimensions;
use crate::logic::{
    Evaluator, Linear, Op, OrderedSet, State, Substitution, Term, Type, Var, work_done,
};
use crate::solver::{is_hard, is_hard_itself};
use crate::symbolic::{CutLoop, Symbols};

/// How many states a call is tried on, and what it may cost on them all.
const CALL_STATES: usize = 120;
const CALL_WORK: usize = 200_000;
const MOST_VARIANTS: usize = 24;

fn divides(divisor: &Term, dividend: &Term) -> Term {
    Term::binary(Op::Mod, dividend, divisor).equals(&Term::int(0))
}

fn is_whole(term: &&Term) -> bool {
    *term.ty() == Type::Int
}

/// The nonlinear goals and tests, as they are and with what the loop has reached so far.
pub fn nonlinear_wishes(cut: &CutLoop, clues: &Clues) -> Vec<Term> {
    let (mut found, mut template) = (OrderedSet::default(), cut.abstraction());
    for goal in clues.goals.iter().chain(&clues.checks).filter(|own| is_hard(own)) {
        found.insert(goal.clone());
        let tidy = |part: &Term| {
            matches!(part.as_app(), Some((Op::Add | Op::Sub, _))).then(|| Linear::of(part).term())
        };
        found.extend(
            clues.partly_reached(goal, true).iter().map(|own| Substitution::new(tidy).apply(own)),
        );
    }
    // A number that takes the tested value in one branch keeps the outcome of that test.
    let mut renamings = vec![None];
    for (var, (_, back)) in clues.numbers.iter().zip(cut.back.iter().cycle()) {
        let next = back.value(var);
        let branches =
            next.as_app().filter(|(op, _)| *op == Op::If).map_or(&[][..], |(_, args)| args);
        renamings
            .extend(branches.iter().skip(1).filter_map(&mut template).map(|own| Some((own, var))));
    }
    for test in clues.tests.iter().filter(|own| is_hard(own)) {
        for renaming in &renamings {
            let name = |part: &Term| {
                renaming.as_ref().filter(|own| own.0 == *part).map(|own| own.1.term().clone())
            };
            let test = Substitution::new(name).apply(test);
            found.extend([test.negated(), test]);
        }
    }
    found.into_iter().filter(|own| cut.changes(own)).collect()
}

/// That a number has moved by a multiple of a fixed one, where the goals divide by a variable.
pub fn multiples(cut: &CutLoop, clues: &Clues, dimensions: &Dimensions) -> Vec<Term> {
    let parts = Term::subterms(clues.goals.iter().chain(&clues.checks).chain(&clues.tests));
    let is_division = |part: &&Term| {
        matches!(part.as_app(), Some((Op::Div | Op::Mod, _))) && is_hard_itself(part)
    };
    let mut found = OrderedSet::default();
    for term in
        dimensions.changing.iter().filter(is_whole).filter(|_| parts.iter().any(is_division))
    {
        let start = cut.at_entry(term);
        for fixed in dimensions.fixed.iter().filter(is_whole) {
            let moved = if start == *fixed {
                term.clone()
            } else {
                Linear::difference(term, &start).term()
            };
            found.insert(divides(fixed, &moved));
        }
    }
    found.into_iter().collect()
}

/// That a product of two numbers is an upper limit for a third.
pub fn ceilings(dimensions: &Dimensions) -> Vec<Term> {
    let (all, mut found) = (dimensions.all(), Vec::new());
    for (at, a) in all.iter().enumerate().filter(|_| all.len() <= 5) {
        for b in all.iter().take(at).filter(|b| dimensions.fixed.contains(b)) {
            let others = dimensions.changing.iter().filter(|own| *own != a);
            found.extend(others.map(|own| Term::binary(Op::Le, own, &Term::binary(Op::Mul, a, b))));
        }
    }
    found
}

/// A proposal that holds for every value of `any`, and so also where that is the `divisor`.
pub struct CommonDivisor {
    pub any: Var,
    pub divisor: Term,
    pub proposal: Term,
}

/// Where a number must in the end divide another: whatever divides the loop's numbers divides that one.
pub fn common_divisors(
    cut: &CutLoop,
    clues: &Clues,
    dimensions: &Dimensions,
    symbols: &Symbols,
) -> Vec<CommonDivisor> {
    let numbers: Vec<&Term> = dimensions.changing.iter().filter(is_whole).take(4).collect();
    let mut found = Vec::new();
    for part in Term::subterms(&clues.goals) {
        let Some((Op::Mod, [dividend, divisor])) = part.as_app() else { continue };
        let Some(var) =
            divisor.as_var().filter(|_| numbers.contains(&divisor) && !cut.changes(dividend))
        else {
            continue;
        };
        let any = symbols.like(&var);
        for other in numbers.iter().filter(|own| **own != divisor) {
            let nonzero = any.term().equals(&Term::int(0)).negated();
            let given =
                Term::and([nonzero, divides(any.term(), divisor), divides(any.term(), other)]);
            let proposal = given.implies(&divides(any.term(), dividend));
            found.push(CommonDivisor { any: any.clone(), divisor: divisor.clone(), proposal });
        }
    }
    found
}

/// Equations about the powers and calls of the goals, with the loop's numbers as their arguments.
pub fn about_calls(
    cut: &CutLoop,
    clues: &Clues,
    dimensions: &Dimensions,
    states: &[State],
) -> Vec<Term> {
    let is_call = |part: &&Term| match part.as_app() {
        Some((Op::Power, [_, exponent])) => exponent.as_value().is_none(),
        Some((Op::Call, args)) => {
            part.ty().is_numeric() && args.iter().all(|arg| arg.ty().is_numeric())
        }
        _ => false,
    };
    let (states, mut found) = (states.get(..CALL_STATES).unwrap_or(states), OrderedSet::default());
    for call in Term::subterms(&clues.goals).into_iter().filter(is_call).take(2) {
        for variant in variants(call, dimensions).iter().filter(|own| is_cheap(own, states)) {
            let both: OrderedSet<Term> = [call.clone(), variant.clone()].into_iter().collect();
            let all: Vec<Term> = dimensions.all().into_iter().chain(both).collect();
            let square = Term::binary(Op::Mul, variant, variant);
            let speaks = |own: &Term| {
                let parts = Term::subterms([own]);
                cut.changes(own) && parts.contains(&variant) && !parts.contains(&&square)
            };
            found.extend(equations(&all, states.iter(), 2).into_iter().filter(speaks).take(1));
        }
    }
    found.into_iter().collect()
}

/// `call` with each argument as it is, or with a number that the loop changes.
fn variants(call: &Term, dimensions: &Dimensions) -> Vec<Term> {
    let Some((op, args)) = call.as_app() else { return Vec::new() };
    let mut lists = vec![Vec::<Term>::new()];
    for (at, arg) in args.iter().enumerate() {
        let fits = |own: &&Term| (op == Op::Power || at > 0) && !own.ty().is_wider_than(arg.ty());
        let choices: OrderedSet<&Term> =
            [arg].into_iter().chain(dimensions.changing.iter().filter(fits)).collect();
        let longer = |list: &Vec<Term>| {
            let unused = choices.iter().filter(|own| **own == arg || !list.contains(own));
            unused.map(|&own| [list.clone(), vec![own.clone()]].concat()).collect::<Vec<_>>()
        };
        lists = lists.iter().flat_map(longer).take(MOST_VARIANTS).collect();
    }
    lists.into_iter().map(|list| Term::app(op, list)).filter(is_hard).collect()
}

fn is_cheap(term: &Term, states: &[State]) -> bool {
    let start = work_done();
    states.iter().all(|state| {
        let has_value = Evaluator::new(state).value(term).is_ok();
        has_value && work_done().wrapping_sub(start) < CALL_WORK
    })
}
