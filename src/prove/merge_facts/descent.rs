//! Goes back through a long row of merges, a few at a time. Those before them are names with bounds.

use super::facts::MergeFacts;
use super::lemmas::Names;
use super::merges::{as_merge, surface};
use crate::logic::{Map, OrderedSet, Set, Substitution, Term};
use crate::solver::{Answer, Proof, Prover};

/// The decisions that one query looks into.
const AT_ONCE: usize = 8;

pub enum Descent {
    Never(Proof),
    /// A condition that implies the goal, and has a branch chosen at each merge.
    Way(Term),
    Lost,
}

impl MergeFacts {
    /// Shows that `goal` cannot hold, or finds one way through the merges on which it can.
    pub fn descend(&self, prover: &mut Prover, goal: &Term) -> Descent {
        let topic = prover.turn_to(None);
        prover.turn_to(topic);
        let descent = self.go_back(prover, goal);
        prover.turn_to(topic);
        descent
    }

    fn go_back(&self, prover: &mut Prover, goal: &Term) -> Descent {
        let whole = Term::and([goal].into_iter().chain(&self.sums).cloned());
        let (mut way, mut is_first) = (whole, true);
        loop {
            let open = self.latest(&way);
            let is_hidden = |part: &Term| self.is_late(part) && !open.contains(part);
            let mut names = Names::default();
            let known = Term::and(open.iter().filter_map(|own| self.bounds.get(own)).cloned());
            let near = names.hide(&way.both(&known), is_hidden);
            let known = Term::and(names.0.keys().filter_map(|own| self.bounds.get(own)).cloned());
            let model = match prover.probe(&near.both(&names.hide(&known, is_hidden))) {
                // Later on, it only says that a branch was badly chosen.
                Answer::Never(proof) if is_first => return Descent::Never(proof),
                Answer::Example(_) if open.is_empty() => return Descent::Way(way),
                Answer::Example(model) => model,
                _ => return Descent::Lost,
            };
            // No verdict rests on the further queries.
            prover.turn_to(None);
            let (mut chosen, mut tests) = (Map::<Term, Term>::default(), Vec::new());
            let taken = |term: &Term, chosen: &Map<Term, Term>| {
                let image = |part: &Term| {
                    chosen.get(part).cloned().or_else(|| is_hidden(part).then(|| part.clone()))
                };
                Substitution::new(image).apply(term)
            };
            for merge in open.iter().rev() {
                let Some([test, a, b]) = as_merge(merge) else { continue };
                let (test, branch) = match model.truth(&names.hide(test, is_hidden)) {
                    Some(true) => (test.clone(), a),
                    Some(false) => (test.negated(), b),
                    None => return Descent::Lost,
                };
                tests.push(taken(&test, &chosen));
                chosen.insert(merge.clone(), taken(branch, &chosen));
            }
            tests.insert(0, taken(&way, &chosen));
            (way, is_first) = (Term::and(tests), false);
        }
    }

    /// Whether `term` is a merge that has others before it.
    fn is_late(&self, term: &Term) -> bool {
        self.depths.get(term).is_some_and(|&depth| depth > 1)
    }

    /// The merges of the last few decisions in `term`, wholes before parts.
    fn latest(&self, term: &Term) -> OrderedSet<Term> {
        let (mut waiting, mut seen) = (std::collections::BTreeMap::new(), Set::default());
        let (mut open, mut tests) = (OrderedSet::default(), Set::default());
        let mut next = vec![term];
        loop {
            while let Some(term) = next.pop() {
                for part in surface(term).into_iter().filter(|part| as_merge(part).is_some()) {
                    match self.depths.get(part) {
                        _ if !seen.insert(part) => {}
                        Some(&depth) => drop(waiting.insert((depth, seen.len()), part)),
                        None => next.extend(part.args()),
                    }
                }
            }
            let Some((_, merge)) = waiting.pop_last().filter(|((depth, _), _)| *depth > 1) else {
                return open;
            };
            tests.extend(merge.args().first());
            if tests.len() > AT_ONCE {
                return open;
            }
            open.insert(merge.clone());
            next.extend(merge.args());
        }
    }
}
