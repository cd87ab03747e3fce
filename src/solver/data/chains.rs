//! Long chains of conditional updates, as sums.
//!
//! `if c then x + m else x` becomes `x + (if c then m else 0)`. What one field gains and another loses
//! then cancels, where Z3 would try each of the 2^n ways through the chain.

use super::instances::with_witnesses;
use crate::base::deep;
use crate::logic::{Linear, Map, Op, OrderedSet, Set, Substitution, Term, number};

/// Below this many choices in a row, Z3 needs no help.
const FEW: usize = 6;

#[derive(Default)]
struct Chains {
    /// The truth of conditions that the query states.
    known: Map<Term, bool>,
    done: Map<Term, Term>,
    signs: OrderedSet<Term>,
}

/// The most cases that one query is split into.
const MOST_CASES: usize = 48;

/// Whether `conditions`, which are not lowered, have so many choices between collections or records
/// in a row that Z3 needs help.
pub fn has_chain<'a>(conditions: impl IntoIterator<Item = &'a Term>) -> bool {
    let mut lengths: Map<&Term, usize> = Map::default();
    Term::all_subterms(conditions).into_iter().any(|term| {
        let longest = term.args().iter().filter_map(|arg| lengths.get(arg)).max().copied();
        let is_choice = matches!(term.as_app(), Some((Op::If, _))) && !term.ty().is_plain();
        let length = longest.unwrap_or(0) + usize::from(is_choice);
        lengths.insert(term, length);
        length >= FEW
    })
}

/// Queries of which one can be satisfied exactly if `conditions` can, given `assumed`.
///
/// A chain only becomes a sum once it is known which keys are equal, so the query is split at its
/// alternatives and at such tests.
pub fn cases(conditions: Vec<Term>, assumed: &[Term]) -> Vec<Vec<Term>> {
    let (mut pending, mut found) = (vec![with_witnesses(&Term::and(conditions))], Vec::new());
    while let Some(condition) = pending.pop() {
        let conjuncts = summed(&condition, assumed);
        match split(&conjuncts)
            .filter(|ways| found.len() + pending.len() + ways.len() <= MOST_CASES)
        {
            Some(ways) => {
                let rest = Term::and(conjuncts);
                pending.extend(ways.iter().rev().map(|way| rest.both(way)));
            }
            None => found.push(conjuncts),
        }
    }
    found
}

/// Conditions of which one holds wherever `conjuncts` do, if those still have a chain of choices.
fn split(conjuncts: &[Term]) -> Option<Vec<Term>> {
    let (mut lengths, mut tests): (Map<&Term, usize>, Map<&Term, &Term>) = Default::default();
    for term in Term::subterms(conjuncts) {
        let (parts, own) = match term.as_app() {
            Some((Op::If, [test, branches @ ..])) if term.ty().is_numeric() => {
                (branches, Some(test))
            }
            _ => (term.args(), None),
        };
        let Some(longest) = parts.iter().max_by_key(|part| lengths.get(part)) else { continue };
        let length = lengths.get(longest).copied().unwrap_or(0) + usize::from(own.is_some());
        let test = tests.get(longest).copied().or(own.filter(|test| as_alias(test).is_some()));
        lengths.insert(term, length);
        tests.extend(test.map(|test| (term, test)));
    }
    let mut long = conjuncts.iter().rev().filter(|own| lengths.get(own) >= Some(&FEW));
    let stated: Set<&Term> = conjuncts.iter().collect();
    let alternatives = |conjunct: &Term| {
        let ways: Vec<Term> = literals(&conjunct.negated()).iter().map(Term::negated).collect();
        let is_chosen = |way: &Term| literals(way).iter().all(|part| stated.contains(part));
        (ways.len() > 1 && !ways.iter().any(is_chosen)).then_some(ways)
    };
    let by_alias = |conjunct| tests.get(conjunct).map(|&test| vec![test.negated(), test.clone()]);
    long.clone().find_map(alternatives).or_else(|| long.find_map(by_alias))
}

/// The two variables that `test` takes to be equal.
fn as_alias(test: &Term) -> Option<[&Term; 2]> {
    match test.as_app()? {
        (Op::Eq, [a, b]) if a != b && a.ty() == b.ty() && a.as_var().and(b.as_var()).is_some() => {
            Some([a, b])
        }
        _ => None,
    }
}

/// The conjuncts of `condition`, also from under a `not`.
fn literals(condition: &Term) -> Vec<Term> {
    let (mut pending, mut seen, mut found) = (vec![condition.clone()], Set::default(), Vec::new());
    while let Some(term) = pending.pop() {
        let inner = term.args().first().and_then(Term::as_app);
        match (term.as_app(), inner) {
            _ if term.is(true) || !seen.insert(term.clone()) => {}
            (Some((Op::And | Op::AndThen, parts)), _) => {
                pending.extend(parts.iter().rev().cloned())
            }
            (Some((Op::Not, _)), Some((Op::Or | Op::OrElse, parts))) => {
                pending.extend(parts.iter().rev().map(Term::negated))
            }
            (Some((Op::Not, _)), Some((Op::Implies, [a, b]))) => {
                pending.extend([b.negated(), a.clone()])
            }
            _ => found.push(term.clone()),
        }
    }
    found
}

/// Conditions that hold exactly when `condition` does, given `assumed`.
fn summed(condition: &Term, assumed: &[Term]) -> Vec<Term> {
    let (mut chains, conjuncts) = (Chains::default(), literals(condition));
    let (mut aliases, mut renamed) = (Vec::new(), Map::default());
    for fact in &conjuncts {
        if let Some([a, b]) = as_alias(fact)
            && [a, b].iter().all(|var| aliases.iter().all(|own: &Term| !own.args().contains(var)))
        {
            aliases.push(fact.clone());
            renamed.extend(a.as_var().map(|var| (var, b.clone())));
        }
    }
    let mut renaming = Substitution::new(|part: &Term| {
        if binds_free(part) { Some(part.clone()) } else { renamed.get(part).cloned() }
    });
    let conjuncts: Vec<Term> = conjuncts.iter().map(|fact| renaming.apply(fact)).collect();
    for fact in assumed.iter().flat_map(literals).chain(conjuncts.iter().cloned()) {
        let swapped = match fact.as_app() {
            Some((op @ (Op::Eq | Op::Ne), [a, b])) => Some(Term::binary(op, b, a)),
            _ => None,
        };
        for fact in swapped.into_iter().chain([fact]) {
            chains.known.insert(fact.negated(), false);
            chains.known.insert(fact, true);
        }
    }
    // INVARIANT: a conjunct is simplified only by smaller ones, so none helps to remove itself.
    let simplified = |fact: &Term| match fact.as_app() {
        Some((Op::Not, [inner])) => chains.rebuilt(inner).negated(),
        _ => chains.rebuilt(fact),
    };
    let all: Vec<Term> = conjuncts.iter().map(simplified).collect();
    literals(&Term::and(chains.signs.into_iter().chain(aliases).chain(all)))
}

/// Whether `term` is one of the prover's own quantifiers, whose variables look free.
fn binds_free(term: &Term) -> bool {
    matches!(term.as_app(), Some((Op::Exists, [var, ..])) if var.level().is_none())
}

/// The ways to read `term` as a base and one summand, which has a sign.
fn steps(term: &Term) -> Vec<(&Term, &Term, i32)> {
    match term.as_app() {
        Some((Op::Add, [a, b])) => vec![(a, b, 1), (b, a, 1)],
        Some((Op::Sub, [a, b])) => vec![(a, b, -1)],
        _ => Vec::new(),
    }
}

type Summands<'a> = Vec<(&'a Term, i32)>;

/// `term` and the first few bases under it, each with what is added to it.
fn bases(term: &Term) -> Vec<(&Term, Summands<'_>)> {
    const MOST: usize = 24;
    let (mut found, mut at) = (vec![(term, Vec::new())], 0);
    while let Some((base, added)) = found.get(at).cloned().filter(|_| found.len() < MOST) {
        for (inner, summand, sign) in steps(base) {
            found.push((inner, [added.as_slice(), &[(summand, sign)]].concat()));
        }
        at += 1;
    }
    found
}

impl Chains {
    fn part(&mut self, term: &Term) -> Term {
        match self.known.get(term) {
            Some(&truth) => Term::bool(truth),
            None => self.rebuilt(term),
        }
    }

    fn rebuilt(&mut self, term: &Term) -> Term {
        let Some((op, args)) = term.as_app() else { return term.clone() };
        if let Some(done) = self.done.get(term) {
            return done.clone();
        }
        if binds_free(term) {
            return term.clone();
        }
        let args: Vec<Term> = deep(|| args.iter().map(|arg| self.part(arg)).collect());
        let result = match (op, args.as_slice()) {
            (Op::Eq | Op::Ne, [a, b]) if a == b => Term::bool(op == Op::Eq),
            (Op::If, [_, a, b]) if a == b => a.clone(),
            (Op::If, [test, a, b])
                if term.ty().is_numeric()
                    && test.as_value().is_none()
                    && let Some(sum) = self.sum(test, a, b) =>
            {
                sum
            }
            _ => Term::app(op, args),
        };
        self.done.insert(term.clone(), result.clone());
        result
    }

    /// `if test then a else b`, if both add to one base.
    fn sum(&mut self, test: &Term, a: &Term, b: &Term) -> Option<Term> {
        let (ours, theirs) = (bases(a), bases(b));
        let (base, sides) = ours.iter().find_map(|(base, ours)| {
            let (_, theirs) = theirs.iter().find(|(other, _)| other == base)?;
            // A literal that both sides add is no base, unless one side is nothing else.
            (base.as_value().is_none() || ours.is_empty() || theirs.is_empty())
                .then_some((*base, [ours, theirs]))
        })?;
        let (mut sum, zero) = (base.clone(), Term::int(0));
        for (test, summands) in [test.clone(), test.negated()].iter().zip(sides) {
            for &(summand, sign) in summands {
                let (factor, atom) = match summand.as_number() {
                    Some(literal) => (literal * number(sign), Term::int(1)),
                    None => (number(sign), summand.clone()),
                };
                let share = test.choose(&atom, &zero);
                if share.free().is_empty() {
                    let has_sign = |op| {
                        Term::binary(op, &atom, &zero).implies(&Term::binary(op, &share, &zero))
                    };
                    self.signs.extend([has_sign(Op::Ge), has_sign(Op::Le)]);
                }
                sum = Term::binary(Op::Add, &sum, &Linear::of(&share).times(&factor).term());
            }
        }
        Some(sum)
    }
}
