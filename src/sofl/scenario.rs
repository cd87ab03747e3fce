//! Functional scenarios: a postcondition as `(G1 and D1) or ... or (Gn and Dn)`.

use crate::base::deep;
use crate::base::limits::{SCENARIO_PRODUCT, SCENARIOS};
use crate::logic::{Map, Op, OrderedMap, OrderedSet, Stage, Term};

/// INVARIANT: where guard and defining condition are both true, so is the postcondition.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// Speaks only of the initial state.
    pub guard: Term,
    pub defining: Term,
    /// Made by multiplying out a conjunction, so nobody wrote that it can occur.
    pub combined: bool,
}

#[derive(Clone, Default)]
struct Alternative {
    guard: OrderedSet<Term>,
    defining: Vec<Term>,
    combined: bool,
}

impl Alternative {
    fn and(&self, other: &Self, combined: bool) -> Self {
        Self {
            guard: self.guard.iter().chain(&other.guard).cloned().collect(),
            defining: [&self.defining[..], &other.defining].concat(),
            combined: combined || self.combined || other.combined,
        }
    }

    fn is_contradictory(&self) -> bool {
        self.guard.iter().any(|part| self.guard.contains(&part.negated()))
    }
}

/// The scenarios of `alternatives`, or `None` if there are too many.
pub fn split(alternatives: &[Term]) -> Option<Vec<Scenario>> {
    let mut splitter = Splitter { is_final: Map::default(), work: 0 };
    for term in Term::all_subterms(alternatives) {
        let is_final = term.as_var().is_some_and(|var| var.stage() == Stage::Current)
            || term.args().iter().any(|arg| splitter.is_final(arg));
        splitter.is_final.insert(term.clone(), is_final);
    }
    let mut merged: OrderedMap<Vec<String>, (Term, Vec<Term>, bool)> = OrderedMap::default();
    for alternative in alternatives.iter().flat_map(|term| splitter.alternatives(term)) {
        let mut key: Vec<String> = alternative.guard.iter().map(Term::to_string).collect();
        key.sort();
        let guard = Term::and(alternative.guard.iter().cloned());
        // Text is cut when it is long, so equal keys only propose equal guards.
        let same =
            |known: &Term| known.conjuncts().iter().all(|part| alternative.guard.contains(part));
        if merged.get(&key).is_some_and(|(known, ..)| !same(known)) {
            key.push(merged.len().to_string());
        }
        let (_, defining, combined) = merged.entry(key).or_insert((guard, Vec::new(), true));
        defining.push(Term::and(alternative.defining));
        *combined &= alternative.combined;
    }
    let scenario =
        |(guard, defining, combined)| Scenario { guard, defining: Term::or(defining), combined };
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
        split.extend(self.product(&[test.negated(), otherwise.clone()]));
        split
    }

    fn product(&mut self, conjuncts: &[Term]) -> Vec<Alternative> {
        let mut product = vec![Alternative::default()];
        for conjunct in conjuncts {
            let mut factor = self.alternatives(conjunct);
            let combined = product.len() > 1 && factor.len() > 1;
            if combined && product.len() * factor.len() > SCENARIO_PRODUCT {
                factor = self.atom(conjunct);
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
