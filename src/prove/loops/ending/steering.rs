//! Guessing choices and inputs that lead out of a loop, however many passes that takes.

use num_traits::{One, Signed};

use super::argument::{Argument, Then};
use super::clues::{Clues, difference};
use super::endless::is_huge;
use super::modest::Modest;
use super::pass::{Pass, by_cases, place};
use crate::logic::{
    Evaluator, Linear, Map, Op, OrderedMap, OrderedSet, State, Term, Type, Value, Var, number,
};
use crate::prove::task::Task;
use crate::solver::Prover;

const MOST_POLICIES: usize = 48;

/// What to choose for each symbol that a pass leaves open, given the state.
type Policy = Map<Var, Term>;

/// Whether from every state some choices lead to a way out.
pub fn can_leave(task: Task, prover: &mut Prover, pass: &Pass) -> bool {
    let clues = Clues::new(pass, &[&pass.goes, &pass.leaves]);
    let effect = |policy: &Policy| -> Vec<Term> {
        let after = clues.vars.iter().map(|var| pass.after(var.term()));
        after.chain([pass.goes.clone()]).map(|term| term.substitute(policy)).collect()
    };
    let mut distinct = OrderedMap::default();
    for policy in policies(pass) {
        distinct.entry(effect(&policy)).or_insert(policy);
    }
    let plain: Vec<Policy> = distinct.into_values().collect();
    let signs = clues.numbers.iter().take(3).map(|own| Linear::of(own).compared(Op::Gt));
    let tests: OrderedSet<Term> = clues.sides().into_iter().take(4).chain(signs).collect();
    let some = || plain.iter().take(4);
    let pairs = || some().flat_map(|a| some().filter(move |b| a != *b).map(move |b| (a, b)));
    let mixed = tests.iter().flat_map(|test| {
        pairs().map(move |(a, b)| -> Policy {
            let choice = |(var, own): (&Var, _)| Some((var.clone(), test.choose(own, b.get(var)?)));
            a.iter().filter_map(choice).collect()
        })
    });
    // Or take the first that brings the compared sums nearer to 0.
    let sizes = clues.compared().map(|sum| Term::app(Op::Abs, [sum.term()]));
    let distance = sizes.fold(Term::int(0), |total, size| Term::binary(Op::Add, &total, &size));
    let nears = Term::binary(Op::Lt, &pass.after(&distance), &distance);
    let choice = |var: &Var| {
        let cases = plain
            .iter()
            .take(8)
            .filter_map(|own| Some((nears.substitute(own), own.get(var)?.clone())));
        Some((var.clone(), by_cases(cases.collect::<Vec<_>>().into_iter())?))
    };
    let greedy: Policy = pass.open.iter().filter_map(choice).collect();
    let states = states(task, pass);
    let works = |policy: &Policy| states.iter().all(|state| leaves(pass, policy, state.clone()));
    // A way out may be too long for a trial, so the plain policies get their turn in any case.
    let likely = plain.iter().cloned().chain(mixed).chain([greedy]).filter(works).take(4);
    let mut all = likely.map(|own| (own, 30)).chain(some().map(|own| (own.clone(), 3)));
    all.any(|(policy, steps)| {
        let steered = (!prover.is_exhausted()).then(|| pass.steered(prover, &policy)).flatten();
        steered.is_some_and(|own| {
            Argument::new(prover, task.symbols, steps).why(&own, Then::GiveUp).is_some()
        })
    })
}

/// Some small states in which a pass may begin.
fn states(task: Task, pass: &Pass) -> Vec<State> {
    let mut random = Modest { generator: task.generator(), size: Some(6), choices: 0 };
    let vars = Clues::new(pass, &[&pass.happens(), &pass.leaves]).vars;
    let vars = vars.into_iter().chain(pass.open.iter().cloned()).filter(|var| *var != place());
    let vars: Vec<(Var, Type)> = vars.map(|var| (var.clone(), var.ty().clone())).collect();
    let draw = |_| {
        let mut state: State =
            vars.iter().map(|(var, ty)| (var.clone(), random.value(ty))).collect();
        state.insert(place(), Value::int(0));
        random.generator.repaired(&vars, &pass.happens(), state)
    };
    let is_small = |state: &State| {
        state.values().filter_map(Value::as_number).all(|own| own.abs() <= number(100))
    };
    (0..100).filter_map(draw).filter(is_small).take(24).collect()
}

/// Whether `policy` soon leads from `state` to a way out.
fn leaves(pass: &Pass, policy: &Policy, mut state: State) -> bool {
    let values = |terms: &mut dyn Iterator<Item = (&Var, &Term)>, state: &State| -> Vec<_> {
        let mut evaluator = Evaluator::new(state);
        terms.filter_map(|(var, term)| Some((var.clone(), evaluator.value(term).ok()?))).collect()
    };
    for _ in 0..400 {
        state.extend(values(&mut policy.iter(), &state));
        if Evaluator::new(&state).holds(&pass.leaves) {
            return true;
        } else if !Evaluator::new(&state).holds(&pass.goes) || state.values().any(is_huge) {
            break;
        }
        state.extend(values(&mut pass.next.iter(), &state));
    }
    false
}

fn policies(pass: &Pass) -> Vec<Policy> {
    let terms = [&pass.goes, &pass.leaves].into_iter().chain(pass.next.values());
    let later = pass.after(&pass.leaves);
    let compared: Vec<Linear> =
        Term::subterms(terms.chain([&later])).into_iter().filter_map(difference).collect();
    let options: Vec<Vec<Term>> =
        pass.open.iter().map(|var| options(pass, &compared, var)).collect();
    // First each symbol takes its first option, its second and so on; then they are mixed.
    let alike = (0..8).map(|at| options.iter().map(|own| at % own.len().max(1)).collect());
    let mixed = (0..MOST_POLICIES).map(|mut code| {
        let pick = |own: &Vec<Term>| {
            let count = own.len().clamp(1, 4);
            let at = code % count;
            code /= count;
            at
        };
        options.iter().map(pick).collect()
    });
    let picks: OrderedSet<Vec<usize>> = alike.chain(mixed).collect();
    let policy = |picks: Vec<usize>| {
        let values = options.iter().zip(picks).filter_map(|(own, at)| own.get(at).cloned());
        pass.open.iter().cloned().zip(values).collect()
    };
    picks.into_iter().map(policy).collect()
}

/// For a number, the values on both sides of each comparison that it takes part in.
fn options(pass: &Pass, compared: &[Linear], var: &Var) -> Vec<Term> {
    if let Some(values) = var.ty().values() {
        return values.into_iter().map(Term::value).collect();
    } else if !var.ty().is_numeric() {
        return vec![Term::value(var.ty().simplest())];
    }
    let mut found = OrderedSet::default();
    for sum in compared {
        let Some(factor) = sum.atoms.get(var.term()) else { continue };
        let root = Linear::of(var.term()).plus(sum, &-factor.recip());
        let is_whole = *var.ty() == Type::Real || factor.abs().is_one();
        if is_whole && pass.is_of_state(&root.term()) {
            let near = |by| Linear { constant: &root.constant + number(by), ..root.clone() }.term();
            found.extend([-1, 1, 0].map(near));
        }
    }
    found.truncate(8);
    found.extend([0, 1, -1].map(Term::int));
    found.into_iter().collect()
}
