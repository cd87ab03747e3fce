//! What the text of a pass suggests to the searches for a measure and for a trap.

use super::pass::{Pass, place};
use crate::logic::{Linear, Op, OrderedSet, Term, Type, Var, number};

const MOST_NUMBERS: usize = 12;
const MOST_TESTS: usize = 12;

pub struct Clues {
    /// The variables that can have a bearing on whether the loop goes on.
    pub vars: OrderedSet<Var>,
    /// The numbers that describe a state.
    pub numbers: OrderedSet<Term>,
    /// The conditions on the state that the pass asks for.
    pub tests: Vec<Term>,
}

/// The sum that a comparison of numbers compares with 0.
pub fn difference(test: &Term) -> Option<Linear> {
    let (_, left, right) = test.as_comparison().filter(|(_, left, _)| left.ty().is_numeric())?;
    Some(Linear::difference(left, right))
}

/// That `sum` is above 0, and that it is below.
pub fn signs(sum: &Linear) -> [Term; 2] {
    [sum.compared(Op::Gt), sum.compared(Op::Lt)]
}

pub fn has_cases(term: &Term) -> bool {
    Term::subterms([term]).iter().any(|part| matches!(part.as_app(), Some((Op::If, _))))
}

pub fn is_small(term: &Term) -> bool {
    Term::subterms([term]).len() <= 40
}

impl Clues {
    /// Looks at what `conditions` depend on, in this pass or a later one.
    pub fn new(pass: &Pass, conditions: &[&Term]) -> Self {
        let mut terms: Vec<Term> = conditions.iter().copied().cloned().collect();
        let mut vars: OrderedSet<Var> = terms.iter().flat_map(Term::vars).collect();
        let mut at = 0;
        while let Some(var) = vars.get_index(at) {
            let value = pass.after(var.term());
            vars.extend(value.vars());
            terms.push(value);
            at += 1;
        }
        vars.retain(|var| !pass.open.contains(var));
        let mut tests = OrderedSet::default();
        for part in Term::subterms(&terms) {
            let is_switch = *part.ty() == Type::Bool
                && part.as_var().is_some_and(|var| var.flagged().is_none());
            let test = match (part.as_comparison(), difference(part)) {
                (Some((op, ..)), Some(sum)) => sum.compared(op),
                (Some(_), None) => part.clone(),
                _ if is_switch => part.clone(),
                _ => continue,
            };
            if tests.len() < MOST_TESTS
                && test.as_value().is_none()
                && is_small(&test)
                && pass.is_of_state(&test)
                && !test.vars().contains(&place())
                && !tests.contains(&test.negated())
            {
                tests.insert(test);
            }
        }
        let plain = vars.iter().filter(|var| **var != place()).filter_map(|var| {
            if var.ty().is_numeric() { Some(var.term().clone()) } else { var.term().size() }
        });
        let compared = tests.iter().filter_map(difference).flat_map(|sum| sum.atoms.into_keys());
        let compared =
            compared.filter(|atom| !matches!(atom.as_app(), Some((Op::If | Op::Div, _))));
        let mut numbers: OrderedSet<Term> = plain.chain(compared).collect();
        numbers.truncate(MOST_NUMBERS);
        Self { vars, numbers, tests: tests.into_iter().collect() }
    }

    /// The sums that the tests compare.
    pub fn compared(&self) -> impl Iterator<Item = Linear> {
        self.tests.iter().filter_map(difference)
    }

    /// The tests, with each equation between numbers as `>` and `<`.
    pub fn sides(&self) -> OrderedSet<Term> {
        let sides = |test: &Term| match (test.as_comparison(), difference(test)) {
            (Some((Op::Eq | Op::Ne, ..)), Some(sum)) => signs(&sum).to_vec(),
            _ => vec![test.clone()],
        };
        self.tests.iter().flat_map(sides).collect()
    }

    /// What a pass adds to each compared sum and each number, and what it adds to that.
    pub fn trends(&self, pass: &Pass) -> Vec<Linear> {
        let trend = |sum: &Linear| {
            let change = Linear::difference(&pass.after(&sum.term()), &sum.term());
            let is_plain = is_small(&change.term()) && pass.is_of_state(&change.term());
            (is_plain && change.as_constant().is_none()).then(|| change.whole())
        };
        let sums = self.compared().chain(self.numbers.iter().map(Linear::of));
        let first: Vec<Linear> = sums.filter_map(|sum| trend(&sum)).collect();
        let second: Vec<Linear> = first.iter().filter_map(trend).collect();
        [first, second].concat()
    }

    /// Each of the first few numbers, plus `factor` times each one before it.
    pub fn pairs(&self, factor: i64) -> Vec<Linear> {
        let some: Vec<Linear> = self.numbers.iter().take(6).map(Linear::of).collect();
        let pairs = some.iter().enumerate().flat_map(|(at, one)| {
            some.iter().take(at).map(|other| one.clone().plus(other, &number(factor)))
        });
        pairs.collect()
    }
}
