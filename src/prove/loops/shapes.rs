//! What a loop's invariant may speak of: its numbers, sums of them, and the cases that its tests make.

use std::collections::BTreeSet;

use num_traits::{Signed, ToPrimitive, Zero};

use super::candidates::Clues;
use super::hull::Hull;
use super::limits::Limits;
use crate::logic::{Linear, Number, Op, OrderedSet, Set, Stage, State, Term, Type, number};
use crate::solver::{Prover, is_hard};
use crate::symbolic::{CutLoop, Summary};

const MOST_FIXED: usize = 8;
/// A number with more values than this is no flag or mode.
const FEW_VALUES: usize = 4;

/// The terms of `summary` on which a proof of `goals` may depend.
pub fn needed(summary: &Summary, goals: &[Term]) -> Set<Term> {
    let mut roots = goals.to_vec();
    roots.extend(summary.obligations.iter().map(|obligation| obligation.fails.clone()));
    roots.extend(summary.visits.iter().map(|visit| visit.guard.clone()));
    let mut sources = crate::logic::Map::<Term, Vec<Term>>::default();
    for cut in &summary.cuts {
        for var in &cut.found.written {
            let values = cut.arrivals.iter().map(|(_, point)| point.value(var));
            sources.insert(cut.inside.value(var), values.collect());
        }
    }
    let mut needed = Set::default();
    while let Some(term) = roots.pop() {
        if needed.insert(term.clone()) {
            roots.extend(
                term.args().iter().cloned().chain(sources.remove(&term).unwrap_or_default()),
            );
        }
    }
    needed
}

/// The numbers that matter at a loop's head.
pub struct Dimensions {
    pub changing: Vec<Term>,
    /// What a pass reads and leaves alone, and where the others began.
    pub fixed: Vec<Term>,
}

impl Dimensions {
    pub fn new(cut: &CutLoop, clues: &Clues, summary: &Summary) -> Self {
        let vars = &clues.numbers;
        let mut sources: Vec<Term> = vars.iter().map(|var| cut.on_entry(var)).collect();
        let next: Vec<Term> =
            cut.back.iter().flat_map(|(_, back)| vars.iter().map(|var| back.value(var))).collect();
        let mut template = cut.abstraction();
        sources.extend(Term::subterms(&next).into_iter().take(200).filter_map(&mut template));
        sources.extend(clues.tests.iter().chain(&clues.goals).cloned());
        // What an inner loop tests, adds and starts from.
        let is_inner =
            |other: &&CutLoop| other.depth > cut.depth && cut.found.holds(other.found.head);
        for inner in summary.cuts.iter().filter(is_inner).take(MOST_FIXED) {
            let visits = summary.visits.get(inner.visits.clone()).unwrap_or_default();
            let values = inner
                .arrivals
                .iter()
                .flat_map(|(_, point)| inner.found.written.iter().map(|var| point.value(var)));
            let terms: Vec<Term> =
                visits.iter().map(|visit| visit.guard.clone()).chain(values).collect();
            let leaves = Term::subterms(&terms).into_iter().filter(|part| part.as_var().is_some());
            sources.extend(leaves.filter_map(&mut template));
        }
        let fixed = Term::subterms(&sources)
            .into_iter()
            .filter(|part| part.as_var().is_some() && part.ty().is_numeric() && !cut.changes(part));
        // Where a number that does not matter began does not matter either.
        let matters = |part: &&Term| {
            let on_entry = part.as_var().filter(|var| var.stage() == Stage::OnEntry);
            on_entry.is_none_or(|var| vars.contains(&var.at(Stage::Current)))
        };
        let fixed = fixed.filter(matters).take(MOST_FIXED.max(vars.len() + 2)).cloned().collect();
        Self { changing: vars.iter().map(|var| var.term().clone()).collect(), fixed }
    }

    pub fn all(&self) -> Vec<Term> {
        [self.fixed.clone(), self.changing.clone()].concat()
    }

    pub fn hull(&self) -> Hull {
        Hull::new(self.changing.clone(), self.fixed.clone())
    }

    /// Limits on each number and on what the loop compares. With `mixed`, also on sums of two or three.
    pub fn limits(&self, cut: &CutLoop, clues: &Clues, mixed: bool) -> Limits {
        let compared = Clues::differences(&clues.tests).chain(Clues::differences(&clues.checks));
        let (mut sums, mut constants) = (Vec::new(), BTreeSet::from([number(0), number(1)]));
        sums.extend(self.changing.iter().map(Linear::of));
        for (_, sum) in compared.filter(|(_, sum)| !is_hard(&sum.term())) {
            constants.insert(sum.constant.abs());
            sums.push(Linear { constant: Number::zero(), ..sum });
        }
        if mixed {
            sums.extend(self.mixed_sums(clues));
        }
        let entries = clues.numbers.iter().filter_map(|var| cut.on_entry(var).as_number().cloned());
        constants.extend(entries.map(|own| own.abs()));
        let near = constants.iter().flat_map(|own| [own - number(1), own.clone(), own + number(1)]);
        let thresholds: BTreeSet<Number> = near.flat_map(|own| [-&own, own]).collect();
        let both = sums.into_iter().flat_map(|sum| [sum.times(&number(-1)), sum]);
        let mut seen = Set::default();
        let sums = both.filter(|sum| !sum.atoms.is_empty() && seen.insert(sum.whole().term()));
        Limits::new(sums, thresholds.into_iter().collect())
    }

    fn mixed_sums(&self, clues: &Clues) -> Vec<Linear> {
        let all: Vec<Linear> =
            self.changing.iter().chain(&self.fixed).take(7).map(Linear::of).collect();
        let with_later = |sum: &Linear, after: usize| {
            let later = all.iter().enumerate().skip(after + 1);
            let both = later.flat_map(|(at, own)| {
                [1, -1].map(|sign| (sum.clone().plus(own, &number(sign)), at))
            });
            both.collect::<Vec<_>>()
        };
        let firsts = all.iter().enumerate().take(self.changing.len());
        let pairs: Vec<_> = firsts.flat_map(|(at, own)| with_later(own, at)).collect();
        let triples =
            pairs.iter().filter(|_| all.len() <= 4).flat_map(|(sum, at)| with_later(sum, *at));
        let mut sums: Vec<Linear> =
            pairs.iter().cloned().chain(triples).map(|(sum, _)| sum).collect();
        // A pass that adds a to x and b to y leaves b * x - a * y as it is.
        let steps = clues.steps.iter().flat_map(|(var, steps)| {
            let constants = steps.iter().flatten().filter_map(Linear::as_constant);
            let sizes: BTreeSet<_> = constants.filter(|step| !step.is_zero()).collect();
            sizes.into_iter().map(move |step| (var, step))
        });
        let steps: Vec<_> = steps.take(8).collect();
        for (at, (x, a)) in steps.iter().enumerate() {
            for (y, b) in steps.iter().take(at).filter(|(y, b)| x != y && a.abs() != b.abs()) {
                sums.push(Linear::of(x.term()).times(b).plus(&Linear::of(y.term()), &-*a));
            }
        }
        sums
    }

    /// That a number which was seen with few values has one of them.
    pub fn modes(&self, states: &[State]) -> Vec<Term> {
        let modes = |term: &Term| {
            let values: BTreeSet<_> = states.iter().filter_map(|state| state.get(term)).collect();
            let is_mode = (2..=FEW_VALUES).contains(&values.len());
            let tests = values.into_iter().filter(|_| is_mode);
            tests.map(|value| term.equals(&Term::value(value.clone()))).collect::<Vec<_>>()
        };
        self.changing.iter().flat_map(modes).collect()
    }
}

/// What a pass tests. A remainder by a small number is tested for each of its values.
pub fn switches(cut: &CutLoop, clues: &Clues, summary: &Summary) -> Vec<Term> {
    let mut template = cut.abstraction();
    let guards =
        summary.visits.get(cut.visits.clone()).unwrap_or_default().iter().map(|visit| &visit.guard);
    let tests = Term::subterms(guards).into_iter().filter(|part| {
        part.as_comparison().is_some()
            || *part.ty() == Type::Bool && part.as_var().is_some_and(|var| var.is_named())
    });
    let mut found: OrderedSet<Term> =
        clues.tests.iter().cloned().chain(tests.filter_map(&mut template)).collect();
    for part in Term::subterms(&clues.tests) {
        if let Some((Op::Mod, [_, divisor])) = part.as_app() {
            let count =
                divisor.as_number().and_then(ToPrimitive::to_i64).filter(|&count| count <= 8);
            found.extend((1..count.unwrap_or(0)).map(|rest| part.equals(&Term::int(rest))));
        }
    }
    found.into_iter().collect()
}

/// The ways for the first few `tests` to come out, at most `most` of them, that are not ruled out by what is `known`.
pub fn cells(prover: &mut Prover, known: &Term, tests: &[Term], most: usize) -> Vec<Term> {
    let mut cells = vec![Term::bool(true)];
    prover.assuming(known, |prover| {
        for test in tests.iter().filter(|test| !is_hard(test) && !test.has_data()).take(2 * most) {
            let mut split = |cell: &Term| {
                let both = [cell.both(test), cell.both(&test.negated())];
                let is_split = both.iter().all(|own| !prover.glance(own).is_never());
                if is_split { both.to_vec() } else { vec![cell.clone()] }
            };
            let finer: Vec<Term> = cells.iter().flat_map(&mut split).collect();
            if finer.len() > most {
                break;
            }
            cells = finer;
        }
    });
    cells.iter().map(crate::logic::simplified_conjunction).collect()
}
