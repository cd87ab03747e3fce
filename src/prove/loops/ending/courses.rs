//! The courses that a pass can take, each as linear inequalities.

use num_traits::{Signed, Zero};

use super::clues::difference;
use super::pass::Pass;
use crate::base::deep;
use crate::logic::{Linear, Map, Op, OrderedSet, Term, Type, number};
use crate::solver::{Answer, Model, Prover};

const MOST_COURSES: usize = 64;
const MOST_FACTS: usize = 60;
/// The microseconds that it takes to read one condition from an example.
const WORK: usize = 15;

pub struct Course {
    /// Sums that are at least 0. A product, or anything else that is not linear, counts as a variable.
    pub bounds: Vec<Linear>,
    pub from: Moment,
    pub to: Moment,
}

/// The beginning or the end of a pass.
pub struct Moment {
    /// The outcomes of the tests, taken together.
    pub case: Term,
    pub numbers: Vec<Linear>,
}

/// All courses of `pass`, told apart also by the outcomes of `tests` before and after it.
pub fn courses(
    prover: &mut Prover,
    pass: &Pass,
    numbers: &[Term],
    tests: &[Term],
) -> Option<Vec<Course>> {
    let facts: OrderedSet<Term> = Term::subterms([&pass.known])
        .into_iter()
        .filter_map(|fact| Some(difference(fact)?.term()))
        .collect();
    let after = |terms: &[Term]| terms.iter().map(|term| pass.after(term)).collect::<Vec<_>>();
    let (later_numbers, later_tests) = (after(numbers), after(tests));
    prover.assuming(&pass.happens(), |prover| {
        let mut found = Vec::new();
        while found.len() <= MOST_COURSES && !prover.is_exhausted() {
            let model = match prover.probe(&Term::bool(true)) {
                Answer::Never(_) => return Some(found),
                answer => answer.example()?,
            };
            let mut reading = Reading::new(&model);
            reading.truth(&pass.goes)?;
            let from = reading.moment(numbers, tests, tests)?;
            let to = reading.moment(&later_numbers, tests, &later_tests)?;
            let mut sums = reading.comparisons_of_opaque()?;
            let is_opaque =
                |sum: &&Linear| sum.atoms.keys().any(|own| reading.opaque.contains(own));
            for new in to.numbers.iter().filter(is_opaque).take(4) {
                sums.extend(from.numbers.iter().map(|old| new.clone().plus(old, &number(-1))));
            }
            for fact in facts.iter().take(MOST_FACTS) {
                sums.push(reading.sum(fact)?);
            }
            prover.charge(WORK * reading.truths.len() + 3 * WORK * sums.len());
            let taken = Term::and(reading.reasons.iter().cloned());
            for bound in prover.assuming(&taken, |prover| signs_of(prover, &model, &sums)) {
                reading.truth(&bound);
            }
            prover.assume(&taken.negated());
            found.push(Course { bounds: reading.bounds, from, to });
        }
        None
    })
}

/// What the assumptions say of the signs of `sums`. `model` is an example of the assumptions.
fn signs_of(prover: &mut Prover, model: &Model, sums: &[Linear]) -> Vec<Term> {
    let mut signs = OrderedSet::default();
    for sum in sums.iter().filter(|sum| sum.as_constant().is_none()) {
        let Some(value) = model.value(&sum.term()) else { continue };
        let ops = match value.as_number() {
            Some(value) if value.is_positive() => [Op::Ge, Op::Gt],
            Some(value) if value.is_negative() => [Op::Le, Op::Lt],
            _ => [Op::Ge, Op::Le],
        };
        signs.extend(ops.map(|op| sum.compared(op)));
    }
    loop {
        let count = signs.len();
        match prover.probe(&Term::and(signs.iter().cloned()).negated()) {
            Answer::Never(_) => return signs.into_iter().collect(),
            Answer::Example(other) => signs.retain(|sign| other.truth(sign) == Some(true)),
            Answer::GaveUp => {}
        }
        if signs.len() == count {
            return Vec::new();
        }
    }
}

/// Follows the branches that one example takes through a formula.
struct Reading<'m> {
    model: &'m Model,
    /// Enough to make every other example take the same branches.
    reasons: OrderedSet<Term>,
    bounds: Vec<Linear>,
    /// What is not linear.
    opaque: OrderedSet<Term>,
    truths: Map<Term, bool>,
    sums: Map<Term, Linear>,
}

impl<'m> Reading<'m> {
    fn new(model: &'m Model) -> Self {
        let (reasons, bounds, opaque, truths, sums) = Default::default();
        Self { model, reasons, bounds, opaque, truths, sums }
    }

    /// `instances` are the `tests` at this moment.
    fn moment(&mut self, numbers: &[Term], tests: &[Term], instances: &[Term]) -> Option<Moment> {
        let mut outcomes = Vec::new();
        for (test, instance) in tests.iter().zip(instances) {
            outcomes.push(if self.truth(instance)? { test.clone() } else { test.negated() });
        }
        let numbers = numbers.iter().map(|term| self.sum(term)).collect::<Option<_>>()?;
        Some(Moment { case: Term::and(outcomes), numbers })
    }

    fn truth(&mut self, condition: &Term) -> Option<bool> {
        if let Some(&known) = self.truths.get(condition) {
            return Some(known);
        }
        let truth = self.model.truth(condition)?;
        deep(|| self.explain(condition, truth))?;
        self.truths.insert(condition.clone(), truth);
        Some(truth)
    }

    fn explain(&mut self, condition: &Term, truth: bool) -> Option<()> {
        let parts: Vec<&Term> = match condition.as_app() {
            Some((op @ (Op::And | Op::AndThen | Op::Or | Op::OrElse), parts))
                if truth == matches!(op, Op::Or | Op::OrElse) =>
            {
                let known = parts.iter().find(|part| self.truths.get(*part) == Some(&truth));
                let any = || parts.iter().find(|part| self.model.truth(part) == Some(truth));
                vec![known.or_else(any)?]
            }
            Some((Op::Implies, [test, then])) if truth => {
                vec![if self.model.truth(test)? { then } else { test }]
            }
            Some((Op::If, [test, then, otherwise])) => {
                vec![if self.truth(test)? { then } else { otherwise }]
            }
            Some((Op::Not | Op::And | Op::AndThen | Op::Or | Op::OrElse | Op::Implies, parts)) => {
                parts.iter().collect()
            }
            Some((Op::Iff | Op::Eq | Op::Ne, [a, b])) if *a.ty() == Type::Bool => vec![a, b],
            _ => return self.atom(if truth { condition.clone() } else { condition.negated() }),
        };
        parts.into_iter().try_for_each(|part| self.truth(part).map(drop))
    }

    /// Notes that `atom` is true.
    fn atom(&mut self, atom: Term) -> Option<()> {
        if let Some((op, left, right)) = atom.as_comparison().filter(|own| own.1.ty().is_numeric())
        {
            if op == Op::Ne {
                let is_less = self.model.truth(&Term::binary(Op::Lt, left, right))?;
                return self.atom(Term::binary(if is_less { Op::Lt } else { Op::Gt }, left, right));
            }
            let sum = self.sum(&Term::binary(Op::Sub, left, right))?;
            if matches!(op, Op::Ge | Op::Gt | Op::Eq) {
                self.bound(&sum, op == Op::Gt);
            }
            if matches!(op, Op::Le | Op::Lt | Op::Eq) {
                self.bound(&sum.times(&number(-1)), op == Op::Lt);
            }
        }
        self.reasons.insert(atom);
        Some(())
    }

    /// Notes that `sum` is at least 0, or above it. For whole numbers, that may say more.
    fn bound(&mut self, sum: &Linear, is_strict: bool) {
        let slope = Linear { constant: number(0), ..sum.clone() }.whole();
        let Some(((_, new), (_, old))) = slope.atoms.first().zip(sum.atoms.first()) else { return };
        let mut constant = &sum.constant * new / old;
        if slope.atoms.keys().all(|atom| *atom.ty() == Type::Int) {
            constant = if is_strict { constant.ceil() - number(1) } else { constant.floor() };
        }
        match self.bounds.iter_mut().find(|known| known.atoms == slope.atoms) {
            Some(known) => known.constant = constant.min(known.constant.clone()),
            None => self.bounds.push(Linear { constant, ..slope }),
        }
    }

    fn sum(&mut self, term: &Term) -> Option<Linear> {
        let whole = Linear::of(term);
        let mut sum = Linear { constant: whole.constant, ..Linear::default() };
        for (atom, factor) in &whole.atoms {
            if !self.sums.contains_key(atom) {
                let own = deep(|| self.resolved(atom))?;
                self.sums.insert(atom.clone(), own);
            }
            sum = sum.plus(self.sums.get(atom)?, factor);
        }
        Some(sum)
    }

    fn resolved(&mut self, atom: &Term) -> Option<Linear> {
        let is_constant = |term: &Term| term.as_number().is_some_and(|own| !own.is_zero());
        match atom.as_app() {
            Some((Op::If, [test, then, otherwise])) => {
                let taken = if self.truth(test)? { then } else { otherwise };
                return self.sum(taken);
            }
            Some((Op::Abs, [inner])) => {
                let is_negative = self.truth(&Term::binary(Op::Lt, inner, &Term::int(0)))?;
                return Some(self.sum(inner)?.times(&number(if is_negative { -1 } else { 1 })));
            }
            Some((Op::Mod, [dividend, divisor])) if is_constant(divisor) => {
                let quotient = self.sum(&Term::binary(Op::Div, dividend, divisor))?;
                return Some(self.sum(dividend)?.plus(&quotient, &-divisor.as_number()?.clone()));
            }
            Some((Op::Div, [dividend, divisor])) if is_constant(divisor) => {
                let divisor = divisor.as_number()?;
                let rest = self.sum(dividend)?.plus(&Linear::of(atom), &-divisor);
                self.bound(&rest, false);
                self.bound(&Linear::difference(&Term::number(divisor.abs()), &rest.term()), true);
            }
            Some(_) => drop(self.opaque.insert(atom.clone())),
            None => {}
        }
        Some(Linear::of(atom))
    }

    /// Sums whose signs would say how each opaque term stands to its operands.
    fn comparisons_of_opaque(&mut self) -> Option<Vec<Linear>> {
        let mut sums = Vec::new();
        for atom in self.opaque.clone().iter().take(8) {
            let own = Linear::of(atom);
            for operand in atom.args().iter().filter(|operand| operand.ty().is_numeric()) {
                let operand = self.sum(operand)?;
                sums.extend([-1, 1].map(|factor| own.clone().plus(&operand, &number(factor))));
                sums.push(operand);
            }
            sums.push(own);
        }
        Some(sums)
    }
}
