//! Invariants of loops over sequences, sets and maps.
//!
//! The other files here only guess, and keep what is true in a few small runs. This one has each
//! guess checked.

mod goals;
mod inputs;
mod miner;
mod properties;
mod sizes;
mod stretches;
mod terms;
mod vocabulary;

use self::inputs::Inputs;
use self::miner::Breadth;
use self::vocabulary::Vocabulary;
use super::families::Proposer;
use super::invariants::Invariants;
use super::samples::Samples;
use crate::exec::Script;
use crate::logic::{Set, State, Term, work_done};
use crate::prove::task::Task;
use crate::solver::{Claim, Prover};
use crate::symbolic::{CutLoop, Summary};

/// Each with the number of runs that it rests on.
const ATTEMPTS: [(Breadth, usize); 3] =
    [(Breadth::Goals, 12), (Breadth::Diagram, 30), (Breadth::All, 90)];
/// Each loop is held against the whole diagram.
const MOST_LOOPS: usize = 100;
/// What guessing costs for each loop, in microseconds.
const WORK_PER_RUN: usize = 300;

/// Whether some loop reads or changes a collection.
fn has_collections(task: Task, summary: &Summary) -> bool {
    let steps = summary.cuts.iter().flat_map(|cut| &cut.found.steps);
    let terms = steps.flat_map(|&step| task.net.transitions[step].terms());
    Term::subterms(terms).into_iter().any(|part| part.size().is_some())
}

fn is_recursive(call: &Term) -> bool {
    call.as_call().and_then(|(function, _)| function.body()).is_some_and(|body| body.is_recursive)
}

/// Adds the invariants that can be proved, and says whether there were any. Or gives a run that fails.
pub(super) fn strengthen(
    proposer: &Proposer,
    prover: &mut Prover,
    invariants: &mut Invariants,
) -> Result<bool, Box<(State, Script)>> {
    let Proposer { task, graph, summary, .. } = *proposer;
    let breadths = match task.options.shortcuts.collections && summary.cuts.len() <= MOST_LOOPS {
        true if has_collections(task, summary) => ATTEMPTS.len(),
        true if Term::all_subterms([&task.net.process.post]).into_iter().any(is_recursive) => 1,
        _ => return Ok(false),
    };
    let words: Vec<_> =
        summary.cuts.iter().map(|cut| Vocabulary::new(task, graph, summary, cut)).collect();
    let obligations = summary.obligations.iter().cloned().chain(task.final_obligations(summary));
    let fails = Term::or(obligations.map(|own| own.fails));
    let (mut inputs, mut refuted, mut grew) = (Inputs::new(task), Set::default(), false);
    prover.within(0.4, |prover| {
        for (breadth, tries) in ATTEMPTS.into_iter().take(breadths) {
            let samples = Samples::of_inputs(task, graph, inputs.first(task, tries));
            // Once a run fails, it is only of interest whether the loops are safe and end.
            let breadth = if samples.failing.is_some() { Breadth::Sizes } else { breadth };
            let (scope, topic) = (prover.open(), prover.turn_to(Some("invariant")));
            prover.assume(&invariants.facts(summary));
            for nest in words.chunk_by(|_, next| next.cut.depth > 0) {
                let (mut guesses, start) = (Vec::new(), work_done());
                for words in nest.iter().filter(|_| !prover.is_exhausted()) {
                    let states = samples.at(words.cut.found);
                    let mut own = miner::guesses(words, states, breadth, &refuted);
                    own.retain(|guess| !invariants.inferred(words.cut).contains(guess));
                    guesses.extend(own.into_iter().map(|guess| (words.cut, guess)));
                }
                prover.charge(
                    tries * WORK_PER_RUN * nest.len() + work_done().wrapping_sub(start) / 10,
                );
                grew |= establish(prover, guesses, invariants, &mut refuted);
            }
            prover.turn_to(None);
            let is_done = matches!(breadth, Breadth::Sizes | Breadth::All)
                || prover.is_exhausted()
                || prover.excludes(&fails);
            prover.turn_to(topic);
            prover.close(scope);
            if is_done {
                return samples.failing.map(Box::new).map_or(Ok(grew), Err);
            }
        }
        Ok(grew)
    })
}

/// Adds the `guesses` that last to the `invariants` and to the prover's assumptions. Says whether any did.
fn establish(
    prover: &mut Prover,
    guesses: Vec<(&CutLoop, Term)>,
    invariants: &mut Invariants,
    refuted: &mut Set<Term>,
) -> bool {
    let claims: Vec<Claim> = guesses.iter().map(|(cut, guess)| claim(cut, guess)).collect();
    let lasting = prover.lasting(&claims);
    for (at, (cut, guess)) in guesses.into_iter().enumerate() {
        if lasting.contains(&at) {
            prover.assume(&cut.fact(&guess));
            invariants.inferred.entry(cut.found.head).or_default().push(guess);
        } else {
            refuted.insert(guess);
        }
    }
    !lasting.is_empty()
}

/// That `template` holds on entry and after each pass.
fn claim(cut: &CutLoop, template: &Term) -> Claim {
    let breach =
        |(condition, point): &(Term, _)| condition.both(&cut.instance(template, point).negated());
    Claim { assumed: cut.fact(template), breaches: cut.arrivals.iter().map(breach).collect() }
}
