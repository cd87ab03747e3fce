//! Keeping those proposals that hold on entry and that a pass preserves (Flanagan and Leino).

use super::candidates::Clues;
use super::conjecture::Conjecture;
use super::families::{Family, Proposals, Proposer};
use super::horn::horn_proposals;
use super::invariants::{Invariants, pruned};
use crate::logic::{Evaluator, State, Term};
use crate::prove::merge_facts::{MergeFacts, has_many_merges};
use crate::solver::{Answer, Model, Prover};
use crate::symbolic::{ControlGraph, CutLoop, Point, Summary};

/// What it costs to try a conjunct on a state, and to ask about it again.
const WORK_PER_CONJUNCT: usize = 6;

/// A loop, with the user's invariants first among its conjectures.
type Proposed<'a, 'g> = (&'a CutLoop<'g>, Vec<Conjecture>);

fn whole(conjectures: &[Conjecture]) -> Term {
    Term::and(conjectures.iter().map(Conjecture::term))
}

fn wholes(nest: &[Proposed]) -> Vec<Term> {
    nest.iter().map(|(_, conjectures)| whole(conjectures)).collect()
}

fn facts(nest: &[Proposed], templates: &[Term]) -> Term {
    Term::and(nest.iter().zip(templates).map(|((cut, _), template)| cut.fact(template)))
}

/// Drops what is false where `model` arrives at `point`.
fn weaken_at(conjectures: &mut [Conjecture], model: &Model, cut: &CutLoop, point: &Point) {
    // Our own evaluator is much the faster, once it has the variables' values.
    let (mut state, read) =
        (State::default(), |term: &Term| model.value(&cut.instance(term, point)));
    let mut value = |term: &Term| {
        if term.has_data() {
            return read(term);
        }
        for var in term.vars() {
            if !state.contains_key(&var) {
                state.insert(var.clone(), read(var.term())?);
            }
        }
        Evaluator::new(&state).value(term).ok().or_else(|| read(term))
    };
    conjectures.iter_mut().for_each(|conjecture| conjecture.weaken(&mut value));
}

fn weaken(nest: &mut [Proposed], model: &Model) {
    for (cut, conjectures) in nest {
        for (condition, point) in &cut.arrivals {
            if model.truth(condition) != Some(false) {
                weaken_at(conjectures, model, cut, point);
            }
        }
    }
}

/// Weakens the conjectures of nested loops until Z3 proves them together.
fn establish(prover: &mut Prover, nest: &mut [Proposed]) {
    let mut before = wholes(nest);
    while !prover.is_exhausted() {
        let broken = nest.iter().zip(&before).map(|((cut, _), template)| cut.breaks(template));
        match prover.probe(&facts(nest, &before).both(&Term::or(broken))) {
            Answer::Never(_) => return,
            Answer::Example(model) => weaken(nest, &model),
            Answer::GaveUp => break,
        }
        let after = wholes(nest);
        prover.charge(WORK_PER_CONJUNCT * Term::subterms(&after).len());
        if std::mem::replace(&mut before, after) == before {
            break;
        }
    }
    // One at a time, each of them may still be easy.
    establish_singly(prover, nest, Prover::probe);
}

/// The same with a query for each conjunct, which `ask` puts.
fn establish_singly(
    prover: &mut Prover,
    nest: &mut [Proposed],
    ask: fn(&mut Prover, &Term) -> Answer,
) {
    for conjecture in nest.iter_mut().flat_map(|(_, conjectures)| conjectures) {
        *conjecture = conjecture.listed();
    }
    let mut has_dropped = true;
    // Once nothing is dropped, each was proved under the assumption of all.
    while std::mem::take(&mut has_dropped) {
        let scope = prover.open();
        prover.assume(&facts(nest, &wholes(nest)));
        for (cut, conjectures) in nest.iter_mut() {
            for (at, Conjecture { case, parts, .. }) in conjectures.iter_mut().enumerate() {
                let mut examples: Vec<Model> = Vec::new();
                parts.retain(|part| {
                    let broken = cut.breaks(&case.implies(part));
                    let answer = match at {
                        0 => prover.find(&broken),
                        _ if prover.is_exhausted() => Answer::GaveUp,
                        _ if examples.iter().any(|model| model.truth(&broken) == Some(true)) => {
                            Answer::GaveUp
                        }
                        _ => ask(prover, &broken),
                    };
                    let holds = answer.is_never();
                    examples.extend(answer.example());
                    has_dropped |= !holds;
                    holds
                });
            }
        }
        prover.close(scope);
    }
}

/// The `known` invariants, and those that can be proved of what `propose` gives for each loop.
pub(super) fn proved_among(
    prover: &mut Prover,
    summary: &Summary,
    known: &Invariants,
    propose: &dyn Fn(&CutLoop) -> Vec<Term>,
) -> Invariants {
    let mut invariants = known.clone();
    prover.assuming(&known.linear_facts(summary), |prover| {
        for cuts in summary.cuts.chunk_by(|_, next| next.depth > 0) {
            let proposed =
                |cut| vec![Conjecture::plain(Vec::new()), Conjecture::plain(propose(cut))];
            let mut nest: Vec<Proposed> = cuts.iter().map(|cut| (cut, proposed(cut))).collect();
            establish(prover, &mut nest);
            prover.assume(&facts(&nest, &wholes(&nest)));
            for (cut, conjectures) in nest {
                let found = conjectures.iter().flat_map(Conjecture::conjuncts);
                invariants.inferred.entry(cut.found.head).or_default().extend(found);
            }
        }
    });
    invariants
}

/// Establishes the closed forms of all loops, if each has one.
fn count(
    prover: &mut Prover,
    graph: &ControlGraph,
    summary: &Summary,
    invariants: &mut Invariants,
) -> bool {
    const TOGETHER: usize = 8;
    let forms = |cut: &CutLoop| {
        let expected = graph.expected.get(&cut.found.head).cloned();
        expected.or_else(|| Clues::new(cut, summary, &[]).closed_form())
    };
    let propose = |cut| Some((cut, vec![Conjecture::plain(forms(cut)?)]));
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
        let broken = Term::or(some.iter().map(|(cut, own)| cut.breaks(&whole(own))));
        if has_many_merges(&broken) {
            MergeFacts::of(prover, &broken).all().for_each(|fact| prover.assume(fact));
        }
        establish(prover, some);
        prover.assume(&facts(some, &wholes(some)));
    }
    prover.close(scope);
    prover.turn_to(topic);
    for (cut, conjectures) in all {
        let found = conjectures.iter().flat_map(Conjecture::conjuncts);
        invariants.inferred.entry(cut.found.head).or_default().extend(found);
    }
    true
}

/// Adds the proposals of `family` that can be proved. Says whether the next step is worth taking.
pub(super) fn strengthen(
    proposer: &Proposer,
    prover: &mut Prover,
    family: Family,
    invariants: &mut Invariants,
) -> bool {
    prover.within(family.share(), |prover| add_family(proposer, prover, family, invariants))
}

fn add_family(
    proposer: &Proposer,
    prover: &mut Prover,
    family: Family,
    invariants: &mut Invariants,
) -> bool {
    let Proposer { task, graph, summary, .. } = *proposer;
    if family == Family::Counters {
        return task.options.shortcuts.counters
            && task.net.annotations.is_empty()
            && count(prover, graph, summary, invariants);
    }
    let topic = prover.turn_to(None);
    let mut solved = match family {
        Family::Horn => horn_proposals(task, prover, graph, &[]),
        _ => Default::default(),
    };
    let (mut all, mut divisors) = (Vec::<Proposed>::new(), crate::logic::Map::default());
    for cut in &summary.cuts {
        let notes = task
            .net
            .annotations
            .iter()
            .filter(|note| !note.is_variant && cut.marking.has(note.place));
        let stated = notes
            .map(|note| note.term.is_true())
            .filter(|term| !invariants.stated(cut).contains(term));
        let Proposals { conjectures, common_divisors } = match solved.remove(&cut.found.head) {
            Some(parts) => {
                Proposals { conjectures: vec![Conjecture::plain(parts)], ..Proposals::default() }
            }
            None => proposer.propose(prover, family, cut, &invariants.of(cut)),
        };
        divisors.extend(common_divisors.into_iter().map(|own| (own.any, own.divisor)));
        all.push((cut, [vec![Conjecture::plain(stated.collect())], conjectures].concat()));
    }
    prover.turn_to(Some("invariant"));
    let known = if family.is_nonlinear() {
        invariants.facts(summary)
    } else {
        invariants.linear_facts(summary)
    };
    prover.assuming(&known, |prover| {
        for nest in all.chunk_by_mut(|_, (next, _)| next.depth > 0) {
            match family.is_algebraic() {
                true => establish_singly(prover, nest, Prover::reckon),
                false => establish(prover, nest),
            }
            prover.assume(&facts(nest, &wholes(nest)));
        }
    });
    // What remains after pruning is only ever less than was established.
    prover.turn_to(None);
    let mut grew = family == Family::Linear;
    for (cut, conjectures) in all {
        let (head, mut conjectures) = (cut.found.head, conjectures.into_iter());
        let stated = conjectures.next().map(|own| own.parts).unwrap_or_default();
        grew |= !stated.is_empty();
        invariants.stated.entry(head).or_default().extend(stated);
        for conjecture in conjectures {
            // Nothing was assumed of these symbols, so what was proved holds for any value in their place.
            let mut parts: Vec<Term> =
                conjecture.conjuncts().iter().map(|part| part.substitute(&divisors)).collect();
            if family != Family::Lean {
                parts = pruned(prover, &invariants.of(cut).both(&conjecture.case), parts);
            }
            let found = conjecture
                .case
                .implies(&crate::logic::simplified_conjunction(&Term::and(parts)))
                .conjuncts();
            grew |= !found.is_empty();
            invariants.inferred.entry(head).or_default().extend(found);
        }
    }
    prover.turn_to(topic);
    grew
}
