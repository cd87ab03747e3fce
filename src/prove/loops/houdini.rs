//! Keeping those proposals that hold on entry and that a pass preserves (Flanagan and Leino).

use super::LoopProof;
use super::candidates::{Clues, Stage};
use super::hull::Hull;
use crate::explore::ControlGraph;
use crate::logic::{Number, Term, simplified_conjunction};
use crate::prove::session::Session;
use crate::solver::{Answer, Model, Prover};
use crate::symbolic::walk::{Frame, Summary};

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
type Proposed<'a, 'g> = (&'a Frame<'g>, Vec<Conjecture>);

fn whole(conjectures: &[Conjecture]) -> Term {
    Term::and(conjectures.iter().map(Conjecture::term))
}

/// That `template` is false at some arrival.
fn breaks(frame: &Frame, template: &Term) -> Term {
    Term::or(
        frame
            .arrivals
            .iter()
            .map(|(condition, point)| condition.both(&frame.instance(template, point).negated())),
    )
}

/// Weakens the conjectures of nested loops until Z3 proves them together.
fn establish(prover: &mut Prover, nest: &mut [Proposed]) {
    loop {
        let before: Vec<Term> = nest.iter().map(|(_, conjectures)| whole(conjectures)).collect();
        let frames = || nest.iter().map(|(frame, _)| *frame).zip(&before);
        let assumed = Term::and(frames().map(|(frame, template)| frame.fact(template)));
        let broken = Term::or(frames().map(|(frame, template)| breaks(frame, template)));
        let gave_up = match prover.probe(&assumed.both(&broken)) {
            Answer::Never(_) => return,
            Answer::Example(model) => {
                for (frame, conjectures) in nest.iter_mut() {
                    for (_, point) in frame
                        .arrivals
                        .iter()
                        .filter(|(condition, _)| model.truth(condition) != Some(false))
                    {
                        conjectures.iter_mut().for_each(|conjecture| {
                            conjecture.weaken(&model, &|term| frame.instance(term, point))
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
            for (frame, conjectures) in nest.iter_mut() {
                for (at, conjecture) in conjectures.iter_mut().enumerate() {
                    let (case, mut parts) = (conjecture.case.clone(), conjecture.conjuncts());
                    parts.retain(|part| {
                        let broken = assumed.both(&breaks(frame, &case.implies(part)));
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

/// `parts` without those that follow from the others and from `known`. Earlier ones are preferred.
fn pruned(prover: &mut Prover, known: &Term, parts: Vec<Term>) -> Vec<Term> {
    let mut parts = simplified_conjunction(&Term::and(parts)).conjuncts();
    prover.assuming(known, |prover| {
        // Most follow from the first few, which one pass forward finds without the quadratic work.
        let mut kept: Vec<Term> = Vec::new();
        prover.assuming(&Term::bool(true), |prover| {
            for part in parts.drain(..) {
                if !prover.confirms(&part) {
                    prover.assume(&part);
                    kept.push(part);
                }
            }
        });
        for at in (0..kept.len().saturating_sub(1)).rev() {
            let part = kept.remove(at);
            if !prover.confirms(&Term::and(kept.iter().cloned()).implies(&part)) {
                kept.insert(at, part);
            }
        }
        kept
    })
}

impl Session<'_> {
    /// Establishes the closed forms of all loops, if each has one.
    fn count(&mut self, summary: &Summary, proof: &mut LoopProof) -> bool {
        const TOGETHER: usize = 8;
        let propose = |frame| {
            Some((frame, vec![Conjecture::plain(Clues::new(frame, summary, &[]).closed_form()?)]))
        };
        let Some(mut all) = summary.frames.iter().map(propose).collect::<Option<Vec<Proposed>>>()
        else {
            return false;
        };
        let topic = self.prover.turn_to(Some("invariant"));
        let (scope, mut rest) = (self.prover.open(), all.as_mut_slice());
        while !rest.is_empty() {
            // Some at a time keep the queries small, but nested loops stay together.
            let count = rest.iter().skip(TOGETHER).take_while(|(frame, _)| frame.depth > 0).count()
                + TOGETHER.min(rest.len());
            let some;
            (some, rest) = rest.split_at_mut(count);
            establish(self.prover, some);
            some.iter().for_each(|(frame, conjectures)| {
                self.prover.assume(&frame.fact(&whole(conjectures)))
            });
        }
        self.prover.close(scope);
        self.prover.turn_to(topic);
        for (frame, conjectures) in all {
            proof
                .invariants
                .inferred
                .entry(frame.found.head)
                .or_default()
                .extend(whole(&conjectures).conjuncts());
        }
        true
    }

    /// Adds the proposals of `stage` that can be proved. Says whether the next step is worth taking.
    pub(super) fn strengthen(
        &mut self,
        stage: Stage,
        graph: &ControlGraph,
        summary: &Summary,
        proof: &mut LoopProof,
    ) -> bool {
        if stage == Stage::Horn && proof.status.is_proved() {
            return false;
        } else if stage == Stage::Counters {
            return self.options.shortcuts.counters
                && self.net.annotations.is_empty()
                && self.count(summary, proof);
        }
        let solved =
            if stage == Stage::Horn { self.horn_proposals(graph) } else { Default::default() };
        let goals = [&self.contract.post, &self.contract.invariants, &self.contract.types]
            .map(|goal| summary.at_end(goal));
        let (invariants, mut grew) = (&mut proof.invariants, stage == Stage::Linear);
        let scope = self.prover.open();
        self.prover.assume(&invariants.facts(summary));
        for frames in summary.frames.chunk_by(|_, next| next.depth > 0) {
            let propose = |frame| {
                let frame: &Frame = frame;
                let notes = self
                    .net
                    .annotations
                    .iter()
                    .filter(|note| !note.is_variant && frame.marking.has(note.place));
                let stated = notes
                    .map(|note| note.term.is_true())
                    .filter(|term| !invariants.stated(frame).contains(term));
                let mut conjectures = vec![Conjecture::plain(stated.collect())];
                let clues = Clues::new(frame, summary, &goals);
                let linear = |case| Conjecture {
                    case,
                    hull: Some(clues.hull()),
                    parts: clues.proposals(self.net, Stage::Linear),
                };
                match stage {
                    Stage::Counters | Stage::Linear => conjectures.push(linear(Term::bool(true))),
                    Stage::Nonlinear => {
                        conjectures.push(Conjecture::plain(clues.proposals(self.net, stage)))
                    }
                    Stage::Cases => conjectures.extend(
                        [Term::bool(true)].into_iter().chain(clues.cases(summary)).map(linear),
                    ),
                    Stage::Horn => conjectures.push(Conjecture::plain(
                        solved.get(&frame.found.head).cloned().unwrap_or_default(),
                    )),
                }
                (frame, conjectures)
            };
            let mut nest: Vec<Proposed> = frames.iter().map(propose).collect();
            let topic = self.prover.turn_to(Some("invariant"));
            establish(self.prover, &mut nest);
            // What remains after pruning is only ever less than was established.
            self.prover.turn_to(None);
            for (frame, conjectures) in nest {
                let (head, mut conjectures) = (frame.found.head, conjectures.into_iter());
                let stated = conjectures.next().map(|own| own.parts).unwrap_or_default();
                grew |= !stated.is_empty();
                invariants.stated.entry(head).or_default().extend(stated);
                for conjecture in conjectures {
                    let parts = pruned(
                        self.prover,
                        &invariants.of(frame).both(&conjecture.case),
                        conjecture.conjuncts(),
                    );
                    let found = conjecture.case.implies(&Term::and(parts)).conjuncts();
                    grew |= !found.is_empty();
                    invariants.inferred.entry(head).or_default().extend(found);
                }
                self.prover.assume(&frame.fact(&invariants.of(frame)));
            }
            self.prover.turn_to(topic);
        }
        self.prover.close(scope);
        grew
    }
}
