//! Guessing linear measures, as the solutions of a linear program.
//!
//! A sum is at least 0 on a course if it is at least some mix of the course's bounds (Farkas).

use num_traits::Zero;

use super::courses::{Course, Moment};
use crate::logic::{Linear, Number, Op, OrderedMap, Stage, Term, Type, Var, number};
use crate::solver::{Model, Prover};

/// A sum of the numbers for each case.
pub type Measure = OrderedMap<Term, Linear>;

/// A sum whose factors are sums of unknowns. The key 1 is for the constant.
#[derive(Clone, Default)]
struct Form(OrderedMap<Term, Linear>);

impl Form {
    /// Adds `factor * weight * sum`.
    fn add(&mut self, weight: &Term, sum: &Linear, factor: i64) {
        let one = Term::int(1);
        for (atom, own) in sum.atoms.iter().chain([(&one, &sum.constant)]) {
            if !own.is_zero() {
                let weights = &mut self.0.entry(atom.clone()).or_default().atoms;
                *weights.entry(weight.clone()).or_default() += own * number(factor);
            }
        }
    }
}

fn unknown(kind: &str, at: usize, ty: &Type) -> Term {
    Var::new(&format!("{kind} {at}"), ty, Stage::Current).term().clone()
}

#[derive(Default)]
struct Program {
    /// For each phase and case, the weights of the numbers and then the constant.
    weights: OrderedMap<(usize, Term), Vec<Term>>,
    unknowns: usize,
}

impl Program {
    fn real(&mut self) -> Term {
        self.unknowns += 1;
        unknown("weight", self.unknowns, &Type::Real)
    }

    /// Adds `factor` times the measure of `phase` at `moment`.
    fn add(&mut self, form: &mut Form, phase: usize, moment: &Moment, factor: i64) {
        let key = (phase, moment.case.clone());
        if !self.weights.contains_key(&key) {
            let weights = (0..=moment.numbers.len()).map(|_| self.real()).collect();
            self.weights.insert(key.clone(), weights);
        }
        let one = Linear::of(&Term::int(1));
        let weights = self.weights.get(&key).into_iter().flatten();
        for (weight, sum) in weights.zip(moment.numbers.iter().chain([&one])) {
            form.add(weight, sum, factor);
        }
    }

    /// That `form` is at least `least` all over `course`.
    fn at_least(&mut self, course: &Course, mut form: Form, least: i64) -> Term {
        let (mut parts, one) = (Vec::new(), Term::int(1));
        for bound in &course.bounds {
            let share = self.real();
            form.add(&share, bound, -1);
            parts.push(Term::binary(Op::Ge, &share, &Term::int(0)));
        }
        let constant = form.0.swap_remove(&one).unwrap_or_default();
        parts.push(Term::binary(Op::Ge, &constant.term(), &Term::int(least)));
        parts.extend(form.0.values().map(|factor| factor.term().equals(&Term::int(0))));
        Term::and(parts)
    }

    fn fall(&mut self, course: &Course, phase: usize) -> Form {
        let mut form = Form::default();
        self.add(&mut form, phase, &course.from, 1);
        self.add(&mut form, phase, &course.to, -1);
        form
    }

    fn never_rises(&mut self, course: &Course, phases: usize) -> Term {
        Term::and((0..phases).map(|phase| {
            let fall = self.fall(course, phase);
            self.at_least(course, fall, 0)
        }))
    }

    /// That the first measure falls, each further one once the one before is below 0, and that the
    /// last is never below 0.
    fn falls(&mut self, course: &Course, phases: usize) -> Term {
        let mut parts = Vec::new();
        for phase in 0..=phases {
            let mut form = if phase < phases { self.fall(course, phase) } else { Form::default() };
            if let Some(earlier) = phase.checked_sub(1) {
                self.add(&mut form, earlier, &course.from, 1);
            }
            parts.push(self.at_least(course, form, i64::from(phase < phases)));
        }
        Term::and(parts)
    }

    fn measure(&self, model: &Model, numbers: &[Term], phase: usize) -> Option<Measure> {
        let (mut measure, mut all, one) = (Measure::default(), Linear::default(), Term::int(1));
        for ((_, case), weights) in self.weights.iter().filter(|(key, _)| key.0 == phase) {
            let mut sum = Linear::default();
            for (weight, term) in weights.iter().zip(numbers.iter().chain([&one])) {
                let value: Number = model.value(weight)?.as_number()?.clone();
                sum = sum.plus(&Linear::of(term), &value);
                all = all.plus(&Linear::of(weight), &value);
            }
            measure.insert(case.clone(), sum);
        }
        // Whole numbers that fall at all fall by 1, so their weights may also be scaled down.
        let mut scale = all.whole().atoms.first()?.1 / all.atoms.first()?.1;
        if numbers.iter().any(|term| *term.ty() != Type::Int) {
            scale = scale.max(number(1));
        }
        measure.values_mut().for_each(|sum| *sum = sum.times(&scale));
        Some(measure)
    }
}

/// One measure for each of so many `phases`, which together end as many `courses` as they can.
pub fn measures(
    prover: &mut Prover,
    courses: &[Course],
    numbers: &[Term],
    phases: usize,
) -> Option<Vec<Measure>> {
    let mut program = Program::default();
    let mut rest: Vec<Term> =
        (0..courses.len()).map(|at| unknown("ends", at, &Type::Bool)).collect();
    let demands = Term::and(courses.iter().zip(&rest).map(|(course, ends)| {
        ends.choose(&program.falls(course, phases), &program.never_rises(course, phases))
    }));
    prover.charge(30 * program.unknowns);
    let model = prover.assuming(&demands, |prover| {
        let mut best = None;
        while let Some(model) = prover.probe(&Term::or(rest.iter().cloned())).example() {
            let (ended, others): (Vec<_>, _) =
                rest.drain(..).partition(|ends| model.truth(ends) != Some(false));
            prover.assume(&Term::and(ended));
            (rest, best) = (others, Some(model));
        }
        // A reader wants few numbers in a measure.
        let mut best = best?;
        for weight in program.weights.values().flat_map(|own| own.iter().rev().skip(1)).take(24) {
            let unused = weight.equals(&Term::int(0));
            if best.truth(&unused) != Some(true) {
                let Some(model) = prover.probe(&unused).example() else { continue };
                best = model;
            }
            prover.assume(&unused);
        }
        Some(best)
    })?;
    (0..phases).map(|phase| program.measure(&model, numbers, phase)).collect()
}
