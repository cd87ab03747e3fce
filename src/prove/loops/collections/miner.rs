//! Gathers the guesses for one loop: those that are true in its samples.

use super::properties::Properties;
use super::terms::holds_in;
use super::vocabulary::Vocabulary;
use crate::logic::{Binder, Data, Evaluator, OrderedSet, Set, State, Term, work_done};

const MOST_PROPERTIES: usize = 60;
/// The operations that the evaluator may spend on one loop.
const MOST_WORK: usize = 3_000_000;
/// A sample with a larger collection costs more than it tells.
const MOST_MEMBERS: usize = 40;

/// How widely to guess.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breadth {
    /// Only about positions and sizes.
    Sizes,
    /// From the postcondition.
    Goals,
    /// From the diagram's tests and assignments, too.
    Diagram,
    /// The same, from more runs, and with more for each property.
    All,
}

pub struct Miner<'a, 'g> {
    pub words: &'a Vocabulary<'a, 'g>,
    pub states: &'a [State],
    /// See [`Vocabulary::positions`].
    pub positions: Vec<(Term, Vec<Option<i64>>)>,
    pub breadth: Breadth,
    /// Earlier guesses that were not proved. They are tried again, but stand in the way of no other.
    pub refuted: &'a Set<Term>,
    pub found: OrderedSet<Term>,
    /// The evaluator's work when this began.
    start: usize,
}

pub fn guesses(
    words: &Vocabulary,
    states: &[State],
    breadth: Breadth,
    refuted: &Set<Term>,
) -> OrderedSet<Term> {
    let is_small =
        |state: &&State| state.values().all(|own| own.inner().nth(MOST_MEMBERS).is_none());
    let states: &Vec<State> = &states.iter().filter(is_small).cloned().collect();
    let (positions, found) = (words.positions(states), OrderedSet::default());
    let mut miner = Miner { words, states, positions, breadth, refuted, found, start: work_done() };
    if !states.is_empty() {
        miner.sizes();
        if breadth > Breadth::Sizes {
            miner.members();
        }
    }
    miner.found.retain(|guess| words.is_fresh(guess));
    miner.found
}

/// Whether `goal` says something of each member of a sequence. That is found stretch by stretch.
fn is_of_each(goal: &Term) -> bool {
    let mut own = Properties::default();
    own.of_goal(goal, &[]);
    matches!(goal.as_binder(), Some((Binder::ForAll, ..))) && !own.0.is_empty()
}

impl Miner<'_, '_> {
    fn members(&mut self) {
        let (words, mut properties) = (self.words, Properties::default());
        let (of_each, others): (Vec<Term>, Vec<Term>) =
            words.goals.iter().cloned().partition(is_of_each);
        let unmet = self.goals(others);
        if self.is_wide() {
            words.goals.iter().for_each(|goal| properties.of_goal(goal, &words.cursors));
            words.given.iter().for_each(|given| properties.of_goal(given, &[]));
        } else {
            of_each.iter().chain(&unmet).for_each(|goal| properties.of_goal(goal, &[]));
        }
        let lengths =
            words.changing().map(|(seq, _)| seq).filter(|seq| words.is_resized(seq, self.states));
        let lengths: Vec<Term> = lengths.map(|seq| Data::Len.of([seq])).collect();
        properties.with_lengths(&lengths, &|term| words.cut.changes(term));
        if self.is_wide() {
            properties.of_diagram(words);
        }
        properties.of_writes(words, self.is_wide());
        let properties = properties.0.into_iter().filter(|own| words.is_fresh(&own.body));
        self.stretches(&properties.take(MOST_PROPERTIES).collect::<Vec<_>>());
    }

    /// Proposes `term` if it is true in the samples, and says whether there is still hope for it.
    pub fn propose(&mut self, term: &Term) -> bool {
        let holds = self.words.cut.changes(term)
            && self.states.chunks(1).all(|state| !self.is_tired() && holds_in(state, term));
        self.found.extend(holds.then(|| term.clone()));
        holds && !self.refuted.contains(term)
    }

    pub fn is_wide(&self) -> bool {
        self.breadth > Breadth::Goals
    }

    pub fn is_tired(&self) -> bool {
        work_done().wrapping_sub(self.start) > MOST_WORK
    }

    pub fn states_of(&self, case: &Term) -> Vec<State> {
        self.states.iter().filter(|state| Evaluator::new(state).holds(case)).cloned().collect()
    }
}
