//! Invariants of loops over sequences, sets and maps.
//!
//! The other files here only guess, and keep what is true in a few small runs. This one has each
//! guess checked.

mod goals;
mod inputs;
mod properties;
mod sizes;
mod stretches;
mod vocabulary;

use self::inputs::Inputs;
use self::properties::Properties;
use self::vocabulary::{Vocabulary, column, is_seq};
use super::families::Proposer;
use super::invariants::Invariants;
use super::samples::Samples;
use crate::exec::Script;
use crate::logic::{Binder, Data, Evaluator, OrderedSet, Set, State, Term};
use crate::prove::task::Task;
use crate::solver::{Claim, Prover};
use crate::symbolic::{CutLoop, Summary};

/// How widely to guess.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Breadth {
    /// From the postcondition.
    Goals,
    /// From the diagram's tests and assignments, too.
    Diagram,
    /// The same, from more runs, and with more for each property.
    All,
}

/// Each with the number of runs that it rests on.
const ATTEMPTS: [(Breadth, usize); 3] =
    [(Breadth::Goals, 12), (Breadth::Diagram, 30), (Breadth::All, 90)];
const MOST_PROPERTIES: usize = 60;
/// What guessing costs for each loop, in microseconds.
const WORK_PER_RUN: usize = 300;

/// Gathers the guesses for one loop.
struct Miner<'a, 'g> {
    words: &'a Vocabulary<'a, 'g>,
    states: &'a [State],
    positions: Vec<(Term, Vec<Option<i64>>)>,
    breadth: Breadth,
    /// Earlier guesses that were not proved. They are tried again, but stand in the way of no other.
    refuted: &'a Set<Term>,
    found: OrderedSet<Term>,
}

impl Miner<'_, '_> {
    fn guesses(mut self) -> OrderedSet<Term> {
        if self.states.is_empty() {
            return self.found;
        }
        self.sizes();
        let (words, is_wide, mut properties) =
            (self.words, self.breadth > Breadth::Goals, Properties::default());
        let cursors = if is_wide { words.cursors.as_slice() } else { &[] };
        // What is said of each member of a sequence is found stretch by stretch.
        let (of_each, others): (Vec<Term>, Vec<Term>) =
            words.goals.iter().cloned().partition(|goal| {
                let mut own = Properties::default();
                own.of_goal(goal, &[]);
                matches!(goal.as_binder(), Some((Binder::ForAll, ..))) && !own.0.is_empty()
            });
        let unmet = self.goals(others);
        for goal in if is_wide {
            [words.goals.clone(), words.given.clone()].concat()
        } else {
            [of_each, unmet].concat()
        } {
            properties.of_goal(&goal, if words.goals.contains(&goal) { cursors } else { &[] });
        }
        let lengths: Vec<Term> = words
            .changing()
            .filter(|(own, _)| is_seq(own))
            .map(|(seq, _)| Data::Len.of([seq]))
            .collect();
        let lengths: Vec<Term> = lengths
            .into_iter()
            .filter(|own| column(self.states, own) != column(self.states, &words.cut.at_entry(own)))
            .collect();
        properties.with_lengths(&lengths, &|term| words.cut.changes(term));
        if is_wide {
            properties.of_diagram(words);
        }
        properties.of_writes(words, is_wide);
        let is_fresh = |term: &Term| term.vars().iter().all(|var| !words.stale.contains(var));
        let properties = properties.0.into_iter().filter(|own| is_fresh(&own.body));
        self.stretches(&properties.take(MOST_PROPERTIES).collect::<Vec<_>>());
        self.found.retain(is_fresh);
        self.found
    }

    fn states_of(&self, case: &Term) -> Vec<State> {
        self.states.iter().filter(|state| Evaluator::new(state).holds(case)).cloned().collect()
    }
}

/// Whether some loop reads or changes a collection.
fn has_collections(task: Task, summary: &Summary) -> bool {
    let steps = summary.cuts.iter().flat_map(|cut| &cut.found.steps);
    let terms = steps.flat_map(|&step| task.net.transitions[step].terms());
    Term::subterms(terms).into_iter().any(|part| vocabulary::size(part).is_some())
}

fn is_recursive(call: &Term) -> bool {
    call.as_call().and_then(|(function, _)| function.body()).is_some_and(|body| body.is_recursive)
}

/// Adds the invariants that can be proved, and says whether there were any. Or gives a run that fails.
pub(super) fn strengthen(
    proposer: &Proposer,
    prover: &mut Prover,
    invariants: &mut Invariants,
) -> Result<bool, (State, Script)> {
    let Proposer { task, graph, summary, .. } = *proposer;
    let breadths = match task.options.shortcuts.collections {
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
            if let Some(failing) = samples.failing {
                return Err(failing);
            }
            let (scope, topic) = (prover.open(), prover.turn_to(Some("invariant")));
            prover.assume(&invariants.facts(summary));
            for nest in words.chunk_by(|_, next| next.cut.depth > 0) {
                let mut guesses: Vec<(&CutLoop, Term)> = Vec::new();
                for words in nest.iter().filter(|_| !prover.is_exhausted()) {
                    let states = samples.at(words.cut.found);
                    let (positions, found) = (words.positions(states), OrderedSet::default());
                    let mut own =
                        Miner { words, states, positions, breadth, refuted: &refuted, found }
                            .guesses();
                    own.retain(|guess| !invariants.inferred(words.cut).contains(guess));
                    guesses.extend(own.into_iter().map(|guess| (words.cut, guess)));
                }
                prover.charge(tries * WORK_PER_RUN * nest.len());
                grew |= establish(prover, guesses, invariants, &mut refuted);
            }
            prover.turn_to(None);
            let is_done =
                breadth == Breadth::All || prover.is_exhausted() || prover.excludes(&fails);
            prover.turn_to(topic);
            prover.close(scope);
            if is_done {
                break;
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
