//! The search for an argument that passes cannot go on for ever.
//!
//! Each step sets passes aside or splits them into cases, until none is left. No step makes the
//! rest harder, so none is taken back.

use num_traits::Signed;

use super::clues::{Clues, difference, signs};
use super::courses::{Course, courses};
use super::farkas::{Measure, measures};
use super::pass::{Pass, by_cases, is_at};
use super::rates::geometric;
use super::reason::Reason;
use crate::logic::{Linear, Number, OrderedSet, Term, number};
use crate::solver::{Answer, Model, Prover, is_hard};
use crate::symbolic::Symbols;

pub struct Argument<'a> {
    prover: &'a mut Prover,
    symbols: &'a Symbols,
    steps_left: usize,
    /// The passes for which single ones gave no further step.
    pub stuck: Option<Pass>,
}

/// What to make of passes for which there is no further step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    GiveUp,
    /// Look at the pass before, and at several in a row.
    Widen,
}

/// A step that was checked, and the passes that it leaves.
enum Step {
    Falls(Vec<Measure>, Pass),
    Cases(Term, Box<[Pass; 2]>),
    Outgrows([Term; 2], Pass),
    Brief,
}

impl<'a> Argument<'a> {
    pub fn new(prover: &'a mut Prover, symbols: &'a Symbols, steps: usize) -> Self {
        Self { prover, symbols, steps_left: steps, stuck: None }
    }

    pub fn why(&mut self, pass: &Pass, then: Then) -> Option<Reason> {
        self.reason(pass, &Clues::new(pass, &[&pass.goes]), then)
    }

    /// The `clues` are those of all passes, so that the steps do not feed on their own conditions.
    fn reason(&mut self, pass: &Pass, clues: &Clues, then: Then) -> Option<Reason> {
        if pass.is_impossible(self.prover) {
            return Some(Reason::Impossible);
        }
        self.steps_left = self.steps_left.checked_sub(1).filter(|_| !self.prover.is_exhausted())?;
        let step = self.step(pass, clues);
        let mut rest = |pass: &Pass| self.reason(pass, clues, then);
        match step {
            Some(Step::Brief) => Some(Reason::Brief),
            Some(Step::Outgrows(terms, pass)) => Some(Reason::Outgrows(terms, rest(&pass)?.into())),
            Some(Step::Falls(phases, pass)) => Some(Reason::Falls(phases, rest(&pass)?.into())),
            Some(Step::Cases(case, parts)) => {
                let [inside, outside] = &*parts;
                Some(Reason::Cases(case, [rest(inside)?, rest(outside)?].into()))
            }
            None if then == Then::GiveUp => None,
            None => {
                let reason = self.widened(pass, clues);
                self.stuck = reason.is_none().then(|| pass.clone());
                reason
            }
        }
    }

    fn widened(&mut self, pass: &Pass, clues: &Clues) -> Option<Reason> {
        let later = pass.after_another(&clues.vars, self.symbols);
        let in_a_row = |this: &mut Self, count| {
            let reason = this.why(&pass.times(count, this.symbols), Then::GiveUp)?;
            Some(Reason::Over(count, Box::new(reason)))
        };
        let counts: &[usize] = if is_hard(&pass.goes) { &[2] } else { &[2, 3, 4, 5, 6] };
        self.reason(&later, clues, Then::GiveUp)
            .or_else(|| counts.iter().find_map(|&count| in_a_row(self, count)))
            .or_else(|| self.ends_within(pass, 40).then_some(Reason::Brief))
    }

    /// The simplest step that helps.
    fn step(&mut self, pass: &Pass, clues: &Clues) -> Option<Step> {
        let numbers = numbers(pass, clues);
        let places: Vec<Term> = (1..pass.heads.len()).map(is_at).collect();
        let plain = courses(self.prover, pass, &numbers, &places)?;
        let most_phases = if plain.len() <= 2 {
            5
        } else if plain.len() <= 12 {
            3
        } else {
            1
        };
        if let Some(step) = self.by_courses(pass, &plain, &numbers, most_phases) {
            return Some(step);
        } else if plain.len() <= 4 && self.ends_within(pass, 6) {
            return Some(Step::Brief);
        }
        let tests = clues.sides();
        let own: Vec<Term> = clues.numbers.iter().flat_map(|own| signs(&Linear::of(own))).collect();
        let trends: Vec<Term> = clues.trends(pass).iter().flat_map(signs).collect();
        let orders: Vec<Term> = clues.pairs(-1).iter().flat_map(signs).collect();
        let rates = geometric(pass, &clues.numbers);
        let settling: Vec<Term> = rates.iter().flat_map(|(sum, _)| signs(sum)).collect();
        let piecewise = |this: &mut Self, more: &[Term], most_phases| {
            let all: OrderedSet<&Term> = places.iter().chain(&tests).chain(more).collect();
            let all: Vec<Term> = all.into_iter().cloned().collect();
            let courses = courses(this.prover, pass, &numbers, &all)?;
            let most_phases = if courses.len() <= 16 { most_phases } else { 1 };
            this.by_courses(pass, &courses, &numbers, most_phases)
        };
        self.by_lasting(pass, &tests)
            .or_else(|| piecewise(self, &[], 2))
            .or_else(|| self.by_lasting(pass, &settling))
            .or_else(|| self.by_rates(pass, &rates))
            .or_else(|| self.by_lasting(pass, trends.iter().chain(&own).chain(&orders)))
            .or_else(|| piecewise(self, own.get(..8).unwrap_or(&own), 1))
            .or_else(|| {
                let some: Vec<Term> = orders.iter().step_by(2).take(3).cloned().collect();
                piecewise(self, &some, 1)
            })
    }

    fn ends_within(&mut self, pass: &Pass, passes: usize) -> bool {
        let is_plain = |term: &Term| !is_hard(term) && !term.has_data();
        is_plain(&pass.times(2, self.symbols).happens())
            && pass.times(passes, self.symbols).is_impossible(self.prover)
    }

    /// Splits off cases that lead to no others, or else looks for a measure in each case.
    fn by_courses(
        &mut self,
        pass: &Pass,
        courses: &[Course],
        numbers: &[Term],
        most_phases: usize,
    ) -> Option<Step> {
        if let Some(case) = closed_cases(courses) {
            return pass.split(self.prover, &case).map(|parts| Step::Cases(case, parts.into()));
        }
        let phases =
            (1..=most_phases).find_map(|phases| measures(self.prover, courses, numbers, phases))?;
        let mut rest = pass.clone();
        for measure in &phases {
            let term = by_cases(measure.iter().map(|(case, sum)| (case.clone(), sum.term())))?;
            rest = rest.without_falls(self.prover, &term)?;
        }
        Some(Step::Falls(phases, rest))
    }

    /// Notes that one of these sums, each with its factor, outgrows another, unless that is known.
    fn by_rates(&mut self, pass: &Pass, rates: &[(Linear, Number)]) -> Option<Step> {
        for (large, fast) in rates {
            for (small, slow) in rates.iter().filter(|(_, slow)| slow.abs() < *fast) {
                for sign in [1, -1] {
                    let (large, small) = (large.times(&number(sign)).term(), small.term());
                    let rest = pass.outgrown(self.prover, (&small, &slow.abs()), (&large, fast));
                    let mut is_news = |rest: &Pass| {
                        self.prover
                            .probe(&pass.happens().both(&rest.goes.negated()))
                            .example()
                            .is_some()
                    };
                    if let Some(rest) = rest.filter(&mut is_news) {
                        return Some(Step::Outgrows([large, small], rest));
                    }
                }
            }
        }
        None
    }

    /// Splits on one of `tests` whose one outcome lasts, unless all passes have the same.
    fn by_lasting<'t>(
        &mut self,
        pass: &Pass,
        tests: impl IntoIterator<Item = &'t Term>,
    ) -> Option<Step> {
        let cases: OrderedSet<Term> =
            tests.into_iter().flat_map(|test| [test.clone(), test.negated()]).collect();
        let case = self.prover.assuming(&pass.happens(), |prover| {
            let mut seen: Vec<Model> = Vec::new();
            let mut occurs = |condition: &Term| {
                if seen.iter().any(|model| model.truth(condition) == Some(true)) {
                    return Some(true);
                }
                match (!prover.is_exhausted()).then(|| prover.probe(condition))? {
                    Answer::Never(_) => return Some(false),
                    answer => seen.push(answer.example()?),
                }
                Some(true)
            };
            cases.into_iter().find(|case| {
                let later = pass.after(case);
                occurs(&case.negated()) == Some(true)
                    && occurs(&later) == Some(true)
                    && occurs(&case.both(&later.negated())) == Some(false)
            })
        })?;
        pass.split(self.prover, &case).map(|parts| Step::Cases(case, parts.into()))
    }
}

/// The numbers of the state, and the fixed ones that the invariants compare them with.
fn numbers(pass: &Pass, clues: &Clues) -> Vec<Term> {
    let facts = Term::subterms([&pass.known]).into_iter().filter_map(difference);
    let fixed = facts.flat_map(|sum| sum.atoms.into_keys()).filter(|atom| {
        pass.is_of_state(atom) && pass.after(atom) == *atom && !clues.numbers.contains(atom)
    });
    let fixed: OrderedSet<Term> = fixed.collect();
    clues.numbers.iter().cloned().chain(fixed.into_iter().take(4)).collect()
}

/// Some of the cases, but not all, from which no course leads to another.
fn closed_cases(courses: &[Course]) -> Option<Term> {
    let all: OrderedSet<&Term> =
        courses.iter().flat_map(|course| [&course.from.case, &course.to.case]).collect();
    let closure = |&first: &&Term| {
        let (mut reached, mut at) = (OrderedSet::from_iter([first.clone()]), 0);
        while let Some(case) = reached.get_index(at).cloned() {
            let onward = courses.iter().filter(|course| course.from.case == case);
            reached.extend(onward.map(|course| course.to.case.clone()));
            at += 1;
        }
        reached
    };
    // The split that is nearest to the middle leaves the fewest further ones.
    let proper = all.iter().map(closure).filter(|some| some.len() < all.len());
    proper.min_by_key(|some| (2 * some.len()).abs_diff(all.len())).map(Term::or)
}
