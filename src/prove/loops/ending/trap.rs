//! Guessing a *trap* from the states of a long run: a set of states that no pass leaves, and in
//! which no way out is on offer.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::clues::{Clues, difference, has_cases, is_small};
use super::pass::{Pass, is_at};
use super::rates::geometric;
use crate::logic::{
    Evaluator, Linear, Number, Op, OrderedSet, State, Term, Value, Var, number,
    simplified_conjunction,
};
use crate::prove::loops::hull::Hull;
use crate::solver::{Answer, Clause, Model, Prover, is_hard};
use crate::symbolic::Symbols;

/// So many of a run's first states, and of its later ones, are looked at.
const EARLY: usize = 16;
const LATE: usize = 40;
const MOST_ROUNDS: usize = 100;

pub struct Trap {
    pub set: Term,
    /// A run is in the set again after so many passes.
    pub period: usize,
}

fn clues(pass: &Pass) -> Clues {
    Clues::new(pass, &[&pass.goes, &pass.leaves, &pass.fails])
}

/// A trap that has the last of `states`, which a run has when its passes begin.
pub fn trap(prover: &mut Prover, symbols: &Symbols, pass: &Pass, states: &[State]) -> Option<Trap> {
    let clues = clues(pass);
    let places: Vec<Term> = match pass.heads.len() {
        1 => vec![Term::bool(true)],
        count => (0..count).map(is_at).collect(),
    };
    let signs = clues.numbers.iter().take(3).map(|own| Linear::of(own).compared(Op::Gt));
    let tests: OrderedSet<Term> = clues.sides().into_iter().take(5).chain(signs).collect();
    let outcomes = tests.iter().flat_map(|test| [test.clone(), test.negated()]);
    let outcomes = outcomes.flat_map(|test| places.iter().map(move |place| place.both(&test)));
    let by_tests: Vec<Term> = places.iter().cloned().chain(outcomes).take(24).collect();
    let plans = [(1, &places), (2, &places), (1, &by_tests), (3, &places), (4, &places)];
    let is_plain = !is_hard(&pass.escapes(&Term::bool(true)));
    let rare = [5, 6].map(|period| (period, &places)).into_iter().filter(|_| is_plain);
    plans.into_iter().chain(rare).find_map(|(period, cases)| {
        if prover.is_exhausted() {
            return None;
        }
        let pass = pass.times(period, symbols);
        let states: Vec<&State> = states.iter().rev().step_by(period).rev().collect();
        let clues = self::clues(&pass);
        let proposals = cases.iter().flat_map(|case| proposals(&pass, &clues, &states, case));
        let mut ranked: Vec<(usize, Term)> = proposals.collect();
        ranked.sort_by_cached_key(|(rank, part)| (has_cases(part), *rank));
        let somewhere = Term::or(places.iter().cloned());
        let parts: OrderedSet<Term> =
            [somewhere].into_iter().chain(ranked.into_iter().map(|(_, part)| part)).collect();
        prover.charge(150 * parts.len());
        let parts = closed(prover, &pass, &clues, parts.into_iter().collect())?;
        Some(Trap { set: shortened(prover, &pass, parts), period })
    })
}

/// A trap that has `state`, as Z3's Horn engine proposes it.
pub fn horn_trap(prover: &mut Prover, pass: &Pass, state: &State) -> Option<Trap> {
    let vars: Vec<Var> = clues(pass).vars.into_iter().collect();
    let now: Vec<Term> = vars.iter().map(Var::term).cloned().collect();
    let first =
        now.iter().map(|var| Evaluator::new(state).value(var).map_or(var.clone(), Term::value));
    let clause = |condition, then| Clause { given: Some((0, now.clone())), condition, then };
    let clauses = [
        Clause { given: None, condition: Term::bool(true), then: Some((0, first.collect())) },
        clause(pass.goes.clone(), Some((0, now.iter().map(|var| pass.after(var)).collect()))),
        clause(Term::or([pass.leaves.clone(), pass.fails.clone()]), None),
    ];
    let parts = prover.solve_horn(&[vars], &clauses)?.pop()?.conjuncts();
    let parts: OrderedSet<Term> = parts.into_iter().collect();
    let parts = closed(prover, pass, &clues(pass), parts.into_iter().collect())?;
    Some(Trap { set: shortened(prover, pass, parts), period: 1 })
}

/// What holds in `case` in the later half of `states`. What is plainer has a lower rank.
fn proposals(pass: &Pass, clues: &Clues, states: &[&State], case: &Term) -> Vec<(usize, Term)> {
    let (early, late) = states.split_at(states.len() / 2);
    let applies = |state: &&State| Evaluator::new(state).holds(case);
    let early: Vec<&State> = early.iter().copied().filter(applies).take(EARLY).collect();
    let late: Vec<&State> = late.iter().copied().filter(applies).collect();
    // Short stretches, spread out, see both quick and slow changes.
    let stretches = late.rchunks(5).step_by(late.len() / LATE + 1);
    let late: Vec<&State> = stretches.rev().flatten().copied().collect();
    let Some(last) = late.last() else { return vec![(0, case.negated())] };
    let guards = pass.goes.conjuncts().into_iter();
    let mut found: Vec<Term> =
        guards.filter(|own| is_small(own) && pass.is_of_state(own)).collect();
    found.extend(
        clues.sides().iter().chain(&clues.tests).flat_map(|own| [own.clone(), own.negated()]),
    );
    for var in clues.vars.iter().filter(|var| !var.ty().is_numeric()) {
        let has = |value: Value| match value.as_bool() {
            Some(true) => var.term().clone(),
            Some(false) => var.term().negated(),
            None => var.term().equals(&Term::value(value)),
        };
        let seen = Evaluator::new(last).value(var.term()).ok();
        found.extend(seen.filter(|value| value.inner().count() <= 4).map(has));
        found
            .extend(var.ty().values().into_iter().flatten().take(12).map(|own| has(own).negated()));
        found.push(var.ty().admits(var.term()));
    }
    let values = |term: &Term, states: &[&State]| -> Option<Vec<Number>> {
        states
            .iter()
            .map(|own| Evaluator::new(own).value(term).ok()?.as_number().cloned())
            .collect()
    };
    let constants = Term::subterms([&pass.goes].into_iter().chain(pass.next.values()));
    let constants: Vec<&Number> =
        constants.into_iter().filter_map(Term::as_number).take(12).collect();
    let sums =
        clues.numbers.iter().map(Linear::of).chain(clues.compared()).chain(clues.trends(pass));
    let settling = geometric(pass, &clues.numbers).into_iter().map(|(sum, _)| sum);
    let sums = sums.chain(clues.pairs(-1)).chain(clues.pairs(1)).chain(settling);
    let sums: OrderedSet<Term> =
        sums.map(|sum| Linear { constant: number(0), ..sum }.term()).collect();
    let mut ranked = Vec::new();
    for sum in sums.iter().filter(|sum| sum.as_value().is_none()) {
        let Some(late) = values(sum, &late) else { continue };
        let early = values(sum, &early).unwrap_or_default();
        ranked.extend(congruences(sum, &late, &constants).map(|own| (2, own)));
        for factor in [number(1), number(-1)] {
            let [early, late] = [&early, &late]
                .map(|own| own.iter().map(|value| value * &factor).collect::<Vec<_>>());
            ranked.extend(floors(&Linear::of(sum).times(&factor), &early, &late, &constants));
        }
    }
    let mut hull = Hull::new(clues.numbers.iter().cloned().collect(), Vec::new());
    for state in &late {
        let numbers = clues.numbers.iter().map(|own| values(own, &[state])?.pop());
        match numbers.collect::<Option<Vec<Number>>>() {
            Some(numbers) => hull.add(&numbers),
            None => hull.forget(),
        }
    }
    found.retain(|own| late.iter().all(|state| Evaluator::new(state).holds(own)));
    // `x < 0` says more plainly why `x <> 0` lasts.
    let rank = |own: &Term| usize::from(matches!(own.as_comparison(), Some((Op::Ne, ..))));
    let found = found.into_iter().map(|own| (rank(&own), own)).chain(ranked);
    let found = found.chain(hull.terms().into_iter().map(|own| (4, own)));
    // The solver's examples have only short collections.
    let found = found.filter(|(rank, own)| *rank <= 1 || !own.has_data());
    let penalty = if case.conjuncts().len() > usize::from(pass.heads.len() > 1) { 3 } else { 0 };
    found.map(|(rank, own)| (rank + penalty, case.implies(&own))).collect()
}

/// Floors of `sum`, which has these values in a run. A plainer one has a lower rank.
fn floors(
    sum: &Linear,
    early: &[Number],
    late: &[Number],
    constants: &[&Number],
) -> Vec<(usize, Term)> {
    let Some(least) = late.iter().min() else { return Vec::new() };
    let since = |at: usize| early.iter().skip(at).min().map_or(least, |own| own.min(least)).clone();
    let near =
        constants.iter().flat_map(|&own| [own.clone(), -own]).filter(|own| own <= least).max();
    let round = [number(0), number(1), number(2)].into_iter().map(|floor| (0, floor));
    let seen = [0, 1, 2, 4, 8, EARLY].into_iter().map(|at| (3 + at, since(at)));
    let floors = round.chain(near.map(|floor| (1, floor))).chain(seen);
    let is_short = |floor: &Number| floor.numer().bits() + floor.denom().bits() <= 64;
    let floors = floors.filter(|(_, floor)| floor <= least && is_short(floor));
    let above = |floor: Number, op| Linear { constant: -floor, ..sum.clone() }.compared(op);
    let positive =
        (least.is_positive() && !least.is_integer()).then(|| (0, above(number(0), Op::Gt)));
    positive.into_iter().chain(floors.map(|(rank, floor)| (rank, above(floor, Op::Ge)))).collect()
}

/// The remainders that all `values` of `sum` share.
fn congruences(sum: &Term, values: &[Number], constants: &[&Number]) -> impl Iterator<Item = Term> {
    let first = values.first().map(Number::to_integer).unwrap_or_default();
    let common =
        values.iter().fold(BigInt::zero(), |gcd, own| gcd.gcd(&(own.to_integer() - &first)));
    let is_useful = *sum.ty() == crate::logic::Type::Int
        && !common.is_zero()
        && !is_hard(sum)
        && !has_cases(sum);
    let named = constants.iter().map(|own| own.to_integer().abs()).chain([2.into()]);
    let own = (common.bits() <= 16).then(|| common.clone());
    let moduli: OrderedSet<BigInt> = named
        .chain(own)
        .filter(|own| is_useful && *own > BigInt::one() && common.is_multiple_of(own))
        .collect();
    moduli.into_iter().map(move |modulus| {
        let rest = Term::number(number(first.mod_floor(&modulus)));
        Term::binary(Op::Mod, sum, &Term::number(number(modulus))).equals(&rest)
    })
}

/// Those of `parts` that make the smallest set that no pass leaves, if no way out is on offer in it.
fn closed(
    prover: &mut Prover,
    pass: &Pass,
    clues: &Clues,
    mut parts: Vec<Term>,
) -> Option<Vec<Term>> {
    for _ in 0..MOST_ROUNDS {
        if prover.is_exhausted() {
            break;
        }
        let model = match prover.probe(&pass.escapes(&Term::and(parts.iter().cloned()))) {
            Answer::Never(_) => return Some(parts),
            answer => answer.example()?,
        };
        let count = parts.len();
        prover.charge(8 * count);
        let after = state_in(&model, clues, |var| pass.after(var))?;
        let mut after = Evaluator::new(&after);
        parts.retain(|part| after.holds(part));
        if parts.len() == count || model.truth(&pass.leaves)? || model.truth(&pass.fails)? {
            break;
        }
    }
    None
}

fn state_in(model: &Model, clues: &Clues, value: impl Fn(&Term) -> Term) -> Option<State> {
    clues.vars.iter().map(|var| Some((var.clone(), model.value(&value(var.term()))?))).collect()
}

/// Few of `parts`, which make a trap, that make one too. Earlier ones are preferred.
fn shortened(prover: &mut Prover, pass: &Pass, parts: Vec<Term>) -> Term {
    let mut ask = |parts: &[Term]| match prover.is_exhausted() {
        true => Answer::GaveUp,
        false => prover.probe(&pass.escapes(&Term::and(parts.iter().cloned()))),
    };
    let (mut needed, clues) = (Vec::new(), clues(pass));
    while needed.len() < parts.len() {
        let state = match ask(&needed) {
            Answer::Never(_) => break,
            answer => answer.example().and_then(|model| state_in(&model, &clues, Term::clone)),
        };
        let others = || parts.iter().filter(|part| !needed.contains(*part));
        let lacking =
            state.and_then(|state| others().find(|part| !Evaluator::new(&state).holds(part)));
        // Where the solver gives up, more parts may make the question easier.
        let more: Vec<Term> = match lacking {
            Some(part) => vec![part.clone()],
            None => others().take(3 * needed.len() + 8).cloned().collect(),
        };
        needed.extend(more);
    }
    // A part may be needed only by one that is dropped later.
    for _ in 0..2 {
        for at in (0..needed.len()).rev() {
            let part = needed.remove(at);
            if !ask(&needed).is_never() {
                needed.insert(at, part);
            }
        }
    }
    tidied(&simplified_conjunction(&Term::and(needed)).conjuncts())
}

/// `parts`, with two bounds that meet as one equation.
fn tidied(parts: &[Term]) -> Term {
    let floor = |part: &Term| match part.as_comparison()?.0 {
        Op::Ge => difference(part),
        Op::Le => Some(difference(part)?.times(&number(-1))),
        _ => None,
    };
    let tidy = |(at, part): (usize, &Term)| {
        let Some(sum) = floor(part) else { return part.clone() };
        match parts.iter().position(|other| floor(other) == Some(sum.times(&number(-1)))) {
            Some(other) if other < at => Term::bool(true),
            Some(_) => sum.compared(Op::Eq),
            None => part.clone(),
        }
    };
    Term::and(parts.iter().enumerate().map(tidy))
}
