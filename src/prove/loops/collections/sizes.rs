//! Proposals about positions and sizes: what is true of them in all the samples.

use super::miner::Miner;
use super::terms::{column, holds_in, is_seq};
use crate::logic::{Data, Linear, Op, OrderedSet, State, Term, number};
use crate::prove::loops::hull::Hull;

/// A larger gap between two numbers is more likely a limit of the samples than of the loop.
const GAP: i64 = 2;

/// `a <= b + gap`, by the places of `a` and `b`.
type Bound = (usize, usize, i64);

impl Miner<'_, '_> {
    pub(super) fn sizes(&mut self) {
        let (words, cut) = (self.words, self.words.cut);
        let tested = Term::subterms(&words.tests).into_iter().filter(|part| words.is_fresh(part));
        let lengths = tested.filter(|part| matches!(part.as_app(), Some((Op::Data(Data::Len), _))));
        let is_counted = Term::subterms(words.goals.iter().chain(&words.tests))
            .iter()
            .any(|part| matches!(part.as_app(), Some((Op::Data(Data::Card), _))));
        let sizes = words
            .vars
            .iter()
            .filter(|var| is_counted || is_seq(var))
            .filter_map(Term::size)
            .chain(lengths.cloned());
        let mut terms: OrderedSet<Term> = words.cursors.iter().cloned().chain(sizes).collect();
        let mut general = Vec::new();
        for case in &words.cases {
            let states = self.states_of(case);
            if states.is_empty() {
                self.found.insert(case.negated());
                continue;
            }
            let flags = cut
                .found
                .written
                .iter()
                .filter(|var| !words.stale.contains(*var))
                .filter_map(|var| var.flag());
            let flags = flags.filter(|flag| !cut.entry.value(flag).is(true));
            let mut parts: Vec<Term> = flags.map(|flag| flag.term().clone()).collect();
            parts.retain(|flag| holds_in(&states, flag) && !self.found.contains(flag));
            let columns =
                [Term::int(0)].into_iter().chain(terms.iter().cloned()).filter_map(|term| {
                    let values: Option<Vec<i64>> = column(&states, &term).into_iter().collect();
                    Some((term, values?))
                });
            let mut columns: Vec<(Term, Vec<i64>)> = columns.collect();
            if case.is(true) {
                let equalities = self.equalities(&states, &columns);
                // A term that is only another's double needs no bounds of its own.
                let trusted = equalities.iter().filter(|own| !self.refuted.contains(*own));
                let pairs = trusted
                    .filter_map(Term::as_comparison)
                    .filter(|(_, _, b)| Linear::of(b).atoms.len() < 2);
                terms.retain(|term| pairs.clone().all(|(_, a, _)| a != term));
                columns.retain(|(term, _)| term.as_value().is_some() || terms.contains(term));
                parts.extend(equalities);
            } else if let Some((Op::Eq, var, _)) = case.as_comparison() {
                columns.retain(|(term, _)| term != var);
            }
            let bounds = self.bounds(case, &columns, &general);
            for (a, b, gap) in bounds {
                parts.extend(
                    (!general.contains(&(a.clone(), b.clone(), gap))).then(|| bound(&a, &b, gap)),
                );
                general.extend(case.is(true).then_some((a, b, gap)));
            }
            parts.retain(|part| cut.changes(&case.both(part)) && part != case);
            self.found.extend(parts.iter().map(|part| case.implies(part)));
        }
    }

    /// Those that are no pair of bounds.
    fn equalities(&self, states: &[State], columns: &[(Term, Vec<i64>)]) -> Vec<Term> {
        let simple = columns.iter().filter(|(term, _)| Linear::of(term).atoms.len() == 1);
        let (changing, fixed): (Vec<_>, Vec<_>) =
            simple.partition(|(term, _)| self.words.cut.changes(term));
        let terms =
            |side: &[&(Term, Vec<i64>)]| side.iter().map(|(term, _)| term.clone()).collect();
        let mut hull = Hull::new(terms(&changing), terms(&fixed));
        let row = |at: usize| -> Vec<i64> {
            changing
                .iter()
                .chain(&fixed)
                .filter_map(|(_, values)| values.get(at).copied())
                .collect()
        };
        let rows: OrderedSet<Vec<i64>> = (0..states.len()).map(row).collect();
        for row in rows {
            hull.add(&row.into_iter().map(number).collect::<Vec<_>>());
        }
        hull.terms()
    }

    /// The tightest bounds, less those that follow from two others or from an equality.
    fn bounds(
        &self,
        case: &Term,
        columns: &[(Term, Vec<i64>)],
        general: &[(Term, Term, i64)],
    ) -> Vec<(Term, Term, i64)> {
        let term =
            |at: usize| columns.get(at).map_or_else(|| Term::int(0), |(term, _)| term.clone());
        let is_refuted = |&(a, b, gap): &Bound| {
            self.refuted.contains(&case.implies(&bound(&term(a), &term(b), gap)))
        };
        let (mut kept, mut doubted): (Vec<Bound>, Vec<Bound>) = Default::default();
        for (a, (_, ours)) in columns.iter().enumerate() {
            for (b, (_, theirs)) in columns.iter().enumerate().filter(|(b, _)| *b != a) {
                let gap = ours.iter().zip(theirs).map(|(a, b)| a - b).max().unwrap_or(0);
                let mut bound = (a, b, gap);
                while !self.refuted.is_empty() && bound.2 <= GAP && is_refuted(&bound) {
                    doubted.push(bound);
                    bound.2 += 1;
                }
                let is_near = case.is(true)
                    || case.vars().iter().any(|var| [term(a), term(b)].contains(var.term()));
                let most = if self.is_wide() {
                    GAP
                } else if is_near {
                    1
                } else {
                    -GAP - 1
                };
                kept.extend((-GAP..=most).contains(&bound.2).then_some(bound));
            }
        }
        // What the samples say of fixed terms may be chance, so nothing rests on that.
        let changes: Vec<bool> =
            columns.iter().map(|(term, _)| self.words.cut.changes(term)).collect();
        let is_size = |at| matches!(term(at).as_app(), Some((Op::Data(_), _)));
        let is_given = |&(a, b, gap): &Bound| a == 0 && gap == 0 && is_size(b);
        kept.retain(|own| {
            !case.is(true) && self.is_wide() && own.2 == 0
                || changes.get(own.0) == Some(&true)
                || changes.get(own.1) == Some(&true)
                || is_given(own)
        });
        for at in (0..kept.len()).rev() {
            let Some(&(a, b, gap)) = kept.get(at) else { continue };
            let follows = kept.iter().filter(|first| first.0 == a).any(|first| {
                kept.iter().any(|next| next.0 == first.1 && next.1 == b && first.2 + next.2 <= gap)
            });
            if follows && !general.contains(&(term(a), term(b), gap)) {
                kept.remove(at);
            }
        }
        kept.retain(|own| !is_given(own));
        kept.into_iter().chain(doubted).map(|(a, b, gap)| (term(a), term(b), gap)).collect()
    }
}

fn bound(a: &Term, b: &Term, gap: i64) -> Term {
    Linear::difference(a, b).plus(&Linear::of(&Term::int(gap)), &number(-1)).compared(Op::Le)
}
