//! How hard the prover looks.

use std::sync::{Arc, Mutex, PoisonError};

/// How hard to look, and how much to list.
#[derive(Clone, Debug)]
pub struct Options {
    pub solver: Method,
    /// The paper's rule: each path must have exactly the inputs of one scenario.
    pub exact_matching: bool,
    /// Passes of each loop to search, where it cannot be proved.
    pub unroll: usize,
    pub samples: usize,
    pub seed: u64,
    /// Paths to list. The proof covers all.
    pub max_paths: usize,
    /// Scales the solver's budget.
    pub effort: f64,
    /// Whether it goes on after a fault, until it has them all, and says what else it leaves open.
    pub thorough: bool,
    /// Whether a run that never ends is a fault. For `check`, an activity without a final node may go on for ever.
    pub must_end: bool,
    pub derivations: bool,
    /// Whether a long assertion of a long derivation is given by how it comes from the next.
    pub abridges: bool,
    /// Whether warnings may be left out, and the rows of paths and scenarios of what is proved.
    pub only_verdict: bool,
    /// The ids of the paths to list, in place of the first ones.
    pub paths: Vec<String>,
    /// Whether each outcome keeps the solver's queries as SMT-LIB.
    pub keep_queries: bool,
    pub progress: Progress,
    /// How many activities are verified at once. The report does not depend on it.
    pub jobs: usize,
    /// Only tests turn these off.
    #[doc(hidden)]
    pub shortcuts: Shortcuts,
}

/// Ways to save time that must not change a verdict.
#[derive(Clone, Copy, Debug)]
pub struct Shortcuts {
    /// Examples from the evaluator, and one query for an exact match.
    pub examples: bool,
    /// One query for all the listed paths.
    pub batches: bool,
    pub merge_facts: bool,
    /// The closed forms of counting loops, before any other invariant.
    pub counters: bool,
    /// Invariants about collections from small runs, before any other.
    pub collections: bool,
    /// One order for steps that are independent or commute.
    pub reduction: bool,
    /// Invariants that are guessed from runs: polynomial equations, congruences, limits and phases.
    pub guesses: bool,
    /// Linear queries with laws of multiplication, where Z3 gives up on products.
    pub algebra: bool,
    /// Trying every run, where there are few.
    pub enumeration: bool,
    /// Skipping passes in the search for a distant fault.
    pub hurry: bool,
    /// Measures that are worked out, where none that the guards suggest will do.
    pub measures: bool,
    /// Sets of states that an endless run never leaves.
    pub traps: bool,
    /// Loops that signal each other in lockstep, without the moves that seem shut.
    pub lockstep: bool,
    /// Runs in which one step is held up, before any proof of contending branches.
    pub delays: bool,
    /// Any value for what a branch reads while another changes it.
    pub blurring: bool,
    /// One order for critical sections that commute.
    pub sections: bool,
}

impl Shortcuts {
    pub const ALL: Self = Self::of(u64::MAX);

    /// Each is on or off by a bit of its own, so that a random test covers every one.
    pub const fn of(mut bits: u64) -> Self {
        const fn next(bits: &mut u64) -> bool {
            *bits = bits.rotate_right(1);
            *bits & 1 == 1
        }
        let bits = &mut bits;
        Self {
            examples: next(bits),
            batches: next(bits),
            merge_facts: next(bits),
            counters: next(bits),
            reduction: next(bits),
            guesses: next(bits),
            algebra: next(bits),
            enumeration: next(bits),
            hurry: next(bits),
            measures: next(bits),
            traps: next(bits),
            lockstep: next(bits),
            delays: next(bits),
            blurring: next(bits),
            sections: next(bits),
            collections: next(bits),
        }
    }
}

/// What is being worked on, for another thread to show.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Mutex<(usize, String)>>);

impl Progress {
    pub fn set(&self, name: &str) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *state = (state.0 + 1, name.to_owned());
    }

    /// Says more of the piece of work that has begun.
    pub fn tell(&self, text: String) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).1 = text;
    }

    /// How many pieces of work have begun, and the name of the last.
    pub fn get(&self) -> (usize, String) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            solver: Method::Auto,
            exact_matching: false,
            unroll: 100,
            samples: 10_000,
            seed: 0,
            max_paths: 100,
            effort: 1.0,
            thorough: false,
            must_end: true,
            derivations: false,
            abridges: true,
            only_verdict: false,
            paths: Vec::new(),
            keep_queries: false,
            progress: Progress::default(),
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
            shortcuts: Shortcuts::ALL,
        }
    }
}

/// What decides whether a run can break the specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Z3,
    Random,
    /// Z3, and random testing where it gives up.
    Auto,
}
