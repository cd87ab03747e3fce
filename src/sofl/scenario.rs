//! Functional scenarios: a postcondition as `(G1 and D1) or ... or (Gn and Dn)`.

use crate::base::deep;
use crate::base::limits::{SCENARIO_PRODUCT, SCENARIOS};
use crate::logic::{Map, Op, OrderedMap, OrderedSet, Stage, Term, list_other_values};

/// INVARIANT: where guard and defining condition are both true, so is the postcondition.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// Speaks only of the initial state.
    pub guard: Term,
    pub defining: Term,
    /// Made by multiplying out a conjunction, so nobody wrote that it can occur.
    pub combined: bool,
    /// Made in a way that may contradict itself, on inputs which other scenarios take care of.
    pub may_be_needless: bool,
    /// The ids that label its parts.
    pub requirements: Vec<String>,
}

impl Scenario {
    /// The one scenario of a process that requires nothing.
    pub fn anything() -> Self {
        let (guard, defining) = (Term::bool(true), Term::bool(true));
        Self { guard, defining, combined: false, may_be_needless: false, requirements: Vec::new() }
    }
}

#[derive(Clone, Default)]
struct Alternative {
    guard: OrderedSet<Term>,
    defining: Vec<Term>,
    combined: bool,
    may_be_needless: bool,
}

impl Alternative {
    fn and(&self, other: &Self, combined: bool) -> Self {
        Self {
            guard: self.guard.iter().chain(&other.guard).cloned().collect(),
            defining: [&self.defining[..], &other.defining].concat(),
            combined: combined || self.combined || other.combined,
            may_be_needless: self.may_be_needless || other.may_be_needless,
        }
    }

    fn is_contradictory(&self) -> bool {
        self.guard.iter().any(|part| self.denies(part))
    }

    /// Whether the text of its guard shows that `condition` is false.
    fn denies(&self, condition: &Term) -> bool {
        condition.negated().conjuncts().iter().all(|part| self.guard.contains(part))
            || self.has_other_value(condition)
    }

    fn has_other_value(&self, condition: &Term) -> bool {
        matches!(condition.as_app(), Some((Op::Eq | Op::Or | Op::OrElse, _)))
            && self.guard.iter().any(|part| list_other_values(part, condition))
    }

    /// Whether the text of the two guards shows that no input has both.
    fn excludes(&self, other: &Self) -> bool {
        let denies = |a: &Self, b: &Self| a.guard.iter().any(|part| b.denies(part));
        denies(self, other) || denies(other, self)
    }
}

/// Marks each of `alternatives` whose inputs another may share.
fn mark_overlaps(alternatives: &mut [Alternative]) {
    let overlaps = |(at, own): (usize, &Alternative)| {
        own.may_be_needless
            || alternatives.iter().enumerate().any(|(i, other)| i != at && !own.excludes(other))
    };
    let marks: Vec<bool> = alternatives.iter().enumerate().map(overlaps).collect();
    for (alternative, mark) in alternatives.iter_mut().zip(marks) {
        alternative.may_be_needless = mark;
    }
}

/// The disjunction of `options`, less those that say both `p` and `not p`, if any other is left.
fn any_of(options: Vec<Term>) -> Term {
    let is_consistent = |option: &&Term| {
        let parts: OrderedSet<Term> = option.conjuncts().into_iter().collect();
        parts.iter().all(|part| !parts.contains(&part.negated()))
    };
    if options.len() == 1 {
        return Term::or(options);
    }
    let consistent: Vec<Term> = options.iter().filter(is_consistent).cloned().collect();
    Term::or(if consistent.is_empty() { options } else { consistent })
}

/// The scenarios of `alternatives`, or `None` if there are too many.
pub fn split(alternatives: &[Term]) -> Option<Vec<Scenario>> {
    let mut splitter = Splitter { is_final: Map::default(), work: 0 };
    for term in Term::all_subterms(alternatives) {
        let is_final = term.as_var().is_some_and(|var| var.stage() == Stage::Current)
            || term.args().iter().any(|arg| splitter.is_final(arg));
        splitter.is_final.insert(term.clone(), is_final);
    }
    let mut merged: OrderedMap<Vec<String>, (Scenario, Vec<Term>)> = OrderedMap::default();
    for alternative in alternatives.iter().flat_map(|term| splitter.alternatives(term)) {
        let mut key: Vec<String> = alternative.guard.iter().map(Term::to_string).collect();
        key.sort();
        let guard = Term::and(alternative.guard.iter().cloned());
        // Text is cut when it is long, so equal keys only propose equal guards.
        let same =
            |known: &Term| known.conjuncts().iter().all(|part| alternative.guard.contains(part));
        if merged.get(&key).is_some_and(|(known, ..)| !same(&known.guard)) {
            key.push(merged.len().to_string());
        }
        let first =
            Scenario { guard, combined: true, may_be_needless: true, ..Scenario::anything() };
        let (scenario, options) = merged.entry(key).or_insert((first, Vec::new()));
        options.push(Term::and(alternative.defining));
        scenario.combined &= alternative.combined;
        scenario.may_be_needless &= alternative.may_be_needless;
    }
    let scenario = |(scenario, options)| Scenario { defining: any_of(options), ..scenario };
    (merged.len() <= SCENARIOS).then(|| merged.into_values().map(scenario).collect())
}

struct Splitter {
    is_final: Map<Term, bool>,
    work: usize,
}

impl Splitter {
    /// Whether `term` speaks of the final state.
    fn is_final(&self, term: &Term) -> bool {
        let derived = || term.args().iter().any(|arg| self.is_final(arg));
        self.is_final.get(term).copied().unwrap_or_else(derived)
    }

    fn atom(&self, term: &Term) -> Vec<Alternative> {
        vec![match self.is_final(term) {
            true => Alternative { defining: vec![term.clone()], ..Alternative::default() },
            false => Alternative {
                guard: term.conjuncts().into_iter().collect(),
                ..Alternative::default()
            },
        }]
    }

    fn alternatives(&mut self, term: &Term) -> Vec<Alternative> {
        self.work += 1;
        match term.as_app() {
            Some((Op::NoArm, _)) => Vec::new(),
            _ if term.is(false) => Vec::new(),
            // Splitting less is still exact, and bounds the work on a heavily shared term.
            Some((op, args)) if self.is_final(term) && self.work < 50 * SCENARIOS => {
                let split = deep(|| self.application(op, args));
                let tells_inputs_apart =
                    |split: &Vec<Alternative>| split.iter().any(|a| !a.guard.is_empty());
                split.filter(tells_inputs_apart).unwrap_or_else(|| self.atom(term))
            }
            _ => self.atom(term),
        }
    }

    fn application(&mut self, op: Op, args: &[Term]) -> Option<Vec<Alternative>> {
        Some(match (op, args) {
            (Op::Or, _) => args.iter().flat_map(|arg| self.alternatives(arg)).collect(),
            (Op::And, _) => self.product(args),
            (Op::If, [test, then, otherwise]) => self.cases(test, then, otherwise),
            (Op::Implies, [test, then]) => self.cases(test, then, &Term::bool(true)),
            (Op::Iff, [test, other] | [other, test]) if !self.is_final(test) => {
                self.cases(test, other, &other.negated())
            }
            (Op::Eq, [result, value] | [value, result])
                if is_choice(value) && self.is_final(result) =>
            {
                let equals = |value: &Term| match value.as_app() {
                    Some((Op::NoArm, _)) => Term::bool(false),
                    _ => result.equals(value),
                };
                let [test, then, otherwise] = value.args() else { return None };
                self.cases(test, &equals(then), &equals(otherwise))
            }
            (Op::Not, [inner]) => match inner.as_app()? {
                (Op::And, parts) => self.alternatives(&Term::or(parts.iter().map(Term::negated))),
                (Op::Or, parts) => self.alternatives(&Term::and(parts.iter().map(Term::negated))),
                (Op::Implies, [a, b]) => self.product(&[a.clone(), b.negated()]),
                (Op::If, [test, a, b]) => self.cases(test, &a.negated(), &b.negated()),
                _ => return None,
            },
            _ => return None,
        })
    }

    fn cases(&mut self, test: &Term, then: &Term, otherwise: &Term) -> Vec<Alternative> {
        let mut split = self.product(&[test.clone(), then.clone()]);
        // A test of the final state does not tell inputs apart.
        if self.is_final(test) {
            split.extend(self.product(&[test.negated(), otherwise.clone()]));
            split.iter_mut().for_each(|alternative| alternative.may_be_needless = true);
            return split;
        }
        let fails = self.alternatives(&test.negated());
        for rest in self.alternatives(otherwise) {
            // An arm of a `case` need not say that it is none of those before it.
            if rest.has_other_value(test) {
                split.push(rest);
            } else {
                split.extend(fails.iter().map(|fails| fails.and(&rest, false)));
            }
        }
        split
    }

    fn product(&mut self, conjuncts: &[Term]) -> Vec<Alternative> {
        let (mut product, mut is_marked) = (vec![Alternative::default()], false);
        for conjunct in conjuncts {
            let mut factor = self.alternatives(conjunct);
            let combined = product.len() > 1 && factor.len() > 1;
            if combined && product.len() * factor.len() > SCENARIO_PRODUCT {
                factor = self.atom(conjunct);
            } else if combined {
                if !is_marked {
                    mark_overlaps(&mut product);
                    is_marked = true;
                }
                mark_overlaps(&mut factor);
            }
            let pairs = product.iter().flat_map(|a| factor.iter().map(move |b| a.and(b, combined)));
            product = pairs.filter(|both| !(combined && both.is_contradictory())).collect();
        }
        product
    }
}

fn is_choice(term: &Term) -> bool {
    matches!(term.as_app(), Some((Op::If, _)))
}
