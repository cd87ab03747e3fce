//! Proposals for a loop's invariant. None is believed before it has been checked.

use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::hull::Hull;
use crate::logic::{Data, Linear, Number, Op, OrderedSet, Term, Type, Var, number};
use crate::solver::is_hard;
use crate::symbolic::{CutLoop, Summary};
use crate::system::Net;

/// What a loop's text suggests, as templates.
pub struct Clues<'a, 'g> {
    pub(super) cut: &'a CutLoop<'g>,
    pub numbers: Vec<Var>,
    /// The comparisons that a pass makes.
    pub tests: Vec<Term>,
    /// The comparisons that obligations make, in the loop or after it.
    pub checks: Vec<Term>,
    /// The conjuncts that the final state needs.
    pub goals: Vec<Term>,
    /// What a pass can add to each number. `None` stands for an amount that has no template.
    pub steps: Vec<(Var, Vec<Option<Linear>>)>,
}

const MOST_NUMBERS: usize = 24;
const MOST_ATOMS: usize = 16;
const MOST_GOALS: usize = 256;

pub(super) fn at_most(a: &Term, b: &Term) -> Term {
    Linear::difference(a, b).compared(Op::Le)
}

pub(super) fn times(a: &Term, b: &Term) -> Term {
    Linear::of(&Term::binary(Op::Mul, a, b)).term()
}

pub(super) fn minus(a: &Term, b: &Term) -> Term {
    Linear::difference(a, b).term()
}

/// What stands for `part` of a goal while the work has come only as far as `reached`, of `limit`.
fn so_far(part: &Term, limit: &Term, reached: &Term) -> Option<Term> {
    let Some((Op::Data(Data::Len), [seq])) = limit.as_app().filter(|_| part != limit) else {
        return (part == limit).then(|| reached.clone());
    };
    let prefix = Data::Slice.of([seq, &Term::int(1), reached]);
    match part.as_app()? {
        (Op::Data(Data::Inds), [own]) if own == seq => {
            Some(Data::Range.of([&Term::int(1), reached]))
        }
        (op @ (Op::Data(Data::Elems) | Op::Eq | Op::Call | Op::Returns), args)
            if args.contains(seq) && !args.contains(limit) =>
        {
            Some(Term::app(
                op,
                args.iter().map(|arg| if arg == seq { &prefix } else { arg }).cloned(),
            ))
        }
        _ => None,
    }
}

/// The values that `term` can have, with each `if` taken both ways.
fn outcomes(term: &Term) -> Vec<Linear> {
    let (mut pending, mut found) = (vec![Linear::of(term)], Vec::new());
    while let Some(mut sum) = pending.pop() {
        let choice = sum.atoms.iter().find(|(atom, _)| matches!(atom.as_app(), Some((Op::If, _))));
        match choice
            .map(|(atom, factor)| (atom.clone(), factor.clone()))
            .filter(|_| pending.len() + found.len() < 16)
        {
            Some((atom, factor)) => {
                sum.atoms.shift_remove(&atom);
                pending.extend(
                    atom.args()
                        .iter()
                        .skip(1)
                        .map(|branch| sum.clone().plus(&Linear::of(branch), &factor)),
                );
            }
            None => found.push(sum),
        }
    }
    found
}

impl<'a, 'g> Clues<'a, 'g> {
    /// Without `goals`, only the loop itself is looked at.
    pub fn new(cut: &'a CutLoop<'g>, summary: &Summary, goals: &[Term]) -> Self {
        let mut template = cut.abstraction();
        let mut comparisons = |terms: Vec<Term>| {
            let own: Vec<Term> =
                cut.found.written.iter().map(|var| cut.inside.value(var)).collect();
            let mut mentions = crate::logic::Set::<&Term>::from_iter(&own);
            let mut found = OrderedSet::default();
            for part in Term::subterms(&terms) {
                if part.args().iter().any(|arg| mentions.contains(arg)) {
                    mentions.insert(part);
                    let atom = part
                        .as_comparison()
                        .filter(|_| found.len() < MOST_ATOMS)
                        .and_then(|_| template(part));
                    found.extend(atom.filter(|atom| !found.contains(&atom.negated())));
                }
            }
            found.into_iter().collect::<Vec<Term>>()
        };
        let own_visits = summary.visits.get(cut.visits.clone()).unwrap_or_default();
        let values = cut
            .back
            .iter()
            .flat_map(|(_, back)| cut.found.written.iter().map(|var| back.value(var)));
        let tests =
            comparisons(own_visits.iter().map(|visit| visit.guard.clone()).chain(values).collect());
        let later = summary.visits.iter().skip(cut.visits.end).map(|visit| visit.guard.clone());
        let checked = summary
            .obligations
            .iter()
            .filter_map(|obligation| obligation.fails.args().last().cloned());
        let mut checks = if goals.is_empty() {
            Vec::new()
        } else {
            comparisons(goals.iter().cloned().chain(checked).chain(later).collect())
        };
        checks.retain(|check| !tests.contains(check));
        let numbers: Vec<Var> = cut
            .found
            .written
            .iter()
            .filter(|var| var.ty().is_numeric())
            .take(MOST_NUMBERS)
            .cloned()
            .collect();
        let mut steps_of = |var: &Var| {
            let changes = cut.back.iter().flat_map(|(_, back)| {
                outcomes(&Term::binary(Op::Sub, &back.value(var), &cut.inside.value(var)))
            });
            (
                var.clone(),
                changes
                    .map(|change| template(&change.term()).map(|change| Linear::of(&change)))
                    .collect(),
            )
        };
        let steps = numbers.iter().map(&mut steps_of).collect();
        let goals = goals
            .iter()
            .flat_map(Term::conjuncts)
            .filter(|goal| goal.as_var().is_none_or(|var| var.flagged().is_none()))
            .take(MOST_GOALS)
            .filter_map(|goal| template(&goal))
            .filter(|goal| cut.changes(goal))
            .collect();
        Self { cut, numbers, tests, checks, goals, steps }
    }

    /// Leaves out the numbers that do not matter.
    pub fn keep_numbers(&mut self, matters: impl Fn(&Var) -> bool) {
        self.numbers.retain(&matters);
        self.steps.retain(|(var, _)| matters(var));
    }

    /// The numeric comparisons among `atoms`, each as the sum that it compares with 0.
    pub fn differences(atoms: &[Term]) -> impl Iterator<Item = (Op, Linear)> {
        let comparisons = atoms
            .iter()
            .filter_map(Term::as_comparison)
            .filter(|(_, left, _)| left.ty().is_numeric());
        comparisons.map(|(op, left, right)| (op, Linear::difference(left, right)))
    }

    /// The amounts by which `var` changes, if all are constants.
    fn constant_steps(&self, var: &Var) -> Option<Vec<Number>> {
        let (_, steps) = self.steps.iter().find(|(known, _)| known == var)?;
        steps.iter().map(|step| step.as_ref()?.as_constant().cloned()).collect()
    }

    /// The variables that every pass changes by one constant, with that constant.
    pub(super) fn counters(&self) -> impl Iterator<Item = (&Var, Number)> {
        self.numbers.iter().filter_map(|var| {
            let steps = self.constant_steps(var)?;
            let first = steps
                .first()
                .filter(|first| !first.is_zero() && steps.iter().all(|step| step == *first))?;
            Some((var, first.clone()))
        })
    }

    /// How far `var` has moved since the loop was entered.
    pub(super) fn moved(&self, var: &Var) -> Term {
        minus(var.term(), &self.cut.on_entry(var))
    }

    pub fn hull(&self) -> Hull {
        let changing: Vec<Term> = self.numbers.iter().map(|var| var.term().clone()).collect();
        let entries = self.numbers.iter().map(|var| self.cut.on_entry(var));
        let steps = self.steps.iter().flat_map(|(_, steps)| steps).flatten().map(Linear::term);
        let sources: Vec<Term> = entries.chain(steps).chain(self.tests.iter().cloned()).collect();
        let fixed = Term::subterms(&sources).into_iter().filter(|part| {
            part.as_var().is_some() && part.ty().is_numeric() && !changing.contains(part)
        });
        let fixed = fixed.take(2 * MOST_NUMBERS).cloned().collect();
        Hull::new(changing, fixed)
    }

    fn bounds(&self, found: &mut OrderedSet<Term>) {
        let fixed_steps = self
            .steps
            .iter()
            .flat_map(|(_, steps)| steps)
            .flatten()
            .filter(|step| !self.cut.changes(&step.term()));
        let mut slacks: OrderedSet<Term> = [-1, 0, 1].into_iter().map(Term::int).collect();
        for step in fixed_steps.take(4) {
            let size =
                if step.constant.is_negative() || step.atoms.values().any(Number::is_negative) {
                    step.times(&number(-1))
                } else {
                    step.clone()
                };
            slacks.extend([size.term(), minus(&size.term(), &Term::int(1))]);
        }
        for (op, sum) in Self::differences(&self.tests).chain(Self::differences(&self.checks)) {
            found.extend(matches!(op, Op::Eq | Op::Ne).then(|| sum.compared(Op::Ne)));
            for side in [sum.term(), sum.times(&number(-1)).term()] {
                found
                    .extend((*side.ty() == Type::Real).then(|| Linear::of(&side).compared(Op::Lt)));
                for slack in &slacks {
                    found.insert(at_most(&side, slack));
                }
            }
        }
        // A loop that is not entered leaves its counter where it was, however far off that is.
        for (_, sum) in Self::differences(&self.tests).take(4) {
            for side in [sum.term(), sum.times(&number(-1)).term()] {
                let unmoved = at_most(&side, &self.cut.at_entry(&side));
                found.extend(
                    slacks.iter().map(|slack| Term::or([at_most(&side, slack), unmoved.clone()])),
                );
            }
        }
    }

    fn relations(&self, found: &mut OrderedSet<Term>) {
        let zero = Term::int(0);
        let mut both_ways = |a: &Term, b: &Term| found.extend([at_most(a, b), at_most(b, a)]);
        for (at, var) in self.numbers.iter().enumerate() {
            both_ways(&self.moved(var), &zero);
            both_ways(var.term(), &zero);
            both_ways(var.term(), &Term::int(1));
            for other in self.numbers.iter().take(at).filter(|_| self.numbers.len() <= 6) {
                both_ways(var.term(), other.term());
                both_ways(&self.moved(var), &self.moved(other));
                both_ways(&self.moved(var), &minus(&zero, &self.moved(other)));
            }
            let (_, steps) =
                self.steps.get(at).cloned().unwrap_or_else(|| (var.clone(), Vec::new()));
            let constants = steps.iter().flatten().filter_map(Linear::as_constant);
            for (counter, stride) in self.counters().filter(|(counter, _)| *counter != var).take(2)
            {
                for step in [constants.clone().min(), constants.clone().max()].into_iter().flatten()
                {
                    both_ways(
                        &times(&Term::number(stride.clone()), &self.moved(var)),
                        &times(&Term::number(step.clone()), &self.moved(counter)),
                    );
                }
            }
        }
        for var in self.numbers.iter().filter(|var| *var.ty() == Type::Int) {
            let divisor = self
                .constant_steps(var)
                .unwrap_or_default()
                .iter()
                .fold(num_bigint::BigInt::zero(), |gcd, step| gcd.gcd(step.numer()));
            if divisor > One::one() {
                found.insert(
                    Term::binary(Op::Mod, &self.moved(var), &Term::number(number(divisor)))
                        .equals(&zero),
                );
            }
        }
    }

    /// What is wanted at the end, as it is, where one of so many `tests` goes one way, and with the counter for its limit.
    fn wishes(&self, found: &mut OrderedSet<Term>, tests: usize) {
        for goal in &self.goals {
            found.insert(goal.clone());
            for test in self.tests.iter().take(tests) {
                found.extend([
                    Term::or([test.clone(), goal.clone()]),
                    Term::or([test.negated(), goal.clone()]),
                ]);
            }
            found.extend(self.partly_reached(goal, false));
        }
    }

    /// `goal` with a limit of the loop's guard, or with `any` part of it, replaced by the other side.
    pub fn partly_reached(&self, goal: &Term, any: bool) -> Vec<Term> {
        let mut found = Vec::new();
        for (_, sum) in Self::differences(&self.tests).take(2) {
            for (limit, factor) in
                sum.atoms.iter().filter(|(atom, _)| any || !self.cut.changes(atom))
            {
                let reached = Linear::of(limit).plus(&sum, &-factor.recip());
                for offset in [0, -1, 1] {
                    let image =
                        reached.clone().plus(&Linear::of(&Term::int(offset)), &number(1)).term();
                    found.push(
                        crate::logic::Substitution::new(|part| so_far(part, limit, &image))
                            .apply(goal),
                    );
                }
            }
        }
        found
    }

    /// What the types say, and that a variable that is no number stays as it was.
    fn kinds(&self, net: &Net) -> OrderedSet<Term> {
        let mut found = OrderedSet::default();
        for var in &self.cut.found.written {
            found.extend([var.has_value(), var.has_value().negated()]);
            let declared = net.process.variables.iter().find(|variable| variable.current == *var);
            found.insert(declared.map_or(var.ty(), |variable| &variable.ty).admits(var.term()));
            found.extend(
                (!var.ty().is_numeric()).then(|| var.term().equals(&self.cut.on_entry(var))),
            );
            for value in var.ty().values().unwrap_or_default().into_iter().take(MOST_ATOMS) {
                found.insert(match value.as_bool() {
                    Some(truth) => {
                        if truth {
                            var.term().clone()
                        } else {
                            var.term().negated()
                        }
                    }
                    None => var.term().equals(&Term::value(value)).negated(),
                });
            }
        }
        found
    }

    /// The goals, signs, and the loop's own guard: a few proposals for each variable.
    pub fn likely(&self, net: &Net) -> Vec<Term> {
        let (mut found, zero) = (self.kinds(net), Term::int(0));
        for var in &self.numbers {
            let moved = self.moved(var);
            found.extend([
                at_most(&zero, var.term()),
                at_most(&zero, &moved),
                at_most(&moved, &zero),
            ]);
        }
        for (_, sum) in Self::differences(&self.tests).take(2) {
            for side in [sum.term(), sum.times(&number(-1)).term()] {
                found.extend([at_most(&side, &zero), at_most(&side, &Term::int(1))]);
            }
        }
        self.wishes(&mut found, 0);
        found.into_iter().filter(|own| self.cut.changes(own) && !is_hard(own)).collect()
    }

    /// That no obligation fails where the loop is left now, or after a few more passes.
    pub fn earlier_wishes(&self, summary: &Summary) -> Vec<Term> {
        const PASSES: usize = 4;
        let (cut, mut template) = (self.cut, self.cut.abstraction());
        let mut described = |condition: &Term| {
            Term::and(
                condition
                    .conjuncts()
                    .iter()
                    .filter_map(&mut template)
                    .filter(|own| cut.changes(own)),
            )
        };
        let leaves = described(&summary.ends());
        let failures =
            summary.obligations.iter().take(MOST_ATOMS).map(|own| described(&own.fails).negated());
        let mut wishes: Vec<Term> = failures
            .chain(
                self.goals
                    .iter()
                    .take(MOST_ATOMS)
                    .flat_map(|goal| [goal.clone(), leaves.implies(goal)]),
            )
            .collect();
        let mut found = wishes.clone();
        if let Some((repeats, back)) = &cut.back {
            let repeats = described(repeats);
            for _ in 0..PASSES {
                let before = |wish: &Term| {
                    template(&cut.instance(wish, back)).map(|own| repeats.implies(&own))
                };
                wishes = wishes.iter().filter_map(before).collect();
                found.extend(wishes.iter().cloned());
            }
        }
        found.retain(|own| cut.changes(own) && !is_hard(own));
        found
    }

    /// Those of the usual proposals that are `hard`, or the others.
    pub fn proposals(&self, net: &Net, hard: bool) -> Vec<Term> {
        let mut found = self.kinds(net);
        // What a pass does to a collection's size is often simple.
        for var in self.cut.found.written.iter().filter(|var| matches!(var.ty(), Type::Seq(_))) {
            let grown =
                minus(&Data::Len.of([var.term()]), &Data::Len.of([&self.cut.on_entry(var)]));
            found.insert(grown.equals(&Term::int(0)));
            for moved in self.counters().take(2).map(|(counter, _)| self.moved(counter)) {
                found.extend([
                    at_most(&grown, &moved),
                    at_most(&moved, &grown),
                    grown.equals(&minus(&Term::int(0), &moved)),
                ]);
            }
        }
        self.relations(&mut found);
        self.bounds(&mut found);
        self.wishes(&mut found, 3);
        found.retain(|proposal| self.cut.changes(proposal) && is_hard(proposal) == hard);
        found.into_iter().collect()
    }

    /// Conditions under which the state may follow a law of its own.
    pub fn cases(&self, summary: &Summary) -> Vec<Term> {
        let mut template = self.cut.abstraction();
        let guards = summary
            .visits
            .get(self.cut.visits.clone())
            .unwrap_or_default()
            .iter()
            .filter_map(|visit| template(&visit.guard));
        let fixed: Vec<Term> = guards.filter(|guard| !self.cut.changes(guard)).take(4).collect();
        let switches = self.cut.found.written.iter().flat_map(|var| {
            var.ty()
                .values()
                .unwrap_or_default()
                .into_iter()
                .take(4)
                .map(|value| var.term().equals(&Term::value(value)))
        });
        let first_pass = self
            .counters()
            .take(1)
            .map(|(counter, _)| counter.term().equals(&self.cut.on_entry(counter)));
        let entered = self.tests.iter().take(3).map(|test| self.cut.at_entry(test));
        let mut cases = OrderedSet::default();
        for test in self
            .tests
            .iter()
            .take(6)
            .cloned()
            .chain(fixed)
            .chain(switches)
            .chain(first_pass)
            .chain(entered)
        {
            cases.extend([test.negated(), test]);
        }
        cases
            .into_iter()
            .filter(|case| case.as_value().is_none() && !is_hard(case))
            .take(20)
            .collect()
    }
}
