//! Keeping those proposals that hold on entry and that a pass preserves (Flanagan and Leino).

use super::candidates::{Clues, Family};
use super::horn::horn_proposals;
use super::hull::Hull;
use super::invariants::pruned;
use super::proof::LoopProof;
use crate::logic::{Number, Term};
use crate::prove::task::Task;
use crate::solver::{Answer, Model, Prover};
use crate::symbolic::{ControlGraph, CutLoop, Summary};

/// What is proposed for the states in which `case` holds.
struct Conjecture {
    case: Term,
    hull: Option<Hull>,
    parts: Vec<Term>,
}

impl Conjecture {
    fn plain(parts: Vec<Term>) -> Self {
        Self { case: Term::bool(true), hull: None, parts }
    }

    fn conjuncts(&self) -> Vec<Term> {
        self.hull.iter().flat_map(Hull::terms).chain(self.parts.iter().cloned()).collect()
    }

    fn term(&self) -> Term {
        self.case.implies(&Term::and(self.conjuncts()))
    }

    /// Drops what is false in `model`, where `at` gives a template's instance.
    fn weaken(&mut self, model: &Model, at: &dyn Fn(&Term) -> Term) {
        if model.truth(&at(&self.case)) == Some(false) {
            return;
        }
        self.parts.retain(|part| model.truth(&at(part)) == Some(true));
        if let Some(hull) = &mut self.hull {
            let state: Option<Vec<Number>> = hull
                .dimensions
                .iter()
                .map(|term| model.value(&at(term))?.as_number().cloned())
                .collect();
            match state {
                Some(state) => hull.add(&state),
                None => hull.forget(),
            }
        }
    }
}

/// A loop, with the user's invariants first among its conjectures.
type Proposed<'a, 'g> = (&'a CutLoop<'g>, Vec<Conjecture>);

fn whole(conjectures: &[Conjecture]) -> Term {
    Term::and(conjectures.iter().map(Conjecture::term))
}

/// That `template` is false at some arrival.
fn breaks(cut: &CutLoop, template: &Term) -> Term {
    Term::or(
        cut.arrivals
            .iter()
            .map(|(condition, point)| condition.both(&cut.instance(template, point).negated())),
    )
}

/// Weakens the conjectures of nested loops until Z3 proves them together.
fn establish(prover: &mut Prover, nest: &mut [Proposed]) {
    loop {
        let before: Vec<Term> = nest.iter().map(|(_, conjectures)| whole(conjectures)).collect();
        let cuts = || nest.iter().map(|(cut, _)| *cut).zip(&before);
        let assumed = Term::and(cuts().map(|(cut, template)| cut.fact(template)));
        let broken = Term::or(cuts().map(|(cut, template)| breaks(cut, template)));
        let gave_up = match prover.probe(&assumed.both(&broken)) {
            Answer::Never(_) => return,
            Answer::Example(model) => {
                for (cut, conjectures) in nest.iter_mut() {
                    for (_, point) in cut
                        .arrivals
                        .iter()
                        .filter(|(condition, _)| model.truth(condition) != Some(false))
                    {
                        conjectures.iter_mut().for_each(|conjecture| {
                            conjecture.weaken(&model, &|term| cut.instance(term, point))
                        });
                    }
                }
                false
            }
            Answer::GaveUp => true,
        };
        let unchanged = |nest: &[Proposed]| {
            nest.iter().zip(&before).all(|((_, conjectures), old)| whole(conjectures) == *old)
        };
        if gave_up || unchanged(nest) {
            // One at a time, each of them may still be easy.
            for (cut, conjectures) in nest.iter_mut() {
                for (at, conjecture) in conjectures.iter_mut().enumerate() {
                    let (case, mut parts) = (conjecture.case.clone(), conjecture.conjuncts());
                    parts.retain(|part| {
                        let broken = assumed.both(&breaks(cut, &case.implies(part)));
                        if at == 0 {
                            prover.find(&broken).is_never()
                        } else {
                            !prover.is_exhausted() && prover.probe(&broken).is_never()
                        }
                    });
                    *conjecture = Conjecture { case, hull: None, parts };
                }
            }
            // Nothing was dropped, so each was proved under the assumption of all.
            if unchanged(nest) {
                return;
            }
        }
    }
}

/// Establishes the closed forms of all loops, if each has one.
fn count(prover: &mut Prover, summary: &Summary, proof: &mut LoopProof) -> bool {
    const TOGETHER: usize = 8;
    let propose =
        |cut| Some((cut, vec![Conjecture::plain(Clues::new(cut, summary, &[]).closed_form()?)]));
    let Some(mut all) = summary.cuts.iter().map(propose).collect::<Option<Vec<Proposed>>>() else {
        return false;
    };
    let topic = prover.turn_to(Some("invariant"));
    let (scope, mut rest) = (prover.open(), all.as_mut_slice());
    while !rest.is_empty() {
        // Some at a time keep the queries small, but nested loops stay together.
        let count = rest.iter().skip(TOGETHER).take_while(|(cut, _)| cut.depth > 0).count()
            + TOGETHER.min(rest.len());
        let some;
        (some, rest) = rest.split_at_mut(count);
        establish(prover, some);
        some.iter().for_each(|(cut, conjectures)| prover.assume(&cut.fact(&whole(conjectures))));
    }
    prover.close(scope);
    prover.turn_to(topic);
    for (cut, conjectures) in all {
        proof
            .invariants
            .inferred
            .entry(cut.found.head)
            .or_default()
            .extend(whole(&conjectures).conjuncts());
    }
    true
}

/// Adds the proposals of `family` that can be proved. Says whether the next step is worth taking.
pub(super) fn strengthen(
    task: Task,
    prover: &mut Prover,
    family: Family,
    graph: &ControlGraph,
    summary: &Summary,
    proof: &mut LoopProof,
) -> bool {
    if family == Family::Horn && proof.status.is_proved() {
        return false;
    } else if family == Family::Counters {
        return task.options.shortcuts.counters
            && task.net.annotations.is_empty()
            && count(prover, summary, proof);
    }
    let solved = if family == Family::Horn {
        horn_proposals(task, prover, graph)
    } else {
        Default::default()
    };
    let goals = [&task.contract.post, &task.contract.invariants, &task.contract.types]
        .map(|goal| summary.at_end(goal));
    let (invariants, mut grew) = (&mut proof.invariants, family == Family::Linear);
    let scope = prover.open();
    prover.assume(&invariants.facts(summary));
    for cuts in summary.cuts.chunk_by(|_, next| next.depth > 0) {
        let propose = |cut| {
            let cut: &CutLoop = cut;
            let notes = task
                .net
                .annotations
                .iter()
                .filter(|note| !note.is_variant && cut.marking.has(note.place));
            let stated = notes
                .map(|note| note.term.is_true())
                .filter(|term| !invariants.stated(cut).contains(term));
            let mut conjectures = vec![Conjecture::plain(stated.collect())];
            let clues = Clues::new(cut, summary, &goals);
            let linear = |case| Conjecture {
                case,
                hull: Some(clues.hull()),
                parts: clues.proposals(task.net, Family::Linear),
            };
            match family {
                Family::Counters | Family::Linear => conjectures.push(linear(Term::bool(true))),
                Family::Nonlinear => {
                    conjectures.push(Conjecture::plain(clues.proposals(task.net, family)))
                }
                Family::Cases => conjectures
                    .extend([Term::bool(true)].into_iter().chain(clues.cases(summary)).map(linear)),
                Family::Horn => conjectures.push(Conjecture::plain(
                    solved.get(&cut.found.head).cloned().unwrap_or_default(),
                )),
            }
            (cut, conjectures)
        };
        let mut nest: Vec<Proposed> = cuts.iter().map(propose).collect();
        let topic = prover.turn_to(Some("invariant"));
        establish(prover, &mut nest);
        // What remains after pruning is only ever less than was established.
        prover.turn_to(None);
        for (cut, conjectures) in nest {
            let (head, mut conjectures) = (cut.found.head, conjectures.into_iter());
            let stated = conjectures.next().map(|own| own.parts).unwrap_or_default();
            grew |= !stated.is_empty();
            invariants.stated.entry(head).or_default().extend(stated);
            for conjecture in conjectures {
                let parts = pruned(
                    prover,
                    &invariants.of(cut).both(&conjecture.case),
                    conjecture.conjuncts(),
                );
                let found = conjecture.case.implies(&Term::and(parts)).conjuncts();
                grew |= !found.is_empty();
                invariants.inferred.entry(head).or_default().extend(found);
            }
            prover.assume(&cut.fact(&invariants.of(cut)));
        }
        prover.turn_to(topic);
    }
    prover.close(scope);
    grew
}
