//! Invariants for counters. After each step, all that is kept of a number is which of some
//! proposed facts the solver shows to hold, so the states that a search finds are an inductive invariant.

use num_traits::Signed;

use super::knowledge::{Knowledge, symbol};
use super::tracking::{Home, Tracking};
use super::view::View;
use crate::explore::facts::Inquiry;
use crate::logic::{Linear, Map, Number, Op, OrderedSet, Set, Term, Var, number};
use crate::solver::Answer;

const ORDERS: [Op; 5] = [Op::Lt, Op::Le, Op::Ge, Op::Gt, Op::Ne];
/// How many other values, and how many constants, one value is compared with.
const PAIRED: usize = 5;
const LIMITS: usize = 12;
const UNROLLED: i64 = 5_000;
const RANKS: usize = 16;

/// That one is below, at or above the other, and that they are at most a little apart.
fn relations<'t>(left: &'t Term, right: &'t Term) -> impl Iterator<Item = Term> + 't {
    let difference = Linear::difference(left, right);
    let near = [-2, -1, 1, 2].into_iter().flat_map(move |by| {
        let shifted = Linear { constant: &difference.constant + number(by), ..difference.clone() };
        [Op::Le, Op::Ge].map(|op| shifted.compared(op))
    });
    ORDERS.iter().map(|&op| Term::binary(op, left, right)).chain(near)
}

/// A bit for each rank.
#[derive(Clone, Copy, Default)]
pub struct Trends {
    pub may_rise: u16,
    /// By at least 1, from a value that has a lower bound.
    pub falls: u16,
}

pub struct Predicates {
    loose: Set<Var>,
    /// The size up to which their values are kept.
    exact_to: Option<Number>,
    /// Over the variables of the knowledge.
    proposals: Vec<Term>,
    /// The differences of what guards compare. A loop that lowers one, and keeps it above a bound, ends.
    pub ranks: Vec<Term>,
    /// The numbers that a variable, or one that its value may come to, is compared with.
    limits: Map<Var, OrderedSet<Term>>,
}

impl Predicates {
    pub fn new(tracking: &Tracking, view: &View) -> Self {
        let loose = &view.loose;
        let is_common = |var: &Var| matches!(tracking.homes.get(var), Some(Home::Common(_)));
        let (mut proposals, mut limits) =
            (OrderedSet::default(), Map::<Var, OrderedSet<Term>>::default());
        let mut ranks = OrderedSet::default();
        for part in Term::subterms(&tracking.conditions) {
            let vars =
                if *part.ty() == crate::logic::Type::Bool { part.vars() } else { Vec::new() };
            let is_kept = !vars.is_empty() && vars.iter().all(is_common);
            match part.as_comparison().filter(|(_, left, _)| left.ty().is_numeric()) {
                Some((_, left, right)) => {
                    proposals.extend(relations(left, right).filter(|_| is_kept));
                    if is_kept && vars.iter().any(|var| loose.contains(var)) {
                        let atoms =
                            Linear { constant: number(0), ..Linear::difference(left, right) };
                        ranks.extend([atoms.term(), atoms.times(&number(-1)).term()]);
                    }
                    let numbers = [left, right].into_iter().filter(|own| own.as_number().is_some());
                    for var in vars {
                        limits.entry(var).or_default().extend(numbers.clone().cloned());
                    }
                }
                None if is_kept => proposals.extend([part.clone()]),
                None => {}
            }
        }
        // What a variable is compared with matters for those that it is copied from.
        for _ in 0..4 {
            for (var, sources) in &tracking.sources {
                let own = limits.get(var).cloned().unwrap_or_default();
                sources.iter().for_each(|source| {
                    limits.entry(source.clone()).or_default().extend(own.clone())
                });
            }
        }
        let loose_vars = || {
            tracking.common.iter().filter(|(var, _)| loose.contains(var) && var.ty().is_numeric())
        };
        for (var, first) in loose_vars() {
            proposals.extend(
                first.iter().flat_map(|first| {
                    [Op::Le, Op::Ge].map(|op| Term::binary(op, var.term(), first))
                }),
            );
        }
        let largest = loose
            .iter()
            .filter_map(|var| limits.get(var))
            .flatten()
            .filter_map(Term::as_number)
            .map(Signed::abs)
            .max();
        Self {
            loose: loose.clone(),
            exact_to: view
                .unrolls
                .then(|| largest.unwrap_or_default().min(number(UNROLLED)) + number(3)),
            proposals: proposals.into_iter().collect(),
            ranks: ranks.into_iter().take(RANKS).collect(),
            limits,
        }
    }

    pub fn keeps(&self, knowledge: &Knowledge, tracking: &Tracking) -> bool {
        let mut values = tracking.common.iter().zip(&knowledge.values);
        self.exact_to.as_ref().is_some_and(|most| {
            values.all(|((var, _), value)| {
                !self.loose.contains(var) || value.as_number().is_some_and(|own| own.abs() <= *most)
            })
        })
    }

    /// What a step does to each rank. `now` is the knowledge after it, over the symbols of that `before`.
    pub fn trends(
        &self,
        before: &Knowledge,
        now: &Knowledge,
        tracking: &Tracking,
        inquiry: &mut Inquiry,
    ) -> Trends {
        let values = |own: &Knowledge| -> Map<Var, Term> {
            tracking
                .common
                .iter()
                .map(|(var, _)| var.clone())
                .zip(own.values.iter().cloned())
                .collect()
        };
        let (old, new, mut trends) = (values(before), values(now), Trends::default());
        for (at, rank) in self.ranks.iter().enumerate() {
            let rank_before = rank.substitute(&old);
            let fall = Linear::difference(&rank_before, &rank.substitute(&new)).term();
            let mut is_at_least = |term: &Term, least| {
                !inquiry.is_possible(&now.facts, &Term::binary(Op::Lt, term, &Term::int(least)))
            };
            if !is_at_least(&fall, 0) {
                trends.may_rise |= 1 << at;
            } else if is_at_least(&fall, 1) && is_at_least(&rank_before, i64::MIN) {
                trends.falls |= 1 << at;
            }
        }
        trends
    }

    /// Knowledge that has all the states of `exact`, and is one of finitely many.
    pub fn widened(
        &self,
        exact: &Knowledge,
        tracking: &Tracking,
        inquiry: &mut Inquiry,
    ) -> Knowledge {
        let carried = exact.payloads.iter().flatten().map(|(var, _)| var);
        let vars: Vec<&Var> = tracking.common.iter().map(|(var, _)| var).chain(carried).collect();
        let (mut wide, mut meant) = (exact.clone(), Map::default());
        let mut numbers: Vec<Term> = Vec::new();
        let (mut named, mut proposals) = (Map::default(), OrderedSet::default());
        for (at, (term, &var)) in wide.terms_mut().zip(&vars).enumerate() {
            if term.as_value().is_some() && !self.loose.contains(var) {
                continue;
            }
            let own = symbol("wide value", at, var.ty());
            meant.insert(own.clone(), term.clone());
            if let Some(same) =
                named.insert(term.clone(), own.clone()).filter(|_| term.as_value().is_none())
            {
                proposals.extend((same.ty() == own.ty()).then(|| same.term().equals(own.term())));
            }
            *term = own.term().clone();
            match var.ty().values() {
                Some(values) => {
                    proposals.insert(var.ty().admits(term));
                    proposals.extend(
                        values.into_iter().map(|own| term.equals(&Term::value(own)).negated()),
                    )
                }
                None if var.ty().is_numeric() => {
                    proposals.extend(
                        numbers.iter().take(PAIRED).flat_map(|other| relations(term, other)),
                    );
                    numbers.push(term.clone());
                    let limits = self.limits.get(var).into_iter().flatten().take(LIMITS);
                    for limit in limits.chain([&Term::int(0)]) {
                        proposals.extend(ORDERS.map(|op| Term::binary(op, term, limit)));
                    }
                }
                None => {}
            }
        }
        let values = vars.into_iter().cloned().zip(wide.values.iter().cloned()).collect();
        proposals.extend(self.proposals.iter().map(|own| own.substitute(&values)));
        let meaning = |own: Term| (own.substitute(&meant), own);
        let mut left: Vec<(Term, Term)> = proposals.into_iter().map(meaning).collect();
        left.retain(|(meaning, own)| !meaning.is(false) && own.as_value().is_none());
        // Each example rules out the proposals that it breaks (Houdini).
        loop {
            let all = Term::and(left.iter().map(|(meaning, _)| meaning.clone()));
            if all.is(true) {
                break;
            }
            inquiry.queries += 1;
            inquiry.surcharge += left.len() / 10;
            let before = left.len();
            match inquiry
                .prover()
                .probe(&Term::and(exact.facts.iter().cloned()).both(&all.negated()))
            {
                Answer::Never(_) => break,
                Answer::Example(model) => left.retain(|(own, _)| model.truth(own) == Some(true)),
                Answer::GaveUp => {}
            }
            if left.len() == before {
                left.retain(|(meaning, _)| meaning.is(true));
            }
        }
        wide.facts = left.into_iter().map(|(_, fact)| fact).collect();
        wide
    }
}
